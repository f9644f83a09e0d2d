#include "support/files.h"

#include "support/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read_within(Arena *arena, const char *path, size_t limit, Text *contents, Error *error) {
    enum { STEP = 1 << 16 };
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    Buffer buffer = {0};
    ssize_t got = 0;
    do {
        got = read(descriptor, buffer_reserve(&buffer, STEP), STEP);
        if (got > 0) buffer.length += (size_t)got;
    } while ((got > 0 && buffer.length <= limit) || (got < 0 && errno == EINTR));
    if (got < 0) error_format(error, "cannot read %s: %s", path, strerror(errno));
    if (got > 0) error_format(error, "cannot read %s: it is larger than the limit of %zu MiB", path, limit >> 20);
    *contents = (Text){arena_string(arena, buffer_text(&buffer)), buffer.length};
    buffer_free(&buffer);
    close(descriptor);
    return got == 0;
}

bool descriptor_write(int descriptor, Text contents) {
    while (contents.length > 0) {
        ssize_t written = write(descriptor, contents.bytes, contents.length);
        if (written >= 0) {
            contents = (Text){contents.bytes + written, contents.length - (size_t)written};
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool file_write(const char *path, Text contents, Error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int cause = descriptor >= 0 && descriptor_write(descriptor, contents) ? 0 : errno;
    if (descriptor >= 0 && close(descriptor) != 0 && !cause) cause = errno;
    return !cause || FAIL(error, "cannot write %s: %s", path, strerror(cause));
}

bool folder_create(const char *path, unsigned mode, Error *error) {
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix) return FAIL(error, "cannot create %s: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0') continue;
        snprintf(prefix, sizeof prefix, "%.*s", (int)end, path);
        if (mkdir(prefix, mode) != 0 && errno != EEXIST)
            return FAIL(error, "cannot create %s: %s", prefix, strerror(errno));
    }
    return true;
}

const char *path_beside(Arena *arena, const char *file, const char *path) {
    if (path[0] == '/') return path;
    const char *slash = strrchr(file, '/');
    int folder_length = slash ? (int)(slash - file) + 1 : 0;
    char working[PATH_MAX];
    if (file[0] == '/' || !getcwd(working, sizeof working))
        return arena_format(arena, "%.*s%s", folder_length, file, path);
    return arena_format(arena, "%s/%.*s%s", working, folder_length, file, path);
}
