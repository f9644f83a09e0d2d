// Works out, from the inputs upwards, which relations are tables or can change, and which columns follow the
// watermark. That decides when windows close and when joins forget.
#include "frontend/sql/relation.h"

#include "runtime/time_text.h"

const Timely *relation_timely(const Relation *relation, const Column *column) {
    FOR_EACH(timely, relation->timely)
        if (timely->column == column) return timely;
    return NULL;
}

const Column *closing_column(const Relation *relation, ColumnList columns) {
    const Column *found = NULL;
    FOR_EACH(column, columns) {
        const Timely *timely = relation_timely(relation, *column);
        if (timely && timely->closes && (!found || (*column)->is_end)) found = *column;
    }
    return relation->can_change ? NULL : found;
}

static void promise(Arena *arena, Relation *relation, const Column *column, int64_t lag, bool closes) {
    VECTOR_PUSH(arena, &relation->timely, (Timely){column, lag, closes});
}

static void inherit(Arena *arena, Relation *relation, const Relation *from) {
    FOR_EACH(timely, from->timely) VECTOR_PUSH(arena, &relation->timely, *timely);
}

static void inherit_bounds(Arena *arena, Relation *relation, const Relation *from, const Relation *windowing) {
    FOR_EACH(timely, from->timely)
        if (timely->closes && timely->column->windowing == windowing) VECTOR_PUSH(arena, &relation->timely, *timely);
}

static void inherit_copies(Arena *arena, Relation *relation) {
    FOR_EACH(item, relation->items) {
        const Timely *timely =
            item->value->kind == NODE_COLUMN ? relation_timely(relation->left, item->value->column) : NULL;
        if (timely) promise(arena, relation, item->column, timely->lag, timely->closes && item->column->windowing);
    }
}

// A window's end less a length, such as window_time, follows progress by that much more.
static void inherit_last_moments(Arena *arena, Relation *relation) {
    FOR_EACH(item, relation->items) {
        if (!node_is_call(item->value, "-") || item->value->children.count != 2) continue;
        const Node *const *operands = item->value->children.items;
        const Timely *timely = relation_timely(relation->left, operands[0]->column);
        int64_t length = 0;
        if (timely && timely->column->is_end && item->column->type == timely->column->type &&
            node_duration(operands[1], item->column->type, &length) && length >= 0 && length <= MICROSECONDS_PER_SECOND)
            promise(arena, relation, item->column, timely->lag + length, false);
    }
}

// Where clocks go back, a day is longer than its 24 hours, and never by more than another day.
static int64_t longest_window(const Relation *windowing) {
    int64_t longest = windowing->size;
    return windowing->local && __builtin_mul_overflow(longest, 2, &longest) ? INT64_MAX : longest;
}

static void settle_windowing(Arena *arena, Relation *windowing) {
    const Column *start = windowing->columns.items[0], *end = windowing->columns.items[1];
    if (windowing->can_change) return;
    windowing->is_timed &= relation_timely(windowing->left, windowing->time) != NULL;
    if (windowing->windows != FROM_SESSION) promise(arena, windowing, start, longest_window(windowing), true);
    promise(arena, windowing, end, 0, true);
}

static bool is_lookup(Arena *arena, const Relation *relation) {
    return relation->kind == RELATION_JOIN && join_terms(arena, relation).method == JOIN_BY_LOOKUP &&
           !relation->join.unmatched[1] && !relation->join.matched[1];
}

static bool uses_columns(Arena *arena, const Relation *relation, ColumnList columns) {
    FOR_EACH(condition, relation->conditions)
        if (node_mentions(arena, *condition, columns)) return true;
    FOR_EACH(item, relation->items)
        if (node_mentions(arena, item->value, columns)) return true;
    return relation->value && node_mentions(arena, relation->value, columns);
}

static bool groups_are_sessions(const Relation *aggregate, const Relation *session) {
    FOR_EACH(key, aggregate->keys)
        if (!columns_have(session->keys, *key) && !columns_have(session->columns, *key)) return false;
    FOR_EACH(key, session->keys)
        if (!columns_have(aggregate->keys, *key)) return false;
    return true;
}

// The windowing below an aggregate, if nothing but the aggregate's keys looks at its bounds. No row may be lost or
// gained on the way from a session, since its rows decide its bounds.
static Relation *deferrable_windowing(Arena *arena, const Relation *aggregate) {
    const Relation *windowing = NULL;
    FOR_EACH(key, aggregate->keys)
        if ((*key)->windowing && columns_have((*key)->windowing->columns, *key)) windowing = (*key)->windowing;
    if (!windowing || windowing->local || windowing->can_change || uses_columns(arena, aggregate, windowing->columns))
        return NULL;
    bool session = windowing->windows == FROM_SESSION;
    if (session && !groups_are_sessions(aggregate, windowing)) return NULL;
    Relation *below = aggregate->left;
    for (; below != windowing; below = below->left) {
        bool thins = below->kind == RELATION_FILTER || below->kind == RELATION_UNNEST || is_lookup(arena, below);
        if (!(below->kind == RELATION_COMPUTE || (thins && !session)) || uses_columns(arena, below, windowing->columns))
            return NULL;
    }
    return below;
}

