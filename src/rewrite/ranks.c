// Gives each fused group a home among a cluster's ranks. Groups that must be together form a *team*: a region with
// static rates, one partition of a split by key, all the lanes of a split by block, or those with one @Group or @Fuse
// id. Operators that share a variable are one group already. Partitions go round the ranks. So do lanes, if their work
// is worth the journey of their rows. The other teams are placed by cost and traffic.
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "rewrite/passes.h"
#include "support/assignment.h"

#include <stdlib.h>
#include <string.h>

// About what it takes each of two hosts to move a row to the other.
#define SECONDS_FOR_A_ROW 1e-8
#define SECONDS_FOR_A_BYTE 5e-10

typedef enum Grounds { GROUNDS_COST, GROUNDS_PLAN, GROUNDS_KEYS, GROUNDS_POOL } Grounds;

// It is known by its first group.
typedef struct Team {
    bool dealt;        // It is the lanes of one split by block, and nothing else.
    bool spread;       // Each of them has its own home.
    bool reads;        // It has a source.
    bool laborious;    // Of lanes, by a guess.
    const char *label; // An id that binds it, in words.
    Grounds grounds;
    double traffic; // The seconds that it would take to send all its rows in and out.
} Team;

typedef struct Placing {
    Optimised *optimised;
    Arena *arena;
    const Lane *lanes;
    uint32_t *group_of; // For each operator.
    Task *tasks;        // For each group.
    Team *teams;
    VECTOR(Link) links;
    uint32_t rank_count;
} Placing;

static const Operator *operator_at(const Placing *placing, uint32_t index) {
    return &placing->optimised->program->operators.items[index];
}

static uint32_t head_of(const Placing *placing, uint32_t group) {
    return placing->optimised->groups.items[group].members.items[0];
}

static Lane lane_of(const Placing *placing, uint32_t group) { return placing->lanes[head_of(placing, group)]; }

static uint32_t team_of(const Placing *placing, uint32_t group) { return placing->tasks[group].leader; }

static void tie(Placing *placing, uint32_t one, uint32_t other) {
    uint32_t left = team_of(placing, one), right = team_of(placing, other);
    for (uint32_t i = 0; left != right && i < placing->optimised->groups.count; i++)
        if (team_of(placing, i) == left || team_of(placing, i) == right)
            placing->tasks[i].leader = left < right ? left : right;
}

static bool belong_together(const Placing *placing, uint32_t one, uint32_t other) {
    const Group *groups = placing->optimised->groups.items;
    Lane left = lane_of(placing, one), right = lane_of(placing, other);
    if (groups[one].region) return groups[one].region == groups[other].region;
    return left.opener != NO_OPERATOR && left.opener == right.opener && (left.by_block || left.index == right.index);
}

// A split, and the merge of lanes by block, run wherever their rows are. They count with the group that feeds them.
static uint32_t follows(const Placing *placing, uint32_t group) {
    const Operator *head = operator_at(placing, head_of(placing, group));
    if (!operator_moves_batches(head) && head->kind != OPERATOR_SPLIT_KEYS) return group;
    uint32_t writer = placing->optimised->graph->queues[head->inputs.items[0]].writer;
    bool merges_keys = head->kind == OPERATOR_GATHER && !placing->lanes[writer].by_block &&
                       operator_at(placing, writer)->kind != OPERATOR_SPLIT_BLOCKS;
    return merges_keys ? group : placing->group_of[writer];
}

static void form_teams(Placing *placing) {
    const Optimised *optimised = placing->optimised;
    for (uint32_t i = 0; i < optimised->groups.count; i++) {
        FOR_EACH(member, optimised->groups.items[i].members) placing->group_of[*member] = i;
        uint32_t first = follows(placing, i);
        for (uint32_t earlier = i; first == i && earlier-- > 0;)
            if (belong_together(placing, i, earlier)) first = earlier;
        placing->tasks[i] = (Task){.leader = first == i ? i : team_of(placing, first), .place = PLACE_OPEN};
        placing->teams[i].dealt = lane_of(placing, i).opener != NO_OPERATOR && lane_of(placing, i).by_block;
    }
}

// An id such as "pool[3]" is a place in a pool of hosts, and one that is a host's name is that host.
static uint32_t rank_named(const Hosts *hosts, const char *id) {
    for (uint32_t i = 0; hosts->names && i < hosts->rank_count; i++)
        if (strcmp(hosts->names[i], id) == 0) return i;
    const char *bracket = strrchr(id, '[');
    char *end = NULL;
    unsigned long index = bracket ? strtoul(bracket + 1, &end, 10) : 0;
    return bracket && end > bracket + 1 && strcmp(end, "]") == 0 ? (uint32_t)(index % PLACE_OPEN) : PLACE_OPEN;
}

