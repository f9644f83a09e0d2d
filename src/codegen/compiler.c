// Generated code has one cache entry, its library. A user's file has two: the list of the headers that it included
// when it was last compiled, and a library whose key covers their contents too.
#include "codegen/compiler.h"

#include "codegen/cache.h"
#include "codegen/toolchain.h"
#include "support/files.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

extern const char embedded_udop_header[];

typedef struct Job {
    Arena arena;
    Error *error;
    const char *target; // Or NULL.
    Buffer *binary;     // Takes the library's bytes. If NULL, it is loaded.
    Library *library;
    const char *compiler;
    const char *cache;    // Or NULL.
    const char *workshop; // NULL until something is built.
    Buffer key;           // All that the library depends on.
} Job;

static void add_to_key(Job *job, Text part) {
    buffer_format(&job->key, "%zu:", part.length);
    buffer_append(&job->key, part);
}

static bool job_begin(Job *job, const char *const *flags) {
    job->compiler = toolchain_find(&job->arena, job->error);
    if (!job->compiler) return false;
    job->cache = cache_folder(&job->arena);
    add_to_key(job, text_of(HIRUNDO_VERSION));
    toolchain_describe(job->compiler, job->target, &job->key);
    while (*flags) add_to_key(job, text_of(*flags++));
    return true;
}

static void job_end(Job *job) {
    if (job->workshop) workshop_remove(job->workshop);
    if (job->workshop && job->cache) cache_prune(job->cache);
    buffer_free(&job->key);
    arena_free(&job->arena);
}

static const char *entry_path(Job *job, const char *extension) {
    return cache_entry(&job->arena, job->cache, buffer_text(&job->key), extension);
}

static const char *in_workshop(Job *job, const char *name) {
    return arena_format(&job->arena, "%s/%s", job->workshop, name);
}

static bool load(Job *job, const char *path) {
    if (!job->binary) return (job->library = library_open(path, job->error)) != NULL;
    Text bytes;
    if (!file_read(&job->arena, path, &bytes, job->error)) return false;
    buffer_append(job->binary, bytes);
    return true;
}

static bool load_cached(Job *job) {
    if (!job->cache) return false;
    const char *entry = entry_path(job, "so");
    return cache_read(&job->arena, entry, &(Text){0}) && load(job, entry);
}

static bool load_built(Job *job, bool keep) {
    const char *built = in_workshop(job, "library.so");
    const char *entry = keep && job->cache ? entry_path(job, "so") : NULL;
    return load(job, entry && cache_publish(&job->arena, built, entry) ? entry : built);
}

// Opens a workshop that holds one file.
static bool prepare(Job *job, const char *name, Text contents) {
    job->workshop = workshop_create(&job->arena, job->cache, job->error);
    return job->workshop && file_write(in_workshop(job, name), contents, job->error);
}

static bool compile(Job *job, const char *const *inputs, const char *const *flags) {
    StringList arguments = {0};
    VECTOR_PUSH(&job->arena, &arguments, "-o");
    VECTOR_PUSH(&job->arena, &arguments, in_workshop(job, "library.so"));
    while (*inputs) VECTOR_PUSH(&job->arena, &arguments, *inputs++);
    while (*flags) VECTOR_PUSH(&job->arena, &arguments, *flags++);
    VECTOR_PUSH(&job->arena, &arguments, NULL);
    return toolchain_run(&job->arena, job->compiler, job->target, arguments.items, in_workshop(job, "log"), job->error);
}

bool compiler_is_available(void) {
    Arena arena = {0};
    Error ignored;
    bool found = toolchain_find(&arena, &ignored) != NULL;
    arena_free(&arena);
    return found;
}

// Warnings would only bury an error, and generated code needs no start-up files. Unless told, GCC copies a row of
// more than a few words through memory at each operator, where reading back what it just wrote in other pieces stalls.
static const char *const generated_flags[] = {"-w", "-nostartfiles", "--param=sra-max-scalarization-size-Ospeed=512",
                                              "-lm", NULL};

// The time to compile a function grows far faster than its length, to many minutes for a long script's.
enum { EASED_BYTES = 200 << 10, UNOPTIMISED_BYTES = 600 << 10, HOPELESS_BYTES = 2 << 20 };

static size_t longest_function(Text source) {
    size_t longest = 0;
    for (const char *start = source.bytes, *end = start + source.length, *brace;
         (brace = memmem(start, (size_t)(end - start), "\n}", 2)); start = brace + 2)
        if ((size_t)(brace - start) > longest) longest = (size_t)(brace - start);
    return longest;
}

bool source_is_too_long(Text source) { return longest_function(source) > HOPELESS_BYTES; }

static const char *eased_optimisation(Text source) {
    size_t longest = longest_function(source);
    return longest > UNOPTIMISED_BYTES ? "-O0" : longest > EASED_BYTES ? "-O1" : NULL;
}

static bool obtain_generated(Job *job, Text source) {
    add_to_key(job, source);
    if (load_cached(job)) return true;
    if (!prepare(job, "program.c", source)) return false;
    const char *const inputs[] = {in_workshop(job, "program.c"), eased_optimisation(source), NULL};
    return compile(job, inputs, generated_flags) && load_built(job, true);
}

static bool make_generated(Job *job, Text source) {
    bool made = job_begin(job, generated_flags) && obtain_generated(job, source);
    job_end(job);
    return made;
}

