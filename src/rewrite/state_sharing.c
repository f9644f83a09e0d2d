// Keeps one window for several aggregates of a stream:
//     q -> aggregate(w, k, f)  and  q -> aggregate(w, k, g)   =>   q -> aggregate(w, k, f and g) -> pick f, pick g
// They fire together, for the same groups in the same order. The first of them, the host, fails as it did; so whatever
// a guest adds to its work must be unable to fail, unless the host would have failed in the same way.
#include "analysis/conduct.h"
#include "analysis/likeness.h"
#include "rewrite/driver.h"
#include "rewrite/sharing.h"

// A sum of decimals with up to this many digits could overflow only after 2^63 rows.
enum { SAFE_DIGITS_MAX = 19 };

// Of an expression that is evaluated only where the fold's filter holds.
static Conduct conduct_under(const Fold *fold, const Expression *value) {
    if (!fold->filter || !value) return expression_conduct(value);
    const Expression *parts[] = {fold->filter, value};
    return expression_conduct(&(Expression){.kind = EXPRESSION_AND, .type = &type_bool, .operands = {parts, 2, 2}});
}

static Conduct fold_conduct(const Fold *fold) {
    Conduct conduct = expression_conduct(fold->filter) | conduct_under(fold, fold->argument);
    FOR_EACH(key, fold->order) conduct |= conduct_under(fold, key->value);
    return conduct;
}

static Conduct aggregate_conduct(const Aggregate *aggregate) {
    const Window *window = &aggregate->window;
    Conduct conduct = expression_conduct(window->size.measure) | expression_conduct(window->size.end) |
                      expression_conduct(window->slide.measure);
    FOR_EACH(key, aggregate->keys) conduct |= expression_conduct(*key);
    FOR_EACH(fold, aggregate->folds) conduct |= fold_conduct(fold);
    return conduct;
}

static bool host_evaluates(const Aggregate *host, const Fold *wanted) {
    FOR_EACH(fold, host->folds) {
        if (!wanted->order.count && expressions_alike(fold->filter, wanted->filter) &&
            expressions_alike(fold->argument, wanted->argument))
            return true;
    }
    return false;
}

static const char *guest_fold_obstacle(const Sharing *sharing, const Fold *fold) {
    if (sharing_has_fold(sharing, fold)) return NULL;
    if (fold_conduct(fold) && !host_evaluates(sharing->host.aggregate, fold))
        return "one of its folds could fail, and would then do so in the other's name and turn";
    const Type *type = fold->argument ? fold->argument->type : &type_void;
    if (fold->kind == FOLD_SUM && type->kind == TYPE_DECIMAL && type->precision > SAFE_DIGITS_MAX)
        return "its sum of long decimals could overflow, and would then do so in the other's name and turn";
    return NULL;
}

static bool is_cyclic(const Graph *graph, uint32_t node) {
    return graph->components.items[graph->component_of[node]].cyclic;
}

static const char *sharing_obstacle(const Sharing *sharing, const Sharer *guest) {
    const Aggregate *host = sharing->host.aggregate, *own = guest->aggregate;
    const Graph *graph = sharing->rewriting->graph;
    if (!windows_alike(&host->window, &own->window)) return "their windows differ";
    if (!keys_alike(host->keys, own->keys)) return "their keys differ";
    if (own->window.size.kind == POLICY_CHANGES) return "each sends a row only when its own result changes";
    if (own->window.size.kind == POLICY_PUNCTUATION &&
        (sharing->host.derivation.drops_punctuation || guest->derivation.drops_punctuation))
        return "the punctuation that fires them may differ";
    if (is_cyclic(graph, sharing->host.node) || is_cyclic(graph, guest->node))
        return "on a cycle, each aggregate takes its rows at its own moment";
    if (aggregate_conduct(own) & ~(Conduct)CONDUCT_FAILS) return "working out its keys or folds has an effect";
    const char *obstacle = NULL;
    for (uint32_t i = 0; i < own->folds.count && !obstacle; i++)
        obstacle = guest_fold_obstacle(sharing, &own->folds.items[i]);
    return obstacle;
}

