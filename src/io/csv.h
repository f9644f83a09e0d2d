// The pieces of CSV that reading rows and settling the layout share.
#ifndef IO_CSV_H
#define IO_CSV_H

#include "io/formats.h"

typedef struct Cell {
    Text text; // Without its quotes.
    bool quoted;
    bool doubled;     // The text holds quotes, still doubled.
    bool last;        // The row ends here.
    const char *flaw; // What is wrong with its quotes, or NULL.
} Cell;

// Takes the first cell, and the separator or line end after it, off `*rest`.
Cell cell_take(Text *rest, const Notation *notation);
// The text with its doubled quotes undone.
Text cell_text(Arena *arena, Cell cell);
bool cell_convert(Context *context, const Type *type, Cell cell, const Notation *notation, void *value);
// Whether an unquoted cell holds any of CSV_SEPARATORS.
bool cell_holds_separator(Cell cell);
// Whether a row is a comment, or has words in its first cell and nothing in the others.
bool cells_resemble_title(const Cell *cells, uint32_t count);
// Reads the seconds that a paced row begins with.
bool cell_delay(Context *context, Cell cell, const Notation *notation, double *seconds);

// For finding the first row: it has every separator that the input may turn out to use.
Framing csv_first_framing(const EndpointSettings *settings, Format format);
// Settles the separator and the columns of `layout` from the input's first row, which is empty if it has none.
// `*header_length` is zero unless that row is a header. A message does not name the place.
bool csv_settle(Layout *layout, Arena *arena, Text first_row, size_t *header_length, Error *error);
// What a row near the start of an input seems to be. A doubtful one may belong to a title.
typedef enum RowRole { ROLE_HEADER, ROLE_DATA, ROLE_DOUBTFUL } RowRole;
RowRole csv_role(const Layout *layout, Text row, bool first);
// Whether a space follows each separator of the first row, as in "id, name, price".
bool csv_row_is_spaced(Text row, char separator);
// Whether the row holds separators and nothing else.
bool csv_row_is_empty(const Layout *layout, Text row);
// The length of what ends these rows, if that is a total and perhaps some empty rows; else zero.
size_t csv_total_length(const Layout *layout, Text rows);
// Whether the line names every field.
bool csv_is_header(const EndpointSettings *settings, Text line);
// How far generated code may read the input by itself.
Dialect csv_dialect(const Layout *layout);
char csv_output_separator(const EndpointSettings *settings);
// Whether an output puts an empty text in quotes, though it is not optional.
bool csv_quotes_empty_text(const EndpointSettings *settings);

// The header is looked for below at most this many rows.
enum { TITLE_ROWS_MAX = 20 };

// The separators that are told apart, likeliest first.
#define CSV_SEPARATORS ",;\t|"

#endif
