// JSON's strings: any bytes as one, and the checking and unescaping of one that is read.
#ifndef RUNTIME_JSON_STRING_H
#define RUNTIME_JSON_STRING_H

#include "runtime/context.h"

// Appends the text in quotes. Each byte that is not part of a UTF-8 character becomes U+FFFD; false if any did.
bool json_string_write(Text text, Buffer *out);

// From inside a string, in a padded line that has its end: the closing quote, or else the first byte that is wrong.
// Sets `*escaped` if it passes a backslash.
const char *json_string_end(const char *at, bool *escaped);
// Undoes the escapes of a string that has been checked.
bool json_unescape(Context *context, Text *text);

#endif
