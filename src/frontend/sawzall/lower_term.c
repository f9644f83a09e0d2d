// Lowers expressions. Whatever needs a statement, such as a call or a check, is put before the expression.
#include "frontend/sawzall/lowering.h"

static const Expression *lower_literal(Lowering *lowering, const Term *literal) {
    Builder *builder = &lowering->builder;
    switch (literal->type->kind) {
    case SZL_FLOAT: return build_float(builder, &type_f64, literal->real);
    case SZL_STRING: return build_text(builder, literal->text);
    case SZL_BYTES: return build_bytes(builder, literal->text);
    case SZL_INT: return build_i64(builder, (int64_t)literal->integer);
    default: return build_integer(builder, szl_river_type(lowering, literal->type), literal->integer);
    }
}

static const Expression *lower_variable(Lowering *lowering, const Term *term) {
    if (szl_constant(term)) return lower_literal(lowering, szl_constant(term));
    if (szl_known_function(term)) return szl_function_value(lowering, szl_known_function(term));
    if (term->variable->table) return build_i64(&lowering->builder, term->variable->table->number);
    // Without slots, a constant is being worked out.
    return lowering->slots ? szl_read(lowering, term->variable)
                           : szl_hold(lowering, szl_lower_term(lowering, term->variable->initial));
}

const Expression **szl_lower_terms(Lowering *lowering, Term *const *terms, uint32_t count) {
    const Expression **values = ARENA_ARRAY(lowering->arena, const Expression *, count + 4);
    uint32_t last_acting = 0;
    for (uint32_t i = 0; i < count; i++)
        if (terms[i]->acts) last_acting = i;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = szl_lower_term(lowering, terms[i]);
        if (i < last_acting) values[i] = szl_hold(lowering, values[i]);
    }
    return values;
}

static const Expression *lower_composite(Lowering *lowering, const Term *term) {
    Builder *builder = &lowering->builder;
    const SzlType *type = term->type;
    uint32_t count = term->operands.count;
    const Expression **items = szl_lower_terms(lowering, term->operands.items, count);
    if (type->kind == SZL_TUPLE) return build_compose(builder, szl_river_type(lowering, type), items, count);
    if (!szl_is_basic(type))
        return szl_wrap(lowering, type, build_compose(builder, szl_contents_type(lowering, type), items, count));
    for (uint32_t i = 0; i < count; i++)
        items[i] = CODE(lowering, type->kind == SZL_STRING ? "szl_character(a)" : "szl_byte(a)", items[i]);
    return build_convert(builder, szl_join(lowering, (ExpressionList){items, count, count}),
                         szl_river_type(lowering, type));
}

const Expression *szl_length(Lowering *lowering, const SzlType *type, const Expression *value) {
    return CODE(lowering, type->kind == SZL_STRING ? "character_count(a)" : "length(a)", szl_contents(lowering, value));
}

const Expression *szl_lower_index(Lowering *lowering, const Term *term, const SzlType *type, const Expression *whole) {
    const Expression *outer = lowering->site.length;
    lowering->site.length = szl_length(lowering, type, whole);
    const Expression *index = szl_lower_term(lowering, term);
    lowering->site.length = outer;
    return index;
}

static bool mentions_length(const Term *term) {
    uint32_t own = term->kind == TERM_INDEX || term->kind == TERM_SLICE ? 1 : term->operands.count;
    for (uint32_t i = 0; i < own; i++)
        if (mentions_length(szl_operand(term, i))) return true;
    return term->kind == TERM_LENGTH;
}

static const Expression *lower_access(Lowering *lowering, const Term *term) {
    const SzlType *type = szl_operand(term, 0)->type;
    const Term *first = szl_operand(term, 1), *last = szl_operand(term, term->operands.count - 1);
    const Expression *whole = szl_lower_term(lowering, szl_operand(term, 0));
    if (first->acts || last->acts) whole = szl_hold(lowering, whole);
    if (mentions_length(first) || mentions_length(last)) whole = szl_pin(lowering, whole);
    const Expression *start = szl_lower_index(lowering, first, type, whole), *contents = szl_contents(lowering, whole);
    if (term->kind == TERM_INDEX)
        return CODE(lowering,
                    type->kind == SZL_STRING  ? "szl_character_at(a, b)"
                    : type->kind == SZL_BYTES ? "a[b] as i64"
                                              : "a[b]",
                    contents, start);
    start = szl_hold(lowering, CODE(lowering, "max(a, 0)", start));
    const Expression *count = CODE(lowering, "max(a, 0) - b", szl_lower_index(lowering, last, type, whole), start);
    return szl_wrap(lowering, type,
                    CODE(lowering, type->kind == SZL_STRING ? "character_slice(a, b, c)" : "slice(a, b, c)", contents,
                         start, count));
}

