// What stands behind a HirundoJob, and what the files of the API share.
#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "hirundo.h"
#include "job/job.h"

#include <pthread.h>

struct HirundoJob {
    Arena arena;
    HirundoListener listener;
    void *listener_data;
    HirundoProgressListener progress_listener;
    void *progress_data;
    pthread_mutex_t *speaking; // Held while either listener is called.
    Interrupt *interrupt;
    Attendant attendant;

    Recipe recipe;
    const Program *loaded; // As written, for its names. NULL until a program has loaded.
    const char *rejects_path, *statistics_path, *plan_path;
    size_t memory_limit;
    bool measures; // Views of the plan run it on a sample.

    const char *checkpoint_path;
    uint64_t checkpoint_milliseconds;
    bool suspends;

    HirundoEngine engine;
    bool as_written, ignores_history;
    Plan own_plan;          // The program's @Plan, else the default.
    const Plan *saved_plan; // Or NULL.
    Plan overrides;
    Hosts hosts;      // With no ranks, there are none.
    Cluster *cluster; // See hosts.h.

    struct Session *session; // While a run goes on beside the caller; else NULL.
    Tally tally;             // Of the latest run, less its queues.
    Buffer description;      // The latest.
};

// A copy that lasts as long as the handle; NULL for NULL.
const char *handle_keep(HirundoJob *handle, const char *string);

void handle_say(const HirundoJob *handle, HirundoMessageKind kind, const char *format, ...) PRINTF_LIKE(3);
// These tell the listener, and give the status for the caller to return.
HirundoStatus handle_refuse(const HirundoJob *handle, const char *format, ...) PRINTF_LIKE(2);
HirundoStatus handle_fail(const HirundoJob *handle, const Error *error);
HirundoStatus handle_diagnose(const HirundoJob *handle, const Diagnostics *diagnostics);

// Finds one of the loaded program's inputs or outputs by name, or the only one by NULL.
HirundoStatus handle_find_endpoint(HirundoJob *handle, Direction direction, const char *name, uint32_t *index);
// Refuses a call that came before the program.
HirundoStatus handle_require_program(const HirundoJob *handle);
// The plan that the caller's choices, a saved plan and the program's own come to.
Plan handle_plan(const HirundoJob *handle, Arena *arena);

// Each of these takes a fresh job one step on, and tells the listener what goes wrong. The first sets `*job`, which
// the caller frees whatever the status.
HirundoStatus handle_make_job(const HirundoJob *handle, Job **job);
HirundoStatus handle_load_externals(const HirundoJob *handle, Job *job);
HirundoStatus handle_plan_job(const HirundoJob *handle, Job *job);

#endif
