// Reads the graph, in the order written. A queue takes its type from its declaration, or else from its writer.
#include "il/parser.h"

// An argument is any tokens with matching brackets. Blanks and comments between them become one space.
static const char *parse_annotation_argument(Parser *parser) {
    Buffer spelling = {0};
    for (int nesting = 0; nesting > 0 || !(parser_sees(parser, ",") || parser_sees(parser, ")"));) {
        const Token *token = token_ahead(parser, 0);
        nesting += token_nesting(token);
        if (token->kind == TOKEN_END || nesting < 0 || token_spells(token, ";")) break;
        if (spelling.length && token->span.offset > token[-1].span.offset + token[-1].span.length)
            buffer_append_byte(&spelling, ' ');
        buffer_append(&spelling, (Text){parser->file->text.bytes + token->span.offset, token->span.length});
        parser->cursor.at++;
    }
    if (spelling.length == 0) parser_want(parser, "an argument");
    const char *argument = arena_string(parser->arena, buffer_text(&spelling));
    buffer_free(&spelling);
    return argument;
}

// annotation := "@" name "(" { argument } ")"
AnnotationList parse_annotations(Parser *parser) {
    AnnotationList annotations = {0};
    while (parser_accept(parser, "@")) {
        const Token *name = parser_take_name(parser, "an annotation's name");
        if (!name || !parser_expect(parser, "(")) break;
        Annotation annotation = {.name = name->text.bytes};
        for (bool first = true; parser_next_item(parser, &first, ")");) {
            const char *argument = parse_annotation_argument(parser);
            VECTOR_PUSH(parser->arena, &annotation.arguments, argument);
        }
        annotation.span = parser_span_from(parser, name - 1);
        VECTOR_PUSH(parser->arena, &annotations, annotation);
    }
    return annotations;
}

static TableEntry *add_queue(Parser *parser, const Token *name, const Type *type) {
    TableEntry *entry = table_enter(&parser->queues, name->text.bytes);
    entry->number = type ? parser->program->queues.count : NO_INDEX;
    if (type) VECTOR_PUSH(parser->arena, &parser->program->queues, (Queue){name->text.bytes, type});
    return entry;
}

// After "queue" name: ":" type ";"
void parse_queue_declaration(Parser *parser, Declaration *declaration) {
    parser_expect(parser, ":");
    const Type *type = parse_type(parser);
    parser_expect(parser, ";");
    add_queue(parser, declaration->name, type)->value = declaration;
}

static const Type *queue_type(const Parser *parser, uint32_t queue) {
    return queue == NO_INDEX ? NULL : parser->program->queues.items[queue].type;
}

static uint32_t read_queue(Parser *parser, const Token *name) {
    const TableEntry *entry = table_find(&parser->queues, name->text.bytes);
    if (entry) return entry->number;
    if (parser->cursor.lost) return NO_INDEX;
    parser_unknown(parser, name, "queue", &parser->queues);
    if (parser->diagnostics->all.items[parser->diagnostics->all.count - 1].hints.count == 0)
        diagnose_hint(parser->diagnostics, "if it is written further on, declare it: queue %s: TYPE;",
                      name->text.bytes);
    return NO_INDEX;
}

static uint32_t write_queue(Parser *parser, const Token *name, const Type *type) {
    TableEntry *entry = table_find(&parser->queues, name->text.bytes);
    if (!entry) entry = add_queue(parser, name, type);
    entry->value = NULL;
    return entry->number;
}

typedef VECTOR(const Token *) Names;

typedef struct Actuals {
    Names queues, variables;
} Actuals;

// actuals := "(" { name | $name } ")"
static Actuals parse_actuals(Parser *parser, bool with_variables) {
    Actuals actuals = {0};
    parser_expect(parser, "(");
    for (bool first = true; parser_next_item(parser, &first, ")");) {
        bool variable = with_variables && token_ahead(parser, 0)->kind == TOKEN_VARIABLE;
        const Token *name = variable ? parser->cursor.at++ : parser_take_name(parser, "a queue's name");
        Names *names = variable ? &actuals.variables : &actuals.queues;
        if (name) VECTOR_PUSH(parser->arena, names, name);
    }
    return actuals;
}

