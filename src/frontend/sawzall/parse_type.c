// Reads types and their declarations.
#include "frontend/sawzall/checker.h"

#include <string.h>

enum { TYPE_DEPTH_LIMIT = 64, TYPE_BULK_LIMIT = 1 << 15 };

// A `type` declaration whose name is waiting for its type. Inside that, the name already means it.
typedef struct Naming {
    const char *name;
    Meaning *meaning;
} Naming;

static const SzlType *parse_form(Checker *checker, const Naming *naming);

static const SzlType *refuse_type(Checker *checker, Span span, const char *message) {
    szl_fault(checker, span, "%s", message);
    return szl_plain_type(SZL_FAULTY);
}

static const SzlType *refuse_protocol_buffers(Checker *checker) {
    cursor_fail(&checker->cursor, cursor_peek(&checker->cursor, 0)->span, "protocol-buffer tuples are not supported");
    return szl_plain_type(SZL_FAULTY);
}

static SzlType *open_type(Checker *checker, SzlKind kind, const Naming *naming) {
    SzlType *type = ARENA_NEW(checker->arena, SzlType);
    *type = (SzlType){.kind = kind, .name = naming ? naming->name : NULL, .open = true};
    if (kind != SZL_TUPLE) type->element.type = szl_plain_type(SZL_FAULTY);
    if (naming && kind != SZL_TABLE) naming->meaning->type = type;
    return type;
}

const SzlType *szl_finish_type(Checker *checker, SzlType *type, Span span) {
    type->open = false;
    szl_measure_type(type);
    if (type->depth > TYPE_DEPTH_LIMIT || type->bulk > TYPE_BULK_LIMIT)
        return refuse_type(checker, span, "this type is nested too deeply or has too many parts");
    if (type->self_named && szl_type_recurs(type)) VECTOR_PUSH(checker->arena, &checker->script->recursive_types, type);
    return type;
}

// part := [name ":"] type
static Part parse_part(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    const Token *first = cursor_peek(cursor, 0);
    bool named = cursor_sees_kind(cursor, TOKEN_NAME) && token_is(cursor_peek(cursor, 1), ":");
    cursor->at += named ? 2 : 0;
    const SzlType *type = szl_parse_type(checker, false);
    return (Part){named ? first->text : NULL, type, named ? first->span : cursor_span_from(cursor, first)};
}

static void add_part(Checker *checker, SzlType *type, Part part) { VECTOR_PUSH(checker->arena, &type->parts, part); }

static bool holds_in_place(const SzlType *type, const SzlType *tuple) {
    if (type == tuple) return true;
    for (uint32_t i = 0; type->kind == SZL_TUPLE && !type->open && i < type->parts.count; i++)
        if (holds_in_place(szl_part(type, i), tuple)) return true;
    return false;
}

// member := type_declaration | "static" declaration | part
static void parse_member(Checker *checker, SzlType *tuple) {
    Cursor *cursor = &checker->cursor;
    if ((cursor_sees(cursor, "type") || cursor_sees(cursor, "static")) && !tuple->name)
        szl_fault(checker, cursor_peek(cursor, 0)->span, "only a tuple type with a name can hold types and statics");
    if (cursor_sees(cursor, "type")) {
        szl_parse_type_declaration(checker);
    } else if (cursor_accept(cursor, "static")) {
        szl_parse_declaration(checker, true);
    } else {
        Part part = parse_part(checker);
        if (holds_in_place(part.type, tuple))
            part.type = refuse_type(checker, part.span, "a tuple can hold itself only inside an array or a map");
        szl_declare(checker, part.name, part.span, (Meaning){MEANING_FIELD, .field = tuple->parts.count});
        add_part(checker, tuple, part);
        if (cursor_sees(cursor, "@") || cursor_sees(cursor, "=")) refuse_protocol_buffers(checker);
    }
}

// After "{": [member {"," member} [","]] "}"
static void parse_tuple(Checker *checker, SzlType *tuple) {
    Cursor *cursor = &checker->cursor;
    szl_open_names(checker);
    tuple->members = checker->names;
    tuple->members->tuple = tuple;
    while (!cursor->lost && !cursor_accept(cursor, "}")) {
        parse_member(checker, tuple);
        if (!cursor_sees(cursor, "}")) cursor_expect(cursor, ",");
    }
    szl_close_names(checker);
}

// After "function": "(" [name ":" type {"," name ":" type}] ")" [":" type]
static void parse_signature(Checker *checker, SzlType *type) {
    Cursor *cursor = &checker->cursor;
    cursor_expect(cursor, "(");
    for (bool more = !cursor_sees(cursor, ")"); more; more = cursor_accept(cursor, ",")) {
        const Token *name = cursor_expect_kind(cursor, TOKEN_NAME, "a parameter's name");
        cursor_expect(cursor, ":");
        add_part(checker, type, (Part){name->text, szl_parse_type(checker, true), name->span});
    }
    cursor_expect(cursor, ")");
    type->element.type = cursor_accept(cursor, ":") ? szl_parse_type(checker, false) : szl_plain_type(SZL_VOID);
}

