// Why something outside the program's text went wrong, in words for the user.
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include "support/text.h"

typedef struct Error {
    char message[2048];
} Error;

void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);
// Sets the message and is false, for `return FAIL(error, ...)`.
#define FAIL(error, ...) (error_format(error, __VA_ARGS__), false)

#endif
