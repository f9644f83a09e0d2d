// The built-in functions that read the clock, draw random numbers or tell the engine something.
#include "runtime/builtins.h"
#include "runtime/time_text.h"
#include "support/clock.h"

bool builtin_now(Context *context, int64_t *result) {
    (void)context;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *result = (int64_t)now.tv_sec * MICROSECONDS_PER_SECOND + now.tv_nsec / 1000;
    return true;
}

bool builtin_elapsed(Context *context, int64_t *result) {
    *result = context->clock;
    return true;
}

bool builtin_horizon(Context *context, int64_t *result) {
    *result = context->horizon;
    return true;
}

// Hashes a counter, which starts from the time and the context's address so that runs and workers differ.
bool builtin_random(Context *context, double *result) {
    if (!context->random) context->random = hash_word((uint64_t)clock_microseconds()) ^ hash_word((uintptr_t)context);
    context->random += 0x9E3779B97F4A7C15U;
    *result = (double)(hash_word(context->random) >> 11) * 0x1p-53;
    return true;
}

bool builtin_failure(Context *context, Text *result) {
    *result = arena_text(context->arena, text_of(context->reason));
    return true;
}

bool builtin_keep_running(Context *context, bool *result) {
    *result = context->waiting = true;
    return true;
}

bool builtin_leave_rows(Context *context, int64_t count, bool *result) {
    if (count > 0) context->rows_left += (uint64_t)count;
    *result = true;
    return true;
}