// If the right side needs statements, they must run only when it does.
static const Expression *lower_logic(Lowering *lowering, const Term *term) {
    Builder *builder = &lowering->builder;
    const Expression *left = szl_lower_term(lowering, szl_operand(term, 0));
    StatementList steps = {0}, *outer = builder->block;
    builder->block = &steps;
    const Expression *right = szl_lower_term(lowering, szl_operand(term, 1));
    builder->block = outer;
    if (steps.count == 0) return CODE(lowering, term->operation->code, left, right);
    const Expression *result = build_let_statement(builder, "holds", left);
    const Nest *nest = nest_open_if(builder, CODE(lowering, term->operation->spelling[0] == '&' ? "a" : "!a", result));
    *builder->block = steps;
    build_assign(builder, result, right);
    nest_close(builder, nest);
    return result;
}

static const Expression *lower_binary(Lowering *lowering, const Term *term) {
    const BinaryRule *rule = term->operation;
    if (rule->lazy) return lower_logic(lowering, term);
    const Expression **sides = szl_lower_terms(lowering, term->operands.items, 2);
    if (term->type->kind == SZL_ARRAY)
        return szl_wrap(lowering, term->type,
                        CODE(lowering, rule->code, szl_contents(lowering, sides[0]), szl_contents(lowering, sides[1])));
    if (rule->divides && sides[1]->kind == EXPRESSION_INTEGER && sides[1]->integer > 0)
        return szl_code(lowering, rule->spelling[0] == '/' ? "a / b" : "a % b", sides);
    return szl_code(lowering, rule->code, sides);
}

static const Expression *lower_block(Lowering *lowering, const Term *term) {
    Builder *builder = &lowering->builder;
    const Expression *result =
        build_let_statement(builder, "result", build_zero(builder, szl_river_type(lowering, term->type)));
    szl_set_serious(lowering, true);
    Site outer = lowering->site;
    lowering->site.guard = NULL;
    lowering->site.block = term;
    lowering->site.block_result = result;
    szl_open_loop(lowering, term, NULL);
    szl_lower_actions(lowering, term->body);
    STEPS(lowering, "fail \"this ?{} reached its end without a result\";", NULL);
    szl_close_loop(lowering, false);
    lowering->site = outer;
    szl_set_serious(lowering, false);
    return result;
}

static const Expression *lower_by_kind(Lowering *lowering, const Term *term) {
    switch (term->kind) {
    case TERM_LITERAL: return lower_literal(lowering, term);
    case TERM_VARIABLE: return lower_variable(lowering, term);
    case TERM_COMPOSITE: return lower_composite(lowering, term);
    case TERM_FIELD:
        return build_field(&lowering->builder, szl_lower_term(lowering, szl_operand(term, 0)), term->index);
    case TERM_INDEX:
    case TERM_SLICE: return lower_access(lowering, term);
    case TERM_LENGTH: return lowering->site.length;
    case TERM_BINARY: return lower_binary(lowering, term);
    case TERM_FUNCTION: return szl_function_value(lowering, term->procedure);
    case TERM_CALL: return szl_lower_call(lowering, term);
    case TERM_BLOCK: return lower_block(lowering, term);
    case TERM_CONVERT: return szl_lower_conversion(lowering, term);
    case TERM_FORMAT: return szl_lower_format(lowering, term);
    default: return szl_lower_intrinsic(lowering, term);
    }
}

const Expression *szl_lower_term(Lowering *lowering, const Term *term) {
    Span outer = lowering->builder.span;
    lowering->builder.span = term->span;
    const Expression *value = lower_by_kind(lowering, term);
    lowering->builder.span = outer;
    return value;
}
