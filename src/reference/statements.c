// Runs statements and the functions made of them.
#include "reference/operations.h"

#include <string.h>

typedef enum Flow { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN, FLOW_FAILED } Flow;

static Flow run_block(Frame *frame, StatementList block);

// The expression's value in a temporary, out of the reach of any change to a place. NULL on failure.
static void *evaluate_copy(Frame *frame, const Expression *expression) {
    const void *value = evaluate(frame, expression);
    if (!value) return NULL;
    return store(frame->interpreter, expression->type, temporary(frame->interpreter, expression->type->size), value);
}

// A place, with its indexes evaluated.
typedef struct Path {
    const Expression *place;
    const struct Path *whole; // NULL at the root.
    const void *index;
} Path;

static const Path *evaluate_path(Frame *frame, const Expression *place) {
    Path *path = temporary(frame->interpreter, sizeof *path);
    path->place = place;
    if (place->operands.count == 0) return path;
    path->whole = evaluate_path(frame, place->operands.items[0]);
    if (!path->whole) return NULL;
    if (place->kind == EXPRESSION_FIELD) return path;
    path->index = evaluate_copy(frame, place->operands.items[1]);
    return path->index ? path : NULL;
}

void *root_for_changing(Frame *frame, const Expression *root) {
    if (root->kind == EXPRESSION_VARIABLE) return actor_variable(frame->actor, root->index);
    Binding *local = &frame->locals[root->local->index];
    if (local->borrowed && root->type->holds_container)
        value_relocate(frame->interpreter->context.arena, root->type, local->value);
    local->borrowed = false;
    return local->value;
}

static void *map_value_for_changing(Context *context, const Type *type, Map *map, const void *key) {
    if (map->count < CONTAINER_ITEMS_MAX || map_find(map, type, key))
        return map_place(context->arena, map, type, key, false);
    context_fail(context, REASON_TOO_LARGE);
    return NULL;
}

static void *walk(Frame *frame, const Path *path) {
    if (!path->whole) return root_for_changing(frame, path->place);
    void *whole = walk(frame, path->whole);
    if (!whole) return NULL;
    const Type *type = path->whole->place->type;
    if (!path->index) return record_field(type, whole, path->place->index);
    Context *context = &frame->interpreter->context;
    void *part = type->kind == TYPE_MAP ? map_value_for_changing(context, type, whole, path->index)
                                        : sequence_at(context, type, whole, *(const int64_t *)path->index);
    if (!part) interpreter_blame(frame->interpreter, path->place->span);
    return part;
}

static bool append(Interpreter *interpreter, const Statement *statement, List *list, const void *item) {
    const Type *element = statement->value->type;
    if (list->count == CONTAINER_ITEMS_MAX) return interpreter_fail(interpreter, statement->span, REASON_TOO_LARGE);
    list_reserve(interpreter->context.arena, list, element, list->count + 1);
    memcpy(list_item(*list, element, list->count++), item, element->size);
    return true;
}

static bool change_place(Frame *frame, const Statement *statement) {
    const void *value = evaluate_copy(frame, statement->value);
    const Path *path = value ? evaluate_path(frame, statement->place) : NULL;
    void *place = path ? walk(frame, path) : NULL;
    if (!place) return false;
    const Type *type = statement->place->type;
    switch (statement->kind) {
    case STATEMENT_APPEND: return append(frame->interpreter, statement, place, value);
    case STATEMENT_DROP: list_drop(place, type->element->size, *(const int64_t *)value); return true;
    case STATEMENT_TRUNCATE: list_truncate(place, *(const int64_t *)value); return true;
    case STATEMENT_REMOVE: map_remove(frame->interpreter->context.arena, place, type, value); return true;
    default: memcpy(place, value, type->size); return true;
    }
}

static Flow run_while(Frame *frame, const Statement *statement) {
    for (uint32_t mark = frame->interpreter->temporary_count;; frame->interpreter->temporary_count = mark) {
        if (!interpreter_take_turn(frame->interpreter, statement->span)) return FLOW_FAILED;
        const bool *holds = evaluate(frame, statement->value);
        Flow flow = !holds ? FLOW_FAILED : *holds ? run_block(frame, statement->body) : FLOW_BREAK;
        if (flow == FLOW_BREAK) return FLOW_NEXT;
        if (flow == FLOW_RETURN || flow == FLOW_FAILED) return flow;
    }
}

static Flow run_for(Frame *frame, const Statement *statement) {
    const void *sequence = evaluate_copy(frame, statement->value);
    if (!sequence) return FLOW_FAILED;
    List items = sequence_items(statement->value->type, sequence);
    for (uint32_t i = 0; i < items.count; i++) {
        frame->locals[statement->local->index] = (Binding){.value = list_item(items, statement->local->type, i)};
        Flow flow = run_block(frame, statement->body);
        if (flow == FLOW_BREAK) break;
        if (flow == FLOW_RETURN || flow == FLOW_FAILED) return flow;
    }
    return FLOW_NEXT;
}

