// JSON Lines, read straight into the row's type. All of a line is checked against RFC 8259, but only the members that
// the program uses are converted: a NULL type below means "check it and pass on".
#include "io/formats.h"
#include "runtime/json_string.h"
#include "runtime/scalar_text.h"
#include "runtime/scalars.h"

#include <string.h>

enum { DEPTH_MAX = 500, FIELDS_ON_STACK = 64, EXCERPT_BYTES = 40 };

// A line end follows the line, and stops every loop that looks for something else.
typedef struct Parser {
    Context *context;
    const Notation *notation;
    const Layout *layout; // Or NULL.
    const char *line, *at, *end;
    unsigned depth;
    bool malformed;   // The fault is in the syntax, not in a value.
    const char *path; // The member that holds the faulty value.
} Parser;

static bool read_value(Parser *parser, const Type *type, void *value);

static bool malformed(Parser *parser, const char *expected) {
    parser->malformed = true;
    if (parser->at >= parser->end)
        return context_fail_format(parser->context, "invalid JSON: the line ends where %s was expected", expected);
    return context_fail_format(parser->context, "invalid JSON at byte %td: expected %s", parser->at - parser->line + 1,
                               expected);
}

static void skip_spaces(Parser *parser) {
    while (parser->at < parser->end && (*parser->at == ' ' || *parser->at == '\t' || *parser->at == '\r')) parser->at++;
}

static bool accept_byte(Parser *parser, char byte) {
    if (*parser->at != byte) return false;
    parser->at++;
    return true;
}

static bool accept(Parser *parser, char punctuation) {
    skip_spaces(parser);
    return accept_byte(parser, punctuation);
}

static bool accept_word(Parser *parser, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0) return false;
    parser->at += length;
    return true;
}

static bool pass_digits(Parser *parser) {
    const char *start = parser->at;
    while (*parser->at >= '0' && *parser->at <= '9') parser->at++;
    return parser->at > start || malformed(parser, "a digit");
}

// number := ["-"] ("0" | digits) ["." digits] [("e" | "E") ["+" | "-"] digits]
static bool pass_number(Parser *parser) {
    if (!accept_byte(parser, '-') && (*parser->at < '0' || *parser->at > '9')) return malformed(parser, "a value");
    if (!accept_byte(parser, '0') && !pass_digits(parser)) return false;
    if (accept_byte(parser, '.') && !pass_digits(parser)) return false;
    if (!accept_byte(parser, 'e') && !accept_byte(parser, 'E')) return true;
    if (!accept_byte(parser, '+')) accept_byte(parser, '-');
    return pass_digits(parser);
}

static const char *missed_in_string(const Parser *parser) {
    if ((unsigned char)*parser->at < ' ') return parser->at == parser->end ? "a closing quote" : "an escape";
    return *parser->at == '\\' ? "a valid escape" : "UTF-8";
}

// After the opening quote. With `wanted`, the escapes are undone.
static bool read_string(Parser *parser, bool wanted, Text *text) {
    const char *start = parser->at;
    bool escaped = false;
    parser->at = json_string_end(start, &escaped);
    if (*parser->at != '"') return malformed(parser, missed_in_string(parser));
    *text = (Text){start, (size_t)(parser->at++ - start)};
    return !escaped || !wanted || json_unescape(parser->context, text);
}

static const char *expectation(const Type *type) {
    if (type->kind == TYPE_RECORD || type->kind == TYPE_MAP) return "an object";
    if (type->kind == TYPE_LIST || type->kind == TYPE_ARRAY) return "an array";
    if (type->kind == TYPE_BOOL) return "true or false";
    return type_is_number(type) ? "a number" : "a string";
}

static bool read_as_text(Parser *parser, Text *text) {
    const char *start = parser->at;
    if (!read_value(parser, NULL, NULL)) return false;
    *text = (Text){start, (size_t)(parser->at - start)};
    return true;
}

static bool mismatch(Parser *parser, const Type *type) {
    const char *start = parser->at;
    if (!read_value(parser, NULL, NULL)) return false;
    ptrdiff_t length = parser->at - start;
    return context_fail_format(parser->context, "expected %s, and found %.*s%s", expectation(type),
                               (int)(length < EXCERPT_BYTES ? length : EXCERPT_BYTES), start,
                               length > EXCERPT_BYTES ? "..." : "");
}

