// Reads expressions.
#include "frontend/sawzall/checker.h"

#include <string.h>

enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT };

static Term *parse_factor(Checker *checker);
static Term *parse_whole(Checker *checker);

static Span span_from(const Checker *checker, const Token *first) { return cursor_span_from(&checker->cursor, first); }

static Term *refuse_term(Checker *checker, Span span, const char *message) {
    szl_fault(checker, span, "%s", message);
    return szl_faulty_term(checker, span);
}

// `indexed` is what a $ in it measures, or NULL.
static Term *parse_within(Checker *checker, const Term *indexed) {
    const Term *outer = checker->setting.indexed;
    checker->setting.indexed = indexed;
    Term *term = parse_whole(checker);
    checker->setting.indexed = outer;
    return term;
}

Term *szl_parse_term(Checker *checker) { return parse_within(checker, NULL); }

static void parse_into(Checker *checker, TermList *terms) {
    Term *term = szl_parse_term(checker);
    VECTOR_PUSH(checker->arena, terms, term);
}

// arguments := "(" [term {"," term}] ")"
TermList szl_parse_arguments(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    TermList arguments = {0};
    cursor_expect(cursor, "(");
    for (bool more = !cursor_sees(cursor, ")"); more; more = cursor_accept(cursor, ","))
        parse_into(checker, &arguments);
    cursor_expect(cursor, ")");
    return arguments;
}

// After "{": (":" | [item {"," item} [","]]) "}", where each item is a term, or each is term ":" term
static Term *parse_composite(Checker *checker, const Token *first) {
    Cursor *cursor = &checker->cursor;
    Term composite = {TERM_COMPOSITE, szl_plain_type(SZL_UNSETTLED), .paired = cursor_accept(cursor, ":")};
    if (composite.paired && !cursor_sees(cursor, "}")) cursor_expect(cursor, "}");
    while (!cursor->lost && !cursor_accept(cursor, "}")) {
        parse_into(checker, &composite.operands);
        composite.paired |= composite.operands.count == 1 && cursor_sees(cursor, ":");
        if (composite.paired) cursor_expect(cursor, ":");
        if (composite.paired) parse_into(checker, &composite.operands);
        if (!cursor_sees(cursor, "}")) cursor_expect(cursor, ",");
    }
    // It may yet become a string, which cannot hold every number.
    FOR_EACH(item, composite.operands)
        composite.fallible |= !composite.paired && (*item)->type->kind == SZL_INT &&
                              !((*item)->kind == TERM_LITERAL && (*item)->integer - 1 < INT16_MAX);
    composite.span = span_from(checker, first);
    return szl_term(checker, composite);
}

Term *szl_parse_function(Checker *checker, const SzlType *type, const char *name, const Token *first) {
    Setting outer = checker->setting;
    Procedure *procedure = ARENA_NEW(checker->arena, Procedure), *around = outer.procedure;
    *procedure = (Procedure){.name = name,
                             .number = checker->script->procedures.count,
                             .type = type,
                             .outer = around,
                             .parent = around->outer && !around->in_static ? around : NULL,
                             .level = around->level + 1};
    if (procedure->parent) around->has_children = true;
    VECTOR_PUSH(checker->arena, &checker->script->procedures, procedure);
    checker->setting = (Setting){.procedure = procedure};
    szl_open_names(checker);
    FOR_EACH(part, type->parts)
        szl_declare_variable(checker, *part, false)->certain =
            !checker->ignores_undefined || part->type->kind == SZL_TABLE;
    procedure->first = cursor_peek(&checker->cursor, 0);
    procedure->body = szl_parse_block(checker);
    procedure->end = cursor_peek(&checker->cursor, 0);
    szl_close_names(checker);
    checker->setting = outer;
    procedure->span = span_from(checker, first);
    return szl_term(checker,
                    (Term){TERM_FUNCTION, type, procedure->span, .newest = UINT32_MAX, .procedure = procedure});
}

