// The table of formats, what each can hold, and the simplest of them: lines.
#include "io/formats.h"

#include "io/compression.h"
#include "io/connector.h"
#include "io/filter.h"
#include "io/open.h"
#include "runtime/scalar_text.h"
#include "runtime/scalars.h"
#include "runtime/time_text.h"
#include "runtime/zone.h"
#include "support/vector.h"

#include <string.h>
#include <utf8proc.h>

Text take_line(Text *rest) {
    const char *line_feed = memchr(rest->bytes, '\n', rest->length);
    Text line = {rest->bytes, line_feed ? (size_t)(line_feed - rest->bytes) : rest->length};
    *rest = text_after(*rest, line.length + (line_feed != NULL));
    if (line.length && line.bytes[line.length - 1] == '\r') line.length--;
    return line;
}

bool is_utf8(Text text) {
    for (utf8proc_ssize_t length = 0; text.length; text = text_after(text, (size_t)length)) {
        length = text.bytes[0] & 0x80 ? utf8proc_iterate((const uint8_t *)text.bytes, (utf8proc_ssize_t)text.length,
                                                         &(utf8proc_int32_t){0})
                                      : 1;
        if (length < 0) return false;
    }
    return true;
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

Format format_settle(const EndpointSettings *settings) {
    static const struct {
        const char *extension;
        Format format;
    } extensions[] = {{".csv", FORMAT_CSV},
                      {".tsv", FORMAT_TSV},
                      {".jsonl", FORMAT_JSON_LINES},
                      {".ndjson", FORMAT_JSON_LINES},
                      {".json", FORMAT_JSON_LINES}};
    if (settings->format != FORMAT_AUTOMATIC || !settings->path) return settings->format;
    if (path_is_address(settings->path)) return path_format(settings->path);
    Text path = path_without_compression(settings->path);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        Text extension = text_of(extensions[i].extension);
        if (path.length >= extension.length &&
            text_equal_folded(text_after(path, path.length - extension.length), extension))
            return extensions[i].format;
    }
    return FORMAT_AUTOMATIC;
}

void layout_warn(const Layout *layout, Oddity oddity, const char *text) {
    if (layout->oddities && !(atomic_load(layout->oddities) & oddity) &&
        !(atomic_fetch_or(layout->oddities, oddity) & oddity))
        attendant_warn(layout->settings->attendant, "%s: %s", layout->label, text);
}

void layout_warn_of_column(const Layout *layout, Arena *arena, Text name) {
    layout_warn(
        layout, ODDITY_NEW_COLUMN,
        arena_format(
            arena,
            "%s is left out, since the columns were inferred from rows that lack it; DESCRIBE prints a declaration to add it to",
            text_excerpt(arena, name)));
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

static const char *file_options_obstacle(Arena *arena, const EndpointSettings *settings, Format format) {
    const FileOptions *file = &settings->file;
    if (file->encoding && format == FORMAT_RAW) return "the raw format has no encoding";
    if (file->follow && settings->first) return "a table is read whole before any stream, so it cannot be followed";
    if (settings->path && path_is_address(settings->path) && (file->encoding || file->compression > COMPRESSION_NONE))
        return "encoding and compression are for files and pipes";
    return file->encoding ? encoding_obstacle(arena, file->encoding) : NULL;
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
    const char *obstacle = file_options_obstacle(arena, settings, format);
    if (obstacle) return obstacle;
    return settings->timezone ? zone_fault(arena, text_of(settings->timezone)) : NULL;
}

bool format_check(const EndpointSettings *settings, Format format, const char *verb, Error *error) {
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
