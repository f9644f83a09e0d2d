#include "il/floods.h"

bool component_is_limited(const Graph *graph, const Component *component) {
    if (!component->cyclic) return false;
    bool all_have_rates = true;
    FOR_EACH(member, component->members) {
        const Operator *node = &graph->program->operators.items[*member];
        if (annotation_find(node->annotations, "Unwatched")) return false;
        all_have_rates &= node->kind == OPERATOR_CODE && node->definition->on_work;
    }
    return !all_have_rates;
}

bool queue_is_on_cycle(const Graph *graph, uint32_t queue) {
    FOR_EACH(reader, graph->queues[queue].readers)
        if (graph->component_of[reader->node] == graph->component_of[graph->queues[queue].writer]) return true;
    return false;
}
