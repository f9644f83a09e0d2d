// Comparisons, three-valued logic, and the functions that choose among values.
#include "frontend/sql/scalar_parts.h"

#include <math.h>
#include <stdlib.h>

// A longer list of constants is searched by halves.
enum { SEARCHED_IN_TURN_MAX = 6 };

const Expression *build_connective(Scalars *scalars, bool conjunction, const Expression *left,
                                   const Expression *right) {
    Builder *builder = &scalars->builder;
    if (!is_optional(left) && !is_optional(right))
        return build_binary(builder, conjunction ? EXPRESSION_AND : EXPRESSION_OR, left, right);
    return SNIPPET(
        scalars,
        "present(a) && unwrap(a) == c ? a : (let y = b in present(a) || (present(y) && unwrap(y) == c) ? y : a)",
        as_optional(builder, left), as_optional(builder, right), build_bool(builder, !conjunction));
}

static bool is_plain_number(const Expression *value) { return value->kind == EXPRESSION_FLOAT && !isnan(value->real); }

// In SQL, NaN equals itself and is above every number.
static const Expression *compare_floats(Scalars *scalars, ExpressionKind kind, const Expression *left,
                                        const Expression *right) {
    static const struct {
        const char *general, *plain_right, *plain_left;
    } forms[] = {
        {"a == b || (a != a && b != b)", "a == b", "a == b"}, {"a != b && (a == a || b == b)", "a != b", "a != b"},
        {"!(a >= b) && a == a", "a < b", "!(a >= b)"},        {"a <= b || b != b", "a <= b", "!(a > b)"},
        {"!(a <= b) && b == b", "!(a <= b)", "a > b"},        {"a >= b || a != a", "!(a < b)", "a >= b"},
    };
    size_t row = kind - EXPRESSION_EQUAL;
    const char *text = is_plain_number(right)  ? forms[row].plain_right
                       : is_plain_number(left) ? forms[row].plain_left
                                               : forms[row].general;
    return SNIPPET(scalars, text, left, right);
}

static const Expression *compare_present(Scalars *scalars, ExpressionKind kind, const Expression *left,
                                         const Expression *right) {
    Builder *builder = &scalars->builder;
    if (left->type->kind == TYPE_FLOAT) return compare_floats(scalars, kind, left, right);
    if (left->type->name) left = build_field(builder, left, 0), right = build_field(builder, right, 0);
    return build_binary(builder, kind, left, right);
}

static const Expression *compare(Scalars *scalars, ExpressionKind kind, const Expression *left,
                                 const Expression *right);

// (a, b) = (c, d) is a = c AND b = d, where NULLs make a difference.
static const Expression *compare_fields(Scalars *scalars, ExpressionKind kind, const Expression *left,
                                        const Expression *right) {
    Prelude prelude = {.builder = &scalars->builder};
    const Expression *result = NULL;
    left = prelude_share(&prelude, left), right = prelude_share(&prelude, right);
    for (uint32_t i = left->type->count; i-- > 0;) {
        const Expression *next =
            compare(scalars, kind, build_field(prelude.builder, left, i), build_field(prelude.builder, right, i));
        result = result ? build_connective(scalars, kind == EXPRESSION_EQUAL, next, result) : next;
    }
    return prelude_close(&prelude, result);
}

// The operands have one type, but either may be optional.
static const Expression *compare(Scalars *scalars, ExpressionKind kind, const Expression *left,
                                 const Expression *right) {
    Prelude prelude = {.builder = &scalars->builder};
    left = prelude_unwrap(&prelude, left);
    right = prelude_unwrap(&prelude, right);
    bool by_fields = is_row(left->type) && is_named(left->type->fields[0].name, "f1") && kind <= EXPRESSION_NOT_EQUAL;
    return prelude_close(&prelude, (by_fields ? compare_fields : compare_present)(scalars, kind, left, right));
}

// An integer may be a number of seconds, and so is compared with constant intervals.
static bool unify_compared(Call *call) {
    for (uint32_t i = 1; i < call->count && type_is_integer(without_null(argument(call, 0)->type)); i++) {
        if (!is_interval(argument(call, i)->type)) continue;
        call->operands[i].value = interval_as_seconds(call->scalars, argument(call, i));
        if (!argument(call, i)) return false;
    }
    return operands_unify(call->scalars, call->operands, call->count) != NULL;
}

