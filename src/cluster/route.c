#include "cluster/route.h"

static void add_gates(Arena *arena, const Pipeline *pipeline, const Circuit *circuit, Stop *opening, Stop *closing) {
    FOR_EACH(gate, circuit->entries) {
        if (gate->queue == NO_INDEX)
            VECTOR_PUSH(arena, &opening->inputs, gate->endpoint);
        else
            VECTOR_PUSH(arena, &opening->reads, pipeline->batch_of[gate->queue]);
    }
    FOR_EACH(gate, circuit->exits)
        if (gate->queue != NO_INDEX) VECTOR_PUSH(arena, &closing->writes, pipeline->batch_of[gate->queue]);
}

// The lanes of a split by block share their batches, so the split and its merge write none.
static void add_queues(Arena *arena, const Pipeline *pipeline, const Stage *stage, Stop *stop) {
    bool passes_on = stage->kind == STAGE_DEAL || stage->kind == STAGE_REJOIN;
    stop->floats = passes_on || (stage->kind == STAGE_KERNEL && stage->access == ACCESS_FREE);
    if (stage->input != NO_INDEX) VECTOR_PUSH(arena, &stop->inputs, stage->input);
    FOR_EACH(queue, stage->inlets)
        if (!passes_on || queue == stage->inlets.items) VECTOR_PUSH(arena, &stop->reads, pipeline->batch_of[*queue]);
    FOR_EACH(outlet, stage->outlets) {
        FOR_EACH(queue, *outlet)
            if (!passes_on) VECTOR_PUSH(arena, &stop->writes, pipeline->batch_of[*queue]);
    }
}

bool stop_has_copy(const Stop *stop, uint32_t rank) {
    FOR_EACH(copy, stop->copies)
        if (*copy == rank) return true;
    return false;
}

static void copy_table(Arena *arena, Stop *table, uint32_t rank) {
    if (rank != table->home && !stop_has_copy(table, rank)) VECTOR_PUSH(arena, &table->copies, rank);
}

Route route_create(Arena *arena, const Cargo *cargo) {
    const Pipeline *pipeline = &cargo->pipeline;
    Stop *stops = ARENA_ARRAY(arena, Stop, pipeline->stages.count);
    uint32_t opening = 0;
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        const Stage *stage = &pipeline->stages.items[i];
        stops[i].home = cargo->homes[stage->group];
        add_queues(arena, pipeline, stage, &stops[i]);
        if (stage->kind == STAGE_OPEN) opening = i;
        if (stage->kind == STAGE_CLOSE)
            add_gates(arena, pipeline, pipeline->stages.items[opening].circuit, &stops[opening], &stops[i]);
        FOR_EACH(member, stage->members)
            if (member->table != NO_INDEX) copy_table(arena, &stops[member->table], stops[i].home);
    }
    return (Route){cargo, stops, ARENA_ARRAY(arena, uint32_t, pipeline->stages.count),
                   ARENA_ARRAY(arena, uint32_t, pipeline->batch_count)};
}

static uint32_t rank_of(const Route *route, uint32_t index, const uint32_t *lanes, bool streaming) {
    const Stage *stage = &route->cargo->pipeline.stages.items[index];
    const Stop *stop = &route->stops[index];
    if ((stage->deal != NO_INDEX && lanes[stage->deal] != stage->lane) || (stage->early && streaming)) return RANK_NONE;
    if (!stop->floats) return stop->home;
    return stop->reads.count ? route->writers[stop->reads.items[0]] : RANK_NONE;
}

void route_find(Route *route, const uint32_t *lanes, bool streaming) {
    const Pipeline *pipeline = &route->cargo->pipeline;
    for (uint32_t i = 0; i < pipeline->batch_count; i++) route->writers[i] = RANK_NONE;
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        route->ranks[i] = rank_of(route, i, lanes, streaming);
        if (route->ranks[i] == RANK_NONE) continue;
        FOR_EACH(batch, route->stops[i].writes) route->writers[*batch] = route->ranks[i];
    }
}
