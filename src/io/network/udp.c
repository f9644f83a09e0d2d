// UDP: a datagram that comes holds whole rows, and each row goes as one.
#include "io/network/intake.h"
#include "io/network/sockets.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// As many as UDP can carry.
enum { DATAGRAM_BYTES = 65536 };

typedef struct UdpReceiver {
    Intake intake;
    int descriptor;
    char datagram[DATAGRAM_BYTES];
} UdpReceiver;

static bool receive_datagrams(Intake *intake, Error *error) {
    UdpReceiver *udp = (UdpReceiver *)intake;
    for (Lane *lane = intake->lanes.items[0]; lane_has_room(intake, lane);) {
        ssize_t got = recv(udp->descriptor, udp->datagram, sizeof udp->datagram, 0);
        if (got < 0) return errno == EAGAIN || errno == EINTR || FAIL(error, "%s", strerror(errno));
        if (got > 0) lane_add(intake, lane, lane->next, 0, (Text){udp->datagram, (size_t)got});
    }
    return true;
}

static bool open_receiver(Receiver *receiver, Error *error) {
    static const Transport transport = {.receive = receive_datagrams};
    UdpReceiver *udp = (UdpReceiver *)receiver;
    udp->descriptor = socket_check(&receiver->link, &(bool){0}, error) ? socket_bind(&receiver->link, error) : -1;
    if (udp->descriptor < 0) return false;
    link_watch(&receiver->link, udp->descriptor);
    udp->intake.transport = &transport;
    intake_add_lane(&udp->intake, -1);
    return true;
}

static void warn_of_losses(const UdpReceiver *udp) {
    const Link *link = &udp->intake.receiver.link;
    uint32_t counts[SK_MEMINFO_VARS] = {0};
    getsockopt(udp->descriptor, SOL_SOCKET, SO_MEMINFO, counts, &(socklen_t){sizeof counts});
    if (counts[SK_MEMINFO_DROPS])
        attendant_warn(link->attendant, "%u datagrams for %s came faster than they were read, and were lost",
                       counts[SK_MEMINFO_DROPS], link->address.label);
}

static void shut_receiver(Receiver *receiver) {
    UdpReceiver *udp = (UdpReceiver *)receiver;
    if (udp->descriptor >= 0) {
        warn_of_losses(udp);
        close(udp->descriptor);
    }
    intake_free(&udp->intake);
}

static const SourceMethods methods = {.offer = intake_offer,
                                      .take = intake_take,
                                      .delay = intake_delay,
                                      .find_row = decoder_find_row,
                                      .close = receiver_close_source};

const ReceiverKind udp_receiver = {sizeof(UdpReceiver), open_receiver, intake_peek, shut_receiver, &methods};

typedef struct UdpSender {
    Sender sender;
    int descriptor;
} UdpSender;

static bool open_sender(Sender *sender, Error *error) {
    UdpSender *udp = (UdpSender *)sender;
    udp->descriptor = socket_check(&sender->link, &(bool){0}, error) ? socket_connect(&sender->link, error) : -1;
    return udp->descriptor >= 0;
}

// A refusal reports that an earlier datagram found no receiver, which UDP allows. This one is still to be sent.
static bool send_datagram(UdpSender *udp, Text row, Error *error) {
    Link *link = &udp->sender.link;
    while (send(udp->descriptor, row.bytes, row.length, 0) < 0) {
        if (errno == EMSGSIZE) return FAIL(error, "a row of %zu bytes is too long for a datagram", row.length);
        if (errno != EAGAIN && errno != EINTR && errno != ECONNREFUSED) return FAIL(error, "%s", strerror(errno));
        if (link_gives_up(link, error)) return false;
        link_await(link, udp->descriptor, POLLOUT, clock_microseconds() + SECONDS(1));
    }
    link_note_progress(link);
    return true;
}

static bool send_datagrams(Sender *sender, Text rows, Error *error) {
    while (rows.length)
        if (!send_datagram((UdpSender *)sender, take_row(sender, &rows), error)) return false;
    return true;
}

static void shut_sender(Sender *sender) {
    const UdpSender *udp = (const UdpSender *)sender;
    if (udp->descriptor >= 0) close(udp->descriptor);
}

const SenderKind udp_sender = {sizeof(UdpSender), open_sender, send_datagrams, NULL, shut_sender};
