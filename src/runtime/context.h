// What running code has at hand: somewhere to put its temporary values, and somewhere to say why it failed.
// Each worker thread has its own.
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "runtime/type.h"
#include "support/arena.h"
#include "support/buffer.h"

// Calls nest this deep in either engine; one more fails.
#define CALL_DEPTH_MAX 10000
// A text of more bytes is a failure of the program.
#define TEXT_BYTES_MAX (1U << 30)

typedef struct RegexCache RegexCache;
typedef struct Zone Zone;

// How an input or output spells its times (see time_style.h). All zeros is ISO 8601 in UTC.
typedef struct TimeStyle {
    Text zone;
    Text format; // For strptime and strftime.
} TimeStyle;

typedef struct Context {
    Arena *arena;       // Lives until the rows in hand have been written.
    const char *reason; // Why the latest failure happened; a literal, or in the arena.
    RegexCache *regexes;
    Zone *zones;
    const TimeStyle *times; // While a format reads or writes; NULL is ISO 8601 in UTC.
    uint32_t call_depth;
    int64_t clock;      // Microseconds since the run started, when the rows in hand were read.
    int64_t horizon;    // The event time that every partition of their input has reached.
    bool waiting;       // Set by an operator that needs the clock to go on after the end of input.
    uint64_t rows_left; // Rows that the end of input found in unfilled windows.
    uint64_t random;    // The state of `random()`; zero until its first call.
    Buffer scratch;     // Where a list, record or map is printed on its way to becoming text.
} Context;

void context_free(Context *context);

// The failures that both engines raise themselves, worded once.
#define REASON_OVERFLOW "arithmetic overflow"
#define REASON_WINDOW_BOUNDS "the bounds of this time's window would overflow"
#define REASON_DIVISION "division by zero"
#define REASON_SHIFT "the shift is negative or not less than the type's width"
#define REASON_ABSENT "the value is absent"
#define REASON_NO_KEY "the map has no such key"
#define REASON_UNSET_CLOSURE "the closure was never set"
#define REASON_CALL_DEPTH "calls are nested too deeply; is the recursion endless?"
#define REASON_TOO_LARGE "the text, list or map would be too large"
#define REASON_PEEK "reading beyond the declared peek rate"
#define REASON_RATE "the firing did not pop and push at its declared rates"
#define REASON_LATE_MESSAGE "a message arrived after the firing that it was meant for"
#define REASON_NO_SUCH_ROW "a retraction matches no row of the join"

// These set the reason and return false.
ALWAYS_INLINE bool context_fail(Context *context, const char *reason) {
    context->reason = reason;
    return false;
}
bool context_fail_format(Context *context, const char *format, ...) PRINTF_LIKE(2);
bool context_fail_index(Context *context, int64_t index, size_t length);
// The reason is the program's own text.
bool context_fail_text(Context *context, Text message);

#endif
