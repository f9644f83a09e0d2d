// A sink of formatted bytes. Unless it compresses them it keeps nothing back: the commit hands it whole pages.
#include "io/compression.h"
#include "io/connector.h"
#include "io/csv.h"
#include "io/fingerprint.h"
#include "io/network/network.h"
#include "io/open.h"
#include "io/paths.h"
#include "io/table.h"
#include "runtime/time_style.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A position is this, and then the fingerprint of the file.
#define TAG "file 1\n"

typedef struct Writer {
    Sink sink;
    EndpointSettings settings;
    Connector connector;
    Framing framing; // Of what it writes.
    Buffer header;
    TableWriter *table;     // Or NULL.
    Compressor *compressor; // Or NULL.
    Buffer packed;
    bool unfinished; // The compressor has had bytes since it last finished.
    bool created;    // It is to be resumed, and the file was not there.
    Trail written;   // Under checkpoints.
} Writer;

void sink_encode(const Sink *sink, Context *context, const void *row, ItemKind kind, Buffer *out) {
    context->times = &sink->times;
    format_codec(sink->settings->format)->encode(sink, context, row, kind, out);
    context->times = NULL;
}

bool sink_prepare(Sink *sink, EndpointSettings *settings, Framing *framing, Buffer *header, Error *error) {
    Format format = format_settle(settings);
    settings->format = format == FORMAT_AUTOMATIC ? FORMAT_CSV : format;
    if (!format_check(settings, settings->format, "write", error)) return false;
    if (settings->format == FORMAT_RAW) framing->row_size = raw_row_size(settings);
    if (settings->format == FORMAT_CSV || settings->format == FORMAT_TSV) {
        framing->separators[0] = csv_output_separator(settings);
        if (settings->header == HEADER_PRESENT) csv_write_header(settings, header);
    }
    *sink = (Sink){.settings = settings,
                   .encode = sink_encode,
                   .times = time_style_of(settings->timezone, settings->time_format),
                   .header = buffer_text(header)};
    return true;
}

static bool write_table(Sink *sink, Text bytes, Error *error) {
    return table_write(((Writer *)sink)->table, bytes, error);
}

static bool write_stream(Sink *sink, Text bytes, Error *error) {
    Writer *writer = (Writer *)sink;
    bool written = connector_write(&writer->connector, bytes, error);
    sink->abandoned = !written && errno == EPIPE;
    if (written && writer->settings.checkpointed) trail_add(&writer->written, bytes);
    return written;
}

static bool write_compressed(Sink *sink, Text bytes, Error *error) {
    Writer *writer = (Writer *)sink;
    writer->packed.length = 0;
    compressor_add(writer->compressor, bytes, &writer->packed);
    writer->unfinished = write_stream(sink, buffer_text(&writer->packed), error);
    return writer->unfinished;
}

static bool finish_member(Writer *writer, Error *error) {
    writer->packed.length = 0;
    writer->unfinished = false;
    compressor_finish(writer->compressor, &writer->packed);
    return write_stream(&writer->sink, buffer_text(&writer->packed), error);
}

static bool owns_file(const Writer *writer) { return !writer->connector.live && !writer->connector.borrowed; }

