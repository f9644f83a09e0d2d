#include "api/explain.h"

#include "api/explain_locks.h"
#include "rewrite/variants.h"
#include "support/json.h"

#define EXPLANATION_VERSION 1

static void print_choices(const Plan *plan, Buffer *out) {
    buffer_format(out, "Variant   %s\nThreads   %u\nBlocks    %zu bytes", plan->variant, plan->threads,
                  plan->block_bytes);
    if (plan->batch_rows) buffer_format(out, ", at most %zu row%s", plan->batch_rows, plan->batch_rows == 1 ? "" : "s");
    if (plan->fast_math) buffer_format(out, "\nFloats    may be re-associated");
    const char *before = "\nDisabled  ";
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) {
        if (!plan->disabled[each]) continue;
        buffer_format(out, "%s%s", before, optimisation_name(each));
        before = ", ";
    }
    buffer_append_byte(out, '\n');
}

static void print_member(const Optimised *optimised, uint32_t member, Buffer *out) {
    const Operator *node = &optimised->program->operators.items[member];
    Origin origin = optimised->origins[member];
    buffer_format(out, "%s (%s", operator_name(optimised->program, node), operator_kind_name(node->kind));
    if (origin.replica_count > 1) buffer_format(out, " %u/%u", origin.replica + 1, origin.replica_count);
    buffer_append_byte(out, ')');
}

void explain_print(const Optimised *optimised, Buffer *out) {
    print_choices(&optimised->plan, out);
    buffer_format(out, "\nFused groups, each one loop\n");
    FOR_EACH(group, optimised->groups) {
        buffer_format(out, "%4td  ", group - optimised->groups.items + 1);
        FOR_EACH(member, group->members) {
            if (member > group->members.items) buffer_format(out, ", ");
            print_member(optimised, *member, out);
        }
        if (group->width > 1) buffer_format(out, "; %u replicas", group->width);
        buffer_append_byte(out, '\n');
    }
    explain_print_locks(optimised->graph, out);
    if (optimised->remarks.count > 0) buffer_format(out, "\nOptimisations\n");
    FOR_EACH(remark, optimised->remarks) {
        buffer_format(out, "  %-8s  %s", remark->applied ? "applied" : "declined",
                      optimisation_name(remark->optimisation));
        if (remark->operator_name) buffer_format(out, " of %s", remark->operator_name);
        buffer_format(out, ": %s\n", remark->reason);
    }
}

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

void explain_print_json(const Optimised *optimised, Buffer *out) {
    const Plan *plan = &optimised->plan;
    json_t *groups = json_array(), *remarks = json_array(), *knobs = json_array();
    FOR_EACH(knob, optimised->knobs) json_array_append_new(knobs, describe_knob(optimised, knob));
    FOR_EACH(group, optimised->groups) json_array_append_new(groups, describe_group(optimised, group));
    FOR_EACH(remark, optimised->remarks) json_array_append_new(remarks, describe_remark(remark));
    json_t *document = json_pack("{si}", "version", EXPLANATION_VERSION);
    plan_put_json(plan, document);
    json_object_set_new(document, "blocks", describe_blocks(optimised));
    json_object_set_new(document, "groups", groups);
    json_object_set_new(document, "locks", explain_describe_locks(optimised->graph));
    json_object_set_new(document, "remarks", remarks);
    json_object_set_new(document, "knobs", knobs);
    json_print_and_release(document, out);
}
