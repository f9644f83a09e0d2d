// Tells by content whether a file still begins with what was read from it or written to it, at a cost that does not
// grow with the file: only the first and the last few thousand of those bytes are compared.
#ifndef IO_FINGERPRINT_H
#define IO_FINGERPRINT_H

#include "support/text.h"

enum { TRAIL_BYTES = 4096 };

// Ends the refusal of a file that differs.
#define START_AFRESH "\n    hint: to start afresh, remove the checkpoint folder or name another"

typedef struct Fingerprint {
    uint64_t length, hash;
} Fingerprint;

// The two ends of the bytes so far. All zeros is empty.
typedef struct Trail {
    uint64_t length;
    char head[TRAIL_BYTES], tail[TRAIL_BYTES];
} Trail;

void trail_add(Trail *trail, Text bytes);
// Makes it the trail of so many bytes of the file, from `origin`. False if the file lacks them.
bool trail_load(Trail *trail, int descriptor, uint64_t origin, uint64_t length);
Fingerprint trail_fingerprint(const Trail *trail);
bool trail_matches(const Trail *trail, Fingerprint fingerprint);
// Whether it is empty, or ends with a line feed.
bool trail_ends_line(const Trail *trail);
// Whether the file has the fingerprint's bytes at `origin`.
bool file_holds(int descriptor, uint64_t origin, Fingerprint fingerprint);

#endif
