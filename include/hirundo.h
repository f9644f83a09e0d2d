// Hirundo as a library: load a stream program, then run, inspect or tune it. docs/api.md has an example.
//
// The library has no global state, never exits and prints nothing but a program's own results. Jobs are independent
// of one another; one job takes one call at a time, except for hirundo_interrupt. Strings that are passed in are
// copied, and no pointer may be NULL unless its comment says so. When memory runs out, the process aborts.
//
// Later versions only add to this header, so be ready for values of an enumeration that are not listed here.
#ifndef HIRUNDO_H
#define HIRUNDO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

// Such as "0.1.0".
const char *hirundo_version(void);
// The known name that `wanted` most likely misspells, or NULL if none is near.
const char *hirundo_suggest(const char *wanted, const char *const *known, size_t count);

// ---- Jobs

// A call that does not give HIRUNDO_OK has told the listener why. The values are the command's exit statuses.
typedef enum HirundoStatus {
    HIRUNDO_OK = 0,
    HIRUNDO_FAILED = 1,  // Bad data, I/O or arithmetic.
    HIRUNDO_REFUSED = 2, // A faulty program, or a request that makes no sense for it.
} HirundoStatus;

typedef enum HirundoMessageKind {
    HIRUNDO_MESSAGE_DIAGNOSTICS = 0, // Errors and warnings that begin with their place, as a compiler's do.
    HIRUNDO_MESSAGE_ERROR = 1,
    HIRUNDO_MESSAGE_WARNING = 2,
    HIRUNDO_MESSAGE_NOTE = 3,
} HirundoMessageKind;

// Called on the thread that called the library; but a warning about a live input or output, such as a lost connection,
// may come from a thread of the run. Calls never overlap. The text has no line end after it, and lasts until the
// return.
typedef void (*HirundoListener)(void *data, HirundoMessageKind kind, const char *text);

// One program, with where its data is and how to run it.
typedef struct HirundoJob HirundoJob;

// The listener and its data may be NULL. Gives NULL if the process has no file descriptor left.
HirundoJob *hirundo_job_create(HirundoListener listener, void *data);
// Does nothing with NULL.
void hirundo_job_free(HirundoJob *job);

// ---- The program

// Gives the next of SPADE's %1, %2 and so on. Call it before loading.
void hirundo_add_parameter(HirundoJob *job, const char *value);
// Whether the program at this path may be several files, as in StreamIt; if so, add the others before loading it.
bool hirundo_takes_sources(const char *path);
HirundoStatus hirundo_add_source(HirundoJob *job, const char *path);
// Ends a StreamIt program's runs after this many rounds. Zero, as at first, is no limit.
void hirundo_set_iterations(HirundoJob *job, uint64_t rounds);
// Gives SQL's inferred inputs a watermark this far behind, such as "5s". Call it before loading. NULL is none.
void hirundo_set_lateness(HirundoJob *job, const char *duration);
// Sets an option such as "encoding", "follow" or "escape_formulas" (see docs/data.md) for every file that it suits.
// Call it before loading.
HirundoStatus hirundo_set_file_option(HirundoJob *job, const char *name, const char *value);
// Sawzall's --table_output, such as "a,b" or "*", and --ignore_undefs. Call them before loading. NULL echoes each emit.
void hirundo_set_table_output(HirundoJob *job, const char *tables);
void hirundo_set_ignore_undefined(HirundoJob *job, bool ignores);
// Loading reads the first rows of an input whose columns SQL infers. Before loading, this says where the input is going
// to be bound, so that its own path is never opened. A NULL name means the only one.
void hirundo_sample_input_at(HirundoJob *job, const char *name, const char *where);
// Reads and checks the job's one program, whose extension names its language. After a failure, another may be tried.
HirundoStatus hirundo_load_file(HirundoJob *job, const char *path);
// The same, as if the file at `path` held this text.
HirundoStatus hirundo_load_text(HirundoJob *job, const char *path, const char *text);

// The same, for SQL that is in no file.
HirundoStatus hirundo_load_sql(HirundoJob *job, const char *text);

// ---- Data

