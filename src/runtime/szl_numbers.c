// Sawzall's numbers: to and from text and bytes, and fingerprints. An unsigned number travels as the i64 of its bits.
#include "runtime/builtins.h"
#include "runtime/number_text.h"
#include "runtime/scalar_text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BASE_MAX = 36, VARINT_BYTES_MAX = 10 };

static bool refuse_base(Context *context, int64_t base) {
    return context_fail_format(context, "%" PRId64 " is no base for numbers", base);
}

static bool refuse_number(Context *context, Text text, bool out_of_range, const char *wanted) {
    return context_fail_format(context, "%s is %s %s", text_excerpt(context->arena, text),
                               out_of_range ? "out of range for" : "not", wanted);
}

bool builtin_szl_parse_integer(Context *context, Text text, int64_t base, bool is_signed, int64_t *result) {
    bool decimal = base == 10 || (base == 0 && text.length && text.bytes[0] > '0');
    if (decimal && read_i64_plainly(text, result)) return true;
    if (base < 0 || base == 1 || base > BASE_MAX) return refuse_base(context, base);
    char *string = arena_string(context->arena, text), *end = NULL;
    errno = 0;
    *result = is_signed ? strtoll(string, &end, (int)base) : (int64_t)strtoull(string, &end, (int)base);
    return (end != string && !*end && !errno) || refuse_number(context, text, errno == ERANGE, "an integer");
}

bool builtin_szl_integer_text(Context *context, int64_t number, int64_t base, bool is_signed, Text *result) {
    if (base < 2 || base > BASE_MAX) return refuse_base(context, base);
    char spelt[65], *end = spelt + sizeof spelt, *start = end;
    bool negative = is_signed && number < 0;
    uint64_t rest = negative ? 0 - (uint64_t)number : (uint64_t)number;
    do *--start = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % (uint64_t)base];
    while (rest /= (uint64_t)base);
    if (negative) *--start = '-';
    *result = (Text){arena_copy(context->arena, start, (size_t)(end - start)), (size_t)(end - start)};
    return true;
}

bool builtin_szl_parse_float(Context *context, Text text, double *result) {
    if (text.length && read_f64_fully(text, result) && *result != 0) return true;
    char *string = arena_string(context->arena, text), *end = NULL;
    errno = 0;
    *result = strtod(string, &end);
    bool out_of_range = errno == ERANGE && (*result == 0 || isinf(*result));
    return (end != string && !*end && !out_of_range) || refuse_number(context, text, out_of_range, "a float");
}

// The sign of a NaN depends on how its arithmetic was compiled.
static double settled(double number) { return isnan(number) ? NAN : number; }

bool builtin_szl_float_text(Context *context, double number, bool pointed, Text *result) {
    char *spelt = arena_allocate(context->arena, NUMBER_TEXT_MAX);
    size_t length = (size_t)snprintf(spelt, NUMBER_TEXT_MAX, "%.15g", settled(number));
    bool looks_whole = pointed && !strpbrk(spelt, ".en");
    spelt[length] = '.';
    spelt[length + 1] = '0';
    *result = (Text){spelt, length + (looks_whole ? 2 : 0)};
    return true;
}

// What does not fit gives what szl gets from x86-64: the least int.
bool builtin_szl_truncate(Context *context, double number, bool is_signed, int64_t *result) {
    (void)context;
    if (!is_signed && number >= 0x1p63)
        *result = number < 0x1p64 ? (int64_t)(uint64_t)number : 0;
    else
        *result = fabs(number) < 0x1p63 ? (int64_t)number : INT64_MIN;
    return true;
}

typedef struct Packing {
    const char *name;
    size_t size; // Zero for a varint.
    bool big_endian, zigzag;
} Packing;

static const Packing *find_packing(Context *context, Text encoding) {
    static const Packing packings[] = {
        {"varint", 0, false, false},     {"zigzag", 0, false, true},          {"fixed32-little", 4, false, false},
        {"fixed32-big", 4, true, false}, {"fixed64-little", 8, false, false}, {"fixed64-big", 8, true, false},
        {"szl", 8, true, false}};
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        if (text_equal_folded(encoding, text_of(packings[i].name))) return &packings[i];
    context_fail_format(context, "%s is no encoding for integers", text_excerpt(context->arena, encoding));
    return NULL;
}

