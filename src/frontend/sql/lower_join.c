// Every join is River's join template; they differ in how long each side keeps its rows.
#include "frontend/sql/lower.h"

typedef struct Joining {
    Lowering *lowering;
    const Relation *relation;
    JoinTerms terms;
    Flow flows[2];
    bool crossed; // The relation's right side is the template's left.
    bool by_time;
    Join *join;
    Sight *sight;
} Joining;

static JoinSide *side_of(const Joining *joining, int side) { return &joining->join->sides[side != joining->crossed]; }

static void open_template(Joining *joining) {
    Lowering *lowering = joining->lowering;
    joining->join = ARENA_NEW(lowering->arena, Join);
    joining->sight = sight_open(lowering, &joining->join->scope, joining->relation->span);
    see_new_row(lowering, joining->sight, "left", joining->flows[joining->crossed].columns);
    see_new_row(lowering, joining->sight, "right", joining->flows[!joining->crossed].columns);
}

static void add_keys(Joining *joining) {
    Sight *sight = joining->sight;
    for (uint32_t i = 0; i < joining->terms.keys[0].count; i++) {
        const Expression *keys[2];
        for (int side = 0; side < 2; side++)
            keys[side] = scalar_value(&sight->scalars, joining->terms.keys[side].items[i]);
        const Type *type = scalar_common_type(sight->builder->program->types, keys[0]->type, keys[1]->type);
        if (!type) {
            const Node *equal = node_call(joining->lowering->arena, sight->builder->span, "=",
                                          joining->terms.keys[0].items[i], joining->terms.keys[1].items[i], NULL);
            VECTOR_PUSH(joining->lowering->arena, &joining->terms.residue, equal);
            continue;
        }
        for (int side = 0; side < 2; side++) {
            const Expression *key = scalar_cast(&sight->scalars, keys[side], type);
            VECTOR_PUSH(joining->lowering->arena, &side_of(joining, side)->keys, key);
        }
    }
}

// A row that has the columns of these sides; the others are NULL.
static const Expression *result(const Joining *joining, bool has_left, bool has_right, bool mark) {
    const Relation *relation = joining->relation;
    Sight *sight = joining->sight;
    uint32_t seen = sight->seen.count;
    FOR_EACH(column, relation->needed) {
        const Item *copy = items_find(relation->items, *column);
        const Column *source = copy ? copy->value->column : *column;
        if (source == relation->join.mark)
            see(sight, *column, build_bool(sight->builder, mark));
        else if (columns_have(joining->flows[0].columns, source) ? !has_left : !has_right)
            see(sight, *column, build_zero(sight->builder, (*column)->type));
        else if (copy)
            see(sight, *column, scalar_cast(&sight->scalars, column_value(sight, source), (*column)->type));
    }
    const Expression *row = row_of(joining->lowering, sight, relation->needed);
    sight->seen.count = seen;
    return row;
}

static Flow close_template(Joining *joining, Flow like) {
    const Relation *relation = joining->relation;
    Join *join = joining->join;
    add_keys(joining);
    FOR_EACH(condition, joining->terms.residue) {
        const Expression *one = scalar_condition(&joining->sight->scalars, *condition);
        join->condition =
            join->condition ? build_binary(joining->sight->builder, EXPRESSION_AND, join->condition, one) : one;
    }
    if (relation->join.pairs) join->yield = result(joining, true, true, true);
    for (int side = 0; side < 2; side++) {
        JoinSide *own = side_of(joining, side);
        if (relation->join.matched[side]) own->matched = result(joining, side == 0, side == 1, true);
        if (relation->join.unmatched[side]) own->unmatched = result(joining, side == 0, side == 1, false);
        own->window.per_key &= own->keys.count > 0;
    }
    Flow ports[2] = {joining->flows[joining->crossed], joining->flows[!joining->crossed]};
    Operator node = {OPERATOR_JOIN, relation->span, .inputs = queue_list(joining->lowering, ports, 2),
                     .by_time = joining->by_time, .join = join};
    return add_operator(joining->lowering, node, like, relation->needed, relation->name);
}

