#include "api/destinations.h"

#include "io/paths.h"
#include "support/files.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINKS_MAX = 40 };

bool is_standard_output(const char *path) { return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0; }

static bool is_address(const char *path) { return strstr(path, "://") != NULL; }

// A terminal, a pipe or /dev/null may well be both read and written; only a regular file has contents to lose.
static bool find_file(const char *path, int standard_descriptor, struct stat *status) {
    return (strcmp(path, "-") == 0 ? fstat(standard_descriptor, status) : stat(path, status)) == 0 &&
           S_ISREG(status->st_mode);
}

static bool is_same_file(const char *destination, const char *path, int standard_descriptor) {
    struct stat first, second;
    return path && find_file(destination, STDOUT_FILENO, &first) && find_file(path, standard_descriptor, &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// Where writing would create a file, through any links that lead nowhere yet.
static const char *final_target(Arena *arena, const char *path) {
    char target[PATH_MAX];
    ssize_t length = 0;
    for (int links = 0; links < LINKS_MAX && (length = readlink(path, target, sizeof target)) > 0; links++)
        path = arena_format(arena, "%s%.*s", *target == '/' ? "" : path_folder(arena, path), (int)length, target);
    return path;
}

// A file that a pattern matches only once it is there would be read by a followed, resumed or repeated run.
static bool is_among(Arena *arena, const char *destination, const char *pattern) {
    StringList paths = {0};
    path_expand(arena, pattern, &paths, &(Error){0});
    FOR_EACH(path, paths)
        if (is_same_file(destination, *path, STDIN_FILENO)) return true;
    return strcmp(destination, "-") != 0 && !is_address(destination) &&
           (pattern_would_match(pattern, destination) ||
            pattern_would_match(pattern, final_target(arena, destination)));
}

static const char *describe_input(Arena *arena, const EndpointSettings *settings, const char *path) {
    return path_is_pattern(path) ? arena_format(arena, "matched by %s, the input \"%s\"", path, settings->name)
                                 : arena_format(arena, "the input \"%s\"", settings->name);
}

// What the job reads from the destination, in words; or NULL.
static const char *find_reader(Arena *arena, const HirundoJob *handle, const Program *program, const char *path) {
    if (is_same_file(path, handle->recipe.file.path, STDIN_FILENO)) return "the program";
    FOR_EACH(source, handle->recipe.further_sources)
        if (is_same_file(path, source->path, STDIN_FILENO)) return "a part of the program";
    if (is_same_file(path, handle->plan_path, STDIN_FILENO)) return "the plan";
    FOR_EACH(input, program->inputs) {
        const char *own = input->external ? input->external->file : input->settings.path;
        if (own && is_among(arena, path, own)) return describe_input(arena, &input->settings, own);
        FOR_EACH(later, input->settings.later_paths)
            if (is_among(arena, path, *later)) return describe_input(arena, &input->settings, *later);
    }
    FOR_EACH(node, program->operators) {
        if (node->kind == OPERATOR_EXTERNAL && is_same_file(path, node->external->file, STDIN_FILENO))
            return arena_format(arena, "the code of \"%s\"", node->external->name);
    }
    return NULL;
}

// An errno value, or zero.
static int obstacle_to_writing(Arena *arena, const char *path) {
    if (is_standard_output(path) || is_address(path) || strcmp(path, "/dev/stderr") == 0) return 0;
    struct stat status;
    if (stat(path, &status) == 0) return S_ISDIR(status.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT || !*path) return errno;
    return access(path_beside(arena, path, "."), W_OK) == 0 ? 0 : errno;
}

HirundoStatus destination_check(const HirundoJob *handle, const Job *job, const char *path) {
    Arena arena = {0};
    const char *reader = find_reader(&arena, handle, job->program, path);
    int cause = obstacle_to_writing(&arena, path);
    HirundoStatus status = HIRUNDO_OK;
    if (reader) {
        status = handle_refuse(handle, "will not write to %s, because that file is also %s",
                               is_standard_output(path) ? "stdout" : path, reader);
    } else if (cause) {
        handle_say(handle, HIRUNDO_MESSAGE_ERROR, "cannot write %s: %s", path, strerror(cause));
        status = HIRUNDO_FAILED;
    }
    arena_free(&arena);
    return status;
}

// Whether two paths that need not exist yet end in the same name in the same folder.
static bool is_same_place(const char *left, const char *right) {
    Arena arena = {0};
    struct stat first, second;
    bool same = strcmp(basename(left), basename(right)) == 0 && stat(path_beside(&arena, left, "."), &first) == 0 &&
                stat(path_beside(&arena, right, "."), &second) == 0 && first.st_dev == second.st_dev &&
                first.st_ino == second.st_ino;
    arena_free(&arena);
    return same;
}

static bool overwrites(const char *path, const char *other) {
    if (!other || is_standard_output(path) || strcmp(path, "/dev/stderr") == 0) return false;
    return access(path, F_OK) == 0 ? is_same_file(path, other, STDOUT_FILENO) : is_same_place(path, other);
}

HirundoStatus destination_check_report(const HirundoJob *handle, const Job *job, const char *path) {
    FOR_EACH(output, job->program->outputs) {
        if (overwrites(path, output->settings.path))
            return handle_refuse(handle, "will not write to %s, because that file is also the output \"%s\"", path,
                                 output->settings.name);
    }
    if (overwrites(path, handle->rejects_path))
        return handle_refuse(handle, "will not write to %s, because that file also takes the rejects", path);
    return destination_check(handle, job, path);
}
