// Rows from TCP, as a client or a listener. Each connection has a reader to itself, so it has its own header, and its
// last bytes never join another's first.
#include "io/network/ends.h"
#include "io/network/sockets.h"
#include "io/reader.h"
#include "support/memory.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// Further clients wait in the system's queue.
enum { CONNECTIONS_MAX = 512, PEEK_BYTES = 64 << 10 };

typedef struct Connection {
    int descriptor;
    Buffer peeked;
    Reader *reader; // Once it has sent something.
    Arena arena;    // The reader's, until its layout is settled.
} Connection;

typedef struct TcpReceiver {
    Receiver receiver;
    bool keep_open;
    int listener; // Or -1.
    bool full;    // The listener is not being watched.
    bool ended;   // The latest connection to go was closed in good order, and that ends the input.
    Connection *connections[CONNECTIONS_MAX];
    uint32_t count, turn;
    Arena arena;
    VECTOR(Decoder *) decoders; // One for each layout, however many connections come.
} TcpReceiver;

static void add_connection(TcpReceiver *tcp, int descriptor) {
    Connection *connection = memory_zeroed(1, sizeof *connection);
    connection->descriptor = descriptor;
    tcp->connections[tcp->count++] = connection;
    link_watch(&tcp->receiver.link, descriptor);
    link_regain(&tcp->receiver.link);
}

static void remove_connection(TcpReceiver *tcp, uint32_t index) {
    Connection *connection = tcp->connections[index];
    reader_free(connection->reader);
    link_ignore(&tcp->receiver.link, connection->descriptor);
    close(connection->descriptor);
    buffer_free(&connection->peeked);
    arena_free(&connection->arena);
    free(connection);
    tcp->count--;
    for (uint32_t i = index; i < tcp->count; i++) tcp->connections[i] = tcp->connections[i + 1];
    if (tcp->full) link_watch(&tcp->receiver.link, tcp->listener);
    tcp->full = false;
}

static bool admit_clients(TcpReceiver *tcp, Error *error) {
    while (tcp->count < CONNECTIONS_MAX) {
        int descriptor = socket_accept(tcp->listener, error);
        if (descriptor < 0) return !error->message[0];
        add_connection(tcp, descriptor);
    }
    if (!tcp->full) link_ignore(&tcp->receiver.link, tcp->listener);
    tcp->full = true;
    return true;
}

static bool gain_connections(TcpReceiver *tcp, Error *error) {
    Link *link = &tcp->receiver.link;
    if (tcp->listener >= 0) return admit_clients(tcp, error);
    if (tcp->count || tcp->ended || !link_retry_is_due(link)) return true;
    int descriptor = socket_connect(link, error);
    if (descriptor >= 0) add_connection(tcp, descriptor);
    if (descriptor < 0 && !link_is_interrupted(link)) link_lose(link, error->message);
    return true;
}

static bool tcp_open(Receiver *receiver, Error *error) {
    TcpReceiver *tcp = (TcpReceiver *)receiver;
    Link *link = &receiver->link;
    tcp->listener = -1;
    if (!socket_check(link, &tcp->keep_open, error)) return false;
    tcp->keep_open |= receiver->source.settings->file.follow != FOLLOW_NOT;
    if (link->address.scheme == SCHEME_TCP_LISTEN) {
        tcp->listener = socket_bind(link, error);
        if (tcp->listener >= 0) link_watch(link, tcp->listener);
        return tcp->listener >= 0;
    }
    int descriptor = socket_connect(link, error);
    if (descriptor >= 0) add_connection(tcp, descriptor);
    if (descriptor < 0 && tcp->keep_open) link_lose(link, error->message);
    return descriptor >= 0 || tcp->keep_open;
}

// A listener takes a client that leaves without a byte for a probe of its port.
static void part_with(TcpReceiver *tcp, uint32_t index, bool broken) {
    Link *link = &tcp->receiver.link;
    const Reader *reader = tcp->connections[index]->reader;
    const char *cause = !broken                             ? "it closed the connection"
                        : reader && reader_has_rest(reader) ? "the connection broke within a row, which is dropped"
                                                            : "the connection broke";
    if (tcp->listener < 0 || reader) tcp->ended = !broken && !tcp->keep_open;
    if (tcp->listener < 0 && !tcp->ended) link_lose(link, cause);
    if (tcp->listener >= 0 && reader && broken)
        attendant_warn(link->attendant, "lost a client of %s (%s)", link->address.label, cause);
    remove_connection(tcp, index);
}

// Whether it has sent something. If not, it may have gone, and been removed.
static bool has_spoken(TcpReceiver *tcp, uint32_t index) {
    const Connection *connection = tcp->connections[index];
    if (connection->reader || connection->peeked.length) return true;
    ssize_t got = recv(connection->descriptor, &(char){0}, 1, MSG_PEEK);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) part_with(tcp, index, got < 0);
    return got > 0;
}

