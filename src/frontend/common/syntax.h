// Expressions as they were written, and a precedence parser that reads them by a language's tables.
#ifndef FRONTEND_COMMON_SYNTAX_H
#define FRONTEND_COMMON_SYNTAX_H

#include "frontend/common/cursor.h"
#include "il/code.h"

typedef enum SyntaxKind {
    SYNTAX_NUMBER,
    SYNTAX_STRING,
    SYNTAX_NAME,
    SYNTAX_PREFIX,  // `rule`, on one child.
    SYNTAX_INFIX,   // `rule`, on two.
    SYNTAX_CALL,    // token(children...)
    SYNTAX_FIELD,   // child.token
    SYNTAX_INDEX,   // child[child]
    SYNTAX_SLICE,   // child[child:child], where a bound that is left out is NULL.
    SYNTAX_LIST,    // [children...]
    SYNTAX_SPECIAL, // A form of the language's own, which its token tells.
} SyntaxKind;

// Infix operators group to the left.
typedef struct OperatorRule {
    const char *spelling;
    uint32_t precedence; // From 1; the higher binds tighter.
    ExpressionKind meaning;
} OperatorRule;

typedef struct Syntax Syntax;
typedef VECTOR(const Syntax *) SyntaxList;

struct Syntax {
    SyntaxKind kind;
    const Token *token; // The literal, name, operator or opening bracket.
    const OperatorRule *rule;
    SyntaxList children;
    Span span; // Of the whole.
    uint32_t height;
};

typedef struct Grammar Grammar;

struct Grammar {
    const OperatorRule *prefixes, *infixes; // Each ends with a rule that has no spelling.
    // Reads a SYNTAX_SPECIAL, or gives NULL if none starts here. May be NULL.
    const Syntax *(*special)(Cursor *cursor, const Grammar *grammar);
    // Whether the expression ends here, although an infix operator follows. May be NULL.
    bool (*ends)(const Cursor *cursor);
    // Reads the rest of a SYNTAX_SPECIAL that starts with an expression, which is the node's first child; or gives
    // false. `precedence` is as in syntax_parse_above. May be NULL.
    bool (*suffix)(Cursor *cursor, uint32_t precedence, Syntax *node);
};

// No result is NULL, but it means nothing if the cursor is lost.
const Syntax *syntax_parse(Cursor *cursor, const Grammar *grammar);
// Stops before any infix operator that binds no tighter than `precedence`.
const Syntax *syntax_parse_above(Cursor *cursor, const Grammar *grammar, uint32_t precedence);
// Any number of expressions with commas between, and then the closing bracket.
SyntaxList syntax_parse_list(Cursor *cursor, const Grammar *grammar, const char *closer);
// Completes a node whose last token has just been taken.
const Syntax *syntax_finish(Cursor *cursor, const Token *first, Syntax node);

static inline const Syntax *syntax_child(const Syntax *syntax, uint32_t index) { return syntax->children.items[index]; }

static inline bool syntax_is_infix(const Syntax *syntax, ExpressionKind meaning) {
    return syntax->kind == SYNTAX_INFIX && syntax->rule->meaning == meaning;
}

#endif
