// An input, and the operator after it that computes columns, refuses bad rows and moves the watermark.
#include "frontend/sql/lower.h"

#include "io/network/address.h"
#include "runtime/time_text.h"

// These columns, and those that they are computed from.
static ColumnList with_sources(Arena *arena, const Input *input, ColumnList columns) {
    ColumnList all = {0};
    columns_add_all(arena, &all, columns);
    for (uint32_t i = input->computed.count; i-- > 0;)
        if (columns_have(all, input->computed.items[i].column))
            node_columns(arena, input->computed.items[i].value, &all);
    return all;
}

static ColumnList time_columns(Arena *arena, const Input *input) {
    return with_sources(arena, input,
                        input->time ? columns_with(arena, (ColumnList){0}, input->time) : (ColumnList){0});
}

// A change is matched on all but its sign and its time.
static ColumnList matched_columns(Arena *arena, const Input *input) {
    ColumnList times = time_columns(arena, input), columns = {0};
    FOR_EACH(column, input->stored)
        if (*column != input->op && !columns_have(times, *column)) VECTOR_PUSH(arena, &columns, *column);
    return columns;
}

static const Type *stored_row(Lowering *lowering, const Input *input) {
    Types *types = lowering->program->types;
    FieldList fields = {0};
    FOR_EACH(column, input->stored)
        VECTOR_PUSH(lowering->arena, &fields,
                    (Field){.name = (*column)->name, .type = scalar_stored_type(types, (*column)->type)});
    return type_record(types, fields.items, fields.count);
}

// A DATE is stored as text, so the input has to be told to read its other spellings.
static const bool *date_fields(Lowering *lowering, const Input *input) {
    bool *dates = ARENA_ARRAY(lowering->arena, bool, input->stored.count), any = false;
    for (uint32_t i = 0; i < input->stored.count; i++) {
        const Type *type = input->stored.items[i]->type;
        dates[i] = (type->kind == TYPE_OPTIONAL ? type->element : type) == scalar_date_type(lowering->program->types);
        any |= dates[i];
    }
    return any ? dates : NULL;
}

static void see_guarded(Sight *sight, const Column *column, const Expression *value) {
    Builder *builder = sight->builder;
    if (!sight->definition) {
        see(sight, column, build_let_statement(builder, column->name, value));
        return;
    }
    const Expression *local = build_let_statement(builder, column->name, build_zero(builder, column->type));
    const char *prefix = arena_format(builder->program->arena, "column \"%s\": ", column->name);
    snippet_statements(builder, sight->definition, "try { local = value; } else { reject prefix ++ failure(); }",
                       HOLES({"local", .value = local}, {"value", .value = value},
                             {"prefix", .value = build_text(builder, text_of(prefix))}));
    see(sight, column, local);
}

static void see_columns(Sight *sight, const Input *input, ColumnList columns) {
    for (uint32_t i = 0; i < input->stored.count; i++) {
        const Column *column = input->stored.items[i];
        if (!columns_have(columns, column)) continue;
        const Expression *field = build_field(sight->builder, sight->row, i);
        if (field->type == column->type)
            see(sight, column, field);
        else
            see_guarded(sight, column, scalar_load(&sight->scalars, field, column->type));
    }
    FOR_EACH(item, input->computed)
        if (columns_have(columns, item->column))
            see_guarded(sight, item->column, value_as(sight, item->value, item->column->type));
}

static const Function *time_of_stored_row(Lowering *lowering, const Input *input, const Type *row) {
    Sight *sight = sight_open(lowering, NULL, input->span);
    sight->function = function_open(sight->builder, "time_of");
    sight->row = function_add_parameter(sight->builder, sight->function, "row", row);
    see_columns(sight, input, time_columns(lowering->arena, input));
    return returning(sight, time_value(sight, input->time));
}

// Of the input that is to be added next.
static bool has_partitions(const Lowering *lowering, const Input *input) {
    FOR_EACH(index, lowering->partitioned)
        if (*index == lowering->program->inputs.count) return true;
    return input->settings.path && path_has_partitions(input->settings.path);
}

