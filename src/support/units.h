// Amounts as people read them, to about three digits.
#ifndef SUPPORT_UNITS_H
#define SUPPORT_UNITS_H

#include "support/arena.h"

// Such as "256 KiB".
const char *bytes_in_words(Arena *arena, size_t bytes);
// Such as "12.5 ms".
const char *seconds_in_words(Arena *arena, double seconds);

#endif
