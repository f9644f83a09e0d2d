#include "support/diagnostics.h"

#include <ctype.h>
#include <string.h>

Span span_join(Span first, Span last) {
    uint32_t end = last.offset + last.length;
    if (first.file == last.file && end > first.offset + first.length) first.length = end - first.offset;
    return first;
}

static bool starts_character(char byte) { return ((unsigned char)byte & 0xC0) != 0x80; }

static size_t line_start(Span span) {
    size_t start = span.offset;
    while (start > 0 && span.file->text.bytes[start - 1] != '\n') start--;
    return start;
}

void span_describe(Span span, Buffer *out) {
    if (!span.file) {
        buffer_format(out, "hirundo");
        return;
    }
    const char *text = span.file->text.bytes;
    size_t start = line_start(span), line = 1, column = 1;
    for (size_t i = 0; i < start; i++) line += text[i] == '\n';
    for (size_t i = start; i < span.offset; i++) column += starts_character(text[i]);
    buffer_format(out, "%s:%zu:%zu", span.file->path, line, column);
}

static void add(Diagnostics *diagnostics, Severity severity, Span span, const char *message) {
    VECTOR_PUSH(diagnostics->arena, &diagnostics->all,
                (Diagnostic){.severity = severity, .span = span, .message = message});
    diagnostics->error_count += severity == SEVERITY_ERROR;
}

void diagnose_error(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, SEVERITY_ERROR, span, arena_format_list(diagnostics->arena, format, arguments));
    va_end(arguments);
}

void diagnose_warning(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, SEVERITY_WARNING, span, arena_format_list(diagnostics->arena, format, arguments));
    va_end(arguments);
}

void diagnose_hint(Diagnostics *diagnostics, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *hint = arena_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(diagnostics->arena, &diagnostics->all.items[diagnostics->all.count - 1].hints, hint);
}

static void render_line(Span span, Buffer *out) {
    Text text = span.file->text;
    size_t start = line_start(span), end = span.offset;
    while (end < text.length && text.bytes[end] != '\n' && text.bytes[end] != '\r') end++;
    buffer_format(out, "    %.*s\n    ", (int)(end - start), text.bytes + start);
    for (size_t i = start; i < span.offset; i++)
        if (starts_character(text.bytes[i])) buffer_append_byte(out, text.bytes[i] == '\t' ? '\t' : ' ');
    buffer_append_byte(out, '^');
    for (size_t i = span.offset + 1; i < end && i < (size_t)span.offset + span.length; i++)
        if (starts_character(text.bytes[i])) buffer_append_byte(out, '~');
    buffer_append_byte(out, '\n');
}

// A fault inside a loop or a macro is found once for each expansion.
static bool is_repeat(const Diagnostics *diagnostics, const Diagnostic *diagnostic) {
    for (const Diagnostic *earlier = diagnostics->all.items; earlier < diagnostic; earlier++)
        if (earlier->span.file == diagnostic->span.file && earlier->span.offset == diagnostic->span.offset &&
            strcmp(earlier->message, diagnostic->message) == 0)
            return true;
    return false;
}

void diagnostics_render(const Diagnostics *diagnostics, Buffer *out) {
    FOR_EACH(diagnostic, diagnostics->all) {
        if (is_repeat(diagnostics, diagnostic)) continue;
        span_describe(diagnostic->span, out);
        buffer_format(out, ": %s: %s\n", diagnostic->severity == SEVERITY_ERROR ? "error" : "warning",
                      diagnostic->message);
        if (diagnostic->span.file) render_line(diagnostic->span, out);
        FOR_EACH(hint, diagnostic->hints) buffer_format(out, "    hint: %s\n", *hint);
    }
}

enum { NAME_LENGTH_MAX = 64 };

static size_t smaller(size_t left, size_t right) { return left < right ? left : right; }

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
static size_t edit_distance(Text left, Text right) {
    size_t cost[NAME_LENGTH_MAX + 1][NAME_LENGTH_MAX + 1];
    for (size_t i = 0; i <= left.length; i++) {
        for (size_t j = 0; j <= right.length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)left.bytes[i - 1]) != tolower((unsigned char)right.bytes[j - 1]);
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && left.bytes[i - 1] == right.bytes[j - 2] && left.bytes[i - 2] == right.bytes[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[left.length][right.length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    Text wanted = text_of(suggestion->wanted), offered = text_of(candidate);
    if (wanted.length > NAME_LENGTH_MAX || offered.length > NAME_LENGTH_MAX) return;
    size_t distance = edit_distance(wanted, offered);
    if (distance > (wanted.length + 1) / 3 || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

void diagnose_suggestion(Diagnostics *diagnostics, const Suggestion *suggestion) {
    if (suggestion->best) diagnose_hint(diagnostics, "did you mean \"%s\"?", suggestion->best);
}