static Flow add_source(Lowering *lowering, const Input *input) {
    Program *program = lowering->program;
    Endpoint endpoint = {.settings = input->settings, .span = input->span};
    endpoint.settings.row = stored_row(lowering, input);
    endpoint.settings.dates = date_fields(lowering, input);
    if (!endpoint.settings.path) endpoint.settings.path = "-";
    if (has_partitions(lowering, input)) endpoint.settings.idle_timeout = (double)input->idle / MICROSECONDS_PER_SECOND;
    endpoint.settings.file.escape_formulas = SWITCH_AUTOMATIC; // It is for what is inserted.
    endpoint.settings.never_shed = input->op != NULL;
    if (input->watermarked) endpoint.time_of = time_of_stored_row(lowering, input, endpoint.settings.row);
    Flow flow = {.queue = program_add_queue(program, input->settings.name, endpoint.settings.row)};
    Operator source = {OPERATOR_SOURCE, input->span, .outputs = queue_list(lowering, &flow, 1),
                       .endpoint = program->inputs.count};
    VECTOR_PUSH(lowering->arena, &program->inputs, endpoint);
    VECTOR_PUSH(lowering->arena, &program->operators, source);
    return flow;
}

static void reject_unless(Sight *step, const char *condition, const Column *column, const char *why) {
    Arena *arena = step->builder->program->arena;
    const Expression *reason =
        build_text(step->builder, text_of(arena_format(arena, "column \"%s\": %s", column->name, why)));
    snippet_statements(step->builder, step->definition, arena_format(arena, "if !(%s) { reject reason; }", condition),
                       HOLES({"value", .value = column_value(step, column)}, {"reason", .value = reason}));
}

static void write_checks(Sight *step, const Input *input, ColumnList columns) {
    FOR_EACH(column, input->required)
        if (columns_have(columns, *column) && (*column)->type->kind == TYPE_OPTIONAL)
            reject_unless(step, "present(value)", *column, "the row's time is NULL");
    if (!input->op) return;
    bool optional = input->op->type->kind == TYPE_OPTIONAL;
    reject_unless(step, optional ? "value == some(\"+\") || value == some(\"-\")" : "value == \"+\" || value == \"-\"",
                  input->op, "expected + or -");
}

// The watermark moves before its row goes on. That row is never behind it, so nothing changes but that the row of a
// stream with no delay need not wait for its instant. Of partitions, the slowest holds it back.
static void write_watermark(Sight *step, const Input *input, bool partitioned) {
    Builder *builder = step->builder;
    const char *code = partitioned    ? "if horizon() > dawn { advance out <- min(instant, horizon()) - delay; }"
                       : input->delay ? "advance out <- instant - delay;"
                                      : "advance out <- instant;";
    snippet_statements(builder, step->definition, code,
                       HOLES({"instant", .value = time_value(step, input->time)},
                             {"dawn", .value = build_i64(builder, INT64_MIN + 1 + input->delay)},
                             {"delay", .value = build_i64(builder, input->delay)}));
}

// As seconds, 10^11 is past the year 5000; as milliseconds it is 1973.
static void warn_of_milliseconds(Sight *step, const Column *time) {
    Builder *builder = step->builder;
    if (!type_is_integer(without_null(time->type))) return;
    const char *warning =
        arena_format(builder->program->arena,
                     "the times in \"%s\" look like milliseconds, but are taken as seconds; use EPOCH_MS(%s)",
                     time->name, time->name);
    snippet_statements(builder, step->definition, "if instant > 100000000000 { warn warning; }",
                       HOLES({"instant", .value = time_value(step, time)},
                             {"warning", .value = build_text(builder, text_of(warning))}));
}

