// Subqueries in expressions become joins: EXISTS and IN a semi-join, and one that gives a value an outer join.
#include "frontend/sql/bind.h"

typedef struct Attachment {
    Binder *binder;
    const Names *names;
    Relation **relation;
} Attachment;

static Table bind_subquery(const Attachment *attachment, const Node *node) {
    Binder *binder = attachment->binder;
    bool files_are_tables = binder->files_are_tables;
    binder->files_are_tables |= !(*attachment->relation)->is_table;
    Table table = bind_query(binder, node->query, attachment->names);
    binder->files_are_tables = files_are_tables;
    if (table.relation && node->kind != NODE_EXISTS && table.names.count != 1)
        return fault(binder, node->span, "this subquery must have one column, but has %u", table.names.count);
    return table;
}

// Where only equal keys match, one row for each key tells as much as all of them.
static Relation *without_repeats(Binder *binder, Relation *subquery, NodeList conditions) {
    ColumnList mentioned = {0}, keys = {0};
    FOR_EACH(condition, conditions) {
        if (!node_is_call(*condition, "=")) return subquery;
        node_columns(binder->arena, *condition, &mentioned);
    }
    FOR_EACH(column, mentioned)
        if (relation_offers(subquery, *column)) columns_add(binder->arena, &keys, *column);
    return distinct_of(binder, subquery, keys, subquery->span);
}

typedef enum Test { TEST_ANY_ROW, TEST_EQUAL, TEST_NULL } Test;

// Joins a new binding of the subquery, keeping its rows that pass the test.
static bool join_tested(const Attachment *attachment, const Node *node, Test test, JoinShape shape) {
    Binder *binder = attachment->binder;
    Table table = bind_subquery(attachment, node);
    NodeList conditions = {0};
    if (!table.relation || !decorrelate(binder, table.relation, attachment->names, false, &conditions)) return false;
    const Node *value = node_column(binder->arena, node->span, table.names.items[0].column);
    if (test == TEST_NULL && !apply_condition(binder, attachment->names, &table.relation,
                                              node_call(binder->arena, node->span, "is null", value, NULL)))
        return false;
    if (test == TEST_EQUAL) {
        const Node *equal = node_call(binder->arena, node->span, "=", node->children.items[0], value, NULL);
        if (!check_condition(binder, equal)) return false;
        VECTOR_PUSH(binder->arena, &conditions, equal);
    }
    Relation *right = without_repeats(binder, table.relation, conditions);
    *attachment->relation = add_relation(binder, (Relation){RELATION_JOIN, node->span, "tested", *attachment->relation,
                                                            right, .join = shape, .conditions = conditions});
    return true;
}

static const Node *mark(const Attachment *attachment, const Node *node, Test test) {
    const Column *column = column_create(attachment->binder->arena, "found", &type_bool);
    JoinShape shape = {.matched = {true}, .unmatched = {true}, .mark = column};
    return join_tested(attachment, node, test, shape) ? node_column(attachment->binder->arena, node->span, column)
                                                      : NULL;
}

// With no equal row, x IN (...) is NULL if the subquery has a NULL, or if x is NULL and the subquery has any row.
static const Node *attach_in(const Attachment *attachment, const Node *node) {
    Binder *binder = attachment->binder;
    Arena *arena = binder->arena;
    Span span = node->span;
    const Node *found = mark(attachment, node, TEST_EQUAL), *unknown = NULL;
    if (!found) return NULL;
    const NodeList conditions = (*attachment->relation)->conditions;
    const Node *const *compared = conditions.items[conditions.count - 1]->children.items;
    if (compared[1]->column->type->kind == TYPE_OPTIONAL && !(unknown = mark(attachment, node, TEST_NULL))) return NULL;
    if (check_value(binder, compared[0])->kind == TYPE_OPTIONAL) {
        const Node *any = mark(attachment, node, TEST_ANY_ROW);
        if (!any) return NULL;
        any = node_call(arena, span, "and", any, node_call(arena, span, "is null", compared[0], NULL), NULL);
        unknown = unknown ? node_call(arena, span, "or", unknown, any, NULL) : any;
    }
    const Node *null = arena_copy(arena, &(Node){.kind = NODE_NULL, span}, sizeof(Node));
    return unknown ? node_call(arena, span, "or", found, node_call(arena, span, "and", unknown, null, NULL), NULL)
                   : found;
}

static Relation *join_outer(const Attachment *attachment, Relation *right, NodeList conditions, Span span) {
    JoinShape shape = {.pairs = true, .unmatched = {true}};
    return *attachment->relation =
               add_relation(attachment->binder, (Relation){RELATION_JOIN, span, "looked_up", *attachment->relation,
                                                           right, .join = shape, .conditions = conditions});
}

