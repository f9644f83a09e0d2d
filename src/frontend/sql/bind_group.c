// GROUP BY. Keys and arguments are computed before the aggregate, where that work can be replicated.
#include "frontend/sql/bind.h"

static void note_subquery(const Node *node, void *found) { *(bool *)found |= node->query != NULL; }

// A key made only of bounds that are keys too divides no group, and is better computed once for each.
static bool follows_from_bounds(Arena *arena, const Node *key, NodeList keys) {
    ColumnList mentioned = {0}, bounds = {0};
    bool has_subquery = false;
    node_walk(key, note_subquery, &has_subquery);
    if (key->kind == NODE_COLUMN || has_subquery || node_volatile_part(key)) return false;
    node_columns(arena, key, &mentioned);
    FOR_EACH(other, keys)
        if ((*other)->column && (*other)->column->windowing) columns_add(arena, &bounds, (*other)->column);
    FOR_EACH(column, mentioned)
        if (!columns_have(bounds, *column)) return false;
    return mentioned.count > 0;
}

bool grouping_open(Grouping *grouping, Relation *input, NodeList keys, Span span) {
    Binder *binder = grouping->binder;
    ColumnList columns = {0};
    FOR_EACH(key, keys) {
        if (follows_from_bounds(binder->arena, *key, keys) && check_value(binder, *key)) continue;
        const Node *value = attach_subqueries(binder, grouping->names, &input, *key);
        const Column *column = compute(binder, &input, value, "key", NULL);
        if (!column) return false;
        columns_add(binder->arena, &columns, column);
        VECTOR_PUSH(binder->arena, &grouping->keys, (Item){column, *key});
    }
    grouping->aggregate = add_relation(
        binder, (Relation){RELATION_AGGREGATE, span, "grouped", input, .keys = columns, .global = keys.count == 0});
    return true;
}

// An argument is not evaluated for a row that FILTER drops. Constants stay, since some functions need them.
static const Node *prepare_argument(Binder *binder, Relation **input, const Node *argument, const Node *filter) {
    ColumnList columns = {0};
    node_columns(binder->arena, argument, &columns);
    if (argument->kind == NODE_COLUMN || (columns.count == 0 && !node_volatile_part(argument))) return argument;
    const Node *null = arena_copy(binder->arena, &(Node){.kind = NODE_NULL, argument->span}, sizeof(Node));
    return computed(binder, input,
                    filter ? node_call(binder->arena, argument->span, "case", filter, argument, null, NULL) : argument);
}

const Column *prepare_aggregate(Binder *binder, Relation **input, const Node **call, bool may_be_empty) {
    Node *prepared = arena_copy(binder->arena, *call, sizeof *prepared);
    *call = prepared;
    if (prepared->filter &&
        !(check_condition(binder, prepared->filter) && (prepared->filter = computed(binder, input, prepared->filter))))
        return NULL;
    NodeList arguments = {0};
    FOR_EACH(child, prepared->children) {
        const Node *argument = prepare_argument(binder, input, *child, prepared->filter);
        if (!argument) return NULL;
        VECTOR_PUSH(binder->arena, &arguments, argument);
    }
    prepared->children = arguments;
    if (!compute_order(binder, input, &prepared->order)) return NULL;
    const Expression *result = aggregate_call(&binder->scalars, &(Aggregate){0}, prepared, may_be_empty);
    return result ? column_create(binder->arena, prepared->text, result->type) : NULL;
}

static const Node *plain_argument(const Node *node, void *data) {
    Grouping *grouping = data;
    if (!refuse_aggregates(grouping->binder, node, "an aggregate's argument")) return NULL;
    return attach_subqueries(grouping->binder, grouping->names, &grouping->aggregate->left, node);
}

static const Column *add_aggregate(Grouping *grouping, const Node *written) {
    Binder *binder = grouping->binder;
    Relation *aggregate = grouping->aggregate;
    const Node *call = node_map(binder->arena, written, plain_argument, grouping);
    const Column *column = call ? prepare_aggregate(binder, &aggregate->left, &call, aggregate->global) : NULL;
    if (!column) return NULL;
    VECTOR_PUSH(binder->arena, &aggregate->items, (Item){column, call});
    VECTOR_PUSH(binder->arena, &grouping->keys, (Item){column, written});
    return column;
}

const Node *regroup(const Node *node, void *data) {
    Grouping *grouping = data;
    Binder *binder = grouping->binder;
    FOR_EACH(known, grouping->keys)
        if (node_equal(known->value, node)) return node_column(binder->arena, node->span, known->column);
    if (node->kind == NODE_CALL && !node->over && is_aggregate(node->text)) {
        const Column *column = add_aggregate(grouping, node);
        return column ? node_column(binder->arena, node->span, column) : NULL;
    }
    if (node->kind != NODE_COLUMN || !relation_offers(grouping->aggregate->left, node->column))
        return node_map(binder->arena, node, regroup, grouping);
    fault(binder, node->span, "\"%s\" must be in GROUP BY or inside an aggregate", node->column->name);
    diagnose_hint(binder->diagnostics, "FIRST(%s) takes it from each group's first row", node->column->name);
    return NULL;
}
