// Matches rows of JSON with a pattern (see json_finder.h), 32 bytes at a time. Short strings of ASCII and plain
// numbers are taken here, and all else by json_take_values.
#include "runtime/json_finder.h"

#include "runtime/text_vectors.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

// Each gives a bit for each of 32 bytes.
typedef struct Tests {
    uint32_t (*same)(const char *bytes, const char *others);
    uint32_t (*line_feeds)(const char *bytes);
    uint32_t (*stops)(const char *bytes); // As sixteen_json_stops.
    uint32_t (*digits)(const char *bytes);
} Tests;

ALWAYS_INLINE void find_lines_with(Tests tests, JsonFinder *finder, uint32_t start, uint32_t goal) {
    const char *bytes = finder->text.bytes;
    size_t count = 0, length = finder->text.length, rows_max = finder->rows_max;
    uint32_t *ends = finder->starts + 1;
    for (size_t base = start; base < length && count < rows_max && (base < goal || count == 0); base += 64) {
        uint64_t bits = tests.line_feeds(bytes + base) | (uint64_t)tests.line_feeds(bytes + base + 32) << 32;
        // With no bit, this writes rubbish past the count, which saves a branch.
        do {
            ends[count] = (uint32_t)base + 1 + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
            count += bits != 0;
            bits &= bits - 1;
        } while (UNLIKELY(bits));
    }
    while (count > rows_max || (count && ends[count - 1] > length)) count--;
    finder->starts[0] = start;
    finder->count = (uint32_t)count;
}

ALWAYS_INLINE void put_pair(void *pair, size_t first, size_t second) {
    uint64_t both = (uint32_t)first | (uint64_t)second << 32;
    __builtin_memcpy(pair, &both, sizeof both);
}

ALWAYS_INLINE size_t run_length(uint64_t bits) { return (size_t)__builtin_ctzll(~bits); }

// The length of a number that has no exponent and ends within the 32 bytes; else 32 or more.
ALWAYS_INLINE size_t number_length(Tests tests, const char *at) {
    uint64_t digits = tests.digits(at);
    size_t sign = *at == '-', whole = run_length(digits >> sign), length = sign + whole;
    if (UNLIKELY(whole == 0 || ((at[sign] == '0') & (whole > 1)))) return 32;
    if (at[length] == '.') {
        size_t places = run_length(digits >> (length + 1));
        length = places ? length + 1 + places : 32;
    }
    return UNLIKELY((at[length] | 0x20) == 'e') ? 32 : length;
}

// The last 1 to 32 of the fixed bytes are `tail`. Only a pattern's last byte is a line feed, so this stops in the row.
ALWAYS_INLINE bool has_fixed_bytes(Tests tests, const char *at, const char *fixed, size_t tail, const char *copy,
                                   uint32_t mask) {
    for (size_t done = 0; done < tail; done += 32)
        if (~tests.same(at + done, fixed + done)) return false;
    return !(~tests.same(at + tail, copy) & mask);
}

typedef enum Expecting { EXPECTING_STRING, EXPECTING_NUMBER, EXPECTING_ANYTHING } Expecting;

// Of a value of the expected kind that needs no closer look, the length without quotes; else 32 or more.
ALWAYS_INLINE size_t simple_length(Tests tests, Expecting expecting, const char *at) {
    if (expecting != EXPECTING_STRING) return expecting == EXPECTING_NUMBER ? number_length(tests, at) : 32;
    size_t length = (size_t)__builtin_ctzll(tests.stops(at + 1) | (uint64_t)1 << 32);
    return UNLIKELY(*at != '"' || at[1 + length] != '"') ? 32 : length;
}

// Those that a step has dealt with, and those whose value it has left for later.
typedef struct Sorted {
    JsonCursor *passed, *left;
} Sorted;

// It makes no calls, so that all it needs stays in registers.
ALWAYS_INLINE Sorted take_step(Tests tests, Expecting expecting, bool used, const JsonFinder *finder, JsonStep step,
                               Sorted sorted, const JsonCursor *end) {
    const char *bytes = finder->text.bytes, *fixed = bytes + step.start;
    size_t tail = expecting == EXPECTING_ANYTHING ? (step.length - 1) / 32 * (size_t)32 : 0, stride = finder->stride;
    uint32_t mask = UINT32_MAX >> (32 - (step.length - tail)), quoted = expecting == EXPECTING_STRING;
    uint32_t *pairs = finder->bounds + (used ? 2 * (size_t)step.part : 0);
    char copy[32];
    __builtin_memcpy(copy, fixed + tail, sizeof copy);
    for (const JsonCursor *cursor = sorted.passed; cursor < end; cursor++) {
        size_t start = (size_t)cursor->at + step.length, row = cursor->row;
        if (UNLIKELY(!has_fixed_bytes(tests, bytes + cursor->at, fixed, tail, copy, mask))) continue;
        size_t length = simple_length(tests, expecting, bytes + start), after = start + quoted + length;
        if (UNLIKELY(length >= 32)) {
            put_pair(sorted.left++, start, row);
            continue;
        }
        if (used) put_pair(pairs + row * stride, start + quoted - 1, after);
        put_pair(sorted.passed++, after + quoted, row);
    }
    return sorted;
}