Library *library_from_source(Text source, Error *error) {
    Job job = {.error = error};
    return make_generated(&job, source) ? job.library : NULL;
}

bool binary_from_source(Text source, const char *target, Buffer *out, Error *error) {
    return make_generated(&(Job){.error = error, .target = target, .binary = out}, source);
}

static bool has_cache_for(Job *job, Text source) {
    if (!job_begin(job, generated_flags)) return false;
    add_to_key(job, source);
    return job->cache != NULL;
}

bool binary_is_cached(Text source, const char *target) {
    Error ignored;
    Job job = {.error = &ignored, .target = target};
    bool cached = has_cache_for(&job, source) && cache_read(&job.arena, entry_path(&job, "so"), &(Text){0});
    job_end(&job);
    return cached;
}

void binary_adopt(Text source, const char *target, Text binary) {
    Error ignored;
    Job job = {.error = &ignored, .target = target};
    if (has_cache_for(&job, source) && prepare(&job, "library.so", binary))
        cache_publish(&job.arena, in_workshop(&job, "library.so"), entry_path(&job, "so"));
    job_end(&job);
}

// Takes the next path off a make rule, undoing the compiler's escapes. Empty at the end.
static Text take_prerequisite(Arena *arena, const char **rule) {
    const char *at = *rule;
    while (*at == ' ' || *at == '\n' || (at[0] == '\\' && at[1] == '\n')) at++;
    char *path = arena_allocate(arena, strlen(at) + 1);
    size_t length = 0;
    for (; *at && *at != ' ' && *at != '\n'; at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) at++;
        path[length++] = *at;
    }
    path[length] = '\0';
    *rule = at;
    return (Text){path, length};
}

// The user's files that the compiler read, each path with a terminator.
static bool list_dependencies(Job *job, Text *list) {
    Text rule;
    if (!file_read(&job->arena, in_workshop(job, "rule"), &rule, job->error)) return false;
    const char *rest = rule.bytes + strcspn(rule.bytes, " ");
    Buffer paths = {0};
    for (Text path; (path = take_prerequisite(&job->arena, &rest)).length;)
        if (!strstr(path.bytes, strrchr(job->workshop, '/')))
            buffer_append(&paths, (Text){path.bytes, path.length + 1});
    *list = arena_text(&job->arena, buffer_text(&paths));
    buffer_free(&paths);
    return true;
}

static bool changed_since(const char *path, struct timespec moment) {
    struct stat status;
    if (stat(path, &status) != 0) return true;
    return status.st_ctim.tv_sec != moment.tv_sec ? status.st_ctim.tv_sec > moment.tv_sec
                                                  : status.st_ctim.tv_nsec > moment.tv_nsec;
}

// False if a file is gone, or may not be what the compiler saw at `moment`.
static bool add_dependencies(Job *job, Text list, const struct timespec *moment) {
    for (size_t at = 0; at < list.length; at += strlen(list.bytes + at) + 1) {
        Text contents;
        if (!file_read(&job->arena, list.bytes + at, &contents, job->error)) return false;
        if (moment && changed_since(list.bytes + at, *moment)) return false;
        add_to_key(job, contents);
    }
    return true;
}

static bool load_cached_file(Job *job) {
    size_t key_length = job->key.length;
    Text list;
    bool listed = job->cache && cache_read(&job->arena, entry_path(job, "headers"), &list);
    bool loaded = listed && add_dependencies(job, list, NULL) && load_cached(job);
    job->key.length = key_length;
    return loaded;
}

static bool publish_dependencies(Job *job, struct timespec started) {
    Text list;
    const char *file = in_workshop(job, "headers");
    return job->cache && list_dependencies(job, &list) && file_write(file, list, job->error) &&
           cache_publish(&job->arena, file, entry_path(job, "headers")) && add_dependencies(job, list, &started);
}

// These mistakes would otherwise compile, and crash.
static const char *const user_flags[] = {
    "-Werror=implicit-function-declaration",
    "-Werror=incompatible-pointer-types",
    "-Werror=int-conversion",
    "-lm",
    NULL,
};

static bool obtain_file(Job *job, const char *path) {
    Text text;
    if (!file_read(&job->arena, path, &text, job->error)) return false;
    path = path_beside(&job->arena, "", path);
    add_to_key(job, text_of(path));
    add_to_key(job, text);
    add_to_key(job, text_of(embedded_udop_header));
    if (load_cached_file(job)) return true;
    if (!prepare(job, "hirundo_udop.h", text_of(embedded_udop_header))) return false;
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    const char *const inputs[] = {"-I", job->workshop, "-MMD", "-MF", in_workshop(job, "rule"), "-MT", "library",
                                  "-x", "c",           path,   NULL};
    return compile(job, inputs, user_flags) && load_built(job, publish_dependencies(job, started));
}

static bool make_file(Job *job, const char *path) {
    bool made = job_begin(job, user_flags) && obtain_file(job, path);
    job_end(job);
    return made;
}

Library *library_from_file(const char *path, Error *error) {
    Job job = {.error = error};
    return make_file(&job, path) ? job.library : NULL;
}

bool binary_from_file(const char *path, const char *target, Buffer *out, Error *error) {
    return make_file(&(Job){.error = error, .target = target, .binary = out}, path);
}
