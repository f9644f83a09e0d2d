// Operations on numbers, comparisons and conversions. Nothing here is undefined in C: overflow is tested by the
// compiler's built-ins, and whatever wraps is worked out in uint64_t.
#include "codegen/body.h"

#include "il/operations.h"
#include "runtime/decimal.h"

#include <inttypes.h>
#include <stdlib.h>

// With one operand, it is both.
typedef struct Terms {
    Body *body;
    const Expression *expression;
    const Type *type; // The first operand's.
    const char *left, *right;
} Terms;

static const char *spelling(const Terms *terms) { return operation_of(terms->expression->kind)->spelling; }

static const char *infix(const Terms *terms) {
    return C(terms->body->module, "%s %s %s", terms->left, spelling(terms), terms->right);
}

static const char *comparison(const Terms *terms) {
    Module *module = terms->body->module;
    const Type *type = terms->type;
    if (type_is_scalar(type) && !type_is_textual(type)) return infix(terms);
    switch (terms->expression->kind) {
    case EXPRESSION_EQUAL: return c_same(module, type, terms->left, terms->right);
    case EXPRESSION_NOT_EQUAL: return C(module, "!%s", c_same(module, type, terms->left, terms->right));
    case EXPRESSION_LESS: return c_precedes(module, type, terms->left, terms->right);
    case EXPRESSION_GREATER: return c_precedes(module, type, terms->right, terms->left);
    case EXPRESSION_LESS_EQUAL: return C(module, "!%s", c_precedes(module, type, terms->right, terms->left));
    default: return C(module, "!%s", c_precedes(module, type, terms->left, terms->right));
    }
}

static const char *float_operation(const Terms *terms) {
    Module *module = terms->body->module;
    switch (terms->expression->kind) {
    case EXPRESSION_NEGATE: return C(module, "-%s", terms->left);
    case EXPRESSION_ABSOLUTE: return C(module, "__builtin_fabs(%s)", terms->left);
    case EXPRESSION_REMAINDER: return C(module, "fmod(%s, %s)", terms->left, terms->right);
    default: return infix(terms);
    }
}

static const char *c_power_of_ten(Module *module, unsigned exponent) {
    return C(module, "((Int128)%" PRIu64 "U * %" PRIu64 "U)", (uint64_t)power_of_ten(exponent / 2),
             (uint64_t)power_of_ten(exponent - exponent / 2));
}

static const char *within_digits(Module *module, const char *number, unsigned digits) {
    const char *limit = c_power_of_ten(module, digits);
    return C(module, "%s < %s && %s > -%s", number, limit, number, limit);
}

// Numbers of 64 bits cannot overflow 128, and are by far the most common.
static const char *decimal_operation(const Terms *terms) {
    Module *module = terms->body->module;
    const Expression *expression = terms->expression;
    if (expression->kind == EXPRESSION_NEGATE) return C(module, "-%s", terms->left);
    if (expression->kind == EXPRESSION_ABSOLUTE)
        return C(module, "%s < 0 ? -%s : %s", terms->left, terms->left, terms->left);
    const char *left = terms->left, *right = terms->right;
    const char *result = print_temporary(terms->body, expression->type,
                                         C(module, "(Int128)(int64_t)%s %s (int64_t)%s", left, spelling(terms), right));
    print(terms->body->out, "if (UNLIKELY(!((int64_t)%s == %s && (int64_t)%s == %s && %s))) {", left, left, right,
          right, within_digits(module, result, expression->type->precision));
    const char *wide = print_temporary(terms->body, expression->type, NULL);
    print_attempt(terms->body, expression->span,
                  C(module, "decimal_compute(&turn->context, '%s', %s, %s, %s, &%s)", spelling(terms),
                    c_descriptor(module, expression->type), left, right, wide));
    print(terms->body->out, "%s = %s;\n}", result, wide);
    return result;
}

