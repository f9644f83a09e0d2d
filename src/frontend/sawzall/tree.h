// A Sawzall program after parsing, with every name resolved and every term typed. All of it lives in one arena.
#ifndef FRONTEND_SAWZALL_TREE_H
#define FRONTEND_SAWZALL_TREE_H

#include "frontend/common/lexer.h"
#include "il/code.h"

typedef struct SzlType SzlType;
typedef struct SzlVariable SzlVariable;
typedef struct SzlTable SzlTable;
typedef struct Term Term;
typedef struct Action Action;
typedef struct Procedure Procedure;
typedef struct Names Names;

typedef VECTOR(Term *) TermList;
typedef VECTOR(Action *) ActionList;
typedef VECTOR(SzlVariable *) SzlVariableList;

typedef enum SzlKind {
    SZL_BOOL,
    SZL_BYTES,
    SZL_FINGERPRINT,
    SZL_FLOAT,
    SZL_INT,
    SZL_STRING,
    SZL_TIME,
    SZL_UINT,
    SZL_VOID,
    SZL_UNSETTLED, // Of a composite that has met no context yet, and of a name inside its own declaration.
    SZL_FAULTY,    // Already reported, and so equal to every type.
    SZL_ARRAY,
    SZL_MAP,
    SZL_TUPLE,
    SZL_FUNCTION,
    SZL_TABLE,
} SzlKind;

typedef struct Part {
    const char *name; // May be NULL.
    const SzlType *type;
    Span span;
} Part;

typedef VECTOR(Part) PartList;

typedef enum TableKind {
    TABLE_COLLECTION,
    TABLE_SUM,
    TABLE_MAXIMUM,
    TABLE_MINIMUM,
    TABLE_TOP,
    TABLE_UNIQUE,
    TABLE_QUANTILE,
    TABLE_SET,
    TABLE_SAMPLE,
    TABLE_WEIGHTED_SAMPLE,
    TABLE_DISTINCT_SAMPLE,
    TABLE_INVERSE_HISTOGRAM,
    TABLE_BOOTSTRAP_SUM,
    TABLE_TEXT,
    TABLE_RECORD_IO,
    TABLE_COUNTER,
    TABLE_KIND_COUNT
} TableKind;

typedef struct TableForm {
    const char *name;
    bool sized, weighted;
} TableForm;

extern const TableForm szl_table_forms[TABLE_KIND_COUNT];

typedef struct TableClauses {
    TableKind kind;
    Term *size, *file, *format; // Each may be NULL. The last two are calls of `format`.
    const SzlType *weight;      // Or NULL.
    SzlVariable *element;       // What `format` calls the emitted value.
    bool follows_records;       // A clause mentions a variable that is not static.
} TableClauses;

struct SzlType {
    SzlKind kind;
    bool open;       // Its text has not yet ended.
    bool self_named; // Its name was used while it was open, so it may recur.

    const char *name; // What a `type` declaration called it, or NULL.
    PartList parts;   // A map's key, a tuple's fields, a function's parameters or a table's indices.
    Part element;     // Of an array, map or table; a function's result.
    Names *members;   // Of a tuple that was written out.

    uint32_t depth, bulk; // Of its text, were every name in it spelt out once.
    TableClauses table;
};

typedef enum Quantifier { QUANTIFIER_NONE, QUANTIFIER_EACH, QUANTIFIER_SOME, QUANTIFIER_ALL } Quantifier;

struct SzlVariable {
    const char *name;
    Span span;
    const SzlType *type;
    uint32_t number; // From 1, in order of declaration.
    Procedure *owner;
    Term *initial;   // May be NULL.
    SzlTable *table; // If it declares one.
    bool is_static;
    bool is_element; // It is a table's index or value, inside `file` or `format`.
    bool certain;    // It is never undefined.
    bool assigned, captured, mentioned;
    bool may_emit; // Its initialiser leads to an `emit`.

    Quantifier quantifier;
    TermList ranges; // The terms of the condition that it indexes or slices directly.
    bool in_condition, indexes_indirectly;
};

struct SzlTable {
    const SzlVariable *variable;
    uint32_t number;
    const char *path; // Of a predeclared table that writes a file; else NULL.
    bool emitted;     // Something may emit to it,
    bool from_afar;   // and not only the program's outermost statements.
    bool passed;      // It is used as a value.
};

typedef enum TermKind {
    TERM_FAULTY,
    TERM_LITERAL,   // `integer`, `real` or `text`
    TERM_VARIABLE,  // `variable`
    TERM_COMPOSITE, // With `paired`, keys and values take turns.
    TERM_FIELD,     // `index`
    TERM_INDEX,
    TERM_SLICE,
    TERM_LENGTH,   // $
    TERM_BINARY,   // `operation`; the unary operators are written with these too.
    TERM_FUNCTION, // `procedure`
    TERM_CALL,     // The function, then its arguments.
    TERM_BLOCK,    // `body`
    TERM_CONVERT,  // The value, then any base, zone or encoding.
    TERM_PLAIN,    // An intrinsic that is the River expression `code` on the operands a, b, c and d.
    TERM_DEF,
    TERM_LEN,
    TERM_LOOKUP,
    TERM_HAS_KEY,
    TERM_KEYS,
    TERM_NEW,
    TERM_SORT,
    TERM_SORT_INDEXES,
    TERM_FINGERPRINT,
    TERM_FORMAT, // The literal format, then its arguments.
    TERM_PRINT,
    TERM_ASSERT,
    TERM_SAW, // The count, the text, then an operand for each letter of `text`: m match, k skip, s submatch, r rest.
} TermKind;

