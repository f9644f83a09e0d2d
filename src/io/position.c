// Where an input's files stand, for a checkpoint. A file is recognised by its content, so it may have grown, moved or
// been compressed meanwhile.
//
// position := TAG {path "\0" number{NUMBERS}}, with numbers of 64 bits, little-endian
#include "io/file_set.h"
#include "io/paths.h"
#include "runtime/text_cursor.h"

#include <inttypes.h>
#include <string.h>

#define TAG "files 1\n"
enum { NUMBERS = 9, KEPT_OPEN_MAX = 32 };

void position_tell(FileSet *set, Buffer *position) {
    buffer_append(position, text_of(TAG));
    FOR_EACH(file, set->files) {
        FileMark mark = file_mark(file);
        if (mark.taken.length == 0 && !set->watcher) continue;
        const uint64_t numbers[NUMBERS] = {mark.identity.device, mark.identity.inode, mark.taken.length,
                                           mark.taken.hash,      mark.stored.length,  mark.stored.hash,
                                           mark.spent,           mark.lines,          (uint64_t)mark.changed};
        buffer_append(position, (Text){file->path, strlen(file->path) + 1});
        buffer_append(position, (Text){(const char *)numbers, sizeof numbers});
    }
}

static bool take_file(Arena *arena, Text *rest, InputFile *file) {
    uint64_t numbers[NUMBERS];
    size_t length = strnlen(rest->bytes, rest->length);
    if (rest->length - length <= sizeof numbers) return false;
    file->path = arena_string(arena, (Text){take_bytes(rest, length + 1).bytes, length});
    memcpy(numbers, take_bytes(rest, sizeof numbers).bytes, sizeof numbers);
    file->mark = (FileMark){
        {numbers[0], numbers[1]}, {numbers[2], numbers[3]}, {numbers[4], numbers[5]}, numbers[6] != 0, numbers[7],
        (int64_t)numbers[8]};
    return true;
}

static bool refuse(const InputFile *saved, const char *path, Reunion reunion, Error *error) {
    uint64_t length = saved->mark.taken.length;
    if (reunion == REUNION_ROW_GREW)
        return FAIL(error,
                    "cannot resume reading %s: its last row had no line end and has been read, but has grown since; "
                    "--suspend leaves such a row for the next run",
                    path);
    if (strcmp(path, saved->path) != 0)
        return FAIL(error,
                    "cannot resume reading %s: the input was replaced; it does not begin with the %" PRIu64
                    " bytes that were read from %s" START_AFRESH,
                    path, length, saved->path);
    return FAIL(error,
                "cannot resume reading %s: the file was replaced or changed; it no longer begins with the %" PRIu64
                " bytes that were read from it" START_AFRESH,
                path, length);
}

// The reader that is open goes on, since the standard input cannot be opened again.
static bool resume_only_file(InputFile *file, const InputFile *saved, Error *error) {
    Reunion reunion = reader_resume(file->reader, saved->mark.taken, saved->mark.lines);
    if (reunion == REUNION_MADE) return true;
    if (!file->reader->failed) return refuse(saved, file->path, reunion, error);
    *error = file->reader->fault;
    return false;
}

typedef struct Resumption {
    FileSet *set;
    InputFile *present; // The files that the input names now. Those that have been recognised lose their `due`.
    uint32_t count, next, open;
    StringList rotated; // Pairs: a followed path, and where its file was found instead.
} Resumption;

// Adds the file to the set if it is the one at the path.
static Reunion adopt(Resumption *resumption, InputFile file, const char *path) {
    FileSet *set = resumption->set;
    if (mark_is_spent(&file.mark, path)) {
        path_identity(path, &file.mark.identity);
    } else {
        Reunion reunion = file_reopen(set, &file, path, &(Error){0});
        if (reunion != REUNION_MADE) return reunion;
        file.due = true;
        if (strcmp(file.path, path) == 0 && ++resumption->open > KEPT_OPEN_MAX) file_close(&file);
    }
    VECTOR_PUSH(&set->arena, &set->files, file);
    return REUNION_MADE;
}

typedef enum Likeness { SAME_IDENTITY, SAME_PATH, LONGER_PATH } Likeness;

static bool is_alike(const InputFile *present, const InputFile *saved, Likeness likeness) {
    if (likeness == SAME_IDENTITY) return identity_equal(present->mark.identity, saved->mark.identity);
    return text_begins_with(text_of(present->path), text_of(saved->path)) &&
           (present->path[strlen(saved->path)] == '\0') == (likeness == SAME_PATH);
}