// A session's start and keys decide its end, and only the end says when its groups are complete.
static void add_session_end(Arena *arena, Relation *aggregate) {
    const Relation *session = NULL;
    FOR_EACH(key, aggregate->keys)
        if ((*key)->windowing && (*key)->windowing->windows == FROM_SESSION) session = (*key)->windowing;
    if (!session || !columns_have(aggregate->keys, session->columns.items[0])) return;
    FOR_EACH(key, session->keys)
        if (!columns_have(aggregate->keys, *key)) return;
    if (relation_timely(aggregate->left, session->columns.items[1]))
        aggregate->keys = columns_with(arena, aggregate->keys, session->columns.items[1]);
}

static void settle_aggregate(Arena *arena, Relation *aggregate) {
    add_session_end(arena, aggregate);
    Relation *windowing = deferrable_windowing(arena, aggregate);
    const Column *closer = closing_column(aggregate->left, aggregate->keys);
    if (windowing) windowing->deferred = aggregate->deferred = true;
    if (windowing || closer) {
        inherit_bounds(arena, aggregate, aggregate->left, windowing ? windowing : closer->windowing);
        aggregate->time = closer;
        FOR_EACH(key, aggregate->keys)
            if (windowing && columns_have(windowing->columns, *key)) aggregate->time = *key;
    } else if (aggregate->items.count || aggregate->global) {
        aggregate->can_change = !aggregate->is_table;
    } else {
        // DISTINCT lets each new row through at once.
        FOR_EACH(timely, aggregate->left->timely)
            if (columns_have(aggregate->keys, timely->column))
                promise(arena, aggregate, timely->column, timely->lag, false);
    }
}

static void swap_sides(Relation *join) {
    const JoinShape shape = join->join;
    Relation *left = join->left;
    join->left = join->right;
    join->right = left;
    for (int side = 0; side < 2; side++) {
        join->join.matched[side] = shape.matched[1 - side];
        join->join.unmatched[side] = shape.unmatched[1 - side];
    }
}

static void settle_join(Arena *arena, Relation *join) {
    const JoinShape *shape = &join->join;
    if (join->left->is_table && !join->right->is_table && !shape->asof) swap_sides(join);
    JoinTerms terms = join_terms(arena, join);
    const Relation *sides[2] = {join->left, join->right};
    switch (terms.method) {
    case JOIN_BY_LOOKUP:
        if (!shape->unmatched[1] && !shape->matched[1]) inherit(arena, join, join->left);
        join->can_change |= shape->unmatched[1];
        break;
    case JOIN_ASOF:
        // One that looks ahead runs backwards through time, and so promises nothing.
        if (shape->asof->text[0] == '<')
            join->is_timed = false;
        else if (relation_timely(join->left, terms.times[0]))
            promise(arena, join, terms.times[0], 0, false);
        break;
    case JOIN_BY_WINDOW:
    case JOIN_BY_INTERVAL:
        for (int side = 0; side < 2; side++) {
            if (shape->unmatched[1 - side] || (!shape->pairs && side == 1)) continue;
            if (terms.method == JOIN_BY_WINDOW)
                inherit_bounds(arena, join, sides[side], terms.times[side]->windowing);
            else if (terms.reach[side] != INT64_MAX)
                promise(arena, join, terms.times[side], terms.reach[side] > 0 ? terms.reach[side] : 0, false);
        }
        break;
    case JOIN_OF_RELATIONS: join->can_change |= !join->is_table && (shape->unmatched[0] || shape->unmatched[1]); break;
    }
}

static void settle_union(Arena *arena, Relation *both) {
    for (uint32_t i = 0; both->left->is_timed && both->right->is_timed && i < both->columns.count; i++) {
        const Timely *left = relation_timely(both->left, both->rows.items[0].items[i]->column);
        const Timely *right = relation_timely(both->right, both->rows.items[1].items[i]->column);
        if (left && right)
            promise(arena, both, both->columns.items[i], left->lag > right->lag ? left->lag : right->lag, false);
    }
}

