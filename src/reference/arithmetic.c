// Arithmetic. Integers of every width are worked out in 128 bits and then checked or wrapped. An f32 is worked out as
// an f64 and then rounded, which for these operations gives the very result of working in f32.
#include "reference/operations.h"

#include <math.h>

static double float_result(ExpressionKind kind, double left, double right) {
    switch (kind) {
    case EXPRESSION_NEGATE: return -left;
    case EXPRESSION_ABSOLUTE: return fabs(left);
    case EXPRESSION_ADD: return left + right;
    case EXPRESSION_SUBTRACT: return left - right;
    case EXPRESSION_MULTIPLY: return left * right;
    case EXPRESSION_DIVIDE: return left / right;
    default: return fmod(left, right);
    }
}

// For the operations that keep only the low bits. A shift's count has been checked.
static uint64_t wrapped_result(ExpressionKind kind, Int128 left, Int128 right) {
    uint64_t first = (uint64_t)left, second = (uint64_t)right;
    switch (kind) {
    case EXPRESSION_COMPLEMENT: return ~first;
    case EXPRESSION_ADD_WRAPPING: return first + second;
    case EXPRESSION_SUBTRACT_WRAPPING: return first - second;
    case EXPRESSION_MULTIPLY_WRAPPING: return first * second;
    case EXPRESSION_BIT_AND: return first & second;
    case EXPRESSION_BIT_OR: return first | second;
    case EXPRESSION_BIT_XOR: return first ^ second;
    case EXPRESSION_SHIFT_LEFT: return first << second;
    case EXPRESSION_SHIFT_RIGHT: return (uint64_t)(left >> second);
    default: return first;
    }
}

static bool integer_result(Context *context, ExpressionKind kind, const Type *type, Int128 left, Int128 right,
                           Int128 *result) {
    bool overflowed = false;
    switch (kind) {
    case EXPRESSION_NEGATE: *result = -left; break;
    case EXPRESSION_ABSOLUTE: *result = left < 0 ? -left : left; break;
    case EXPRESSION_ADD: overflowed = __builtin_add_overflow(left, right, result); break;
    case EXPRESSION_SUBTRACT: overflowed = __builtin_sub_overflow(left, right, result); break;
    case EXPRESSION_MULTIPLY: overflowed = __builtin_mul_overflow(left, right, result); break;
    case EXPRESSION_DIVIDE:
    case EXPRESSION_REMAINDER:
        if (right == 0) return context_fail(context, REASON_DIVISION);
        *result = kind == EXPRESSION_DIVIDE ? left / right : left % right;
        break;
    default:
        if ((kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT) && (right < 0 || right >= type->size * 8))
            return context_fail(context, REASON_SHIFT);
        *result = wrapped_result(kind, left, right);
        return true;
    }
    return (!overflowed && integer_fits(type, *result)) || context_fail(context, REASON_OVERFLOW);
}

bool operate_on_numbers(Context *context, const Expression *expression, const void *const *operands, void *result) {
    // With one operand, it is both.
    uint32_t last = expression->operands.count - 1;
    const Type *type = expression->type;
    if (type->kind == TYPE_FLOAT) {
        double left = float_load(type, operands[0]), right = float_load(type, operands[last]);
        float_store(type, result, float_result(expression->kind, left, right));
        return true;
    }
    Int128 left = integer_load(expression->operands.items[0]->type, operands[0]);
    Int128 right = integer_load(expression->operands.items[last]->type, operands[last]), number = 0;
    if (!integer_result(context, expression->kind, type, left, right, &number)) return false;
    integer_store(type, result, number);
    return true;
}
