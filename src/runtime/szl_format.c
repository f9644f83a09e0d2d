// One directive of Sawzall's `format`, such as %-8.3f, applied to one value. Widths count characters.
#include "runtime/builtins.h"
#include "runtime/text_cursor.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH_MAX = 1 << 20, PRECISION_NONE = -1, PRECISION_USUAL = 6, DIGITS_MAX = 17, DIGITS_SAFE = 15 };

typedef struct Directive {
    Text flags;
    int width, precision;
    char verb;
} Directive;

static int take_number(Text *rest) {
    Text digits = take_digits(rest);
    int number = 0;
    for (size_t i = 0; i < digits.length && number <= WIDTH_MAX; i++) number = number * 10 + (digits.bytes[i] - '0');
    return number < WIDTH_MAX ? number : WIDTH_MAX;
}

// directive := "%" {flag} [width] ["." precision] verb
static Directive read_directive(Text rest) {
    Directive directive = {.precision = PRECISION_NONE,
                           .verb = (char)(rest.length ? rest.bytes[rest.length - 1] : '?')};
    take_byte(&rest, '%');
    size_t count = 0;
    while (count < rest.length && rest.bytes[count] && strchr("-+ #,'0", rest.bytes[count])) count++;
    directive.flags = take_bytes(&rest, count);
    directive.width = take_number(&rest);
    if (take_byte(&rest, '.')) directive.precision = take_number(&rest);
    return directive;
}

static bool has_flag(const Directive *directive, char flag) {
    return directive->flags.length && memchr(directive->flags.bytes, flag, directive->flags.length);
}

static void repeat_byte(Buffer *out, char byte, int64_t count) {
    while (count-- > 0) buffer_append_byte(out, byte);
}

// Pads `prefix` and then `body`, which may lie in the scratch buffer. Zeros go between the two.
static bool finish(Context *context, const Directive *directive, const char *prefix, Text body, bool with_zeros,
                   Text *result) {
    if (body.length > TEXT_BYTES_MAX) return context_fail(context, REASON_TOO_LARGE);
    *result = body = arena_text(context->arena, body);
    if (!directive->width && !*prefix) return true;
    int64_t characters = 0;
    builtin_character_count(context, body, &characters);
    int64_t room = directive->width - characters - (int64_t)strlen(prefix);
    bool left = has_flag(directive, '-'), zeros = with_zeros && !left && has_flag(directive, '0');
    Buffer *out = &context->scratch;
    out->length = 0;
    repeat_byte(out, ' ', left || zeros ? 0 : room);
    buffer_append(out, text_of(prefix));
    repeat_byte(out, '0', zeros ? room : 0);
    buffer_append(out, body);
    repeat_byte(out, ' ', left ? room : 0);
    *result = arena_text(context->arena, buffer_text(out));
    return true;
}

static const char *sign_of(const Directive *directive, bool negative) {
    return negative ? "-" : has_flag(directive, '+') ? "+" : has_flag(directive, ' ') ? " " : "";
}

// A hexadecimal escape has no set length, so a hexadecimal digit after one is escaped too.
static Text quote(Context *context, const Directive *directive, Text rest, char mark) {
    static const char controls[] = "\a\b\f\n\r\t\v\\", letters[] = "abfnrtv\\";
    Buffer *out = &context->scratch;
    out->length = 0;
    buffer_append_byte(out, mark);
    for (bool escaped = false; rest.length;) {
        Text character = {0};
        int64_t code = 0;
        builtin_character_slice(context, rest, 0, 1, &character);
        builtin_code_point(context, take_bytes(&rest, character.length), &code);
        const char *control = code > 0 && code < 0x7F ? strchr(controls, (int)code) : NULL;
        escaped = !control &&
                  (code < ' ' || (code >= 0x7F && code <= 0xA0) || (code > UINT8_MAX && has_flag(directive, '#')) ||
                   (escaped && code < 0x7F && isxdigit((int)code)));
        if (control || code == mark)
            buffer_format(out, "\\%c", control ? letters[control - controls] : mark);
        else if (escaped)
            buffer_format(out, "\\x%" PRIx64, code);
        else
            buffer_append(out, character);
    }
    buffer_append_byte(out, mark);
    return buffer_text(out);
}

bool builtin_szl_format_text(Context *context, Text spelt, Text text, Text *result) {
    Directive directive = read_directive(spelt);
    if (directive.precision != PRECISION_NONE) builtin_character_slice(context, text, 0, directive.precision, &text);
    return finish(context, &directive, "", directive.verb == 'q' ? quote(context, &directive, text, '"') : text, false,
                  result);
}

static bool format_character(Context *context, const Directive *directive, int64_t code, Text *result) {
    Text character = arena_text(context->arena, (Text){"", directive->verb == 'k'});
    if (code) builtin_szl_character(context, code, &character);
    return finish(context, directive, "",
                  directive->verb == 'k' ? quote(context, directive, character, '\'') : character, false, result);
}

