#include "api/explain_locks.h"

#include "support/json.h"

static const char *holder_name(const Graph *graph, uint32_t holder) {
    return operator_name(graph->program, &graph->program->operators.items[holder]);
}

void explain_print_locks(const Graph *graph, Buffer *out) {
    if (graph->locks.count) buffer_format(out, "\nLock classes, whose holders never run at once\n");
    FOR_EACH(lock, graph->locks) {
        buffer_format(out, "%4td  ", lock - graph->locks.items + 1);
        FOR_EACH(variable, lock->variables)
            buffer_format(out, "%s$%s", variable > lock->variables.items ? ", " : "",
                          graph->program->variables.items[*variable].name);
        FOR_EACH(holder, lock->holders)
            buffer_format(out, "%s%s", holder > lock->holders.items ? ", " : ": held by ", holder_name(graph, *holder));
        buffer_append_byte(out, '\n');
    }
}

json_t *explain_describe_locks(const Graph *graph) {
    json_t *locks = json_array();
    FOR_EACH(lock, graph->locks) {
        json_t *variables = json_array(), *holders = json_array();
        FOR_EACH(variable, lock->variables)
            json_array_append_new(variables, json_any_string(graph->program->variables.items[*variable].name));
        FOR_EACH(holder, lock->holders) json_array_append_new(holders, json_any_string(holder_name(graph, *holder)));
        json_array_append_new(locks, json_pack("{so so}", "variables", variables, "operators", holders));
    }
    return locks;
}
