// The bytes of a checkpoint: a version, a run of named entries and a checksum. docs/checkpoints.md has the format.
#ifndef RUNTIME_CHECKPOINT_ARCHIVE_H
#define RUNTIME_CHECKPOINT_ARCHIVE_H

#include "support/buffer.h"
#include "support/error.h"
#include "support/vector.h"

#define ARCHIVE_VERSION 1

// Seven bits to a byte, lowest first.
void put_count(Buffer *out, uint64_t count);
void put_counted(Buffer *out, Text bytes);
// These take from the front of untrusted bytes, and are false if there are too few.
bool take_count(Text *rest, uint64_t *count);
bool take_bytes(Text *rest, uint64_t length, Text *bytes);
bool take_counted(Text *rest, Text *bytes);

// Empties the buffer, for a new archive.
void archive_begin(Buffer *out);
// The entry's value is what is appended between these two. The first returns what the second needs.
size_t archive_open_entry(Buffer *out, const char *name, Text type);
void archive_close_entry(Buffer *out, size_t opened);
void archive_put_bytes(Buffer *out, const char *name, Text bytes);
void archive_put_number(Buffer *out, const char *name, int64_t number);
void archive_seal(Buffer *out);

typedef struct ArchiveEntry {
    Text name, type, value;
} ArchiveEntry;

// Entries by name, and those of one name in the order in which they were written. They point into the archive's bytes.
typedef VECTOR(ArchiveEntry) Archive;

typedef enum Soundness { ARCHIVE_SOUND, ARCHIVE_DAMAGED, ARCHIVE_TOO_NEW } Soundness;

// The bytes are untrusted. Unless they are sound, the error says what is wrong.
Soundness archive_read(Arena *arena, Text bytes, Archive *archive, Error *error);
// The entries that have this name.
Archive archive_find(Archive archive, const char *name);
// These give nothing, or zero, if there is no such entry.
Text archive_bytes(Archive archive, const char *name);
int64_t archive_number(Archive archive, const char *name);

#endif
