// Evaluates expressions: their order, their frames, and those whose value is a part of another.
#include "reference/operations.h"
#include "runtime/thread.h"

#include <string.h>

// The interpreter's own frames are larger than compiled ones, so calls from deep within long expressions could use up
// the thread's stack before CALL_DEPTH_MAX.
#define STACK_USED_MAX (THREAD_STACK_BYTES / 4 * 3)

// Passes on a value that the expression itself found, or failed to.
static const void *found(Frame *frame, const Expression *expression, const void *value) {
    if (!value) interpreter_blame(frame->interpreter, expression->span);
    return value;
}

static const void *failed(Frame *frame, const Expression *expression, const char *reason) {
    interpreter_fail(frame->interpreter, expression->span, reason);
    return NULL;
}

static const void *integer(Frame *frame, int64_t number) {
    return memcpy(temporary(frame->interpreter, sizeof number), &number, sizeof number);
}

static const void *call(Frame *frame, const Expression *site, const Function *function, const void *const *arguments) {
    Interpreter *interpreter = frame->interpreter;
    if (interpreter->context.call_depth == CALL_DEPTH_MAX ||
        interpreter->stack_start > (uintptr_t)__builtin_frame_address(0) + STACK_USED_MAX)
        return failed(frame, site, REASON_CALL_DEPTH);
    if (!interpreter_take_turn(interpreter, site->span)) return NULL;
    void *result = temporary(interpreter, function->result->size);
    interpreter->context.call_depth++;
    bool succeeded = run_function(interpreter, function, NULL, arguments, result);
    interpreter->context.call_depth--;
    return succeeded ? result : NULL;
}

// The other arguments may be parts of the lent local, so they become copies.
static const void *call_lending(Frame *frame, const Expression *site, const void **arguments) {
    Interpreter *interpreter = frame->interpreter;
    uint32_t last = site->operands.count - 1;
    for (uint32_t i = 0; i < last; i++) {
        const Type *type = site->operands.items[i]->type;
        arguments[i] = store(interpreter, type, temporary(interpreter, type->size), arguments[i]);
    }
    arguments[last] = root_for_changing(frame, expression_lent(site));
    return call(frame, site, site->function, arguments);
}

static const void *apply(Frame *frame, const Expression *expression, const void *const *operands) {
    const Closure *closure = operands[0];
    if (!closure->environment_type) return failed(frame, expression, REASON_UNSET_CLOSURE);
    const Function *function = closure->function;
    uint32_t bound = closure->environment_type->count;
    const void **arguments = temporary(frame->interpreter, function->parameter_count * sizeof *arguments);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        arguments[i] =
            i < bound ? record_field(closure->environment_type, closure->environment, i) : operands[1 + i - bound];
    return call(frame, expression, function, arguments);
}

void *evaluate_tuple(Frame *frame, ExpressionList expressions, const Type *type) {
    void *tuple = arena_zeroed(frame->interpreter->context.arena, type->size);
    for (uint32_t i = 0; i < expressions.count; i++) {
        const void *value = evaluate(frame, expressions.items[i]);
        if (!value) return NULL;
        store(frame->interpreter, type->fields[i].type, record_field(type, tuple, i), value);
    }
    return tuple;
}

static const void *bind(Frame *frame, const Expression *expression) {
    Closure *closure = temporary(frame->interpreter, sizeof *closure);
    closure->function = expression->function;
    closure->environment_type = tuple_type(frame->interpreter, expression->operands);
    closure->environment = evaluate_tuple(frame, expression->operands, closure->environment_type);
    return closure->environment ? closure : NULL;
}

static const void *attempt(Frame *frame, const Expression *expression) {
    const Type *type = expression->type;
    void *optional = temporary(frame->interpreter, type->size);
    const void *value = evaluate(frame, expression->operands.items[0]);
    if (value) optional_set_present(type, memcpy(optional, value, type->element->size), true);
    return optional;
}

// For those whose first operand decides what is evaluated next.
static const void *choose(Frame *frame, const Expression *expression) {
    const Expression *const *operands = expression->operands.items;
    const void *first = evaluate(frame, operands[0]);
    if (!first) return NULL;
    switch (expression->kind) {
    case EXPRESSION_AND: return *(const bool *)first ? evaluate(frame, operands[1]) : first;
    case EXPRESSION_OR: return *(const bool *)first ? first : evaluate(frame, operands[1]);
    case EXPRESSION_SELECT: return evaluate(frame, operands[*(const bool *)first ? 1 : 2]);
    default:
        frame->locals[expression->local->index] = (Binding){(void *)first, true};
        return evaluate(frame, operands[1]);
    }
}

// For those whose value is a part of their first operand.
static const void *part(Frame *frame, const Expression *expression, const void *const *operands) {
    const Type *whole = expression->operands.items[0]->type;
    if (expression->kind == EXPRESSION_FIELD) return record_field(whole, operands[0], expression->index);
    if (expression->kind == EXPRESSION_UNWRAP)
        return optional_present(whole, operands[0]) ? operands[0] : failed(frame, expression, REASON_ABSENT);
    if (whole->kind == TYPE_MAP) {
        const void *entry = map_find(operands[0], whole, operands[1]);
        return entry ? entry_value(whole, entry) : failed(frame, expression, REASON_NO_KEY);
    }
    int64_t index = *(const int64_t *)operands[1];
    return found(frame, expression, sequence_at(&frame->interpreter->context, whole, operands[0], index));
}

static const void *compute(Frame *frame, const Expression *expression, const void *const *operands) {
    void *result = temporary(frame->interpreter, expression->type->size);
    return found(frame, expression,
                 operate(&frame->interpreter->context, expression, operands, result) ? result : NULL);
}

// For those that evaluate all their operands first.
static const void *evaluate_strictly(Frame *frame, const Expression *expression) {
    const void **operands = temporary(frame->interpreter, expression->operands.count * sizeof *operands);
    for (uint32_t i = 0; i < expression->operands.count; i++) {
        operands[i] = evaluate(frame, expression->operands.items[i]);
        if (!operands[i]) return NULL;
    }
    switch (expression->kind) {
    case EXPRESSION_FIELD:
    case EXPRESSION_UNWRAP:
    case EXPRESSION_INDEX: return part(frame, expression, operands);
    case EXPRESSION_CALL:
        return expression_lent(expression) ? call_lending(frame, expression, operands)
                                           : call(frame, expression, expression->function, operands);
    case EXPRESSION_APPLY: return apply(frame, expression, operands);
    case EXPRESSION_PEEK:
        return found(frame, expression, actor_peek(frame->actor, expression->index, *(const int64_t *)operands[0]));
    default: return compute(frame, expression, operands);
    }
}

const void *evaluate(Frame *frame, const Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_LOCAL: return frame->locals[expression->local->index].value;
    case EXPRESSION_VARIABLE: return actor_variable(frame->actor, expression->index);
    case EXPRESSION_WEIGHT: return integer(frame, actor_weight(frame->actor));
    case EXPRESSION_FIRING: return integer(frame, actor_firing(frame->actor));
    case EXPRESSION_POP: return found(frame, expression, actor_pop(frame->actor, expression->index));
    case EXPRESSION_BIND: return bind(frame, expression);
    case EXPRESSION_TRY: return attempt(frame, expression);
    case EXPRESSION_LET:
    case EXPRESSION_AND:
    case EXPRESSION_OR:
    case EXPRESSION_SELECT: return choose(frame, expression);
    default: return evaluate_strictly(frame, expression);
    }
}
