// The functions of Java's Math, which are worked out in doubles and rounded to a float, and those of complex numbers.
#include "frontend/streamit/coder.h"

typedef struct Formula {
    const char *name;
    uint32_t argument_count;
    const char *real;    // River, of the f64s `a` and `b`; NULL if the function is only for complex numbers.
    const char *complex; // The function of library.river, if there is one.
    bool overflows;      // Its result may be too large for a float.
} Formula;

static const Formula formulas[] = {
    {"sin", 1, "sin(a)", "complex_sin", false},
    {"cos", 1, "cos(a)", "complex_cos", false},
    {"tan", 1, "tan(a)", NULL, false},
    {"asin", 1, "asin(a)", NULL, false},
    {"acos", 1, "acos(a)", NULL, false},
    {"atan", 1, "atan(a)", NULL, false},
    {"atan2", 2, "atan2(a, b)", NULL, false},
    {"sinh", 1, "let x = a in abs(x) < 0.00001 ? x : (exp(x) - exp(-x)) / 2.0", NULL, true},
    {"cosh", 1, "let x = a in (exp(x) + exp(-x)) / 2.0", NULL, true},
    {"tanh", 1, "let x = a in abs(x) < 0.00001 ? x : 1.0 - 2.0 / (exp(2.0 * x) + 1.0)", NULL, false},
    {"exp", 1, "exp(a)", "complex_exp", true},
    {"log", 1, "log(a)", "complex_log", false},
    {"log10", 1, "log10(a)", NULL, false},
    {"sqrt", 1, "sqrt(a)", "complex_sqrt", false},
    {"pow", 2, "pow(a, b)", NULL, true},
    {"hypot", 2, "let x = a in let y = b in sqrt(x * x + y * y)", NULL, true},
    {"floor", 1, "floor(a)", NULL, false},
    {"ceil", 1, "ceil(a)", NULL, false},
    {"round", 1, "floor(a + 0.5)", NULL, false},
    {"rint", 1, "let x = a in abs(x % 1.0) == 0.5 ? 2.0 * round(x / 2.0) : round(x)", NULL, false},
    {"signum", 1, "let x = a in x > 0.0 ? 1.0 : x < 0.0 ? -1.0 : x", NULL, false},
    {"toDegrees", 1, "a * 57.29577951308232", NULL, true},
    {"toRadians", 1, "a * 0.017453292519943295", NULL, false},
    {"abs", 1, "abs(a)", "complex_abs", false},
    {"min", 2, "min(a, b)", NULL, false},
    {"max", 2, "max(a, b)", NULL, false},
    {"arg", 1, NULL, "complex_arg", false},
    {"csqrt", 1, NULL, "complex_sqrt", false},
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
