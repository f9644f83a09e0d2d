// Moves each condition as far towards the inputs as its columns allow:
//     op(r) -> filter(p)   =>   op(r -> filter(p))
// That is wrong where dropping a row changes what `op` makes of the others, as with a limit, a session or a window of
// rows. This is part of lowering and no optimisation, since it decides which rows reach an expression that can fail.
#include "frontend/sql/relation.h"

static Relation *push(Arena *arena, Relation *relation, NodeList conditions);

static Relation *filtered(Arena *arena, Relation *relation, NodeList conditions) {
    if (conditions.count == 0) return relation;
    return relation_create(
        arena, (Relation){RELATION_FILTER, conditions.items[0]->span, "kept", relation, .conditions = conditions});
}

static bool only_mentions(Arena *arena, const Node *node, ColumnList allowed) {
    ColumnList mentioned = {0};
    node_columns(arena, node, &mentioned);
    FOR_EACH(column, mentioned)
        if (!columns_have(allowed, *column)) return false;
    return true;
}

static bool passes_below(Arena *arena, const Relation *relation, const Node *condition) {
    if (node_volatile_part(condition)) return false;
    switch (relation->kind) {
    case RELATION_COMPUTE:
    case RELATION_UNNEST:
    case RELATION_REPEAT: return relation_offers_all(arena, relation->left, condition);
    case RELATION_AGGREGATE: return !relation->global && only_mentions(arena, condition, relation->keys);
    case RELATION_OVER: return only_mentions(arena, condition, over_partition(arena, relation->over));
    case RELATION_SORT: return relation->limit == NO_LIMIT && relation->offset == 0;
    case RELATION_WINDOWING:
        return relation->windows == FROM_SESSION ? only_mentions(arena, condition, relation->keys)
                                                 : relation_offers_all(arena, relation->left, condition);
    // A window that sorts its own input takes its clock from every row.
    case RELATION_CQL:
        return !relation->time && (relation->cql != CQL_ROWS || only_mentions(arena, condition, relation->keys));
    default: return false;
    }
}

// ROW_NUMBER() OVER (...) <= n needs only the first n rows of each partition.
static void note_rank_limit(Relation *over, const Node *condition) {
    if (condition->kind != NODE_CALL || condition->children.count != 2 || over->items.count != 1) return;
    const Node *rank = condition->children.items[0];
    int64_t bound = 0;
    if (rank->column != over->items.items[0].column || !node_is_call(over->items.items[0].value, "row_number") ||
        !node_integer(condition->children.items[1], &bound))
        return;
    bool bounds = node_is_call(condition, "<=") || node_is_call(condition, "<") || node_is_call(condition, "=");
    if (bounds && bound > 0 && (over->limit == NO_LIMIT || bound < over->limit)) over->limit = bound;
}

static Relation *push_through(Arena *arena, Relation *relation, NodeList conditions) {
    NodeList below = {0}, above = {0};
    FOR_EACH(condition, conditions) {
        bool passes = passes_below(arena, relation, *condition);
        NodeList *list = passes ? &below : &above;
        VECTOR_PUSH(arena, list, *condition);
        if (relation->kind == RELATION_OVER) note_rank_limit(relation, *condition);
    }
    if (relation->left) relation->left = push(arena, relation->left, below);
    if (relation->right) relation->right = push(arena, relation->right, (NodeList){0});
    return filtered(arena, relation, above);
}

static int side_of(Arena *arena, const Relation *join, const Node *condition) {
    if (node_volatile_part(condition)) return -1;
    if (relation_offers_all(arena, join->left, condition)) return 0;
    return relation_offers_all(arena, join->right, condition) ? 1 : -1;
}

// ON may thin a side that never comes out unmatched, and WHERE one that is never padded. An ASOF join's right side
// may be thinned by neither, once it has been chosen from.
static Relation *push_into_join(Arena *arena, Relation *join, NodeList conditions) {
    const JoinShape *shape = &join->join;
    bool inner = shape->pairs && !shape->unmatched[0] && !shape->unmatched[1] && !shape->asof;
    NodeList sides[2] = {{0}, {0}}, own = {0}, above = {0};
    FOR_EACH(condition, join->conditions) {
        int side = side_of(arena, join, *condition);
        NodeList *list = side >= 0 && !shape->unmatched[side] ? &sides[side] : &own;
        VECTOR_PUSH(arena, list, *condition);
    }
    FOR_EACH(condition, conditions) {
        int side = side_of(arena, join, *condition);
        bool thins = side >= 0 && !shape->unmatched[1 - side] && !(shape->asof && side == 1);
        NodeList *list = thins ? &sides[side] : inner && !node_volatile_part(*condition) ? &own : &above;
        VECTOR_PUSH(arena, list, *condition);
    }
    join->conditions = own;
    join->left = push(arena, join->left, sides[0]);
    join->right = push(arena, join->right, sides[1]);
    return filtered(arena, join, above);
}

// The first use of a shared relation has its very columns, so if there is no other, it can stand in that place.
static Relation *push_into_shared(Arena *arena, Relation *use, NodeList conditions) {
    if (use->left->uses == 1) return push(arena, use->left, conditions);
    return filtered(arena, use, conditions);
}

static Relation *push(Arena *arena, Relation *relation, NodeList conditions) {
    switch (relation->kind) {
    case RELATION_SHARED: return push_into_shared(arena, relation, conditions);
    case RELATION_JOIN: return push_into_join(arena, relation, conditions);
    case RELATION_FILTER: {
        NodeList all = {0};
        FOR_EACH(condition, relation->conditions) VECTOR_PUSH(arena, &all, *condition);
        FOR_EACH(condition, conditions) VECTOR_PUSH(arena, &all, *condition);
        return push(arena, relation->left, all);
    }
    default: return push_through(arena, relation, conditions);
    }
}

Relation *push_filters(Arena *arena, Relation *relation) { return push(arena, relation, (NodeList){0}); }
