#include "runtime/format_word.h"

const char *format_word(Format format) {
    static const char *const words[] = {[FORMAT_CSV] = "csv",     [FORMAT_TSV] = "tsv",   [FORMAT_JSON_LINES] = "jsonl",
                                        [FORMAT_LINES] = "lines", [FORMAT_TEXT] = "text", [FORMAT_RAW] = "raw"};
    return words[format];
}
