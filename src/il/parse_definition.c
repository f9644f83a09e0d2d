// Reads functions and operators' definitions: all signatures first, so that any body may use any of them.
#include "il/parser.h"

// After "fn" name: "(" fields ")" ["inout" "(" field ")"] ["->" type]
void parse_function_signature(Parser *parser, Declaration *declaration) {
    Function *function = declaration->function = ARENA_NEW(parser->arena, Function);
    *function = (Function){.name = declaration->name->text.bytes, .span = declaration->name->span};
    FieldList parameters = {0};
    bool sound = parser_expect(parser, "(") && parse_fields(parser, ")", &parameters);
    uint32_t plain = parameters.count;
    function->inout = parser_accept(parser, "inout");
    if (function->inout) sound &= parser_expect(parser, "(") && parse_fields(parser, ")", &parameters);
    if (function->inout && sound && parameters.count != plain + 1) {
        parser_fault(parser, function->span, "\"inout\" takes exactly one parameter");
        sound = false;
    }
    function->result = parser_accept(parser, "->") ? parse_type(parser) : &type_void;
    function->parameter_count = parameters.count;
    declaration->faulty = !sound || !function->result;
    parser_open_scope(parser, &function->scope);
    FOR_EACH(parameter, parameters) parser_bind(parser, parameter->name, parameter->type);
    declaration->parameters = parser->bindings;
    parser->bindings = (BindingList){0};
    VECTOR_PUSH(parser->arena, &parser->program->functions, function);
}

void parse_function_body(Parser *parser, Declaration *declaration) {
    parser_open_scope(parser, &declaration->function->scope);
    parser->bindings = declaration->parameters;
    declaration->function->body = parse_block(parser);
}

static uint32_t parse_rate(Parser *parser, int64_t least) {
    return (uint32_t)parser_take_count(parser, least, INT32_MAX / 2, "a rate");
}

// port := name ":" type ["peek" n "pop" n | "timed" | "push" n]
static void parse_formal_port(Parser *parser, Definition *definition, bool input) {
    const Token *name = parser_take_name(parser, "a port's name or a variable");
    if (!name) return;
    const Port *others = input ? definition->inputs.items : definition->outputs.items;
    for (uint32_t i = 0; i < (input ? definition->inputs.count : definition->outputs.count); i++)
        if (text_is(name->text, others[i].name))
            parser_fault(parser, name->span, "\"%s\" is listed twice", name->text.bytes);
    parser_expect(parser, ":");
    Port port = {.name = name->text.bytes, .type = parse_type(parser)};
    if (!input) {
        if (parser_accept(parser, "push")) port.push = parse_rate(parser, 1);
        VECTOR_PUSH(parser->arena, &definition->outputs, port);
        return;
    }
    port.timed = parser_accept(parser, "timed");
    if (!port.timed && parser_accept(parser, "peek")) {
        port.peek = parse_rate(parser, 1);
        parser_expect(parser, "pop");
        port.pop = parse_rate(parser, 0);
    }
    VECTOR_PUSH(parser->arena, &definition->inputs, port);
}

// variable := $name [":" type]
static void parse_formal_variable(Parser *parser, Declaration *declaration, bool input) {
    const Token *name = parser->cursor.at++;
    Definition *definition = declaration->definition;
    uint32_t index = 0;
    while (index < definition->variables.count && !text_is(name->text, definition->variables.items[index].name))
        index++;
    bool known = index < definition->variables.count;
    const Type *type = (!known || parser_sees(parser, ":")) && parser_expect(parser, ":") ? parse_type(parser) : NULL;
    if (!known)
        VECTOR_PUSH(parser->arena, &definition->variables, (FormalVariable){name->text.bytes, type, input, false});
    FormalVariable *variable = &definition->variables.items[index];
    if (known && (input || variable->written))
        parser_fault(parser, name->span, "$%s is listed twice", variable->name);
    else if (type && variable->type && type != variable->type)
        parser_fault(parser, name->span, "$%s has another type among the inputs", variable->name);
    if (input) return;
    variable->written = true;
    VECTOR_PUSH(parser->arena, &declaration->written, index);
}

