// The space of plans is never listed. It is known only by the moves that lead from one plan to those near it, of which
// there are a few for each block and each knob, whatever the depth.
#ifndef TUNE_MOVES_H
#define TUNE_MOVES_H

#include "tune/candidate.h"

typedef enum MoveKind {
    MOVE_WIDTHS,
    MOVE_SIZES, // Of blocks, or of the pool.
    // What these two gain depends most on the data.
    MOVE_STATE,  // Divides an aggregate, a join or a sort among replicas, or makes it one again.
    MOVE_CHOICE, // A knob or a switch.
    MOVE_HINT,   // A whole plan, from the history or a profile.
} MoveKind;

typedef struct Move {
    MoveKind kind;
    const char *name; // The same for the same change to any plan; NULL if there is nothing to learn from it.
    Plan plan;
    double promise;       // A guess at the chance that it pays.
    Candidate *candidate; // Once it has been entered.
} Move;

typedef VECTOR(Move) MoveList;

typedef struct Space {
    Arena *arena;
    uint32_t depth, processors;
    const Profile *profile; // Of the default plan, or NULL. Operators that took more time get more attention.
} Space;

// Each of these appends to `moves`.
void moves_from(const Space *space, const Outline *from, MoveList *moves);
// The other options of the knobs that `from` has and `other` lacks: a change may pay only together with one of them.
void moves_on_new_knobs(const Space *space, const Outline *from, const Outline *other, MoveList *moves);
// Several changes at once, by chance, to get off a plan that no single move improves.
void moves_by_chance(const Space *space, const Outline *from, uint32_t count, uint64_t *seed, MoveList *moves);

// Two that were moves from `origin`, as one: `kept`, with the changes of `added` wherever it made none itself. Only the
// plan and the widths are brought up to date.
Outline outline_merged(Arena *arena, const Outline *origin, const Outline *kept, const Outline *added);

// The move's plan without what its change may have made unfit: the variant for a choice, and else the choices.
Plan move_loosened(const Move *move);

#endif
