// Finds what log rotation has made of a file, among its neighbours.
#include "io/file_set.h"
#include "io/paths.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Neighbour {
    const char *path;
    Identity identity;
    int64_t changed;
    bool rotated; // It is named as app.log.1, app.log-20240301.gz and app.1.log are for app.log.
} Neighbour;

typedef VECTOR(Neighbour) NeighbourList;

static bool has_number_at(const char *name, const char *own, size_t offset) {
    return strncmp(name, own, offset) == 0 && name[offset] && strchr(".-_", name[offset]) && name[offset + 1] >= '0' &&
           name[offset + 1] <= '9';
}

static bool is_rotated_name(const char *name, const char *own) {
    const char *extension = strrchr(own, '.');
    return has_number_at(name, own, strlen(own)) ||
           (extension && has_number_at(name, own, (size_t)(extension - own)) && strstr(name, extension));
}

// Of two that were written at once, the one with the higher number has been rotated more often.
static int compare_ages(const void *left, const void *right) {
    const Neighbour *first = left, *second = right;
    if (first->changed != second->changed) return first->changed < second->changed ? -1 : 1;
    return strverscmp(second->path, first->path);
}

// The regular files in the path's folder, oldest first.
static NeighbourList list_neighbours(Arena *arena, const char *path) {
    NeighbourList neighbours = {0};
    const char *folder = path_folder(arena, path), *prefix = strchr(path, '/') ? folder : "";
    DIR *listing = opendir(folder);
    if (!listing) return neighbours;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *full = arena_format(arena, "%s%s", prefix, entry->d_name);
        struct stat status;
        if (stat(full, &status) != 0 || !S_ISREG(status.st_mode)) continue;
        VECTOR_PUSH(arena, &neighbours,
                    (Neighbour){full,
                                {status.st_dev, status.st_ino},
                                file_changed(&status),
                                is_rotated_name(entry->d_name, basename(path))});
    }
    closedir(listing);
    if (neighbours.count) qsort(neighbours.items, neighbours.count, sizeof(Neighbour), compare_ages);
    return neighbours;
}

// An older file may well begin alike, with the same header.
StringList rotation_candidates(Arena *arena, const char *path, const FileMark *mark) {
    NeighbourList neighbours = list_neighbours(arena, path);
    StringList candidates = {0};
    FOR_EACH(neighbour, neighbours)
        if (identity_equal(neighbour->identity, mark->identity)) VECTOR_PUSH(arena, &candidates, neighbour->path);
    FOR_EACH(neighbour, neighbours) {
        if (neighbour->rotated && neighbour->changed >= mark->changed &&
            !identity_equal(neighbour->identity, mark->identity))
            VECTOR_PUSH(arena, &candidates, neighbour->path);
    }
    return candidates;
}

StringList rotations_after(Arena *arena, const char *path, const char *rotated) {
    NeighbourList neighbours = list_neighbours(arena, path);
    StringList later = {0};
    bool passed = false;
    FOR_EACH(neighbour, neighbours) {
        if (passed && neighbour->rotated) VECTOR_PUSH(arena, &later, neighbour->path);
        passed |= strcmp(neighbour->path, rotated) == 0;
    }
    return later;
}
