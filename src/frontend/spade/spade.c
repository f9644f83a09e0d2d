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

// Each phase reports in the order of the source; this interleaves them, and keeps the order of ties.
static void sort_diagnostics(Diagnostics *diagnostics) {
    enum { SORTED_MAX = 1000 }; // No one reads further, and a loop may repeat a fault very many times.
    Diagnostic *all = diagnostics->all.items;
    for (uint32_t i = 1; i < diagnostics->all.count && i < SORTED_MAX; i++) {
        Diagnostic moved = all[i];
        uint32_t at = i;
        for (; at > 0 && all[at - 1].span.offset > moved.span.offset; at--) all[at] = all[at - 1];
        all[at] = moved;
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
    sort_diagnostics(&found);
    FOR_EACH(diagnostic, found.all) VECTOR_PUSH(diagnostics->arena, &diagnostics->all, *diagnostic);
    diagnostics->error_count += found.error_count;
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
