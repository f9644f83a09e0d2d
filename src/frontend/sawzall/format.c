// `format`: its verbs are checked against the arguments, and each becomes a piece of text of its own.
#include "frontend/sawzall/checker.h"
#include "frontend/sawzall/lowering.h"

#include <string.h>

enum { DIRECTIVE_BYTES_MAX = 24 };

typedef struct Verb {
    const char *letters;
    SzlKind kind;     // SZL_FAULTY takes any; SZL_INT takes uint too.
    const char *code; // On the directive a and the argument b.
} Verb;

static const Verb verbs[] = {
    {"b", SZL_BOOL, "b as text"},
    {"cdikouxX", SZL_INT, "szl_format_integer(a, b as% i64)"},
    {"eEfgG", SZL_FLOAT, "szl_format_float(a, b)"},
    {"p", SZL_FINGERPRINT, "\"0x\" ++ szl_format_integer(\"%.16x\", b as% i64)"},
    {"sq", SZL_STRING, "szl_format_text(a, b)"},
    {"t", SZL_TIME,
     "let shown = try(szl_time_text(b as% i64, \"\")) in present(shown) ? unwrap(shown) : \"[invalid time value]\""},
    {"T", SZL_FAULTY, "szl_format_text(a, b)"},
};

typedef struct Piece {
    Text text;        // Plain text, or a directive from its % to its verb.
    const Verb *verb; // NULL for plain text.
    bool faulty;
} Piece;

// directive := "%" {flag | digit | "."} verb
static Piece take_piece(Text *rest) {
    const char *percent = memchr(rest->bytes, '%', rest->length);
    size_t length = percent ? (size_t)(percent - rest->bytes) : rest->length;
    Piece piece = {.text = {rest->bytes, length}};
    if (length == 0) {
        for (length = 1; length < rest->length && strchr("-+ #,'.0123456789", rest->bytes[length]);) length++;
        char letter = (char)(length < rest->length ? rest->bytes[length++] : '?');
        for (size_t i = 0; i < COUNT_OF(verbs); i++)
            if (strchr(verbs[i].letters, letter)) piece.verb = &verbs[i];
        piece.text.length = letter == '%' ? 1 : length;
        piece.faulty = (!piece.verb && letter != '%') || length > DIRECTIVE_BYTES_MAX;
    }
    *rest = text_after(*rest, length);
    return piece;
}

static bool check_argument(Checker *checker, Piece piece, Term *argument) {
    if (piece.verb->kind == SZL_FAULTY) return szl_require_value(checker, argument);
    if (piece.verb->kind == SZL_INT && argument->type->kind == SZL_UINT) return true;
    return szl_require(checker, argument, szl_plain_type(piece.verb->kind),
                       arena_format(checker->arena, "the argument for %.*s", TEXT_ARGUMENTS(piece.text)));
}

Term *szl_check_format(Checker *checker, TermList arguments, Span span) {
    if (arguments.count) arguments.items[0] = szl_fold(checker, arguments.items[0]);
    const Term *format = arguments.count ? szl_constant(arguments.items[0]) : NULL;
    if (!format || format->type->kind != SZL_STRING) {
        if (!arguments.count || arguments.items[0]->kind != TERM_FAULTY)
            szl_fault(checker, span, "the format must be a constant string");
        return szl_faulty_term(checker, span);
    }
    uint32_t wanted = 1;
    for (Text rest = format->text; rest.length;) {
        Piece piece = take_piece(&rest);
        if (piece.faulty)
            szl_fault(checker, arguments.items[0]->span, "%.*s is no directive of a format",
                      TEXT_ARGUMENTS(piece.text));
        if (piece.faulty ||
            (piece.verb && wanted < arguments.count && !check_argument(checker, piece, arguments.items[wanted])))
            return szl_faulty_term(checker, span);
        wanted += piece.verb != NULL;
    }
    if (wanted != arguments.count)
        szl_fault(checker, span, "the format takes %u argument%s, not %u", wanted - 1, wanted == 2 ? "" : "s",
                  arguments.count - 1);
    return szl_term(checker, (Term){TERM_FORMAT, szl_plain_type(SZL_STRING), span, .operands = arguments});
}

static const Expression *lower_directive(Lowering *lowering, Piece piece, const SzlType *type,
                                         const Expression *value) {
    if (text_is(piece.text, "%s")) return value;
    if (text_is(piece.text, "%d")) return CODE(lowering, "a as% i64 as text", value);
    // These would otherwise drop the value, or hide that it is undefined.
    if (piece.verb->kind == SZL_FAULTY || piece.verb->kind == SZL_TIME) value = szl_pin(lowering, value);
    if (piece.verb->kind == SZL_FAULTY)
        value =
            szl_text(lowering, szl_type_text(lowering->arena, type, memchr(piece.text.bytes, '#', piece.text.length)));
    return CODE(lowering, piece.verb->code, build_text(&lowering->builder, piece.text), value);
}

const Expression *szl_lower_format(Lowering *lowering, const Term *term) {
    const Expression **values = szl_lower_terms(lowering, term->operands.items, term->operands.count);
    ExpressionList texts = {0};
    uint32_t next = 0;
    for (Text rest = szl_constant(szl_operand(term, 0))->text; rest.length;) {
        Piece piece = take_piece(&rest);
        next += piece.verb != NULL;
        const Expression *text = piece.verb
                                     ? lower_directive(lowering, piece, szl_operand(term, next)->type, values[next])
                                     : build_text(&lowering->builder, piece.text);
        VECTOR_PUSH(lowering->arena, &texts, text);
    }
    return szl_join(lowering, texts);
}
