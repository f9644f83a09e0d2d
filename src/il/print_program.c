// Prints a program's declarations: types, functions, definitions and variables, and then its graph.
#include "il/river.h"

#include "il/printer.h"
#include "il/spelling.h"

#include <ctype.h>

// A record type with this many fields has an alias even if it is spelt only once.
enum { ALIAS_FIELDS_MIN = 5 };

static void put_field(Printer *printer, const char *sigil, const char *name, const Type *type) {
    put(printer, sigil);
    spell_name(name, false, printer->out);
    if (!type) return;
    put(printer, ": ");
    put_type(printer, type);
}

static void put_fields(Printer *printer, const void *item) {
    const Type *record = item;
    put_open(printer, "{");
    for (uint32_t i = 0; i < record->count; i++) {
        put_item(printer, i);
        put_field(printer, "", record->fields[i].name, record->fields[i].type);
    }
    put_close(printer, "}");
}

static void put_types(Printer *printer) {
    const char *gap = "\n";
    FOR_EACH(record, printer->records) {
        if (!name_of(&printer->types, *record)) continue;
        buffer_format(printer->out, "%s%s ", gap, (*record)->name ? "record" : "type");
        put_type(printer, *record);
        put(printer, (*record)->name ? " " : " = ");
        put_fitted(printer, put_fields, *record);
        put(printer, (*record)->name ? "\n" : ";\n");
        gap = "";
    }
}

static void put_parameters(Printer *printer, const void *item) {
    const Function *function = item;
    put_open(printer, "(");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        bool lent = function->inout && i + 1 == function->parameter_count;
        if (lent) {
            put_close(printer, ")");
            put_open(printer, " inout(");
        }
        put_item(printer, lent ? 0 : i);
        put_local(printer, function->scope.items[i]);
        put(printer, ": ");
        put_type(printer, function->scope.items[i]->type);
    }
    put_close(printer, ")");
    if (function->result == &type_void) return;
    put(printer, " -> ");
    put_type(printer, function->result);
}

static void put_function(Printer *printer, const Function *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++)
        show_local(printer, function->scope.items[i], function->scope.items[i]->name);
    put(printer, "\nfn ");
    put_function_name(printer, function);
    put_fitted(printer, put_parameters, function);
    put_block(printer, function->body);
    put(printer, "\n");
    hide_locals(printer, 0);
}

static void put_formals(Printer *printer, const Definition *definition, bool inputs) {
    const Port *ports = inputs ? definition->inputs.items : definition->outputs.items;
    uint32_t count = inputs ? definition->inputs.count : definition->outputs.count;
    put_open(printer, "(");
    for (uint32_t i = 0; i < count; i++) {
        put_item(printer, i);
        put_field(printer, "", name_of(inputs ? &printer->inputs : &printer->outputs, &ports[i]), ports[i].type);
        if (inputs && ports[i].timed) put(printer, " timed");
        if (inputs && ports[i].peek) buffer_format(printer->out, " peek %u pop %u", ports[i].peek, ports[i].pop);
        if (!inputs && ports[i].push) buffer_format(printer->out, " push %u", ports[i].push);
    }
    IndexList variables = listed_variables(printer, definition, inputs);
    FOR_EACH(index, variables) {
        const FormalVariable *formal = &definition->variables.items[*index];
        put_item(printer, count++);
        put_field(printer, "$", name_of(&printer->formals, formal), inputs || !formal->read ? formal->type : NULL);
    }
    put_close(printer, ")");
}

static void put_signature(Printer *printer, const void *definition) {
    put_formals(printer, definition, true);
    put(printer, " -> ");
    put_formals(printer, definition, false);
}

static void put_handler(Printer *printer, const char *words, const Port *port, const Function *handler) {
    if (!handler) return;
    put_line(printer);
    put(printer, words);
    if (port) spell_name(name_of(&printer->inputs, port), false, printer->out);
    if (handler->parameter_count) {
        show_local(printer, handler->scope.items[0], handler->scope.items[0]->name);
        put(printer, "(");
        put_local(printer, handler->scope.items[0]);
        put(printer, ")");
    }
    put_block(printer, handler->body);
    hide_locals(printer, 0);
}

