// A type says what a value is and how it lies in memory. Both engines and every format use this one layout, which is
// that of the matching C struct; nothing is aligned beyond 8 bytes. All zeros is a valid value of every type: zero,
// empty, absent, or a closure that fails when called.
//
// Types are made by il/types.h, which interns them: two are equal only if they are the same pointer.
#ifndef RUNTIME_TYPE_H
#define RUNTIME_TYPE_H

#include "support/text.h"

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_SIGNED,   // `size` of 1, 2, 4 or 8.
    TYPE_UNSIGNED, // Likewise.
    TYPE_FLOAT,    // `size` of 4 or 8.
    TYPE_DECIMAL,  // An Int128 in units of 10^-scale, with at most `precision` digits.
    TYPE_TIME,     // An int64_t of microseconds since 1970, UTC.
    TYPE_TEXT,     // A Text.
    TYPE_BYTES,    // A Text.
    TYPE_OPTIONAL, // struct { element value; bool present; }
    TYPE_RECORD,   // A struct of `count` fields. With none, it takes one byte.
    TYPE_ARRAY,    // `count` elements in place; at least one.
    TYPE_LIST,     // A List of `element`.
    TYPE_MAP,      // A Map from `key` to `element`.
    TYPE_CLOSURE,  // A Closure whose parameters are the `count` fields, and whose result is `element`.
    TYPE_RING,     // A Ring of `element`. Only operator templates' state has one; River cannot spell it.
} TypeKind;

typedef struct Type Type;

typedef struct Field {
    const char *name;
    const Type *type;
    uint32_t offset;
} Field;

struct Type {
    TypeKind kind;
    uint32_t size, alignment;
    bool flat;            // It points to nothing, so copying its bytes copies all of it.
    bool holds_container; // A list or map lies in its own bytes, as itself or in a field or array.
    uint8_t precision, scale;
    uint32_t count;
    const Field *fields;
    const Type *key, *element;
    const Type *entry; // Of a map: the record {hash: u64, key, value}.
    const char *name;  // Of a named record, which is a type of its own and may recur through a list, map or closure.
};

__extension__ typedef __int128 Int128 __attribute__((aligned(8)));

static inline bool type_is_integer(const Type *type) {
    return type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED;
}

static inline bool type_is_number(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_DECIMAL;
}

static inline bool type_is_textual(const Type *type) { return type->kind == TYPE_TEXT || type->kind == TYPE_BYTES; }

static inline bool type_is_scalar(const Type *type) { return type->kind > TYPE_VOID && type->kind <= TYPE_BYTES; }

#endif
