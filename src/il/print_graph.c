// Prints the operators in their order, with the inputs, outputs and queue declarations that they need.
#include "il/printer.h"

#include "io/options.h"
#include "support/secrets.h"

#include "il/spelling.h"
#include "runtime/format_word.h"

#include <string.h>

void put_annotations(Printer *printer, AnnotationList annotations) {
    for (uint32_t i = 0; i < annotations.count; i++) {
        const Annotation *annotation = &annotations.items[i];
        put(printer, i ? " @" : "@");
        spell_name(annotation->name, false, printer->out);
        put(printer, "(");
        for (uint32_t j = 0; j < annotation->arguments.count; j++)
            buffer_format(printer->out, "%s%s", j ? ", " : "", annotation->arguments.items[j]);
        put(printer, ")");
    }
    if (annotations.count) put_line(printer);
}

static bool same_annotations(AnnotationList left, AnnotationList right) {
    bool same = left.count == right.count;
    for (uint32_t i = 0; same && i < left.count; i++) {
        StringList ones = left.items[i].arguments, others = right.items[i].arguments;
        same = strcmp(left.items[i].name, right.items[i].name) == 0 && ones.count == others.count;
        for (uint32_t j = 0; same && j < ones.count; j++) same = strcmp(ones.items[j], others.items[j]) == 0;
    }
    return same;
}

void put_definition_name(Printer *printer, const Definition *definition) {
    const char *name = name_of(&printer->definitions, definition);
    if (!name) name = definition->name;
    spell_name(name, is_template(name), printer->out);
}

IndexList listed_variables(Printer *printer, const Definition *definition, bool inputs) {
    IndexList listed = {0};
    const FormalVariable *formals = definition->variables.items;
    for (uint32_t i = 0; i < definition->variables.count; i++)
        if (formals[i].read && (inputs || formals[i].written)) VECTOR_PUSH(printer->scratch, &listed, i);
    for (uint32_t i = 0; !inputs && i < definition->variables.count; i++)
        if (!formals[i].read) VECTOR_PUSH(printer->scratch, &listed, i);
    return listed;
}

typedef struct Actuals {
    IndexList queues, variables;
} Actuals;

static void put_actual_list(Printer *printer, const void *item) {
    const Actuals *actuals = item;
    uint32_t count = 0;
    put_open(printer, "(");
    FOR_EACH(queue, actuals->queues) {
        put_item(printer, count++);
        spell_name(printer->program->queues.items[*queue].name, false, printer->out);
    }
    FOR_EACH(variable, actuals->variables) {
        put_item(printer, count++);
        put(printer, "$");
        spell_name(printer->program->variables.items[*variable].name, false, printer->out);
    }
    put_close(printer, ")");
}

static void put_actuals(Printer *printer, const Operator *node, bool inputs) {
    Actuals actuals = {.queues = inputs ? node->inputs : node->outputs};
    if (node->kind == OPERATOR_CODE) actuals.variables = listed_variables(printer, node->definition, inputs);
    FOR_EACH(variable, actuals.variables) *variable = node->variables.items[*variable];
    put_fitted(printer, put_actual_list, &actuals);
}

static void put_option(Printer *printer, uint32_t *count, const char *name) {
    put_item(printer, (*count)++);
    buffer_format(printer->out, "%s = ", name);
}

static void put_string_option(Printer *printer, uint32_t *count, const char *name, const char *value) {
    if (!value) return;
    put_option(printer, count, name);
    put_string(printer, value);
}

static void put_flag_option(Printer *printer, uint32_t *count, const char *name, bool given, bool value) {
    if (!given) return;
    put_option(printer, count, name);
    put(printer, value ? "true" : "false");
}

static void put_count_option(Printer *printer, uint32_t *count, const char *name, uint64_t value) {
    if (value == 0) return;
    put_option(printer, count, name);
    buffer_format(printer->out, "%llu", (unsigned long long)value);
}

static void put_amount_option(Printer *printer, uint32_t *count, const char *name, double value) {
    if (value == 0) return;
    put_option(printer, count, name);
    put_float(printer, &type_f64, value);
}

static void put_settings(Printer *printer, uint32_t *count, const char *name, SettingList settings, bool of_client) {
    if (settings.count == 0) return;
    put_option(printer, count, name);
    put_open(printer, "{");
    for (uint32_t i = 0; i < settings.count; i++) {
        ForeignSetting setting = settings.items[i];
        put_item(printer, i);
        spell_name(setting.name, false, printer->out);
        put(printer, ": ");
        bool secret = of_client && setting_is_secret(text_of(setting.name), text_of(setting.value));
        put_string(printer, secret ? SECRET_MASK : setting.value);
    }
    put_close(printer, "}");
}

