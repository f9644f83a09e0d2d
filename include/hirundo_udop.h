// Operators written in C. A file includes this header, writes some callbacks and names them:
//
//     static void row(Udop *udop, unsigned port) {
//         udop_set_integer(udop_out(udop, 0, "twice"), 2 * udop_integer(udop_in(udop, "n")));
//         udop_submit(udop, 0);
//     }
//     HIRUNDO_UDOP(Doubler, .row = row);
//
// Hirundo compiles the file and loads it. The callbacks of one operator run one at a time, though not always on one
// thread. Misuse, such as an unknown name or a wrong type, is a failure like udop_fail: from then on the functions
// here do nothing and give zeros, and the run stops when the callback returns. docs/udop.md has more.
#ifndef HIRUNDO_UDOP_H
#define HIRUNDO_UDOP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HIRUNDO_UDOP_VERSION 1

// One use of an operator in a program.
typedef struct Udop Udop;

// Any callback may be left out, but a source needs `produce` and any other operator `row`. Ports count from 0.
typedef struct UdopDefinition {
    unsigned version;
    size_t state_size; // The size of what udop_state points at.
    void (*start)(Udop *udop);
    void (*row)(Udop *udop, unsigned port);
    void (*punctuation)(Udop *udop, unsigned port);
    bool (*produce)(Udop *udop); // Called until it returns false. It may submit any number of rows, and may wait.
    void (*finish)(Udop *udop);  // At the end of input; it may still submit.
    void (*release)(Udop *udop); // Last, however the run ended, if it began. It only frees what the state holds.
    // For checkpoints, an operator with state needs both. Neither may submit.
    void (*save)(Udop *udop); // Between rows: passes all that it must remember to udop_save.
    void (*load)(Udop *udop); // On a resume, after `start`, whose rows are dropped: takes it back with udop_load.
} UdopDefinition;

// Defines the operator `name`; the other arguments are designated members of UdopDefinition.
#define HIRUNDO_UDOP(name, ...)                                                                                        \
    __attribute__((visibility("default")))                                                                             \
    const UdopDefinition hirundo_udop_##name = {.version = HIRUNDO_UDOP_VERSION, __VA_ARGS__}

// Refers to a row, an attribute or a list's item until the callback returns. Its members are private.
typedef struct UdopValue {
    Udop *udop;
    const void *type;
    void *address;
    const char *name;
    uint64_t call, row;
    unsigned flags;
} UdopValue;

// Terminated, and valid until the callback returns.
typedef struct UdopText {
    const char *bytes;
    size_t length;
} UdopText;

