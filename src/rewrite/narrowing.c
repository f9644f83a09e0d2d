// Takes the fields that nobody reads out of the rows between operators, so that they are not computed, copied into
// batches or kept in a join's windows:
//     emit {a: x, b: y} -> ... row.a ...   =>   emit {a: x} -> ... row.a ...
// It works from the outputs back, since a field that goes may have been the only reader of another. Inputs keep their
// rows: the columns that they convert were settled on the program as lowered (analysis/columns.c).
#include "analysis/conduct.h"
#include "analysis/effects.h"
#include "analysis/steps.h"
#include "il/remake.h"
#include "rewrite/driver.h"

typedef struct Narrowing {
    Rewriting *rewriting;
    uint32_t queue, port; // The port is the writer's.
    const Type *wide, *narrow;
    bool *kept;
    ExpressionList values;              // All that the writer puts on the queue.
    const Local *wide_row, *narrow_row; // Of the reader in hand.
} Narrowing;

static Arena *arena_of(const Narrowing *narrowing) { return narrowing->rewriting->program->arena; }

// NULL if the reader takes its rows some other way.
static const Local *row_of(const Operator *node, uint32_t port) {
    if (node->kind == OPERATOR_AGGREGATE) return node->aggregate->scope.items[0];
    if (node->kind == OPERATOR_JOIN) return node->join->scope.items[port];
    return node->kind == OPERATOR_CODE && !node->definition->on_work
               ? node->definition->inputs.items[port].on_row->scope.items[0]
               : NULL;
}

// False if some reader needs whole rows.
static bool find_read_fields(Narrowing *narrowing) {
    FOR_EACH(reader, narrowing->rewriting->graph->queues[narrowing->queue].readers) {
        const Operator *node = rewriting_operator(narrowing->rewriting, reader->node);
        FieldReads reads = {.row = row_of(node, reader->port), .fields = narrowing->kept};
        if (reads.row) operator_walk(node, note_reading, &reads);
        if (!reads.row || reads.whole) return false;
    }
    return true;
}

static void note_value(Narrowing *narrowing, const Expression *value) {
    if (value) VECTOR_PUSH(arena_of(narrowing), &narrowing->values, value);
}

static void note_emit(const Statement *statement, void *data) {
    Narrowing *narrowing = data;
    if (statement_emits(statement->kind) && statement->port == narrowing->port) note_value(narrowing, statement->value);
}

static void note_handler(const Function *handler, void *data) { statements_walk(handler->body, note_emit, NULL, data); }

// False unless the writer puts every row together field by field.
static bool find_values(Narrowing *narrowing, const Operator *writer) {
    if (writer->kind == OPERATOR_CODE && !writer->definition->on_work)
        definition_each_handler(writer->definition, note_handler, narrowing);
    if (writer->kind == OPERATOR_AGGREGATE) note_value(narrowing, writer->aggregate->yield);
    if (writer->kind == OPERATOR_JOIN) note_value(narrowing, writer->join->yield);
    for (uint32_t side = 0; writer->kind == OPERATOR_JOIN && side < 2; side++) {
        note_value(narrowing, writer->join->sides[side].matched);
        note_value(narrowing, writer->join->sides[side].unmatched);
    }
    FOR_EACH(value, narrowing->values) {
        if ((*value)->kind != EXPRESSION_COMPOSE) return false;
    }
    return narrowing->values.count > 0;
}

static const char *field_obstacle(const Narrowing *narrowing, bool retractable, uint32_t field) {
    // Both a join and an aggregate's `changes` compare whole rows.
    if (retractable) return "it tells apart rows that are retracted";
    FOR_EACH(value, narrowing->values) {
        if (expression_conduct((*value)->operands.items[field]) & ~(Conduct)CONDUCT_READS)
            return "computing it may fail, or has an effect";
    }
    return NULL;
}

static const Expression *narrowed(const Narrowing *narrowing, const Expression *value) {
    if (!value) return NULL;
    Expression *copy = arena_copy(arena_of(narrowing), value, sizeof *copy);
    copy->type = narrowing->narrow;
    copy->operands = (ExpressionList){0};
    for (uint32_t i = 0; i < value->operands.count; i++)
        if (narrowing->kept[i]) VECTOR_PUSH(arena_of(narrowing), &copy->operands, value->operands.items[i]);
    return copy;
}

static void narrow_emit(Statement *statement, void *data) {
    const Narrowing *narrowing = data;
    if (statement_emits(statement->kind) && statement->port == narrowing->port)
        statement->value = narrowed(narrowing, statement->value);
}

static void narrow_writer(Narrowing *narrowing, Operator *node) {
    Remaker remaker = {.arena = arena_of(narrowing), .adjust = narrow_emit, .data = narrowing};
    if (node->kind == OPERATOR_CODE) {
        Definition definition = remake_definition(&remaker, node->definition);
        definition.outputs.items[narrowing->port].type = narrowing->narrow;
        node->definition = rewriting_define(narrowing->rewriting, definition);
    } else if (node->kind == OPERATOR_AGGREGATE) {
        Aggregate *aggregate = remake_aggregate(&remaker, node->aggregate);
        aggregate->yield = narrowed(narrowing, aggregate->yield);
        node->aggregate = aggregate;
    } else {
        Join *join = remake_join(&remaker, node->join);
        join->yield = narrowed(narrowing, join->yield);
        for (JoinSide *side = join->sides; side < join->sides + 2; side++) {
            side->matched = narrowed(narrowing, side->matched);
            side->unmatched = narrowed(narrowing, side->unmatched);
        }
        node->join = join;
    }
}

