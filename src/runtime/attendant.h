// How an input or output reaches the user while it is open: it hears of an interrupt, and can give a warning.
#ifndef RUNTIME_ATTENDANT_H
#define RUNTIME_ATTENDANT_H

#include "support/text.h"

typedef struct Interrupt Interrupt;

typedef struct Attendant {
    Interrupt *interrupt;
    void (*warn)(const void *data, const char *text); // Safe from any thread.
    const void *data;
} Attendant;

// With no attendant, the warning goes nowhere.
void attendant_warn(const Attendant *attendant, const char *format, ...) PRINTF_LIKE(2);

#endif
