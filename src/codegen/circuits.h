// Turns a region's groups into the runtime's tables, and prints the kernels that those name.
#ifndef CODEGEN_CIRCUITS_H
#define CODEGEN_CIRCUITS_H

#include "codegen/module.h"
#include "runtime/circuit.h"

typedef struct Tables {
    const Circuit *circuit;
    const Section *sections; // For each group.
    IndexList operators;     // For each filter.
} Tables;

// The groups are all those of one region.
Tables tables_of_region(Module *module, const Group *groups, uint32_t count);

#endif