// After "array": "of" part. After "map": "[" part "]" "of" part
static void parse_container(Checker *checker, SzlType *type) {
    if (type->kind == SZL_MAP) {
        add_part(checker, type, type->element);
        cursor_expect(&checker->cursor, "[");
        Part key = parse_part(checker);
        type->parts.items[0] = key;
        cursor_expect(&checker->cursor, "]");
    }
    cursor_expect(&checker->cursor, "of");
    type->element = parse_part(checker);
}

static TableKind parse_table_kind(Checker *checker) {
    const Token *name = cursor_expect_kind(&checker->cursor, TOKEN_NAME, "a kind of table");
    Suggestion suggestion = {.wanted = name->text};
    for (TableKind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        if (token_is(name, szl_table_forms[kind].name)) return kind;
        suggestion_offer(&suggestion, szl_table_forms[kind].name);
    }
    if (cursor_fail(&checker->cursor, name->span,
                    arena_format(checker->arena, "\"%s\" is no kind of table", name->text)))
        diagnose_suggestion(checker->cursor.diagnostics, &suggestion);
    return TABLE_COLLECTION;
}

static Term *parse_size(Checker *checker) {
    Procedure *procedure = checker->setting.procedure;
    bool was_static = procedure->in_static;
    procedure->in_static = true;
    Term *size = szl_fold(checker, szl_parse_term(checker));
    procedure->in_static = was_static;
    cursor_expect(&checker->cursor, ")");
    const Term *known =
        szl_require(checker, size, szl_plain_type(SZL_INT), "a table's size") ? szl_constant(size) : NULL;
    if (known && known->integer > INT32_MAX)
        szl_fault(checker, size->span, "a table's size must be from 0 to %d", INT32_MAX);
    return size;
}

// The clause is evaluated wherever an emit stands, which may be in another function.
static void capture_variables(const Term *term) {
    if (term->kind == TERM_VARIABLE && !term->variable->is_static && !term->variable->is_element)
        term->variable->captured = true;
    FOR_EACH(operand, term->operands) capture_variables(*operand);
}

// clause := ("file" | "format") arguments. Gives the last of the parts, which the arguments can name.
static SzlVariable *parse_clause(Checker *checker, Term **clause, const Part *parts, uint32_t count) {
    const Token *word = cursor_take(&checker->cursor);
    SzlVariable *variable = NULL;
    if (*clause) szl_fault(checker, word->span, "the table already has a \"%s\"", word->text);
    szl_open_names(checker);
    for (uint32_t i = 0; i < count; i++) {
        variable = szl_declare_variable(checker, parts[i], false);
        variable->is_element = variable->certain = true;
    }
    TermList arguments = szl_parse_arguments(checker);
    szl_close_names(checker);
    *clause = szl_check_format(checker, arguments, cursor_span_from(&checker->cursor, word));
    if ((*clause)->acts || (*clause)->newest == UINT32_MAX)
        szl_fault(checker, (*clause)->span, "functions, calls and ?{} are not supported in a table's \"%s\"",
                  word->text);
    capture_variables(*clause);
    return variable;
}

static const char *table_obstacle(const SzlType *type) {
    const TableClauses *table = &type->table;
    const TableForm *form = &szl_table_forms[table->kind];
    if (form->sized != (table->size != NULL)) return form->sized ? "needs a size, as in (10)" : "takes no size";
    if (form->weighted != (table->weight != NULL)) return form->weighted ? "needs a weight" : "takes no weight";
    if (table->file && table->kind != TABLE_COLLECTION) return "cannot have a file; only a collection can";
    if (table->file && !table->format && type->element.type->kind != SZL_BYTES)
        return "with a file needs a format, unless it holds bytes";
    bool holds_function =
        type->element.type->kind == SZL_FUNCTION || (table->weight && table->weight->kind == SZL_FUNCTION);
    FOR_EACH(index, type->parts) holds_function |= index->type->kind == SZL_FUNCTION;
    return holds_function ? "cannot hold functions" : NULL;
}

static void parse_indices(Checker *checker, SzlType *type) {
    szl_open_names(checker);
    while (cursor_accept(&checker->cursor, "[")) {
        Part index = parse_part(checker);
        szl_declare(checker, index.name, index.span, (Meaning){MEANING_FIELD, .field = 0});
        add_part(checker, type, index);
        cursor_expect(&checker->cursor, "]");
    }
    szl_close_names(checker);
}

