// A kernel is the generated code of one fused group, and a turn is one run of it, on one block. All that differs
// between replicas and between plans reaches the kernel through its turn, so they can share its code.
#ifndef RUNTIME_TURN_H
#define RUNTIME_TURN_H

#include "runtime/batch.h"
#include "runtime/context.h"
#include "runtime/foreign.h"
#include "runtime/plain_time.h"

// Rows of the input that are plain enough to be read by position. A row's *parts* are its used fields, each
// record followed by its own. Part `p` lies between the offsets bounds[slots[p]] + 1 and bounds[slots[p] + 1], without
// its quotes, and the next row's bounds are `stride` further on.
typedef struct PlainRows {
    const char *bytes;
    const uint32_t *bounds;
    const uint32_t *slots;
    uint32_t count, stride;
    bool has_nulls; // A part that is empty and not in quotes is absent.
} PlainRows;

// Added to the length of a part that still has escapes or doubled quotes in it.
#define PLAIN_ESCAPED 0x80000000U

ALWAYS_INLINE Text plain_field(const char *bytes, const uint32_t *bounds, uint32_t slot) {
    uint32_t start = bounds[slot] + 1;
    return (Text){bytes + start, bounds[slot + 1] - start};
}

ALWAYS_INLINE bool plain_is_escaped(Text part) { return UNLIKELY(part.length >= PLAIN_ESCAPED); }

ALWAYS_INLINE bool plain_is_absent(PlainRows rows, Text part) {
    return UNLIKELY(part.length == 0) && rows.has_nulls && part.bytes[0] != '"';
}

typedef struct Turn {
    Context context;
    bool starting, ending; // The block is the run's first, or the one in which this stage's input ends.
    bool end_of_time;      // The block follows the last row of this stage's timed source.
    uint32_t last_tick;    // Later ticks need no work, since this one has failed; else TICK_NONE.
    bool preparing;        // The turn only sets up variables that never change (see Stage). A failure ends that.
    bool halted;           // A head of the group has failed.
    uint64_t serial;       // Items numbered in this turn.
    int64_t watermark;     // The latest progress sent by an operator that reads a source.
    uintptr_t stack_limit; // No call is made from a frame below this.
    uint32_t site;         // Where in the program the context's reason arose.

    void *state;
    Arena *state_arena;       // For whatever the state points to.
    const Type *const *types; // The module's table.

    // The kernel's queues, in its own order. An outlet has a batch for each partition, or else one.
    Batch **inlets, ***outlets;
    const uint32_t *outlet_widths;
    uint64_t *rows; // For each outlet, the rows passed on by call alone.
    // For each member that has one.
    Page **pages;
    Foreign **foreigns;
    const void **tables; // The state of the stage that filled it.
} Turn;

typedef void (*Kernel)(Turn *turn);

// Gives an item its place in its tick. A merge by origin restores that order, and it says which failure came first
// where the work of one operator is spread over several stages.
ALWAYS_INLINE Stamp turn_number(Turn *turn, Stamp stamp) {
    return stamp_as(stamp_at(stamp_tick(stamp)) | turn->serial++ << 2, stamp_kind(stamp));
}

// Large values make frames so large that the stack could run out before CALL_DEPTH_MAX.
ALWAYS_INLINE bool turn_is_too_deep(const Turn *turn) {
    return turn->context.call_depth >= CALL_DEPTH_MAX || (uintptr_t)__builtin_frame_address(0) < turn->stack_limit;
}

// Records the context's reason as a failure of a member of the group. The kernel goes on to the end of the tick,
// because an operator further up may yet fail in it, and that failure comes first.
void turn_fail(Turn *turn, uint32_t member, Stamp stamp);

// The row of this input in the stamp's tick is bad, for the context's reason.
void turn_reject(Turn *turn, uint32_t input, Stamp stamp);
void turn_note_late(Turn *turn, Stamp stamp);
void turn_stop(Turn *turn, Stamp stamp);
void turn_warn(Turn *turn, Stamp stamp, Text warning);

// Of a group that begins with a source. The next run of plain rows; if it has none, turn_decode takes the next row.
PlainRows turn_plain_rows(Turn *turn);
// Reads one part, an integer, an f64, a decimal or a time, of all those rows. Each gets the 64 bits of its value, or
// PLAIN_UNREAD. They last until the next run.
#define PLAIN_UNREAD INT64_MIN
const int64_t *turn_read_column(Turn *turn, uint32_t part, const Type *type);
// Converts a part in full generality, into a zeroed value. If it cannot, turn_decode says why.
bool turn_convert(Turn *turn, const Type *type, Text part, void *value);

typedef enum RowReading { ROW_READ, ROW_REJECTED, ROW_NONE_LEFT } RowReading;
// Reads a row in full generality: the one with these bounds, or else the next.
RowReading turn_decode(Turn *turn, uint32_t tick, const uint32_t *bounds, void *row);
void turn_note_rows_read(Turn *turn, uint32_t count);

// Formats a row in full generality, for a member that is a sink.
void turn_encode(Turn *turn, uint32_t member, const void *row, Stamp stamp);

// Where a head of the group has got to in one of its queues.
typedef struct Inlet {
    const Batch *batch;
    size_t offset;
} Inlet;

ALWAYS_INLINE uint32_t inlet_tick(const Inlet *inlet) {
    if (inlet->offset == inlet->batch->items.length) return TICK_NONE;
    return stamp_tick(*(const Stamp *)(inlet->batch->items.bytes + inlet->offset));
}

// The earliest tick that any of them has waiting.
ALWAYS_INLINE uint32_t inlets_tick(const Inlet *inlets, uint32_t count) {
    uint32_t earliest = TICK_NONE;
    for (uint32_t i = 0; i < count; i++)
        if (inlet_tick(&inlets[i]) < earliest) earliest = inlet_tick(&inlets[i]);
    return earliest;
}

// The items of one of them that come next are those of the ticks below this.
ALWAYS_INLINE uint32_t inlets_bound(const Inlet *inlets, uint32_t count, uint32_t port) {
    uint32_t earlier = inlets_tick(inlets, port), later = inlets_tick(inlets + port + 1, count - port - 1);
    return later < earlier ? later + 1 : earlier;
}

// The item is valid until something is pushed to the batch.
ALWAYS_INLINE const void *inlet_take(Inlet *inlet, size_t size) {
    inlet->offset += size;
    return inlet->batch->items.bytes + inlet->offset - size;
}

#endif
