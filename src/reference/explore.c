// Records the inputs, and walks the tree of choices depth first.
#include "il/table.h"
#include "reference/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct Recorder {
    const Program *program;
    Source **sources;
    Context context;
    Recording recording;
    uint64_t rows;
} Recorder;

static bool record_chunk(Recorder *recorder, uint32_t input, const Chunk *chunk, uint64_t *tick, Error *error) {
    Arena *arena = recorder->program->arena;
    const Source *source = recorder->sources[input];
    const Type *type = source->settings->row;
    if (chunk->ends_time)
        VECTOR_PUSH(arena, &recorder->recording.deliveries,
                    (Delivery){input, {ITEM_PROGRESS, NULL, *tick, END_OF_TIME}});
    for (size_t offset = 0;; ++*tick) {
        void *row = arena_zeroed(arena, type->size);
        Decoded decoded = source->decode(source, &recorder->context, chunk, &offset, row);
        if (decoded == DECODED_END) return true;
        if (decoded == DECODED_BAD) return FAIL(error, "%s: %s", source->label, recorder->context.reason);
        if (++recorder->rows > EXPLORED_ROWS_MAX)
            return FAIL(error, "explore takes a small input, of at most %d rows", EXPLORED_ROWS_MAX);
        value_relocate(arena, type, row);
        VECTOR_PUSH(arena, &recorder->recording.deliveries, (Delivery){input, {ITEM_ROW, row, *tick, 0}});
    }
}

static bool record_block(Recorder *recorder, const Block *block, Error *error) {
    Recording *recording = &recorder->recording;
    uint64_t first = recording->end++;
    if (block->ends_early) recording->early_end = first;
    for (uint32_t input = 0; input < recorder->program->inputs.count; input++) {
        uint64_t tick = first;
        if (!record_chunk(recorder, input, &block->chunks[input], &tick, error)) return false;
        if (tick > recording->end) recording->end = tick;
    }
    return true;
}

static bool record(const Program *program, const Surroundings *surroundings, Recording *recording, Error *error) {
    Recorder recorder = {
        program, surroundings->sources, {.arena = program->arena}, .recording = {.early_end = UINT64_MAX, .end = 1}};
    Feed *feed = feed_create(surroundings->sources, surroundings->input_count, surroundings->interrupt);
    Block block;
    block_initialize(&block, surroundings->input_count, 0);
    FeedStatus status;
    while ((status = feed_next(feed, (FeedRequest){.bytes = 4096}, &block, error)) == FEED_ROWS &&
           record_block(&recorder, &block, error))
        block_reset(&block, surroundings->input_count, 0);
    block_free(&block, surroundings->input_count, 0);
    feed_free(feed);
    context_free(&recorder.context);
    *recording = recorder.recording;
    return status == FEED_ENDED;
}

static uint64_t fingerprint(const Outcome *outcome, uint32_t outputs) {
    uint64_t hash = outcome->failure ? hash_bytes(text_of(outcome->failure)) : 0;
    for (uint32_t i = 0; i < outputs; i++) hash = hash_join(hash, hash_bytes(outcome->outputs[i]));
    return hash;
}

static bool outcomes_equal(const Outcome *left, const Outcome *right, uint32_t outputs) {
    if (left->failure || right->failure)
        return left->failure && right->failure && strcmp(left->failure, right->failure) == 0;
    for (uint32_t i = 0; i < outputs; i++)
        if (!text_equal(left->outputs[i], right->outputs[i])) return false;
    return true;
}

// A new outcome's schedule is played again, for its trace.
static void count_outcome(Replay *replay, Table *known, const Outcome *outcome, Exploration *exploration) {
    const Program *program = replay->graph->program;
    for (uint64_t hash = fingerprint(outcome, program->outputs.count);; hash++) {
        char key[24];
        snprintf(key, sizeof key, "%" PRIx64, hash);
        TableEntry *entry = table_enter(known, key);
        if (!entry->number) {
            Outcome traced = replay_run(replay, program->arena, true);
            VECTOR_PUSH(program->arena, &exploration->outcomes, traced);
            entry->number = exploration->outcomes.count;
        }
        Outcome *same = &exploration->outcomes.items[entry->number - 1];
        if (!outcomes_equal(same, outcome, program->outputs.count)) continue;
        same->schedules++;
        return;
    }
}

// Changes the last choice that has a step left; false if none has.
static bool next_schedule(Replay *replay) {
    for (; replay->choices.count; replay->choices.count--) {
        Choice *last = &replay->choices.items[replay->choices.count - 1];
        if (++last->taken < last->count) return true;
    }
    return false;
}

bool explore(const Program *program, const Surroundings *surroundings, uint64_t limit, Exploration *exploration,
             Error *error) {
    Recording recording;
    if (!record(program, surroundings, &recording, error)) return false;
    Replay replay = {graph_create(program), surroundings, &recording,
                     .raced = ARENA_ARRAY(program->arena, bool, program->operators.count)};
    Table known = {.arena = program->arena};
    Arena scratch = {0};
    *exploration = (Exploration){0};
    do {
        Outcome outcome = replay_run(&replay, &scratch, false);
        count_outcome(&replay, &known, &outcome, exploration);
        arena_reset(&scratch);
        exploration->complete = !next_schedule(&replay);
    } while (++exploration->schedules < limit && !exploration->complete &&
             !interrupt_is_raised(surroundings->interrupt));
    arena_free(&scratch);
    FOR_EACH(node, program->operators)
        if (replay.raced[node - program->operators.items])
            VECTOR_PUSH(program->arena, &exploration->racers, firing_name(program, node));
    return true;
}
