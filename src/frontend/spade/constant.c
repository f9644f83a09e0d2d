// The constant expressions that shape a program: loop bounds, window sizes, options, and literals.
#include "frontend/spade/grammar.h"

#include "frontend/common/widening.h"
#include "runtime/number_text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_CONSTANT ((Constant){0})

// `type` is NULL if the program asked for none.
static Constant make_integer(const Type *type, Int128 value) {
    const Type *settled = type ? type : type_holds_integer(&type_i32, value) ? &type_i32 : &type_i64;
    if (!type_holds_integer(settled, value)) return NO_CONSTANT;
    return (Constant){settled, type != NULL, (int64_t)value, (double)value};
}

static Constant make_real(const Type *type, double value) {
    if (type == &type_f32) value = (float)value;
    return isfinite(value) ? (Constant){type ? type : &type_f64, type != NULL, 0, value} : NO_CONSTANT;
}

static const Type *suffix_type(char letter, bool hexadecimal) {
    switch (tolower((unsigned char)letter)) {
    case 's': return &type_i16;
    case 'i': return &type_i32;
    case 'l': return &type_i64;
    case 'b': return hexadecimal ? NULL : &type_i8;
    case 'f': return hexadecimal ? NULL : &type_f32;
    case 'd': return hexadecimal ? NULL : &type_f64;
    default: return NULL;
    }
}

// The sign is applied first, so that each type's least value can be written.
static Constant read_number(const char *spelling, int sign) {
    Text digits = text_of(spelling);
    bool hexadecimal = text_starts_with(digits, "0x") || text_starts_with(digits, "0X");
    const Type *type = suffix_type(spelling[digits.length - 1], hexadecimal);
    digits.length -= type != NULL;
    if (type ? type->kind == TYPE_FLOAT : !hexadecimal && strpbrk(spelling, ".eE")) {
        double real = 0;
        return read_f64_fully(digits, &real) ? make_real(type, sign * real) : NO_CONSTANT;
    }
    char *end = NULL;
    errno = 0;
    Int128 value = strtoull(spelling, &end, hexadecimal ? 16 : 10);
    return errno == 0 && end == spelling + digits.length ? make_integer(type, sign * value) : NO_CONSTANT;
}

static Constant combine_integers(const Type *type, ExpressionKind kind, Int128 left, Int128 right) {
    switch (kind) {
    case EXPRESSION_ADD: return make_integer(type, left + right);
    case EXPRESSION_SUBTRACT: return make_integer(type, left - right);
    case EXPRESSION_MULTIPLY: return make_integer(type, left * right);
    case EXPRESSION_DIVIDE: return right ? make_integer(type, left / right) : NO_CONSTANT;
    case EXPRESSION_REMAINDER: return right ? make_integer(type, left % right) : NO_CONSTANT;
    case EXPRESSION_MINIMUM: return make_integer(type, left < right ? left : right);
    case EXPRESSION_MAXIMUM: return make_integer(type, left > right ? left : right);
    case EXPRESSION_SHIFT_LEFT:
        return !type && right >= 0 && right < 63 ? make_integer(type, left * ((Int128)1 << right)) : NO_CONSTANT;
    default: return NO_CONSTANT;
    }
}

static Constant combine_reals(const Type *type, ExpressionKind kind, double left, double right) {
    if (type == &type_f32) {
        left = (float)left;
        right = (float)right;
    }
    switch (kind) {
    case EXPRESSION_ADD: return make_real(type, left + right);
    case EXPRESSION_SUBTRACT: return make_real(type, left - right);
    case EXPRESSION_MULTIPLY: return make_real(type, left * right);
    case EXPRESSION_DIVIDE: return right != 0 ? make_real(type, left / right) : NO_CONSTANT;
    default: return NO_CONSTANT;
    }
}

// The type that the program asked for, in which the two meet; or NULL if it asked for none.
static const Type *asked_type(Constant left, Constant right) {
    if (!left.suffixed && !right.suffixed) return NULL;
    Constant fixed = left.suffixed ? left : right, other = left.suffixed ? right : left;
    bool adapts = fixed.type->kind == TYPE_FLOAT ||
                  (type_is_integer(other.type) && type_holds_integer(fixed.type, other.integer));
    return adapts && !other.suffixed ? fixed.type : type_widened(NULL, left.type, right.type);
}

