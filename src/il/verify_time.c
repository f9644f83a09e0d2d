// Checks the rules of event time that involve the graph: timed inputs, operators by time, and where rows are rejected.
#include "il/verifier.h"

static void verify_timed_input(Verifier *verifier, const Endpoint *input) {
    const Function *function = input->time_of;
    VERIFY_THAT(verifier,
                is_declared(verifier, function) && function->parameter_count == 1 &&
                    function->scope.items[0]->type == input->settings.row && function->result == &type_i64,
                input->span, "\"%s\" must be a function of the program from a row of \"%s\" to an i64", function->name,
                input->settings.name);
    VERIFY_THAT(verifier, !input->settings.first, input->span, "an input cannot be both first and timed");
}

static void verify_by_time(Verifier *verifier, const Graph *graph, uint32_t index) {
    const Operator *node = &graph->program->operators.items[index];
    bool suits = node->kind == OPERATOR_CODE || node->kind == OPERATOR_MERGE || node->kind == OPERATOR_JOIN;
    VERIFY_THAT(verifier, suits && node->inputs.count, node->span,
                "only a merge, a join or an operator with a definition and inputs can be by time");
    VERIFY_THAT(verifier, !graph->components.items[graph->component_of[index]].cyclic, node->span,
                "an operator by time cannot lie on a cycle or share a variable");
    for (uint32_t port = 1; node->kind == OPERATOR_CODE && port < node->inputs.count; port++)
        VERIFY_THAT(verifier, !node->definition->inputs.items[port].on_progress, node->span,
                    "an operator by time takes progress on its first input only");
}

static void note_rejection(const Statement *statement, void *data) {
    *(bool *)data |= statement->kind == STATEMENT_REJECT;
}

static void verify_rejections(Verifier *verifier, const Graph *graph, const Operator *node) {
    const Function *handler = node->inputs.count == 1 ? node->definition->inputs.items[0].on_row : NULL;
    bool rejects = false;
    if (handler) statements_walk(handler->body, note_rejection, NULL, &rejects);
    VERIFY_THAT(verifier, !rejects || graph_source_of(graph, node->inputs.items[0]), node->span,
                "\"%s\" rejects rows, so they must come straight from an input", node->definition->name);
}

void verify_event_time(Verifier *verifier, const Graph *graph) {
    const Program *program = verifier->program;
    FOR_EACH(input, program->inputs)
        if (input->time_of) verify_timed_input(verifier, input);
    for (uint32_t i = 0; i < program->operators.count; i++) {
        const Operator *node = &program->operators.items[i];
        if (node->by_time) verify_by_time(verifier, graph, i);
        if (node->kind == OPERATOR_CODE) verify_rejections(verifier, graph, node);
    }
}
