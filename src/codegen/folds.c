// Chooses each fold's method, and prints what goes round the methods: filters, counts and repeats.
#include "codegen/fold_methods.h"

#include "analysis/effects.h"
#include "runtime/containers.h"

static const char *count_result(const Folding *folding) { return folding->count; }

static const char *key_result(const Folding *folding) {
    return C(folding->module, "entry->key_.v%u_", folding->accumulator->index);
}

static const char *bound_result(const Folding *folding) {
    return folding->fold->kind == FOLD_WINDOW_START ? "state->start_" : "state->end_";
}

static const Method method_count = {.result = count_result}, method_bound = {.result = bound_result};
// The argument is a key, so all the group's rows agree on it.
static const Method method_key = {.result = key_result};

uint32_t fold_limit(const Fold *fold) { return fold->limit < CONTAINER_ITEMS_MAX ? (uint32_t)fold->limit : 0; }

static bool has_filter(const Fold *fold) {
    return fold->filter && !(fold->filter->kind == EXPRESSION_INTEGER && fold->filter->integer);
}

// The oldest of equal values is what the others would pick anyway.
static bool heeds_distinct(const Fold *fold) {
    return fold_is_distinct(fold) && !fold_is_extreme(fold->kind) && fold->kind != FOLD_FIRST;
}

static uint32_t find_key(const Folds *folds, const Expression *wanted) {
    ExpressionList keys = folds->aggregate->keys;
    uint32_t index = expression_is_erratic(folds->module->arena, wanted) ? keys.count : 0;
    while (index < keys.count && !expression_equal(keys.items[index], wanted)) index++;
    return index;
}

bool summaries_interleave(const Aggregate *aggregate) {
    const Policy *size = &aggregate->window.size;
    return size->kind == POLICY_SESSION || (size->kind == POLICY_HOP && size->amount > size->step);
}

static const Method *method_for_growing(const Folds *folds, const Fold *fold) {
    bool ties_show = !fold_is_extreme(fold->kind) || !type_equality_is_identity(fold->argument->type);
    if (fold_picks(fold->kind))
        return ties_show && summaries_interleave(folds->aggregate) ? &method_numbered_pick : &method_pick;
    if (fold->order.count) return &method_sorted;
    return fold_is_distinct(fold) ? &method_repeats : &method_list;
}

static const Method *method_for_queue(const Folds *folds, const Fold *fold) {
    const Window *window = &folds->aggregate->window;
    bool is_plain = !has_filter(fold) && !fold->order.count && !fold->limit;
    WindowMethod chosen = folds->algorithms.window;
    if (fold_is_extreme(fold->kind) && chosen == WINDOW_TWO_STACKS) return &method_stacks;
    if (fold_is_extreme(fold->kind))
        return chosen == WINDOW_RECOMPUTE || folds->algorithms.rescans ? &method_rescan : &method_ladder;
    if (fold->kind == FOLD_DISTINCT && is_plain && window->slide.kind != POLICY_NONE) return &method_recount;
    if (fold->order.count || heeds_distinct(fold)) return &method_ranking;
    return is_plain ? &method_recount : &method_ladder;
}

static const Method *method_for(const Folds *folds, const Fold *fold) {
    if (folds->algorithms.window == WINDOW_RECOMPUTE && fold_only_adds(fold)) return &method_fresh_sum;
    switch (fold->kind) {
    case FOLD_COUNT:
    case FOLD_COUNT_DISTINCT: return &method_count;
    case FOLD_WINDOW_START:
    case FOLD_WINDOW_END: return &method_bound;
    case FOLD_SUM:
    case FOLD_WRAPPING_SUM:
    case FOLD_AVERAGE:
    case FOLD_SQUARED_DEVIATIONS: return method_for_sum(fold);
    case FOLD_HISTOGRAM:
        return fold_limit(fold) && folds->departure == DEPARTURE_NONE ? &method_histogram : &method_tallied_histogram;
    default: break;
    }
    if (fold_picks(fold->kind) && type_equality_is_identity(fold->argument->type) &&
        find_key(folds, fold->argument) < folds->aggregate->keys.count)
        return &method_key;
    if (folds->departure == DEPARTURE_NONE) return method_for_growing(folds, fold);
    if (folds->departure == DEPARTURE_OLDEST) return method_for_queue(folds, fold);
    return fold_is_extreme(fold->kind) ? &method_extremes : &method_ranking;
}

