// A regular expression is *tame* if it has no repeated group, back-reference, recursion or verb, and few repeats. Its
// backtracking then cannot grow exponentially, so its search is spared the usual limit, and the rewrites take it that
// the search does not fail.
#ifndef RUNTIME_TAME_PATTERN_H
#define RUNTIME_TAME_PATTERN_H

#include "support/text.h"

// Errs towards false, since it does not look at whether a character stands inside a set.
bool pattern_is_tame(Text pattern);

#endif