// Correlating an aggregate with no GROUP BY gives it keys, so a row may now find no group. Its counts are then zero,
// and what the subquery computes from them is computed after the join.
static const Node *attach_aggregate(const Attachment *attachment, const Node *node, Table table, Relation *aggregate) {
    Binder *binder = attachment->binder;
    NodeList conditions = {0};
    if (!decorrelate(binder, aggregate, attachment->names, true, &conditions)) return NULL;
    join_outer(attachment, aggregate, conditions, node->span);
    Relation *counts =
        add_relation(binder, (Relation){RELATION_COMPUTE, node->span, "counted", .left = *attachment->relation});
    FOR_EACH(item, aggregate->items) {
        const Column *count = item->column;
        if (count->type->kind == TYPE_OPTIONAL) continue;
        item->column =
            column_create(binder->arena, count->name, with_null(binder->scalars.builder.program->types, count->type));
        const Node *value =
            node_call(binder->arena, node->span, "coalesce", node_column(binder->arena, node->span, item->column),
                      node_number(binder->arena, node->span, 0), NULL);
        VECTOR_PUSH(binder->arena, &counts->items, (Item){count, value});
    }
    RelationList above = {0};
    for (Relation *step = table.relation; step != aggregate; step = step->left)
        VECTOR_PUSH(binder->arena, &above, step);
    *attachment->relation = counts;
    for (uint32_t i = above.count; i-- > 0;)
        *attachment->relation = add_relation(binder, (Relation){RELATION_COMPUTE, node->span, "computed",
                                                                *attachment->relation, .items = above.items[i]->items});
    return node_column(binder->arena, node->span, table.names.items[0].column);
}

static const Node *attach_value(const Attachment *attachment, const Node *node) {
    Binder *binder = attachment->binder;
    Table table = bind_subquery(attachment, node);
    if (!table.relation) return NULL;
    Relation *aggregate = table.relation;
    while (aggregate->kind == RELATION_COMPUTE) aggregate = aggregate->left;
    if (aggregate->kind == RELATION_AGGREGATE && aggregate->global)
        return attach_aggregate(attachment, node, table, aggregate);
    const Node *call = node_call(binder->arena, node->span, "first",
                                 node_column(binder->arena, node->span, table.names.items[0].column), NULL);
    aggregate =
        add_relation(binder, (Relation){RELATION_AGGREGATE, node->span, "single", table.relation, .global = true});
    const Column *value = prepare_aggregate(binder, &aggregate->left, &call, true);
    const Column *count = column_create(binder->arena, "count", &type_i64);
    VECTOR_PUSH(binder->arena, &aggregate->items, (Item){value, call});
    VECTOR_PUSH(binder->arena, &aggregate->items, (Item){count, node_call(binder->arena, node->span, "count", NULL)});
    table.names.items[0].column = value;
    const Node *result = attach_aggregate(attachment, node, (Table){aggregate, table.names}, aggregate);
    if (!result) return NULL;
    Arena *arena = binder->arena;
    const Node message = {.kind = NODE_STRING, node->span, "a subquery that stands for a value gave more than one row"};
    const Node *several = node_call(arena, node->span, ">", node_column(arena, node->span, count),
                                    node_number(arena, node->span, 1), NULL);
    return node_call(arena, node->span, "case", several,
                     node_call(arena, node->span, "error", arena_copy(arena, &message, sizeof message), NULL), result,
                     NULL);
}

static const Node *attach(const Node *node, void *data) {
    const Attachment *attachment = data;
    node = node_map(attachment->binder->arena, node, attach, data);
    if (!node || !node->query) return node;
    if (node->kind == NODE_SUBQUERY) return attach_value(attachment, node);
    return node->kind == NODE_EXISTS ? mark(attachment, node, TEST_ANY_ROW) : attach_in(attachment, node);
}

const Node *attach_subqueries(Binder *binder, const Names *names, Relation **relation, const Node *node) {
    return attach(node, &(Attachment){binder, names, relation});
}

// A condition that is just EXISTS, NOT EXISTS or IN needs no mark.
static bool apply_conjunct(Attachment *attachment, const Node *condition) {
    Binder *binder = attachment->binder;
    if (node_is_call(condition, "not") && condition->children.items[0]->kind == NODE_EXISTS)
        return join_tested(attachment, condition->children.items[0], TEST_ANY_ROW, (JoinShape){.unmatched = {true}});
    if (condition->kind == NODE_EXISTS || condition->kind == NODE_IN_QUERY) {
        condition = node_map(binder->arena, condition, attach, attachment);
        return condition &&
               join_tested(attachment, condition, condition->kind == NODE_EXISTS ? TEST_ANY_ROW : TEST_EQUAL,
                           (JoinShape){.matched = {true}});
    }
    condition = attach(condition, attachment);
    if (!check_condition(binder, condition)) return false;
    Relation **relation = attachment->relation;
    if ((*relation)->kind != RELATION_FILTER)
        *relation = add_relation(binder, (Relation){RELATION_FILTER, condition->span, "kept", .left = *relation});
    VECTOR_PUSH(binder->arena, &(*relation)->conditions, condition);
    return true;
}

bool apply_condition(Binder *binder, const Names *names, Relation **relation, const Node *condition) {
    NodeList conjuncts = {0};
    node_conjuncts(binder->arena, condition, &conjuncts);
    bool sound = true;
    FOR_EACH(conjunct, conjuncts) sound &= apply_conjunct(&(Attachment){binder, names, relation}, *conjunct);
    return sound;
}
