// The search behind the built-ins that take a pattern.
#ifndef RUNTIME_REGEX_H
#define RUNTIME_REGEX_H

#include "runtime/context.h"

typedef struct Match {
    int count;            // One more than the highest group that matched, so zero for no match; negative for a failure.
    const size_t *bounds; // The start and end of each, until the next search. Both are SIZE_MAX if it took no part.
} Match;

Match regex_find(Context *context, Text text, Text pattern);

// Empty for a group that took no part in the match.
ALWAYS_INLINE Text match_group(Match match, Text text, size_t group) {
    size_t start = match.bounds[2 * group], end = match.bounds[2 * group + 1];
    return group < (size_t)match.count && start < end ? (Text){text.bytes + start, end - start} : (Text){text.bytes, 0};
}

#endif
