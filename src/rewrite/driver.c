#include "rewrite/driver.h"

#include "analysis/flow.h"
#include "il/river.h"

static const struct {
    const char *name;
    void (*run)(Rewriting *rewriting);
} passes[] = {
    {"removing operators", remove_redundant_operators},
    {"sharing windows", share_windows},
    // After all that looks for operators that are alike. Before the guards, whose form depends on fusion, as the form
    // of state may not.
    {"narrowing rows", narrow_rows},
    // From here until they settle, the guards are no part of the graph (guards.h).
    {"separating filters", separate_filters},
    {"ordering conditions", order_conditions},
    {"hoisting over maps", hoist_over_maps},
    {"dropping repeated guards", drop_repeated_guards},
    {"ordering guards", order_guards}, // Before any other knob, so that its options depend on none.
    {"hoisting over joins", hoist_over_joins},
    {"sharing guards", share_guards},
    {"settling guards", settle_guards},
    {"sharing expressions", share_expressions}, // A guard and a map may have one in common.
};

bool verify_after(const char *pass, const Program *program, Error *error) {
    Diagnostics diagnostics = {.arena = program->arena};
    return river_verify(program, &diagnostics) ||
           FAIL(error, "a bug in Hirundo: %s broke the graph: %s", pass, diagnostics.all.items[0].message);
}

// Operators with static rates run from tables, and have rewrites of their own (steady.c). Replicas must stay alike, and
// a program that has them is the result of a plan already.
static bool is_open_to_rewrites(const Rewriting *rewriting) {
    const Lane *lanes = lanes_of(rewriting->graph);
    for (uint32_t i = 0; i < rewriting->program->operators.count; i++)
        if (lanes[i].opener != NO_OPERATOR) return false;
    return rewriting->optimised->regions.all.count == 0;
}

bool rewrite_graph(Rewriting *rewriting, Error *error) {
    if (!is_open_to_rewrites(rewriting)) return true;
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i].run(rewriting);
        if (!rewriting->changed) continue;
        if (!verify_after(passes[i].name, rewriting->program, error)) return false;
        rewriting_refresh(rewriting);
        rewriting->changed = false;
    }
    return true;
}
