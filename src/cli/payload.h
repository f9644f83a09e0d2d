// A built program is a copy of this executable with a pack after it, then the pack's length, and then a mark.
#ifndef CLI_PAYLOAD_H
#define CLI_PAYLOAD_H

#include "hirundo.h"

typedef struct Payload {
    char *bytes; // For the caller to free; NULL if there is none.
    size_t length;
} Payload;

// That of the running executable.
Payload payload_read(void);
// Replaces the file in one step. On failure, errno has the cause.
bool payload_write(const char *path, const char *bytes, size_t length);

#endif
