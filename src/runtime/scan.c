#include "runtime/scan.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// A bit for each of 64 bytes: whether it is either of two.
typedef uint64_t (*Matcher)(const char *bytes, char first, char second);

// Writes `base` plus the place of each bit, and then rubbish. There are at most `most` bits.
typedef void (*Extractor)(uint64_t bits, size_t most, uint32_t base, uint32_t *out);

// Going on past the last bit lets the processor foresee the end of the loop.
ALWAYS_INLINE void extract_singly(uint64_t bits, size_t most, uint32_t base, uint32_t *out) {
    for (const uint32_t *end = out + most; out < end;) {
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++, bits &= bits - 1) {
            *out++ = base + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
            __asm__("" ::: "memory"); // Gathering these stores into a vector would be slower.
        }
    }
}

ALWAYS_INLINE Marks scan_with(Matcher match, Extractor extract, const char *bytes, uint32_t start, uint32_t end,
                              char separator, char quote, uint32_t *positions) {
    uint64_t specials = 0, valid = UINT64_MAX;
    size_t count = 0, line_feed_count = 0, most = 0;
    char special = (char)(quote == '\n' ? '\r' : quote);
    for (size_t base = start; base < end; base += 64) {
        if (UNLIKELY(end - base < 64)) valid = ((uint64_t)1 << (end - base)) - 1;
        uint64_t line_feeds = match(bytes + base, '\n', '\n') & valid;
        uint64_t bits = (match(bytes + base, separator, quote) & valid) | line_feeds;
        specials |= match(bytes + base, special, '\r') & valid;
        line_feed_count += (size_t)__builtin_popcountll(line_feeds);
        size_t found = (size_t)__builtin_popcountll(bits);
        most = found > most ? found : most;
        extract(bits, most, (uint32_t)base, positions + count);
        count += found;
    }
    return (Marks){(uint32_t)count, (uint32_t)line_feed_count, specials != 0};
}

// The bits of a stride, moved up by one, after the last of the stride before.
ALWAYS_INLINE uint64_t following(uint64_t bits, uint64_t *before) {
    uint64_t moved = bits << 1 | *before >> 63;
    *before = bits;
    return moved;
}

ALWAYS_INLINE Borders borders_with(Matcher match, Extractor extract, const char *bytes, uint32_t start, uint32_t end,
                                   char separator, uint32_t *positions, uint32_t *doubled) {
    Borders found = {0};
    uint64_t valid = UINT64_MAX, inside = 0, any_quotes = 0, flaws = 0;
    uint64_t earlier_borders = UINT64_MAX, earlier_closings = 0, earlier_returns = 0;
    size_t most = 0;
    for (size_t base = start; base < end; base += 64) {
        if (UNLIKELY(end - base < 64)) valid = ((uint64_t)1 << (end - base)) - 1;
        uint64_t quotes = match(bytes + base, '"', '"') & valid, line_feeds = match(bytes + base, '\n', '\n') & valid;
        inside = running_parity(quotes) ^ (0 - (inside >> 63));
        uint64_t borders = ((match(bytes + base, separator, separator) & valid) | line_feeds) & ~inside;
        uint64_t after_closings = following(quotes & ~inside, &earlier_closings);
        uint64_t returns = match(bytes + base, '\r', '\r') & after_closings;
        flaws |= quotes & inside & ~(following(borders, &earlier_borders) | after_closings);
        flaws |= valid & ((after_closings & ~(borders | quotes | returns)) |
                          (following(returns, &earlier_returns) & ~line_feeds));
        for (uint64_t seconds = quotes & after_closings; UNLIKELY(seconds); seconds &= seconds - 1)
            doubled[found.doubles++] =
                found.count + (uint32_t)__builtin_popcountll(borders & (seconds ^ (seconds - 1)));
        any_quotes |= quotes;
        found.line_feeds += (uint32_t)__builtin_popcountll(line_feeds);
        found.row_ends += (uint32_t)__builtin_popcountll(line_feeds & ~inside);
        size_t count = (size_t)__builtin_popcountll(borders);
        most = count > most ? count : most;
        extract(borders, most, (uint32_t)base, positions + found.count);
        found.count += (uint32_t)count;
    }
    found.quoted = any_quotes != 0;
    found.proper = flaws == 0;
    return found;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the target is an attribute
#define DEFINE_SCANNER(target, name, match, extract)                                                                   \
    target static Marks marks_##name(const char *bytes, uint32_t start, uint32_t end, char separator, char quote,      \
                                     uint32_t *positions) {                                                            \
        return scan_with(match, extract, bytes, start, end, separator, quote, positions);                              \
    }                                                                                                                  \
    target static Borders borders_##name(const char *bytes, uint32_t start, uint32_t end, char separator,              \
                                         uint32_t *positions, uint32_t *doubled) {                                     \
        return borders_with(match, extract, bytes, start, end, separator, positions, doubled);                         \
    }                                                                                                                  \
    static const Scanner scanner_##name = {marks_##name, borders_##name};
// NOLINTEND(bugprone-macro-parentheses)

#define ANYWHERE

ALWAYS_INLINE uint64_t match_portably(const char *bytes, char first, char second) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i++) bits |= (uint64_t)(bytes[i] == first || bytes[i] == second) << i;
    return bits;
}

