// The files of one input: one, several, or those that match a pattern. Each is read with its own header and encoding.
// source.c takes them in turn, following.c keeps up with their changes, and position.c saves and restores their places.
#ifndef IO_FILE_SET_H
#define IO_FILE_SET_H

#include "io/reader.h"
#include "io/watcher.h"

typedef struct Identity {
    uint64_t device, inode;
} Identity;

// How far a file has been read: all that it takes to close it and go on later.
typedef struct FileMark {
    Identity identity;  // All zeros before it is first opened.
    Fingerprint taken;  // Of its stream.
    Fingerprint stored; // Of the file itself, if `spent`.
    bool spent;         // Nothing was left, and nothing will be while the file stays as it is.
    uint64_t lines;
    int64_t changed; // As in its stream.
} FileMark;

typedef struct InputFile {
    const char *path;
    FileMark mark;  // While it is closed, though the identity always holds.
    Reader *reader; // While it is open.
    bool due;       // It may have rows.

    // When following.
    bool listed;                  // The input's path still names it.
    int watch;                    // Of inotify, or zero.
    int64_t born;                 // In nanoseconds.
    int64_t stirred, last_listed; // When it last gave rows, and last had its name, on the monotonic clock.
} InputFile;

typedef struct FileSet {
    Source source;
    const EndpointSettings *settings; // The source's own may be exchanged by the tuner.
    Arena arena;
    VECTOR(InputFile) files;
    uint32_t current;      // The file that made the latest offer.
    const char *last_path; // Of the file that may still be growing when a run suspends.
    bool several;
    uint64_t stored_before; // Bytes in the files before the current one.
    atomic_uint oddities;
    bool begun;         // It has been asked for rows or for its position, or has been resumed.
    Watcher *watcher;   // If it is followed.
    bool names_changed; // A followed file has turned out to be another, whatever the watcher says.
} FileSet;

// Gives the file a reader of the connector, at its start.
void file_attach(FileSet *set, InputFile *file, const Connector *connector);
// Opens the file at that path, and goes on from its mark. Unless it gives REUNION_MADE, it stays closed.
Reunion file_reopen(FileSet *set, InputFile *file, const char *path, Error *error);
FileMark file_mark(const InputFile *file);
void file_close(InputFile *file);
// Whether the file at the path is just as it was when all of it had been read.
bool mark_is_spent(const FileMark *mark, const char *path);

void position_tell(FileSet *set, Buffer *position);
bool position_resume(FileSet *set, Text position, Error *error);

bool following_start(FileSet *set, Error *error);
// Passes over the rows that are there.
bool following_skip(FileSet *set, Error *error);
bool following_offer(FileSet *set, Demand demand, Offer *offer, Error *error);

// The files beside `path` that rotation may have made of the mark's file, likeliest first: the same file under
// another name, and then copies no older than it.
StringList rotation_candidates(Arena *arena, const char *path, const FileMark *mark);
// What rotation has made of `path` since it made `rotated`, oldest first.
StringList rotations_after(Arena *arena, const char *path, const char *rotated);

bool path_identity(const char *path, Identity *identity);
static inline bool identity_equal(Identity left, Identity right) {
    return left.device == right.device && left.inode == right.inode;
}

#endif