// Gives the place in the sample of an expression that is wanted under this filter.
static uint32_t sample(Folds *folds, const Expression *wanted, uint32_t guard) {
    Arena *arena = folds->module->arena;
    for (uint32_t i = expression_is_erratic(arena, wanted) ? folds->arguments.count : 0; i < folds->arguments.count;
         i++) {
        bool at_hand = folds->guards.items[i] == guard || folds->guards.items[i] == NO_GUARD;
        if (at_hand && expression_equal(folds->arguments.items[i], wanted)) return i;
    }
    VECTOR_PUSH(arena, &folds->arguments, wanted);
    VECTOR_PUSH(arena, &folds->guards, guard);
    return folds->arguments.count - 1;
}

static void plan_sample(Folds *folds, Accumulator *accumulator) {
    const Fold *fold = accumulator->fold;
    Module *module = folds->module;
    accumulator->guard = has_filter(fold) ? sample(folds, fold->filter, NO_GUARD) : NO_GUARD;
    if (fold->argument)
        accumulator->index = accumulator->method == &method_key ? find_key(folds, fold->argument)
                                                                : sample(folds, fold->argument, accumulator->guard);
    ExpressionList order = {0};
    FOR_EACH(key, fold->order) {
        uint32_t index = sample(folds, key->value, accumulator->guard);
        VECTOR_PUSH(module->arena, &accumulator->order, index);
        VECTOR_PUSH(module->arena, &order, key->value);
    }
    accumulator->order_type = tuple_of(module, order);
}

static bool counts_repeats(const Accumulator *accumulator) {
    const Method *method = accumulator->method;
    if (method == &method_key || method == &method_recount || method == &method_ranking) return false;
    return heeds_distinct(accumulator->fold) || method == &method_tallied_histogram;
}

// A sum and an average of the same values need only one sum.
static void borrow_if_possible(const Folds *folds, Accumulator *accumulator) {
    if (accumulator->repeats || !(accumulator->fold->kind == FOLD_SUM || accumulator->fold->kind == FOLD_AVERAGE))
        return;
    FOR_EACH(earlier, folds->all) {
        if (earlier->method != accumulator->method || earlier->type != accumulator->type || earlier->repeats ||
            earlier->index != accumulator->index || earlier->guard != accumulator->guard)
            continue;
        accumulator->name = earlier->name;
        accumulator->borrows = true;
    }
}

static void count_filter(Folds *folds, uint32_t guard, FieldList *group) {
    FOR_EACH(counted, folds->counted)
        if (*counted == guard) return;
    VECTOR_PUSH(folds->module->arena, &folds->counted, guard);
    add_field(folds->module, group, C(folds->module, "passed%u", guard), &type_i64);
}

static void plan_fold(Folds *folds, const Fold *fold, FieldList *group) {
    Module *module = folds->module;
    Accumulator made = {.fold = fold, .method = method_for(folds, fold), .name = C(module, "fold%u", folds->all.count)};
    plan_sample(folds, &made);
    if (counts_repeats(&made)) {
        Field tally[] = {{.name = "count", .type = &type_i64}, {.name = "order", .type = made.order_type}};
        made.repeats = type_map(&module->types, fold->argument->type,
                                type_record(&module->types, tally, made.order.count ? 2 : 1));
        add_field(module, group, C(module, "%s_repeats", made.name), made.repeats);
    } else if (made.guard != NO_GUARD) {
        count_filter(folds, made.guard, group);
    }
    if (made.method->declare) made.type = made.method->declare(module, folds, &made);
    borrow_if_possible(folds, &made);
    if (made.type && !made.borrows) add_field(module, group, made.name, made.type);
    VECTOR_PUSH(module->arena, &folds->all, made);
}

static Folds planned(Folds folds, FieldList *group) {
    FOR_EACH(fold, folds.aggregate->folds) plan_fold(&folds, fold, group);
    return folds;
}

Folds folds_plan(Module *module, const Aggregate *aggregate, FieldList *group) {
    return planned((Folds){.module = module, .aggregate = aggregate}, group);
}

Folds folds_plan_for(const Instance *instance, Departure departure, FieldList *group) {
    return planned(
        (Folds){instance->module, instance->node->aggregate, departure, .algorithms = *instance_algorithms(instance)},
        group);
}

static bool lists_values(const Method *method) {
    return method == &method_list || method == &method_repeats || method == &method_sorted;
}

bool folds_need_order(const Folds *folds) {
    FOR_EACH(accumulator, folds->all) {
        if (lists_values(accumulator->method) || (accumulator->repeats && fold_picks(accumulator->fold->kind)))
            return true;
    }
    return false;
}

bool folds_count_repeats(const Folds *folds) {
    FOR_EACH(accumulator, folds->all) {
        if (accumulator->repeats) return true;
    }
    return false;
}

static void open_guard(Body *body, const char *sample, uint32_t guard) {
    print(body->out, "%s{", guard == NO_GUARD ? "" : C(body->module, "if (%s.v%u_) ", sample, guard));
}

