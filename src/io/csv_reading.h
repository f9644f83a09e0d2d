// Divides a row by each separator that the input may have, and finds the division that best suits the declared fields.
#ifndef IO_CSV_READING_H
#define IO_CSV_READING_H

#include "io/csv.h"

#define COLUMN_NONE UINT32_MAX

// A row as one separator divides it, and how well that suits the declared fields.
typedef struct Reading {
    Notation notation;
    VECTOR(Cell) cells;
    uint32_t cell_count;
    bool spaced; // Its cells were trimmed.
    size_t length;
    uint32_t *named;      // For each field, the column that spells its name, or COLUMN_NONE.
    uint32_t matches;     // Fields that have such a column.
    const char *repeated; // A field that has two.
    bool fits;            // As data, it has the right number of columns.
    uint32_t converted;   // As data, the fields that convert.
    uint32_t mixed;       // Of those, texts that hold another separator.
} Reading;

Reading layout_reading(const Layout *layout, Arena *arena, Text row);
// Where a field lies if no header says, and how many columns that takes.
uint32_t declared_column(const EndpointSettings *settings, uint32_t field);
uint32_t declared_column_count(const EndpointSettings *settings);
// Without spaces and tabs round it.
Text trimmed(Text text);

#endif
