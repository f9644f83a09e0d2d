#include "runtime/column_reader.h"

#include "runtime/time_style.h"

#include <string.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

static bool read_float(Text part, int64_t *value) {
    double number = 0;
    if (!read_f64_plainly(part, &number)) return false;
    memcpy(value, &number, sizeof number);
    return true;
}

static bool read_decimal(const Type *type, Text part, int64_t *value) {
    Int128 number = 0;
    return read_decimal_plainly(part, type->precision, type->scale, &number) &&
           !__builtin_add_overflow(number, 0, value);
}

static int64_t read_one(ColumnText *column, size_t row) {
    Text part = plain_field(column->bytes, column->bounds + row * column->stride, 0);
    int64_t value = 0;
    bool read = false;
    if (part.length == 0 || plain_is_escaped(part)) return PLAIN_UNREAD;
    switch (column->type->kind) {
    case TYPE_FLOAT: read = read_float(part, &value); break;
    case TYPE_DECIMAL: read = read_decimal(column->type, part, &value); break;
    case TYPE_TIME:
        read = read_time_in_minute(part, &column->minute, &value) ||
               time_style_read_plainly(column->times, column->context, part, &column->minute, &value);
        break;
    default: read = read_i64_plainly(part, &value); break;
    }
    return read ? value : PLAIN_UNREAD;
}

static void read_portably(ColumnText *column, int64_t *values) {
    for (size_t row = 0; row < column->count; row++) values[row] = read_one(column, row);
}

#if defined(__x86_64__)

#define WITH_AVX2 __attribute__((target("avx2,bmi")))
#define VECTOR_INLINE WITH_AVX2 ALWAYS_INLINE

// A word for each of four rows. A comparison gives all ones or zero.
typedef uint64_t Four __attribute__((vector_size(32)));
typedef int64_t SignedFour __attribute__((vector_size(32)));

// These two give zero for a count of 64 or more.
VECTOR_INLINE Four shifted_up(Four words, Four bits) { return (Four)_mm256_sllv_epi64((__m256i)words, (__m256i)bits); }
VECTOR_INLINE Four shifted_down(Four words, Four bits) {
    return (Four)_mm256_srlv_epi64((__m256i)words, (__m256i)bits);
}
// Of the low halves.
VECTOR_INLINE Four product(Four left, Four right) { return (Four)_mm256_mul_epu32((__m256i)left, (__m256i)right); }
VECTOR_INLINE Four each(uint64_t word) { return (Four){word, word, word, word}; }
VECTOR_INLINE Four is_less(Four left, Four right) { return (Four)((SignedFour)left < (SignedFour)right); }
VECTOR_INLINE unsigned lanes_of(Four flags) { return (unsigned)_mm256_movemask_pd((__m256d)flags); }

// As digits_flaws and digits_value.
VECTOR_INLINE Four flaws_of(Four digits) { return (Four)_mm256_subs_epu8((__m256i)digits, _mm256_set1_epi8(9)); }

VECTOR_INLINE Four value_of(Four digits) {
    __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(1 << 8 | 10));
    Four fours = (Four)_mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return product(fours, each(10000)) + (fours >> 32);
}

// Of the exponent's low three bits.
VECTOR_INLINE Four ten_to(Four exponents) {
    const __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return (Four)_mm256_permutevar8x32_epi32(powers, (__m256i)exponents) & UINT32_MAX;
}

// Below 2^52, an integer is the last bits of a double that is 2^52 more.
VECTOR_INLINE __m256d real_of(Four numbers) { return (__m256d)(numbers | 0x4330000000000000) - 0x1p52; }

typedef struct Parts {
    const char *starts[4];
    Four lengths;
} Parts;

VECTOR_INLINE Four words_at(const char *first, const char *second, const char *third, const char *fourth) {
    __m256i words[] = {_mm256_set1_epi64x((int64_t)load_word(first)), _mm256_set1_epi64x((int64_t)load_word(second)),
                       _mm256_set1_epi64x((int64_t)load_word(third)), _mm256_set1_epi64x((int64_t)load_word(fourth))};
    return (Four)_mm256_blend_epi32(_mm256_blend_epi32(words[0], words[1], 0x0C),
                                    _mm256_blend_epi32(words[2], words[3], 0xC0), 0xF0);
}

