// Times, dates and intervals. Whatever is a day or longer follows the calendar of the session's zone; whatever is
// shorter is a fixed length, even across a change of the clocks.
#include "frontend/sql/scalar_parts.h"

#include "runtime/time_text.h"
#include "runtime/zone.h"

#include <string.h>

// These take a local time as `a`, or an interval.
typedef struct Part {
    const char *names;
    const char *of_time, *of_interval;
} Part;

static const Part parts[] = {
    {"microsecond", "floor_remainder(a, minute)", "clock_of(a) % minute"},
    {"millisecond", "floor_remainder(a, minute) / 1000", "clock_of(a) % minute / 1000"},
    {"second", "floor_remainder(a, minute) / second", "clock_of(a) % minute / second"},
    {"minute", "floor_remainder(a, hour) / minute", "clock_of(a) % hour / minute"},
    {"hour", "floor_remainder(a, day) / hour", "clock_of(a) / hour"},
    {"day|dayofmonth", "day_of_month(a)", "a.days"},
    {"dow|dayofweek|weekday", "floor_remainder(floor_divide(a, day) + 4, 7)", NULL},
    {"isodow", "floor_remainder(floor_divide(a, day) + 3, 7) + 1", NULL},
    {"doy|dayofyear", "day_of_year(a)", NULL},
    {"week|weekofyear", "(day_of_year(thursday_of(a)) + 6) / 7", NULL},
    {"isoyear", "year_of(thursday_of(a))", NULL},
    {"month", "floor_remainder(month_number(a as time), 12) + 1", "a.months % 12"},
    {"quarter", "floor_remainder(month_number(a as time), 12) / 3 + 1", "a.months % 12 / 3 + 1"},
    {"year", "year_of(a)", "a.months / 12"},
    {"decade", "floor_divide(year_of(a), 10)", "a.months / 120"},
    {"century", "floor_divide(year_of(a) + 99, 100)", "a.months / 1200"},
    {"epoch", NULL, "a.total as f64 / 1e6 + (a.months / 12) as f64 * 453600.0"},
};

static const Expression *local_of(Scalars *scalars, const Expression *time) {
    return build_convert(&scalars->builder, scalar_to_local(scalars, time), &type_i64);
}

static const Expression *part_named(Call *call, const char *word, const Expression *value) {
    const char *unit = interval_unit(text_of(word));
    char *name = arena_string(arena_of(call->scalars), text_of(unit ? unit : word));
    for (char *at = name; *at; at++) *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    for (const Part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (!is_among(name, part->names)) continue;
        if (is_interval(value->type))
            return part->of_interval ? SNIPPET(call->scalars, part->of_interval, value)
                                     : scalar_fault(call->scalars, "an INTERVAL has no %s", word);
        if (!part->of_time) return SNIPPET(call->scalars, "a as i64 as f64 / 1e6", value);
        return SNIPPET(call->scalars, part->of_time, local_of(call->scalars, value));
    }
    scalar_fault(call->scalars, "\"%s\" is no part of a time", word);
    diagnose_hint(call->scalars->diagnostics,
                  "there are the units from microsecond to century, and dow, isodow, doy, isoyear and epoch");
    return NULL;
}

static const Expression *make_part(Call *call) {
    const char *word = call->count > 1 ? constant_text(call, 0, "the part") : call->name;
    return word ? part_named(call, word, argument(call, call->count - 1)) : NULL;
}

// Reads the first operand. One field of the result is not zero.
static bool unit_of(Call *call, Interval *unit) {
    const char *word = constant_text(call, 0, "the unit");
    if (word && interval_unit(text_of(word)))
        return interval_read(text_of(arena_format(arena_of(call->scalars), "1 %s", word)), unit);
    if (word) scalar_fault(call->scalars, "\"%s\" is no unit of time, such as 'second', 'day' or 'month'", word);
    return false;
}

static const Expression *length_of(Call *call, Interval unit) {
    return build_i64(call->builder, unit.months + unit.days * MICROSECONDS_PER_DAY + unit.microseconds);
}

