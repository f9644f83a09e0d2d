// Any bytes as a JSON string.
#ifndef RUNTIME_JSON_STRING_H
#define RUNTIME_JSON_STRING_H

#include "support/buffer.h"

// Appends the text in quotes. Each byte that is not part of a UTF-8 character becomes U+FFFD; false if any did.
bool json_string_write(Text text, Buffer *out);

#endif
