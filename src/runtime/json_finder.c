#include "runtime/json_finder.h"

#include "runtime/json_string.h"
#include "runtime/text_vectors.h"
#include "runtime/turn.h"

#include <string.h>

// The window and its bounds stay in the first cache. Deeper rows are left to `decode`.
enum { WINDOW_BYTES = 16 << 10, WINDOW_BOUNDS = 16 << 10, DEPTH_MAX = 64, FRUITLESS_PATTERNS_MAX = 4 };

typedef enum Found { FOUND_NOTHING, FOUND_VALUE, FOUND_OBJECT, FOUND_NULL } Found;

// ---- Checking values. Each function gives the end of what it passes, or NULL.

ALWAYS_INLINE const char *pass_spaces(const char *at) {
    while (UNLIKELY((unsigned char)*at <= ' ') && (*at == ' ' || *at == '\t' || *at == '\r')) at++;
    return at;
}

ALWAYS_INLINE const char *pass_digits(const char *at) {
    const char *start = at;
    while (*at >= '0' && *at <= '9') at++;
    return at > start ? at : NULL;
}

static const char *pass_number(const char *at) {
    at += *at == '-';
    at = *at == '0' ? at + 1 : pass_digits(at);
    if (at && *at == '.') at = pass_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E')) at = pass_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

ALWAYS_INLINE const char *pass_string(const char *at, bool *escaped) {
    const char *stop = at + 1 + __builtin_ctz(sixteen_bits(sixteen_json_stops(sixteen_load(at + 1))) | 1U << 16);
    if (*stop != '"') stop = json_string_end(stop, escaped);
    return *stop == '"' ? stop + 1 : NULL;
}

ALWAYS_INLINE const char *pass_word(const char *at, const char *word) {
    return memcmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

// key := string ":"
ALWAYS_INLINE const char *pass_key(const char *at, Text *key, bool *escaped) {
    const char *end = *at == '"' ? pass_string(at, escaped) : NULL;
    if (!end) return NULL;
    *key = (Text){at + 1, (size_t)(end - at) - 2};
    end = pass_spaces(end);
    return *end == ':' ? pass_spaces(end + 1) : NULL;
}

static const char *pass_nested(const char *at, unsigned depth);

ALWAYS_INLINE const char *pass_value(const char *at, unsigned depth, bool *escaped) {
    if (*at == '"') return pass_string(at, escaped);
    if (*at <= '9') return pass_number(at);
    if (*at == '{' || *at == '[') return pass_nested(at, depth);
    return *at == 't' ? pass_word(at, "true") : *at == 'f' ? pass_word(at, "false") : pass_word(at, "null");
}

static const char *pass_nested(const char *at, unsigned depth) {
    char closer = *at == '{' ? '}' : ']';
    bool escaped = false;
    if (depth == DEPTH_MAX) return NULL;
    at = pass_spaces(at + 1);
    if (*at == closer) return at + 1;
    for (;; at = pass_spaces(at + 1)) {
        if (closer == '}') at = pass_key(at, &(Text){0}, &escaped);
        if (at) at = pass_value(at, depth + 1, &escaped);
        if (!at) return NULL;
        at = pass_spaces(at);
        if (*at != ',') return *at == closer ? at + 1 : NULL;
    }
}

// ---- Parsing one row in full

static void set_bounds(const JsonFinder *finder, uint32_t *row, uint32_t part, const char *start, const char *end) {
    row[2 * (size_t)part] = (uint32_t)(start - finder->text.bytes) - 1;
    row[2 * (size_t)part + 1] = (uint32_t)(end - finder->text.bytes);
}

ALWAYS_INLINE const char *take_value(const JsonFinder *finder, const char *at, uint32_t part, uint32_t *row) {
    bool escaped = false;
    const char *end = pass_value(at, 0, &escaped);
    if (!end || part == PART_NONE) return end;
    const JsonPart *wanted = &finder->parts.items[part];
    if (*at == 'n') {
        set_bounds(finder, row, part, at, at);
        return wanted->optional ? end : NULL;
    }
    bool nested = *at == '{' || *at == '[';
    if (type_is_scalar(wanted->type) == nested && wanted->type->kind != TYPE_TEXT) return NULL;
    set_bounds(finder, row, part, at + (*at == '"'), end - (*at == '"'));
    if (escaped) row[2 * (size_t)part + 1] += PLAIN_ESCAPED;
    return !escaped || wanted->type->kind == TYPE_TEXT ? end : NULL;
}

static uint32_t *row_bounds(const JsonFinder *finder, uint32_t row) {
    return finder->bounds + (size_t)row * finder->stride;
}

JsonCursor *json_take_values(const JsonFinder *finder, uint32_t part, const JsonCursor *cursor, const JsonCursor *end,
                             JsonCursor *out) {
    for (; cursor < end; cursor++) {
        const char *after = take_value(finder, finder->text.bytes + cursor->at, part, row_bounds(finder, cursor->row));
        if (after) *out++ = (JsonCursor){(uint32_t)(after - finder->text.bytes), cursor->row};
    }
    return out;
}

typedef struct Parse {
    JsonFinder *finder;
    uint32_t *row;
    const char *fixed; // Where the bytes of the pattern's next step begin.
} Parse;

static void add_step(Parse *parse, const char *at, uint32_t part) {
    JsonFinder *finder = parse->finder;
    JsonStep step = {(uint32_t)(parse->fixed - finder->text.bytes), (uint32_t)(at - parse->fixed), part};
    if (finder->steps.count < finder->steps.capacity)
        finder->steps.items[finder->steps.count++] = step;
    else
        VECTOR_PUSH(&finder->arena, &finder->steps, step);
}

// Among the parts from `first` to `end` and not inside one of them. Members tend to come in the fields' order.
static uint32_t find_part(const JsonPart *parts, uint32_t first, uint32_t end, uint32_t likely, Text key) {
    for (uint32_t part = likely; part < end; part = parts[part].after)
        if (padded_text_equal(parts[part].name, key)) return part;
    for (uint32_t part = first; part < likely; part = parts[part].after)
        if (padded_text_equal(parts[part].name, key)) return part;
    return PART_NONE;
}

// Of a key that no part has. Only the row itself has fields that are not parts.
static bool is_news(JsonFinder *finder, Text key, bool nested) {
    const Type *row = finder->inferred;
    for (uint32_t tried = 0; !nested && tried < row->count; tried++) {
        if (++finder->likely_field >= row->count) finder->likely_field = 0;
        if (text_is(key, row->fields[finder->likely_field].name)) return false;
    }
    finder->inferred = NULL;
    return true;
}

static const char *parse_object(Parse *parse, const char *at, uint32_t first, uint32_t end);

static const char *parse_member(Parse *parse, const char *at, uint32_t part) {
    JsonFinder *finder = parse->finder;
    const JsonPart *wanted = part == PART_NONE ? NULL : &finder->parts.items[part];
    if (wanted && finder->found[part] != FOUND_NOTHING) return NULL;
    if (wanted && wanted->type->kind == TYPE_RECORD) {
        finder->found[part] = *at == '{' ? FOUND_OBJECT : FOUND_NULL;
        if (*at == '{') return parse_object(parse, at, part + 1, wanted->after);
        return wanted->optional ? pass_word(at, "null") : NULL;
    }
    if (wanted) finder->found[part] = FOUND_VALUE;
    add_step(parse, at, part);
    parse->fixed = take_value(finder, at, part, parse->row);
    return parse->fixed;
}

static bool has_required(const JsonFinder *finder, uint32_t first, uint32_t end) {
    for (uint32_t part = first; part < end; part = finder->parts.items[part].after)
        if (finder->found[part] == FOUND_NOTHING && !finder->parts.items[part].optional) return false;
    return true;
}

static const char *parse_object(Parse *parse, const char *at, uint32_t first, uint32_t end) {
    const JsonPart *parts = parse->finder->parts.items;
    at = pass_spaces(at + 1);
    for (uint32_t likely = first, members = 0; *at != '}'; members++) {
        Text key;
        bool escaped = false;
        if (members && *at != ',') return NULL;
        at = pass_key(members ? pass_spaces(at + 1) : at, &key, &escaped);
        if (!at || escaped) return NULL;
        uint32_t part = find_part(parts, first, end, likely, key);
        if (part != PART_NONE) likely = parts[part].after;
        if (part == PART_NONE && parse->finder->inferred && is_news(parse->finder, key, first > 0)) return NULL;
        at = parse_member(parse, at, part);
        if (!at) return NULL;
        at = pass_spaces(at);
    }
    return has_required(parse->finder, first, end) ? at + 1 : NULL;
}

// Leaves the row's pattern in the finder, if it is plain.
static bool parse_row(JsonFinder *finder, uint32_t row) {
    const char *line = finder->text.bytes + finder->starts[row], *at = pass_spaces(line);
    Parse parse = {finder, row_bounds(finder, row), line};
    finder->steps.count = 0;
    memset(finder->found, FOUND_NOTHING, finder->parts.count);
    at = *at == '{' ? parse_object(&parse, at, 0, finder->parts.count) : NULL;
    if (!at || *pass_spaces(at) != '\n') return false;
    add_step(&parse, pass_spaces(at) + 1, PART_NONE);
    return true;
}

// ---- The window

// Gives rows of the present pattern the bounds that no step does: none for what is absent, and one byte for a record.
static void accept_rows(JsonFinder *finder, const JsonCursor *cursors, uint32_t count) {
    for (uint32_t part = 0; part < finder->parts.count; part++) {
        if (finder->found[part] == FOUND_VALUE) continue;
        for (uint32_t i = 0; i < count; i++) {
            const char *line = finder->text.bytes + finder->starts[cursors[i].row];
            set_bounds(finder, row_bounds(finder, cursors[i].row), part, line,
                       line + (finder->found[part] == FOUND_OBJECT));
        }
    }
    uint32_t *last = finder->bounds + finder->stride - 1;
    for (size_t i = 0, stride = finder->stride; i < count; i++) {
        last[cursors[i].row * stride] = finder->starts[cursors[i].row] - 1;
        finder->plain[cursors[i].row] = true;
    }
}

// Of the rows after the one that made the pattern. Returns whether that was worth the while.
static bool match_later_rows(JsonFinder *finder, uint32_t row) {
    JsonCursor cursors[COUNT_OF(finder->plain)];
    uint32_t count = 0;
    for (uint32_t later = row + 1; later < finder->count; later++) {
        cursors[count] = (JsonCursor){finder->starts[later], later};
        count += !finder->plain[later];
    }
    uint32_t matched = finder->matcher->match(finder, cursors, count);
    accept_rows(finder, cursors, matched);
    return matched >= count / 8;
}

void json_finder_fill(JsonFinder *finder, uint32_t offset) {
    size_t left = finder->text.length - offset;
    finder->matcher->find_lines(finder, offset, offset + (uint32_t)(left < WINDOW_BYTES ? left : WINDOW_BYTES));
    memset(finder->plain, false, finder->count);
    for (uint32_t row = 0, fruitless = 0; row < finder->count; row++) {
        if (finder->plain[row] || !parse_row(finder, row)) continue;
        accept_rows(finder, &(JsonCursor){.row = row}, 1);
        if (fruitless < FRUITLESS_PATTERNS_MAX) fruitless += !match_later_rows(finder, row);
    }
}

static void add_parts(JsonFinder *finder, const Type *record, const bool *used) {
    for (uint32_t i = 0; i < record->count; i++) {
        if (used && !used[i]) continue;
        const Type *type = record->fields[i].type;
        bool optional = type->kind == TYPE_OPTIONAL;
        while (type->kind == TYPE_OPTIONAL) type = type->element;
        JsonPart part = {arena_text(&finder->arena, text_of(record->fields[i].name)), type, optional, 0};
        uint32_t index = finder->parts.count;
        VECTOR_PUSH(&finder->arena, &finder->parts, part);
        if (type->kind == TYPE_RECORD) add_parts(finder, type, NULL);
        finder->parts.items[index].after = finder->parts.count;
    }
}

void json_finder_start(JsonFinder *finder, const EndpointSettings *settings, Text text) {
    if (!finder->matcher) {
        const JsonMatcher *matchers[JSON_MATCHERS_MAX];
        finder->matcher = matchers[json_matchers_available(matchers) - 1];
    }
    arena_reset(&finder->arena);
    memset(&finder->parts, 0, sizeof finder->parts);
    memset(&finder->steps, 0, sizeof finder->steps);
    add_parts(finder, settings->row, settings->used);
    finder->inferred = settings->inferred ? settings->row : NULL;
    finder->text = text;
    finder->count = 0;
    finder->stride = 2 * finder->parts.count + 1;
    finder->rows_max = WINDOW_BOUNDS / finder->stride + 1;
    if (finder->rows_max > JSON_WINDOW_ROWS) finder->rows_max = JSON_WINDOW_ROWS;
    finder->found = arena_allocate(&finder->arena, finder->parts.count);
    finder->bounds = arena_allocate(&finder->arena, sizeof(uint32_t) * finder->stride * finder->rows_max);
}