static const Expression *renumber_field(const Expression *expression, void *data) {
    const Narrowing *narrowing = data;
    const Expression *record = expression->kind == EXPRESSION_FIELD ? expression->operands.items[0] : NULL;
    if (!record || record->kind != EXPRESSION_LOCAL || record->local != narrowing->wide_row) return NULL;
    uint32_t place = 0;
    for (uint32_t i = 0; i < expression->index; i++) place += narrowing->kept[i];
    Builder builder = {.program = narrowing->rewriting->program, .span = expression->span};
    return build_field(&builder, build_local(&builder, narrowing->narrow_row), place);
}

static void narrow_reader(Narrowing *narrowing, Operator *node, uint32_t port) {
    Arena *arena = arena_of(narrowing);
    narrowing->wide_row = row_of(node, port);
    Local *row = arena_copy(arena, narrowing->wide_row, sizeof *row);
    row->type = narrowing->narrow;
    narrowing->narrow_row = row;
    Remaker remaker = {.arena = arena, .replace = renumber_field, .data = narrowing};
    if (node->kind == OPERATOR_CODE) {
        Definition definition = remake_definition(&(Remaker){.arena = arena}, node->definition);
        Function *handler = remake_function(&remaker, definition.inputs.items[port].on_row);
        handler->scope.items[0] = row;
        definition.inputs.items[port].on_row = handler;
        definition.inputs.items[port].type = row->type;
        node->definition = rewriting_define(narrowing->rewriting, definition);
    } else if (node->kind == OPERATOR_AGGREGATE) {
        Aggregate *aggregate = remake_aggregate(&remaker, node->aggregate);
        aggregate->scope.items[0] = row;
        node->aggregate = aggregate;
    } else {
        Join *join = remake_join(&remaker, node->join);
        join->scope.items[port] = row;
        node->join = join;
    }
}

static const char *listed(Arena *arena, const char *list, const char *name) {
    return list ? arena_format(arena, "%s, %s", list, name) : name;
}

// Sets the narrow type, and returns whether to go ahead.
static bool choose_fields(Narrowing *narrowing, uint32_t writer, bool retractable) {
    Optimised *optimised = narrowing->rewriting->optimised;
    uint32_t subject = narrowing->rewriting->roles.items[writer].node;
    FieldList fields = {0};
    const char *dropped = NULL;
    for (uint32_t i = 0; i < narrowing->wide->count; i++) {
        const Field *field = &narrowing->wide->fields[i];
        const char *obstacle = narrowing->kept[i] ? NULL : field_obstacle(narrowing, retractable, i);
        if (obstacle)
            remark(optimised, OPTIMISATION_REDUNDANCY, false, subject, "nothing reads its field %s, but %s",
                   field->name, obstacle);
        narrowing->kept[i] |= obstacle != NULL;
        if (narrowing->kept[i]) VECTOR_PUSH(arena_of(narrowing), &fields, *field);
        if (!narrowing->kept[i]) dropped = listed(arena_of(narrowing), dropped, field->name);
    }
    if (!dropped) return false;
    bool allowed = !optimised->plan.disabled[OPTIMISATION_REDUNDANCY];
    remark(optimised, OPTIMISATION_REDUNDANCY, allowed, subject, "%s fields that nothing reads: %s",
           allowed ? "its rows lose the" : "switched off, so its rows keep the", dropped);
    narrowing->narrow = type_record(narrowing->rewriting->program->types, fields.items, fields.count);
    return allowed;
}

static void narrow_queue(Rewriting *rewriting, uint32_t writer, uint32_t port, const bool *retractable) {
    uint32_t queue = rewriting_operator(rewriting, writer)->outputs.items[port];
    const Type *wide = rewriting->program->queues.items[queue].type;
    if (wide->kind != TYPE_RECORD || !rewriting->graph->queues[queue].readers.count) return;
    Narrowing narrowing = {.rewriting = rewriting, .queue = queue, .port = port, .wide = wide};
    narrowing.kept = ARENA_ARRAY(arena_of(&narrowing), bool, wide->count);
    if (!find_read_fields(&narrowing) || !find_values(&narrowing, rewriting_operator(rewriting, writer)) ||
        !choose_fields(&narrowing, writer, retractable[queue]))
        return;
    narrow_writer(&narrowing, rewriting_operator(rewriting, writer));
    FOR_EACH(reader, rewriting->graph->queues[queue].readers)
        narrow_reader(&narrowing, rewriting_operator(rewriting, reader->node), reader->port);
    rewriting->program->queues.items[queue].type = narrowing.narrow;
    rewriting->changed = true;
}

static void remark_on_columns(Rewriting *rewriting, uint32_t index) {
    const EndpointSettings *input =
        &rewriting->program->inputs.items[rewriting_operator(rewriting, index)->endpoint].settings;
    const char *unused = NULL;
    for (uint32_t i = 0; input->used && i < input->row->count; i++)
        if (!input->used[i]) unused = listed(rewriting->program->arena, unused, input->row->fields[i].name);
    if (unused && !rewriting->optimised->plan.disabled[OPTIMISATION_REDUNDANCY])
        remark(rewriting->optimised, OPTIMISATION_REDUNDANCY, true, index,
               "it does not convert the columns that nothing uses: %s", unused);
}

void narrow_rows(Rewriting *rewriting) {
    const bool *retractable = graph_retractable(rewriting->graph);
    for (uint32_t i = rewriting->graph->order.count; i-- > 0;) {
        uint32_t index = rewriting->graph->order.items[i];
        const Operator *node = rewriting_operator(rewriting, index);
        if (node->kind == OPERATOR_SOURCE) remark_on_columns(rewriting, index);
        for (uint32_t port = 0; port < node->outputs.count; port++) narrow_queue(rewriting, index, port, retractable);
    }
}
