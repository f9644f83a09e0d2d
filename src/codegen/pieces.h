// Lists the pieces of state that a checkpoint holds (runtime/checkpoint/piece.h). A piece is named after the operator
// as lowered, so its name is the same whatever the fusion and the widths.
#ifndef CODEGEN_PIECES_H
#define CODEGEN_PIECES_H

#include "codegen/instance.h"
#include "runtime/circuit.h"

// Each of these is workshop_allot, for state that is saved. Of a record, each field is a piece.
const char *allot_piece(Instance *instance, const char *name, const Type *type);
const char *allot_fields(Instance *instance, const Type *record);
// `formal` is the variable's place among the operator's.
const char *allot_variable(Instance *instance, uint32_t formal);
void add_foreign_piece(Instance *instance);

// Makes the filter save and restore for this operator, whose work it does.
void add_filter_pieces(Module *module, Filter *filter, uint32_t node);

// For each variable, whether it is saved. The others are set at the start and never change.
const bool *saved_variables(const Graph *graph);

#endif
