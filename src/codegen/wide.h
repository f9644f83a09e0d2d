// Prints `on work` for all strands at once: what varies between firings (analysis/variance.h) is held in vectors, with
// an element for each strand, and the rest is printed as usual. Each strand does the very operations of one firing, in
// their order, so nothing is rounded otherwise.
//
// Under a varying condition a mask says which strands take part. The code need not get everything done: at any failure,
// or if the strands disagree on how much to pop or push, it gives up, and each strand is done again by itself.
//
// Short loops are also *jammed*: several firings of each strand go through the loop together. Text is then printed once
// for each, with its number in place of every backquote.
#ifndef CODEGEN_WIDE_H
#define CODEGEN_WIDE_H

#include "analysis/variance.h"
#include "codegen/bursts.h"

typedef struct Wide {
    Module *module;
    Body *body;
    Instance *instance;
    Variance variance;
    uint32_t jam;
    const char *mask; // NULL if all strands take part.
} Wide;

// A piece of C. With neither flag it is an ordinary value, the same for all strands.
typedef struct Operand {
    const char *text;
    bool vectors;   // Its numbers and booleans are vectors; true is -1.
    bool by_strand; // It mentions `strand`, and holds for that one alone.
} Operand;

void print_jammed(const Wide *wide, const char *format, ...) PRINTF_LIKE(2);
const char *c_wide_type(Module *module, const Type *type);
Operand wide_local(const Wide *wide, const Local *local);
// A new vector. With no value it is uninitialised.
Operand wide_temporary(Wide *wide, const Type *type, const char *value);
// Only where `mask` is set, unless that is NULL.
void print_wide_copy(Wide *wide, const Type *type, Operand target, Operand source, const char *mask);
// These take one strand, inside a loop over `strand`, for one of the jammed firings.
void print_strand_copy(Wide *wide, const Type *type, Operand target, Operand source, uint32_t firing);

Operand print_wide(Wide *wide, const Expression *expression);
// Of a number or a boolean.
const char *print_vector(Wide *wide, const Expression *expression);
// The mask of the strands that take part and meet the condition.
const char *print_narrower_mask(Wide *wide, const char *condition);
// The item at an offset from the cursor `inN` or `outN`, which moves on by `rate` for each firing.
Operand wide_item(const Wide *wide, const Type *type, const char *cursor, uint32_t rate, Operand offset);

// Whether processors have the operation for whole vectors, and that operation.
bool has_vector_operation(const Wide *wide, const Expression *expression);
Operand print_vector_operation(Wide *wide, const Expression *expression);

#endif
