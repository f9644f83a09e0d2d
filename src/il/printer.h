// What the parts of River's printer share. A program is printed twice: first as a survey, whose text is thrown away,
// to learn which types it spells and how often; then in earnest, with names for those types.
#ifndef IL_PRINTER_H
#define IL_PRINTER_H

#include "il/operations.h"
#include "il/table.h"

// Names that are all different, and what each one is the name of.
typedef struct Names {
    Table taken;  // A name's value is its owner, or NULL once it is free again.
    Table owners; // By address; an owner's value is its name.
} Names;

// A local in scope, and the name that it would have liked.
typedef struct Shown {
    TableEntry *name, *wanted;
} Shown;

typedef struct Printer {
    const Program *program;
    Arena *scratch;
    Buffer *out;
    uint32_t indent;
    bool surveying;
    bool flat;                    // Whatever is being printed must stay on its line.
    Table record_uses;            // By address.
    VECTOR(const Type *) records; // In order of first use.
    Names types, functions, definitions, locals;
    VECTOR(Shown) shown;            // Innermost last.
    Names inputs, outputs, formals; // Of the definition in hand.
    const Definition *definition;
} Printer;

// printer.c
void put(Printer *printer, const char *text);
void put_line(Printer *printer);
// A space, or else a new line if the printer is not flat.
void put_break(Printer *printer);
void put_string(Printer *printer, const char *text);
void put_type(Printer *printer, const Type *type);
// Prints the item flat, and if that passes the margin prints it again with `flat` off.
typedef void (*ItemPrinter)(Printer *printer, const void *item);
void put_fitted(Printer *printer, ItemPrinter print, const void *item);
// A list is these three in turn, with one item on a line unless the printer is flat.
void put_open(Printer *printer, const char *opener);
void put_item(Printer *printer, uint32_t index);
void put_close(Printer *printer, const char *closer);
bool past_margin(const Printer *printer);

Names names_create(Arena *arena);
// Gives the owner the wanted name, with a number after it if that is taken.
void names_claim(Names *names, const void *owner, const char *wanted);
// Or NULL.
const char *name_of(Names *names, const void *owner);
// Brings a local into scope, under a name that means nothing else there.
void show_local(Printer *printer, const Local *local, const char *wanted);
// Keeps only this many.
void hide_locals(Printer *printer, uint32_t count);
void put_local(Printer *printer, const Local *local);

// print_code.c
void put_expression(Printer *printer, const Expression *expression);
void put_float(Printer *printer, const Type *type, double value);
void put_function_name(Printer *printer, const Function *function);
void put_block(Printer *printer, StatementList block);

// print_graph.c
void put_annotations(Printer *printer, AnnotationList annotations);
void put_definition_name(Printer *printer, const Definition *definition);
// The indexes of a definition's variables, as its inputs or its outputs list them.
IndexList listed_variables(Printer *printer, const Definition *definition, bool inputs);
void put_graph(Printer *printer);

#endif
