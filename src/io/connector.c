#include "io/connector.h"

#include "io/network/network.h"
#include "runtime/endpoint.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The default of 64 KiB would make every block from a busy pipe a small one.
enum { PIPE_BYTES = 1 << 20 };

static const struct {
    const char *path;
    Direction direction;
    int descriptor;
    const char *label;
} standard_streams[] = {
    {"-", DIRECTION_IN, STDIN_FILENO, "stdin"},
    {"/dev/stdin", DIRECTION_IN, STDIN_FILENO, "stdin"},
    {"-", DIRECTION_OUT, STDOUT_FILENO, "stdout"},
    {"/dev/stdout", DIRECTION_OUT, STDOUT_FILENO, "stdout"},
    {"/dev/stderr", DIRECTION_OUT, STDERR_FILENO, "stderr"},
};

static bool fail_with(const Connector *connector, Direction direction, int cause, Error *error) {
    const char *why = cause == EPIPE ? "its reader has closed it (broken pipe)" : strerror(cause);
    if (cause == EISDIR) why = "it is a folder, not a file";
    return FAIL(error, "cannot %s %s: %s", direction == DIRECTION_IN ? "read" : "write", connector->label, why);
}

static int open_descriptor(Connector *connector, const char *path, Direction direction) {
    for (size_t i = 0; i < COUNT_OF(standard_streams); i++) {
        if (standard_streams[i].direction != direction || strcmp(standard_streams[i].path, path) != 0) continue;
        connector->borrowed = true;
        connector->label = standard_streams[i].label;
        return standard_streams[i].descriptor;
    }
    // O_NONBLOCK lets a named pipe open before it has a writer.
    int flags = direction == DIRECTION_IN ? O_RDONLY | O_NONBLOCK : O_WRONLY | O_CREAT;
    return open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
}

bool connector_open(Connector *connector, const char *path, Direction direction, Error *error) {
    *connector = (Connector){.label = path, .descriptor = -1};
    if (direction == DIRECTION_IN && strcmp(path, BLANK_PATH) == 0) {
        *connector = (Connector){
            .label = "the empty record", .descriptor = -1, .borrowed = true, .unread = text_of("\n"), .ended = true};
        return true;
    }
    connector->descriptor = open_descriptor(connector, path, direction);
    struct stat status;
    if (connector->descriptor < 0 || fstat(connector->descriptor, &status) != 0)
        return fail_with(connector, direction, errno, error);
    if (S_ISDIR(status.st_mode)) {
        connector_close(connector, error);
        return fail_with(connector, direction, EISDIR, error);
    }
    if (S_ISFIFO(status.st_mode) && direction == DIRECTION_IN) fcntl(connector->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    connector->live = !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode);
    connector->device = status.st_dev;
    connector->inode = status.st_ino;
    return true;
}

bool path_is_live(const char *path) {
    struct stat status;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode);
}

// Asking first leaves the flags of a borrowed descriptor, which other processes share, as they are.
static bool is_readable(const Connector *connector) {
    return !connector->live || poll(&(struct pollfd){.fd = connector->descriptor, .events = POLLIN}, 1, 0) > 0;
}

Arrival connector_read(Connector *connector, size_t wanted, Buffer *into, Error *error) {
    if (connector->unread.length) {
        buffer_append(into, connector->unread);
        connector->unread.length = 0;
        return ARRIVAL_BYTES;
    }
    if (connector->receiver) return receiver_peek(connector->receiver, into, error);
    char *room = buffer_reserve(into, wanted);
    if (connector->ended) return ARRIVAL_END;
    if (!is_readable(connector)) return ARRIVAL_NOTHING_YET;
    ssize_t got = read(connector->descriptor, room, wanted);
    if (got > 0) {
        into->length += (size_t)got;
        return ARRIVAL_BYTES;
    }
    if (got == 0) return ARRIVAL_END;
    if (errno == EAGAIN || errno == EINTR) return ARRIVAL_NOTHING_YET;
    fail_with(connector, DIRECTION_IN, errno, error);
    return ARRIVAL_FAILED;
}

bool connector_write(Connector *connector, Text bytes, Error *error) {
    return descriptor_write(connector->descriptor, bytes) || fail_with(connector, DIRECTION_OUT, errno, error);
}

bool connector_close(Connector *connector, Error *error) {
    if (connector->receiver) receiver_close(connector->receiver);
    if (connector->borrowed || close(connector->descriptor) == 0 || errno == EINTR) return true;
    return fail_with(connector, DIRECTION_OUT, errno, error);
}
