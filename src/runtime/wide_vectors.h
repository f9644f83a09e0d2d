// Vectors with an element for each strand, for generated code. Only modules that have such code include this.
#ifndef RUNTIME_WIDE_VECTORS_H
#define RUNTIME_WIDE_VECTORS_H

#include "runtime/builtins.h"
#include "runtime/burst.h"

#define DECLARE_WIDE(Number) typedef Number Wide_##Number __attribute__((vector_size(sizeof(Number) * STRANDS)))
DECLARE_WIDE(int8_t);
DECLARE_WIDE(int16_t);
DECLARE_WIDE(int32_t);
DECLARE_WIDE(int64_t);
DECLARE_WIDE(uint8_t);
DECLARE_WIDE(uint16_t);
DECLARE_WIDE(uint32_t);
DECLARE_WIDE(uint64_t);
DECLARE_WIDE(float);
DECLARE_WIDE(double);
typedef Wide_int32_t Wide_bool;

_Static_assert(STRANDS == 8, "the strands are spelt out below");
#define EACH_STRAND for (int strand = 0; strand < STRANDS; strand++)
#define EACH_STRAND_UNROLLED _Pragma("GCC unroll 8") EACH_STRAND
#define WIDE_ALL(Wide, value) ((Wide){value, value, value, value, value, value, value, value})
// `Bits` is the vector of signed integers that is as large as `Wide`.
#define WIDE_BLEND(Wide, Bits, mask, chosen, other)                                                                    \
    ((Wide)((__builtin_convertvector(mask, Bits) & (Bits)(chosen)) |                                                   \
            (~__builtin_convertvector(mask, Bits) & (Bits)(other))))

#ifdef __AVX__
ALWAYS_INLINE bool wide_any(Wide_bool mask) { return __builtin_ia32_movmskps256((Wide_float)mask); }
ALWAYS_INLINE Wide_float wide_sqrt(Wide_float numbers) { return __builtin_ia32_sqrtps256(numbers); }
ALWAYS_INLINE Wide_float wide_floor(Wide_float numbers) { return __builtin_ia32_roundps256(numbers, 9); }
ALWAYS_INLINE Wide_float wide_ceil(Wide_float numbers) { return __builtin_ia32_roundps256(numbers, 10); }
#else
ALWAYS_INLINE bool wide_any(Wide_bool mask) {
    int32_t any = 0;
    EACH_STRAND any |= mask[strand];
    return any;
}
#define DEFINE_WIDE(name)                                                                                              \
    ALWAYS_INLINE Wide_float wide_##name(Wide_float numbers) {                                                         \
        EACH_STRAND numbers[strand] = __builtin_##name##f(numbers[strand]);                                            \
        return numbers;                                                                                                \
    }
DEFINE_WIDE(sqrt)
DEFINE_WIDE(floor)
DEFINE_WIDE(ceil)
#endif

typedef float HalfFloats __attribute__((vector_size(sizeof(Wide_float) / 2)));
typedef double HalfDoubles __attribute__((vector_size(sizeof(Wide_float))));
#define WIDE_HALF(numbers, from)                                                                                       \
    __builtin_convertvector(__builtin_shufflevector(numbers, numbers, from, (from) + 1, (from) + 2, (from) + 3),       \
                            HalfDoubles)
#define WIDE_WHOLE(first, second)                                                                                      \
    __builtin_shufflevector(__builtin_convertvector(first, HalfFloats), __builtin_convertvector(second, HalfFloats),   \
                            0, 1, 2, 3, 4, 5, 6, 7)

// The tangent of an angle, less `eighths` eighths of a turn, is (size * keep - turn) / (keep + size * turn), and at
// most tan(pi/8). The polynomial interpolates at Chebyshev's nodes, and is right to 1 part in 2^43.
ALWAYS_INLINE HalfDoubles half_atan(HalfDoubles size, HalfDoubles keep, HalfDoubles turn, HalfDoubles eighths) {
    HalfDoubles tangent = (size * keep - turn) / (keep + size * turn);
    HalfDoubles square = tangent * tangent, fourth = square * square;
    HalfDoubles low = (0.3333333333326599 - 0.1999999994971969 * square) +
                      fourth * (0.1428570809629041 - 0.11110819173241908 * square);
    HalfDoubles high = (0.090840919873237 - 0.07604708020570283 * square) +
                       fourth * (0.06026886318005705 - 0.03294926513030005 * square);
    return eighths * 0.7853981633974483 + (tangent - tangent * square * (low + fourth * fourth * high));
}

// Exactly `atan(x as f64) as f32`. The estimate and the built-in are both well within 2^-40 of the truth, so where all
// that near the estimate rounds to one f32, the built-in's result does too. Elsewhere, and for NaN, it is asked.
ALWAYS_INLINE Wide_float wide_atan(Wide_float numbers) {
    const Wide_int32_t one = (Wide_int32_t)WIDE_ALL(Wide_float, 1.0F);
    Wide_float size = (Wide_float)((Wide_int32_t)numbers & INT32_MAX);
    Wide_float keep = (Wide_float)((size < 2.4142135F) & one), turn = (Wide_float)((size > 0.41421357F) & one);
    Wide_float eighths = turn + (1.0F - keep);
    HalfDoubles first = half_atan(WIDE_HALF(size, 0), WIDE_HALF(keep, 0), WIDE_HALF(turn, 0), WIDE_HALF(eighths, 0));
    HalfDoubles second = half_atan(WIDE_HALF(size, 4), WIDE_HALF(keep, 4), WIDE_HALF(turn, 4), WIDE_HALF(eighths, 4));
    Wide_float least = WIDE_WHOLE(first * (1 - 0x1p-40), second * (1 - 0x1p-40));
    Wide_bool doubtful = least != WIDE_WHOLE(first * (1 + 0x1p-40), second * (1 + 0x1p-40));
    Wide_float angles = (Wide_float)((Wide_int32_t)least | ((Wide_int32_t)numbers & INT32_MIN));
    if (!UNLIKELY(wide_any(doubtful))) return angles;
    EACH_STRAND {
        double angle = 0;
        builtin_atan(NULL, numbers[strand], &angle);
        angles[strand] = (float)angle;
    }
    return angles;
}

#endif