static const char *id_of(const Placing *placing, uint32_t node, const char *name) {
    const Annotation *annotation = annotation_find(operator_at(placing, node)->annotations, name);
    return annotation ? annotation_text(placing->arena, annotation, 0) : NULL;
}

static void tie_annotated(Placing *placing, const char *name) {
    StringList ids = {0};
    IndexList groups = {0};
    for (uint32_t i = 0; i < placing->optimised->program->operators.count; i++) {
        const char *id = id_of(placing, i, name);
        uint32_t known = 0;
        if (!id) continue;
        while (known < ids.count && strcmp(ids.items[known], id) != 0) known++;
        if (known < ids.count) {
            tie(placing, groups.items[known], placing->group_of[i]);
        } else {
            VECTOR_PUSH(placing->arena, &ids, id);
            VECTOR_PUSH(placing->arena, &groups, placing->group_of[i]);
        }
    }
}

static void pin(Placing *placing, uint32_t team, uint32_t rank, Grounds grounds) {
    if (rank == PLACE_OPEN || placing->tasks[team].place != PLACE_OPEN) return;
    placing->tasks[team].place = rank % placing->rank_count;
    placing->teams[team].grounds = grounds;
}

// Replicas with one @Fuse id are each a whole loop, and may part; those with a @Group id may not.
static void study_operator(Placing *placing, uint32_t index) {
    uint32_t group = placing->group_of[index], first = team_of(placing, group);
    const Operator *node = operator_at(placing, index);
    Team *team = &placing->teams[first];
    const char *id = id_of(placing, index, "Group");
    team->reads |= node->kind == OPERATOR_SOURCE;
    team->laborious |= node->kind == OPERATOR_CODE && !operator_is_light(node);
    team->dealt &= !id && (follows(placing, group) != group || belong_together(placing, group, first));
    if (id) team->label = id;
    if (id) pin(placing, first, rank_named(placing->optimised->plan.hosts, id), GROUNDS_POOL);
}

// Without a profile every team and every queue counts the same, which keeps a chain together.
static void weigh(Placing *placing) {
    const Optimised *optimised = placing->optimised;
    Costs costs = costs_by_profile(optimised);
    bool measured = optimised->plan.profile != NULL;
    for (uint32_t i = 0; i < optimised->groups.count; i++)
        placing->tasks[team_of(placing, i)].cost += measured ? costs.seconds[i] : team_of(placing, i) == i;
    for (uint32_t queue = 0; queue < optimised->program->queues.count; queue++) {
        const Wiring *wiring = &optimised->graph->queues[queue];
        double each = SECONDS_FOR_A_ROW + SECONDS_FOR_A_BYTE * optimised->program->queues.items[queue].type->size;
        FOR_EACH(reader, wiring->readers) {
            Link link = {team_of(placing, placing->group_of[wiring->writer]),
                         team_of(placing, placing->group_of[reader->node]),
                         measured ? (double)costs.rows[queue] * each : 1};
            if (link.from == link.to) continue;
            VECTOR_PUSH(placing->arena, &placing->links, link);
            placing->teams[link.from].traffic += link.cost;
            placing->teams[link.to].traffic += link.cost;
        }
    }
}

// The options count ranks from zero. A plan that was made for more of them may name a later one, which wraps round.
static void choose_rank(Placing *placing, uint32_t first) {
    Optimised *optimised = placing->optimised;
    Team *team = &placing->teams[first];
    Knob knob = {.optimisation = OPTIMISATION_PLACEMENT, .node = optimised->origins[head_of(placing, first)].node};
    const char *subject = team->dealt ? "lanes" : "rank";
    const char *wanted = plan_choice(&optimised->plan, arena_format(placing->arena, "%s@%u", subject, knob.node));
    if (team->dealt) {
        VECTOR_PUSH(placing->arena, &knob.options, "together");
        VECTOR_PUSH(placing->arena, &knob.options, "spread");
        knob.chosen =
            team->reads || (optimised->plan.profile ? placing->tasks[first].cost > team->traffic : team->laborious);
        team->spread = choose(optimised, knob, subject);
        return;
    }
    unsigned long number = wanted ? strtoul(wanted, NULL, 10) : 0;
    VECTOR_PUSH(placing->arena, &knob.options, "measured");
    for (uint32_t i = 0; i < placing->rank_count; i++)
        VECTOR_PUSH(placing->arena, &knob.options, arena_format(placing->arena, "%u", i));
    if (number >= placing->rank_count && number < WIDTH_MAX)
        VECTOR_PUSH(placing->arena, &knob.options, arena_format(placing->arena, "%lu", number));
    if (choose(optimised, knob, subject)) pin(placing, first, (uint32_t)number, GROUNDS_PLAN);
}

