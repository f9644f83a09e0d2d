#include "runtime/checkpoint/folder.h"

#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define STEM "checkpoint-"
#define DRAFT "checkpoint.partial"
#define NOTE "finished"

typedef struct Name {
    char text[sizeof STEM + 20];
} Name;

static Name name_of(uint64_t number) {
    Name name;
    snprintf(name.text, sizeof name.text, STEM "%06" PRIu64, number);
    return name;
}

// Zero for any other file.
static uint64_t number_of(const char *name) {
    if (strncmp(name, STEM, strlen(STEM)) != 0) return 0;
    uint64_t number = strtoull(name + strlen(STEM), NULL, 10);
    return number < INT64_MAX && strcmp(name, name_of(number).text) == 0 ? number : 0;
}

static bool fail_to(const Folder *folder, const char *action, Error *error) {
    return FAIL(error, "cannot %s the checkpoint folder %s: %s", action, folder->path, strerror(errno));
}

// The highest number below the limit, or zero.
static bool find_below(const Folder *folder, uint64_t limit, uint64_t *found, Error *error) {
    DIR *listing = opendir(folder->path);
    if (!listing) return fail_to(folder, "read", error);
    *found = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint64_t number = number_of(entry->d_name);
        if (number < limit && number > *found) *found = number;
    }
    closedir(listing);
    return true;
}

// State holds the user's data, so it is private.
bool folder_open(Folder *folder, const char *path, Error *error) {
    *folder = (Folder){.path = path, .descriptor = -1};
    if (!folder_create(path, 0700, error)) return false;
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0) return fail_to(folder, "open", error);
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? FAIL(error, "the checkpoint folder %s is in use by another run", path)
                                    : fail_to(folder, "lock", error);
    if (faccessat(folder->descriptor, ".", W_OK, AT_EACCESS) != 0) return fail_to(folder, "write in", error);
    return find_below(folder, UINT64_MAX, &folder->highest, error);
}

void folder_close(Folder *folder) {
    if (folder->descriptor >= 0) close(folder->descriptor);
}

static Soundness load(const Folder *folder, const char *name, Arena *arena, Archive *archive, Error *error) {
    const char *path = arena_format(arena, "%s/%s", folder->path, name);
    Text bytes;
    if (!file_read(arena, path, &bytes, error)) return ARCHIVE_DAMAGED;
    Soundness soundness = archive_read(arena, bytes, archive, error);
    if (soundness != ARCHIVE_SOUND)
        error_format(error, "%s %s: %s", path, soundness == ARCHIVE_DAMAGED ? "is damaged" : "is too new",
                     error->message);
    return soundness;
}

bool folder_load(Folder *folder, Arena *arena, Archive *archive, Error *passed, Error *error) {
    for (uint64_t number = folder->highest; number;) {
        Soundness soundness = load(folder, name_of(number).text, arena, archive, error);
        if (soundness == ARCHIVE_SOUND) folder->current = number;
        if (soundness != ARCHIVE_DAMAGED) return soundness == ARCHIVE_SOUND;
        if (number == folder->highest) *passed = *error;
        if (!find_below(folder, number, &number, error)) return false;
    }
    return folder->highest == 0 ||
           FAIL(error, "%s, and there is no sound checkpoint before it\n    hint: to start afresh, remove %s",
                passed->message, folder->path);
}

static bool write_draft(const Folder *folder, Text bytes) {
    int file = openat(folder->descriptor, DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0) return false;
    bool written = descriptor_write(file, bytes) && fsync(file) == 0;
    int cause = errno;
    close(file);
    if (!written) unlinkat(folder->descriptor, DRAFT, 0);
    errno = cause;
    return written;
}

static bool put_file(const Folder *folder, const char *name, Text bytes, Error *error) {
    return (write_draft(folder, bytes) && renameat(folder->descriptor, DRAFT, folder->descriptor, name) == 0 &&
            fsync(folder->descriptor) == 0) ||
           fail_to(folder, "write in", error);
}

bool folder_add(Folder *folder, Text archive, Error *error) {
    if (!put_file(folder, name_of(folder->highest + 1).text, archive, error)) return false;
    uint64_t kept = folder->current;
    folder->current = ++folder->highest;
    for (uint64_t number = folder->current; number;) {
        if (!find_below(folder, number, &number, error)) return false;
        if (number && number != kept) unlinkat(folder->descriptor, name_of(number).text, 0);
    }
    return true;
}

Archive folder_load_note(const Folder *folder, Arena *arena) {
    Archive note;
    return load(folder, NOTE, arena, &note, &(Error){0}) == ARCHIVE_SOUND ? note : (Archive){0};
}

bool folder_put_note(const Folder *folder, Text archive, Error *error) {
    return put_file(folder, NOTE, archive, error);
}

bool folder_remove_note(const Folder *folder, Error *error) {
    bool removed = unlinkat(folder->descriptor, NOTE, 0) == 0 ? fsync(folder->descriptor) == 0 : errno == ENOENT;
    return removed || fail_to(folder, "write in", error);
}
