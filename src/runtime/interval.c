#include "runtime/interval.h"

#include "runtime/builtins.h"
#include "runtime/calendar.h"
#include "runtime/decimal.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"

#include <ctype.h>

enum { PLACES = 9, WHOLE = 1000000000, DAYS_PER_MONTH = 30 };

#define SECONDS(count) ((int64_t)(count)*MICROSECONDS_PER_SECOND)

typedef struct Unit {
    const char *names[6];
    Interval length;
} Unit;

static const Unit units[] = {
    {{"second", "seconds", "s", "sec", "secs"}, {0, 0, SECONDS(1)}},
    {{"microsecond", "microseconds", "us", "usec", "usecs"}, {0, 0, 1}},
    {{"millisecond", "milliseconds", "ms", "msec", "msecs"}, {0, 0, 1000}},
    {{"minute", "minutes", "m", "min", "mins"}, {0, 0, SECONDS(60)}},
    {{"hour", "hours", "h", "hr", "hrs"}, {0, 0, SECONDS(3600)}},
    {{"day", "days", "d"}, {0, 1, 0}},
    {{"week", "weeks", "w"}, {0, 7, 0}},
    {{"month", "months", "mon", "mons"}, {1, 0, 0}},
    {{"quarter", "quarters"}, {3, 0, 0}},
    {{"year", "years", "y", "yr", "yrs"}, {12, 0, 0}},
    {{"decade", "decades"}, {120, 0, 0}},
    {{"century", "centuries"}, {1200, 0, 0}},
};

// In billionths while they are summed.
typedef struct Sum {
    Int128 months, days, microseconds;
} Sum;

static const Unit *find_unit(Text word) {
    for (const Unit *unit = units; unit < units + COUNT_OF(units); unit++)
        for (const char *const *name = unit->names; *name; name++)
            if (text_equal_folded(word, text_of(*name))) return unit;
    return NULL;
}

const char *interval_unit(Text word) {
    const Unit *unit = find_unit(word);
    return unit ? unit->names[0] : NULL;
}

static bool take_amount(Text *rest, Int128 *amount) {
    Text number = take_digits(rest);
    if (take_byte(rest, '.')) number.length += 1 + take_digits(rest).length;
    return decimal_read(number, PLACES, amount) <= DECIMAL_ROUNDED && *amount / WHOLE <= INT64_MAX;
}

static Text take_letters(Text *rest) {
    size_t length = 0;
    skip_spaces(rest);
    while (length < rest->length && isalpha((uint8_t)rest->bytes[length])) length++;
    return take_bytes(rest, length);
}

// part := [sign] (number [unit] | hours ":" minutes [":" seconds])
static bool take_part(Text *rest, Sum *sum) {
    int sign = take_sign(rest) < 0 ? -1 : 1;
    Int128 amount, minutes, seconds = 0;
    if (!take_amount(rest, &amount)) return false;
    const Unit *unit = units;
    if (take_byte(rest, ':')) {
        if (!take_amount(rest, &minutes) || (take_byte(rest, ':') && !take_amount(rest, &seconds))) return false;
        if (minutes / WHOLE > 59 || seconds / WHOLE > 59) return false;
        amount = (amount * 60 + minutes) * 60 + seconds;
    } else {
        Text word = take_letters(rest);
        if ((word.length || rest->length) && !(unit = find_unit(word))) return false;
    }
    sum->months += sign * amount * unit->length.months;
    sum->days += sign * amount * unit->length.days;
    sum->microseconds += sign * amount * unit->length.microseconds;
    return true;
}

static Int128 magnitude(Int128 number) { return number < 0 ? -number : number; }

static bool is_within_reach(Sum sum) {
    Int128 days = (magnitude(sum.months) * DAYS_PER_MONTH + magnitude(sum.days)) / WHOLE + 1;
    return days * SECONDS(SECONDS_PER_DAY) + magnitude(sum.microseconds) / WHOLE < INT64_MAX;
}

bool interval_read(Text text, Interval *result) {
    Sum sum = {0};
    Text rest = without_spaces(text);
    do {
        if (!take_part(&rest, &sum) || !is_within_reach(sum)) return false;
        take_byte(&rest, ',');
        skip_spaces(&rest);
    } while (rest.length && !text_equal_folded(rest, text_of("ago")));
    int sign = rest.length ? -1 : 1;
    sum.days += sum.months % WHOLE * DAYS_PER_MONTH;
    sum.microseconds += sum.days % WHOLE * SECONDS(SECONDS_PER_DAY);
    sum.microseconds += sum.microseconds < 0 ? -WHOLE / 2 : WHOLE / 2;
    *result = (Interval){sign * (int64_t)(sum.months / WHOLE), sign * (int64_t)(sum.days / WHOLE),
                         sign * (int64_t)(sum.microseconds / WHOLE)};
    return true;
}

bool builtin_interval_part(Context *context, Text text, int64_t part, int64_t *result) {
    Interval interval;
    if (!interval_read(text, &interval))
        return context_fail_format(context, "%s is not an interval such as 1 hour 30 minutes",
                                   text_excerpt(context->arena, text));
    *result = part == 0 ? interval.months : part == 1 ? interval.days : interval.microseconds;
    return true;
}
