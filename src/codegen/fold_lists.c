// The folds that give lists, where rows never leave; and histograms.
#include "codegen/fold_methods.h"

const char *c_limited(const Folding *folding, const char *count) {
    uint32_t limit = fold_limit(folding->fold);
    return limit ? C(folding->module, "(%s < %u ? %s : %u)", count, limit, count, limit) : count;
}

const char *print_result_list(const Folding *folding, const char *count) {
    const Type *type = folding->fold->result->type;
    return print_temporary(folding->body, type,
                           C(folding->module, "{arena_allocate(turn->context.arena, (size_t)%s * %u), %s, 0}", count,
                             type->element->size, count));
}

static const char *c_has_room(const Folding *folding, const char *container) {
    uint32_t limit = fold_limit(folding->fold);
    return limit ? C(folding->module, "%s.count < %u", container, limit) : NULL;
}

static const Type *declare_list(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    return type_list(&module->types, accumulator->fold->argument->type);
}

static const char *list_admits(const Folding *folding) { return c_has_room(folding, folding->place); }

static void add_to_list(const Folding *folding) {
    const Type *type = folding->accumulator->type;
    print_list_push(folding->body, type, folding->place, print_kept(folding, type->element, folding->value));
}

static void merge_lists(const Folding *folding, const char *other) {
    print(folding->body->out, "for (uint32_t i = 0; i < %s.count; i++) {", other);
    print_replay(*folding, c_element(folding->module, folding->accumulator->type, other, "i"), NULL);
    print(folding->body->out, "}");
}

// The list only grows, so its items so far can be handed out.
static const char *list_result(const Folding *folding) {
    return C(folding->module, "(List){%s.items, %s.count, 0}", folding->place, folding->place);
}

const Method method_list = {declare_list, list_admits, add_to_list, .merge = merge_lists, .result = list_result};

static const char *repeats_admit(const Folding *folding) { return c_has_room(folding, folding->repeats); }

static const char *repeats_result(const Folding *folding) {
    return C(folding->module, "map_keys(turn->context.arena, &%s, %s)", folding->repeats,
             c_descriptor(folding->module, folding->accumulator->repeats));
}

// Distinct values in order of arrival: the keys of the repeats.
const Method method_repeats = {.admits = repeats_admit, .result = repeats_result};

enum { SORTED_RANKS, SORTED_VALUES };

// Only the small ranks move in a sort; each has its value's place. The first `settled` of them are in order.
static const Type *declare_sorted(Module *module, const Folds *folds, const Accumulator *accumulator) {
    Field rank[] = {{.name = "order", .type = accumulator->order_type}, {.name = "place", .type = &type_u32}};
    Field parts[] = {
        {.name = "ranks", .type = type_list(&module->types, type_record(&module->types, rank, COUNT_OF(rank)))},
        {.name = "values", .type = declare_list(module, folds, accumulator)},
        {.name = "settled", .type = &type_u32}};
    return type_record(&module->types, parts, COUNT_OF(parts));
}

static const Type *rank_type(const Folding *folding) {
    return folding->accumulator->type->fields[SORTED_RANKS].type->element;
}

static const char *c_rank(const Folding *folding, const char *sorted, const char *index) {
    return C(folding->module, "((%s *)%s.ranks_.items)[%s]", c_type(folding->module, rank_type(folding)), sorted,
             index);
}

static const char *c_ranked_value(const Folding *folding, const char *sorted, const char *index) {
    Module *module = folding->module;
    return c_element(module, folding->accumulator->type->fields[SORTED_VALUES].type, C(module, "%s.values_", sorted),
                     C(module, "%s.place_", c_rank(folding, sorted, index)));
}

static const char *c_rank_ordering(const Folding *folding) {
    return c_ordering(folding->module, rank_type(folding), folding->fold->order.items);
}

// Sorts the ranks, and gives the first values in a new list.
static const char *sorted_result(const Folding *folding) {
    Module *module = folding->module;
    const char *place = folding->place, *ordering = c_rank_ordering(folding), *sort = C(module, "sort_%s", ordering);
    if (module_lacks_helper(module, sort))
        print(&module->declarations,
              "static __attribute__((noinline)) void %s(Turn *turn, List ranks, uint32_t sorted) {\n"
              "stable_sort(turn, turn->context.arena, ranks, %u, %s, sorted);\n}",
              sort, rank_type(folding)->size, ordering);
    print(folding->body->out, "%s(turn, %s.ranks_, %s.settled_);\n%s.settled_ = %s.ranks_.count;", sort, place, place,
          place, place);
    const char *list = print_result_list(folding, c_limited(folding, C(module, "%s.ranks_.count", place)));
    print(folding->body->out, "for (uint32_t k = 0; k < %s.count; k++) %s = %s;", list,
          c_element(module, folding->fold->result->type, list, "k"), c_ranked_value(folding, place, "k"));
    return list;
}

// Once the limit's worth are in order, whatever does not come before the last of them is beyond it for good.
static const char *sorted_admits(const Folding *folding) {
    Module *module = folding->module;
    uint32_t limit = fold_limit(folding->fold);
    if (!limit) return NULL;
    return C(module, "%s.settled_ < %u || %s(turn, &(%s){%s}, &%s)", folding->place, limit, c_rank_ordering(folding),
             c_type(module, rank_type(folding)), folding->order,
             c_rank(folding, folding->place, C(module, "%u", limit - 1)));
}

