// A River program: Brooklet's graph of operators, queues and variables, and the code behind it.
// docs/river.md gives the meaning. Everything lives in the program's arena; operators, queues, variables, inputs and
// outputs are known by their index. A rewrite makes a new graph, which shares code and templates with the old one.
#ifndef IL_PROGRAM_H
#define IL_PROGRAM_H

#include "il/code.h"
#include "runtime/endpoint.h"
#include "runtime/foreign.h"

// @Name(arguments). Each argument is kept as River spells it, so that unknown annotations survive printing.
typedef struct Annotation {
    const char *name;
    StringList arguments;
    Span span;
} Annotation;

typedef VECTOR(Annotation) AnnotationList;

const Annotation *annotation_find(AnnotationList annotations, const char *name);
// The text that an argument stands for: a string literal's contents, else the argument itself.
const char *annotation_text(Arena *arena, const Annotation *annotation, uint32_t index);
// A string literal that stands for this text.
const char *annotation_quote(Arena *arena, Text text);

typedef struct Port {
    const char *name;
    const Type *type;
    uint32_t peek, pop;     // Of an input whose rows wait for `on work`; `peek` is then at least 1 and at least `pop`.
    uint32_t push;          // Of an output: if not zero, the rows that each `on work` must emit.
    bool timed;             // Of an input: its rows wait for the firing that their first field, an i64, names.
    const Function *on_row; // Takes the row. NULL for an input with rates.
    const Function *on_punctuation; // If NULL, punctuation is dropped.
    const Function *on_progress;    // Takes the time. If NULL, a sole input's progress goes on to every output.
} Port;

typedef struct FormalVariable {
    const char *name; // Without the $.
    const Type *type;
    bool read, written; // Whether it stands among the inputs and among the outputs.
} FormalVariable;

// What Brooklet calls an operator's function.
typedef struct Definition {
    const char *name;
    Span span;
    VECTOR(Port) inputs, outputs;
    VECTOR(FormalVariable) variables;
    const Function *on_start, *on_clock, *on_work, *on_end; // Any may be NULL.
} Definition;

// Whether it carries anything from one row to the next, or acts by itself. Variables that change only in an `on start`
// that sends nothing are no state, since each replica can set its own.
bool definition_has_state(const Definition *definition);

// The progress of an input that has ended.
#define END_OF_TIME INT64_MAX

typedef enum PolicyKind {
    POLICY_NONE,
    POLICY_COUNT,
    POLICY_DELTA,
    POLICY_TIME,
    POLICY_PUNCTUATION,
    // The rest are sizes only.
    POLICY_ALL,     // all
    POLICY_CHANGES, // changes
    POLICY_PROBE,   // probe(measure)
    POLICY_UNTIL,   // until(measure)
    POLICY_SPAN,    // span(measure, end)
    POLICY_HOP,     // hop(measure, step, amount)
    POLICY_SESSION, // session(measure, amount)
} PolicyKind;

static inline bool policy_in_event_time(PolicyKind kind) { return kind >= POLICY_SPAN && kind <= POLICY_SESSION; }

// Whether it is a window of an aggregate of a relation, which takes retractions.
static inline bool policy_holds_relation(PolicyKind kind) { return kind >= POLICY_ALL && kind <= POLICY_PROBE; }

typedef struct Policy {
    PolicyKind kind;
    int64_t amount;            // Rows, microseconds, or units of event time.
    int64_t step;              // POLICY_HOP
    const Expression *measure; // Of the row. POLICY_DELTA: an i64 or f64. POLICY_PROBE: a bool. Else an i64.
    const Expression *end;     // POLICY_SPAN: an i64 of the row.
    const Expression *delta;   // POLICY_DELTA: a literal of the same type, not negative.
} Policy;

typedef struct Window {
    Policy size;
    Policy slide; // POLICY_NONE makes the window tumble. A join's windows have a size only, and always slide.
    bool per_key;
    bool eager; // Its rows, or a join side's `matched` and `unmatched`, do not wait for the window to fill or empty.
    bool fifo;  // A retraction takes its group's oldest row.
} Window;

typedef enum FoldKind {
    FOLD_COUNT,
    FOLD_SUM,
    FOLD_AVERAGE,
    FOLD_MINIMUM,
    FOLD_MAXIMUM,
    FOLD_FIRST,
    FOLD_LAST,
    FOLD_COLLECT,
    FOLD_DISTINCT,
    FOLD_COUNT_DISTINCT,
    FOLD_SQUARED_DEVIATIONS,
    FOLD_WRAPPING_SUM,
    FOLD_HISTOGRAM,
    FOLD_WINDOW_START,
    FOLD_WINDOW_END,
    FOLD_KIND_COUNT
} FoldKind;

static inline bool fold_is_bound(FoldKind kind) { return kind == FOLD_WINDOW_START || kind == FOLD_WINDOW_END; }

// The type of a fold of this argument (NULL for FOLD_COUNT), or NULL if it cannot take it.
const Type *fold_type(Types *types, FoldKind kind, const Type *argument);

typedef struct SortKey {
    const Expression *value;
    bool descending;
} SortKey;

typedef VECTOR(SortKey) SortKeyList;

// Its expressions are of the row.
typedef struct Fold {
    FoldKind kind;
    const Expression *argument; // NULL for FOLD_COUNT and the window's bounds.
    const Local *result;
    Span span;
    const Expression *filter; // If set, the result is optional, unless it is a count or a list.
    bool distinct;
    SortKeyList order; // Of FOLD_COLLECT.
    int64_t limit;     // Of FOLD_COLLECT or FOLD_HISTOGRAM. Zero for none.
} Fold;

