// Filters early, so that maps and joins see fewer rows:
//     map(f) -> guard(p)        =>   guard(p) -> map(f)             if f copies the fields that p reads
//     join(a, b) -> guard(p)    =>   join(guard(p) of a, b)         if they are copied from a
#include "analysis/conduct.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/steps.h"
#include "rewrite/driver.h"
#include "rewrite/guards.h"

static uint32_t feeder_of(const Rewriting *rewriting, uint32_t index) {
    return rewriting->graph->queues[rewriting_operator(rewriting, index)->inputs.items[0]].writer;
}

static uint32_t reader_count(const Rewriting *rewriting, uint32_t index) {
    return rewriting->graph->queues[rewriting_operator(rewriting, index)->outputs.items[0]].readers.count;
}

// With the guards that it began with, on which the rest of it may rely.
static const Definition *whole_definition(const Rewriting *rewriting, uint32_t index) {
    const Sieve *sieve = sieve_at(rewriting, (Reader){index, 0});
    return sieve->whole ? sieve->whole : rewriting_operator(rewriting, index)->definition;
}

static const char *map_obstacle(const Rewriting *rewriting, uint32_t index) {
    const Definition *map = whole_definition(rewriting, index);
    const Port *port = &map->inputs.items[0];
    Conduct conduct = handler_conduct(port->on_row);
    if (reader_count(rewriting, index) > 1) return "another operator needs the rows that it would drop";
    if (conduct & (CONDUCT_FAILS | CONDUCT_SPINS)) return "dropping a row could hide an error there";
    if (conduct & CONDUCT_WRITES) return "that has state, which every row may change";
    if (conduct & CONDUCT_SIGNALS) return "each row may send progress or punctuation there";
    if (conduct & (CONDUCT_REPORTS | CONDUCT_COUNTS | CONDUCT_ERRATIC)) return "each row may have an effect there";
    if (handler_emits(map->on_start) || handler_emits(map->on_clock) || handler_emits(map->on_end) ||
        handler_emits(port->on_punctuation) || handler_emits(port->on_progress))
        return "that also makes rows of its own";
    return NULL;
}

// Fills in, for each field that the guard reads, the one that `handler` or else `record` copies it from.
static const char *field_obstacle(Arena *arena, const Guard *guard, const Function *handler, const Expression *record,
                                  const Local *row, uint32_t **sources) {
    const Type *type = guard->row->type;
    FieldReads reads = {.row = guard->row, .fields = ARENA_ARRAY(arena, bool, type->count)};
    expression_walk(guard->condition, note_reading, &reads);
    *sources = ARENA_ARRAY(arena, uint32_t, type->count);
    bool copied = !reads.whole && type->kind == TYPE_RECORD;
    for (uint32_t i = 0; copied && i < type->count; i++) {
        (*sources)[i] = !reads.fields[i] ? NO_FIELD
                        : handler        ? step_copied_field(handler, i)
                                         : copied_field(record, row, i);
        copied = !reads.fields[i] || (*sources)[i] != NO_FIELD;
    }
    if (!copied) return "it reads a field that is not copied from one input there";
    return NULL;
}

static Expense greatest_expense(GuardList guards) {
    Expense greatest = EXPENSE_SLIGHT;
    FOR_EACH(guard, guards) greatest = guard->expense > greatest ? guard->expense : greatest;
    return greatest;
}

// Whether the guards would spare work, or meet others, at this operator or further up.
static bool climb_pays(const Rewriting *rewriting, uint32_t index, Expense expense) {
    for (; rewriting_step(rewriting, index); index = feeder_of(rewriting, index)) {
        GuardList others = sieve_at(rewriting, (Reader){index, 0})->guards;
        const Operator *node = rewriting_operator(rewriting, index);
        if (!operator_is_light(node) || (others.count && (expense || greatest_expense(others)))) return true;
        if (map_obstacle(rewriting, index)) return false;
        if (rewriting->graph->queues[node->inputs.items[0]].readers.count > 1) return expense != EXPENSE_SLIGHT;
    }
    return rewriting_operator(rewriting, index)->kind == OPERATOR_JOIN;
}

static bool always_emits(const Function *handler) {
    FOR_EACH(statement, handler->body) {
        if ((*statement)->kind != STATEMENT_DECLARE) return statement_emits((*statement)->kind);
    }
    return false;
}

// `least` is the expense of the cheapest guard that stays behind.
static const char *climb_drawback(const Rewriting *rewriting, const Guard *guard, uint32_t map, Expense least) {
    if (guard->expense > least || (guard->expense != EXPENSE_SLIGHT && !always_emits(rewriting_step(rewriting, map))))
        return "it is costly, and would see more rows";
    if (sieve_at(rewriting, (Reader){map, 0})->guards.count >= GUARDS_MAX) return "too many stand there already";
    return rewriting->optimised->plan.disabled[OPTIMISATION_REORDERING] ? "reordering is switched off" : NULL;
}

static void remark_on_move(const Rewriting *rewriting, const Guard *guard, uint32_t passed, const char *hindrance) {
    remark(rewriting->optimised, OPTIMISATION_REORDERING, !hindrance, guard->node, "conjunct %u %s %s%s%s", guard->part,
           hindrance ? "stays behind" : "moves ahead of", rewriting_name(rewriting, passed), hindrance ? ": " : "",
           hindrance ? hindrance : "");
}

