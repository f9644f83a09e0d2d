#include "analysis/cycles.h"

enum { TRIAL_VISITS_MAX = 1 << 20 };

// As many rows as anyone could want. Times a rate, it still fits in 64 bits.
#define PLENTY ((uint64_t)1 << 31)

static void note_sending(const Statement *statement, void *sends) {
    *(bool *)sends |= statement->kind >= STATEMENT_EMIT;
}

// Whether it is silent for as long as no item reaches it.
static bool only_reacts(const Operator *node) {
    if (annotation_find(node->annotations, "Unwatched")) return false;
    if (node->kind != OPERATOR_CODE) return node->kind == OPERATOR_MERGE || node->kind == OPERATOR_MERGE_ANY;
    bool sends = node->definition->on_clock != NULL;
    if (node->definition->on_end) statements_walk(node->definition->on_end->body, note_sending, NULL, &sends);
    return !sends;
}

static Wait wait_at(const Operator *node, uint32_t port) {
    const Port *input = node->kind == OPERATOR_CODE ? &node->definition->inputs.items[port] : &(Port){0};
    return (Wait){.queue = node->inputs.items[port], .peek = input->peek, .pop = input->pop, .timed = input->timed};
}

// A handler on an input that is fed from outside could always set the cycle going again.
static bool could_wait(const Graph *graph, const Operator *node, const bool *inside) {
    bool has_rates = false, waits = false;
    for (uint32_t port = 0; port < node->inputs.count; port++) {
        Wait wait = wait_at(node, port);
        bool fed_inside = inside[graph->queues[wait.queue].writer];
        const Port *input = wait.peek || wait.timed ? &node->definition->inputs.items[port] : NULL;
        if (input && (input->on_punctuation || input->on_progress)) return false;
        if (!input && !fed_inside) return false;
        has_rates |= wait.peek > 0;
        waits |= wait.peek && fed_inside;
    }
    return waits || !has_rates;
}

// The rows that the statements send to the port unless they jump; PLENTY if that depends on values.
static uint64_t rows_sent(StatementList statements, uint32_t port, bool *jumps) {
    uint64_t rows = 0;
    FOR_EACH(each, statements) {
        const Statement *statement = *each;
        uint64_t inner = rows_sent(statement->body, port, jumps) + rows_sent(statement->otherwise, port, jumps);
        bool counted = statement->kind == STATEMENT_FOR && statement->value->type->kind == TYPE_ARRAY;
        *jumps |= statement->kind >= STATEMENT_BREAK && statement->kind <= STATEMENT_RETURN;
        if (inner && !counted) return PLENTY;
        rows += counted ? inner * statement->value->type->count
                        : (statement->kind == STATEMENT_EMIT || statement->kind == STATEMENT_INSERT) &&
                              statement->port == port;
    }
    return rows < PLENTY ? rows : PLENTY;
}

// What a queue inside the knot carries: so many rows at the start, and so many for each firing of its writer.
typedef struct Supply {
    uint64_t start, push;
} Supply;

// False if the writer's rates do not say.
static bool find_supply(const Graph *graph, uint32_t queue, Supply *supply) {
    const Operator *writer = &graph->program->operators.items[graph->queues[queue].writer];
    if (writer->kind != OPERATOR_CODE) return false;
    FOR_EACH(input, writer->definition->inputs)
        if (!input->peek) return false;
    uint32_t port = 0;
    while (writer->outputs.items[port] != queue) port++;
    const Function *on_start = writer->definition->on_start;
    bool jumps = false;
    *supply =
        (Supply){on_start ? rows_sent(on_start->body, port, &jumps) : 0, writer->definition->outputs.items[port].push};
    return supply->push && supply->start < PLENTY && !(jumps && supply->start);
}

static uint64_t firings_allowed(const Wait *wait, Supply supply, const uint64_t *fired) {
    if (wait->writer < 0 || fired[wait->writer] == PLENTY) return PLENTY;
    uint64_t rows = supply.start + fired[wait->writer] * supply.push;
    return rows < wait->peek ? 0 : wait->pop ? (rows - wait->peek) / wait->pop + 1 : PLENTY;
}

typedef enum Fate { FATE_UNKNOWN, FATE_LIVES, FATE_STOPS } Fate;

// Fires the members on counts alone, with no end to the rows from outside. One that fires in the later half of a long
// trial is taken to go on for ever.
static Fate fate_by_rates(const Graph *graph, const Knot *knot) {
    Arena *arena = graph->program->arena;
    Supply *supplies = ARENA_ARRAY(arena, Supply, knot->waits.count);
    FOR_EACH(wait, knot->waits)
        if (wait->writer >= 0 && !find_supply(graph, wait->queue, &supplies[wait - knot->waits.items]))
            return FATE_UNKNOWN;
    uint64_t *fired = ARENA_ARRAY(arena, uint64_t, knot->members.count);
    uint32_t *latest = ARENA_ARRAY(arena, uint32_t, knot->members.count);
    uint32_t passes = 16 + TRIAL_VISITS_MAX / (knot->waits.count + 64);
    for (uint32_t pass = 1; pass <= passes; pass++) {
        for (uint32_t at = 0; at < knot->waits.count;) {
            uint32_t member = knot->waits.items[at].reader;
            uint64_t least = PLENTY;
            for (; at < knot->waits.count && knot->waits.items[at].reader == member; at++) {
                uint64_t allowed = firings_allowed(&knot->waits.items[at], supplies[at], fired);
                if (allowed < least) least = allowed;
            }
            if (least > fired[member] || least == PLENTY) latest[member] = pass;
            fired[member] = least;
        }
    }
    for (uint32_t member = 0; member < knot->members.count; member++)
        if (latest[member] <= passes / 2) return FATE_STOPS;
    return FATE_LIVES;
}

static IndexList members_that_could_wait(const Graph *graph, const Component *component) {
    const Program *program = graph->program;
    bool *inside = ARENA_ARRAY(program->arena, bool, program->operators.count);
    FOR_EACH(member, component->members) inside[*member] = only_reacts(&program->operators.items[*member]);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH(member, component->members) {
            if (!inside[*member] || could_wait(graph, &program->operators.items[*member], inside)) continue;
            inside[*member] = false;
            changed = true;
        }
    }
    IndexList members = {0};
    FOR_EACH(member, component->members)
        if (inside[*member]) VECTOR_PUSH(program->arena, &members, *member);
    return members;
}

Knot find_knot(const Graph *graph, const Component *component) {
    const Program *program = graph->program;
    if (!component->cyclic) return (Knot){0};
    Knot knot = {.members = members_that_could_wait(graph, component)};
    int32_t *places = ARENA_ARRAY(program->arena, int32_t, program->operators.count); // Plus one.
    for (uint32_t i = 0; i < knot.members.count; i++) places[knot.members.items[i]] = (int32_t)i + 1;
    bool piles_up = false;
    for (uint32_t i = 0; i < knot.members.count; i++) {
        const Operator *node = &program->operators.items[knot.members.items[i]];
        for (uint32_t port = 0; port < node->inputs.count; port++) {
            Wait wait = wait_at(node, port);
            wait.reader = i;
            wait.writer = places[graph->queues[wait.queue].writer] - 1;
            piles_up |= wait_piles_up(&wait);
            VECTOR_PUSH(program->arena, &knot.waits, wait);
        }
    }
    Fate fate = piles_up ? fate_by_rates(graph, &knot) : FATE_LIVES;
    knot.certain = fate == FATE_STOPS;
    return fate == FATE_LIVES ? (Knot){0} : knot;
}
