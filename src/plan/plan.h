// A plan holds every choice that affects only speed. Any plan gives the same output.
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/profile.h"
#include "support/buffer.h"
#include "support/error.h"
#include "support/vector.h"

// No operator has more replicas, and no pool more threads.
#define WIDTH_MAX 1024
// Larger batches and blocks would gain nothing, so a plan that asks for more gets these.
#define BATCH_ROWS_MAX ((size_t)1 << 30)
#define BLOCK_BYTES_MAX ((size_t)64 << 20)

typedef enum Optimisation {
    OPTIMISATION_REORDERING,
    OPTIMISATION_REDUNDANCY,
    OPTIMISATION_SEPARATION,
    OPTIMISATION_FUSION,
    OPTIMISATION_FISSION,
    OPTIMISATION_LOAD_BALANCING,
    OPTIMISATION_PLACEMENT,
    OPTIMISATION_STATE_SHARING,
    OPTIMISATION_BATCHING,
    OPTIMISATION_ALGORITHM_SELECTION,
    OPTIMISATION_COUNT,
    // This changes the output, so it is no part of a plan and has no switch. It is here for the remarks.
    OPTIMISATION_LOAD_SHEDDING = OPTIMISATION_COUNT
} Optimisation;

// As --disable spells it.
const char *optimisation_name(Optimisation optimisation);

// A choice about one operator, such as window@3=panes. The number is the operator's in the program as lowered. Neither
// text has a blank or an equals sign.
typedef struct Choice {
    const char *key, *value;
} Choice;

// The processes among which a run is shared out.
typedef struct Hosts {
    uint32_t rank_count;
    const char *const *names; // For each rank; NULL if all are on this machine.
    uint32_t processors;      // The most that one rank has to itself.
    const char *profile;      // What the hosts are, for the history; NULL until they have been asked.
} Hosts;

// All zeros is the default plan, whose choices are made for the program and the machine at hand.
typedef struct Plan {
    const char *variant; // A label, which fixes the widths.
    uint32_t threads;
    size_t batch_rows; // At most this many rows of an input in a block.
    size_t block_bytes;
    bool disabled[OPTIMISATION_COUNT];
    bool fast_math; // Floating point may be re-associated. This is the one choice that can change the output.
    // Copies of a plan share these, so only plan_choose changes them. One that does not arise is passed over.
    const Choice *choices;
    uint32_t choice_count;
    const Profile *profile; // Guides the choices that are left open. It may be NULL, and is not saved.
    const Hosts *hosts;     // NULL for one process. It is not saved either. With it, `threads` are those of each rank.
    // Of a resumed run: what was `disabled` when the graph was first rewritten, and so must be again. Else NULL.
    const bool *rewrites_disabled;
} Plan;

static inline uint32_t plan_ranks(const Plan *plan) { return plan->hosts ? plan->hosts->rank_count : 1; }

// Over all ranks.
static inline uint32_t plan_all_threads(const Plan *plan) {
    return plan->threads * plan_ranks(plan) < WIDTH_MAX ? plan->threads * plan_ranks(plan) : WIDTH_MAX;
}

// NULL if the plan leaves it open.
const char *plan_choice(const Plan *plan, const char *key);
// Keeps the choices in the order of their keys, so that equal plans print alike. The texts outlive the plan.
void plan_choose(Arena *arena, Plan *plan, const char *key, const char *value);

// The graph as written (-O0): everything but batching is off.
Plan plan_as_written(void);

// Takes over each choice that `overrides` makes, within the limits, and switches off what that switches off.
void plan_override(Arena *arena, Plan *plan, const Plan *overrides);
// Switches off each optimisation in a list such as "fusion,fission".
bool plan_disable(Plan *plan, const char *names, Error *error);

// One line, such as "variant=2SCSV_2F_AG_SI block-bytes=65536 disable=fusion", as @Plan holds it.
void plan_print(const Plan *plan, Buffer *out);
bool plan_parse(Arena *arena, const char *line, Plan *plan, Error *error);

// Adds the plan's choices to a JSON object, under the names that the plan file has for them.
struct json_t;
void plan_put_json(const Plan *plan, struct json_t *document);

// The plan file: versioned JSON.
bool plan_save(const Plan *plan, const char *path, Error *error);
bool plan_load(Arena *arena, const char *path, Plan *plan, Error *error);

#endif
