#include "tune/result.h"

#include "support/secrets.h"
#include "tune/clusters.h"
#include "tune/ranking.h"

#include <math.h>
#include <string.h>

#define RESULT_VERSION 2

// More would add nothing to a picture.
enum { REPLICAS_SHOWN = 3 };

#define NOT_SHOWN UINT32_MAX

static json_t *safe_string(Arena *arena, const char *string) {
    return json_any_string(redacted(arena, text_of(string)));
}

static double measured_rate(const Contest *contest, const Candidate *candidate) {
    const Candidate *anchor = contest_anchor(contest);
    if (!candidate->placed || candidate->fault) return 0;
    return candidate_median(anchor, METRIC_THROUGHPUT) *
           exp(candidate_speed_standing(candidate) - candidate_speed_standing(anchor));
}

// A lead that may be chance is not credited.
static double credited_rate(const Contest *contest, const Candidate *candidate) {
    double rate = measured_rate(contest, candidate);
    bool ties = contest->goal.metric == METRIC_THROUGHPUT && ranking_is_tie(contest, candidate);
    return ties ? fmin(rate, measured_rate(contest, contest_anchor(contest))) : rate;
}

static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

static json_t *describe_candidate(const Contest *contest, const Candidate *candidate) {
    json_t *rates = json_array();
    NumberList figures = candidate_figures(contest->arena, candidate, METRIC_THROUGHPUT);
    FOR_EACH(figure, figures) json_array_append_new(rates, json_integer((json_int_t)ceil(*figure)));
    double rate = credited_rate(contest, candidate);
    bool timed = rate > 0, ties = timed && ranking_is_tie(contest, candidate);
    double lead = ties ? fmin(contest_lead(contest, candidate), 0) : contest_lead(contest, candidate);
    return json_pack(
        "{so so sI sI sf sf sf sb sb sb sf sf sI sI so}", "label", json_any_string(candidate->outline.plan.variant),
        "plan", json_any_string(candidate->outline.line), "rows_per_second", (json_int_t)ceil(rate),
        "measured_rows_per_second", (json_int_t)ceil(measured_rate(contest, candidate)), "spread",
        candidate_spread(candidate), "gain", ratio(rate, credited_rate(contest, contest->as_written)),
        "gain_over_default", timed ? exp(lead) : 0, "tie", ties, "verified",
        contest->compares && candidate_is_sound(candidate), "within_limits", contest_excess(contest, candidate) == 0,
        "rows_per_cpu_second", ceil(candidate_median(candidate, METRIC_ROWS_PER_PROCESSOR_SECOND)), "latency",
        candidate_median(candidate, METRIC_LATENCY), "memory", (json_int_t)candidate_median(candidate, METRIC_MEMORY),
        "trials", (json_int_t)figures.count, "rates", rates);
}

static json_t *describe_faults(const Contest *contest, Fault fault) {
    json_t *list = json_array();
    FOR_EACH(each, contest->candidates) {
        const Candidate *candidate = *each;
        if (candidate->fault != fault) continue;
        Outcome last =
            candidate->trials.count ? candidate->trials.items[candidate->trials.count - 1].outcome : OUTCOME_DONE;
        json_array_append_new(list, json_pack("{so ss so}", "plan", json_any_string(candidate->outline.line), "outcome",
                                              last >= OUTCOME_CRASHED ? outcome_name(last) : "did not compile",
                                              "reason", safe_string(contest->arena, candidate->reason)));
    }
    return list;
}

static json_t *describe_clusters(const Contest *contest, const char *const *names) {
    json_t *list = json_array();
    FamilyList clusters = clusters_find(contest, names);
    FOR_EACH(cluster, clusters) {
        json_t *traits = json_array(), *plans = json_array();
        FOR_EACH(trait, cluster->traits) json_array_append_new(traits, json_any_string(*trait));
        FOR_EACH(member, cluster->members) {
            json_array_append_new(plans, json_pack("{so sf}", "plan", json_any_string((*member)->outline.line),
                                                   "gain_over_default", exp(contest_lead(contest, *member))));
        }
        json_array_append_new(
            list, json_pack("{sf so so}", "gain_over_default", exp(cluster->lead), "traits", traits, "plans", plans));
    }
    return list;
}

static json_t *describe_operators(const Tuning *tuning, const Program *program, const char *const *names) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Measurement *before = profile_find(tuning->contest.as_written->profile, i, 0),
                          *after = profile_find(tuning->ranking.items[0]->profile, i, 0);
        if (!before) continue;
        json_array_append_new(list,
                              json_pack("{so sI sI sf sf}", "name", json_any_string(names[i]), "rows_in",
                                        (json_int_t)before->rows_in, "rows_out", (json_int_t)before->rows_out,
                                        "seconds_as_written", before->seconds, "seconds", after ? after->seconds : 0));
    }
    return list;
}

