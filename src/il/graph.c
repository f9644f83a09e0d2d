// Components are found by Kosaraju's two searches and ordered by Kahn's method with a heap. Nothing recurses, so the
// longest chain of operators costs no stack.
#include "il/graph.h"

#include "il/erratic.h"

#include <assert.h>
#include <string.h>

typedef struct Search {
    Arena scratch;
    uint32_t count;
    IndexList *forward, *backward; // For each operator, those that it reaches in one step, and those that reach it.
    uint32_t *leader;              // For each operator, one member of its component.
} Search;

static void wire_queues(Graph *graph) {
    const Program *program = graph->program;
    graph->queues = ARENA_ARRAY(program->arena, Wiring, program->queues.count);
    for (uint32_t i = 0; i < program->queues.count; i++) graph->queues[i].writer = NO_OPERATOR;
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *node = &program->operators.items[i];
        FOR_EACH(queue, node->outputs) graph->queues[*queue].writer = i;
        for (uint32_t port = 0; port < node->inputs.count; port++)
            VECTOR_PUSH(program->arena, &graph->queues[node->inputs.items[port]].readers, (Reader){i, port});
    }
}

static void find_constants(Search *search, Graph *graph) {
    const Program *program = graph->program;
    graph->constant = ARENA_ARRAY(program->arena, bool, program->variables.count);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        const Expression *initial = program->variables.items[i].initial;
        graph->constant[i] = !initial || !expression_is_erratic(&search->scratch, initial);
    }
    FOR_EACH(node, program->operators) {
        for (uint32_t i = 0; i < node->variables.count; i++)
            graph->constant[node->variables.items[i]] &= !node->definition->variables.items[i].written;
    }
}

static Lock *lock_of_holders(Graph *graph, IndexList holders) {
    FOR_EACH(index, graph->locks_held[holders.items[0]]) {
        Lock *lock = &graph->locks.items[*index];
        if (lock->holders.count == holders.count &&
            memcmp(lock->holders.items, holders.items, holders.count * sizeof *holders.items) == 0)
            return lock;
    }
    Arena *arena = graph->program->arena;
    Lock lock = {0};
    FOR_EACH(holder, holders) {
        VECTOR_PUSH(arena, &lock.holders, *holder);
        VECTOR_PUSH(arena, &graph->locks_held[*holder], graph->locks.count);
    }
    VECTOR_PUSH(arena, &graph->locks, lock);
    return &graph->locks.items[graph->locks.count - 1];
}

static void find_locks(Search *search, Graph *graph) {
    const Program *program = graph->program;
    IndexList *users = ARENA_ARRAY(&search->scratch, IndexList, program->variables.count);
    for (uint32_t i = 0; i < search->count; i++)
        FOR_EACH(variable, program->operators.items[i].variables) VECTOR_PUSH(&search->scratch, &users[*variable], i);
    graph->locks_held = ARENA_ARRAY(program->arena, IndexList, search->count);
    for (uint32_t i = 0; i < program->variables.count; i++) {
        if (users[i].count < 2 || graph->constant[i]) continue;
        Lock *lock = lock_of_holders(graph, users[i]);
        VECTOR_PUSH(program->arena, &lock->variables, i);
    }
}

static void add_edge(Search *search, uint32_t from, uint32_t to) {
    VECTOR_PUSH(&search->scratch, &search->forward[from], to);
    VECTOR_PUSH(&search->scratch, &search->backward[to], from);
}

static void add_edges(Search *search, const Graph *graph) {
    const Program *program = graph->program;
    search->forward = ARENA_ARRAY(&search->scratch, IndexList, search->count);
    search->backward = ARENA_ARRAY(&search->scratch, IndexList, search->count);
    for (uint32_t i = 0; i < search->count; i++)
        FOR_EACH(queue, program->operators.items[i].inputs)
            if (graph->queues[*queue].writer != NO_OPERATOR) add_edge(search, graph->queues[*queue].writer, i);
    // A ring through a lock's holders makes them one component.
    FOR_EACH(lock, graph->locks)
        for (uint32_t i = 0; i < lock->holders.count; i++)
            add_edge(search, lock->holders.items[i], lock->holders.items[(i + 1) % lock->holders.count]);
}

