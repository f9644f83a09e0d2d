#ifndef CODEGEN_KERNEL_H
#define CODEGEN_KERNEL_H

#include "codegen/module.h"
#include "runtime/pipeline.h"

// Stands for a kernel's name until it is known to be new. No other generated text has this character.
#define KERNEL_NAME "@"

// Adds a kernel's text to the module, unless it has the same already, and returns its index.
uint32_t name_kernel(Module *module, Text text);

// Prints a fused group as one function, unless the module has the same one already, as it will for a replica.
// Returns its index among the module's kernels, and sets the stage's inlets, outlets and state to suit it.
uint32_t print_kernel(Module *module, const Group *group, Stage *stage);

#endif
