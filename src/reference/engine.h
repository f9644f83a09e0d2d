// A running program: its operators, the items that wait for them, and its variables.
//
// All values lie on one heap. Between two items, once the heap has doubled, those that are still needed move to a new
// one, so memory follows the program's state and not its input.
#ifndef REFERENCE_ENGINE_H
#define REFERENCE_ENGINE_H

#include "il/graph.h"
#include "reference/interpreter.h"
#include "runtime/commit.h"

typedef struct Item {
    ItemKind kind;
    const void *row; // On the heap, and never changed. NULL for punctuation and progress.
    uint64_t origin; // In a lane: the place at the split of the item that it came from.
    int64_t time;    // Of progress; and of an item that waits at an operator by time, its instant.
} Item;

typedef struct Engine Engine;
typedef struct Behaviour Behaviour;
typedef struct Timetable Timetable;

typedef struct Node {
    Engine *engine;
    const Operator *written;
    const Behaviour *behaviour;
    Ring *inboxes;        // For each input, its waiting items.
    void *state;          // The behaviour's own.
    int64_t *progress;    // For each input, the latest time that the operator has been given; at first the least.
    Timetable *timetable; // Of an operator by time.
    // On a cycle that is limited (il/floods.h), for each output: the most rows that its queue may have had in all.
    uint64_t *row_limits;
    size_t held; // Bytes, at the latest collection. A shared variable counts for each user.
} Node;

// What one kind of operator does. Any of these may be NULL; those that give a bool give false on failure.
struct Behaviour {
    void (*prepare)(Node *node);
    bool (*start)(Node *node);
    bool (*clock)(Node *node);
    bool (*take)(Node *node, uint32_t port, Item item);       // Any but progress.
    bool (*progress)(Node *node, uint32_t port, int64_t now); // Only as it rises. The engine then passes it on.
    bool (*take_all)(Node *node); // In place of `take`, for one that empties its inboxes by itself.
    bool (*end)(Node *node);
    void (*relocate)(Node *node); // Moves its state to the heap, which is new.
};

extern const Behaviour behaviour_sink, behaviour_code, behaviour_external, behaviour_aggregate,
    behaviour_relation_aggregate, behaviour_event_aggregate, behaviour_sort, behaviour_join, behaviour_pass,
    behaviour_split_blocks, behaviour_split_keys, behaviour_gather, behaviour_mark;

struct Engine {
    const Program *program;
    const Graph *graph;
    const Surroundings *surroundings;
    Foreign *const *foreigns;
    Tally *tally;

    Interpreter interpreter;
    Arena lasting; // For what lasts as long as the run.
    Arena heap;
    size_t heap_limit; // When it is next collected.
    Node *nodes;       // For each operator.
    void **variables;  // Each is NULL until it has its initial value.
    bool timed;        // Some operator watches the clock.

    void (*observe)(Node *node, uint32_t port, Item item); // If set, it is told of each item that an operator takes.

    Block *block;
    uint32_t tick;       // In the block.
    uint64_t row_number; // Of the tick, in the run, from 0.
    uint64_t origin;     // Of the item in hand.
};

// Call on a thread from thread_start, with the fields above `interpreter` set and the rest zero.
void engine_prepare(Engine *engine);
// Runs the ticks of the block, up to any that ends the run, and fills in what came of them.
void engine_run_block(Engine *engine, Block *block);
// The component's turn in the block's present tick. This and the next two give false on failure, and tell the block.
bool engine_take_turn(Engine *engine, const Component *component);
// Runs a part of the operator's behaviour, unless that is NULL.
bool node_run_step(Node *node, bool (*step)(Node *node));
// Gives the operator the first item of an inbox.
bool node_take_next(Node *node, uint32_t port);
void engine_free(Engine *engine);
// Only between items: it moves every value.
void engine_collect_if_due(Engine *engine);
// Likewise. False if the state has outgrown the run's limit.
bool engine_check_memory(Engine *engine, Error *error);

const Type *node_input_type(const Node *node, uint32_t port);
// Puts an item on an output. The row is on the heap and will not change.
void node_pass(Node *node, uint32_t port, ItemKind kind, const void *row);
// Puts a copy of the row on an output.
void node_emit(Node *node, uint32_t port, ItemKind kind, const void *row);
void node_punctuate(Node *node, uint32_t port);
void node_advance(Node *node, uint32_t port, int64_t time);
// Puts any item on an output.
void node_send(Node *node, uint32_t port, Item item);
// This tick's row is late.
void node_late(Node *node);
// Hands the operator an item of any kind.
bool node_take(Node *node, uint32_t port, Item item);

// by_time.c
Timetable *timetable_create(Node *node);
void timetable_relocate(Node *node);
// Moves the operator's inboxes into its timetable.
void timetable_collect(Node *node);
// The next item that is due, if there is one. With `last`, no more will arrive.
bool timetable_next(Node *node, bool last, uint32_t *port, Item *item);

// A frame for a template's expressions, with the row as its local number `local`.
Frame node_frame(Node *node, Scope scope, uint32_t local, const void *row);

// A line is a ring of items, in lasting memory.
static inline Item *line_at(const Ring *line, uint32_t index) { return ring_at(line, sizeof(Item), index); }
void line_push(Engine *engine, Ring *line, Item item);
Item line_take(Ring *line);
void line_relocate(Engine *engine, Ring *line, const Type *row);

// A copy of the value and all that it points to, on the heap.
void *heap_relocate(Engine *engine, const Type *type, const void *value);

#endif