static void put_external_options(Printer *printer, uint32_t *count, const char *word, const External *external) {
    put_string_option(printer, count, word, external->name);
    put_string_option(printer, count, "file", external->file);
    put_settings(printer, count, "settings", external->settings, false);
}

static void put_place(Printer *printer, uint32_t *count, const EndpointSettings *settings) {
    Arena arena = {0};
    if (settings->path) put_string_option(printer, count, "path", redacted(&arena, text_of(settings->path)));
    arena_free(&arena);
    put_settings(printer, count, "client", settings->client, true);
}

static void put_operator_options(Printer *printer, const void *external) {
    uint32_t count = 0;
    put_open(printer, " with (");
    put_external_options(printer, &count, "name", external);
    put_close(printer, ")");
}

static void put_dates_option(Printer *printer, uint32_t *count, const EndpointSettings *settings) {
    uint32_t listed = 0;
    for (uint32_t i = 0; settings->dates && i < settings->row->count; i++) {
        if (!settings->dates[i]) continue;
        if (listed == 0) put_option(printer, count, "dates");
        put(printer, listed++ ? ", " : "[");
        spell_name(settings->row->fields[i].name, false, printer->out);
    }
    if (listed) put(printer, "]");
}

static void put_endpoint_options(Printer *printer, const void *item) {
    const Endpoint *endpoint = item;
    const EndpointSettings *settings = &endpoint->settings;
    uint32_t count = 0;
    put_open(printer, " with (");
    put_place(printer, &count, settings);
    put_string_option(printer, &count, "format", format_word(settings->format));
    put_flag_option(printer, &count, "header", settings->header != HEADER_AUTOMATIC,
                    settings->header == HEADER_PRESENT);
    put_string_option(printer, &count, "delimiter", settings->separator ? (char[]){settings->separator, '\0'} : NULL);
    put_string_option(printer, &count, "timezone", settings->timezone);
    put_string_option(printer, &count, "time_format", settings->time_format);
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        const char *value = file_option_get(option, &settings->file);
        if (file_option_is_switch(option))
            put_flag_option(printer, &count, option->name, value, value && *value == 't');
        else
            put_string_option(printer, &count, option->name, value);
    }
    if (settings->skip) {
        put_option(printer, &count, "skip");
        buffer_format(printer->out, "%u", settings->skip);
    }
    put_flag_option(printer, &count, "inferred", settings->inferred, true);
    put_flag_option(printer, &count, "nulls", settings->nulls, true);
    if (settings->columns && settings->row->count) {
        put_option(printer, &count, "columns");
        for (uint32_t i = 0; i < settings->row->count; i++)
            buffer_format(printer->out, "%s%u", i ? ", " : "[", settings->columns[i] + 1);
        put(printer, "]");
    }
    put_dates_option(printer, &count, settings);
    put_flag_option(printer, &count, "paced", settings->paced, true);
    put_amount_option(printer, &count, "initial_delay", settings->initial_delay);
    put_amount_option(printer, &count, "rows_per_second", settings->rows_per_second);
    put_amount_option(printer, &count, "idle_timeout", settings->idle_timeout);
    put_count_option(printer, &count, "items", settings->items);
    put_count_option(printer, &count, "lead", settings->lead);
    put_count_option(printer, &count, "round", settings->round);
    put_flag_option(printer, &count, "changes", settings->changes, true);
    put_flag_option(printer, &count, "first", settings->first, true);
    put_flag_option(printer, &count, "shed", settings->never_shed, false);
    if (endpoint->time_of) {
        put_option(printer, &count, "time");
        put_function_name(printer, endpoint->time_of);
    }
    if (endpoint->external) put_external_options(printer, &count, "external", endpoint->external);
    put_close(printer, ")");
}

static void put_event_arguments(Printer *printer, const Policy *policy) {
    put(printer, "(");
    put_expression(printer, policy->measure);
    put(printer, ", ");
    if (policy->kind == POLICY_HOP) buffer_format(printer->out, "%lld, ", (long long)policy->step);
    if (policy->kind == POLICY_SPAN) {
        put_expression(printer, policy->end);
    } else {
        buffer_format(printer->out, "%lld", (long long)policy->amount);
    }
    put(printer, ")");
}

static void put_policy(Printer *printer, const char *before, const Policy *policy) {
    if (policy->kind == POLICY_NONE) return;
    buffer_format(printer->out, "%s%s", before, policy_name(policy->kind));
    if (policy_in_event_time(policy->kind)) {
        put_event_arguments(printer, policy);
    } else if (policy->kind == POLICY_PROBE || policy->kind == POLICY_UNTIL) {
        put(printer, "(");
        put_expression(printer, policy->measure);
        put(printer, ")");
    } else if (policy->kind == POLICY_DELTA) {
        put(printer, "(");
        put_expression(printer, policy->measure);
        put(printer, ", ");
        put_expression(printer, policy->delta);
        put(printer, ")");
    } else if (policy->kind == POLICY_COUNT || policy->kind == POLICY_TIME) {
        buffer_format(printer->out, "(%lld)", (long long)policy->amount);
    }
}

