#include "runtime/time_text.h"

#include "runtime/calendar.h"
#include "runtime/number_text.h"
#include "runtime/text_cursor.h"

enum { FRACTION_DIGITS = 6 };

// Exactly `width` digits, or else nothing is taken.
static bool take_number(Text *rest, size_t width, int *number) {
    if (rest->length < width) return false;
    int value = 0;
    for (size_t i = 0; i < width; i++) {
        if (rest->bytes[i] < '0' || rest->bytes[i] > '9') return false;
        value = value * 10 + (rest->bytes[i] - '0');
    }
    take_bytes(rest, width);
    *number = value;
    return true;
}

// date := [sign] digit{4,6} "-" digit{2} "-" digit{2} | digit{8}
static bool take_date(Text *rest, Civil *civil) {
    int sign = take_sign(rest);
    Text digits = take_digits(rest);
    if (digits.length == 8 && !sign)
        return take_number(&digits, 4, &civil->year) && take_number(&digits, 2, &civil->month) &&
               take_number(&digits, 2, &civil->day);
    if (digits.length < 4 || digits.length > 6) return false;
    take_number(&digits, digits.length, &civil->year);
    if (sign < 0) civil->year = -civil->year;
    return take_byte(rest, '-') && take_number(rest, 2, &civil->month) && take_byte(rest, '-') &&
           take_number(rest, 2, &civil->day);
}

// part := [[":"] digit{2}]
static bool take_part(Text *rest, int *number) {
    bool promised = take_byte(rest, ':');
    return take_number(rest, 2, number) || !promised;
}

// clock := digit{2} part part [("." | ",") digit+], with a fraction only after the seconds
static bool take_clock(Text *rest, Civil *civil, bool *too_fine) {
    int second = -1;
    if (!take_number(rest, 2, &civil->hour) || !take_part(rest, &civil->minute) || !take_part(rest, &second))
        return false;
    if (second < 0) return true;
    civil->second = second;
    if (!take_byte(rest, '.') && !take_byte(rest, ',')) return true;
    Text digits = take_digits(rest);
    for (size_t i = 0; i < FRACTION_DIGITS; i++)
        civil->microsecond = civil->microsecond * 10 + (i < digits.length ? digits.bytes[i] - '0' : 0);
    for (size_t i = FRACTION_DIGITS; i < digits.length; i++) *too_fine |= digits.bytes[i] != '0';
    return digits.length > 0;
}

// zone := [" "] ["Z" | "UTC" | sign digit{2} part]
static bool read_zone(Text rest, Civil *civil) {
    take_byte(&rest, ' ');
    int sign = take_sign(&rest), hours = 0, minutes = 0;
    if (!sign) return rest.length == 0 || text_is(rest, "Z") || text_is(rest, "z") || text_is(rest, "UTC");
    if (!take_number(&rest, 2, &hours) || !take_part(&rest, &minutes)) return false;
    civil->zone = sign * (hours * 3600 + minutes * 60);
    return rest.length == 0 && hours < 24 && minutes < 60;
}

// time := date [("T" | " ") clock zone]
const char *time_read_zoned(Text text, int64_t *result, bool *zoned) {
    Civil civil = {0};
    bool too_fine = false, well_formed = take_date(&text, &civil);
    if (well_formed && text.length)
        well_formed = (take_byte(&text, 'T') || take_byte(&text, ' ') || take_byte(&text, 't')) &&
                      take_clock(&text, &civil, &too_fine) && read_zone(text, &civil);
    *zoned = text.length > 0;
    if (!well_formed) return "is not a time such as 2024-03-01 09:30:00";
    if (too_fine) return "is finer than a microsecond";
    return civil_to_time(civil, result) ? NULL : "is not a time in the calendar";
}

const char *time_read(Text text, int64_t *result) {
    bool zoned;
    return time_read_zoned(text, result, &zoned);
}

static char *write_padded(char *out, int number, int width) {
    for (int i = width - 1; i >= 0; i--, number /= 10) out[i] = (char)('0' + number % 10);
    return out + width;
}

static char *write_part(char *out, char separator, int number) {
    *out = separator;
    return write_padded(out + 1, number, 2);
}

char *time_write(char *out, int64_t time) {
    char *end = write_time_plainly(out, time);
    if (end) return end;
    Civil civil = civil_of_time(time);
    int year = civil.year < 0 ? -civil.year : civil.year;
    if (civil.year < 0) *out++ = '-';
    out = write_padded(out, year, 4 + (year > 9999) + (year > 99999));
    out = write_part(write_part(out, '-', civil.month), '-', civil.day);
    out = write_part(write_part(write_part(out, ' ', civil.hour), ':', civil.minute), ':', civil.second);
    if (civil.microsecond == 0) return out;
    *out = '.';
    out = write_padded(out + 1, civil.microsecond, FRACTION_DIGITS);
    while (out[-1] == '0') out--;
    return out;
}
