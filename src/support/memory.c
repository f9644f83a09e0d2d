#include "support/memory.h"

#include <assert.h>
#include <stdlib.h>

static void *checked(void *memory) {
    assert(memory && "out of memory");
    if (!memory) abort();
    return memory;
}

void *memory_zeroed(size_t count, size_t size) { return checked(calloc(count ? count : 1, size ? size : 1)); }

void *memory_resize(void *memory, size_t size) { return checked(realloc(memory, size ? size : 1)); }