// After "?": block
static Term *parse_block_term(Checker *checker, const Token *first) {
    Setting outer = checker->setting;
    Term *block = szl_term(
        checker, (Term){TERM_BLOCK, szl_plain_type(SZL_UNSETTLED), first->span, .newest = UINT32_MAX, .acts = true});
    checker->setting = (Setting){.procedure = outer.procedure, .block = block};
    checker->open_blocks++;
    szl_open_names(checker);
    block->body = szl_parse_block(checker);
    szl_close_names(checker);
    checker->open_blocks--;
    checker->setting = outer;
    return block->type->kind == SZL_UNSETTLED ? refuse_term(checker, first->span, "this ?{} has no \"result\"") : block;
}

// term ["," term] ")"
Term *szl_parse_conversion(Checker *checker, const SzlType *type, const Token *first) {
    Term *value = szl_parse_term(checker);
    Term *extra = cursor_accept(&checker->cursor, ",") ? szl_parse_term(checker) : NULL;
    cursor_expect(&checker->cursor, ")");
    return szl_convert(checker, type, value, extra, span_from(checker, first));
}

static Term *mention_as_value(Checker *checker, SzlVariable *variable, Span span) {
    if (variable->table) variable->table->passed = true;
    return szl_mention(checker, variable, span);
}

// named := variable | constant | type "(" conversion | function_type block
static Term *parse_named(Checker *checker, const Token *first) {
    const Meaning *meaning = szl_take_meaning(checker);
    Span span = span_from(checker, first);
    if (!meaning) return szl_faulty_term(checker, span);
    if (meaning->kind == MEANING_VARIABLE) return mention_as_value(checker, meaning->variable, span);
    if (meaning->kind == MEANING_FIELD)
        return refuse_term(checker, span, "a field needs a tuple and a \".\" before it");
    if (meaning->kind == MEANING_CONSTANT) {
        Term *constant = szl_term(checker, *meaning->constant);
        constant->span = span;
        return constant;
    }
    if (meaning->type->open) return refuse_term(checker, span, "this type is not complete yet");
    if (cursor_accept(&checker->cursor, "(")) return szl_parse_conversion(checker, meaning->type, first);
    if (meaning->type->kind == SZL_FUNCTION && cursor_sees(&checker->cursor, "{"))
        return szl_parse_function(checker, meaning->type, NULL, first);
    return refuse_term(checker, span, "this is a type, not a value");
}

static Term *parse_prefixed(Checker *checker, const Token *sign) {
    if (token_is(sign, "-") && cursor_sees_kind(&checker->cursor, TOKEN_NUMBER))
        return szl_parse_literal(checker, true);
    Term *operand = parse_factor(checker);
    SzlKind kind = operand->type->kind;
    Span span = span_from(checker, sign);
    if (token_is(sign, "+") || kind == SZL_FAULTY) return operand;
    if (token_is(sign, "-") && (kind == SZL_INT || kind == SZL_FLOAT))
        return szl_binary(checker, "-", szl_integer_term(checker, kind, 0, span), operand, span);
    if (token_is(sign, "~") && (kind == SZL_INT || kind == SZL_UINT))
        return szl_binary(checker, "^", szl_integer_term(checker, kind, UINT64_MAX, span), operand, span);
    if ((token_is(sign, "!") || token_is(sign, "not")) && kind == SZL_BOOL)
        return szl_term(checker, (Term){TERM_PLAIN, operand->type, span, TERMS(checker, operand), .code = "!a"});
    szl_fault(checker, span, "\"%s\" does not apply to %s", sign->text, szl_spell(checker, operand->type));
    return szl_faulty_term(checker, span);
}

