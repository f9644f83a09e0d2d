// Lowers each kind of relation; here, those that need no state.
#include "frontend/sql/lower.h"

Flow only_growing(Lowering *lowering, Flow flow, Span span, const char *what) {
    if (!flow.retracts) return flow;
    diagnose_error(lowering->diagnostics, span, "%s takes a stream, but the rows here can change", what);
    diagnose_hint(lowering->diagnostics, "ISTREAM(...) makes a stream of them");
    flow.retracts = false;
    return flow;
}

// A row that is taken back must give what it gave when it came.
static void check_repeatable(Lowering *lowering, Flow flow, const Node *node) {
    const Node *part = flow.retracts ? node_volatile_part(node) : NULL;
    if (part)
        diagnose_error(lowering->diagnostics, part->span, "%s cannot be applied to rows that can change", part->text);
}

// Long lists go by halves, so that the tree stays shallow.
static const Expression *all_of(Sight *step, const Node *const *conditions, uint32_t count) {
    if (count == 1) return scalar_condition(&step->scalars, *conditions);
    uint32_t half = count > 16 ? count / 2 : count - 1;
    const Expression *left = all_of(step, conditions, half);
    return build_binary(step->builder, EXPRESSION_AND, left, all_of(step, conditions + half, count - half));
}

static Nest *nest_all(Sight *step, NodeList conditions) {
    return nest_open_if(step->builder, all_of(step, conditions.items, conditions.count));
}

// It goes inside the tests for NULL, so that the engine can see which function makes the list that it loops over.
static const Expression *empty_if_null(Builder *builder, const Expression *list) {
    const Expression *const *parts = list->operands.items;
    switch (list->kind) {
    case EXPRESSION_SOME: return parts[0];
    case EXPRESSION_ZERO: return build_zero(builder, list->type->element);
    case EXPRESSION_LET: return build_let(builder, list->local, parts[0], empty_if_null(builder, parts[1]));
    case EXPRESSION_SELECT:
        return build_select(builder, parts[0], empty_if_null(builder, parts[1]), empty_if_null(builder, parts[2]));
    default:
        return snippet_expression(builder, "let items = list in present(items) ? unwrap(items) : zero(List)",
                                  HOLES({"list", .value = list}, {"List", .type = list->type->element}));
    }
}

static Nest *nest_elements(Sight *step, const Relation *unnest) {
    Builder *builder = step->builder;
    const Column *element = unnest->columns.items[0], *position = unnest->columns.items[1];
    const Expression *list = scalar_value(&step->scalars, unnest->value);
    if (list->type->kind == TYPE_OPTIONAL) list = empty_if_null(builder, list);
    const Expression *count =
        columns_have(unnest->needed, position) ? build_let_statement(builder, "position", build_i64(builder, 0)) : NULL;
    Nest *loop = nest_open_for(builder, list);
    see(step, element, scalar_cast(&step->scalars, loop->item, element->type));
    if (count) {
        build_increment(builder, count);
        see(step, position, scalar_cast(&step->scalars, count, position->type));
    }
    return loop;
}

static Flow lower_padded_unnest(Lowering *lowering, const Relation *unnest, Flow input) {
    Sight *step = step_on(lowering, input, unnest->span);
    const Expression *empty = build_let_statement(step->builder, "empty", build_bool(step->builder, true));
    Nest *nest = nest_elements(step, unnest);
    build_assign(step->builder, empty, build_bool(step->builder, false));
    step_emit(lowering, step, unnest->needed);
    nest_close(step->builder, nest);
    nest = nest_open_if(step->builder, empty);
    FOR_EACH(column, unnest->columns) see(step, *column, build_zero(step->builder, (*column)->type));
    step_emit(lowering, step, unnest->needed);
    nest_close(step->builder, nest);
    return step_close(lowering, step, input, unnest->name);
}

static Nest *nest_repeats(Sight *step, const Node *times) {
    Builder *builder = step->builder;
    const Expression *left = build_let_statement(builder, "left", value_as(step, times, &type_i64));
    Nest *loop = nest_open_while(builder, build_binary(builder, EXPRESSION_GREATER, left, build_i64(builder, 0)));
    build_assign(builder, left, build_binary(builder, EXPRESSION_SUBTRACT, left, build_i64(builder, 1)));
    return loop;
}

static Nest *write_part(Sight *step, const Relation *relation) {
    FOR_EACH(item, relation->items) {
        if (!columns_have(relation->needed, item->column)) continue;
        const Expression *value = value_as(step, item->value, item->column->type);
        see(step, item->column, build_let_statement(step->builder, item->column->name, value));
    }
    if (relation->kind == RELATION_UNNEST) return nest_elements(step, relation);
    if (relation->kind == RELATION_REPEAT) return nest_repeats(step, relation->value);
    return relation->conditions.count ? nest_all(step, relation->conditions) : NULL;
}

static bool is_row_by_row(const Relation *relation) {
    return relation->kind == RELATION_FILTER || relation->kind == RELATION_COMPUTE ||
           relation->kind == RELATION_REPEAT || (relation->kind == RELATION_UNNEST && !relation->outer);
}

static bool does_nothing(const Relation *relation) {
    FOR_EACH(item, relation->items)
        if (columns_have(relation->needed, item->column)) return false;
    return !relation->conditions.count && !relation->value;
}

