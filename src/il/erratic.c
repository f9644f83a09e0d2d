#include "il/erratic.h"

void erratic_visit(const Expression *expression, void *data) {
    ErraticSearch *search = data;
    // Counting leftover rows is an effect, but one that only adds up.
    if (expression->kind == EXPRESSION_BUILTIN && expression->builtin != BUILTIN_ID_leave_rows)
        search->erratic |= builtin_effect(expression->builtin) == EFFECT_CLOCK;
    if (expression->kind != EXPRESSION_CALL && expression->kind != EXPRESSION_BIND) return;
    FOR_EACH(function, search->reached) {
        if (*function == expression->function) return;
    }
    VECTOR_PUSH(search->arena, &search->reached, expression->function);
}

bool erratic_answer(ErraticSearch *search) {
    for (uint32_t i = 0; i < search->reached.count; i++)
        statements_walk(search->reached.items[i]->body, NULL, erratic_visit, search);
    return search->erratic;
}

bool expression_is_erratic(Arena *arena, const Expression *expression) {
    ErraticSearch search = {.arena = arena};
    expression_walk(expression, erratic_visit, &search);
    return erratic_answer(&search);
}
