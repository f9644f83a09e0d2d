#include "analysis/regions.h"

#include "analysis/effects.h"
#include "analysis/firing.h"
#include "analysis/flow.h"
#include "analysis/variance.h"

static bool has_rates(const Operator *node) { return node->kind == OPERATOR_CODE && node->definition->on_work; }

static void note_advance(const Statement *statement, void *data) {
    *(bool *)data |= statement->kind == STATEMENT_ADVANCE;
}

static void note_handler(const Function *handler, void *data) {
    statements_walk(handler->body, note_advance, NULL, data);
}

static bool has_progress(const Program *program) {
    bool found = false;
    FOR_EACH(input, program->inputs) found |= input->time_of || input->settings.first;
    FOR_EACH(node, program->operators) found |= node->by_time;
    FOR_EACH(definition, program->definitions) definition_each_handler(*definition, note_handler, &found);
    return found;
}

static const char *program_obstacle(const Program *program) {
    if (has_progress(program)) return "the program follows event time or reads a table first";
    return NULL;
}

static bool writes_at_rate(const Graph *graph, uint32_t queue) {
    const Operator *writer = &graph->program->operators.items[graph->queues[queue].writer];
    for (uint32_t port = 0; has_rates(writer) && port < writer->outputs.count; port++)
        if (writer->outputs.items[port] == queue) return writer->definition->outputs.items[port].push > 0;
    return false;
}

static const char *member_obstacle(const Graph *graph, const Lane *lanes, uint32_t index) {
    const Operator *node = &graph->program->operators.items[index];
    if (!has_rates(node)) return "it takes its turn with an operator that has no rates";
    if (lanes[index].opener != NO_OPERATOR) return "it is a replica";
    if (graph->locks_held[index].count) return "it shares a variable";
    FOR_EACH(queue, node->inputs) {
        if (graph->component_of[graph->queues[*queue].writer] == graph->component_of[index] &&
            !writes_at_rate(graph, *queue))
            return "a queue on its cycle has no rate";
    }
    return bulk_obstacle(graph->program, node);
}

// The least level that the operator's feeders allow. Rows without a rate need stamps, which only leaving gives them.
static uint32_t least_level(const Regions *regions, const Operator *node) {
    uint32_t least = 0;
    FOR_EACH(queue, node->inputs) {
        uint32_t writer = regions->graph->queues[*queue].writer, level = regions->standings[writer].level;
        level += in_region(regions, writer) && !writes_at_rate(regions->graph, *queue);
        if (level > least) least = level;
    }
    return least;
}

static void assign_levels(Regions *regions) {
    const Graph *graph = regions->graph;
    const Program *program = graph->program;
    const Lane *lanes = lanes_of(graph);
    const char *general = program_obstacle(program);
    FOR_EACH(component, graph->components) {
        const char *obstacle = general;
        uint32_t level = 0;
        FOR_EACH(member, component->members) {
            if (!obstacle) obstacle = member_obstacle(graph, lanes, *member);
            uint32_t least = least_level(regions, &program->operators.items[*member]);
            if (least > level) level = least;
        }
        level += level % 2 == (obstacle != NULL);
        FOR_EACH(member, component->members) {
            regions->standings[*member] =
                (Standing){.level = level, .obstacle = has_rates(&program->operators.items[*member]) ? obstacle : NULL};
        }
    }
}

// Whether rows lie in memory as they do in the file, and any bytes are a row.
static bool is_plain_raw(const EndpointSettings *settings) {
    uint32_t size = 0;
    for (const Field *field = settings->row->fields; field < settings->row->fields + settings->row->count; field++)
        size += sole_number(field->type) == field->type ? field->type->size : 0;
    return settings->format == FORMAT_RAW && size == settings->row->size;
}

size_t bytes_per_row(const EndpointSettings *input) {
    if (!input->path || !text_is(text_of(input->path), TICKS_PATH)) return is_plain_raw(input) ? input->row->size : 0;
    if (input->row->count > 0) return 0;
    return input->items ? input->items : 1;
}

static bool source_joins(const Regions *regions, const Operator *node) {
    const Program *program = regions->graph->program;
    const Endpoint *input = &program->inputs.items[node->endpoint];
    const Wiring *wiring = &regions->graph->queues[node->outputs.items[0]];
    bool joins = !input->external && bytes_per_row(&input->settings) > 0 && wiring->readers.count > 0;
    FOR_EACH(reader, wiring->readers) joins &= regions->standings[reader->node].level == 1;
    return joins;
}

static bool sink_joins(const Regions *regions, const Operator *node) {
    uint32_t queue = node->inputs.items[0];
    return is_plain_raw(&regions->graph->program->outputs.items[node->endpoint].settings) &&
           in_region(regions, regions->graph->queues[queue].writer) && writes_at_rate(regions->graph, queue);
}

Regions find_regions(const Graph *graph, bool fast_math) {
    const Program *program = graph->program;
    Regions regions = {.graph = graph, .standings = ARENA_ARRAY(program->arena, Standing, program->operators.count)};
    assign_levels(&regions);
    FOR_EACH(index, graph->order) {
        const Operator *node = &program->operators.items[*index];
        Standing *standing = &regions.standings[*index];
        if (node->kind == OPERATOR_SOURCE && source_joins(&regions, node)) standing->level = 1;
        if (node->kind == OPERATOR_SINK && sink_joins(&regions, node)) standing->level--;
        if (!in_region(&regions, *index)) continue;
        while (regions.all.count <= standing->level / 2) VECTOR_PUSH(program->arena, &regions.all, (Region){0});
        Region *region = &regions.all.items[standing->level / 2];
        IndexList *list = node->kind == OPERATOR_CODE ? &region->filters : &region->endpoints;
        VECTOR_PUSH(program->arena, list, *index);
    }
    FOR_EACH(region, regions.all) find_segments(&regions, region, fast_math);
    return regions;
}
