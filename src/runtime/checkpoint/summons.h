// Lets another thread ask a run for a checkpoint that holds every whole row that its inputs have by now.
#ifndef RUNTIME_CHECKPOINT_SUMMONS_H
#define RUNTIME_CHECKPOINT_SUMMONS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Requests are numbered from 1.
typedef struct Summons {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic uint64_t asked;
    uint64_t answered;
    bool over; // The run has ended.
} Summons;

#define SUMMONS_INITIALIZER                                                                                            \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

// False if the run ends first.
bool summons_ask_and_wait(Summons *summons);
void summons_answer(Summons *summons, uint64_t request);
void summons_end(Summons *summons);

#endif
