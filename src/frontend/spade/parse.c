// Sections and their statements.
#include "frontend/spade/tree.h"

#include <strings.h>

typedef enum Section {
    SECTION_APPLICATION,
    SECTION_TYPEDEFS,
    SECTION_LIBDEFS,
    SECTION_NODEPOOLS,
    SECTION_PROGRAM,
    SECTION_COUNT
} Section;

static const char *const section_names[SECTION_COUNT] = {"Application", "Typedefs", "Libdefs", "Nodepools", "Program"};

typedef struct SpadeParser {
    Arena *arena;
    Cursor *cursor;
    Section section;  // SECTION_COUNT before the first.
    uint32_t restart; // After a fault, the next statement is looked for from here on.
    Application application;
} SpadeParser;

static bool token_is_folded(const Token *token, const char *word) {
    return token->kind == TOKEN_NAME && strcasecmp(token->text, word) == 0;
}

static const Token *parse_name(SpadeParser *parser, const char *wanted) {
    if (cursor_peek(parser->cursor, 0)->text[0] == '$') cursor_fail_expecting(parser->cursor, wanted);
    return cursor_expect_kind(parser->cursor, TOKEN_NAME, wanted);
}

// schema := "(" part {"," part} ")"
// part   := name ":" type | ("schemaFor" | "schemaOf") "(" name {"," name} ")"
static TypedNameList parse_schema(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    TypedNameList schema = {0};
    cursor_expect(cursor, "(");
    do {
        const Token *name = parse_name(parser, "an attribute, as in price:Double, or schemaFor(...)");
        if ((token_is_folded(name, "schemaFor") || token_is_folded(name, "schemaOf")) && cursor_accept(cursor, "(")) {
            do {
                VECTOR_PUSH(parser->arena, &schema, (TypedName){parse_name(parser, "a stream's name"), NULL});
            } while (cursor_accept(cursor, ","));
            cursor_expect(cursor, ")");
        } else {
            cursor_expect(cursor, ":");
            VECTOR_PUSH(parser->arena, &schema, (TypedName){name, parse_name(parser, "a type")});
        }
    } while (cursor_accept(cursor, ","));
    cursor_expect(cursor, ")");
    return schema;
}

// header := name schema
static StreamHeader parse_header(SpadeParser *parser) {
    const Token *name = parse_name(parser, "a stream's name");
    return (StreamHeader){name, parse_schema(parser)};
}

// items := item {"," item}, where no item holds a comparison outside brackets
static void parse_items(SpadeParser *parser, SyntaxList *items) {
    do {
        VECTOR_PUSH(parser->arena, items, syntax_parse_above(parser->cursor, &spade_grammar, SPADE_COMPARISON));
    } while (cursor_accept(parser->cursor, ","));
}

// input := items ["<" items ">"]
static InputClause parse_input(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    InputClause input = {0};
    const Token *first = cursor_peek(cursor, 0);
    parse_items(parser, &input.members);
    input.span = input.window_span = cursor_span_from(cursor, first);
    first = cursor_peek(cursor, 0);
    if (cursor_accept(cursor, "<")) {
        parse_items(parser, &input.window);
        cursor_expect(cursor, ">");
        input.window_span = cursor_span_from(cursor, first);
    }
    return input;
}

// entries := [entry {"," entry} [","]] closer
// entry   := [name ":="] expression
static EntryList parse_entries(SpadeParser *parser, const char *closer) {
    Cursor *cursor = parser->cursor;
    EntryList entries = {0};
    while (!cursor_accept(cursor, closer) && !cursor->lost) {
        Entry entry = {0};
        if (token_is(cursor_peek(cursor, 1), ":=")) {
            entry.name = parse_name(parser, "a name");
            cursor_take(cursor);
        }
        entry.value = syntax_parse(cursor, &spade_grammar);
        VECTOR_PUSH(parser->arena, &entries, entry);
        if (!cursor_accept(cursor, ",") && !cursor_sees(cursor, closer))
            cursor_fail_expecting(cursor, arena_format(parser->arena, "\",\" or \"%s\"", closer));
    }
    return entries;
}

