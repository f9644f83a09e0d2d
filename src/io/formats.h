// The formats: how each turns bytes into a row, and a row into bytes.
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "io/framing.h"
#include "io/notation.h"

#include <stdatomic.h>

// What an output of changes calls its column of + and -.
#define CHANGE_COLUMN "op"

#define ROW_BYTES_MAX ((size_t)256 << 20)
#define ROW_TOO_LONG "a row is longer than the limit of 256 MiB"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

// A field of the row, and the CSV column that it comes from.
typedef struct Pick {
    uint32_t column;
    const Field *field;
} Pick;

// What is settled about an input before its first row.
typedef struct Layout {
    const EndpointSettings *settings;
    Format format;
    Framing framing;
    Notation notation;
    const char *label;
    atomic_uint *oddities; // Those that have been warned of, or NULL to warn of none.

    // CSV and TSV.
    bool headed;
    bool at_total; // Its rows end the file, and begin with one that looks like a total.
    uint32_t column_count;
    uint32_t columns_needed; // If not zero, a row may have any number of columns from this one up.
    const uint32_t *columns; // For each field.
    const Pick *picks;       // The used fields, in the order of their columns.
    uint32_t pick_count;
    Text title; // The first row, if it looks more like a title than like data.
} Layout;

// What is worth one warning for each input, since the rows may not be what the user expects.
typedef enum Oddity { ODDITY_TITLE = 1, ODDITY_EMPTY_ROW = 2, ODDITY_NEW_COLUMN = 4, ODDITY_ENCODING = 8 } Oddity;
// Safe from any thread.
void layout_warn(const Layout *layout, Oddity oddity, const char *text);
// Of a column or key that inference did not see.
void layout_warn_of_column(const Layout *layout, Arena *arena, Text name);

typedef struct Codec {
    const char *name;
    // Reads the row that `*rest` begins with into the zeroed `row`, and takes it off `*rest` whether it is good or not.
    bool (*decode)(const Layout *layout, Context *context, Text *rest, void *row);
    void (*encode)(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out);
} Codec;

// Of any format but FORMAT_AUTOMATIC.
const Codec *format_codec(Format format);
// Refuses unsound options, and rows that the format cannot hold. `verb` is "read" or "write".
bool format_check(const EndpointSettings *settings, Format format, const char *verb, Error *error);

bool csv_decode(const Layout *layout, Context *context, Text *rest, void *row);
void csv_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out);
void csv_write_header(const EndpointSettings *settings, Buffer *out);
bool json_decode(const Layout *layout, Context *context, Text *rest, void *row);
void json_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out);
bool raw_decode(const Layout *layout, Context *context, Text *rest, void *row);
void raw_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out);
// The type of the numbers in a row that is one list of them; else NULL.
const Type *raw_list_item(const Type *row);
size_t raw_row_size(const EndpointSettings *settings);

bool holds_one_text(const Type *row);
// Reads the whole of a JSON value that has been checked.
bool json_convert(const Layout *layout, Context *context, const Type *type, Text text, void *value);
// The same, of any text.
bool json_parse(const Notation *notation, Context *context, const Type *type, Text text, void *value);
void json_write(Context *context, const Type *type, const void *value, Buffer *out);

bool is_utf8(Text text);
#define NOT_UTF8 "is not UTF-8; name its encoding, as in --with encoding=windows-1252"

// Takes the first line off `*rest`, and gives it without its line end.
Text take_line(Text *rest);

static inline Text text_after(Text text, size_t offset) { return (Text){text.bytes + offset, text.length - offset}; }

static inline bool field_is_used(const EndpointSettings *settings, uint32_t field) {
    return !settings->used || settings->used[field];
}

static inline bool optional_is_present(const Type *type, const void *value) {
    return ((const bool *)value)[type->element->size];
}

static inline void optional_set_present(const Type *type, void *value) { ((bool *)value)[type->element->size] = true; }

#endif