static const Expression *truncate_time(Call *call, Interval unit, const Expression *time) {
    Scalars *scalars = call->scalars;
    if (unit.microseconds) {
        const char *text = scalars->timezone ? "(a as i64 - floor_remainder(to_local(a, zone) as i64, b)) as time"
                                             : "floor_to(a as i64, b) as time";
        return SNIPPET(scalars, text, time, length_of(call, unit));
    }
    // Weeks start on Monday, decades in a year that ends with 0, and centuries in one that ends with 1.
    const char *text = unit.days           ? "(floor_to(a + 3 * day, b) - 3 * day) as time"
                       : unit.months > 120 ? "month_start(floor_to(month_number(a as time) - 372, b) + 372)"
                                           : "month_start(floor_to(month_number(a as time), b))";
    return scalar_from_local(scalars, SNIPPET(scalars, text, local_of(scalars, time), length_of(call, unit)));
}

static const Expression *make_truncation(Call *call) {
    Interval unit;
    return unit_of(call, &unit) ? truncate_time(call, unit, argument(call, 1)) : NULL;
}

// DATE_DIFF counts the boundaries that lie between two times; the others count whole units.
static const Expression *make_difference(Call *call) {
    Scalars *scalars = call->scalars;
    Interval unit;
    if (!unit_of(call, &unit)) return NULL;
    const Expression *from = argument(call, 1), *to = argument(call, 2);
    bool boundaries = is_among(call->name, "date_diff|datediff");
    if (unit.microseconds && boundaries) from = truncate_time(call, unit, from), to = truncate_time(call, unit, to);
    if (unit.microseconds) return SNIPPET(scalars, "(b as i64 - a as i64) / c", from, to, length_of(call, unit));
    const char *text =
        unit.days ? (boundaries ? "(floor_to(b, day) - floor_to(a, day)) / c" : "(b - a) / c")
        : boundaries
            ? "floor_divide(month_number(b as time) + 23640, c) - floor_divide(month_number(a as time) + 23640, c)"
            : "whole_months(a, b) / c";
    from = local_of(scalars, from);
    return SNIPPET(scalars, text, from, local_of(scalars, to), length_of(call, unit));
}

static const Expression *make_unit_addition(Call *call) {
    Interval unit;
    if (!unit_of(call, &unit)) return NULL;
    call->operands[0].value = interval_literal(call->builder, unit);
    call->operands[1].value = scalar_call(call->scalars, "*", call->operands, 2);
    return scalar_call(call->scalars, "+", call->operands + 1, 2);
}

// TO_DAYS(n) and its like.
static const Expression *make_count_of_unit(Call *call) {
    Interval unit;
    interval_read(text_of(arena_format(arena_of(call->scalars), "1 %s", call->name + strlen("to_"))), &unit);
    Operand factors[] = {{interval_literal(call->builder, unit), call->builder->span, false}, call->operands[0]};
    return scalar_call(call->scalars, "*", factors, 2);
}

static const Expression *make_shift(Call *call) {
    bool first = is_interval(argument(call, 0)->type), back = is_named(call->name, "-");
    const Expression *time = argument(call, first), *interval = argument(call, !first);
    Interval constant;
    if (interval_of_literal(interval, &constant) && !constant.months && (!constant.days || !call->scalars->timezone)) {
        const Expression *length =
            build_i64(call->builder, constant.days * MICROSECONDS_PER_DAY + constant.microseconds);
        return SNIPPET(call->scalars, back ? "(a as i64 - b) as time" : "(a as i64 + b) as time", time, length);
    }
    return SNIPPET(call->scalars, back ? "shifted(a, times(b, -1))" : "shifted(a, b)", time, interval);
}

const Expression *interval_as_seconds(Scalars *scalars, const Expression *interval) {
    Interval constant;
    if (interval_of_literal(interval, &constant) && !constant.months &&
        constant.microseconds % MICROSECONDS_PER_SECOND == 0)
        return build_i64(&scalars->builder,
                         constant.days * SECONDS_PER_DAY + constant.microseconds / MICROSECONDS_PER_SECOND);
    return scalar_fault(scalars,
                        "an integer counts seconds here, so the interval must be a constant number of whole seconds");
}

static const Expression *make_shift_of_seconds(Call *call) {
    Operand *interval = &call->operands[is_interval(argument(call, 1)->type)];
    interval->value = interval_as_seconds(call->scalars, interval->value);
    interval->literal = true;
    return scalar_call(call->scalars, call->name, call->operands, 2);
}

