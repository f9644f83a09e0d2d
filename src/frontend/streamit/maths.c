// The functions of Java's Math, which are worked out in doubles and rounded to a float, and those of complex numbers.
#include "frontend/streamit/coder.h"

typedef struct Formula {
    const char *name;
    uint32_t argument_count;
    bool overflows;      // Its result may be too large for a float.
    const char *real;    // River, of the f64s `a` and `b`; NULL if the function is only for complex numbers.
    const char *complex; // The function of library.river, if there is one.
} Formula;

static const Formula formulas[] = {
    {"sin", 1, false, "sin(a)", "complex_sin"},
    {"cos", 1, false, "cos(a)", "complex_cos"},
    {"tan", 1, false, "tan(a)", NULL},
    {"asin", 1, false, "asin(a)", NULL},
    {"acos", 1, false, "acos(a)", NULL},
    {"atan", 1, false, "atan(a)", NULL},
    {"atan2", 2, false, "atan2(a, b)", NULL},
    {"sinh", 1, true, "let x = a in abs(x) < 0.00001 ? x : (exp(x) - exp(-x)) / 2.0", NULL},
    {"cosh", 1, true, "let x = a in (exp(x) + exp(-x)) / 2.0", NULL},
    {"tanh", 1, false, "let x = a in abs(x) < 0.00001 ? x : 1.0 - 2.0 / (exp(2.0 * x) + 1.0)", NULL},
    {"exp", 1, true, "exp(a)", "complex_exp"},
    {"log", 1, false, "log(a)", "complex_log"},
    {"log10", 1, false, "log10(a)", NULL},
    {"sqrt", 1, false, "sqrt(a)", "complex_sqrt"},
    {"pow", 2, true, "pow(a, b)", NULL},
    {"hypot", 2, true, "let x = a in let y = b in sqrt(x * x + y * y)", NULL},
    {"floor", 1, false, "floor(a)", NULL},
    {"ceil", 1, false, "ceil(a)", NULL},
    {"round", 1, false, "floor(a + 0.5)", NULL},
    {"rint", 1, false, "let x = a in abs(x % 1.0) == 0.5 ? 2.0 * round(x / 2.0) : round(x)", NULL},
    {"signum", 1, false, "let x = a in x > 0.0 ? 1.0 : x < 0.0 ? -1.0 : x", NULL},
    {"toDegrees", 1, true, "a * 57.29577951308232", NULL},
    {"toRadians", 1, false, "a * 0.017453292519943295", NULL},
    {"abs", 1, false, "abs(a)", "complex_abs"},
    {"min", 2, false, "min(a, b)", NULL},
    {"max", 2, false, "max(a, b)", NULL},
    {"arg", 1, false, NULL, "complex_arg"},
    {"csqrt", 1, false, NULL, "complex_sqrt"},
};

// abs, min and max round nothing, so they work in their arguments' own type. NULL for the other functions.
static const Expression *apply_exact(Coder *coder, const Token *name, const Type *type, const Expression *first,
                                     const Expression *last) {
    Builder *builder = &coder->builder;
    first = streamit_cast(coder, first, type);
    if (token_is(name, "abs"))
        return type == &type_i32 ? streamit_call_library(coder, "int_abs", first, NULL)
                                 : build_unary(builder, EXPRESSION_ABSOLUTE, first);
    if (!token_is(name, "min") && !token_is(name, "max")) return NULL;
    return build_binary(builder, token_is(name, "min") ? EXPRESSION_MINIMUM : EXPRESSION_MAXIMUM, first,
                        streamit_cast(coder, last, type));
}

static const Expression *apply_formula(Coder *coder, const Formula *formula, const Syntax *call) {
    Unit *unit = coder->unit;
    ExpressionList arguments = streamit_lower_values(coder, call->children.items, call->children.count);
    const Expression *first = arguments.items[0], *last = arguments.items[arguments.count - 1];
    const Type *type = streamit_common_type(unit, first->type, last->type);
    if (type && formula->complex && (type == unit->complex || !formula->real))
        return streamit_call_library(coder, formula->complex, streamit_coerce(coder, first, unit->complex, call->span),
                                     NULL);
    if (!type || !streamit_type_rank(unit, type) || type == unit->complex) {
        streamit_fault(unit, call->span, "%s takes only ints and floats", formula->name);
        return build_int(coder, 0);
    }
    const Expression *exact = apply_exact(coder, call->token, type == &type_bool ? &type_i32 : type, first, last);
    if (exact) return streamit_cast(coder, exact, &type_f32);
    const Expression *wide = snippet_expression(&coder->builder, formula->real,
                                                HOLES({"a", .value = streamit_cast(coder, first, &type_f64)},
                                                      {"b", .value = streamit_cast(coder, last, &type_f64)}));
    return formula->overflows || type == &type_f64 ? streamit_cast(coder, wide, &type_f32)
                                                   : build_convert(&coder->builder, wide, &type_f32);
}

const Expression *streamit_lower_maths(Coder *coder, const Syntax *call, Suggestion *suggestion) {
    for (const Formula *formula = formulas; formula < formulas + COUNT_OF(formulas); formula++) {
        if (!token_is(call->token, formula->name)) continue;
        bool fits =
            streamit_check_argument_count(coder->unit, call->token, call->children.count, formula->argument_count);
        return fits ? apply_formula(coder, formula, call) : build_int(coder, 0);
    }
    for (size_t i = 0; i < COUNT_OF(formulas); i++) suggestion_offer(suggestion, formulas[i].name);
    return NULL;
}
