// Whole files and folders.
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include "support/arena.h"
#include "support/error.h"

// The most that one file of a program, or a plan, may hold.
#define SOURCE_BYTES_MAX ((size_t)16 << 20)

// The contents are also terminated. A longer file is refused as soon as that shows; the limit is whole MiB.
bool file_read_within(Arena *arena, const char *path, size_t limit, Text *contents, Error *error);
static inline bool file_read(Arena *arena, const char *path, Text *contents, Error *error) {
    return file_read_within(arena, path, SIZE_MAX, contents, error);
}
bool file_write(const char *path, Text contents, Error *error);
// Writes through short writes and signals. On failure, errno has the cause.
bool descriptor_write(int descriptor, Text contents);
// Creates the folder and any missing ones above it, with these permissions.
bool folder_create(const char *path, unsigned mode, Error *error);
// `path` as seen from the folder that holds `file`, made absolute.
const char *path_beside(Arena *arena, const char *file, const char *path);

#endif