static void print_cut(const Folding *folding, uint32_t limit) {
    Module *module = folding->module;
    Printer *out = folding->body->out;
    const char *place = folding->place, *best = sorted_result(folding), *rank = c_rank(folding, place, "k");
    const Type *repeats = fold_forgets_repeats(folding->fold) ? folding->accumulator->repeats : NULL;
    print(out, "%s.ranks_.count = %s.values_.count = %s.settled_ = %u;", place, place, place, limit);
    if (repeats) print(out, "map_clear(&%s, %s);", folding->repeats, c_descriptor(module, repeats));
    print(out, "for (uint32_t k = 0; k < %u; k++) {\n%s.place_ = k;", limit, rank);
    const char *value = c_element(module, folding->fold->result->type, best, "k");
    print(out, "%s = %s;", c_ranked_value(folding, place, "k"), value);
    if (repeats)
        print(out, "*(%s *)map_place(turn->state_arena, &%s, %s, &%s, false) = (%s){1, %s.order_};",
              c_type(module, repeats->element), folding->repeats, c_descriptor(module, repeats), value,
              c_type(module, repeats->element), rank);
    print(out, "}");
}

static void add_sorted(const Folding *folding) {
    Module *module = folding->module;
    const Field *parts = folding->accumulator->type->fields;
    const char *place = folding->place;
    const char *rank =
        print_kept(folding, rank_type(folding), C(module, "{%s, %s.values_.count}", folding->order, place));
    print_list_push(folding->body, parts[SORTED_RANKS].type, C(module, "%s.ranks_", place), rank);
    print_list_push(folding->body, parts[SORTED_VALUES].type, C(module, "%s.values_", place),
                    print_kept(folding, folding->fold->argument->type, folding->value));
    uint32_t limit = fold_limit(folding->fold);
    if (!limit) return;
    print(folding->body->out, "if (UNLIKELY(%s.ranks_.count == %uU)) {", place, 2 * limit);
    print_cut(folding, limit);
    print(folding->body->out, "}");
}

static void merge_sorted(const Folding *folding, const char *other) {
    print(folding->body->out, "for (uint32_t i = 0; i < %s.ranks_.count; i++) {", other);
    print_replay(*folding, c_ranked_value(folding, other, "i"),
                 C(folding->module, "%s.order_", c_rank(folding, other, "i")));
    print(folding->body->out, "}");
}

// Values are sorted when they are asked for; with a limit, also whenever there are twice too many.
const Method method_sorted = {declare_sorted, sorted_admits, add_sorted, .merge = merge_sorted,
                              .result = sorted_result};

static const Type *declare_histogram(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    (void)accumulator;
    Field bar[] = {{.name = "least", .type = &type_u64}, {.name = "count", .type = &type_i64}};
    Field parts[] = {
        {.name = "bars", .type = type_list(&module->types, type_record(&module->types, bar, COUNT_OF(bar)))},
        {.name = "settled", .type = &type_u32},
        {.name = "level", .type = &type_u32}};
    return type_record(&module->types, parts, COUNT_OF(parts));
}

// The histogram and its shape, as arguments.
static const char *c_histogram(const Folding *folding, const char *place) {
    return C(folding->module, "(Histogram *)&%s, (HistogramShape){%d, %u}", place,
             folding->fold->argument->type->kind == TYPE_FLOAT, fold_limit(folding->fold));
}

static void add_to_histogram(const Folding *folding) {
    print(folding->body->out, "histogram_add(turn->state_arena, %s, &%s, 1);", c_histogram(folding, folding->place),
          print_temporary(folding->body, folding->fold->argument->type, folding->value));
}

static void merge_histograms(const Folding *folding, const char *other) {
    print(folding->body->out, "histogram_merge(turn->state_arena, %s, (const Histogram *)&%s);",
          c_histogram(folding, folding->place), other);
}

static const char *histogram_result(const Folding *folding) {
    return C(folding->module, "histogram_bars(turn->context.arena, %s)", c_histogram(folding, folding->place));
}

const Method method_histogram = {declare_histogram, .add = add_to_histogram, .merge = merge_histograms,
                                 .result = histogram_result};

// Opens a loop with `tally` as each entry of the repeats.
static void print_each_tally(const Folding *folding) {
    const char *entry = c_type(folding->module, folding->accumulator->repeats->entry);
    print(folding->body->out,
          "for (uint32_t i = 0, k = 0; i < %s.used; i++) {\nconst %s *tally = (%s *)%s.entries + i;\n"
          "if (!tally->hash_) continue;",
          folding->repeats, entry, entry, folding->repeats);
}

static const char *tallied_histogram_result(const Folding *folding) {
    Module *module = folding->module;
    Printer *out = folding->body->out;
    const Type *type = folding->fold->result->type;
    if (fold_limit(folding->fold)) {
        print(out, "Histogram histogram = {0};");
        print_each_tally(folding);
        print(out, "histogram_add(turn->context.arena, %s, &tally->key_, tally->value_.count_);\n}",
              c_histogram(folding, "histogram"));
        return C(module, "histogram_bars(turn->context.arena, %s)", c_histogram(folding, "histogram"));
    }
    const char *bars = print_result_list(folding, folding->count);
    print_each_tally(folding);
    // Adding zero leaves one of the two zeros.
    print(out, "%s = (%s){tally->key_%s, tally->value_.count_};\n}", c_element(module, type, bars, "k++"),
          c_type(module, type->element), folding->fold->argument->type->kind == TYPE_FLOAT ? " + 0" : "");
    return C(module, "list_sorted(&turn->context, %s, %s)", c_descriptor(module, type), bars);
}

// Counts every value, as the repeats, and makes the bars when they are asked for.
const Method method_tallied_histogram = {.result = tallied_histogram_result};
