#include "reference/operations.h"

#include "runtime/builtins.h"

#include <math.h>
#include <string.h>

static bool call_builtin(Context *context, BuiltinId builtin, const void *const *operands, void *result) {
#define ARGUMENT(index, T) *(const Builtin##T *)operands[index]
#define CALL(name, ...)                                                                                                \
    case BUILTIN_ID_##name:                                                                                            \
        return builtin_##name(__VA_ARGS__, result);
#define BUILTIN_0(name, effect, R) CALL(name, context)
#define BUILTIN_1(name, effect, R, A) CALL(name, context, ARGUMENT(0, A))
#define BUILTIN_2(name, effect, R, A, B) CALL(name, context, ARGUMENT(0, A), ARGUMENT(1, B))
#define BUILTIN_3(name, effect, R, A, B, C) CALL(name, context, ARGUMENT(0, A), ARGUMENT(1, B), ARGUMENT(2, C))
#define BUILTIN_4(name, effect, R, A, B, C, D)                                                                         \
    CALL(name, context, ARGUMENT(0, A), ARGUMENT(1, B), ARGUMENT(2, C), ARGUMENT(3, D))
    switch (builtin) {
#include "runtime/builtins.def"
    default: return false;
    }
}

static void compose_sequence(const Type *element, List items, const void *const *operands) {
    for (uint32_t i = 0; i < items.count; i++) memcpy(list_item(items, element, i), operands[i], element->size);
}

static void compose(Arena *heap, const Type *type, const void *const *operands, uint32_t count, void *result) {
    if (type->kind == TYPE_RECORD) {
        for (uint32_t i = 0; i < count; i++)
            memcpy(record_field(type, result, i), operands[i], type->fields[i].type->size);
    } else if (type->kind == TYPE_MAP) {
        for (uint32_t i = 0; i < count; i += 2)
            memcpy(map_place(heap, result, type, operands[i], false), operands[i + 1], type->element->size);
    } else {
        if (type->kind == TYPE_LIST)
            *(List *)result = (List){arena_allocate(heap, (size_t)count * type->element->size), count, 0};
        compose_sequence(type->element, sequence_items(type, result), operands);
    }
}

static bool comparison_holds(ExpressionKind kind, const Type *type, const void *left, const void *right) {
    if (type->kind == TYPE_FLOAT && (isnan(float_load(type, left)) || isnan(float_load(type, right))))
        return kind == EXPRESSION_NOT_EQUAL;
    int order = value_compare(type, left, right);
    switch (kind) {
    case EXPRESSION_EQUAL: return order == 0;
    case EXPRESSION_NOT_EQUAL: return order != 0;
    case EXPRESSION_LESS: return order < 0;
    case EXPRESSION_LESS_EQUAL: return order <= 0;
    case EXPRESSION_GREATER: return order > 0;
    default: return order >= 0;
    }
}

static const void *extreme(ExpressionKind kind, const Type *type, const void *left, const void *right) {
    int order = value_compare(type, left, right);
    return (kind == EXPRESSION_MINIMUM ? order <= 0 : order >= 0) ? left : right;
}

static bool concatenate(Context *context, const Type *type, const void *left, const void *right, void *result) {
    if (type->kind == TYPE_LIST) return list_join(context, type, *(const List *)left, *(const List *)right, result);
    return text_join(context, (Text[]){*(const Text *)left, *(const Text *)right}, 2, result);
}

static int64_t length_of(const Type *type, const void *value) {
    if (type_is_textual(type)) return (int64_t)((const Text *)value)->length;
    return type->kind == TYPE_MAP ? ((const Map *)value)->count : sequence_items(type, value).count;
}

static void slice(const Type *type, const void *const *operands, void *result) {
    int64_t start = *(const int64_t *)operands[1], length = *(const int64_t *)operands[2];
    if (type->kind == TYPE_LIST) {
        *(List *)result = list_slice(*(const List *)operands[0], type->element->size, start, length);
    } else {
        *(Text *)result = text_slice(*(const Text *)operands[0], start, length);
    }
}

static bool contains(const Type *type, const void *container, const void *item) {
    if (type->kind == TYPE_MAP) return map_find(container, type, item) != NULL;
    return list_contains(type, *(const List *)container, item);
}

void *sequence_at(Context *context, const Type *type, const void *sequence, int64_t index) {
    int64_t length = length_of(type, sequence);
    if (index < 0 || index >= length) {
        context_fail_index(context, index, (size_t)length);
        return NULL;
    }
    if (type_is_textual(type)) return (void *)(((const Text *)sequence)->bytes + index);
    return list_item(sequence_items(type, sequence), type->element, (size_t)index);
}

// For those with at least one operand.
static bool operate_on(Context *context, const Expression *expression, const void *const *operands, void *result) {
    const ExpressionKind kind = expression->kind;
    const Type *type = expression->type, *first = expression->operands.items[0]->type;
    switch (kind) {
    case EXPRESSION_CONVERT: return value_convert(context, first, operands[0], type, result);
    case EXPRESSION_NOT: *(bool *)result = !*(const bool *)operands[0]; return true;
    case EXPRESSION_EQUAL:
    case EXPRESSION_NOT_EQUAL:
    case EXPRESSION_LESS:
    case EXPRESSION_LESS_EQUAL:
    case EXPRESSION_GREATER:
    case EXPRESSION_GREATER_EQUAL:
        *(bool *)result = comparison_holds(kind, first, operands[0], operands[1]);
        return true;
    case EXPRESSION_MINIMUM:
    case EXPRESSION_MAXIMUM: memcpy(result, extreme(kind, type, operands[0], operands[1]), type->size); return true;
    case EXPRESSION_CONCATENATE: return concatenate(context, type, operands[0], operands[1], result);
    case EXPRESSION_SOME: optional_set_present(type, memcpy(result, operands[0], first->size), true); return true;
    case EXPRESSION_PRESENT: *(bool *)result = optional_present(first, operands[0]); return true;
    case EXPRESSION_LENGTH: *(int64_t *)result = length_of(first, operands[0]); return true;
    case EXPRESSION_SLICE: slice(type, operands, result); return true;
    case EXPRESSION_CONTAINS: *(bool *)result = contains(first, operands[0], operands[1]); return true;
    case EXPRESSION_KEYS: *(List *)result = map_keys(context->arena, operands[0], first); return true;
    case EXPRESSION_REPEAT: return list_repeat(context, type, operands[0], *(const int64_t *)operands[1], result);
    case EXPRESSION_SORTED: *(List *)result = list_sorted(context, type, *(const List *)operands[0]); return true;
    case EXPRESSION_HASH: *(uint64_t *)result = hash_word(value_hash(first, operands[0])); return true;
    default: return operate_on_numbers(context, expression, operands, result);
    }
}

bool operate(Context *context, const Expression *expression, const void *const *operands, void *result) {
    const Type *type = expression->type;
    switch (expression->kind) {
    case EXPRESSION_INTEGER: integer_store(type, result, expression->integer); return true;
    case EXPRESSION_FLOAT: float_store(type, result, expression->real); return true;
    case EXPRESSION_TEXT: *(Text *)result = expression->text; return true;
    case EXPRESSION_ZERO: return true;
    case EXPRESSION_COMPOSE: compose(context->arena, type, operands, expression->operands.count, result); return true;
    case EXPRESSION_BUILTIN: return call_builtin(context, expression->builtin, operands, result);
    default: return operate_on(context, expression, operands, result);
    }
}
