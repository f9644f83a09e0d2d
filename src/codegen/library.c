#include "codegen/library.h"

#include "support/files.h"
#include "support/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define THREADS_ARE_SANITIZED
#endif
#endif

// ThreadSanitizer does not see the loader's lock, and would take a module for a race with one that lay there before.
#if defined(__SANITIZE_THREAD__) || defined(THREADS_ARE_SANITIZED)
#include <sanitizer/tsan_interface.h>
static const char loader_lock;
#define NOTE_LOADED() __tsan_acquire((void *)&loader_lock)
#define NOTE_UNLOADING() __tsan_release((void *)&loader_lock)
#else
#define NOTE_LOADED() (void)0
#define NOTE_UNLOADING() (void)0
#endif

struct Library {
    void *handle;
    int file; // In memory, or -1. The loader knows a library by its path, so this number must stay taken.
};

Library *library_open(const char *path, Error *error) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    NOTE_LOADED();
    if (!handle) {
        const char *why = dlerror();
        if (strncmp(why, path, strlen(path)) == 0 && why[strlen(path)] == ':') why += strlen(path) + 2;
        error_format(error, "cannot load the compiled code: %s", why);
        return NULL;
    }
    Library *library = memory_zeroed(1, sizeof *library);
    *library = (Library){handle, -1};
    return library;
}

Library *library_from_binary(Text binary, Error *error) {
    int file = memfd_create("hirundo", MFD_CLOEXEC);
    bool written = file >= 0 && descriptor_write(file, binary);
    if (!written) error_format(error, "cannot load the compiled code: %s", strerror(errno));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    Library *library = written ? library_open(path, error) : NULL;
    if (library) library->file = file;
    if (!library && file >= 0) close(file);
    return library;
}

void *library_symbol(Library *library, const char *name) { return dlsym(library->handle, name); }

void library_close(Library *library) {
    if (!library) return;
    NOTE_UNLOADING();
    dlclose(library->handle);
    if (library->file >= 0) close(library->file);
    free(library);
}