// After "table": kind ["(" term ")"] {"[" part "]"} "of" part ["weight" part] {clause}
static void parse_table(Checker *checker, SzlType *type) {
    Cursor *cursor = &checker->cursor;
    TableClauses *table = &type->table;
    const Token *first = cursor_peek(cursor, 0);
    uint32_t mentions = checker->record_mentions;
    checker->open_tables++;
    table->kind = parse_table_kind(checker);
    if (cursor_accept(cursor, "(")) table->size = parse_size(checker);
    parse_indices(checker, type);
    cursor_expect(cursor, "of");
    type->element = parse_part(checker);
    if (cursor_accept(cursor, "weight")) table->weight = parse_part(checker).type;
    while (cursor_sees(cursor, "file") || cursor_sees(cursor, "format")) {
        if (cursor_sees(cursor, "file"))
            parse_clause(checker, &table->file, type->parts.items, type->parts.count);
        else
            table->element = parse_clause(checker, &table->format, &type->element, 1);
    }
    if (cursor_sees(cursor, "proc"))
        cursor_fail(cursor, cursor_peek(cursor, 0)->span, "tables with proc() are not supported");
    checker->open_tables--;
    table->follows_records = mentions != checker->record_mentions;
    const char *obstacle = table_obstacle(type);
    if (obstacle) szl_fault(checker, first->span, "a %s table %s", first->text, obstacle);
    if (obstacle) type->kind = SZL_FAULTY;
}

static const SzlType *parse_type_name(Checker *checker) {
    const Token *first = cursor_peek(&checker->cursor, 0);
    if (!cursor_sees_kind(&checker->cursor, TOKEN_NAME)) cursor_fail_expecting(&checker->cursor, "a type");
    const Meaning *meaning = szl_take_meaning(checker);
    Span span = cursor_span_from(&checker->cursor, first);
    if (!meaning) return szl_plain_type(SZL_FAULTY);
    if (meaning->kind != MEANING_TYPE) return refuse_type(checker, span, "this is not a type");
    if (meaning->type->kind == SZL_UNSETTLED) return refuse_type(checker, span, "this type is defined by itself");
    // A table's clauses are terms, which would need the parts that are still to come.
    if (meaning->type->open && meaning->type->kind != SZL_TUPLE && checker->open_tables)
        return refuse_type(checker, span, "this type is not complete yet");
    if (meaning->type->open) ((SzlType *)meaning->type)->self_named = true;
    return meaning->type;
}

static const SzlType *parse_form(Checker *checker, const Naming *naming) {
    static const struct {
        const char *opener;
        SzlKind kind;
        void (*parse)(Checker *checker, SzlType *type);
    } forms[] = {{"array", SZL_ARRAY, parse_container},
                 {"map", SZL_MAP, parse_container},
                 {"{", SZL_TUPLE, parse_tuple},
                 {"function", SZL_FUNCTION, parse_signature},
                 {"table", SZL_TABLE, parse_table}};
    Cursor *cursor = &checker->cursor;
    const Token *first = cursor_peek(cursor, 0);
    if (cursor_sees(cursor, "proto") || cursor_sees(cursor, "parsedmessage")) return refuse_protocol_buffers(checker);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!cursor_accept(cursor, forms[i].opener)) continue;
        SzlType *type = open_type(checker, forms[i].kind, naming);
        cursor_descend(cursor);
        forms[i].parse(checker, type);
        cursor_ascend(cursor);
        return type->kind == SZL_FAULTY ? szl_plain_type(SZL_FAULTY) : szl_finish_type(checker, type, first->span);
    }
    return parse_type_name(checker);
}

const SzlType *szl_parse_type(Checker *checker, bool may_be_table) {
    Span span = cursor_peek(&checker->cursor, 0)->span;
    const SzlType *type = parse_form(checker, NULL);
    return type->kind == SZL_TABLE && !may_be_table ? refuse_type(checker, span, "a table cannot stand here") : type;
}

// type_declaration := "type" name "=" type
void szl_parse_type_declaration(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    cursor_expect(cursor, "type");
    const Token *name = cursor_expect_kind(cursor, TOKEN_NAME, "the type's name");
    if (cursor_sees(cursor, ".")) refuse_protocol_buffers(checker);
    cursor_expect(cursor, "=");
    const SzlType *tuple = checker->names->tuple;
    Naming naming = {
        tuple && tuple->name ? arena_format(checker->arena, "%s.%s", tuple->name, name->text) : name->text,
        szl_declare(checker, name->text, name->span, (Meaning){MEANING_TYPE, .type = szl_plain_type(SZL_UNSETTLED)})};
    const SzlType *type = parse_form(checker, &naming);
    naming.meaning->type = type;
}
