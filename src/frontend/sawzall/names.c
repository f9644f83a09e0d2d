// What names mean: the predeclared ones, declarations, and the rules on which variables may be used where.
#include "frontend/sawzall/checker.h"

#include <math.h>
#include <string.h>

bool szl_fault(Checker *checker, Span span, const char *format, ...) {
    if (checker->cursor.lost) return false;
    va_list arguments;
    va_start(arguments, format);
    diagnose_error(checker->cursor.diagnostics, span, "%s", arena_format_list(checker->arena, format, arguments));
    va_end(arguments);
    return true;
}

const char *szl_spell(const Checker *checker, const SzlType *type) {
    return szl_type_text(checker->arena, type, false);
}

void szl_open_names(Checker *checker) {
    Names names = {.outer = checker->names, .meanings.arena = checker->arena};
    checker->names = arena_copy(checker->arena, &names, sizeof names);
}

void szl_close_names(Checker *checker) { checker->names = checker->names->outer; }

Meaning *szl_declare(Checker *checker, const char *name, Span span, Meaning meaning) {
    Meaning *kept = arena_copy(checker->arena, &meaning, sizeof meaning);
    TableEntry *entry = name ? table_enter(&checker->names->meanings, name) : NULL;
    if (entry && entry->value) szl_fault(checker, span, "\"%s\" is already declared here", name);
    if (entry) entry->value = kept;
    return kept;
}

SzlVariable *szl_declare_variable(Checker *checker, Part part, bool is_static) {
    SzlVariable *variable = ARENA_NEW(checker->arena, SzlVariable);
    *variable = (SzlVariable){.name = part.name,
                              .span = part.span,
                              .type = part.type,
                              .number = ++checker->script->variable_count,
                              .owner = checker->setting.procedure,
                              .is_static = is_static,
                              .certain = is_static};
    if (!is_static) VECTOR_PUSH(checker->arena, &variable->owner->variables, variable);
    szl_declare(checker, part.name, part.span, (Meaning){MEANING_VARIABLE, .variable = variable});
    return variable;
}

void szl_declare_table(Checker *checker, SzlVariable *variable) {
    Script *script = checker->script;
    FOR_EACH(other, script->tables)
        if (strcmp((*other)->variable->name, variable->name) == 0)
            szl_fault(checker, variable->span, "there is another table called \"%s\"", variable->name);
    variable->table = ARENA_NEW(checker->arena, SzlTable);
    *variable->table = (SzlTable){.variable = variable, .number = script->tables.count};
    VECTOR_PUSH(checker->arena, &script->tables, variable->table);
}

static void predeclare_tables(Checker *checker) {
    static const struct {
        const char *name, *path;
        SzlKind element;
    } tables[] = {[TABLE_OUTPUT] = {"output", "/dev/stdout", SZL_BYTES},
                  [TABLE_STDOUT] = {"stdout", "/dev/stdout", SZL_STRING},
                  [TABLE_STDERR] = {"stderr", "/dev/stderr", SZL_STRING},
                  [TABLE_UNDEFINED_COUNT] = {"_undef_cnt", NULL, SZL_INT},
                  [TABLE_UNDEFINED_DETAILS] = {"_undef_details", NULL, SZL_INT}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        SzlType *type = ARENA_NEW(checker->arena, SzlType);
        *type = (SzlType){.kind = SZL_TABLE,
                          .element.type = szl_plain_type(tables[i].element),
                          .table.kind = tables[i].path ? TABLE_COLLECTION : TABLE_SUM};
        if (i == TABLE_UNDEFINED_DETAILS)
            VECTOR_PUSH(checker->arena, &type->parts, (Part){.type = szl_plain_type(SZL_STRING)});
        SzlVariable *variable =
            szl_declare_variable(checker, (Part){tables[i].name, type, checker->setting.procedure->span}, true);
        szl_declare_table(checker, variable);
        variable->table->path = tables[i].path;
    }
}

