// A source of formatted bytes from files, pipes and the standard input.
#include "io/file_set.h"
#include "io/network/network.h"
#include "io/open.h"
#include "io/paths.h"
#include "runtime/time_style.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool open_due_file(FileSet *set, InputFile *file, Error *error) {
    Reunion reunion = file->reader ? REUNION_MADE : file_reopen(set, file, file->path, error);
    if (reunion == REUNION_MADE || reunion == REUNION_FAILED) return reunion == REUNION_MADE;
    return FAIL(error, "cannot read %s: it was replaced during the run", file->path);
}

// A chunk never spans two files.
static bool offer_in_turn(FileSet *set, Demand demand, Offer *offer, Error *error) {
    for (; set->current < set->files.count; set->current++) {
        InputFile *file = &set->files.items[set->current];
        if (!file->due) {
            set->stored_before += file->mark.stored.length;
            continue;
        }
        if (demand.closing && !file->reader) break;
        if (!open_due_file(set, file, error) || !reader_offer(file->reader, demand, offer, error)) return false;
        set->source.stored_read = set->stored_before + file->reader->stream.bytes_read;
        if (offer->rows || demand.closing || (!offer->ended && file->reader->stream.connector.live)) return true;
        file->due = false;
        set->stored_before = set->source.stored_read;
        if (set->current + 1 < set->files.count) file_close(file);
    }
    *offer = (Offer){.ended = true, .descriptor = -1};
    return true;
}

static bool begin(FileSet *set, Error *error) {
    bool skips = !set->begun && set->watcher && set->settings->file.follow == FOLLOW_FROM_END;
    set->begun = true;
    return !skips || following_skip(set, error);
}

static bool files_offer(Source *source, Demand demand, Offer *offer, Error *error) {
    FileSet *set = (FileSet *)source;
    return begin(set, error) && (set->watcher ? following_offer : offer_in_turn)(set, demand, offer, error);
}

static Reader *current_reader(Source *source) {
    const FileSet *set = (FileSet *)source;
    return set->files.items[set->current].reader;
}

static void files_take(Source *source, size_t rows, Chunk *chunk) { reader_take(current_reader(source), rows, chunk); }

static double files_delay(Source *source, size_t *cursor) { return reader_delay(current_reader(source), cursor); }

// A file that cannot be read fails again at the next offer.
static void files_tell(Source *source, Buffer *position) {
    FileSet *set = (FileSet *)source;
    begin(set, &(Error){0});
    if (set->watcher || !source->live) position_tell(set, position);
}

static bool files_resume(Source *source, Text position, Error *error) {
    FileSet *set = (FileSet *)source;
    set->begun = true;
    return (source->live && !set->watcher) || position_resume(set, position, error);
}

static void files_close(Source *source) {
    FileSet *set = (FileSet *)source;
    FOR_EACH(file, set->files) reader_free(file->reader);
    if (set->watcher) watcher_free(set->watcher);
    arena_free(&set->arena);
    free(set);
}

static bool is_standard_input(const char *path) { return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0; }

// What is not a file cannot be followed, and has no need to be.
static bool can_follow(const EndpointSettings *settings, StringList paths) {
    if (!settings->file.follow || settings->first || strcmp(settings->path, BLANK_PATH) == 0) return false;
    FOR_EACH(path, paths)
        if (is_standard_input(*path) || path_is_live(*path)) return false;
    return true;
}

static uint64_t total_size(StringList paths, int first_descriptor) {
    uint64_t size = 0;
    FOR_EACH(path, paths) {
        struct stat status;
        if ((path == paths.items ? fstat(first_descriptor, &status) : stat(*path, &status)) == 0)
            size += (uint64_t)status.st_size;
    }
    return size;
}

static bool open_hatch(FileSet *set) {
    const EndpointSettings *settings = set->settings;
    VECTOR_PUSH(&set->arena, &set->files, (InputFile){.path = settings->path, .due = true});
    set->source.label = settings->name;
    set->source.live = true;
    file_attach(set, set->files.items,
                &(Connector){settings->name, settings->hatch->descriptor, .borrowed = true, .live = true});
    return true;
}

// The first file is opened now, so that a wrong path shows before any output is emptied.
static bool open_files(FileSet *set, Survey *survey, Error *error) {
    StringList paths = {0};
    if (set->settings->hatch) return open_hatch(set);
    if (!input_paths(&set->arena, set->settings, &paths, error)) return false;
    if (can_follow(set->settings, paths)) return following_start(set, error);
    FOR_EACH(path, paths) {
        VECTOR_PUSH(&set->arena, &set->files, (InputFile){.path = *path, .due = true});
        set->source.live |= path != paths.items && path_is_live(*path);
    }
    if (paths.count == 0) return true;
    set->several = paths.count > 1;
    set->last_path = paths.items[paths.count - 1];
    Connector connector;
    bool begun = survey && survey_release(survey, paths.items[0], &connector);
    if (!begun && !connector_open(&connector, paths.items[0], DIRECTION_IN, error)) return false;
    file_attach(set, set->files.items, &connector);
    set->source.live |= connector.live;
    if (!set->source.live) set->source.stored_size = total_size(paths, connector.descriptor);
    if (paths.items[0] == set->settings->path && !set->several) set->source.label = connector.label;
    if (set->settings->later_paths.count)
        set->source.label = arena_format(&set->arena, "%s and the files after it", set->settings->path);
    return true;
}

static Source *open_address(const EndpointSettings *settings, Survey *survey, Error *error) {
    Connector connector;
    bool begun = survey && survey_release(survey, settings->path, &connector);
    return begun || receiver_open(&connector, settings, error) ? receiver_source(connector.receiver, settings) : NULL;
}

Source *source_open(const EndpointSettings *settings, Error *error) {
    return source_open_surveyed(settings, NULL, error);
}

Source *source_open_surveyed(const EndpointSettings *settings, Survey *survey, Error *error) {
    static const SourceMethods methods = {.offer = files_offer,
                                          .take = files_take,
                                          .delay = files_delay,
                                          .find_row = decoder_find_row,
                                          .close = files_close,
                                          .tell = files_tell,
                                          .resume = files_resume};
    Format format = format_settle(settings);
    if (!format_check(settings, format, "read", error)) return NULL;
    if (path_is_address(settings->path)) return open_address(settings, survey, error);
    FileSet *set = memory_zeroed(1, sizeof *set);
    set->settings = settings;
    set->source = (Source){.methods = &methods,
                           .settings = settings,
                           .decode = decoder_decode,
                           .times = time_style_of(settings->timezone, settings->time_format),
                           .label = settings->path,
                           .textual = format != FORMAT_RAW};
    if (open_files(set, survey, error)) return &set->source;
    files_close(&set->source);
    return NULL;
}