VECTOR_INLINE Parts parts_at(const char *bytes, const uint32_t *first, size_t stride) {
    const uint32_t *second = first + stride, *third = second + stride, *fourth = third + stride;
    Four pairs = words_at((const char *)first, (const char *)second, (const char *)third, (const char *)fourth);
    return (Parts){{bytes + (*first + 1), bytes + (*second + 1), bytes + (*third + 1), bytes + (*fourth + 1)},
                   ((pairs >> 32) - pairs - 1) & UINT32_MAX};
}

VECTOR_INLINE Four word_of(const Parts *parts, size_t offset) {
    return words_at(parts->starts[0] + offset, parts->starts[1] + offset, parts->starts[2] + offset,
                    parts->starts[3] + offset);
}

// Numbers of up to 16 bytes, with their digits at the end of two words. Unless they are `wide`, `high` is zero.
typedef struct Numerals {
    Four high, low;
    Four negative, good; // Flags.
    Four count, places;  // Of digits.
} Numerals;

VECTOR_INLINE Numerals numerals_of(const Parts *parts, bool wide) {
    Four first = word_of(parts, 0) ^ EACH_BYTE('0'), gap = 64 - 8 * parts->lengths;
    Numerals numerals = {.negative = (Four)((first & 0xFF) == ('-' ^ '0'))};
    first &= ~(numerals.negative & 0xFF);
    numerals.count = parts->lengths + numerals.negative;
    numerals.low = shifted_up(first, gap);
    numerals.good = wide ? is_less(parts->lengths, each(17)) : each(UINT64_MAX);
    if (wide) {
        numerals.high = shifted_up(first, gap + 64);
        numerals.low |= shifted_down(first, -gap) | shifted_up(word_of(parts, 8) ^ EACH_BYTE('0'), gap + 64);
    }
    return numerals;
}

// Closes the gap that a word's first point leaves, from below. Gives the number of bytes after the point.
VECTOR_INLINE Four drop_point(Four *digits, Four *found) {
    Four points = (Four)_mm256_cmpeq_epi8((__m256i)*digits, _mm256_set1_epi8('.' ^ '0')), point = points & -points;
    *found = (Four)(points != 0);
    Four after = -(point << 8);
    *digits = (*digits & (point - 1) & *found) << 8 | (*digits & (after | ~*found));
    return (Four)_mm256_sad_epu8((__m256i)(after & EACH_BYTE(1)), _mm256_setzero_si256());
}

VECTOR_INLINE void take_point(Numerals *numerals, bool wide) {
    Four in_low, in_high = {0};
    numerals->places = drop_point(&numerals->low, &in_low);
    if (wide) {
        numerals->low |= numerals->high >> 56 & in_low;
        Four moved = numerals->high << 8, places = drop_point(&numerals->high, &in_high);
        numerals->high = (moved & in_low) | (numerals->high & ~in_low);
        numerals->places += (places + 8) & in_high;
    }
    numerals->count += in_low | in_high;
}

VECTOR_INLINE Four as_floats(Numerals numerals, bool wide) {
    __m256d number = real_of(value_of(numerals.low)), divisor = real_of(ten_to(numerals.places));
    if (wide) {
        number += real_of(value_of(numerals.high)) * 1e8;
        divisor *= _mm256_blendv_pd(_mm256_set1_pd(1), _mm256_set1_pd(1e8), (__m256d)(numerals.places << 60));
    }
    // With a point there are at most 15 digits, so only the division rounds; without one, only the addition.
    return (Four)(number / divisor) | numerals.negative << 63;
}