// `guard` is a condition under which the operation is done; otherwise the result is `right`.
static const char *checked(const Terms *terms, const char *guard, const char *name, const char *left,
                           const char *right) {
    const char *result = print_temporary(terms->body, terms->type, right);
    print_check(terms->body, terms->expression->span,
                C(terms->body->module, "%s__builtin_%s_overflow(%s, %s, &%s)", guard, name, left, right, result),
                "REASON_OVERFLOW");
    return result;
}

// The least number divided by -1 overflows, and traps even where only the remainder is wanted.
static const char *division(const Terms *terms) {
    Module *module = terms->body->module;
    print_check(terms->body, terms->expression->span, C(module, "%s == 0", terms->right), "REASON_DIVISION");
    if (terms->type->kind == TYPE_UNSIGNED) return infix(terms);
    if (terms->expression->kind == EXPRESSION_REMAINDER)
        return C(module, "%s == -1 ? 0 : %s", terms->right, infix(terms));
    const char *negated = checked(terms, C(module, "%s == -1 && ", terms->right), "sub", "0", terms->left);
    return C(module, "%s == -1 ? %s : %s", terms->right, negated, infix(terms));
}

static const char *shift(const Terms *terms) {
    Module *module = terms->body->module;
    print_check(terms->body, terms->expression->span,
                C(module, "(uint64_t)%s >= %u", terms->right, 8 * terms->type->size), "REASON_SHIFT");
    return C(module, "%s%s", terms->expression->kind == EXPRESSION_SHIFT_LEFT ? "(uint64_t)" : "", infix(terms));
}

static const char *integer_operation(const Terms *terms) {
    Module *module = terms->body->module;
    const char *left = terms->left, *right = terms->right;
    switch (terms->expression->kind) {
    case EXPRESSION_NOT:
    case EXPRESSION_COMPLEMENT: return C(module, "%s%s", spelling(terms), left);
    case EXPRESSION_NEGATE: return checked(terms, "", "sub", "0", left);
    case EXPRESSION_ABSOLUTE: return checked(terms, C(module, "%s < 0 && ", left), "sub", "0", left);
    case EXPRESSION_ADD: return checked(terms, "", "add", left, right);
    case EXPRESSION_SUBTRACT: return checked(terms, "", "sub", left, right);
    case EXPRESSION_MULTIPLY: return checked(terms, "", "mul", left, right);
    case EXPRESSION_DIVIDE:
    case EXPRESSION_REMAINDER: return division(terms);
    case EXPRESSION_SHIFT_LEFT:
    case EXPRESSION_SHIFT_RIGHT: return shift(terms);
    // The wrapping operations are spelt as C's with a % after.
    default: return C(module, "(uint64_t)%s %c (uint64_t)%s", left, spelling(terms)[0], right);
    }
}

const char *print_arithmetic(Body *body, const Expression *expression) {
    Module *module = body->module;
    ExpressionKind kind = expression->kind;
    bool compares = kind >= EXPRESSION_EQUAL && kind <= EXPRESSION_GREATER_EQUAL;
    const char *(*evaluate)(Body *, const Expression *) = compares ? print_view : print_value;
    const Expression *const *operands = expression->operands.items;
    Terms terms = {body, expression, operands[0]->type, evaluate(body, operands[0]), NULL};
    terms.right = expression->operands.count > 1 ? evaluate(body, operands[1]) : terms.left;
    if (compares) return comparison(&terms);
    if (kind == EXPRESSION_MINIMUM || kind == EXPRESSION_MAXIMUM) {
        const char *second_wins = kind == EXPRESSION_MINIMUM ? c_precedes(module, terms.type, terms.right, terms.left)
                                                             : c_precedes(module, terms.type, terms.left, terms.right);
        return C(module, "%s ? %s : %s", second_wins, terms.right, terms.left);
    }
    if (terms.type->kind == TYPE_FLOAT) return float_operation(&terms);
    return terms.type->kind == TYPE_DECIMAL ? decimal_operation(&terms) : integer_operation(&terms);
}

