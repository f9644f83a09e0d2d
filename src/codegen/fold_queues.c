// The methods for a queue of rows, whose oldest leaves first.
#include "codegen/fold_methods.h"

static const Type *declare_ladder(Module *module, const Folds *folds, const Accumulator *accumulator) {
    return type_ring(&module->types, declare_numbered(module, folds, accumulator));
}

static const char *c_rung(const Folding *folding, const char *index, const char *field) {
    return C(folding->module, "%s.%s_",
             c_ring_item(folding->module, folding->accumulator->type->element, folding->place, index), field);
}

static void add_rung(const Folding *folding) {
    Module *module = folding->module;
    const Type *rung = folding->accumulator->type->element;
    const char *place = folding->place, *last = c_rung(folding, C(module, "%s.count - 1", place), "value");
    print(folding->body->out, "while (%s.count && %s) %s.count--;", place, c_beats(folding, folding->value, last),
          place);
    print_ring_push(folding->body, rung, place,
                    C(module, "(%s){%s, group->taken_}", c_type(module, rung), folding->value));
}

static void remove_rung(const Folding *folding) {
    print(folding->body->out, "if (%s == group->taken_ - group->rows_.count) ring_drop_first(&%s);",
          c_rung(folding, "0", "number"), folding->place);
}

// `value` is that of item `i`.
static const char *print_gathering(const Folding *folding, const char *count, const char *value) {
    const char *list = print_result_list(folding, c_limited(folding, count));
    print(folding->body->out, "for (uint32_t i = 0; i < %s.count; i++) %s = %s;", list,
          c_element(folding->module, folding->fold->result->type, list, "i"), value);
    return list;
}

static const char *ladder_result(const Folding *folding) {
    if (fold_picks(folding->fold->kind)) return c_rung(folding, "0", "value");
    return print_gathering(folding, C(folding->module, "%s.count", folding->place), c_rung(folding, "i", "value"));
}

// The rows of a queue that may yet be picked, best first. For `first` and `collect`, that is all of them.
const Method method_ladder = {declare_ladder, .add = add_rung, .remove = remove_rung, .result = ladder_result};

static const char *held_value(const Folding *folding, const char *index) {
    return C(folding->module, "%s.sample_.v%u_",
             c_ring_item(folding->module, folding->folds->row, "group->rows_", index), folding->accumulator->index);
}

static const char *print_recounted_set(const Folding *folding) {
    Module *module = folding->module;
    const Type *type = type_map(&module->types, folding->fold->argument->type, &type_bool);
    const char *set = print_temporary(folding->body, type, "{0}"), *descriptor = c_descriptor(module, type);
    print(folding->body->out,
          "for (uint32_t i = 0; i < group->rows_.count; i++) map_place(turn->context.arena, &%s, %s, &%s, false);", set,
          descriptor, held_value(folding, "i"));
    return C(module, "map_keys(turn->context.arena, &%s, %s)", set, descriptor);
}

static const char *recount_result(const Folding *folding) {
    const Fold *fold = folding->fold;
    if (fold->kind == FOLD_DISTINCT) return print_recounted_set(folding);
    if (fold->kind == FOLD_COLLECT) return print_gathering(folding, "group->rows_.count", held_value(folding, "i"));
    return print_temporary(folding->body, fold->argument->type,
                           held_value(folding, fold->kind == FOLD_LAST ? "group->rows_.count - 1" : "0"));
}

// Keeps nothing: a list, or the first or last value, is read from the queue.
const Method method_recount = {.result = recount_result};

// In a loop over the queue by `i`: passes over a row that the fold does not see.
static void print_skipping(const Folding *folding) {
    uint32_t guard = folding->accumulator->guard;
    if (guard != NO_GUARD)
        print(folding->body->out, "if (!%s.sample_.v%u_) continue;",
              c_ring_item(folding->module, folding->folds->row, "group->rows_", "i"), guard);
}

// The extreme of two values, without a branch where that can be had.
static const char *c_better(const Folding *folding, const char *older, const char *newer) {
    const Fold *fold = folding->fold;
    if (fold->argument->type->kind == TYPE_FLOAT)
        return C(folding->module, "float_%s(%s, %s)", fold->kind == FOLD_MINIMUM ? "least" : "greatest", older, newer);
    return C(folding->module, "(%s ? %s : %s)", c_beats(folding, newer, older), newer, older);
}

