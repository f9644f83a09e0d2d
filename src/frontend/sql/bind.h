// Binding turns commands as written into relations: it resolves names, checks types and reports faults. Whatever
// reports a fault gives NULL, or a table with no relation, and its callers stay silent.
#ifndef FRONTEND_SQL_BIND_H
#define FRONTEND_SQL_BIND_H

#include "frontend/sql/relation.h"
#include "frontend/sql/sql.h"

// Every pass recurses over relations, and each becomes code.
enum { RELATIONS_MAX = 5000 };

// A column under a name.
typedef struct Visible {
    const char *table, *name; // The table's may be NULL.
    const Column *column;
    bool qualified_only; // USING has made one column of it and another.
    bool unstarred;      // No * brings it.
    bool starred;        // A * brought it.
} Visible;

typedef VECTOR(Visible) VisibleList;

typedef struct Table {
    Relation *relation;
    VisibleList names;
} Table;

// A stream, table, view or WITH query.
typedef struct Named {
    Name name;
    Table table;   // Every use leads to its relation.
    Input *input;  // If it was declared with columns.
    Table written; // What has been inserted into it.
    bool is_read, emit_changes;
} Named;

typedef struct Binder {
    Arena *arena;
    Diagnostics *diagnostics;
    const SqlSettings *settings;
    Scalars scalars;       // For checking alone: what they build is thrown away.
    VECTOR(Named *) named; // Innermost last.
    Named *standard_input;
    RelationList shared;
    OutputList outputs;
    StringList input_names, output_names;
    bool reports_empty_slides;
    bool files_are_tables;              // On the right of a join, and in a subquery.
    const char *time_name;              // The column by which the file about to be bound is windowed, or NULL.
    uint32_t operators;                 // Relations so far.
    uint32_t depth;                     // Of the expression being resolved, with its aliases written out.
    uint32_t aliases_open, alias_parts; // Aliases being written out, and how many nodes all have given so far.
} Binder;

typedef enum AliasUse { ALIASES_LAST, ALIASES_FIRST } AliasUse;

// The names that an expression can see.
typedef struct Names {
    VisibleList columns;
    const SelectItem *aliases;
    uint32_t alias_count;
    AliasUse alias_use;
    const struct Names *outer; // Of a subquery.
} Names;

static inline bool same_name(const char *left, const char *right) {
    return left && right && text_equal_folded(text_of(left), text_of(right));
}

// bind.c
Table fault(Binder *binder, Span span, const char *format, ...) PRINTF_LIKE(3);
Relation *add_relation(Binder *binder, Relation relation);
// The type of a bound expression.
const Type *check_value(Binder *binder, const Node *node);
bool check_condition(Binder *binder, const Node *node);
bool check_cast(Binder *binder, const Node *node, const Type *type);
// A column that holds the expression as this type (NULL for its own): the one that it is, or else a new one.
const Column *compute(Binder *binder, Relation **relation, const Node *node, const char *name, const Type *type);
const Node *computed(Binder *binder, Relation **relation, const Node *node);
// Replaces each expression with a column.
bool compute_order(Binder *binder, Relation **relation, OrderingList *order);
Relation *distinct_of(Binder *binder, Relation *relation, ColumnList keys, Span span);
ColumnList columns_of(Binder *binder, VisibleList names);
// Gives the first columns these names.
Table renamed(Binder *binder, Table table, NameList names);

// bind_names.c
// Makes columns of names. Subqueries, aggregates and OVER stay as they are.
const Node *resolve(Binder *binder, const Names *names, const Node *node);
// Reports any aggregate or OVER in a resolved expression that stands in this clause.
bool refuse_aggregates(Binder *binder, const Node *node, const char *clause);
bool has_aggregate(const Node *node);
// A resolved expression with no subquery, aggregate or OVER, of a known type.
const Node *resolve_plain(Binder *binder, const Names *names, const Node *node, const char *clause);
// The one column of this name, after reporting that there is none or more than one.
const Visible *find_visible(Binder *binder, VisibleList columns, Name name);
// The members of a checked expression, if it is a ROW.
NodeList members_of(Binder *binder, const Node *row);
// What row.* stands for; nothing if the star is of tables. False after a fault.
bool expand_members(Binder *binder, const Names *names, const Node *star, NodeList *values);
// Adds what a * of tables stands for.
bool expand_star(Binder *binder, const Names *names, const Node *star, VisibleList *into);