// "(" { port | variable } ")"
static void parse_formals(Parser *parser, Declaration *declaration, bool input) {
    parser_expect(parser, "(");
    for (bool first = true; parser_next_item(parser, &first, ")");) {
        if (token_ahead(parser, 0)->kind == TOKEN_VARIABLE)
            parse_formal_variable(parser, declaration, input);
        else
            parse_formal_port(parser, declaration->definition, input);
    }
}

// After "operator" name: formals "->" formals
void parse_definition_signature(Parser *parser, Declaration *declaration) {
    Definition *definition = declaration->definition = ARENA_NEW(parser->arena, Definition);
    *definition = (Definition){.name = declaration->name->text.bytes, .span = declaration->name->span};
    parse_formals(parser, declaration, true);
    parser_expect(parser, "->");
    parse_formals(parser, declaration, false);
    declaration->faulty = parser->cursor.lost;
    VECTOR_PUSH(parser->arena, &parser->program->definitions, definition);
}

// port "(" name ")"
static const Function **parse_arrival(Parser *parser, Definition *definition, Function *handler, bool progress) {
    uint32_t index = parse_port(parser, true);
    Port *port = index == NO_INDEX ? NULL : &definition->inputs.items[index];
    parser_expect(parser, "(");
    const Token *name = parser_take_own_name(parser, progress ? "a name for the time" : "a name for the row");
    if (!name || !parser_expect(parser, ")")) return NULL;
    parser_bind(parser, name->text.bytes, progress ? &type_i64 : port ? port->type : NULL);
    handler->parameter_count = 1;
    return !port ? NULL : progress ? &port->on_progress : &port->on_row;
}

// Reads what a handler is for, and gives the place for it, or NULL.
// event := ["progress"] port "(" name ")" | "punctuation" port | "start" | "clock" | "work" | "end"
static const Function **parse_event(Parser *parser, Definition *definition, Function *handler) {
    if (token_spells(token_ahead(parser, 1), "(")) return parse_arrival(parser, definition, handler, false);
    if (parser_accept(parser, "progress")) return parse_arrival(parser, definition, handler, true);
    static const char *const events[] = {"start", "clock", "work", "end", "punctuation"};
    const Function **places[] = {&definition->on_start, &definition->on_clock, &definition->on_work,
                                 &definition->on_end};
    size_t event = parser_take_word(parser, events, COUNT_OF(events),
                                    "port(row), punctuation, progress, start, clock, work or end");
    if (event < COUNT_OF(places)) return places[event];
    uint32_t port = parse_port(parser, true);
    return port == NO_INDEX ? NULL : &definition->inputs.items[port].on_punctuation;
}

// handler := "on" event block
static void parse_handler(Parser *parser, Definition *definition) {
    const Token *first = parser->cursor.at;
    Function *handler = ARENA_NEW(parser->arena, Function);
    *handler = (Function){.name = definition->name, .result = &type_void};
    parser_open_scope(parser, &handler->scope);
    parser_expect(parser, "on");
    const Function **place = parse_event(parser, definition, handler);
    handler->span = parser_span_from(parser, first);
    if (place && *place) parser_fault(parser, handler->span, "\"%s\" already has this handler", definition->name);
    if (place) *place = handler;
    handler->body = parse_block(parser);
    parser_recover(parser, first, true);
}

// "{" handler* "}"
void parse_definition_body(Parser *parser, Declaration *declaration) {
    parser->definition = declaration->definition;
    parser_expect(parser, "{");
    while (token_ahead(parser, 0)->kind != TOKEN_END && !parser_sees(parser, "}"))
        parse_handler(parser, declaration->definition);
    parser_expect(parser, "}");
    parser->definition = NULL;
}
