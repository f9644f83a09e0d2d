#include "runtime/admission.h"

#include "runtime/checkpoint/checkpoints.h"

// A circuit does some work again for each block, so smaller ones need not be quicker.
static Sizing sizing_for(const Pipeline *pipeline, bool live) {
    enum { CIRCUIT_SHRINKING_MAX = 16 };
    Sizing sizing = {pipeline->request.bytes, 1, live ? LIVE_BLOCK_MILLISECONDS : FILE_BLOCK_MILLISECONDS};
    FOR_EACH(stage, pipeline->stages) {
        if (stage->kind == STAGE_OPEN) sizing.least = sizing.largest / (live ? CIRCUIT_SHRINKING_MAX : 1);
    }
    return sizing;
}

void admission_start(Admission *admission, const Runway *runway) {
    const Surroundings *outside = runway->surroundings;
    *admission = (Admission){.feed = feed_create(outside->sources, outside->input_count, outside->interrupt),
                             .checkpoints = outside->checkpoints,
                             .request = runway->pipeline->request};
    for (uint32_t i = 0; i < outside->input_count; i++) admission->live |= outside->sources[i]->live;
    admission->sizing = sizing_for(runway->pipeline, admission->live);
    admission->next.bytes = first_block_bytes(&admission->sizing);
    if (admission->checkpoints) checkpoints_start(admission->checkpoints, admission->feed, runway->commit);
}

void admission_free(Admission *admission) { feed_free(admission->feed); }

Draught admission_begin(Admission *admission) {
    admission->reading = true;
    return admission->next;
}

static bool fill_block(Admission *admission, Draught *draught, Block *block) {
    if (draught->step == ADMISSION_READING) {
        FeedRequest request = admission->request;
        request.bytes = draught->bytes;
        FeedStatus status = admission->checkpoints ? checkpoints_feed(admission->checkpoints, admission->feed, request,
                                                                      block, &admission->fault)
                                                   : feed_next(admission->feed, request, block, &admission->fault);
        admission->failed = status == FEED_FAILED;
        if (status != FEED_ROWS) draught->step = ADMISSION_DRAINING;
        return status == FEED_ROWS;
    }
    if (draught->step == ADMISSION_DRAINING && draught->waiting) {
        feed_idle(admission->feed, block);
        return true;
    }
    block->kind = draught->step == ADMISSION_STARTING ? BLOCK_START : BLOCK_END;
    block->clock = feed_clock(admission->feed);
    draught->step = draught->step == ADMISSION_STARTING ? ADMISSION_READING : ADMISSION_ENDED;
    return true;
}

bool admission_fill(Admission *admission, Draught *draught, Flight *flight, Stopwatch *stopwatch) {
    bool filled = fill_block(admission, draught, &flight->load.block);
    flight->bytes = draught->bytes;
    flight->reading_nanoseconds = (admission->live ? stopwatch_lap_after_wait : stopwatch_lap)(stopwatch);
    flight->read_at = stopwatch->now;
    return filled;
}

void admission_end(Admission *admission, Draught draught, const Flight *admitted) {
    admission->reading = false;
    admission->next.step = draught.step;
    if (!admitted || !admitted->load.block.ends_early) return;
    // Rows that meet a table may give rise to far more than its own did.
    admission->next.bytes = first_block_bytes(&admission->sizing);
    admission->first_telling = admitted->number + 1;
}

void admission_note_landing(Admission *admission, const Flight *flight, const Landing *landing) {
    admission->next.waiting = landing->waiting;
    if (landing->kind == BLOCK_ROWS && flight->number >= admission->first_telling)
        admission->next.bytes = next_block_bytes(&admission->sizing, landing->cost);
}
