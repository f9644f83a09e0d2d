// The folds that depend on the order of their rows, where rows may leave from anywhere in that order. The tree
// `ranked` holds the rows that the fold sees, by their sort keys and then their numbers. The tree `index` holds all its
// rows by hash, to find the oldest that is like a given one: the one to retract, or the one to show of equal values.
#include "codegen/fold_methods.h"

#include <string.h>

const Type *tree_of(Module *module, const Type *item) {
    const Type *items = type_list(&module->types, item);
    FOR_EACH(type, module->types.all) {
        if ((*type)->name && strcmp((*type)->name, "Tree") == 0 && (*type)->fields[0].type == items) return *type;
    }
    Type *tree = type_declare_named(&module->types, "Tree");
    Field parts[] = {{.name = "items", .type = items}, {.name = "children", .type = type_list(&module->types, tree)}};
    type_define_named(&module->types, tree, parts, COUNT_OF(parts));
    return tree;
}

const char *c_ordering(Module *module, const Type *item, const SortKey *keys) {
    const Type *order = item->fields[type_find_field(item, "order")].type;
    const char *name = C(module, "precedes_%s_", c_type(module, item)), *tests = "";
    bool numbered = type_find_field(item, "number") >= 0;
    for (uint32_t i = 0; i < order->count; i++) {
        const Type *type = order->fields[i].type;
        bool descending = keys && keys[i].descending;
        const char *left = C(module, "left->order_.v%u_", i), *right = C(module, "right->order_.v%u_", i);
        const char *decides =
            i + 1 < order->count || numbered ? C(module, "if (!%s) ", c_same(module, type, left, right)) : "";
        name = C(module, "%s%c", name, descending ? 'd' : 'a');
        tests = C(module, "%s%sreturn %s;\n", tests, decides,
                  c_precedes(module, type, descending ? right : left, descending ? left : right));
    }
    if (module_lacks_helper(module, name))
        print(&module->declarations,
              "static inline bool %s(Turn *turn, const void *first, const void *second) {\n"
              "const %s *left = first, *right = second;\n%s%s}",
              name, c_type(module, item), tests, numbered ? "return left->number_ < right->number_;\n" : "");
    return name;
}

// `first` sees the oldest of equal values anyway.
static bool hides_repeats(const Fold *fold) { return fold_is_distinct(fold) && fold->kind != FOLD_FIRST; }

// The oldest row of a queue is known by its number.
static bool needs_index(const Folds *folds, const Fold *fold) {
    return folds->departure == DEPARTURE_ANY || hides_repeats(fold);
}

static const Type *ranked_type(Module *module, const Accumulator *accumulator) {
    Field parts[] = {{.name = "value", .type = accumulator->fold->argument->type},
                     {.name = "order", .type = accumulator->order_type},
                     {.name = "number", .type = &type_i64}};
    return type_record(&module->types, parts, COUNT_OF(parts));
}

static const Type *indexed_type(Module *module, const Accumulator *accumulator) {
    Field hash = {.name = "v0", .type = &type_u64};
    Field parts[] = {{.name = "order", .type = type_record(&module->types, &hash, 1)},
                     {.name = "ranked", .type = ranked_type(module, accumulator)}};
    return type_record(&module->types, parts, COUNT_OF(parts));
}

static const Type *declare_ranking(Module *module, const Folds *folds, const Accumulator *accumulator) {
    FieldList parts = {0};
    add_field(module, &parts, "ranked", tree_of(module, ranked_type(module, accumulator)));
    add_field(module, &parts, "arrived", &type_i64);
    add_field(module, &parts, "count", &type_i64); // Of `ranked`.
    if (needs_index(folds, accumulator->fold))
        add_field(module, &parts, "index", tree_of(module, indexed_type(module, accumulator)));
    return record_of(module, parts);
}

static void print_ranked_change(const Folding *folding, bool adds, const char *ranked) {
    const Type *type = ranked_type(folding->module, folding->accumulator);
    print(folding->body->out, "tree_%s(turn, (Tree *)&%s.ranked_, %u, %s, &%s);\n%s.count_ += %d;",
          adds ? "add" : "drop", folding->place, type->size,
          c_ordering(folding->module, type, folding->fold->order.items), ranked, folding->place, adds ? 1 : -1);
}

// Declares `wanted`, the index's item for a ranked one, and `path`.
static void print_wanted(const Folding *folding, const char *ranked) {
    Module *module = folding->module;
    const char *hash = c_hash(module, folding->fold->argument->type, C(module, "%s.value_", ranked));
    if (!hides_repeats(folding->fold))
        hash = C(module, "hash_join(%s, %s)", hash,
                 c_hash(module, folding->accumulator->order_type, C(module, "%s.order_", ranked)));
    print(folding->body->out, "%s wanted = {{%s}, %s}, *found;\nTreePath path;",
          c_type(module, indexed_type(module, folding->accumulator)), hash, ranked);
}

