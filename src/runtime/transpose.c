// Items of four bytes, the usual ones, move in squares of four by four.
#include "runtime/transpose.h"

#include <string.h>

enum { SIDE = 4, WORD = sizeof(uint32_t) };
typedef uint32_t Row __attribute__((vector_size(SIDE * WORD), aligned(1), may_alias));

ALWAYS_INLINE void transpose(const char *const from[SIDE], char *const to[SIDE]) {
    Row first = *(const Row *)from[0], second = *(const Row *)from[1];
    Row third = *(const Row *)from[2], fourth = *(const Row *)from[3];
    Row upper_left = __builtin_shufflevector(first, second, 0, 4, 1, 5);
    Row upper_right = __builtin_shufflevector(first, second, 2, 6, 3, 7);
    Row lower_left = __builtin_shufflevector(third, fourth, 0, 4, 1, 5);
    Row lower_right = __builtin_shufflevector(third, fourth, 2, 6, 3, 7);
    *(Row *)to[0] = __builtin_shufflevector(upper_left, lower_left, 0, 1, 4, 5);
    *(Row *)to[1] = __builtin_shufflevector(upper_left, lower_left, 2, 3, 6, 7);
    *(Row *)to[2] = __builtin_shufflevector(upper_right, lower_right, 0, 1, 4, 5);
    *(Row *)to[3] = __builtin_shufflevector(upper_right, lower_right, 2, 3, 6, 7);
}

// Returns how many items of each stretch it moved.
ALWAYS_INLINE size_t move_squares(char *const *stretches, size_t count, char *woven, bool weaves) {
    const size_t across = (size_t)STRANDS * WORD, whole = count - count % SIDE;
    for (size_t strand = 0; strand < STRANDS; strand += SIDE) {
        char *first = stretches[strand], *second = stretches[strand + 1];
        char *third = stretches[strand + 2], *fourth = stretches[strand + 3];
        for (size_t at = 0; at < whole * WORD; at += sizeof(Row)) {
            char *corner = woven + at * STRANDS + strand * WORD;
            char *const apart[SIDE] = {first + at, second + at, third + at, fourth + at};
            char *const together[SIDE] = {corner, corner + across, corner + 2 * across, corner + 3 * across};
            transpose((const char *const *)(weaves ? apart : together), weaves ? together : apart);
        }
    }
    return whole;
}

ALWAYS_INLINE void move_singly(char *const *stretches, size_t from, size_t count, size_t size, char *woven,
                               bool weaves) {
    for (size_t strand = 0; strand < STRANDS; strand++) {
        for (size_t i = from; i < count; i++) {
            char *apart = stretches[strand] + i * size, *together = woven + (i * STRANDS + strand) * size;
            memcpy(weaves ? together : apart, weaves ? apart : together, size);
        }
    }
}

ALWAYS_INLINE void move(char *const *stretches, size_t count, size_t size, char *woven, bool weaves) {
    if (size == WORD) {
        move_singly(stretches, move_squares(stretches, count, woven, weaves), count, WORD, woven, weaves);
    } else if (size == sizeof(uint64_t)) {
        move_singly(stretches, 0, count, sizeof(uint64_t), woven, weaves);
    } else {
        move_singly(stretches, 0, count, size, woven, weaves);
    }
}

void strands_weave(char *const stretches[STRANDS], size_t count, size_t size, char *woven) {
    move(stretches, count, size, woven, true);
}

void strands_unweave(const char *woven, size_t count, size_t size, char *const stretches[STRANDS]) {
    move(stretches, count, size, (char *)woven, false);
}