// These give an input or output of the loaded program another path, or "-". A NULL name means the only one.
HirundoStatus hirundo_bind_input(HirundoJob *job, const char *name, const char *where);
HirundoStatus hirundo_bind_output(HirundoJob *job, const char *name, const char *where);
// Gives the loaded program a data file in place of its only input. It reads any number, in turn.
HirundoStatus hirundo_add_file(HirundoJob *job, const char *path);
// Runs go on past bad rows, and write them here. With NULL, as at first, the first bad row stops a run.
void hirundo_set_rejects_file(HirundoJob *job, const char *path);
// Each run, even one that fails, writes its statistics here, and in a plain file renews them every second.
// NULL, as at first, is nowhere.
void hirundo_set_statistics_file(HirundoJob *job, const char *path);
// Lets runs drop a random sample of a live input's rows whenever they are this far behind it, which changes the output.
// Zero, as at first, drops nothing.
void hirundo_set_shedding(HirundoJob *job, uint64_t milliseconds);
// A run fails, and names the operator, when its state would need more memory than this. Zero, as at first, is no limit.
void hirundo_set_memory_limit(HirundoJob *job, size_t bytes);

// ---- The plan: choices that change only the speed

typedef enum HirundoEngine { HIRUNDO_ENGINE_NATIVE = 0, HIRUNDO_ENGINE_REFERENCE = 1 } HirundoEngine;

void hirundo_set_engine(HirundoJob *job, HirundoEngine engine);
// Reads a saved plan, which takes the place of the program's own.
HirundoStatus hirundo_load_plan(HirundoJob *job, const char *path);
// Sets aside any saved plan and the program's own, for the graph as written.
void hirundo_set_as_written(HirundoJob *job, bool as_written);
// Each of these overrides one choice of the plan, and NULL or zero takes the override back.
void hirundo_set_variant(HirundoJob *job, const char *label);
void hirundo_set_threads(HirundoJob *job, uint32_t threads);
void hirundo_set_batch_rows(HirundoJob *job, size_t rows);
void hirundo_set_block_bytes(HirundoJob *job, size_t bytes);
// Allows floating point to be re-associated, which can change the last digits of the output.
void hirundo_set_fast_math(HirundoJob *job, bool allowed);
// Switches off the optimisations in a list such as "fusion,fission".
HirundoStatus hirundo_disable(HirundoJob *job, const char *names);
// Fixes one of the choices that the plan's views list, such as "groups@2=hashed". Whatever next needs the plan refuses
// a choice that does not arise in it.
HirundoStatus hirundo_choose(HirundoJob *job, const char *choice);

// ---- Several processes

// Runs and tuning go through Open MPI, with `ranks` processes that go round the hosts in a list such as "alpha,beta" or
// "node[1-4]". Zero ranks is one for each host. With NULL for hosts they are all on this machine; and with neither, as
// at first, all is done in this process.
HirundoStatus hirundo_set_hosts(HirundoJob *job, const char *hosts, uint32_t ranks);
// The hosts of the Slurm allocation that this process has to itself, if they are several; else NULL.
const char *hirundo_allocated_hosts(void);

// ---- Checkpoints

// Runs save their state in this folder, and resume from what is there. An interrupt then suspends a run: it saves, and
// ends with its windows open. NULL, as at first, is nowhere.
void hirundo_set_checkpoint_folder(HirundoJob *job, const char *path);
// The least time between two checkpoints. Zero, as at first, is a second.
void hirundo_set_checkpoint_interval(HirundoJob *job, uint64_t milliseconds);
// Makes the end of input suspend a run too.
void hirundo_set_suspend(HirundoJob *job, bool suspends);
// Whether tuning reads and adds to the history, and whether runs and views take the plan that it remembers when nothing
// else has chosen one. At first they do.
void hirundo_set_history(HirundoJob *job, bool used);

// ---- Running

// Runs the program to the end of its input, from fresh state each time unless it has a checkpoint to resume from.
HirundoStatus hirundo_run(HirundoJob *job);
// Makes the job's present and later runs act as if their input had ended, and its tuning stop with what it has.
// Safe from any thread and from a signal handler.
void hirundo_interrupt(HirundoJob *job);

// ---- Rows from and to your own code

// The bytes are whole rows in the output's format, after any header, and last until the return. It is called on a
// thread of the run, never beside another such call. Giving false makes the run fail.
typedef bool (*HirundoReceiver)(void *data, const char *bytes, size_t length);
// Sends an output of the loaded program to a function, in place of its file. A NULL name means the only one.
HirundoStatus hirundo_receive_output(HirundoJob *job, const char *name, HirundoReceiver receiver, void *data);
// Makes an input take what hirundo_push gives it, in place of its file.
HirundoStatus hirundo_push_input(HirundoJob *job, const char *name);

