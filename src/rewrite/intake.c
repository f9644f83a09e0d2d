// Tells how each input's rows will be taken: in what blocks, and whether any may be shed.
#include "io/connector.h"
#include "rewrite/passes.h"
#include "runtime/shedding.h"
#include "runtime/sizing.h"
#include "support/units.h"

#include <string.h>
#include <unistd.h>

static bool input_may_be_live(const Endpoint *input) {
    const char *path = input->settings.path;
    if (input->external || !path) return input->external != NULL;
    return input->settings.file.follow || strcmp(path, "-") == 0 || path_is_address(path) ||
           (access(path, F_OK) == 0 && path_is_live(path));
}

static void remark_on_batching(Optimised *optimised, uint32_t node, const Endpoint *input) {
    const Plan *plan = &optimised->plan;
    const char *size = bytes_in_words(optimised->written->arena, plan->block_bytes);
    if (plan->batch_rows == 1) {
        remark(optimised, OPTIMISATION_BATCHING, false, node, "the plan moves one row at a time");
    } else if (input_may_be_live(input)) {
        remark(optimised, OPTIMISATION_BATCHING, true, node,
               "a block takes the rows that have come, up to %s under load, and shrinks to hold its work to %d ms",
               size, LIVE_BLOCK_MILLISECONDS);
    } else {
        remark(optimised, OPTIMISATION_BATCHING, true, node,
               "blocks grow to %s of input, and shrink if they are slow or their rows multiply", size);
    }
}

static void remark_on_shedding(Optimised *optimised, uint32_t node, const Endpoint *input) {
    double seconds = input->settings.shed_after;
    const char *obstacle = shedding_obstacle(&input->settings);
    if (!obstacle && !input_may_be_live(input)) obstacle = "a file waits to be read, so the job is never behind it";
    if (seconds > 0 && obstacle) remark(optimised, OPTIMISATION_LOAD_SHEDDING, false, node, "%s", obstacle);
    if (seconds > 0 && !obstacle)
        remark(optimised, OPTIMISATION_LOAD_SHEDDING, true, node,
               "when the job is more than %s behind it, only a random sample of its rows is kept",
               seconds_in_words(optimised->written->arena, seconds));
}

void remark_on_intake(Optimised *optimised) {
    const Program *written = optimised->written;
    for (uint32_t i = 0; i < written->operators.count; i++) {
        const Operator *node = &written->operators.items[i];
        if (node->kind != OPERATOR_SOURCE) continue;
        remark_on_batching(optimised, i, &written->inputs.items[node->endpoint]);
        remark_on_shedding(optimised, i, &written->inputs.items[node->endpoint]);
    }
}
