// numeral := [sign] digits {mark digits} [exponent], or the same in brackets or with a minus sign after it
#include "io/notation.h"

#include "runtime/text_cursor.h"

#include <string.h>

enum { GROUP_DIGITS = 3, NUMERAL_BYTES_MAX = 200 };

static bool take_word(Text *rest, const char *word) {
    bool there = rest->length >= strlen(word) && memcmp(rest->bytes, word, strlen(word)) == 0;
    if (there) take_bytes(rest, strlen(word));
    return there;
}

static char take_mark(Text *rest) {
    static const struct {
        const char *spelling;
        char mark;
    } marks[] = {{",", ','},       {".", '.'},      {" ", ' '},      {"'", '\''},
                 {"\u2019", '\''}, {"\u00A0", '_'}, {"\u202F", '_'}, {"\u2009", '_'}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (take_word(rest, marks[i].spelling)) return marks[i].mark;
    return 0;
}

static bool take_negation(Text *rest, bool *odd) {
    if (take_word(rest, "\u2212")) return true;
    int sign = take_sign(rest);
    if (sign || rest->length < 2) return sign < 0;
    char last = rest->bytes[rest->length - 1];
    *odd = last == '-' || (last == ')' && take_byte(rest, '('));
    rest->length -= *odd;
    return *odd;
}

static char *put(char *out, Text text) { return text.length ? mempcpy(out, text.bytes, text.length) : out; }

Numeral numeral_read(Arena *arena, Text text, char decimal_mark) {
    Numeral numeral = {0};
    bool negative = take_negation(&text, &numeral.odd_sign);
    Text lead = take_digits(&text);
    if (lead.length == 0 || lead.length + text.length > NUMERAL_BYTES_MAX) return numeral;
    char plain[NUMERAL_BYTES_MAX + 1], *out = put(put(plain, text_of(negative ? "-" : "")), lead);
    bool may_group = lead.length <= GROUP_DIGITS && lead.bytes[0] != '0';
    for (char mark; !numeral.decimal_mark && (mark = take_mark(&text));) {
        Text digits = take_digits(&text);
        if (digits.length == 0) return numeral;
        bool groups = may_group && digits.length == GROUP_DIGITS && mark != decimal_mark &&
                      (!numeral.group_mark || mark == numeral.group_mark);
        bool divides =
            (mark == ',' || mark == '.') && mark != numeral.group_mark && (!decimal_mark || mark == decimal_mark);
        numeral.ambiguous = groups && divides && text.length == 0;
        if (numeral.ambiguous || (!groups && !divides)) return numeral;
        Text ahead = text;
        if (groups && (!divides || take_mark(&ahead))) {
            numeral.group_mark = mark;
        } else {
            numeral.decimal_mark = mark;
            *out++ = '.';
        }
        out = put(out, digits);
    }
    Text exponent = text;
    if (!numeral.group_mark && (take_byte(&text, 'e') || take_byte(&text, 'E'))) {
        take_sign(&text);
        if (take_digits(&text).length == 0) return numeral;
    }
    if (text.length == 0) numeral.plain = arena_text(arena, (Text){plain, (size_t)(put(out, exponent) - plain)});
    return numeral;
}
