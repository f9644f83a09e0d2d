#include "cluster/host_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES_MAX = 255, DIGITS_MAX = 9 };

typedef struct Expansion {
    Arena *arena;
    StringList *names;
    uint32_t most;
    Error *error;
} Expansion;

static bool add_name(const Expansion *expansion, const char *name) {
    bool sound = isalnum((unsigned char)name[0]);
    for (const char *letter = name; *letter; letter++)
        sound &= isalnum((unsigned char)*letter) || strchr("._-@", *letter);
    if (!sound)
        return FAIL(expansion->error, "\"%s\" is not a host's name; write them as alpha,beta or node[1-4]", name);
    if (expansion->names->count == expansion->most)
        return FAIL(expansion->error, "there are more than %u hosts", expansion->most);
    VECTOR_PUSH(expansion->arena, expansion->names, name);
    return true;
}

static int count_digits(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits <= DIGITS_MAX ? (int)digits : 0;
}

// name := text {"[" range {"," range} "]" text}      range := number ["-" number]
static bool expand_name(const Expansion *expansion, const char *name) {
    if (strlen(name) > NAME_BYTES_MAX) return FAIL(expansion->error, "a host's name is too long");
    const char *open = strchr(name, '['), *close = open ? strchr(open, ']') : NULL;
    if (!close) return add_name(expansion, name);
    for (const char *at = open; at != close;) {
        char *end = NULL;
        int digits = count_digits(at + 1);
        unsigned long first = strtoul(at + 1, &end, 10),
                      last = *end == '-' && count_digits(end + 1) ? strtoul(end + 1, &end, 10) : first;
        if (!digits || last < first || (*end != ',' && end != close)) return add_name(expansion, name);
        for (unsigned long number = first; number <= last; number++)
            if (!expand_name(expansion, arena_format(expansion->arena, "%.*s%0*lu%s", (int)(open - name), name, digits,
                                                     number, close + 1)))
                return false;
        at = end;
    }
    return true;
}

bool host_list_expand(Arena *arena, const char *list, uint32_t most, StringList *names, Error *error) {
    Expansion expansion = {arena, names, most, error};
    bool bracketed = false;
    for (const char *start = list, *at = list;; at++) {
        if (*at == '[' || *at == ']') bracketed = *at == '[';
        if (*at && (*at != ',' || bracketed)) continue;
        if (!expand_name(&expansion, arena_string(arena, (Text){start, (size_t)(at - start)}))) return false;
        if (!*at) return true;
        start = at + 1;
    }
}
