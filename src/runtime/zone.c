// Reads tzdata's files (RFC 8536, version 2 on): a list of changes, then a POSIX rule for the years after them.
#include "runtime/zone.h"

#include "runtime/calendar.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"
#include "support/files.h"
#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ZONE_FOLDER "/usr/share/zoneinfo"

enum {
    NAME_BYTES_MAX = 64,
    HEADER_BYTES = 44,
    KIND_BYTES = 6,
    OFFSET_MAX = SECONDS_PER_DAY, // More than any offset.
};

// The `week`th (5 is the last) `weekday` of the month, at `second` on the clocks. With no month, `day` of the year.
typedef struct Switch {
    int month, week, weekday, day, second;
    bool skips_leap_day;
} Switch;

typedef struct Rule {
    ZonePeriod standard, daylight; // No abbreviation means that there is none.
    Switch on, off;
} Rule;

struct Zone {
    Zone *next;
    Arena arena;
    Text name;
    ZonePeriod latest;
    ZonePeriod *periods; // At least one, in order. The rule, if any, governs the last.
    size_t count;
    Rule rule;
};

static int take_count(Text *rest) {
    Text digits = take_digits(rest);
    int number = 0;
    for (size_t i = 0; i < digits.length && i < 4; i++) number = number * 10 + (digits.bytes[i] - '0');
    return number;
}

// clock := [sign] hours [":" minutes [":" seconds]]
static int take_clock(Text *rest) {
    int sign = take_sign(rest), seconds = take_count(rest) * 3600;
    if (take_byte(rest, ':')) seconds += take_count(rest) * 60;
    if (take_byte(rest, ':')) seconds += take_count(rest);
    return sign < 0 ? -seconds : seconds;
}

// abbreviation := letter+ | "<" anything ">"
static const char *take_abbreviation(Arena *arena, Text *rest) {
    bool bracketed = take_byte(rest, '<');
    size_t length = 0;
    while (length < rest->length && (bracketed ? rest->bytes[length] != '>' : isalpha((uint8_t)rest->bytes[length])))
        length++;
    Text word = take_bytes(rest, length);
    take_byte(rest, '>');
    return length ? arena_string(arena, word) : NULL;
}

// switch := "," ("M" month "." week "." weekday | ["J"] day) ["/" clock]
static bool take_switch(Text *rest, Switch *when) {
    if (!take_byte(rest, ',')) return false;
    if (take_byte(rest, 'M')) {
        when->month = take_count(rest);
        if (take_byte(rest, '.')) when->week = take_count(rest);
        if (take_byte(rest, '.')) when->weekday = take_count(rest);
    } else {
        when->skips_leap_day = take_byte(rest, 'J');
        when->day = take_count(rest) + !when->skips_leap_day;
    }
    when->second = take_byte(rest, '/') ? take_clock(rest) : 2 * 3600;
    return when->month <= 12 && when->week <= 5;
}

// rule := [abbreviation clock [abbreviation [clock] switch switch]], whose offsets count westwards
static bool read_rule(Arena *arena, Text rest, Rule *rule) {
    rule->standard.abbreviation = take_abbreviation(arena, &rest);
    rule->standard.offset = -take_clock(&rest);
    rule->daylight = (ZonePeriod){.daylight = true, .abbreviation = take_abbreviation(arena, &rest)};
    if (!rule->daylight.abbreviation) return true;
    rule->daylight.offset = rest.length && rest.bytes[0] != ',' ? -take_clock(&rest) : rule->standard.offset + 3600;
    return take_switch(&rest, &rule->on) && take_switch(&rest, &rule->off);
}

static int64_t switch_time(Switch when, int year, int32_t offset_before) {
    int64_t day;
    if (when.month) {
        int64_t first = days_since_1970(year, when.month, 1);
        day = first + floor_remainder(when.weekday - weekday_of(first), 7) + (when.week - 1) * 7;
        if (day >= days_since_1970(year + when.month / 12, when.month % 12 + 1, 1)) day -= 7;
    } else {
        day = when.skips_leap_day && when.day > 59 ? days_since_1970(year, 3, when.day - 59)
                                                   : days_since_1970(year, 1, when.day);
    }
    return day * SECONDS_PER_DAY + when.second - offset_before;
}