static const Expression *make_comparison(Call *call) {
    static const char *const names[] = {"=", "<>", "<", "<=", ">", ">="};
    ExpressionKind kind = EXPRESSION_EQUAL;
    while (kind < EXPRESSION_GREATER_EQUAL && !is_named(call->name, names[kind - EXPRESSION_EQUAL])) kind++;
    return unify_compared(call) ? compare(call->scalars, kind, argument(call, 0), argument(call, 1)) : NULL;
}

static const Expression *make_distinct(Call *call) {
    if (!unify_compared(call)) return NULL;
    Prelude prelude = {.builder = call->builder};
    const Expression *left = prelude_share(&prelude, argument(call, 0)),
                     *right = prelude_share(&prelude, argument(call, 1));
    if (!is_optional(left) && !is_optional(right))
        return prelude_close(&prelude, compare_present(call->scalars, EXPRESSION_NOT_EQUAL, left, right));
    left = as_optional(call->builder, left), right = as_optional(call->builder, right);
    const Expression *differ =
        compare_present(call->scalars, EXPRESSION_NOT_EQUAL, build_unary(call->builder, EXPRESSION_UNWRAP, left),
                        build_unary(call->builder, EXPRESSION_UNWRAP, right));
    return prelude_close(&prelude, SNIPPET(call->scalars, "present(a) && present(b) ? c : present(a) != present(b)",
                                           left, right, differ));
}

static const Expression *make_is_null(Call *call) {
    return build_unary(call->builder, EXPRESSION_NOT, build_is_present(call->builder, argument(call, 0)));
}

static const Expression *equals_any(Scalars *scalars, const Expression *value, const Operand *items, uint32_t count) {
    if (count == 1) return compare(scalars, EXPRESSION_EQUAL, value, items->value);
    const Expression *left = equals_any(scalars, value, items, count / 2);
    return build_connective(scalars, false, left, equals_any(scalars, value, items + count / 2, count - count / 2));
}

static const Expression *search_halves(Scalars *scalars, const Expression *value, const Operand *items,
                                       uint32_t count) {
    if (count <= SEARCHED_IN_TURN_MAX) return equals_any(scalars, value, items, count);
    uint32_t half = count / 2;
    const Expression *below = search_halves(scalars, value, items, half);
    return build_select(&scalars->builder, compare(scalars, EXPRESSION_LESS, value, items[half].value), below,
                        search_halves(scalars, value, items + half, count - half));
}

static int order_literals(const void *left, const void *right) {
    const Expression *first = ((const Operand *)left)->value, *second = ((const Operand *)right)->value;
    if (first->kind == EXPRESSION_TEXT) return text_compare(first->text, second->text);
    return (first->integer > second->integer) - (first->integer < second->integer);
}

static const Expression *is_in(Scalars *scalars, const Expression *value, Operand *items, uint32_t count) {
    bool sortable = count > SEARCHED_IN_TURN_MAX;
    for (uint32_t i = 0; i < count; i++)
        sortable &= items[i].value->kind == EXPRESSION_INTEGER || items[i].value->kind == EXPRESSION_TEXT;
    if (!sortable) return equals_any(scalars, value, items, count);
    qsort(items, count, sizeof *items, order_literals);
    return search_halves(scalars, value, items, count);
}

// IN and BETWEEN are NULL if their first operand is, but not always if another is.
static const Expression *make_membership(Call *call) {
    Scalars *scalars = call->scalars;
    if (!unify_compared(call)) return NULL;
    Prelude outer = {.builder = call->builder}, inner = outer;
    const Expression *value = prelude_share(&inner, prelude_unwrap(&outer, argument(call, 0))), *result;
    if (is_named(call->name, "in")) {
        result = is_in(scalars, value, call->operands + 1, call->count - 1);
    } else {
        result = compare(scalars, EXPRESSION_GREATER_EQUAL, value, argument(call, 1));
        result =
            build_connective(scalars, true, result, compare(scalars, EXPRESSION_LESS_EQUAL, value, argument(call, 2)));
    }
    return prelude_close(&outer, prelude_close(&inner, result));
}

static const Expression *choose(Builder *builder, const Expression *condition, const Expression *then,
                                const Expression *otherwise) {
    if (then->type != otherwise->type) then = as_optional(builder, then), otherwise = as_optional(builder, otherwise);
    return build_select(builder, condition, then, otherwise);
}

const Expression *build_case(Scalars *scalars, const Expression *const *conditions, Operand *results, uint32_t count) {
    if (!operands_unify(scalars, results, count + 1)) return NULL;
    const Expression *result = results[count].value;
    while (count-- > 0) result = choose(&scalars->builder, conditions[count], results[count].value, result);
    return result;
}

