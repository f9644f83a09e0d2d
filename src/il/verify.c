// Checks a program's declarations and wiring, and sets the other parts of the verifier to work.
#include "il/river.h"

#include "il/spelling.h"
#include "il/verifier.h"
#include "io/open.h"

#include <math.h>
#include <string.h>

void verify_fault(Verifier *verifier, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnose_error(verifier->diagnostics, span, "%s", arena_format_list(verifier->scratch, format, arguments));
    va_end(arguments);
}

bool verify_same_type(Verifier *verifier, const Type *found, const Type *wanted, Span span, const char *what) {
    return VERIFY_THAT(verifier, found == wanted, span, "%s must be %s, but is %s", what,
                       type_spelling(verifier->scratch, wanted), type_spelling(verifier->scratch, found));
}

bool is_declared(Verifier *verifier, const void *function_or_definition) {
    return table_enter_address(&verifier->declared, function_or_definition)->number;
}

static void verify_unique(Verifier *verifier, Table *names, const char *name, Span span, const char *what) {
    VERIFY_THAT(verifier, table_enter(names, name)->number++ == 0, span, "two %s are called \"%s\"", what, name);
}

static bool verify_type_itself(Verifier *verifier, const Type *type, Span span) {
    const char *obstacle = type_obstacle(type);
    if (type == &type_void || type->kind == TYPE_RING) obstacle = "no value of River's has this type";
    if (!type_is_laid_out(type)) obstacle = "this type holds a record that is undefined or holds itself";
    if (type->kind == TYPE_MAP && !type_has_equality(type->key)) obstacle = "a map's key cannot hold a closure";
    if (obstacle) diagnose_error(verifier->diagnostics, span, "%s", obstacle);
    Table names = {.arena = verifier->scratch};
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        verify_unique(verifier, &names, type->fields[i].name, span, "fields");
    return !obstacle;
}

void verify_type(Verifier *verifier, const Type *type, Span span) {
    if (type_is_scalar(type) || table_enter_address(&verifier->checked_types, type)->number) return;
    VECTOR(const Type *) waiting = {0};
    VECTOR_PUSH(verifier->scratch, &waiting, type);
    while (waiting.count) {
        const Type *whole = waiting.items[--waiting.count];
        if (table_enter_address(&verifier->checked_types, whole)->number++ ||
            !verify_type_itself(verifier, whole, span))
            continue;
        uint32_t parts = type_part_count(whole) - (whole->kind == TYPE_CLOSURE && whole->element == &type_void);
        for (uint32_t i = 0; i < parts; i++) VECTOR_PUSH(verifier->scratch, &waiting, type_part(whole, i));
    }
}

// `row` is the type of its one parameter, or NULL if it has none.
static void verify_handler(Verifier *verifier, const Definition *definition, const Function *handler, const Type *row) {
    if (!handler) return;
    bool takes = row ? handler->parameter_count == 1 && handler->scope.count && handler->scope.items[0]->type == row
                     : handler->parameter_count == 0;
    if (VERIFY_THAT(verifier, takes && handler->result == &type_void, handler->span,
                    "a handler takes its input's row, if any, and has no result"))
        verify_function(verifier, handler, definition);
}

static void verify_input_port(Verifier *verifier, const Definition *definition, const Port *port) {
    Span span = definition->span;
    const Type *type = port->type;
    verify_type(verifier, type, span);
    VERIFY_THAT(verifier, port->pop <= port->peek, span, "the input \"%s\" pops more than it peeks", port->name);
    if (port->peek)
        VERIFY_THAT(verifier, !port->on_row && !port->timed, port->on_row ? port->on_row->span : span,
                    "the rows of \"%s\" wait for \"on work\", so they can have no handler and cannot be timed",
                    port->name);
    else
        VERIFY_THAT(verifier, port->on_row, span, "the input \"%s\" needs a handler: on %s(row) { }", port->name,
                    port->name);
    if (port->timed) {
        VERIFY_THAT(verifier, type->kind == TYPE_RECORD && type->count && type->fields[0].type == &type_i64, span,
                    "the rows of the timed input \"%s\" must be records that start with an i64", port->name);
        VERIFY_THAT(verifier, definition->on_work, span, "the timed input \"%s\" needs an operator with rates",
                    port->name);
    }
    verify_handler(verifier, definition, port->on_row, type);
    verify_handler(verifier, definition, port->on_punctuation, NULL);
    verify_handler(verifier, definition, port->on_progress, &type_i64);
}