static uint64_t file_size(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static bool fail_to(const char *verb, const Writer *writer, Error *error) {
    return FAIL(error, "cannot %s %s: %s", verb, writer->connector.label, strerror(errno));
}

static bool writer_mark(Sink *sink, Buffer *position, Error *error) {
    Writer *writer = (Writer *)sink;
    if (writer->unfinished && !finish_member(writer, error)) return false;
    if (!owns_file(writer)) return true;
    Fingerprint fingerprint = trail_fingerprint(&writer->written);
    buffer_append(position, text_of(TAG));
    buffer_append(position, (Text){(const char *)&fingerprint, sizeof fingerprint});
    return true;
}

static bool writer_sync(Sink *sink, Error *error) {
    const Writer *writer = (Writer *)sink;
    return !owns_file(writer) || fdatasync(writer->connector.descriptor) == 0 || fail_to("write", writer, error);
}

// With no position of a file's, it goes on at the end.
static bool writer_resume(Sink *sink, Text position, Error *error) {
    Writer *writer = (Writer *)sink;
    if (!owns_file(writer)) return true;
    int descriptor = writer->connector.descriptor, reading = open(writer->settings.path, O_RDONLY | O_CLOEXEC);
    if (reading < 0) return fail_to("check", writer, error);
    Fingerprint saved = {.length = file_size(descriptor)};
    bool known = position.length == strlen(TAG) + sizeof saved && memcmp(position.bytes, TAG, strlen(TAG)) == 0;
    if (known) memcpy(&saved, position.bytes + strlen(TAG), sizeof saved);
    bool same =
        trail_load(&writer->written, reading, 0, saved.length) && (!known || trail_matches(&writer->written, saved));
    close(reading);
    if (!same && writer->created && unlink(writer->settings.path) == 0)
        return FAIL(error, "cannot resume writing %s: the file is gone" START_AFRESH, writer->connector.label);
    if (!same)
        return FAIL(error,
                    "cannot resume writing %s: it has %" PRIu64 " bytes, and does not begin with the %" PRIu64
                    " that had been written" START_AFRESH,
                    writer->connector.label, file_size(descriptor), saved.length);
    return (ftruncate(descriptor, (off_t)saved.length) == 0 && lseek(descriptor, 0, SEEK_END) >= 0) ||
           fail_to("cut back", writer, error);
}

// An archive with no rows still needs a member, unless another sink has written one to the same file.
static bool needs_last_member(const Writer *writer) {
    if (!writer->compressor || writer->unfinished) return writer->unfinished;
    return !writer->packed.bytes && file_size(writer->connector.descriptor) == 0;
}

static bool writer_close(Sink *sink, Error *error) {
    Writer *writer = (Writer *)sink;
    bool closed = (!writer->table || table_close(writer->table, error)) &&
                  (!needs_last_member(writer) || finish_member(writer, error) || sink->abandoned);
    closed = connector_close(&writer->connector, closed ? error : &(Error){0}) && closed;
    compressor_free(writer->compressor);
    buffer_free(&writer->packed);
    buffer_free(&writer->header);
    free(writer);
    return closed;
}

// A table lays out its own rows, so it shares its terminal with no other sink.
static bool become_table(Writer *writer, Error *error) {
    writer->table = table_open(&writer->settings, &writer->connector, error);
    writer->sink.write = write_table;
    writer->sink.device = writer->sink.inode = 0;
    return writer->table;
}

// A checkpoint may count on a new file only once its name would survive a power cut.
static void sync_folder(const char *path) {
    Arena arena = {0};
    int folder = open(path_folder(&arena, path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    arena_free(&arena);
    if (folder < 0) return;
    fsync(folder);
    close(folder);
}

static bool begin_writing(Writer *writer, Error *error) {
    const EndpointSettings *settings = &writer->settings;
    const Connector *connector = &writer->connector;
    Sink *sink = &writer->sink;
    sink->write = write_stream;
    sink->close = writer_close;
    sink->mark = writer_mark;
    sink->sync = writer_sync;
    sink->resume = writer_resume;
    sink->device = connector->device;
    sink->inode = connector->inode;
    sink->rewinds = owns_file(writer);
    if (owns_file(writer) && !settings->resumed && file_size(connector->descriptor) &&
        ftruncate(connector->descriptor, 0) != 0)
        return fail_to("empty", writer, error);
    if (owns_file(writer) && settings->checkpointed) sync_folder(settings->path);
    uint8_t compression = compression_settle(&settings->file, settings->path);
    if (compression > COMPRESSION_NONE) {
        writer->compressor = compressor_create(compression);
        sink->write = write_compressed;
        return true;
    }
    return !settings->tabular || !settings->row->count || !isatty(connector->descriptor) || become_table(writer, error);
}

static bool write_to_hatch(Sink *sink, Text bytes, Error *error) {
    const Hatch *hatch = sink->settings->hatch;
    return hatch->receive(hatch->data, bytes.bytes, bytes.length) ||
           FAIL(error, "the receiver of \"%s\" has refused its rows", sink->settings->name);
}

static bool open_hatch(Writer *writer) {
    writer->connector = (Connector){.descriptor = -1, .borrowed = true};
    writer->sink.write = write_to_hatch;
    writer->sink.close = writer_close;
    return true;
}

Sink *sink_open(const EndpointSettings *settings, Error *error) {
    if (path_is_address(settings->path)) return sender_open(settings, error);
    Writer *writer = memory_zeroed(1, sizeof *writer);
    writer->settings = *settings;
    writer->created = settings->resumed && faccessat(AT_FDCWD, settings->path, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
    if (!sink_prepare(&writer->sink, &writer->settings, &writer->framing, &writer->header, error) ||
        !(settings->hatch ? open_hatch(writer)
                          : connector_open(&writer->connector, settings->path, DIRECTION_OUT, error))) {
        buffer_free(&writer->header);
        free(writer);
        return NULL;
    }
    if (settings->hatch || begin_writing(writer, error)) return &writer->sink;
    writer_close(&writer->sink, &(Error){0});
    return NULL;
}
