// The folds that pick one of the values.
#include "codegen/fold_methods.h"

const char *c_beats(const Folding *folding, const char *newer, const char *older) {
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

const Type *declare_numbered(Module *module, const Folds *folds, const Accumulator *accumulator) {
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
