// How a lookup reaches into its table. Fused with what feeds it, it takes a row at a time, and in a table that has
// outgrown the cache waits on memory three times for each. At the head of a loop it can fetch for the rows to come, at
// the price of a batch.
#include "rewrite/selection.h"

#include <sys/stat.h>

enum { SINGLY, AHEAD };

// A file of this size makes a table about as large as a core's own cache.
#define LARGE_BYTES (1 << 20)

// Of the files from which the queue's rows come; zero for what is no plain file.
static double bytes_behind(const Graph *graph, uint32_t queue, bool *seen) {
    uint32_t writer = graph->queues[queue].writer;
    if (seen[writer]) return 0;
    seen[writer] = true;
    const Operator *node = &graph->program->operators.items[writer];
    const char *path =
        node->kind == OPERATOR_SOURCE ? graph->program->inputs.items[node->endpoint].settings.path : NULL;
    struct stat status;
    double bytes = path && stat(path, &status) == 0 ? (double)status.st_size : 0;
    FOR_EACH(input, node->inputs) bytes += bytes_behind(graph, *input, seen);
    return bytes;
}

void select_probing(Rewriting *rewriting, uint32_t node, Algorithms *algorithms) {
    const Operator *lookup = rewriting_operator(rewriting, node);
    if (!lookup->join->sides[0].keys.count || annotation_find(lookup->annotations, "Fuse")) return;
    bool *seen = ARENA_ARRAY(rewriting->program->arena, bool, rewriting->program->operators.count);
    bool large = bytes_behind(rewriting->graph, lookup->inputs.items[1], seen) >= LARGE_BYTES;
    const Candidate candidates[] = {
        [SINGLY] = {"singly", "each row is looked up as it comes", NULL, large ? 3 : 1},
        [AHEAD] = {"ahead", "the table's rows are fetched ahead, for a batch", NULL, 1.5},
    };
    const char *grounds = large ? "the table's file is large" : "the table is not known to be large";
    algorithms->fetches_ahead =
        select_among(rewriting, (Selection){node, "probe", candidates, COUNT_OF(candidates), SINGLY, grounds}) == AHEAD;
}
