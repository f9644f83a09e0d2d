// Values from text: the one reading that inputs and `as` share.
#include "runtime/arena_writer.h"
#include "runtime/decimal.h"
#include "runtime/layout.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"
#include "runtime/text_cursor.h"
#include "runtime/time_style.h"
#include "runtime/time_text.h"

#include <string.h>

static bool refuse(Context *context, Text text, const char *complaint) {
    return context_fail_format(context, "%s %s", text_excerpt(context->arena, text), complaint);
}

static bool refuse_range(Context *context, Text text, const Type *type) {
    return context_fail_range(context, text_excerpt(context->arena, text), type);
}

static bool parse_bool(Context *context, Text text, bool *result) {
    *result = text_is(text, "1") || text_equal_folded(text, text_of("true"));
    if (*result || text_is(text, "0") || text_equal_folded(text, text_of("false"))) return true;
    return refuse(context, text, "is not true or false");
}

// 2.0 is whole, but 12e3 is more likely a code than a number.
static DecimalReading read_whole(Text text, Int128 *number) {
    int64_t plain;
    if (read_i64_plainly(text, &plain)) {
        *number = plain;
        return DECIMAL_EXACT;
    }
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] == 'e' || text.bytes[i] == 'E') return DECIMAL_MALFORMED;
    return decimal_read(text, 0, number);
}

static bool parse_integer(Context *context, const Type *type, Text text, void *result) {
    Int128 number = 0;
    DecimalReading reading = read_whole(text, &number);
    if (reading == DECIMAL_MALFORMED || reading == DECIMAL_ROUNDED)
        return refuse(context, text, "is not a whole number");
    if (reading == DECIMAL_TOO_LARGE || !integer_fits(type, number)) return refuse_range(context, text, type);
    integer_store(type, result, number);
    return true;
}

static bool parse_decimal(Context *context, const Type *type, Text text, Int128 *result) {
    DecimalReading reading = decimal_read(text, type->scale, result);
    if (reading == DECIMAL_MALFORMED) return refuse(context, text, "is not a number");
    if (reading == DECIMAL_TOO_LARGE || !integer_fits(type, *result)) return refuse_range(context, text, type);
    if (reading == DECIMAL_EXACT) return true;
    return context_fail_format(context, "%s has more decimal places than the %d that fit",
                               text_excerpt(context->arena, text), type->scale);
}

static bool parse_float(Context *context, const Type *type, Text text, void *result) {
    Text bare = text;
    if (bare.length > 1 && bare.bytes[1] != '-') take_byte(&bare, '+');
    if (bare.length && (type->size == sizeof(float) ? read_f32_fully(bare, result) : read_f64_plainly(bare, result)))
        return true;
    Int128 ignored;
    if (decimal_read(text, 0, &ignored) == DECIMAL_MALFORMED) return refuse(context, text, "is not a number");
    return refuse_range(context, text, type);
}

static bool parse_time(Context *context, Text text, int64_t *result) {
    if (context->times) return time_style_read(context->times, context, text, result);
    const char *complaint = time_read(text, result);
    return !complaint || refuse(context, text, complaint);
}

typedef struct ListReader {
    Context *context;
    Text whole, rest;
} ListReader;

static bool refuse_list(const ListReader *reader) {
    return refuse(reader->context, reader->whole, "is not a list such as [1,2]");
}

