// Sawzall's times, which lie from 1970 to the end of 9999, in its zones: RFC 822's names and offsets, and tzdata's.
#include "runtime/builtins.h"
#include "runtime/calendar.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"
#include "runtime/zone.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TIME_END ((int64_t)253402300800 * MICROSECONDS_PER_SECOND)

enum { SECONDS_PER_HOUR = 3600, YEAR_MAX = 10000, STEP_MAX = 1 << 22, FORMATTED_BYTES_MAX = 198 };

static const char weekdays[][4] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
static const char months[][4] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

typedef struct Place {
    Zone *zone;       // NULL for a fixed offset.
    int32_t offset;   // Of a fixed offset, or of a name like PST when a text gives it.
    const char *name; // Of a fixed offset.
    bool names_season;
} Place;

static Place fixed_place(Arena *arena, int32_t offset) {
    int minutes = abs(offset) / 60;
    return (Place){
        .offset = offset,
        .name =
            offset ? arena_format(arena, "GMT%c%02d:%02d", offset < 0 ? '-' : '+', minutes / 60, minutes % 60) : "GMT"};
}

// RFC 822 has the signs of its military letters the wrong way round, and szl follows it.
static bool find_letter(Arena *arena, int letter, Place *place) {
    if (letter < 'A' || letter > 'Y' || letter == 'J') return false;
    int hours = letter < 'J' ? 'A' - 1 - letter : letter < 'N' ? 'A' - letter : letter - 'M';
    *place = (Place){.offset = hours * SECONDS_PER_HOUR, .name = arena_format(arena, "%c", letter)};
    return true;
}

// offset := ("+" | "-") digits, which are hhmm
static bool find_offset(Arena *arena, Text name, Place *place) {
    int sign = take_sign(&name), number = 0;
    Text digits = take_digits(&name);
    if (!sign || name.length || digits.length - 1 >= 4) return false;
    for (size_t i = 0; i < digits.length; i++) number = number * 10 + (digits.bytes[i] - '0');
    *place = fixed_place(arena, sign * (number / 100 * SECONDS_PER_HOUR + number % 100 * 60));
    return true;
}

static bool names(Text name, const char *wanted) { return text_equal_folded(name, text_of(wanted)); }

static bool find_place(Context *context, Text name, Place *place) {
    static const struct {
        char standard[4], daylight[4], rules[TEXT_PADDING];
        int32_t hours;
    } american[] = {{"PST", "PDT", "PST8PDT", -8},
                    {"MST", "MDT", "MST7MDT", -7},
                    {"CST", "CDT", "CST6CDT", -6},
                    {"EST", "EDT", "EST5EDT", -5}};
    *place = fixed_place(context->arena, 0);
    for (size_t i = 0; i < COUNT_OF(american); i++) {
        bool daylight = names(name, american[i].daylight), seasonal = daylight || names(name, american[i].standard);
        if (name.length && !seasonal && !names(name, american[i].rules)) continue;
        *place = (Place){zone_find(context, text_of(american[i].rules)),
                         (american[i].hours + daylight) * SECONDS_PER_HOUR, NULL, seasonal};
        return place->zone != NULL;
    }
    if (names(name, "GMT") || names(name, "UT") || names(name, "Z") || find_offset(context->arena, name, place))
        return true;
    if (name.length == 1 && find_letter(context->arena, toupper((unsigned char)name.bytes[0]), place)) return true;
    // "GMT+5:30" is east of Greenwich, as that offset alone is.
    if (name.length > 4 && names((Text){name.bytes, 3}, "GMT") && (name.bytes[3] == '+' || name.bytes[3] == '-'))
        take_bytes(&name, 3);
    return (place->zone = zone_find(context, name)) != NULL;
}

// A time as a place's clocks show it.
typedef struct Moment {
    Place place;
    ZonePeriod period;
    Civil civil;
    int64_t days;
} Moment;

