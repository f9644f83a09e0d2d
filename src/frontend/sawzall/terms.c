// The typing of terms: composites, which take their type from where they stand; operators; and places.
#include "frontend/sawzall/checker.h"

#include <string.h>

// Long chains of operators nest without brackets. River's code comes to about twice as deep.
enum { TERM_HEIGHT_MAX = 400, FOLDED_BYTES_MAX = 1 << 16 };

Term *szl_faulty_term(Checker *checker, Span span) {
    return szl_term(checker, (Term){TERM_FAULTY, szl_plain_type(SZL_FAULTY), .span = span});
}

Term *szl_term(Checker *checker, Term term) {
    FOR_EACH(item, term.operands) {
        const Term *operand = *item;
        if (operand->height >= term.height) term.height = operand->height + 1;
        if (operand->newest > term.newest) term.newest = operand->newest;
        term.fallible |= operand->fallible && term.kind != TERM_DEF;
        term.acts |= operand->acts;
    }
    if (term.height <= TERM_HEIGHT_MAX) return arena_copy(checker->arena, &term, sizeof term);
    cursor_fail(&checker->cursor, term.span, "this expression is too long; give parts of it names");
    return szl_faulty_term(checker, term.span);
}

TermList szl_terms(Checker *checker, Term *const *terms, uint32_t count) {
    return (TermList){arena_copy(checker->arena, terms, count * sizeof *terms), count, count};
}

Term *szl_integer_term(Checker *checker, SzlKind kind, uint64_t value, Span span) {
    return szl_term(checker, (Term){TERM_LITERAL, szl_plain_type(kind), span, .integer = value});
}

Term *szl_string_term(Checker *checker, Text value, Span span) {
    return szl_term(checker, (Term){TERM_LITERAL, szl_plain_type(SZL_STRING), span, .text = value});
}

static bool is_unsettled(const Term *term) { return term->kind == TERM_COMPOSITE && term->type->kind == SZL_UNSETTLED; }

static bool items_fit(Term *composite, const SzlType *type) {
    bool is_tuple = type->kind == SZL_TUPLE && !type->open && type->parts.count == composite->operands.count;
    if (composite->paired ? type->kind != SZL_MAP : !is_tuple && !szl_is_sequence(type)) return false;
    for (uint32_t i = 0; i < composite->operands.count; i++) {
        const SzlType *wanted = is_tuple                          ? szl_part(type, i)
                                : composite->paired && i % 2 == 0 ? szl_part(type, 0)
                                                                  : szl_element_of(type);
        if (!szl_fits(szl_operand(composite, i), wanted)) return false;
    }
    return true;
}

bool szl_fits(Term *term, const SzlType *type) {
    if (is_unsettled(term) && items_fit(term, type)) term->type = type;
    return szl_types_equal(term->type, type);
}

bool szl_require(Checker *checker, Term *term, const SzlType *type, const char *what) {
    if (szl_fits(term, type)) return true;
    if (is_unsettled(term)) {
        szl_fault(checker, term->span, "%s must be %s, which these items do not make", what, szl_spell(checker, type));
    } else if (szl_fault(checker, term->span, "%s must be %s, but this is %s", what, szl_spell(checker, type),
                         szl_spell(checker, term->type)) &&
               szl_is_basic(type) && szl_is_basic(term->type)) {
        diagnose_hint(checker->cursor.diagnostics, "only a declaration converts by itself; write %s(...)", type->name);
    }
    return false;
}

static bool has_type(const Term *term) {
    return term->type->kind != SZL_UNSETTLED && term->type->kind != SZL_VOID && term->type->kind != SZL_TABLE;
}

// The type of the first typed item among every `step`th from `first`, else of the first that can find itself one.
static const SzlType *suggested_type(Checker *checker, const Term *composite, uint32_t first, uint32_t step) {
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = first; i < composite->operands.count; i += step) {
            if (round) szl_settle(checker, szl_operand(composite, i), true);
            if (has_type(szl_operand(composite, i))) return szl_operand(composite, i)->type;
        }
    }
    return NULL;
}

static void settle_as_tuple(Checker *checker, Term *composite) {
    SzlType *type = ARENA_NEW(checker->arena, SzlType);
    type->kind = SZL_TUPLE;
    FOR_EACH(item, composite->operands) {
        szl_settle(checker, *item, true);
        if (!has_type(*item)) return;
        VECTOR_PUSH(checker->arena, &type->parts, (Part){.type = (*item)->type});
    }
    composite->type = szl_finish_type(checker, type, composite->span);
}

