// SPADE's tokens and expressions, and the value of those that are constant.
#ifndef FRONTEND_SPADE_GRAMMAR_H
#define FRONTEND_SPADE_GRAMMAR_H

#include "frontend/common/syntax.h"

#define META_PREFIX "#Hirundo-meta:"

// What binds tighter than this may stand before a closing angle bracket.
#define SPADE_COMPARISON 4

extern const LexerRules spade_lexer;
// The special forms are ^n, whose token is the number, and the {a, b} of a Join's keys.
extern const Grammar spade_grammar;

typedef struct Constant {
    const Type *type; // NULL if the expression is no constant number.
    bool suffixed;    // The program asked for that type, so it does not adapt.
    int64_t integer;
    double real; // Of integers too.
} Constant;

// The value of numbers joined by arithmetic, mod, min, max and pow. What would fail at run time is no constant.
Constant constant_evaluate(const Syntax *syntax);

// These report what is not as wanted. `what` names the value, as in "a window's size".
bool constant_integer(Diagnostics *diagnostics, const Syntax *syntax, const char *what, int64_t least, int64_t most,
                      int64_t *value);
// From 0 to about thirty years, so that the microseconds fit.
bool constant_seconds(Diagnostics *diagnostics, const Syntax *syntax, const char *what, double *value);
// Strings joined by +, or NULL.
const char *constant_string(Diagnostics *diagnostics, const Syntax *syntax, const char *what);

#endif
