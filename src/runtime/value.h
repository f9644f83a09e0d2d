// What can be done to a value of any type, given its type and its address.
#ifndef RUNTIME_VALUE_H
#define RUNTIME_VALUE_H

#include "runtime/type.h"
#include "support/arena.h"

typedef void (*Code)(void);

// A function with its leading arguments bound.
typedef struct Closure {
    union {
        Code code;            // In the native engine.
        const void *function; // In the reference engine.
    };
    const Type *environment_type; // A record of the bound arguments. NULL if the closure was never set.
    void *environment;
} Closure;

// Copies all that the value points to into `arena`, and points it there. Its containers become owned.
void value_relocate(Arena *arena, const Type *type, void *value);
// Marks the containers in the value's own bytes as shared (see containers.h).
void value_share(const Type *type, void *value);

// The one total order behind keys, sorting, `min` and `max`: negative, zero or positive. NaN is above every number
// and equal to itself; the two zeros are equal; absent is below present; records, arrays and lists compare item by
// item. Maps have no order and only compare as equal (the same entries) or not. Closures cannot be compared.
int value_compare(const Type *type, const void *left, const void *right);
// Equal for values that compare equal. It builds on the pieces below, so generated code arrives at the same hash:
// an integer, time or bool is hash_word of it as an int64_t; a record folds hash_join over its fields, from 0.
uint64_t value_hash(const Type *type, const void *value);

ALWAYS_INLINE bool float_less(double left, double right) {
    return left < right || (__builtin_isnan(right) && !__builtin_isnan(left));
}

ALWAYS_INLINE uint64_t load_word(const char *bytes) {
    uint64_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

// Of padded text of 1 to 8 bytes: those bytes, at the top of a word.
ALWAYS_INLINE uint64_t short_text_word(Text text) { return load_word(text.bytes) << (64 - 8 * text.length); }

ALWAYS_INLINE bool padded_text_equal(Text left, Text right) {
    if (left.length != right.length) return false;
    if (left.length - 1 < 8) return short_text_word(left) == short_text_word(right);
    size_t tail = left.length - 8;
    if (tail > 8) return text_equal(left, right);
    return ((load_word(left.bytes) ^ load_word(right.bytes)) |
            (load_word(left.bytes + tail) ^ load_word(right.bytes + tail))) == 0;
}

// Short texts compare as numbers, with their first byte at the top and zeros after their last.
ALWAYS_INLINE bool padded_text_less(Text left, Text right) {
    if (left.length - 1 >= 8 || right.length - 1 >= 8) return text_compare(left, right) < 0;
    uint64_t first = __builtin_bswap64(short_text_word(left)) << (64 - 8 * left.length);
    uint64_t second = __builtin_bswap64(short_text_word(right)) << (64 - 8 * right.length);
    return first != second ? first < second : left.length < right.length;
}

ALWAYS_INLINE uint64_t hash_word(uint64_t word) {
    word = (word ^ word >> 32) * 0x9E3779B97F4A7C15U;
    word = (word ^ word >> 29) * 0xBF58476D1CE4E5B9U;
    return word ^ word >> 32;
}

ALWAYS_INLINE uint64_t hash_join(uint64_t so_far, uint64_t next) { return so_far * 0x100000001B3U + next; }

uint64_t hash_bytes(Text text);

// Different texts of one length, up to this, differ in the low 63 bits of their hashes, which is what a map keeps.
#define HASHED_TEXT_MAX 7

ALWAYS_INLINE uint64_t hash_text(Text text) {
    if (text.length - 1 >= 8) return hash_bytes(text);
    uint64_t word = short_text_word(text);
    if (text.length > HASHED_TEXT_MAX) return hash_word(word);
    // As hash_word, but each step maps the even words one to one. One more mixed bit fills the top.
    const uint64_t even = ~(uint64_t)1;
    word += 2 * text.length;
    word = (word ^ (word >> 32 & even)) * 0x9E3779B97F4A7C15U;
    word = (word ^ (word >> 29 & even)) * 0xBF58476D1CE4E5B9U;
    return (word ^ (word >> 32 & even)) >> 1 | word >> 31 << 63;
}

// Of padded texts whose hashes agree in those bits. A short one's bytes, which may be far away, need not be read.
ALWAYS_INLINE bool hashed_text_equal(Text left, Text right) {
    return left.length == right.length && (right.length <= HASHED_TEXT_MAX || padded_text_equal(left, right));
}

// Which of `count` partitions takes a key. Maps index by the low bits, so this uses the high ones.
ALWAYS_INLINE uint32_t hash_partition(uint64_t hash, uint32_t count) { return (uint32_t)((hash >> 32) * count >> 32); }

#endif