bool builtin_szl_format_integer(Context *context, Text spelt, int64_t number, Text *result) {
    Directive directive = read_directive(spelt);
    char verb = directive.verb;
    if (verb == 'c' || verb == 'k') return format_character(context, &directive, number, result);
    bool is_signed = verb == 'd' || verb == 'i', negative = is_signed && number < 0,
         hexadecimal = verb == 'x' || verb == 'X';
    Text digits = {0};
    builtin_szl_integer_text(context, number, hexadecimal ? 16 : verb == 'o' ? 8 : 10, is_signed, &digits);
    take_bytes(&digits, negative || (number == 0 && directive.precision == 0));
    Buffer *out = &context->scratch;
    out->length = 0;
    repeat_byte(out, '0', directive.precision - (int64_t)digits.length);
    for (size_t i = 0; i < digits.length; i++) {
        if (i && (digits.length - i) % 3 == 0 && has_flag(&directive, ',')) buffer_append_byte(out, ',');
        buffer_append_byte(out, (char)(verb == 'X' ? toupper(digits.bytes[i]) : digits.bytes[i]));
    }
    const char *prefix = is_signed ? sign_of(&directive, negative) : "";
    if (has_flag(&directive, '#') && number && hexadecimal) prefix = verb == 'x' ? "0x" : "0X";
    if (has_flag(&directive, '#') && verb == 'o' && (!out->length || out->bytes[0] != '0')) prefix = "0";
    return finish(context, &directive, prefix, buffer_text(out), directive.precision == PRECISION_NONE, result);
}

// szl's floats have at most 17 digits and then zeros, and halves of those round up. digits[0] counts 10^exponent.
typedef struct Digits {
    char digits[DIGITS_MAX];
    int exponent;
} Digits;

static Digits digits_of(double magnitude, int count) {
    char spelt[32];
    Digits result;
    snprintf(spelt, sizeof spelt, "%.*e", count - 1, magnitude);
    memset(result.digits, '0', DIGITS_MAX);
    result.digits[0] = spelt[0];
    memcpy(result.digits + 1, spelt + 2, (size_t)count - 1);
    result.exponent = (int)strtol(spelt + count + 2, NULL, 10);
    return strtod(spelt, NULL) == magnitude ? result : digits_of(magnitude, DIGITS_MAX);
}

// To this many digits; with `after_point`, after the point.
static Digits rounded_digits(double magnitude, int count, bool after_point) {
    Digits number = digits_of(magnitude, DIGITS_MAX);
    int kept = after_point ? count + number.exponent + 1 : count;
    if (kept >= DIGITS_SAFE) number = digits_of(magnitude, DIGITS_SAFE);
    if (kept >= DIGITS_MAX) return number;
    bool carries = kept >= 0 && number.digits[kept] >= '5';
    for (int i = DIGITS_MAX - 1; i >= 0; i--) {
        if (i < kept && carries && number.digits[i] < '9') {
            number.digits[i]++;
            carries = false;
        } else if (i >= kept || carries) {
            number.digits[i] = '0';
        }
    }
    if (carries) number.digits[0] = '1';
    number.exponent += carries;
    return number;
}

// The digit at `units` comes last before the point.
static void write_digits(Buffer *out, const Digits *number, int units, int places, bool trims, bool pointed) {
    for (int i = units < 0 ? units : 0; i <= units + places; i++) {
        buffer_append_byte(out, (char)(i >= 0 && i < DIGITS_MAX ? number->digits[i] : '0'));
        if (i == units) buffer_append_byte(out, '.');
    }
    while (trims && out->bytes[out->length - 1] == '0') out->length--;
    out->length -= !pointed && out->bytes[out->length - 1] == '.';
}

static void write_float(Buffer *out, const Directive *directive, double magnitude) {
    int verb = tolower((unsigned char)directive->verb),
        places = directive->precision == PRECISION_NONE ? PRECISION_USUAL : directive->precision;
    places -= verb == 'g' && places > 0;
    Digits number = rounded_digits(magnitude, places + (verb != 'f'), verb == 'f');
    bool pointed = has_flag(directive, '#'),
         plain = verb == 'f' || (verb == 'g' && number.exponent >= -4 && number.exponent <= places);
    write_digits(out, &number, plain ? number.exponent : 0, plain && verb == 'g' ? places - number.exponent : places,
                 verb == 'g' && !pointed, pointed);
    if (!plain) buffer_format(out, "e%+03d", number.exponent);
}

bool builtin_szl_format_float(Context *context, Text spelt, double number, Text *result) {
    Directive directive = read_directive(spelt);
    Buffer *out = &context->scratch;
    out->length = 0;
    if (isfinite(number))
        write_float(out, &directive, fabs(number));
    else
        buffer_append(out, text_of(isnan(number) ? "nan" : "inf"));
    for (size_t i = 0; isupper((unsigned char)directive.verb) && i < out->length; i++)
        out->bytes[i] = (char)toupper(out->bytes[i]);
    return finish(context, &directive, sign_of(&directive, number < 0), buffer_text(out), isfinite(number), result);
}
