#ifndef CODEGEN_STAGES_H
#define CODEGEN_STAGES_H

#include "codegen/module.h"
#include "runtime/pipeline.h"

// Lays out the module's program as a pipeline, printing its kernels on the way. They are not compiled yet, so
// `kernels` takes, for each stage, the index of its kernel in the module.
Pipeline stages_lay_out(Module *module, IndexList *kernels);

#endif