// [":" type] options; an output's rows default to those of its first queue.
static uint32_t parse_endpoint(Parser *parser, const Token *name, bool input, const Type *row) {
    Program *program = parser->program;
    Table *table = input ? &parser->inputs : &parser->outputs;
    if (table_find(table, name->text.bytes))
        parser_fault(parser, name->span, "the %s \"%s\" is declared twice", input ? "input" : "output",
                     name->text.bytes);
    if ((input || parser_sees(parser, ":")) && parser_expect(parser, ":")) row = parse_type(parser);
    Endpoint endpoint = {.settings = {.name = name->text.bytes, .row = row}, .span = name->span};
    parse_endpoint_options(parser, &endpoint, input);
    uint32_t index = input ? program->inputs.count : program->outputs.count;
    if (input) VECTOR_PUSH(parser->arena, &program->inputs, endpoint);
    if (!input) VECTOR_PUSH(parser->arena, &program->outputs, endpoint);
    return table_enter(table, name->text.bytes)->number = index;
}

// After "input" or "output": name [actuals] [endpoint] ";"
// Without the endpoint, it adds queues to one that is declared already.
static void parse_endpoint_operators(Parser *parser, AnnotationList annotations, bool input) {
    const Token *name = parser_take_name(parser, "a name");
    if (!name) return;
    Names queues = {0};
    if (parser_sees(parser, "("))
        queues = parse_actuals(parser, false).queues;
    else
        VECTOR_PUSH(parser->arena, &queues, name);
    IndexList read = {0};
    for (uint32_t i = 0; !input && i < queues.count; i++) {
        uint32_t queue = read_queue(parser, queues.items[i]);
        VECTOR_PUSH(parser->arena, &read, queue);
    }
    const TableEntry *known = table_find(input ? &parser->inputs : &parser->outputs, name->text.bytes);
    uint32_t endpoint =
        known && parser_sees(parser, ";")
            ? known->number
            : parse_endpoint(parser, name, input, read.count ? queue_type(parser, read.items[0]) : NULL);
    parser_expect(parser, ";");
    for (uint32_t i = 0; i < queues.count; i++) {
        Operator node = {input ? OPERATOR_SOURCE : OPERATOR_SINK, name->span, annotations, .endpoint = endpoint};
        uint32_t queue =
            input ? write_queue(parser, queues.items[i], parser->program->inputs.items[endpoint].settings.row)
                  : read.items[i];
        IndexList *ports = input ? &node.outputs : &node.inputs;
        VECTOR_PUSH(parser->arena, ports, queue);
        VECTOR_PUSH(parser->arena, &parser->program->operators, node);
    }
}

static uint32_t find_variable(Parser *parser, const Token *name) {
    const TableEntry *entry = table_find(&parser->variables, name->text.bytes);
    if (entry) return ((const Declaration *)entry->value)->index;
    parser_unknown(parser, name, "variable", &parser->variables);
    return NO_INDEX;
}

// Those that the definition reads come first among its variables.
static void bind_variables(Parser *parser, const Declaration *declaration, Names read, Names written, Operator *node) {
    const Definition *definition = declaration->definition;
    uint32_t read_count = 0;
    FOR_EACH(formal, definition->variables) read_count += formal->read;
    if (read.count != read_count || written.count != declaration->written.count) {
        parser_fault(parser, node->span, "\"%s\" reads %u and writes %u variables, but is given %u and %u",
                     definition->name, read_count, declaration->written.count, read.count, written.count);
        return;
    }
    uint32_t count = definition->variables.count;
    node->variables = (IndexList){ARENA_ARRAY(parser->arena, uint32_t, count), count, count};
    for (uint32_t i = 0; i < read.count; i++) node->variables.items[i] = find_variable(parser, read.items[i]);
    for (uint32_t i = 0; i < written.count; i++) {
        uint32_t formal = declaration->written.items[i];
        if (formal >= read.count)
            node->variables.items[formal] = find_variable(parser, written.items[i]);
        else if (!text_equal(written.items[i]->text, read.items[formal]->text))
            parser_fault(parser, written.items[i]->span,
                         "\"%s\" writes the variable that it reads, so this must be $%s", definition->name,
                         read.items[formal]->text.bytes);
    }
}

