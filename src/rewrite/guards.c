#include "rewrite/guards.h"

#include "analysis/steps.h"
#include "il/remake.h"
#include "rewrite/driver.h"

#include <string.h>

Guard guard_for(Program *program, Guard guard, const Type *row, const uint32_t *sources) {
    Builder builder = {.program = program, .span = guard.condition->span, .scope = &(Scope){0}};
    const Local *old = guard.row;
    guard.row = build_declare_local(&builder, "row", row);
    const Expression *value = build_local(&builder, guard.row);
    if (sources) {
        ExpressionList fields = {0};
        for (uint32_t i = 0; i < old->type->count; i++)
            VECTOR_PUSH(program->arena, &fields,
                        sources[i] == NO_FIELD ? build_zero(&builder, old->type->fields[i].type)
                                               : build_field(&builder, value, sources[i]));
        value = build_compose(&builder, old->type, fields.items, fields.count);
    }
    guard.condition = expression_moved(&builder, guard.condition, old, value);
    return guard;
}

const char *guard_name(const Rewriting *rewriting, const Guard *guard) {
    return arena_format(rewriting->program->arena, "conjunct %u of %s", guard->part,
                        rewriting_name(rewriting, guard->node));
}

const char *guard_subject(Arena *arena, const char *stem, const Guard *guard) {
    return guard->part == 1 ? stem : arena_format(arena, "%s.%u", stem, guard->part);
}

void sieve_drop(Sieve *sieve, uint32_t index) {
    Guard *guards = sieve->guards.items;
    memmove(guards + index, guards + index + 1, (--sieve->guards.count - index) * sizeof *guards);
    sieve->disturbed = true;
}

static StatementList only(Builder builder, Statement statement) {
    StatementList block = {0};
    builder.block = &block;
    build_statement(&builder, statement);
    return block;
}

static const Function *guarded(Program *program, const Function *handler, GuardList guards) {
    Function *copy = remake_function(&(Remaker){.arena = program->arena}, handler);
    Builder builder = {.program = program, .span = handler->span, .scope = &copy->scope};
    const Expression *row = build_local(&builder, copy->scope.items[0]);
    ExpressionList conditions = {0};
    FOR_EACH(guard, guards)
        VECTOR_PUSH(program->arena, &conditions, expression_moved(&builder, guard->condition, guard->row, row));
    copy->body = only(
        builder, (Statement){.kind = STATEMENT_IF, .value = conjunction_of(program, conditions), .body = copy->body});
    return copy;
}

static Definition filter_definition(Program *program, GuardList guards, Span span) {
    const Type *type = guards.items[0].row->type;
    Function passing = {.name = "rows", .span = span, .parameter_count = 1, .result = &type_void};
    Function marking = {.name = "rows", .span = span, .result = &type_void};
    Builder builder = {.program = program, .span = span, .scope = &passing.scope};
    const Expression *row = build_local(&builder, build_declare_local(&builder, "row", type));
    passing.body = only(builder, (Statement){.kind = STATEMENT_EMIT, .value = row});
    marking.body = only(builder, (Statement){.kind = STATEMENT_PUNCTUATE});
    Definition definition = {.name = "Filter", .span = span};
    VECTOR_PUSH(program->arena, &definition.inputs,
                (Port){.name = "rows",
                       .type = type,
                       .on_row = guarded(program, &passing, guards),
                       .on_punctuation = arena_copy(program->arena, &marking, sizeof marking)});
    VECTOR_PUSH(program->arena, &definition.outputs, (Port){.name = "out", .type = type});
    return definition;
}

uint32_t add_filter(Rewriting *rewriting, Reader reader, GuardList guards) {
    Program *program = rewriting->program;
    const Operator *host = rewriting_operator(rewriting, reader.node);
    uint32_t input = host->inputs.items[reader.port];
    Queue queue = program->queues.items[input];
    uint32_t output = program_add_queue(program, arena_format(program->arena, "%s_kept", queue.name), queue.type);
    Operator node = {.kind = OPERATOR_CODE, .span = host->span};
    node.definition = rewriting_define(rewriting, filter_definition(program, guards, host->span));
    VECTOR_PUSH(program->arena, &node.inputs, input);
    VECTOR_PUSH(program->arena, &node.outputs, output);
    Role role = {.node = guards.items[0].node,
                 .part = guards.items[0].part,
                 .before = rewriting->roles.items[reader.node].before,
                 .peer = sieve_at(rewriting, reader)->peer};
    rewriting_add(rewriting, node, role);
    return output;
}

static void settle(Rewriting *rewriting, Reader reader) {
    const Sieve *sieve = sieve_at(rewriting, reader);
    Operator *node = rewriting_operator(rewriting, reader.node);
    // Unfused, each has its own stage, so that its rows and time can be measured.
    if (sieve->measurable && rewriting->optimised->plan.disabled[OPTIMISATION_FUSION]) {
        FOR_EACH(guard, sieve->guards)
            rewriting_connect(rewriting, reader, add_filter(rewriting, reader, (GuardList){guard, 1, 1}));
    } else if (node->kind != OPERATOR_CODE) {
        rewriting_connect(rewriting, reader, add_filter(rewriting, reader, sieve->guards));
    } else if (!sieve->disturbed && node->definition == sieve->rest) {
        node->definition = sieve->whole;
    } else {
        rewriting_set_handler(rewriting, reader, guarded(rewriting->program, step_handler(node), sieve->guards));
    }
    rewriting->changed = true;
}

void settle_guards(Rewriting *rewriting) {
    for (uint32_t i = 0; i < rewriting->sieve_count; i++)
        if (rewriting->sieves[i].guards.count) settle(rewriting, (Reader){i / 2, i % 2});
}
