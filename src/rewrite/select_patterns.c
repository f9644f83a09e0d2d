// Tells which of an operator's patterns are spared the regular-expression engine. analysis/patterns.h decides what is
// safe, and a shortcut always pays, so there is nothing for a plan to choose.
#include "analysis/effects.h"
#include "analysis/patterns.h"
#include "rewrite/selection.h"

typedef struct Sightings {
    Arena *arena;
    const Expression *spared; // The built-in under the latest shortcut.
    bool kinds[SHORTCUT_REPLACE + 1];
    bool needs_engine, cuts;
} Sightings;

static void sight_pattern(const Expression *expression, void *data) {
    Sightings *seen = data;
    if (expression == seen->spared) return;
    Shortcut shortcut = shortcut_for(seen->arena, expression);
    if (shortcut.kind != SHORTCUT_NONE) seen->spared = shortcut.call;
    seen->kinds[shortcut.kind] |= shortcut.kind != SHORTCUT_TEST || shortcut.call != expression;
    BuiltinId builtin = expression->kind == EXPRESSION_BUILTIN ? expression->builtin : BUILTIN_COUNT;
    seen->needs_engine |=
        shortcut.kind == SHORTCUT_TEST ||
        (shortcut.kind == SHORTCUT_NONE && (builtin == BUILTIN_ID_regex_match || builtin == BUILTIN_ID_regex_replace));
}

static void sight_loop(const Statement *statement, void *data) {
    Sightings *seen = data;
    seen->cuts |= statement->kind == STATEMENT_FOR && cutting_for(seen->arena, statement, statement->value).subject;
}

static void sight_loops(const Function *handler, void *seen) { statements_walk(handler->body, sight_loop, NULL, seen); }

static Sightings sightings_in(Arena *arena, const Operator *node) {
    Sightings seen = {.arena = arena};
    operator_walk(node, sight_pattern, &seen);
    if (node->kind == OPERATOR_CODE) definition_each_handler(node->definition, sight_loops, &seen);
    // That search also lists the functions that the operator reaches.
    ErraticSearch search = {.arena = arena};
    operator_walk(node, erratic_visit, &search);
    erratic_answer(&search);
    FOR_EACH(function, search.reached) statements_walk((*function)->body, sight_loop, sight_pattern, &seen);
    return seen;
}

static void tell(const Rewriting *rewriting, uint32_t node, const char *way) {
    bool off = rewriting->optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION];
    remark(rewriting->optimised, OPTIMISATION_ALGORITHM_SELECTION, !off, rewriting->roles.items[node].node, "%s%s",
           off ? "switched off; otherwise " : "", way);
}

void remark_on_patterns(const Rewriting *rewriting, uint32_t node) {
    static const char *const ways[] = {
        [SHORTCUT_SEARCH] = "a literal pattern is found by plain search",
        [SHORTCUT_PREFIX] = "a pattern of fixed shape is checked byte by byte",
        [SHORTCUT_TEST] = "a pattern is tested without collecting its groups",
        [SHORTCUT_REPLACE] = "a literal pattern is replaced by plain search",
    };
    Sightings seen = sightings_in(rewriting->program->arena, rewriting_operator(rewriting, node));
    for (ShortcutKind kind = SHORTCUT_SEARCH; kind < COUNT_OF(ways); kind++)
        if (seen.kinds[kind]) tell(rewriting, node, ways[kind]);
    if (seen.cuts) tell(rewriting, node, "a text's pieces are visited in place, with no list of them");
    if (seen.needs_engine)
        remark(rewriting->optimised, OPTIMISATION_ALGORITHM_SELECTION, false, rewriting->roles.items[node].node,
               "plain search, since a pattern is no literal, or its groups are used");
}