void szl_predeclare(Checker *checker) {
    static const struct {
        const char *name;
        SzlKind kind;
        double value;
    } constants[] = {{"true", SZL_BOOL, 1},        {"false", SZL_BOOL, 0},       {"PI", SZL_FLOAT, M_PI},
                     {"inf", SZL_FLOAT, INFINITY}, {"Inf", SZL_FLOAT, INFINITY}, {"nan", SZL_FLOAT, NAN},
                     {"NaN", SZL_FLOAT, NAN},      {"SECOND", SZL_TIME, 1e6},    {"SEC", SZL_TIME, 1e6},
                     {"MINUTE", SZL_TIME, 60e6},   {"MIN", SZL_TIME, 60e6},      {"HOUR", SZL_TIME, 3600e6},
                     {"HR", SZL_TIME, 3600e6}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        Term *constant = szl_integer_term(checker, constants[i].kind, 0, (Span){0});
        if (constants[i].kind == SZL_FLOAT)
            constant->real = constants[i].value;
        else
            constant->integer = (uint64_t)constants[i].value;
        szl_declare(checker, constants[i].name, (Span){0}, (Meaning){MEANING_CONSTANT, .constant = constant});
    }
    for (SzlKind kind = SZL_BOOL; kind <= SZL_UINT; kind++)
        szl_declare(checker, szl_plain_type(kind)->name, (Span){0},
                    (Meaning){MEANING_TYPE, .type = szl_plain_type(kind)});
    predeclare_tables(checker);
}

const Meaning *szl_find(const Checker *checker, const char *name) {
    for (const Names *names = checker->names; names; names = names->outer) {
        const TableEntry *entry = table_find(&names->meanings, name);
        if (entry) return entry->value;
    }
    return NULL;
}

static void offer_names(Suggestion *suggestion, const Names *names) {
    FOR_EACH(entry, names->meanings.entries) suggestion_offer(suggestion, (*entry)->key.bytes);
}

const Meaning *szl_take_member(Checker *checker, const SzlType *tuple) {
    const Token *name = cursor_expect_kind(&checker->cursor, TOKEN_NAME, "a member's name");
    const TableEntry *entry = tuple->members ? table_find(&tuple->members->meanings, name->text) : NULL;
    if (entry) return entry->value;
    Suggestion suggestion = {.wanted = name->text};
    if (tuple->members) offer_names(&suggestion, tuple->members);
    if (tuple->kind != SZL_FAULTY &&
        szl_fault(checker, name->span, "%s has no member \"%s\"", szl_spell(checker, tuple), name->text))
        diagnose_suggestion(checker->cursor.diagnostics, &suggestion);
    return NULL;
}

static void refuse_name(Checker *checker, const Token *name) {
    Suggestion suggestion = {.wanted = name->text};
    for (const Names *names = checker->names; names; names = names->outer) offer_names(&suggestion, names);
    szl_suggest_intrinsics(&suggestion);
    if (szl_fault(checker, name->span, "\"%s\" is not declared", name->text))
        diagnose_suggestion(checker->cursor.diagnostics, &suggestion);
}

// meaning := name {"." name}, for as long as each is a type's
const Meaning *szl_take_meaning(Checker *checker) {
    const Token *name = cursor_expect_kind(&checker->cursor, TOKEN_NAME, "a name");
    const Meaning *meaning = szl_find(checker, name->text);
    if (!meaning) refuse_name(checker, name);
    while (meaning && meaning->kind == MEANING_TYPE && cursor_accept(&checker->cursor, "."))
        meaning = szl_take_member(checker, meaning->type);
    return meaning;
}

bool szl_in_static(const Checker *checker) {
    const Procedure *procedure = checker->setting.procedure;
    while (procedure && !procedure->in_static) procedure = procedure->outer;
    return procedure != NULL;
}

// Notes what the procedures between here and the variable need. Gives why it is out of reach, or NULL.
static const char *reach_for(Checker *checker, SzlVariable *variable) {
    Procedure *user = checker->setting.procedure;
    if (variable->is_element) return user == variable->owner ? NULL : "cannot be used inside a function";
    if (variable->quantifier == QUANTIFIER_ALL && !variable->in_condition) return "has no one value, being \"all\"";
    checker->record_mentions++;
    variable->captured |= user != variable->owner;
    for (; !user->in_static && user != variable->owner && user->outer; user = user->outer)
        if (user->reach < variable->owner->level) user->reach = variable->owner->level;
    return user->in_static ? "is not static, so a static declaration cannot use it" : NULL;
}

Term *szl_mention(Checker *checker, SzlVariable *variable, Span span) {
    const char *obstacle = variable->is_static ? NULL : reach_for(checker, variable);
    if (variable->type->kind == SZL_UNSETTLED) obstacle = "cannot be used in its own declaration";
    if (obstacle) {
        szl_fault(checker, span, "\"%s\" %s", variable->name, obstacle);
        return szl_faulty_term(checker, span);
    }
    variable->mentioned = true;
    checker->emissions += variable->may_emit;
    return szl_term(checker, (Term){TERM_VARIABLE, variable->type, span, .newest = variable->number,
                                    .fallible = !variable->certain, .variable = variable});
}
