// Reads a whole program. It is cut into declarations by its brackets, and then read in passes: names, types,
// signatures, and last the bodies and the graph. So nothing but a queue has to be declared before it is used.
#include "il/river.h"

#include "il/parser.h"
#include "il/spelling.h"

#include <stdlib.h>

// annotation* "river" "1" ";"
static void parse_header(Parser *parser) {
    const Token *first = parser->cursor.at;
    parser->program->annotations = parse_annotations(parser);
    if (!parser_accept(parser, "river")) {
        parser_want(parser, "\"river 1;\" at the start");
        parser->cursor.at = first;
        return;
    }
    const Token *version = parser_take(parser, TOKEN_NUMBER, "River's version, 1");
    if (version && (!text_is(version->text, "1") || version->suffix[0]))
        parser_fault(parser, version->span, "this Hirundo reads only version 1 of River");
    parser_expect(parser, ";");
}

static bool ends_with_block(const Token *word) {
    return token_spells(word, "record") || token_spells(word, "fn") || token_spells(word, "operator");
}

static bool declares_name(const Token *word) {
    return ends_with_block(word) || token_spells(word, "type") || token_spells(word, "var") ||
           token_spells(word, "queue");
}

// A declaring word and a name at the start of a line begin a declaration, even if the one before lacks its end.
static bool surely_starts_declaration(const Token *token) {
    bool endpoint = token_spells(token, "input") || token_spells(token, "output");
    if (!declares_name(token) && !endpoint) return false;
    const Token *name = token + 1;
    return token->span.file->text.bytes[token->span.offset - 1] == '\n' &&
           (name->kind == TOKEN_VARIABLE || (token_is_name(name) && !is_keyword(name->text.bytes)));
}

static const Token *declaration_end(const Token *first) {
    int nesting = 0;
    bool annotating = token_spells(first, "@");
    for (const Token *token = first;; token++) {
        if (token->kind == TOKEN_END) return token;
        if (token > first && surely_starts_declaration(token) && !(annotating && nesting == 0)) return token;
        if (nesting == 0 && token > first && token_spells(token - 1, ")") && !token_spells(token, "@"))
            annotating = false;
        nesting += token_nesting(token);
        if (nesting > 0) continue;
        nesting = 0;
        if (token_spells(token, ";")) return token + 1;
        // A record type in a function's result is followed by the body, or by more of the type.
        if (ends_with_block(first) && token_spells(token, "}") && !token_spells(token + 1, "{") &&
            !token_spells(token + 1, "?"))
            return token + 1;
    }
}

Declarations parser_cut_declarations(Parser *parser) {
    Declarations declarations = {0};
    for (const Token *first = parser->cursor.at; first->kind != TOKEN_END;) {
        const Token *end = declaration_end(first);
        VECTOR_PUSH(parser->arena, &declarations, (Declaration){.cursor = {first, end, false}, .word = first});
        first = end;
    }
    return declarations;
}

// Enters the name that follows the declaration's word. `reserved` tells the words that River has a use for.
static void declare(Parser *parser, Declaration *declaration, Table *table, bool (*reserved)(const char *)) {
    parser->cursor.at++;
    const Token *name = table == &parser->variables ? parser_take(parser, TOKEN_VARIABLE, "a name that starts with $")
                                                    : parser_take_name(parser, "a name");
    if (!name) return;
    if (reserved && name->kind == TOKEN_WORD && reserved(name->text.bytes)) {
        parser_fault(parser, name->span, "\"%s\" is one of River's own names", name->text.bytes);
        diagnose_hint(parser->diagnostics, "choose another, or write `%s` wherever it is meant", name->text.bytes);
    }
    TableEntry *entry = table_enter(table, name->text.bytes);
    if (entry->value)
        parser_fault(parser, name->span, "\"%s\" is declared twice", name->text.bytes);
    else
        entry->value = declaration;
    declaration->name = name;
}

static bool is_reserved_for_calls(const char *name) { return is_keyword(name) || is_intrinsic(name); }

static void declare_alias(Parser *parser, Declaration *declaration) {
    declare(parser, declaration, &parser->types, is_type_keyword);
}

static void declare_record(Parser *parser, Declaration *declaration) {
    declare(parser, declaration, &parser->types, is_type_keyword);
    if (declaration->name)
        declaration->type = declaration->record =
            type_declare_named(parser->program->types, declaration->name->text.bytes);
}

static void declare_function(Parser *parser, Declaration *declaration) {
    declare(parser, declaration, &parser->functions, is_reserved_for_calls);
}

