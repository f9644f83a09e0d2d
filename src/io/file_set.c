#include "io/file_set.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_identity(const char *path, Identity *identity) {
    struct stat status;
    bool found = stat(path, &status) == 0;
    *identity = found ? (Identity){status.st_dev, status.st_ino} : (Identity){0};
    return found && S_ISREG(status.st_mode);
}

void file_attach(FileSet *set, InputFile *file, const Connector *connector) {
    const EndpointSettings *settings = set->settings;
    Reader *reader = file->reader = reader_create(&set->arena, connector, settings, file->path);
    file->mark.identity = (Identity){connector->device, connector->inode};
    reader->decoder->layout.oddities = &set->oddities;
    reader->counts_lines = set->watcher || (settings->checkpointed && set->several);
    if (connector->live) return;
    reader->stream.traced = settings->checkpointed || set->watcher;
    reader->stream.guarded = set->watcher && connector->descriptor >= 0;
    reader->stream.patient = set->watcher || (settings->suspends && file->path == set->last_path);
}

// The format goes by the file's own path, since rotation adds to the extension.
Reunion file_reopen(FileSet *set, InputFile *file, const char *path, Error *error) {
    Connector connector;
    if (!connector_open(&connector, path, DIRECTION_IN, error)) return REUNION_FAILED;
    FileMark mark = file->mark;
    file_attach(set, file, &connector);
    Reunion reunion = reader_resume(file->reader, mark.taken, mark.lines);
    if (reunion == REUNION_MADE || (reunion == REUNION_ROW_GREW && set->watcher)) return REUNION_MADE;
    reader_free(file->reader);
    file->reader = NULL;
    file->mark = mark;
    return reunion;
}

FileMark file_mark(const InputFile *file) {
    const Reader *reader = file->reader;
    if (!reader) return file->mark;
    return (FileMark){.identity = file->mark.identity,
                      .taken = trail_fingerprint(&reader->taken),
                      .stored = trail_fingerprint(&reader->stream.stored),
                      .spent = !file->due && !reader_has_rest(reader) && !stream_withholds(&reader->stream) &&
                               stream_could_end(&reader->stream),
                      .lines = reader->lines,
                      .changed = reader->stream.changed};
}

void file_close(InputFile *file) {
    file->mark = file_mark(file);
    reader_free(file->reader);
    file->reader = NULL;
}

bool mark_is_spent(const FileMark *mark, const char *path) {
    int descriptor = mark->spent ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (descriptor < 0) return false;
    struct stat status;
    bool same = fstat(descriptor, &status) == 0 && (uint64_t)status.st_size == mark->stored.length &&
                file_holds(descriptor, 0, mark->stored);
    close(descriptor);
    return same;
}
