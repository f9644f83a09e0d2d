#include "io/decoding.h"

#include "io/csv.h"
#include "runtime/json_string.h"
#include "runtime/scalars.h"
#include "runtime/time_style.h"
#include "runtime/turn.h"

#include <string.h>

static const Layout *layout_of(const Source *source, const Chunk *chunk) {
    return &((const Decoder *)chunk_source(chunk, source))->layout;
}

static size_t row_after(const Framing *framing, Text text, size_t offset, size_t rows) {
    Scan scan = scan_from(offset);
    scan_rows(framing, &scan, text.bytes, text.length, rows);
    return scan.rows < rows ? text.length : skip_blanks(framing, text, scan.whole);
}

size_t decoder_find_row(const Source *source, const Chunk *chunk, size_t offset, size_t rows) {
    if (chunk->bytes.length == 0) return 0;
    return row_after(&layout_of(source, chunk)->framing, buffer_text(&chunk->bytes), offset, rows);
}

// A row without a good delay does not wait; decoding it will say what is wrong.
double decoder_delay(const Decoder *decoder, Text rows, size_t *cursor) {
    const Layout *layout = &decoder->layout;
    Text rest = text_after(rows, row_after(&layout->framing, rows, *cursor, 0));
    *cursor = row_after(&layout->framing, rows, *cursor, 1);
    Arena arena = {0};
    double seconds = 0;
    bool good =
        cell_delay(&(Context){.arena = &arena}, cell_take(&rest, &layout->notation), &layout->notation, &seconds);
    arena_free(&arena);
    return good ? seconds : 0;
}

static void add_advice(const Layout *layout, Context *context, Text row) {
    const char *advice = NULL;
    if (text_equal(row, layout->title))
        advice = "if lines stand above the header, the option skip passes them";
    else if (csv_row_is_empty(layout, row))
        advice = "--with skip_empty_rows passes over rows that hold only separators";
    else if (layout->settings->inferred && strncmp(context->reason, "column \"", strlen("column \"")) == 0)
        advice = "the columns were inferred from the first rows; DESCRIBE prints a declaration to edit";
    if (advice) context_fail_format(context, "%s (%s)", context->reason, advice);
}

static bool respell_dates(const Layout *layout, Context *context, void *row) {
    const EndpointSettings *settings = layout->settings;
    for (uint32_t i = 0; settings->dates && i < settings->row->count; i++) {
        const Field *field = &settings->row->fields[i];
        Text *text = (void *)((char *)row + field->offset);
        if (settings->dates[i] && text->length && !notation_respell_date(&layout->notation, context, text))
            return context_fail_format(context, "column \"%s\": %s", field->name, context->reason);
    }
    return true;
}

Decoded decoder_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row) {
    // The layout may still be changing while chunks are empty.
    if (*offset >= chunk->bytes.length) return DECODED_END;
    const Layout *layout = layout_of(source, chunk);
    Text all = buffer_text(&chunk->bytes);
    *offset = skip_blanks(&layout->framing, all, *offset);
    if (*offset == all.length) return DECODED_END;
    Text rest = text_after(all, *offset);
    memset(row, 0, layout->settings->row->size);
    context->times = &source->times;
    bool good =
        format_codec(layout->format)->decode(layout, context, &rest, row) && respell_dates(layout, context, row);
    context->times = NULL;
    Text text = {all.bytes + *offset, all.length - rest.length - *offset};
    *offset += text.length;
    if (layout->at_total && !csv_row_is_empty(layout, text))
        good =
            context_fail(context, "the last row looks like a total of the others; --with total_row passes over it, and "
                                  "--with total_row=false reads it as data");
    else if (!good)
        add_advice(layout, context, text);
    else if (csv_row_is_empty(layout, text) && !layout->settings->file.skip_empty_rows)
        layout_warn(
            layout, ODDITY_EMPTY_ROW,
            "a row that holds only separators was read as empty values; --with skip_empty_rows passes over such "
            "rows, and false keeps them without this warning");
    return good ? DECODED_ROW : DECODED_BAD;
}

static bool convert_part(const Layout *layout, Context *context, const Type *type, Text part, void *value) {
    bool escaped = plain_is_escaped(part);
    part.length &= PLAIN_ESCAPED - 1;
    if (layout->format != FORMAT_JSON_LINES)
        return cell_convert(context, type, (Cell){.text = part, .doubled = escaped}, &layout->notation, value);
    if (!type_is_scalar(type)) return json_convert(layout, context, type, part, value);
    bool quoted = part.bytes[-1] == '"';
    return (!escaped || json_unescape(context, &part)) &&
           (quoted ? notation_parse(&layout->notation, context, type, part, value)
                   : value_parse(context, type, part, value));
}

static bool decoder_convert(const Source *source, Context *context, const Type *type, Text part, void *value) {
    context->times = &source->times;
    bool converted = convert_part(&((const Decoder *)source)->layout, context, type, part, value);
    context->times = NULL;
    return converted;
}

void decoder_start(Decoder *decoder, const EndpointSettings *settings, Format format, const char *label) {
    static const SourceMethods methods = {.find_row = decoder_find_row};
    decoder->source = (Source){.methods = &methods,
                               .settings = settings,
                               .decode = decoder_decode,
                               .convert = decoder_convert,
                               .times = time_style_of(settings->timezone, settings->time_format),
                               .label = label,
                               .textual = format != FORMAT_RAW};
    decoder->layout = (Layout){.settings = settings,
                               .format = format,
                               .notation = notation_of(&settings->file, 0),
                               .label = label,
                               .oddities = &decoder->oddities};
    if (format == FORMAT_RAW) decoder->layout.framing.row_size = raw_row_size(settings);
}

void decoder_settle(Decoder *decoder) {
    static const uint32_t only_column = 0;
    const Layout *layout = &decoder->layout;
    Dialect *dialect = &decoder->source.dialect;
    if (layout->notation.separator) *dialect = csv_dialect(layout);
    // Generated code reads a string such as "12.500" as it does the bare number.
    if (layout->format == FORMAT_JSON_LINES && !notation_doubts_points(&layout->notation))
        dialect->format = FORMAT_JSON_LINES;
    if (layout->format == FORMAT_LINES)
        *dialect = (Dialect){.format = FORMAT_LINES, .blank_is_row = true, .column_count = 1, .columns = &only_column};
    if (layout->notation.null_text && layout->format != FORMAT_LINES) dialect->format = FORMAT_AUTOMATIC;
}

Decoder *decoder_for_total(Arena *arena, const Decoder *decoder) {
    Decoder *copy = ARENA_NEW(arena, Decoder);
    copy->source = decoder->source;
    copy->layout = decoder->layout;
    copy->source.dialect.format = FORMAT_AUTOMATIC;
    copy->layout.at_total = true;
    return copy;
}
