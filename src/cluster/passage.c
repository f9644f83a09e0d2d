#include "cluster/passage.h"

#include "cluster/failure.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const Pipeline *pipeline_of(const Exchange *exchange) { return &exchange->route.cargo->pipeline; }

Exchange exchange_create(Arena *arena, Post *post, uint64_t run, const Cargo *cargo) {
    const Pipeline *pipeline = &cargo->pipeline;
    Exchange exchange = {arena, post, run, route_create(arena, cargo),
                         ARENA_ARRAY(arena, Packing, pipeline->batch_count)};
    for (uint32_t i = 0; i < pipeline->batch_count; i++)
        exchange.packings[i] = packing_create(arena, pipeline->batch_forms[i].type, pipeline->batch_forms[i].is_entry);
    return exchange;
}

Parcel *parcel_receive(const Exchange *exchange, Text body) {
    Perusal perusal = {.rest = body};
    if (peruse_count(&perusal) != exchange->run) return NULL;
    Parcel head = {.block = peruse_count(&perusal)};
    head.batch = peruse_index(&perusal, pipeline_of(exchange)->batch_count);
    head.length = perusal.rest.length;
    Parcel *parcel = memcpy(memory_resize(NULL, sizeof head + head.length), &head, sizeof head);
    memcpy(parcel->bytes, perusal.rest.bytes, head.length);
    return parcel;
}

void parcels_free(Parcel *parcels) {
    for (Parcel *next = NULL; parcels; parcels = next) {
        next = parcels->next;
        free(parcels);
    }
}

bool parcels_open(const Exchange *exchange, Parcel *parcels, Load *load, Error *error) {
    Coding coding = {.closures = pipeline_of(exchange)->closures, .arena = &load->block.arena};
    Perusal perusal = {0};
    for (const Parcel *parcel = parcels; parcel && !perusal.broken; parcel = parcel->next) {
        perusal.rest = (Text){parcel->bytes, parcel->length};
        failure_take(pipeline_of(exchange), &perusal, load);
        packing_take(&exchange->packings[parcel->batch], &coding, &perusal, &load->batches[parcel->batch]);
    }
    parcels_free(parcels);
    return !perusal.broken || FAIL(error, GARBLED);
}

static void consign(Passage *passage, const Exchange *exchange, Consignment wanted) {
    FOR_EACH(known, passage->consignments)
        if (known->batch == wanted.batch && known->rank == wanted.rank) return;
    if (wanted.rank != exchange->post->rank) VECTOR_PUSH(exchange->arena, &passage->consignments, wanted);
}

// A stage with state counts this rank's blocks, so it takes even those that have no business with it.
static void plan_stage(Passage *passage, const Exchange *exchange, Flight *flight, uint32_t index) {
    const Route *route = &exchange->route;
    const Stop *stop = &route->stops[index];
    uint32_t own = exchange->post->rank;
    bool runs = route_runs(route, index, own);
    bool kept = pipeline_of(exchange)->stages.items[index].access == ACCESS_ORDERED &&
                (stop->home == own || stop_has_copy(stop, own));
    flight->awaited[index] = runs || kept ? 0 : STAGE_ELSEWHERE;
    if (route->ranks[index] == RANK_NONE) return;
    flight->load.scattered |= !runs;
    FOR_EACH(batch, stop->reads) {
        if (route->writers[*batch] == own) {
            consign(passage, exchange, (Consignment){*batch, route->ranks[index]});
            FOR_EACH(copy, stop->copies) consign(passage, exchange, (Consignment){*batch, *copy});
        } else if (runs && route->writers[*batch] != RANK_NONE && passage->needed_by[*batch] == NO_INDEX) {
            passage->needed_by[*batch] = index;
            flight->awaited[index]++;
        }
    }
}

void passage_plan(Passage *passage, Exchange *exchange, Flight *flight, uint64_t block, bool streaming) {
    const Pipeline *pipeline = pipeline_of(exchange);
    passage->block = block;
    passage->effort = (Effort){0};
    passage->begun = flight->load.scattered = false;
    passage->consignments.count = 0;
    memset(passage->needed_by, 0xFF, pipeline->batch_count * sizeof *passage->needed_by);
    route_find(&exchange->route, flight->load.lanes, streaming);
    for (uint32_t i = 0; i < pipeline->stages.count; i++) plan_stage(passage, exchange, flight, i);
}

bool passage_deliver(Passage *passage, Flight *flight, Parcel *parcel) {
    parcel->next = passage->arrived;
    passage->arrived = parcel;
    uint32_t reader = passage->needed_by[parcel->batch];
    if (reader != NO_INDEX) flight->awaited[reader]--;
    return reader != NO_INDEX;
}

static bool write_parcel(const Passage *passage, const Exchange *exchange, const Load *load, uint32_t batch,
                         Buffer *out, Error *error) {
    put_count(out, exchange->run);
    put_count(out, passage->block);
    put_count(out, batch);
    failure_put(load, out);
    Coding coding = {.closures = pipeline_of(exchange)->closures, .error = error};
    return packing_put(&exchange->packings[batch], &coding, &load->batches[batch], out) ||
           FAIL(error, "cannot send a row to another rank: %s", error->message);
}

bool passage_send(Passage *passage, const Exchange *exchange, const Load *load, uint32_t batch, Buffer *letter,
                  Error *error) {
    letter->length = 0;
    FOR_EACH(consignment, passage->consignments) {
        if (consignment->batch != batch) continue;
        if (letter->length == 0 && !write_parcel(passage, exchange, load, batch, letter, error)) return false;
        exchange->post->send(exchange->post, (Message){MESSAGE_PARCEL, consignment->rank, buffer_text(letter)});
        passage->effort.bytes_sent += letter->length;
    }
    return true;
}
