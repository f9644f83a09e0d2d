// Puts rows in the order of their times, and keeps the clocks of streams that meet in step.
#include "frontend/sql/lower.h"

Unit unit_of(const Type *time_type) { return without_null(time_type) == &type_time ? UNIT_MICROSECONDS : UNIT_SECONDS; }

int64_t lag_of(const Relation *relation, const Column *column) {
    const Timely *timely = relation_timely(relation, column);
    return timely ? timely->lag : LAG_UNKNOWN;
}

static Flow add_delay(Lowering *lowering, Flow flow, int64_t lag, Span span) {
    Builder builder = {.program = lowering->program, span};
    return add_library_step(lowering, embedded_sql_relations, "Delayed", flow, flow.columns, span,
                            HOLES({"follows", .value = build_bool(&builder, lag != LAG_UNKNOWN)},
                                  {"lag", .value = build_i64(&builder, lag)}));
}

Flow held_back(Lowering *lowering, Flow flow, int64_t lag, Span span) {
    if (lag == 0 || flow.unit == UNIT_NONE) return flow;
    flow = add_delay(lowering, flow, lag, span);
    if (lag == LAG_UNKNOWN) flow.unit = UNIT_NONE;
    return flow;
}

Flow in_order_of(Lowering *lowering, Flow flow, const Function *time_of, Unit unit, int64_t lag, bool from_first_row) {
    Builder builder = {.program = lowering->program, time_of->span};
    flow = add_delay(lowering, flow, lag, builder.span);
    flow = add_library_step(
        lowering, embedded_sql_relations, "Ordered", flow, flow.columns, builder.span,
        HOLES({"time_of", .function = time_of}, {"from_first_row", .value = build_bool(&builder, from_first_row)}));
    growing(lowering, flow, lag == LAG_UNKNOWN ? "has no watermark by which to sort its rows" : NULL);
    flow.unit = unit;
    flow.pulses = queue_list(lowering, &flow, 1);
    if (flow.clock) return flow;
    flow.clock = arena_copy(lowering->arena, &(Clock){.node = lowering->program->operators.count - 1}, sizeof(Clock));
    VECTOR_PUSH(lowering->arena, &lowering->clocks, flow.clock);
    return flow;
}

Flow in_order(Lowering *lowering, Flow flow, const Column *time, int64_t lag, Span span) {
    Sight *sight = function_of_row(lowering, "time_of", flow.columns, span);
    return in_order_of(lowering, flow, returning(sight, time_value(sight, time)), unit_of(time->type), lag, false);
}

Flow lower_side(Lowering *lowering, Relation *side, Want want) {
    Flow flow = lower(lowering, side, want);
    return side->is_table ? add_delay(lowering, flow, LAG_UNKNOWN, side->span) : flow;
}

static Clock *root_of(Clock *clock) {
    while (clock && clock->parent) clock = clock->parent;
    return clock;
}

Flow met(Lowering *lowering, Flow left, Flow right, Span span) {
    static const char *const units[] = {
        [UNIT_MICROSECONDS] = "a TIMESTAMP", [UNIT_SECONDS] = "a BIGINT of seconds", [UNIT_ROWS] = "no watermark"};
    if (left.unit && right.unit && left.unit != right.unit) {
        diagnose_error(lowering->diagnostics, span, "these must be merged by time, but one has %s and the other %s",
                       units[left.unit], units[right.unit]);
        diagnose_hint(lowering->diagnostics, "give both a WATERMARK, on columns of one type");
    }
    Clock *one = root_of(left.clock), *other = root_of(right.clock);
    if (one && other && one != other) {
        other->parent = one;
        one->expires |= other->expires;
    }
    Flow both = {.retracts = left.retracts || right.retracts,
                 .unit = left.unit ? left.unit : right.unit,
                 .clock = one ? one : other};
    FOR_EACH(pulse, left.pulses) VECTOR_PUSH(lowering->arena, &both.pulses, *pulse);
    FOR_EACH(pulse, right.pulses) {
        bool known = false;
        FOR_EACH(earlier, left.pulses) known |= *earlier == *pulse;
        if (!known) VECTOR_PUSH(lowering->arena, &both.pulses, *pulse);
    }
    return both;
}

void note_expiry(Flow flow) {
    if (flow.clock) root_of(flow.clock)->expires = true;
}

// Puts one operator by time after the members, which gives them all the same progress. It takes over their queues.
static void join_members(Lowering *lowering, IndexList members) {
    Program *program = lowering->program;
    Arena *arena = lowering->arena;
    Definition *definition = ARENA_NEW(arena, Definition);
    *definition = (Definition){.name = arena_format(arena, "Clock_%u", program->definitions.count + 1),
                               program->operators.items[members.items[0]].span};
    Operator clock = {OPERATOR_CODE, definition->span, .by_time = true, .definition = definition};
    for (uint32_t port = 0; port < members.count; port++) {
        uint32_t *queue = program->operators.items[members.items[port]].outputs.items;
        const Type *row = program->queues.items[*queue].type;
        Builder builder = {.program = program, definition->span};
        Function *handler = function_open(&builder, definition->name);
        build_emit(&builder, port, function_add_parameter(&builder, handler, "row", row));
        VECTOR_PUSH(arena, &definition->inputs, (Port){arena_format(arena, "rows%u", port), row, .on_row = handler});
        VECTOR_PUSH(arena, &definition->outputs, (Port){.name = arena_format(arena, "out%u", port), row});
        VECTOR_PUSH(arena, &clock.outputs, *queue);
        *queue = program_add_queue(program, "unaligned", row);
        VECTOR_PUSH(arena, &clock.inputs, *queue);
    }
    VECTOR_PUSH(arena, &program->definitions, definition);
    VECTOR_PUSH(arena, &program->operators, clock);
}

void join_clocks(Lowering *lowering) {
    FOR_EACH(root, lowering->clocks) {
        IndexList members = {0};
        FOR_EACH(clock, lowering->clocks)
            if (root_of(*clock) == *root) VECTOR_PUSH(lowering->arena, &members, (*clock)->node);
        if (members.count > 1 && (*root)->expires) join_members(lowering, members);
    }
}