static void verify_definition(Verifier *verifier, const Definition *definition) {
    Span span = definition->span;
    bool rates = false, pops = false;
    FOR_EACH(port, definition->inputs) {
        verify_input_port(verifier, definition, port);
        rates |= port->peek > 0;
        pops |= port->pop > 0;
    }
    FOR_EACH(port, definition->outputs) {
        verify_type(verifier, port->type, span);
        rates |= port->push > 0;
    }
    FOR_EACH(variable, definition->variables) {
        verify_type(verifier, variable->type, span);
        VERIFY_THAT(verifier, variable->read || variable->written, span, "$%s is neither read nor written",
                    variable->name);
    }
    VERIFY_THAT(verifier, !rates || definition->on_work, span, "\"%s\" has rates, so it needs \"on work\"",
                definition->name);
    VERIFY_THAT(verifier, pops || !definition->on_work, span, "\"%s\" has \"on work\", so one of its inputs must pop",
                definition->name);
    const Function *handlers[] = {definition->on_start, definition->on_clock, definition->on_work, definition->on_end};
    for (size_t i = 0; i < COUNT_OF(handlers); i++) verify_handler(verifier, definition, handlers[i], NULL);
}

static void verify_code(Verifier *verifier) {
    const Program *program = verifier->program;
    Table functions = {.arena = verifier->scratch}, definitions = functions, variables = functions;
    FOR_EACH(function, program->functions) table_enter_address(&verifier->declared, *function)->number = 1;
    FOR_EACH(function, program->functions) {
        verify_unique(verifier, &functions, (*function)->name, (*function)->span, "functions");
        verify_function(verifier, *function, NULL);
    }
    FOR_EACH(definition, program->definitions) {
        table_enter_address(&verifier->declared, *definition)->number = 1;
        verify_unique(verifier, &definitions, (*definition)->name, (*definition)->span, "definitions");
        verify_definition(verifier, *definition);
    }
    FOR_EACH(variable, program->variables) {
        verify_unique(verifier, &variables, variable->name, variable->span, "variables");
        verify_type(verifier, variable->type, variable->span);
        if (!variable->initial) continue;
        Body body = body_open(verifier, variable->scope, variable->span);
        verify_value(&body, variable->initial);
        verify_same_type(verifier, variable->initial->type, variable->type, variable->initial->span,
                         "the initial value");
    }
}

static void verify_external(Verifier *verifier, const External *external) {
    if (!VERIFY_THAT(verifier, external->name && external->file, external->span,
                     "external code needs both its name and its file"))
        return;
    bool plain = external->name[0];
    for (const char *byte = external->name; *byte; byte++) plain &= is_name_byte(*byte);
    VERIFY_THAT(verifier, plain, external->span, "the name of external code may hold only letters, digits and _");
}

static void verify_endpoint(Verifier *verifier, const Endpoint *endpoint, Direction direction) {
    const EndpointSettings *settings = &endpoint->settings;
    Span span = endpoint->span;
    if (!VERIFY_THAT(verifier, settings->row && settings->row->kind == TYPE_RECORD, span,
                     "the rows of \"%s\" must be records", settings->name))
        return;
    verify_type(verifier, settings->row, span);
    VERIFY_THAT(verifier,
                isfinite(settings->initial_delay + settings->rows_per_second) && settings->initial_delay >= 0 &&
                    settings->rows_per_second >= 0,
                span, "initial_delay and rows_per_second must be finite, and not negative");
    if (endpoint->external) {
        verify_external(verifier, endpoint->external);
    } else if (VERIFY_THAT(verifier, settings->path && settings->path[0], span, "\"%s\" needs a path",
                           settings->name)) {
        const char *obstacle = format_obstacle(verifier->scratch, format_settle(settings), settings->row);
        if (!obstacle) obstacle = settings_obstacle(verifier->scratch, settings, direction);
        if (obstacle) diagnose_error(verifier->diagnostics, span, "%s", obstacle);
    }
}

static void verify_endpoints(Verifier *verifier, const Endpoint *endpoints, uint32_t count, OperatorKind kind) {
    Table names = {.arena = verifier->scratch};
    bool *used = ARENA_ARRAY(verifier->scratch, bool, count);
    FOR_EACH(node, verifier->program->operators)
        if (node->kind == kind && node->endpoint < count) used[node->endpoint] = true;
    for (uint32_t i = 0; i < count; i++) {
        const Endpoint *endpoint = &endpoints[i];
        verify_unique(verifier, &names, endpoint->settings.name, endpoint->span,
                      kind == OPERATOR_SOURCE ? "inputs" : "outputs");
        if (VERIFY_THAT(verifier, used[i], endpoint->span, "\"%s\" has no queue", endpoint->settings.name))
            verify_endpoint(verifier, endpoint, kind == OPERATOR_SOURCE ? DIRECTION_IN : DIRECTION_OUT);
    }
}

static void verify_queue_type(Verifier *verifier, const Operator *node, uint32_t index, const Type *wanted) {
    const Queue *queue = &verifier->program->queues.items[index];
    if (wanted && queue->type != wanted)
        verify_same_type(verifier, queue->type, wanted, node->span,
                         arena_format(verifier->scratch, "\"%s\"", queue->name));
}

