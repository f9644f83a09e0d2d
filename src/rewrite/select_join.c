// Hash or nested-loop join. Either way an arrival meets its partners oldest first. A join with no keys can be given
// some:
//     join where ... && f(left) == g(right) && ...   =>   the same, with left key f(left) and right key g(right)
// The condition stays whole, so the keys need only keep apart rows for which it is false, and harmlessly so.
#include "analysis/conduct.h"
#include "rewrite/guards.h"
#include "rewrite/selection.h"

enum { HASH, NESTED_LOOP };

enum {
    // Finding a key, and adding and removing its group, cost as much as comparing this many keys, or trying a whole
    // condition on this many rows.
    HASHING_IN_KEYS = 32,
    HASHING_IN_CONDITIONS = 12,
    // Of a window whose length only the data can tell.
    ROWS_GUESSED = 64,
};

enum { SEES_LEFT = 1, SEES_RIGHT = 2 };

static void note_row(const Expression *expression, void *seen) {
    if (expression->kind == EXPRESSION_LOCAL && expression->local->index < 2)
        *(unsigned *)seen |= 1U << expression->local->index;
}

static unsigned rows_seen(const Expression *expression) {
    unsigned seen = 0;
    expression_walk(expression, note_row, &seen);
    return seen;
}

// If the conjunct equates something of the left row with something of the right, gives those, in that order.
static bool is_equation(const Expression *conjunct, const Expression *keys[2]) {
    if (conjunct->kind != EXPRESSION_EQUAL) return false;
    bool reversed = rows_seen(conjunct->operands.items[0]) == SEES_RIGHT;
    keys[0] = conjunct->operands.items[reversed];
    keys[1] = conjunct->operands.items[!reversed];
    return rows_seen(keys[0]) == SEES_LEFT && rows_seen(keys[1]) == SEES_RIGHT;
}

static bool is_column(const Expression *expression) {
    return expression->kind == EXPRESSION_LOCAL ||
           (expression->kind == EXPRESSION_FIELD && is_column(expression->operands.items[0]));
}

// `earlier` is the conduct of the conjuncts before the equation.
static const char *key_obstacle(const JoinSide *side, const Expression *key, Conduct earlier) {
    if (earlier) return "skipping pairs could hide an error in an earlier part of the condition";
    if (expression_conduct(key))
        return "a key would be worked out even for a row with no partners, and could fail or vary";
    if (key->type->kind == TYPE_OPTIONAL) return "absent values are equal, but absent keys match nothing";
    // 0.0 retracts -0.0, but their texts differ.
    if (side->window.size.kind == POLICY_ALL && !is_column(key))
        return "a retraction could have another key than the row that it equals";
    return NULL;
}

// Gives the join with the keys of its condition, or NULL, with `*obstacle` set if there was an equation.
static const Join *with_found_keys(Program *program, const Join *join, const char **obstacle) {
    Arena *arena = program->arena;
    Join *keyed = arena_copy(arena, join, sizeof *join);
    ExpressionList conjuncts = join->condition ? conjuncts_of(program, join->condition) : (ExpressionList){0};
    Conduct earlier = 0;
    for (uint32_t port = 0; port < 2; port++) {
        keyed->sides[port].keys = (ExpressionList){0};
        keyed->sides[port].window.per_key = false; // With no keys, it meant nothing.
    }
    FOR_EACH(conjunct, conjuncts) {
        const Expression *keys[2];
        if (is_equation(*conjunct, keys)) {
            *obstacle = key_obstacle(&join->sides[0], keys[0], earlier);
            if (!*obstacle) *obstacle = key_obstacle(&join->sides[1], keys[1], earlier);
            for (uint32_t port = 0; port < 2 && !*obstacle; port++)
                VECTOR_PUSH(arena, &keyed->sides[port].keys, keys[port]);
        }
        earlier |= expression_conduct(*conjunct);
    }
    return keyed->sides[0].keys.count ? keyed : NULL;
}

static bool holds_relation(const JoinSide *side) {
    return side->window.size.kind == POLICY_ALL || side->window.size.kind == POLICY_UNTIL;
}

static const char *nesting_obstacle(const Join *join) {
    for (const JoinSide *side = join->sides; side < join->sides + 2; side++) {
        if (side->keys.count && side->window.per_key && !join_side_keeps_nothing(side))
            return "each key has a window of its own";
    }
    return NULL;
}

// How many rows an arrival is tried against in a nested loop, at most.
static double rows_tried(const Join *join, bool *known) {
    double most = 0;
    *known = true;
    for (const JoinSide *side = join->sides; side < join->sides + 2; side++) {
        bool counted = side->window.size.kind == POLICY_COUNT;
        double rows = counted ? (double)side->window.size.amount : ROWS_GUESSED;
        most = rows > most ? rows : most;
        *known &= counted;
    }
    return most;
}

void select_join(Rewriting *rewriting, uint32_t node, Algorithms *algorithms) {
    Arena *arena = rewriting->program->arena;
    const Join *join = rewriting_operator(rewriting, node)->join;
    bool has_keys = join->sides[0].keys.count > 0, known;
    const char *obstacle = "the join has no keys, and its condition equates nothing of the two rows";
    const Join *keyed = has_keys ? join : with_found_keys(rewriting->program, join, &obstacle);
    const char *nesting = nesting_obstacle(join);
    if (has_keys && (holds_relation(&join->sides[0]) || holds_relation(&join->sides[1])))
        nesting = "a relation's rows are kept by key, so that any can leave";
    double rows = rows_tried(join, &known);
    const Candidate candidates[] = {
        [HASH] = {"hash",
                  has_keys ? "a row meets only those with its key"
                           : "a row meets only those with its key, which is found in the condition",
                  keyed ? NULL : obstacle, has_keys ? HASHING_IN_KEYS : HASHING_IN_CONDITIONS},
        [NESTED_LOOP] = {"nested-loop", "a row is tried against the whole of the other window", nesting, rows + 1},
    };
    const char *grounds = !keyed  ? "there is no key to hash"
                          : known ? arena_format(arena, "a window holds %.0f row%s", rows, rows == 1 ? "" : "s")
                                  : "a window may hold any number of rows";
    algorithms->nested = select_among(rewriting, (Selection){node, "join", candidates, COUNT_OF(candidates),
                                                             has_keys ? HASH : NESTED_LOOP, grounds}) == NESTED_LOOP;
    if (!algorithms->nested) rewriting_operator(rewriting, node)->join = keyed;
}