static ZonePeriod period_by_rule(const Rule *rule, ZonePeriod last, int64_t second) {
    int near = 1970 + (int)floor_divide(second, 31556952); // The mean year.
    int64_t end = INT64_MAX;
    ZonePeriod found = {.start = INT64_MIN};
    for (int year = near - 2; year <= near + 2; year++) {
        ZonePeriod both[] = {rule->standard, rule->daylight};
        both[0].start = switch_time(rule->off, year, rule->daylight.offset);
        both[1].start = switch_time(rule->on, year, rule->standard.offset);
        for (size_t i = 0; i < COUNT_OF(both); i++) {
            if (both[i].start <= second && both[i].start >= found.start) found = both[i];
            if (both[i].start > second && both[i].start < end) end = both[i].start;
        }
    }
    if (found.start < last.start) found = last;
    found.end = end;
    return found;
}

static int64_t big_endian(const char *bytes, size_t size) {
    uint64_t number = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++) number = number << 8 | (uint8_t)bytes[i];
    return (int64_t)number;
}

typedef struct Section {
    size_t change_count, kind_count, letter_count;
    const char *times, *indexes, *kinds, *letters;
} Section;

static bool take_section(Text *rest, size_t time_bytes, Section *section) {
    if (rest->length < HEADER_BYTES || memcmp(rest->bytes, "TZif", 4) != 0) return false;
    size_t counts[6];
    for (size_t i = 0; i < COUNT_OF(counts); i++) counts[i] = (uint32_t)big_endian(rest->bytes + 20 + 4 * i, 4);
    size_t leap_seconds = counts[2];
    *section = (Section){.change_count = counts[3], .kind_count = counts[4], .letter_count = counts[5]};
    size_t size = counts[0] + counts[1] + counts[3] * (time_bytes + 1) + counts[4] * KIND_BYTES + counts[5];
    if (leap_seconds || rest->length - HEADER_BYTES < size) return false;
    section->times = take_bytes(rest, HEADER_BYTES + size).bytes + HEADER_BYTES;
    section->indexes = section->times + section->change_count * time_bytes;
    section->kinds = section->indexes + section->change_count;
    section->letters = section->kinds + section->kind_count * KIND_BYTES;
    return true;
}

static bool read_zone_file(Zone *zone, Text rest) {
    Section section;
    if (!take_section(&rest, 4, &section) || !take_section(&rest, 8, &section)) return false;
    zone->count = section.change_count + 1;
    zone->periods = ARENA_ARRAY(&zone->arena, ZonePeriod, zone->count);
    for (size_t i = 0; i < zone->count; i++) {
        size_t index = i ? (uint8_t)section.indexes[i - 1] : 0;
        if (index >= section.kind_count) return false;
        const char *kind = section.kinds + index * KIND_BYTES;
        ZonePeriod period = {.start = i ? big_endian(section.times + (i - 1) * 8, 8) : INT64_MIN,
                             .end = i < section.change_count ? big_endian(section.times + i * 8, 8) : INT64_MAX,
                             .offset = (int32_t)big_endian(kind, 4),
                             .daylight = kind[4] != 0};
        if (period.start >= period.end || (uint8_t)kind[5] >= section.letter_count) return false;
        period.abbreviation = section.letters + (uint8_t)kind[5];
        zone->periods[i] = period;
    }
    return take_byte(&rest, '\n') && read_rule(&zone->arena, rest, &zone->rule);
}

// offset := "UTC" | "Z" | sign digit [digit] [[":"] digit{2}]
static bool read_offset(Text rest, int32_t *offset) {
    if (text_equal_folded(rest, text_of("UTC")) || text_is(rest, "Z")) return true;
    int sign = take_sign(&rest);
    Text hours = take_digits(&rest), minutes = {0};
    if (hours.length == 4) {
        minutes = hours;
        hours = take_bytes(&minutes, 2);
    } else if (take_byte(&rest, ':') && (minutes = take_digits(&rest)).length != 2) {
        return false;
    }
    if (!sign || rest.length || hours.length == 0 || hours.length > 2) return false;
    int hour = take_count(&hours), minute = take_count(&minutes);
    *offset = sign * (hour * 3600 + minute * 60);
    return hour < 24 && minute < 60;
}

