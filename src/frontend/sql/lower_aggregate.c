// GROUP BY, DISTINCT, and ORDER BY, which gathers its rows into a list.
#include "frontend/sql/lower.h"

Summary summary_open(Lowering *lowering, Flow input, Span span) {
    Aggregate *aggregate = ARENA_NEW(lowering->arena, Aggregate);
    Summary summary = {aggregate, sight_open(lowering, &aggregate->scope, span),
                       sight_open(lowering, &aggregate->scope, span)};
    see_new_row(lowering, summary.rows, "row", input.columns);
    return summary;
}

void summary_add_key(Summary summary, const Column *key) {
    const Expression *value = column_value(summary.rows, key);
    VECTOR_PUSH(summary.rows->builder->program->arena, &summary.aggregate->keys, value);
    see(summary.results, key, add_fold(summary.rows->builder, summary.aggregate, (Fold){.kind = FOLD_FIRST, value}));
}

void summary_add_bound(Summary summary, FoldKind bound, const Column *column) {
    Builder *builder = summary.results->builder;
    see(summary.results, column,
        build_convert(builder, add_fold(builder, summary.aggregate, (Fold){.kind = bound}), column->type));
}

void summary_add_calls(Summary summary, ItemList calls, ColumnList needed, bool may_be_empty) {
    Scalars *scalars = &summary.rows->scalars;
    FOR_EACH(item, calls)
        if (columns_have(needed, item->column))
            see(summary.results, item->column,
                scalar_cast(scalars, aggregate_call(scalars, summary.aggregate, item->value, may_be_empty),
                            item->column->type));
}

// Where only the end is known, any start will do that is the same for all.
void summary_close_by(Summary summary, const Column *bound, ColumnList columns) {
    Sight *rows = summary.rows;
    const Expression *end = end_of_window(rows, bound), *start = NULL;
    FOR_EACH(column, columns)
        if ((*column)->windowing == bound->windowing && !(*column)->is_end) start = time_value(rows, *column);
    if (!start)
        start = build_binary(rows->builder, EXPRESSION_SUBTRACT, time_value(rows, bound), build_i64(rows->builder, 1));
    summary.aggregate->window.size = (Policy){POLICY_SPAN, .measure = start, .end = end};
}

const Column *summary_collect(Lowering *lowering, Summary summary, ColumnList columns, OrderingList order,
                              int64_t limit) {
    Fold fold = {FOLD_COLLECT, row_of(lowering, summary.rows, columns), .limit = limit == NO_LIMIT ? 0 : limit};
    FOR_EACH(ordering, order) add_sort_keys(&summary.rows->scalars, &fold.order, *ordering);
    const Expression *list = add_fold(summary.rows->builder, summary.aggregate, fold);
    const Column *column = column_create(lowering->arena, "rows", list->type);
    see(summary.results, column, list);
    return column;
}

Flow summary_close(Lowering *lowering, Summary summary, Flow input, ColumnList columns, const char *name) {
    summary.aggregate->yield = row_of(lowering, summary.results, columns);
    Operator node = {OPERATOR_AGGREGATE, summary.results->builder->span, .inputs = queue_list(lowering, &input, 1),
                     .aggregate = summary.aggregate};
    input.retracts = summary.aggregate->window.size.kind == POLICY_CHANGES;
    return add_operator(lowering, node, input, columns, name);
}

Flow unlisted(Lowering *lowering, Flow lists, const Column *list, ColumnList columns, int64_t skipped, Span span) {
    Sight *step = step_on(lowering, lists, span);
    Builder *builder = step->builder;
    const Expression *rows = column_value(step, list);
    Nest *loop = nest_open_for(
        builder, skipped ? build_slice(builder, rows, build_i64(builder, skipped), build_length(builder, rows)) : rows);
    see_row(step, columns, loop->item);
    FOR_EACH(other, lists.columns)
        if (*other != list) columns = columns_with(lowering->arena, columns, *other);
    step_emit(lowering, step, columns);
    nest_close(builder, loop);
    build_punctuate(builder, 0);
    return step_close(lowering, step, lists, "listed");
}

static Flow lower_windowed(Lowering *lowering, const Relation *relation, Want want) {
    const Relation *windowing = relation->time->windowing;
    bool own_windows = relation->deferred;
    Flow input = lower(lowering, relation->left, WANT_TIMELY);
    Summary summary = summary_open(lowering, input, relation->span);
    if (own_windows)
        summary.aggregate->window.size =
            (Policy){windowing->windows == FROM_SESSION ? POLICY_SESSION : POLICY_HOP, windowing->size,
                     windowing->windows == FROM_SESSION ? 0 : windowing->step,
                     .measure = time_value(summary.rows, relation->time)};
    else
        summary_close_by(summary, relation->time, relation->keys);
    FOR_EACH(key, relation->keys) {
        if (own_windows && columns_have(windowing->columns, *key))
            summary_add_bound(summary, (*key)->is_end ? FOLD_WINDOW_END : FOLD_WINDOW_START, *key);
        else
            summary_add_key(summary, *key);
    }
    summary_add_calls(summary, relation->items, relation->needed, false);
    if (want != WANT_INSTANTS) return summary_close(lowering, summary, input, relation->needed, relation->name);
    Column *end = column_create(lowering->arena, "end", relation->time->type);
    end->is_end = true;
    summary_add_bound(summary, FOLD_WINDOW_END, end);
    Flow closed =
        summary_close(lowering, summary, input, columns_with(lowering->arena, relation->needed, end), relation->name);
    return at_window_end(lowering, closed, end, relation->span);
}

