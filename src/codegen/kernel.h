#ifndef CODEGEN_KERNEL_H
#define CODEGEN_KERNEL_H

#include "codegen/module.h"
#include "runtime/pipeline.h"

// Prints a fused group as one function, unless the module has the same one already, as it will for a replica.
// Returns its index among the module's kernels, and sets the stage's inlets, outlets and state to suit it.
uint32_t print_kernel(Module *module, const Group *group, Stage *stage);

#endif
