// A subtotal is what some of one key's rows amount to: the `group` of an aggregate in event time.
//
// Where panes or sessions merge, their rows may have arrived interleaved. Rows are then numbered, and subtotals merge
// in any order: their folds either do not mind, or keep those numbers, or else wait as samples until the window closes.
#ifndef CODEGEN_SUBTOTALS_H
#define CODEGEN_SUBTOTALS_H

#include "codegen/folds.h"

typedef struct Subtotals {
    Folds folds;
    const Type *key, *type;
    bool numbered;        // The type has `first`, the number of its first row.
    const Type *replayed; // If the type keeps samples: the group that they are folded into. Else NULL.
} Subtotals;

Subtotals subtotals_plan(Module *module, const Aggregate *aggregate);
// A map from key to subtotal, at this place.
Groups subtotals_by_key(const Subtotals *subtotals, const char *place);
// Adds `start`, `end` and `arrivals`, the count of rows so far, to the state.
void subtotals_state_fields(Module *module, FieldList *state);

// Adds `sample` to `group`.
void print_subtotal_add(Body *body, const Subtotals *subtotals);
// Opens a function of (turn, stamp, group, other, shift), for two subtotals.
Body open_absorb(Instance *instance, const Subtotals *subtotals, const char *name);
// Prints such a function, which adds to `group` a copy of `other`, whose rows' numbers are short by `shift`. It may
// leave out the folds that count repeats.
void print_absorb(Instance *instance, const Subtotals *subtotals, const char *name, bool with_repeats);
// A call of one on two places.
const char *c_absorb(const Instance *instance, const char *name, const char *group, const char *other);
// Prints the function `yield`, for the window between the state's `start` and `end`. With `copies`, the row that it
// emits does not point into the entry.
void print_subtotals_yield(Instance *instance, const Subtotals *subtotals, bool copies);
// Makes of an entry of subtotals_by_key, at this place, the argument for `yield`.
const char *print_folding(Body *body, const Subtotals *subtotals, const char *entry);

// Of runtime/event_windows.h.
const Type *bounds_type(Module *module);
// The handlers that call the instance's close(turn, stamp, now), on progress and at the end.
void print_closing_events(Instance *instance);

#endif