// Other rows are likely to hold the same kind of value as the pattern's own.
static Expecting expecting_at(const JsonFinder *finder, JsonStep step) {
    char first = finder->text.bytes[step.start + step.length];
    if (step.length > 32 || (step.part != PART_NONE && !type_is_scalar(finder->parts.items[step.part].type)))
        return EXPECTING_ANYTHING;
    return first == '"' ? EXPECTING_STRING : first <= '9' || first == 'n' ? EXPECTING_NUMBER : EXPECTING_ANYTHING;
}

ALWAYS_INLINE uint32_t match_with(Tests tests, JsonFinder *finder, JsonCursor *cursors, uint32_t count) {
    JsonCursor left[JSON_WINDOW_ROWS], *end = cursors + count;
    const JsonStep *step = finder->steps.items, *last = step + finder->steps.count - 1;
    for (; step < last && end > cursors; step++) {
        Sorted sorted = {cursors, left};
        Expecting expecting = expecting_at(finder, *step);
        bool used = step->part != PART_NONE;
        if (expecting == EXPECTING_STRING)
            sorted = used ? take_step(tests, EXPECTING_STRING, true, finder, *step, sorted, end)
                          : take_step(tests, EXPECTING_STRING, false, finder, *step, sorted, end);
        else if (expecting == EXPECTING_NUMBER)
            sorted = used ? take_step(tests, EXPECTING_NUMBER, true, finder, *step, sorted, end)
                          : take_step(tests, EXPECTING_NUMBER, false, finder, *step, sorted, end);
        else
            sorted = take_step(tests, EXPECTING_ANYTHING, false, finder, *step, sorted, end);
        end = json_take_values(finder, step->part, left, sorted.left, sorted.passed);
    }
    return (uint32_t)(take_step(tests, EXPECTING_ANYTHING, false, finder, *last, (Sorted){cursors, cursors}, end).left -
                      cursors);
}

// NOLINTBEGIN(bugprone-macro-parentheses): attributes
#define DEFINE_MATCHER(name, attributes)                                                                               \
    attributes static void find_lines_##name(JsonFinder *finder, uint32_t start, uint32_t goal) {                      \
        find_lines_with((Tests){same_##name, line_feeds_##name, stops_##name, digits_##name}, finder, start, goal);    \
    }                                                                                                                  \
    attributes static uint32_t match_##name(JsonFinder *finder, JsonCursor *cursors, uint32_t count) {                 \
        return match_with((Tests){same_##name, line_feeds_##name, stops_##name, digits_##name}, finder, cursors,       \
                          count);                                                                                      \
    }                                                                                                                  \
    static const JsonMatcher matcher_##name = {find_lines_##name, match_##name};
// NOLINTEND(bugprone-macro-parentheses)

ALWAYS_INLINE uint32_t both_halves(Sixteen low, Sixteen high) { return sixteen_bits(low) | sixteen_bits(high) << 16; }

ALWAYS_INLINE uint32_t same_portable(const char *bytes, const char *others) {
    return both_halves((Sixteen)(sixteen_load(bytes) == sixteen_load(others)),
                       (Sixteen)(sixteen_load(bytes + 16) == sixteen_load(others + 16)));
}

ALWAYS_INLINE uint32_t line_feeds_portable(const char *bytes) {
    return both_halves((Sixteen)(sixteen_load(bytes) == '\n'), (Sixteen)(sixteen_load(bytes + 16) == '\n'));
}

ALWAYS_INLINE uint32_t stops_portable(const char *bytes) {
    return both_halves(sixteen_json_stops(sixteen_load(bytes)), sixteen_json_stops(sixteen_load(bytes + 16)));
}

ALWAYS_INLINE uint32_t digits_portable(const char *bytes) {
    return both_halves((Sixteen)(sixteen_load(bytes) - '0' < 10), (Sixteen)(sixteen_load(bytes + 16) - '0' < 10));
}

DEFINE_MATCHER(portable, )

#if defined(__x86_64__)

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2")))

WITH_AVX2 ALWAYS_INLINE __m256i load_avx2(const char *bytes) { return _mm256_loadu_si256((const void *)bytes); }

WITH_AVX2 ALWAYS_INLINE uint32_t same_avx2(const char *bytes, const char *others) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_avx2(bytes), load_avx2(others)));
}

WITH_AVX2 ALWAYS_INLINE uint32_t line_feeds_avx2(const char *bytes) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_avx2(bytes), _mm256_set1_epi8('\n')));
}

// Flipping one bit turns the quote into the byte just above the controls, so one comparison finds both.
WITH_AVX2 ALWAYS_INLINE uint32_t stops_avx2(const char *bytes) {
    __m256i part = load_avx2(bytes), flipped = _mm256_xor_si256(part, _mm256_set1_epi8('"' ^ ' '));
    return (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(_mm256_cmpgt_epi8(_mm256_set1_epi8(' ' + 1), flipped),
                                                          _mm256_cmpeq_epi8(part, _mm256_set1_epi8('\\'))));
}

// The addition makes the digits the ten least of signed bytes.
WITH_AVX2 ALWAYS_INLINE uint32_t digits_avx2(const char *bytes) {
    __m256i moved = _mm256_add_epi8(load_avx2(bytes), _mm256_set1_epi8(0x80 - '0'));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(INT8_MIN + 10), moved));
}

DEFINE_MATCHER(avx2, WITH_AVX2)

#endif

uint32_t json_matchers_available(const JsonMatcher *matchers[JSON_MATCHERS_MAX]) {
    uint32_t count = 0;
    matchers[count++] = &matcher_portable;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) matchers[count++] = &matcher_avx2;
#endif
    return count;
}
