#include "io/network/sockets.h"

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
// A peer that vanishes without a word is found out in about a minute.
enum { KEEP_ALIVE_IDLE_SECONDS = 30, KEEP_ALIVE_INTERVAL_SECONDS = 10, KEEP_ALIVE_PROBES = 3 };
#define CONNECT_TIME SECONDS(5)

// hosts := [host | "[" host "]"] ":" port
bool socket_check(const Link *link, bool *keep_open, Error *error) {
    const Address *address = &link->address;
    const char *colon = strrchr(address->hosts, ':'), *keeps = address_option(address, "keep_open");
    char *rest = NULL;
    long port = colon && colon[1] >= '0' && colon[1] <= '9' ? strtol(colon + 1, &rest, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *rest || *address->name || address->password)
        return FAIL(error, "expected HOST:PORT, with a port from 1 to 65535");
    *keep_open = keeps && strcmp(keeps, "false") != 0;
    return !*keep_open || !*keeps || strcmp(keeps, "true") == 0 || FAIL(error, "keep_open takes true or false");
}

static struct addrinfo *resolve(const Address *address, Error *error) {
    const char *colon = strrchr(address->hosts, ':');
    Text name = {address->hosts, (size_t)(colon - address->hosts)};
    if (name.length >= 2 && name.bytes[0] == '[' && colon[-1] == ']') name = (Text){name.bytes + 1, name.length - 2};
    if (name.length == 0) name = text_of("127.0.0.1");
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", TEXT_ARGUMENTS(name));
    struct addrinfo hints = {.ai_socktype = address->scheme == SCHEME_UDP ? SOCK_DGRAM : SOCK_STREAM,
                             .ai_flags = AI_NUMERICSERV},
                    *found = NULL;
    int cause = getaddrinfo(host, colon + 1, &hints, &found);
    if (cause) error_format(error, "the host cannot be found: %s", gai_strerror(cause));
    return cause ? NULL : found;
}

static void set_option(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

// An accepted connection inherits these.
static void set_stream_options(int descriptor) {
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, KEEP_ALIVE_IDLE_SECONDS);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, KEEP_ALIVE_INTERVAL_SECONDS);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPCNT, KEEP_ALIVE_PROBES);
}

// This and connect_to give an errno value, or zero.
static int bind_to(const Link *link, int descriptor, const struct addrinfo *place) {
    bool stream = link->address.scheme != SCHEME_UDP;
    set_option(descriptor, SOL_SOCKET, stream ? SO_REUSEADDR : SO_RCVBUF, stream ? 1 : RECEIVE_BUFFER_BYTES);
    bool bound = bind(descriptor, place->ai_addr, place->ai_addrlen) == 0;
    return bound && (!stream || listen(descriptor, SOMAXCONN) == 0) ? 0 : errno;
}

// Tried often enough, a local port where nobody listens is at last given to this end, which then connects to itself.
static bool talks_to_itself(int descriptor, const struct addrinfo *place) {
    struct sockaddr_storage own = {0};
    socklen_t length = sizeof own;
    return getsockname(descriptor, (struct sockaddr *)&own, &length) == 0 && length == place->ai_addrlen &&
           memcmp(&own, place->ai_addr, length) == 0;
}

static int connect_to(const Link *link, int descriptor, const struct addrinfo *place) {
    if (connect(descriptor, place->ai_addr, place->ai_addrlen) == 0) return 0;
    if (errno != EINPROGRESS) return errno;
    if (!link_await(link, descriptor, POLLOUT, clock_microseconds() + CONNECT_TIME))
        return link_is_interrupted(link) ? EINTR : ETIMEDOUT;
    int cause = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    return !cause && talks_to_itself(descriptor, place) ? ECONNREFUSED : cause;
}

static int open_socket(const Link *link, int (*attach)(const Link *, int, const struct addrinfo *), Error *error) {
    struct addrinfo *found = resolve(&link->address, error);
    int descriptor = -1;
    for (const struct addrinfo *place = found; place && descriptor < 0; place = place->ai_next) {
        descriptor = socket(place->ai_family, place->ai_socktype | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (descriptor >= 0 && place->ai_socktype == SOCK_STREAM) set_stream_options(descriptor);
        int cause = descriptor < 0 ? errno : attach(link, descriptor, place);
        if (cause) error_format(error, "%s", strerror(cause));
        if (cause && descriptor >= 0) close(descriptor);
        if (cause) descriptor = -1;
    }
    if (found) freeaddrinfo(found);
    return descriptor;
}

int socket_bind(const Link *link, Error *error) { return open_socket(link, bind_to, error); }

int socket_connect(const Link *link, Error *error) { return open_socket(link, connect_to, error); }

int socket_accept(int listener, Error *error) {
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    bool faulty = connection < 0 && errno != EAGAIN && errno != EINTR && errno != ECONNABORTED;
    error_format(error, "%s", faulty ? strerror(errno) : "");
    return connection;
}
