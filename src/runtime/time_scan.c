// Reads a time by a format. The C library's strptime has no fractions, and depends on the locale and on TZ.
#include "runtime/text_cursor.h"
#include "runtime/time_text.h"

#include <string.h>

typedef struct Scan {
    Text rest;
    Civil civil;
    int half_day;    // 1 for AM, 2 for PM, or 0.
    int day_of_year; // Or 0.
    int64_t seconds; // From %s.
    bool zoned;
} Scan;

static const char *const months[] = {"January", "February",  "March",   "April",    "May",      "June", "July",
                                     "August",  "September", "October", "November", "December", NULL};
static const char *const weekdays[] = {"Sunday",   "Monday", "Tuesday",  "Wednesday",
                                       "Thursday", "Friday", "Saturday", NULL};

static bool take_up_to(Text *rest, size_t width, int *number) {
    size_t count = 0;
    int value = 0;
    for (; count < width && count < rest->length && (uint8_t)(rest->bytes[count] - '0') < 10; count++)
        value = value * 10 + (rest->bytes[count] - '0');
    take_bytes(rest, count);
    *number = value;
    return count > 0;
}

static bool take_field(Scan *scan, size_t width, int least, int greatest, int *number) {
    skip_spaces(&scan->rest);
    return take_up_to(&scan->rest, width, number) && *number >= least && *number <= greatest;
}

// In any case.
static bool take_word(Text *rest, const char *word, size_t length) {
    if (rest->length < length) return false;
    for (size_t i = 0; i < length; i++)
        if ((rest->bytes[i] | 0x20) != (word[i] | 0x20)) return false;
    take_bytes(rest, length);
    return true;
}

// Whole, or its first three letters. Gives its number from 1, or 0.
static int take_name(Text *rest, const char *const *names) {
    for (int i = 0; names[i]; i++) {
        if (!take_word(rest, names[i], 3)) continue;
        take_word(rest, names[i] + 3, strlen(names[i] + 3));
        return i + 1;
    }
    return 0;
}

// Digits beyond the sixth are dropped.
static bool take_fraction(Scan *scan) {
    Text digits = take_digits(&scan->rest);
    scan->civil.microsecond = 0;
    for (size_t i = 0; i < 6; i++)
        scan->civil.microsecond = scan->civil.microsecond * 10 + (i < digits.length ? digits.bytes[i] - '0' : 0);
    return digits.length > 0;
}

// offset := "Z" | "UTC" | "GMT" | sign hours [[":"] minutes]
static bool take_offset(Scan *scan) {
    Text *rest = &scan->rest;
    scan->zoned = true;
    int sign = take_sign(rest), hours = 0, minutes = 0;
    if (!sign) return take_byte(rest, 'Z') || take_word(rest, "UTC", 3) || take_word(rest, "GMT", 3);
    if (!take_up_to(rest, 2, &hours)) return false;
    bool promised = take_byte(rest, ':');
    if (!take_up_to(rest, 2, &minutes) && promised) return false;
    scan->civil.zone = sign * (hours * 3600 + minutes * 60);
    return hours < 24 && minutes < 60;
}

static bool take_epoch(Scan *scan) {
    int sign = take_sign(&scan->rest);
    Text digits = take_digits(&scan->rest);
    if (digits.length == 0 || digits.length > 12) return false;
    scan->seconds = 0;
    for (size_t i = 0; i < digits.length; i++) scan->seconds = scan->seconds * 10 + (digits.bytes[i] - '0');
    if (sign < 0) scan->seconds = -scan->seconds;
    return scan->zoned = true;
}

static bool take_short_year(Scan *scan) {
    if (!take_field(scan, 2, 0, 99, &scan->civil.year)) return false;
    scan->civil.year += scan->civil.year < 69 ? 2000 : 1900;
    return true;
}

static bool take_format(Scan *scan, Text format);

static const char known_letters[] = "YymdejHkIlMSfgnpbBhaAzZsFTRDcxX%";

static bool take_directive(Scan *scan, char letter) {
    Civil *civil = &scan->civil;
    Text *rest = &scan->rest;
    switch (letter) {
    case 'Y': return take_field(scan, 4, 0, 9999, &civil->year);
    case 'y': return take_short_year(scan);
    case 'm': return take_field(scan, 2, 1, 12, &civil->month);
    case 'd':
    case 'e': return take_field(scan, 2, 1, 31, &civil->day);
    case 'j': return take_field(scan, 3, 1, 366, &scan->day_of_year);
    case 'H':
    case 'k': return take_field(scan, 2, 0, 23, &civil->hour);
    case 'I':
    case 'l': return take_field(scan, 2, 1, 12, &civil->hour);
    case 'M': return take_field(scan, 2, 0, 59, &civil->minute);
    case 'S': return take_field(scan, 2, 0, 60, &civil->second);
    case 'f':
    case 'g':
    case 'n': return take_fraction(scan);
    case 'p': return (scan->half_day = take_word(rest, "AM", 2) ? 1 : take_word(rest, "PM", 2) ? 2 : 0) != 0;
    case 'b':
    case 'B':
    case 'h': return (civil->month = take_name(rest, months)) != 0;
    case 'a':
    case 'A': return take_name(rest, weekdays) != 0;
    case 'z':
    case 'Z': return take_offset(scan);
    case 's': return take_epoch(scan);
    case 'F':
    case 'x': return take_format(scan, text_of("%Y-%m-%d"));
    case 'T':
    case 'X': return take_format(scan, text_of("%H:%M:%S"));
    case 'R': return take_format(scan, text_of("%H:%M"));
    case 'D': return take_format(scan, text_of("%m/%d/%y"));
    case 'c': return take_format(scan, text_of("%F %T"));
    default: return letter == '%' && take_byte(rest, '%');
    }
}

// After a "%". Flags for padding mean nothing to a reader.
static char take_letter(Text *format) {
    if (!take_byte(format, '-') && !take_byte(format, '_')) take_byte(format, ':');
    return (char)(format->length ? take_bytes(format, 1).bytes[0] : ' ');
}

static bool take_format(Scan *scan, Text format) {
    while (format.length) {
        char byte = take_bytes(&format, 1).bytes[0];
        if (byte_is_space(byte))
            skip_spaces(&scan->rest);
        else if (byte == '%' ? !take_directive(scan, take_letter(&format)) : !take_byte(&scan->rest, byte))
            return false;
    }
    return true;
}

char time_scan_obstacle(Text format) {
    while (format.length) {
        if (take_bytes(&format, 1).bytes[0] != '%') continue;
        char letter = take_letter(&format);
        if (!strchr(known_letters, letter)) return letter;
    }
    return 0;
}

bool time_scan(Text text, Text format, int64_t *result, bool *zoned) {
    Scan scan = {.rest = without_spaces(text), .civil = {.year = 1970, .month = 1, .day = 1}};
    Civil *civil = &scan.civil;
    if (!take_format(&scan, format) || scan.rest.length || (scan.half_day && civil->hour > 12)) return false;
    if (scan.half_day) civil->hour = civil->hour % 12 + (scan.half_day - 1) * 12;
    if (scan.day_of_year) {
        if (days_since_1970(civil->year, 1, scan.day_of_year) >= days_since_1970(civil->year + 1, 1, 1)) return false;
        civil->month = civil->day = 1;
        scan.seconds += (scan.day_of_year - 1) * SECONDS_PER_DAY;
    }
    *zoned = scan.zoned;
    if (!civil_to_time(*civil, result)) return false;
    *result += scan.seconds * MICROSECONDS_PER_SECOND;
    return true;
}