static void settle_team(Placing *placing, uint32_t first) {
    Lane lane = lane_of(placing, first);
    if (lane.opener != NO_OPERATOR && !lane.by_block && !placing->teams[first].label)
        pin(placing, first, lane.index, GROUNDS_KEYS);
    if (placing->tasks[first].place == PLACE_OPEN) choose_rank(placing, first);
    // With no regard to cost, teams simply take turns.
    if (placing->optimised->plan.disabled[OPTIMISATION_PLACEMENT]) pin(placing, first, first, GROUNDS_COST);
}

// Rows to and from lanes that are spread cross the network wherever the other end is.
static uint32_t *solve(Placing *placing) {
    uint32_t count = placing->optimised->groups.count, *places = ARENA_ARRAY(placing->arena, uint32_t, count);
    Task *tasks = arena_copy(placing->arena, placing->tasks, count * sizeof *tasks);
    Workload workload = {tasks, placing->links.items, count, placing->links.count, placing->rank_count, 0};
    for (uint32_t i = 0; i < count; i++) {
        if (!placing->teams[i].spread) continue;
        workload.loose_cost += tasks[i].cost;
        tasks[i].cost = 0;
    }
    FOR_EACH(link, placing->links)
        if (placing->teams[link->from].spread || placing->teams[link->to].spread) link->cost = 0;
    assign_places(&workload, places);
    for (uint32_t i = 0; i < count; i++)
        if (placing->teams[team_of(placing, i)].spread) places[i] = lane_of(placing, i).index % placing->rank_count;
    return places;
}

static const char *grounds_of(const Placing *placing, uint32_t first) {
    const Optimised *optimised = placing->optimised;
    const Team *team = &placing->teams[first];
    if (team->grounds == GROUNDS_PLAN) return "as the plan says";
    if (team->grounds == GROUNDS_KEYS) return "which owns a share of the keys";
    if (team->label) return arena_format(placing->arena, "with the rest of the group \"%s\"", team->label);
    if (optimised->plan.disabled[OPTIMISATION_PLACEMENT]) return "in its turn, since placement is switched off";
    if (!optimised->plan.profile) return "by a guess at cost and traffic, which `tune` and `explain --measure` replace";
    return arena_format(placing->arena, "since it takes %.3g ms on the sample, and sending its rows would take %.3g ms",
                        1e3 * placing->tasks[first].cost, 1e3 * team->traffic);
}

static void remark_on_team(const Placing *placing, uint32_t first) {
    Optimised *optimised = placing->optimised;
    const Hosts *hosts = optimised->plan.hosts;
    uint32_t node = optimised->origins[head_of(placing, first)].node, rank = optimised->homes[first];
    bool applied = !optimised->plan.disabled[OPTIMISATION_PLACEMENT];
    if (placing->teams[first].spread)
        remark(optimised, OPTIMISATION_PLACEMENT, applied, node, "its replicas go round the ranks, %s",
               placing->teams[first].reads ? "and each takes its own blocks of the input"
                                           : "since their work is worth sending their rows");
    else
        remark(optimised, OPTIMISATION_PLACEMENT, applied, node, "on rank %u%s%s, %s", rank, hosts->names ? " at " : "",
               hosts->names ? hosts->names[rank] : "", grounds_of(placing, first));
}

// A profile is not saved with a plan, so the knobs must show what it decided.
static void record_choices(const Placing *placing, const uint32_t *knobs) {
    Optimised *optimised = placing->optimised;
    for (uint32_t i = 0; optimised->plan.profile && i < optimised->groups.count; i++) {
        if (knobs[i] == knobs[i + 1] || placing->teams[i].dealt || placing->teams[i].grounds != GROUNDS_COST) continue;
        optimised->knobs.items[knobs[i]].chosen = optimised->homes[i] + 1;
    }
}

void place_on_ranks(Optimised *optimised) {
    Arena *arena = optimised->written->arena;
    uint32_t count = optimised->groups.count, *knobs = ARENA_ARRAY(arena, uint32_t, count + 1);
    Placing placing = {optimised,
                       arena,
                       lanes_of(optimised->graph),
                       ARENA_ARRAY(arena, uint32_t, optimised->program->operators.count),
                       ARENA_ARRAY(arena, Task, count),
                       ARENA_ARRAY(arena, Team, count),
                       .rank_count = plan_ranks(&optimised->plan)};
    form_teams(&placing);
    tie_annotated(&placing, "Group");
    tie_annotated(&placing, "Fuse");
    for (uint32_t i = 0; i < optimised->program->operators.count; i++) study_operator(&placing, i);
    weigh(&placing);
    for (uint32_t i = 0; i <= count; i++) {
        knobs[i] = optimised->knobs.count;
        if (i < count && team_of(&placing, i) == i) settle_team(&placing, i);
    }
    optimised->homes = solve(&placing);
    record_choices(&placing, knobs);
    for (uint32_t i = 0; i < count; i++)
        if (team_of(&placing, i) == i) remark_on_team(&placing, i);
}
