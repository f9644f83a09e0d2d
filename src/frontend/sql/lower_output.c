// From relations to streams: ISTREAM, DSTREAM, RSTREAM and EMIT CHANGES; and the program's outputs.
#include "frontend/sql/lower.h"

// Makes a row from a row of the relation, the instant, and whether the row came or went.
static const Function *stamper(Lowering *lowering, Flow input, const Column *time, const Column *op, ColumnList columns,
                               Span span) {
    Sight *sight = function_of_row(lowering, "stamped", input.columns, span);
    Builder *builder = sight->builder;
    see(sight, time,
        build_convert(builder, function_add_parameter(builder, sight->function, "instant", &type_i64), time->type));
    const Expression *sign = function_add_parameter(builder, sight->function, "sign", &type_text);
    if (op) see(sight, op, sign);
    return returning(sight, row_of(lowering, sight, columns));
}

static Flow net_changes(Lowering *lowering, Flow input, const Function *stamped, ColumnList columns, bool insertions,
                        bool deletions) {
    Builder builder = {.program = lowering->program, stamped->span};
    input = add_library_step(lowering, embedded_sql_relations, "Instants", input, input.columns, builder.span, NULL);
    return add_library_step(lowering, embedded_sql_relations, "Changes", input, columns, builder.span,
                            HOLES({"stamped", .function = stamped},
                                  {"insertions", .value = build_bool(&builder, insertions)},
                                  {"deletions", .value = build_bool(&builder, deletions)}));
}

static Flow merged_pulses(Lowering *lowering, IndexList queues, Span span) {
    VECTOR(Flow) pulses = {0};
    FOR_EACH(queue, queues) {
        Sight *step = step_open(lowering, lowering->program->queues.items[*queue].type, span);
        step_emit(lowering, step, (ColumnList){0});
        Flow pulse = step_close(lowering, step, (Flow){.queue = *queue}, "pulses");
        VECTOR_PUSH(lowering->arena, &pulses, pulse);
    }
    if (pulses.count == 1) return pulses.items[0];
    Operator merge = {OPERATOR_MERGE, span, .inputs = queue_list(lowering, pulses.items, pulses.count),
                      .by_time = true};
    return add_operator(lowering, merge, (Flow){0}, (ColumnList){0}, "pulses");
}

static Flow snapshots(Lowering *lowering, Flow input, const Function *stamped, ColumnList columns) {
    Builder builder = {.program = lowering->program, stamped->span};
    Flow ports[2] = {input, merged_pulses(lowering, input.pulses, builder.span)};
    const Definition *pulsed = snippet_definition(&builder, embedded_sql_relations, "Pulsed",
                                                  HOLES({"Row", .type = row_type(lowering, input.columns)}));
    input.queue = add_code(lowering, pulsed, queue_list(lowering, ports, 2), true, "pulsed").items[0];
    Flow flow = add_library_step(lowering, embedded_sql_relations, "Snapshots", input, columns, builder.span,
                                 HOLES({"stamped", .function = stamped}));
    return growing(lowering, flow, input.retracts ? NULL : "keeps every row of a stream");
}

Flow lower_stream(Lowering *lowering, Relation *relation) {
    bool momentary = relation->left->is_momentary;
    Flow input = projected(lowering, lower(lowering, relation->left, momentary ? WANT_MOMENTS : WANT_INSTANTS),
                           relation->keys, relation->span);
    if (momentary && relation->stream != QUERY_RSTREAM) input = lasting_an_instant(lowering, input, relation->span);
    const Function *stamped = stamper(lowering, input, relation->time, NULL, relation->needed, relation->span);
    Flow stream = relation->stream == QUERY_RSTREAM && input.pulses.count && !momentary
                      ? snapshots(lowering, input, stamped, relation->needed)
                      : net_changes(lowering, input, stamped, relation->needed, relation->stream != QUERY_DSTREAM,
                                    relation->stream == QUERY_DSTREAM);
    stream.retracts = false;
    stream.pulses = queue_list(lowering, &stream, relation->is_table ? 0 : 1);
    return stream;
}

// Adds `time` and `op` to the front of the columns.
static Flow lower_changes(Lowering *lowering, const Output *output, ColumnList *columns) {
    Arena *arena = lowering->arena;
    ColumnList compared = {0};
    columns_add_all(arena, &compared, output->columns);
    columns_add_all(arena, &compared, output->unprinted);
    Flow input = projected(lowering, lower(lowering, output->relation, WANT_INSTANTS), compared, output->span);
    const Column *time = column_create(arena, "time", input.unit == UNIT_MICROSECONDS ? &type_time : &type_i64),
                 *op = column_create(arena, "op", &type_text);
    VECTOR_PUSH(arena, columns, time);
    VECTOR_PUSH(arena, columns, op);
    ColumnList all = columns_with(arena, columns_with(arena, compared, time), op);
    return net_changes(lowering, input, stamper(lowering, input, time, op, all, output->span), all, true, true);
}

static void lower_output(Lowering *lowering, const Output *output) {
    Arena *arena = lowering->arena;
    Program *program = lowering->program;
    ColumnList columns = {0}, written = {0};
    Flow flow = output->emit_changes ? lower_changes(lowering, output, &columns)
                                     : lower(lowering, output->relation, WANT_CONTENTS);
    if (flow.retracts && !output->emit_changes)
        flow =
            final_contents(lowering, projected(lowering, flow, output->relation->needed, output->span), output->span);
    FOR_EACH(column, output->columns) VECTOR_PUSH(arena, &columns, *column);
    Sight *step = step_on(lowering, flow, output->span);
    for (uint32_t i = 0; i < columns.count; i++) {
        const Expression *value = scalar_store(&step->scalars, column_value(step, columns.items[i]));
        VECTOR_PUSH(arena, &written, column_create(arena, output->names.items[i], value->type));
        see(step, written.items[i], value);
    }
    step_emit(lowering, step, written);
    flow = step_close(lowering, step, flow, output->settings.name);
    Endpoint endpoint = {.settings = output->settings, .span = output->span};
    endpoint.settings.row = row_type(lowering, written);
    VECTOR_PUSH(arena, &program->operators,
                (Operator){OPERATOR_SINK, output->span, .inputs = queue_list(lowering, &flow, 1),
                           .endpoint = program->outputs.count});
    VECTOR_PUSH(arena, &program->outputs, endpoint);
}

void lower_outputs(Lowering *lowering, OutputList outputs) {
    if (outputs.count == 1 && !outputs.items[0].emit_changes) lowering->last = outputs.items[0].relation;
    while (lowering->last && lowering->last->kind == RELATION_COMPUTE) lowering->last = lowering->last->left;
    FOR_EACH(output, outputs) lower_output(lowering, output);
    join_clocks(lowering);
}
