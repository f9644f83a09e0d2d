// Times, as microseconds since 1970 in UTC and the Gregorian calendar, to and from text.
#ifndef RUNTIME_TIME_TEXT_H
#define RUNTIME_TIME_TEXT_H

#include "support/text.h"

#define MICROSECONDS_PER_SECOND 1000000

// Reads ISO 8601 and RFC 3339; a time without a zone is in UTC. Returns NULL, or words to follow the quoted text.
const char *time_read(Text text, int64_t *result);
// Writes 2024-03-01 09:30:00, and a fraction if there is one, in at most NUMBER_TEXT_MAX bytes. Returns their end.
char *time_write(char *out, int64_t time);

#endif
