// Follows an input's files as they grow, rotate, are truncated and are joined by others. Files are known by identity,
// not by name, and the oldest with rows goes first. Only the most active stay open; the rest wait as marks.
#include "io/file_set.h"
#include "io/paths.h"
#include "support/clock.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

// A rotated file is given up after this long a silence, since its writers may be slow to let go of it.
enum { OPEN_FILES_MAX = 64, GRACE_MICROSECONDS = 5000000, SKIP_BYTES = 1 << 20 };

// Files mostly come in the order in which they are known, so the search goes on from the latest find.
static InputFile *find_file(const FileSet *set, Identity identity, uint32_t *next) {
    for (uint32_t tried = 0; tried < set->files.count; tried++) {
        InputFile *file = &set->files.items[(*next)++ % set->files.count];
        if (identity_equal(file->mark.identity, identity)) return file;
    }
    return NULL;
}

static int64_t nanoseconds(struct statx_timestamp time) {
    return file_changed(&(struct stat){.st_mtim = {time.tv_sec, time.tv_nsec}});
}

static void note_path(FileSet *set, const char *path, uint32_t *next) {
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 || !S_ISREG(status.stx_mode)) return;
    Identity identity = {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino};
    InputFile *file = find_file(set, identity, next);
    if (!file) {
        VECTOR_PUSH(
            &set->arena, &set->files,
            (InputFile){.path = arena_string(&set->arena, text_of(path)), .mark.identity = identity, .due = true});
        file = &set->files.items[set->files.count - 1];
    }
    if (!file->listed && strcmp(file->path, path) != 0) file->path = arena_string(&set->arena, text_of(path));
    file->listed = true;
    file->born = nanoseconds(status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime);
    if (file->reader) return;
    file->due |= status.stx_size != file->mark.stored.length || nanoseconds(status.stx_mtime) != file->mark.changed;
}

static bool look_at_names(FileSet *set, Error *error) {
    int64_t started = clock_microseconds();
    Arena scratch = {0};
    StringList paths = {0};
    const char *watched = path_folder(&scratch, set->settings->path);
    watcher_add_folder(set->watcher, watched);
    bool expanded = input_paths(&scratch, set->settings, &paths, error);
    FOR_EACH(file, set->files) {
        if (file->listed) file->last_listed = started;
        file->listed = false;
    }
    uint32_t next = 0;
    FOR_EACH(path, paths) {
        const char *folder = path_folder(&scratch, *path);
        if (strcmp(folder, watched) != 0) watcher_add_folder(set->watcher, watched = folder);
        note_path(set, *path, &next);
    }
    arena_free(&scratch);
    watcher_rest(set->watcher, clock_microseconds() - started);
    return expanded;
}

static void put_aside(FileSet *set, InputFile *file) {
    watcher_remove_file(set->watcher, file->watch);
    file->watch = 0;
    file_close(file);
}

// Closes the file that has been quiet longest, if too many are open. One that has lost its name is finished instead.
static void make_room(FileSet *set) {
    InputFile *quietest = NULL;
    uint32_t count = 0;
    FOR_EACH(file, set->files) {
        count += file->reader != NULL;
        if (file->reader && !file->due && (!quietest || file->stirred < quietest->stirred)) quietest = file;
    }
    if (count < OPEN_FILES_MAX || !quietest) return;
    if (quietest->listed) {
        put_aside(set, quietest);
    } else {
        quietest->due = true;
        quietest->reader->stream.patient = false;
    }
}

static bool reopen_among(FileSet *set, InputFile *file, StringList candidates) {
    FOR_EACH(path, candidates) {
        if (file_reopen(set, file, arena_string(&set->arena, text_of(*path)), &(Error){0}) == REUNION_MADE) return true;
    }
    return false;
}

// Opens a closed file wherever it now is. If it is nowhere, or no longer what it was, it is forgotten, and whatever has
// its name will count as new.
static bool wake(FileSet *set, InputFile *file, Error *error) {
    make_room(set);
    Identity identity;
    bool in_place = path_identity(file->path, &identity) && identity_equal(identity, file->mark.identity);
    Reunion reunion = in_place ? file_reopen(set, file, file->path, error) : REUNION_DIFFERENT;
    if (reunion == REUNION_FAILED && access(file->path, F_OK) == 0) return false;
    if (reunion == REUNION_MADE) return true;
    Arena scratch = {0};
    if (!reopen_among(set, file, rotation_candidates(&scratch, file->path, &file->mark)))
        file->mark.identity = (Identity){0};
    arena_free(&scratch);
    file->listed = false;
    set->names_changed = true;
    return true;
}

