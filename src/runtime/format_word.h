// How options, addresses and checkpoints spell a format.
#ifndef RUNTIME_FORMAT_WORD_H
#define RUNTIME_FORMAT_WORD_H

#include "runtime/endpoint.h"

// Of a format other than FORMAT_AUTOMATIC.
const char *format_word(Format format);

#endif
