// A whole run: blocks go from the feed, through the engine, to the commit, on one thread.
#include "reference/reference.h"

#include "reference/engine.h"
#include "runtime/gauges.h"
#include "runtime/thread.h"

enum { BLOCK_BYTES = 64 << 10 };

typedef struct Run {
    Engine engine;
    Feed *feed;
    Commit *commit;
    Block block;
    Error *error;
    bool succeeded;
} Run;

// Leaves the block empty for the next.
static bool finish_block(Run *run) {
    Gauges *gauges = run->engine.surroundings->gauges;
    gauges_note_oldest(gauges, &run->block);
    engine_run_block(&run->engine, &run->block);
    bool committed = commit_block(run->commit, &run->block, run->error);
    gauges_show(gauges, &run->block, run->engine.tally);
    gauges_note_oldest(gauges, NULL);
    committed = committed && (run->block.kind == BLOCK_END || engine_check_memory(&run->engine, run->error));
    block_reset(&run->block, run->engine.surroundings->input_count, run->engine.surroundings->output_count);
    return committed;
}

static bool run_edge(Run *run, BlockKind kind) {
    run->block.kind = kind;
    run->block.clock = feed_clock(run->feed);
    return finish_block(run);
}

static bool run_rows(Run *run) {
    FeedRequest request = {.bytes = BLOCK_BYTES, .timed = run->engine.timed};
    FeedStatus status;
    while ((status = feed_next(run->feed, request, &run->block, run->error)) == FEED_ROWS)
        if (!finish_block(run)) return false;
    if (status == FEED_FAILED) return false;
    while (run->engine.interpreter.context.waiting) {
        feed_idle(run->feed, &run->block);
        if (!finish_block(run)) return false;
    }
    return true;
}

static void *run_thread(void *argument) {
    Run *run = argument;
    Engine *engine = &run->engine;
    const Surroundings *surroundings = engine->surroundings;
    engine_prepare(engine);
    run->feed = feed_create(surroundings->sources, surroundings->input_count, surroundings->interrupt);
    run->commit = commit_create(surroundings, engine->tally);
    block_initialize(&run->block, surroundings->input_count, surroundings->output_count);

    run->succeeded = run_edge(run, BLOCK_START) && run_rows(run) && run_edge(run, BLOCK_END);
    engine->tally->rows_left = engine->interpreter.context.rows_left;

    block_free(&run->block, surroundings->input_count, surroundings->output_count);
    commit_free(run->commit);
    feed_free(run->feed);
    engine_free(engine);
    return NULL;
}

bool reference_run(const Program *program, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                   Error *error) {
    Run run = {.engine = {.program = program,
                          .graph = graph_create(program),
                          .surroundings = surroundings,
                          .foreigns = foreigns,
                          .tally = tally},
               .error = error};
    pthread_t thread;
    if (!thread_start(&thread, run_thread, &run, error)) return false;
    pthread_join(thread, NULL);
    return run.succeeded;
}

static bool evaluate_time(const void *function, const void *row, int64_t *time) {
    Arena arena = {0};
    Interpreter interpreter;
    interpreter_initialize(&interpreter, &arena, &arena);
    bool succeeded = run_function(&interpreter, function, NULL, &row, time);
    interpreter_free(&interpreter);
    arena_free(&arena);
    return succeeded;
}

EventTime reference_event_time(const Function *time_of) { return (EventTime){evaluate_time, time_of}; }
