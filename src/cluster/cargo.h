// All that a rank needs to know of a program, beside its compiled code. It is sent as an image, so a rank has no use
// for the program's source, a front-end or a compiler.
#ifndef CLUSTER_CARGO_H
#define CLUSTER_CARGO_H

#include "cluster/image.h"
#include "runtime/pipeline.h"

typedef enum InputKind { INPUT_FORMATTED, INPUT_TICKS, INPUT_FOREIGN } InputKind;

typedef struct CargoInput {
    EndpointSettings settings;
    InputKind kind;
} CargoInput;

// An operator in the user's C.
typedef struct CargoForeign {
    uint32_t node; // As a Member has it.
    ForeignSpecification specification;
    const char *file;
} CargoForeign;

typedef struct Cargo {
    Pipeline pipeline;     // As loaded, it has no kernels yet, and each site holds only its own index, as its offset.
    const uint32_t *homes; // For each fused group, its rank.
    VECTOR(CargoInput) inputs;
    VECTOR(EndpointSettings) outputs;
    VECTOR(CargoForeign) foreigns;
    uint32_t node_count; // Above that of any foreign.
    uint32_t rank_count;
    uint32_t window; // The most blocks in flight.
    size_t memory_limit;
    bool diverts_rejects;
    bool shares_destinations; // Some of its outputs and the rejects do.
} Cargo;

// Paths and brokers' settings, which may hold secrets, are left out.
void cargo_put(const Cargo *cargo, Buffer *out);
static inline Cargo *cargo_load(Perusal *perusal, Arena *arena) { return image_load(perusal, arena); }

#endif
