#include "cli/payload.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_FILE "/proc/self/exe"
#define MARK "Hirundo program"

typedef struct Trailer {
    uint64_t length;
    char mark[sizeof MARK];
} Trailer;

Payload payload_read(void) {
    FILE *own = fopen(OWN_FILE, "rbe");
    if (!own) return (Payload){0};
    Trailer trailer;
    bool marked = fseeko(own, -(off_t)sizeof trailer, SEEK_END) == 0 && fread(&trailer, sizeof trailer, 1, own) == 1 &&
                  memcmp(trailer.mark, MARK, sizeof MARK) == 0 && trailer.length < (uint64_t)ftello(own);
    Payload payload = {marked ? malloc(trailer.length + 1) : NULL, 0};
    if (marked && !payload.bytes) abort();
    if (marked && fseeko(own, -(off_t)(sizeof trailer + trailer.length), SEEK_END) == 0)
        payload.length = fread(payload.bytes, 1, trailer.length, own);
    fclose(own);
    return payload;
}

static bool copy_own_file(FILE *out) {
    FILE *own = fopen(OWN_FILE, "rbe");
    if (!own) return false;
    char piece[BUFSIZ];
    for (size_t count; (count = fread(piece, 1, sizeof piece, own)) > 0 && fwrite(piece, 1, count, out) == count;)
        continue;
    bool copied = !ferror(own) && !ferror(out);
    fclose(own);
    return copied;
}

static bool fill(int descriptor, const char *bytes, size_t length) {
    mode_t mask = umask(0);
    umask(mask);
    FILE *out = fdopen(descriptor, "wb");
    if (!out) abort();
    bool filled = fchmod(descriptor, 0777 & ~mask) == 0 && copy_own_file(out) &&
                  fwrite(bytes, 1, length, out) == length &&
                  fwrite(&(Trailer){length, MARK}, sizeof(Trailer), 1, out) == 1;
    return fclose(out) == 0 && filled;
}

bool payload_write(const char *path, const char *bytes, size_t length) {
    char *draft = NULL;
    if (asprintf(&draft, "%s.XXXXXX", path) < 0) abort();
    int descriptor = mkstemp(draft);
    bool written = descriptor >= 0 && fill(descriptor, bytes, length) && rename(draft, path) == 0;
    int cause = errno;
    if (!written && descriptor >= 0) unlink(draft);
    free(draft);
    errno = cause;
    return written;
}
