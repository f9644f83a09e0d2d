// What is fuzzed. A target takes any bytes, and aborts if the code under test breaks a promise.
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include "support/text.h"

typedef struct FuzzTarget {
    const char *name; // Also the folder of its seeds.
    void (*run)(const char *name, Text bytes);
} FuzzTarget;

enum { FUZZ_TARGET_COUNT = 8 };
extern const FuzzTarget fuzz_targets[FUZZ_TARGET_COUNT];

// The name is the language's extension.
void fuzz_language(const char *name, Text bytes);
void fuzz_data(const char *name, Text bytes);
void fuzz_position(const char *name, Text bytes);

// Says what went wrong, and aborts.
_Noreturn void fuzz_fail(const char *promise, const char *details);

#endif
