// The kernels of operators with static rates (see runtime/burst.h). Each function returns its kernel's index.
#ifndef CODEGEN_BURSTS_H
#define CODEGEN_BURSTS_H

#include "codegen/instance.h"

uint32_t print_initialiser_kernel(Module *module, const Variable *variable);
uint32_t print_start_kernel(Module *module, const Definition *definition);
// If it is `strided`, it can take one strand out of several.
uint32_t print_work_kernel(Module *module, const Definition *definition, bool strided);
// Takes all strands at once. NO_INDEX if the definition does not allow that.
uint32_t print_wide_kernel(Module *module, const Definition *definition);

// The parts of a kernel, for print_wide_kernel.
typedef struct BurstKernel {
    Printer out;
    Operator node;
    Instance instance;
    Body body;
} BurstKernel;

// Prints the head, with `burst`, `count`, `done`, the variables and the ports' cursors `inN` and `outN`.
void burst_open(BurstKernel *kernel, Module *module, const Definition *definition, const Function *handler);
// A loop that does `step` firings at a time, with `poppedN` and `pushedN` for each port and the handler's locals.
void burst_open_loop(BurstKernel *kernel, uint32_t step);
void burst_close_loop(BurstKernel *kernel, uint32_t step, const char *stride);
uint32_t burst_close(BurstKernel *kernel);

#endif