void szl_settle(Checker *checker, Term *term, bool as_tuple) {
    if (!is_unsettled(term) || term->untypable) return;
    const SzlType *key = term->paired ? suggested_type(checker, term, 0, 2) : NULL;
    const SzlType *element = suggested_type(checker, term, term->paired, 1 + term->paired);
    if (element && (key || !term->paired)) {
        SzlType *type = szl_array_type(checker->arena, element);
        if (key) {
            type->kind = SZL_MAP;
            VECTOR_PUSH(checker->arena, &type->parts, (Part){.type = key});
        }
        if (szl_fits(term, szl_finish_type(checker, type, term->span))) return;
    }
    if (as_tuple && !term->paired) settle_as_tuple(checker, term);
    term->untypable = as_tuple;
}

bool szl_require_value(Checker *checker, const Term *term) {
    if (term->type->kind == SZL_VOID) szl_fault(checker, term->span, "this gives no value");
    if (term->type->kind == SZL_UNSETTLED && szl_fault(checker, term->span, "nothing here says what type this has"))
        diagnose_hint(checker->cursor.diagnostics, "state one, as in `a: array of int = {1, 2};`");
    return term->type->kind != SZL_VOID && term->type->kind != SZL_UNSETTLED && term->type->kind != SZL_FAULTY;
}

enum {
    INTEGERS = 1 << SZL_INT | 1 << SZL_UINT,
    SEQUENCES = 1 << SZL_STRING | 1 << SZL_BYTES | 1 << SZL_ARRAY,
    ORDERED = INTEGERS | 1 << SZL_FLOAT | 1 << SZL_TIME | 1 << SZL_STRING | 1 << SZL_BYTES,
    COMPARABLE = ORDERED | 1 << SZL_BOOL | 1 << SZL_FINGERPRINT | 1 << SZL_ARRAY | 1 << SZL_MAP | 1 << SZL_TUPLE |
                 1 << SZL_FUNCTION,
};

// Integers wrap, the least int over -1 among them, and a shift counts modulo 64.
static const BinaryRule rules[] = {
    {"+", INTEGERS | 1 << SZL_TIME, .code = "a +% b"},
    {"+", 1 << SZL_FLOAT, .code = "a + b"},
    {"+", SEQUENCES, .code = "a ++ b"},
    {"+", 1 << SZL_FINGERPRINT, .code = "szl_hash_number(a as% i64, b as% i64) as% u64"},
    {"-", INTEGERS | 1 << SZL_TIME, .code = "a -% b"},
    {"-", 1 << SZL_FLOAT, .code = "a - b"},
    {"*", INTEGERS, .code = "a *% b"},
    {"*", 1 << SZL_FLOAT, .code = "a * b"},
    {"/", 1 << SZL_INT, .code = "let x = a in let y = b in y == -1 ? 0 -% x : x / y", .divides = true},
    {"/", 1 << SZL_UINT, .code = "a / b", .divides = true},
    {"/", 1 << SZL_FLOAT, .code = "a / b"},
    {"%", 1 << SZL_INT, .code = "let x = a in let y = b in y == -1 ? 0 : x % y", .divides = true},
    {"%", 1 << SZL_UINT, .code = "a % b", .divides = true},
    {"&", INTEGERS, .code = "a & b"},
    {"|", INTEGERS, .code = "a | b"},
    {"^", INTEGERS, .code = "a ^ b"},
    {"<<", INTEGERS, .code = "a << (b as% i64 & 63)"},
    {">>", 1 << SZL_INT, .code = "(a as% u64 >> (b & 63)) as% i64"},
    {">>", 1 << SZL_UINT, .code = "a >> (b as% i64 & 63)"},
    {"==", COMPARABLE, .code = "a == b", .compares = true},
    {"!=", COMPARABLE, .code = "a != b", .compares = true},
    {"<", ORDERED, .code = "a < b", .compares = true},
    {"<=", ORDERED, .code = "a <= b", .compares = true},
    {">", ORDERED, .code = "a > b", .compares = true},
    {">=", ORDERED, .code = "a >= b", .compares = true},
    {"&&", 1 << SZL_BOOL, .code = "a && b", .lazy = true},
    {"||", 1 << SZL_BOOL, .code = "a || b", .lazy = true},
    {"and", 1 << SZL_BOOL, .code = "let x = a in b && x"},
    {"or", 1 << SZL_BOOL, .code = "let x = a in b || x"},
};

