// Regular expressions so simple that no regular-expression engine is needed: a fixed run of ASCII characters, each
// from a set. In UTF-8 such a character is one byte that no other character contains, so bytes can be tested.
#ifndef ANALYSIS_PATTERNS_H
#define ANALYSIS_PATTERNS_H

#include "il/code.h"

typedef struct ByteSet {
    bool has[128];
} ByteSet;

typedef enum ShortcutKind {
    SHORTCUT_NONE,
    SHORTCUT_SEARCH,  // A test for `literal` anywhere in `subject`.
    SHORTCUT_PREFIX,  // A test of the first bytes of `subject` against `sets`.
    SHORTCUT_TEST,    // Any other test of whether `pattern` matches, whose groups nobody reads.
    SHORTCUT_REPLACE, // A regex_replace of `literal` by a constant without references to groups.
} ShortcutKind;

typedef struct Shortcut {
    ShortcutKind kind;
    const Expression *call; // The built-in that it stands for.
    const Expression *subject, *pattern;
    bool negated; // The expression is true when there is no match.
    Text literal;
    VECTOR(ByteSet) sets;
} Shortcut;

// A cheaper way to evaluate this very expression, with the same results and failures.
Shortcut shortcut_for(Arena *arena, const Expression *expression);

// A loop over the pieces of a text between bytes of one value, which needs no list of them.
typedef struct Cutting {
    const Expression *subject; // NULL if the loop is of another kind.
    char separator;
    bool keeps_empty;
    int lead; // The body does nothing for a piece that does not begin with this byte; or -1.
} Cutting;

// Of a `for` statement, whose list is `items`.
Cutting cutting_for(Arena *arena, const Statement *loop, const Expression *items);

#endif
