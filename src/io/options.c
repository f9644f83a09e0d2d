#include "io/options.h"

#include <string.h>

#define OPTION(field, in, out) #field, {in, out }, offsetof(FileOptions, field)
#define TRUE_OR_FALSE {"false", "true"}, "true or false"

const FileOption file_options[FILE_OPTION_COUNT] = {
    {OPTION(compression, true, true), {"none", "gzip", "zstd"}, "gzip, zstd or none"},
    {OPTION(encoding, true, false), {NULL}, "the name of an encoding, such as windows-1252"},
    {OPTION(decimal_mark, true, false), {".", ","}, "a point or a comma"},
    {OPTION(date_order, true, false), {"dmy", "mdy"}, "dmy or mdy"},
    {OPTION(null_text, true, false), {NULL}, "a text, such as NA"},
    {OPTION(trim, true, false), TRUE_OR_FALSE},
    {OPTION(skip_empty_rows, true, false), TRUE_OR_FALSE},
    {OPTION(total_row, true, false), TRUE_OR_FALSE},
    {OPTION(follow, true, false), {"start", "end"}, "start or end"},
    {OPTION(escape_formulas, false, true), TRUE_OR_FALSE},
};

bool file_option_is_switch(const FileOption *option) {
    return option->words[0] && strcmp(option->words[0], "false") == 0;
}

bool file_option_set(const FileOption *option, FileOptions *options, const char *value) {
    void *field = (char *)options + option->offset;
    if (!option->words[0]) {
        *(const char **)field = value;
        return *value;
    }
    for (uint8_t i = 0; option->words[i]; i++) {
        if (!text_equal_folded(text_of(value), text_of(option->words[i]))) continue;
        *(uint8_t *)field = i + 1;
        return true;
    }
    return false;
}

const char *file_option_get(const FileOption *option, const FileOptions *options) {
    const void *field = (const char *)options + option->offset;
    if (!option->words[0]) return *(const char *const *)field;
    return *(const uint8_t *)field ? option->words[*(const uint8_t *)field - 1] : NULL;
}

void file_options_apply(EndpointSettings *settings, const FileOptions *given, Direction direction) {
    FileOptions *options = &settings->file, own = *options;
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++)
        if (option->suits[direction] && file_option_get(option, given))
            file_option_set(option, options, file_option_get(option, given));
    if (!settings->path || !path_is_address(settings->path)) return;
    options->encoding = own.encoding;
    options->compression = own.compression;
}

bool file_options_equal(const FileOptions *left, const FileOptions *right) {
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        const char *one = file_option_get(option, left), *other = file_option_get(option, right);
        if (one && other ? strcmp(one, other) != 0 : one != other) return false;
    }
    return true;
}