// A scalar of any kind converts as its text does, so "12" is a number and 12 is a text.
static bool read_scalar(Parser *parser, const Type *type, void *value) {
    Text text = {parser->at, 0};
    if (accept_byte(parser, '"'))
        return read_string(parser, type != NULL, &text) &&
               (!type || notation_parse(parser->notation, parser->context, type, text, value));
    if (!accept_word(parser, "true") && !accept_word(parser, "false") && !pass_number(parser)) return false;
    text.length = (size_t)(parser->at - text.bytes);
    return !type || value_parse(parser->context, type, text, value);
}

static bool within(Parser *parser, const char *name) {
    parser->path = parser->path ? arena_format(parser->context->arena, "%s.%s", name, parser->path) : name;
    return false;
}

// What an object is being read into.
typedef struct Target {
    const Type *type; // A record or a map, or NULL.
    void *value;
    const bool *used; // For each field of a record; NULL means all.
    bool *seen;
    uint32_t next; // Members tend to come in the fields' order.
} Target;

static bool read_field(Parser *parser, Target *target, Text key) {
    const Type *record = target->type;
    for (uint32_t tried = 0, i = target->next; tried < record->count; tried++, i++) {
        if (i >= record->count) i = 0;
        const Field *field = &record->fields[i];
        if (!text_is(key, field->name)) continue;
        target->next = i + 1;
        if (target->used && !target->used[i]) return read_value(parser, NULL, NULL);
        if (target->seen[i]) context_fail(parser->context, "the object has it twice");
        if (target->seen[i] || !read_value(parser, field->type, (char *)target->value + field->offset))
            return within(parser, field->name);
        target->seen[i] = true;
        return true;
    }
    if (parser->layout && parser->layout->settings->inferred)
        layout_warn_of_column(parser->layout, parser->context->arena, key);
    return read_value(parser, NULL, NULL);
}

static bool read_entry(Parser *parser, const Target *target, Text key) {
    const Type *type = target->type;
    Arena *arena = parser->context->arena;
    void *converted = arena_zeroed(arena, type->key->size);
    if (!value_parse(parser->context, type->key, key, converted)) return false;
    if (map_find(target->value, type, converted))
        return context_fail_format(parser->context, "the object has the key %s twice", text_excerpt(arena, key));
    return read_value(parser, type->element, map_place(arena, target->value, type, converted, false));
}

// members := [string ":" value {"," string ":" value}] "}"
static bool read_members(Parser *parser, Target *target) {
    if (accept(parser, '}')) return true;
    do {
        Text key;
        if (!accept(parser, '"')) return malformed(parser, "a key in double quotes");
        if (!read_string(parser, target->type != NULL, &key)) return false;
        if (!accept(parser, ':')) return malformed(parser, "a colon");
        bool good = !target->type                    ? read_value(parser, NULL, NULL)
                    : target->type->kind == TYPE_MAP ? read_entry(parser, target, key)
                                                     : read_field(parser, target, key);
        if (!good) return false;
    } while (accept(parser, ','));
    return accept(parser, '}') || malformed(parser, "a comma or a closing brace");
}

static bool read_record(Parser *parser, const Type *type, const bool *used, void *value) {
    bool few[FIELDS_ON_STACK] = {0};
    bool *seen = type->count <= FIELDS_ON_STACK ? few : ARENA_ARRAY(parser->context->arena, bool, type->count);
    if (!read_members(parser, &(Target){.type = type, .value = value, .used = used, .seen = seen})) return false;
    for (uint32_t i = 0; i < type->count; i++) {
        if (seen[i] || (used && !used[i]) || type->fields[i].type->kind == TYPE_OPTIONAL) continue;
        context_fail(parser->context, "the object has no such key");
        return within(parser, type->fields[i].name);
    }
    return true;
}

static bool read_object(Parser *parser, const Type *type, void *value) {
    if (type && type->kind == TYPE_RECORD) return read_record(parser, type, NULL, value);
    return read_members(parser, &(Target){.type = type, .value = value});
}

