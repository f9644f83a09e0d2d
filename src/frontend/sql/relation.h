// A query once its names are bound: a tree of relational operators, which share only views and inputs.
//
// A column is known by its address, and keeps it through every operator that merely passes it on, so there is no
// operator that renames or projects. Expressions are trees of Node whose leaves are columns and literals.
#ifndef FRONTEND_SQL_RELATION_H
#define FRONTEND_SQL_RELATION_H

#include "frontend/sql/scalar.h"

typedef struct Relation Relation;
typedef struct Input Input;
typedef VECTOR(const Column *) ColumnList;

struct Column {
    const char *name;
    const Type *type;
    const Relation *windowing; // If it is the window_start or window_end of this TUMBLE, HOP or SESSION, or a copy.
    bool is_end;
    Input *input;           // If it is a column of this input,
    const Column *original; // or a copy of this one.
};

// A column and what defines it.
typedef struct Item {
    const Column *column;
    const Node *value;
} Item;

typedef VECTOR(Item) ItemList;

// A declared stream or table, or one mention of a file.
struct Input {
    Span span;
    EndpointSettings settings; // Less the row.
    bool inferred;
    ColumnList stored;
    ItemList computed;
    const Column *time;  // NULL if instants are row numbers.
    bool watermarked;    // Otherwise no row is late, and time moves only at the end.
    int64_t delay;       // In the time column's units.
    int64_t idle;        // Microseconds of quiet after which time goes on; zero for never.
    const Column *op;    // Of a changing table.
    ColumnList required; // Times by which windows are cut, so that a row without one is bad.
};

typedef enum RelationKind {
    RELATION_INPUT,     // `input`
    RELATION_VALUES,    // `rows`, of `columns`
    RELATION_SHARED,    // One of several uses of `left`, whose columns it has as `items`.
    RELATION_FILTER,    // `conditions`
    RELATION_COMPUTE,   // Adds `items`.
    RELATION_UNNEST,    // A row for each element of the list `value`; `columns` are that and perhaps its position.
    RELATION_REPEAT,    // Each row, `value` times.
    RELATION_JOIN,      // `join`, `conditions`; `items` are the optional copies of a padded side's columns.
    RELATION_UNION,     // UNION ALL: `rows` holds what each side gives for `columns`.
    RELATION_AGGREGATE, // By `keys`; `items` are aggregate calls.
    RELATION_OVER,      // `items` are calls that share `over`. Rows of a partition past `limit` are unwanted; LAG has
                        // `size`.
    RELATION_SORT,      // `order`, `limit`, `offset`
    RELATION_WINDOWING, // `windows` of `time`; `columns` are their start and end; a session has `keys`.
    RELATION_CQL,       // `cql`, with `size`, `step` and `keys`; and `time`, if its input has no watermark.
    RELATION_STREAM,    // `stream`: ISTREAM, DSTREAM or RSTREAM of `keys`, with the instant as `time`.
} RelationKind;

// What a join gives. Sides are swapped after binding, so that a table comes second, and hence the two arrays.
typedef struct JoinShape {
    bool pairs;
    bool matched[2], unmatched[2]; // Whether a row of that side comes out by itself, once.
    const Column *mark;            // If set, it tells those two apart.
    const Node *asof;              // A comparison of a left and a right column.
} JoinShape;

// A promise that a column's values are no more than `lag` behind the progress that came before their rows.
typedef struct Timely {
    const Column *column;
    int64_t lag;
    bool closes; // It is a window's bound, and progress has not reached that window's end.
} Timely;

#define NO_LIMIT (-1)

struct Relation {
    RelationKind kind;
    Span span;
    const char *name; // For its queue.
    Relation *left, *right;
    const Type *time_type; // Of its instants: `time` or i64. NULL if it has no input.

    Input *input;
    ColumnList columns, keys;
    ItemList items;
    NodeList conditions;
    VECTOR(NodeList) rows;
    const Node *value;
    bool outer;    // UNNEST: an empty list gives a row of NULLs.
    bool selected; // UNNEST: it stands in the select list being bound.
    bool global;   // An aggregate with no GROUP BY, which has a row even for no input.
    JoinShape join;
    const Over *over;
    OrderingList order;
    int64_t limit, offset;
    FromKind windows;
    CqlWindowKind cql;
    bool slides;
    QueryKind stream;
    const Column *time;
    int64_t size, step; // In the time column's units, or rows. A session's gap is its size.
    bool local;         // Windows, or a join's bounds, follow a zone's calendar, so their length can vary.

    uint32_t uses; // The RELATION_SHARED that lead here.
    bool is_table; // It is complete before any stream starts.
    bool is_timed; // Its inputs have watermarks.

    // Found by the passes below.
    bool settled;
    bool is_momentary; // No row outlasts its instant: it is a [NOW], or made row by row of one, by joins too.
    bool can_change;   // It takes rows back, if it is followed instant by instant.
    bool deferred;     // A windowing and the aggregate that does its work. Between them, both bounds hold the time.
    bool expires;      // It has a window whose rows leave as time passes.
    VECTOR(Timely) timely;
    ColumnList needed;
    const struct Flow *flows[4]; // What lowering has made of it, for each demand.
};

typedef VECTOR(Relation *) RelationList;

