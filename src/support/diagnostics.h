// Faults and warnings about a program, each tied to a span of its source. They are collected, not printed, so that
// checking goes on after the first and the caller decides where they go.
#ifndef SUPPORT_DIAGNOSTICS_H
#define SUPPORT_DIAGNOSTICS_H

#include "support/buffer.h"
#include "support/vector.h"

typedef struct SourceFile {
    const char *path;
    Text text;
} SourceFile;

typedef VECTOR(SourceFile) SourceFileList;

// All zeros is "nowhere".
typedef struct Span {
    const SourceFile *file;
    uint32_t offset, length;
} Span;

// From the start of `first` to the end of `last`.
Span span_join(Span first, Span last);
// Appends "path:line:column". Columns count characters from 1.
void span_describe(Span span, Buffer *out);

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct Diagnostic {
    Severity severity;
    Span span;
    const char *message;
    StringList hints;
} Diagnostic;

typedef struct Diagnostics {
    Arena *arena;
    VECTOR(Diagnostic) all;
    uint32_t error_count;
    uint32_t failure_count; // The errors that are no fault of the program: an input could not be sampled.
} Diagnostics;

void diagnose_error(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3);
void diagnose_warning(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3);
// Adds a line of advice to the latest diagnostic.
void diagnose_hint(Diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2);
// Appends each as "path:line:column: error: message", its line, a caret and its hints. Exact repeats show once.
void diagnostics_render(const Diagnostics *diagnostics, Buffer *out);

// Finds the known name that a misspelt one most likely meant. Start with {.wanted = name} and offer each candidate.
typedef struct Suggestion {
    const char *wanted;
    const char *best; // NULL while nothing is near.
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
// Adds "did you mean ...?" to the latest diagnostic, if a candidate was near.
void diagnose_suggestion(Diagnostics *diagnostics, const Suggestion *suggestion);

#endif
