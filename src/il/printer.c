// Lays out lines, and hands out names.
#include "il/printer.h"

#include "il/spelling.h"

// Leaves room for what closes a line, such as ");".
enum { MARGIN = 116, INDENT = 4, INDENT_LEVELS_MAX = 20 };

void put(Printer *printer, const char *text) { buffer_append(printer->out, text_of(text)); }

void put_line(Printer *printer) {
    uint32_t levels = printer->indent < INDENT_LEVELS_MAX ? printer->indent : INDENT_LEVELS_MAX;
    buffer_format(printer->out, "\n%*s", (int)levels * INDENT, "");
}

void put_break(Printer *printer) {
    if (printer->flat)
        put(printer, " ");
    else
        put_line(printer);
}

void put_string(Printer *printer, const char *text) { spell_quoted(text_of(text), '"', printer->out); }

static const char *name_for_type(const Type *type, void *data) {
    Printer *printer = data;
    if (type->kind != TYPE_RECORD) return NULL;
    if (!printer->surveying) return name_of(&printer->types, type);
    bool first = table_enter_address(&printer->record_uses, type)->number++ == 0;
    if (first) VECTOR_PUSH(printer->scratch, &printer->records, type);
    return first && !type->name ? NULL : "";
}

void put_type(Printer *printer, const Type *type) { spell_type(type, name_for_type, printer, printer->out); }

bool past_margin(const Printer *printer) {
    const Buffer *out = printer->out;
    for (size_t column = 0; column <= MARGIN; column++)
        if (column == out->length || out->bytes[out->length - column - 1] == '\n') return false;
    return true;
}

void put_fitted(Printer *printer, ItemPrinter print, const void *item) {
    bool was_flat = printer->flat;
    size_t start = printer->out->length;
    printer->flat = true;
    print(printer, item);
    printer->flat = was_flat;
    if (was_flat || printer->surveying || !past_margin(printer)) return;
    printer->out->length = start;
    print(printer, item);
}

void put_open(Printer *printer, const char *opener) {
    put(printer, opener);
    printer->indent++;
}

void put_item(Printer *printer, uint32_t index) {
    if (index) put(printer, ",");
    if (index || !printer->flat) put_break(printer);
}

void put_close(Printer *printer, const char *closer) {
    printer->indent--;
    char last = printer->out->bytes[printer->out->length - 1];
    if (!printer->flat && last != '(' && last != '[' && last != '{') put_line(printer);
    put(printer, closer);
}

Names names_create(Arena *arena) { return (Names){{.arena = arena}, {.arena = arena}}; }

static TableEntry *numbered(Names *names, const char *wanted, uint32_t number) {
    return table_enter(&names->taken, number == 1 ? wanted : arena_format(names->taken.arena, "%s_%u", wanted, number));
}

static void assign(Names *names, const void *owner, TableEntry *name) {
    name->value = (void *)owner;
    table_enter_address(&names->owners, owner)->value = (void *)name->key.bytes;
}

// An entry's number counts the owners that wanted it, so that the search for a free name starts past them.
void names_claim(Names *names, const void *owner, const char *wanted) {
    TableEntry *first = table_enter(&names->taken, wanted), *name = NULL;
    do name = numbered(names, wanted, ++first->number);
    while (name->value);
    assign(names, owner, name);
}

const char *name_of(Names *names, const void *owner) { return table_enter_address(&names->owners, owner)->value; }

static bool is_taken(const Names *names, const char *name) {
    const TableEntry *entry = table_find(&names->taken, name);
    return entry && entry->value;
}

// A local would hide a type before "{", and a closure would hide a function before "(".
static bool is_free_for(const Printer *printer, const TableEntry *name, const Local *local) {
    return !name->value && !is_taken(&printer->types, name->key.bytes) &&
           !(local->type->kind == TYPE_CLOSURE && is_taken(&printer->functions, name->key.bytes));
}

void show_local(Printer *printer, const Local *local, const char *wanted) {
    Shown shown = {.wanted = table_enter(&printer->locals.taken, wanted)};
    uint32_t number = ++shown.wanted->number;
    do shown.name = numbered(&printer->locals, wanted, number++);
    while (!is_free_for(printer, shown.name, local));
    assign(&printer->locals, local, shown.name);
    VECTOR_PUSH(printer->scratch, &printer->shown, shown);
}

void hide_locals(Printer *printer, uint32_t count) {
    while (printer->shown.count > count) {
        Shown shown = printer->shown.items[--printer->shown.count];
        shown.name->value = NULL;
        shown.wanted->number--;
    }
}

void put_local(Printer *printer, const Local *local) {
    const char *name = name_of(&printer->locals, local);
    if (!name) name = local->name;
    spell_name(name, is_keyword(name) || (local->type->kind == TYPE_CLOSURE && is_intrinsic(name)), printer->out);
}
