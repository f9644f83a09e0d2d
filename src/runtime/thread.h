#ifndef RUNTIME_THREAD_H
#define RUNTIME_THREAD_H

#include "support/error.h"

#include <pthread.h>

// Only the pages that are touched take memory.
#define THREAD_STACK_BYTES ((size_t)256 << 20)

// Starts a thread whose stack holds the deepest calls that a program may make. Signals go to other threads, and a
// write to a closed pipe is an error, not a signal.
bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument, Error *error);
// The processors that this process may use.
uint32_t processor_count(void);

#endif
