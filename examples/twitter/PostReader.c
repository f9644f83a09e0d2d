// A source that gives each line of the file named by the setting `path` as the attribute `text`.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for getline
#endif

#include <hirundo_udop.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    const char *path;
    FILE *file;
    char *line;
    size_t capacity;
} Reader;

static void start(Udop *udop) {
    Reader *reader = udop_state(udop);
    reader->path = udop_setting(udop, "path", "posts.txt");
    reader->file = fopen(reader->path, "r");
    if (!reader->file) udop_fail(udop, "cannot read %s: %s", reader->path, strerror(errno));
}

static bool produce(Udop *udop) {
    Reader *reader = udop_state(udop);
    ssize_t length = getline(&reader->line, &reader->capacity, reader->file);
    if (length < 0) {
        if (!feof(reader->file)) udop_fail(udop, "cannot read %s: %s", reader->path, strerror(errno));
        return false;
    }
    while (length > 0 && (reader->line[length - 1] == '\n' || reader->line[length - 1] == '\r')) length--;
    udop_set_text(udop_out(udop, 0, "text"), reader->line, (size_t)length);
    return udop_submit(udop, 0);
}

static void release(Udop *udop) {
    Reader *reader = udop_state(udop);
    if (reader->file) fclose(reader->file);
    free(reader->line);
}

HIRUNDO_UDOP(PostReader, .state_size = sizeof(Reader), .start = start, .produce = produce, .release = release);