// A run of such relations becomes one operator.
static Flow lower_row_by_row(Lowering *lowering, Relation *top, Want want) {
    enum { RUN_MAX = 50 };
    RelationList run = {0};
    Relation *below = top;
    for (; is_row_by_row(below) && run.count < RUN_MAX; below = below->left)
        if (!does_nothing(below)) VECTOR_PUSH(lowering->arena, &run, below);
    Flow input = lower(lowering, below, want);
    if (run.count == 0) return input;
    Sight *step = step_on(lowering, input, top->span);
    Nest *nests[RUN_MAX];
    for (uint32_t i = run.count; i-- > 0;) {
        FOR_EACH(item, run.items[i]->items) check_repeatable(lowering, input, item->value);
        FOR_EACH(condition, run.items[i]->conditions) check_repeatable(lowering, input, *condition);
        nests[i] = write_part(step, run.items[i]);
    }
    step_emit(lowering, step, top->needed);
    for (uint32_t i = 0; i < run.count; i++)
        if (nests[i]) nest_close(step->builder, nests[i]);
    return step_close(lowering, step, input, top->name);
}

static void see_values(Sight *step, const Relation *relation, NodeList values) {
    for (uint32_t i = 0; i < values.count; i++) {
        const Column *column = relation->columns.items[i];
        if (columns_have(relation->needed, column)) see(step, column, value_as(step, values.items[i], column->type));
    }
}

static Flow lower_values(Lowering *lowering, const Relation *values) {
    Sight *step = step_open(lowering, NULL, values->span);
    FOR_EACH(row, values->rows) {
        step->seen.count = 0;
        see_values(step, values, *row);
        step_emit(lowering, step, values->needed);
    }
    return step_close(lowering, step, (Flow){0}, values->name);
}

// Whether it is lowered instant by instant, whatever is wanted of it.
static bool always_has_instants(const Relation *relation) {
    while (is_row_by_row(relation) || relation->kind == RELATION_SHARED) relation = relation->left;
    return relation->kind == RELATION_STREAM || relation->kind == RELATION_CQL;
}

static Flow lower_shared(Lowering *lowering, const Relation *use, Want want) {
    Relation *shared = use->left;
    if (want != WANT_MOMENTS && always_has_instants(shared)) want = WANT_INSTANTS;
    if (!shared->flows[want]) {
        Flow flow = lower(lowering, shared, want);
        shared->flows[want] = arena_copy(lowering->arena, &flow, sizeof flow);
    }
    Sight *step = step_on(lowering, *shared->flows[want], use->span);
    FOR_EACH(item, use->items)
        if (columns_have(use->needed, item->column)) see(step, item->column, column_value(step, item->value->column));
    step_emit(lowering, step, use->needed);
    return step_close(lowering, step, *shared->flows[want], use->name);
}

// Streams with watermarks take turns by them. Only a consumer that relies on time has them sorted first, since that
// makes some rows late.
static Flow lower_union(Lowering *lowering, const Relation *both, Want want) {
    if (want == WANT_TIMELY) want = both->timely.count ? WANT_INSTANTS : WANT_CONTENTS;
    Relation *sides[2] = {both->left, both->right};
    Flow flows[2];
    for (int side = 0; side < 2; side++) {
        Flow input =
            want == WANT_INSTANTS ? lower_side(lowering, sides[side], want) : lower(lowering, sides[side], want);
        Sight *step = step_on(lowering, input, both->span);
        see_values(step, both, both->rows.items[side]);
        step_emit(lowering, step, both->needed);
        flows[side] = step_close(lowering, step, input, "side");
    }
    bool by_time = want == WANT_INSTANTS || (flows[0].unit && flows[0].unit == flows[1].unit);
    Flow like = by_time ? met(lowering, flows[0], flows[1], both->span)
                        : (Flow){.retracts = flows[0].retracts || flows[1].retracts};
    Operator merge = {OPERATOR_MERGE, both->span, .inputs = queue_list(lowering, flows, 2), .by_time = by_time};
    return add_operator(lowering, merge, like, both->needed, both->name);
}

// Whether the relation can gain or lose rows as its windows' rows leave. Only a DSTREAM shows that of a momentary one.
static bool shows_expiry(const Relation *relation) {
    if (!relation || !relation->expires) return false;
    if (relation->kind == RELATION_STREAM && relation->left->is_momentary) return relation->stream == QUERY_DSTREAM;
    return relation->can_change || shows_expiry(relation->left) || shows_expiry(relation->right);
}

// A stream with no window moves the clock of a window that it meets, even if only the final contents are wanted.
static bool shares_time(const Relation *relation) {
    const Relation *left = relation->left, *right = relation->right;
    return right && relation->is_timed && !left->is_table && !right->is_table && left->expires != right->expires &&
           shows_expiry(left->expires ? left : right);
}

Flow lower(Lowering *lowering, Relation *relation, Want want) {
    if (relation->is_table) want = WANT_CONTENTS;
    if (want == WANT_CONTENTS && shares_time(relation)) want = WANT_INSTANTS;
    if (is_row_by_row(relation)) return lower_row_by_row(lowering, relation, want);
    switch (relation->kind) {
    case RELATION_INPUT: return lower_input(lowering, relation, want);
    case RELATION_VALUES: return lower_values(lowering, relation);
    case RELATION_SHARED: return lower_shared(lowering, relation, want);
    case RELATION_UNNEST: return lower_padded_unnest(lowering, relation, lower(lowering, relation->left, want));
    case RELATION_JOIN: return lower_join(lowering, relation, want);
    case RELATION_UNION: return lower_union(lowering, relation, want);
    case RELATION_AGGREGATE: return lower_aggregate(lowering, relation, want);
    case RELATION_OVER: return lower_over(lowering, relation, want);
    case RELATION_SORT: return lower_sort(lowering, relation, want);
    case RELATION_WINDOWING: return lower_windowing(lowering, relation, want);
    case RELATION_CQL: return lower_cql(lowering, relation, want);
    default: return lower_stream(lowering, relation);
    }
}
