#include "io/network/loading.h"

#include <dlfcn.h>
#include <string.h>

bool load_functions(const char *library, const char *const *names, size_t count, void *table, Error *error) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle) return FAIL(error, "it needs the library %s, which does not load: %s", library, dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(handle, names[i]);
        if (!function) return FAIL(error, "the library %s is too old: it lacks %s", library, names[i]);
        memcpy((char *)table + i * sizeof function, (const void *)&function, sizeof function);
    }
    return true;
}
