// River's function bodies: typed expressions and statements. docs/river.md gives their meaning.
// Nodes live in the program's arena and do not change once built, so they may be shared.
#ifndef IL_CODE_H
#define IL_CODE_H

#include "il/types.h"
#include "support/diagnostics.h"

typedef struct Expression Expression;
typedef struct Statement Statement;
typedef struct Function Function;

// The verifier refuses statements and expressions nested more deeply, so that other passes may recurse.
#define CODE_DEPTH_MAX 1000

typedef struct Local {
    const char *name; // Any text, and not necessarily unique: the printer makes it so.
    const Type *type;
    uint32_t index; // In its scope.
} Local;

typedef VECTOR(const Expression *) ExpressionList;
typedef VECTOR(const Statement *) StatementList;
// Every local of one function, handler or template. Parameters come first.
typedef VECTOR(const Local *) Scope;

typedef enum Effect { EFFECT_PURE, EFFECT_FAILS, EFFECT_CLOCK } Effect;

typedef enum BuiltinId {
#define BUILTIN_0(name, ...) BUILTIN_ID_##name,
#define BUILTIN_1 BUILTIN_0
#define BUILTIN_2 BUILTIN_0
#define BUILTIN_3 BUILTIN_0
#define BUILTIN_4 BUILTIN_0
#include "runtime/builtins.def"
    BUILTIN_COUNT
} BuiltinId;

const char *builtin_name(BuiltinId builtin);
Effect builtin_effect(BuiltinId builtin);

// Operands are evaluated in order, each once, unless noted.
typedef enum ExpressionKind {
    EXPRESSION_INTEGER,  // `integer`: a bool, integer, time or unscaled decimal.
    EXPRESSION_FLOAT,    // `real`
    EXPRESSION_TEXT,     // `text`: text or bytes, padded.
    EXPRESSION_ZERO,     // The type's all-zeros value: absent, an empty list or map.
    EXPRESSION_LOCAL,    // `local`
    EXPRESSION_VARIABLE, // `index` among the definition's variables.
    EXPRESSION_COMPOSE,  // A record, array or list from its operands; a map from key, value, key, value...
    EXPRESSION_FIELD,    // Field `index` of the operand.
    EXPRESSION_LET,      // Sets `local` to the first operand and is the second.
    EXPRESSION_CALL,     // `function` on the operands.
    EXPRESSION_BIND,     // A closure of `function`, with the operands as its leading arguments.
    EXPRESSION_BUILTIN,  // `builtin` on the operands.
    EXPRESSION_CONVERT,  // `as`: the operand in this type, or a failure.
    EXPRESSION_WRAP,     // `as%`: an integer's low bits in this integer type.
    EXPRESSION_PEEK,     // The operand-th waiting row of input `index`.
    EXPRESSION_POP,      // Takes the first waiting row of input `index`.

    // From here on, the kind and the operands say everything: see operation_type.
    EXPRESSION_WEIGHT,
    EXPRESSION_FIRING,
    EXPRESSION_NEGATE,
    EXPRESSION_NOT,
    EXPRESSION_COMPLEMENT,
    EXPRESSION_ADD,
    EXPRESSION_SUBTRACT,
    EXPRESSION_MULTIPLY,
    EXPRESSION_DIVIDE,
    EXPRESSION_REMAINDER,
    EXPRESSION_ADD_WRAPPING,
    EXPRESSION_SUBTRACT_WRAPPING,
    EXPRESSION_MULTIPLY_WRAPPING,
    EXPRESSION_BIT_AND,
    EXPRESSION_BIT_OR,
    EXPRESSION_BIT_XOR,
    EXPRESSION_SHIFT_LEFT,
    EXPRESSION_SHIFT_RIGHT,
    EXPRESSION_EQUAL,
    EXPRESSION_NOT_EQUAL,
    EXPRESSION_LESS,
    EXPRESSION_LESS_EQUAL,
    EXPRESSION_GREATER,
    EXPRESSION_GREATER_EQUAL,
    EXPRESSION_AND,    // The second operand only if needed.
    EXPRESSION_OR,     // Likewise.
    EXPRESSION_SELECT, // The condition, then one of the other two.
    EXPRESSION_CONCATENATE,
    EXPRESSION_INDEX,
    EXPRESSION_APPLY, // A closure, then its arguments.
    EXPRESSION_SOME,
    EXPRESSION_PRESENT,
    EXPRESSION_UNWRAP,
    EXPRESSION_TRY,
    EXPRESSION_LENGTH,
    EXPRESSION_SLICE,
    EXPRESSION_CONTAINS,
    EXPRESSION_KEYS,
    EXPRESSION_REPEAT,
    EXPRESSION_SORTED,
    EXPRESSION_HASH,
    EXPRESSION_MINIMUM,
    EXPRESSION_MAXIMUM,
    EXPRESSION_ABSOLUTE,
    EXPRESSION_KIND_COUNT
} ExpressionKind;

