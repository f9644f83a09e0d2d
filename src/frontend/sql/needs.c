// Finds, from the outputs downwards, the columns that each relation must give. Nothing else is computed, kept in
// state, or read from an input.
#include "frontend/sql/relation.h"

static void need(Arena *arena, Relation *relation, ColumnList columns);

static void need_of(Arena *arena, Relation *relation, ColumnList wanted) {
    ColumnList offered = {0};
    FOR_EACH(column, wanted)
        if (relation_offers(relation, *column)) columns_add(arena, &offered, *column);
    need(arena, relation, offered);
}

static void need_of_union(Arena *arena, const Relation *both) {
    Relation *sides[] = {both->left, both->right};
    for (int side = 0; side < 2; side++) {
        ColumnList wanted = {0};
        for (uint32_t i = 0; i < both->columns.count; i++)
            if (columns_have(both->needed, both->columns.items[i]))
                node_columns(arena, both->rows.items[side].items[i], &wanted);
        need(arena, sides[side], wanted);
    }
}

// What the relation reads for its own work, and what it passes on.
static ColumnList wanted_below(Arena *arena, const Relation *relation) {
    ColumnList wanted = {0};
    if (relation->kind != RELATION_SHARED) columns_add_all(arena, &wanted, relation->needed);
    columns_add_all(arena, &wanted, relation->keys);
    FOR_EACH(item, relation->items)
        if (columns_have(relation->needed, item->column)) node_columns(arena, item->value, &wanted);
    FOR_EACH(condition, relation->conditions) node_columns(arena, *condition, &wanted);
    FOR_EACH(ordering, relation->order) node_columns(arena, ordering->value, &wanted);
    node_columns(arena, relation->value, &wanted);
    node_columns(arena, relation->join.asof, &wanted);
    node_columns(arena, &(Node){.over = relation->over}, &wanted);
    if (relation->time) columns_add(arena, &wanted, relation->time);
    return wanted;
}

static void need_below(Arena *arena, Relation *relation) {
    if (relation->kind == RELATION_UNION) {
        need_of_union(arena, relation);
    } else if (relation->kind == RELATION_SHARED) {
        columns_add_all(arena, &relation->left->needed, wanted_below(arena, relation));
    } else if (relation->left) {
        ColumnList wanted = wanted_below(arena, relation);
        need_of(arena, relation->left, wanted);
        if (relation->right) need_of(arena, relation->right, wanted);
    }
}

static void need(Arena *arena, Relation *relation, ColumnList columns) {
    columns_add_all(arena, &relation->needed, columns);
    need_below(arena, relation);
}

void find_needs(Arena *arena, OutputList outputs, RelationList shared) {
    FOR_EACH(output, outputs) {
        ColumnList wanted = {0};
        columns_add_all(arena, &wanted, output->columns);
        columns_add_all(arena, &wanted, output->unprinted);
        need(arena, output->relation, wanted);
    }
    for (uint32_t i = shared.count; i-- > 0;)
        if (shared.items[i]->settled) need_below(arena, shared.items[i]);
}