// The operators in the order in which a depth-first search is done with them.
static IndexList finishing_order(Search *search) {
    IndexList finished = {0}, path = {0};
    uint32_t *edges_taken = ARENA_ARRAY(&search->scratch, uint32_t, search->count);
    bool *seen = ARENA_ARRAY(&search->scratch, bool, search->count);
    for (uint32_t root = 0; root < search->count; root++) {
        if (!seen[root]) VECTOR_PUSH(&search->scratch, &path, root);
        while (path.count) {
            uint32_t node = path.items[path.count - 1];
            seen[node] = true;
            if (edges_taken[node] == search->forward[node].count) {
                VECTOR_PUSH(&search->scratch, &finished, node);
                path.count--;
                continue;
            }
            uint32_t next = search->forward[node].items[edges_taken[node]++];
            if (!seen[next]) VECTOR_PUSH(&search->scratch, &path, next);
        }
    }
    return finished;
}

static void find_leaders(Search *search) {
    IndexList finished = finishing_order(search), waiting = {0};
    search->leader = ARENA_ARRAY(&search->scratch, uint32_t, search->count);
    for (uint32_t i = 0; i < search->count; i++) search->leader[i] = NO_OPERATOR;
    while (finished.count) {
        uint32_t root = finished.items[--finished.count];
        VECTOR_PUSH(&search->scratch, &waiting, root);
        while (waiting.count) {
            uint32_t node = waiting.items[--waiting.count];
            if (search->leader[node] != NO_OPERATOR) continue;
            search->leader[node] = root;
            FOR_EACH(feeder, search->backward[node]) VECTOR_PUSH(&search->scratch, &waiting, *feeder);
        }
    }
}

static void heap_push(Arena *arena, IndexList *heap, uint32_t value) {
    VECTOR_PUSH(arena, heap, value);
    uint32_t at = heap->count - 1;
    for (; at > 0 && heap->items[(at - 1) / 2] > value; at = (at - 1) / 2) heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = value;
}

static uint32_t heap_take_least(IndexList *heap) {
    uint32_t least = heap->items[0], moved = heap->items[--heap->count], at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->count && heap->items[child + 1] < heap->items[child]) child++;
        if (heap->items[child] >= moved) break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = moved;
    return least;
}

static void add_component(Graph *graph, Component component) {
    Arena *arena = graph->program->arena;
    FOR_EACH(member, component.members) {
        graph->component_of[*member] = graph->components.count;
        VECTOR_PUSH(arena, &graph->order, *member);
    }
    VECTOR_PUSH(arena, &graph->components, component);
}

static void order_components(Search *search, Graph *graph) {
    // Both are indexed by leader.
    Component *components = ARENA_ARRAY(&search->scratch, Component, search->count);
    uint32_t *feeders_left = ARENA_ARRAY(&search->scratch, uint32_t, search->count);
    for (uint32_t i = 0; i < search->count; i++) {
        uint32_t leader = search->leader[i];
        VECTOR_PUSH(graph->program->arena, &components[leader].members, i);
        FOR_EACH(feeder, search->backward[i]) {
            components[leader].cyclic |= search->leader[*feeder] == leader;
            feeders_left[leader] += search->leader[*feeder] != leader;
        }
    }
    IndexList ready = {0}; // First members.
    for (uint32_t i = 0; i < search->count; i++)
        if (components[i].members.count && !feeders_left[i])
            heap_push(&search->scratch, &ready, components[i].members.items[0]);
    while (ready.count) {
        uint32_t leader = search->leader[heap_take_least(&ready)];
        add_component(graph, components[leader]);
        FOR_EACH(member, components[leader].members) {
            FOR_EACH(reader, search->forward[*member]) {
                uint32_t fed = search->leader[*reader];
                if (fed != leader && --feeders_left[fed] == 0)
                    heap_push(&search->scratch, &ready, components[fed].members.items[0]);
            }
        }
    }
}