// placement := {"->" constraint {"," constraint}}
// constraint := name ("(" list | "[" list)
static void parse_placement(SpadeParser *parser, SyntaxList *placement) {
    Cursor *cursor = parser->cursor;
    while (cursor_accept(cursor, "->") || (placement->count && cursor_accept(cursor, ","))) {
        Syntax node = {.kind = SYNTAX_CALL, .token = parse_name(parser, "node(...) or partition[...]")};
        bool square = cursor_accept(cursor, "[");
        if (!square) cursor_expect(cursor, "(");
        node.children = syntax_parse_list(cursor, &spade_grammar, square ? "]" : ")");
        VECTOR_PUSH(parser->arena, placement, syntax_finish(cursor, node.token, node));
    }
}

// call := ":=" name "(" [input {";" input}] ")" blocks "[" blocks entries "{" entries placement
static void parse_call(SpadeParser *parser, Invocation *call) {
    Cursor *cursor = parser->cursor;
    cursor_expect(cursor, ":=");
    call->name = parse_name(parser, "an operator");
    cursor_expect(cursor, "(");
    if (!cursor_sees(cursor, ")")) {
        do {
            VECTOR_PUSH(parser->arena, &call->inputs, parse_input(parser));
        } while (cursor_accept(cursor, ";"));
    }
    cursor_expect(cursor, ")");
    logic_parse_blocks(cursor, &call->logic);
    cursor_expect(cursor, "[");
    logic_parse_blocks(cursor, &call->logic);
    call->parameters = parse_entries(parser, "]");
    cursor_expect(cursor, "{");
    call->assignments = parse_entries(parser, "}");
    parse_placement(parser, &call->placement);
}

// operator := ("Nil" | "Null" | {["export"] "stream" header}) call
static void parse_operator(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    Invocation *call = ARENA_NEW(parser->arena, Invocation);
    if (!cursor_accept(cursor, "Nil") && !cursor_accept(cursor, "Null")) {
        do {
            cursor_accept(cursor, "export");
            if (cursor_sees(cursor, "properties"))
                cursor_fail(cursor, cursor_peek(cursor, 0)->span, "export properties are not supported");
            cursor_expect(cursor, "stream");
            parser->restart = cursor->at;
            VECTOR_PUSH(parser->arena, &call->outputs, parse_header(parser));
        } while (cursor_sees(cursor, "stream") || cursor_sees(cursor, "export"));
    }
    parse_call(parser, call);
    if (!cursor->lost) VECTOR_PUSH(parser->arena, &parser->application.steps, (Step){.invocation = call});
}

// vstream := "vstream" header
static void parse_vstream(SpadeParser *parser) {
    cursor_take(parser->cursor);
    StreamHeader header = parse_header(parser);
    if (!parser->cursor->lost) VECTOR_PUSH(parser->arena, &parser->application.schemas, header);
}

// bundle := "bundle" name ":=" "(" list | name "+=" items
static void parse_bundle(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    BundleChange *change = ARENA_NEW(parser->arena, BundleChange);
    change->declares = cursor_accept(cursor, "bundle");
    change->name = parse_name(parser, "a bundle's name");
    cursor_expect(cursor, change->declares ? ":=" : "+=");
    if (change->declares) {
        cursor_expect(cursor, "(");
        change->members = syntax_parse_list(cursor, &spade_grammar, ")");
    } else {
        parse_items(parser, &change->members);
    }
    if (!cursor->lost) VECTOR_PUSH(parser->arena, &parser->application.steps, (Step){.bundle = change});
}

// typespace := "typespace" name
static void parse_typespace(SpadeParser *parser) {
    cursor_take(parser->cursor);
    parse_name(parser, "the typespace's name");
}

