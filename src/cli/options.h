// The options, in one table that parsing and the help both read.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "hirundo.h"

typedef unsigned CommandSet;
enum {
    FOR_RUN = 1,
    FOR_CHECK = 2,
    FOR_LOWER = 4,
    FOR_EXPLAIN = 8,
    FOR_VARIANTS = 16,
    FOR_TUNE = 32,
    FOR_EXPLORE = 64,
    FOR_BUILD = 128,
    FOR_ALL = 255, // That take a program.
    FOR_HISTORY = 256,
    FOR_REPORT = 512,
};

typedef enum OptionName {
    OPTION_INPUT,
    OPTION_OUTPUT,
    OPTION_WITH,
    OPTION_FOLLOW,
    OPTION_PARAMETER,
    OPTION_LATENESS,
    OPTION_TABLE_OUTPUT,
    OPTION_IGNORE_UNDEFS,
    OPTION_NO_EXECUTE,
    OPTION_ITERATIONS,
    OPTION_REJECTS,
    OPTION_STATS,
    OPTION_SHED,
    OPTION_MEMORY_LIMIT,
    OPTION_CHECKPOINT,
    OPTION_CHECKPOINT_EVERY,
    OPTION_SUSPEND,
    OPTION_ENGINE,
    OPTION_AS_WRITTEN,
    OPTION_VARIANT,
    OPTION_PLAN,
    OPTION_THREADS,
    OPTION_HOSTS,
    OPTION_RANKS,
    OPTION_BATCH,
    OPTION_BLOCK_BYTES,
    OPTION_DISABLE,
    OPTION_CHOOSE,
    OPTION_FAST_MATH,
    OPTION_C,
    OPTION_DEPTH,
    OPTION_BUDGET,
    OPTION_TOP,
    OPTION_EXHAUSTIVE,
    OPTION_SAVE_PLAN,
    OPTION_EMIT,
    OPTION_OBJECTIVE,
    OPTION_MAX_LATENCY,
    OPTION_MAX_MEMORY,
    OPTION_NO_HISTORY,
    OPTION_KEEP,
    OPTION_PAGE,
    OPTION_EXECUTABLE,
    OPTION_CPU,
    OPTION_MEASURE,
    OPTION_DOT,
    OPTION_SCHEDULES,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_FILE, // Not an option, but any word after the program.
} OptionName;

typedef enum ValueKind { VALUE_NONE, VALUE_TEXT, VALUE_COUNT, VALUE_DURATION, VALUE_SIZE } ValueKind;

typedef struct Option {
    const char *brief, *full; // Either may be NULL.
    ValueKind kind;
    CommandSet commands;
    const char *placeholder, *help;
} Option;

extern const Option options[OPTION_FILE];

typedef struct Argument {
    OptionName name;
    const char *text;
    uint64_t number; // A count, a duration in milliseconds or a size in bytes; above zero.
} Argument;

typedef struct Arguments {
    const char *program; // NULL if there was none.
    const char *pack;    // NULL, unless this executable holds the program.
    size_t pack_length;
    Argument *items; // In the order given.
    size_t count;
} Arguments;

typedef struct Command Command;

// Reads the words after the command, which end with NULL. The arguments start as zeros, or with a program. The caller
// frees `items` whatever the status.
HirundoStatus parse_arguments(const Command *command, char **words, Arguments *arguments);

// The last one given, or NULL.
const Argument *find_argument(const Arguments *arguments, OptionName name);
// Its text or NULL; its number, held to 32 bits, or zero.
const char *argument_text(const Arguments *arguments, OptionName name);
uint32_t argument_count(const Arguments *arguments, OptionName name);

#endif
