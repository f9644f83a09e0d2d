// TUMBLE, HOP and SESSION as operators that add columns, and CQL's windows as operators that take rows back.
#include "frontend/sql/lower.h"

static const Expression *as_bound(Builder *builder, const Expression *units, const Relation *windowing) {
    return build_convert(builder, units, windowing->time_type);
}

// Windows of days are cut on the zone's own clock.
static const Expression *on_calendar(Sight *sight, const Relation *windowing, const Expression *units) {
    if (!windowing->local) return units;
    return build_convert(sight->builder, scalar_to_local(&sight->scalars, as_bound(sight->builder, units, windowing)),
                         &type_i64);
}

static const Expression *off_calendar(Sight *sight, const Relation *windowing, const Expression *units) {
    if (!windowing->local) return units;
    return build_convert(sight->builder, scalar_from_local(&sight->scalars, as_bound(sight->builder, units, windowing)),
                         &type_i64);
}

// Where clocks skip midnight, a day starts later than it, so the start is first cut back to its step.
const Expression *end_of_window(Sight *sight, const Column *bound) {
    const Relation *windowing = bound->windowing;
    Builder *builder = sight->builder;
    const Expression *time = time_value(sight, bound);
    if (bound->is_end) return time;
    const Expression *end = snippet_expression(
        builder, windowing->local ? "let at = start in at - (at % step + step) % step + size" : "start + size",
        HOLES({"start", .value = on_calendar(sight, windowing, time)},
              {"step", .value = build_i64(builder, windowing->step)},
              {"size", .value = build_i64(builder, windowing->size)}));
    return off_calendar(sight, windowing, end);
}

Flow at_window_end(Lowering *lowering, Flow flow, const Column *bound, Span span) {
    Sight *sight = function_of_row(lowering, "end_of", flow.columns, span);
    return in_order_of(lowering, flow, returning(sight, end_of_window(sight, bound)), unit_of(bound->type),
                       flow.unit ? 0 : LAG_UNKNOWN, true);
}

static Flow lower_deferred(Lowering *lowering, const Relation *windowing, Flow input) {
    Sight *step = step_on(lowering, input, windowing->span);
    const Expression *time = as_bound(step->builder, time_value(step, windowing->time), windowing);
    FOR_EACH(bound, windowing->columns) see(step, *bound, time);
    step_emit(lowering, step, windowing->needed);
    return step_close(lowering, step, input, windowing->name);
}

static Flow lower_sessions(Lowering *lowering, const Relation *session, Flow input) {
    Summary summary = summary_open(lowering, only_growing(lowering, input, session->span, "SESSION"), session->span);
    summary.aggregate->window.size =
        (Policy){POLICY_SESSION, session->size, .measure = time_value(summary.rows, session->time)};
    FOR_EACH(key, session->keys) summary_add_key(summary, *key);
    summary_add_bound(summary, FOLD_WINDOW_START, session->columns.items[0]);
    summary_add_bound(summary, FOLD_WINDOW_END, session->columns.items[1]);
    const Column *list = summary_collect(lowering, summary, input.columns, (OrderingList){0}, NO_LIMIT);
    Flow lists =
        summary_close(lowering, summary, input, columns_with(lowering->arena, session->columns, list), "sessions");
    return unlisted(lowering, lists, list, input.columns, 0, session->span);
}

static Flow lower_assignment(Lowering *lowering, const Relation *windowing, Flow input, bool closes) {
    Span span = windowing->span;
    Sight *sight = function_of_row(lowering, "time_of", input.columns, span);
    const Function *time_of = returning(sight, on_calendar(sight, windowing, time_value(sight, windowing->time)));
    sight = sight_open(lowering, NULL, span);
    sight->function = function_open(sight->builder, "instant_of");
    const Function *instant_of =
        returning(sight, off_calendar(sight, windowing,
                                      function_add_parameter(sight->builder, sight->function, "shown", &type_i64)));
    sight = function_of_row(lowering, "with_bounds", input.columns, span);
    Builder *builder = sight->builder;
    FOR_EACH(bound, windowing->columns)
        see(sight, *bound,
            as_bound(builder, function_add_parameter(builder, sight->function, (*bound)->name, &type_i64), windowing));
    const Function *with_bounds = returning(sight, row_of(lowering, sight, windowing->needed));
    return add_library_step(lowering, embedded_sql_relations, "Windowed", input, windowing->needed, span,
                            HOLES({"time_of", .function = time_of}, {"instant_of", .function = instant_of},
                                  {"with_bounds", .function = with_bounds},
                                  {"size", .value = build_i64(builder, windowing->size)},
                                  {"step", .value = build_i64(builder, windowing->step)},
                                  {"closes", .value = build_bool(builder, closes)}));
}

