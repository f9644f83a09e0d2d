#include "codegen/folds.h"

#include "analysis/effects.h"

// Looking through this many rows costs less than the unpredictable branches of keeping a ladder.
enum { RECOUNT_ROWS_MAX = 8 };

static bool is_extreme(FoldKind kind) { return kind == FOLD_MINIMUM || kind == FOLD_MAXIMUM; }
static bool picks(FoldKind kind) { return is_extreme(kind) || kind == FOLD_FIRST || kind == FOLD_LAST; }

// The index of an expression in the list that always has the same value, or else the list's count.
static uint32_t find_same(Module *module, ExpressionList list, const Expression *wanted) {
    uint32_t index = expression_is_erratic(module->arena, wanted) ? list.count : 0;
    while (index < list.count && !expression_equal(list.items[index], wanted)) index++;
    return index;
}

static Method method_for(Module *module, const Aggregate *aggregate, const Fold *fold) {
    if (fold->kind == FOLD_COUNT) return METHOD_COUNT;
    const Type *type = fold->argument->type;
    // Equal keys that hold floats may still differ, as the two zeros do.
    if (picks(fold->kind) && type_is_scalar(type) && type->kind != TYPE_FLOAT &&
        find_same(module, aggregate->keys, fold->argument) < aggregate->keys.count)
        return METHOD_KEY;
    if (fold->kind == FOLD_SUM || fold->kind == FOLD_AVERAGE)
        return type->kind == TYPE_FLOAT ? METHOD_EXACT_SUM : METHOD_INTEGER_SUM;
    const Window *window = &aggregate->window;
    if (window->slide.kind == POLICY_NONE)
        return picks(fold->kind) ? METHOD_PICK : fold->kind == FOLD_COLLECT ? METHOD_LIST : METHOD_TALLY;
    bool is_short = window->size.kind == POLICY_COUNT && window->size.amount <= RECOUNT_ROWS_MAX &&
                    !module->optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION];
    if (is_extreme(fold->kind) && !is_short) return METHOD_LADDER;
    return fold->kind == FOLD_COUNT_DISTINCT ? METHOD_TALLY : METHOD_RECOUNT;
}

static const Type *accumulator_type(Module *module, Method method, const Type *argument) {
    Field rung[] = {{.name = "value", .type = argument}, {.name = "number", .type = &type_i64}};
    switch (method) {
    case METHOD_INTEGER_SUM: return type_decimal(&module->types, 38, 0);
    case METHOD_EXACT_SUM: return module->exact_sum;
    case METHOD_PICK: return argument;
    case METHOD_LIST: return type_list(&module->types, argument);
    case METHOD_TALLY: return type_map(&module->types, argument, &type_i64);
    case METHOD_LADDER: return type_ring(&module->types, type_record(&module->types, rung, COUNT_OF(rung)));
    default: return NULL;
    }
}

Folds folds_plan(Module *module, const Aggregate *aggregate, FieldList *group) {
    Folds folds = {.module = module, .aggregate = aggregate};
    FOR_EACH(fold, aggregate->folds) {
        Accumulator made = {fold, method_for(module, aggregate, fold), 0, C(module, "fold%u", folds.all.count), NULL};
        if (made.method == METHOD_KEY) {
            made.index = find_same(module, aggregate->keys, fold->argument);
        } else if (made.method != METHOD_COUNT) {
            made.index = find_same(module, folds.arguments, fold->argument);
            if (made.index == folds.arguments.count) VECTOR_PUSH(module->arena, &folds.arguments, fold->argument);
            made.type = accumulator_type(module, made.method, fold->argument->type);
        }
        if (made.type) add_field(module, group, made.name, made.type);
        VECTOR_PUSH(module->arena, &folds.all, made);
    }
    return folds;
}

static const char *place_of(Module *module, const Accumulator *accumulator) {
    return C(module, "group->%s_", accumulator->name);
}

// Whether a newer value takes the place of an older one.
static const char *c_beats(Module *module, const Fold *fold, const char *newer, const char *older) {
    if (!is_extreme(fold->kind)) return fold->kind == FOLD_LAST ? "true" : "false";
    const Type *type = fold->argument->type;
    return fold->kind == FOLD_MINIMUM ? c_precedes(module, type, newer, older) : c_precedes(module, type, older, newer);
}

// Declares `tally`, the map's entry for a value, or NULL.
static void print_tally_entry(Body *body, const Type *type, const char *map, const char *value) {
    Module *module = body->module;
    print(body->out, "uint64_t tally_hash = %s;", c_hash(module, type->key, value));
    print(body->out, "%s *tally = %s;", c_type(module, type->entry), c_find(module, type, map, value, "tally_hash"));
}

