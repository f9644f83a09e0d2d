// SQL's types, as River's.
#include "frontend/sql/scalar_parts.h"

typedef struct PlainType {
    const char *spelling, *words;
    const Type *type;
} PlainType;

static const PlainType plain_types[] = {
    {"BOOLEAN", "boolean|bool", &type_bool},
    {"TINYINT", "tinyint|int1|byte", &type_i8},
    {"SMALLINT", "smallint|int2|int16", &type_i16},
    {"INTEGER", "integer|int|int4|int32", &type_i32},
    {"BIGINT", "bigint|int8|int64|long", &type_i64},
    {"UTINYINT", "utinyint", &type_u8},
    {"USMALLINT", "usmallint", &type_u16},
    {"UINTEGER", "uinteger", &type_u32},
    {"UBIGINT", "ubigint", &type_u64},
    {"REAL", "real|float4", &type_f32},
    {"DOUBLE", "double|double precision|float|float8", &type_f64},
    {"TEXT", "text|varchar|string|char|character|character varying", &type_text},
    {"BLOB", "blob|bytea|bytes|varbinary", &type_bytes},
    {"TIMESTAMP", "timestamp|datetime|timestamptz|timestamp_ltz|timestamp with time zone|timestamp without time zone",
     &type_time},
};

const Type *with_null(Types *types, const Type *type) {
    return !type || type->kind == TYPE_OPTIONAL ? type : type_optional(types, type);
}

const Type *null_type(Types *types) { return type_record(types, NULL, 0); }

static const Type *named_record(Types *types, const char *name, const Field *fields, uint32_t count) {
    FOR_EACH(type, types->all) {
        if ((*type)->name && is_named((*type)->name, name)) return *type;
    }
    Type *type = type_declare_named(types, name);
    type_define_named(types, type, fields, count);
    return type;
}

const Type *scalar_date_type(Types *types) {
    return named_record(types, "Date", &(Field){"midnight", &type_i64, 0}, 1);
}

const Type *scalar_interval_type(Types *types) {
    static const Field fields[] = {{"total", &type_i64, 0}, {"months", &type_i64, 0}, {"days", &type_i64, 0}};
    return named_record(types, "Interval", fields, COUNT_OF(fields));
}

bool is_date(const Type *type) { return type->name && is_named(type->name, "Date"); }

bool is_interval(const Type *type) { return type->name && is_named(type->name, "Interval"); }

static const Type *decimal_type(Scalars *scalars, const TypeName *name) {
    const uint32_t *sizes = name->sizes.items;
    uint32_t count = name->sizes.count, precision = count ? sizes[0] : 18,
             scale = count == 0  ? 3
                     : count > 1 ? sizes[1]
                                 : 0;
    if (count <= 2 && precision >= 1 && precision <= DECIMAL_DIGITS_MAX && scale <= precision)
        return type_decimal(types_of(scalars), (uint8_t)precision, (uint8_t)scale);
    diagnose_error(scalars->diagnostics, name->span, "a DECIMAL has from 1 to 38 digits, and no more after the point");
    return NULL;
}

static const Type *row_type(Scalars *scalars, const TypeName *name) {
    FieldList fields = {0};
    FOR_EACH(member, name->members) {
        FOR_EACH(field, fields) {
            if (!text_equal_folded(text_of(field->name), text_of(member->name.text))) continue;
            diagnose_error(scalars->diagnostics, member->name.span, "there is a field \"%s\" already", field->name);
            return NULL;
        }
        const Type *type = scalar_type(scalars, member->type, false);
        if (!type) return NULL;
        VECTOR_PUSH(arena_of(scalars), &fields, (Field){member->name.text, type, 0});
    }
    return type_record(types_of(scalars), fields.items, fields.count);
}

static void report_unknown(Scalars *scalars, const TypeName *name) {
    if (is_among(name->word,
                 "time|timetz|time with time zone|time without time zone|json|jsonb|uuid|bit|inet|variant")) {
        diagnose_error(scalars->diagnostics, name->span, "the type %s is not supported", name->word);
        diagnose_hint(scalars->diagnostics, "%s", name->word[0] == 'j' ? "declare a ROW or an array" : "use TEXT");
        return;
    }
    Suggestion suggestion = {.wanted = name->word};
    static const char *const others[] = {"DECIMAL", "DATE", "INTERVAL", "VARCHAR", "FLOAT", "STRING"};
    for (size_t i = 0; i < COUNT_OF(plain_types); i++) suggestion_offer(&suggestion, plain_types[i].spelling);
    for (size_t i = 0; i < COUNT_OF(others); i++) suggestion_offer(&suggestion, others[i]);
    diagnose_error(scalars->diagnostics, name->span, "unknown type \"%s\"", name->word);
    diagnose_suggestion(scalars->diagnostics, &suggestion);
}

static const Type *unsized_type(Scalars *scalars, const TypeName *name) {
    Types *types = types_of(scalars);
    for (size_t i = 0; i < COUNT_OF(plain_types); i++)
        if (is_among(name->word, plain_types[i].words)) return plain_types[i].type;
    if (is_named(name->word, "date")) return scalar_date_type(types);
    if (is_named(name->word, "interval")) return scalar_interval_type(types);
    if (is_named(name->word, "hugeint")) return type_decimal(types, DECIMAL_DIGITS_MAX, 0);
    if (is_named(name->word, "row")) return row_type(scalars, name);
    if (is_named(name->word, "array")) {
        const Type *item = scalar_type(scalars, name->members.items[0].type, false);
        return item ? type_list(types, item) : NULL;
    }
    report_unknown(scalars, name);
    return NULL;
}

