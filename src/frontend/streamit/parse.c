// Reads types, streams and the other declarations of a file. It stops at the file's first fault.
#include "frontend/streamit/reader.h"

static const char *const stream_keywords[] = {[STREAM_FILTER] = "filter",
                                              [STREAM_PIPELINE] = "pipeline",
                                              [STREAM_SPLITJOIN] = "splitjoin",
                                              [STREAM_FEEDBACKLOOP] = "feedbackloop"};

const Token *streamit_read_name(Reader *reader) { return cursor_expect_kind(&reader->cursor, TOKEN_NAME, "a name"); }

uint32_t streamit_measure_type(const Reader *reader) {
    const Cursor *cursor = &reader->cursor;
    if (!cursor_sees_kind(cursor, TOKEN_NAME)) return 0;
    uint32_t length = cursor_sees(cursor, "portal") ? 4 : 1, depth = 0;
    for (; depth > 0 || token_is(cursor_peek(cursor, length), "["); length++) {
        const Token *token = cursor_peek(cursor, length);
        if (token->kind == TOKEN_END) return 0;
        depth = depth + token_is(token, "[") - token_is(token, "]");
    }
    return length;
}

// type := (name | "portal" "<" name ">") {"[" expression "]"}
TypeSyntax streamit_read_type(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    TypeSyntax type = {.name = cursor_expect_kind(cursor, TOKEN_NAME, "a type")};
    if (token_is(type.name, "portal")) {
        cursor_expect(cursor, "<");
        type.receiver = streamit_read_name(reader);
        cursor_expect(cursor, ">");
    }
    while (cursor_accept(cursor, "[")) {
        VECTOR_PUSH(reader->arena, &type.sizes, streamit_read_expression(reader));
        cursor_expect(cursor, "]");
    }
    return type;
}

static Declarator *add_declarator(Reader *reader, TypeSyntax type, DeclaratorList *declarators) {
    Cursor *cursor = &reader->cursor;
    Declarator *declarator = ARENA_NEW(reader->arena, Declarator);
    *declarator = (Declarator){.type = type, .name = streamit_read_name(reader)};
    if (cursor_sees(cursor, "[") && cursor_fail(cursor, cursor_peek(cursor, 0)->span, "a size belongs on the type"))
        diagnose_hint(cursor->diagnostics, "write %s[...] %s", type.name->text, declarator->name->text);
    VECTOR_PUSH(reader->arena, declarators, declarator);
    return declarator;
}

// declarators := name ["=" initialiser] {"," name ["=" initialiser]}
void streamit_read_declarators(Reader *reader, TypeSyntax type, DeclaratorList *declarators) {
    do {
        Declarator *declarator = add_declarator(reader, type, declarators);
        if (cursor_accept(&reader->cursor, "=")) declarator->initial = streamit_read_initialiser(reader);
    } while (cursor_accept(&reader->cursor, ","));
}

// parameters := ["(" [type name {"," type name}] ")"]
static DeclaratorList read_parameters(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    DeclaratorList parameters = {0};
    if (!cursor_accept(cursor, "(") || cursor_accept(cursor, ")")) return parameters;
    do {
        add_declarator(reader, streamit_read_type(reader), &parameters);
    } while (cursor_accept(cursor, ","));
    cursor_expect(cursor, ")");
    return parameters;
}

static const Syntax *read_bound(Reader *reader) {
    return cursor_accept(&reader->cursor, "*") ? NULL : streamit_read_expression(reader);
}

// rate := bound | "[" bound "," [bound ","] bound "]"
static RateSyntax read_rate(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    RateSyntax rate = {.word = cursor_take(cursor)};
    bool ranges = cursor_accept(cursor, "[");
    rate.least = rate.most = read_bound(reader);
    if (!ranges) return rate;
    cursor_expect(cursor, ",");
    rate.most = read_bound(reader);
    if (cursor_accept(cursor, ",")) rate.most = read_bound(reader);
    cursor_expect(cursor, "]");
    return rate;
}

