#include "frontend/common/inferred.h"

static const Type *type_of_part(Types *types, const Shape *part) {
    return type_optional(types, type_of_shape(types, part));
}

static const Type *type_of_record(Types *types, const Shape *shape) {
    Field *fields = ARENA_ARRAY(types->arena, Field, shape->count);
    for (uint32_t i = 0; i < shape->count; i++)
        fields[i] = (Field){.name = shape->parts[i].name, .type = type_of_part(types, &shape->parts[i])};
    return type_record(types, fields, shape->count);
}

const Type *type_of_shape(Types *types, const Shape *shape) {
    switch (shape->kind) {
    case SHAPE_BOOL: return &type_bool;
    case SHAPE_INTEGER: return &type_i64;
    case SHAPE_WIDE_INTEGER: return type_decimal(types, DECIMAL_DIGITS_MAX, 0);
    case SHAPE_FLOAT: return &type_f64;
    case SHAPE_DATE:
    case SHAPE_TIME: return &type_time;
    case SHAPE_RECORD: return type_of_record(types, shape);
    case SHAPE_LIST: return type_list(types, type_of_part(types, shape->parts));
    case SHAPE_TEXT: break;
    }
    return &type_text;
}
