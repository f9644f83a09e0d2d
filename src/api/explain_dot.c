// The planned graph for Graphviz: a box round each fused group, and each operator's remarks as its tooltip.
#include "api/explain.h"

#include "support/json.h"

#include <inttypes.h>

// Inside quotes Graphviz gives meaning to the backslash and to HTML's entities, and takes only UTF-8 unless told.
static void print_escaped(const char *text, Buffer *out) {
    json_t *checked = json_any_string(text);
    for (const char *byte = json_string_value(checked); *byte; byte++) {
        if (*byte == '"' || *byte == '\\') buffer_append_byte(out, '\\');
        if (*byte == '&')
            buffer_append(out, text_of("&amp;"));
        else
            buffer_append_byte(out, (char)((unsigned char)*byte < ' ' ? ' ' : *byte));
    }
    json_decref(checked);
}

static void print_remark(const Remark *remark, Buffer *out) {
    buffer_format(out, "%s %s: ", remark->applied ? "applied" : "declined", optimisation_name(remark->optimisation));
    print_escaped(remark->reason, out);
    buffer_format(out, "\\n");
}

// Each replica and part shows the figures of the whole operator.
static const Finding *finding_for(const Explanation *explanation, uint32_t index) {
    const Optimised *optimised = explanation->optimised;
    if (!explanation->findings || operator_moves_batches(&optimised->program->operators.items[index])) return NULL;
    FOR_EACH(finding, explanation->findings->operators) {
        if (finding->measured.node == optimised->origins[index].node) return finding;
    }
    return NULL;
}

static void print_operator(const Explanation *explanation, uint32_t index, Buffer *out) {
    const Optimised *optimised = explanation->optimised;
    const Operator *node = &optimised->program->operators.items[index];
    Origin origin = optimised->origins[index];
    bool endpoint = node->kind == OPERATOR_SOURCE || node->kind == OPERATOR_SINK;
    buffer_format(out, "        n%u [shape=%s, label=\"", index, endpoint ? "ellipse" : "box");
    print_escaped(operator_name(optimised->program, node), out);
    buffer_format(out, "\\n%s", operator_kind_name(node->kind));
    if (origin.replica_count > 1) buffer_format(out, " %u/%u", origin.replica + 1, origin.replica_count);
    const Finding *finding = finding_for(explanation, index);
    if (finding)
        buffer_format(out, "\\n%.0f%% of the time, %" PRIu64 " rows\", style=filled, fillcolor=\"0 %.2f 1",
                      100 * finding->share,
                      node->kind == OPERATOR_SOURCE ? finding->measured.rows_out : finding->measured.rows_in,
                      0.7 * finding->share);
    buffer_format(out, "\", tooltip=\"");
    FOR_EACH(remark, optimised->remarks) {
        if (remark->node == origin.node) print_remark(remark, out);
    }
    buffer_format(out, "\"];\n");
}

// What concerns no one operator is the graph's own tooltip.
static void print_heading(const Explanation *explanation, Buffer *out) {
    RemarkList remarks = explain_remarks(explanation->optimised);
    buffer_format(out, "digraph plan {\n    tooltip=\"");
    FOR_EACH(remark, remarks) {
        if (remark->node == NO_OPERATOR) print_remark(remark, out);
    }
    buffer_format(out, "\";\n");
}

// A sentence to a line. It comes last, or the groups would inherit it.
static void print_caption(const char *text, Buffer *out) {
    buffer_format(out, "    label=\"");
    size_t start = out->length;
    print_escaped(text, out);
    for (char *byte = out->bytes + start; byte + 1 < out->bytes + out->length; byte++)
        if (byte[0] == '.' && byte[1] == ' ') byte[1] = '\n';
    buffer_format(out, "\";\n");
}

void explain_print_dot(const Explanation *explanation, Buffer *out) {
    const Optimised *optimised = explanation->optimised;
    const Program *program = optimised->program;
    bool *drawn = ARENA_ARRAY(program->arena, bool, program->operators.count);
    print_heading(explanation, out);
    FOR_EACH(group, optimised->groups) {
        buffer_format(out, "    subgraph cluster%td {\n        style=rounded; color=gray;\n",
                      group - optimised->groups.items + 1);
        if (group->width > 1) buffer_format(out, "        label=\"%u replicas\";\n", group->width);
        FOR_EACH(member, group->members) {
            if (!drawn[*member]) print_operator(explanation, *member, out);
            drawn[*member] = true;
        }
        buffer_format(out, "    }\n");
    }
    for (uint32_t i = 0; i < program->operators.count; i++)
        if (!drawn[i]) print_operator(explanation, i, out);
    for (uint32_t queue = 0; queue < program->queues.count; queue++) {
        const Wiring *wiring = &optimised->graph->queues[queue];
        FOR_EACH(reader, wiring->readers) buffer_format(out, "    n%u -> n%u;\n", wiring->writer, reader->node);
    }
    if (explanation->findings) print_caption(explanation->findings->bottleneck, out);
    buffer_format(out, "}\n");
}
