#include "il/snippet.h"

#include "il/parser.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Snippet {
    Parser parser;
    Diagnostics diagnostics;
    Span span;
} Snippet;

static void enter_declaration(Parser *parser, Table *table, const char *name, Declaration declaration) {
    table_enter(table, name)->value = arena_copy(parser->arena, &declaration, sizeof declaration);
}

static Parser *snippet_open(Snippet *snippet, const Builder *builder, const char *text, const Hole *holes) {
    Arena *arena = builder->program->arena;
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    *file = (SourceFile){"snippet", text_of(text)};
    *snippet = (Snippet){.diagnostics = {.arena = arena}, .span = builder->span};
    Parser *parser = &snippet->parser;
    *parser = parser_create(builder->program, file, &snippet->diagnostics);
    parser->builder = *builder;
    parser->builder.pinned = &snippet->span;
    parser->holes = holes;
    for (const Hole *hole = holes; hole && hole->name; hole++) {
        if (hole->type)
            enter_declaration(parser, &parser->types, hole->name, (Declaration){.resolved = true, .type = hole->type});
        if (hole->function)
            enter_declaration(parser, &parser->functions, hole->name,
                              (Declaration){.function = (Function *)hole->function});
    }
    return parser;
}

// As a failed assertion does, but saying what is wrong.
static void snippet_close(Snippet *snippet) {
    if (snippet->parser.cursor.at < snippet->parser.cursor.end) parser_want(&snippet->parser, "the end");
    if (snippet->diagnostics.error_count == 0) return;
    Buffer faults = {0};
    diagnostics_render(&snippet->diagnostics, &faults);
    fputs(buffer_string(&faults), stderr);
    abort();
}

const Expression *snippet_expression(Builder *builder, const char *text, const Hole *holes) {
    Snippet snippet;
    const Expression *expression = parse_expression(snippet_open(&snippet, builder, text, holes));
    snippet_close(&snippet);
    return expression;
}

void snippet_statements(Builder *builder, const Definition *definition, const char *text, const Hole *holes) {
    Arena *arena = builder->program->arena;
    Snippet snippet;
    Parser *parser = snippet_open(&snippet, builder, arena_format(arena, "{%s}", text), holes);
    parser->definition = definition;
    StatementList statements = parse_block(parser);
    snippet_close(&snippet);
    FOR_EACH(statement, statements) VECTOR_PUSH(arena, builder->block, *statement);
}

static bool is_hole(const Parser *parser, const Token *name) {
    for (const Hole *hole = parser->holes; hole && hole->name; hole++)
        if (text_is(name->text, hole->name)) return true;
    return false;
}

// The wanted declaration first, then whichever have their names among the words of one already chosen.
static Declarations choose_declarations(Parser *parser, const char *wanted) {
    Declarations all = parser_cut_declarations(parser), chosen = {0};
    Table named = {.arena = parser->arena};
    FOR_EACH(declaration, all) {
        const Token *name = declaration->word + 1;
        if (text_is(name->text, wanted))
            VECTOR_PUSH(parser->arena, &chosen, *declaration);
        else if (!is_hole(parser, name))
            table_enter(&named, name->text.bytes)->value = declaration;
    }
    if (chosen.count == 0) diagnose_error(parser->diagnostics, (Span){0}, "the library lacks %s", wanted);
    for (uint32_t i = 0; i < chosen.count; i++) {
        for (const Token *token = chosen.items[i].word; token < chosen.items[i].cursor.end; token++) {
            TableEntry *entry = token_is_name(token) ? table_find(&named, token->text.bytes) : NULL;
            if (entry && entry->number++ == 0) VECTOR_PUSH(parser->arena, &chosen, *(Declaration *)entry->value);
        }
    }
    return chosen;
}

static void repoint_handler(const Function *handler, Span span) {
    if (handler) ((Function *)handler)->span = span;
}

static void repoint_definition(Definition *definition, Span span) {
    definition->span = span;
    const Function *events[] = {definition->on_start, definition->on_clock, definition->on_work, definition->on_end};
    for (size_t i = 0; i < COUNT_OF(events); i++) repoint_handler(events[i], span);
    FOR_EACH(port, definition->inputs) {
        repoint_handler(port->on_row, span);
        repoint_handler(port->on_punctuation, span);
        repoint_handler(port->on_progress, span);
    }
}

static Declaration instantiate(Builder *builder, const char *library, const char *name, const Hole *holes) {
    Snippet snippet;
    Parser *parser = snippet_open(&snippet, builder, library, holes);
    Program *program = parser->program;
    uint32_t functions = program->functions.count, definitions = program->definitions.count;
    Declarations chosen = choose_declarations(parser, name);
    parse_declarations(parser, chosen);
    parser->cursor.at = parser->cursor.end;
    snippet_close(&snippet);
    FOR_EACH(declaration, chosen) {
        const char *stem = declaration->name->text.bytes;
        if (declaration->function) {
            declaration->function->name = arena_format(program->arena, "%s_%u", stem, ++functions);
            declaration->function->span = builder->span;
        } else if (declaration->definition) {
            declaration->definition->name = arena_format(program->arena, "%s_%u", stem, ++definitions);
            repoint_definition(declaration->definition, builder->span);
        }
    }
    return chosen.items[0];
}

const Function *snippet_function(Builder *builder, const char *library, const char *name, const Hole *holes) {
    return instantiate(builder, library, name, holes).function;
}

const Definition *snippet_definition(Builder *builder, const char *library, const char *name, const Hole *holes) {
    return instantiate(builder, library, name, holes).definition;
}