// A query whose rows leave the program.
typedef struct Output {
    Span span;
    EndpointSettings settings; // Less the row.
    Relation *relation;
    ColumnList columns;
    StringList names;
    bool emit_changes;
    ColumnList unprinted; // With EMIT CHANGES: columns that tell rows apart, but whose names `time` and `op` take.
} Output;

typedef VECTOR(Output) OutputList;

// relation.c
// A copy of `relation`, with what follows from its sides filled in.
Relation *relation_create(Arena *arena, Relation relation);
bool columns_have(ColumnList list, const Column *column);
// Unless it is there.
void columns_add(Arena *arena, ColumnList *list, const Column *column);
void columns_add_all(Arena *arena, ColumnList *list, ColumnList more);
// Whether rows of the relation have the column.
bool relation_offers(const Relation *relation, const Column *column);
bool relation_offers_all(Arena *arena, const Relation *relation, const Node *node);
Column *column_create(Arena *arena, const char *name, const Type *type);
// A copy of the list, with one more.
ColumnList columns_with(Arena *arena, ColumnList list, const Column *column);
// The item that defines the column, or NULL.
const Item *items_find(ItemList items, const Column *column);

// nodes.c
const Node *node_column(Arena *arena, Span span, const Column *column);
const Node *node_number(Arena *arena, Span span, int64_t number);
// The arguments end with NULL.
const Node *node_call(Arena *arena, Span span, const char *function, ...) __attribute__((sentinel));
bool node_is_call(const Node *node, const char *function);
// Calls `visit` on the node and all below it, the clauses of calls too, but not inside subqueries.
void node_walk(const Node *node, void (*visit)(const Node *node, void *data), void *data);
// A copy whose children and clauses are what `change` gives for them. NULL if it gives that for any.
const Node *node_map(Arena *arena, const Node *node, const Node *(*change)(const Node *node, void *data), void *data);
// Adds the columns that it mentions.
void node_columns(Arena *arena, const Node *node, ColumnList *columns);
bool node_mentions(Arena *arena, const Node *node, ColumnList columns);
// The first call below it whose value may differ each time, or NULL.
const Node *node_volatile_part(const Node *node);
bool node_equal(const Node *left, const Node *right);
bool over_equal(const Over *left, const Over *right);
// Adds the parts of which a condition is the AND.
void node_conjuncts(Arena *arena, const Node *node, NodeList *conjuncts);
// Whether it is a whole number as written, with any sign.
bool node_integer(const Node *node, int64_t *value);
// Whether it is a constant length of time, in the units of a time column of this type: microseconds or seconds.
// For a column of integers a bare number will do. A day is 24 hours, and months have no length.
bool node_duration(const Node *node, const Type *type, int64_t *units);

// The passes, in order.
// pushdown.c: moves filters towards the inputs, and drops the sharing of what is used once.
Relation *push_filters(Arena *arena, Relation *relation);
// settle.c: finds what is known of time, and what follows from it.
void settle(Arena *arena, Relation *relation);
const Timely *relation_timely(const Relation *relation, const Column *column);
// The side of a join whose moments are its own, or -1.
int momentary_side(const Relation *join);
// Among these columns, a window's bound that says when their rows are complete; the end if it can. Else NULL.
const Column *closing_column(const Relation *relation, ColumnList columns);
// Whether retractions come in the order of their rows, among rows that agree on these keys.
bool retracts_in_order(Arena *arena, const Relation *relation, ColumnList keys);
// needs.c: finds the columns that each relation must give. `shared` is every shared one, each after those it uses.
void find_needs(Arena *arena, OutputList outputs, RelationList shared);

// aggregates.c
bool is_aggregate(const char *function);
// Adds the folds of a call to the template, whose scope the builder has, and gives the call's value from their results.
// NULL after a fault.
const Expression *aggregate_call(Scalars *scalars, Aggregate *into, const Node *node, bool may_be_empty);
// Adds a key, or two where NULLs must come last. False after a fault.
bool add_sort_keys(Scalars *scalars, SortKeyList *keys, Ordering ordering);
// Gives its result.
const Expression *add_fold(Builder *builder, Aggregate *into, Fold fold);

// join_terms.c: how a join's conditions are met.
typedef enum JoinMethod { JOIN_BY_LOOKUP, JOIN_ASOF, JOIN_BY_WINDOW, JOIN_BY_INTERVAL, JOIN_OF_RELATIONS } JoinMethod;

typedef struct JoinTerms {
    JoinMethod method;
    NodeList keys[2];
    NodeList residue;
    const Column *times[2]; // ASOF and interval: what each side is ordered by. By window: the bounds that are equal.
    int64_t reach[2];       // Interval: how far past its own time a row can find a match; INT64_MAX for ever.
} JoinTerms;

// Its sides are settled.
JoinTerms join_terms(Arena *arena, const Relation *join);

// over_terms.c: the order in which an OVER takes its rows.
typedef enum OverMethod {
    OVER_AS_THEY_COME,
    OVER_IN_TIME,
    OVER_SORTED, // Partition by partition, when each is complete.
} OverMethod;

OverMethod over_method(const Relation *relation);
// Whether each row gets its result in its own instant.
bool over_is_prompt(const Relation *over);
bool is_ranking(const char *function);
// The partition's expressions, which binding has made columns.
ColumnList over_partition(Arena *arena, const Over *over);

#endif
