#include "io/notation.h"

#include "runtime/builtins.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"
#include "runtime/scalars.h"
#include "runtime/text_cursor.h"
#include "runtime/time_style.h"
#include "runtime/time_text.h"

#include <string.h>

Notation notation_of(const FileOptions *options, char separator) {
    return (Notation){.separator = separator,
                      .decimal_mark = "\0.,"[options->decimal_mark],
                      .date_order = options->date_order,
                      .trims = options->trim == SWITCH_ON && separator != ' ',
                      .null_text = options->null_text};
}

static bool parse_bool(Text text, bool *value) {
    static const char *const words[] = {"no", "yes", "n", "y", "f", "t", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!text_equal_folded(text, text_of(words[i]))) continue;
        *value = i % 2;
        return true;
    }
    return false;
}

static bool parse_numeral(const Notation *notation, Context *context, const Type *type, Text text, void *value) {
    Numeral numeral = numeral_read(context->arena, text, notation->decimal_mark);
    // Between semicolons a comma is the decimal mark, though hardly in a whole number.
    if (numeral.ambiguous && notation->separator == ';' && !type_is_integer(type) &&
        memchr(text.bytes, ',', text.length))
        numeral = numeral_read(context->arena, text, ',');
    if (numeral.ambiguous)
        return context_fail_format(
            context, "%s may have a thousands separator; --with decimal_mark=. or --with decimal_mark=, settles that",
            text_excerpt(context->arena, text));
    // After a failure the text is tried as it stands, so that the reason quotes what the file holds.
    if (numeral.plain.length && value_parse(context, type, numeral.plain, value)) return true;
    return value_parse(context, type, text, value) &&
           (!numeral.plain.length || value_parse(context, type, numeral.plain, value));
}

// Gives the midnight, or INT64_MIN if the text is no date. False if it is one, but not beyond doubt.
static bool choose_day(const Notation *notation, Context *context, Text text, Dating dating, int64_t *day) {
    uint8_t order = dating.fits[DATE_ORDER_AUTOMATIC] ? DATE_ORDER_AUTOMATIC : notation->date_order;
    if (!dating.fits[order] && order == DATE_ORDER_AUTOMATIC) {
        order = dating.fits[DATE_ORDER_DAY_FIRST] ? DATE_ORDER_DAY_FIRST : DATE_ORDER_MONTH_FIRST;
        if (dating.fits[DATE_ORDER_MONTH_FIRST] && dating.days[DATE_ORDER_MONTH_FIRST] != dating.days[order])
            return context_fail_format(
                context,
                "%s may have the day or the month first; --with date_order=dmy or --with date_order=mdy settles that",
                text_excerpt(context->arena, text));
    }
    if (!dating.fits[order] && (dating.fits[DATE_ORDER_DAY_FIRST] || dating.fits[DATE_ORDER_MONTH_FIRST]))
        return context_fail_format(context, "%s does not have the %s first, as date_order says",
                                   text_excerpt(context->arena, text), order == DATE_ORDER_DAY_FIRST ? "day" : "month");
    *day = dating.fits[order] ? dating.days[order] : INT64_MIN;
    return true;
}

static bool has_time_format(const Context *context) { return context->times && context->times->format.length; }

static bool parse_dating(const Notation *notation, Context *context, Text text, int64_t *time) {
    Dating dating = dating_read(text);
    if (has_time_format(context) || !choose_day(notation, context, text, dating, time) || *time == INT64_MIN)
        return false;
    *time += dating.of_day;
    return dating.zoned || !context->times || !context->times->zone.length ||
           builtin_from_local(context, *time, context->times->zone, time);
}

bool notation_respell_date(const Notation *notation, Context *context, Text *text) {
    Text bare = without_spaces(*text);
    int64_t day = INT64_MIN;
    if (has_time_format(context)) {
        TimeStyle style = {.format = context->times->format};
        if (!time_style_read(&style, context, bare, &day)) return true;
    } else if (text->length != TIME_DATE_END || text->bytes[4] != '-' || text->bytes[7] != '-') {
        if (!choose_day(notation, context, bare, dating_read(bare), &day)) return false;
    }
    if (day == INT64_MIN) return true;
    char spelling[NUMBER_TEXT_MAX];
    *time_write(spelling, day) = '\0';
    *text = arena_text(context->arena, (Text){spelling, strcspn(spelling, " ")});
    return true;
}

bool resembles_null(Text text) {
    static const char *const words[] = {"na", "n/a", "#n/a", "null", "none", "\\n"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equal_folded(text, text_of(words[i]))) return true;
    return false;
}

bool notation_parse(const Notation *notation, Context *context, const Type *type, Text text, void *value) {
    Text bare = without_spaces(text);
    bool doubtful = type_is_number(type) && notation_doubts_points(notation) && bare.length > strlen(".500") &&
                    bare.bytes[bare.length - strlen(".500")] == '.';
    if (!doubtful && value_parse(context, type, text, value)) return true;
    bool parsed = type_is_number(type)      ? parse_numeral(notation, context, type, bare, value)
                  : type->kind == TYPE_TIME ? parse_dating(notation, context, bare, value)
                                            : type->kind == TYPE_BOOL && parse_bool(bare, value);
    if (parsed || !resembles_null(bare)) return parsed;
    return context_fail_format(context, "%s; if it stands for no value, say so, as in --with null_text=NA",
                               context->reason);
}
