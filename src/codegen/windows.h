// What the templates' code has in common. Each keeps its rows, or what it needs of them, in a map from key to
// *group*. In their functions `key`, `entry` and `group` are the key in hand, its map entry, and that entry's value.
#ifndef CODEGEN_WINDOWS_H
#define CODEGEN_WINDOWS_H

#include "codegen/instance.h"

typedef struct Groups {
    const Type *type;  // The map's.
    const char *place; // In `state`.
    const char *index; // The address of their direct array (runtime/direct_index.h), or NULL.
} Groups;

// Adds the map to the fields of the state, under `name`.
Groups groups_declare(Module *module, FieldList *state, const char *name, ExpressionList keys, const Type *group);
// Gives the groups a direct array, if that was chosen for the instance. It is no part of the instance's own state.
Groups groups_indexed(Instance *instance, Groups groups);
// ", Entry *entry", for open_function.
const char *entry_parameter(Module *module, Groups groups);
// Declares `group` from `entry`.
void print_group(Body *body, Groups groups);
// Declares `entry` for a key, or NULL.
void print_find(Body *body, Groups groups, const char *key);
// Declares `entry` and `group` for `key`, adding them if need be.
void print_find_or_add(Body *body, Groups groups);
// Likewise for the key of `other`, which points to an entry of a map with such keys.
void print_find_or_add_like(Body *body, Groups groups, const char *other);
// After print_find of `key`: adds the entry if there is none, and declares `group`.
void print_add_if_missing(Body *body, Groups groups);
// Opens a loop with `entry` and `group` as each in turn; the caller closes the brace.
void print_each_group(Body *body, Groups groups);

// Prints the instance's function `expect0` or the like, for the rows of one input, if its keys are simple enough.
// `further` is a call that fetches what `entry` leads to, or NULL.
void print_expectation(Instance *instance, uint32_t port, Groups groups, Scope scope, ExpressionList keys,
                       const char *further);

// Likewise where the rows are summaries.
void print_summary_expectation(Instance *instance, Groups groups);

// Opens the row function of a template: binds the row to its local and declares `key`.
Body open_keyed_row(Instance *instance, uint32_t port, Scope scope, ExpressionList keys);
// What a window remembers of a row in order to evict or fire by this policy: its measure or the clock. Else NULL.
const Type *measure_type(const Policy *policy);
// Declares that as `name`, if there is any.
void print_measure(Body *body, const Policy *policy, const char *name);
// Whether `newer` is further from `older` than the policy allows.
const char *c_exceeds(Body *body, const Policy *policy, const char *newer, const char *older);
const char *c_ring_item(Module *module, const Type *item, const char *ring, const char *index);
// Prints the storing of a value as the ring's last item.
void print_ring_push(Body *body, const Type *item, const char *ring, const char *value);
// Likewise for a list in the state, of this type.
void print_list_push(Body *body, const Type *type, const char *list, const char *value);

// Puts things in order of arrival. Between these two, code appends up to `limit` of them as `arrivals[count++]`;
// then each item goes to the instance's function `visit`.
void print_arrivals_start(Body *body, const char *limit);
void print_arrivals_visit(Body *body, const char *visit);

// The order in which rows entered a window that several keys share, so that the oldest can be found.
typedef struct Line {
    const Type *item; // {key, measure}
    const char *place;
} Line;

Line line_declare(Module *module, FieldList *state, const char *name, ExpressionList keys, const Policy *policy);
// Adds `key` and, if the policy has one, `measure`.
void print_line_push(Body *body, Line line);
// Declares `entry` and `group` for the oldest row, and takes it off the line.
void print_line_pop(Body *body, Line line, Groups groups);
// Whether the oldest of the rows in a ring must leave before a row with `measure` enters.
const char *c_must_evict(Body *body, const Policy *size, const Type *item, const char *ring);

// A template with tumbling windows. Its group has the fields of tumbling_fields, and its function
// yield(turn, stamp, entry) emits what a firing makes of one group.
typedef struct Tumbling {
    Instance *instance;
    Scope scope;
    Window window;
    ExpressionList keys;
    Groups groups;
    bool summaries; // The rows are entries of a map like `groups`.
    // Print what evaluates the rest of the row, and what adds that to `group` and its count.
    void (*evaluate)(Body *body, void *data);
    void (*add)(Body *body, void *data);
    void *data;
} Tumbling;

void tumbling_fields(Module *module, const Window *window, FieldList *fields);
// Sets the instance's state, and `groups`.
void tumbling_declare(Tumbling *tumbling, const Type *group);
// Also prints flush(turn, stamp), which yields and forgets every group.
void print_tumbling(const Tumbling *tumbling);
// The two halves of the test of when a tumbling window fires: `fire` runs before or after a row enters the window
// whose count and oldest measure are in `holder`.
void print_fire_before(Body *body, const Policy *policy, const char *holder, const char *fire);
void print_fire_after(Body *body, const Policy *policy, const char *holder, const char *fire);
// The handlers that run `fire` on punctuation or by the clock. The state needs the field `periods`.
void print_fire_on_events(Instance *instance, const Policy *policy, const char *fire);

#endif