static bool can_end_early(const Graph *graph, uint32_t index) {
    const Program *program = graph->program;
    const Operator *node = &program->operators.items[index];
    if (node->kind == OPERATOR_SOURCE) return program->inputs.items[node->endpoint].settings.first;
    FOR_EACH(queue, node->inputs) {
        uint32_t writer = graph->queues[*queue].writer;
        if (writer != NO_OPERATOR && !graph->components.items[graph->component_of[writer]].early) return false;
    }
    return !operator_watches_clock(node);
}

static void find_early_components(Graph *graph) {
    bool has_first = false;
    FOR_EACH(input, graph->program->inputs) has_first |= input->settings.first;
    FOR_EACH(component, graph->components) {
        component->early = has_first;
        FOR_EACH(member, component->members) component->early = component->early && can_end_early(graph, *member);
    }
}

static bool looks_up(const Graph *graph, const Operator *node, const bool *follows_tables) {
    if (node->kind != OPERATOR_JOIN || node->by_time || node->inputs.count != 2) return false;
    const JoinSide *sides = node->join->sides;
    uint32_t stream = graph->queues[node->inputs.items[0]].writer, table = graph->queues[node->inputs.items[1]].writer;
    return join_side_keeps_nothing(&sides[0]) && sides[1].window.size.kind == POLICY_ALL &&
           !join_side_speaks(&sides[1]) && stream != NO_OPERATOR && follows_tables[stream] && table != NO_OPERATOR &&
           graph->components.items[graph->component_of[table]].early;
}

// Whether the operator is silent until the early ones have ended.
static bool waits_for_tables(const Graph *graph, const Operator *node, const bool *follows_tables) {
    if (node->kind == OPERATOR_SOURCE) return !graph->program->inputs.items[node->endpoint].settings.first;
    FOR_EACH(queue, node->inputs) {
        uint32_t writer = graph->queues[*queue].writer;
        if (writer == NO_OPERATOR || !follows_tables[writer]) return false;
    }
    bool starts = node->kind == OPERATOR_CODE && node->definition->on_start && definition_has_state(node->definition);
    return node->inputs.count && !starts && node->kind != OPERATOR_EXTERNAL && !operator_watches_clock(node);
}

static void find_lookups(Graph *graph, Arena *scratch) {
    const Program *program = graph->program;
    bool *follows_tables = ARENA_ARRAY(scratch, bool, program->operators.count);
    graph->lookups = ARENA_ARRAY(program->arena, bool, program->operators.count);
    FOR_EACH(component, graph->components) {
        if (component->cyclic) continue;
        uint32_t index = component->members.items[0];
        const Operator *node = &program->operators.items[index];
        graph->lookups[index] = looks_up(graph, node, follows_tables);
        follows_tables[index] = graph->lookups[index] || waits_for_tables(graph, node, follows_tables);
    }
}

const Graph *graph_create(const Program *program) {
    Graph *graph = ARENA_NEW(program->arena, Graph);
    graph->program = program;
    graph->component_of = ARENA_ARRAY(program->arena, uint32_t, program->operators.count);
    wire_queues(graph);
    Search search = {.count = program->operators.count};
    find_constants(&search, graph);
    find_locks(&search, graph);
    add_edges(&search, graph);
    find_leaders(&search);
    order_components(&search, graph);
    find_early_components(graph);
    find_lookups(graph, &search.scratch);
    arena_free(&search.scratch);
    return graph;
}

static const Operator *only_reader(const Graph *graph, const Operator *node) {
    const Wiring *wiring = &graph->queues[node->outputs.items[0]];
    assert(wiring->readers.count == 1);
    return &graph->program->operators.items[wiring->readers.items[0].node];
}

const Operator *graph_final_aggregate(const Graph *graph, const Operator *partial) {
    return only_reader(graph, only_reader(graph, partial));
}

const Operator *graph_source_of(const Graph *graph, uint32_t queue) {
    const Operator *operators = graph->program->operators.items, *writer = &operators[graph->queues[queue].writer];
    if (writer->kind == OPERATOR_SPLIT_BLOCKS || writer->kind == OPERATOR_SPLIT_KEYS)
        writer = &operators[graph->queues[writer->inputs.items[0]].writer];
    if (writer->kind == OPERATOR_GATHER) writer = &operators[graph->queues[writer->inputs.items[0]].writer];
    return writer->kind == OPERATOR_SOURCE ? writer : NULL;
}