static Flow run_try(Frame *frame, const Statement *statement) {
    Flow flow = run_block(frame, statement->body);
    return flow == FLOW_FAILED ? run_block(frame, statement->otherwise) : flow;
}

// For those that start by evaluating their value, and only look at it.
static Flow run_with_value(Frame *frame, const Statement *statement) {
    const void *value = evaluate(frame, statement->value);
    if (!value) return FLOW_FAILED;
    const Type *type = statement->value->type;
    switch (statement->kind) {
    case STATEMENT_DECLARE: store(frame->interpreter, type, frame->locals[statement->local->index].value, value); break;
    case STATEMENT_IF: return run_block(frame, *(const bool *)value ? statement->body : statement->otherwise);
    case STATEMENT_RETURN: memcpy(frame->result, value, type->size); return FLOW_RETURN;
    case STATEMENT_FAIL:
        context_fail_text(&frame->interpreter->context, *(const Text *)value);
        interpreter_blame(frame->interpreter, statement->span);
        return FLOW_FAILED;
    case STATEMENT_EMIT: actor_emit(frame->actor, statement->port, value, actor_weight(frame->actor)); break;
    case STATEMENT_INSERT: actor_emit(frame->actor, statement->port, value, 1); break;
    case STATEMENT_RETRACT: actor_emit(frame->actor, statement->port, value, -1); break;
    case STATEMENT_ADVANCE: actor_advance(frame->actor, statement->port, *(const int64_t *)value); break;
    case STATEMENT_WARN: actor_warn(frame->actor, *(const Text *)value); break;
    case STATEMENT_REJECT:
        context_fail_text(&frame->interpreter->context, *(const Text *)value);
        actor_reject(frame->actor);
        return FLOW_RETURN;
    default: break;
    }
    return FLOW_NEXT;
}

static Flow run_statement(Frame *frame, const Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_ASSIGN:
    case STATEMENT_APPEND:
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
    case STATEMENT_REMOVE: return change_place(frame, statement) ? FLOW_NEXT : FLOW_FAILED;
    case STATEMENT_WHILE: return run_while(frame, statement);
    case STATEMENT_FOR: return run_for(frame, statement);
    case STATEMENT_TRY: return run_try(frame, statement);
    case STATEMENT_BREAK: return FLOW_BREAK;
    case STATEMENT_CONTINUE: return FLOW_CONTINUE;
    case STATEMENT_PUNCTUATE: actor_emit(frame->actor, statement->port, NULL, 1); return FLOW_NEXT;
    case STATEMENT_LATE: actor_note_late(frame->actor); return FLOW_NEXT;
    case STATEMENT_HALT: actor_stop(frame->actor); return FLOW_NEXT;
    case STATEMENT_FAIL: return statement->value ? run_with_value(frame, statement) : FLOW_FAILED;
    case STATEMENT_RETURN: return statement->value ? run_with_value(frame, statement) : FLOW_RETURN;
    default: return run_with_value(frame, statement);
    }
}

// A local lasts as long as its block, and every other temporary as long as its statement.
static Flow run_block(Frame *frame, StatementList block) {
    Interpreter *interpreter = frame->interpreter;
    uint32_t block_mark = interpreter->temporary_count;
    Flow flow = FLOW_NEXT;
    for (uint32_t i = 0; flow == FLOW_NEXT && i < block.count; i++) {
        const Statement *statement = block.items[i];
        if (statement->kind == STATEMENT_DECLARE)
            frame->locals[statement->local->index] =
                (Binding){.value = temporary(interpreter, statement->local->type->size)};
        uint32_t statement_mark = interpreter->temporary_count;
        flow = run_statement(frame, statement);
        interpreter->temporary_count = statement_mark;
    }
    interpreter->temporary_count = block_mark;
    return flow;
}

bool run_statements(Frame *frame, StatementList statements) { return run_block(frame, statements) != FLOW_FAILED; }

bool run_function(Interpreter *interpreter, const Function *function, Actor *actor, const void *const *arguments,
                  void *result) {
    uint32_t mark = interpreter->temporary_count;
    Frame frame = frame_create(interpreter, function->scope);
    frame.actor = actor;
    frame.result = result;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        size_t size = function->scope.items[i]->type->size;
        frame.locals[i] = (Binding){memcpy(temporary(interpreter, size), arguments[i], size), true};
    }
    uint32_t last = function->parameter_count - 1;
    if (function->inout) frame.locals[last] = (Binding){.value = (void *)arguments[last]};
    Flow flow = run_block(&frame, function->body);
    interpreter->temporary_count = mark;
    return flow != FLOW_FAILED;
}