static void verify_endpoint_operator(Verifier *verifier, const Operator *node) {
    const Program *program = verifier->program;
    bool source = node->kind == OPERATOR_SOURCE;
    if (!VERIFY_THAT(verifier,
                     node->endpoint < (source ? program->inputs.count : program->outputs.count) &&
                         node->inputs.count == !source && node->outputs.count == source,
                     node->span, "a %s has one queue and one of the program's %ss", operator_kind_name(node->kind),
                     source ? "input" : "output"))
        return;
    const Endpoint *endpoint = &(source ? program->inputs.items : program->outputs.items)[node->endpoint];
    FOR_EACH(queue, source ? node->outputs : node->inputs)
        verify_queue_type(verifier, node, *queue, endpoint->settings.row);
}

static void verify_bound_variables(Verifier *verifier, const Operator *node) {
    for (uint32_t i = 0; i < node->variables.count; i++) {
        const Variable *variable = &verifier->program->variables.items[node->variables.items[i]];
        verify_same_type(verifier, variable->type, node->definition->variables.items[i].type, node->span,
                         arena_format(verifier->scratch, "$%s", variable->name));
        for (uint32_t j = 0; j < i; j++)
            VERIFY_THAT(verifier, node->variables.items[j] != node->variables.items[i], node->span,
                        "$%s is bound twice to one operator", variable->name);
    }
}

static void verify_code_operator(Verifier *verifier, const Operator *node) {
    const Definition *definition = node->definition;
    VERIFY_THAT(verifier, is_declared(verifier, definition), node->span,
                "\"%s\" is not among the program's definitions", definition->name);
    if (!VERIFY_THAT(verifier,
                     node->inputs.count == definition->inputs.count && node->outputs.count == definition->outputs.count,
                     node->span, "\"%s\" reads %u and writes %u queues, but is given %u and %u", definition->name,
                     definition->inputs.count, definition->outputs.count, node->inputs.count, node->outputs.count))
        return;
    for (uint32_t i = 0; i < node->inputs.count; i++)
        verify_queue_type(verifier, node, node->inputs.items[i], definition->inputs.items[i].type);
    for (uint32_t i = 0; i < node->outputs.count; i++)
        verify_queue_type(verifier, node, node->outputs.items[i], definition->outputs.items[i].type);
    verify_bound_variables(verifier, node);
}

static bool all_below(IndexList indexes, uint32_t limit) {
    FOR_EACH(index, indexes)
        if (*index >= limit) return false;
    return true;
}

static void verify_operator(Verifier *verifier, const Operator *node, bool *written) {
    const Program *program = verifier->program;
    if (!VERIFY_THAT(
            verifier,
            all_below(node->inputs, program->queues.count) && all_below(node->outputs, program->queues.count) &&
                all_below(node->variables, program->variables.count) &&
                node->variables.count == (node->kind == OPERATOR_CODE ? node->definition->variables.count : 0),
            node->span, "this operator's queues or variables are not the program's, or not those that it needs"))
        return;
    FOR_EACH(output, node->outputs) {
        const Queue *queue = &program->queues.items[*output];
        verify_type(verifier, queue->type, node->span);
        if (!VERIFY_THAT(verifier, !written[*output], node->span, "the queue \"%s\" has a writer already", queue->name))
            diagnose_hint(verifier->diagnostics, "write two queues, and merge them");
        written[*output] = true;
    }
    switch (node->kind) {
    case OPERATOR_SOURCE:
    case OPERATOR_SINK: verify_endpoint_operator(verifier, node); break;
    case OPERATOR_CODE: verify_code_operator(verifier, node); break;
    case OPERATOR_EXTERNAL: verify_external(verifier, node->external); break;
    default: verify_template(verifier, node); break;
    }
}

static void verify_wiring(Verifier *verifier) {
    const Program *program = verifier->program;
    bool *written = ARENA_ARRAY(verifier->scratch, bool, program->queues.count);
    FOR_EACH(node, program->operators) verify_operator(verifier, node, written);
    Table names = {.arena = verifier->scratch};
    for (uint32_t i = 0; i < program->queues.count; i++) {
        const char *name = program->queues.items[i].name;
        verify_unique(verifier, &names, name, (Span){0}, "queues");
        VERIFY_THAT(verifier, written[i], (Span){0}, "nothing writes the queue \"%s\"", name);
    }
}

bool river_verify(const Program *program, Diagnostics *diagnostics) {
    Arena scratch = {0};
    Verifier verifier = {program, diagnostics, &scratch, {.arena = &scratch}, {.arena = &scratch}};
    uint32_t faults = diagnostics->error_count;
    verify_code(&verifier);
    verify_endpoints(&verifier, program->inputs.items, program->inputs.count, OPERATOR_SOURCE);
    verify_wiring(&verifier);
    verify_endpoints(&verifier, program->outputs.items, program->outputs.count, OPERATOR_SINK);
    if (faults == diagnostics->error_count) {
        const Graph *graph = graph_create(program);
        verify_retractions(&verifier, graph);
        verify_lanes(&verifier, graph);
        verify_event_time(&verifier, graph);
    }
    arena_free(&scratch);
    return faults == diagnostics->error_count;
}