// How the functions below reach Hirundo. Private.
typedef struct UdopHost {
    const char *(*setting)(Udop *udop, const char *name);
    void (*fail)(Udop *udop, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
    UdopValue (*input)(Udop *udop);
    UdopValue (*output)(Udop *udop, unsigned port);
    bool (*submit)(Udop *udop, unsigned port);
    void (*punctuate)(Udop *udop, unsigned port);
    UdopValue (*field)(UdopValue record, const char *name);
    UdopValue (*at)(UdopValue value, size_t index);
    size_t (*count)(UdopValue value);
    UdopValue (*append)(UdopValue list);
    bool (*present)(UdopValue value);
    bool (*boolean)(UdopValue value);
    int64_t (*integer)(UdopValue value);
    double (*real)(UdopValue value);
    UdopText (*text)(UdopValue value);
    void (*set_boolean)(UdopValue value, bool truth);
    void (*set_integer)(UdopValue value, int64_t number);
    void (*set_real)(UdopValue value, double number);
    void (*set_text)(UdopValue value, const char *bytes, size_t length);
    void (*copy)(UdopValue to, UdopValue from);
    void (*save)(Udop *udop, const void *bytes, size_t size);
    bool (*load)(Udop *udop, void *bytes, size_t size);
} UdopHost;

struct Udop {
    const UdopHost *host;
    void *state;
    unsigned input_count, output_count; // The operator's ports.
};

// The operator's own `state_size` bytes, zero at first.
static inline void *udop_state(Udop *udop) { return udop->state; }

// A setting from the program, or `fallback` if there is none of that name. It lasts for the run.
static inline const char *udop_setting(Udop *udop, const char *name, const char *fallback) {
    const char *value = udop->host->setting(udop, name);
    return value ? value : fallback;
}

// Stops the run with this message once the callback returns.
__attribute__((format(printf, 2, 3))) static inline void udop_fail(Udop *udop, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    udop->host->fail(udop, format, arguments);
    va_end(arguments);
}

// In `save`: adds bytes to the checkpoint. Pointers in them will mean nothing to the run that loads them.
static inline void udop_save(Udop *udop, const void *bytes, size_t size) { udop->host->save(udop, bytes, size); }
// In `load`: takes the next bytes that were saved. Taking more or fewer in all is a failure. False after any failure.
static inline bool udop_load(Udop *udop, void *bytes, size_t size) { return udop->host->load(udop, bytes, size); }

// The row that `row` was called for.
static inline UdopValue udop_input(Udop *udop) { return udop->host->input(udop); }
// The row that is being made for a port. It is zero or empty throughout when a callback begins and after a submit.
static inline UdopValue udop_output(Udop *udop, unsigned port) { return udop->host->output(udop, port); }
// Sends that row. False if the run is stopping, when the callback should return.
static inline bool udop_submit(Udop *udop, unsigned port) { return udop->host->submit(udop, port); }
// Sends punctuation. A source cannot.
static inline void udop_punctuate(Udop *udop, unsigned port) { udop->host->punctuate(udop, port); }

// An attribute of a row, by name.
static inline UdopValue udop_field(UdopValue row, const char *name) { return row.udop->host->field(row, name); }
static inline UdopValue udop_in(Udop *udop, const char *name) { return udop_field(udop_input(udop), name); }
static inline UdopValue udop_out(Udop *udop, unsigned port, const char *name) {
    return udop_field(udop_output(udop, port), name);
}

// An attribute of a row or an item of a list, counted from 0; and how many there are.
static inline UdopValue udop_at(UdopValue value, size_t index) { return value.udop->host->at(value, index); }
static inline size_t udop_count(UdopValue value) { return value.udop->host->count(value); }
// Adds a zero item to a list of an output row, and refers to it until that list grows again or the row is submitted.
static inline UdopValue udop_append(UdopValue list) { return list.udop->host->append(list); }

// False for an optional value that is absent. Reading one is a failure; setting one makes it present.
static inline bool udop_present(UdopValue value) { return value.udop->host->present(value); }
static inline bool udop_boolean(UdopValue value) { return value.udop->host->boolean(value); }
// Of an integer of any width, or of a time in microseconds.
static inline int64_t udop_integer(UdopValue value) { return value.udop->host->integer(value); }
// Of a float of either width.
static inline double udop_real(UdopValue value) { return value.udop->host->real(value); }
static inline UdopText udop_text(UdopValue value) { return value.udop->host->text(value); }

// These set parts of output rows. An integer must fit, and text is copied.
static inline void udop_set_boolean(UdopValue value, bool truth) { value.udop->host->set_boolean(value, truth); }
static inline void udop_set_integer(UdopValue value, int64_t number) { value.udop->host->set_integer(value, number); }
static inline void udop_set_real(UdopValue value, double number) { value.udop->host->set_real(value, number); }
static inline void udop_set_text(UdopValue value, const char *bytes, size_t length) {
    value.udop->host->set_text(value, bytes, length);
}
static inline void udop_set_string(UdopValue value, const char *string) {
    udop_set_text(value, string, string ? __builtin_strlen(string) : 0);
}
// Copies a value of any type, or a whole row, to a place of the same type.
static inline void udop_copy(UdopValue to, UdopValue from) { to.udop->host->copy(to, from); }

#endif