static const Expression *make_case_of(Call *call) {
    Arena *arena = arena_of(call->scalars);
    uint32_t count = call->count / 2 - 1;
    Operand *tested = ARENA_ARRAY(arena, Operand, count + 1), *results = ARENA_ARRAY(arena, Operand, count + 1);
    const Expression **conditions = ARENA_ARRAY(arena, const Expression *, count);
    for (uint32_t i = 0; i <= count; i++) {
        tested[i] = call->operands[i ? 2 * i - 1 : 0];
        results[i] = call->operands[2 * i + 1 + (i < count)];
    }
    if (!operands_unify(call->scalars, tested, count + 1)) return NULL;
    Prelude prelude = {.builder = call->builder};
    const Expression *value = prelude_share(&prelude, tested[0].value);
    for (uint32_t i = 0; i < count; i++)
        conditions[i] =
            build_is(call->builder, compare(call->scalars, EXPRESSION_EQUAL, value, tested[i + 1].value), true);
    return prelude_close(&prelude, build_case(call->scalars, conditions, results, count));
}

static const Expression *make_coalesce(Call *call) {
    if (!operands_unify(call->scalars, call->operands, call->count)) return NULL;
    const Expression *result = argument(call, call->count - 1);
    for (uint32_t i = call->count - 1; i-- > 0;) {
        Prelude prelude = {.builder = call->builder};
        const Expression *value = prelude_unwrap(&prelude, argument(call, i)), *guard = prelude.guard;
        prelude.guard = NULL;
        result = guard ? prelude_close(&prelude, choose(call->builder, guard, value, result)) : value;
    }
    return result;
}

static const Expression *make_nullif(Call *call) {
    Prelude prelude = {.builder = call->builder};
    call->operands[0].value = prelude_share(&prelude, argument(call, 0));
    const Expression *value = as_optional(call->builder, argument(call, 0));
    if (!unify_compared(call)) return NULL;
    const Expression *equal =
        build_is(call->builder, compare(call->scalars, EXPRESSION_EQUAL, argument(call, 0), argument(call, 1)), true);
    return prelude_close(&prelude, build_select(call->builder, equal, build_zero(call->builder, value->type), value));
}

// NULLs are passed over.
static const Expression *make_extreme(Call *call) {
    if (!operands_unify(call->scalars, call->operands, call->count)) return NULL;
    Arena *arena = arena_of(call->scalars);
    const char *pick = call->text;
    const Expression *result = argument(call, 0);
    for (uint32_t i = 1; i < call->count; i++) {
        const Expression *next = argument(call, i);
        if (is_optional(result) && is_optional(next))
            result = SNIPPET(call->scalars, arena_format(arena, "!present(a) ? b : !present(b) ? a : %s(a, b)", pick),
                             result, next);
        else if (is_optional(result))
            result =
                SNIPPET(call->scalars, arena_format(arena, "present(a) ? %s(unwrap(a), b) : b", pick), result, next);
        else if (is_optional(next))
            result =
                SNIPPET(call->scalars, arena_format(arena, "present(b) ? %s(a, unwrap(b)) : a", pick), result, next);
        else
            result = SNIPPET(call->scalars, arena_format(arena, "%s(a, b)", pick), result, next);
    }
    return result;
}

static const Expression *make_typeof(Call *call) {
    return build_text(call->builder, text_of(scalar_type_spelling(arena_of(call->scalars), argument(call, 0)->type)));
}

const Overload logic_functions[] = {
    {"=|<>|<|<=|>|>=", "!aa", NULL, make_comparison},
    {"not", "b", "!a", NULL},
    {"is null", "!a", NULL, make_is_null},
    {"is distinct from", "!aa", NULL, make_distinct},
    {"in", "!aa*", NULL, make_membership},
    {"between", "!aaa", NULL, make_membership},
    {"case of", "!aaaa*", NULL, make_case_of},
    {"coalesce", "!a*", NULL, make_coalesce},
    {"ifnull|nvl", "!aa", NULL, make_coalesce},
    {"nullif", "!aa", NULL, make_nullif},
    {"greatest", "!a*", "max", make_extreme},
    {"least", "!a*", "min", make_extreme},
    {"typeof|pg_typeof", "!a", NULL, make_typeof},
    {"hash", "a", "hash(a)", NULL},
    {"error", "~t", "raise(a)", NULL},
    {0},
};
