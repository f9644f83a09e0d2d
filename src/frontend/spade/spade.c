#include "frontend/spade/spade.h"

#include "frontend/spade/checker.h"
#include "frontend/spade/expand.h"

#include <string.h>

static TokenList scan_file(const SourceFile *file, Diagnostics *diagnostics) {
    return tokens_scan(&spade_lexer, (Span){file, 0, (uint32_t)file->text.length}, diagnostics);
}

// Perl would only give a flood of faults, so it is refused before the text is scanned.
static bool refuse_perl(const SourceFile *file, Diagnostics *diagnostics) {
    const char *extension = strrchr(file->path, '.');
    Span span = {.file = file};
    bool found = extension && strcmp(extension, ".dmm") == 0;
    for (uint32_t at = 0; at < file->text.length && !found; at++) {
        bool starts_line = at == 0 || file->text.bytes[at - 1] == '\n';
        found = starts_line && text_starts_with(text_after(file->text, at), "<%") &&
                memmem(file->text.bytes + at, file->text.length - at, "%>", 2);
        span = (Span){file, at, 2};
    }
    if (found) diagnose_error(diagnostics, span, "embedded Perl (.dmm) is not supported; use for_begin and #define");
    return found;
}

static void lower_application(Checker *checker, const Expansion *expansion) {
    spade_declare_aliases(checker);
    spade_check_pools(checker);
    spade_declare_streams(checker);
    FOR_EACH(step, checker->application->steps) {
        if (step->bundle)
            spade_change_bundle(checker, step->bundle);
        else
            spade_lower_operator(checker, step->invocation, expansion_is_frozen(expansion, step->invocation->name));
    }
}

static bool equal_but_for_digits(const char *left, const char *right) {
    static const char digits[] = "0123456789";
    for (;; left++, right++) {
        left += strspn(left, digits);
        right += strspn(right, digits);
        if (!*left || *left != *right) return *left == *right;
    }
}

// Each phase reports in the order of the source, and this interleaves them. A mistake inside a loop is found in every
// round, in words that differ only by the counter; it is kept once.
static void pass_on(const Diagnostics *found, Diagnostics *out) {
    uint32_t first = out->all.count;
    FOR_EACH(diagnostic, found->all) {
        uint32_t offset = diagnostic->span.offset, at = out->all.count;
        while (at > first && out->all.items[at - 1].span.offset > offset) at--;
        bool repeats = false;
        for (uint32_t i = at; i > first && out->all.items[i - 1].span.offset == offset && !repeats; i--)
            repeats = equal_but_for_digits(out->all.items[i - 1].message, diagnostic->message);
        if (repeats) continue;
        VECTOR_PUSH(out->arena, &out->all, *diagnostic);
        memmove(&out->all.items[at + 1], &out->all.items[at], (out->all.count - 1 - at) * sizeof *diagnostic);
        out->all.items[at] = *diagnostic;
        out->error_count += diagnostic->severity == SEVERITY_ERROR;
    }
}

Program *spade_lower(Arena *arena, const SourceFile *file, StringList parameters, Diagnostics *diagnostics) {
    Program *program = program_create(arena);
    if (refuse_perl(file, diagnostics)) return program;
    // The program keeps names from the tokens, so they must be in its arena too.
    Diagnostics found = {.arena = arena};
    TokenList source = scan_file(file, &found);
    Meta meta = meta_read(file, source, parameters, &found);
    Expansion expansion = expand_tokens(source, meta.parameters, &found);
    if (meta.plan)
        VECTOR_PUSH(arena, &program->annotations, spade_annotation(arena, "Plan", meta.plan, meta.plan_span));
    if (!expansion.incomplete) {
        Application application = application_parse(expansion.tokens, &found);
        Checker checker = {arena, &found, program, &application, .origin = meta.origin};
        lower_application(&checker, &expansion);
    }
    if (!found.error_count && !program->operators.count)
        diagnose_error(&found, expansion.tokens.items[expansion.tokens.count - 1].span, "the program has no operators");
    pass_on(&found, diagnostics);
    return program;
}

void spade_print_with_plan(Arena *arena, const SourceFile *file, StringList parameters, const char *plan, Buffer *out) {
    Diagnostics ignored = {.arena = arena};
    Meta meta = meta_read(file, scan_file(file, &ignored), parameters, &ignored);
    meta.plan = plan;
    meta_print(&meta, out);
    size_t at = text_starts_with(file->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    FOR_EACH(comment, meta.comments) {
        buffer_append(out, (Text){file->text.bytes + at, comment->span.offset - at});
        at = comment->span.offset + comment->span.length;
        at += comment->starts_line && text_starts_with(text_after(file->text, at), "\n");
    }
    buffer_append(out, text_after(file->text, at));
}
