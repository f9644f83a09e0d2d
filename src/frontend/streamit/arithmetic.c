// Operators, with Java's meaning: an int wraps, and a shift's count is taken modulo 32.
#include "frontend/streamit/coder.h"

const Type *streamit_common_type(const Unit *unit, const Type *left, const Type *right) {
    int left_rank = streamit_type_rank(unit, left), right_rank = streamit_type_rank(unit, right);
    if (left != right && (!left_rank || !right_rank)) return NULL;
    return left_rank > right_rank ? left : right;
}

const Expression *streamit_as_condition(Coder *coder, const Expression *value, Span span) {
    return value->type == &type_i32 ? streamit_cast(coder, value, &type_bool)
                                    : streamit_coerce(coder, value, &type_bool, span);
}

const Expression *streamit_as_text(Coder *coder, const Expression *value) {
    if (value->type == coder->unit->complex) return streamit_call_library(coder, "complex_text", value, NULL);
    return build_convert(&coder->builder, value, &type_text);
}

const Expression *streamit_apply_prefix(Coder *coder, const OperatorRule *rule, const Expression *operand) {
    Builder *builder = &coder->builder;
    if (rule->meaning == EXPRESSION_NOT)
        return build_unary(builder, EXPRESSION_NOT, streamit_as_condition(coder, operand, builder->span));
    if (rule->meaning == EXPRESSION_NEGATE) {
        if (operand->type == coder->unit->complex) return streamit_call_library(coder, "complex_negate", operand, NULL);
        if (operand->kind == EXPRESSION_FLOAT) return build_float(builder, operand->type, -operand->real);
        if (operand->type->kind == TYPE_FLOAT) return build_unary(builder, EXPRESSION_NEGATE, operand);
    }
    operand = streamit_coerce(coder, operand, &type_i32, builder->span);
    if (rule->meaning == EXPRESSION_COMPLEMENT) return build_unary(builder, EXPRESSION_COMPLEMENT, operand);
    if (operand->kind == EXPRESSION_INTEGER) return build_int(coder, (int32_t)(0U - (uint32_t)operand->integer));
    return build_binary(builder, EXPRESSION_SUBTRACT_WRAPPING, build_int(coder, 0), operand);
}

static const Expression *shift_count(Coder *coder, const Expression *count) {
    Builder *builder = &coder->builder;
    if (count->kind == EXPRESSION_INTEGER) return build_i64(builder, (uint32_t)count->integer & 31);
    return build_convert(builder, build_binary(builder, EXPRESSION_BIT_AND, count, build_int(coder, 31)), &type_i64);
}

// The least int divided by -1 wraps.
static const Expression *divide_ints(Builder *builder, const Expression *left, const Expression *right) {
    if (right->kind == EXPRESSION_INTEGER && right->integer != -1)
        return build_binary(builder, EXPRESSION_DIVIDE, left, right);
    left = build_convert(builder, left, &type_i64);
    return build_wrap(builder, build_binary(builder, EXPRESSION_DIVIDE, left, build_convert(builder, right, &type_i64)),
                      &type_i32);
}

static const Expression *apply_to_ints(Coder *coder, ExpressionKind kind, const Expression *left,
                                       const Expression *right) {
    switch (kind) {
    case EXPRESSION_ADD: kind = EXPRESSION_ADD_WRAPPING; break;
    case EXPRESSION_SUBTRACT: kind = EXPRESSION_SUBTRACT_WRAPPING; break;
    case EXPRESSION_MULTIPLY: kind = EXPRESSION_MULTIPLY_WRAPPING; break;
    case EXPRESSION_DIVIDE: return divide_ints(&coder->builder, left, right);
    case EXPRESSION_SHIFT_LEFT:
    case EXPRESSION_SHIFT_RIGHT: right = shift_count(coder, right); break;
    default: break;
    }
    return build_binary(&coder->builder, kind, left, right);
}

// NULL if complex numbers lack the operator.
static const char *complex_function(ExpressionKind kind) {
    switch (kind) {
    case EXPRESSION_ADD: return "complex_add";
    case EXPRESSION_SUBTRACT: return "complex_subtract";
    case EXPRESSION_MULTIPLY: return "complex_multiply";
    case EXPRESSION_DIVIDE: return "complex_divide";
    case EXPRESSION_EQUAL: return "complex_equal";
    case EXPRESSION_NOT_EQUAL: return "complex_unequal";
    default: return NULL;
    }
}

// NULL if the operator does not apply.
static const Expression *apply_to_numbers(Coder *coder, ExpressionKind kind, const Type *type, const Expression *left,
                                          const Expression *right) {
    bool bitwise = kind >= EXPRESSION_BIT_AND && kind <= EXPRESSION_BIT_XOR;
    bool shifts = kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT;
    if (type == &type_bool || type == &type_i32) {
        const Expression *result =
            apply_to_ints(coder, kind, streamit_cast(coder, left, &type_i32), streamit_cast(coder, right, &type_i32));
        return bitwise ? streamit_cast(coder, result, type) : result;
    }
    left = streamit_cast(coder, left, type);
    right = streamit_cast(coder, right, type);
    if (type == coder->unit->complex)
        return complex_function(kind) ? streamit_call_library(coder, complex_function(kind), left, right) : NULL;
    return bitwise || shifts ? NULL : build_binary(&coder->builder, kind, left, right);
}

const Expression *streamit_apply_infix(Coder *coder, const OperatorRule *rule, const Expression *left,
                                       const Expression *right) {
    Unit *unit = coder->unit;
    if (rule->meaning == EXPRESSION_ADD && (left->type == &type_text || right->type == &type_text))
        return build_binary(&coder->builder, EXPRESSION_CONCATENATE, streamit_as_text(coder, left),
                            streamit_as_text(coder, right));
    const Type *type = streamit_common_type(unit, left->type, right->type);
    const Expression *result =
        type && streamit_type_rank(unit, type) ? apply_to_numbers(coder, rule->meaning, type, left, right) : NULL;
    if (!result)
        streamit_fault(unit, coder->builder.span, "\"%s\" does not apply to %s and %s", rule->spelling,
                       streamit_spell_type(unit, left->type), streamit_spell_type(unit, right->type));
    return result ? result : build_int(coder, 0);
}