typedef struct BinaryRule BinaryRule;

struct Term {
    TermKind kind;
    const SzlType *type;
    Span span;
    TermList operands;
    uint32_t height;
    uint32_t newest;        // The greatest number of a variable in it; UINT32_MAX if it holds a function or a ?{}.
    bool fallible;          // It may be undefined.
    bool acts;              // It may change a variable or emit.
    bool varies;            // It reads the clock or draws a random number itself.
    bool paired, untypable; // Of a composite. The second: its items have been found to suggest no type.
    union {
        uint64_t integer;
        double real;
        Text text;
        SzlVariable *variable;
        uint32_t index;
        const BinaryRule *operation;
        Procedure *procedure;
        ActionList body;
        const char *code;
    };
};

// What one binary operator means on some kinds of operand.
struct BinaryRule {
    const char *spelling;
    uint32_t kinds; // A bit for each SzlKind.
    bool compares, divides, lazy;
    const char *code; // River, on a and b.
};

typedef enum ActionKind {
    ACTION_BLOCK,     // `body`
    ACTION_DECLARE,   // `variable`
    ACTION_EVALUATE,  // `terms`: one.
    ACTION_ASSIGN,    // `terms`: the place and the value.
    ACTION_INCREMENT, // `terms`: the place and the step.
    ACTION_EMIT,      // `terms`: the table, its indices, the value and any weight.
    ACTION_IF,        // `body` has an action for each condition in `terms`, and perhaps one more.
    ACTION_SWITCH,    // `terms`: the tag. `body` has the cases.
    ACTION_CASE,      // `terms`: the labels, or none for `default`.
    ACTION_LOOP,      // `terms`: any condition. `body`: the one repeated, then any that follows each round.
    ACTION_WHEN,      // `quantifiers`, the condition in `terms`, and one action.
    ACTION_BREAK,     // `target`
    ACTION_CONTINUE,  // `target`
    ACTION_RETURN,    // `terms`: any value.
    ACTION_RESULT,    // `terms`: the value, for the innermost ?{}.
} ActionKind;

struct Action {
    ActionKind kind;
    Span span;
    TermList terms;
    ActionList body;
    SzlVariable *variable;
    SzlVariableList quantifiers;
    Action *target;
    bool tests_last, continued; // Of a loop.
};

// A function, or the program's outermost statements.
struct Procedure {
    const char *name; // NULL if it has none.
    Span span;
    uint32_t number; // Zero for the program.
    const SzlType *type;
    Procedure *outer;      // NULL for the program.
    Procedure *parent;     // The outer function, unless a static declaration or nothing but the program is round it.
    uint32_t level, reach; // How deep it stands, and the level of the innermost procedure whose variables it needs.
    SzlVariableList variables; // Those that are not static. Parameters come first.
    ActionList body;
    const Token *first, *end; // Of the body, with its braces.
    bool has_children;        // It is the `parent` of another.
    bool in_static;           // While it is being read: the parser is inside one of its static declarations.
};

typedef struct Script {
    VECTOR(Procedure *) procedures; // By number. The program's parameters are `input` and `input_key`.
    SzlVariableList statics;        // In the order of their initialisation.
    VECTOR(SzlTable *) tables;      // By number; the predeclared ones come first.
    VECTOR(const SzlType *) recursive_types;
    uint32_t variable_count;
    bool returns_early, calls;
    bool emits_at_start;
} Script;

enum { TABLE_OUTPUT, TABLE_STDOUT, TABLE_STDERR, TABLE_UNDEFINED_COUNT, TABLE_UNDEFINED_DETAILS };

// ---- types.c

// Of a kind up to SZL_FAULTY.
const SzlType *szl_plain_type(SzlKind kind);
SzlType *szl_array_type(Arena *arena, const SzlType *element);
// Sets its depth and bulk from its parts.
void szl_measure_type(SzlType *type);
bool szl_types_equal(const SzlType *left, const SzlType *right);
// Whether it holds a value of its own type, or of some other type that does.
bool szl_type_recurs(const SzlType *type);
bool szl_type_holds(const SzlType *type, SzlKind kind);
// With `expanded`, the names of declared types are spelt out.
const char *szl_type_text(Arena *arena, const SzlType *type, bool expanded);

static inline bool szl_is_basic(const SzlType *type) { return type->kind <= SZL_UINT; }

static inline bool szl_is_sequence(const SzlType *type) {
    return type->kind == SZL_ARRAY || type->kind == SZL_STRING || type->kind == SZL_BYTES;
}

// Of a sequence or a map.
static inline const SzlType *szl_element_of(const SzlType *type) {
    return szl_is_basic(type) ? szl_plain_type(SZL_INT) : type->element.type;
}

static inline const SzlType *szl_part(const SzlType *type, uint32_t index) { return type->parts.items[index].type; }

static inline Term *szl_operand(const Term *term, uint32_t index) { return term->operands.items[index]; }

// The literal that a term always comes to, or NULL.
static inline const Term *szl_constant(const Term *term) {
    while (term->kind == TERM_VARIABLE && term->variable->is_static && term->variable->initial)
        term = term->variable->initial;
    return term->kind == TERM_LITERAL ? term : NULL;
}

// The variable that a place is a part of; NULL if the term is no place.
static inline SzlVariable *szl_root(const Term *term) {
    while (term->kind == TERM_FIELD || term->kind == TERM_INDEX || term->kind == TERM_SLICE)
        term = szl_operand(term, 0);
    return term->kind == TERM_VARIABLE ? term->variable : NULL;
}

#endif
