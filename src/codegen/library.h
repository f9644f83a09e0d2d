// Compiled code, loaded into this process.
#ifndef CODEGEN_LIBRARY_H
#define CODEGEN_LIBRARY_H

#include "support/error.h"

typedef struct Library Library;

// These give NULL on failure. The second leaves no file.
Library *library_open(const char *path, Error *error);
Library *library_from_binary(Text binary, Error *error);
// NULL if there is no such symbol.
void *library_symbol(Library *library, const char *name);
// Does nothing with NULL.
void library_close(Library *library);

#endif
