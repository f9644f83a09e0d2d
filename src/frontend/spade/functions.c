// Finds the function that a call names, and fits the arguments to it.
#include "frontend/spade/library.h"

#include "runtime/builtins.h"

#include <string.h>

static const LibraryFunction *const tables[] = {spade_scalar_functions, spade_list_functions};

const Expression *library_operation(const LibraryCall *call) {
    return build_operation(call->builder, (ExpressionKind)call->detail, call->arguments, call->count);
}

static const char *parameter_words(char letter) {
    switch (letter) {
    case 'b': return "Boolean";
    case 's':
    case 'r': return "String";
    case 'i': return "whole number";
    case 'd':
    case 'n': return "number";
    case 'l': return "list";
    case 'N': return "list of numbers";
    case 'S': return "StringList";
    case 'q': return "String or list";
    case '=': return "the same";
    case 'e': return "element";
    default: return "value";
    }
}

static const Type *type_if(bool condition, const Type *type) { return condition ? type : NULL; }

// The type that an argument takes for a letter which does not relate it to another, or NULL if it does not suit.
static const Type *parameter_type(Frame *frame, char letter, Term argument) {
    const Type *type = argument.code->type, *texts = type_list(frame->builder->program->types, &type_text);
    bool is_list = type->kind == TYPE_LIST;
    switch (letter) {
    case 'b': return type_if(type == &type_bool, type);
    case 's':
    case 'r': return type_if(type == &type_text, type);
    case 'i': return type_if(type_is_integer(type), &type_i64);
    case 'd': return type_if(type_is_number(type), &type_f64);
    case 'n': return type_if(type_is_number(type), type);
    case 'l': return type_if(is_list, type);
    case 'N': return type_if(is_list && type_is_number(type->element), type);
    case 'S': return type_if(type == texts, type);
    case 'q': return type_if(is_list || type == &type_text, type);
    default: return type;
    }
}

// Whether the arguments suit the parameters; if so, `types` is what they must become.
static bool fit_arguments(Frame *frame, const char *letters, const Term *terms, uint32_t count, const Type **types) {
    if (strlen(letters) != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && letters[i] == '=') {
            types[i] = types[i - 1] = terms_meet(frame, terms + i - 1, 2);
        } else if (i > 0 && letters[i] == 'e') {
            const Type *list = type_list(frame->builder->program->types, terms[i].code->type);
            Term alone = {build_compose(frame->builder, list, &terms[i].code, 1), terms[i].adapts};
            types[0] = terms_meet(frame, (Term[]){terms[0], alone}, 2);
            types[i] = types[0] ? types[0]->element : NULL;
        } else {
            types[i] = parameter_type(frame, letters[i], terms[i]);
        }
        if (!types[i]) return false;
    }
    return true;
}

static bool check_pattern(const Frame *frame, const Expression *pattern) {
    const char *fault = pattern->kind == EXPRESSION_TEXT ? regex_fault(frame->arena, pattern->text) : NULL;
    if (fault) diagnose_error(frame->diagnostics, pattern->span, "%s", fault);
    return !fault;
}

static Term call_function(Frame *frame, const Syntax *syntax, const LibraryFunction *function, const Term *terms,
                          const Type *const *types) {
    LibraryCall call = {frame, frame->builder, syntax, .count = syntax->children.count, .detail = function->detail};
    for (uint32_t i = 0; i < call.count; i++) {
        call.arguments[i] = term_widen(frame, terms[i], types[i]);
        if (function->parameters[i] == 'r' && !check_pattern(frame, call.arguments[i])) return (Term){0};
    }
    bool adapts = token_is(syntax->token, "select") && terms[1].adapts && terms[2].adapts;
    return (Term){function->lower(&call), adapts};
}

static void hint_signature(const Frame *frame, const LibraryFunction *function) {
    Buffer words = {0};
    for (const char *letter = function->parameters; *letter; letter++)
        buffer_format(&words, "%s%s", words.length ? ", " : "", parameter_words(*letter));
    diagnose_hint(frame->diagnostics, "there is %s(%s)", function->name, buffer_string(&words));
    buffer_free(&words);
}

