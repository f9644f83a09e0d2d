#ifndef CODEGEN_STAGES_H
#define CODEGEN_STAGES_H

#include "codegen/module.h"
#include "runtime/pipeline.h"

// Lays out the module's program as a pipeline, printing its kernels on the way.
Pipeline stages_lay_out(Module *module);

#endif