static const char *rescan_result(const Folding *folding) {
    Body *body = folding->body;
    const Type *type = folding->fold->argument->type;
    const Aggregate *aggregate = folding->folds->aggregate;
    const Window *window = &aggregate->window;
    // A short window that fires only when full has a known length, so its loop can be unrolled.
    bool is_full = folding->folds->algorithms.rescans && (window->per_key || !aggregate->keys.count) &&
                   !window->eager && window->slide.kind != POLICY_TIME;
    bool guarded = folding->accumulator->guard != NO_GUARD;
    const char *best = print_temporary(body, type, held_value(folding, "0"));
    const char *seen = print_temporary(body, &type_bool, guarded ? "false" : "true");
    print(body->out, "%sfor (uint32_t i = %d; i < %s; i++) {", is_full ? "#pragma GCC unroll 8\n" : "", !guarded,
          is_full ? C(body->module, "%d", (int)window->size.amount) : "group->rows_.count");
    print_skipping(folding);
    const char *value = print_temporary(body, type, held_value(folding, "i"));
    print(body->out, "%s = %s ? %s : %s;\n%s = true;\n}", best, seen, c_better(folding, best, value), value, seen);
    return best;
}

// Keeps nothing: the queue is looked through for the least or greatest.
const Method method_rescan = {.result = rescan_result};

static const char *fresh_sum_result(const Folding *folding) {
    const Method *method = method_for_sum(folding->fold);
    Folding fresh = *folding;
    fresh.place =
        print_temporary(folding->body, method->declare(folding->module, folding->folds, folding->accumulator), "{0}");
    fresh.value = held_value(folding, "i");
    print(folding->body->out, "for (uint32_t i = 0; i < group->rows_.count; i++) {");
    print_skipping(folding);
    method->add(&fresh);
    print(folding->body->out, "}");
    return method->result(&fresh);
}

// Keeps nothing: the queue is added up.
const Method method_fresh_sum = {.result = fresh_sum_result};

static const Type *declare_stacks(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    const Type *type = accumulator->fold->argument->type;
    Field parts[] = {{.name = "front", .type = type_list(&module->types, type)}, {.name = "back", .type = type}};
    return type_record(&module->types, parts, COUNT_OF(parts));
}

static const char *c_front(const Folding *folding, const char *index) {
    return c_element(folding->module, folding->accumulator->type->fields[0].type,
                     C(folding->module, "%s.front_", folding->place), index);
}

static void add_to_stacks(const Folding *folding) {
    const char *back = C(folding->module, "%s.back_", folding->place);
    print(folding->body->out, "%s = %s > %s.front_.count ? %s : %s;", back, folding->count, folding->place,
          c_better(folding, back, folding->value), folding->value);
}

static void remove_from_stacks(const Folding *folding) {
    Body *body = folding->body;
    const Type *type = folding->fold->argument->type;
    print(body->out,
          "List *front = &%s.front_;\nif (UNLIKELY(!front->count)) {\n"
          "if (front->capacity < %s) list_reserve(turn->state_arena, front, %s, %s);\nuint32_t count = 0;",
          folding->place, folding->count, c_descriptor(body->module, type), folding->count);
    const char *best = print_temporary(body, type, "{0}");
    print(body->out, "for (uint32_t i = group->rows_.count; i-- > 0;) {");
    print_skipping(folding);
    const char *value = print_temporary(body, type, held_value(folding, "i"));
    print(body->out, "%s = count ? %s : %s;\n%s = %s;\n}\nfront->count = count;\n}\nfront->count--;", best,
          c_better(folding, value, best), value, c_front(folding, "count++"), best);
}

static const char *stacks_result(const Folding *folding) {
    Body *body = folding->body;
    const Type *type = folding->fold->argument->type;
    const char *count = C(body->module, "%s.front_.count", folding->place);
    const char *best = print_temporary(body, type, C(body->module, "%s.back_", folding->place));
    print(body->out, "if (%s) {", count);
    const char *older = print_temporary(body, type, c_front(folding, C(body->module, "%s - 1", count)));
    print(body->out, "%s = %s > %s ? %s : %s;\n}", best, folding->count, count, c_better(folding, older, best), older);
    return best;
}

// `front` has, for each of the oldest values, the extreme of it and the later ones among those, with the oldest's on
// top. `back` is the extreme of the rest. Unlike a ladder's, the branches do not depend on the values.
const Method method_stacks = {declare_stacks, .add = add_to_stacks, .remove = remove_from_stacks,
                              .result = stacks_result};
