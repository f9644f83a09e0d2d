// Reads numbers, and values written out part by part.
#include "il/parser.h"

#include "il/spelling.h"
#include "runtime/number_text.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *word;
    const Type *type;
    float value;
} special_floats[] = {{"inf", &type_f64, INFINITY},
                      {"nan", &type_f64, NAN},
                      {"inf_f32", &type_f32, INFINITY},
                      {"nan_f32", &type_f32, NAN}};

static size_t find_special_float(const Token *token) {
    size_t index = 0;
    while (index < COUNT_OF(special_floats) && !token_spells(token, special_floats[index].word)) index++;
    return index;
}

bool parser_sees_number(const Parser *parser) {
    const Token *token = token_ahead(parser, parser_sees(parser, "-"));
    return token->kind == TOKEN_NUMBER || find_special_float(token) < COUNT_OF(special_floats);
}

static const Type *parse_suffix(Parser *parser, const Token *number) {
    if (!number->suffix[0]) return strpbrk(number->text.bytes, ".eE") ? &type_f64 : &type_i64;
    if (strcmp(number->suffix, "decimal") == 0) return parse_decimal_type(parser);
    const Type *type = primitive_named(number->suffix);
    if (type && (type_is_number(type) || type == &type_time)) return type;
    parser_fault(parser, number->span, "\"%s\" is no type of number", number->suffix);
    return NULL;
}

// Reads digits in units of 10^-scale. False if that would lose any, or pass every type's range.
static bool read_scaled(Text digits, uint32_t scale, Int128 *value) {
    const char *point = strchr(digits.bytes, '.');
    size_t places = point ? strlen(point + 1) : 0;
    if (places > scale || strpbrk(digits.bytes, "eE")) return false;
    *value = 0;
    for (size_t i = 0; i < digits.length + scale - places; i++) {
        int digit = i < digits.length ? digits.bytes[i] - '0' : 0;
        if (digits.bytes + i == point) continue;
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, digit, value)) return false;
    }
    return true;
}

static const Expression *make_number(Builder *builder, const Type *type, Text digits, bool negative) {
    if (type->kind == TYPE_FLOAT) {
        double wide = 0;
        float narrow = 0;
        if (type == &type_f32 ? !read_f32_fully(digits, &narrow) : !read_f64_fully(digits, &wide)) return NULL;
        if (type == &type_f32) wide = narrow;
        return build_float(builder, type, negative ? -wide : wide);
    }
    Int128 value = 0;
    if (!read_scaled(digits, type->scale, &value)) return NULL;
    if (negative) value = -value;
    return type_holds_integer(type, value) ? build_integer(builder, type, value) : NULL;
}

// number := ["-"] (digits [suffix] | "inf" | "nan" | "inf_f32" | "nan_f32")
const Expression *parse_number(Parser *parser) {
    const Token *first = parser->cursor.at;
    bool negative = parser_accept(parser, "-");
    const Token *number = parser->cursor.at++;
    size_t special = find_special_float(number);
    if (special < COUNT_OF(special_floats))
        return build_float(parser_builder(parser, first), special_floats[special].type,
                           copysign(special_floats[special].value, negative ? -1 : 1));
    const Type *type = parse_suffix(parser, number);
    if (!type) return NULL;
    const Expression *literal = make_number(parser_builder(parser, first), type, number->text, negative);
    if (!literal)
        parser_fault(parser, parser->builder.span, "%s%s does not fit %s", negative ? "-" : "", number->text.bytes,
                     type_spelling(parser->arena, type));
    return literal;
}

static const Expression *compose(Parser *parser, const Token *first, const Type *type, ExpressionList parts) {
    if (!parser_check_type(parser, type, parser_span_from(parser, first))) return NULL;
    bool sound = true;
    for (uint32_t i = 0; i < parts.count; i++) {
        const char *what = type->kind == TYPE_RECORD ? "this field" : "like the first, this";
        sound &= parser_require(parser, parts.items[i], compose_operand_type(type, i), what) != NULL;
    }
    return sound ? build_compose(parser_builder(parser, first), type, parts.items, parts.count) : NULL;
}