static void declare_definition(Parser *parser, Declaration *declaration) {
    declare(parser, declaration, &parser->definitions, is_template);
}

static void declare_variable(Parser *parser, Declaration *declaration) {
    declare(parser, declaration, &parser->variables, NULL);
}

static void declare_queue(Parser *parser, Declaration *declaration) {
    declare(parser, declaration, &parser->queues, NULL);
}

// After "record" name: "{" fields "}"
static void define_record(Parser *parser, Declaration *declaration) {
    FieldList fields = {0};
    declaration->faulty = !parser_expect(parser, "{") || !parse_fields(parser, "}", &fields);
    uint32_t kept = 0;
    FOR_EACH(field, fields)
        if (field->type) fields.items[kept++] = *field;
    type_define_named(parser->program->types, declaration->record, fields.items, kept);
}

static void check_record(Parser *parser, Declaration *declaration) {
    if (type_is_laid_out(declaration->record)) {
        declaration->faulty |= !parser_check_type(parser, declaration->record, declaration->name->span);
        return;
    }
    declaration->faulty = true;
    parser_fault(parser, declaration->name->span, "\"%s\" would be endless: it holds itself, or a record that does",
                 declaration->record->name);
    diagnose_hint(parser->diagnostics, "a record may recur only inside a list, a map or a closure");
}

static void resolve_alias(Parser *parser, Declaration *declaration) { parser_declared_type(parser, declaration); }

// After "var" $name: ":" type ["=" expression] ";"
static void parse_variable(Parser *parser, Declaration *declaration) {
    parser_expect(parser, ":");
    Variable variable = {declaration->name->text.bytes, parse_type(parser), .span = declaration->name->span};
    parser_open_scope(parser, &variable.scope);
    if (parser_accept(parser, "=")) variable.initial = parse_expression(parser);
    parser->builder.scope = NULL;
    parser_expect(parser, ";");
    declaration->index = parser->program->variables.count;
    VECTOR_PUSH(parser->arena, &parser->program->variables, variable);
}

static void check_queue_is_written(Parser *parser, Declaration *declaration) {
    if (table_enter(&parser->queues, declaration->name->text.bytes)->value)
        parser_fault(parser, declaration->name->span, "nothing writes the queue \"%s\"", declaration->name->text.bytes);
}

// A declaration that a pass leaves lost takes part in no later one.
static const struct {
    const char *word; // NULL for the graph.
    void (*run)(Parser *parser, Declaration *declaration);
    bool last; // It reads the declaration to its end.
} passes[] = {
    {"type", declare_alias, false},
    {"record", declare_record, false},
    {"fn", declare_function, false},
    {"operator", declare_definition, false},
    {"var", declare_variable, false},
    {"queue", declare_queue, false},
    {"record", define_record, true},
    {"record", check_record, false},
    {"type", resolve_alias, false},
    {"fn", parse_function_signature, false},
    {"operator", parse_definition_signature, false},
    {"queue", parse_queue_declaration, true},
    {"fn", parse_function_body, true},
    {"operator", parse_definition_body, true},
    {"var", parse_variable, true},
    {NULL, parse_graph_declaration, true},
    {"queue", check_queue_is_written, false},
};

void parse_declarations(Parser *parser, Declarations declarations) {
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        FOR_EACH(declaration, declarations) {
            const Token *word = declaration->word;
            if (declaration->cursor.lost ||
                (passes[i].word ? !token_spells(word, passes[i].word) : declares_name(word)))
                continue;
            uint32_t faults = parser->diagnostics->error_count;
            parser->cursor = declaration->cursor;
            passes[i].run(parser, declaration);
            if (passes[i].last && parser->cursor.at < parser->cursor.end && faults == parser->diagnostics->error_count)
                parser_want(parser, "the end of the declaration");
            declaration->cursor = parser->cursor;
        }
    }
}

static int compare_places(const void *left, const void *right) {
    const Diagnostic *one = left, *other = right;
    if (one->span.offset != other->span.offset) return one->span.offset < other->span.offset ? -1 : 1;
    return text_compare(text_of(one->message), text_of(other->message));
}

Program *river_parse(Arena *arena, const SourceFile *file, Diagnostics *diagnostics) {
    uint32_t earlier = diagnostics->all.count;
    Program *program = program_create(arena);
    Parser parser = parser_create(program, file, diagnostics);
    parse_header(&parser);
    parse_declarations(&parser, parser_cut_declarations(&parser));
    if (diagnostics->all.count > earlier)
        qsort(diagnostics->all.items + earlier, diagnostics->all.count - earlier, sizeof(Diagnostic), compare_places);
    return program;
}
