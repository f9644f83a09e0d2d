// A pack holds a program as River and the libraries that were compiled for it, so that it runs where there is no
// compiler. It is an archive, as a checkpoint is.
#ifndef JOB_PACK_H
#define JOB_PACK_H

#include "runtime/checkpoint/archive.h"

typedef struct Pack {
    Archive entries;
    const char *name;
    Text river;
    bool suits_processor; // Else its code cannot run here.
} Pack;

void pack_begin(Buffer *out, const char *name, Text river, const char *level);
// A library's key is its generated source, or the name of the user's operator.
void pack_add_library(Buffer *out, Text key, Text binary);

// The bytes must outlive it.
bool pack_open(Arena *arena, Text bytes, Pack *pack, Error *error);
// Empty if the pack is NULL, lacks it, or does not suit this processor.
Text pack_find_library(const Pack *pack, Text key);

#endif