// Compiles the program and begins a run on other threads, from which the listener is then called. Until hirundo_finish,
// the job takes only these four calls, hirundo_interrupt and hirundo_job_free, which interrupts the run.
HirundoStatus hirundo_start(HirundoJob *job);
// Gives an input the next of the bytes that its file would hold; they need not end with a row. It waits while the run
// is behind. Once the run has ended, it fails.
HirundoStatus hirundo_push(HirundoJob *job, const char *name, const char *bytes, size_t length);
// Returns when the results of all whole rows pushed so far have been received, and the state after them is safe in the
// checkpoint folder. A later run goes on from there, with the rows that follow.
HirundoStatus hirundo_checkpoint(HirundoJob *job);
// Ends the pushed inputs, waits for the run, and gives its status.
HirundoStatus hirundo_finish(HirundoJob *job);

// ---- Watching a run

typedef enum HirundoProgressEvent {
    HIRUNDO_PROGRESS_RUNNING = 0, // A few times a second.
    HIRUNDO_PROGRESS_RESULTS = 1, // Once, just before rows first go where a terminal may show them.
    HIRUNDO_PROGRESS_ENDED = 2,
} HirundoProgressEvent;

// Later versions may add fields at the end.
typedef struct HirundoProgress {
    HirundoProgressEvent event;
    uint64_t rows_read, rows_shed;
    uint64_t bytes_read, bytes_total; // Of the input files as they are stored. A total of zero is unknown.
    double seconds;                   // Since rows began to flow.
    double lag_seconds;               // The longest that a row can have waited which is not yet dealt with.
} HirundoProgress;

// Called during runs on the library's own threads, but never beside another call of either listener.
typedef void (*HirundoProgressListener)(void *data, const HirundoProgress *progress);
// Either may be NULL.
void hirundo_set_progress_listener(HirundoJob *job, HirundoProgressListener listener, void *data);

typedef enum HirundoCounter {
    HIRUNDO_ROWS_READ = 0,
    HIRUNDO_ROWS_WRITTEN = 1,
    HIRUNDO_ROWS_REJECTED = 2,
    HIRUNDO_ROWS_LEFT = 3, // In unfilled windows at the end.
    HIRUNDO_ROWS_LATE = 4,
    HIRUNDO_ROWS_SHED = 5,
} HirundoCounter;

// Of the latest run; zero before the first.
uint64_t hirundo_count(const HirundoJob *job, HirundoCounter counter);

// ---- Programs that need no compiler

// Packs the program, its plan and its compiled code, for processors of a level such as "x86-64-v2"; NULL is this one's,
// up to x86-64-v3. `*bytes` lasts as hirundo_describe's text does. A pack is for this very version of the library.
HirundoStatus hirundo_pack(HirundoJob *job, const char *level, const char **bytes, size_t *length);
// In place of hirundo_load_file. The pack holds code, and is trusted.
HirundoStatus hirundo_load_pack(HirundoJob *job, const char *bytes, size_t length);

// ---- Inspecting

// Looks for what would stop a run before it read anything, and warns of hazards. It opens no output, and no
// input but to infer its columns.
HirundoStatus hirundo_check(HirundoJob *job);

typedef enum HirundoView {
    HIRUNDO_VIEW_RIVER = 0,         // The program as written.
    HIRUNDO_VIEW_PLANNED_RIVER = 1, // With the plan's replicas, splits and merges.
    HIRUNDO_VIEW_C = 2,             // What the native engine compiles.
    HIRUNDO_VIEW_PLAN = 3,          // The plan, with each optimisation made or declined.
    HIRUNDO_VIEW_PLAN_JSON = 4,
    HIRUNDO_VIEW_PLAN_DOT = 5, // For Graphviz.
} HirundoView;

// Makes the views of the plan first run the program on a sample of its inputs, writing nothing. They then plan by what
// was measured, and show it.
void hirundo_set_measuring(HirundoJob *job, bool measures);
// On success `*text` is the job's, and lasts until the next call of this function or the job's end.
HirundoStatus hirundo_describe(HirundoJob *job, HirundoView view, const char **text);

