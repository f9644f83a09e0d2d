#include "analysis/ranges.h"

#include "runtime/decimal.h"
#include "runtime/scalars.h"

static Bounds type_bounds(const Type *type) {
    Int128 values = type->kind == TYPE_DECIMAL ? 0 : (Int128)1 << (type->kind == TYPE_BOOL ? 1 : 8 * type->size);
    switch (type->kind) {
    case TYPE_DECIMAL: return (Bounds){1 - power_of_ten(type->precision), power_of_ten(type->precision) - 1};
    case TYPE_BOOL:
    case TYPE_UNSIGNED: return (Bounds){0, values - 1};
    default: return (Bounds){-values / 2, values / 2 - 1};
    }
}

static bool is_exact(const Type *type) {
    return type_is_scalar(type) && type->kind != TYPE_FLOAT && !type_is_textual(type);
}

static bool holds(Bounds bounds, Int128 number) { return bounds.least <= number && number <= bounds.greatest; }

static bool combine(ExpressionKind kind, Int128 left, Int128 right, Int128 *result) {
    switch (kind) {
    case EXPRESSION_ADD: return !__builtin_add_overflow(left, right, result);
    case EXPRESSION_SUBTRACT: return !__builtin_sub_overflow(left, right, result);
    case EXPRESSION_MULTIPLY: return !__builtin_mul_overflow(left, right, result);
    default: *result = left / right; return true;
    }
}

// These four operations are at their extremes where both operands are.
static bool combine_corners(ExpressionKind kind, Bounds left, Bounds right, Bounds *result) {
    for (int corner = 0; corner < 4; corner++) {
        Int128 value = 0;
        if (!combine(kind, corner & 1 ? left.least : left.greatest, corner & 2 ? right.least : right.greatest, &value))
            return false;
        if (!corner || value < result->least) result->least = value;
        if (!corner || value > result->greatest) result->greatest = value;
    }
    return true;
}

static Int128 magnitude(Bounds bounds) { return bounds.greatest > -bounds.least ? bounds.greatest : -bounds.least; }

// The true result, before it is fitted to its type. False if that is unknown or undefined.
static bool outcome_of(const Expression *expression, Bounds *result) {
    const Expression *const *operands = expression->operands.items;
    if (!is_exact(operands[0]->type)) return false;
    Bounds left = expression_bounds(operands[0]);
    Bounds right = expression->operands.count > 1 ? expression_bounds(operands[1]) : left;
    unsigned from = operands[0]->type->scale, to = expression->type->scale;
    switch (expression->kind) {
    case EXPRESSION_CONVERT:
        return decimal_rescale(left.least, from, to, &result->least) &&
               decimal_rescale(left.greatest, from, to, &result->greatest);
    case EXPRESSION_NEGATE: *result = (Bounds){-left.greatest, -left.least}; return true;
    case EXPRESSION_ABSOLUTE: *result = (Bounds){0, magnitude(left)}; return true;
    case EXPRESSION_REMAINDER:
        *result = (Bounds){left.least < 0 ? 1 - magnitude(right) : 0, magnitude(right) - 1};
        return !holds(right, 0);
    case EXPRESSION_DIVIDE: return !holds(right, 0) && combine_corners(expression->kind, left, right, result);
    default: return combine_corners(expression->kind, left, right, result);
    }
}

static bool fits(const Expression *expression, Bounds *result) {
    return outcome_of(expression, result) && integer_fits(expression->type, result->least) &&
           integer_fits(expression->type, result->greatest);
}

Bounds expression_bounds(const Expression *expression) {
    Bounds result = {0};
    switch (expression->kind) {
    case EXPRESSION_INTEGER: return (Bounds){expression->integer, expression->integer};
    case EXPRESSION_LENGTH: return (Bounds){0, UINT32_MAX};
    case EXPRESSION_BUILTIN:
        if (expression->builtin == BUILTIN_ID_find || expression->builtin == BUILTIN_ID_find_last ||
            expression->builtin == BUILTIN_ID_character_count)
            return (Bounds){-1, UINT32_MAX};
        break;
    case EXPRESSION_CONVERT:
    case EXPRESSION_NEGATE:
    case EXPRESSION_ABSOLUTE:
    case EXPRESSION_ADD:
    case EXPRESSION_SUBTRACT:
    case EXPRESSION_MULTIPLY:
    case EXPRESSION_DIVIDE:
    case EXPRESSION_REMAINDER:
        if (fits(expression, &result)) return result;
        break;
    default: break;
    }
    return type_bounds(expression->type);
}

bool arithmetic_is_total(const Expression *expression) {
    const Type *type = expression->type, *from = expression->operands.items[0]->type;
    if (type->kind == TYPE_FLOAT) return from->kind != TYPE_FLOAT || from->size <= type->size;
    if (expression->kind != EXPRESSION_SHIFT_LEFT && expression->kind != EXPRESSION_SHIFT_RIGHT)
        return fits(expression, &(Bounds){0});
    Bounds count = expression_bounds(expression->operands.items[1]);
    return count.least >= 0 && count.greatest < 8 * type->size;
}
