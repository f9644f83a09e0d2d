#ifndef RUNTIME_LINE_COUNT_H
#define RUNTIME_LINE_COUNT_H

#include "support/text.h"

// The line feeds in the text, counted 64 bytes at a time.
size_t line_count(Text text);

#endif
