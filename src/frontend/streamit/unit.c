// Faults, scopes, and the functions of library.river.
#include "frontend/streamit/coder.h"

#include <string.h>

bool streamit_fault(Unit *unit, Span span, const char *format, ...) {
    if (unit->muted) return false;
    unit->muted = true;
    va_list arguments;
    va_start(arguments, format);
    diagnose_error(unit->diagnostics, span, "%s", arena_format_list(unit->arena, format, arguments));
    va_end(arguments);
    return true;
}

void streamit_fault_name(Unit *unit, const Token *name, const char *what, const Suggestion *suggestion) {
    if (streamit_fault(unit, name->span, "there is no %s called \"%s\"", what, name->text))
        diagnose_suggestion(unit->diagnostics, suggestion);
}

Symbol *streamit_scope_add(Unit *unit, Symbol **scope, Symbol symbol) {
    symbol.outer = *scope;
    return *scope = arena_copy(unit->arena, &symbol, sizeof symbol);
}

Symbol *streamit_scope_find(Symbol *scope, const char *name) {
    while (scope && strcmp(scope->name, name) != 0) scope = scope->outer;
    return scope;
}

Symbol *streamit_find_symbol(Coder *coder, const Token *name) {
    Symbol *symbol = streamit_scope_find(coder->scope, name->text);
    if (symbol) return symbol;
    Suggestion suggestion = {.wanted = name->text};
    for (symbol = coder->scope; symbol; symbol = symbol->outer) suggestion_offer(&suggestion, symbol->name);
    streamit_fault_name(coder->unit, name, "variable", &suggestion);
    return NULL;
}

// None of them can fail, so one copy serves every caller.
const Expression *streamit_call_library(Coder *coder, const char *name, const Expression *first,
                                        const Expression *second) {
    TableEntry *entry = table_enter(&coder->unit->functions, name);
    Builder lasting = {.program = coder->unit->program, .span = coder->builder.span};
    if (!entry->value) entry->value = (void *)snippet_function(&lasting, embedded_streamit_library, name, NULL);
    return build_call(&coder->builder, entry->value, (const Expression *[]){first, second}, second ? 2 : 1);
}
