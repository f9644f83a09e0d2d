// A job takes one program from its recipe to a run, on either engine: make it, load its external code, plan it,
// compile it, open its inputs, run it. A job that is not compiled runs on the reference engine, and one that is not
// planned runs as written. Jobs share nothing, so each thread may prepare its own.
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "cluster/cluster.h"
#include "codegen/compiler.h"
#include "codegen/native.h"
#include "job/recipe.h"

typedef struct Job {
    Arena arena;
    Diagnostics diagnostics;
    Program *program; // Bound, and with its outputs' formats settled. NULL if it has faults.
    Survey *survey;
    const Pack *pack; // Or NULL.
    VECTOR(Library *) libraries;
    const ForeignSpecification **input_code, **operator_code; // For each input and operator; NULL unless external.
    const Optimised *optimised;
    Native *native;
    Cluster *cluster; // If the plan has hosts, these, started; it is set before compiling.
    struct Shipment *shipment;
    bool uncompilable; // It is too long, or its pack lacks this plan and there is no compiler. The reference engine
                       // will do.
    Text identity;     // See identity.h.
} Job;

// Never NULL. The recipe outlives the job.
Job *job_create(const Recipe *recipe);
void job_free(Job *job);

// Compiles and loads the user's C. False if it has faults, which are added to the diagnostics.
bool job_load_externals(Job *job);
bool job_plan(Job *job, const Plan *plan, Error *error);
// After job_plan.
bool job_compile(Job *job, Error *error);

// The graph that runs, whose queues a tally counts.
const Program *job_graph(const Job *job);
// Where one of that graph's operators came from.
Origin job_origin(const Job *job, uint32_t node);

// These two come after job_load_externals.
Source *job_open_input(const Job *job, uint32_t input, Error *error);
// From fresh state each time, unless the surroundings have checkpoints to resume from.
bool job_run(const Job *job, const Surroundings *surroundings, Tally *tally, Error *error);

#endif
