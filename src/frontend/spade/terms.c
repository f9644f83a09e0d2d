// SPADE's implicit conversions: literals adapt, mixed numbers widen, and assignment narrows with a check.
#include "frontend/spade/frame.h"

#include "frontend/common/widening.h"

static const Expression *adapted(Frame *frame, Term term, const Type *type) {
    return term.adapts ? literal_adapt(frame->builder, term.code, type) : NULL;
}

typedef enum Firmness { FIXED, LITERAL, EMPTY_LIST, FIRMNESS_COUNT } Firmness;

static Firmness firmness_of(Term term) {
    return !term.adapts ? FIXED : term.code->kind == EXPRESSION_ZERO ? EMPTY_LIST : LITERAL;
}

const Type *terms_meet(Frame *frame, const Term *terms, uint32_t count) {
    const Type *type = NULL;
    // The firmer terms come first, so that the others can adapt to it.
    for (Firmness firmness = FIXED; firmness < FIRMNESS_COUNT; firmness++) {
        for (const Term *term = terms; term < terms + count; term++) {
            if (firmness_of(*term) != firmness || (type && adapted(frame, *term, type))) continue;
            type = type ? type_widened(frame->builder->program->types, type, term->code->type) : term->code->type;
            if (!type) return NULL;
        }
    }
    return type;
}

const Expression *term_widen(Frame *frame, Term term, const Type *type) {
    const Expression *literal = adapted(frame, term, type);
    return literal ? literal : build_converted(frame->builder, term.code, type);
}

const Expression *term_assign(Frame *frame, Term term, const Type *type, const char *target, Span span) {
    if (!term.code) return NULL;
    frame->builder->span = span;
    const Expression *literal = adapted(frame, term, type);
    if (literal) return literal;
    const Type *given = term.code->type;
    bool numeric = type_widened(frame->builder->program->types, given, type) != NULL;
    bool drops_fraction = numeric && type_innermost(given)->kind == TYPE_FLOAT && type_is_integer(type_innermost(type));
    const char *wanted = spade_a_type(frame->arena, type);
    if (numeric && term.code->kind == EXPRESSION_INTEGER && type_is_integer(type) &&
        !type_holds_integer(type, term.code->integer)) {
        diagnose_error(frame->diagnostics, span, "this number does not fit \"%s\", which is %s", target, wanted);
        return NULL;
    }
    if (numeric && !drops_fraction) return build_converted(frame->builder, term.code, type);
    diagnose_error(frame->diagnostics, span, "\"%s\" is %s, but this is %s", target, wanted,
                   spade_a_type(frame->arena, given));
    if (drops_fraction || conversion_exists(given, type))
        diagnose_hint(frame->diagnostics, "%s with to%s(...)", drops_fraction ? "drop the fraction" : "convert it",
                      spade_type_name(frame->arena, type));
    return NULL;
}
