// Makes River's types (runtime/type.h), laid out and interned. Primitive types are constants; the others live as long
// as their table's arena.
#ifndef IL_TYPES_H
#define IL_TYPES_H

#include "runtime/type.h"
#include "support/buffer.h"
#include "support/vector.h"

// No type may take more bytes in place. Parsers check an array's size against it before they make the array.
#define TYPE_BYTES_MAX (1U << 24)
#define DECIMAL_DIGITS_MAX 38

extern const Type type_void, type_bool, type_i8, type_i16, type_i32, type_i64, type_u8, type_u16, type_u32, type_u64,
    type_f32, type_f64, type_time, type_text, type_bytes;

// Start with {.arena = arena}.
typedef struct Types {
    Arena *arena;
    VECTOR(const Type *) all; // In order of making.
} Types;

typedef VECTOR(Field) FieldList;

const Type *type_decimal(Types *types, uint8_t precision, uint8_t scale);
const Type *type_optional(Types *types, const Type *element);
const Type *type_array(Types *types, const Type *element, uint32_t count);
const Type *type_list(Types *types, const Type *element);
const Type *type_ring(Types *types, const Type *element);
const Type *type_map(Types *types, const Type *key, const Type *value);
// Copies the fields and ignores their offsets.
const Type *type_record(Types *types, const Field *fields, uint32_t count);
// Only the types of the parameters matter.
const Type *type_closure(Types *types, const Field *parameters, uint32_t count, const Type *result);

// A named record is made in two steps, so that its fields can mention it inside a list, map or closure.
Type *type_declare_named(Types *types, const char *name);
void type_define_named(Types *types, Type *named, const Field *fields, uint32_t count);
// False while the type holds an undefined named record in place, and for ever if a record holds itself so.
static inline bool type_is_laid_out(const Type *type) { return type->alignment != 0; }

// The types that a type is made of: its fields or parameters, its key, then its element or result.
uint32_t type_part_count(const Type *type);
const Type *type_part(const Type *type, uint32_t index);
// The field's index, or -1.
int32_t type_find_field(const Type *record, const char *name);
// Whether value_compare can tell equal from unequal (no closures), and whether it gives an order (no maps either).
bool type_has_equality(const Type *type);
bool type_has_order(const Type *type);
// Whether nothing can tell equal values apart, as it can the two zeros, or maps with their keys in different orders.
bool type_equality_is_identity(const Type *type);
// Why the type is too large or too deeply nested to work with, or NULL. It does not look inside named records.
const char *type_obstacle(const Type *type);
// Whether a literal of a bool, integer, time or (unscaled) decimal type can be this number.
bool type_holds_integer(const Type *type, Int128 value);

// As River spells it.
void type_print(const Type *type, Buffer *out);
const char *type_spelling(Arena *arena, const Type *type);

#endif