static void refuse_arguments(const Frame *frame, const Syntax *syntax, const Term *terms) {
    Buffer words = {0};
    for (uint32_t i = 0; i < syntax->children.count; i++)
        buffer_format(&words, "%s%s", i ? ", " : "", spade_type_name(frame->arena, terms[i].code->type));
    diagnose_error(frame->diagnostics, syntax->span, "%s cannot take (%s)", syntax->token->text, buffer_string(&words));
    buffer_free(&words);
}

// The next row of the tables after `function`, or the first if that is NULL.
static const LibraryFunction *next_function(const LibraryFunction *function, size_t *table) {
    function = function ? function + 1 : tables[*table];
    if (function->name) return function;
    return ++*table < COUNT_OF(tables) ? tables[*table] : NULL;
}

static Term call_library(Frame *frame, const Syntax *syntax, const Term *terms) {
    size_t table = 0;
    for (const LibraryFunction *function = NULL; (function = next_function(function, &table));) {
        const Type *types[ARGUMENTS_MAX] = {0};
        if (token_is(syntax->token, function->name) &&
            fit_arguments(frame, function->parameters, terms, syntax->children.count, types))
            return call_function(frame, syntax, function, terms, types);
    }
    refuse_arguments(frame, syntax, terms);
    table = 0;
    for (const LibraryFunction *function = NULL; (function = next_function(function, &table));)
        if (token_is(syntax->token, function->name)) hint_signature(frame, function);
    return (Term){0};
}

static bool check_known(const Frame *frame, const Token *name) {
    static const char *const conversions[] = {"toByte",  "toShort",  "toInteger", "toLong",
                                              "toFloat", "toDouble", "toBoolean", "toString"};
    Suggestion suggestion = {.wanted = name->text};
    size_t table = 0;
    for (const LibraryFunction *function = NULL; (function = next_function(function, &table));)
        if (token_is(name, function->name)) return true;
    if (frame->aggregate) spade_suggest_folds(&suggestion);
    table = 0;
    for (const LibraryFunction *function = NULL; (function = next_function(function, &table));)
        suggestion_offer(&suggestion, function->name);
    for (size_t i = 0; i < COUNT_OF(conversions); i++) suggestion_offer(&suggestion, conversions[i]);
    diagnose_error(frame->diagnostics, name->span, "unknown function \"%s\"", name->text);
    diagnose_suggestion(frame->diagnostics, &suggestion);
    return false;
}

static bool can_convert(const Type *from, const Type *to) {
    if (from->kind == TYPE_LIST && to->kind == TYPE_LIST) return can_convert(from->element, to->element);
    return conversion_exists(from, to);
}

// toInteger(x) and its kin, one for each type.
static const Expression *convert(Frame *frame, const Syntax *syntax, const Term *terms, const Type *type) {
    if (syntax->children.count != 1 || !can_convert(terms[0].code->type, type)) {
        refuse_arguments(frame, syntax, terms);
        return NULL;
    }
    return term_widen(frame, terms[0], type);
}

Term spade_lower_call(Frame *frame, const Syntax *call) {
    const char *name = call->token->text;
    if (spade_fold_named(name) != FOLD_KIND_COUNT) return (Term){.code = spade_lower_fold(frame, call)};
    const Type *target =
        text_starts_with(text_of(name), "to") ? spade_builtin_type(frame->builder->program->types, name + 2) : NULL;
    bool sound = target || check_known(frame, call->token);
    Term *terms = ARENA_ARRAY(frame->arena, Term, call->children.count);
    for (uint32_t i = 0; i < call->children.count; i++) {
        terms[i] = spade_lower_term(frame, syntax_child(call, i));
        sound &= terms[i].code != NULL;
    }
    if (!sound) return (Term){0};
    frame->builder->span = call->span;
    return target ? (Term){.code = convert(frame, call, terms, target)} : call_library(frame, call, terms);
}
