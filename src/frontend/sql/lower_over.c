// OVER: first the rows are put in their partitions' order, then an operator adds the results.
#include "frontend/sql/lower.h"

static ColumnList ordering_columns(Arena *arena, const Over *over) {
    ColumnList columns = {0};
    FOR_EACH(ordering, over->order) columns_add(arena, &columns, ordering->value->column);
    return columns;
}

static Flow add_keyed_step(Lowering *lowering, Sequence sequence, const char *definition, ColumnList columns,
                           const Function *extended, const Function *part_of, int64_t distance) {
    Span span = sequence.over->span;
    Builder builder = {.program = lowering->program, span};
    const Function *key_of = picker(lowering, "key_of", sequence.flow.columns, sequence.keys, span);
    Flow flow = add_library_step(lowering, embedded_sql_frames, definition, sequence.flow, columns, span,
                                 HOLES({"key_of", .function = key_of}, {"Key", .type = key_of->result},
                                       {"extended", .function = extended}, {"part_of", .function = part_of},
                                       {"Part", .type = part_of->result},
                                       {"batched", .value = build_bool(&builder, sequence.batched)},
                                       {"distance", .value = build_i64(&builder, distance)}));
    return growing(lowering, flow, sequence.keys.count ? GROWS_BY_KEY : NULL);
}

Flow add_ranks(Lowering *lowering, Sequence sequence, ItemList calls, ColumnList columns) {
    static const char *const names[] = {"row_number", "rank", "dense_rank"};
    Sight *sight = function_of_row(lowering, "with_ranks", sequence.flow.columns, sequence.over->span);
    ColumnList order = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Expression *rank = function_add_parameter(sight->builder, sight->function, names[i], &type_i64);
        FOR_EACH(item, calls) {
            if (!node_is_call(item->value, names[i])) continue;
            see(sight, item->column, rank);
            if (i > 0) order = ordering_columns(lowering->arena, sequence.over->over);
        }
    }
    const Function *extended = returning(sight, row_of(lowering, sight, columns));
    return add_keyed_step(lowering, sequence, "Ranked", columns, extended,
                          picker(lowering, "order_of", sequence.flow.columns, order, sequence.over->span), 0);
}

static Flow add_lags(Lowering *lowering, Sequence sequence, ColumnList columns) {
    const Relation *over = sequence.over;
    Sight *sight = function_of_row(lowering, "values_of", sequence.flow.columns, over->span);
    ColumnList values = {0};
    FOR_EACH(item, over->items) {
        if (!columns_have(columns, item->column)) continue;
        see(sight, item->column, value_as(sight, item->value->children.items[0], item->column->type));
        VECTOR_PUSH(lowering->arena, &values, item->column);
    }
    const Function *values_of = returning(sight, row_of(lowering, sight, values));
    sight = function_of_row(lowering, "with_earlier", sequence.flow.columns, over->span);
    see_row(sight, values, function_add_parameter(sight->builder, sight->function, "earlier", values_of->result));
    const Function *extended = returning(sight, row_of(lowering, sight, columns));
    return add_keyed_step(lowering, sequence, over->size == 1 ? "Previous" : "Lagged", columns, extended, values_of,
                          over->size);
}

static Flow add_results(Lowering *lowering, Sequence sequence, ColumnList columns) {
    const Relation *over = sequence.over;
    if (over->size) return add_lags(lowering, sequence, columns);
    return is_ranking(over->items.items[0].value->text) ? add_ranks(lowering, sequence, over->items, columns)
                                                        : add_frames(lowering, sequence, columns);
}