struct Expression {
    ExpressionKind kind;
    const Type *type;
    Span span; // Where a failure of this very node is reported.
    ExpressionList operands;
    union {
        Int128 integer;
        double real;
        Text text;
        const Local *local;
        const Function *function;
        BuiltinId builtin;
        uint32_t index;
    };
};

// A place is a local or a variable, followed by any fields and indexes. A statement evaluates `value` before the
// indexes of `place`, and those from the root outwards, all before it changes anything.
typedef enum StatementKind {
    STATEMENT_DECLARE,   // `local` = `value`
    STATEMENT_ASSIGN,    // `place` = `value`
    STATEMENT_APPEND,    // Adds `value` to the list at `place`.
    STATEMENT_REMOVE,    // Takes the key `value` from the map at `place`.
    STATEMENT_DROP,      // Takes the first `value` items from the list at `place`.
    STATEMENT_TRUNCATE,  // Keeps only its first `value` items.
    STATEMENT_EVALUATE,  // `value`, for its effects.
    STATEMENT_IF,        // `value`, `body`, `otherwise`
    STATEMENT_WHILE,     // `value`, `body`
    STATEMENT_FOR,       // `body` with `local` as each element that the list or array `value` had at the start.
    STATEMENT_BREAK,     //
    STATEMENT_CONTINUE,  //
    STATEMENT_RETURN,    // `value`, or NULL in a handler or a void function.
    STATEMENT_TRY,       // `body`, abandoned for `otherwise` if it fails.
    STATEMENT_FAIL,      // With the text `value` as the reason; if that is NULL, as the latest failure did.
    STATEMENT_EMIT,      // `value` to output `port`, with the weight of the row in hand.
    STATEMENT_INSERT,    // Likewise, with weight +1.
    STATEMENT_RETRACT,   // Likewise, with weight -1.
    STATEMENT_ADVANCE,   // Sends the i64 `value` to output `port` as progress.
    STATEMENT_REJECT,    // The source row in hand is bad, with the text `value` as the reason.
    STATEMENT_LATE,      // This tick's row of a timed input is late.
    STATEMENT_HALT,      // The run ends with this tick.
    STATEMENT_WARN,      // With the text `value`.
    STATEMENT_PUNCTUATE, // Output `port`.
} StatementKind;

struct Statement {
    StatementKind kind;
    Span span;
    const Local *local;
    const Expression *place, *value;
    StatementList body, otherwise;
    uint32_t port;
};

static inline bool statement_shortens(StatementKind kind) {
    return kind == STATEMENT_DROP || kind == STATEMENT_TRUNCATE;
}

// Handlers are functions too, with a void result.
struct Function {
    const char *name;
    Span span;
    Scope scope;
    uint32_t parameter_count;
    bool inout; // Its last parameter is the caller's own local, and not a copy.
    const Type *result;
    StatementList body;
};

// The local that a call lends to its function's `inout` parameter; NULL for any other expression.
static inline const Expression *expression_lent(const Expression *call) {
    return call->kind == EXPRESSION_CALL && call->function->inout && call->operands.count
               ? call->operands.items[call->operands.count - 1]
               : NULL;
}

// The type of an operation (EXPRESSION_WEIGHT or later) on these operands; or NULL, with `*why` in words.
const Type *operation_type(Types *types, ExpressionKind kind, const Expression *const *operands, uint32_t count,
                           const char **why);
bool conversion_exists(const Type *from, const Type *to);

// Calls `visit` on the expression and on all below it, parents first.
typedef void (*ExpressionVisitor)(const Expression *expression, void *data);
typedef void (*StatementVisitor)(const Statement *statement, void *data);
void expression_walk(const Expression *expression, ExpressionVisitor visit, void *data);
// Walks nested statements too. Either visitor may be NULL. Neither enters called functions.
void statements_walk(StatementList statements, StatementVisitor visit_statement, ExpressionVisitor visit_expression,
                     void *data);
// The same tree, spans aside. Locals are the same if their indexes are.
bool expression_equal(const Expression *left, const Expression *right);

#endif
