// The shared aggregate yields the host's row and its guests' folds. An operator in each aggregate's place picks out its
// part; a guest's also works out its `yield`, so that a failure there has the guest's name and turn.
#include "rewrite/sharing.h"

#include "analysis/likeness.h"
#include "il/remake.h"
#include "runtime/context.h"

typedef struct Translation {
    Builder builder;
    const Local *row;
    const Expression *value;
} Translation;

static const Expression *translate(const Expression *expression, void *data) {
    Translation *translation = data;
    translation->builder.span = expression->span;
    return expression_moved(&translation->builder, expression, translation->row, translation->value);
}

// Everything but the `yield`, which does not see the row.
static Aggregate *translated(Rewriting *rewriting, uint32_t node, Derivation derivation, Scope *scope) {
    const Operator *written = rewriting_operator(rewriting, node);
    Aggregate rest = *written->aggregate;
    rest.yield = NULL;
    Translation translation = {{rewriting->program, written->span, scope, NULL, NULL}, rest.scope.items[0], NULL};
    translation.value = derived_row(rewriting->program, derivation, build_local(&translation.builder, scope->items[0]));
    Remaker remaker = {.arena = rewriting->program->arena, .replace = translate, .data = &translation};
    Aggregate *made = remake_aggregate(&remaker, &rest);
    made->yield = written->aggregate->yield;
    return made;
}

static Scope scope_with_row(Arena *arena, Scope scope, const Type *row) {
    Scope copy = scope_copy(arena, scope);
    copy.items[0] = arena_copy(arena, &(Local){"row", row, 0}, sizeof(Local));
    return copy;
}

Sharing sharing_start(Rewriting *rewriting, uint32_t host, Derivation derivation) {
    Program *program = rewriting->program;
    Scope scope = scope_with_row(program->arena, rewriting_operator(rewriting, host)->aggregate->scope,
                                 program->queues.items[derivation.queue].type);
    Aggregate *aggregate = translated(rewriting, host, derivation, &scope);
    aggregate->scope = scope;
    return (Sharing){.rewriting = rewriting, .host = {host, derivation, aggregate, {0}}};
}

Sharer sharing_translate(Sharing *sharing, uint32_t node, Derivation derivation) {
    return (Sharer){
        node, derivation, translated(sharing->rewriting, node, derivation, &sharing->host.aggregate->scope), {0}};
}

static uint32_t find_fold(const Aggregate *aggregate, const Fold *fold) {
    uint32_t index = 0;
    while (index < aggregate->folds.count && !folds_alike(&aggregate->folds.items[index], fold)) index++;
    return index;
}

bool sharing_has_fold(const Sharing *sharing, const Fold *fold) {
    return find_fold(sharing->host.aggregate, fold) < sharing->host.aggregate->folds.count;
}

// A guest's sum of integers is kept as a decimal, which cannot overflow in the host.
void sharing_admit(Sharing *sharing, Sharer guest) {
    enum { INTEGER_DIGITS = 20 };
    Program *program = sharing->rewriting->program;
    Aggregate *host = sharing->host.aggregate;
    FOR_EACH(given, guest.aggregate->folds) {
        Fold fold = *given;
        Builder builder = {.program = program, .span = fold.span, .scope = &host->scope};
        if (fold.kind == FOLD_SUM && type_is_integer(fold.argument->type) && !sharing_has_fold(sharing, &fold))
            fold.argument = build_convert(&builder, fold.argument, type_decimal(program->types, INTEGER_DIGITS, 0));
        VECTOR_PUSH(program->arena, &guest.folds, find_fold(host, &fold));
        if (sharing_has_fold(sharing, &fold)) continue;
        fold.result = build_declare_local(&builder, fold.result->name, fold_result_type(program->types, &fold));
        VECTOR_PUSH(program->arena, &host->folds, fold);
    }
    VECTOR_PUSH(program->arena, &sharing->guests, guest);
}

// The host's own row, and then every fold.
static const Expression *shared_yield(Program *program, const Aggregate *host) {
    Builder builder = {.program = program, .span = host->yield->span};
    FieldList fields = {0};
    ExpressionList values = {0};
    VECTOR_PUSH(program->arena, &fields, (Field){.name = "own", .type = host->yield->type});
    VECTOR_PUSH(program->arena, &values, host->yield);
    FOR_EACH(fold, host->folds) {
        const char *name = arena_format(program->arena, "fold%u", fields.count);
        VECTOR_PUSH(program->arena, &fields, (Field){.name = name, .type = fold->result->type});
        VECTOR_PUSH(program->arena, &values, build_local(&builder, fold->result));
    }
    return build_compose(&builder, type_record(program->types, fields.items, fields.count), values.items, values.count);
}

// Gives a sum that was kept as a decimal its own type, or fails as the fold would have.
static const Expression *build_narrowing(Builder *builder, const Expression *sum, const Type *type) {
    bool optional = type->kind == TYPE_OPTIONAL;
    const Expression *whole = optional ? build_unary(builder, EXPRESSION_UNWRAP, sum) : sum;
    const Expression *narrow = build_convert(builder, whole, optional ? type->element : type);
    const Expression *overflows =
        build_unary(builder, EXPRESSION_NOT,
                    build_unary(builder, EXPRESSION_PRESENT, build_unary(builder, EXPRESSION_TRY, narrow)));
    if (optional) {
        const Expression *present = build_unary(builder, EXPRESSION_PRESENT, sum);
        const Expression *parts[] = {present, build_unary(builder, EXPRESSION_SOME, narrow), build_zero(builder, type)};
        narrow = build_operation(builder, EXPRESSION_SELECT, parts, COUNT_OF(parts));
        overflows = build_binary(builder, EXPRESSION_AND, present, overflows);
    }
    Statement check = {.kind = STATEMENT_IF, .value = overflows};
    Builder inner = *builder;
    inner.block = &check.body;
    build_statement(&inner,
                    (Statement){.kind = STATEMENT_FAIL, .value = build_text(builder, text_of(REASON_OVERFLOW))});
    build_statement(builder, check);
    return narrow;
}