static Flow close_by_time(Joining *joining) {
    joining->by_time = true;
    return close_template(joining,
                          met(joining->lowering, joining->flows[0], joining->flows[1], joining->relation->span));
}

static Flow lower_lookup(Joining *joining, Want want) {
    joining->flows[0] = lower(joining->lowering, joining->relation->left, want);
    joining->flows[1] = lower(joining->lowering, joining->relation->right, WANT_CONTENTS);
    open_template(joining);
    side_of(joining, 0)->window.size.kind = POLICY_COUNT;
    side_of(joining, 1)->window.size.kind = POLICY_ALL;
    return close_template(joining, joining->flows[0]);
}

// A NULL time comes before all others, and matches nothing. Looking ahead is looking back with time reversed.
static Flow asof_side(const Joining *joining, Relation *side, const Column *time, bool ahead) {
    Lowering *lowering = joining->lowering;
    Span span = joining->relation->span;
    int64_t lag = ahead ? LAG_UNKNOWN : lag_of(side, time);
    Flow flow = only_growing(lowering, lower(lowering, side, lag == LAG_UNKNOWN ? WANT_CONTENTS : WANT_TIMELY), span,
                             "an ASOF join");
    Sight *sight = function_of_row(lowering, "time_of", flow.columns, span);
    const Expression *value =
        scalar_cast(&sight->scalars, column_value(sight, time), with_null(lowering->program->types, time->type));
    const char *text = ahead ? "present(at) ? -(unwrap(at) as i64) : -9223372036854775807"
                             : "present(at) ? unwrap(at) as i64 : -9223372036854775807";
    const Function *time_of = returning(sight, snippet_expression(sight->builder, text, HOLES({"at", .value = value})));
    return in_order_of(lowering, flow, time_of, unit_of(time->type), lag, false);
}

// The right side keeps its latest row for each key. It goes first in an instant, unless the comparison is strict.
static Flow lower_asof(Joining *joining, Want want) {
    const Relation *relation = joining->relation;
    const Node *comparison = relation->join.asof;
    bool ahead = comparison->text[0] == '<';
    if (ahead && want == WANT_INSTANTS)
        diagnose_error(joining->lowering->diagnostics, comparison->span,
                       "an ASOF join that looks ahead has no instants, only final contents");
    joining->flows[0] = asof_side(joining, relation->left, joining->terms.times[0], ahead);
    joining->flows[1] = asof_side(joining, relation->right, joining->terms.times[1], ahead);
    joining->crossed = comparison->text[1] == '=';
    open_template(joining);
    side_of(joining, 0)->window.size.kind = POLICY_COUNT;
    side_of(joining, 1)->window = (Window){{.kind = POLICY_COUNT, 1}, .per_key = true};
    VECTOR_PUSH(joining->lowering->arena, &joining->terms.residue, comparison);
    return close_by_time(joining);
}

static void keep_until(const Joining *joining, int side, const Expression *time, int64_t reach) {
    Builder *builder = joining->sight->builder;
    side_of(joining, side)->window.size =
        reach == INT64_MAX
            ? (Policy){.kind = POLICY_ALL}
            : (Policy){POLICY_UNTIL, .measure = build_binary(builder, EXPRESSION_ADD, time, build_i64(builder, reach))};
}

// In instants, a window's rows may come at its very end; otherwise they come before progress reaches it.
static Flow lower_window_join(Joining *joining, Want want) {
    Relation *sides[2] = {joining->relation->left, joining->relation->right};
    for (int side = 0; side < 2; side++)
        joining->flows[side] = lower(joining->lowering, sides[side], want == WANT_INSTANTS ? want : WANT_TIMELY);
    open_template(joining);
    for (int side = 0; side < 2; side++)
        keep_until(joining, side, end_of_window(joining->sight, joining->terms.times[side]),
                   want == WANT_INSTANTS ? 0 : -1);
    return close_by_time(joining);
}

