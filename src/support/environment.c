#include "support/environment.h"

#include <stdlib.h>
#include <string.h>

const char *with_environment(Arena *arena, const char *text, StringList *names, Error *error) {
    const char *done = "";
    for (const char *open, *close; (open = strstr(text, "${")) && (close = strchr(open, '}')); text = close + 1) {
        const char *name = arena_string(arena, (Text){open + 2, (size_t)(close - open - 2)}), *value = getenv(name);
        if (!value) {
            error_format(error, "the environment has no variable %s", name);
            return NULL;
        }
        if (names) VECTOR_PUSH(arena, names, name);
        done = arena_format(arena, "%s%.*s%s", done, (int)(open - text), text, value);
    }
    return arena_format(arena, "%s%s", done, text);
}
