#include "cluster/shared_file.h"

#include "io/fingerprint.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Likeness {
    Fingerprint fingerprint;
    struct timespec changed;
} Likeness;

static bool likeness_of(int descriptor, Likeness *likeness) {
    struct stat status;
    Trail trail = {0};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        !trail_load(&trail, descriptor, 0, (uint64_t)status.st_size))
        return false;
    *likeness = (Likeness){trail_fingerprint(&trail), status.st_mtim};
    return true;
}

void shared_file_put(int descriptor, const char *path, Buffer *out) {
    Arena arena = {0};
    Likeness likeness = {0};
    put_nullable(out, likeness_of(descriptor, &likeness) ? path_beside(&arena, "", path) : NULL);
    put_plain(out, &likeness, sizeof likeness);
    arena_free(&arena);
}

int shared_file_open(Perusal *perusal) {
    Arena arena = {0};
    const char *path = peruse_nullable(perusal, &arena);
    Likeness wanted, found;
    peruse_plain(perusal, &wanted, sizeof wanted);
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    arena_free(&arena);
    if (descriptor < 0 || (likeness_of(descriptor, &found) && memcmp(&wanted, &found, sizeof found) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

bool shared_file_read(int descriptor, uint64_t offset, Buffer *bytes, const char *label, Error *error) {
    for (size_t done = 0; done < bytes->length;) {
        ssize_t count = pread(descriptor, bytes->bytes + done, bytes->length - done, (off_t)(offset + done));
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return FAIL(error, "cannot read %s: %s", label, count ? strerror(errno) : "it was cut short");
        done += (size_t)count;
    }
    return true;
}
