#include "codegen/cache.h"

#include "support/files.h"
#include "support/vector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

// The version of the entries' format is part of their names.
#define ENTRY_PREFIX "code1-"
#define WORKSHOP_PREFIX "hirundo-build-"
enum { TOUCH_SECONDS = 600, ABANDONED_SECONDS = 24 * 3600 };

static const char *absolute_variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

// Whether others could put a folder of their own in its place, between our check of it and our use.
static bool can_be_swapped(Arena *arena, const char *folder) {
    struct stat entry, parent;
    const char *above = arena_string(arena, (Text){folder, (size_t)(strrchr(folder, '/') - folder) + 1});
    return lstat(folder, &entry) != 0 || entry.st_uid != geteuid() || stat(above, &parent) != 0 ||
           (parent.st_mode & S_IWOTH && !(parent.st_mode & S_ISVTX));
}

const char *cache_folder(Arena *arena) {
    const char *base = absolute_variable("XDG_CACHE_HOME"), *home = absolute_variable("HOME");
    if (!base && !home) return NULL;
    const char *folder =
        base ? arena_format(arena, "%s/hirundo", base) : arena_format(arena, "%s/.cache/hirundo", home);
    struct stat status;
    Error ignored;
    if (stat(folder, &status) != 0 && (!folder_create(folder, 0700, &ignored) || stat(folder, &status) != 0))
        return NULL;
    // Whoever else could write here could have this process run their code.
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)) return NULL;
    if (can_be_swapped(arena, folder)) return NULL;
    if (status.st_mode & (S_IRWXG | S_IRWXO) && chmod(folder, 0700) != 0) return NULL;
    struct statvfs mount;
    return statvfs(folder, &mount) == 0 && mount.f_flag & ST_NOEXEC ? NULL : folder;
}

const char *cache_entry(Arena *arena, const char *folder, Text material, const char *extension) {
    XXH128_hash_t key = XXH3_128bits(material.bytes, material.length);
    return arena_format(arena, "%s/" ENTRY_PREFIX "%016" PRIx64 "%016" PRIx64 ".%s", folder, key.high64, key.low64,
                        extension);
}

bool cache_read(Arena *arena, const char *entry, Text *contents) {
    Error ignored;
    if (!file_read(arena, entry, contents, &ignored) || contents->length < sizeof(XXH128_hash_t)) return false;
    contents->length -= sizeof(XXH128_hash_t);
    XXH128_hash_t seal = XXH3_128bits(contents->bytes, contents->length);
    if (memcmp(contents->bytes + contents->length, &seal, sizeof seal) != 0) return false;
    struct stat status;
    if (stat(entry, &status) == 0 && time(NULL) - status.st_mtime > TOUCH_SECONDS) utimensat(AT_FDCWD, entry, NULL, 0);
    return true;
}

bool cache_publish(Arena *arena, const char *file, const char *entry) {
    Text contents;
    Error ignored;
    if (!file_read(arena, file, &contents, &ignored)) return false;
    XXH128_hash_t seal = XXH3_128bits(contents.bytes, contents.length);
    int descriptor = open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool sealed = descriptor_write(descriptor, (Text){(const char *)&seal, sizeof seal});
    return close(descriptor) == 0 && sealed && rename(file, entry) == 0;
}

typedef struct Entry {
    const char *path;
    time_t used;
    uint64_t bytes;
} Entry;

static int newest_first(const void *left, const void *right) {
    const Entry *first = left, *second = right;
    return (first->used < second->used) - (first->used > second->used);
}

static bool has_prefix(const char *name, const char *prefix) { return strncmp(name, prefix, strlen(prefix)) == 0; }

void cache_prune(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    Arena arena = {0};
    VECTOR(Entry) entries = {0};
    for (const struct dirent *item; (item = readdir(listing));) {
        const char *path = arena_format(&arena, "%s/%s", folder, item->d_name);
        struct stat status;
        if (lstat(path, &status) != 0) continue;
        if (has_prefix(item->d_name, ENTRY_PREFIX))
            VECTOR_PUSH(&arena, &entries, (Entry){path, status.st_mtime, (uint64_t)status.st_size});
        else if (has_prefix(item->d_name, WORKSHOP_PREFIX) && S_ISDIR(status.st_mode) &&
                 time(NULL) - status.st_mtime > ABANDONED_SECONDS)
            workshop_remove(path);
    }
    closedir(listing);
    if (entries.count) qsort(entries.items, entries.count, sizeof(Entry), newest_first);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < entries.count; i++) {
        bytes += entries.items[i].bytes;
        if (i >= CACHE_ENTRIES_MAX || bytes > CACHE_BYTES_MAX) unlink(entries.items[i].path);
    }
    arena_free(&arena);
}

const char *workshop_create(Arena *arena, const char *folder, Error *error) {
    const char *const places[] = {folder, absolute_variable("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *made = places[i] ? mkdtemp(arena_format(arena, "%s/" WORKSHOP_PREFIX "XXXXXX", places[i])) : NULL;
        if (made) return made;
    }
    error_format(error, "cannot create a folder to compile in, in the cache or in /tmp: %s", strerror(errno));
    return NULL;
}

void workshop_remove(const char *workshop) {
    DIR *listing = opendir(workshop);
    if (!listing) return;
    for (const struct dirent *item; (item = readdir(listing));) unlinkat(dirfd(listing), item->d_name, 0);
    closedir(listing);
    rmdir(workshop);
}
