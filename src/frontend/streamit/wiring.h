// What turns the network into River's graph.
#ifndef FRONTEND_STREAMIT_WIRING_H
#define FRONTEND_STREAMIT_WIRING_H

#include "frontend/streamit/network.h"

typedef struct Wiring {
    Unit *unit;
    Builder builder; // With the span of the node in hand.
    Table queue_names, variable_names, operator_names, endpoint_names, definitions;
    uint32_t clock;       // The queue whose rows pace the sources.
    uint64_t clock_round; // Its rows in a round.
    uint64_t lead;        // Each file's rows before the first round.
    IndexList *outputs;   // Each node's queues.
    IndexList printed[2]; // By init, and later.
} Wiring;

#define QUEUES(...) ((IndexList){.items = (uint32_t[]){__VA_ARGS__}, .count = COUNT_OF(((uint32_t[]){__VA_ARGS__}))})

// ---- parts.c. Each name is made unique.
const char *streamit_unique_name(Table *taken, const char *name);
uint32_t streamit_wire_queue(Wiring *wiring, const char *name, const Type *type);
static inline const Type *queue_type(const Wiring *wiring, uint32_t queue) {
    return wiring->unit->program->queues.items[queue].type;
}
// Copies the lists. The operator's variables start as `initials` say, or as zero where that or its item is NULL.
void streamit_wire_operator(Wiring *wiring, const char *name, Operator node, const Expression *const *initials);
void streamit_wire_code(Wiring *wiring, const char *name, const Definition *definition, IndexList inputs,
                        IndexList outputs, const Expression *const *initials);
// Puts @Unwatched on the latest operator: the front-end answers for its cycles.
void streamit_leave_unwatched(Wiring *wiring);
// An operator of library.river, or of `text` if that is set, with these types as `In` and `Out`.
const Definition *streamit_define(Wiring *wiring, const char *name, const char *text, const Type *in, const Type *out);
// A queue with `push` empty rows for every `pop` rows of `from`, after `first` at the start.
uint32_t streamit_wire_pace(Wiring *wiring, const char *name, uint32_t from, uint64_t pop, uint64_t push,
                            uint64_t first);
const Definition *streamit_define_router(Wiring *wiring, const Node *node);
// One queue with the rows of all.
uint32_t streamit_wire_merge(Wiring *wiring, const char *name, IndexList queues);
// Adds one of the front-end's own making to the program, unless it is there.
void streamit_declare_definition(Wiring *wiring, Definition *definition, const char *name);

// ---- links.c
bool streamit_is_receiver(const Network *network, uint32_t node);
// Adds to the node's inputs, and gives the definition that takes them.
Definition *streamit_wire_receiver(Wiring *wiring, uint32_t node, IndexList *inputs);

// ---- endpoints.c
// Adds the inputs, and with them the clock.
void streamit_wire_inputs(Wiring *wiring);
void streamit_wire_writer(Wiring *wiring, const Node *node, uint32_t items);
// After all the nodes.
void streamit_wire_printing(Wiring *wiring);

#endif
