// Rows of CSV and TSV: RFC 4180, except that a quote is special only at the start of a field.
#include "io/csv.h"

#include "runtime/scalar_text.h"
#include "runtime/scalars.h"
#include "runtime/text_cursor.h"

#include <math.h>
#include <string.h>

// Takes what is left of a cell outside quotes.
static Text take_plain(Text *rest, char separator, bool *last) {
    size_t end = 0;
    while (end < rest->length && rest->bytes[end] != separator && rest->bytes[end] != '\n') end++;
    Text text = {rest->bytes, end};
    *last = end == rest->length || rest->bytes[end] == '\n';
    if (*last && end && text.bytes[end - 1] == '\r') text.length--;
    *rest = text_after(*rest, end + (end < rest->length));
    return text;
}

static Text without_padding(Text text) {
    while (take_byte(&text, ' ')) continue;
    while (text.length && text.bytes[text.length - 1] == ' ') text.length--;
    return text;
}

static Cell take_quoted(Text *rest, const Notation *notation) {
    Cell cell = {.quoted = true};
    const char *start = rest->bytes + 1, *end = rest->bytes + rest->length, *quote = start;
    while ((quote = memchr(quote, '"', (size_t)(end - quote))) && quote + 1 < end && quote[1] == '"') {
        cell.doubled = true;
        quote += 2;
    }
    if (!quote) {
        *rest = (Text){end, 0};
        return (Cell){.text = {start, 0}, .last = true, .flaw = "its opening quote is never closed"};
    }
    cell.text = (Text){start, (size_t)(quote - start)};
    *rest = (Text){quote + 1, (size_t)(end - quote - 1)};
    Text after = take_plain(rest, notation->separator, &cell.last);
    if ((notation->trims ? without_padding(after) : after).length)
        cell.flaw = "text follows its closing quote; a quote inside quotes is written twice";
    return cell;
}

Cell cell_take(Text *rest, const Notation *notation) {
    while (notation->trims && take_byte(rest, ' ')) continue;
    if (rest->length && rest->bytes[0] == '"') return take_quoted(rest, notation);
    Cell cell = {0};
    cell.text = take_plain(rest, notation->separator, &cell.last);
    if (notation->trims) cell.text = without_padding(cell.text);
    if (notation->null_text && text_is(cell.text, notation->null_text)) cell.text.length = 0;
    return cell;
}

Text cell_text(Arena *arena, Cell cell) {
    if (!cell.doubled) return cell.text;
    char *bytes = arena_allocate(arena, cell.text.length);
    size_t length = 0;
    for (size_t at = 0, run = 0; at < cell.text.length; at += run + 1, length += run) {
        const char *start = cell.text.bytes + at, *quote = memchr(start, '"', cell.text.length - at);
        run = quote ? (size_t)(quote - start) + 1 : cell.text.length - at;
        memcpy(bytes + length, start, run);
    }
    return (Text){bytes, length};
}

static bool reads_as_text(const Type *type) {
    bool wraps = type->kind == TYPE_OPTIONAL || type->kind == TYPE_LIST || type->kind == TYPE_ARRAY;
    return wraps ? reads_as_text(type->element) : type_is_scalar(type);
}

// A list may also be spelt as River prints it.
static bool convert_nested(Context *context, const Type *type, Text text, const Notation *notation, void *value) {
    if (json_parse(notation, context, type, text, value)) return true;
    memset(value, 0, type->size);
    return reads_as_text(type) && value_parse(context, type, text, value);
}

bool cell_convert(Context *context, const Type *type, Cell cell, const Notation *notation, void *value) {
    for (; type->kind == TYPE_OPTIONAL; type = type->element) {
        if (type_is_textual(type->element) ? !cell.text.length && !cell.quoted : !without_spaces(cell.text).length)
            return true;
        optional_set_present(type, value);
    }
    Text text = cell_text(context->arena, cell);
    return type_is_scalar(type) ? notation_parse(notation, context, type, text, value)
                                : convert_nested(context, type, text, notation, value);
}

bool cell_delay(Context *context, Cell cell, const Notation *notation, double *seconds) {
    static const Type type = {.kind = TYPE_FLOAT, .size = sizeof(double), .alignment = sizeof(double), .flat = true};
    if (cell_convert(context, &type, cell, notation, seconds) && *seconds >= 0 && isfinite(*seconds)) return true;
    return context_fail_format(context, "the row must begin with its delay in seconds, and begins with %s",
                               text_excerpt(context->arena, cell.text));
}

static bool convert_pick(const Layout *layout, Context *context, const Pick *pick, Cell cell, void *row) {
    const Field *field = pick->field;
    if (layout->settings->nulls && field->type->kind != TYPE_OPTIONAL && !cell.text.length && !cell.quoted)
        return context_fail_format(context, "column \"%s\": it is empty, and cannot be NULL", field->name);
    return cell_convert(context, field->type, cell, &layout->notation, (char *)row + field->offset) ||
           context_fail_format(context, "column \"%s\": %s", field->name, context->reason);
}

static bool check_column_count(const Layout *layout, Context *context, size_t count) {
    uint32_t needed = layout->columns_needed;
    if (needed ? count >= needed : count == layout->column_count) return true;
    uint32_t expected = needed ? needed : layout->column_count;
    if (count == 1 && !layout->settings->paced)
        return context_fail_format(
            context, "expected %u columns, and found one, with no %s in it", expected,
            layout->notation.separator == '\t' ? "tab" : (char[]){'"', layout->notation.separator, '"', '\0'});
    return context_fail_format(context, "expected %s%u column%s%s, and found %zu", needed ? "at least " : "", expected,
                               expected == 1 ? "" : "s", layout->settings->paced ? " (the first is a delay)" : "",
                               count);
}