// typedef := "typedef" name [":="] type
static void parse_typedef(SpadeParser *parser) {
    cursor_take(parser->cursor);
    TypedName alias = {.name = parse_name(parser, "the new type's name")};
    cursor_accept(parser->cursor, ":=");
    alias.type = parse_name(parser, "a type");
    if (!parser->cursor->lost) VECTOR_PUSH(parser->arena, &parser->application.typedefs, alias);
}

// libdef := ("incpath" | "libpath" | "libs" | "package" | "include") string {[","] string}
static void parse_libdef(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    const Token *first = cursor_take(cursor);
    do {
        cursor_expect_kind(cursor, TOKEN_STRING, "a string");
    } while (cursor_accept(cursor, ",") || cursor_sees_kind(cursor, TOKEN_STRING));
    if (!cursor->lost)
        diagnose_warning(cursor->diagnostics, cursor_span_from(cursor, first),
                         "\"%s\" has no effect: a Udop is one C file that includes what it needs", first->text);
}

// nodepool := "nodepool" name "[" [expression] "]" ":=" "(" list
static void parse_nodepool(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    cursor_take(cursor);
    NodePool pool = {.name = parse_name(parser, "the pool's name")};
    cursor_expect(cursor, "[");
    if (!cursor_sees(cursor, "]")) pool.size = syntax_parse(cursor, &spade_grammar);
    cursor_expect(cursor, "]");
    cursor_expect(cursor, ":=");
    cursor_expect(cursor, "(");
    pool.hosts = syntax_parse_list(cursor, &spade_grammar, ")");
    if (!cursor->lost) VECTOR_PUSH(parser->arena, &parser->application.pools, pool);
}

static void refuse_import(SpadeParser *parser) {
    const Token *keyword = cursor_take(parser->cursor);
    cursor_fail(parser->cursor, keyword->span, "import is not supported; read another application with a Source");
    parser->restart++;
}

typedef struct StatementForm {
    const char *keyword;
    Section section;
    TokenKind next; // The kind of token after the keyword, which tells it from an attribute of that name.
    void (*parse)(SpadeParser *parser);
} StatementForm;

static const StatementForm forms[] = {
    {"stream", SECTION_PROGRAM, TOKEN_NAME, parse_operator},
    {"export", SECTION_PROGRAM, TOKEN_NAME, parse_operator},
    {"Nil", SECTION_PROGRAM, TOKEN_SYMBOL, parse_operator},
    {"Null", SECTION_PROGRAM, TOKEN_SYMBOL, parse_operator},
    {"vstream", SECTION_PROGRAM, TOKEN_NAME, parse_vstream},
    {"bundle", SECTION_PROGRAM, TOKEN_NAME, parse_bundle},
    {"import", SECTION_PROGRAM, TOKEN_NAME, refuse_import},
    {"typespace", SECTION_TYPEDEFS, TOKEN_NAME, parse_typespace},
    {"typedef", SECTION_TYPEDEFS, TOKEN_NAME, parse_typedef},
    {"incpath", SECTION_LIBDEFS, TOKEN_STRING, parse_libdef},
    {"libpath", SECTION_LIBDEFS, TOKEN_STRING, parse_libdef},
    {"libs", SECTION_LIBDEFS, TOKEN_STRING, parse_libdef},
    {"package", SECTION_LIBDEFS, TOKEN_STRING, parse_libdef},
    {"include", SECTION_LIBDEFS, TOKEN_STRING, parse_libdef},
    {"nodepool", SECTION_NODEPOOLS, TOKEN_NAME, parse_nodepool},
};

static const StatementForm *find_form(const Token *token) {
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (token_is(token, forms[i].keyword)) return &forms[i];
    return NULL;
}

static Section find_section(const Token *name) {
    Section section = 0;
    while (section < SECTION_COUNT && !token_is_folded(name, section_names[section])) section++;
    return section;
}