static bool has_fields_of(Parser *parser, const Token *name, const Type *type, FieldList fields) {
    bool same = type->kind == TYPE_RECORD && type->count == fields.count;
    for (uint32_t i = 0; same && i < fields.count; i++) same = strcmp(type->fields[i].name, fields.items[i].name) == 0;
    if (same) return true;
    if (type->kind != TYPE_RECORD) {
        parser_fault(parser, name->span, "\"%s\" is no record", name->text.bytes);
        return false;
    }
    parser_fault(parser, name->span, "a \"%s\" needs each of its fields, in order", name->text.bytes);
    const Type *shape = type_record(parser->program->types, type->fields, type->count);
    diagnose_hint(parser->diagnostics, "they are %s", type_spelling(parser->arena, shape));
    return false;
}

// record := [name] "{" { name ":" expression } "}"
static const Expression *parse_record(Parser *parser) {
    const Token *first = parser->cursor.at;
    const Type *declared = token_is_name(first) ? parse_plain_type(parser) : NULL;
    FieldList fields = {0};
    ExpressionList values = {0};
    bool sound = parser_expect(parser, "{") && (declared || !token_is_name(first));
    for (bool start = true; parser_next_item(parser, &start, "}");) {
        const Token *name = parser_take_name(parser, "a field's name");
        if (!name) break;
        sound &= parser_field_is_new(parser, fields, name);
        parser_expect(parser, ":");
        const Expression *value = parser_require_value(parser, parse_expression(parser));
        sound &= value != NULL;
        VECTOR_PUSH(parser->arena, &fields, (Field){.name = name->text.bytes, .type = value ? value->type : NULL});
        VECTOR_PUSH(parser->arena, &values, value);
    }
    if (!sound || parser->cursor.lost || (declared && !has_fields_of(parser, first, declared, fields))) return NULL;
    return compose(parser, first, declared ? declared : type_record(parser->program->types, fields.items, fields.count),
                   values);
}

// After "map": "{" { expression ":" expression } "}"
static bool parse_entries(Parser *parser, ExpressionList *parts) {
    bool sound = parser_expect(parser, "{");
    for (bool first = true; parser_next_item(parser, &first, "}");) {
        const Expression *key = parser_require_value(parser, parse_expression(parser));
        parser_expect(parser, ":");
        const Expression *value = parser_require_value(parser, parse_expression(parser));
        sound &= key && value;
        VECTOR_PUSH(parser->arena, parts, key);
        VECTOR_PUSH(parser->arena, parts, value);
    }
    return sound && !parser->cursor.lost;
}

// compound := record | ["array"] "[" { expression } "]" | "map" entries
const Expression *parse_compound(Parser *parser) {
    const Token *first = parser->cursor.at;
    Types *types = parser->program->types;
    bool map = parser_accept(parser, "map"), array = !map && parser_accept(parser, "array");
    if (!map && !array && !parser_sees(parser, "[")) return parse_record(parser);
    ExpressionList parts = {0};
    if (map ? !parse_entries(parser, &parts) : !parser_expect(parser, "[") || !parse_expressions(parser, "]", &parts))
        return NULL;
    if (parts.count == 0) {
        parser_fault(parser, parser_span_from(parser, first), "with no items, this has no type");
        diagnose_hint(parser->diagnostics, "write zero(%s) for an empty one", map ? "map[K]V" : "[T]");
        return NULL;
    }
    const Type *item = parts.items[0]->type;
    if (map) return compose(parser, first, type_map(types, item, parts.items[1]->type), parts);
    return compose(parser, first, array ? type_array(types, item, parts.count) : type_list(types, item), parts);
}