// A broken structure is reported before a cell that does not convert, since it is the likely cause.
bool csv_decode(const Layout *layout, Context *context, Text *rest, void *row) {
    const Pick *pick = layout->picks, *end = pick + layout->pick_count;
    bool whole = true, converted = true;
    size_t column = 0;
    for (bool last = false; !last; column++) {
        Cell cell = cell_take(rest, &layout->notation);
        last = cell.last;
        if (UNLIKELY(cell.flaw) && whole) whole = context_fail_format(context, "column %zu: %s", column + 1, cell.flaw);
        if (whole && column == 0 && layout->settings->paced)
            converted = cell_delay(context, cell, &layout->notation, &(double){0});
        for (; whole && converted && pick < end && pick->column == column; pick++)
            converted = convert_pick(layout, context, pick, cell, row);
    }
    return whole && check_column_count(layout, context, column) && converted;
}

// Generated code would take a line of spaces for a lone column's value, and reads an f32 with no eye for thousands.
static bool needs_decoder(const Layout *layout) {
    bool needed = layout->settings->paced || layout->notation.trims ||
                  (layout->column_count == 1 && layout->framing.blanks != BLANKS_ARE_ROWS);
    for (uint32_t i = 0; i < layout->pick_count && notation_doubts_points(&layout->notation); i++) {
        const Type *type = layout->picks[i].field->type;
        while (type->kind == TYPE_OPTIONAL) type = type->element;
        needed |= type->kind == TYPE_FLOAT && type->size == sizeof(float);
    }
    return needed;
}

Dialect csv_dialect(const Layout *layout) {
    return (Dialect){.format = needs_decoder(layout) ? FORMAT_AUTOMATIC : FORMAT_CSV,
                     .separator = layout->notation.separator,
                     .doubts_points = notation_doubts_points(&layout->notation),
                     .blank_is_row = layout->framing.blanks == BLANKS_ARE_ROWS,
                     .column_count = layout->column_count,
                     .columns = layout->columns};
}

// Puts quotes round what was appended from `start`, if it needs them.
static void quote_from(size_t start, char separator, bool even_if_empty, Buffer *out) {
    size_t quotes = 0;
    bool needed = even_if_empty && out->length == start;
    for (size_t i = start; i < out->length; i++) {
        quotes += out->bytes[i] == '"';
        needed |= out->bytes[i] == separator || out->bytes[i] == '\n' || out->bytes[i] == '\r';
    }
    if (!needed && quotes == 0) return;
    char *from = buffer_reserve(out, quotes + 2), *to = from + quotes + 2;
    out->length += quotes + 2;
    *--to = '"';
    while (from > out->bytes + start) {
        *--to = *--from;
        if (*to == '"') *--to = '"';
    }
    *--to = '"';
}

char csv_output_separator(const EndpointSettings *settings) {
    if (settings->separator) return settings->separator;
    return settings->format == FORMAT_TSV ? '\t' : ',';
}

bool csv_quotes_empty_text(const EndpointSettings *settings) {
    return settings->nulls || (settings->row->count == 1 && !settings->changes);
}

// A spreadsheet would run a text that begins so; after an apostrophe it shows it.
static void append_text(const EndpointSettings *settings, Text text, Buffer *out) {
    if (settings->file.escape_formulas == SWITCH_ON) {
        Text bare = without_padding(text);
        if (bare.length && bare.bytes[0] && strchr("=+-@\t\r\n", bare.bytes[0])) buffer_append_byte(out, '\'');
    }
    buffer_append(out, text);
}

static void append_value(const EndpointSettings *settings, Context *context, const Type *type, const void *value,
                         Buffer *out) {
    for (; type->kind == TYPE_OPTIONAL; type = type->element)
        if (!optional_is_present(type, value)) return;
    if (type_is_textual(type))
        append_text(settings, *(const Text *)value, out);
    else
        (type_is_scalar(type) ? value_print_in : json_write)(context, type, value, out);
}

void csv_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    const EndpointSettings *settings = sink->settings;
    if (settings->changes) buffer_append_byte(out, kind == ITEM_RETRACTION ? '-' : '+');
    for (uint32_t i = 0; i < settings->row->count; i++) {
        const Field *field = &settings->row->fields[i];
        const void *value = (const char *)row + field->offset;
        if (i || settings->changes) buffer_append_byte(out, csv_output_separator(settings));
        size_t start = out->length;
        append_value(settings, context, field->type, value, out);
        bool marked = field->type->kind == TYPE_OPTIONAL ? optional_is_present(field->type, value)
                                                         : csv_quotes_empty_text(settings);
        quote_from(start, csv_output_separator(settings), marked, out);
    }
    buffer_append_byte(out, '\n');
}

void csv_write_header(const EndpointSettings *settings, Buffer *out) {
    if (settings->changes) buffer_append(out, text_of(CHANGE_COLUMN));
    for (uint32_t i = 0; i < settings->row->count; i++) {
        if (i || settings->changes) buffer_append_byte(out, csv_output_separator(settings));
        size_t start = out->length;
        append_text(settings, text_of(settings->row->fields[i].name), out);
        quote_from(start, csv_output_separator(settings), true, out);
    }
    buffer_append_byte(out, '\n');
}
