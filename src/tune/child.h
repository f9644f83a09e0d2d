// Runs a function in a child process, under limits on time and memory, so that whatever it does the caller lives on.
//
// A library has no program of its own to execute, so the child is a plain fork, in which only the calling thread
// exists. The C library makes its heap and its streams safe there. The caller sees to it that no other thread holds a
// lock that the function needs; should one do so all the same, the child hangs and meets its limit. The child has none
// of the caller's signal handlers or standard input and output, runs no exit handlers, and dies with the caller.
#ifndef TUNE_CHILD_H
#define TUNE_CHILD_H

#include "tune/trial.h"

typedef struct Errand {
    void (*run)(void *data, void *result); // The result starts as zeros.
    void *data;
    size_t result_size;
    int64_t microseconds;
    uint64_t bytes; // Of memory, beyond what the caller has.
    Interrupt *interrupt;
} Errand;

// OUTCOME_DONE if the function returned, and `result` is then a copy of its own. Otherwise the error says what
// happened.
Outcome child_run(const Errand *errand, void *result, Error *error);

#endif