// Sets `found` to the oldest item with the wanted value and, if `wholly`, its sort keys; or to NULL.
static void print_search(const Folding *folding, bool wholly) {
    Module *module = folding->module;
    const Type *type = indexed_type(module, folding->accumulator);
    const char *name = C(module, "search_%s", c_type(module, type));
    if (module_lacks_helper(module, name)) {
        const char *item = c_type(module, type), *ordering = c_ordering(module, type, NULL);
        const char *value =
            c_same(module, folding->fold->argument->type, "item->ranked_.value_", "wanted->ranked_.value_");
        const char *order =
            c_same(module, folding->accumulator->order_type, "item->ranked_.order_", "wanted->ranked_.order_");
        print(&module->declarations,
              "static %s *%s(Turn *turn, Tree *index, const %s *wanted, bool wholly, TreePath *path) {\n"
              "%s *item = tree_seek(turn, index, sizeof *item, %s, wanted, false, path);\n"
              "for (; item && item->order_.v0_ == wanted->order_.v0_; item = tree_next(path, sizeof *item))\n"
              "if (%s && (!wholly || %s)) return item;\n"
              "return NULL;\n}",
              item, name, item, item, ordering, value, order);
    }
    print(folding->body->out, "found = %s(turn, (Tree *)&%s.index_, &wanted, %d, &path);", name, folding->place,
          wholly);
}

static void add_ranked(const Folding *folding) {
    Module *module = folding->module;
    Printer *out = folding->body->out;
    const char *ranked =
        print_kept(folding, ranked_type(module, folding->accumulator),
                   C(module, "{%s, %s, %s.arrived_++}", folding->value, folding->order, folding->place));
    bool hides = hides_repeats(folding->fold);
    if (needs_index(folding->folds, folding->fold)) {
        print_wanted(folding, ranked);
        if (hides) print_search(folding, false);
        print(out, "tree_add(turn, (Tree *)&%s.index_, sizeof wanted, %s, &wanted);", folding->place,
              c_ordering(module, indexed_type(module, folding->accumulator), NULL));
    }
    print(out, "%s{", hides ? "if (!found) " : "");
    print_ranked_change(folding, true, ranked);
    print(out, "}");
}

static void remove_ranked(const Folding *folding) {
    Module *module = folding->module;
    Printer *out = folding->body->out;
    const char *place = folding->place;
    const char *ranked =
        print_temporary(folding->body, ranked_type(module, folding->accumulator),
                        C(module, "{%s, %s, %s.arrived_ - %s.count_}", folding->value, folding->order, place, place));
    if (!needs_index(folding->folds, folding->fold)) {
        print_ranked_change(folding, false, ranked);
        return;
    }
    bool hides = hides_repeats(folding->fold);
    print_wanted(folding, ranked);
    print_search(folding, true);
    print(out, "if (found) {\n%s = found->ranked_;\ntree_remove(&path, sizeof *found);", ranked);
    // The row was shown unless an older one has its value. If it was, the next with that value takes its place.
    if (hides) print_search(folding, false);
    print(out, "%s{", hides ? C(module, "if (!found || found->ranked_.number_ > %s.number_) ", ranked) : "");
    print_ranked_change(folding, false, ranked);
    if (hides) {
        print(out, "if (found) {");
        print_ranked_change(folding, true, "found->ranked_");
        print(out, "}");
    }
    print(out, "}\n}");
}

static const char *ranking_result(const Folding *folding) {
    Module *module = folding->module;
    Printer *out = folding->body->out;
    const Fold *fold = folding->fold;
    const char *tree = C(module, "(Tree *)&%s.ranked_", folding->place);
    print(out, "const %s *item;", c_type(module, ranked_type(module, folding->accumulator)));
    if (fold_picks(fold->kind)) {
        const char *value = print_temporary(folding->body, fold->argument->type, "{0}");
        print(out, "item = %s(%s%s);\nif (item) %s = item->value_;",
              fold->kind == FOLD_FIRST ? "tree_first" : "tree_last", tree,
              fold->kind == FOLD_FIRST ? "" : ", sizeof *item", value);
        return value;
    }
    const char *list = print_result_list(folding, c_limited(folding, C(module, "%s.count_", folding->place)));
    print(out,
          "TreePath path;\nitem = tree_start(%s, sizeof *item, &path);\n"
          "for (uint32_t i = 0; i < %s.count; i++, item = tree_next(&path, sizeof *item)) %s = item->value_;",
          tree, list, c_element(module, fold->result->type, list, "i"));
    return list;
}

const Method method_ranking = {declare_ranking, .add = add_ranked, .remove = remove_ranked, .result = ranking_result};
