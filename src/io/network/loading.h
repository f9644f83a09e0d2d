// A broker's client library is loaded when its first address is opened, so that other runs do not wait for it, and
// Hirundo runs where it is not installed.
#ifndef IO_NETWORK_LOADING_H
#define IO_NETWORK_LOADING_H

#include "support/error.h"

// Fills `table`, a struct of pointers to functions, with those of these names, in order. The library stays for good,
// as its threads may outlive their users.
bool load_functions(const char *library, const char *const *names, size_t count, void *table, Error *error);

#endif