// Patterns that are joined from pieces are checked early, and statics like 60 * 60 need no storage.
static Term *fold(Checker *checker, const char *spelling, const Term *left, const Term *right, Span span) {
    if (left->type->kind == SZL_STRING && spelling[0] == '+' &&
        left->text.length + right->text.length < FOLDED_BYTES_MAX)
        return szl_string_term(
            checker,
            text_of(arena_format(checker->arena, "%.*s%.*s", TEXT_ARGUMENTS(left->text), TEXT_ARGUMENTS(right->text))),
            span);
    if (left->type->kind != SZL_INT) return NULL;
    uint64_t first = left->integer, second = right->integer;
    if (strcmp(spelling, "<<") == 0) return szl_integer_term(checker, SZL_INT, first << second % 64, span);
    switch (spelling[0]) {
    case '+': return szl_integer_term(checker, SZL_INT, first + second, span);
    case '-': return szl_integer_term(checker, SZL_INT, first - second, span);
    case '*': return szl_integer_term(checker, SZL_INT, first * second, span);
    case '/':
        return (int64_t)second > 0
                   ? szl_integer_term(checker, SZL_INT, (uint64_t)((int64_t)first / (int64_t)second), span)
                   : NULL;
    default: return NULL;
    }
}

static const BinaryRule *find_rule(Checker *checker, const char *spelling, const Term *left, const Term *right,
                                   Span span) {
    if (!szl_require_value(checker, left) || !szl_require_value(checker, right)) return NULL;
    if (!szl_types_equal(left->type, right->type)) {
        szl_fault(checker, span, "\"%s\" takes operands of one type, but these are %s and %s", spelling,
                  szl_spell(checker, left->type), szl_spell(checker, right->type));
        return NULL;
    }
    for (const BinaryRule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (strcmp(rule->spelling, spelling) == 0 && rule->kinds >> left->type->kind & 1) return rule;
    szl_fault(checker, span, "\"%s\" does not apply to %s", spelling, szl_spell(checker, left->type));
    return NULL;
}

Term *szl_binary(Checker *checker, const char *spelling, Term *left, Term *right, Span span) {
    if (strcmp(spelling, "+") == 0) {
        szl_fits(right, left->type);
        szl_fits(left, right->type);
        szl_settle(checker, left, false);
        szl_settle(checker, right, false);
    }
    const BinaryRule *rule = find_rule(checker, spelling, left, right, span);
    if (!rule) return szl_faulty_term(checker, span);
    const Term *first = szl_constant(left), *second = szl_constant(right);
    Term *folded = first && second ? fold(checker, spelling, first, second, span) : NULL;
    if (folded) return folded;
    return szl_term(checker, (Term){TERM_BINARY, rule->compares ? szl_plain_type(SZL_BOOL) : left->type, span,
                                    TERMS(checker, left, right),
                                    .fallible = rule->divides && !(second && second->integer), .operation = rule});
}

static const char *obstacle_to_change(const Term *place) {
    const SzlVariable *root = szl_root(place);
    if (!root) return "it is no variable, nor a part of one";
    if (root->is_static) return "it is static";
    if (root->quantifier || root->is_element || root->type->kind == SZL_TABLE)
        return "it is a quantifier or belongs to a table";
    for (const Term *whole = place; whole->kind != TERM_VARIABLE; whole = szl_operand(whole, 0))
        if (szl_operand(whole, 0)->kind == TERM_SLICE) return "it is a part of a slice";
    return NULL;
}

void szl_note_change(Checker *checker, const Term *place) {
    const char *obstacle = obstacle_to_change(place);
    if (obstacle && place->type->kind != SZL_FAULTY)
        szl_fault(checker, place->span, "this cannot be changed: %s", obstacle);
    if (!obstacle) szl_root(place)->assigned = true;
}

// szl follows such values through calls too. Those that get past this check are safe here, and simply work.
void szl_check_escape(Checker *checker, const Term *value, uint32_t level) {
    if (value->kind == TERM_COMPOSITE)
        FOR_EACH(item, value->operands) szl_check_escape(checker, *item, level);
    const Term *function = value->kind == TERM_VARIABLE && value->variable->initial ? value->variable->initial : value;
    if (function->kind == TERM_FUNCTION && function->procedure->reach > level)
        szl_fault(checker, value->span, "this function would outlive the variables round it that it uses");
}