static const Expression *make_zoned(Call *call) {
    const Expression *zone = argument(call, argument(call, 0)->type == &type_text ? 0 : 1);
    const char *fault = zone->kind == EXPRESSION_TEXT ? zone_fault(arena_of(call->scalars), zone->text) : NULL;
    return fault ? scalar_fault(call->scalars, "%s", fault) : call_snippet(call, call->text);
}

static const Expression *make_parse(Call *call) {
    const Expression *format = argument(call, 1);
    char letter = (char)(format->kind == EXPRESSION_TEXT ? time_scan_obstacle(format->text) : '\0');
    if (letter)
        return scalar_fault(call->scalars, "%%%c is not supported in the format of a time that is read", letter);
    return call_snippet(call, call->text);
}

// PostgreSQL's patterns, longest first.
static const char *const patterns[][2] = {
    {"FMMonth", "%B"},  {"FMDay", "%A"}, {"FMHH12", "%-I"}, {"FMHH24", "%-H"}, {"FMMM", "%-m"}, {"FMDD", "%-d"},
    {"TZH:TZM", "%:z"}, {"Month", "%B"}, {"YYYY", "%Y"},    {"yyyy", "%Y"},    {"IYYY", "%G"},  {"HH24", "%H"},
    {"hh24", "%H"},     {"HH12", "%I"},  {"Mon", "%b"},     {"MON", "%^b"},    {"Day", "%A"},   {"DDD", "%j"},
    {"Dy", "%a"},       {"DY", "%^a"},   {"YY", "%y"},      {"MM", "%m"},      {"mm", "%m"},    {"DD", "%d"},
    {"dd", "%d"},       {"HH", "%I"},    {"MI", "%M"},      {"mi", "%M"},      {"SS", "%S"},    {"ss", "%S"},
    {"MS", "%g"},       {"US", "%f"},    {"AM", "%p"},      {"PM", "%p"},      {"IW", "%V"},    {"ID", "%u"},
    {"TZ", "%Z"},       {"T", "T"},      {"%", "%%"},
};

// Gives where the pattern has a letter that it does not know, or its end.
static const char *translate_pattern(const char *at, Buffer *out) {
    for (bool quoted = false; *at;) {
        size_t row = 0;
        while (row < COUNT_OF(patterns) && strncmp(at, patterns[row][0], strlen(patterns[row][0])) != 0) row++;
        if (row < COUNT_OF(patterns) && (!quoted || *at == '%')) {
            buffer_format(out, "%s", patterns[row][1]);
            at += strlen(patterns[row][0]);
            continue;
        }
        if (!quoted && (uint8_t)((*at | 0x20) - 'a') < 26) break;
        if (*at == '"')
            quoted = !quoted;
        else
            buffer_append_byte(out, *at);
        at++;
    }
    return at;
}

static const Expression *make_by_pattern(Call *call) {
    const char *pattern = constant_text(call, 1, "the pattern");
    if (!pattern) return NULL;
    Buffer format = {0};
    const char *rest = translate_pattern(pattern, &format);
    call->operands[1].value = build_text(call->builder, buffer_text(&format));
    buffer_free(&format);
    if (*rest)
        return scalar_fault(call->scalars,
                            "the pattern is not supported from \"%s\" on; STRFTIME and STRPTIME take more", rest);
    return is_named(call->name, "to_char") ? call_snippet(call, call->text) : make_parse(call);
}

#define PARTS                                                                                                          \
    "microsecond|millisecond|second|minute|hour|day|dayofmonth|dayofweek|weekday|isodow|dayofyear|week|weekofyear|isoyear|month|quarter|year|decade|century|epoch"
#define SUMS(operator)                                                                                                 \
    "Interval{total: a.total " operator" b.total, months: a.months " operator" b.months, days: a.days "                \
    operator" b.days}"