static void climb(Rewriting *rewriting, Sieve *sieve, uint32_t map) {
    Program *program = rewriting->program;
    const Function *handler = rewriting_step(rewriting, map);
    const char *obstacle = map_obstacle(rewriting, map);
    uint32_t *sources = NULL;
    Expense least = EXPENSE_GREAT;
    FOR_EACH(guard, sieve->guards) {
        if (guard->expense < least && field_obstacle(program->arena, guard, handler, NULL, NULL, &sources))
            least = guard->expense;
    }
    Sieve *above = sieve_at(rewriting, (Reader){map, 0});
    for (uint32_t i = 0; i < sieve->guards.count;) {
        Guard guard = sieve->guards.items[i];
        const char *hindrance =
            obstacle ? obstacle : field_obstacle(program->arena, &guard, handler, NULL, NULL, &sources);
        if (!hindrance) hindrance = climb_drawback(rewriting, &guard, map, least);
        remark_on_move(rewriting, &guard, map, hindrance);
        if (hindrance) {
            i++;
            continue;
        }
        VECTOR_PUSH(program->arena, &above->guards, guard_for(program, guard, handler->scope.items[0]->type, sources));
        above->disturbed = true;
        sieve_drop(sieve, i);
    }
}

void hoist_over_maps(Rewriting *rewriting) {
    for (uint32_t i = rewriting->graph->order.count; i-- > 0;) {
        uint32_t index = rewriting->graph->order.items[i];
        Sieve *sieve = sieve_at(rewriting, (Reader){index, 0});
        if (!sieve->guards.count) continue;
        uint32_t map = feeder_of(rewriting, index);
        if (rewriting_step(rewriting, map) && climb_pays(rewriting, map, greatest_expense(sieve->guards)))
            climb(rewriting, sieve, map);
    }
}

typedef struct Flows {
    const bool *punctuated, *retractable; // For each queue.
} Flows;

static const char *join_obstacle(const Rewriting *rewriting, Flows flows, uint32_t index, uint32_t port) {
    const Operator *node = rewriting_operator(rewriting, index);
    const JoinSide *sides = node->join->sides;
    PolicyKind window = sides[port].window.size.kind;
    if (reader_count(rewriting, index) > 1) return "another operator needs the pairs that it would drop";
    if (join_side_speaks(&sides[0]) || join_side_speaks(&sides[1])) return "that join tells which rows found a match";
    if (!join_side_keeps_nothing(&sides[port]) && window != POLICY_ALL && window != POLICY_UNTIL)
        return "the rows that it would drop push others out of the window";
    if (flows.punctuated[node->outputs.items[0]]) return "the punctuation that follows a match is heeded";
    if (operator_conduct(rewriting->program, node) & ~(Conduct)CONDUCT_SIGNALS)
        return "dropping a row could hide an error in the join";
    if (window == POLICY_ALL && flows.retractable[node->inputs.items[port]])
        return "dropping a retraction could hide that its row is missing";
    return NULL;
}

// Whether it pays depends on how many pairs a row makes.
static const char *crossing_drawback(Rewriting *rewriting, const Guard *guard) {
    static const char *const options[] = {"no", "yes"};
    if (rewriting->optimised->plan.disabled[OPTIMISATION_REORDERING]) return "reordering is switched off";
    Knob knob = {.optimisation = OPTIMISATION_REORDERING,
                 .node = guard->node,
                 .options = {(const char **)options, COUNT_OF(options), COUNT_OF(options)},
                 .chosen = guard->expense == EXPENSE_SLIGHT};
    bool moves = choose(rewriting->optimised, knob, guard_subject(rewriting->program->arena, "ahead", guard));
    return moves ? NULL : "safe, but the plan tests pairs and not rows";
}

static bool cross(Rewriting *rewriting, Flows flows, const Guard *guard, uint32_t index) {
    Program *program = rewriting->program;
    const Join *join = rewriting_operator(rewriting, index)->join;
    uint32_t *sources = NULL, port = 0;
    const char *hindrance = field_obstacle(program->arena, guard, NULL, join->yield, join->scope.items[port], &sources);
    if (hindrance)
        hindrance = field_obstacle(program->arena, guard, NULL, join->yield, join->scope.items[++port], &sources);
    if (!hindrance) hindrance = join_obstacle(rewriting, flows, index, port);
    if (!hindrance) hindrance = crossing_drawback(rewriting, guard);
    remark_on_move(rewriting, guard, index, hindrance);
    if (hindrance) return false;
    VECTOR_PUSH(program->arena, &sieve_at(rewriting, (Reader){index, port})->guards,
                guard_for(program, *guard, join->scope.items[port]->type, sources));
    return true;
}

void hoist_over_joins(Rewriting *rewriting) {
    const Graph *graph = rewriting->graph;
    Flows flows = {punctuation_matters(graph), graph_retractable(graph)};
    FOR_EACH(index, graph->order) {
        Sieve *sieve = sieve_at(rewriting, (Reader){*index, 0});
        if (!sieve->guards.count || !rewriting_step(rewriting, *index)) continue;
        uint32_t feeder = feeder_of(rewriting, *index);
        const Operator *node = rewriting_operator(rewriting, feeder);
        if (node->kind != OPERATOR_JOIN || !node->join->yield || graph_is_cyclic(graph, feeder)) continue;
        for (uint32_t i = 0; i < sieve->guards.count;) {
            if (cross(rewriting, flows, &sieve->guards.items[i], feeder))
                sieve_drop(sieve, i);
            else
                i++;
        }
    }
}