Flow lower_windowing(Lowering *lowering, Relation *relation, Want want) {
    bool session = relation->windows == FROM_SESSION;
    int64_t lag = lag_of(relation->left, relation->time);
    if (!session && (want == WANT_INSTANTS || relation->can_change)) {
        // Rows that come after their own times go back to them, or their windows would seem to have closed.
        bool lags = lag != 0 && lag != LAG_UNKNOWN;
        Flow rows = lower(lowering, relation->left, lags ? WANT_TIMELY : want);
        if (lags) rows = in_order(lowering, rows, relation->time, lag, relation->span);
        return lower_assignment(lowering, relation, rows, false);
    }
    Flow input = lower(lowering, relation->left, WANT_TIMELY);
    if (lag == LAG_UNKNOWN && relation->left->is_timed) {
        diagnose_warning(lowering->diagnostics, relation->span,
                         "no watermark follows \"%s\" here, so these windows close only at the end of input",
                         relation->time->name);
    }
    input = held_back(lowering, input, lag, relation->span);
    if (relation->deferred) return lower_deferred(lowering, relation, input);
    if (!session) return lower_assignment(lowering, relation, input, true);
    Flow sessions = lower_sessions(lowering, relation, input);
    return want == WANT_INSTANTS ? at_window_end(lowering, sessions, relation->columns.items[1], relation->span)
                                 : sessions;
}

static Flow lower_rows_window(Lowering *lowering, const Relation *window, Flow input) {
    Builder builder = {.program = lowering->program, window->span};
    const Hole size = {"size", .value = build_i64(&builder, window->size)};
    if (window->keys.count == 0)
        return add_library_step(lowering, embedded_sql_relations, "Rows", input, input.columns, window->span,
                                HOLES(size));
    const Function *key_of = picker(lowering, "key_of", input.columns, window->keys, window->span);
    Flow flow = add_library_step(lowering, embedded_sql_relations, window->size == 1 ? "Latest" : "Partitioned", input,
                                 input.columns, window->span,
                                 HOLES(size, {"key_of", .function = key_of}, {"Key", .type = key_of->result}));
    return growing(lowering, flow, GROWS_BY_KEY);
}

static Flow lower_range_window(Lowering *lowering, const Relation *window, Flow input) {
    Builder builder = {.program = lowering->program, window->span};
    note_expiry(input);
    Flow flow = add_library_step(
        lowering, embedded_sql_relations, window->slides ? "Slide" : "Range", input, input.columns, window->span,
        HOLES({"size", .value = build_i64(&builder, window->size)},
              {"step", .value = build_i64(&builder, window->step)},
              {"pulses_matter", .value = build_bool(&builder, lowering->reports_empty_slides)}));
    if (window->slides)
        flow.pulses = (IndexList){
            lowering->program->operators.items[lowering->program->operators.count - 1].outputs.items + 1, 1, 1};
    return flow;
}

Flow lasting_an_instant(Lowering *lowering, Flow flow, Span span) {
    flow = lower_range_window(lowering, &(Relation){RELATION_CQL, span, .size = 1, .step = 1}, flow);
    flow.retracts = true;
    return flow;
}

Flow lower_cql(Lowering *lowering, Relation *relation, Want want) {
    if (relation->cql == CQL_UNBOUNDED) return lower(lowering, relation->left, WANT_INSTANTS);
    Flow input = only_growing(lowering, lower(lowering, relation->left, relation->time ? WANT_TIMELY : WANT_INSTANTS),
                              relation->span, "a window");
    if (relation->time)
        input = in_order(lowering, input, relation->time, lag_of(relation->left, relation->time), relation->span);
    ColumnList kept = {0};
    columns_add_all(lowering->arena, &kept, relation->needed);
    columns_add_all(lowering->arena, &kept, relation->keys);
    input = projected(lowering, input, kept, relation->span);
    if (want == WANT_MOMENTS) return input;
    // Where instants are row numbers, NOW is the latest row.
    bool by_rows = relation->cql == CQL_ROWS || input.unit == UNIT_ROWS;
    Flow flow = (by_rows ? lower_rows_window : lower_range_window)(lowering, relation, input);
    flow.retracts = true;
    return flow;
}
