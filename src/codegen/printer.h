// Prints C line by line, indenting by the braces that open and close lines.
#ifndef CODEGEN_PRINTER_H
#define CODEGEN_PRINTER_H

#include "support/arena.h"
#include "support/buffer.h"

typedef struct Printer {
    Buffer text;
    int depth;
} Printer;

// The format may hold several lines; the last needs no line feed.
void print(Printer *printer, const char *format, ...) PRINTF_LIKE(2);

// A string literal of any bytes. This is the only way by which a program's text gets into C.
const char *c_string(Arena *arena, Text text);

#endif
