// Any value as bytes that say nothing of its layout, capacities, hashes or addresses, and back again.
// What survives value_relocate survives this.
#ifndef RUNTIME_CHECKPOINT_CODEC_H
#define RUNTIME_CHECKPOINT_CODEC_H

#include "runtime/checkpoint/archive.h"
#include "runtime/value.h"

// A function with so many leading arguments bound, which a closure may point to.
typedef struct ClosureKind {
    const char *name;
    const Type *type, *environment;
    Code code;
} ClosureKind;

typedef VECTOR(ClosureKind) ClosureKinds;

// One of the parts into which a split by key divides all keys. All zeros is every key.
typedef struct Partition {
    uint32_t index, count;
} Partition;

typedef struct Coding {
    ClosureKinds closures;
    Partition partition; // If the whole value is a map, only these keys are written or kept.
    Arena *arena;        // For what decoded values point to.
    Error *error;
} Coding;

// Spells out all that decides how values of the type are written.
void type_describe(const Type *type, Buffer *out);

// Fails only if the value is nested too deeply.
bool value_encode(const Coding *coding, const Type *type, const void *value, Buffer *out);
// The bytes are untrusted. The value starts as zeros, but a map that is the whole value may have other keys already.
// Its containers become owned.
bool value_decode(const Coding *coding, const Type *type, Text bytes, void *value);

// The same, for a value that others follow: it takes its bytes off the front.
bool value_take(const Coding *coding, const Type *type, Text *rest, void *value);

#endif
