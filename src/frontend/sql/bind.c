// What every part of binding needs: faults, types, and small relations.
#include "frontend/sql/bind.h"

Table fault(Binder *binder, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnose_error(binder->diagnostics, span, "%s", arena_format_list(binder->arena, format, arguments));
    va_end(arguments);
    return (Table){0};
}

Relation *add_relation(Binder *binder, Relation relation) {
    if (++binder->operators == RELATIONS_MAX) fault(binder, relation.span, "the program is too large");
    if (relation.kind == RELATION_JOIN) relation.local = binder->scalars.timezone != NULL;
    return relation_create(binder->arena, relation);
}

const Type *check_value(Binder *binder, const Node *node) {
    const Expression *value = node ? scalar_value(&binder->scalars, node) : NULL;
    return value ? value->type : NULL;
}

bool check_condition(Binder *binder, const Node *node) { return node && scalar_condition(&binder->scalars, node); }

bool check_cast(Binder *binder, const Node *node, const Type *type) {
    const Expression *value = scalar_value(&binder->scalars, node);
    binder->scalars.builder.span = node->span;
    return scalar_cast(&binder->scalars, value, type) != NULL;
}

const Column *compute(Binder *binder, Relation **relation, const Node *node, const char *name, const Type *type) {
    if (!node) return NULL;
    if (node->kind == NODE_COLUMN && (!type || type == node->column->type)) return node->column;
    if (type ? !check_cast(binder, node, type) : !(type = check_value(binder, node))) return NULL;
    ColumnList own = {0};
    FOR_EACH(item, (*relation)->items) VECTOR_PUSH(binder->arena, &own, item->column);
    if ((*relation)->kind != RELATION_COMPUTE || node_mentions(binder->arena, node, own))
        *relation = add_relation(binder, (Relation){RELATION_COMPUTE, node->span, "computed", .left = *relation});
    FOR_EACH(item, (*relation)->items)
        if (item->column->type == type && node_equal(item->value, node) && !node_volatile_part(node))
            return item->column;
    const Column *column = column_create(binder->arena, name, type);
    VECTOR_PUSH(binder->arena, &(*relation)->items, (Item){column, node});
    return column;
}

const Node *computed(Binder *binder, Relation **relation, const Node *node) {
    const Column *column = compute(binder, relation, node, "value", NULL);
    return column ? node_column(binder->arena, node->span, column) : NULL;
}

bool compute_order(Binder *binder, Relation **relation, OrderingList *order) {
    OrderingList copy = {0};
    FOR_EACH(ordering, *order) {
        Ordering own = {computed(binder, relation, ordering->value), ordering->descending, ordering->nulls};
        if (!own.value) return false;
        VECTOR_PUSH(binder->arena, &copy, own);
    }
    *order = copy;
    return true;
}

Relation *distinct_of(Binder *binder, Relation *relation, ColumnList keys, Span span) {
    return add_relation(binder, (Relation){RELATION_AGGREGATE, span, "distinct", relation, .keys = keys});
}

ColumnList columns_of(Binder *binder, VisibleList names) {
    ColumnList columns = {0};
    FOR_EACH(visible, names) columns_add(binder->arena, &columns, visible->column);
    return columns;
}

Table renamed(Binder *binder, Table table, NameList names) {
    if (!table.relation) return table;
    if (names.count > table.names.count)
        return fault(binder, names.items[table.names.count].span, "there are %u names for %u column%s", names.count,
                     table.names.count, table.names.count == 1 ? "" : "s");
    for (uint32_t i = 0; i < names.count; i++) table.names.items[i].name = names.items[i].text;
    return table;
}