static void settle_over(Arena *arena, Relation *over) {
    if (over_method(over) == OVER_SORTED) {
        over->time = closing_column(over->left, over_partition(arena, over->over));
        if (over->time) inherit_bounds(arena, over, over->left, over->time->windowing);
        over->can_change |= !over->time && !over->is_table;
    } else if (over_method(over) == OVER_IN_TIME) {
        const Column *time = over->over->order.items[0].value->column;
        int64_t wait = 0;
        if (over_is_prompt(over) || (!over->over->rows && node_duration(over->over->end.offset, time->type, &wait)))
            promise(arena, over, time, wait, false);
    } else if (over_is_prompt(over)) {
        inherit(arena, over, over->left);
    }
}

static void settle_input(Arena *arena, Relation *relation) {
    const Input *input = relation->input;
    relation->can_change = input->op != NULL;
    if (input->watermarked && !input->op) promise(arena, relation, input->time, 0, false);
}

// The other side's rows must not come out by themselves.
int momentary_side(const Relation *join) {
    for (int side = 0; side < 2; side++)
        if ((side ? join->right : join->left)->is_momentary && !join->join.matched[1 - side] &&
            !join->join.unmatched[1 - side])
            return side;
    return -1;
}

static bool is_momentary(Arena *arena, const Relation *relation) {
    switch (relation->kind) {
    case RELATION_CQL:
        return relation->cql == CQL_NOW && (relation->time || relation->left->is_timed) && !relation->is_table;
    case RELATION_SHARED:
    case RELATION_FILTER:
    case RELATION_COMPUTE:
    case RELATION_UNNEST:
    case RELATION_REPEAT: return relation->left->is_momentary;
    case RELATION_JOIN: {
        JoinMethod method = join_terms(arena, relation).method;
        return (method == JOIN_BY_LOOKUP || method == JOIN_OF_RELATIONS) && momentary_side(relation) >= 0;
    }
    default: return false;
    }
}

static void settle_own(Arena *arena, Relation *relation) {
    switch (relation->kind) {
    case RELATION_INPUT: settle_input(arena, relation); break;
    case RELATION_VALUES: break;
    case RELATION_SHARED: inherit_copies(arena, relation); break;
    case RELATION_COMPUTE:
        inherit_copies(arena, relation);
        inherit_last_moments(arena, relation);
        inherit(arena, relation, relation->left);
        break;
    case RELATION_FILTER:
    case RELATION_UNNEST:
    case RELATION_REPEAT: inherit(arena, relation, relation->left); break;
    case RELATION_JOIN: settle_join(arena, relation); break;
    case RELATION_UNION: settle_union(arena, relation); break;
    case RELATION_AGGREGATE: settle_aggregate(arena, relation); break;
    case RELATION_OVER: settle_over(arena, relation); break;
    case RELATION_SORT: relation->can_change |= relation->order.count && !relation->is_table; break;
    case RELATION_WINDOWING: settle_windowing(arena, relation); break;
    case RELATION_CQL:
        relation->can_change |= relation->cql != CQL_UNBOUNDED;
        relation->expires |= relation->cql == CQL_NOW || relation->cql == CQL_RANGE;
        break;
    case RELATION_STREAM:
        relation->can_change = false;
        if (!relation->is_table) promise(arena, relation, relation->time, 0, false);
        break;
    }
}

static void settle_side(Arena *arena, Relation *relation, Relation *side) {
    settle(arena, side);
    relation->can_change |= side->can_change;
    relation->expires |= side->expires;
    relation->is_timed &= side->is_table || side->is_timed;
}

void settle(Arena *arena, Relation *relation) {
    if (relation->settled) return;
    relation->settled = true;
    RelationKind kind = relation->kind;
    if (kind != RELATION_INPUT && kind != RELATION_VALUES) settle_side(arena, relation, relation->left);
    if (kind == RELATION_JOIN || kind == RELATION_UNION) settle_side(arena, relation, relation->right);
    settle_own(arena, relation);
    relation->is_momentary = is_momentary(arena, relation);
    if (relation->can_change) relation->timely.count = 0;
}

bool retracts_in_order(Arena *arena, const Relation *relation, ColumnList keys) {
    if (relation->kind == RELATION_CQL && !relation->left->can_change) {
        FOR_EACH(key, relation->keys)
            if (!columns_have(keys, *key)) return false;
        return true;
    }
    if (relation->kind == RELATION_SHARED) {
        ColumnList inner = {0};
        FOR_EACH(item, relation->items)
            if (columns_have(keys, item->column)) columns_add(arena, &inner, item->value->column);
        return retracts_in_order(arena, relation->left, inner);
    }
    bool row_by_row = relation->kind == RELATION_FILTER || relation->kind == RELATION_COMPUTE ||
                      relation->kind == RELATION_UNNEST || is_lookup(arena, relation);
    return row_by_row && retracts_in_order(arena, relation->left, keys);
}
