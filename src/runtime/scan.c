#include "runtime/scan.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// A bit for each of 64 bytes: whether it is either of two.
typedef uint64_t (*Matcher)(const char *bytes, char first, char second);

// Past the last bit this writes rubbish, which saves a branch for each position.
ALWAYS_INLINE uint64_t extract(uint64_t bits, uint32_t base, uint32_t *positions, int count) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        positions[i] = base + (uint32_t)(bits ? __builtin_ctzll(bits) : 64);
        __asm__("" ::: "memory"); // Gathering these stores into a vector would be slower.
        bits &= bits - 1;
    }
    return bits;
}

ALWAYS_INLINE Scan scan_with(Matcher match, const char *bytes, uint32_t start, uint32_t end, char separator, char quote,
                             uint32_t *positions) {
    Scan scan = {0};
    uint64_t specials = 0;
    char special = (char)(quote == '\n' ? '\r' : quote);
    for (uint32_t base = start; base < end; base += 64) {
        uint64_t valid = end - base < 64 ? ((uint64_t)1 << (end - base)) - 1 : UINT64_MAX;
        uint64_t line_feeds = match(bytes + base, '\n', '\n') & valid;
        uint64_t bits = (match(bytes + base, separator, quote) & valid) | line_feeds;
        specials |= match(bytes + base, special, '\r') & valid;
        uint32_t *out = positions + scan.count;
        scan.count += (uint32_t)__builtin_popcountll(bits);
        scan.line_feeds += (uint32_t)__builtin_popcountll(line_feeds);
        do {
            bits = extract(bits, base, out, 5);
            out += 5;
        } while (bits);
    }
    scan.special = specials != 0;
    return scan;
}

#define DEFINE_SCANNER(name, match)                                                                                    \
    static Scan name(const char *bytes, uint32_t start, uint32_t end, char separator, char quote,                      \
                     uint32_t *positions) {                                                                            \
        return scan_with(match, bytes, start, end, separator, quote, positions);                                       \
    }

ALWAYS_INLINE uint64_t match_portably(const char *bytes, char first, char second) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i++) bits |= (uint64_t)(bytes[i] == first || bytes[i] == second) << i;
    return bits;
}

DEFINE_SCANNER(scan_portably, match_portably)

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

DEFINE_SCANNER(scan_sse2, match_sse2)
WITH_AVX2 DEFINE_SCANNER(scan_avx2, match_avx2)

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

DEFINE_SCANNER(scan_neon, match_neon)

#endif

uint32_t scanners_available(Scanner scanners[SCANNERS_MAX]) {
    uint32_t count = 0;
    scanners[count++] = scan_portably;
#if defined(__x86_64__)
    scanners[count++] = scan_sse2;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) scanners[count++] = scan_avx2;
#elif defined(__aarch64__)
    scanners[count++] = scan_neon;
#endif
    return count;
}
