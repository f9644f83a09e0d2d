// The table of formats, what each can hold, and the simplest of them: lines.
#include "io/formats.h"

#include "io/connector.h"
#include "io/open.h"
#include "runtime/scalars.h"
#include "runtime/time_text.h"
#include "runtime/zone.h"
#include "support/vector.h"

#include <string.h>

Text take_line(Text *rest) {
    const char *line_feed = memchr(rest->bytes, '\n', rest->length);
    Text line = {rest->bytes, line_feed ? (size_t)(line_feed - rest->bytes) : rest->length};
    *rest = text_after(*rest, line.length + (line_feed != NULL));
    if (line.length && line.bytes[line.length - 1] == '\r') line.length--;
    return line;
}

bool holds_one_text(const Type *row) {
    const Type *type = row->count == 1 ? row->fields[0].type : NULL;
    return type && type_is_textual(type->kind == TYPE_OPTIONAL ? type->element : type);
}

static bool lines_decode(const Layout *layout, Context *context, Text *rest, void *row) {
    (void)context;
    Text line = take_line(rest);
    const Type *type = layout->settings->row->fields[0].type;
    if (!field_is_used(layout->settings, 0)) return true;
    if (type->kind == TYPE_OPTIONAL) optional_set_present(type, row);
    *(Text *)row = line;
    return true;
}

static void text_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    (void)context, (void)kind;
    value_print(sink->settings->row->fields[0].type, row, out);
}

static void lines_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    text_encode(sink, context, row, kind, out);
    buffer_append_byte(out, '\n');
}

const Codec *format_codec(Format format) {
    static const Codec codecs[] = {
        [FORMAT_CSV] = {"csv", csv_decode, csv_encode},
        [FORMAT_TSV] = {"tsv", csv_decode, csv_encode},
        [FORMAT_JSON_LINES] = {"jsonl", json_decode, json_encode},
        [FORMAT_LINES] = {"lines", lines_decode, lines_encode},
        [FORMAT_TEXT] = {"text", NULL, text_encode},
        [FORMAT_RAW] = {"raw", raw_decode, raw_encode},
    };
    return &codecs[format];
}

static const struct {
    const char *extension;
    Format format;
    const char *compression;
} extensions[] = {
    {".csv", FORMAT_CSV, NULL},           {".tsv", FORMAT_TSV, NULL},         {".jsonl", FORMAT_JSON_LINES, NULL},
    {".ndjson", FORMAT_JSON_LINES, NULL}, {".json", FORMAT_JSON_LINES, NULL}, {".gz", FORMAT_AUTOMATIC, "gzip"},
    {".zst", FORMAT_AUTOMATIC, "zstd"},
};

// The index of the path's extension, or -1.
static int find_extension(const char *path) {
    const char *dot = path && !path_is_address(path) ? strrchr(path, '.') : NULL;
    for (int i = 0; dot && i < (int)COUNT_OF(extensions); i++)
        if (text_equal_folded(text_of(dot), text_of(extensions[i].extension))) return i;
    return -1;
}

Format format_settle(const EndpointSettings *settings) {
    int found = find_extension(settings->path);
    return settings->format == FORMAT_AUTOMATIC && found >= 0 ? extensions[found].format : settings->format;
}

typedef VECTOR(const Type *) TypeList;

// `seen` keeps the search out of a record that recurs.
static bool holds_closure(Arena *arena, TypeList *seen, const Type *type) {
    if (!type || type->flat) return false;
    if (type->kind == TYPE_CLOSURE) return true;
    FOR_EACH(earlier, *seen)
        if (*earlier == type) return false;
    VECTOR_PUSH(arena, seen, type);
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        if (holds_closure(arena, seen, type->fields[i].type)) return true;
    return holds_closure(arena, seen, type->element);
}

const char *format_obstacle(Arena *arena, Format format, const Type *row) {
    if (format == FORMAT_LINES && !holds_one_text(row)) return "the lines format takes rows of exactly one text field";
    if (format == FORMAT_TEXT && !holds_one_text(row)) return "the text format takes rows of exactly one text field";
    if (format == FORMAT_RAW && row->count == 0) return "the raw format takes rows of at least one field";
    TypeList seen = {0};
    for (const Field *field = row->fields; field < row->fields + row->count; field++) {
        if (format == FORMAT_RAW && !raw_list_item(row) &&
            (!type_is_scalar(field->type) || type_is_textual(field->type)))
            return arena_format(arena, "the raw format takes only numbers, times and booleans, and \"%s\" is none",
                                field->name);
        if (holds_closure(arena, &seen, field->type))
            return arena_format(arena, "\"%s\" holds a closure, which no format can carry", field->name);
    }
    return NULL;
}

const char *settings_obstacle(Arena *arena, const EndpointSettings *settings, Direction direction) {
    Format format = format_settle(settings);
    if (settings->separator && (strchr("\"\r\n", settings->separator) || settings->separator & 0x80))
        return "the delimiter must be an ASCII character, and neither a quote nor a line end";
    if (settings->separator && format != FORMAT_AUTOMATIC && format != FORMAT_CSV && format != FORMAT_TSV)
        return arena_format(arena, "the %s format has no delimiter", format_codec(format)->name);
    if (settings->skip && format == FORMAT_RAW) return "the raw format has no lines to skip";
    if (settings->time_format && !*settings->time_format) return "the time format cannot be empty";
    if (settings->time_format && direction == DIRECTION_IN && time_scan_obstacle(text_of(settings->time_format)))
        return arena_format(arena, "a time cannot be read with %%%c",
                            time_scan_obstacle(text_of(settings->time_format)));
    return settings->timezone ? zone_fault(arena, text_of(settings->timezone)) : NULL;
}

bool format_check(const EndpointSettings *settings, Format format, const char *verb, Error *error) {
    int found = find_extension(settings->path);
    if (found >= 0 && extensions[found].compression)
        return FAIL(error, "cannot %s %s: %s compression is not supported; pipe the data through %s instead", verb,
                    settings->path, extensions[found].compression, extensions[found].compression);
    Arena arena = {0};
    const char *obstacle = settings->row ? format_obstacle(&arena, format, settings->row) : NULL;
    bool reads = strcmp(verb, "read") == 0;
    if (!obstacle) obstacle = settings_obstacle(&arena, settings, reads ? DIRECTION_IN : DIRECTION_OUT);
    if (settings->changes && (format == FORMAT_LINES || format == FORMAT_TEXT || format == FORMAT_RAW))
        obstacle = "its format has no room for the + or - of a change";
    if (reads && format == FORMAT_TEXT) obstacle = "the text format has no row ends; read it as lines";
    if (format == FORMAT_RAW && settings->row && raw_list_item(settings->row) && !settings->items)
        obstacle = "a raw row can be a list only in an input that has the option \"items\"";
    if (settings->paced && format != FORMAT_AUTOMATIC && format != FORMAT_CSV && format != FORMAT_TSV)
        obstacle = "only CSV and TSV rows can begin with a delay";
    if (obstacle) error_format(error, "cannot %s %s: %s", verb, settings->path, obstacle);
    arena_free(&arena);
    return !obstacle;
}
