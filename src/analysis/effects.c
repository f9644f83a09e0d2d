#include "analysis/effects.h"

typedef struct Walk {
    ExpressionVisitor visit;
    void *data;
} Walk;

static void walk_one(const Walk *walk, const Expression *expression) {
    if (expression) expression_walk(expression, walk->visit, walk->data);
}

static void walk_list(const Walk *walk, ExpressionList list) {
    FOR_EACH(expression, list) walk_one(walk, *expression);
}

static void walk_window(const Walk *walk, const Window *window, ExpressionList keys) {
    walk_list(walk, keys);
    walk_one(walk, window->size.measure);
    walk_one(walk, window->size.end);
    walk_one(walk, window->slide.measure);
}

static void walk_handler(const Function *handler, void *data) {
    const Walk *walk = data;
    statements_walk(handler->body, NULL, walk->visit, walk->data);
}

static void walk_join(const Walk *walk, const Join *join) {
    for (const JoinSide *side = join->sides; side < join->sides + 2; side++) {
        walk_window(walk, &side->window, side->keys);
        walk_one(walk, side->unmatched);
        walk_one(walk, side->matched);
    }
    walk_one(walk, join->condition);
    walk_one(walk, join->yield);
}

void definition_each_handler(const Definition *definition, void (*visit)(const Function *handler, void *data),
                             void *data) {
    const Function *events[] = {definition->on_start, definition->on_clock, definition->on_work, definition->on_end};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (events[i]) visit(events[i], data);
    FOR_EACH(port, definition->inputs) {
        if (port->on_row) visit(port->on_row, data);
        if (port->on_punctuation) visit(port->on_punctuation, data);
        if (port->on_progress) visit(port->on_progress, data);
    }
}

void operator_walk(const Operator *node, ExpressionVisitor visit, void *data) {
    Walk walk = {visit, data};
    switch (node->kind) {
    case OPERATOR_CODE: definition_each_handler(node->definition, walk_handler, &walk); break;
    case OPERATOR_AGGREGATE:
        walk_window(&walk, &node->aggregate->window, node->aggregate->keys);
        FOR_EACH(fold, node->aggregate->folds) {
            walk_one(&walk, fold->filter);
            walk_one(&walk, fold->argument);
            FOR_EACH(key, fold->order) walk_one(&walk, key->value);
        }
        walk_one(&walk, node->aggregate->yield);
        break;
    case OPERATOR_SORT:
        walk_window(&walk, &node->sort->window, node->sort->keys);
        FOR_EACH(key, node->sort->order) walk_one(&walk, key->value);
        break;
    case OPERATOR_JOIN: walk_join(&walk, node->join); break;
    case OPERATOR_SPLIT_KEYS:
    case OPERATOR_MARK: walk_window(&walk, &(Window){.size = node->router->policy}, node->router->keys); break;
    default: break;
    }
}

bool operator_is_erratic(const Program *program, const Operator *node) {
    ErraticSearch search = {.arena = program->arena};
    operator_walk(node, erratic_visit, &search);
    FOR_EACH(index, node->variables)
        walk_one(&(Walk){erratic_visit, &search}, program->variables.items[*index].initial);
    return erratic_answer(&search);
}

bool expression_only_copies(const Expression *expression) {
    if (expression->kind == EXPRESSION_LOCAL) return expression->local->index == 0;
    FOR_EACH(operand, expression->operands) {
        if (!expression_only_copies(*operand)) return false;
    }
    return expression->kind == EXPRESSION_FIELD || expression->kind == EXPRESSION_COMPOSE;
}

static void note_heavy_expression(const Expression *expression, void *heavy) {
    ExpressionKind kind = expression->kind;
    bool moves = kind == EXPRESSION_FIELD || kind == EXPRESSION_COMPOSE || kind == EXPRESSION_SOME ||
                 kind == EXPRESSION_PRESENT || kind == EXPRESSION_UNWRAP;
    *(bool *)heavy |= kind == EXPRESSION_CALL || kind == EXPRESSION_BUILTIN;
    FOR_EACH(operand, expression->operands)
        *(bool *)heavy |= !moves && !((*operand)->type->flat && expression->type->flat);
}

static void note_loop(const Statement *statement, void *heavy) {
    *(bool *)heavy |= statement->kind == STATEMENT_WHILE || statement->kind == STATEMENT_FOR;
}

static void note_heavy_handler(const Function *handler, void *heavy) {
    statements_walk(handler->body, note_loop, note_heavy_expression, heavy);
}

bool operator_is_light(const Operator *node) {
    bool heavy = node->kind != OPERATOR_CODE;
    if (!heavy) definition_each_handler(node->definition, note_heavy_handler, &heavy);
    return !heavy;
}
