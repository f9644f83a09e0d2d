// The operations that are done on whole vectors. None of them can fail for one strand and not another.
#include "codegen/wide.h"

#include "il/operations.h"

static const Expression *operand(const Expression *expression, uint32_t index) {
    return expression->operands.items[index];
}

static bool is_number(const Type *type) { return sole_number(type) == type; }

// The x of `f(x as f64) as f32`, for an f32 and a function that runtime/wide_vectors.h has; else NULL.
static const Expression *narrow_argument(const Expression *expression) {
    const Expression *call = operand(expression, 0);
    if (expression->type != &type_f32 || call->kind != EXPRESSION_BUILTIN) return NULL;
    BuiltinId builtin = call->builtin;
    if (builtin != BUILTIN_ID_sqrt && builtin != BUILTIN_ID_floor && builtin != BUILTIN_ID_ceil &&
        builtin != BUILTIN_ID_atan)
        return NULL;
    const Expression *widened = operand(call, 0);
    return widened->kind == EXPRESSION_CONVERT && operand(widened, 0)->type == &type_f32 ? operand(widened, 0) : NULL;
}

static bool always_converts(const Type *from, const Type *to) {
    if (from == &type_bool || to == &type_bool) return type_is_integer(from) || type_is_integer(to);
    if (to->kind == TYPE_FLOAT) return is_number(from) && from->size < sizeof(double);
    return type_is_integer(from) && type_is_integer(to) && to->size > from->size &&
           (to->kind == TYPE_SIGNED || from->kind == TYPE_UNSIGNED);
}

bool has_vector_operation(const Wide *wide, const Expression *expression) {
    const Type *type = operand(expression, 0)->type;
    const Expression *last = operand(expression, expression->operands.count - 1);
    switch (expression->kind) {
    case EXPRESSION_NEGATE:
    case EXPRESSION_ABSOLUTE:
    case EXPRESSION_ADD:
    case EXPRESSION_SUBTRACT:
    case EXPRESSION_MULTIPLY: return type->kind == TYPE_FLOAT;
    case EXPRESSION_DIVIDE:
    case EXPRESSION_REMAINDER:
        if (type->kind == TYPE_FLOAT) return expression->kind == EXPRESSION_DIVIDE;
        return last->kind == EXPRESSION_INTEGER && last->integer > 0;
    case EXPRESSION_NOT:
    case EXPRESSION_COMPLEMENT:
    case EXPRESSION_ADD_WRAPPING:
    case EXPRESSION_SUBTRACT_WRAPPING:
    case EXPRESSION_MULTIPLY_WRAPPING:
    case EXPRESSION_BIT_AND:
    case EXPRESSION_BIT_OR:
    case EXPRESSION_BIT_XOR: return true;
    case EXPRESSION_SHIFT_LEFT:
    case EXPRESSION_SHIFT_RIGHT: return !expression_varies(&wide->variance, last);
    case EXPRESSION_EQUAL:
    case EXPRESSION_NOT_EQUAL: return is_number(type) || type == &type_bool;
    case EXPRESSION_LESS:
    case EXPRESSION_LESS_EQUAL:
    case EXPRESSION_GREATER:
    case EXPRESSION_GREATER_EQUAL: return is_number(type);
    case EXPRESSION_MINIMUM:
    case EXPRESSION_MAXIMUM: return type_is_integer(type);
    case EXPRESSION_WRAP:
        return type_is_integer(type) ? type_is_integer(expression->type) : narrow_argument(expression) != NULL;
    case EXPRESSION_CONVERT: return always_converts(type, expression->type) || narrow_argument(expression);
    default: return false;
    }
}

static const char *conversion(Wide *wide, const Expression *expression) {
    Module *module = wide->module;
    const Expression *narrow = narrow_argument(expression), *given = operand(expression, 0);
    if (narrow) return C(module, "wide_%s(%s)", builtin_name(given->builtin), print_vector(wide, narrow));
    return C(module, "__builtin_convertvector(%s%s%s, %s)", given->type == &type_bool ? "-" : "",
             print_vector(wide, given), expression->type == &type_bool ? " != 0" : "",
             c_wide_type(module, expression->type));
}

static const char *shift(Wide *wide, const Expression *expression, const char *left) {
    uint32_t bits = 8 * expression->type->size;
    const char *count = print_value(wide->body, operand(expression, 1));
    print(wide->body->out, "if (UNLIKELY((uint64_t)%s >= %u)) goto failed;", count, bits);
    if (expression->kind == EXPRESSION_SHIFT_RIGHT) return C(wide->module, "%s >> (int8_t)%s", left, count);
    return C(wide->module, "(%s)((Wide_uint%u_t)%s << (uint8_t)%s)", c_wide_type(wide->module, expression->type), bits,
             left, count);
}

static const char *operation(Wide *wide, const Expression *expression) {
    Module *module = wide->module;
    ExpressionKind kind = expression->kind;
    if (kind == EXPRESSION_CONVERT || kind == EXPRESSION_WRAP) return conversion(wide, expression);
    const char *left = print_vector(wide, operand(expression, 0)), *spelling = operation_of(kind)->spelling;
    const char *type = c_wide_type(module, expression->type);
    uint32_t bits = 8 * expression->type->size;
    if (kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT) return shift(wide, expression, left);
    if (kind == EXPRESSION_ABSOLUTE) return C(module, "(%s)((Wide_int%u_t)%s & INT%u_MAX)", type, bits, left, bits);
    if (expression->operands.count == 1) return C(module, "%s%s", kind == EXPRESSION_NEGATE ? "-" : "~", left);

    const char *right = print_vector(wide, operand(expression, 1));
    if (kind == EXPRESSION_MINIMUM || kind == EXPRESSION_MAXIMUM)
        return C(module, "WIDE_BLEND(%s, Wide_int%u_t, %s %c %s, %s, %s)", type, bits, left,
                 kind == EXPRESSION_MINIMUM ? '<' : '>', right, left, right);
    if (kind >= EXPRESSION_EQUAL && kind <= EXPRESSION_GREATER_EQUAL)
        return C(module, "__builtin_convertvector(%s %s %s, Wide_bool)", left, spelling, right);
    if (kind >= EXPRESSION_ADD_WRAPPING && kind <= EXPRESSION_MULTIPLY_WRAPPING)
        return C(module, "(%s)((Wide_uint%u_t)%s %c (Wide_uint%u_t)%s)", type, bits, left, spelling[0], bits, right);
    return C(module, "%s %s %s", left, spelling, right);
}

Operand print_vector_operation(Wide *wide, const Expression *expression) {
    return wide_temporary(wide, expression->type, operation(wide, expression));
}