// Files mostly come in the order in which they were saved, so the search goes on from the latest find.
static Reunion find_among_present(Resumption *resumption, InputFile saved, Likeness likeness) {
    Reunion reunion = REUNION_FAILED;
    for (uint32_t tried = 0; tried < resumption->count && reunion != REUNION_MADE; tried++) {
        InputFile *present = &resumption->present[resumption->next++ % resumption->count];
        if (!present->due || !is_alike(present, &saved, likeness)) continue;
        reunion = adopt(resumption, (InputFile){.path = present->path, .mark = saved.mark}, present->path);
        present->due = reunion != REUNION_MADE;
    }
    return reunion;
}

static bool find_rotated(Resumption *resumption, InputFile saved) {
    Arena *arena = &resumption->set->arena;
    StringList candidates = rotation_candidates(arena, saved.path, &saved.mark);
    FOR_EACH(path, candidates) {
        if (adopt(resumption, saved, *path) != REUNION_MADE) continue;
        VECTOR_PUSH(arena, &resumption->rotated, saved.path);
        VECTOR_PUSH(arena, &resumption->rotated, *path);
        return true;
    }
    return false;
}

static bool find_again(Resumption *resumption, InputFile saved, Error *error) {
    const FileSet *set = resumption->set;
    if (find_among_present(resumption, saved, SAME_IDENTITY) == REUNION_MADE ||
        (set->watcher && find_rotated(resumption, saved)))
        return true;
    Reunion reunion = find_among_present(resumption, saved, SAME_PATH);
    if (reunion == REUNION_MADE || find_among_present(resumption, saved, LONGER_PATH) == REUNION_MADE) return true;
    // Old files are cleared away, and a followed one is expected to be replaced.
    if (reunion == REUNION_FAILED && saved.mark.spent) return true;
    if (set->watcher) {
        attendant_warn(set->settings->attendant,
                       "the file that was %s is gone, with any rows that came after the checkpoint", saved.path);
        return true;
    }
    if (reunion != REUNION_FAILED) return refuse(&saved, saved.path, reunion, error);
    return FAIL(error,
                "cannot resume reading %s: it had not been read to its end, and is no longer among the input's files",
                saved.path);
}

// A log may have been rotated several times.
static void add_rotations(FileSet *set, const char *path, const char *rotated) {
    StringList later = rotations_after(&set->arena, path, rotated);
    FOR_EACH(other, later) {
        InputFile file = {.path = path, .due = true};
        bool known = !path_identity(*other, &file.mark.identity);
        FOR_EACH(earlier, set->files) known |= identity_equal(earlier->mark.identity, file.mark.identity);
        if (!known && file_reopen(set, &file, *other, &(Error){0}) == REUNION_MADE)
            VECTOR_PUSH(&set->arena, &set->files, file);
    }
}

// Files that had been begun go first, in the order that they had.
static bool resume_files(FileSet *set, Text rest, Error *error) {
    Resumption resumption = {.set = set, .present = set->files.items, .count = set->files.count};
    FOR_EACH(file, set->files) {
        reader_free(file->reader);
        *file = (InputFile){.path = file->path, .due = true};
        path_identity(file->path, &file->mark.identity);
    }
    memset(&set->files, 0, sizeof set->files);
    for (InputFile saved = {0}; take_file(&set->arena, &rest, &saved);)
        if (!find_again(&resumption, saved, error)) return false;
    for (uint32_t i = 0; i < resumption.rotated.count; i += 2)
        add_rotations(set, resumption.rotated.items[i], resumption.rotated.items[i + 1]);
    for (uint32_t i = 0; i < resumption.count && !set->watcher; i++)
        if (resumption.present[i].due) VECTOR_PUSH(&set->arena, &set->files, resumption.present[i]);
    set->names_changed = true;
    return true;
}

bool position_resume(FileSet *set, Text position, Error *error) {
    if (!text_begins_with(position, text_of(TAG)))
        return FAIL(error,
                    "cannot resume reading %s: the checkpoint's input was not a file, or was saved by another version",
                    set->source.label);
    take_bytes(&position, strlen(TAG));
    InputFile saved = {0};
    uint32_t count = 0;
    Text rest = position;
    while (take_file(&set->arena, &rest, &saved)) count++;
    if (rest.length) return FAIL(error, "cannot resume reading %s: its position is damaged", set->source.label);
    if (count == 0) return true;
    bool single = count == 1 && set->files.count == 1 && !set->watcher && !path_is_pattern(set->settings->path);
    return single ? resume_only_file(set->files.items, &saved, error) : resume_files(set, position, error);
}
