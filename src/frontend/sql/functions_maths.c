// Arithmetic and mathematics.
#include "frontend/sql/scalar_parts.h"

#include "il/operations.h"
#include "runtime/decimal.h"

static int larger(int left, int right) { return left > right ? left : right; }

static bool any_is(const Call *call, TypeKind kind) {
    return argument(call, 0)->type->kind == kind || argument(call, 1)->type->kind == kind;
}

// A whole literal takes only the digits that it has.
static const Expression *as_decimal(const Call *call, uint32_t index) {
    const Expression *value = argument(call, index);
    Types *types = types_of(call->scalars);
    if (!call->operands[index].literal || value->type != &type_i64)
        return scalar_cast(call->scalars, value, decimal_holding(types, value->type));
    int digits = 0;
    for (Int128 rest = value->integer; rest; rest /= 10) digits++;
    return build_integer(call->builder, decimal_within(types, digits, 0), value->integer);
}

// 10^exponent, from -38 to 37.
static const Expression *decimal_power(const Call *call, int exponent) {
    const Type *type = decimal_within(types_of(call->scalars), larger(exponent + 1, 0), larger(-exponent, 0));
    return build_integer(call->builder, type, power_of_ten((unsigned)larger(exponent, 0)));
}

// Works on the unscaled numbers, which must fit a BIGINT.
static const Expression *decimal_remainder(Call *call) {
    const Type *type = operands_unify(call->scalars, call->operands, 2);
    if (type->scale > DECIMAL_DIGITS_MAX / 2)
        return scalar_fault(call->scalars, "%% takes decimals of at most 19 places");
    const Expression *remainder =
        SNIPPET(call->scalars, "((a * c) as i64 % (b * c) as i64) as decimal(19, 0) * d", argument(call, 0),
                argument(call, 1), decimal_power(call, type->scale), decimal_power(call, -type->scale));
    return build_convert(call->builder, remainder, type);
}

static const Expression *decimal_arithmetic(Call *call, ExpressionKind kind) {
    Scalars *scalars = call->scalars;
    if (kind == EXPRESSION_REMAINDER) return decimal_remainder(call);
    if (kind == EXPRESSION_DIVIDE) {
        const Expression *left = scalar_cast(scalars, argument(call, 0), &type_f64),
                         *right = scalar_cast(scalars, argument(call, 1), &type_f64);
        return SNIPPET(scalars, right->kind == EXPRESSION_FLOAT && right->real != 0 ? "a / b" : "a / divisor(b)", left,
                       right);
    }
    const Expression *left = as_decimal(call, 0), *right = as_decimal(call, 1);
    if (kind == EXPRESSION_MULTIPLY) {
        if (left->type->scale + right->type->scale <= DECIMAL_DIGITS_MAX)
            return build_binary(call->builder, kind, left, right);
        return scalar_fault(scalars, "this product would have more than 38 decimal places; cast a factor to DOUBLE");
    }
    const Type *common = scalar_common_type(types_of(scalars), left->type, right->type);
    const Type *type = decimal_within(types_of(scalars), common->precision - common->scale + 1, common->scale);
    left = scalar_cast(scalars, left, type);
    return build_binary(call->builder, kind, left, scalar_cast(scalars, right, type));
}

static const Expression *make_arithmetic(Call *call) {
    ExpressionKind kind = operation_spelt(FORM_INFIX, call->text);
    for (uint32_t i = 0; i < 2; i++) {
        Operand *operand = &call->operands[i];
        if (call->operands[1 - i].literal && type_is_integer(operand->value->type) && operand->value->type->size < 4)
            operand->value = scalar_cast(call->scalars, operand->value, &type_i32);
    }
    if (any_is(call, TYPE_DECIMAL) && !any_is(call, TYPE_FLOAT)) return decimal_arithmetic(call, kind);
    const Type *type = operands_unify(call->scalars, call->operands, 2);
    if (type->kind != TYPE_DECIMAL) return build_binary(call->builder, kind, argument(call, 0), argument(call, 1));
    // A UBIGINT has met a signed integer.
    if (kind == EXPRESSION_ADD || kind == EXPRESSION_SUBTRACT || kind == EXPRESSION_MULTIPLY)
        return decimal_arithmetic(call, kind);
    const Expression *left = build_convert(call->builder, argument(call, 0), &type_i64);
    return build_binary(call->builder, kind, left, build_convert(call->builder, argument(call, 1), &type_i64));
}

static const Expression *make_signed(Call *call) {
    if (argument(call, 0)->type->kind == TYPE_UNSIGNED)
        call->operands[0].value =
            scalar_cast(call->scalars, argument(call, 0),
                        scalar_common_type(types_of(call->scalars), argument(call, 0)->type, &type_i64));
    return call_snippet(call, call->text);
}