// section := "[" name "]", and after [Application] its name and any level of logging
static void parse_section(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    cursor_take(cursor);
    const Token *name = parse_name(parser, "a section's name");
    parser->section = find_section(name);
    if (parser->section == SECTION_COUNT &&
        cursor_fail(cursor, name->span, arena_format(parser->arena, "unknown section \"%s\"", name->text))) {
        Suggestion suggestion = {.wanted = name->text};
        for (size_t i = 0; i < SECTION_COUNT; i++) suggestion_offer(&suggestion, section_names[i]);
        diagnose_suggestion(cursor->diagnostics, &suggestion);
    }
    cursor_expect(cursor, "]");
    if (parser->section != SECTION_APPLICATION) return;
    parse_name(parser, "the application's name");
    if (cursor_sees_kind(cursor, TOKEN_NAME) && !cursor_peek(cursor, 0)->starts_line) cursor_take(cursor);
}

// One misplaced statement stands for a missing heading, so those after it are not reported too.
static void enter_section(SpadeParser *parser, const StatementForm *form) {
    if (parser->section != form->section && parser->section != SECTION_COUNT)
        diagnose_error(parser->cursor->diagnostics, cursor_peek(parser->cursor, 0)->span,
                       "\"%s\" belongs in the section [%s]", form->keyword, section_names[form->section]);
    parser->section = form->section;
}

static void refuse_statement(Cursor *cursor) {
    Suggestion suggestion = {.wanted = cursor_peek(cursor, 0)->text};
    for (size_t i = 0; i < COUNT_OF(forms); i++) suggestion_offer(&suggestion, forms[i].keyword);
    if (cursor_fail_expecting(cursor, "a statement")) diagnose_suggestion(cursor->diagnostics, &suggestion);
}

static void parse_statement(SpadeParser *parser) {
    Cursor *cursor = parser->cursor;
    const StatementForm *form = find_form(cursor_peek(cursor, 0));
    if (cursor_sees(cursor, "[")) {
        parse_section(parser);
    } else if (token_is(cursor_peek(cursor, 1), "+=")) {
        parse_bundle(parser);
    } else if (form) {
        enter_section(parser, form);
        form->parse(parser);
    } else {
        refuse_statement(cursor);
    }
}

static bool at_statement(const Cursor *cursor) {
    const Token *token = cursor_peek(cursor, 0), *next = cursor_peek(cursor, 1);
    const StatementForm *form = find_form(token);
    if (token_is(token, "[")) return token->starts_line && find_section(next) != SECTION_COUNT;
    return token->kind == TOKEN_END || (form && next->kind == form->next);
}

// The fault may have been noticed only inside the next statement, so the search starts in the broken one.
static void skip_statement(SpadeParser *parser, uint32_t start) {
    Cursor *cursor = parser->cursor;
    cursor_resume(cursor, parser->restart);
    while (!at_statement(cursor)) cursor_take(cursor);
    for (const Token *token = cursor->tokens.items + start; token < cursor_peek(cursor, 0); token++)
        if (token->kind == TOKEN_NAME) VECTOR_PUSH(parser->arena, &parser->application.doubtful, token->text);
}

// application := "[Application]" name {section | statement}
Application application_parse(TokenList tokens, Diagnostics *diagnostics) {
    Cursor cursor = {.diagnostics = diagnostics, .tokens = tokens};
    SpadeParser parser = {.arena = diagnostics->arena, .cursor = &cursor, .section = SECTION_COUNT};
    bool headed = cursor_sees(&cursor, "[");
    if (!headed && at_statement(&cursor))
        diagnose_error(diagnostics, tokens.items->span, "a program starts with [Application], a name and [Program]");
    while (!cursor_sees_kind(&cursor, TOKEN_END)) {
        uint32_t start = cursor.at;
        parser.restart = start + 1;
        parse_statement(&parser);
        if (cursor.lost) skip_statement(&parser, start);
    }
    return parser.application;
}
