#include "il/remake.h"

static ExpressionList remake_list(const Remaker *remaker, ExpressionList list) {
    ExpressionList remade = list;
    for (uint32_t i = 0; i < list.count; i++) {
        const Expression *item = remake_expression(remaker, list.items[i]);
        if (item == list.items[i]) continue;
        if (remade.items == list.items) {
            remade.items = arena_copy(remaker->arena, (const void *)list.items, list.count * sizeof *list.items);
            remade.capacity = list.count;
        }
        remade.items[i] = item;
    }
    return remade;
}

const Expression *remake_expression(const Remaker *remaker, const Expression *expression) {
    if (!expression || !remaker->replace) return expression;
    const Expression *replacement = remaker->replace(expression, remaker->data);
    if (replacement) return replacement;
    ExpressionList operands = remake_list(remaker, expression->operands);
    if (operands.items == expression->operands.items) return expression;
    Expression *copy = arena_copy(remaker->arena, expression, sizeof *copy);
    copy->operands = operands;
    return copy;
}

StatementList remake_statements(const Remaker *remaker, StatementList statements) {
    StatementList remade = {0};
    FOR_EACH(statement, statements) {
        Statement *copy = arena_copy(remaker->arena, *statement, sizeof *copy);
        copy->value = remake_expression(remaker, copy->value);
        copy->place = remake_expression(remaker, copy->place);
        copy->body = remake_statements(remaker, copy->body);
        copy->otherwise = remake_statements(remaker, copy->otherwise);
        if (remaker->adjust) remaker->adjust(copy, remaker->data);
        VECTOR_PUSH(remaker->arena, &remade, copy);
    }
    return remade;
}

Scope scope_copy(Arena *arena, Scope scope) {
    Scope copy = {0};
    FOR_EACH(local, scope) VECTOR_PUSH(arena, &copy, *local);
    return copy;
}

Function *remake_function(const Remaker *remaker, const Function *function) {
    if (!function) return NULL;
    Function *copy = arena_copy(remaker->arena, function, sizeof *copy);
    copy->scope = scope_copy(remaker->arena, function->scope);
    copy->body = remake_statements(remaker, function->body);
    return copy;
}

Definition remake_definition(const Remaker *remaker, const Definition *definition) {
    Definition copy = {.name = definition->name,
                       .span = definition->span,
                       .variables = definition->variables,
                       .on_start = remake_function(remaker, definition->on_start),
                       .on_clock = remake_function(remaker, definition->on_clock),
                       .on_work = remake_function(remaker, definition->on_work),
                       .on_end = remake_function(remaker, definition->on_end)};
    FOR_EACH(original, definition->inputs) {
        Port port = *original;
        port.on_row = remake_function(remaker, port.on_row);
        port.on_punctuation = remake_function(remaker, port.on_punctuation);
        port.on_progress = remake_function(remaker, port.on_progress);
        VECTOR_PUSH(remaker->arena, &copy.inputs, port);
    }
    FOR_EACH(port, definition->outputs) VECTOR_PUSH(remaker->arena, &copy.outputs, *port);
    return copy;
}

static void remake_window(const Remaker *remaker, Window *window) {
    window->size.measure = remake_expression(remaker, window->size.measure);
    window->size.end = remake_expression(remaker, window->size.end);
    window->slide.measure = remake_expression(remaker, window->slide.measure);
}

static Fold remake_fold(const Remaker *remaker, const Fold *fold) {
    Fold copy = *fold;
    copy.argument = remake_expression(remaker, fold->argument);
    copy.filter = remake_expression(remaker, fold->filter);
    copy.order = (SortKeyList){0};
    FOR_EACH(key, fold->order)
        VECTOR_PUSH(remaker->arena, &copy.order, (SortKey){remake_expression(remaker, key->value), key->descending});
    return copy;
}

Aggregate *remake_aggregate(const Remaker *remaker, const Aggregate *aggregate) {
    Aggregate *copy = ARENA_NEW(remaker->arena, Aggregate);
    *copy = *aggregate;
    copy->scope = scope_copy(remaker->arena, aggregate->scope);
    remake_window(remaker, &copy->window);
    copy->keys = remake_list(remaker, aggregate->keys);
    copy->folds.items = NULL;
    copy->folds.count = copy->folds.capacity = 0;
    FOR_EACH(fold, aggregate->folds) VECTOR_PUSH(remaker->arena, &copy->folds, remake_fold(remaker, fold));
    copy->yield = remake_expression(remaker, aggregate->yield);
    return copy;
}

Join *remake_join(const Remaker *remaker, const Join *join) {
    Join *copy = arena_copy(remaker->arena, join, sizeof *copy);
    copy->scope = scope_copy(remaker->arena, join->scope);
    for (JoinSide *side = copy->sides; side < copy->sides + 2; side++) {
        remake_window(remaker, &side->window);
        side->keys = remake_list(remaker, side->keys);
        side->matched = remake_expression(remaker, side->matched);
        side->unmatched = remake_expression(remaker, side->unmatched);
    }
    copy->condition = remake_expression(remaker, join->condition);
    copy->yield = remake_expression(remaker, join->yield);
    return copy;
}

// What stands for a local, and the same for those further out.
typedef struct Binding {
    Builder *builder;
    const Local *local;
    const Expression *value;
    const struct Binding *outer;
} Binding;

static const Expression *move_one(const Expression *expression, void *data);

static const Expression *move_under(Binding binding, const Expression *expression) {
    return remake_expression(
        &(Remaker){.arena = binding.builder->program->arena, .replace = move_one, .data = &binding}, expression);
}

static const Expression *move_one(const Expression *expression, void *data) {
    const Binding *binding = data;
    Builder *builder = binding->builder;
    if (expression->kind == EXPRESSION_LOCAL) {
        while (binding->outer && binding->local != expression->local) binding = binding->outer;
        return binding->value;
    }
    const Expression *const *operands = expression->operands.items;
    if (expression->kind == EXPRESSION_FIELD && operands[0]->kind == EXPRESSION_LOCAL) {
        const Expression *record = move_one(operands[0], data);
        return record->kind == EXPRESSION_COMPOSE ? record->operands.items[expression->index] : NULL;
    }
    if (expression->kind != EXPRESSION_LET) return NULL;
    const Local *fresh = build_declare_local(builder, expression->local->name, expression->local->type);
    const Expression *value = move_under(*binding, operands[0]);
    Binding inner = {builder, expression->local, build_local(builder, fresh), binding};
    return build_let(builder, fresh, value, move_under(inner, operands[1]));
}

const Expression *expression_moved(Builder *builder, const Expression *expression, const Local *row,
                                   const Expression *value) {
    return move_under((Binding){builder, row, value, NULL}, expression);
}
