// SPADE's names for types.
#include "frontend/spade/checker.h"

#include "frontend/common/widening.h"

#include <string.h>

static const Field scalars[] = {
    {.name = "Byte", .type = &type_i8},      {.name = "Short", .type = &type_i16},
    {.name = "Integer", .type = &type_i32},  {.name = "Long", .type = &type_i64},
    {.name = "Float", .type = &type_f32},    {.name = "Double", .type = &type_f64},
    {.name = "Boolean", .type = &type_bool}, {.name = "String", .type = &type_text},
};

// By the number of lists round the scalar.
static const char *const shapes[] = {"", "List", "Matrix"};

const Type *spade_builtin_type(Types *types, const char *name) {
    for (const Field *scalar = scalars; scalar < scalars + COUNT_OF(scalars); scalar++) {
        if (!text_starts_with(text_of(name), scalar->name)) continue;
        for (size_t depth = 0; depth < COUNT_OF(shapes); depth++) {
            if (strcmp(name + strlen(scalar->name), shapes[depth]) != 0) continue;
            const Type *type = scalar->type;
            for (size_t i = 0; i < depth; i++) type = type_list(types, type);
            return type;
        }
    }
    return NULL;
}

const char *spade_type_name(Arena *arena, const Type *type) {
    size_t depth = 0, scalar = 0;
    for (const Type *part = type; part->kind == TYPE_LIST; part = part->element) depth++;
    if (depth >= COUNT_OF(shapes)) return arena_format(arena, "list of %s", spade_type_name(arena, type->element));
    while (scalar + 1 < COUNT_OF(scalars) && scalars[scalar].type != type_innermost(type)) scalar++;
    return arena_format(arena, "%s%s", scalars[scalar].name, shapes[depth]);
}

const char *spade_a_type(Arena *arena, const Type *type) {
    const char *name = spade_type_name(arena, type);
    return arena_format(arena, "%s %s", name[0] == 'I' ? "an" : "a", name);
}

void spade_report_unknown(const Checker *checker, const char *kind, Span span, const Suggestion *suggestion) {
    FOR_EACH(name, checker->application->doubtful)
        if (strcmp(*name, suggestion->wanted) == 0) return;
    diagnose_error(checker->diagnostics, span, "unknown %s \"%s\"", kind, suggestion->wanted);
    diagnose_suggestion(checker->diagnostics, suggestion);
}

static const Field *find_alias(const Checker *checker, const char *name) {
    FOR_EACH(alias, checker->aliases)
        if (strcmp(alias->name, name) == 0) return alias;
    return NULL;
}

const Type *spade_resolve_type(Checker *checker, const Token *name) {
    const Field *alias = find_alias(checker, name->text);
    const Type *type = alias ? alias->type : spade_builtin_type(checker->program->types, name->text);
    if (alias || type) return type;
    Suggestion suggestion = {.wanted = name->text};
    FOR_EACH(known, checker->aliases) suggestion_offer(&suggestion, known->name);
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        for (size_t depth = 0; depth < COUNT_OF(shapes); depth++)
            suggestion_offer(&suggestion, arena_format(checker->arena, "%s%s", scalars[i].name, shapes[depth]));
    if (!suggestion.best && text_equal_folded(text_of(name->text), text_of("Int"))) suggestion.best = "Integer";
    spade_report_unknown(checker, "type", name->span, &suggestion);
    return NULL;
}

static bool is_type(const Checker *checker, const Token *name) {
    return find_alias(checker, name->text) || spade_builtin_type(checker->program->types, name->text);
}

void spade_declare_aliases(Checker *checker) {
    FOR_EACH(written, checker->application->typedefs) {
        // C's order, with the new name last, is understood too.
        bool reversed = is_type(checker, written->name) && !is_type(checker, written->type);
        TypedName alias = reversed ? (TypedName){written->type, written->name} : *written;
        if (is_type(checker, alias.name)) {
            diagnose_error(checker->diagnostics, alias.name->span, "\"%s\" is a type already", alias.name->text);
            continue;
        }
        Field field = {.name = alias.name->text, .type = spade_resolve_type(checker, alias.type)};
        VECTOR_PUSH(checker->arena, &checker->aliases, field);
    }
}
