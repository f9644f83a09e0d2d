#include "cluster/parcel.h"

#include <string.h>

void failure_put(const Load *load, Buffer *out) {
    const Failure *failure = &load->block.failure;
    put_count(out, failure->tick != TICK_NONE);
    if (failure->tick == TICK_NONE) return;
    put_count(out, failure->tick);
    put_count(out, load->failure_stamp);
    put_count(out, load->failure_rank);
    put_count(out, failure->span.offset);
    put_nullable(out, failure->operator_name);
    put_nullable(out, failure->reason);
}

void failure_take(const Pipeline *pipeline, Perusal *perusal, Load *load) {
    if (!peruse_count(perusal)) return;
    Failure failure = {.tick = peruse_index(perusal, TICK_NONE)};
    Stamp stamp = stamp_at(failure.tick) | (uint32_t)peruse_count(perusal);
    uint32_t rank = (uint32_t)peruse_count(perusal);
    uint64_t site = peruse_count(perusal);
    if (site < pipeline->site_count) failure.span = pipeline->sites[site];
    failure.operator_name = peruse_nullable(perusal, &load->block.arena);
    failure.reason = peruse_nullable(perusal, &load->block.arena);
    if (!load_would_fail_sooner(load, rank, stamp, false)) return;
    load->block.failure = failure;
    load->failure_rank = rank;
    load->failure_stamp = stamp;
}

static bool put_items(const Coding *coding, const Type *type, Text items, Buffer *out) {
    Stamp previous = 0;
    for (size_t at = 0; at < items.length; at += item_size(type->size)) {
        const Stamp *stamp = (const Stamp *)(items.bytes + at);
        put_count(out, stamp_tick(*stamp) - stamp_tick(previous));
        put_count(out, (uint32_t)*stamp);
        previous = *stamp;
        if (stamp_kind(*stamp) == ITEM_PROGRESS) put_plain(out, stamp + 1, sizeof(int64_t));
        if (stamp_has_row(*stamp) && !value_encode(coding, type, stamp + 1, out)) return false;
    }
    return true;
}

bool parcel_put(const Pipeline *pipeline, const Load *load, uint32_t batch, Buffer *out, Error *error) {
    const Type *type = pipeline->batch_types[batch];
    Text items = buffer_text(&load->batches[batch].items);
    failure_put(load, out);
    put_count(out, load->batches[batch].rows);
    put_count(out, items.length / item_size(type->size));
    if (!type->flat) return put_items(&(Coding){.closures = pipeline->closures, .error = error}, type, items, out);
    buffer_append(out, items);
    return true;
}

// A row may have several readers, so its containers must be shared.
static void take_items(const Coding *coding, const Type *type, Perusal *perusal, char *items, size_t count) {
    uint32_t tick = 0;
    for (size_t i = 0; i < count && !perusal->broken; i++) {
        Stamp *stamp = memset(items + i * item_size(type->size), 0, item_size(type->size));
        tick += (uint32_t)peruse_count(perusal);
        *stamp = stamp_at(tick) | (uint32_t)peruse_count(perusal);
        if (stamp_kind(*stamp) == ITEM_PROGRESS) peruse_plain(perusal, stamp + 1, sizeof(int64_t));
        if (!stamp_has_row(*stamp)) continue;
        perusal->broken |= !value_take(coding, type, &perusal->rest, stamp + 1);
        value_share(type, stamp + 1);
    }
}

void parcel_take(const Pipeline *pipeline, Perusal *perusal, uint32_t batch, Load *load) {
    const Type *type = pipeline->batch_types[batch];
    Batch *into = &load->batches[batch];
    failure_take(pipeline, perusal, load);
    into->rows = peruse_count(perusal);
    size_t count = peruse_index(perusal, perusal->rest.length), size = count * item_size(type->size);
    char *items = batch_push(into, size);
    if (type->flat)
        peruse_plain(perusal, items, size);
    else
        take_items(&(Coding){.closures = pipeline->closures, .arena = &load->block.arena}, type, perusal, items, count);
}
