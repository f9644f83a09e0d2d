#include "runtime/rejects.h"

#include "runtime/containers.h"

#include <string.h>

static int compare_ticks(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

// Several operators may object to one row. Which is heard must not depend on the order in which they ran.
static int compare_rejects(const void *left, const void *right) {
    const Reject *first = left, *second = right;
    if (first->tick != second->tick) return first->tick < second->tick ? -1 : 1;
    if (first->input != second->input) return first->input < second->input ? -1 : 1;
    return first->late != second->late ? first->late - second->late : strcmp(first->reason, second->reason);
}

static void order_rejects(Block *block) {
    Reject *rejects = block->rejects.items;
    items_sort(rejects, block->rejects.count, sizeof(Reject), compare_rejects);
    uint32_t kept = 0;
    FOR_EACH(reject, block->rejects)
        if (!kept || reject->tick != rejects[kept - 1].tick || reject->input != rejects[kept - 1].input)
            rejects[kept++] = *reject;
    block->rejects.count = kept;
}

// A row that is bad is not late as well.
static void order_late_ticks(Block *block) {
    uint32_t *ticks = block->late_ticks.items, kept = 0, next = 0;
    items_sort(ticks, block->late_ticks.count, sizeof *ticks, compare_ticks);
    FOR_EACH(tick, block->late_ticks) {
        while (next < block->rejects.count && block->rejects.items[next].tick < *tick) next++;
        bool bad = next < block->rejects.count && block->rejects.items[next].tick == *tick;
        if (!bad && (!kept || ticks[kept - 1] != *tick)) ticks[kept++] = *tick;
    }
    block->late_ticks.count = kept;
}

// A timed input has its ticks to itself. Of other inputs, the first that has a row in the tick takes the blame.
static void add_late_rows(Block *block, uint32_t source_count) {
    FOR_EACH(tick, block->late_ticks) {
        uint32_t input = 0;
        while (input < source_count && block->rows_read[input] <= *tick) input++;
        if (input < source_count)
            VECTOR_PUSH(&block->arena, &block->rejects,
                        (Reject){.input = input, .tick = *tick, .reason = "the row is late", .late = true});
    }
    order_rejects(block);
}

static void find_offsets(Block *block, const Source *source, uint32_t input) {
    const Chunk *chunk = &block->chunks[input];
    Context context = {.arena = &block->arena};
    void *row = NULL;
    size_t offset = 0;
    uint32_t tick = 0;
    FOR_EACH(reject, block->rejects) {
        if (reject->input != input) continue;
        if (reject->end == 0) {
            if (!row) row = arena_allocate(&block->arena, source->settings->row->size);
            reject->start = reject->end = source->methods->find_row(source, chunk, offset, reject->tick - tick);
            source->decode(source, &context, chunk, &reject->end, row);
        }
        offset = reject->end;
        tick = reject->tick + 1;
    }
    context_free(&context);
}

void rejects_settle(Block *block, Source *const *sources, uint32_t source_count, bool with_late) {
    order_rejects(block);
    order_late_ticks(block);
    if (with_late && block->late_ticks.count) add_late_rows(block, source_count);
    for (uint32_t i = 0; block->rejects.count && i < source_count; i++) find_offsets(block, sources[i], i);
}