static const Function *picking_handler(Program *program, const Aggregate *written, const Sharer *sharer,
                                       const Type *shared, bool is_host) {
    Function *handler = ARENA_NEW(program->arena, Function);
    *handler = (Function){.name = "rows",
                          .span = written->yield->span,
                          .parameter_count = 1,
                          .result = &type_void,
                          .scope = scope_with_row(program->arena, written->scope, shared)};
    Builder builder = {.program = program, .span = handler->span, .scope = &handler->scope, .block = &handler->body};
    const Expression *row = build_local(&builder, handler->scope.items[0]);
    for (uint32_t i = 0; i < sharer->folds.count; i++) {
        const Local *result = written->folds.items[i].result;
        builder.span = written->folds.items[i].span;
        const Expression *value = build_field(&builder, row, 1 + sharer->folds.items[i]);
        if (value->type != result->type) value = build_narrowing(&builder, value, result->type);
        build_statement(&builder, (Statement){.kind = STATEMENT_DECLARE, .local = result, .value = value});
    }
    build_statement(&builder, (Statement){.kind = STATEMENT_EMIT,
                                          .value = is_host ? build_field(&builder, row, 0) : written->yield});
    return handler;
}

// It is frozen, since it is too slight to be worth replicas.
static Operator picker_for(Sharing *sharing, const Sharer *sharer, uint32_t shared) {
    Program *program = sharing->rewriting->program;
    Operator node = *rewriting_operator(sharing->rewriting, sharer->node);
    const Type *type = program->queues.items[shared].type;
    Function *marks = ARENA_NEW(program->arena, Function);
    *marks = (Function){.name = "rows", .span = node.span, .result = &type_void};
    build_statement(&(Builder){.program = program, .span = node.span, .block = &marks->body},
                    (Statement){.kind = STATEMENT_PUNCTUATE});
    Definition definition = {.name = "Pick", .span = node.span};
    const Function *rows = picking_handler(program, node.aggregate, sharer, type, sharer == &sharing->host);
    VECTOR_PUSH(program->arena, &definition.inputs,
                (Port){.name = "rows", .type = type, .on_row = rows, .on_punctuation = marks});
    VECTOR_PUSH(program->arena, &definition.outputs, (Port){.name = "out", .type = node.aggregate->yield->type});
    Operator picker = {.kind = OPERATOR_CODE,
                       .span = node.span,
                       .outputs = node.outputs,
                       .definition = rewriting_define(sharing->rewriting, definition)};
    VECTOR_PUSH(program->arena, &picker.inputs, shared);
    VECTOR_PUSH(program->arena, &picker.annotations, (Annotation){.name = "Frozen", .span = node.span});
    picker.annotations =
        annotations_named(program->arena, picker.annotations, operator_name(program, &node), node.span);
    return picker;
}

static bool is_read(const Program *program, uint32_t queue) {
    FOR_EACH(node, program->operators) {
        FOR_EACH(input, node->inputs)
            if (*input == queue) return true;
    }
    return false;
}

// Those that still have other readers stay.
static void remove_projections(Rewriting *rewriting, const Sharer *sharer) {
    FOR_EACH(projection, sharer->derivation.projections) {
        if (!is_read(rewriting->program, rewriting_operator(rewriting, *projection)->outputs.items[0]))
            rewriting_remove(rewriting, *projection);
    }
}

void sharing_finish(Sharing *sharing) {
    if (!sharing->guests.count) return;
    Rewriting *rewriting = sharing->rewriting;
    Program *program = rewriting->program;
    const Sharer *host = &sharing->host;
    host->aggregate->yield = shared_yield(program, host->aggregate);
    uint32_t shared = program_add_queue(program, "shared", host->aggregate->yield->type);
    FOR_EACH(guest, sharing->guests) {
        Operator picker = picker_for(sharing, guest, shared);
        *rewriting_operator(rewriting, guest->node) = picker;
        remove_projections(rewriting, guest);
    }
    Operator picker = picker_for(sharing, host, shared);
    rewriting_add(rewriting, picker,
                  (Role){.node = host->node, .part = 1, .before = host->node + 1, .peer = host->node});

    Operator *node = rewriting_operator(rewriting, host->node);
    Annotation count = {.name = "Shared", .span = node->span};
    VECTOR_PUSH(program->arena, &count.arguments, arena_format(program->arena, "%u", sharing->guests.count + 1));
    AnnotationList annotations = {0};
    VECTOR_PUSH(program->arena, &annotations, count);
    node->annotations = annotations_named(program->arena, annotations, operator_name(program, node), node->span);
    node->aggregate = host->aggregate;
    node->outputs = (IndexList){0};
    VECTOR_PUSH(program->arena, &node->outputs, shared);
    rewriting_connect(rewriting, (Reader){host->node, 0}, host->derivation.queue);
    remove_projections(rewriting, host);
}
