// Lowers relations to River's graph. Windows, folds and joins become templates; the rest is code, much of it from
// relations.river and frames.river.
#ifndef FRONTEND_SQL_LOWER_H
#define FRONTEND_SQL_LOWER_H

#include "frontend/common/scaffold.h"
#include "frontend/sql/relation.h"
#include "il/snippet.h"

extern const char embedded_sql_relations[], embedded_sql_frames[];

// What a consumer needs of a relation.
typedef enum Want {
    WANT_CONTENTS, // What it holds at the end, in rows that come when they can.
    WANT_TIMELY,   // That, with the promises of its timely columns kept.
    WANT_INSTANTS, // Its changes, instant by instant.
    WANT_MOMENTS,  // Of one that is momentary: what it holds at each instant, as rows that are never taken back.
} Want;

// Streams that meet share a clock, so that one's rows go on expiring after it has ended, until the last row of all.
typedef struct Clock {
    struct Clock *parent; // The one that it has been merged into.
    uint32_t node;        // The operator that puts a stream in order.
    bool expires;
} Clock;

// What progress counts.
typedef enum Unit { UNIT_NONE, UNIT_MICROSECONDS, UNIT_SECONDS, UNIT_ROWS } Unit;

// A queue, and what is known of its items.
typedef struct Flow {
    uint32_t queue;
    ColumnList columns; // Its rows' fields.
    bool retracts;
    Unit unit;
    Clock *clock;
    IndexList pulses; // The queues whose rows make an instant one at which RSTREAM reports.
} Flow;

typedef struct Lowering {
    Arena *arena;
    Program *program;
    Diagnostics *diagnostics;
    const char *timezone;
    IndexList partitioned; // As in SqlSettings.
    bool reports_empty_slides;
    const Relation *last; // Whose rows are all that the program writes, if there is one.
    VECTOR(Clock *) clocks;
} Lowering;

typedef struct Seen {
    const Column *column;
    const Expression *value;
} Seen;

// A place where expressions are built, and the columns that can be read there.
typedef struct Sight {
    Scalars scalars;
    Builder *builder;
    VECTOR(Seen) seen;
    Function *function;
    const Expression *row;
    Definition *definition; // Of a step.
    ColumnList emitted;
} Sight;

// lower_code.c
const Type *row_type(const Lowering *lowering, ColumnList columns);
Sight *sight_open(Lowering *lowering, Scope *scope, Span span);
void see(Sight *sight, const Column *column, const Expression *value);
// Its fields are these columns.
void see_row(Sight *sight, ColumnList columns, const Expression *row);
// Declares a local for a row, and sees it.
const Expression *see_new_row(Lowering *lowering, Sight *sight, const char *name, ColumnList columns);
const Expression *column_value(Sight *sight, const Column *column);
const Expression *value_as(Sight *sight, const Node *node, const Type *type);
const Expression *row_of(Lowering *lowering, Sight *sight, ColumnList columns);
// A time column as an i64; NULL is a failure.
const Expression *time_value(Sight *sight, const Column *column);
// A function whose first parameter is a row of these columns.
Sight *function_of_row(Lowering *lowering, const char *name, ColumnList columns, Span span);
const Function *returning(Sight *sight, const Expression *result);
// One that gives a row of some of the columns.
const Function *picker(Lowering *lowering, const char *name, ColumnList columns, ColumnList picked, Span span);

// lower_graph.c
// Adds the operator with one output, which is otherwise like `like`.
Flow add_operator(Lowering *lowering, Operator node, Flow like, ColumnList columns, const char *name);
// Adds the definition's operator, with its own variables and an output queue for each port.
IndexList add_code(Lowering *lowering, const Definition *definition, IndexList inputs, bool by_time, const char *name);
// A library's operator of one input. `Row` is a hole already.
Flow add_library_step(Lowering *lowering, const char *library, const char *definition, Flow input, ColumnList columns,
                      Span span, const Hole *holes);
// Says why the memory of the operator that writes the flow can grow without bound. Library operators' otherwise cannot.
Flow growing(Lowering *lowering, Flow flow, const char *cause);
#define GROWS_BY_KEY "keeps something for every key that it has seen"
IndexList queue_list(Lowering *lowering, const Flow *flows, uint32_t count);
// A step is an operator with no state, whose handler the caller writes.
Sight *step_open(Lowering *lowering, const Type *row, Span span);
Sight *step_on(Lowering *lowering, Flow input, Span span);
// As the first row that it emits does.
void step_declare_output(Lowering *lowering, Sight *step, ColumnList columns);
void step_emit(Lowering *lowering, Sight *step, ColumnList columns);
Flow step_close(Lowering *lowering, Sight *step, Flow input, const char *name);
Flow projected(Lowering *lowering, Flow input, ColumnList columns, Span span);

