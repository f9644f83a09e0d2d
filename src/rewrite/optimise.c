#include "rewrite/driver.h"

#include "runtime/thread.h"

#include <string.h>

// With its batches and its output, a block of this size stays in a core's own cache.
enum { BLOCK_BYTES_DEFAULT = 256 << 10 };
// Among hosts each block costs messages, and a summary of each partial aggregate.
enum { CLUSTER_BLOCK_BYTES_DEFAULT = 1 << 20 };

// An output is often named after the stream that it writes, as is that stream's operator.
static const char *remark_name(const Program *program, uint32_t index) {
    const Operator *node = &program->operators.items[index];
    const char *name = operator_name(program, node);
    return node->kind == OPERATOR_SINK ? arena_format(program->arena, "%s (sink)", name) : name;
}

void remark(Optimised *optimised, Optimisation optimisation, bool applied, uint32_t node, const char *format, ...) {
    const Program *written = optimised->written;
    va_list arguments;
    va_start(arguments, format);
    Remark made = {optimisation, applied, remark_name(written, node),
                   arena_format_list(written->arena, format, arguments), node};
    va_end(arguments);
    VECTOR_PUSH(written->arena, &optimised->remarks, made);
}

static Plan settled(Plan plan, const Regions *regions) {
    uint32_t processors = plan.hosts ? plan.hosts->processors : processor_count();
    if (!plan.threads) plan.threads = processors < WIDTH_MAX ? processors : WIDTH_MAX;
    size_t least = block_bytes_for_regions(regions);
    size_t usual = plan.hosts ? CLUSTER_BLOCK_BYTES_DEFAULT : BLOCK_BYTES_DEFAULT;
    if (!plan.block_bytes) plan.block_bytes = least > usual ? least : usual;
    if (plan.disabled[OPTIMISATION_BATCHING]) plan.batch_rows = 1;
    return plan;
}

static bool rewrite_as_before(Rewriting *rewriting, Error *error) {
    Plan *plan = &rewriting->optimised->plan, given = *plan;
    if (plan->rewrites_disabled) memcpy(plan->disabled, plan->rewrites_disabled, sizeof plan->disabled);
    bool rewritten = rewrite_graph(rewriting, error);
    memcpy(plan->disabled, given.disabled, sizeof plan->disabled);
    return rewritten;
}

const Optimised *optimise(const Program *program, const Plan *plan, Error *error) {
    Optimised *optimised = ARENA_NEW(program->arena, Optimised);
    *optimised = (Optimised){.written = program, .regions = find_regions(graph_create(program), plan->fast_math)};
    optimised->plan = settled(*plan, &optimised->regions);
    const uint32_t *widths = choose_widths(optimised, error);
    if (!widths) return NULL;
    Rewriting rewriting = rewriting_start(optimised);
    optimised->rewritten = rewriting.program;
    if (!rewrite_as_before(&rewriting, error)) return NULL;
    select_algorithms(&rewriting);
    apply_fission(&rewriting, widths);
    if (!verify_after("fission", optimised->program, error)) return NULL;
    apply_fusion(optimised); // After fission, whose splits and merges bound the groups.
    remark_on_sharing(optimised);
    remark_on_hot_keys(optimised);
    remark_on_intake(optimised);
    (plan->hosts ? place_on_ranks : apply_placement)(optimised);
    if (!optimised->misfit) return optimised;
    error_format(error, "%s", optimised->misfit);
    return NULL;
}
