// Runs code at compile time: the bodies that build the graph, and the sizes and rates that must be constant. Each
// piece is a *trial*: it is lowered to River, run once on the reference interpreter, and thrown away.
#include "frontend/streamit/coder.h"
#include "reference/interpreter.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

// Turns of loops, and calls, in all of a program's trials.
#define COMPILE_TIME_TURNS_MAX 30000000

struct Evaluator {
    Interpreter interpreter;
    Arena scratch, lasting;
    uint32_t depth; // Trials nest, as when one needs an array's size.
};

typedef struct Bound {
    const Local *local;
    void *value;
} Bound;

struct Trial {
    Coder coder;
    Program program; // The unit's, but for its arena.
    Function *function;
    VECTOR(Bound) bound;
    List printed;
};

Evaluator *streamit_evaluator_create(void) {
    Evaluator *evaluator = memory_zeroed(1, sizeof *evaluator);
    interpreter_initialize(&evaluator->interpreter, &evaluator->scratch, &evaluator->lasting);
    evaluator->interpreter.turns_max = COMPILE_TIME_TURNS_MAX;
    return evaluator;
}

void streamit_evaluator_free(Evaluator *evaluator) {
    interpreter_free(&evaluator->interpreter);
    arena_free(&evaluator->scratch);
    arena_free(&evaluator->lasting);
    free(evaluator);
}

static Coder *trial_open(Trial *trial, const Coder *outer, Span span) {
    Unit *unit = outer->unit;
    unit->evaluator->depth++;
    *trial = (Trial){.program = {.arena = &unit->evaluator->scratch, .types = unit->program->types}};
    trial->coder = (Coder){.unit = unit,
                           .builder = {.program = &trial->program, .span = span},
                           .scope = outer->scope,
                           .trial = trial,
                           .owner = outer->owner};
    trial->function = function_open(&trial->coder.builder, "trial");
    return &trial->coder;
}

static const Expression *bind_value(Trial *trial, const Type *type, void *value) {
    Bound bound = {build_declare_local(&trial->coder.builder, "known", type), value};
    VECTOR_PUSH(trial->program.arena, &trial->bound, bound);
    return build_local(&trial->coder.builder, bound.local);
}

static void trial_run(Trial *trial) {
    Unit *unit = trial->coder.unit;
    Interpreter *interpreter = &unit->evaluator->interpreter;
    Frame frame = frame_create(interpreter, trial->function->scope);
    FOR_EACH(bound, trial->bound) frame.locals[bound->local->index].value = bound->value;
    if (!run_statements(&frame, trial->function->body))
        streamit_fault(unit, interpreter->failed_at, "%s", interpreter->context.reason);
    interpreter->temporary_count = 0;
    for (uint32_t i = 0; i < trial->printed.count; i++)
        buffer_append(&unit->printed, ((Text *)trial->printed.items)[i]);
    FOR_EACH(bound, trial->bound)
        if (!bound->local->type->flat && bound->value != &trial->printed)
            value_relocate(unit->arena, bound->local->type, bound->value);
}

static void trial_close(Trial *trial) {
    Evaluator *evaluator = trial->coder.unit->evaluator;
    if (!trial->coder.unit->muted) trial_run(trial);
    if (--evaluator->depth == 0) arena_reset(&evaluator->scratch);
}

static void *trial_close_with(Trial *trial, const Expression *result) {
    void *value = arena_zeroed(trial->coder.unit->arena, result->type->size);
    build_assign(&trial->coder.builder, bind_value(trial, result->type, value), result);
    trial_close(trial);
    return value;
}

void streamit_evaluate_step(const Coder *coder, const Step *step) {
    Trial trial;
    streamit_lower_step(trial_open(&trial, coder, step->span), step);
    trial_close(&trial);
}

void *streamit_evaluate_as(const Coder *coder, const Syntax *syntax, const Type *type) {
    if (!syntax) return arena_zeroed(coder->unit->arena, type->size);
    Trial trial;
    return trial_close_with(&trial, streamit_lower_as(trial_open(&trial, coder, syntax->span), syntax, type));
}

