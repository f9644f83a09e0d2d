// Lifts the conditions that tie a subquery to the query around it:
//     op(r -> filter(p))   =>   op(r), and p in the join
// That holds for operators that treat each row alone. An aggregate must take p's own column as a further key, which
// works only if p is an equality.
#include "frontend/sql/bind.h"

typedef struct Lifting {
    Binder *binder;
    ColumnList outer;
} Lifting;

static void lift_own(const Lifting *lifting, Relation *relation, NodeList *lifted) {
    Arena *arena = lifting->binder->arena;
    NodeList kept = {0};
    FOR_EACH(condition, relation->conditions) {
        NodeList *list = node_mentions(arena, *condition, lifting->outer) ? lifted : &kept;
        VECTOR_PUSH(arena, list, *condition);
    }
    relation->conditions = kept;
}

static bool has_own_columns(const Lifting *lifting, const Node *node) {
    ColumnList columns = {0};
    node_columns(lifting->binder->arena, node, &columns);
    FOR_EACH(column, columns)
        if (!columns_have(lifting->outer, *column)) return true;
    return false;
}

static const Node *lift_past_aggregate(const Lifting *lifting, Relation *aggregate, const Node *condition) {
    Binder *binder = lifting->binder;
    aggregate->global = false;
    if (!has_own_columns(lifting, condition)) return condition;
    for (uint32_t own = 0; node_is_call(condition, "=") && own < 2; own++) {
        const Node *inner = condition->children.items[own], *outer = condition->children.items[1 - own];
        if (node_mentions(binder->arena, inner, lifting->outer) || has_own_columns(lifting, outer)) continue;
        const Node *key = computed(binder, &aggregate->left, inner);
        columns_add(binder->arena, &aggregate->keys, key->column);
        return node_call(binder->arena, condition->span, "=", outer, key, NULL);
    }
    fault(binder, condition->span,
          "a subquery that aggregates or gives a value can be tied to its query only by equalities");
    diagnose_hint(binder->diagnostics, "write it as a join, or with OVER");
    return NULL;
}

static bool lift(const Lifting *lifting, Relation *relation, bool padded, NodeList *lifted);

static bool lift_through_aggregate(const Lifting *lifting, Relation *aggregate, NodeList *lifted) {
    NodeList below = {0};
    if (!lift(lifting, aggregate->left, false, &below)) return false;
    FOR_EACH(condition, below) {
        const Node *above = lift_past_aggregate(lifting, aggregate, *condition);
        if (!above) return false;
        VECTOR_PUSH(lifting->binder->arena, lifted, above);
    }
    return true;
}

// What cannot be lifted stays, for check_columns_at_hand to report.
static bool lift(const Lifting *lifting, Relation *relation, bool padded, NodeList *lifted) {
    const JoinShape *shape = &relation->join;
    switch (relation->kind) {
    case RELATION_FILTER: lift_own(lifting, relation, lifted); break;
    case RELATION_COMPUTE:
    case RELATION_UNNEST: break;
    case RELATION_SORT:
        if (relation->limit != NO_LIMIT || relation->offset) return true;
        break;
    case RELATION_AGGREGATE: return (relation->global && !padded) || lift_through_aggregate(lifting, relation, lifted);
    case RELATION_JOIN:
        if (shape->unmatched[1]) return true;
        if (!shape->pairs || shape->unmatched[0] || shape->asof) break;
        lift_own(lifting, relation, lifted);
        if (!lift(lifting, relation->right, false, lifted)) return false;
        break;
    default: return true;
    }
    return lift(lifting, relation->left, false, lifted);
}

bool decorrelate(Binder *binder, Relation *subquery, const Names *outer, bool padded, NodeList *conditions) {
    Lifting lifting = {.binder = binder};
    for (; outer; outer = outer->outer)
        columns_add_all(binder->arena, &lifting.outer, columns_of(binder, outer->columns));
    return lift(&lifting, subquery, padded, conditions);
}

typedef struct Check {
    const Relation *relation;
    const Node *stranger;
} Check;

static void note_stranger(const Node *node, void *data) {
    Check *check = data;
    const Relation *left = check->relation->left, *right = check->relation->right;
    if (node->column && !(left && relation_offers(left, node->column)) &&
        !(right && relation_offers(right, node->column)))
        check->stranger = node;
}

bool check_columns_at_hand(Binder *binder, const Relation *relation) {
    if (!relation || relation->kind == RELATION_SHARED) return true;
    Check check = {.relation = relation};
    FOR_EACH(item, relation->items) node_walk(item->value, note_stranger, &check);
    FOR_EACH(condition, relation->conditions) node_walk(*condition, note_stranger, &check);
    FOR_EACH(ordering, relation->order) node_walk(ordering->value, note_stranger, &check);
    FOR_EACH(row, relation->rows) node_walk(&(Node){.children = *row}, note_stranger, &check);
    FOR_EACH(key, relation->keys) note_stranger(node_column(binder->arena, relation->span, *key), &check);
    node_walk(relation->value, note_stranger, &check);
    if (!check.stranger)
        return check_columns_at_hand(binder, relation->left) && check_columns_at_hand(binder, relation->right);
    fault(binder, check.stranger->span, "a subquery cannot use \"%s\" here", check.stranger->column->name);
    diagnose_hint(
        binder->diagnostics,
        "it may use the columns of the query just around it, in its WHERE, if it has no LIMIT, OVER or UNION");
    return false;
}