static bool check_range(Context *context, int64_t time) {
    return (time >= 0 && time < TIME_END) || context_fail(context, "the time is before 1970 or after 9999");
}

static bool find_moment(Context *context, int64_t time, Text zone, Moment *moment) {
    Place *place = &moment->place;
    if (!check_range(context, time) || !find_place(context, zone, place)) return false;
    moment->period = place->zone ? zone_period(place->zone, time)
                                 : (ZonePeriod){.offset = place->offset, .abbreviation = place->name};
    if (place->zone && !isalpha((unsigned char)moment->period.abbreviation[0]))
        moment->period.abbreviation = fixed_place(context->arena, moment->period.offset).name;
    moment->civil = civil_of_time(time + (int64_t)moment->period.offset * MICROSECONDS_PER_SECOND);
    moment->days = days_since_1970(moment->civil.year, moment->civil.month, moment->civil.day);
    return true;
}

// Any part may lie outside its range. A time that the clocks show twice keeps the offset `before`, if it can.
static bool place_time(Context *context, Place place, Civil civil, const ZonePeriod *before, int64_t *time) {
    int64_t year = civil.year + floor_divide(civil.month - 1, 12);
    if (year < 0 || year > YEAR_MAX) return check_range(context, -1);
    int64_t days = days_since_1970((int)year, (int)floor_remainder(civil.month - 1, 12) + 1, 1) + civil.day - 1;
    int64_t local = (((days * 24 + civil.hour) * 60 + civil.minute) * 60 + civil.second) * MICROSECONDS_PER_SECOND +
                    civil.microsecond;
    *time = local - (int64_t)(before ? before->offset : place.offset) * MICROSECONDS_PER_SECOND;
    bool stands = !place.zone || (before && zone_period(place.zone, *time).offset == before->offset);
    return check_range(context, stands || zone_from_local(place.zone, local, time) ? *time : -1);
}

static int day_of_year(const Moment *moment) {
    return (int)(moment->days - days_since_1970(moment->civil.year, 1, 1)) + 1;
}

// Here and below, a part is named by its letter in strftime.
static char letter_of(Text part) { return (char)(part.length ? part.bytes[0] : 'S'); }

bool builtin_szl_time_part(Context *context, int64_t time, Text zone, Text part, int64_t *result) {
    Moment moment;
    if (!find_moment(context, time, zone, &moment)) return false;
    switch (letter_of(part)) {
    case 'Y': *result = moment.civil.year; break;
    case 'm': *result = moment.civil.month; break;
    case 'd': *result = moment.civil.day; break;
    case 'u': *result = weekday_of(moment.days - 1) + 1; break;
    case 'j': *result = day_of_year(&moment); break;
    case 'H': *result = moment.civil.hour; break;
    case 'M': *result = moment.civil.minute; break;
    default: *result = moment.civil.second; break;
    }
    return true;
}

bool builtin_szl_time_start(Context *context, int64_t time, Text zone, Text part, int64_t *result) {
    Moment moment;
    if (!find_moment(context, time, zone, &moment)) return false;
    Civil civil = moment.civil;
    char unit = letter_of(part);
    civil.microsecond = civil.second = 0;
    if (unit != 'M') civil.minute = 0;
    if (unit != 'M' && unit != 'H') civil.hour = 0;
    if (unit == 'Y' || unit == 'm') civil.day = 1;
    if (unit == 'Y') civil.month = 1;
    return place_time(context, moment.place, civil, &moment.period, result);
}

bool builtin_szl_time_step(Context *context, int64_t time, Text zone, Text part, int64_t count, int64_t *result) {
    Moment moment;
    if (!find_moment(context, time, zone, &moment)) return false;
    if (count < -STEP_MAX || count > STEP_MAX) return check_range(context, -1);
    char unit = letter_of(part);
    *(unit == 'Y'   ? &moment.civil.year
      : unit == 'm' ? &moment.civil.month
                    : &moment.civil.day) += (int)count * (unit == 'W' ? 7 : 1);
    return place_time(context, moment.place, moment.civil, &moment.period, result);
}

