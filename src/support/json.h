// Small additions to Jansson, for plans and reports.
#ifndef SUPPORT_JSON_H
#define SUPPORT_JSON_H

#include "support/buffer.h"

#include <jansson.h>

// As json_string, but never NULL: in a string that is not UTF-8, each byte beyond ASCII becomes a question mark.
json_t *json_any_string(const char *string);
// Appends the document, indented and with a line end, and releases it.
void json_print_and_release(json_t *document, Buffer *out);

#endif