static void put_keys(Printer *printer, ExpressionList keys) {
    for (uint32_t i = 0; i < keys.count; i++) {
        if (i) put(printer, ", ");
        put_expression(printer, keys.items[i]);
    }
}

static void put_window_and_keys(Printer *printer, const char *side, const Window *window, ExpressionList keys) {
    put_line(printer);
    put(printer, side);
    put_policy(printer, "window ", &window->size);
    put_policy(printer, " slide ", &window->slide);
    if (window->per_key) put(printer, " per_key");
    if (window->eager) put(printer, " eager");
    put(printer, window->fifo ? " fifo;" : ";");
    if (keys.count == 0) return;
    put_line(printer);
    buffer_format(printer->out, "%skey ", side);
    put_keys(printer, keys);
    put(printer, ";");
}

static void put_clause(Printer *printer, const char *words, const Expression *value) {
    if (!value) return;
    put_line(printer);
    put(printer, words);
    put_expression(printer, value);
    put(printer, ";");
}

static void put_order(Printer *printer, const char *word, SortKeyList order) {
    FOR_EACH(key, order) {
        put(printer, key == order.items ? word : ", ");
        put_expression(printer, key->value);
        if (key->descending) put(printer, " descending");
    }
}

// Whatever begins with a function or record of the program's might begin with the word "distinct".
static bool begins_with_distinct(const Expression *expression) {
    const char *name = expression->kind == EXPRESSION_CALL      ? expression->function->name
                       : expression->kind == EXPRESSION_COMPOSE ? expression->type->name
                                                                : NULL;
    if (name) return text_is(text_of(name), "distinct");
    return expression->operands.count && begins_with_distinct(expression->operands.items[0]);
}

static void put_fold(Printer *printer, const Fold *fold) {
    bool guarded = fold->argument && begins_with_distinct(fold->argument);
    buffer_format(printer->out, " = %s(%s%s", fold_name(fold->kind), fold->distinct ? "distinct " : "",
                  guarded ? "(" : "");
    if (fold->argument) put_expression(printer, fold->argument);
    put(printer, guarded ? "))" : ")");
    if (fold->filter) {
        put(printer, " where ");
        put_expression(printer, fold->filter);
    }
    put_order(printer, " order ", fold->order);
    if (fold->limit) buffer_format(printer->out, " limit %lld", (long long)fold->limit);
    put(printer, ";");
}

static void put_aggregate(Printer *printer, const Aggregate *aggregate) {
    show_local(printer, aggregate->scope.items[0], "row");
    put_window_and_keys(printer, "", &aggregate->window, aggregate->keys);
    FOR_EACH(fold, aggregate->folds) {
        show_local(printer, fold->result, fold->result->name);
        put_line(printer);
        put(printer, "let ");
        put_local(printer, fold->result);
        put_fold(printer, fold);
    }
    put_clause(printer, "yield ", aggregate->yield);
}

static void put_sort(Printer *printer, const Sort *sort) {
    show_local(printer, sort->scope.items[0], "row");
    put_window_and_keys(printer, "", &sort->window, sort->keys);
    if (sort->order.count == 0) return;
    put_line(printer);
    put_order(printer, "order ", sort->order);
    put(printer, ";");
}

static void put_join(Printer *printer, const Join *join) {
    show_local(printer, join->scope.items[0], "left");
    show_local(printer, join->scope.items[1], "right");
    put_window_and_keys(printer, "left ", &join->sides[0].window, join->sides[0].keys);
    put_window_and_keys(printer, "right ", &join->sides[1].window, join->sides[1].keys);
    put_clause(printer, "where ", join->condition);
    put_clause(printer, "yield ", join->yield);
    put_clause(printer, "left matched ", join->sides[0].matched);
    put_clause(printer, "right matched ", join->sides[1].matched);
    put_clause(printer, "left unmatched ", join->sides[0].unmatched);
    put_clause(printer, "right unmatched ", join->sides[1].unmatched);
}