// member := name parameters {("push" | "pop" | "peek") rate} block
static const Member *read_member(Reader *reader, TypeSyntax result) {
    Cursor *cursor = &reader->cursor;
    uint32_t start = cursor->at;
    Member member = {.result = result, .name = streamit_read_name(reader)};
    member.parameters = read_parameters(reader);
    for (;;) {
        RateSyntax *rate = cursor_sees(cursor, "push")   ? &member.push
                           : cursor_sees(cursor, "pop")  ? &member.pop
                           : cursor_sees(cursor, "peek") ? &member.peek
                                                         : NULL;
        if (!rate) break;
        if (rate->word) cursor_fail(cursor, cursor_peek(cursor, 0)->span, "this rate is given twice");
        *rate = read_rate(reader);
    }
    member.body = streamit_read_block(reader);
    streamit_mark_changed(reader, member.parameters, start);
    return arena_copy(reader->arena, &member, sizeof member);
}

static const Member *read_plain_member(Reader *reader) {
    const Member *member = read_member(reader, (TypeSyntax){0});
    if (member->parameters.count) cursor_fail(&reader->cursor, member->name->span, "this takes no parameters");
    return member;
}

// False after the closing brace, or a fault.
static bool has_more_members(Reader *reader) {
    while (cursor_accept(&reader->cursor, ";")) continue;
    return !reader->cursor.lost && !cursor_accept(&reader->cursor, "}");
}

static void read_filter_member(Reader *reader, Stream *filter) {
    Cursor *cursor = &reader->cursor;
    if (cursor_sees(cursor, "init") || cursor_sees(cursor, "prework") || cursor_sees(cursor, "work")) {
        const Member **only = cursor_sees(cursor, "init")   ? &filter->init
                              : cursor_sees(cursor, "work") ? &filter->work
                                                            : &filter->prework;
        if (*only) cursor_fail(cursor, cursor_peek(cursor, 0)->span, "the filter already has one of these");
        *only = read_plain_member(reader);
    } else if (cursor_accept(cursor, "handler")) {
        VECTOR_PUSH(reader->arena, &filter->handlers, read_member(reader, (TypeSyntax){0}));
    } else {
        TypeSyntax type = streamit_read_type(reader);
        if (token_is(cursor_peek(cursor, 1), "(")) {
            VECTOR_PUSH(reader->arena, &filter->helpers, read_member(reader, type));
        } else {
            streamit_read_declarators(reader, type, &filter->fields);
            cursor_expect(cursor, ";");
        }
    }
}

static void read_filter_body(Reader *reader, Stream *filter) {
    uint32_t start = reader->cursor.at;
    cursor_expect(&reader->cursor, "{");
    while (has_more_members(reader)) read_filter_member(reader, filter);
    streamit_mark_changed(reader, filter->fields, start);
    if (!filter->work) cursor_fail(&reader->cursor, filter->name->span, "this filter has no work function");
}

static bool accept_stream_keyword(Cursor *cursor, StreamKind *kind) {
    for (*kind = STREAM_FILTER; *kind <= STREAM_FEEDBACKLOOP; ++*kind)
        if (cursor_accept(cursor, stream_keywords[*kind])) return true;
    *kind = STREAM_PIPELINE;
    return false;
}

static bool sees_stream(const Reader *reader) {
    for (size_t i = 0; i < COUNT_OF(stream_keywords); i++)
        if (cursor_sees(&reader->cursor, stream_keywords[i])) return true;
    return cursor_sees(&reader->cursor, "stateful") ||
           token_is(cursor_peek(&reader->cursor, streamit_measure_type(reader)), "->");
}

// stream := [type "->" type] ["stateful"] keyword [name parameters] body
static const Stream *read_stream(Reader *reader, bool named) {
    Cursor *cursor = &reader->cursor;
    Stream stream = {.first = cursor_peek(cursor, 0)};
    if (named || token_is(cursor_peek(cursor, streamit_measure_type(reader)), "->")) {
        stream.input = streamit_read_type(reader);
        cursor_expect(cursor, "->");
        stream.output = streamit_read_type(reader);
    }
    cursor_accept(cursor, "stateful");
    stream.name = cursor_peek(cursor, 0);
    if (!accept_stream_keyword(cursor, &stream.kind))
        cursor_fail_expecting(cursor, "filter, pipeline, splitjoin or feedbackloop");
    if (stream.kind == STREAM_FILTER && !stream.input.name)
        cursor_fail(cursor, stream.name->span, "a filter needs its types, as in int->float filter");
    if (named) {
        stream.name = streamit_read_name(reader);
        stream.parameters = read_parameters(reader);
    }
    if (stream.kind == STREAM_FILTER)
        read_filter_body(reader, &stream);
    else
        stream.body = streamit_read_block(reader);
    stream.end = cursor_peek(cursor, 0);
    return arena_copy(reader->arena, &stream, sizeof stream);
}