VECTOR_INLINE Four read_numbers(TypeKind kind, const Type *type, const Parts *parts, bool wide, Four *good) {
    Numerals numerals = numerals_of(parts, wide);
    if (kind != TYPE_SIGNED) take_point(&numerals, wide);
    *good = numerals.good & is_less(each(0), numerals.count) &
            (Four)((flaws_of(numerals.low) | flaws_of(numerals.high)) == 0);
    if (kind == TYPE_FLOAT) return as_floats(numerals, wide);
    Four number = value_of(numerals.low) + product(value_of(numerals.high), each(100000000));
    if (kind == TYPE_DECIMAL) {
        Four zeros = type->scale - numerals.places, factor = ten_to(zeros);
        *good &= (Four)(zeros >> 3 == 0) &
                 is_less(numerals.count + zeros, each(type->precision < 18 ? type->precision + 1U : 19));
        number = product(number, factor) + (product(number >> 32, factor) << 32);
    }
    return (number ^ numerals.negative) - numerals.negative;
}

// As read_time_in_minute.
VECTOR_INLINE Four read_times(const RecentMinute *minute, const Parts *parts, Four *good) {
    Four extra = parts->lengths - minute->shortest, seconds = word_of(parts, TIME_MINUTE_END);
    *good = (Four)(extra >> 3 == 0) & ~(Four)(extra == 1);
    if (lanes_of(*good) == 0) return extra;
    Four fraction = word_of(parts, TIME_SECOND_END + 1), bare = (Four)(extra == 0);
    Four digits = (((seconds >> 8 & 0xFFFF) | fraction << 16) ^ EACH_BYTE('0')) &
                  ~shifted_up(each(UINT64_MAX), 8 * (extra + 1 - bare));
    Four flaws = (word_of(parts, 0) ^ load_word(minute->spelling)) |
                 (word_of(parts, 8) ^ load_word(minute->spelling + 8)) |
                 ((seconds ^ ('.' << 24 | ':')) & ((~bare & 0xFF000000) | 0xFF)) | flaws_of(digits);
    if (minute->zone_mask) {
        Four zone = shifted_down(word_of(parts, TIME_SECOND_END), 8 * extra) |
                    shifted_up(word_of(parts, TIME_SECOND_END + 8), 64 - 8 * extra);
        flaws |= (zone & minute->zone_mask) ^ minute->zone;
    }
    Four microseconds = value_of(digits);
    *good &= (Four)(flaws == 0) & is_less(microseconds, each(60000000));
    return microseconds + (uint64_t)minute->start;
}

VECTOR_INLINE void read_fours(TypeKind kind, ColumnText *column, int64_t *values) {
    const char *bytes = column->bytes;
    const uint32_t *bounds = column->bounds;
    size_t row = 0, stride = column->stride, count = column->count;
    for (; row + 4 <= count; row += 4, bounds += 4 * stride) {
        Parts parts = parts_at(bytes, bounds, stride);
        Four good, read = kind == TYPE_TIME ? read_times(&column->minute, &parts, &good)
                          : lanes_of(is_less(each(8), parts.lengths))
                              ? read_numbers(kind, column->type, &parts, true, &good)
                              : read_numbers(kind, column->type, &parts, false, &good);
        Four empty = (Four)(parts.lengths == 0);
        read = (read & ~empty) | (empty & (uint64_t)PLAIN_UNREAD);
        memcpy(values + row, &read, sizeof read);
        for (unsigned left = lanes_of(good | empty) ^ 15; UNLIKELY(left); left &= left - 1)
            values[row + (size_t)__builtin_ctz(left)] = read_one(column, row + (size_t)__builtin_ctz(left));
    }
    for (; row < count; row++) values[row] = read_one(column, row);
}

WITH_AVX2 static void read_with_avx2(ColumnText *column, int64_t *values) {
    switch (column->type->kind) {
    case TYPE_FLOAT: read_fours(TYPE_FLOAT, column, values); break;
    case TYPE_DECIMAL: read_fours(TYPE_DECIMAL, column, values); break;
    case TYPE_TIME: read_fours(TYPE_TIME, column, values); break;
    default: read_fours(TYPE_SIGNED, column, values); break;
    }
}

#endif

uint32_t column_readers_available(ColumnReader readers[COLUMN_READERS_MAX]) {
    uint32_t count = 0;
    readers[count++] = read_portably;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) readers[count++] = read_with_avx2;
#endif
    return count;
}
