// Integers of any width as 128 bits, and `as` between all the types that have it.
#include "runtime/arena_writer.h"
#include "runtime/decimal.h"
#include "runtime/layout.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"

#include <math.h>
#include <string.h>

Int128 integer_load(const Type *type, const void *value) {
    bool is_unsigned = type->kind == TYPE_UNSIGNED;
    switch (type->size) {
    case 1: return is_unsigned ? (Int128)(*(const uint8_t *)value) : (Int128)(*(const int8_t *)value);
    case 2: return is_unsigned ? (Int128)(*(const uint16_t *)value) : (Int128)(*(const int16_t *)value);
    case 4: return is_unsigned ? (Int128)(*(const uint32_t *)value) : (Int128)(*(const int32_t *)value);
    case 8: return is_unsigned ? (Int128)(*(const uint64_t *)value) : (Int128)(*(const int64_t *)value);
    default: return *(const Int128 *)value;
    }
}

void integer_store(const Type *type, void *value, Int128 number) {
    switch (type->size) {
    case 1: *(uint8_t *)value = (uint8_t)(type->kind == TYPE_BOOL ? number & 1 : number); break;
    case 2: *(uint16_t *)value = (uint16_t)number; break;
    case 4: *(uint32_t *)value = (uint32_t)number; break;
    case 8: *(uint64_t *)value = (uint64_t)number; break;
    default: *(Int128 *)value = number; break;
    }
}

typedef struct Range {
    Int128 least, greatest;
} Range;

static Range integer_range(const Type *type) {
    if (type->kind == TYPE_BOOL) return (Range){0, 1};
    if (type->kind == TYPE_DECIMAL) {
        Int128 limit = power_of_ten(type->precision);
        return (Range){1 - limit, limit - 1};
    }
    Int128 half = (Int128)1 << (type->size * 8 - 1);
    return type->kind == TYPE_UNSIGNED ? (Range){0, half * 2 - 1} : (Range){-half, half - 1};
}

bool integer_fits(const Type *type, Int128 number) {
    Range range = integer_range(type);
    return number >= range.least && number <= range.greatest;
}

static unsigned scale_of(const Type *type) { return type->kind == TYPE_DECIMAL ? type->scale : 0; }

bool context_fail_range(Context *context, const char *shown, const Type *type) {
    if (type->kind == TYPE_FLOAT)
        return context_fail_format(context, "%s does not fit a %u-bit float", shown, type->size * 8);
    Range range = integer_range(type);
    char least[NUMBER_TEXT_MAX], greatest[NUMBER_TEXT_MAX];
    *decimal_write(least, range.least, scale_of(type)) = '\0';
    *decimal_write(greatest, range.greatest, scale_of(type)) = '\0';
    return context_fail_format(context, "%s does not fit the range %s to %s", shown, least, greatest);
}

// A number's spelling, padded for the readers.
typedef struct Spelling {
    char bytes[NUMBER_TEXT_MAX + TEXT_PADDING];
} Spelling;

static Text spell(Spelling *spelling, const Type *type, const void *value) {
    *spelling = (Spelling){{0}};
    char *end = scalar_write(spelling->bytes, type, value);
    *end = '\0';
    return (Text){spelling->bytes, (size_t)(end - spelling->bytes)};
}

// Rounds once.
static bool decimal_to_float(const Type *from, const void *value, const Type *to, void *result) {
    const Int128 number = integer_load(from, value), exact_max = (Int128)1 << 53;
    if (to->size == sizeof(double) && from->scale <= 22 && number <= exact_max && number >= -exact_max) {
        *(double *)result = (double)(int64_t)number / (double)power_of_ten(from->scale);
        return true;
    }
    Spelling spelling;
    Text text = spell(&spelling, from, value);
    return to->size == sizeof(float) ? read_f32_fully(text, result) : read_f64_fully(text, result);
}

static bool convert_to_float(const Type *from, const void *value, const Type *to, void *result) {
    if (from->kind == TYPE_DECIMAL) return decimal_to_float(from, value, to, result);
    if (from->kind == TYPE_FLOAT) {
        double number = float_load(from, value);
        float_store(to, result, number);
        return isinf(number) || !isinf(float_load(to, result));
    }
    Int128 number = integer_load(from, value);
    float_store(to, result, to->size == sizeof(float) ? (float)number : (double)number);
    return true;
}

// A decimal is rounded from the float as it prints, so that 2.675 is a half, as its writer meant.
static bool float_to_exact(const Type *from, const void *value, const Type *to, Int128 *number) {
    if (to->kind == TYPE_DECIMAL) {
        Spelling spelling;
        DecimalReading reading = decimal_read(spell(&spelling, from, value), to->scale, number);
        return reading == DECIMAL_EXACT || reading == DECIMAL_ROUNDED;
    }
    double real = float_load(from, value);
    if (!(fabs(real) <= 0x1p64)) return false;
    *number = (Int128)real;
    return true;
}

static bool convert_to_exact(const Type *from, const void *value, const Type *to, void *result) {
    Int128 number = 0;
    bool held = from->kind == TYPE_FLOAT
                    ? float_to_exact(from, value, to, &number)
                    : decimal_rescale(integer_load(from, value), scale_of(from), scale_of(to), &number);
    if (to->kind == TYPE_BOOL) number = number != 0;
    if (!held || !integer_fits(to, number)) return false;
    integer_store(to, result, number);
    return true;
}

static bool convert_to_text(Context *context, const Type *from, const void *value, Text *result) {
    if (type_is_scalar(from)) {
        ArenaWriter writer = {.arena = context->arena};
        writer_advance(&writer, scalar_write(writer_reserve(&writer, NUMBER_TEXT_MAX), from, value));
        *result = writer_finish(&writer);
        return true;
    }
    context->scratch.length = 0;
    value_print(from, value, &context->scratch);
    if (context->scratch.length > TEXT_BYTES_MAX) return context_fail(context, REASON_TOO_LARGE);
    *result = arena_text(context->arena, buffer_text(&context->scratch));
    return true;
}

bool value_convert(Context *context, const Type *from, const void *value, const Type *to, void *result) {
    if (from == to) {
        value_share(to, memmove(result, value, to->size));
        return true;
    }
    if (type_is_textual(from)) return value_parse(context, to, *(const Text *)value, result);
    if (type_is_textual(to)) return convert_to_text(context, from, value, result);
    if ((to->kind == TYPE_FLOAT ? convert_to_float : convert_to_exact)(from, value, to, result)) return true;
    Spelling spelling;
    return context_fail_range(context, spell(&spelling, from, value).bytes, to);
}