static void print_tally_add(Body *body, const Accumulator *accumulator, const char *value) {
    const char *place = place_of(body->module, accumulator);
    print_tally_entry(body, accumulator->type, place, value);
    print(body->out, "if (!tally) {\ntally = map_add(turn->state_arena, &%s, %s, tally_hash);\ntally->key_ = %s;",
          place, c_descriptor(body->module, accumulator->type), value);
    print_keep(body, accumulator->type->key, "tally->key_");
    print(body->out, "}\ntally->value_++;");
}

static void print_list_add(Body *body, const Accumulator *accumulator, const char *value) {
    Module *module = body->module;
    const Type *element = accumulator->type->element;
    const char *place = place_of(module, accumulator), *kept = print_temporary(body, element, value);
    print_keep(body, element, kept);
    print(body->out, "if (%s.count >= %s.capacity) list_reserve(turn->state_arena, &%s, %s, %s.count + 1);", place,
          place, place, c_descriptor(module, element), place);
    print(body->out, "%s = %s;", c_element(module, accumulator->type, place, C(module, "%s.count++", place)), kept);
}

static void print_ladder_add(Body *body, const Accumulator *accumulator, const char *value) {
    Module *module = body->module;
    const Type *rung = accumulator->type->element;
    const char *place = place_of(module, accumulator);
    const char *last = C(module, "%s.value_", c_ring_item(module, rung, place, C(module, "%s.count - 1", place)));
    print(body->out, "while (%s.count && %s) %s.count--;", place, c_beats(module, accumulator->fold, value, last),
          place);
    print_ring_push(body, rung, place, C(module, "(%s){%s, group->taken_}", c_type(module, rung), value));
}

static void print_add(Body *body, const Accumulator *accumulator, const char *value) {
    Module *module = body->module;
    const char *place = place_of(module, accumulator);
    print(body->out, "{");
    switch (accumulator->method) {
    case METHOD_INTEGER_SUM: print(body->out, "%s += %s;", place, value); break;
    case METHOD_EXACT_SUM: print(body->out, "exact_sum_add(turn->state_arena, &%s, %s, 1);", place, value); break;
    case METHOD_PICK:
        print(body->out, "if (!group->count_ || %s) {\n%s = %s;", c_beats(module, accumulator->fold, value, place),
              place, value);
        print_keep(body, accumulator->type, place);
        print(body->out, "}");
        break;
    case METHOD_LIST: print_list_add(body, accumulator, value); break;
    case METHOD_TALLY: print_tally_add(body, accumulator, value); break;
    default: print_ladder_add(body, accumulator, value); break;
    }
    print(body->out, "}");
}

void print_folds_add(Body *body, const Folds *folds) {
    FOR_EACH(accumulator, folds->all) {
        if (accumulator->type) print_add(body, accumulator, C(body->module, "sample.v%u_", accumulator->index));
    }
}

static const char *held_value(const Folds *folds, const Accumulator *accumulator, const char *index) {
    return C(folds->module, "%s.sample_.v%u_", c_ring_item(folds->module, folds->row, "group->rows_", index),
             accumulator->index);
}

void print_folds_remove(Body *body, const Folds *folds) {
    Module *module = body->module;
    FOR_EACH(accumulator, folds->all) {
        if (!accumulator->type) continue;
        const char *place = place_of(module, accumulator), *value = held_value(folds, accumulator, "0");
        switch (accumulator->method) {
        case METHOD_INTEGER_SUM: print(body->out, "%s -= %s;", place, value); break;
        case METHOD_EXACT_SUM: print(body->out, "exact_sum_add(turn->state_arena, &%s, %s, -1);", place, value); break;
        case METHOD_TALLY:
            print(body->out, "{");
            print_tally_entry(body, accumulator->type, place, value);
            print(body->out, "if (--tally->value_ == 0) map_remove_entry(&%s, tally);\n}", place);
            break;
        default:
            print(body->out, "if (%s.number_ == group->taken_ - group->rows_.count) ring_drop_first(&%s);",
                  c_ring_item(module, accumulator->type->element, place, "0"), place);
        }
    }
}

void print_folds_merge(Body *body, const Folds *folds) {
    Module *module = body->module;
    FOR_EACH(accumulator, folds->all) {
        const Type *type = accumulator->type;
        if (!type) continue;
        const char *other = C(module, "row->value_.%s_", accumulator->name);
        if (accumulator->method == METHOD_EXACT_SUM) {
            print(body->out, "exact_sum_merge(turn->state_arena, &%s, &%s);", place_of(module, accumulator), other);
        } else if (accumulator->method == METHOD_LIST || accumulator->method == METHOD_TALLY) {
            // Nothing is ever removed from a tumbling tally, so all its entries are live.
            print(body->out, "for (uint32_t i = 0; i < %s.count; i++) {", other);
            print_add(body, accumulator,
                      type->kind == TYPE_LIST
                          ? c_element(module, type, other, "i")
                          : C(module, "((%s *)%s.entries)[i].key_", c_type(module, type->entry), other));
            print(body->out, "}");
        } else {
            print_add(body, accumulator, other);
        }
    }
}

