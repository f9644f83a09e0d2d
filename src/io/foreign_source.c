// A source whose rows come from the user's C. That code runs on a thread of its own, so a row is offered as soon as it
// is submitted even if the code then waits. Rows are packed into a bounded queue of bytes, each behind its length.
#include "io/formats.h"
#include "io/open.h"
#include "runtime/containers.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum { QUEUE_BYTES = 256 << 10, GRACE_SECONDS = 1 };

typedef struct Producer {
    Source source;
    Foreign *foreign;
    pthread_t thread;
    bool started;
    int news;    // Readable when the queue has gained its first row, or the thread has ended.
    Arena arena; // The thread's.

    pthread_mutex_t lock; // Guards the members down to the fault.
    pthread_cond_t room;
    Buffer queue;
    bool stopping, ended, failed;
    Error fault;

    Buffer held;                 // The feed's: rows that have left the queue.
    size_t start;                // The first that has not been taken.
    size_t offered_end, offered; // The rows from there that have been counted.
} Producer;

// A row is packed as its own bytes, followed by whatever they point to, depth first. The pointers are then stale, and
// unpacking sets them. The user's code has no way to make a map or a closure.
typedef void (*Visit)(void *visitor, const Type *type, void *value);

static void visit_items(Visit visit, void *visitor, const Type *element, char *items, size_t count) {
    for (size_t i = 0; !element->flat && i < count; i++) visit(visitor, element, items + i * element->size);
}

static void visit_parts(Visit visit, void *visitor, const Type *type, char *value) {
    if (type->kind == TYPE_OPTIONAL && optional_is_present(type, value)) visit(visitor, type->element, value);
    if (type->kind == TYPE_ARRAY) visit_items(visit, visitor, type->element, value, type->count);
    if (type->kind == TYPE_LIST) {
        const List *list = (void *)value;
        visit_items(visit, visitor, type->element, list->items, list->count);
    }
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        visit_items(visit, visitor, type->fields[i].type, value + type->fields[i].offset, 1);
}

static void pack_parts(void *out, const Type *type, void *value) {
    const List *list = value;
    if (type_is_textual(type)) buffer_append(out, *(Text *)value);
    if (type->kind == TYPE_LIST) buffer_append(out, (Text){list->items, (size_t)list->count * type->element->size});
    visit_parts(pack_parts, out, type, value);
}

typedef struct Unpacker {
    const char *at;
    Arena *arena;
} Unpacker;

static void unpack_parts(void *visitor, const Type *type, void *value) {
    Unpacker *unpacker = visitor;
    if (type_is_textual(type)) {
        ((Text *)value)->bytes = unpacker->at;
        unpacker->at += ((Text *)value)->length;
    } else if (type->kind == TYPE_LIST) {
        List *list = value;
        size_t size = (size_t)list->count * type->element->size;
        *list = (List){.items = arena_copy(unpacker->arena, unpacker->at, size), .count = list->count};
        unpacker->at += size;
    }
    visit_parts(unpack_parts, visitor, type, value);
}

static void pack_row(const Type *type, const void *row, Buffer *out) {
    size_t start = out->length;
    buffer_reserve(out, sizeof(uint64_t));
    out->length += sizeof(uint64_t);
    buffer_append(out, (Text){row, type->size});
    pack_parts(out, type, (void *)row);
    memcpy(out->bytes + start, &(uint64_t){out->length - start}, sizeof(uint64_t));
}

static size_t next_row(const Buffer *rows, size_t offset) { return offset + load_word(rows->bytes + offset); }

static size_t pass_rows(const Buffer *rows, size_t offset, size_t count) {
    for (; count > 0 && offset < rows->length; count--) offset = next_row(rows, offset);
    return offset;
}

static bool receive_row(void *receiver, const void *row) {
    Producer *producer = receiver;
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_mutex_lock(&producer->lock);
    while (producer->queue.length >= QUEUE_BYTES && !producer->stopping)
        pthread_cond_wait(&producer->room, &producer->lock);
    bool going = !producer->stopping;
    if (going && producer->queue.length == 0) eventfd_write(producer->news, 1);
    if (going) pack_row(producer->source.settings->row, row, &producer->queue);
    pthread_mutex_unlock(&producer->lock);
    pthread_setcancelstate(cancellable, NULL);
    if (!going) pthread_testcancel();
    return going;
}

static bool is_stopping(Producer *producer) {
    pthread_mutex_lock(&producer->lock);
    bool stopping = producer->stopping;
    pthread_mutex_unlock(&producer->lock);
    return stopping;
}

