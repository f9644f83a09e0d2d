// The aggregate template. Every firing works out every fold afresh from the rows.
#include "reference/windows.h"
#include "runtime/exact_sum.h"

#include <string.h>

static void prepare(Node *node) {
    const Aggregate *aggregate = node->written->aggregate;
    ExpressionList arguments = {0};
    FOR_EACH(fold, aggregate->folds)
        if (fold->argument) VECTOR_PUSH(&node->engine->lasting, &arguments, fold->argument);
    node->state = windows_create((Windows){.node = node,
                                           .scope = aggregate->scope,
                                           .policies = aggregate->window,
                                           .keys = aggregate->keys,
                                           .values = arguments});
}

// One of the values of each row, as a list.
static List column(const Windows *windows, HeldList rows, uint32_t field) {
    const Type *tuple = windows->values_type, *element = tuple->fields[field].type;
    List values = {arena_allocate(&windows->node->engine->heap, (size_t)rows.count * element->size), rows.count, 0};
    for (uint32_t i = 0; i < rows.count; i++)
        memcpy(list_item(values, element, i), record_field(tuple, rows.items[i]->values, field), element->size);
    return values;
}

static Int128 integer_sum(const Type *element, List values) {
    Int128 sum = 0;
    for (uint32_t i = 0; i < values.count; i++) sum += integer_load(element, list_item(values, element, i));
    return sum;
}

static double rounded_sum(Arena *heap, const Type *element, List values) {
    if (element->kind != TYPE_FLOAT) return (double)integer_sum(element, values);
    ExactSum sum = {0};
    for (uint32_t i = 0; i < values.count; i++)
        exact_sum_add(heap, &sum, float_load(element, list_item(values, element, i)), 1);
    return exact_sum_round(&sum);
}

static bool fold_sum(Interpreter *interpreter, const Fold *fold, List values, void *result) {
    const Type *element = fold->argument->type;
    if (element->kind == TYPE_FLOAT) {
        *(double *)result = rounded_sum(interpreter->context.arena, element, values);
        return true;
    }
    Int128 sum = integer_sum(element, values);
    integer_store(fold->result->type, result, sum);
    return integer_fits(fold->result->type, sum) || interpreter_fail(interpreter, fold->span, REASON_OVERFLOW);
}

// For the folds whose result is one of the values.
static const void *chosen(FoldKind kind, const Type *element, List values) {
    const void *best = list_item(values, element, kind == FOLD_LAST ? values.count - 1 : 0);
    for (uint32_t i = 1; (kind == FOLD_MINIMUM || kind == FOLD_MAXIMUM) && i < values.count; i++) {
        int order = value_compare(element, list_item(values, element, i), best);
        if (kind == FOLD_MINIMUM ? order < 0 : order > 0) best = list_item(values, element, i);
    }
    return best;
}

static List distinct(Interpreter *interpreter, const Type *element, List values) {
    const Type *type = type_map(&interpreter->types, element, &type_bool);
    Map seen = {0};
    for (uint32_t i = 0; i < values.count; i++)
        map_place(interpreter->context.arena, &seen, type, list_item(values, element, i), false);
    return map_keys(interpreter->context.arena, &seen, type);
}

// For every fold that has an argument. There is at least one value.
static bool fold_values(Interpreter *interpreter, const Fold *fold, List values, void *result) {
    const Type *element = fold->argument->type;
    switch (fold->kind) {
    case FOLD_SUM: return fold_sum(interpreter, fold, values, result);
    case FOLD_AVERAGE:
        *(double *)result = rounded_sum(interpreter->context.arena, element, values) / values.count;
        break;
    case FOLD_COLLECT: *(List *)result = values; break;
    case FOLD_DISTINCT: *(List *)result = distinct(interpreter, element, values); break;
    case FOLD_COUNT_DISTINCT: *(int64_t *)result = distinct(interpreter, element, values).count; break;
    default: memcpy(result, chosen(fold->kind, element, values), element->size); break;
    }
    return true;
}

static bool yield_group(Node *node, HeldList rows) {
    const Aggregate *aggregate = node->written->aggregate;
    Interpreter *interpreter = &node->engine->interpreter;
    uint32_t mark = interpreter->temporary_count, field = 0;
    Frame frame = frame_create(interpreter, aggregate->scope);
    FOR_EACH(fold, aggregate->folds) {
        void *result = frame.locals[fold->result->index].value = temporary(interpreter, fold->result->type->size);
        if (!fold->argument) {
            *(int64_t *)result = rows.count;
        } else if (!fold_values(interpreter, fold, column(node->state, rows, field++), result)) {
            return false;
        }
    }
    bool succeeded = node_yield(node, &frame, aggregate->yield);
    interpreter->temporary_count = mark;
    return succeeded;
}

static bool fire(Node *node, HeldList rows) {
    Groups groups = windows_group(node->state, rows);
    FOR_EACH(group, groups)
        if (!yield_group(node, *group)) return false;
    node_punctuate(node, 0);
    return true;
}

static bool take(Node *node, uint32_t port, Item item) {
    (void)port;
    return windows_take(node->state, item, fire);
}

static bool watch_clock(Node *node) { return windows_watch_clock(node->state, fire); }

static bool end(Node *node) {
    windows_count_left_over(node->state);
    return true;
}

const Behaviour behaviour_aggregate = {
    .prepare = prepare, .clock = watch_clock, .take = take, .end = end, .relocate = node_relocate_windows};
