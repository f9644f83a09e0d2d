#include "cluster/mpi/gateway.h"

#include "cluster/host.h"
#include "cluster/launch.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 256 << 10,
    // With so many blocks out, nobody waits for the gateway, and looking often would only take a processor from them.
    TICKETS_FOR_A_BUSY_RANK = 6,
};

typedef struct Gateway {
    Post *post;
    int socket;
    Buffer from_leader, to_leader;
    size_t passed; // Of the bytes to the leader.
    Prober prober;
    uint64_t tickets_out;
    bool dismissed;
} Gateway;

static void take_from_rank(void *data, Message message) {
    Gateway *gateway = data;
    gateway->tickets_out -= message.kind == MESSAGE_REPORT && gateway->tickets_out;
    if (message.kind == MESSAGE_STOP) gateway->tickets_out = 0;
    size_t opened = message_open(&gateway->to_leader, message.kind, message.peer);
    if (message.kind == MESSAGE_SILENCE && message.body.length == 0) put_count(&gateway->to_leader, message.peer);
    buffer_append(&gateway->to_leader, message.body);
    message_close(&gateway->to_leader, opened);
}

static void take_from_leader(Gateway *gateway, Message message) {
    if (message.peer < gateway->post->leader) {
        gateway->tickets_out += message.kind == MESSAGE_TICKET;
        gateway->post->send(gateway->post, message);
    } else if (message.kind == MESSAGE_PROBE) {
        Pulse pulse = prober_take_pulse(&gateway->prober);
        take_from_rank(gateway, (Message){MESSAGE_PROBE, message.peer, {(const char *)&pulse, sizeof pulse}});
    } else {
        gateway->dismissed = true;
    }
}

static bool would_wait(void) { return errno == EAGAIN || errno == EINTR; }

static bool read_socket(Gateway *gateway) {
    Buffer *bytes = &gateway->from_leader;
    ssize_t count = recv(gateway->socket, buffer_reserve(bytes, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
    if (count <= 0) return count < 0 && would_wait();
    bytes->length += (size_t)count;
    Text rest = buffer_text(bytes);
    for (Message message; message_take(&rest, &message);) take_from_leader(gateway, message);
    buffer_keep_rest(bytes, rest);
    return true;
}

// It never waits for the leader, which may be held up by its output, since the ranks would miss its beats.
static bool write_socket(Gateway *gateway) {
    Buffer *bytes = &gateway->to_leader;
    if (bytes->length == 0) return true;
    Text rest = {bytes->bytes + gateway->passed, bytes->length - gateway->passed};
    ssize_t count = send(gateway->socket, rest.bytes, rest.length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0) return would_wait();
    gateway->passed += (size_t)count;
    if (gateway->passed < bytes->length / 2) return true;
    buffer_keep_rest(bytes, (Text){rest.bytes + count, rest.length - (size_t)count});
    gateway->passed = 0;
    return true;
}

bool gateway_serve(Mesh *mesh, const char *socket_name) {
    Gateway gateway = {.post = mesh_post(mesh), .socket = launch_call_leader(socket_name)};
    if (gateway.socket < 0) return false;
    while (!gateway.dismissed && write_socket(&gateway) && read_socket(&gateway)) {
        struct pollfd wait = {.fd = gateway.socket, .events = gateway.to_leader.length ? POLLIN | POLLOUT : POLLIN};
        mesh_turn(mesh, take_from_rank, &gateway, gateway.tickets_out < TICKETS_FOR_A_BUSY_RANK * gateway.post->leader,
                  &wait);
    }
    while (gateway.dismissed && !mesh_has_sent_all(mesh)) mesh_turn(mesh, take_from_rank, &gateway, true, NULL);
    close(gateway.socket);
    buffer_free(&gateway.from_leader);
    buffer_free(&gateway.to_leader);
    return gateway.dismissed;
}
