// The heap. These never return NULL: when the system has no memory left they abort, the one failure that Hirundo
// does not report to its caller.
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stddef.h>

void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t size) __attribute__((returns_nonnull));
// For memory that is read at random, where finding each small page would cost as much as the read.
void memory_prefer_large_pages(void *memory, size_t size);

#endif
