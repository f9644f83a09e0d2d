// The rows that a template holds: every one of them, in one window or in a window for each key.
#ifndef REFERENCE_WINDOWS_H
#define REFERENCE_WINDOWS_H

#include "reference/engine.h"

// The value of a `delta` policy's expression.
typedef union Measure {
    int64_t integer;
    double real;
} Measure;

// A row, with all that was evaluated when it arrived.
typedef struct Held {
    const void *row;
    const void *key, *values; // Tuples.
    Measure size_measure, slide_measure;
    uint64_t serial; // Its place in the order of arrival.
    int64_t clock;
    int64_t matches;    // For joins: the pairs that it is in, or has been unless its side is eager.
    int64_t start, end; // Of its window in event time.
} Held;

typedef VECTOR(Held *) HeldList;

// One window.
typedef struct Holding {
    Ring rows; // Of Held pointers, oldest first.
    uint64_t rows_taken;
    Measure slid_at; // The slide's measure of the row that last fired it.
    bool filled;
} Holding;

typedef struct Windows Windows;

struct Windows {
    // The template says these.
    Node *node;
    Scope scope;
    uint32_t port; // Also the row's local.
    Window policies;
    ExpressionList keys, values;
    void *(*sample)(const Windows *windows, Frame *frame); // If set, it evaluates a row's values.

    const Type *key_type, *values_type;
    const Type *holdings_type;
    Map holdings; // Without `per_key`, its one key is the empty tuple.
    uint64_t arrivals;
    int64_t periods_passed; // By the clock, of the policy that fires.
    int64_t earliest_end;   // No open window in event time ends before this.
};

// Completes windows whose first fields are set, in lasting memory.
Windows *windows_create(Windows given);
void windows_relocate(Windows *windows);
// The `relocate` of a node whose state is one Windows.
void node_relocate_windows(Node *node);

// Evaluates what the template asks of a row. NULL on failure.
Held *windows_admit(Windows *windows, const void *row);
// The window for rows with this key, or NULL if there is none yet.
Holding *windows_find(const Windows *windows, const void *key);
// Likewise, but makes it. Windows move when one is made.
Holding *windows_open(Windows *windows, const void *key);
// Forgets the window for this key.
void windows_close(Windows *windows, const void *key);
// For visiting each window, in order of arrival: the next from `*index` on, or NULL.
Holding *windows_next(const Windows *windows, uint32_t *index);

// These give rows oldest first, in a list on the heap.
HeldList holding_rows(const Windows *windows, const Holding *holding);
HeldList windows_all_rows(const Windows *windows);
// Evicts what a size of `count` or `delta` asks before the row is taken.
HeldList holding_make_room(const Windows *windows, Holding *holding, const Held *arriving);
// Evicts what a size of `time` asks.
HeldList windows_expire(Windows *windows);

void holding_add(const Windows *windows, Holding *holding, Held *held);
static inline Held **holding_at(const Holding *holding, uint32_t index) {
    return ring_at(&holding->rows, sizeof(Held *), index);
}

// Whether `later` is more than the policy's delta above `earlier`.
bool measure_exceeds(Policy policy, Measure later, Measure earlier);
// Whether the policy is a time, and the clock has passed a multiple of it since the last call.
bool windows_period_passed(Windows *windows, Policy policy);

typedef VECTOR(HeldList) Groups;

// Divides rows by their keys, keeping their order.
Groups windows_group(const Windows *windows, HeldList rows);

// What a template does with the rows of a firing, which come oldest first.
typedef bool (*Firing)(Node *node, HeldList rows);

// These three run tumbling windows, and sliding ones as an aggregate has them.
bool windows_take(Windows *windows, Item item, Firing fire);
bool windows_watch_clock(Windows *windows, Firing fire);
void windows_count_left_over(const Windows *windows);

#endif