// creation := (stream | name ["<" type ">"] ["(" arguments]) ["to" name {"," name}]
const Creation *streamit_read_creation(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    const Token *first = cursor_peek(cursor, 0);
    Creation creation = {0};
    if (sees_stream(reader)) {
        creation.anonymous = read_stream(reader, false);
        creation.span = span_join(first->span, creation.anonymous->name->span);
    } else {
        creation.name = cursor_expect_kind(cursor, TOKEN_NAME, "a stream");
        VECTOR_PUSH(reader->arena, &reader->tree->created, creation.name);
        if (cursor_accept(cursor, "<")) {
            creation.item = streamit_read_type(reader);
            cursor_expect(cursor, ">");
        }
        if (cursor_accept(cursor, "(")) creation.arguments = streamit_read_arguments(reader);
        creation.span = cursor_span_from(cursor, first);
    }
    for (bool more = cursor_accept(cursor, "to"); more; more = cursor_accept(cursor, ","))
        VECTOR_PUSH(reader->arena, &creation.portals, streamit_read_name(reader));
    return arena_copy(reader->arena, &creation, sizeof creation);
}

// structure := "struct" name "{" {type name {"," name} ";"} "}"
static void read_structure(Reader *reader) {
    Structure structure = {.name = streamit_read_name(reader)};
    cursor_expect(&reader->cursor, "{");
    while (has_more_members(reader)) {
        TypeSyntax type = streamit_read_type(reader);
        do {
            add_declarator(reader, type, &structure.fields);
        } while (cursor_accept(&reader->cursor, ","));
        cursor_expect(&reader->cursor, ";");
    }
    VECTOR_PUSH(reader->arena, &reader->tree->structures, structure);
}

// statics := "static" "{" {type declarators ";" | "init" block} "}"
static void read_statics(Reader *reader) {
    Tree *tree = reader->tree;
    uint32_t start = reader->cursor.at;
    cursor_expect(&reader->cursor, "{");
    while (has_more_members(reader)) {
        if (cursor_sees(&reader->cursor, "init")) {
            VECTOR_PUSH(reader->arena, &tree->static_inits, read_plain_member(reader));
        } else {
            streamit_read_declarators(reader, streamit_read_type(reader), &tree->statics);
            cursor_expect(&reader->cursor, ";");
        }
    }
    streamit_mark_changed(reader, tree->statics, start);
}

// package := "helper" name "{" {type member} "}"
static void read_package(Reader *reader) {
    Stream package = {.name = streamit_read_name(reader)};
    cursor_expect(&reader->cursor, "{");
    while (has_more_members(reader))
        VECTOR_PUSH(reader->arena, &package.helpers, read_member(reader, streamit_read_type(reader)));
    VECTOR_PUSH(reader->arena, &reader->tree->packages, package);
}

void streamit_parse(Tree *tree, const SourceFile *file, Diagnostics *diagnostics) {
    TokenList tokens = tokens_scan(&streamit_lexer, (Span){file, 0, (uint32_t)file->text.length}, diagnostics);
    Arena *arena = diagnostics->arena;
    Reader reader = {{.diagnostics = diagnostics, .tokens = tokens}, arena, tree, {.arena = arena}};
    Cursor *cursor = &reader.cursor;
    while (!cursor->lost && !cursor_sees_kind(cursor, TOKEN_END)) {
        if (cursor_accept(cursor, "struct"))
            read_structure(&reader);
        else if (cursor_accept(cursor, "static"))
            read_statics(&reader);
        else if (cursor_accept(cursor, "helper"))
            read_package(&reader);
        else if (cursor_sees(cursor, "native"))
            cursor_fail(cursor, cursor_peek(cursor, 0)->span, "native functions are not supported");
        else if (!cursor_accept(cursor, ";"))
            VECTOR_PUSH(arena, &tree->streams, read_stream(&reader, true));
    }
}
