#include "cluster/ticket.h"

#include "runtime/checkpoint/checkpoints.h"

#include <fcntl.h>

bool block_is_streaming(const Cargo *cargo, const Block *block) {
    for (uint32_t i = 0; !block->snapshot && i < cargo->inputs.count; i++)
        if (block->chunks[i].bytes.length && !cargo->inputs.items[i].settings.first) return true;
    return false;
}

static void put_chunk(const CargoInput *input, const Chunk *chunk, Delivery delivery, Buffer *out) {
    put_count(out, chunk->ends_time);
    put_count(out, delivery);
    if (delivery == DELIVERY_NONE) return;
    if (input->kind == INPUT_FORMATTED) part_put(chunk->part, out);
    put_count(out, chunk->bytes.length);
    if (delivery == DELIVERY_EXTENT)
        put_count(out, chunk->extent.offset);
    else
        buffer_append(out, buffer_text(&chunk->bytes));
}

void ticket_put(const Cargo *cargo, const Load *load, bool streaming, const Delivery *deliveries, Buffer *out) {
    const Block *block = &load->block;
    put_count(out, streaming);
    put_count(out, block->kind);
    put_count(out, block->ends_early);
    put_count(out, (uint64_t)block->clock);
    put_count(out, (uint64_t)block->horizon);
    put_count(out, block->snapshot ? block->snapshot->occasion + 1 : 0);
    for (uint32_t i = 0; i < cargo->pipeline.stages.count; i++)
        if (cargo->pipeline.stages.items[i].kind == STAGE_DEAL) put_count(out, load->lanes[i]);
    for (uint32_t i = 0; i < cargo->inputs.count; i++)
        put_chunk(&cargo->inputs.items[i], &block->chunks[i], deliveries[i], out);
}

static void take_chunk(const Cargo *cargo, Mirror *mirror, uint32_t input, Perusal *perusal, Chunk *chunk) {
    chunk->ends_time = peruse_count(perusal);
    Delivery delivery = peruse_index(perusal, DELIVERY_EXTENT + 1);
    if (delivery == DELIVERY_NONE) return;
    if (cargo->inputs.items[input].kind == INPUT_FORMATTED) chunk->part = mirror_take_part(mirror, input, perusal);
    size_t length = peruse_index(perusal, INT32_MAX);
    char *bytes = buffer_reserve(&chunk->bytes, length);
    chunk->bytes.length = length;
    if (delivery == DELIVERY_BYTES)
        peruse_plain(perusal, bytes, length);
    else
        chunk->extent = (Extent){.descriptor = fcntl(mirror->inputs[input].file, F_DUPFD_CLOEXEC, 0),
                                 .offset = peruse_count(perusal),
                                 .unread = true};
}

// The leader cuts no periodic snapshot while the one before is on its way.
static Snapshot *take_snapshot(Checkpoints *checkpoints, Perusal *perusal) {
    uint32_t occasion = peruse_index(perusal, checkpoints ? OCCASION_NOTHING_NEW + 2 : 1);
    if (!checkpoints || occasion-- == 0) return NULL;
    Snapshot *snapshot = occasion == OCCASION_PERIODIC ? &checkpoints->periodic : &checkpoints->last;
    snapshot->occasion = occasion;
    return snapshot;
}

bool ticket_take(const Cargo *cargo, Mirror *mirror, Perusal *perusal, Load *load) {
    Block *block = &load->block;
    bool streaming = peruse_count(perusal);
    block->kind = peruse_index(perusal, BLOCK_END + 1);
    block->ends_early = peruse_count(perusal);
    block->clock = (int64_t)peruse_count(perusal);
    block->horizon = (int64_t)peruse_count(perusal);
    block->snapshot = take_snapshot(mirror->surroundings.checkpoints, perusal);
    for (uint32_t i = 0; i < cargo->pipeline.stages.count; i++) {
        const Stage *stage = &cargo->pipeline.stages.items[i];
        if (stage->kind == STAGE_DEAL) load->lanes[i] = peruse_index(perusal, stage->lane_count);
    }
    for (uint32_t i = 0; i < cargo->inputs.count; i++) take_chunk(cargo, mirror, i, perusal, &block->chunks[i]);
    return streaming;
}