void print_folds_sample(Body *body, const Folds *folds) {
    print(body->out, "%s sample = {0};", c_type(body->module, tuple_of(body->module, folds->arguments)));
    for (uint32_t i = 0; i < folds->arguments.count; i++) {
        open_guard(body, "sample", folds->guards.items[i]);
        print(body->out, "sample.v%u_ = %s;\n}", i, print_value(body, folds->arguments.items[i]));
    }
}

// `group` is C for the group, with `->` or `.` after it.
static const char *c_count(const Folds *folds, const Accumulator *accumulator, const char *group) {
    if (accumulator->repeats) return C(folds->module, "%s%s_repeats_.count", group, accumulator->name);
    if (accumulator->guard != NO_GUARD) return C(folds->module, "%spassed%u_", group, accumulator->guard);
    return C(folds->module, "%s%s", group, folds->departure == DEPARTURE_OLDEST ? "rows_.count" : "count_");
}

static Folding folding_of(Body *body, const Folds *folds, const Accumulator *accumulator) {
    Module *module = body->module;
    return (Folding){body,
                     module,
                     folds,
                     accumulator,
                     accumulator->fold,
                     C(module, "group->%s_", accumulator->name),
                     C(module, "group->%s_repeats_", accumulator->name),
                     .count = c_count(folds, accumulator, "group->")};
}

const char *print_kept(const Folding *folding, const Type *type, const char *value) {
    const char *kept = print_temporary(folding->body, type, value);
    if (folding->folds->departure != DEPARTURE_OLDEST) print_keep(folding->body, type, kept);
    return kept;
}

// Declares `tally`, the entry of the value in hand among the repeats, or NULL.
static void print_tally(const Folding *folding) {
    Module *module = folding->module;
    const Type *type = folding->accumulator->repeats;
    print(folding->body->out, "uint64_t tally_hash = %s;", c_hash(module, type->key, folding->value));
    print(folding->body->out, "%s *tally = %s;", c_type(module, type->entry),
          c_find(module, type, folding->repeats, folding->value, "tally_hash"));
}

static void open_admission(const Folding *folding, bool wanted) {
    const Method *method = folding->accumulator->method;
    const char *condition = wanted && method->admits ? method->admits(folding) : NULL;
    print(folding->body->out, "%s{", condition ? C(folding->module, "if (%s) ", condition) : "");
}

// Adds the value in hand, so many times over.
static void print_addition(const Folding *folding, const char *times) {
    const Accumulator *accumulator = folding->accumulator;
    Printer *out = folding->body->out;
    bool remembers_all = accumulator->repeats && !fold_forgets_repeats(folding->fold);
    open_admission(folding, !remembers_all);
    if (accumulator->repeats) {
        print_tally(folding);
        print(out, "if (tally) {\ntally->value_.count_ += %s;\n} else {", times);
        print(out, "tally = map_add(turn->state_arena, &%s, %s, tally_hash);\ntally->value_.count_ = %s;",
              folding->repeats, c_descriptor(folding->module, accumulator->repeats), times);
        print(out, "tally->key_ = %s;", print_kept(folding, accumulator->repeats->key, folding->value));
        if (accumulator->order.count)
            print(out, "tally->value_.order_ = %s;", print_kept(folding, accumulator->order_type, folding->order));
        open_admission(folding, remembers_all);
    }
    if (accumulator->method->add) accumulator->method->add(folding);
    print(out, "%s}", accumulator->repeats ? "}\n}\n" : "");
}

static void print_add(const Folding *folding) { print_addition(folding, "1"); }

void print_replay(Folding folding, const char *value, const char *order) {
    folding.value = value;
    folding.order = order;
    print_add(&folding);
}

static void print_removal(const Folding *folding, const char *times) {
    const Accumulator *accumulator = folding->accumulator;
    if (accumulator->repeats) {
        print_tally(folding);
        print(folding->body->out, "if (tally && (tally->value_.count_ -= %s) == 0) {\nmap_remove_entry(&%s, tally);",
              times, folding->repeats);
    }
    if (accumulator->method->remove) accumulator->method->remove(folding);
    if (accumulator->repeats) print(folding->body->out, "}");
}

static void print_remove(const Folding *folding) { print_removal(folding, "1"); }

static bool has_state(const Accumulator *accumulator) {
    return accumulator->repeats || (accumulator->type && !accumulator->borrows);
}