// Names may come from the data, so each file has one spelling, and none leads out of the folder or to the host's own
// zone.
static bool is_zone_name(Text name) {
    if (name.length == 0 || name.length > NAME_BYTES_MAX) return false;
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.bytes[i];
        bool starts_part = i == 0 || name.bytes[i - 1] == '/';
        if (starts_part ? byte < 'A' || byte > 'Z' : !isalnum((uint8_t)byte) && (!byte || !strchr("/_+-", byte)))
            return false;
    }
    return true;
}

static bool load(Zone *zone) {
    ZonePeriod fixed = {.start = INT64_MIN, .end = INT64_MAX, .abbreviation = zone->name.bytes};
    if (read_offset(zone->name, &fixed.offset)) {
        zone->periods = arena_copy(&zone->arena, &fixed, sizeof fixed);
        zone->count = 1;
        return true;
    }
    Text contents;
    Error error;
    return is_zone_name(zone->name) &&
           file_read(&zone->arena, arena_format(&zone->arena, ZONE_FOLDER "/%s", zone->name.bytes), &contents,
                     &error) &&
           read_zone_file(zone, contents);
}

Zone *zone_find(Context *context, Text name) {
    for (Zone *zone = context->zones; zone; zone = zone->next)
        if (text_equal(zone->name, name)) return zone;
    Zone *zone = memory_zeroed(1, sizeof *zone);
    zone->name = (Text){arena_string(&zone->arena, name), name.length};
    if (!load(zone)) {
        zones_free(zone);
        context_fail_format(
            context, "%s is no time zone in " ZONE_FOLDER ", such as Europe/Berlin, nor an offset such as +05:30",
            text_excerpt(context->arena, name));
        return NULL;
    }
    zone->next = context->zones;
    return context->zones = zone;
}

const char *zone_fault(Arena *arena, Text name) {
    Context context = {.arena = arena};
    zones_free(zone_find(&context, name));
    return context.reason;
}

void zones_free(Zone *zones) {
    while (zones) {
        Zone *next = zones->next;
        arena_free(&zones->arena);
        free(zones);
        zones = next;
    }
}

static ZonePeriod search(const Zone *zone, int64_t second) {
    size_t low = 0, high = zone->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (second < zone->periods[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    bool ruled = low == zone->count - 1 && zone->rule.daylight.abbreviation;
    return ruled ? period_by_rule(&zone->rule, zone->periods[low], second) : zone->periods[low];
}

ALWAYS_INLINE const ZonePeriod *period_at(Zone *zone, int64_t second) {
    if (UNLIKELY(second < zone->latest.start || second >= zone->latest.end)) zone->latest = search(zone, second);
    return &zone->latest;
}

ZonePeriod zone_period(Zone *zone, int64_t time) {
    return *period_at(zone, floor_divide(time, MICROSECONDS_PER_SECOND));
}

bool zone_to_local(Zone *zone, int64_t time, int64_t *local) {
    int64_t offset = period_at(zone, floor_divide(time, MICROSECONDS_PER_SECOND))->offset;
    return !__builtin_add_overflow(time, offset * MICROSECONDS_PER_SECOND, local);
}

// Takes the last period whose start the clocks have reached.
bool zone_from_local(Zone *zone, int64_t local, int64_t *time) {
    int64_t second = floor_divide(local, MICROSECONDS_PER_SECOND);
    ZonePeriod period = *period_at(zone, second + OFFSET_MAX);
    while (second - period.offset < period.start) period = search(zone, period.start - 1);
    return !__builtin_sub_overflow(local, (int64_t)period.offset * MICROSECONDS_PER_SECOND, time);
}