// Rounds to nearest, and steps back by one unit where that went the wrong way.
static const Expression *round_decimal(const Call *call, const Expression *value, int places) {
    Scalars *scalars = call->scalars;
    Types *types = types_of(scalars);
    const Type *from = value->type;
    if (places >= from->scale) return value;
    if (from->scale - places > DECIMAL_DIGITS_MAX - 1)
        return scalar_fault(scalars, "this rounds away more digits than there can be");
    const Type *type = decimal_within(types, larger(from->precision - from->scale, -places) + 1, larger(places, 0));
    Prelude prelude = {.builder = call->builder};
    value = prelude_share(&prelude, value);
    const Expression *near = places >= 0 ? value
                                         : SNIPPET(scalars, "(a * b) as decimal(38, 0) * c", value,
                                                   decimal_power(call, places), decimal_power(call, -places));
    near = build_convert(call->builder, near, type);
    if (is_named(call->text, "round")) return prelude_close(&prelude, near);
    near = prelude_share(&prelude, near);
    const Type *wide = decimal_within(types, type->precision - type->scale, from->scale);
    const char *text = is_named(call->text, "floor")  ? "b > c ? a - d : a"
                       : is_named(call->text, "ceil") ? "b < c ? a + d : a"
                                                      : "abs(b) <= abs(c) ? a : b > c ? a - d : a + d";
    return prelude_close(&prelude, SNIPPET(scalars, text, near, build_convert(call->builder, near, wide),
                                           build_convert(call->builder, value, wide),
                                           scalar_cast(scalars, decimal_power(call, -places), type)));
}

static const Expression *make_rounding(Call *call) {
    Scalars *scalars = call->scalars;
    const Expression *value = argument(call, 0), *places = call->count > 1 ? argument(call, 1) : NULL;
    const Type *type = value->type;
    if (type->kind == TYPE_FLOAT || (type_is_integer(type) && is_among(call->text, "floor|ceil"))) {
        const char *text =
            places
                ? arena_format(arena_of(scalars),
                               "(let n = pow(10.0, abs(b as f64)) in let x = b < 0 ? %s(a / n) * n : %s(a * n) / n in "
                               "x - x == 0.0 ? x : b < 0 && a - a == 0.0 ? 0.0 : a)",
                               call->text, call->text)
                : arena_format(arena_of(scalars), "%s(a)", call->text);
        value = SNIPPET(scalars, text, build_convert(call->builder, value, &type_f64), places);
        return type == &type_f32 ? build_convert(call->builder, value, type) : value;
    }
    if (places && places->kind == EXPRESSION_ZERO) return value;
    if (places &&
        (places->kind != EXPRESSION_INTEGER || places->integer < -DECIMAL_DIGITS_MAX || places->integer > INT32_MAX))
        return scalar_fault(scalars, "an exact number is rounded to a constant number of places, from -37 up");
    value = round_decimal(call, as_decimal(call, 0), places ? (int)places->integer : 0);
    return value && type_is_integer(type) ? build_convert(call->builder, value, type) : value;
}

static const Expression *make_same_name(Call *call) {
    return call_snippet(call, arena_format(arena_of(call->scalars), "%s(%s)", call->name, call->text));
}

const Overload maths_functions[] = {
    {"+", "nn", "+", make_arithmetic},
    {"-", "nn", "-", make_arithmetic},
    {"*", "nn", "*", make_arithmetic},
    {"/", "nn", "/", make_arithmetic},
    {"div", "ww", "/", make_arithmetic},
    {"%|mod", "nn", "%", make_arithmetic},
    {"&", "ww", "&", make_arithmetic},
    {"|", "ww", "|", make_arithmetic},
    {"xor", "ww", "^", make_arithmetic},
    {"<<", "ii", "shifted_left(a, b)", NULL},
    {">>", "wi", "a >> b", NULL},
    {"~", "w", "~a", NULL},
    {"+", "n", "a", NULL},
    {"-", "n", "-a", make_signed},
    {"abs", "n", "abs(a)", make_signed},
    {"sign", "n", "a > zero(Item) ? 1 : a < zero(Item) ? -1 : 0", NULL},
    {"round", "n", "round", make_rounding},
    {"round", "ni", "round", make_rounding},
    {"trunc|truncate", "n", "trunc", make_rounding},
    {"trunc|truncate", "ni", "trunc", make_rounding},
    {"floor", "n", "floor", make_rounding},
    {"ceil|ceiling", "n", "ceil", make_rounding},
    {"exp|cbrt|atan|sinh|cosh|tanh|asinh|acosh", "f", "a", make_same_name},
    {"sqrt", "f", "not_negative(a)", make_same_name},
    {"log2|log10", "f", "positive(a)", make_same_name},
    {"sin|cos|tan", "f", "finite(a)", make_same_name},
    {"asin|acos|atanh", "f", "within_one(a)", make_same_name},
    {"ln", "f", "log(positive(a))", NULL},
    {"log", "f", "log10(positive(a))", NULL},
    {"log", "ff", "log10(positive(b)) / divisor(log10(positive(a)))", NULL},
    {"cot", "f", "1.0 / divisor(tan(finite(a)))", NULL},
    {"atan2", "ff", "atan2(a, b)", NULL},
    {"pow|power", "ff", "pow(a, b)", NULL},
    {"pi", "", "3.141592653589793", NULL},
    {"degrees", "f", "a * (180.0 / 3.141592653589793)", NULL},
    {"radians", "f", "a * (3.141592653589793 / 180.0)", NULL},
    {"isnan", "f", "a != a", NULL},
    {"isinf", "f", "abs(a) == inf", NULL},
    {"isfinite", "f", "abs(a) < inf", NULL},
    {"gcd", "ii", "gcd(a, b)", NULL},
    {"lcm", "ii", "a == 0 || b == 0 ? 0 : abs(a / gcd(a, b) * b)", NULL},
    {"factorial", "i", "factorial(a)", NULL},
    {"bit_count", "i", "bit_count(a as% u64)", NULL},
    {"width_bucket", "fffi", "width_bucket(a, b, c, d)", NULL},
    {"random", "~", "random()", NULL},
    {0},
};
