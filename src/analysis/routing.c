// The body must consist of these two forms:
//     emit out <- pop(in);
//     let i = 0; while i < n { emit out <- pop(in); i = i + 1; }
#include "analysis/routing.h"

static bool is_move(const Statement *statement) {
    return statement->kind == STATEMENT_EMIT && statement->value->kind == EXPRESSION_POP;
}

// The n of `local OPERATION n`, or zero.
static Int128 literal_beside(const Expression *expression, const Local *local) {
    const Expression *const *operands = expression->operands.items;
    bool fits = expression->operands.count == 2 && operands[0]->kind == EXPRESSION_LOCAL &&
                operands[0]->local == local && operands[1]->kind == EXPRESSION_INTEGER;
    return fits ? operands[1]->integer : 0;
}

static bool steps_by_one(const Statement *statement, const Local *counter) {
    if (statement->kind != STATEMENT_ASSIGN || statement->place->kind != EXPRESSION_LOCAL ||
        statement->place->local != counter)
        return false;
    ExpressionKind kind = statement->value->kind;
    return (kind == EXPRESSION_ADD || kind == EXPRESSION_ADD_WRAPPING) &&
           literal_beside(statement->value, counter) == 1;
}

// Zero unless the two statements are the second form.
static Int128 moves_in_loop(const Statement *start, const Statement *loop) {
    bool counts = start->kind == STATEMENT_DECLARE && start->value->kind == EXPRESSION_INTEGER &&
                  start->value->integer == 0 && loop->kind == STATEMENT_WHILE && loop->value->kind == EXPRESSION_LESS &&
                  loop->body.count == 2 && is_move(loop->body.items[0]) &&
                  steps_by_one(loop->body.items[1], start->local);
    return counts ? literal_beside(loop->value, start->local) : 0;
}

MoveList moves_of(Arena *arena, const Definition *definition) {
    StatementList body = definition->on_work->body;
    uint32_t *popped = ARENA_ARRAY(arena, uint32_t, definition->inputs.count);
    uint32_t *pushed = ARENA_ARRAY(arena, uint32_t, definition->outputs.count);
    MoveList moves = {0};
    for (uint32_t i = 0; i < body.count; i++) {
        Int128 count = 1;
        if (!is_move(body.items[i])) count = ++i < body.count ? moves_in_loop(body.items[i - 1], body.items[i]) : 0;
        if (count <= 0) return (MoveList){0};
        const Statement *emit = is_move(body.items[i]) ? body.items[i] : body.items[i]->body.items[0];
        uint32_t input = emit->value->index, output = emit->port;
        if (popped[input] + count > definition->inputs.items[input].pop ||
            pushed[output] + count > definition->outputs.items[output].push)
            return (MoveList){0};
        VECTOR_PUSH(arena, &moves, (Move){input, popped[input], output, pushed[output], (uint32_t)count});
        popped[input] += (uint32_t)count;
        pushed[output] += (uint32_t)count;
    }
    for (uint32_t i = 0; i < definition->inputs.count; i++)
        if (popped[i] != definition->inputs.items[i].pop) return (MoveList){0};
    for (uint32_t i = 0; i < definition->outputs.count; i++)
        if (pushed[i] != definition->outputs.items[i].push) return (MoveList){0};
    return moves;
}
