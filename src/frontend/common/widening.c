#include "frontend/common/widening.h"

#include "frontend/common/scaffold.h"

#include <float.h>
#include <math.h>

const Type *type_widened(Types *types, const Type *left, const Type *right) {
    if (left == right) return left;
    if (left->kind == TYPE_LIST && right->kind == TYPE_LIST) {
        const Type *element = type_widened(types, left->element, right->element);
        return element ? type_list(types, element) : NULL;
    }
    if (left->kind != TYPE_SIGNED && left->kind != TYPE_FLOAT) return NULL;
    if (right->kind != TYPE_SIGNED && right->kind != TYPE_FLOAT) return NULL;
    const Type *wider = left->size > right->size ? left : right;
    if (left->kind == right->kind) return wider;
    return wider->kind == TYPE_FLOAT && left->size != right->size ? wider : &type_f64;
}

const Type *type_innermost(const Type *type) {
    while (type->kind == TYPE_LIST) type = type->element;
    return type;
}

static const Expression *adapt_integer(Builder *builder, Int128 value, const Type *type) {
    if (type_is_integer(type)) return type_holds_integer(type, value) ? build_integer(builder, type, value) : NULL;
    double rounded = type == &type_f32 ? (float)value : (double)value;
    return type->kind == TYPE_FLOAT && (Int128)rounded == value ? build_float(builder, type, rounded) : NULL;
}

static const Expression *adapt_float(Builder *builder, double value, const Type *type) {
    bool narrow = value == 0 || (fabs(value) <= FLT_MAX && fabs(value) >= FLT_MIN);
    return type == &type_f64 || (type == &type_f32 && narrow) ? build_float(builder, type, value) : NULL;
}

// Operands before `first` stay as they are.
static const Expression **adapt_operands(Builder *builder, ExpressionList operands, uint32_t first, const Type *type) {
    const Expression **adapted = ARENA_ARRAY(builder->program->arena, const Expression *, operands.count);
    for (uint32_t i = 0; i < operands.count; i++) {
        adapted[i] = i < first ? operands.items[i] : literal_adapt(builder, operands.items[i], type);
        if (!adapted[i]) return NULL;
    }
    return adapted;
}

const Expression *literal_adapt(Builder *builder, const Expression *literal, const Type *type) {
    if (literal->type == type) return literal;
    bool lists = literal->type->kind == TYPE_LIST && type->kind == TYPE_LIST;
    const Expression **operands = NULL;
    switch (literal->kind) {
    case EXPRESSION_INTEGER:
        return type_is_integer(literal->type) ? adapt_integer(builder, literal->integer, type) : NULL;
    case EXPRESSION_FLOAT: return adapt_float(builder, literal->real, type);
    case EXPRESSION_ZERO: return lists ? build_zero(builder, type) : NULL;
    case EXPRESSION_COMPOSE:
        operands = lists ? adapt_operands(builder, literal->operands, 0, type->element) : NULL;
        return operands ? build_compose(builder, type, operands, literal->operands.count) : NULL;
    case EXPRESSION_SELECT:
        operands = adapt_operands(builder, literal->operands, 1, type);
        return operands ? build_operation(builder, EXPRESSION_SELECT, operands, 3) : NULL;
    default: return NULL;
    }
}

const Expression *build_converted(Builder *builder, const Expression *value, const Type *type) {
    bool lists = value->type->kind == TYPE_LIST && type->kind == TYPE_LIST;
    if (!lists || value->type == type) return build_convert(builder, value, type);
    Routine routine = routine_open(builder, "convert", &value, 1);
    const Expression *converted = build_let_statement(builder, "converted", build_zero(builder, type));
    const Nest *loop = nest_open_for(builder, routine.parameters[0]);
    build_append(builder, converted, build_converted(builder, loop->item, type->element));
    nest_close(builder, loop);
    return routine_close(builder, &routine, converted);
}
