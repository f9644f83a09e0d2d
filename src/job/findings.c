#include "job/findings.h"

#include "analysis/replication.h"
#include "job/measure.h"

// A stage holds the threads up once it has this much more than an even share, and a replica is hot at this much more
// than its fellows' mean.
#define UNEVEN 1.1
#define HOT 1.5

// The groups that are replicas of one another.
typedef struct Crew {
    const Group *first;
    uint32_t width;
    double seconds, most; // Of them all, and of the busiest.
    bool keyed;           // Each has its own rows. Otherwise they can even out their work.
} Crew;

typedef struct Inquiry {
    const Optimised *optimised;
    const Findings *findings;
    const double *seconds; // For each operator that ran.
    Arena *arena;
} Inquiry;

static bool are_replicas(const Optimised *optimised, const Group *left, const Group *right) {
    uint32_t one = left->members.items[0], other = right->members.items[0];
    Origin first = optimised->origins[one], second = optimised->origins[other];
    return first.node == second.node && first.part == second.part && first.replica_count > 1 &&
           second.replica_count > 1;
}

static Crew crew_of(const Optimised *optimised, const Tally *tally, const Group *first) {
    uint32_t head = first->members.items[0];
    Crew crew = {.first = first,
                 .keyed = !first->region && !optimised->graph->lookups[head] &&
                          operator_has_state(&optimised->program->operators.items[head])};
    FOR_EACH(group, optimised->groups) {
        if (group != first && !are_replicas(optimised, first, group)) continue;
        double seconds = (double)tally->usages[group - optimised->groups.items].nanoseconds / 1e9;
        crew.width += group->width ? group->width : 1;
        crew.seconds += seconds;
        if (seconds > crew.most) crew.most = seconds;
    }
    return crew;
}

// The time that it takes however many threads there are.
static double span_of(const Crew *crew) { return crew->keyed ? crew->most : crew->seconds / crew->width; }

// The slowest of those that have too few replicas for the threads, or rows that only one can take; else all zeros.
static Crew slowest_crew(const Optimised *optimised, const Tally *tally) {
    Crew slowest = {0};
    FOR_EACH(group, optimised->groups) {
        if (optimised->origins[group->members.items[0]].replica > 0) continue;
        Crew crew = crew_of(optimised, tally, group);
        if (crew.width >= optimised->plan.threads && !crew.keyed) continue;
        if (!slowest.first || span_of(&crew) > span_of(&slowest)) slowest = crew;
    }
    return slowest;
}

static const char *remedy_for(const Inquiry *inquiry, uint32_t node) {
    switch (inquiry->optimised->written->operators.items[node].kind) {
    case OPERATOR_SOURCE:
        return "Its time goes to parsing, so shorter rows, or using fewer of their columns, would help.";
    case OPERATOR_SINK: return "Its time goes to formatting, so fewer rows or columns in the output would help.";
    case OPERATOR_AGGREGATE: return "Fewer groups, shorter keys or cheaper aggregates would help.";
    case OPERATOR_JOIN: return "Smaller windows, or keys that fewer rows share, would help.";
    case OPERATOR_SORT: return "A smaller window, or fewer rows to sort, would help.";
    default: return "Its time goes to its own code, so making that cheaper, or filtering rows before it, would help.";
    }
}

static const char *describe_operator(const Inquiry *inquiry, uint32_t node) {
    FOR_EACH(finding, inquiry->findings->operators) {
        if (finding->measured.node == node)
            return arena_format(inquiry->arena, "%s (%s), with %.0f%% of the time", finding->name, finding->kind,
                                100 * finding->share);
    }
    return "";
}

static uint32_t heaviest_member(const Inquiry *inquiry, const Group *group) {
    uint32_t heaviest = group->members.items[0];
    FOR_EACH(member, group->members) {
        if (inquiry->seconds[*member] > inquiry->seconds[heaviest]) heaviest = *member;
    }
    return inquiry->optimised->origins[heaviest].node;
}

