// Writes the rows of one type in few bytes and little time: a type is flattened once into steps, each for one field.
// Integers take as many bytes as they need, and lists, maps and closures are written as a checkpoint writes them.
#ifndef CLUSTER_PACKING_H
#define CLUSTER_PACKING_H

#include "cluster/wire.h"
#include "runtime/batch.h"
#include "runtime/checkpoint/codec.h"

typedef struct PackingStep PackingStep;

typedef struct Packing {
    const Type *type;
    bool is_entry; // The rows are entries of a map, whose hashes need not be sent.
    VECTOR(PackingStep) steps;
    size_t fixed_bytes; // The most that an item takes, texts and containers aside.
} Packing;

Packing packing_create(Arena *arena, const Type *type, bool is_entry);
// Fails only if a value is nested too deeply.
bool packing_put(const Packing *packing, const Coding *coding, const Batch *batch, Buffer *out);
// Takes all the rest of the perusal. What the rows point to goes into the coding's arena.
void packing_take(const Packing *packing, const Coding *coding, Perusal *perusal, Batch *batch);

#endif