// bind_named.c
Named *find_named(const Binder *binder, const char *name);
Named *add_named(Binder *binder, Name name, Table table);
Table use_named(Binder *binder, Name name);

// bind_input.c
void bind_declaration(Binder *binder, const Command *command);
// Of a file, or of standard input, with the columns that a sample shows.
Table bind_inferred(Binder *binder, Name path, OptionList options);

// bind_options.c
// The option's value as text, with ${NAME} read from the environment.
const char *option_text(Binder *binder, const Option *option);
// Sets `op` to any op_column.
bool bind_options(Binder *binder, OptionList options, Input *input, Name *op);

// bind_from.c
Table bind_from(Binder *binder, const From *from, const Names *outer);
Relation *one_empty_row(Binder *binder, Span span);
// Makes the copies that the padded sides of an outer join need, and points the names at them.
void pad_side(Binder *binder, Relation *join, VisibleList names);
// Adds a row for each element of a list, which is the new relation's first column.
Relation *unnest(Binder *binder, Relation *relation, const Node *list, bool outer);

// bind_window.c
Table bind_windowing(Binder *binder, const From *from, const Names *outer);
Table bind_cql_window(Binder *binder, Table table, const CqlWindow *window);

// bind_query.c
Table bind_query(Binder *binder, const Query *query, const Names *outer);
// With any LIMIT and OFFSET of the query.
Relation *sorted(Binder *binder, Relation *relation, OrderingList order, const Query *query);
// The column that ORDER BY or GROUP BY means by a position, or -1 if the node is none; past the last after a fault.
int64_t position_of(Binder *binder, const Node *node, uint32_t count);
Table united(Binder *binder, Table left, Table right, Span span);

// bind_select.c
Table bind_select(Binder *binder, const Query *query, const Names *outer);

// bind_group.c
typedef struct Grouping {
    Binder *binder;
    const Names *names;
    Relation *aggregate;
    ItemList keys; // And the aggregates so far, as they were written.
} Grouping;

// `keys` are resolved. The aggregate is complete once everything has been regrouped.
bool grouping_open(Grouping *grouping, Relation *input, NodeList keys, Span span);
// A resolved expression in terms of the columns of the aggregate, whose Grouping is `data`.
const Node *regroup(const Node *node, void *data);
// Makes columns of a call's arguments and clauses, and gives the column for its result.
const Column *prepare_aggregate(Binder *binder, Relation **input, const Node **call, bool may_be_empty);

// bind_subquery.c
// Joins the subqueries of a resolved expression to the relation, and puts columns in their place.
const Node *attach_subqueries(Binder *binder, const Names *names, Relation **relation, const Node *node);
// Keeps the rows that meet a resolved condition.
bool apply_condition(Binder *binder, const Names *names, Relation **relation, const Node *condition);

// decorrelate.c
// Takes out the conditions that mention columns of the queries around, so that a join can apply them. With `padded`,
// that join makes up for any group that an aggregate at the top lacks. False after a fault.
bool decorrelate(Binder *binder, Relation *subquery, const Names *outer, bool padded, NodeList *conditions);
// Reports any expression of the relation, or below it, that mentions a column which is not at hand there.
bool check_columns_at_hand(Binder *binder, const Relation *relation);

// bind_over.c
// Likewise for the calls with OVER, and for UNNEST.
const Node *attach_overs(Binder *binder, Relation **relation, const Node *node);

// describe.c
// The lines of a declaration that would give these columns.
Table describe(Binder *binder, const From *from);

// bind_command.c
void bind_commands(Binder *binder, CommandList commands);

#endif
