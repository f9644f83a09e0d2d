#include "reference/folds.h"

#include "runtime/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A row has a sample for each fold: a record of these, each but the first a tuple.
enum { SAMPLE_SEEN, SAMPLE_ARGUMENT, SAMPLE_ORDER };

static ExpressionList argument_of(const Fold *fold) {
    return (ExpressionList){(const Expression **)&fold->argument, fold->argument != NULL, 0};
}

static ExpressionList order_of(Arena *arena, const Fold *fold) {
    ExpressionList order = {0};
    FOR_EACH(key, fold->order) VECTOR_PUSH(arena, &order, key->value);
    return order;
}

Windows *folds_windows(Node *node, Window policies) {
    const Aggregate *aggregate = node->written->aggregate;
    Interpreter *interpreter = &node->engine->interpreter;
    Arena *lasting = &node->engine->lasting;
    FieldList samples = {0};
    FOR_EACH(fold, aggregate->folds) {
        Field parts[] = {{.name = "seen", .type = &type_bool},
                         {.name = "argument", .type = tuple_type(interpreter, argument_of(fold))},
                         {.name = "order", .type = tuple_type(interpreter, order_of(lasting, fold))}};
        Field sample = {.name = "", .type = type_record(&interpreter->types, parts, COUNT_OF(parts))};
        VECTOR_PUSH(lasting, &samples, sample);
    }
    Windows *windows = windows_create((Windows){.node = node,
                                                .scope = aggregate->scope,
                                                .policies = policies,
                                                .keys = aggregate->keys,
                                                .sample = folds_sample});
    windows->values_type = type_record(&interpreter->types, samples.items, samples.count);
    return windows;
}

static bool evaluate_part(Frame *frame, ExpressionList expressions, const Type *type, void *sample, uint32_t part) {
    const void *tuple = evaluate_tuple(frame, expressions, type->fields[part].type);
    return tuple && memcpy(record_field(type, sample, part), tuple, type->fields[part].type->size);
}

void *folds_sample(const Windows *windows, Frame *frame) {
    Arena *heap = &windows->node->engine->heap;
    void *samples = arena_zeroed(heap, windows->values_type->size);
    for (uint32_t i = 0; i < windows->values_type->count; i++) {
        const Fold *fold = &windows->node->written->aggregate->folds.items[i];
        const bool *seen = fold->filter ? evaluate(frame, fold->filter) : &(bool){true};
        if (!seen) return NULL;
        if (!*seen) continue;
        const Type *type = windows->values_type->fields[i].type;
        bool *sample = record_field(windows->values_type, samples, i);
        *sample = true;
        if (!evaluate_part(frame, argument_of(fold), type, sample, SAMPLE_ARGUMENT) ||
            !evaluate_part(frame, order_of(heap, fold), type, sample, SAMPLE_ORDER))
            return NULL;
    }
    return samples;
}

static bool *sample_of(const Windows *windows, const Held *held, uint32_t fold) {
    return record_field(windows->values_type, held->values, fold);
}

void folds_retract(const Windows *windows, HeldList rows, const Held *retracted) {
    for (uint32_t i = 0; i < windows->values_type->count; i++) {
        FOR_EACH(held, rows) {
            bool *sample = sample_of(windows, *held, i);
            if (value_compare(windows->values_type->fields[i].type, sample, sample_of(windows, retracted, i))) continue;
            *sample = false;
            break;
        }
    }
}

bool folds_see(const Windows *windows, const Held *held) {
    for (uint32_t i = 0; i < windows->values_type->count; i++)
        if (*sample_of(windows, held, i)) return true;
    return false;
}

// What one fold sees.
typedef struct Column {
    const Fold *fold;
    const Type *sample;
    VECTOR(const void *) samples;
} Column;

static const void *value_at(const Column *column, uint32_t index) {
    return record_field(column->sample, column->samples.items[index], SAMPLE_ARGUMENT);
}

