#include "io/network/network.h"

#include "io/decoding.h"
#include "io/network/ends.h"
#include "io/open.h"
#include "runtime/time_style.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const ReceiverKind *receiver;
    const SenderKind *sender;
    const char *package; // Without which it is not built.
} kinds[SCHEME_COUNT] = {
    [SCHEME_TCP] = {&tcp_receiver, &tcp_sender, NULL},       [SCHEME_TCP_LISTEN] = {&tcp_receiver, &tcp_sender, NULL},
    [SCHEME_UDP] = {&udp_receiver, &udp_sender, NULL},
#ifdef HIRUNDO_NATS_LIBRARY
    [SCHEME_NATS] = {&nats_receiver, &nats_sender, NULL},
#else
    [SCHEME_NATS] = {.package = "libnats-dev"},
#endif
#ifdef HIRUNDO_KAFKA_LIBRARY
    [SCHEME_KAFKA] = {&kafka_receiver, &kafka_sender, NULL},
#else
    [SCHEME_KAFKA] = {.package = "librdkafka-dev"},
#endif
};

static bool check_built(const Link *link, Error *error) {
    const char *package = kinds[link->address.scheme].package;
    if (package)
        error_format(error, "this hirundo was built without the client library; install %s and build it again",
                     package);
    return !package || link_blame(link, error);
}

static bool open_link(Link *link, const EndpointSettings *settings, Direction direction, Error *error) {
    if (link_open(link, settings, direction, error) && check_built(link, error)) return true;
    link_close(link);
    return false;
}

bool receiver_open(Connector *connector, const EndpointSettings *settings, Error *error) {
    Link link;
    if (!open_link(&link, settings, DIRECTION_IN, error)) return false;
    const ReceiverKind *kind = kinds[link.address.scheme].receiver;
    Receiver *receiver = memory_zeroed(1, kind->size);
    *receiver = (Receiver){.source.settings = settings, .kind = kind, .link = link, .format = format_settle(settings)};
    if (!kind->open(receiver, error)) {
        link_blame(&receiver->link, error);
        receiver_close(receiver);
        return false;
    }
    receiver->source.settings = NULL;
    *connector = (Connector){
        .label = link.address.label, .descriptor = link.events, .borrowed = true, .live = true, .receiver = receiver};
    return true;
}

Arrival receiver_peek(Receiver *receiver, Buffer *into, Error *error) {
    link_silence(&receiver->link);
    Arrival arrival = receiver->kind->peek(receiver, into, error);
    if (arrival == ARRIVAL_FAILED) link_blame(&receiver->link, error);
    return arrival;
}

Source *receiver_source(Receiver *receiver, const EndpointSettings *settings) {
    receiver->format = format_settle(settings);
    receiver->source = (Source){.methods = receiver->kind->methods,
                                .settings = settings,
                                .decode = decoder_decode,
                                .times = time_style_of(settings->timezone, settings->time_format),
                                .label = receiver->link.address.label,
                                .live = true,
                                .textual = receiver->format != FORMAT_RAW};
    return &receiver->source;
}

void receiver_close(Receiver *receiver) {
    receiver->kind->shut(receiver);
    link_close(&receiver->link);
    free(receiver);
}

void receiver_close_source(Source *source) { receiver_close((Receiver *)source); }

Text take_row(const Sender *sender, Text *rows) {
    Scan scan = scan_from(0);
    scan_rows(&sender->framing, &scan, rows->bytes, rows->length, 1);
    Text row = {rows->bytes, scan.rows ? scan.whole : rows->length};
    *rows = text_after(*rows, row.length);
    return row;
}

Text take_message(const Sender *sender, Text *rows) {
    Text row = take_row(sender, rows);
    row.length -= !sender->framing.row_size && row.bytes[row.length - 1] == '\n';
    return row;
}

static bool note_outcome(Sender *sender, bool done, Error *error) {
    sender->failed |= !done;
    return done || link_blame(&sender->link, error);
}

static bool write_rows(Sink *sink, Text rows, Error *error) {
    Sender *sender = (Sender *)sink;
    return note_outcome(sender, sender->kind->send(sender, rows, error), error);
}

// Printed text need not end a line where a block ends, and that must not decide what the messages are.
static bool write_lines(Sink *sink, Text text, Error *error) {
    Buffer *held = &((Sender *)sink)->unfinished;
    const char *last = memrchr(text.bytes, '\n', text.length);
    Text rest = last ? text_after(text, (size_t)(last + 1 - text.bytes)) : text;
    buffer_append(held, (Text){text.bytes, text.length - rest.length});
    if (last && !write_rows(sink, buffer_text(held), error)) return false;
    if (last) held->length = 0;
    buffer_append(held, rest);
    return true;
}

static bool flush(Sender *sender, Error *error) {
    Text rest = buffer_text(&sender->unfinished);
    sender->unfinished.length = 0;
    if (rest.length && !write_rows(&sender->sink, rest, error)) return false;
    return !sender->kind->flush || note_outcome(sender, sender->kind->flush(sender, error), error);
}

static bool mark(Sink *sink, Buffer *position, Error *error) {
    (void)position;
    return flush((Sender *)sink, error);
}

static void free_sender(Sender *sender) {
    link_close(&sender->link);
    buffer_free(&sender->header);
    buffer_free(&sender->unfinished);
    free(sender);
}

static bool close_sender(Sink *sink, Error *error) {
    Sender *sender = (Sender *)sink;
    bool done = sender->failed || flush(sender, error);
    sender->kind->shut(sender);
    free_sender(sender);
    return done;
}

Sink *sender_open(const EndpointSettings *settings, Error *error) {
    Link link;
    if (!open_link(&link, settings, DIRECTION_OUT, error)) return NULL;
    const SenderKind *kind = kinds[link.address.scheme].sender;
    Sender *sender = memory_zeroed(1, kind->size);
    *sender = (Sender){.kind = kind, .link = link, .settings = *settings};
    if (!sink_prepare(&sender->sink, &sender->settings, &sender->framing, &sender->header, error)) {
        free_sender(sender);
        return NULL;
    }
    bool lines = kind != &tcp_sender && sender->settings.format == FORMAT_TEXT;
    sender->sink.write = lines ? write_lines : write_rows;
    sender->sink.mark = mark;
    sender->sink.close = close_sender;
    // A broker's message is a row, and each TCP connection gets a header of its own.
    if (kind != &udp_sender) sender->sink.header = (Text){0};
    if (note_outcome(sender, kind->open(sender, error), error)) return &sender->sink;
    close_sender(&sender->sink, error);
    return NULL;
}
