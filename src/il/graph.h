// How a program's operators are connected, and the order in which they take their turns in a tick.
#ifndef IL_GRAPH_H
#define IL_GRAPH_H

#include "il/program.h"

#define NO_OPERATOR UINT32_MAX

typedef struct Reader {
    uint32_t node, port;
} Reader;

typedef struct Wiring {
    uint32_t writer;        // Or NO_OPERATOR, in a program that the verifier would refuse.
    VECTOR(Reader) readers; // By operator, then port.
} Wiring;

// Operators that reach one another through queues or shared variables, or else one operator by itself.
typedef struct Component {
    IndexList members; // In the program's order.
    bool cyclic;       // Several members, or one that reads its own output.
    bool early;        // Its input ends when the inputs that are `first` have ended, before the others begin.
} Component;

// A *lock class*: the variables, none of them constant, that exactly these two or more operators use. Operators that
// hold one lock lie in one component, and a component runs on one thread at a time, so nothing ever waits for a lock.
typedef struct Lock {
    IndexList variables, holders; // In the program's order.
} Lock;

typedef struct Graph {
    const Program *program;
    Wiring *queues;
    // Each after all that feed it; among those that could come next, the one whose first member is first in the
    // program.
    VECTOR(Component) components;
    uint32_t *component_of; // For each operator.
    // For each variable: no operator writes it and its value is repeatable, so its readers need not act together.
    bool *constant;
    VECTOR(Lock) locks;    // By first variable.
    IndexList *locks_held; // For each operator.
    // For each operator, whether it is a *lookup*: a join of rows that it does not keep with a table that is complete
    // before they come, and that they do not change. Only its first input then needs any order.
    bool *lookups;
    IndexList order; // Every operator, component by component.
} Graph;

// Lives in the program's arena, and is out of date once operators or queues are added.
const Graph *graph_create(const Program *program);

// For each queue of a verified program, whether a retraction can travel on it. Lives in the program's arena.
const bool *graph_retractable(const Graph *graph);

// The source whose rows the queue carries, with nothing but a split and merge of replicas between; or NULL.
const Operator *graph_source_of(const Graph *graph, uint32_t queue);

// Whether the pool moves whole batches for it, so that it has no code.
static inline bool operator_moves_batches(const Operator *node) {
    return node->kind == OPERATOR_SPLIT_BLOCKS || node->kind == OPERATOR_GATHER;
}

static inline bool graph_reads_source(const Graph *graph, const Operator *node) {
    return node->inputs.count == 1 && graph_source_of(graph, node->inputs.items[0]);
}

// The aggregate that finishes the work of a `partial`, in a verified program.
const Operator *graph_final_aggregate(const Graph *graph, const Operator *partial);

#endif
