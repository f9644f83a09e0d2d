// The SQL front-end; docs/sql.md describes the dialect.
#ifndef FRONTEND_SQL_SQL_H
#define FRONTEND_SQL_SQL_H

#include "il/program.h"
#include "io/inference.h"

typedef struct SqlSettings {
    const char *lateness; // Gives inputs with inferred columns a watermark; or NULL.
    Survey *survey;
    IndexList partitioned; // The inputs, by their place in the program, that are rebound to places with partitions.
} SqlSettings;

// The program is usable only if no error was added; it is not yet verified.
Program *sql_lower(Arena *arena, const SourceFile *file, const SqlSettings *settings, Diagnostics *diagnostics);

#endif