bool builtin_szl_time_text(Context *context, int64_t time, Text zone, Text *result) {
    Moment moment;
    if (!find_moment(context, time, zone, &moment)) return false;
    const Civil *civil = &moment.civil;
    *result = text_of(arena_format(context->arena, "%s %s %2d %02d:%02d:%02d %s %d", weekdays[weekday_of(moment.days)],
                                   months[civil->month - 1], civil->day, civil->hour, civil->minute, civil->second,
                                   moment.period.abbreviation, civil->year));
    return true;
}

bool builtin_szl_format_time(Context *context, int64_t time, Text zone, Text format, Text *result) {
    Moment moment;
    if (!find_moment(context, time, zone, &moment) || !time_format_in(context, time, moment.period, format, result))
        return false;
    return result->length - 1 < FORMATTED_BYTES_MAX ||
           context_fail(context, "a formatted time must have from 1 to 198 bytes");
}

static int find_word(Text word, const char (*words)[4], int count) {
    while (count-- > 0 && !names(word, words[count])) continue;
    return count;
}

// Up to six leading digits; zero if there are none.
static int take_small_number(Text *rest) {
    Text digits = take_digits(rest);
    int number = 0;
    for (size_t i = 0; i < digits.length && i < 6; i++) number = number * 10 + (digits.bytes[i] - '0');
    return number;
}

// clock := hours [":" minutes [":" seconds ["." digits]]]
static void read_clock(Text rest, Civil *civil) {
    civil->hour = take_small_number(&rest);
    if (take_byte(&rest, ':')) civil->minute = take_small_number(&rest);
    if (take_byte(&rest, ':')) civil->second = take_small_number(&rest);
    Text digits = take_byte(&rest, '.') ? take_digits(&rest) : (Text){0};
    for (size_t i = 0; i < 6; i++)
        civil->microsecond = civil->microsecond * 10 + (i < digits.length ? digits.bytes[i] - '0' : 0);
    civil->microsecond += digits.length > 6 && digits.bytes[6] >= '5';
}

// date := [weekday [","]] (month day clock [zone] year | day month year clock [zone])
static bool read_date(Text rest, Civil *civil, Text *zone) {
    Text all[7], *words = all;
    size_t count = 0;
    for (skip_spaces(&rest); rest.length && count < COUNT_OF(all); skip_spaces(&rest)) {
        size_t length = 0;
        while (length < rest.length && !byte_is_space(rest.bytes[length])) length++;
        all[count++] = take_bytes(&rest, length);
    }
    if (count && all[0].length == 4 && all[0].bytes[3] == ',') all[0].length--;
    if (count && find_word(all[0], weekdays, COUNT_OF(weekdays)) >= 0) words++, count--;
    if (count != 4 && count != 5) return false;
    bool month_first = find_word(words[0], months, COUNT_OF(months)) >= 0;
    Text day = words[month_first], year = words[month_first ? count - 1 : 2];
    size_t year_length = year.length;
    civil->month = find_word(words[!month_first], months, COUNT_OF(months)) + 1;
    civil->day = take_small_number(&day);
    civil->year = take_small_number(&year) + (year_length == 2 ? 1900 : 0);
    read_clock(words[month_first ? 2 : 3], civil);
    if (count == 5) *zone = words[month_first ? 3 : 4];
    return civil->month > 0;
}

bool builtin_szl_parse_time(Context *context, Text text, Text zone, int64_t *result) {
    Civil civil = {0};
    Place place;
    if (!read_date(text, &civil, &zone))
        return context_fail_format(context, "%s is not a time like \"Wed Feb 4 16:26:41 PST 2004\"",
                                   text_excerpt(context->arena, text));
    if (!find_place(context, zone, &place)) return false;
    if (place.names_season) place.zone = NULL;
    return place_time(context, place, civil, NULL, result);
}