static bool read_item(Parser *parser, const Type *type, void *value, uint32_t index) {
    if (!type || (type->kind == TYPE_ARRAY && index >= type->count)) return read_value(parser, NULL, NULL);
    size_t size = type->element->size;
    if (type->kind == TYPE_ARRAY) return read_value(parser, type->element, (char *)value + index * size);
    List *list = value;
    if (index == list->capacity) list_reserve(parser->context->arena, list, type->element, index + 1);
    list->count++;
    return read_value(parser, type->element, memset((char *)list->items + index * size, 0, size));
}

// items := [value {"," value}] "]"
static bool read_array(Parser *parser, const Type *type, void *value) {
    uint32_t count = 0;
    if (!accept(parser, ']')) {
        do {
            if (!read_item(parser, type, value, count++)) return false;
        } while (accept(parser, ','));
        if (!accept(parser, ']')) return malformed(parser, "a comma or a closing bracket");
    }
    if (!type || type->kind == TYPE_LIST || count == type->count) return true;
    return context_fail_format(parser->context, "expected %u items, and found %u", type->count, count);
}

static bool read_nested(Parser *parser, const Type *type, void *value) {
    if (++parser->depth > DEPTH_MAX) return malformed(parser, "no more than 500 levels of nesting");
    bool good = *parser->at++ == '{' ? read_object(parser, type, value) : read_array(parser, type, value);
    parser->depth--;
    if (good && type && type->kind != TYPE_RECORD) value_share(type, value);
    return good;
}

static bool suits(const Type *type, char first) {
    if (first == '{') return type->kind == TYPE_RECORD || type->kind == TYPE_MAP;
    if (first == '[') return type->kind == TYPE_LIST || type->kind == TYPE_ARRAY;
    return first != 'n' && type_is_scalar(type);
}

static bool accept_null_text(Parser *parser) {
    const char *word = parser->notation->null_text, *start = parser->at;
    if (word && accept_byte(parser, '"') && accept_word(parser, word) && accept_byte(parser, '"')) return true;
    parser->at = start;
    return false;
}

// value := "null" | "{" members | "[" items | string | number | "true" | "false"
static bool read_value(Parser *parser, const Type *type, void *value) {
    skip_spaces(parser);
    char first = *parser->at;
    if (first == 'n' && (!type || type->kind == TYPE_OPTIONAL) && accept_word(parser, "null")) return true;
    if (type && type->kind == TYPE_OPTIONAL && accept_null_text(parser)) return true;
    for (; type && type->kind == TYPE_OPTIONAL; type = type->element) optional_set_present(type, value);
    if (type && type->kind == TYPE_TEXT && (first == '{' || first == '[')) return read_as_text(parser, value);
    if (type && !suits(type, first)) return mismatch(parser, type);
    return first == '{' || first == '[' ? read_nested(parser, type, value) : read_scalar(parser, type, value);
}

static Parser parser_of(const Notation *notation, const Layout *layout, Context *context, Text text) {
    return (Parser){context, notation, layout, .line = text.bytes, .at = text.bytes, .end = text.bytes + text.length};
}

static bool read_end(Parser *parser) {
    skip_spaces(parser);
    return parser->at == parser->end || malformed(parser, "the end of the line");
}

bool json_convert(const Layout *layout, Context *context, const Type *type, Text text, void *value) {
    Parser parser = parser_of(&layout->notation, layout, context, text);
    return read_value(&parser, type, value);
}

bool json_parse(const Notation *notation, Context *context, const Type *type, Text text, void *value) {
    char *line = memcpy(arena_allocate(context->arena, text.length + 1), text.length ? text.bytes : "", text.length);
    line[text.length] = '\n';
    Notation inner = {.date_order = notation->date_order};
    Parser parser = parser_of(&inner, NULL, context, (Text){line, text.length});
    return read_value(&parser, type, value) && read_end(&parser);
}

bool json_decode(const Layout *layout, Context *context, Text *rest, void *row) {
    Parser parser = parser_of(&layout->notation, layout, context, take_line(rest));
    if (!accept(&parser, '{'))
        return context_fail(context, "expected a JSON object; JSON Lines holds one whole object on each line");
    if (!read_record(&parser, layout->settings->row, layout->settings->used, row)) {
        if (parser.malformed || !parser.path) return false;
        return context_fail_format(context, "column \"%s\": %s", parser.path, context->reason);
    }
    return read_end(&parser);
}
