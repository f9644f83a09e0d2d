// A module is one C file in the making: the kernels of one plan, and the types, texts and functions that they share.
// Whatever code asks for is declared on first use. Names are made from numbers, bar those of plain fields.
#ifndef CODEGEN_MODULE_H
#define CODEGEN_MODULE_H

#include "codegen/printer.h"
#include "il/table.h"
#include "rewrite/optimise.h"
#include "runtime/checkpoint/piece.h"

typedef struct Module {
    Arena *arena;
    const Optimised *optimised;
    const Program *program;
    const bool *punctuation_matters; // For each queue.
    const bool *retractable;         // Likewise.
    const int64_t *grains;           // Likewise; see progress_grains.
    Types types;                     // Those of the engine's own making, apart from the program's.
    const Type *exact_sum;

    Printer declarations, functions_text, kernels_text;
    VECTOR(const Type *) type_table; // Generated code finds these at turn->types.
    VECTOR(Span) sites;              // And names a place in the program by its index here.
    VECTOR(Text) texts;
    VECTOR(const Function *) functions; // Called so far; some may be yet to print.
    StringList helpers;                 // The names of those declared so far.
    VECTOR(Text) kernels;
    bool uses_vectors; // It needs runtime/wide_vectors.h.

    // For checkpoints.
    const bool *saved_variables;
    Table piece_names;
    ClosureKinds closures;      // With no code yet:
    StringList closure_entries; // these are its names.
    const char *unsavable;      // Why the state cannot be saved, or NULL.
} Module;

void module_start(Module *module, const Optimised *optimised);
void module_free(Module *module);

// Formats a piece of C into the module's arena.
#define C(module, ...) arena_format((module)->arena, __VA_ARGS__)

const char *c_type(Module *module, const Type *type);
// An expression for the `const Type *`.
const char *c_descriptor(Module *module, const Type *type);
// A field called "count" is `count_`; one with a name that C might not take is `f` and its index.
const char *c_field(Module *module, const Type *record, uint32_t index);
// A padded Text.
const char *c_text(Module *module, Text text);
uint32_t module_site(Module *module, Span span);
// Whether a helper of this name is still to be declared. The caller then declares it.
bool module_lacks_helper(Module *module, const char *name);

// Expressions on values that can be read twice; composite ones must have an address. They follow value_compare.
const char *c_same(Module *module, const Type *type, const char *left, const char *right);
const char *c_precedes(Module *module, const Type *type, const char *left, const char *right);
// As list_sorted.
const char *c_sorted(Module *module, const Type *list_type, const char *list);
// As value_hash. The value must have an address.
const char *c_hash(Module *module, const Type *type, const char *value);
// The entry of `map` with this key, or NULL. `hash` is as c_hash gives it, though perhaps marked.
const char *c_find(Module *module, const Type *map_type, const char *map, const char *key, const char *hash);

void add_field(Module *module, FieldList *fields, const char *name, const Type *type);
const Type *record_of(Module *module, FieldList fields);

#endif