// A probe's `yield` sees its row, which the shared one would not carry. An annotation may place an operator, or promise
// something of its rows.
static bool can_share(const Rewriting *rewriting, uint32_t index) {
    const Operator *node = rewriting_operator(rewriting, index);
    return node->kind == OPERATOR_AGGREGATE && node->aggregate->window.size.kind != POLICY_PROBE &&
           !rewriting_is_pinned(rewriting, index);
}

// What is saved is finding the group, and keeping the rows, panes or sessions.
static bool sharing_pays(const Aggregate *aggregate) {
    const Window *window = &aggregate->window;
    return aggregate->keys.count || window->slide.kind != POLICY_NONE || window->fifo ||
           policy_in_event_time(window->size.kind);
}

typedef struct Suitor {
    Derivation derivation;
    bool able, settled;
    const char *refusal; // Of the first host that it could not join, or a later one with its window and keys.
} Suitor;

// Why an aggregate that could safely share does not, or NULL.
static const char *sharing_drawback(Optimised *optimised, const Sharer *guest) {
    if (optimised->plan.disabled[OPTIMISATION_STATE_SHARING]) return "that is switched off";
    bool pays = sharing_pays(guest->aggregate);
    Knob knob = {.optimisation = OPTIMISATION_STATE_SHARING, .node = guest->node, .chosen = !pays};
    VECTOR_PUSH(optimised->written->arena, &knob.options, "shared");
    VECTOR_PUSH(optimised->written->arena, &knob.options, "apart");
    if (choose(optimised, knob, "sharing") == 0) return NULL;
    return pays ? "the plan says so" : "there is next to nothing to share";
}

static void consider(Sharing *sharing, uint32_t node, Suitor *suitor) {
    Rewriting *rewriting = sharing->rewriting;
    const char *name = operator_name(rewriting->program, rewriting_operator(rewriting, sharing->host.node));
    const Aggregate *host = sharing->host.aggregate;
    Sharer guest = sharing_translate(sharing, node, suitor->derivation);
    const char *why_not = sharing_obstacle(sharing, &guest);
    suitor->settled = !why_not;
    if (!why_not) why_not = sharing_drawback(rewriting->optimised, &guest);
    if (!why_not) {
        sharing_admit(sharing, guest);
        *suitor = (Suitor){0};
        remark(rewriting->optimised, OPTIMISATION_STATE_SHARING, true, node, "%s keeps one window for both", name);
    } else if (!suitor->refusal || (windows_alike(&host->window, &guest.aggregate->window) &&
                                    keys_alike(host->keys, guest.aggregate->keys))) {
        suitor->refusal =
            arena_format(rewriting->program->arena, "it keeps a window apart from %s's, since %s", name, why_not);
    }
}

void share_windows(Rewriting *rewriting) {
    uint32_t count = rewriting->optimised->written->operators.count;
    Suitor *suitors = ARENA_ARRAY(rewriting->program->arena, Suitor, count);
    for (uint32_t i = 0; i < count; i++) {
        if (can_share(rewriting, i))
            suitors[i] = (Suitor){.derivation = derivation_of(rewriting->graph, i), .able = true};
    }
    for (uint32_t host = 0; host < count; host++) {
        if (suitors[host].refusal)
            remark(rewriting->optimised, OPTIMISATION_STATE_SHARING, false, host, "%s", suitors[host].refusal);
        if (!suitors[host].able) continue;
        Sharing sharing = sharing_start(rewriting, host, suitors[host].derivation);
        for (uint32_t guest = host + 1; guest < count; guest++) {
            Suitor *suitor = &suitors[guest];
            if (suitor->able && !suitor->settled && suitor->derivation.queue == suitors[host].derivation.queue)
                consider(&sharing, guest, suitor);
        }
        sharing_finish(&sharing);
    }
}
