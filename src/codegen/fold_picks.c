// The folds that pick one of the values, and those that read a queue of rows.
#include "codegen/fold_methods.h"

// Whether a newer value takes the place of an older one.
static const char *c_beats(const Folding *folding, const char *newer, const char *older) {
    const Fold *fold = folding->fold;
    if (!fold_is_extreme(fold->kind)) return fold->kind == FOLD_LAST ? "true" : "false";
    bool least = fold->kind == FOLD_MINIMUM;
    return c_precedes(folding->module, fold->argument->type, least ? newer : older, least ? older : newer);
}

static const Type *declare_pick(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)module;
    (void)folds;
    return accumulator->fold->argument->type;
}

// In a small group a new extreme is too common to predict, so numbers are picked without a branch.
static bool print_picked_number(const Folding *folding, const char *value) {
    Module *module = folding->module;
    const Type *type = folding->accumulator->type;
    if (!fold_is_extreme(folding->fold->kind) || !(type == &type_f64 || type == &type_time || type_is_integer(type)))
        return false;
    bool least = folding->fold->kind == FOLD_MINIMUM;
    const char *picked = type == &type_f64 ? C(module, "float_%s(older, newer)", least ? "least" : "greatest")
                                           : C(module, "newer %c older ? newer : older", least ? '<' : '>');
    print(folding->body->out, "{\n%s newer = %s, older = %s ? %s : newer;\n%s = %s;\n}", c_type(module, type), value,
          folding->count, folding->place, folding->place, picked);
    return true;
}

static void merge_pick(const Folding *folding, const char *value) {
    Body *body = folding->body;
    if (print_picked_number(folding, value)) return;
    print(body->out, "if (!%s || %s) {\n%s = %s;", folding->count, c_beats(folding, value, folding->place),
          folding->place, value);
    print_keep(body, folding->accumulator->type, folding->place);
    print(body->out, "}");
}

static void add_pick(const Folding *folding) { merge_pick(folding, folding->value); }

static const char *pick_result(const Folding *folding) { return folding->place; }

// The least, greatest, first or last so far.
const Method method_pick = {declare_pick, .add = add_pick, .merge = merge_pick, .result = pick_result};

static const Type *declare_numbered(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    Field rung[] = {{.name = "value", .type = accumulator->fold->argument->type},
                    {.name = "number", .type = &type_i64}};
    return type_record(&module->types, rung, COUNT_OF(rung));
}

static void print_numbered_pick(const Folding *folding, const char *wins, const char *value, const char *number) {
    const char *place = folding->place;
    print(folding->body->out, "if (!%s || %s) {\n%s.number_ = %s;\n%s.value_ = %s;", folding->count, wins, place,
          number, place, value);
    print_keep(folding->body, folding->fold->argument->type, C(folding->module, "%s.value_", place));
    print(folding->body->out, "}");
}

static void add_numbered(const Folding *folding) {
    print_numbered_pick(folding, c_beats(folding, folding->value, C(folding->module, "%s.value_", folding->place)),
                        folding->value, "number");
}

static void merge_numbered(const Folding *folding, const char *other) {
    Module *module = folding->module;
    const char *ours = C(module, "%s.value_", folding->place), *theirs = C(module, "%s.value_", other);
    const char *number = C(module, "%s.number_ + shift", other);
    print_numbered_pick(folding,
                        C(module, "(%s > %s.number_ ? %s : !%s)", number, folding->place,
                          c_beats(folding, theirs, ours), c_beats(folding, ours, theirs)),
                        theirs, number);
}

static const char *numbered_result(const Folding *folding) { return C(folding->module, "%s.value_", folding->place); }

// Likewise, with the number of its row, so that summaries merge in any order.
const Method method_numbered_pick = {declare_numbered, .add = add_numbered, .merge = merge_numbered,
                                     .result = numbered_result};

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
    Body *body = folding->body;
    const Fold *fold = folding->fold;
    if (fold->kind == FOLD_DISTINCT) return print_recounted_set(folding);
    if (fold->kind == FOLD_COLLECT) return print_gathering(folding, "group->rows_.count", held_value(folding, "i"));
    const char *best = print_temporary(body, fold->argument->type,
                                       held_value(folding, fold->kind == FOLD_LAST ? "group->rows_.count - 1" : "0"));
    if (!fold_is_extreme(fold->kind)) return best;
    // A window that fires only when full has a known length, so its loop can be unrolled.
    const Aggregate *aggregate = folding->folds->aggregate;
    const Window *window = &aggregate->window;
    bool is_full = (window->per_key || !aggregate->keys.count) && !window->eager && window->slide.kind != POLICY_TIME;
    print(body->out, "%sfor (uint32_t i = 1; i < %s; i++) {", is_full ? "#pragma GCC unroll 8\n" : "",
          is_full ? C(body->module, "%d", (int)window->size.amount) : "group->rows_.count");
    const char *value = print_temporary(body, fold->argument->type, held_value(folding, "i"));
    if (fold->argument->type->kind == TYPE_FLOAT) {
        print(body->out, "%s = float_%s(%s, %s);\n}", best, fold->kind == FOLD_MINIMUM ? "least" : "greatest", best,
              value);
    } else {
        print(body->out, "%s = %s ? %s : %s;\n}", best, c_beats(folding, value, best), value, best);
    }
    return best;
}

// Keeps nothing: the result is worked out from the queue of rows.
const Method method_recount = {.result = recount_result};

static const Type *extreme_item(Module *module, const Fold *fold) {
    Field order = {.name = "order",
                   .type = tuple_of(module, (ExpressionList){(const Expression **)&fold->argument, 1, 0})};
    return type_record(&module->types, &order, 1);
}

static const Type *declare_extremes(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    return tree_of(module, extreme_item(module, accumulator->fold));
}

static void change_extremes(const Folding *folding, bool adds) {
    Module *module = folding->module;
    const Type *type = extreme_item(module, folding->fold);
    const char *item = print_temporary(folding->body, type, C(module, "{{%s}}", folding->value));
    if (adds) print_keep(folding->body, type, item);
    print(folding->body->out, "tree_%s(turn, (Tree *)&%s, sizeof %s, %s, &%s);", adds ? "add" : "drop", folding->place,
          item, c_ordering(module, type, &(SortKey){.descending = folding->fold->kind == FOLD_MAXIMUM}), item);
}

static void add_extreme(const Folding *folding) { change_extremes(folding, true); }
static void remove_extreme(const Folding *folding) { change_extremes(folding, false); }

static const char *extremes_result(const Folding *folding) {
    const Type *type = folding->fold->argument->type;
    const char *best = print_temporary(folding->body, type, "{0}");
    print(folding->body->out, "const %s *first = tree_first((Tree *)&%s);\nif (first) %s = *first;",
          c_type(folding->module, type), folding->place, best);
    return best;
}

// Every value, best first, so that any can be retracted.
const Method method_extremes = {declare_extremes, .add = add_extreme, .remove = remove_extreme,
                                .result = extremes_result};