static void put_template(Printer *printer, const Operator *node) {
    switch (node->kind) {
    case OPERATOR_EXTERNAL: put_fitted(printer, put_operator_options, node->external); break;
    case OPERATOR_AGGREGATE:
    case OPERATOR_SORT:
    case OPERATOR_JOIN:
        put_open(printer, " {");
        if (node->kind == OPERATOR_AGGREGATE) put_aggregate(printer, node->aggregate);
        if (node->kind == OPERATOR_SORT) put_sort(printer, node->sort);
        if (node->kind == OPERATOR_JOIN) put_join(printer, node->join);
        put_close(printer, "}");
        break;
    case OPERATOR_MERGE: put(printer, node->by_time ? "" : " by row"); break;
    case OPERATOR_MERGE_ANY: put(printer, " by arrival"); break;
    case OPERATOR_GATHER: put(printer, " by origin"); break;
    case OPERATOR_SPLIT_BLOCKS: put(printer, " by block"); break;
    case OPERATOR_SPLIT_KEYS:
        show_local(printer, node->router->scope.items[0], "row");
        put(printer, " by key (");
        put_keys(printer, node->router->keys);
        put(printer, ")");
        break;
    case OPERATOR_MARK:
        show_local(printer, node->router->scope.items[0], "row");
        put_policy(printer, " ", &node->router->policy);
        break;
    default: break;
    }
    hide_locals(printer, 0);
}

static void put_operator(Printer *printer, const Operator *node) {
    put_annotations(printer, node->annotations);
    put_actuals(printer, node, false);
    put(printer, " <- ");
    if (node->kind == OPERATOR_CODE)
        put_definition_name(printer, node->definition);
    else
        put(printer, operator_kind_name(node->kind));
    put_actuals(printer, node, true);
    if (node->by_time) put(printer, " by time");
    put_template(printer, node);
    put(printer, ";\n");
}

// With `declares`, also its type and options.
static void put_endpoint(Printer *printer, bool input, uint32_t index, IndexList queues, bool declares) {
    const Program *program = printer->program;
    const Endpoint *endpoint = &(input ? program->inputs.items : program->outputs.items)[index];
    put(printer, input ? "input " : "output ");
    spell_name(endpoint->settings.name, false, printer->out);
    if (queues.count != 1 || strcmp(program->queues.items[queues.items[0]].name, endpoint->settings.name) != 0)
        put_fitted(printer, put_actual_list, &(Actuals){.queues = queues});
    if (declares && (input || queues.count == 0)) {
        put(printer, ": ");
        put_type(printer, endpoint->settings.row);
    }
    if (declares) put_fitted(printer, put_endpoint_options, endpoint);
    put(printer, ";\n");
}

// Prints a run of sources or sinks as one declaration. Endpoints keep their own order, so any earlier ones that are
// still among the `*declared` to come are declared first, with no queues.
static void put_endpoint_run(Printer *printer, const Operator *nodes, uint32_t count, uint32_t *declared) {
    bool input = nodes->kind == OPERATOR_SOURCE;
    for (; *declared < nodes->endpoint; ++*declared) put_endpoint(printer, input, *declared, (IndexList){0}, true);
    IndexList queues = {0};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(printer->scratch, &queues, (input ? nodes[i].outputs : nodes[i].inputs).items[0]);
    bool declares = *declared == nodes->endpoint;
    *declared += declares;
    put_annotations(printer, nodes->annotations);
    put_endpoint(printer, input, nodes->endpoint, queues, declares);
}

static uint32_t run_length(const Operator *nodes, uint32_t most) {
    uint32_t count = 1;
    while ((nodes->kind == OPERATOR_SOURCE || nodes->kind == OPERATOR_SINK) && count < most &&
           nodes[count].kind == nodes->kind && nodes[count].endpoint == nodes->endpoint &&
           same_annotations(nodes[count].annotations, nodes->annotations))
        count++;
    return count;
}

static void declare_queues(Printer *printer, IndexList queues, bool *known) {
    FOR_EACH(index, queues) {
        if (known[*index]) continue;
        known[*index] = true;
        put(printer, "queue ");
        spell_name(printer->program->queues.items[*index].name, false, printer->out);
        put(printer, ": ");
        put_type(printer, printer->program->queues.items[*index].type);
        put(printer, ";\n");
    }
}

void put_graph(Printer *printer) {
    const Program *program = printer->program;
    bool *known = ARENA_ARRAY(printer->scratch, bool, program->queues.count);
    uint32_t inputs_declared = 0, outputs_declared = 0;
    for (uint32_t i = 0, count = 0; i < program->operators.count; i += count) {
        const Operator *node = &program->operators.items[i];
        count = run_length(node, program->operators.count - i);
        for (const Operator *member = node; member < node + count; member++) {
            declare_queues(printer, member->inputs, known);
            if (member->kind == OPERATOR_EXTERNAL) declare_queues(printer, member->outputs, known);
            FOR_EACH(output, member->outputs) known[*output] = true;
        }
        if (node->kind == OPERATOR_SOURCE || node->kind == OPERATOR_SINK)
            put_endpoint_run(printer, node, count,
                             node->kind == OPERATOR_SOURCE ? &inputs_declared : &outputs_declared);
        else
            put_operator(printer, node);
    }
}