bool builtin_szl_pack(Context *context, int64_t number, Text encoding, bool is_signed, Text *result) {
    const Packing *packing = find_packing(context, encoding);
    if (!packing) return false;
    if (packing->size == 4 && number != (is_signed ? (int64_t)(int32_t)number : (int64_t)(uint32_t)number))
        return context_fail(context, "the number does not fit in 32 bits");
    uint8_t *bytes = arena_allocate(context->arena, VARINT_BYTES_MAX);
    uint64_t bits = packing->zigzag ? (uint64_t)number << 1 ^ (0 - ((uint64_t)number >> 63)) : (uint64_t)number;
    size_t length = packing->size;
    for (size_t i = 0; i < packing->size; i++)
        bytes[packing->big_endian ? length - 1 - i : i] = (uint8_t)(bits >> 8 * i);
    for (bool more = !packing->size; more; bits >>= 7) {
        more = bits > 0x7F;
        bytes[length++] = (uint8_t)((bits & 0x7F) | (more ? 0x80 : 0));
    }
    *result = (Text){(const char *)bytes, length};
    return true;
}

bool builtin_szl_unpack(Context *context, Text bytes, Text encoding, bool is_signed, int64_t *result) {
    const Packing *packing = find_packing(context, encoding);
    if (!packing) return false;
    bool sound = packing->size ? bytes.length == packing->size : bytes.length - 1 < VARINT_BYTES_MAX;
    uint64_t bits = 0;
    for (size_t i = 0; sound && i < bytes.length; i++) {
        uint64_t byte = (uint8_t)bytes.bytes[packing->big_endian ? bytes.length - 1 - i : i];
        bits |= packing->size ? byte << 8 * i : (byte & 0x7F) << 7 * i;
        sound = packing->size || (byte > 0x7F) == (i + 1 < bytes.length);
    }
    if (packing->zigzag) bits = bits >> 1 ^ (0 - (bits & 1));
    *result = packing->size == 4 && is_signed ? (int32_t)bits : (int64_t)bits;
    return sound || context_fail_format(context, "these %zu bytes are no %s number", bytes.length, packing->name);
}

bool builtin_szl_high_bit(Context *context, int64_t number, int64_t *result) {
    (void)context;
    *result = number ? 64 - __builtin_clzll((uint64_t)number) : 0;
    return true;
}

bool builtin_szl_float_bits(Context *context, double number, int64_t *result) {
    (void)context;
    memcpy(result, &(double){settled(number)}, sizeof *result);
    return true;
}

// Fingerprints are szl's, so that those that it has stored stay good. Round `n` mixes in a word by two of the sixteen
// least primes above 2^32.
static uint64_t mix(uint64_t hash, uint64_t word, size_t round) {
    static const uint16_t above[] = {15, 61, 75, 81, 91, 93, 163, 181, 201, 217, 243, 247, 253, 265, 267, 273};
    const uint64_t base = (uint64_t)1 << 32;
    return hash * (base + above[round % 16]) ^ word * (base + above[(round + 8) % 16]);
}

bool builtin_szl_hash_number(Context *context, int64_t number, int64_t seed, int64_t *result) {
    (void)context;
    *result = (int64_t)mix(mix((uint64_t)seed, (uint64_t)number << 32, 0), (uint64_t)number >> 32, 1);
    return true;
}

// That of the empty text is the seed of every number's.
bool builtin_szl_hash_text(Context *context, Text text, int64_t *result) {
    (void)context;
    uint64_t hash = 0xE87B36BE6E2E58DCU;
    for (size_t at = 0; at < text.length; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text.bytes + at, text.length - at < sizeof word ? text.length - at : sizeof word);
        hash = mix(hash, word, at / sizeof word);
    }
    *result = (int64_t)hash;
    return true;
}

bool builtin_szl_random_below(Context *context, int64_t limit, int64_t *result) {
    double high = 0, low = 0;
    if (limit <= 0) return context_fail(context, "nrand takes a number above zero");
    builtin_random(context, &high);
    builtin_random(context, &low);
    *result = (int64_t)(((uint64_t)(high * 0x1p32) << 32 | (uint64_t)(low * 0x1p32)) % (uint64_t)limit);
    return true;
}