// Whether the fold has a result even for no rows: it is a count or a list.
bool fold_is_total(FoldKind kind);
// As fold_type, but optional where a filter makes it so.
const Type *fold_result_type(Types *types, const Fold *fold);

static inline bool fold_is_distinct(const Fold *fold) {
    return fold->distinct || fold->kind == FOLD_DISTINCT || fold->kind == FOLD_COUNT_DISTINCT;
}

// Whether the fold is `collect(distinct x)` with a limit, in order of arrival or of `x` itself. A value that has fallen
// beyond the limit can then never return, and need not be remembered.
bool fold_forgets_repeats(const Fold *fold);

// In every template, local 0 of `scope` is the row; a join has the left row as 0 and the right as 1.
typedef struct Aggregate {
    Scope scope;
    Window window;
    ExpressionList keys;
    VECTOR(Fold) folds;
    const Expression *yield; // Of the folds' results alone.
} Aggregate;

typedef struct Sort {
    Scope scope;
    Window window;
    ExpressionList keys; // Only with a window for each key.
    SortKeyList order;
} Sort;

typedef struct JoinSide {
    Window window;
    ExpressionList keys;         // Of this side's row; as many, and of the same types, as the other side's.
    const Expression *unmatched; // Of this side's row, for an outer join; else NULL.
    const Expression *matched;   // Likewise, for a semi-join.
} JoinSide;

static inline bool join_side_keeps_nothing(const JoinSide *side) {
    return side->window.size.kind == POLICY_COUNT && side->window.size.amount == 0;
}

// Whether its rows give any output of their own, apart from pairs.
static inline bool join_side_speaks(const JoinSide *side) { return side->matched || side->unmatched; }

typedef struct Join {
    Scope scope;
    JoinSide sides[2];
    const Expression *condition; // NULL if the keys decide alone.
    const Expression *yield;     // NULL if pairs give no rows.
} Join;

// A split by key uses `keys`; a window marker uses `policy`.
typedef struct Router {
    Scope scope;
    ExpressionList keys;
    Policy policy;
} Router;

// An operator or input in the user's C.
typedef struct External {
    const char *name;
    const char *file; // Absolute.
    Span span;
    SettingList settings;
} External;

typedef enum OperatorKind {
    OPERATOR_SOURCE,       // Reads input `endpoint`. Several for one input take turns at it.
    OPERATOR_SINK,         // Writes output `endpoint`. Several for one output keep it in order.
    OPERATOR_CODE,         // `definition`
    OPERATOR_EXTERNAL,     // `external`
    OPERATOR_AGGREGATE,    // `aggregate`
    OPERATOR_SORT,         // `sort`
    OPERATOR_JOIN,         // `join`
    OPERATOR_MERGE,        // merge by row
    OPERATOR_MERGE_ANY,    // merge by arrival
    OPERATOR_SPLIT_BLOCKS, // split by block
    OPERATOR_SPLIT_KEYS,   // split by key: `router`
    OPERATOR_GATHER,       // merge by origin
    OPERATOR_MARK,         // window: `router`
    OPERATOR_PARTIAL,      // partial
} OperatorKind;

typedef struct Operator {
    OperatorKind kind;
    Span span;
    AnnotationList annotations;
    IndexList inputs, outputs; // Queues.
    IndexList variables;       // For each of the definition's.
    bool by_time;              // It takes its inputs' items in the order of their progress.
    union {
        uint32_t endpoint;
        const Definition *definition;
        const External *external;
        const Aggregate *aggregate;
        const Sort *sort;
        const Join *join;
        const Router *router;
    };
} Operator;

typedef struct Queue {
    const char *name; // Unique among the queues.
    const Type *type;
} Queue;

typedef struct Variable {
    const char *name; // Without the $; unique among the variables.
    const Type *type;
    Span span;
    Scope scope;               // For any `let` in the initial value.
    const Expression *initial; // NULL for zero.
} Variable;

typedef struct Endpoint {
    EndpointSettings settings; // Names are unique among the inputs, and among the outputs.
    Span span;
    const External *external; // An input's C source, in place of a path; else NULL.
    const Function *time_of;  // Of a timed input: a row's event time, as an i64. Else NULL.
} Endpoint;

typedef struct Program {
    Arena *arena;
    Types *types;
    AnnotationList annotations;
    VECTOR(const Function *) functions;     // Names are unique.
    VECTOR(const Definition *) definitions; // Likewise.
    VECTOR(Endpoint) inputs, outputs;
    VECTOR(Queue) queues;
    VECTOR(Variable) variables;
    VECTOR(Operator) operators;
} Program;

Program *program_create(Arena *arena);
// These add a number to the name if it is taken.
uint32_t program_add_queue(Program *program, const char *name, const Type *type);
uint32_t program_add_variable(Program *program, Variable variable);

// How many aggregates this one stands for, by its @Shared. Its left-over rows count that many times.
uint32_t operator_sharers(const Operator *node);
// Whether it needs a turn as time passes, with or without rows.
bool operator_watches_clock(const Operator *node);
// Whether the operator sends this input's progress on to every output, or for a split to one. An operator by time
// has all its progress on input 0.
bool operator_passes_progress(const Operator *node, uint32_t port);

// What messages and statistics call an operator: its @Name, else its input's or output's, else its first output
// queue's, else its definition's or template's.
const char *operator_name(const Program *program, const Operator *node);
// "source", "aggregate", "split" and so on; "code" for an operator with a definition.
const char *operator_kind_name(OperatorKind kind);

#endif
