// What every unit test needs: cmocka, after the headers that it assumes, and a seeded generator.
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline uint64_t random_next(uint64_t *seed) {
    uint64_t halves[2];
    for (int i = 0; i < 2; i++) {
        *seed = *seed * 6364136223846793005U + 1442695040888963407U;
        halves[i] = *seed >> 32;
    }
    return halves[0] << 32 | halves[1];
}

static inline uint32_t random_below(uint64_t *seed, uint32_t limit) { return (uint32_t)(random_next(seed) % limit); }

#endif
