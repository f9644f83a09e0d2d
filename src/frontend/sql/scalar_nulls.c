// NULLs, at the least cost to code that runs for every row. An operation on values that may be NULL has the shape
//     let ... in present(x) && present(y) ? some(f(unwrap(x), unwrap(y))) : zero(T?)
// and whatever takes it as an operand, or as a condition, takes that shape apart again.
#include "frontend/sql/scalar_parts.h"

static const Expression *part(const Expression *expression, uint32_t index) {
    return expression->operands.items[index];
}

static bool is_cheap(const Expression *value) {
    switch (value->kind) {
    case EXPRESSION_INTEGER:
    case EXPRESSION_FLOAT:
    case EXPRESSION_TEXT:
    case EXPRESSION_ZERO:
    case EXPRESSION_LOCAL:
    case EXPRESSION_VARIABLE: return true;
    case EXPRESSION_FIELD:
    case EXPRESSION_SOME:
    case EXPRESSION_UNWRAP: return is_cheap(part(value, 0));
    default: return value->type->name && is_constant(value);
    }
}

const Expression *prelude_share(Prelude *prelude, const Expression *value) {
    if (is_cheap(value)) return value;
    const Local *local = build_declare_local(prelude->builder, "value", value->type);
    VECTOR_PUSH(prelude->builder->program->arena, &prelude->bindings, (LetBinding){local, value});
    return build_local(prelude->builder, local);
}

static bool is_true(const Expression *value) { return value->kind == EXPRESSION_INTEGER && value->integer; }

static const Expression *both(Builder *builder, const Expression *left, const Expression *right) {
    if (!left || is_true(left)) return right;
    if (is_true(right) || (right->kind == EXPRESSION_PRESENT && expression_equal(left, right))) return left;
    return build_binary(builder, EXPRESSION_AND, left, right);
}

static bool is_guarded(const Expression *value) {
    return value->kind == EXPRESSION_SELECT && part(value, 1)->kind == EXPRESSION_SOME &&
           part(value, 2)->kind == EXPRESSION_ZERO;
}

const Expression *prelude_unwrap(Prelude *prelude, const Expression *value) {
    Builder *builder = prelude->builder;
    if (!is_optional(value)) return value;
    for (; value->kind == EXPRESSION_LET; value = part(value, 1))
        VECTOR_PUSH(builder->program->arena, &prelude->bindings, (LetBinding){value->local, part(value, 0)});
    if (value->kind == EXPRESSION_SOME || value->kind == EXPRESSION_ZERO) {
        bool present = value->kind == EXPRESSION_SOME;
        prelude->guard = both(builder, prelude->guard, build_bool(builder, present));
        return present ? part(value, 0) : build_zero(builder, value->type->element);
    }
    if (is_guarded(value)) {
        prelude->guard = both(builder, prelude->guard, part(value, 0));
        return part(part(value, 1), 0);
    }
    value = prelude_share(prelude, value);
    prelude->guard = both(builder, prelude->guard, build_unary(builder, EXPRESSION_PRESENT, value));
    return build_unary(builder, EXPRESSION_UNWRAP, value);
}

const Expression *as_optional(Builder *builder, const Expression *value) {
    return !value || is_optional(value) ? value : build_unary(builder, EXPRESSION_SOME, value);
}

static const Expression *bind_all(const Prelude *prelude, const Expression *result) {
    for (uint32_t i = prelude->bindings.count; i-- > 0;)
        result =
            build_let(prelude->builder, prelude->bindings.items[i].local, prelude->bindings.items[i].value, result);
    return result;
}

const Expression *prelude_close(const Prelude *prelude, const Expression *result) {
    Builder *builder = prelude->builder;
    const Expression *guard = prelude->guard;
    if (!result) return NULL;
    if (guard && is_guarded(result)) {
        guard = both(builder, guard, part(result, 0));
        result = part(result, 1);
    }
    if (guard) result = as_optional(builder, result);
    if (guard && !is_true(guard)) result = build_select(builder, guard, result, build_zero(builder, result->type));
    return bind_all(prelude, result);
}

// The value is worked out all the same, unless that is plainly of no effect, so that its failures stay.
const Expression *build_is_present(Builder *builder, const Expression *value) {
    if (is_optional(value)) return build_unary(builder, EXPRESSION_PRESENT, value);
    Prelude prelude = {.builder = builder};
    prelude_share(&prelude, value);
    return bind_all(&prelude, build_bool(builder, true));
}

const Expression *build_is(Builder *builder, const Expression *value, bool wanted) {
    Prelude prelude = {.builder = builder};
    value = prelude_unwrap(&prelude, value);
    if (!wanted) value = value->kind == EXPRESSION_NOT ? part(value, 0) : build_unary(builder, EXPRESSION_NOT, value);
    return bind_all(&prelude, both(builder, prelude.guard, value));
}