// Knowing that rows leave in order is worth keeping them for, unless every fold can subtract.
static bool gains_from_order(const Aggregate *aggregate, uint32_t key_count) {
    for (uint32_t i = key_count; i < aggregate->folds.count; i++) {
        FoldKind kind = aggregate->folds.items[i].kind;
        if (kind == FOLD_MINIMUM || kind == FOLD_MAXIMUM || kind == FOLD_FIRST || kind == FOLD_LAST ||
            kind == FOLD_COLLECT)
            return true;
    }
    return false;
}

static Policy whole_input(Want want) { return (Policy){.kind = want == WANT_INSTANTS ? POLICY_CHANGES : POLICY_ALL}; }

static Want want_below(Want want) { return want == WANT_INSTANTS ? want : WANT_CONTENTS; }

Flow lower_aggregate(Lowering *lowering, Relation *relation, Want want) {
    if (relation->time) return lower_windowed(lowering, relation, want);
    Flow input =
        lower(lowering, relation->left, want == WANT_TIMELY && relation->timely.count ? want : want_below(want));
    if (!relation->items.count && !relation->global && !input.retracts) {
        const Function *key_of = picker(lowering, "key_of", input.columns, relation->keys, relation->span);
        Flow flow = add_library_step(lowering, embedded_sql_relations, "Distinct", input, relation->keys,
                                     relation->span, HOLES({"key_of", .function = key_of}));
        return growing(lowering, flow, relation->keys.count ? GROWS_BY_KEY : NULL);
    }
    Summary summary = summary_open(lowering, input, relation->span);
    FOR_EACH(key, relation->keys) summary_add_key(summary, *key);
    summary_add_calls(summary, relation->items, relation->needed, relation->global);
    bool fifo = input.retracts && gains_from_order(summary.aggregate, relation->keys.count) &&
                retracts_in_order(lowering->arena, relation->left, relation->keys);
    summary.aggregate->window = (Window){whole_input(want), .eager = relation->global, .fifo = fifo};
    // Its one row stands from the first instant of any stream that it meets.
    if (relation->global && summary.aggregate->window.size.kind == POLICY_CHANGES) note_expiry(input);
    return summary_close(lowering, summary, input, relation->needed, relation->name);
}

Flow final_contents(Lowering *lowering, Flow flow, Span span) {
    Summary summary = summary_open(lowering, flow, span);
    summary.aggregate->window.size = whole_input(WANT_CONTENTS);
    const Column *list = summary_collect(lowering, summary, flow.columns, (OrderingList){0}, NO_LIMIT);
    Flow lists =
        summary_close(lowering, summary, flow, columns_with(lowering->arena, (ColumnList){0}, list), "contents");
    return unlisted(lowering, lists, list, flow.columns, 0, span);
}

static Flow lower_limit(Lowering *lowering, const Relation *sort, Flow input) {
    Builder builder = {.program = lowering->program, sort->span};
    input.retracts = false;
    return add_library_step(
        lowering, embedded_sql_relations, "Limited", input, input.columns, sort->span,
        HOLES(
            {"stops", .value = build_bool(&builder, sort == lowering->last)},
            {"skipped", .value = build_i64(&builder, sort->offset)},
            {"last", .value = build_i64(&builder, sort->limit == NO_LIMIT ? INT64_MAX : sort->offset + sort->limit)}));
}

// Windows close in the order of their bounds, so a sort by one of those need not wait for the end.
static const Column *sorted_window(const Relation *sort) {
    if (!sort->order.count || sort->order.items[0].descending || sort->limit != NO_LIMIT || sort->offset) return NULL;
    const Column *first = sort->order.items[0].value->column;
    return closing_column(sort->left, (ColumnList){&first, 1, 1});
}

Flow lower_sort(Lowering *lowering, Relation *relation, Want want) {
    if (want == WANT_INSTANTS && relation->limit == NO_LIMIT && !relation->offset)
        return lower(lowering, relation->left, want);
    const Column *bound = sorted_window(relation);
    Flow input = lower(lowering, relation->left, bound ? WANT_TIMELY : want_below(want));
    if (!input.retracts && (!relation->order.count || relation->limit == 0))
        return lower_limit(lowering, relation, input);
    Summary summary = summary_open(lowering, input, relation->span);
    summary.aggregate->window.size = whole_input(want);
    if (bound) summary_close_by(summary, bound, columns_with(lowering->arena, (ColumnList){0}, bound));
    int64_t kept = relation->limit > 0 ? relation->limit + relation->offset : NO_LIMIT;
    const Column *list = summary_collect(lowering, summary, relation->needed, relation->order, kept);
    Flow lists =
        summary_close(lowering, summary, input, columns_with(lowering->arena, (ColumnList){0}, list), relation->name);
    return unlisted(lowering, lists, list, relation->needed, relation->limit == 0 ? INT64_MAX : relation->offset,
                    relation->span);
}