static void *produce(void *argument) {
    Producer *producer = argument;
    Context context = {.arena = &producer->arena};
    ForeignResult result;
    bool good = foreign_fire(producer->foreign, &context, FOREIGN_START, 0, NULL, &result);
    while (good && !result.exhausted && !is_stopping(producer)) {
        arena_reset(&producer->arena);
        good = foreign_fire(producer->foreign, &context, FOREIGN_PRODUCE, 0, NULL, &result);
    }
    good = good && foreign_fire(producer->foreign, &context, FOREIGN_END, 0, NULL, &result);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_mutex_lock(&producer->lock);
    producer->ended = true;
    producer->failed = !good;
    if (!good) error_format(&producer->fault, "the input %s failed: %s", producer->source.label, context.reason);
    eventfd_write(producer->news, 1);
    pthread_mutex_unlock(&producer->lock);
    return NULL;
}

// Exchanges the held rows, all taken, for the queue.
static bool refill(Producer *producer, Demand demand, Offer *offer, Error *error) {
    pthread_mutex_lock(&producer->lock);
    Buffer spare = {producer->held.bytes, 0, producer->held.capacity};
    producer->held = producer->queue;
    producer->queue = spare;
    producer->start = producer->offered_end = 0;
    producer->stopping |= demand.closing;
    eventfd_read(producer->news, &(eventfd_t){0});
    offer->ended = producer->ended || demand.closing;
    bool failed = producer->failed && producer->held.length == 0;
    if (failed) *error = producer->fault;
    pthread_cond_signal(&producer->room);
    pthread_mutex_unlock(&producer->lock);
    return !failed;
}

static bool producer_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    Producer *producer = (Producer *)source;
    if (!producer->started && !thread_start(&producer->thread, produce, producer, error)) return false;
    producer->started = true;
    *offer = (Offer){.descriptor = producer->news};
    if (producer->start == producer->held.length && !refill(producer, demand, offer, error)) return false;
    while (producer->offered_end < producer->held.length && producer->offered < demand.rows &&
           producer->offered_end - producer->start < demand.bytes) {
        producer->offered_end = next_row(&producer->held, producer->offered_end);
        producer->offered++;
    }
    offer->rows = producer->offered;
    return true;
}

static void producer_take(Source *source, size_t rows, Chunk *chunk) {
    Producer *producer = (Producer *)source;
    size_t end = pass_rows(&producer->held, producer->start, rows);
    buffer_append(&chunk->bytes, (Text){producer->held.bytes + producer->start, end - producer->start});
    producer->start = end;
    producer->offered -= rows;
}

static double producer_delay(Source *source, size_t *cursor) {
    (void)source, (void)cursor;
    return 0;
}

static size_t producer_find_row(const Source *source, const Chunk *chunk, size_t offset, size_t rows) {
    (void)source;
    return pass_rows(&chunk->bytes, offset, rows);
}

Decoded foreign_source_decode(const Source *source, Context *context, const Chunk *chunk, size_t *offset, void *row) {
    if (*offset >= chunk->bytes.length) return DECODED_END;
    const Type *type = source->settings->row;
    const char *packed = chunk->bytes.bytes + *offset + sizeof(uint64_t);
    unpack_parts(&(Unpacker){packed + type->size, context->arena}, type, memcpy(row, packed, type->size));
    for (uint32_t i = 0; i < type->count; i++)
        if (!field_is_used(source->settings, i))
            memset((char *)row + type->fields[i].offset, 0, type->fields[i].type->size);
    *offset = next_row(&chunk->bytes, *offset);
    return DECODED_ROW;
}

// Code that is waiting for something that may never come must not hold up the end of the run.
static void stop_thread(Producer *producer) {
    pthread_mutex_lock(&producer->lock);
    producer->stopping = true;
    pthread_cond_signal(&producer->room);
    pthread_mutex_unlock(&producer->lock);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += GRACE_SECONDS;
    if (pthread_timedjoin_np(producer->thread, NULL, &deadline) == 0) return;
    pthread_cancel(producer->thread);
    pthread_join(producer->thread, NULL);
}

static void producer_close(Source *source) {
    Producer *producer = (Producer *)source;
    if (producer->started) stop_thread(producer);
    foreign_free(producer->foreign);
    close(producer->news);
    pthread_mutex_destroy(&producer->lock);
    pthread_cond_destroy(&producer->room);
    buffer_free(&producer->queue);
    buffer_free(&producer->held);
    arena_free(&producer->arena);
    free(producer);
}

Source *source_open_foreign(const EndpointSettings *settings, const ForeignSpecification *specification, Error *error) {
    static const SourceMethods methods = {.offer = producer_offer,
                                          .take = producer_take,
                                          .delay = producer_delay,
                                          .find_row = producer_find_row,
                                          .close = producer_close};
    int news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (news < 0) {
        error_format(error, "cannot open the input %s: %s", settings->name, strerror(errno));
        return NULL;
    }
    Producer *producer = memory_zeroed(1, sizeof *producer);
    producer->source =
        (Source){.methods = &methods, .settings = settings, .decode = foreign_source_decode, .label = settings->name};
    producer->news = news;
    pthread_mutex_init(&producer->lock, NULL);
    pthread_cond_init(&producer->room, NULL);
    producer->foreign = foreign_create(specification);
    foreign_divert(producer->foreign, receive_row, producer);
    return &producer->source;
}
