#include "support/memory.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

static void *checked(void *memory) {
    assert(memory && "out of memory");
    if (!memory) abort();
    return memory;
}

void *memory_zeroed(size_t count, size_t size) { return checked(calloc(count ? count : 1, size ? size : 1)); }

void *memory_resize(void *memory, size_t size) { return checked(realloc(memory, size ? size : 1)); }

void memory_prefer_large_pages(void *memory, size_t size) {
    const size_t page = (size_t)2 << 20, before = (page - (uintptr_t)memory % page) % page;
    if (size >= before + page) madvise((char *)memory + before, (size - before) / page * page, MADV_HUGEPAGE);
}