static Constant combine(ExpressionKind kind, Constant left, Constant right) {
    if (!left.type || !right.type) return NO_CONSTANT;
    if (type_is_integer(left.type) && type_is_integer(right.type))
        return combine_integers(asked_type(left, right), kind, left.integer, right.integer);
    return combine_reals(asked_type(left, right), kind, left.real, right.real);
}

static Constant integer_power(Constant base, Constant exponent) {
    if (!base.type || !exponent.type || !type_is_integer(base.type) || !type_is_integer(exponent.type) ||
        exponent.integer < 0 || exponent.integer > 63)
        return NO_CONSTANT;
    const Type *type = asked_type(base, exponent) ? &type_i64 : NULL;
    Constant power = make_integer(type, 1);
    for (int64_t i = 0; i < exponent.integer && power.type; i++)
        power = make_integer(type, (Int128)power.integer * base.integer);
    return power;
}

static Constant evaluate_call(const Syntax *call) {
    if (call->children.count != 2) return NO_CONSTANT;
    Constant left = constant_evaluate(syntax_child(call, 0)), right = constant_evaluate(syntax_child(call, 1));
    if (token_is(call->token, "mod")) return combine(EXPRESSION_REMAINDER, left, right);
    if (token_is(call->token, "min")) return combine(EXPRESSION_MINIMUM, left, right);
    if (token_is(call->token, "max")) return combine(EXPRESSION_MAXIMUM, left, right);
    return token_is(call->token, "pow") ? integer_power(left, right) : NO_CONSTANT;
}

static Constant evaluate_negation(const Syntax *operand) {
    if (operand->kind == SYNTAX_NUMBER) return read_number(operand->token->text, -1);
    return combine(EXPRESSION_MULTIPLY, make_integer(NULL, -1), constant_evaluate(operand));
}

Constant constant_evaluate(const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NUMBER) return read_number(syntax->token->text, 1);
    if (syntax->kind == SYNTAX_CALL) return evaluate_call(syntax);
    if (token_is(syntax->token, "-") && syntax->kind == SYNTAX_PREFIX)
        return evaluate_negation(syntax_child(syntax, 0));
    if (syntax->kind != SYNTAX_INFIX || syntax->token->text[0] == '.') return NO_CONSTANT;
    return combine(syntax->rule->meaning, constant_evaluate(syntax_child(syntax, 0)),
                   constant_evaluate(syntax_child(syntax, 1)));
}

bool constant_integer(Diagnostics *diagnostics, const Syntax *syntax, const char *what, int64_t least, int64_t most,
                      int64_t *value) {
    Constant constant = constant_evaluate(syntax);
    if (!constant.type || !type_is_integer(constant.type)) {
        diagnose_error(diagnostics, syntax->span, "%s must be a constant whole number", what);
        return false;
    }
    if (constant.integer < least || constant.integer > most) {
        bool low = constant.integer < least;
        diagnose_error(diagnostics, syntax->span, "%s must be at %s %" PRId64 ", but is %" PRId64, what,
                       low ? "least" : "most", low ? least : most, constant.integer);
        return false;
    }
    *value = constant.integer;
    return true;
}

bool constant_seconds(Diagnostics *diagnostics, const Syntax *syntax, const char *what, double *value) {
    Constant constant = constant_evaluate(syntax);
    bool good = constant.type && constant.real >= 0 && constant.real <= 1e9;
    if (good)
        *value = constant.real;
    else
        diagnose_error(diagnostics, syntax->span, "%s must be a constant number from 0 to 1e9", what);
    return good;
}

const char *constant_string(Diagnostics *diagnostics, const Syntax *syntax, const char *what) {
    if (syntax_is_infix(syntax, EXPRESSION_ADD)) {
        const char *left = constant_string(diagnostics, syntax_child(syntax, 0), what);
        const char *right = left ? constant_string(diagnostics, syntax_child(syntax, 1), what) : NULL;
        return right ? arena_format(diagnostics->arena, "%s%s", left, right) : NULL;
    }
    if (syntax->kind != SYNTAX_STRING) {
        diagnose_error(diagnostics, syntax->span, "%s must be a string in quotes", what);
        return NULL;
    }
    Text value = token_string(diagnostics->arena, &spade_lexer, syntax->token);
    if (strlen(value.bytes) == value.length) return value.bytes;
    diagnose_error(diagnostics, syntax->span, "%s cannot hold a zero byte", what);
    return NULL;
}
