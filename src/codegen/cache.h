// The compile cache: a private folder of files named by their keys. A file ends with a hash of the rest, so that a
// damaged one counts as missing, and it appears by a rename, so that no reader sees part of one.
#ifndef CODEGEN_CACHE_H
#define CODEGEN_CACHE_H

#include "support/arena.h"
#include "support/error.h"

// Beyond either of these, the entries that were used longest ago are removed.
#define CACHE_BYTES_MAX ((uint64_t)256 << 20)
#define CACHE_ENTRIES_MAX 2000

// The folder, created if need be; NULL if there is none that is both usable and the user's alone.
const char *cache_folder(Arena *arena);
// The path of the entry whose key is the hash of `material`.
const char *cache_entry(Arena *arena, const char *folder, Text material, const char *extension);
// False if the entry is missing or damaged.
bool cache_read(Arena *arena, const char *entry, Text *contents);
// Makes an entry of a file in a workshop. After a failure the file is still where it was.
bool cache_publish(Arena *arena, const char *file, const char *entry);
void cache_prune(const char *folder);

// A new private folder to build in: inside the cache's folder if that is possible, else a temporary one.
const char *workshop_create(Arena *arena, const char *folder, Error *error);
void workshop_remove(const char *workshop);

#endif
