#include "cluster/failure.h"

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
