// Rows to TCP, as a client or a listener. Rows are kept until the peer's system has acknowledged them, and a new
// connection begins with the header and the first row that was not, so nobody gets the second half of a row.
#include "io/formats.h"
#include "io/network/ends.h"
#include "io/network/sockets.h"

#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

// No event tells of an acknowledgement.
#define ACKNOWLEDGEMENT_STEP MILLISECONDS(2)
#define WAIT_STEP SECONDS(1)

typedef struct TcpSender {
    Sender sender;
    int listener, connection; // Or -1.
    Buffer rows;              // From the start of one.
    size_t header_sent, sent; // On this connection.
    size_t unacknowledged;    // The last bytes of those.
    bool half_closed;         // The peer writes no more, and has been seen to read all the same.
} TcpSender;

static bool is_transient(int cause) { return cause == EAGAIN || cause == EINTR; }

static void forget_acknowledged(TcpSender *tcp) {
    size_t acknowledged = tcp->sent > tcp->unacknowledged ? tcp->sent - tcp->unacknowledged : 0;
    Scan scan = scan_from(0);
    scan_all(&tcp->sender.framing, &scan, tcp->rows.bytes, acknowledged);
    if (scan.whole == 0) return;
    tcp->rows.length -= scan.whole;
    tcp->sent -= scan.whole;
    memmove(tcp->rows.bytes, tcp->rows.bytes + scan.whole, tcp->rows.length);
}

static void hang_up(TcpSender *tcp, int cause) {
    forget_acknowledged(tcp);
    close(tcp->connection);
    tcp->connection = -1;
    tcp->header_sent = tcp->sent = tcp->unacknowledged = 0;
    tcp->half_closed = false;
    link_lose(&tcp->sender.link, cause == EPIPE || cause == ECONNRESET ? "its reader has gone" : strerror(cause));
}

// One attempt, after its pause. False if no later one could do better.
static bool try_to_connect(TcpSender *tcp, Error *error) {
    Link *link = &tcp->sender.link;
    if (tcp->listener >= 0) {
        link_await(link, tcp->listener, POLLIN, clock_microseconds() + WAIT_STEP);
        tcp->connection = socket_accept(tcp->listener, error);
        if (tcp->connection < 0) return !error->message[0];
    } else {
        link_await(link, -1, 0, link->retry_at);
        if (!link_retry_is_due(link)) return true;
        tcp->connection = socket_connect(link, error);
    }
    if (tcp->connection < 0) link_lose(link, error->message);
    if (tcp->connection >= 0) link_regain(link);
    return true;
}

static bool tcp_open(Sender *sender, Error *error) {
    TcpSender *tcp = (TcpSender *)sender;
    Link *link = &sender->link;
    tcp->listener = tcp->connection = -1;
    bool keep_open, listens = link->address.scheme == SCHEME_TCP_LISTEN;
    if (!socket_check(link, &keep_open, error)) return false;
    if (!listens && !keep_open) return (tcp->connection = socket_connect(link, error)) >= 0;
    if (listens && (tcp->listener = socket_bind(link, error)) < 0) return false;
    while (tcp->connection < 0) {
        if (link_is_interrupted(link)) return FAIL(error, "the run was interrupted before there was a reader");
        if (!try_to_connect(tcp, error)) return false;
    }
    return true;
}

static bool has_unsent(const TcpSender *tcp) {
    return tcp->header_sent < tcp->sender.header.length || tcp->sent < tcp->rows.length;
}

// Sends what fits, and learns what has arrived. Gives an errno value, or zero.
static int exchange(TcpSender *tcp) {
    bool heading = tcp->header_sent < tcp->sender.header.length;
    size_t *sent = heading ? &tcp->header_sent : &tcp->sent;
    Text bytes = text_after(buffer_text(heading ? &tcp->sender.header : &tcp->rows), *sent);
    ssize_t taken = send(tcp->connection, bytes.length ? bytes.bytes : "", bytes.length, MSG_NOSIGNAL);
    int cause = taken < 0 && !is_transient(errno) ? errno : 0, queued = 0;
    if (ioctl(tcp->connection, SIOCOUTQ, &queued) != 0) return errno;
    if (taken > 0) *sent += (size_t)taken;
    if (taken > 0 || (size_t)queued < tcp->unacknowledged) link_note_progress(&tcp->sender.link);
    // A reader may have taken the last row and gone, which is no loss.
    bool complete = queued == 0 && !has_unsent(tcp);
    tcp->unacknowledged = (size_t)queued;
    return complete ? 0 : cause;
}

static bool deliver(TcpSender *tcp, bool acknowledged, Error *error) {
    Link *link = &tcp->sender.link;
    while (has_unsent(tcp) || (acknowledged && tcp->unacknowledged)) {
        if (link_gives_up(link, error) || (tcp->connection < 0 && !try_to_connect(tcp, error))) return false;
        if (tcp->connection < 0) continue;
        int cause = exchange(tcp);
        if (cause)
            hang_up(tcp, cause);
        else if (has_unsent(tcp))
            link_await(link, tcp->connection, POLLOUT, clock_microseconds() + WAIT_STEP);
        else if (acknowledged && tcp->unacknowledged)
            link_await(link, -1, 0, clock_microseconds() + ACKNOWLEDGEMENT_STEP);
    }
    link_note_progress(link);
    // Only when that is most of what is kept, so that the moving is paid for by the sending.
    if (tcp->unacknowledged <= tcp->rows.length / 2) forget_acknowledged(tcp);
    return true;
}

static bool peer_has_closed(const TcpSender *tcp) {
    return poll(&(struct pollfd){.fd = tcp->connection, .events = POLLRDHUP}, 1, 0) > 0;
}

// A write to a peer that has gone still succeeds, and the next may be long in coming. So that one is seen through.
static bool tcp_send(Sender *sender, Text rows, Error *error) {
    TcpSender *tcp = (TcpSender *)sender;
    buffer_append(&tcp->rows, rows);
    bool doubtful = !tcp->half_closed && peer_has_closed(tcp);
    if (!deliver(tcp, doubtful, error)) return false;
    if (doubtful) tcp->half_closed = peer_has_closed(tcp);
    return true;
}

static bool tcp_flush(Sender *sender, Error *error) { return deliver((TcpSender *)sender, true, error); }

static void tcp_shut(Sender *sender) {
    TcpSender *tcp = (TcpSender *)sender;
    if (tcp->connection >= 0) {
        // Closing with bytes unread would reset the connection, which can cost the peer the rows that it has not read.
        recv(tcp->connection, NULL, INT32_MAX, MSG_TRUNC);
        close(tcp->connection);
    }
    if (tcp->listener >= 0) close(tcp->listener);
    buffer_free(&tcp->rows);
}

const SenderKind tcp_sender = {sizeof(TcpSender), tcp_open, tcp_send, tcp_flush, tcp_shut};