const Overload time_functions[] = {
    {"+|date_add", "Di>D", "a + b * day", NULL},
    {"+", "iD>D", "b + a * day", NULL},
    {"-", "Di>D", "a - b * day", NULL},
    {"-", "DD", "(a - b) / day", NULL},
    {"+|-|date_add", "TI", NULL, make_shift},
    {"+", "IT", NULL, make_shift},
    {"-", "TT", "let n = a as i64 - b as i64 in Interval{total: n, months: 0, days: n / day}", NULL},
    {"+", "II", SUMS("+"), NULL},
    {"-", "II", SUMS("-"), NULL},
    {"+|-", "wI", NULL, make_shift_of_seconds},
    {"+", "Iw", NULL, make_shift_of_seconds},
    {"-", "I", "times(a, -1)", NULL},
    {"*", "Ii", "times(a, b)", NULL},
    {"*", "iI", "times(b, a)", NULL},
    {"*", "If", "scaled(a, b, 1.0)", NULL},
    {"*", "fI", "scaled(b, a, 1.0)", NULL},
    {"/", "If", "scaled(a, 1.0, divisor(b))", NULL},
    {"to_microseconds|to_milliseconds|to_seconds|to_minutes|to_hours|to_days|to_weeks|to_months|to_years", "n", NULL,
     make_count_of_unit},
    {"now|current_timestamp|localtimestamp", "~", "now()", NULL},
    {"current_date|today", "~>D", "floor_to(local(now()), day)", NULL},
    {PARTS, "T", NULL, make_part},
    {PARTS, "I", NULL, make_part},
    {"date_part|datepart", "tT", NULL, make_part},
    {"date_part|datepart", "tI", NULL, make_part},
    {"dayname", "L", "format_time(a as time, \"%A\")", NULL},
    {"monthname", "L", "format_time(a as time, \"%B\")", NULL},
    {"date", "L>D", "floor_to(a, day)", NULL},
    {"date", "t>D", "date_of_text(a)", NULL},
    {"last_day", "L>D", "month_start(month_number(a as time) + 1) as i64 - day", NULL},
    {"date_trunc|datetrunc", "tT", NULL, make_truncation},
    {"time_bucket", "ID>D", "bucket(a, b, (a.months == 0 ? 10959 : 10957) * day)", NULL},
    {"time_bucket", "IT", "local_bucket(a, b, (a.months == 0 ? 10959 : 10957) * day)", NULL},
    {"time_bucket", "ITL", "local_bucket(a, b, c)", NULL},
    {"date_bin", "ITT", "bucket(a, b as i64, c as i64) as time", NULL},
    {"date_diff|datediff|date_sub|datesub|timestampdiff", "tTT", NULL, make_difference},
    {"timestampadd|dateadd", "tnT", NULL, make_unit_addition},
    {"age", "LL", "a < b ? times(age(b, a), -1) : age(a, b)", NULL},
    {"epoch_ms", "i", "(a * 1000) as time", NULL},
    {"epoch_ms", "T", "floor_divide(a as i64, 1000)", NULL},
    {"epoch_ms", "I", "a.total / 1000", NULL},
    {"epoch_us", "T", "a as i64", NULL},
    {"epoch_us", "I", "a.total", NULL},
    {"epoch_ns", "T", "a as i64 * 1000", NULL},
    {"to_timestamp", "i", "(a * second) as time", NULL},
    {"to_timestamp", "f", "rint(a * 1e6) as i64 as time", NULL},
    {"make_timestamp", "i", "a as time", NULL},
    {"make_timestamp", "iiiiif>L", "midnight_of(a, b, c) + time_of_day(d, e, f)", NULL},
    {"make_date", "iii>D", "midnight_of(a, b, c)", NULL},
    {"at time zone", "Tt>L", "to_local(a, b) as i64", make_zoned},
    {"timezone", "tT>L", "to_local(b, a) as i64", make_zoned},
    {"strftime", "Tt", "format_local_time(a, b, zone)", NULL},
    {"strftime", "tT", "format_local_time(b, a, zone)", NULL},
    {"strptime", "tt", "parse_local_time(a, b, zone)", make_parse},
    {"try_strptime", "tt", "let t = a in let format = b in try(parse_local_time(t, format, zone))", make_parse},
    {"to_char", "Tt", "format_local_time(a, b, zone)", make_by_pattern},
    {"to_timestamp", "tt", "parse_local_time(a, b, zone)", make_by_pattern},
    {"to_date", "tt>D", "floor_to(parse_local_time(a, b, \"UTC\") as i64, day)", make_by_pattern},
    {0},
};
