// The planned graph for Graphviz: a box round each fused group, and each operator's remarks as its tooltip.
#include "api/explain.h"

#include "support/json.h"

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

static void print_operator(const Optimised *optimised, uint32_t index, Buffer *out) {
    const Operator *node = &optimised->program->operators.items[index];
    Origin origin = optimised->origins[index];
    bool endpoint = node->kind == OPERATOR_SOURCE || node->kind == OPERATOR_SINK;
    buffer_format(out, "        n%u [shape=%s, label=\"", index, endpoint ? "ellipse" : "box");
    print_escaped(operator_name(optimised->program, node), out);
    buffer_format(out, "\\n%s", operator_kind_name(node->kind));
    if (origin.replica_count > 1) buffer_format(out, " %u/%u", origin.replica + 1, origin.replica_count);
    buffer_format(out, "\", tooltip=\"");
    FOR_EACH(remark, optimised->remarks) {
        if (remark->node != origin.node) continue;
        buffer_format(out, "%s %s: ", remark->applied ? "applied" : "declined",
                      optimisation_name(remark->optimisation));
        print_escaped(remark->reason, out);
        buffer_format(out, "\\n");
    }
    buffer_format(out, "\"];\n");
}

void explain_print_dot(const Optimised *optimised, Buffer *out) {
    const Program *program = optimised->program;
    bool *drawn = ARENA_ARRAY(program->arena, bool, program->operators.count);
    buffer_format(out, "digraph plan {\n");
    FOR_EACH(group, optimised->groups) {
        buffer_format(out, "    subgraph cluster%td {\n        style=rounded; color=gray;\n",
                      group - optimised->groups.items + 1);
        if (group->width > 1) buffer_format(out, "        label=\"%u replicas\";\n", group->width);
        FOR_EACH(member, group->members) {
            if (!drawn[*member]) print_operator(optimised, *member, out);
            drawn[*member] = true;
        }
        buffer_format(out, "    }\n");
    }
    for (uint32_t i = 0; i < program->operators.count; i++)
        if (!drawn[i]) print_operator(optimised, i, out);
    for (uint32_t queue = 0; queue < program->queues.count; queue++) {
        const Wiring *wiring = &optimised->graph->queues[queue];
        FOR_EACH(reader, wiring->readers) buffer_format(out, "    n%u -> n%u;\n", wiring->writer, reader->node);
    }
    buffer_format(out, "}\n");
}