static Column column_of(const Windows *windows, HeldList rows, uint32_t index) {
    Engine *engine = windows->node->engine;
    Column column = {.fold = &windows->node->written->aggregate->folds.items[index],
                     .sample = windows->values_type->fields[index].type};
    const Type *set = type_map(&engine->interpreter.types, column.sample->fields[SAMPLE_ARGUMENT].type, &type_bool);
    Map earlier = {0};
    FOR_EACH(held, rows) {
        const bool *sample = sample_of(windows, *held, index);
        if (!*sample) continue;
        if (fold_is_distinct(column.fold)) {
            const void *value = record_field(column.sample, sample, SAMPLE_ARGUMENT);
            if (map_find(&earlier, set, value)) continue;
            map_place(&engine->heap, &earlier, set, value, false);
        }
        VECTOR_PUSH(&engine->heap, &column.samples, sample);
    }
    return column;
}

static DecimalSum whole_sum(const Column *column) {
    DecimalSum sum = {0};
    for (uint32_t i = 0; i < column->samples.count; i++)
        decimal_sum_add(&sum, integer_load(column->fold->argument->type, value_at(column, i)), 0);
    return sum;
}

static Moments moments_of(Arena *heap, const Column *column) {
    Moments moments = {0};
    for (uint32_t i = 0; i < column->samples.count; i++) {
        double value = float_load(column->fold->argument->type, value_at(column, i));
        if (column->fold->kind == FOLD_SQUARED_DEVIATIONS) {
            moments_add(heap, &moments, value, 1);
        } else {
            exact_sum_add(heap, &moments.values, value, 1);
        }
    }
    return moments;
}

static double fold_floats(Arena *heap, const Column *column) {
    Moments moments = moments_of(heap, column);
    uint32_t count = column->samples.count;
    if (column->fold->kind == FOLD_SQUARED_DEVIATIONS) return moments_squared_deviations(heap, &moments, count);
    return exact_sum_round(&moments.values) / (column->fold->kind == FOLD_AVERAGE ? count : 1);
}

static bool fold_numbers(Interpreter *interpreter, const Column *column, const Type *type, void *result) {
    const Fold *fold = column->fold;
    if (fold->argument->type->kind == TYPE_FLOAT) {
        *(double *)result = fold_floats(interpreter->context.arena, column);
        return true;
    }
    DecimalSum sum = whole_sum(column);
    if (fold->kind == FOLD_AVERAGE) {
        *(double *)result = decimal_sum_average(sum, fold->argument->type->scale, column->samples.count);
        return true;
    }
    integer_store(type, result, sum.low);
    return fold->kind == FOLD_WRAPPING_SUM || (!sum.carries && integer_fits(type, sum.low)) ||
           interpreter_fail(interpreter, fold->span, REASON_OVERFLOW);
}

// For the folds whose result is one of the values.
static const void *chosen(const Column *column) {
    FoldKind kind = column->fold->kind;
    const void *best = value_at(column, kind == FOLD_LAST ? column->samples.count - 1 : 0);
    for (uint32_t i = 1; (kind == FOLD_MINIMUM || kind == FOLD_MAXIMUM) && i < column->samples.count; i++) {
        int order = value_compare(column->fold->argument->type, value_at(column, i), best);
        if (kind == FOLD_MINIMUM ? order < 0 : order > 0) best = value_at(column, i);
    }
    return best;
}

// Compares places in the column; on a tie the earlier comes first.
static int compare_places(const void *left, const void *right, void *data) {
    const Column *column = data;
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    const Type *keys = column->sample->fields[SAMPLE_ORDER].type;
    for (uint32_t i = 0; i < keys->count; i++) {
        size_t offset = column->sample->fields[SAMPLE_ORDER].offset + keys->fields[i].offset;
        int order = value_compare(keys->fields[i].type, (const char *)column->samples.items[first] + offset,
                                  (const char *)column->samples.items[second] + offset);
        if (order) return column->fold->order.items[i].descending ? -order : order;
    }
    return (first > second) - (first < second);
}

static List collected(Arena *heap, const Column *column) {
    uint32_t count = column->samples.count, *places = ARENA_ARRAY(heap, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) places[i] = i;
    if (column->fold->order.count) qsort_r(places, count, sizeof *places, compare_places, (void *)column);
    const Type *element = column->fold->argument->type;
    List list = {arena_allocate(heap, (size_t)count * element->size), count, 0};
    for (uint32_t i = 0; i < count; i++)
        memcpy(list_item(list, element, i), value_at(column, places[i]), element->size);
    return list;
}

