// Plain sockets: one connection, made once.
#include "io/connector.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// Room for bursts of datagrams, which nothing holds back. The system may grant less.
enum { RECEIVE_BUFFER_BYTES = 4 << 20 };

typedef struct Plain {
    const char *prefix;
    int type;
    bool binds[2]; // For each direction; otherwise it connects.
} Plain;

static const Plain schemes[] = {
    {"tcp://", SOCK_STREAM, {false, false}},
    {"tcp-listen://", SOCK_STREAM, {true, true}},
    {"udp://", SOCK_DGRAM, {[DIRECTION_IN] = true}},
};

// place := [host | "[" host "]"] ":" port
static struct addrinfo *resolve(const char *address, const Plain *scheme, Error *error) {
    const char *place = address + strlen(scheme->prefix), *colon = strrchr(place, ':');
    char *rest = NULL;
    long port = colon && colon[1] >= '0' && colon[1] <= '9' ? strtol(colon + 1, &rest, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *rest) {
        error_format(error, "cannot open %s: expected %sHOST:PORT, with a port from 1 to 65535", address,
                     scheme->prefix);
        return NULL;
    }
    Text name = {place, (size_t)(colon - place)};
    if (name.length >= 2 && place[0] == '[' && colon[-1] == ']') name = (Text){place + 1, name.length - 2};
    if (name.length == 0) name = text_of("127.0.0.1");
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", TEXT_ARGUMENTS(name));
    struct addrinfo hints = {.ai_socktype = scheme->type, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    int cause = getaddrinfo(host, colon + 1, &hints, &found);
    if (cause) error_format(error, "cannot find the host of %s: %s", address, gai_strerror(cause));
    return cause ? NULL : found;
}

static void set_option(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

static bool bind_to(int descriptor, const struct addrinfo *place) {
    bool stream = place->ai_socktype == SOCK_STREAM;
    set_option(descriptor, SOL_SOCKET, stream ? SO_REUSEADDR : SO_RCVBUF, stream ? 1 : RECEIVE_BUFFER_BYTES);
    return bind(descriptor, place->ai_addr, place->ai_addrlen) == 0 && (!stream || listen(descriptor, 1) == 0);
}

// The descriptor, or -1 with errno set.
static int open_place(const struct addrinfo *place, bool binds) {
    int descriptor = socket(place->ai_family, place->ai_socktype | SOCK_CLOEXEC | (binds ? SOCK_NONBLOCK : 0), 0);
    if (descriptor < 0) return -1;
    // Rows go out as soon as they are written. An accepted connection inherits this.
    if (place->ai_socktype == SOCK_STREAM) set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    if (binds ? bind_to(descriptor, place) : connect(descriptor, place->ai_addr, place->ai_addrlen) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

bool socket_accept(Connector *connector, Error *error) {
    int connection = accept4(connector->descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return errno == EAGAIN || errno == EINTR || errno == ECONNABORTED ||
               FAIL(error, "cannot accept a connection on %s: %s", connector->label, strerror(errno));
    close(connector->descriptor);
    connector->descriptor = connection;
    connector->listening = false;
    return true;
}

static bool await_reader(Connector *connector, Error *error) {
    bool going = true;
    while (going && connector->listening) {
        if (poll(&(struct pollfd){.fd = connector->descriptor, .events = POLLIN}, 1, -1) < 0)
            going = FAIL(error, "stopped waiting for a connection on %s: %s", connector->label, strerror(errno));
        else
            going = socket_accept(connector, error);
    }
    if (!going) close(connector->descriptor);
    return going;
}

bool socket_open(Connector *connector, const char *address, Direction direction, Error *error) {
    const Plain *scheme = schemes;
    while (strncmp(address, scheme->prefix, strlen(scheme->prefix)) != 0)
        if (++scheme == schemes + COUNT_OF(schemes))
            return FAIL(error,
                        "cannot open %s: %.*s:// is not supported; use a file, -, tcp://, tcp-listen:// or udp://",
                        address, (int)strcspn(address, ":"), address);
    struct addrinfo *found = resolve(address, scheme, error);
    if (!found) return false;
    bool binds = scheme->binds[direction];
    for (const struct addrinfo *place = found; place && connector->descriptor < 0; place = place->ai_next)
        connector->descriptor = open_place(place, binds);
    int cause = errno;
    freeaddrinfo(found);
    if (connector->descriptor < 0)
        return FAIL(error, "cannot %s %s: %s", binds ? "listen on" : "connect to", address, strerror(cause));
    connector->live = true;
    connector->datagrams = scheme->type == SOCK_DGRAM;
    connector->listening = binds && !connector->datagrams;
    return direction == DIRECTION_IN || await_reader(connector, error);
}
