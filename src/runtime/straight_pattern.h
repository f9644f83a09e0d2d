// Most patterns for logs are *straight*: one run of characters after another, some of them in groups, with no
// alternatives and no repeated groups. Taking each run as far as it goes is the first thing that PCRE2 tries too, so if
// that matches, it is the match. Here it costs one vector comparison for each sixteen bytes of a run like [^ ]+.
// Whatever else happens, such as a byte beyond ASCII or a need to give characters back, is left to PCRE2.
#ifndef RUNTIME_STRAIGHT_PATTERN_H
#define RUNTIME_STRAIGHT_PATTERN_H

#include "support/arena.h"

typedef struct StraightPattern StraightPattern;

typedef enum Verdict { VERDICT_MATCH, VERDICT_NO_MATCH, VERDICT_UNKNOWN } Verdict;

// Of a pattern that PCRE2 accepts. NULL if it is not straight.
const StraightPattern *straight_pattern_compile(Arena *arena, Text text);
// Searches padded text from an offset. A match sets the start and end of the whole and of every group.
Verdict straight_pattern_search(const StraightPattern *pattern, Text text, size_t from, size_t *bounds);

#endif