// A number as an f64, without its lowest bits.
static uint64_t leading_bits(const Type *type, const void *value, int ignored) {
    double number = type == &type_f64 ? *(const double *)value : (double)*(const int64_t *)value;
    number = isnan(number) ? fabs((double)NAN) : number + 0.0;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> ignored;
}

// Of sorted values. If no bits are `ignored`, not even zero, only equal values share a bar.
static List bars_of(Arena *heap, const Type *bar, List values, int ignored) {
    const Type *type = bar->fields[0].type;
    List bars = {arena_zeroed(heap, (size_t)values.count * bar->size), 0, 0};
    for (uint32_t i = 0; i < values.count; i++) {
        const void *value = list_item(values, type, i), *before = list_item(values, type, i ? i - 1 : 0);
        bool joins = ignored < 0 ? value_compare(type, before, value) == 0
                                 : leading_bits(type, before, ignored) == leading_bits(type, value, ignored);
        if (i == 0 || !joins) {
            void *least = memcpy(list_item(bars, bar, bars.count++), value, type->size);
            if (type->kind == TYPE_FLOAT) float_store(type, least, float_load(type, least) + 0.0);
        }
        ++*(int64_t *)record_field(bar, list_item(bars, bar, bars.count - 1), 1);
    }
    return bars;
}

static List histogram(Interpreter *interpreter, const Column *column) {
    Arena *heap = interpreter->context.arena;
    const Fold *fold = column->fold;
    List values = list_sorted(&interpreter->context, type_list(&interpreter->types, fold->argument->type),
                              collected(heap, column));
    for (int ignored = -1;; ignored++) {
        List bars = bars_of(heap, fold->result->type->element, values, ignored);
        if (!fold->limit || bars.count <= fold->limit) return bars;
    }
}

static bool fold_column(Interpreter *interpreter, const Column *column, FoldSetting setting, void *result) {
    const Fold *fold = column->fold;
    const Type *type = fold->result->type;
    if (fold->filter && !fold_is_total(fold->kind)) {
        optional_set_present(type, result, column->samples.count > 0);
        type = type->element;
    }
    if (!fold->argument) {
        int64_t bound = fold->kind == FOLD_WINDOW_START ? setting.start : setting.end;
        *(int64_t *)result = fold->kind == FOLD_COUNT ? column->samples.count : bound;
        return true;
    }
    // For no rows the result stays zero, empty or absent.
    if (!column->samples.items) return true;
    switch (fold->kind) {
    case FOLD_COUNT_DISTINCT: *(int64_t *)result = column->samples.count; break;
    case FOLD_SUM:
    case FOLD_WRAPPING_SUM:
    case FOLD_AVERAGE:
    case FOLD_SQUARED_DEVIATIONS: return fold_numbers(interpreter, column, type, result);
    case FOLD_COLLECT:
    case FOLD_DISTINCT:
        *(List *)result = collected(interpreter->context.arena, column);
        if (fold->limit) list_truncate(result, fold->limit);
        break;
    case FOLD_HISTOGRAM: *(List *)result = histogram(interpreter, column); break;
    default: memcpy(result, chosen(column), type->size); break;
    }
    return true;
}

const void *folds_row(const Windows *windows, HeldList rows, FoldSetting setting) {
    const Aggregate *aggregate = windows->node->written->aggregate;
    Interpreter *interpreter = &windows->node->engine->interpreter;
    uint32_t mark = interpreter->temporary_count;
    Frame frame = node_frame(windows->node, aggregate->scope, 0, setting.probe);
    for (uint32_t i = 0; i < aggregate->folds.count; i++) {
        const Local *local = aggregate->folds.items[i].result;
        void *result = frame.locals[local->index].value = temporary(interpreter, local->type->size);
        Column column = column_of(windows, rows, i);
        if (!fold_column(interpreter, &column, setting, result)) return NULL;
    }
    const void *value = evaluate(&frame, aggregate->yield);
    const void *row = value ? store_on_heap(interpreter, aggregate->yield->type, value) : NULL;
    interpreter->temporary_count = mark;
    return row;
}
