// The folder that holds a job's checkpoints: the newest two, by number, and a note if the job has finished.
// A file appears there only when it is whole and on disk.
#ifndef RUNTIME_CHECKPOINT_FOLDER_H
#define RUNTIME_CHECKPOINT_FOLDER_H

#include "runtime/checkpoint/archive.h"

typedef struct Folder {
    const char *path;
    int descriptor;   // Locked for as long as it is open.
    uint64_t highest; // Of the numbers that have been used.
    uint64_t current; // The checkpoint that was loaded or added last; zero for none.
} Folder;

// Creates it if need be. Fails if another run has it. The path outlives it.
bool folder_open(Folder *folder, const char *path, Error *error);
void folder_close(Folder *folder);

// Loads the newest sound checkpoint, and says in `passed`, unless that stays empty, why it is not the newest. With no
// checkpoints at all, `current` stays zero. Fails if there are some and none will do.
bool folder_load(Folder *folder, Arena *arena, Archive *archive, Error *passed, Error *error);
// Adds a sealed archive, and removes all others but the current one.
bool folder_add(Folder *folder, Text archive, Error *error);

// The note is an archive too. One that is missing or damaged has no entries.
Archive folder_load_note(const Folder *folder, Arena *arena);
bool folder_put_note(const Folder *folder, Text archive, Error *error);
bool folder_remove_note(const Folder *folder, Error *error);

#endif
