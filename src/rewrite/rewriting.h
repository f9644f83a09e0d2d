// The graph while the passes before fission change it. Every operator keeps the number that it has in the program as
// lowered, so remarks, knobs and profiles need no translation: one that is removed leaves a stump, which reads nothing
// and which nothing reads, and one that is added goes after them all. Fission then drops the stumps.
#ifndef REWRITE_REWRITING_H
#define REWRITE_REWRITING_H

#include "il/table.h"
#include "rewrite/optimise.h"

// What an operator of the rewritten graph is to the program as lowered. All three operators are of that program.
typedef struct Role {
    uint32_t node, part; // As in Origin.
    bool removed;
    uint32_t before; // An added operator takes its turn just ahead of this one,
    uint32_t peer;   // and has as many replicas as this one, if it can.
} Role;

typedef struct Rewriting {
    Optimised *optimised;
    Program *program;     // Its lists are its own, but not the lists inside its operators.
    const Graph *graph;   // As of the latest rewriting_refresh.
    VECTOR(Role) roles;   // For each operator.
    bool changed;         // Since the driver last verified it. A pass that edits the program by hand sets this.
    Table defined;        // The names of the definitions.
    struct Sieve *sieves; // See guards.h.
    uint32_t sieve_count;
} Rewriting;

Rewriting rewriting_start(Optimised *optimised);
// Brings `graph` up to date. The driver does so after each pass.
void rewriting_refresh(Rewriting *rewriting);

static inline Operator *rewriting_operator(const Rewriting *rewriting, uint32_t node) {
    return &rewriting->program->operators.items[node];
}

// As remarks name it.
const char *rewriting_name(const Rewriting *rewriting, uint32_t node);
// Whether it has an annotation that would be lost with it.
bool rewriting_is_pinned(const Rewriting *rewriting, uint32_t node);
static inline bool graph_is_cyclic(const Graph *graph, uint32_t node) {
    return graph->components.items[graph->component_of[node]].cyclic;
}
// The handler of a step (analysis/steps.h) that filters may leave or enter, or NULL.
const Function *rewriting_step(const Rewriting *rewriting, uint32_t node);
// Visits each handler for rows that has room for more nesting.
void rewriting_each_handler(Rewriting *rewriting,
                            void (*visit)(Rewriting *rewriting, Reader reader, const Function *handler));
void rewriting_set_handler(Rewriting *rewriting, Reader reader, const Function *handler);

// Declares a copy of the definition, under a name that is free.
const Definition *rewriting_define(Rewriting *rewriting, Definition definition);
// Gives the operator the name of `role.node`, and returns its number.
uint32_t rewriting_add(Rewriting *rewriting, Operator node, Role role);
// Makes one input read another queue.
void rewriting_connect(Rewriting *rewriting, Reader reader, uint32_t queue);
// Makes all that read `from` read `to`.
void rewriting_redirect(Rewriting *rewriting, uint32_t from, uint32_t to);
// Nothing may read its outputs any more.
void rewriting_remove(Rewriting *rewriting, uint32_t node);

// The annotations with a @Name in front, unless they have one.
AnnotationList annotations_named(Arena *arena, AnnotationList annotations, const char *name, Span span);

#endif