static void put_definition(Printer *printer, const Definition *definition) {
    printer->definition = definition;
    printer->inputs = printer->outputs = printer->formals = names_create(printer->scratch);
    FOR_EACH(port, definition->inputs) names_claim(&printer->inputs, port, port->name);
    FOR_EACH(port, definition->outputs) names_claim(&printer->outputs, port, port->name);
    FOR_EACH(formal, definition->variables) names_claim(&printer->formals, formal, formal->name);
    put(printer, "\noperator ");
    put_definition_name(printer, definition);
    put_fitted(printer, put_signature, definition);
    put_open(printer, " {");
    put_handler(printer, "on start", NULL, definition->on_start);
    put_handler(printer, "on clock", NULL, definition->on_clock);
    FOR_EACH(port, definition->inputs) {
        put_handler(printer, "on ", port, port->on_row);
        put_handler(printer, "on punctuation ", port, port->on_punctuation);
        put_handler(printer, "on progress ", port, port->on_progress);
    }
    put_handler(printer, "on work", NULL, definition->on_work);
    put_handler(printer, "on end", NULL, definition->on_end);
    put_close(printer, "}\n");
}

static void put_declarations(Printer *printer) {
    const Program *program = printer->program;
    FOR_EACH(function, program->functions) put_function(printer, *function);
    FOR_EACH(definition, program->definitions) put_definition(printer, *definition);
    if (program->variables.count) put_line(printer);
    FOR_EACH(variable, program->variables) {
        put_field(printer, "var $", variable->name, variable->type);
        if (variable->initial) put(printer, " = ");
        if (variable->initial) put_expression(printer, variable->initial);
        put(printer, ";\n");
    }
    if (program->operators.count) put_line(printer);
    put_graph(printer);
}

static void survey(Printer *printer) {
    Buffer *out = printer->out, discarded = {0};
    printer->out = &discarded;
    printer->surveying = true;
    put_declarations(printer);
    for (uint32_t i = 0; i < printer->records.count; i++)
        if (printer->records.items[i]->name) put_fields(printer, printer->records.items[i]);
    printer->surveying = false;
    printer->out = out;
    buffer_free(&discarded);
}

// The rows of "late_trades" are a "LateTradesRow".
static const char *alias_after(Arena *arena, const char *queue) {
    char *alias = arena_string(arena, text_of(queue)), *end = alias;
    bool starts_word = true;
    for (const char *byte = queue; *byte; byte++) {
        bool kept = is_name_byte(*byte) && *byte != '_' && (end > alias || !is_digit(*byte));
        if (kept) *end++ = (char)(starts_word ? toupper(*byte) : *byte);
        starts_word = !kept;
    }
    return arena_format(arena, "%.*sRow", (int)(end - alias), alias);
}

static bool wants_alias(Printer *printer, const Type *type) {
    uint32_t uses = table_enter_address(&printer->record_uses, type)->number;
    return uses && type->count && (uses > 1 || type->count >= ALIAS_FIELDS_MIN) && !name_of(&printer->types, type);
}

static void name_types(Printer *printer) {
    // The templates' rows cannot give way to a type, as other locals do.
    static const char *const rows[] = {"row", "left", "right"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) table_enter(&printer->types.taken, rows[i])->number = 1;
    FOR_EACH(record, printer->records)
        if ((*record)->name) names_claim(&printer->types, *record, (*record)->name);
    FOR_EACH(node, printer->program->operators) {
        FOR_EACH(output, node->outputs) {
            const Queue *queue = &printer->program->queues.items[*output];
            if (wants_alias(printer, queue->type))
                names_claim(&printer->types, queue->type, alias_after(printer->scratch, queue->name));
        }
    }
    FOR_EACH(record, printer->records)
        if (wants_alias(printer, *record)) names_claim(&printer->types, *record, "Record");
}

void river_print(const Program *program, Buffer *out) {
    Arena scratch = {0};
    Printer printer = {.program = program, .scratch = &scratch, .out = out, .record_uses = {.arena = &scratch}};
    printer.types = printer.functions = printer.definitions = printer.locals = names_create(&scratch);
    FOR_EACH(function, program->functions) names_claim(&printer.functions, *function, (*function)->name);
    FOR_EACH(definition, program->definitions) names_claim(&printer.definitions, *definition, (*definition)->name);
    survey(&printer);
    name_types(&printer);
    put_annotations(&printer, program->annotations);
    put(&printer, "river 1;\n");
    put_types(&printer);
    put_declarations(&printer);
    arena_free(&scratch);
}