// So that padding belongs to the instant of its row's deadline, and not to whichever came before that.
static void add_deadlines(Joining *joining, int side) {
    Lowering *lowering = joining->lowering;
    Builder builder = {.program = lowering->program, joining->relation->span};
    int64_t reach = joining->terms.reach[side];
    Flow *flow = &joining->flows[side];
    if (!joining->relation->join.unmatched[side] || reach <= 0 || reach == INT64_MAX) return;
    note_expiry(*flow);
    *flow = add_library_step(lowering, embedded_sql_relations, "Deadlines", *flow, flow->columns, builder.span,
                             HOLES({"reach", .value = build_i64(&builder, reach)}));
}

static Flow lower_interval_join(Joining *joining, Want want) {
    Relation *sides[2] = {joining->relation->left, joining->relation->right};
    const Column *const *times = joining->terms.times;
    for (int side = 0; side < 2; side++)
        joining->flows[side] = in_order(joining->lowering, lower(joining->lowering, sides[side], WANT_TIMELY),
                                        times[side], lag_of(sides[side], times[side]), joining->relation->span);
    for (int side = 0; side < 2 && want == WANT_INSTANTS; side++) add_deadlines(joining, side);
    open_template(joining);
    for (int side = 0; side < 2; side++)
        keep_until(joining, side, time_value(joining->sight, times[side]), joining->terms.reach[side]);
    return close_by_time(joining);
}

static Flow lower_relations(Joining *joining, Want want) {
    const Relation *relation = joining->relation;
    Relation *sides[2] = {relation->left, relation->right};
    Flow *flows = joining->flows;
    bool live = want == WANT_INSTANTS;
    for (int side = 0; side < 2; side++)
        flows[side] = live ? lower_side(joining->lowering, sides[side], want)
                           : lower(joining->lowering, sides[side], WANT_CONTENTS);
    joining->by_time = live || (flows[0].unit && flows[0].unit == flows[1].unit);
    bool changes = flows[0].retracts || flows[1].retracts;
    Flow like = joining->by_time ? met(joining->lowering, flows[0], flows[1], relation->span)
                                 : (Flow){.retracts = changes, .unit = flows[0].unit, .clock = flows[0].clock};
    open_template(joining);
    for (int side = 0; side < 2; side++) {
        bool eager = relation->join.unmatched[side] ? live || changes : relation->join.matched[side] && changes;
        side_of(joining, side)->window = (Window){{.kind = POLICY_ALL}, .eager = eager};
        like.retracts |= eager;
    }
    return close_template(joining, like);
}

// The other side has its whole instant first. The momentary side's rows then need only look it up, and are not kept.
static Flow lower_moments(Joining *joining) {
    Relation *sides[2] = {joining->relation->left, joining->relation->right};
    int own = momentary_side(joining->relation);
    for (int side = 0; side < 2; side++)
        joining->flows[side] = lower_side(joining->lowering, sides[side], side == own ? WANT_MOMENTS : WANT_INSTANTS);
    joining->crossed = own == 0;
    open_template(joining);
    side_of(joining, own)->window.size.kind = POLICY_COUNT;
    side_of(joining, 1 - own)->window.size.kind = POLICY_ALL;
    Flow flow = close_by_time(joining);
    flow.retracts = false;
    return flow;
}

Flow lower_join(Lowering *lowering, Relation *relation, Want want) {
    Joining joining = {.lowering = lowering, relation, join_terms(lowering->arena, relation)};
    switch (joining.terms.method) {
    case JOIN_BY_LOOKUP:
        return want == WANT_INSTANTS && relation->join.unmatched[1] ? lower_relations(&joining, want)
                                                                    : lower_lookup(&joining, want);
    case JOIN_ASOF: return lower_asof(&joining, want);
    case JOIN_BY_WINDOW: return lower_window_join(&joining, want);
    case JOIN_BY_INTERVAL: return lower_interval_join(&joining, want);
    default: return want == WANT_MOMENTS ? lower_moments(&joining) : lower_relations(&joining, want);
    }
}