static Term *parse_length(Checker *checker, Span span) {
    const Term *indexed = checker->setting.indexed;
    if (!indexed || indexed->type->kind == SZL_MAP)
        return refuse_term(checker, span, "$ stands only in the index of an array, a string or bytes");
    return szl_term(checker, (Term){TERM_LENGTH, szl_plain_type(SZL_INT), .span = span});
}

static Term *parse_operand(Checker *checker) {
    static const char *const prefixes[] = {"+", "-", "~", "!", "not"};
    Cursor *cursor = &checker->cursor;
    const Token *first = cursor_peek(cursor, 0);
    bool is_name = cursor_sees_kind(cursor, TOKEN_NAME);
    if (cursor_sees_kind(cursor, TOKEN_NUMBER) || cursor_sees_kind(cursor, TOKEN_STRING))
        return szl_parse_literal(checker, false);
    if (cursor_sees(cursor, "format") || (is_name && !szl_find(checker, first->text) && szl_is_intrinsic(first->text)))
        return szl_parse_intrinsic(checker);
    if (is_name) return parse_named(checker, first);
    if (cursor_sees(cursor, "function"))
        return szl_parse_function(checker, szl_parse_type(checker, false), NULL, first);
    if (cursor_accept(cursor, "{")) return parse_composite(checker, first);
    if (cursor_accept(cursor, "?")) return parse_block_term(checker, first);
    if (cursor_accept(cursor, "$")) return parse_length(checker, first->span);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (cursor_accept(cursor, prefixes[i])) return parse_prefixed(checker, first);
    if (!cursor_accept(cursor, "(")) {
        cursor_fail_expecting(cursor, "an expression");
        return szl_faulty_term(checker, first->span);
    }
    Term *inner = parse_whole(checker);
    cursor_expect(cursor, ")");
    return inner;
}

static Term *parse_member(Checker *checker, Term *tuple, const Token *first) {
    const Meaning *member = szl_take_member(checker, tuple->type);
    Span span = span_from(checker, first);
    if (!member) return szl_faulty_term(checker, span);
    if (member->kind == MEANING_VARIABLE) return mention_as_value(checker, member->variable, span);
    if (member->kind != MEANING_FIELD) return refuse_term(checker, span, "this is a type, not a value");
    return szl_term(checker, (Term){TERM_FIELD, szl_part(tuple->type, member->field), span, TERMS(checker, tuple),
                                    .index = member->field});
}

static void note_indirect_use(const Term *term) {
    if (term->kind == TERM_VARIABLE) term->variable->indexes_indirectly |= term->variable->in_condition;
    FOR_EACH(operand, term->operands) note_indirect_use(*operand);
}

// A quantifier ranges over what it indexes, if that can be evaluated before it has a value.
static void note_range(Checker *checker, Term *access, const Term *index) {
    if (index->kind != TERM_VARIABLE) note_indirect_use(index);
    SzlVariable *variable = index->kind == TERM_VARIABLE ? index->variable : NULL;
    if (!variable || !variable->in_condition) return;
    if (szl_operand(access, 0)->newest < variable->number && variable->owner == checker->setting.procedure)
        VECTOR_PUSH(checker->arena, &variable->ranges, access);
    else
        variable->indexes_indirectly = true;
}

// After "[": term [":" term] "]"
static Term *parse_index(Checker *checker, Term *whole, const Token *first) {
    szl_settle(checker, whole, false);
    const SzlType *type = whole->type;
    Term *start = parse_within(checker, whole);
    Term *end = cursor_accept(&checker->cursor, ":") ? parse_within(checker, whole) : NULL;
    cursor_expect(&checker->cursor, "]");
    Span span = span_from(checker, first);
    if (!szl_require_value(checker, whole)) return szl_faulty_term(checker, span);
    if (!szl_is_sequence(type) && (type->kind != SZL_MAP || end)) {
        szl_fault(checker, span, "%s cannot be %s%s", szl_spell(checker, type), end ? "sliced" : "indexed",
                  type->kind == SZL_TABLE ? " outside \"emit\"" : "");
        return szl_faulty_term(checker, span);
    }
    const SzlType *key = type->kind == SZL_MAP ? szl_part(type, 0) : szl_plain_type(SZL_INT);
    szl_require(checker, start, key, "the index");
    if (end) szl_require(checker, end, key, "the index");
    Term *access = szl_term(
        checker, end ? (Term){TERM_SLICE, type, span, .operands = TERMS(checker, whole, start, end)}
                     : (Term){TERM_INDEX, szl_element_of(type), span, TERMS(checker, whole, start), .fallible = true});
    for (uint32_t i = 1; i < access->operands.count; i++) note_range(checker, access, szl_operand(access, i));
    return access;
}

