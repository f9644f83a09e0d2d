// Reading and writing the text of a row, specialised to its type.
#ifndef CODEGEN_ROWS_TEXT_H
#define CODEGEN_ROWS_TEXT_H

#include "codegen/body.h"

// A source's loop prints the first for each run of plain rows, given `rows`, `bounds` and `tick`; and the second for
// each row, to fill in the zeroed `row` or else jump to `unusual`.
void print_run_reading(Body *body, const EndpointSettings *settings);
void print_row_reading(Body *body, const EndpointSettings *settings);

bool writes_plainly(const EndpointSettings *settings);
// Appends `row` to `page`, as the format's `encode` would.
void print_row_writing(Body *body, const EndpointSettings *settings);

#endif
