// Each operation and fold, described once for the builder, the parser, the printer and the verifier.
#ifndef IL_OPERATIONS_H
#define IL_OPERATIONS_H

#include "il/program.h"

// Loosest first.
typedef enum Precedence {
    PRECEDENCE_SELECT,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_COMPARE,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_CONVERT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_POSTFIX,
} Precedence;

typedef enum Form {
    FORM_WORD,     // weight
    FORM_PREFIX,   // -a
    FORM_INFIX,    // a + b, grouping to the left
    FORM_FUNCTION, // min(a, b)
    FORM_SPECIAL,  // A syntax of its own; the spelling is for messages.
} Form;

typedef struct Operands Operands;

typedef struct Operation {
    const char *spelling;
    Form form;
    Precedence precedence;
    uint32_t arity;                                // The least, for EXPRESSION_APPLY.
    const Type *(*rule)(const Operands *operands); // The result's type, or NULL.
    const char *takes;                             // What the rule asks for, in words.
} Operation;

#define OPERATION_FIRST EXPRESSION_WEIGHT

// For OPERATION_FIRST and later.
const Operation *operation_of(ExpressionKind kind);
// These give the KIND_COUNT or BUILTIN_COUNT when there is none.
ExpressionKind operation_spelt(Form form, const char *spelling);
BuiltinId builtin_named(const char *name);
// Whether `name(...)` is one of River's own forms, and so no call of the program's function or closure.
bool is_intrinsic(const char *name);

// Whether `<- name(...)` is a template, and so no definition of the program's.
bool is_template(const char *name);

// Of a policy other than POLICY_NONE.
const char *policy_name(PolicyKind kind);
// The word that starts the statement, or NULL.
const char *statement_word(StatementKind kind);

const char *fold_name(FoldKind kind);
// What the fold asks of its argument, in words.
const char *fold_takes(FoldKind kind);

#endif
