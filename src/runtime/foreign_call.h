// What the two halves of the host side of hirundo_udop.h share: foreign.c has its events and ports, and
// foreign_value.c its values.
#ifndef RUNTIME_FOREIGN_CALL_H
#define RUNTIME_FOREIGN_CALL_H

#include "hirundo_udop.h"
#include "runtime/foreign.h"

// A UdopValue's flags. Above them, a writable value has the number of its port.
enum {
    VALUE_WRITABLE = 1,
    VALUE_IN_LIST = 2, // It lies in storage that a submit gives away.
    VALUE_PORT_SHIFT = 2,
};

// The callback in progress. A Foreign begins with one.
typedef struct Call {
    Udop udop;
    const char *name;
    Context *context;
    Arena *rows;       // Where the parts of output rows go.
    uint64_t number;   // Of this call, to tell stale values.
    uint64_t *submits; // For each output, likewise.
    bool failed;       // Or there is no call in progress.
} Call;

// These fail the call, unless it has already failed.
void call_fail(Udop *udop, const char *format, ...) PRINTF_LIKE(2);
void call_fail_list(Udop *udop, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

// Sets the members that take a UdopValue.
void host_add_values(UdopHost *host);

#endif
