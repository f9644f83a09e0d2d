// The stream graph once it has been built and flattened: filters, splitters and joiners, with a channel from each
// output to one input. A node comes after all that feed it, but for the way back of a feedback loop.
#ifndef FRONTEND_STREAMIT_NETWORK_H
#define FRONTEND_STREAMIT_NETWORK_H

#include "frontend/streamit/coder.h"

#define RATE_UNBOUNDED UINT32_MAX
// Items in one firing, and on one channel in a round.
#define ROUND_ITEMS_MAX (1 << 28)

typedef struct Rate {
    uint32_t least, most;
} Rate;

typedef struct Rates {
    Rate push, pop, peek;
} Rates;

static inline bool rate_is_fixed(Rate rate) { return rate.least == rate.most; }

typedef VECTOR(Symbol *) SymbolList;

// A stream as it was added, with its arguments.
typedef struct Instance {
    const Creation *creation;
    const Stream *stream; // NULL for Identity, FileReader and FileWriter.
    const char *name;
    Symbol *scope;
    SymbolList parameters;
    IndexList portals; // Those that it receives from.
    const Type *item;  // Of a built-in stream.
    const char *path;  // Of a file.
} Instance;

// One of an operator's variables starts as a parameter, as a static, or if it is a field as zero. SYMBOL_KNOWN is
// whether any filter sends it messages.
typedef struct Seed {
    SymbolKind kind;
    uint32_t index;
} Seed;

// A sender writes each message to its port for that portal, and a mark at the start and after each firing.
typedef struct Outbox {
    uint32_t portal, port;
    int32_t least_latency;
    Span span;
} Outbox;

// A filter's code, which instances share if they agree on the parameters that shaped it.
typedef struct Blueprint {
    SymbolList parameters;  // Those of the instance that it was made for.
    Definition *definition; // Its first input takes items or turns, and its first output gives items, if it has any.
    VECTOR(Seed) seeds;
    VECTOR(Outbox) outboxes;
    int32_t print_ports[2];     // For init and for the rest; or -1.
    const Function *on_message; // NULL without handlers. A resumable filter's takes permits too, as marks.
} Blueprint;

typedef struct Filter {
    Instance instance; // Its scope holds the fields too.
    const Type *input, *output;
    Rates work, first; // The first firing's are those of any prework.
    // {firing: i64, handler: i32}, and then the arguments of each handler in a record. NULL without handlers.
    const Type *message;
    const Blueprint *blueprint;
} Filter;

// Prework that needs no input is done at start-up, and is not counted among the operator's firings.
static inline bool filter_starts_early(const Filter *filter) {
    return filter->instance.stream->prework && filter->first.peek.most == 0;
}

// Other prework keeps to the rates of work, if so many dummy items before its input make up the difference; else -1.
int64_t streamit_prework_padding(const Filter *filter);

// A node's input or output.
typedef struct End {
    uint32_t node;
    const Type *type;
    Rate rate, first_rate;     // Of pushing or popping.
    uint32_t peek, first_peek; // Of an input: the items that a firing waits for.
    struct End *other;
    ExpressionList enqueued; // Of an input.
    uint32_t queue;          // Of an output, once it is wired.
} End;

typedef VECTOR(End *) EndList;

static inline bool channel_is_fixed(const End *end) {
    return rate_is_fixed(end->rate) && rate_is_fixed(end->first_rate) && rate_is_fixed(end->other->rate) &&
           rate_is_fixed(end->other->first_rate);
}

typedef enum NodeKind {
    NODE_FILTER,
    NODE_IDENTITY,
    NODE_READER,
    NODE_WRITER,
    NODE_DUPLICATE,
    NODE_SPLIT,
    NODE_JOIN
} NodeKind;

typedef struct Node {
    NodeKind kind;
    const char *name;
    Span span;
    EndList inputs, outputs;
    Filter *filter;
    const char *path; // Of a file.
    bool bits;        // Its file holds eight items a byte.
    bool paced;       // Nothing outside a loop feeds it, so it fires only when it is given a turn.
    uint32_t clock;   // One more than the queue of the rows of a file that it is connected with, once wired; else zero.
    uint64_t firings; // In a round.
    uint64_t startup; // Firings before the first round.
} Node;

// A function that never falls: after its table, each `period` steps add `stride`.
typedef struct Staircase {
    VECTOR(int64_t) table;
    int64_t period, stride;
} Staircase;

// The way from one sender to one receiver.
typedef struct Link {
    uint32_t sender, receiver;
    Outbox outbox;
    bool downstream;
    Staircase demand; // How often the upper of the two must fire for so many firings of the lower.
} Link;

struct Network {
    VECTOR(Node) nodes;
    VECTOR(Link) links;
    uint32_t portal_count, depth;
    uint64_t steps; // Of the code that builds the graph.
    Symbol *scope;  // The outermost of that code.
    Table blueprints;
};

typedef struct Routing {
    const Step *step; // NULL if the statement never ran.
    IndexList weights;
} Routing;

typedef struct Enqueued {
    const Expression *value;
    Span span;
} Enqueued;

// What the body of a composite asked for.
typedef struct Composition {
    VECTOR(Instance) children;
    Instance body, loop; // Without a creation if they were left out.
    Routing split, join;
    VECTOR(Enqueued) enqueued;
} Composition;

// compose.c: runs a composite's body.
Composition streamit_compose(Unit *unit, const Instance *instance);
// network.c: builds the network of a void->void stream.
void streamit_network_build(Unit *unit, const Stream *top);
// filter.c: the first finds an instance's types and rates. The second needs all the nodes.
Filter *streamit_filter_create(Unit *unit, const Instance *instance);
void streamit_filter_lower(Unit *unit, Filter *filter);
// schedule.c: finds the links, the round and the start-up, or reports why there are none.
void streamit_network_schedule(Unit *unit);
// wiring.c: adds the operators to the program.
void streamit_network_wire(Unit *unit);

#endif