// What was written between our last read and the truncation is in the copy, if rotation made one.
static void finish_truncated(FileSet *set, InputFile *file) {
    Stream *stream = &file->reader->stream;
    FileMark mark = file_mark(file);
    Arena scratch = {0};
    StringList copies = rotation_candidates(&scratch, file->path, &mark);
    FOR_EACH(path, copies) {
        int descriptor = stream->truncated ? open(*path, O_RDONLY | O_CLOEXEC) : -1;
        if (descriptor >= 0 && file_holds(descriptor, 0, mark.stored))
            stream_move_to(stream, descriptor);
        else if (descriptor >= 0)
            close(descriptor);
    }
    arena_free(&scratch);
    if (stream->truncated)
        attendant_warn(set->settings->attendant, "%s was truncated, and is read again from its start", file->path);
    file->mark.identity = (Identity){0};
    watcher_remove_file(set->watcher, file->watch);
    file->watch = 0;
}

// Whether no more should be expected of a file that has nothing at hand, or at least none of its unfinished last line.
static bool is_over(const FileSet *set, const InputFile *file) {
    const Reader *reader = file->reader;
    bool unfinished =
        (reader_has_rest(reader) || stream_withholds(&reader->stream)) && stream_could_end(&reader->stream);
    if (file->listed) {
        for (const InputFile *later = file + 1; unfinished && later < set->files.items + set->files.count; later++)
            if (later->born >= reader->stream.changed) return true;
        return false;
    }
    struct stat own, heir;
    bool deleted = fstat(reader->stream.connector.descriptor, &own) != 0 || own.st_nlink == 0;
    bool succeeded = stat(file->path, &heir) == 0 && heir.st_size > 0 && heir.st_ino != own.st_ino;
    int64_t quiet = clock_microseconds() - (file->stirred > file->last_listed ? file->stirred : file->last_listed);
    return (succeeded && unfinished) || ((succeeded || deleted) && quiet > GRACE_MICROSECONDS);
}

static bool offer_file(FileSet *set, InputFile *file, Demand demand, Offer *offer, Error *error) {
    if (!file->reader && !demand.closing && !wake(set, file, error)) return false;
    Reader *reader = file->reader;
    offer->rows = 0;
    if (!reader) return true;
    if (!file->watch && reader->stream.patient)
        file->watch = watcher_add_file(set->watcher, reader->stream.connector.label);
    if (!reader_offer(reader, demand, offer, error)) return false;
    if (offer->rows || offer->ended) return true;
    bool truncated = reader->stream.truncated;
    if (truncated) finish_truncated(set, file);
    reader->stream.patient = !truncated && !is_over(set, file);
    return reader->stream.patient || reader_offer(reader, demand, offer, error);
}

static void forget_departed(FileSet *set) {
    uint32_t kept = 0;
    FOR_EACH(file, set->files)
        if (file->listed || file->reader || file->due) set->files.items[kept++] = *file;
    set->files.count = kept;
}

static bool take_news(FileSet *set, Error *error) {
    News news = watcher_take_news(set->watcher);
    if (news == NEWS_OF_NAMES || set->names_changed) {
        if (!look_at_names(set, error)) return false;
        forget_departed(set);
    }
    FOR_EACH(file, set->files) file->due |= news != NEWS_NONE && file->reader;
    set->names_changed = false;
    return true;
}

static bool offer_first_due(FileSet *set, Demand demand, Offer *offer, Error *error) {
    for (set->current = 0; set->current < set->files.count; set->current++) {
        InputFile *file = &set->files.items[set->current];
        if (!file->due) continue;
        if (!offer_file(set, file, demand, offer, error)) return false;
        if (offer->rows) {
            file->stirred = clock_microseconds();
            return true;
        }
        if (demand.closing) continue;
        file->due = false;
        if (file->reader && file->reader->drained) put_aside(set, file);
        set->names_changed |= !file->reader && !file->mark.identity.inode;
    }
    *offer = (Offer){.ended = demand.closing, .descriptor = watcher_descriptor(set->watcher)};
    return true;
}

bool following_offer(FileSet *set, Demand demand, Offer *offer, Error *error) {
    do {
        if (!take_news(set, error) || !offer_first_due(set, demand, offer, error)) return false;
    } while (!offer->rows && set->names_changed);
    return true;
}

// Rows are cut as ever, and dropped, so that headers, quotes and line numbers hold.
bool following_skip(FileSet *set, Error *error) {
    Chunk chunk = {0};
    Offer offer;
    bool going = true;
    while ((going = offer_first_due(set, (Demand){.bytes = SKIP_BYTES, .rows = SIZE_MAX}, &offer, error)) &&
           offer.rows) {
        reader_take(set->files.items[set->current].reader, offer.rows, &chunk);
        chunk.bytes.length = 0;
    }
    buffer_free(&chunk.bytes);
    return going;
}

// The first file is opened now, to be sure that it can be.
bool following_start(FileSet *set, Error *error) {
    set->watcher = watcher_create(error);
    set->source.live = true;
    return set->watcher && look_at_names(set, error) && (set->files.count == 0 || wake(set, set->files.items, error));
}
