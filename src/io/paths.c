#include "io/paths.h"

#include "io/connector.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Links can make a loop of folders.
enum { FOLDER_LEVELS_MAX = 32 };

bool path_is_pattern(const char *path) {
    struct stat status;
    return strpbrk(path, "*?[") && !path_is_address(path) && lstat(path, &status) != 0;
}

const char *path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_string(arena, (Text){path, (size_t)(slash - path) + 1}) : "./";
}

// A folder that cannot be listed may hold rows, so it is not passed over.
static int stop_at_fault(const char *path, int cause) {
    (void)path;
    return cause != ENOENT && cause != ENOTDIR;
}

// Through links, a folder may be met under several names. It keeps the first.
static void drop_aliases(Arena *arena, StringList *paths) {
    VECTOR(struct stat) known = {0};
    StringList names = {0};
    uint32_t kept = 0;
    FOR_EACH(path, *paths) {
        const char *folder = path_folder(arena, *path);
        struct stat status = {0};
        stat(folder, &status);
        uint32_t i = known.count;
        while (i > 0 && (known.items[i - 1].st_ino != status.st_ino || known.items[i - 1].st_dev != status.st_dev)) i--;
        if (i == 0) {
            VECTOR_PUSH(arena, &known, status);
            VECTOR_PUSH(arena, &names, folder);
        }
        if (i == 0 || strcmp(names.items[i - 1], folder) == 0) paths->items[kept++] = *path;
    }
    paths->count = kept;
}

// Folders come with a slash at their end.
static bool add_matches(Arena *arena, const char *pattern, StringList *paths) {
    const char *any = strncmp(pattern, "**/", 3) == 0 ? pattern : strstr(pattern, "/**/");
    if (any) {
        const char *rest = any + 3 + (*any == '/'),
                   *folders = arena_string(arena, (Text){pattern, (size_t)(rest - 3 - pattern)});
        for (int level = 0; level < FOLDER_LEVELS_MAX; level++) {
            if (!add_matches(arena, arena_format(arena, "%s%s", folders, rest), paths)) return false;
            folders = arena_format(arena, "%s*/", folders);
            StringList deeper = {0};
            if (!add_matches(arena, folders, &deeper)) return false;
            if (deeper.count == 0) break;
        }
        return true;
    }
    glob_t found;
    int status = glob(pattern, GLOB_MARK | GLOB_NOSORT, stop_at_fault, &found);
    for (size_t i = 0; status == 0 && i < found.gl_pathc; i++)
        VECTOR_PUSH(arena, paths, arena_string(arena, text_of(found.gl_pathv[i])));
    globfree(&found);
    return status == 0 || status == GLOB_NOMATCH;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool path_expand(Arena *arena, const char *path, StringList *paths, Error *error) {
    if (!path_is_pattern(path)) {
        VECTOR_PUSH(arena, paths, path);
        return true;
    }
    StringList found = {0};
    if (!add_matches(arena, path, &found)) return FAIL(error, "cannot read %s: a folder in it cannot be listed", path);
    if (found.count) qsort((void *)found.items, found.count, sizeof *found.items, compare_paths);
    if (strstr(path, "**/")) drop_aliases(arena, &found);
    const char *previous = "";
    FOR_EACH(match, found) {
        if ((*match)[strlen(*match) - 1] != '/' && strcmp(*match, previous) != 0) VECTOR_PUSH(arena, paths, *match);
        previous = *match;
    }
    return true;
}

bool input_paths(Arena *arena, const EndpointSettings *settings, StringList *paths, Error *error) {
    for (uint32_t i = 0; i <= settings->later_paths.count; i++) {
        const char *path = i ? settings->later_paths.items[i - 1] : settings->path;
        uint32_t before = paths->count;
        if (!path_expand(arena, path, paths, error)) return false;
        if (paths->count == before && !settings->file.follow)
            return FAIL(error, "cannot read %s: no file matches that pattern", path);
    }
    return true;
}

bool pattern_would_match(const char *pattern, const char *path) {
    Arena arena = {0};
    StringList folders = {0};
    struct stat own, other;
    bool matches = false;
    if (path_is_pattern(pattern) && fnmatch(basename(pattern), basename(path), FNM_PERIOD) == 0 &&
        stat(path_folder(&arena, path), &own) == 0)
        add_matches(&arena, arena_format(&arena, "%s.", path_folder(&arena, pattern)), &folders);
    FOR_EACH(folder, folders)
        matches |= stat(*folder, &other) == 0 && other.st_dev == own.st_dev && other.st_ino == own.st_ino;
    arena_free(&arena);
    return matches;
}