void *streamit_evaluate_argument(const Coder *coder, const Syntax *syntax, const Type **type) {
    Trial trial;
    const Expression *value = streamit_lower_value(trial_open(&trial, coder, syntax->span), syntax);
    *type = *type ? streamit_parameter_type(*type, value->type) : value->type;
    return trial_close_with(&trial, streamit_coerce(&trial.coder, value, *type, syntax->span));
}

int32_t streamit_evaluate_int(const Coder *coder, const Syntax *syntax) {
    return *(int32_t *)streamit_evaluate_as(coder, syntax, &type_i32);
}

bool streamit_evaluate_condition(const Coder *coder, const Syntax *syntax) {
    Trial trial;
    return *(bool *)trial_close_with(&trial, streamit_lower_condition(trial_open(&trial, coder, syntax->span), syntax));
}

static void evaluate_statics(const Coder *coder, Span span) {
    Unit *unit = coder->unit;
    Trial trial;
    Builder *builder = &trial_open(&trial, coder, span)->builder;
    void *all = trial_close_with(&trial, build_call(builder, unit->make_statics, NULL, 0));
    for (Symbol *symbol = unit->statics; symbol; symbol = symbol->outer)
        if (symbol->kind == SYMBOL_STATIC) symbol->value = record_field(unit->make_statics->result, all, symbol->index);
}

void *streamit_symbol_value(const Coder *coder, Symbol *symbol, Span span) {
    Unit *unit = coder->unit;
    if (!symbol->value && symbol->kind == SYMBOL_STATIC && unit->make_statics) evaluate_statics(coder, span);
    if (!symbol->value && symbol->fixed) {
        Coder origin = *coder;
        origin.scope = symbol->origin_scope;
        symbol->fixed = false; // In case a helper leads back to it.
        symbol->value = streamit_evaluate_as(&origin, symbol->origin, symbol->type);
        symbol->fixed = true;
    }
    if (!symbol->value && streamit_fault(unit, span, "\"%s\" is not known before the program runs", symbol->name))
        diagnose_hint(
            unit->diagnostics,
            "sizes, rates and latencies can use only parameters, statics, and variables that are never assigned");
    symbol->shapes = true;
    return symbol->value ? symbol->value : arena_zeroed(unit->arena, symbol->type->size);
}

static bool trial_owns(const Trial *trial, const Expression *place) {
    while (place && place->operands.count) place = place->operands.items[0];
    Scope scope = trial->function->scope;
    return place && place->kind == EXPRESSION_LOCAL && place->local->index < scope.count &&
           scope.items[place->local->index] == place->local;
}

const Expression *streamit_trial_bind(Coder *coder, Symbol *symbol, Span span) {
    Trial *trial = coder->trial;
    if (trial_owns(trial, symbol->place)) return symbol->place;
    if (strcmp(symbol->name, PRINTED_NAME) == 0) return bind_value(trial, coder->unit->texts, &trial->printed);
    void *value = streamit_symbol_value(coder, symbol, span);
    return bind_value(trial, symbol->type, value);
}

static bool is_zero(const char *bytes, size_t size) { return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0; }

const Expression *streamit_build_literal(Builder *builder, const Type *type, const void *value) {
    if (type == &type_text) return build_text(builder, *(const Text *)value);
    if (type->kind == TYPE_FLOAT) return build_float(builder, type, float_load(type, value));
    if (type_is_scalar(type)) return build_integer(builder, type, integer_load(type, value));
    if (is_zero(value, type->size)) return build_zero(builder, type);
    const Expression **parts = ARENA_ARRAY(builder->program->arena, const Expression *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        const Type *part = compose_operand_type(type, i);
        size_t offset = type->kind == TYPE_RECORD ? type->fields[i].offset : (size_t)i * part->size;
        parts[i] = streamit_build_literal(builder, part, (const char *)value + offset);
    }
    return build_compose(builder, type, parts, type->count);
}