const Type *scalar_type(Scalars *scalars, const TypeName *name, bool not_null) {
    bool decimal = is_among(name->word, "decimal|numeric|dec");
    const Type *type = decimal ? decimal_type(scalars, name) : unsized_type(scalars, name);
    if (!type) return NULL;
    // As in DuckDB, a text's length and a time's precision are only advice.
    bool sized = decimal || type_is_textual(type) || type == &type_time || is_named(name->word, "float");
    const char *obstacle = name->sizes.count && !sized ? "this type takes no size" : type_obstacle(type);
    if (!obstacle) return not_null ? type : with_null(types_of(scalars), type);
    diagnose_error(scalars->diagnostics, name->span, "%s", obstacle);
    return NULL;
}

static void spell_field_name(const char *name, Buffer *out) {
    bool plain = sql_name_is_plain(name);
    if (!plain) buffer_append_byte(out, '"');
    for (const char *at = name; *at; at++) buffer_format(out, *at == '"' ? "\"%c" : "%c", *at);
    if (!plain) buffer_append_byte(out, '"');
}

static void append_spelling(const Type *type, Buffer *out) {
    type = without_null(type);
    for (size_t i = 0; i < COUNT_OF(plain_types); i++)
        if (plain_types[i].type == type) buffer_format(out, "%s", plain_types[i].spelling);
    if (type->kind == TYPE_DECIMAL) buffer_format(out, "DECIMAL(%d, %d)", type->precision, type->scale);
    if (type->name || is_null_type(type))
        buffer_format(out, "%s", is_date(type) ? "DATE" : is_interval(type) ? "INTERVAL" : "NULL");
    if (type->kind == TYPE_LIST) {
        append_spelling(type->element, out);
        buffer_format(out, "[]");
    }
    if (!is_row(type)) return;
    for (uint32_t i = 0; i < type->count; i++) {
        buffer_format(out, i ? ", " : "ROW(");
        spell_field_name(type->fields[i].name, out);
        buffer_append_byte(out, ' ');
        append_spelling(type->fields[i].type, out);
    }
    buffer_append_byte(out, ')');
}

const char *scalar_type_spelling(Arena *arena, const Type *type) {
    Buffer out = {0};
    append_spelling(type, &out);
    const char *spelling = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return spelling;
}

const Type *decimal_within(Types *types, int whole_digits, int scale) {
    int digits = whole_digits + scale;
    return type_decimal(types,
                        (uint8_t)(digits > DECIMAL_DIGITS_MAX ? DECIMAL_DIGITS_MAX
                                  : digits < 1                ? 1
                                                              : digits),
                        (uint8_t)scale);
}

const Type *decimal_holding(Types *types, const Type *type) {
    if (type->kind == TYPE_DECIMAL) return type;
    return decimal_within(types,
                          type->size == 1     ? 3
                          : type->size == 2   ? 5
                          : type->size == 4   ? 10
                          : type == &type_i64 ? 19
                                              : 20,
                          0);
}

static const Type *common_number(Types *types, const Type *left, const Type *right) {
    if (left->kind == TYPE_FLOAT || right->kind == TYPE_FLOAT) return &type_f64;
    if (type_is_integer(left) && type_is_integer(right)) {
        if (left->kind == right->kind) return left->size > right->size ? left : right;
        if (left != &type_u64 && right != &type_u64) return &type_i64;
    }
    left = decimal_holding(types, left), right = decimal_holding(types, right);
    int left_whole = left->precision - left->scale, right_whole = right->precision - right->scale;
    return decimal_within(types, left_whole > right_whole ? left_whole : right_whole,
                          left->scale > right->scale ? left->scale : right->scale);
}

// Rows meet field by field in order, under the left one's names.
static const Type *common_row(Types *types, const Type *left, const Type *right) {
    Field *fields = arena_copy(types->arena, left->fields, left->count * sizeof *fields);
    for (uint32_t i = 0; i < left->count; i++) {
        fields[i].type = scalar_common_type(types, fields[i].type, right->fields[i].type);
        if (!fields[i].type) return NULL;
    }
    return type_record(types, fields, left->count);
}

const Type *scalar_common_type(Types *types, const Type *left, const Type *right) {
    if (!left || !right) return NULL;
    if (left->kind == TYPE_OPTIONAL || right->kind == TYPE_OPTIONAL)
        return with_null(types, scalar_common_type(types, without_null(left), without_null(right)));
    if (left == right || is_null_type(right)) return left;
    if (is_null_type(left)) return right;
    if (type_is_number(left) && type_is_number(right)) return common_number(types, left, right);
    if ((is_date(left) && right == &type_time) || (left == &type_time && is_date(right))) return &type_time;
    if (is_row(left) && is_row(right) && left->count == right->count) return common_row(types, left, right);
    if (left->kind != TYPE_LIST || right->kind != TYPE_LIST) return NULL;
    const Type *item = scalar_common_type(types, left->element, right->element);
    return item ? type_list(types, item) : NULL;
}

const Type *type_with_texts(Types *types, const Type *type, bool times) {
    if (type->name || is_null_type(type) || (times && type == &type_time)) return &type_text;
    if (type->kind == TYPE_OPTIONAL) return type_optional(types, type_with_texts(types, type->element, times));
    if (type->kind == TYPE_LIST) return type_list(types, type_with_texts(types, type->element, times));
    if (!is_row(type)) return type;
    Field *fields = arena_copy(types->arena, type->fields, type->count * sizeof *fields);
    for (uint32_t i = 0; i < type->count; i++) fields[i].type = type_with_texts(types, fields[i].type, times);
    return type_record(types, fields, type->count);
}

const Type *scalar_stored_type(Types *types, const Type *type) {
    return type ? type_with_texts(types, type, false) : NULL;
}