DEFINE_SCANNER(ANYWHERE, portable, match_portably, extract_singly)

#if defined(__x86_64__)

ALWAYS_INLINE uint64_t match_sse2(const char *bytes, char first, char second) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) {
        __m128i part = _mm_loadu_si128((const void *)(bytes + i));
        __m128i found =
            _mm_or_si128(_mm_cmpeq_epi8(part, _mm_set1_epi8(first)), _mm_cmpeq_epi8(part, _mm_set1_epi8(second)));
        bits |= (uint64_t)(uint32_t)_mm_movemask_epi8(found) << i;
    }
    return bits;
}

#define WITH_AVX2 __attribute__((target("avx2,bmi,popcnt")))

WITH_AVX2 ALWAYS_INLINE uint64_t match_avx2(const char *bytes, char first, char second) {
    uint64_t bits = 0;
#pragma GCC unroll 2
    for (int i = 0; i < 64; i += 32) {
        __m256i part = _mm256_loadu_si256((const void *)(bytes + i));
        __m256i found = _mm256_or_si256(_mm256_cmpeq_epi8(part, _mm256_set1_epi8(first)),
                                        _mm256_cmpeq_epi8(part, _mm256_set1_epi8(second)));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(found) << i;
    }
    return bits;
}

// The places of a byte's bits, one to a byte.
#define PLACE(byte, bit) ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1 << (bit)) - 1)))
#define PLACES_1(byte)                                                                                                 \
    (PLACE(byte, 1) | PLACE(byte, 2) | PLACE(byte, 3) | PLACE(byte, 4) | PLACE(byte, 5) | PLACE(byte, 6) |             \
     PLACE(byte, 7))
#define PLACES_4(byte) PLACES_1(byte), PLACES_1((byte) + 1), PLACES_1((byte) + 2), PLACES_1((byte) + 3)
#define PLACES_16(byte) PLACES_4(byte), PLACES_4((byte) + 4), PLACES_4((byte) + 8), PLACES_4((byte) + 12)
#define PLACES_64(byte) PLACES_16(byte), PLACES_16((byte) + 16), PLACES_16((byte) + 32), PLACES_16((byte) + 48)
static const uint64_t places_of[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

// The table takes the same time for any number of bits, which pays from about seven.
WITH_AVX2 ALWAYS_INLINE void extract_avx2(uint64_t bits, size_t most, uint32_t base, uint32_t *out) {
    if (most <= 6) {
        extract_singly(bits, most, base, out);
        return;
    }
    __m256i bases = _mm256_set1_epi32((int)base);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++, bits >>= 8, bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8))) {
        __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&places_of[bits & 0xFF]));
        _mm256_storeu_si256((void *)out, _mm256_add_epi32(places, bases));
        out += __builtin_popcountll(bits & 0xFF);
    }
}

#define WITH_AVX512 __attribute__((target("avx512bw,avx512vbmi2,bmi,popcnt")))

WITH_AVX512 ALWAYS_INLINE uint64_t match_avx512(const char *bytes, char first, char second) {
    __m512i part = _mm512_loadu_si512(bytes);
    return _mm512_cmpeq_epi8_mask(part, _mm512_set1_epi8(first)) |
           _mm512_cmpeq_epi8_mask(part, _mm512_set1_epi8(second));
}

WITH_AVX512 ALWAYS_INLINE void extract_avx512(uint64_t bits, size_t most, uint32_t base, uint32_t *out) {
    const __m512i every =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i places = _mm512_mask_compress_epi8(every, bits, every), bases = _mm512_set1_epi32((int)base);
    for (size_t done = 0; done < most; done += 16, places = _mm512_alignr_epi32(places, places, 4))
        _mm512_storeu_si512(out + done, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(places)), bases));
}

DEFINE_SCANNER(ANYWHERE, sse2, match_sse2, extract_singly)
DEFINE_SCANNER(WITH_AVX2, avx2, match_avx2, extract_avx2)
DEFINE_SCANNER(WITH_AVX512, avx512, match_avx512, extract_avx512)

#elif defined(__aarch64__)

// NEON cannot gather a bit from each byte, so each byte keeps the bit of its place and neighbours are added up.
ALWAYS_INLINE uint64_t match_neon(const char *bytes, char first, char second) {
    const uint8x16_t places = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t found[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        uint8x16_t part = vld1q_u8((const uint8_t *)bytes + 16 * i);
        found[i] = places & (vceqq_u8(part, vdupq_n_u8((uint8_t)first)) | vceqq_u8(part, vdupq_n_u8((uint8_t)second)));
    }
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(found[0], found[1]), vpaddq_u8(found[2], found[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

DEFINE_SCANNER(ANYWHERE, neon, match_neon, extract_singly)

#endif

uint32_t scanners_available(Scanner scanners[SCANNERS_MAX]) {
    uint32_t count = 0;
    scanners[count++] = scanner_portable;
#if defined(__x86_64__)
    scanners[count++] = scanner_sse2;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) scanners[count++] = scanner_avx2;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2")) scanners[count++] = scanner_avx512;
#elif defined(__aarch64__)
    scanners[count++] = scanner_neon;
#endif
    return count;
}