static const char *why_narrow(const Inquiry *inquiry, const Crew *crew, uint32_t node) {
    if (crew->width > 1 && crew->keyed && crew->most > HOT * crew->seconds / crew->width)
        return arena_format(inquiry->arena,
                            "A few keys have most of the rows, so one of its %u replicas does %.0f%% of its work.",
                            crew->width, 100 * crew->most / crew->seconds);
    if (crew->width > 1)
        return arena_format(inquiry->arena, "It has only %u replicas; `tune` can try more.", crew->width);
    FOR_EACH(remark, inquiry->optimised->remarks) {
        if (remark->optimisation == OPTIMISATION_FISSION && remark->node == node && !remark->applied)
            return arena_format(inquiry->arena, "It is not replicated: %s.", remark->reason);
    }
    return "Its replicas' results are merged on one thread.";
}

static const char *blame_crew(const Inquiry *inquiry, const Crew *crew) {
    uint32_t node = heaviest_member(inquiry, crew->first);
    return arena_format(
        inquiry->arena,
        "The bottleneck is %s. Its stage lets only %.1f of the %u threads be busy, so more would not help. %s %s",
        describe_operator(inquiry, node), inquiry->findings->seconds / span_of(crew), inquiry->optimised->plan.threads,
        why_narrow(inquiry, crew, node), remedy_for(inquiry, node));
}

static const char *blame_heaviest(const Inquiry *inquiry, const Crew *slowest) {
    const Finding *heaviest = inquiry->findings->operators.items;
    FOR_EACH(finding, inquiry->findings->operators) {
        if (finding->share > heaviest->share) heaviest = finding;
    }
    const char *threads = "The work divides evenly among the threads, so more processors would help.";
    double useful = slowest->seconds > 0 ? inquiry->findings->seconds / span_of(slowest) : WIDTH_MAX;
    if (inquiry->optimised->plan.threads == 1)
        threads = "The plan has one thread, and more may help.";
    else if (useful < inquiry->optimised->plan.threads + 1)
        threads = "The threads are all busy, but one stage nearly fills its own, so more would help little.";
    else if (useful < 64)
        threads = arena_format(inquiry->arena,
                               "The threads are all busy, and up to about %.0f processors would be of use.", useful);
    uint32_t node = heaviest->measured.node;
    return arena_format(inquiry->arena, "The bottleneck is %s. %s %s", describe_operator(inquiry, node),
                        remedy_for(inquiry, node), threads);
}

Findings job_findings(const Job *job, const Tally *tally, Arena *arena) {
    const Profile *profile = job_profile(job, tally, arena);
    Findings findings = {.rows = tally->rows_read,
                         .estimated = job->optimised->regions.all.count > 0,
                         .bottleneck = "The run was too short to measure."};
    for (uint32_t i = 0; i < job->program->operators.count; i++) {
        const Operator *node = &job->program->operators.items[i];
        const Measurement *measured = profile_find(profile, i, 0);
        if (!measured) continue;
        const char *name = arena_string(arena, text_of(operator_name(job->program, node)));
        VECTOR_PUSH(arena, &findings.operators, (Finding){name, operator_kind_name(node->kind), *measured, 0});
        findings.seconds += measured->seconds;
    }
    if (findings.seconds <= 0) return findings;
    FOR_EACH(finding, findings.operators) finding->share = finding->measured.seconds / findings.seconds;
    Inquiry inquiry = {job->optimised, &findings, job_operator_seconds(job, tally, arena), arena};
    Crew slowest = slowest_crew(job->optimised, tally);
    bool holds_up = slowest.first && span_of(&slowest) > UNEVEN * findings.seconds / job->optimised->plan.threads;
    findings.bottleneck = holds_up ? blame_crew(&inquiry, &slowest) : blame_heaviest(&inquiry, &slowest);
    return findings;
}
