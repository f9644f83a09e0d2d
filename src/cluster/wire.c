#include "cluster/wire.h"

#include <string.h>

typedef struct Envelope {
    uint32_t kind, peer;
    uint64_t length;
} Envelope;

size_t message_open(Buffer *out, MessageKind kind, uint32_t peer) {
    put_plain(out, &(Envelope){kind, peer, 0}, sizeof(Envelope));
    return out->length;
}

void message_close(Buffer *out, size_t opened) {
    uint64_t length = out->length - opened;
    memcpy(out->bytes + opened - sizeof length, &length, sizeof length);
}

void message_put(Buffer *out, Message message) {
    put_plain(out, &(Envelope){message.kind, message.peer, message.body.length}, sizeof(Envelope));
    buffer_append(out, message.body);
}

bool message_take(Text *rest, Message *message) {
    Text after = *rest, head;
    Envelope envelope;
    if (!take_bytes(&after, sizeof envelope, &head)) return false;
    memcpy(&envelope, head.bytes, sizeof envelope);
    *message = (Message){.kind = (MessageKind)envelope.kind, .peer = envelope.peer};
    if (!take_bytes(&after, envelope.length, &message->body)) return false;
    *rest = after;
    return true;
}

void buffer_keep_rest(Buffer *buffer, Text rest) {
    if (rest.length && rest.bytes != buffer->bytes) memmove(buffer->bytes, rest.bytes, rest.length);
    buffer->length = rest.length;
}

uint64_t peruse_count(Perusal *perusal) {
    uint64_t count = 0;
    perusal->broken = perusal->broken || !take_count(&perusal->rest, &count);
    return perusal->broken ? 0 : count;
}

uint32_t peruse_index(Perusal *perusal, uint64_t limit) {
    uint64_t index = peruse_count(perusal);
    perusal->broken |= index >= limit;
    return perusal->broken ? 0 : (uint32_t)index;
}

Text peruse_text(Perusal *perusal) {
    Text text = {0};
    perusal->broken = perusal->broken || !take_counted(&perusal->rest, &text);
    return perusal->broken ? text_of("") : text;
}

const char *peruse_nullable(Perusal *perusal, Arena *arena) {
    return peruse_count(perusal) ? arena_string(arena, peruse_text(perusal)) : NULL;
}

void peruse_plain(Perusal *perusal, void *value, size_t size) {
    Text bytes = {0};
    perusal->broken = perusal->broken || !take_bytes(&perusal->rest, size, &bytes);
    if (size && perusal->broken) memset(value, 0, size);
    if (size && !perusal->broken) memcpy(value, bytes.bytes, size);
}

void put_nullable(Buffer *out, const char *string) {
    put_count(out, string != NULL);
    if (string) put_counted(out, text_of(string));
}

void put_plain(Buffer *out, const void *value, size_t size) { buffer_append(out, (Text){value, size}); }