// lower.c
// The flow has at least the needed columns.
Flow lower(Lowering *lowering, Relation *relation, Want want);
// Reports a flow that takes rows back.
Flow only_growing(Lowering *lowering, Flow flow, Span span, const char *what);

// lower_input.c
Flow lower_input(Lowering *lowering, Relation *relation, Want want);

// lower_time.c
#define LAG_UNKNOWN INT64_MAX
Unit unit_of(const Type *time_type);
// How far the column can be behind the relation's progress.
int64_t lag_of(const Relation *relation, const Column *column);
// With progress that the rows' times are not behind: none until the end, if the lag is unknown.
Flow held_back(Lowering *lowering, Flow flow, int64_t lag, Span span);
// Sorts rows into instants by a function of the row; those that are behind are late. With `from_first_row`, time does
// not start before the first of them.
Flow in_order_of(Lowering *lowering, Flow flow, const Function *time_of, Unit unit, int64_t lag, bool from_first_row);
Flow in_order(Lowering *lowering, Flow flow, const Column *time, int64_t lag, Span span);
// A side of an operator by time. A table's rows come before all instants.
Flow lower_side(Lowering *lowering, Relation *side, Want want);
// What an operator by time makes of two flows.
Flow met(Lowering *lowering, Flow left, Flow right, Span span);
void note_expiry(Flow flow);
void join_clocks(Lowering *lowering);

// lower_window.c
Flow lower_windowing(Lowering *lowering, Relation *relation, Want want);
Flow lower_cql(Lowering *lowering, Relation *relation, Want want);
// Takes each row back at the next instant.
Flow lasting_an_instant(Lowering *lowering, Flow flow, Span span);
// The end of the window that has this bound.
const Expression *end_of_window(Sight *sight, const Column *bound);
// Puts rows that come as their windows close into the instants at which they do.
Flow at_window_end(Lowering *lowering, Flow flow, const Column *bound, Span span);

// lower_aggregate.c
typedef struct Summary {
    Aggregate *aggregate;
    Sight *rows, *results;
} Summary;

// The caller sets the window, and adds folds and keys.
Summary summary_open(Lowering *lowering, Flow input, Span span);
void summary_add_key(Summary summary, const Column *key);
// Adds the fold, and lets `results` see it as the column.
void summary_add_bound(Summary summary, FoldKind bound, const Column *column);
// Adds the folds of the needed ones among these aggregate calls.
void summary_add_calls(Summary summary, ItemList calls, ColumnList needed, bool may_be_empty);
// The window that a bound stands for; `columns` may hold its other bound.
void summary_close_by(Summary summary, const Column *bound, ColumnList columns);
// Gathers rows in order, and gives the column for their list.
const Column *summary_collect(Lowering *lowering, Summary summary, ColumnList columns, OrderingList order,
                              int64_t limit);
Flow summary_close(Lowering *lowering, Summary summary, Flow input, ColumnList columns, const char *name);
// Gives the rows of such lists again, beside the other columns, less the first `skipped` of each.
Flow unlisted(Lowering *lowering, Flow lists, const Column *list, ColumnList columns, int64_t skipped, Span span);
Flow lower_aggregate(Lowering *lowering, Relation *relation, Want want);
Flow lower_sort(Lowering *lowering, Relation *relation, Want want);
// What a changing flow holds at the end.
Flow final_contents(Lowering *lowering, Flow flow, Span span);

// lower_join.c, lower_over.c, lower_frame.c
Flow lower_join(Lowering *lowering, Relation *relation, Want want);
Flow lower_over(Lowering *lowering, Relation *relation, Want want);

// Rows in their partitions' order. If `batched`, one partition follows another, with punctuation after each.
typedef struct Sequence {
    Flow flow;
    const Relation *over;
    ColumnList keys; // That tell partitions apart, unless batched.
    bool batched;
} Sequence;

// Adds the columns of calls to row_number, rank and dense_rank.
Flow add_ranks(Lowering *lowering, Sequence sequence, ItemList calls, ColumnList columns);
Flow add_frames(Lowering *lowering, Sequence sequence, ColumnList columns);
// Gives each row the weight that a column of 1 or -1 says; zero counts as 1. Only `columns` are kept.
Flow weighted(Lowering *lowering, Flow flow, const Column *sign, ColumnList columns, Span span);

// lower_output.c
Flow lower_stream(Lowering *lowering, Relation *relation);
void lower_outputs(Lowering *lowering, OutputList outputs);

#endif