static Term *parse_call(Checker *checker, Term *function, const Token *first) {
    const SzlType *type = function->type;
    TermList arguments = szl_parse_arguments(checker), operands = TERMS(checker, function);
    Span span = span_from(checker, first);
    if (type->kind != SZL_FUNCTION || arguments.count != type->parts.count) {
        if (type->kind == SZL_FUNCTION)
            szl_fault(checker, span, "%s takes %u argument%s, not %u", szl_spell(checker, type), type->parts.count,
                      type->parts.count == 1 ? "" : "s", arguments.count);
        else if (type->kind != SZL_FAULTY)
            szl_fault(checker, function->span, "this is %s, which cannot be called", szl_spell(checker, type));
        return szl_faulty_term(checker, span);
    }
    for (uint32_t i = 0; i < arguments.count; i++) {
        szl_require(checker, arguments.items[i], szl_part(type, i), "the argument");
        VECTOR_PUSH(checker->arena, &operands, arguments.items[i]);
    }
    const SzlType *result = type->element.type;
    checker->script->calls = true;
    return szl_term(checker,
                    (Term){TERM_CALL, result, span, operands, .fallible = result->kind != SZL_VOID, .acts = true});
}

// factor := operand {"." name | "[" index | arguments}
static Term *parse_factor(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    const Token *first = cursor_peek(cursor, 0);
    cursor_descend(cursor);
    Term *term = parse_operand(checker);
    for (bool more = true; more;) {
        if (cursor_accept(cursor, "."))
            term = parse_member(checker, term, first);
        else if (cursor_accept(cursor, "["))
            term = parse_index(checker, term, first);
        else if (cursor_sees(cursor, "("))
            term = parse_call(checker, term, first);
        else
            more = false;
    }
    cursor_ascend(cursor);
    return term;
}

static bool sees_operator(const Cursor *cursor, uint32_t level) {
    static const char *const spellings[][7] = {[LEVEL_OR] = {"||", "or"},
                                               [LEVEL_AND] = {"&&", "and"},
                                               [LEVEL_COMPARISON] = {"==", "!=", "<", "<=", ">", ">="},
                                               [LEVEL_SUM] = {"+", "-", "|", "^"},
                                               [LEVEL_PRODUCT] = {"*", "/", "%", "<<", ">>", "&"}};
    for (const char *const *spelling = spellings[level]; *spelling; spelling++)
        if (cursor_sees(cursor, *spelling)) return true;
    return false;
}

// Operators group to the left, but comparisons do not chain.
static Term *parse_level(Checker *checker, uint32_t level) {
    if (level > LEVEL_PRODUCT) return parse_factor(checker);
    const Token *first = cursor_peek(&checker->cursor, 0);
    Term *left = parse_level(checker, level + 1);
    for (bool more = true; more && sees_operator(&checker->cursor, level); more = level != LEVEL_COMPARISON) {
        const char *spelling = cursor_take(&checker->cursor)->text;
        Term *right = parse_level(checker, level + 1);
        left = szl_binary(checker, spelling, left, right, span_from(checker, first));
    }
    return left;
}

static Term *parse_whole(Checker *checker) { return parse_level(checker, LEVEL_OR); }
