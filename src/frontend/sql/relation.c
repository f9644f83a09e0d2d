// Making relations, and finding the columns that they have.
#include "frontend/sql/relation.h"

bool columns_have(ColumnList list, const Column *column) {
    FOR_EACH(other, list)
        if (*other == column) return true;
    return false;
}

void columns_add(Arena *arena, ColumnList *list, const Column *column) {
    if (!columns_have(*list, column)) VECTOR_PUSH(arena, list, column);
}

void columns_add_all(Arena *arena, ColumnList *list, ColumnList more) {
    FOR_EACH(column, more) columns_add(arena, list, *column);
}

Column *column_create(Arena *arena, const char *name, const Type *type) {
    return arena_copy(arena, &(Column){.name = name, .type = type}, sizeof(Column));
}

ColumnList columns_with(Arena *arena, ColumnList list, const Column *column) {
    list.capacity = list.count;
    columns_add(arena, &list, column);
    return list;
}

const Item *items_find(ItemList items, const Column *column) {
    FOR_EACH(item, items)
        if (item->column == column) return item;
    return NULL;
}

bool relation_offers(const Relation *relation, const Column *column) {
    if (columns_have(relation->columns, column) || items_find(relation->items, column)) return true;
    switch (relation->kind) {
    case RELATION_INPUT:
        return columns_have(relation->input->stored, column) || items_find(relation->input->computed, column);
    case RELATION_VALUES:
    case RELATION_SHARED:
    case RELATION_UNION: return false;
    case RELATION_STREAM: return column == relation->time || columns_have(relation->keys, column);
    case RELATION_AGGREGATE: return columns_have(relation->keys, column);
    case RELATION_JOIN:
        return column == relation->join.mark || relation_offers(relation->left, column) ||
               relation_offers(relation->right, column);
    default: return relation_offers(relation->left, column);
    }
}

bool relation_offers_all(Arena *arena, const Relation *relation, const Node *node) {
    ColumnList columns = {0};
    node_columns(arena, node, &columns);
    FOR_EACH(column, columns)
        if (!relation_offers(relation, *column)) return false;
    return true;
}

Relation *relation_create(Arena *arena, Relation relation) {
    const Relation *sides[] = {relation.left, relation.right};
    bool untimed = relation.input && !relation.input->watermarked;
    relation.is_table = !relation.input || relation.input->settings.first;
    for (size_t i = 0; i < COUNT_OF(sides) && sides[i]; i++) {
        relation.is_table &= sides[i]->is_table;
        untimed |= !sides[i]->is_table && !sides[i]->is_timed;
        if (!relation.time_type) relation.time_type = sides[i]->time_type;
    }
    relation.is_timed = !relation.is_table && !untimed;
    return arena_copy(arena, &relation, sizeof relation);
}