static const char *print_recounted_list(Body *body, const Folds *folds, const Accumulator *accumulator) {
    Module *module = body->module;
    const Type *type = accumulator->fold->result->type;
    const char *value = held_value(folds, accumulator, "i"),
               *loop = "for (uint32_t i = 0; i < group->rows_.count; i++)";
    if (accumulator->fold->kind == FOLD_COLLECT) {
        const char *list = print_temporary(
            body, type,
            C(module, "{arena_allocate(turn->context.arena, (size_t)group->rows_.count * %u), group->rows_.count, 0}",
              type->element->size));
        print(body->out, "%s %s = %s;", loop, c_element(module, type, list, "i"), value);
        return list;
    }
    const Type *set_type = type_map(&module->types, type->element, &type_bool);
    const char *set = print_temporary(body, set_type, "{0}"), *descriptor = c_descriptor(module, set_type);
    print(body->out, "%s map_place(turn->context.arena, &%s, %s, &%s, false);", loop, set, descriptor, value);
    return C(module, "map_keys(turn->context.arena, &%s, %s)", set, descriptor);
}

static const char *print_recount(Body *body, const Folds *folds, const Accumulator *accumulator) {
    const Fold *fold = accumulator->fold;
    if (!picks(fold->kind)) return print_recounted_list(body, folds, accumulator);
    const char *best =
        print_temporary(body, fold->argument->type,
                        held_value(folds, accumulator, fold->kind == FOLD_LAST ? "group->rows_.count - 1" : "0"));
    if (!is_extreme(fold->kind)) return best;
    // A window that fires only when full has a known length, so its loop can be unrolled.
    const Window *window = &folds->aggregate->window;
    bool is_full =
        (window->per_key || !folds->aggregate->keys.count) && !window->eager && window->slide.kind != POLICY_TIME;
    print(body->out, "%sfor (uint32_t i = 1; i < %s; i++) {", is_full ? "#pragma GCC unroll 8\n" : "",
          is_full ? C(body->module, "%d", (int)window->size.amount) : "group->rows_.count");
    const char *value = print_temporary(body, fold->argument->type, held_value(folds, accumulator, "i"));
    if (fold->argument->type->kind == TYPE_FLOAT) {
        print(body->out, "%s = float_%s(%s, %s);\n}", best, fold->kind == FOLD_MINIMUM ? "least" : "greatest", best,
              value);
    } else {
        print(body->out, "%s = %s ? %s : %s;\n}", best, c_beats(body->module, fold, value, best), value, best);
    }
    return best;
}

static const char *print_sum(Body *body, const Accumulator *accumulator, const char *count) {
    Module *module = body->module;
    const Fold *fold = accumulator->fold;
    const char *sum = place_of(module, accumulator);
    if (accumulator->method == METHOD_EXACT_SUM) sum = C(module, "exact_sum_round(&%s)", sum);
    if (fold->kind == FOLD_AVERAGE) return C(module, "(double)%s / (double)%s", sum, count);
    if (accumulator->method == METHOD_INTEGER_SUM)
        print_check(body, fold->span, C(module, "%s != (%s)%s", sum, c_type(module, fold->result->type), sum),
                    "REASON_OVERFLOW");
    return sum;
}

static const char *print_result(Body *body, const Folds *folds, const Accumulator *accumulator) {
    Module *module = body->module;
    const char *place = place_of(module, accumulator), *count = folds->row ? "group->rows_.count" : "group->count_";
    switch (accumulator->method) {
    case METHOD_COUNT: return count;
    case METHOD_KEY: return C(module, "entry->key_.v%u_", accumulator->index);
    case METHOD_INTEGER_SUM:
    case METHOD_EXACT_SUM: return print_sum(body, accumulator, count);
    case METHOD_TALLY:
        if (accumulator->fold->kind == FOLD_COUNT_DISTINCT) return C(module, "%s.count", place);
        return C(module, "map_keys(turn->context.arena, &%s, %s)", place, c_descriptor(module, accumulator->type));
    case METHOD_LADDER: return C(module, "%s.value_", c_ring_item(module, accumulator->type->element, place, "0"));
    case METHOD_RECOUNT: return print_recount(body, folds, accumulator);
    default: return place;
    }
}

void print_folds_yield(Instance *instance, const Folds *folds, Groups groups) {
    Body body = open_function(instance, "yield", entry_parameter(instance->module, groups));
    body_start(&body, folds->aggregate->scope, (StatementList){0});
    print_group(&body, groups);
    FOR_EACH(accumulator, folds->all)
        print_binding(&body, accumulator->fold->result, print_result(&body, folds, accumulator));
    print_emit(&body, 0, folds->aggregate->yield, "stamp");
    close_function(&body);
}