static int hexadecimal_digit(char byte) {
    if (byte >= '0' && byte <= '9') return byte - '0';
    int letter = byte | 0x20;
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

// escape := "\" ("n" | "t" | "r" | "x" hexadecimal{2} | '"' | "\"). Before anything else, "\" stands for itself.
static char take_escape(Text *rest) {
    static const char letters[] = "ntr\"\\", meanings[] = "\n\t\r\"\\";
    for (size_t i = 0; letters[i]; i++)
        if (take_byte(rest, letters[i])) return meanings[i];
    if (rest->length < 3 || rest->bytes[0] != 'x') return '\\';
    int high = hexadecimal_digit(rest->bytes[1]), low = hexadecimal_digit(rest->bytes[2]);
    if (high < 0 || low < 0) return '\\';
    take_bytes(rest, 3);
    return (char)(high * 16 + low);
}

static Text unescape(Arena *arena, Text rest) {
    if (!memchr(rest.bytes, '\\', rest.length)) return rest;
    char *bytes = arena_allocate(arena, rest.length);
    size_t length = 0;
    while (rest.length) {
        char byte = take_bytes(&rest, 1).bytes[0];
        if (byte == '\\') byte = take_escape(&rest);
        bytes[length++] = byte;
    }
    return (Text){bytes, length};
}

// quoted := '"' (escape | byte)* '"', less its opening quote
static bool take_quoted(ListReader *reader, Text *contents) {
    Text *rest = &reader->rest;
    size_t length = 0;
    while (length < rest->length && rest->bytes[length] != '"') length += rest->bytes[length] == '\\' ? 2 : 1;
    if (length >= rest->length) return false;
    *contents = unescape(reader->context->arena, take_bytes(rest, length));
    return take_byte(rest, '"');
}

static Text take_bare(Text *rest) {
    size_t length = 0;
    while (length < rest->length && rest->bytes[length] != ',' && rest->bytes[length] != ']') length++;
    return without_spaces(take_bytes(rest, length));
}

static bool take_sequence(ListReader *reader, const Type *type, void *result);

// item := "null" | sequence | quoted | bare
static bool take_item(ListReader *reader, const Type *type, void *result) {
    skip_spaces(&reader->rest);
    if (type->kind == TYPE_OPTIONAL) {
        Text after = reader->rest;
        bool present = !text_is(take_bare(&after), "null");
        optional_set_present(type, result, present);
        if (present) return take_item(reader, type->element, result);
        reader->rest = after;
        return true;
    }
    if (type->kind == TYPE_LIST || type->kind == TYPE_ARRAY) return take_sequence(reader, type, result);
    Text text;
    if (!take_byte(&reader->rest, '"')) {
        text = take_bare(&reader->rest);
    } else if (!take_quoted(reader, &text)) {
        return refuse_list(reader);
    }
    return value_parse(reader->context, type, text, result);
}

// items := "[" [item {"," item}] "]"
static bool take_items(ListReader *reader, const Type *element, List *items) {
    if (!take_byte(&reader->rest, '[')) return refuse_list(reader);
    skip_spaces(&reader->rest);
    if (take_byte(&reader->rest, ']')) return true;
    do {
        if (items->count == CONTAINER_ITEMS_MAX) return context_fail(reader->context, REASON_TOO_LARGE);
        list_reserve(reader->context->arena, items, element, items->count + 1);
        void *item = memset(list_item(*items, element, items->count++), 0, element->size);
        if (!take_item(reader, element, item)) return false;
        skip_spaces(&reader->rest);
    } while (take_byte(&reader->rest, ','));
    return take_byte(&reader->rest, ']') || refuse_list(reader);
}

// The type bounds the depth of the recursion, since only records can recur and they are not read.
static bool take_sequence(ListReader *reader, const Type *type, void *result) {
    List items = {0};
    if (!take_items(reader, type->element, &items)) return false;
    if (type->kind == TYPE_LIST) {
        *(List *)result = items;
    } else if (items.items && items.count == type->count) {
        memcpy(result, items.items, type->size);
    } else {
        return context_fail_format(reader->context, "%s has a list of length %u where %u is needed",
                                   text_excerpt(reader->context->arena, reader->whole), items.count, type->count);
    }
    value_share(type, result);
    return true;
}

static bool parse_sequence(Context *context, const Type *type, Text text, void *result) {
    ListReader reader = {context, text, text};
    return take_sequence(&reader, type, result) && (reader.rest.length == 0 || refuse_list(&reader));
}

static bool parse_optional(Context *context, const Type *type, Text text, void *result) {
    memset(result, 0, type->size);
    if ((type_is_textual(type->element) ? text : without_spaces(text)).length == 0) return true;
    optional_set_present(type, result, true);
    return value_parse(context, type->element, text, result);
}

bool value_parse(Context *context, const Type *type, Text text, void *result) {
    switch (type->kind) {
    case TYPE_TEXT:
    case TYPE_BYTES: *(Text *)result = text; return true;
    case TYPE_BOOL: return parse_bool(context, without_spaces(text), result);
    case TYPE_SIGNED:
    case TYPE_UNSIGNED: return parse_integer(context, type, without_spaces(text), result);
    case TYPE_FLOAT: return parse_float(context, type, without_spaces(text), result);
    case TYPE_DECIMAL: return parse_decimal(context, type, without_spaces(text), result);
    case TYPE_TIME: return parse_time(context, without_spaces(text), result);
    case TYPE_OPTIONAL: return parse_optional(context, type, text, result);
    case TYPE_ARRAY:
    case TYPE_LIST: return parse_sequence(context, type, without_spaces(text), result);
    default: return refuse(context, text, "cannot be read as a record, map or closure");
    }
}