static const Declaration *find_definition(Parser *parser, const Token *name) {
    const TableEntry *entry = table_find(&parser->definitions, name->text.bytes);
    const Declaration *declaration = entry ? entry->value : NULL;
    if (declaration) return declaration->faulty ? NULL : declaration;
    if (!parser_fault(parser, name->span, "unknown operator \"%s\"", name->text.bytes)) return NULL;
    Suggestion suggestion = {.wanted = name->text.bytes};
    FOR_EACH(known, parser->definitions.entries) suggestion_offer(&suggestion, (*known)->key.bytes);
    for (OperatorKind kind = OPERATOR_EXTERNAL; kind <= OPERATOR_PARTIAL; kind++)
        suggestion_offer(&suggestion, operator_kind_name(kind));
    diagnose_suggestion(parser->diagnostics, &suggestion);
    parser->cursor.lost = true; // It may be a misspelt template, with clauses to come.
    return NULL;
}

static void connect_definition(Parser *parser, const Token *name, Actuals inputs, Actuals outputs, Operator *node) {
    const Declaration *declaration = find_definition(parser, name);
    if (!declaration) {
        parse_by_time(parser);
        return;
    }
    const Definition *definition = node->definition = declaration->definition;
    if (outputs.queues.count > definition->outputs.count)
        parser_fault(parser, node->span, "\"%s\" has %u output%s, but is given %u", definition->name,
                     definition->outputs.count, definition->outputs.count == 1 ? "" : "s", outputs.queues.count);
    for (uint32_t i = 0; i < outputs.queues.count && i < definition->outputs.count; i++)
        write_queue(parser, outputs.queues.items[i], definition->outputs.items[i].type);
    bind_variables(parser, declaration, inputs.variables, outputs.variables, node);
    node->by_time = parse_by_time(parser);
}

static void connect_template(Parser *parser, const Token *name, Actuals inputs, Actuals outputs, Operator *node) {
    if (inputs.variables.count || outputs.variables.count)
        parser_fault(parser, node->span, "a template takes no variables");
    uint32_t least = token_spells(name, "join") ? 2 : !token_spells(name, "external");
    if (node->inputs.count < least)
        parser_fault(parser, node->span, "\"%s\" needs %s", name->text.bytes, least == 1 ? "an input" : "two inputs");
    const Type *rows[2] = {NULL, NULL};
    for (uint32_t i = 0; i < node->inputs.count && i < 2; i++) rows[i] = queue_type(parser, node->inputs.items[i]);
    const Type *type = parse_template(parser, name, rows, node);
    FOR_EACH(output, outputs.queues) {
        const char *queue = (*output)->text.bytes;
        if (node->kind == OPERATOR_EXTERNAL && !table_find(&parser->queues, queue) &&
            parser_fault(parser, (*output)->span, "the type of \"%s\" is not known", queue))
            diagnose_hint(parser->diagnostics, "declare an external operator's outputs: queue %s: TYPE;", queue);
        write_queue(parser, *output, type);
    }
}

// actuals "<-" name actuals [template] ";"
static void parse_operator(Parser *parser, AnnotationList annotations) {
    Actuals outputs = parse_actuals(parser, true);
    parser_expect_arrow(parser);
    const Token *name = parser_take_name(parser, "an operator's name");
    Actuals inputs = parse_actuals(parser, true);
    Operator node = {.kind = OPERATOR_CODE, .annotations = annotations};
    if (name && !parser->cursor.lost) {
        node.span = parser_span_from(parser, name);
        FOR_EACH(input, inputs.queues) {
            uint32_t queue = read_queue(parser, *input);
            VECTOR_PUSH(parser->arena, &node.inputs, queue);
        }
        bool template = name->kind == TOKEN_WORD && is_template(name->text.bytes);
        (template ? connect_template : connect_definition)(parser, name, inputs, outputs, &node);
    }
    FOR_EACH(output, outputs.queues) {
        uint32_t queue = write_queue(parser, *output, NULL);
        VECTOR_PUSH(parser->arena, &node.outputs, queue);
    }
    parser_expect(parser, ";");
    VECTOR_PUSH(parser->arena, &parser->program->operators, node);
}

void parse_graph_declaration(Parser *parser, Declaration *declaration) {
    (void)declaration;
    static const char *const words[] = {"input", "output", "type", "record", "fn", "operator", "var", "queue"};
    AnnotationList annotations = parse_annotations(parser);
    if (parser_sees(parser, "(")) {
        parse_operator(parser, annotations);
        return;
    }
    size_t word = annotations.count ? parser_take_word(parser, words, 2, "an input, output or operator")
                                    : parser_take_word(parser, words, COUNT_OF(words), "a declaration");
    parse_endpoint_operators(parser, annotations, word == 0);
}
