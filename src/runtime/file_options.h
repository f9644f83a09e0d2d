// How an input or output is stored and spelt, beyond its format. All zeros leaves everything to the path and the
// content. io/options.h names these options for the languages, and docs/data.md says what they do.
#ifndef RUNTIME_FILE_OPTIONS_H
#define RUNTIME_FILE_OPTIONS_H

#include <stdint.h>

enum { SWITCH_AUTOMATIC, SWITCH_OFF, SWITCH_ON };
enum { COMPRESSION_AUTOMATIC, COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD };
enum { DECIMAL_MARK_AUTOMATIC, DECIMAL_MARK_POINT, DECIMAL_MARK_COMMA };
enum { DATE_ORDER_AUTOMATIC, DATE_ORDER_DAY_FIRST, DATE_ORDER_MONTH_FIRST };
enum { FOLLOW_NOT, FOLLOW_FROM_START, FOLLOW_FROM_END };

typedef struct FileOptions {
    const char *encoding, *null_text; // Or NULL.
    uint8_t compression, decimal_mark, date_order, follow;
    uint8_t trim, skip_empty_rows, total_row, escape_formulas; // Switches.
} FileOptions;

#endif
