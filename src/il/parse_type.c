// Reads types. An alias is read when it is first needed, so declarations may come in any order.
#include "il/parser.h"

#include "il/spelling.h"

const Type *parser_check_type(Parser *parser, const Type *type, Span span) {
    const char *obstacle = type ? type_obstacle(type) : NULL;
    if (obstacle) parser_fault(parser, span, "%s", obstacle);
    return obstacle ? NULL : type;
}

bool parser_field_is_new(Parser *parser, FieldList fields, const Token *name) {
    FOR_EACH(field, fields) {
        if (!text_is(name->text, field->name)) continue;
        parser_fault(parser, name->span, "\"%s\" is listed twice", field->name);
        return false;
    }
    return true;
}

// fields := { name ":" type }
bool parse_fields(Parser *parser, const char *closer, FieldList *fields) {
    bool sound = true, parameters = closer[0] == ')';
    for (bool first = true; parser_next_item(parser, &first, closer);) {
        const Token *name = parameters ? parser_take_own_name(parser, "a parameter's name")
                                       : parser_take_name(parser, "a field's name");
        if (!name) break;
        sound &= parser_field_is_new(parser, *fields, name);
        parser_expect(parser, ":");
        const Type *type = parse_type(parser);
        sound &= type != NULL;
        VECTOR_PUSH(parser->arena, fields, (Field){.name = name->text.bytes, .type = type});
    }
    return sound && !parser->cursor.lost;
}

// After "decimal": "(" precision "," scale ")"
const Type *parse_decimal_type(Parser *parser) {
    uint32_t faults = parser->diagnostics->error_count;
    parser_expect(parser, "(");
    int64_t precision = parser_take_count(parser, 1, DECIMAL_DIGITS_MAX, "the precision");
    parser_expect(parser, ",");
    bool sound = faults == parser->diagnostics->error_count;
    int64_t scale = parser_take_count(parser, 0, sound ? precision : INT64_MAX, "the scale");
    if (!parser_expect(parser, ")") || faults != parser->diagnostics->error_count) return NULL;
    return type_decimal(parser->program->types, (uint8_t)precision, (uint8_t)scale);
}

// After "[": type [";" count] "]"
static const Type *parse_sequence_type(Parser *parser) {
    const Type *element = parse_type(parser);
    int64_t count = parser_accept(parser, ";") ? parser_take_count(parser, 1, TYPE_BYTES_MAX, "an array's length") : 0;
    if (!parser_expect(parser, "]") || !element) return NULL;
    return count ? type_array(parser->program->types, element, (uint32_t)count)
                 : type_list(parser->program->types, element);
}

// After "map": "[" type "]" type
static const Type *parse_map_type(Parser *parser) {
    parser_expect(parser, "[");
    const Type *key = parse_type(parser);
    parser_expect(parser, "]");
    const Type *value = parse_type(parser);
    return key && value ? type_map(parser->program->types, key, value) : NULL;
}

// After "fn": "(" { type } ")" ["->" type]
static const Type *parse_closure_type(Parser *parser) {
    FieldList parameters = {0};
    bool sound = parser_expect(parser, "(");
    for (bool first = true; parser_next_item(parser, &first, ")");) {
        const Type *type = parse_type(parser);
        sound &= type != NULL;
        VECTOR_PUSH(parser->arena, &parameters, (Field){.type = type});
    }
    const Type *result = parser_accept(parser, "->") ? parse_type(parser) : &type_void;
    return sound && result ? type_closure(parser->program->types, parameters.items, parameters.count, result) : NULL;
}

// After "type" name: "=" type ";"
const Type *parser_declared_type(Parser *parser, Declaration *declaration) {
    if (declaration->record || declaration->resolved) return declaration->faulty ? NULL : declaration->type;
    if (declaration->resolving) {
        parser_fault(parser, parser->cursor.at[-1].span, "the alias \"%s\" is defined by itself",
                     declaration->name->text.bytes);
        diagnose_hint(parser->diagnostics, "only a type declared with \"record\" may be recursive");
        return NULL;
    }
    Cursor use = parser->cursor;
    parser->cursor = declaration->cursor;
    declaration->resolving = true;
    parser_expect(parser, "=");
    declaration->type = parse_type(parser);
    parser_expect(parser, ";");
    declaration->resolved = true;
    parser->cursor = use;
    return declaration->type;
}

static const Type *parse_type_name(Parser *parser) {
    const Token *name = parser_take_name(parser, "a type");
    if (!name) return NULL;
    const Type *primitive = name->kind == TOKEN_WORD ? primitive_named(name->text.bytes) : NULL;
    if (primitive) return primitive;
    const TableEntry *declared = table_find(&parser->types, name->text.bytes);
    if (declared) return parser_declared_type(parser, declared->value);
    parser_fault(parser, name->span, "unknown type \"%s\"", name->text.bytes);
    Suggestion suggestion = {.wanted = name->text.bytes};
    FOR_EACH(entry, parser->types.entries) suggestion_offer(&suggestion, (*entry)->key.bytes);
    for (size_t i = 0; primitive_word(i); i++) suggestion_offer(&suggestion, primitive_word(i));
    diagnose_suggestion(parser->diagnostics, &suggestion);
    return NULL;
}

static const Type *parse_type_form(Parser *parser) {
    if (parser_accept(parser, "[")) return parse_sequence_type(parser);
    if (parser_accept(parser, "map")) return parse_map_type(parser);
    if (parser_accept(parser, "fn")) return parse_closure_type(parser);
    if (parser_accept(parser, "decimal")) return parse_decimal_type(parser);
    if (parser_accept(parser, "{")) {
        FieldList fields = {0};
        return parse_fields(parser, "}", &fields) ? type_record(parser->program->types, fields.items, fields.count)
                                                  : NULL;
    }
    if (!parser_accept(parser, "(")) return parse_type_name(parser);
    const Type *type = parse_type(parser);
    return parser_expect(parser, ")") ? type : NULL;
}

const Type *parse_plain_type(Parser *parser) {
    const Token *first = parser->cursor.at;
    if (!parser_descend(parser)) return NULL;
    const Type *type = parse_type_form(parser);
    parser->depth--;
    return parser_check_type(parser, type, parser_span_from(parser, first));
}

// type := plain_type "?"*
const Type *parse_type(Parser *parser) {
    const Token *first = parser->cursor.at;
    const Type *type = parse_plain_type(parser);
    while (parser_accept(parser, "?"))
        if (type)
            type =
                parser_check_type(parser, type_optional(parser->program->types, type), parser_span_from(parser, first));
    return type;
}
