// A StreamIt program as it was written. Besides the common forms, an expression may be a SYNTAX_LIST, which is an
// array's initialiser, or a SYNTAX_SPECIAL, by its token:
//     "?"          condition ? then : otherwise
//     "++", "--"   of one child; it stands before the child if the node starts with the token
//     "("          child.name(arguments...), with the SYNTAX_FIELD first
//     a type       a cast of one child
#ifndef FRONTEND_STREAMIT_TREE_H
#define FRONTEND_STREAMIT_TREE_H

#include "frontend/common/syntax.h"

typedef struct TypeSyntax {
    const Token *name;     // NULL if the type was left out.
    const Token *receiver; // Of a portal.
    SyntaxList sizes;      // Outermost first.
} TypeSyntax;

// A local, field, static or parameter.
typedef struct Declarator {
    TypeSyntax type;
    const Token *name;
    const Syntax *initial; // May be NULL.
    bool changed;          // Something of this name is assigned within its scope.
} Declarator;

typedef VECTOR(Declarator *) DeclaratorList;
typedef VECTOR(const Token *) NameList;
typedef struct Stream Stream;

// What follows `add`, `body` or `loop`.
typedef struct Creation {
    Span span;
    const Stream *anonymous; // Or else the next three.
    const Token *name;
    TypeSyntax item; // As in Identity<int>.
    SyntaxList arguments;
    NameList portals;
} Creation;

typedef enum StepKind {
    STEP_BLOCK,    // `steps`
    STEP_DECLARE,  // `declarators`
    STEP_ASSIGN,   // `place` = `value`, or with the operator `rule`.
    STEP_EVALUATE, // `value`; if it is a message, `latency` may be set.
    STEP_IF,       // `value`, `body`, and perhaps `otherwise`.
    STEP_WHILE,    // `body`, and perhaps `value` and `update`.
    STEP_DO,       // `body`, `value`
    STEP_BREAK,    //
    STEP_CONTINUE, //
    STEP_RETURN,   // Perhaps `value`.
    // The rest build the graph.
    STEP_ADD,     // `creation`
    STEP_BODY,    // Likewise.
    STEP_LOOP,    // Likewise.
    STEP_SPLIT,   // `duplicates`, or else `weights`.
    STEP_JOIN,    // `weights`
    STEP_ENQUEUE, // `value`
} StepKind;

typedef struct Step Step;
typedef VECTOR(const Step *) StepList;

// A statement. A `for` is a block that ends with a STEP_WHILE.
struct Step {
    StepKind kind;
    Span span;
    StepList steps;
    DeclaratorList declarators;
    const Syntax *place, *value, *latency;
    const OperatorRule *rule;
    const Step *body, *otherwise, *update;
    const Creation *creation;
    SyntaxList weights;
    bool duplicates;
    // Whether it is or holds: a step that builds the graph or declares an array; a `return`; a `break` or `continue`
    // of a loop around it.
    bool builds, returns, jumps;
};

// Both bounds are NULL if the rate was left out or is `*`.
typedef struct RateSyntax {
    const Token *word; // NULL if it was left out.
    const Syntax *least, *most;
} RateSyntax;

// `init`, `prework`, `work`, a helper or a handler.
typedef struct Member {
    const Token *name;
    TypeSyntax result;
    DeclaratorList parameters;
    RateSyntax push, pop, peek;
    const Step *body;
} Member;

typedef VECTOR(const Member *) MemberList;

typedef enum StreamKind { STREAM_FILTER, STREAM_PIPELINE, STREAM_SPLITJOIN, STREAM_FEEDBACKLOOP } StreamKind;

struct Stream {
    StreamKind kind;
    const Token *name; // Of an anonymous stream, its keyword.
    TypeSyntax input, output;
    DeclaratorList parameters;
    const Token *first, *end; // Its tokens.
    const Step *body;         // Of a composite. The rest is a filter's.
    DeclaratorList fields;
    const Member *init, *prework, *work;
    MemberList helpers, handlers;
};

typedef struct Structure {
    const Token *name;
    DeclaratorList fields;
} Structure;

// All the files of a program.
typedef struct Tree {
    VECTOR(const Stream *) streams;
    VECTOR(Structure) structures;
    VECTOR(Stream) packages; // Each `helper Name { ... }`, as a filter that has only helpers.
    DeclaratorList statics;
    MemberList static_inits;
    NameList created; // Each name that follows `add`, `body` or `loop`.
} Tree;

extern const LexerRules streamit_lexer;

// Adds a file's declarations. The tree lives in the diagnostics' arena, and means nothing after a fault.
void streamit_parse(Tree *tree, const SourceFile *file, Diagnostics *diagnostics);

#endif
