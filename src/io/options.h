// The options of runtime/file_options.h by name, so that every language reads and prints them from one table.
#ifndef IO_OPTIONS_H
#define IO_OPTIONS_H

#include "io/connector.h"
#include "runtime/file_options.h"

typedef struct FileOption {
    const char *name;
    bool suits[2]; // For each direction.
    size_t offset;
    const char *words[4]; // What it takes, by value from 1. None for any text.
    const char *wanted;   // The same, for a message.
} FileOption;

enum { FILE_OPTION_COUNT = 10 };
extern const FileOption file_options[FILE_OPTION_COUNT];

// Whether it takes true or false.
bool file_option_is_switch(const FileOption *option);
// False if the option does not take the value, which otherwise outlives the options.
bool file_option_set(const FileOption *option, FileOptions *options, const char *value);
// NULL unless it is set.
const char *file_option_get(const FileOption *option, const FileOptions *options);
// Sets those that are set in `given` and suit the direction.
// An address keeps its own encoding and compression, so that they can be given for the files beside it.
void file_options_apply(EndpointSettings *settings, const FileOptions *given, Direction direction);
bool file_options_equal(const FileOptions *left, const FileOptions *right);

#endif