// The sample is of the first connection to send anything, which stays first in the list.
static Arrival tcp_peek(Receiver *receiver, Buffer *into, Error *error) {
    TcpReceiver *tcp = (TcpReceiver *)receiver;
    if (!gain_connections(tcp, error)) return ARRIVAL_FAILED;
    uint32_t index = 0;
    for (uint32_t before = tcp->count; index < tcp->count && !has_spoken(tcp, index); before = tcp->count)
        index += tcp->count == before;
    if (index == tcp->count) return tcp->ended ? ARRIVAL_END : ARRIVAL_NOTHING_YET;
    Connection *connection = tcp->connections[index];
    tcp->connections[index] = tcp->connections[0];
    tcp->connections[0] = connection;
    char *room = buffer_reserve(&connection->peeked, PEEK_BYTES);
    ssize_t got = read(connection->descriptor, room, PEEK_BYTES);
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) return ARRIVAL_NOTHING_YET;
    if (got < 0) error_format(error, "%s, before its columns were inferred", strerror(errno));
    if (got <= 0) return got < 0 ? ARRIVAL_FAILED : ARRIVAL_END;
    buffer_append(into, (Text){room, (size_t)got});
    connection->peeked.length += (size_t)got;
    return ARRIVAL_BYTES;
}

static Reader *reader_of(const TcpReceiver *tcp, Connection *connection) {
    const Source *source = &tcp->receiver.source;
    Connector connector = {.label = source->label,
                           .descriptor = connection->descriptor,
                           .borrowed = true,
                           .live = true,
                           .unread = buffer_text(&connection->peeked)};
    if (!connection->reader) {
        connection->reader = reader_create(&connection->arena, &connector, source->settings, source->settings->path);
        connection->reader->counts_lines = tcp->listener >= 0;
    }
    return connection->reader;
}

// As against a fault in what it sent.
static bool is_broken(const Connection *connection) {
    struct tcp_info state = {0};
    getsockopt(connection->descriptor, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state});
    return state.tcpi_state == TCP_CLOSE;
}

// Asks each connection once, from the one after the latest to give rows. `turn` stays at one that has some.
static bool ask_connections(TcpReceiver *tcp, Demand demand, Offer *offer, Error *error) {
    for (uint32_t left = tcp->count; left > 0; left--) {
        uint32_t index = tcp->turn % tcp->count, before = tcp->count;
        if (has_spoken(tcp, index)) {
            Connection *connection = tcp->connections[index];
            bool sound = reader_offer(reader_of(tcp, connection), demand, offer, error);
            tcp->turn = index;
            if (sound && offer->rows) return true;
            if (!sound && !is_broken(connection)) return false;
            if (!sound || (offer->ended && !demand.closing)) part_with(tcp, index, !sound);
        }
        tcp->turn = index + (tcp->count == before);
    }
    *offer = (Offer){.ended = demand.closing, .descriptor = tcp->receiver.link.events};
    return true;
}

static bool tcp_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    TcpReceiver *tcp = (TcpReceiver *)source;
    link_silence(&tcp->receiver.link);
    if (!demand.closing && !gain_connections(tcp, error)) return link_blame(&tcp->receiver.link, error);
    if (!ask_connections(tcp, demand, offer, error)) return false;
    if (tcp->ended && tcp->count == 0 && tcp->listener >= 0 && !admit_clients(tcp, error))
        return link_blame(&tcp->receiver.link, error);
    offer->ended = !offer->rows && (demand.closing || (tcp->ended && tcp->count == 0));
    return true;
}

static bool layouts_agree(const Layout *left, const Layout *right) {
    size_t columns = left->columns && right->columns ? left->settings->row->count * sizeof *left->columns : 0;
    return left->format == right->format && left->notation.separator == right->notation.separator &&
           left->notation.trims == right->notation.trims && left->headed == right->headed &&
           left->at_total == right->at_total && left->column_count == right->column_count &&
           left->columns_needed == right->columns_needed &&
           (!columns || memcmp(left->columns, right->columns, columns) == 0);
}

// Chunks name their decoder after its connection has gone, so decoders stay, and connections share them.
static void keep_decoder(TcpReceiver *tcp, Connection *connection) {
    Reader *reader = connection->reader;
    if (reader->arena == &tcp->arena) return;
    reader->arena = &tcp->arena;
    FOR_EACH(decoder, tcp->decoders) {
        if (!layouts_agree(&(*decoder)->layout, &reader->decoder->layout)) continue;
        reader->decoder = *decoder;
        return;
    }
    arena_adopt(&tcp->arena, &connection->arena);
    VECTOR_PUSH(&tcp->arena, &tcp->decoders, reader->decoder);
}

static void tcp_take(Source *source, size_t rows, Chunk *chunk) {
    TcpReceiver *tcp = (TcpReceiver *)source;
    Connection *connection = tcp->connections[tcp->turn++];
    keep_decoder(tcp, connection);
    reader_take(connection->reader, rows, chunk);
}

static double tcp_delay(Source *source, size_t *cursor) {
    const TcpReceiver *tcp = (const TcpReceiver *)source;
    return reader_delay(tcp->connections[tcp->turn]->reader, cursor);
}

static void tcp_shut(Receiver *receiver) {
    TcpReceiver *tcp = (TcpReceiver *)receiver;
    while (tcp->count) remove_connection(tcp, tcp->count - 1);
    if (tcp->listener >= 0) close(tcp->listener);
    arena_free(&tcp->arena);
}

static const SourceMethods methods = {.offer = tcp_offer,
                                      .take = tcp_take,
                                      .delay = tcp_delay,
                                      .find_row = decoder_find_row,
                                      .close = receiver_close_source};

const ReceiverKind tcp_receiver = {sizeof(TcpReceiver), tcp_open, tcp_peek, tcp_shut, &methods};
