// The method for windows that overlap. Sums are exact and ties go to the oldest row under each, so all agree.
// Costs count the times that a row's value is added, taken away or merged.
#include "rewrite/selection.h"

enum {
    // Looking through this many rows costs less than the unpredictable branches of a monotonic queue.
    RESCAN_ROWS_MAX = 8,
    // Of a window whose length only the data can tell.
    ROWS_GUESSED = 32,
};

typedef struct Makeup {
    bool sums, extremes;
    bool grows; // Some fold keeps more as it sees more rows.
} Makeup;

static Makeup makeup_of(const Aggregate *aggregate) {
    Makeup makeup = {0};
    FOR_EACH(fold, aggregate->folds) {
        makeup.sums |= fold_only_adds(fold);
        makeup.extremes |= fold_is_extreme(fold->kind);
        makeup.grows |= fold_is_distinct(fold) || fold->kind == FOLD_COLLECT || fold->kind == FOLD_HISTOGRAM;
    }
    return makeup;
}

int64_t pane_rows(const Window *window) {
    int64_t divisor = window->size.amount;
    for (int64_t other = window->slide.amount, rest; other; divisor = other, other = rest) rest = divisor % other;
    return divisor;
}

static const char *panes_obstacle(const Aggregate *aggregate) {
    const Window *window = &aggregate->window;
    if (window->size.kind != POLICY_COUNT || window->slide.kind != POLICY_COUNT)
        return "a window may begin or end at any row";
    if (aggregate->keys.count && !window->per_key) return "its keys share one window";
    return NULL;
}

static Candidate panes_of_rows(const Aggregate *aggregate, Makeup makeup) {
    const Window *window = &aggregate->window;
    Candidate panes = {"panes", "rows are folded into panes, and each window merges its own", panes_obstacle(aggregate),
                       0};
    if (window->slide.kind != POLICY_COUNT || window->slide.amount == 1 || makeup.grows) return (Candidate){0};
    double rows = (double)pane_rows(window);
    panes.cost = 1 + 6 / rows + (double)window->size.amount / rows / (double)window->slide.amount;
    return panes;
}

static void select_for_rows(Rewriting *rewriting, uint32_t node, Algorithms *algorithms) {
    const Aggregate *aggregate = rewriting_operator(rewriting, node)->aggregate;
    const Window *window = &aggregate->window;
    Makeup makeup = makeup_of(aggregate);
    bool counted = window->size.kind == POLICY_COUNT, rescans = counted && window->size.amount <= RESCAN_ROWS_MAX;
    bool off = rewriting->optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION];
    double visits = !counted ? ROWS_GUESSED
                             : (double)window->size.amount /
                                   (window->slide.kind == POLICY_COUNT ? (double)window->slide.amount : 1);
    const char *running = !makeup.extremes ? "folds take back each row that leaves"
                          : rescans && !off
                              ? "sums take back each row that leaves, and extremes look through the few rows"
                              : "sums take back each row that leaves, and extremes keep a monotonic queue";
    // Stacks have no branches to mispredict, but take more room, which tells when there are many groups.
    double stacks = aggregate->keys.count ? 4.5 : 3.5;
    const Candidate candidates[] = {
        [WINDOW_SUBTRACT] = {"subtract", running, NULL, makeup.extremes && !rescans ? 4 : 3},
        [WINDOW_RECOMPUTE] = {makeup.sums || makeup.extremes ? "recompute" : NULL,
                              "sums and extremes go through the window for each result", NULL, 1 + visits},
        [WINDOW_TWO_STACKS] = {makeup.extremes ? "two-stacks" : NULL,
                               "sums take back each row that leaves, and extremes come from two stacks", NULL, stacks},
        [WINDOW_PANES] = panes_of_rows(aggregate, makeup),
    };
    const char *grounds =
        counted ? arena_format(rewriting->program->arena, "a window holds %lld rows", (long long)window->size.amount)
                : "a window may hold any number of rows";
    algorithms->window = select_among(
        rewriting, (Selection){node, "window", candidates, COUNT_OF(candidates), WINDOW_SUBTRACT, grounds});
    algorithms->rescans = rescans && !off;
}

static void select_for_hops(Rewriting *rewriting, uint32_t node, Algorithms *algorithms) {
    const Aggregate *aggregate = rewriting_operator(rewriting, node)->aggregate;
    const Policy *size = &aggregate->window.size;
    int64_t panes = (size->amount - 1) / size->step + 1;
    const Candidate candidates[] = {
        [WINDOW_TWO_STACKS] = {"two-stacks", "rows are folded into panes, which windows take from two stacks", NULL, 4},
        [WINDOW_PANES] = {"panes", "rows are folded into panes, and each window merges its own", NULL,
                          (double)panes * (makeup_of(aggregate).grows ? 2.5 : 1.1)},
    };
    const char *grounds = arena_format(rewriting->program->arena, "a window spans %lld steps", (long long)panes);
    algorithms->window = select_among(
        rewriting, (Selection){node, "window", candidates, COUNT_OF(candidates), WINDOW_TWO_STACKS, grounds});
}

void select_window(Rewriting *rewriting, uint32_t node, bool retractable, Algorithms *algorithms) {
    const Window *window = &rewriting_operator(rewriting, node)->aggregate->window;
    if (window->slide.kind != POLICY_NONE || (window->fifo && retractable))
        select_for_rows(rewriting, node, algorithms);
    if (window->size.kind == POLICY_HOP && window->size.amount > window->size.step)
        select_for_hops(rewriting, node, algorithms);
}