static void print_change(Body *body, const Folds *folds, const char *sample, void (*change)(const Folding *folding),
                         char sign) {
    FOR_EACH(accumulator, folds->all) {
        if (!has_state(accumulator)) continue;
        Folding folding = folding_of(body, folds, accumulator);
        open_guard(body, sample, accumulator->guard);
        folding.value = C(body->module, "%s.v%u_", sample, accumulator->index);
        folding.order = print_temporary(body, accumulator->order_type, "{0}");
        for (uint32_t i = 0; i < accumulator->order.count; i++)
            print(body->out, "%s.v%u_ = %s.v%u_;", folding.order, i, sample, accumulator->order.items[i]);
        change(&folding);
        print(body->out, "}");
    }
    FOR_EACH(guard, folds->counted) print(body->out, "group->passed%u_ %c= %s.v%u_;", *guard, sign, sample, *guard);
}

void print_folds_add(Body *body, const Folds *folds) { print_change(body, folds, "sample", print_add, '+'); }

void print_folds_remove(Body *body, const Folds *folds) {
    const char *sample = "sample";
    if (folds->departure == DEPARTURE_OLDEST)
        sample = C(body->module, "%s.sample_", c_ring_item(body->module, folds->row, "group->rows_", "0"));
    print_change(body, folds, sample, print_remove, '-');
}

// The other's values come in their order of arrival. Nothing is ever removed from a summary, so all are live.
static void print_each_repeat(Folding folding, const char *group,
                              void (*change)(const Folding *folding, const char *times)) {
    const char *other = C(folding.module, "%s%s_repeats_", group, folding.accumulator->name);
    const char *entry = c_type(folding.module, folding.accumulator->repeats->entry);
    print(folding.body->out, "for (uint32_t i = 0; i < %s.count; i++) {\nconst %s *later = (%s *)%s.entries + i;",
          other, entry, entry, other);
    folding.value = "later->key_";
    folding.order = "later->value_.order_";
    change(&folding, "later->value_.count_");
    print(folding.body->out, "}");
}

void print_folds_merge_half(Body *body, const Folds *folds, const char *other, bool repeats) {
    FOR_EACH(accumulator, folds->all) {
        if (!has_state(accumulator) || (accumulator->repeats != NULL) != repeats) continue;
        Folding folding = folding_of(body, folds, accumulator);
        print(body->out, "if (%s) {", c_count(folds, accumulator, other));
        if (accumulator->repeats) {
            print_each_repeat(folding, other, print_addition);
        } else {
            accumulator->method->merge(&folding, C(body->module, "%s%s_", other, accumulator->name));
        }
        print(body->out, "}");
    }
    if (repeats) return;
    FOR_EACH(guard, folds->counted) print(body->out, "group->passed%u_ += %spassed%u_;", *guard, other, *guard);
}

void print_folds_merge(Body *body, const Folds *folds, const char *other) {
    print_folds_merge_half(body, folds, other, true);
    print_folds_merge_half(body, folds, other, false);
}

void print_repeats_withdrawal(Body *body, const Folds *folds, const char *other) {
    FOR_EACH(accumulator, folds->all) {
        if (!accumulator->repeats) continue;
        Folding folding = folding_of(body, folds, accumulator);
        print_each_repeat(folding, other, print_removal);
        print(body->out, "map_tidy(&%s, %s);", folding.repeats, c_descriptor(body->module, accumulator->repeats));
    }
}

void print_repeats_move(Body *body, const Folds *folds, const char *to, const char *from) {
    FOR_EACH(accumulator, folds->all) {
        const char *name = accumulator->name;
        if (accumulator->repeats) print(body->out, "%s%s_repeats_ = %s%s_repeats_;", to, name, from, name);
        if (accumulator->repeats && accumulator->type) print(body->out, "%s%s_ = %s%s_;", to, name, from, name);
    }
}

void print_folds_results(Body *body, const Folds *folds) {
    FOR_EACH(accumulator, folds->all) {
        Folding folding = folding_of(body, folds, accumulator);
        const Local *result = accumulator->fold->result;
        if (!accumulator->fold->filter || fold_is_total(accumulator->fold->kind)) {
            print(body->out, "{");
            print_binding(body, result, accumulator->method->result(&folding));
        } else {
            const char *type = c_type(body->module, result->type);
            print(body->out, "%s = (%s){0};\nif (%s) {", c_local(body, result), type, folding.count);
            print_binding(body, result, C(body->module, "(%s){%s, true}", type, accumulator->method->result(&folding)));
        }
        print(body->out, "}");
    }
}

void print_folds_yield(Instance *instance, const Folds *folds, Groups groups) {
    Body body = open_function(instance, "yield", entry_parameter(instance->module, groups));
    body_start(&body, folds->aggregate->scope, (StatementList){0});
    print_group(&body, groups);
    print_folds_results(&body, folds);
    print_emit(&body, 0, folds->aggregate->yield, "stamp");
    close_function(&body);
}
