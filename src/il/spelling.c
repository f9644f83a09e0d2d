#include "il/spelling.h"

#include <string.h>
#include <utf8proc.h>

static const char *const keywords[] = {"append",  "array",  "as",       "break",     "continue", "else",    "emit",
                                       "fail",    "false",  "firing",   "for",       "if",       "in",      "inf",
                                       "inf_f32", "insert", "let",      "map",       "nan",      "nan_f32", "remove",
                                       "retract", "drop",   "truncate", "punctuate", "return",   "true",    "try",
                                       "weight",  "while",  "advance",  "reject",    "late",     "halt",    "warn"};

bool is_keyword(const char *word) {
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(keywords[i], word) == 0) return true;
    return false;
}

// Each byte of the first is written as a backslash and the matching letter of the second.
static const char escaped_bytes[] = "\n\t\r\\", escape_letters[] = "ntr\\";

// The length of the printable character at the start of the text, or zero.
static size_t printable_length(Text text) {
    utf8proc_int32_t character = 0;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, &character);
    return length > 0 && utf8proc_category(character) != UTF8PROC_CATEGORY_CC ? (size_t)length : 0;
}

void spell_quoted(Text text, char quote, Buffer *out) {
    buffer_append_byte(out, quote);
    for (size_t at = 0; at < text.length;) {
        char byte = text.bytes[at];
        const char *special = byte ? strchr(escaped_bytes, byte) : NULL;
        size_t length = printable_length((Text){text.bytes + at, text.length - at});
        if (special || byte == quote)
            buffer_format(out, "\\%c", special ? escape_letters[special - escaped_bytes] : quote);
        else if (length)
            buffer_append(out, (Text){text.bytes + at, length});
        else
            buffer_format(out, "\\x%02X", (unsigned char)byte);
        at += length ? length : 1;
    }
    buffer_append_byte(out, quote);
}

void spell_name(const char *name, bool reserved, Buffer *out) {
    bool plain = !reserved && name[0] && !is_digit(name[0]);
    for (const char *byte = name; plain && *byte; byte++) plain = is_name_byte(*byte);
    if (plain)
        buffer_append(out, text_of(name));
    else
        spell_quoted(text_of(name), '`', out);
}

static int hex_digit(Text text, size_t at) {
    if (at >= text.length) return -1;
    if (is_digit(text.bytes[at])) return text.bytes[at] - '0';
    int letter = text.bytes[at] | 0x20;
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

// The byte of the escape whose backslash is at `*at`, which moves to its last character; or -1.
static int read_escape(Text text, size_t *at) {
    if (++*at == text.length) return -1;
    char letter = text.bytes[*at];
    if (letter == '"' || letter == '`') return letter;
    const char *special = letter ? strchr(escape_letters, letter) : NULL;
    if (special) return escaped_bytes[special - escape_letters];
    int high = hex_digit(text, *at + 1), low = hex_digit(text, *at + 2);
    if (letter != 'x' || high < 0 || low < 0) return -1;
    *at += 2;
    return high * 16 + low;
}

bool unescape(Arena *arena, Text escaped, Text *text, size_t *fault) {
    char *bytes = arena_zeroed(arena, escaped.length + 1);
    *text = (Text){bytes, 0};
    for (size_t at = 0; at < escaped.length; at++) {
        *fault = at;
        int byte = escaped.bytes[at] == '\\' ? read_escape(escaped, &at) : (unsigned char)escaped.bytes[at];
        if (byte < 0) return false;
        bytes[text->length++] = (char)byte;
    }
    return true;
}

static const struct {
    const char *word;
    const Type *type;
} primitives[] = {{"bool", &type_bool}, {"i8", &type_i8},      {"i16", &type_i16}, {"i32", &type_i32},
                  {"i64", &type_i64},   {"u8", &type_u8},      {"u16", &type_u16}, {"u32", &type_u32},
                  {"u64", &type_u64},   {"f32", &type_f32},    {"f64", &type_f64}, {"time", &type_time},
                  {"text", &type_text}, {"bytes", &type_bytes}};

const Type *primitive_named(const char *word) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (strcmp(primitives[i].word, word) == 0) return primitives[i].type;
    return NULL;
}

const char *primitive_word(size_t index) { return index < COUNT_OF(primitives) ? primitives[index].word : NULL; }

bool is_type_keyword(const char *word) {
    return primitive_named(word) || is_keyword(word) || strcmp(word, "decimal") == 0 || strcmp(word, "fn") == 0;
}

static void spell_fields(const Type *type, TypeNamer namer, void *data, Buffer *out) {
    for (uint32_t i = 0; i < type->count; i++) {
        if (i) buffer_format(out, ", ");
        if (type->kind == TYPE_RECORD) {
            spell_name(type->fields[i].name, false, out);
            buffer_format(out, ": ");
        }
        spell_type(type->fields[i].type, namer, data, out);
    }
}

static void spell_between(const char *before, const Type *type, const char *after, TypeNamer namer, void *data,
                          Buffer *out) {
    buffer_append(out, text_of(before));
    spell_type(type, namer, data, out);
    buffer_append(out, text_of(after));
}

static const char *word_of(const Type *type) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (primitives[i].type == type) return primitives[i].word;
    return "nothing";
}

void spell_type(const Type *type, TypeNamer namer, void *data, Buffer *out) {
    const char *name = namer(type, data);
    if (name) {
        spell_name(name, is_type_keyword(name), out);
        return;
    }
    switch (type->kind) {
    case TYPE_DECIMAL: buffer_format(out, "decimal(%u, %u)", type->precision, type->scale); break;
    case TYPE_OPTIONAL: {
        // These two end in a type, which would take the question mark for itself.
        bool open = type->element->kind == TYPE_MAP || type->element->kind == TYPE_CLOSURE;
        spell_between(open ? "(" : "", type->element, open ? ")?" : "?", namer, data, out);
        break;
    }
    case TYPE_RECORD:
        buffer_format(out, "{");
        spell_fields(type, namer, data, out);
        buffer_format(out, "}");
        break;
    case TYPE_ARRAY:
        spell_between("[", type->element, "; ", namer, data, out);
        buffer_format(out, "%u]", type->count);
        break;
    case TYPE_LIST: spell_between("[", type->element, "]", namer, data, out); break;
    case TYPE_RING: spell_between("ring[", type->element, "]", namer, data, out); break;
    case TYPE_MAP:
        spell_between("map[", type->key, "]", namer, data, out);
        spell_type(type->element, namer, data, out);
        break;
    case TYPE_CLOSURE:
        buffer_format(out, "fn(");
        spell_fields(type, namer, data, out);
        buffer_format(out, ")");
        if (type->element != &type_void) spell_between(" -> ", type->element, "", namer, data, out);
        break;
    default: buffer_append(out, text_of(word_of(type))); break;
    }
}

static const char *own_name(const Type *type, void *data) {
    (void)data;
    return type->name;
}

void type_print(const Type *type, Buffer *out) { spell_type(type, own_name, NULL, out); }

const char *type_spelling(Arena *arena, const Type *type) {
    Buffer buffer = {0};
    type_print(type, &buffer);
    const char *spelling = arena_string(arena, buffer_text(&buffer));
    buffer_free(&buffer);
    return spelling;
}
