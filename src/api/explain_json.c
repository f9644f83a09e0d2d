#include "api/explain.h"

#include "api/explain_locks.h"
#include "rewrite/variants.h"
#include "support/json.h"

#define EXPLANATION_VERSION 1

static json_t *describe_group(const Optimised *optimised, const Group *group) {
    json_t *members = json_array();
    FOR_EACH(member, group->members) {
        const Operator *node = &optimised->program->operators.items[*member];
        Origin origin = optimised->origins[*member];
        json_array_append_new(members, json_pack("{so ss sI sI}", "name",
                                                 json_any_string(operator_name(optimised->program, node)), "kind",
                                                 operator_kind_name(node->kind), "replica", (json_int_t)origin.replica,
                                                 "replicas", (json_int_t)origin.replica_count));
    }
    return members;
}

static json_t *describe_remark(const Remark *remark) {
    return json_pack("{ss sb so so}", "optimisation", optimisation_name(remark->optimisation), "applied",
                     remark->applied, "operator",
                     remark->operator_name ? json_any_string(remark->operator_name) : json_null(), "reason",
                     json_any_string(remark->reason));
}

static json_t *describe_knob(const Optimised *optimised, const Knob *knob) {
    json_t *options = json_array();
    FOR_EACH(option, knob->options) json_array_append_new(options, json_string(*option));
    const char *name = operator_name(optimised->written, &optimised->written->operators.items[knob->node]);
    return json_pack("{ss ss so so ss}", "key", knob->key, "optimisation", optimisation_name(knob->optimisation),
                     "operator", json_any_string(name), "options", options, "chosen",
                     knob->options.items[knob->chosen]);
}

// The parts of the variant's label.
static json_t *describe_blocks(const Optimised *optimised) {
    json_t *described = json_array();
    OperatorBlocks blocks = operator_blocks_of(&optimised->regions, &optimised->plan);
    FOR_EACH(block, blocks) {
        const char *name = operator_name(optimised->written, &optimised->written->operators.items[block->node]);
        json_array_append_new(described, json_pack("{so ss ss?}", "operator", json_any_string(name), "kind",
                                                   block->kind, "obstacle", block->obstacle));
    }
    return described;
}

static json_t *describe_findings(const Findings *findings) {
    json_t *operators = json_array();
    FOR_EACH(finding, findings->operators) {
        const Measurement *measured = &finding->measured;
        json_array_append_new(operators, json_pack("{so ss sI sI sf sf}", "name", json_any_string(finding->name),
                                                   "kind", finding->kind, "rows_in", (json_int_t)measured->rows_in,
                                                   "rows_out", (json_int_t)measured->rows_out, "seconds",
                                                   measured->seconds, "share", finding->share));
    }
    return json_pack("{sI sb sf so so}", "rows", (json_int_t)findings->rows, "estimated", findings->estimated,
                     "seconds", findings->seconds, "bottleneck", json_any_string(findings->bottleneck), "operators",
                     operators);
}

void explain_print_json(const Explanation *explanation, Buffer *out) {
    const Optimised *optimised = explanation->optimised;
    RemarkList all_remarks = explain_remarks(optimised);
    const Plan *plan = &optimised->plan;
    json_t *groups = json_array(), *remarks = json_array(), *knobs = json_array();
    FOR_EACH(knob, optimised->knobs) json_array_append_new(knobs, describe_knob(optimised, knob));
    FOR_EACH(group, optimised->groups) json_array_append_new(groups, describe_group(optimised, group));
    for (uint32_t i = 0; optimised->homes && i < optimised->groups.count; i++)
        json_object_set_new(json_array_get(groups, i), "rank", json_integer(optimised->homes[i]));
    FOR_EACH(remark, all_remarks) json_array_append_new(remarks, describe_remark(remark));
    json_t *document = json_pack("{si}", "version", EXPLANATION_VERSION);
    plan_put_json(plan, document);
    json_object_set_new(document, "blocks", describe_blocks(optimised));
    json_object_set_new(document, "groups", groups);
    json_object_set_new(document, "locks", explain_describe_locks(optimised->graph));
    json_object_set_new(document, "remarks", remarks);
    json_object_set_new(document, "knobs", knobs);
    if (explanation->findings) json_object_set_new(document, "measured", describe_findings(explanation->findings));
    json_print_and_release(document, out);
}
