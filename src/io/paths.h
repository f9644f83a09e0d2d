// The files that an input's path stands for. A path is a pattern if it has *, ? or [ and no file has that very name.
#ifndef IO_PATHS_H
#define IO_PATHS_H

#include "runtime/endpoint.h"

bool path_is_pattern(const char *path);
// Appends the files that match, in the byte order of their names; or the path itself, if it is no pattern.
// A part that is just ** stands for any number of folders.
bool path_expand(Arena *arena, const char *path, StringList *paths, Error *error);
// All of an input's files. A pattern that matches nothing is a failure, unless the input is followed.
bool input_paths(Arena *arena, const EndpointSettings *settings, StringList *paths, Error *error);
// Whether the pattern would match a file at this path, which need not exist, though its folder must.
bool pattern_would_match(const char *pattern, const char *path);
// The folder that holds the path, as the path spells it, with its slash; or "./".
const char *path_folder(Arena *arena, const char *path);

#endif
