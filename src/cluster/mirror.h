// A rank's likeness of the leader's inputs and outputs. It decodes and encodes rows, and neither reads nor writes.
#ifndef CLUSTER_MIRROR_H
#define CLUSTER_MIRROR_H

#include "cluster/cargo.h"
#include "io/decoding.h"

// A file's header and dialect, under the number by which the leader knows it.
typedef struct MirroredPart {
    uint64_t number;
    const Decoder *decoder;
} MirroredPart;

typedef struct MirroredInput {
    Source source;
    VECTOR(MirroredPart) parts;
    atomic_uint oddities;
    int file; // The latest that the leader has asked about, or -1 if this host lacks it.
} MirroredInput;

typedef struct Mirror {
    Arena arena;
    Surroundings surroundings;
    MirroredInput *inputs;
} Mirror;

// The cargo and the attendant outlive it.
void mirror_start(Mirror *mirror, Cargo *cargo, const Attendant *attendant);
void mirror_free(Mirror *mirror);

// For the leader: describes a chunk's part, which must be a decoder.
void part_put(const Source *part, Buffer *out);
const Source *mirror_take_part(Mirror *mirror, uint32_t input, Perusal *perusal);

#endif
