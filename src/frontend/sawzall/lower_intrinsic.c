// Lowers the intrinsics.
#include "frontend/sawzall/lowering.h"

#include <string.h>

static const Expression *lower_def(Lowering *lowering, const Term *term) {
    Builder *builder = &lowering->builder;
    if (term->kind == TERM_VARIABLE) {
        bool certain = term->variable->certain || szl_known_function(term);
        return certain ? build_bool(builder, true) : szl_slot(lowering, term->variable).defined;
    }
    const Expression *defined = build_let_statement(builder, "defined", build_bool(builder, false));
    Guard *guard = szl_open_guard(lowering);
    STEPS(lowering, "b; a = true;", defined, szl_lower_term(lowering, term));
    szl_rescue(lowering, guard);
    szl_close_guard(lowering, guard);
    return defined;
}

static const Expression *lower_new(Lowering *lowering, const SzlType *type, const Expression *const *operands) {
    Builder *builder = &lowering->builder;
    const Expression *length = operands[0] ? szl_pin(lowering, operands[0]) : NULL;
    if (length) build_fail_if(builder, CODE(lowering, "a < 0", length), "the length is negative");
    if (type->kind == SZL_MAP) return build_zero(builder, szl_river_type(lowering, type));
    if (type->kind == SZL_ARRAY) return szl_wrap(lowering, type, CODE(lowering, "repeat(b, a)", length, operands[1]));
    return CODE(lowering,
                type->kind == SZL_STRING ? "szl_repeat(szl_character(b), a)" : "szl_repeat(szl_byte(b), a) as bytes",
                length, operands[1]);
}

static const Expression *lower_sorting_indexes(Lowering *lowering, const Expression *items) {
    Builder *builder = &lowering->builder;
    const Type *pair = CODE(lowering, "{item: a[0], index: 0}", items)->type;
    const Expression *pairs =
        build_let_statement(builder, "pairs", build_zero(builder, type_list(lowering->program->types, pair)));
    const Expression *indexes = build_let_statement(builder, "indexes", CODE(lowering, "zero([i64])", NULL));
    STEPS(lowering,
          "for item in a { append(b, {item: item, index: length(b)}); }"
          "for pair in sorted(b) { append(c, pair.index); }",
          items, pairs, indexes);
    return indexes;
}

static void lower_assertion(Lowering *lowering, const Expression *holds, const Expression *message) {
    holds = szl_pin(lowering, holds);
    message = message ? CODE(lowering, "\"assertion failed: \" ++ a", szl_pin(lowering, message))
                      : szl_text(lowering, "assertion failed");
    const Nest *nest = nest_open_if(&lowering->builder, CODE(lowering, "!a", holds));
    szl_set_serious(lowering, true);
    STEPS(lowering, "fail a;", message);
    nest_close(&lowering->builder, nest);
}

// Each `rest` ends a run of patterns, whose last piece is then the text that is left.
static const Expression *lower_saw(Lowering *lowering, const Term *term) {
    Builder *builder = &lowering->builder;
    const Expression **start = szl_lower_terms(lowering, term->operands.items, 2);
    const Expression *count = start[0], *text = start[1], *all = NULL;
    if (term->acts) count = szl_hold(lowering, count), text = szl_hold(lowering, text);
    for (uint32_t first = 0, end = 0; first < term->text.length; first = end + 1) {
        for (end = first; end < term->text.length && term->text.bytes[end] != 'r';) end++;
        bool stores = end < term->text.length;
        const Expression **patterns = szl_lower_terms(lowering, term->operands.items + 2 + first, end - first);
        const Expression *list =
            build_compose(builder, type_list(lowering->program->types, &type_text), patterns, end - first);
        const Expression *roles = build_text(builder, (Text){term->text.bytes + first, end - first + stores});
        const Expression *pieces = CODE(lowering, "szl_saw(a, b, c, d)", text, list, roles, count);
        if (stores) {
            pieces = szl_hold(lowering, pieces);
            text = szl_hold(lowering, CODE(lowering, "a[length(a) - 1]", pieces));
            szl_assign(lowering, szl_operand(term, 2 + end), text);
            pieces = CODE(lowering, "slice(a, 0, length(a) - 1)", pieces);
        }
        all = all ? szl_hold(lowering, CODE(lowering, "a ++ b", all, pieces)) : pieces;
    }
    return all;
}

const Expression *szl_lower_intrinsic(Lowering *lowering, const Term *term) {
    if (term->kind == TERM_DEF) return lower_def(lowering, szl_operand(term, 0));
    if (term->kind == TERM_SAW) return lower_saw(lowering, term);
    const Expression **operands = szl_lower_terms(lowering, term->operands.items, term->operands.count);
    switch (term->kind) {
    case TERM_LEN: return szl_length(lowering, szl_operand(term, 0)->type, operands[0]);
    case TERM_HAS_KEY: return CODE(lowering, "contains(a, b)", szl_contents(lowering, operands[0]), operands[1]);
    case TERM_KEYS:
        return szl_wrap(lowering, term->type, CODE(lowering, "keys(a)", szl_contents(lowering, operands[0])));
    case TERM_LOOKUP:
        for (int i = 0; i < 3; i++) operands[i] = szl_pin(lowering, operands[i]);
        return CODE(lowering, "contains(a, b) ? a[b] : c", szl_contents(lowering, operands[0]), operands[1],
                    operands[2]);
    case TERM_NEW: return lower_new(lowering, term->type, operands);
    case TERM_SORT: return CODE(lowering, "sorted(a)", operands[0]);
    case TERM_SORT_INDEXES: return lower_sorting_indexes(lowering, operands[0]);
    case TERM_FINGERPRINT:
        return CODE(lowering, "a as% u64", szl_fingerprint(lowering, szl_operand(term, 0)->type, operands[0]));
    case TERM_PRINT:
        szl_emit_predeclared(lowering, TABLE_OUTPUT, NULL, operands[0]);
        return build_i64(&lowering->builder, 0);
    case TERM_ASSERT: lower_assertion(lowering, operands[0], operands[1]); return NULL;
    default: return szl_code(lowering, term->code, operands);
    }
}
