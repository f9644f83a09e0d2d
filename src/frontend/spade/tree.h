// A SPADE program as it was written, after expansion. It holds only the statements that parsed.
#ifndef FRONTEND_SPADE_TREE_H
#define FRONTEND_SPADE_TREE_H

#include "frontend/spade/grammar.h"

// `name:Type`, or `schemaFor(name)` if it has no type. A typedef has the same two parts.
typedef struct TypedName {
    const Token *name, *type;
} TypedName;

typedef VECTOR(TypedName) TypedNameList;

typedef struct StreamHeader {
    const Token *name;
    TypedNameList schema;
} StreamHeader;

// The streams and bundles that feed one input, and what stands in the angle brackets after them.
typedef struct InputClause {
    SyntaxList members, window;
    Span span, window_span;
} InputClause;

// `name := value`, or a value alone, in brackets or braces.
typedef struct Entry {
    const Token *name;
    const Syntax *value;
} Entry;

typedef VECTOR(Entry) EntryList;

typedef enum LogicKind {
    LOGIC_DECLARE, // `declared`, with `value` or NULL.
    LOGIC_ASSIGN,  // `place` := `value`; a compound assignment's value holds the place again.
    LOGIC_CALL,    // `value`
    LOGIC_IF,      // `value`, `body`, `otherwise`
    LOGIC_WHILE,   // `value`, `body`
    LOGIC_FOR,     // `declared.name` in `value`, `body`
    LOGIC_BREAK,
    LOGIC_CONTINUE,
} LogicKind;

typedef struct Logic Logic;
typedef VECTOR(const Logic *) LogicList;

// A statement inside <...>.
struct Logic {
    LogicKind kind;
    Span span;
    TypedName declared;
    const Syntax *place, *value;
    LogicList body, otherwise;
};

typedef struct Invocation {
    const Token *name;
    VECTOR(StreamHeader) outputs;
    VECTOR(InputClause) inputs;
    LogicList logic;
    EntryList parameters, assignments;
    SyntaxList placement;
} Invocation;

// `bundle name := (members)` or `name += members`.
typedef struct BundleChange {
    const Token *name;
    bool declares;
    SyntaxList members;
} BundleChange;

// One of the two is set.
typedef struct Step {
    const Invocation *invocation;
    const BundleChange *bundle;
} Step;

typedef struct NodePool {
    const Token *name;
    const Syntax *size; // Or NULL.
    SyntaxList hosts;
} NodePool;

typedef struct Application {
    TypedNameList typedefs;
    VECTOR(NodePool) pools;
    VECTOR(StreamHeader) schemas; // Of vstreams.
    VECTOR(Step) steps;
    // Every name in a statement that did not parse. It may have declared them, so they are not reported as unknown.
    StringList doubtful;
} Application;

Application application_parse(TokenList tokens, Diagnostics *diagnostics);
// Appends the statements of any <...> blocks that come next.
void logic_parse_blocks(Cursor *cursor, LogicList *statements);

#endif