static Flow with_idle_timeout(Lowering *lowering, Flow flow, const Input *input) {
    Sight *sight = function_of_row(lowering, "time_of", flow.columns, input->span);
    const Function *time_of = returning(sight, time_value(sight, input->time));
    Builder *builder = sight->builder;
    return add_library_step(
        lowering, embedded_sql_relations, "Idle", flow, flow.columns, input->span,
        HOLES({"time_of", .function = time_of}, {"delay", .value = build_i64(builder, input->delay)},
              {"timeout", .value = build_i64(builder, input->idle)},
              {"unit", .value = build_i64(builder, flow.unit == UNIT_SECONDS ? MICROSECONDS_PER_SECOND : 1)}));
}

static Flow lower_rows(Lowering *lowering, const Relation *relation) {
    Arena *arena = lowering->arena;
    Input *input = relation->input;
    ColumnList columns = relation->needed;
    if (input->watermarked) {
        columns = columns_with(arena, columns, input->time);
        columns_add(arena, &input->required, input->time);
    }
    if (input->op) {
        columns = columns_with(arena, columns, input->op);
        columns_add_all(arena, &columns, matched_columns(arena, input));
    }
    bool partitioned = has_partitions(lowering, input);
    Flow flow = add_source(lowering, input);
    Sight *step = step_open(lowering, stored_row(lowering, input), input->span);
    step_declare_output(lowering, step, columns);
    see_columns(step, input, with_sources(arena, input, columns));
    write_checks(step, input, columns);
    FOR_EACH(time, input->required)
        if (columns_have(columns, *time)) warn_of_milliseconds(step, *time);
    if (input->watermarked) write_watermark(step, input, partitioned);
    step_emit(lowering, step, columns);
    flow = step_close(lowering, step, flow, arena_format(arena, "%s_rows", input->settings.name));
    flow.unit = input->watermarked ? unit_of(input->time->type) : UNIT_NONE;
    return input->idle ? with_idle_timeout(lowering, flow, input) : flow;
}

static Flow applied_changes(Lowering *lowering, Flow flow, const Input *input) {
    const Function *key_of =
        picker(lowering, "key_of", flow.columns, matched_columns(lowering->arena, input), input->span);
    Sight *sight = function_of_row(lowering, "sign_of", flow.columns, input->span);
    const Function *sign_of =
        returning(sight, scalar_cast(&sight->scalars, column_value(sight, input->op), &type_text));
    flow = add_library_step(
        lowering, embedded_sql_relations, "Changing", flow, flow.columns, input->span,
        HOLES({"key_of", .function = key_of}, {"Key", .type = key_of->result}, {"sign_of", .function = sign_of}));
    growing(lowering, flow, "keeps every row that has not been deleted");
    flow.retracts = true;
    return flow;
}

static Flow lower_instants(Lowering *lowering, const Input *input, Flow flow) {
    if (!input->watermarked) {
        flow = add_library_step(lowering, embedded_sql_relations, "Numbered", flow, flow.columns, input->span, NULL);
        flow.unit = UNIT_ROWS;
        flow.pulses = queue_list(lowering, &flow, 1);
        return flow;
    }
    Sight *sight = function_of_row(lowering, "time_of", flow.columns, input->span);
    flow = in_order_of(lowering, flow, returning(sight, time_value(sight, input->time)), flow.unit, 0, true);
    return input->op ? applied_changes(lowering, flow, input) : flow;
}

Flow lower_input(Lowering *lowering, Relation *relation, Want want) {
    const Flow **made = relation->flows;
    Flow rows = made[WANT_CONTENTS] ? *made[WANT_CONTENTS] : lower_rows(lowering, relation);
    made[WANT_CONTENTS] = arena_copy(lowering->arena, &rows, sizeof rows);
    if (want != WANT_INSTANTS && !relation->input->op) return rows;
    Flow instants = made[WANT_INSTANTS] ? *made[WANT_INSTANTS] : lower_instants(lowering, relation->input, rows);
    made[WANT_INSTANTS] = arena_copy(lowering->arena, &instants, sizeof instants);
    return instants;
}