// From an integer or a decimal, where the unscaled number has 64 bits. Halves round away from zero.
static const char *quick_rescaling(Module *module, const Type *from, const char *value, const Type *to,
                                   const char *result) {
    int shift = to->scale - from->scale;
    if (shift > 18 || shift < -18 || from == &type_u64) return NULL;
    const char *narrow = C(module, "(int64_t)%s", value),
               *unit = C(module, "(int64_t)%s", c_power_of_ten(module, (unsigned)abs(shift)));
    const char *scaled = shift >= 0 ? C(module, "(Int128)%s * %s", narrow, unit)
                                    : C(module, "%s / %s + %s %% %s / (%s / 2)", narrow, unit, narrow, unit, unit);
    return C(module, "(%s == %s && (%s = %s, %s))", narrow, value, result, scaled,
             within_digits(module, result, to->precision));
}

// A condition that converts the common values, and is false for value_convert to deal with the rest.
static const char *quick_conversion(Body *body, const Type *from, const char *value, const Type *to,
                                    const char *result) {
    Module *module = body->module;
    bool to_float = to->kind == TYPE_FLOAT;
    if (type_is_integer(to) && type_is_integer(from))
        return C(module, "!__builtin_add_overflow(%s, 0, &%s)", value, result);
    if (type_is_integer(to) && from->kind == TYPE_FLOAT)
        return C(module, "(__builtin_fabs(%s) < 0x1p63 && !__builtin_add_overflow((int64_t)%s, 0, &%s))", value, value,
                 result);
    if (to_float && (from->kind == TYPE_FLOAT || (type_is_integer(from) && (to->size == 8 || from->size < 8))))
        return C(module, "__builtin_isfinite(%s = %s)", result, value);
    if (to->kind == TYPE_DECIMAL && (from->kind == TYPE_DECIMAL || type_is_integer(from)))
        return quick_rescaling(module, from, value, to, result);
    // Both numbers are exact as doubles, so the quotient is rounded once.
    if (to == &type_f64 && from->kind == TYPE_DECIMAL && from->scale <= 22)
        return C(module, "(%s && (%s = (double)(int64_t)%s / 1e%d, true))", within_digits(module, value, 15), result,
                 value, from->scale);
    return from == &type_text ? c_quick_read(body, to, value, result) : NULL;
}

const char *c_quick_read(Body *body, const Type *type, const char *text, const char *result) {
    if (type == &type_f64) return C(body->module, "read_f64_plainly(%s, &%s)", text, result);
    if (type == &type_f32) return C(body->module, "read_f32_fully(%s, &%s)", text, result);
    if (!type_is_integer(type)) return NULL;
    const char *wide = print_temporary(body, &type_i64, NULL);
    return C(body->module, "(read_i64_plainly(%s, &%s) && !__builtin_add_overflow(%s, 0, &%s))", text, wide, wide,
             result);
}

// Every value fits, and C rounds it as value_convert does.
static bool converts_as_in_c(const Type *from, const Type *to) {
    if (to == &type_f64) return type_is_integer(from) || from == &type_f32;
    if (to == &type_f32) return type_is_integer(from) && from->size < 8;
    return from == &type_bool ? type_is_integer(to) : type_is_integer(from) && to == &type_bool;
}

const char *print_conversion(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Type *from = expression->operands.items[0]->type, *to = expression->type;
    const char *value = print_value(body, expression->operands.items[0]);
    bool keeps_bits = (type_is_textual(from) && type_is_textual(to)) || (from == &type_time && to == &type_i64) ||
                      (from == &type_i64 && to == &type_time);
    if (keeps_bits || converts_as_in_c(from, to)) return print_temporary(body, to, value);
    const char *result = print_temporary(body, to, NULL), *quick = quick_conversion(body, from, value, to, result);
    print(body->out, "%s{", quick ? C(module, "if (UNLIKELY(!%s)) ", quick) : "");
    // Copies, so that the quick path's values need no address and can stay in registers.
    const char *given = print_temporary(body, from, value), *converted = print_temporary(body, to, "{0}");
    print_attempt(body, expression->span,
                  C(module, "value_convert(&turn->context, %s, &%s, %s, &%s)", c_descriptor(module, from), given,
                    c_descriptor(module, to), converted));
    print(body->out, "%s = %s;\n}", result, converted);
    return result;
}