// Further keys order the rows of an instant, once it is over.
static Flow in_time(Lowering *lowering, const Relation *relation) {
    const OrderingList order = relation->over->order;
    const Column *time = order.items[0].value->column;
    Flow flow = lower(lowering, relation->left, WANT_TIMELY);
    int64_t lag = lag_of(relation->left, time);
    if (order.count == 1) return in_order(lowering, flow, time, lag, relation->span);
    flow = held_back(lowering, flow, lag, relation->span);
    Summary summary = summary_open(lowering, flow, relation->span);
    const Expression *instant = time_value(summary.rows, time);
    summary.aggregate->window.size = (Policy){POLICY_HOP, 1, 1, .measure = instant};
    const Column *list = summary_collect(lowering, summary, flow.columns, order, NO_LIMIT);
    Flow lists =
        summary_close(lowering, summary, flow, columns_with(lowering->arena, (ColumnList){0}, list), "instants");
    return in_order(lowering, unlisted(lowering, lists, list, flow.columns, 0, relation->span), time, 0,
                    relation->span);
}

Flow weighted(Lowering *lowering, Flow flow, const Column *sign, ColumnList columns, Span span) {
    Sight *step = step_on(lowering, flow, span);
    step_declare_output(lowering, step, columns);
    snippet_statements(
        step->builder, step->definition, "if sign < 0 { retract out <- row; } else { insert out <- row; }",
        HOLES({"sign", .value = column_value(step, sign)}, {"row", .value = row_of(lowering, step, columns)}));
    flow = step_close(lowering, step, flow, "weighted");
    flow.retracts = true;
    return flow;
}

// A partition that is taken back is worked through like any other, with its weight in a column.
static Flow unweighted(Lowering *lowering, Flow lists, const Column *sign, Span span) {
    Sight *step = step_on(lowering, lists, span);
    see(step, sign,
        build_convert(step->builder, build_operation(step->builder, EXPRESSION_WEIGHT, NULL, 0), &type_i64));
    ColumnList columns = columns_with(lowering->arena, lists.columns, sign);
    step_declare_output(lowering, step, columns);
    build_statement(step->builder, (Statement){.kind = STATEMENT_INSERT, .value = row_of(lowering, step, columns)});
    lists.retracts = false;
    return step_close(lowering, step, lists, "signed");
}

static Flow lower_sorted(Lowering *lowering, const Relation *relation, Want want) {
    Arena *arena = lowering->arena;
    Span span = relation->span;
    bool live = want == WANT_INSTANTS;
    Flow input = lower(lowering, relation->left, relation->time ? WANT_TIMELY : live ? want : WANT_CONTENTS);
    ColumnList keys = over_partition(arena, relation->over), columns = relation->needed;
    Summary summary = summary_open(lowering, input, span);
    summary.aggregate->window.size.kind = live ? POLICY_CHANGES : POLICY_ALL;
    if (relation->time) summary_close_by(summary, relation->time, keys);
    FOR_EACH(key, keys) summary_add_key(summary, *key);
    const Column *list = summary_collect(lowering, summary, input.columns, relation->over->order, relation->limit);
    Flow lists = summary_close(lowering, summary, input, columns_with(arena, (ColumnList){0}, list), "partitions");
    const Column *sign = lists.retracts ? column_create(arena, "sign", &type_i64) : NULL;
    if (sign) lists = unweighted(lowering, lists, sign, span);
    if (live) columns = columns_with(arena, columns, sign ? sign : relation->time);
    Flow flow = add_results(
        lowering, (Sequence){unlisted(lowering, lists, list, input.columns, 0, span), relation, .batched = true},
        columns);
    if (sign) return weighted(lowering, flow, sign, relation->needed, span);
    return live ? at_window_end(lowering, flow, relation->time, span) : flow;
}

Flow lower_over(Lowering *lowering, Relation *relation, Want want) {
    OverMethod method = over_method(relation);
    if (method == OVER_SORTED) return lower_sorted(lowering, relation, want);
    Flow flow = method == OVER_IN_TIME ? in_time(lowering, relation) : lower(lowering, relation->left, want);
    return add_results(lowering, (Sequence){flow, relation, over_partition(lowering->arena, relation->over), false},
                       relation->needed);
}
