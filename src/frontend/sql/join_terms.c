// Sorts a join's conditions into keys to hash on, bounds in time, and the rest.
#include "frontend/sql/relation.h"

#include <string.h>

// 0 or 1 if the expression has columns, and all from that side; else -1.
static int side_of(Arena *arena, const Relation *join, const Node *node) {
    bool left = relation_offers_all(arena, join->left, node), right = relation_offers_all(arena, join->right, node);
    return left == right || node_volatile_part(node) ? -1 : right;
}

static bool spans_sides(Arena *arena, const Relation *join, const Node *comparison, const Node *operands[2]) {
    if (comparison->kind != NODE_CALL || comparison->children.count != 2) return false;
    int first = side_of(arena, join, comparison->children.items[0]);
    if (first < 0 || side_of(arena, join, comparison->children.items[1]) != 1 - first) return false;
    operands[first] = comparison->children.items[0];
    operands[1 - first] = comparison->children.items[1];
    return true;
}

// Reads `column`, `column + length` or `column - length`.
static const Column *shifted_column(const Node *node, int64_t *shift) {
    *shift = 0;
    if (node->kind == NODE_COLUMN) return node->column;
    bool adds = node_is_call(node, "+");
    if ((!adds && !node_is_call(node, "-")) || node->children.count != 2) return NULL;
    bool commuted = adds && node->children.items[0]->kind != NODE_COLUMN;
    const Column *column = node->children.items[commuted]->column;
    const Node *length = node->children.items[!commuted];
    if (!column || !node_duration(length, column->type, shift) || *shift < INT64_MIN / 4 || *shift > INT64_MAX / 4)
        return NULL;
    if (!adds) *shift = -*shift;
    return column;
}

// A day on the calendar may be longer than 24 hours, so rows are kept for longer than the bound seems to need.
static int64_t calendar_slack(const Node *node) {
    FOR_EACH(child, node->children) {
        Interval interval = {0};
        const Column *column = node->children.items[node->children.count - 1 - (child - node->children.items)]->column;
        if (column && without_null(column->type) == &type_time && scalar_interval(*child, &interval) && interval.days)
            return (int64_t)2 * 3600 * 1000000;
    }
    return 0;
}

static void shorten(int64_t *reach, int64_t bound) {
    if (bound < *reach) *reach = bound;
}

// Of left + a <= right + b, it follows that a right row can match no left row later than itself + b - a.
static void note_bound(const Relation *join, const Node *comparison, const Node *const operands[2], JoinTerms *terms) {
    int64_t shifts[2];
    const Column *times[2] = {shifted_column(operands[0], &shifts[0]), shifted_column(operands[1], &shifts[1])};
    if (!relation_timely(join->left, times[0]) || !relation_timely(join->right, times[1]) ||
        without_null(times[0]->type) != without_null(times[1]->type) ||
        (terms->times[0] && (terms->times[0] != times[0] || terms->times[1] != times[1])))
        return;
    const char *sign = comparison->text;
    bool equal = strcmp(sign, "=") == 0, strict = sign[1] == '\0' && !equal;
    if (!equal && (!strchr("<>", sign[0]) || !strchr("=", sign[1]))) return;
    int earlier = (sign[0] == '<') == (comparison->children.items[0] == operands[0]) ? 0 : 1;
    int64_t slack = join->local ? calendar_slack(operands[0]) + calendar_slack(operands[1]) : 0;
    for (int side = 0; side < 2; side++)
        if (equal || side != earlier) shorten(&terms->reach[side], shifts[side] - shifts[1 - side] - strict + slack);
    memcpy(terms->times, times, sizeof times);
}

static bool find_window_keys(const Relation *join, JoinTerms *terms) {
    for (uint32_t i = 0; i < terms->keys[0].count; i++) {
        const Column *bounds[2] = {terms->keys[0].items[i]->column, terms->keys[1].items[i]->column};
        if (!closing_column(join->left, (ColumnList){bounds, 1, 1}) ||
            !closing_column(join->right, (ColumnList){bounds + 1, 1, 1}) || bounds[0]->type != bounds[1]->type ||
            bounds[0]->is_end != bounds[1]->is_end)
            continue;
        const Relation *left = bounds[0]->windowing, *right = bounds[1]->windowing;
        if (!bounds[0]->is_end && (left->size != right->size || left->local != right->local)) continue;
        memcpy(terms->times, bounds, sizeof bounds);
        return true;
    }
    return false;
}

static JoinMethod choose_method(Arena *arena, const Relation *join, JoinTerms *terms) {
    const JoinShape *shape = &join->join;
    const Node *operands[2];
    if (shape->asof && spans_sides(arena, join, shape->asof, operands)) {
        terms->times[0] = operands[0]->column;
        terms->times[1] = operands[1]->column;
        return JOIN_ASOF;
    }
    if (join->right->is_table && !join->left->is_table)
        return join->left->can_change && (shape->matched[1] || shape->unmatched[1]) ? JOIN_OF_RELATIONS
                                                                                    : JOIN_BY_LOOKUP;
    if (!join->left->is_timed || !join->right->is_timed) return JOIN_OF_RELATIONS;
    if (find_window_keys(join, terms)) return JOIN_BY_WINDOW;
    return terms->times[0] ? JOIN_BY_INTERVAL : JOIN_OF_RELATIONS;
}

JoinTerms join_terms(Arena *arena, const Relation *join) {
    JoinTerms terms = {.reach = {INT64_MAX, INT64_MAX}};
    FOR_EACH(condition, join->conditions) {
        const Node *operands[2];
        bool spans = spans_sides(arena, join, *condition, operands);
        if (spans) note_bound(join, *condition, operands, &terms);
        if (spans && node_is_call(*condition, "=")) {
            for (int side = 0; side < 2; side++) VECTOR_PUSH(arena, &terms.keys[side], operands[side]);
        } else {
            VECTOR_PUSH(arena, &terms.residue, *condition);
        }
    }
    terms.method = choose_method(arena, join, &terms);
    return terms;
}