// Runs the program on its inputs, which must be small, under each schedule that Brooklet's semantics allow, up to so
// many, and reports the distinct results with a trace for each. It writes no output. `*text` is as above.
HirundoStatus hirundo_explore(HirundoJob *job, uint64_t schedules, bool json, const char **text);

// The label lasts until the return. Give false to stop.
typedef bool (*HirundoLabelVisitor)(void *data, const char *label);
// Visits, one at a time, each variant that has no width above `depth`.
HirundoStatus hirundo_variants(HirundoJob *job, uint32_t depth, HirundoLabelVisitor visit, void *data);

// ---- Tuning

// A search for a job's fastest plan, and its result.
typedef struct HirundoTuner HirundoTuner;

// Never NULL. The job must outlive the tuner, and a call on the tuner counts as a call on the job.
HirundoTuner *hirundo_tuner_create(HirundoJob *job);
// Does nothing with NULL.
void hirundo_tuner_free(HirundoTuner *tuner);

// The greatest width (4), the time to take (20 s) and the ranking's length (5). Zero restores the value shown.
void hirundo_tuner_set_depth(HirundoTuner *tuner, uint32_t depth);
void hirundo_tuner_set_budget(HirundoTuner *tuner, uint64_t milliseconds);
void hirundo_tuner_set_top(HirundoTuner *tuner, uint32_t count);
// Tries every variant, however long that takes.
void hirundo_tuner_set_exhaustive(HirundoTuner *tuner, bool exhaustive);
// Where to save the best plan, and the folder for the ranked programs. NULL, as at first, is nowhere.
void hirundo_tuner_set_plan_file(HirundoTuner *tuner, const char *path);
void hirundo_tuner_set_emit_folder(HirundoTuner *tuner, const char *path);

typedef enum HirundoObjective { HIRUNDO_OBJECTIVE_THROUGHPUT = 0, HIRUNDO_OBJECTIVE_CPU_TIME = 1 } HirundoObjective;

void hirundo_tuner_set_objective(HirundoTuner *tuner, HirundoObjective objective);
// Plans that keep 99 rows in 100 within this latency, and a trial within this memory, go ahead of all that do not.
// Zero, as at first, is no limit.
void hirundo_tuner_set_latency_limit(HirundoTuner *tuner, uint64_t microseconds);
void hirundo_tuner_set_memory_limit(HirundoTuner *tuner, size_t bytes);

// Later versions may add fields at the end. The texts last until the return.
typedef struct HirundoTuningProgress {
    bool ended;                     // This is the last call, and says no more.
    const char *activity;           // Such as "searching".
    double seconds, budget_seconds; // The second is zero for an exhaustive search.
    uint64_t trials;
    const char *best_plan; // On one line; NULL until there is one.
    double best_gain;      // Over the default plan.
} HirundoTuningProgress;

// Called after each trial and at each new activity, on the thread that called the library.
typedef void (*HirundoTuningListener)(void *data, const HirundoTuningProgress *progress);
// Either may be NULL.
void hirundo_tuner_set_listener(HirundoTuner *tuner, HirundoTuningListener listener, void *data);

// Times plans on a sample of the job's inputs, and ranks them. It never writes to the program's outputs. Each trial is
// a forked child of this process.
HirundoStatus hirundo_tune(HirundoTuner *tuner);

typedef enum HirundoReportFormat {
    HIRUNDO_REPORT_TEXT = 0,
    HIRUNDO_REPORT_JSON = 1,
    HIRUNDO_REPORT_HTML = 2,
} HirundoReportFormat;

// The latest ranking, or NULL if there is none. It lasts until the next call on the tuner.
const char *hirundo_tuner_report(HirundoTuner *tuner, HirundoReportFormat format);

// ---- The history of tuning
//
// These need no program: the job lends them its listener, and keeps `*text` as it does for hirundo_describe.

HirundoStatus hirundo_history_list(HirundoJob *job, bool json, const char **text);
// `run` is a number from that list, or a program's file for its latest run, or NULL for the latest of all.
HirundoStatus hirundo_history_show(HirundoJob *job, const char *run, HirundoReportFormat format, const char **text);
// Keeps only so many of the latest runs of each program.
HirundoStatus hirundo_history_prune(HirundoJob *job, uint32_t kept);
HirundoStatus hirundo_history_forget(HirundoJob *job, uint64_t run);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