static json_t *describe_edges(const Graph *graph, const uint32_t *places) {
    json_t *edges = json_array();
    for (const Wiring *wiring = graph->queues; wiring < graph->queues + graph->program->queues.count; wiring++) {
        FOR_EACH(reader, wiring->readers) {
            if (places[wiring->writer] != NOT_SHOWN && places[reader->node] != NOT_SHOWN)
                json_array_append_new(edges, json_pack("{sI sI}", "from", (json_int_t)places[wiring->writer], "to",
                                                       (json_int_t)places[reader->node]));
        }
    }
    return edges;
}

// Each operator comes after those that feed it, but on a cycle.
static json_t *describe_graph(Arena *arena, const Optimised *optimised) {
    const Program *program = optimised->program;
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, program->operators.count);
    const Group **groups = ARENA_ARRAY(arena, const Group *, program->operators.count);
    FOR_EACH(group, optimised->groups) {
        FOR_EACH(member, group->members) groups[*member] = group;
    }
    json_t *nodes = json_array();
    FOR_EACH(index, optimised->graph->order) {
        const Operator *node = &program->operators.items[*index];
        const Group *group = groups[*index];
        Origin origin = optimised->origins[*index];
        places[*index] = origin.replica < REPLICAS_SHOWN ? (uint32_t)json_array_size(nodes) : NOT_SHOWN;
        if (places[*index] == NOT_SHOWN) continue;
        const char *name = operator_name(optimised->written, &optimised->written->operators.items[origin.node]);
        json_array_append_new(nodes, json_pack("{so ss sI sI sI sI}", "name", safe_string(arena, name), "kind",
                                               operator_kind_name(node->kind), "replica", (json_int_t)origin.replica,
                                               "replicas", (json_int_t)origin.replica_count, "group",
                                               (json_int_t)(group ? group - optimised->groups.items + 1 : 0),
                                               "group_replicas", (json_int_t)(group ? group->width : 0)));
    }
    return json_pack("{so so}", "nodes", nodes, "edges", describe_edges(optimised->graph, places));
}

static json_t *describe_remarks(Arena *arena, const Optimised *optimised) {
    json_t *list = json_array();
    FOR_EACH(remark, optimised->remarks) {
        json_array_append_new(list,
                              json_pack("{ss sb so so}", "optimisation", optimisation_name(remark->optimisation),
                                        "applied", remark->applied, "operator",
                                        remark->operator_name ? safe_string(arena, remark->operator_name) : json_null(),
                                        "reason", safe_string(arena, remark->reason)));
    }
    return list;
}

static void add_graphs(Tuning *tuning, json_t *result) {
    Error changed; // Only the pictures are lost.
    Job *before = rig_plan_job(&tuning->rig, &tuning->contest.as_written->outline.plan, &changed);
    Job *after = rig_plan_job(&tuning->rig, &tuning->ranking.items[0]->outline.plan, &changed);
    if (before && after) {
        json_object_set_new(result, "graph_as_written", describe_graph(&tuning->arena, before->optimised));
        json_object_set_new(result, "graph", describe_graph(&tuning->arena, after->optimised));
        json_object_set_new(result, "remarks", describe_remarks(&tuning->arena, after->optimised));
    }
    job_free(before);
    job_free(after);
}

// An output is often named after the stream that it writes, as is that stream's operator.
static const char *const *name_operators(Arena *arena, const Program *program) {
    const char **names = ARENA_ARRAY(arena, const char *, program->operators.count);
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *node = &program->operators.items[i];
        names[i] = arena_format(arena, "%s%s", redacted(arena, text_of(operator_name(program, node))),
                                node->kind == OPERATOR_SINK ? " (sink)" : "");
    }
    return names;
}

json_t *result_of(Tuning *tuning, const Job *job) {
    const Contest *contest = &tuning->contest;
    const Subject *subject = &tuning->settings.subject;
    const char *const *names = name_operators(&tuning->arena, job->program);
    json_t *ranking = json_array();
    FOR_EACH(each, tuning->ranking) json_array_append_new(ranking, describe_candidate(contest, *each));
    json_int_t tried = 0;
    FOR_EACH(each, contest->candidates) tried += (*each)->trials.count > 0 || (*each)->fault;
    json_t *result = json_pack(
        "{si so so ss so so so so so sI sI sI sI sf sf sb sb so so}", "version", RESULT_VERSION, "program",
        json_any_string(basename(tuning->settings.recipe->file.path)), "machine", json_any_string(subject->machine),
        "objective", subject->metric, "as_written", describe_candidate(contest, contest->as_written), "default",
        describe_candidate(contest, contest->by_default), "ranking", ranking, "flawed",
        describe_faults(contest, FAULT_FLAWED), "failed", describe_faults(contest, FAULT_FAILED), "plans", tried,
        "trials", (json_int_t)contest->trials, "setbacks", (json_int_t)contest->setbacks, "sample_rows",
        (json_int_t)tuning->sample_rows, "seconds", tuning->seconds, "noise", contest_noise(contest), "predicted",
        tuning->predicted, "interrupted", tuning->interrupted, "clusters", describe_clusters(contest, names),
        "operators", describe_operators(tuning, job->program, names));
    add_graphs(tuning, result);
    return result;
}
