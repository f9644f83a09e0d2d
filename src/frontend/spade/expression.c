// Literals, operators and subscripts.
#include "frontend/spade/frame.h"

#include "frontend/common/widening.h"

static Term fixed(const Expression *code) { return (Term){.code = code}; }

static Term lower_constant(Frame *frame, Constant constant) {
    const Expression *code = type_is_integer(constant.type)
                                 ? build_integer(frame->builder, constant.type, constant.integer)
                                 : build_float(frame->builder, constant.type, constant.real);
    return (Term){code, !constant.suffixed};
}

static Term lower_list(Frame *frame, const Syntax *syntax) {
    uint32_t count = syntax->children.count;
    Term *items = ARENA_ARRAY(frame->arena, Term, count);
    bool sound = true, adapts = true;
    for (uint32_t i = 0; i < count; i++) {
        items[i] = spade_lower_term(frame, syntax_child(syntax, i));
        sound &= items[i].code != NULL;
        adapts &= items[i].adapts;
    }
    if (!sound) return fixed(NULL);
    frame->builder->span = syntax->span;
    const Type *element = count ? terms_meet(frame, items, count) : &type_i32;
    if (!element) {
        diagnose_error(frame->diagnostics, syntax->span, "the elements of this list differ in type");
        return fixed(NULL);
    }
    const Expression **codes = ARENA_ARRAY(frame->arena, const Expression *, count);
    for (uint32_t i = 0; i < count; i++) codes[i] = term_widen(frame, items[i], element);
    const Type *type = type_list(frame->builder->program->types, element);
    return (Term){build_compose(frame->builder, type, codes, count), adapts};
}

static const Expression *lower_prefix(Frame *frame, const Syntax *syntax) {
    const Expression *operand = spade_lower_term(frame, syntax_child(syntax, 0)).code;
    if (!operand) return NULL;
    frame->builder->span = syntax->token->span;
    if (operation_type(frame->builder->program->types, syntax->rule->meaning, &operand, 1, NULL))
        return build_unary(frame->builder, syntax->rule->meaning, operand);
    diagnose_error(frame->diagnostics, syntax->token->span, "\"%s\" cannot take %s", syntax->token->text,
                   spade_a_type(frame->arena, operand->type));
    return NULL;
}

// The operation that a spelling stands for on operands of this type.
static ExpressionKind specialise(ExpressionKind meaning, const Type *type) {
    if (meaning == EXPRESSION_ADD && type == &type_text) return EXPRESSION_CONCATENATE;
    if (meaning == EXPRESSION_AND && type_is_integer(type)) return EXPRESSION_BIT_AND;
    return meaning == EXPRESSION_OR && type_is_integer(type) ? EXPRESSION_BIT_OR : meaning;
}

// NULL, with nothing reported, if the types do not suit.
static const Expression *try_binary(Frame *frame, ExpressionKind meaning, Term left, Term right) {
    bool shift = meaning == EXPRESSION_SHIFT_LEFT || meaning == EXPRESSION_SHIFT_RIGHT;
    if (shift && !type_is_integer(right.code->type)) return NULL;
    const Type *type = !shift ? terms_meet(frame, (Term[]){left, right}, 2) : left.code->type;
    if (!type) return NULL;
    if (shift && left.adapts && type == &type_i32) type = &type_i64;
    const Expression *operands[2];
    operands[0] = term_widen(frame, left, type);
    operands[1] = term_widen(frame, right, shift ? &type_i64 : type);
    ExpressionKind kind = specialise(meaning, type);
    if (!operation_type(frame->builder->program->types, kind, operands, 2, NULL)) return NULL;
    return build_operation(frame->builder, kind, operands, 2);
}

static void refuse_operands(const Frame *frame, const Token *token, const Type *left, const Type *right) {
    diagnose_error(frame->diagnostics, token->span, "\"%s\" cannot take %s and %s", token->text,
                   spade_a_type(frame->arena, left), spade_a_type(frame->arena, right));
    bool has_list = left->kind == TYPE_LIST || right->kind == TYPE_LIST;
    if (token_is(token, "+") && (left == &type_text || right == &type_text))
        diagnose_hint(frame->diagnostics, "convert the other side with toString(...)");
    else if (has_list && (token_is(token, "+") || token_is(token, "-") || token_is(token, "*") || token_is(token, "/")))
        diagnose_hint(frame->diagnostics, "\".%s\" acts on each element, and concat(a, b) joins lists", token->text);
}

static const Expression *apply_to_elements(Frame *frame, ExpressionKind meaning, const Expression *left,
                                           const Expression *right) {
    bool listed[2] = {left->type->kind == TYPE_LIST, right->type->kind == TYPE_LIST};
    if (!listed[0] && !listed[1]) return try_binary(frame, meaning, fixed(left), fixed(right));
    Builder *builder = frame->builder;
    Routine routine = routine_open(builder, "each", (const Expression *[]){left, right}, 2);
    const Expression *const *sides = routine.parameters;
    if (listed[0] && listed[1])
        build_fail_if(builder,
                      build_binary(builder, EXPRESSION_NOT_EQUAL, build_length(builder, sides[0]),
                                   build_length(builder, sides[1])),
                      "the lists differ in size");
    const Expression *index = build_let_statement(builder, "index", build_i64(builder, 0));
    const Expression *size = build_length(builder, sides[!listed[0]]), *items[2];
    for (int i = 0; i < 2; i++)
        items[i] = listed[i] ? build_binary(builder, EXPRESSION_INDEX, sides[i], index) : sides[i];
    const Expression *item = apply_to_elements(frame, meaning, items[0], items[1]);
    if (!item) {
        *builder = routine.caller;
        return NULL;
    }
    const Expression *results =
        build_let_statement(builder, "results", build_zero(builder, type_list(builder->program->types, item->type)));
    const Nest *loop = nest_open_while(builder, build_binary(builder, EXPRESSION_LESS, index, size));
    build_append(builder, results, item);
    build_increment(builder, index);
    nest_close(builder, loop);
    return routine_close(builder, &routine, results);
}

// A literal takes the type of the other side's elements, if it fits.
static const Expression *adapt_to_elements(Frame *frame, Term term, Term other) {
    if (!term.adapts || other.adapts) return term.code;
    const Type *type = type_innermost(other.code->type);
    for (const Type *part = term.code->type; part->kind == TYPE_LIST; part = part->element)
        type = type_list(frame->builder->program->types, type);
    const Expression *literal = literal_adapt(frame->builder, term.code, type);
    return literal ? literal : term.code;
}

const Expression *spade_lower_elementwise(Frame *frame, const Token *token, ExpressionKind meaning, Term left,
                                          Term right) {
    const Expression *code =
        apply_to_elements(frame, meaning, adapt_to_elements(frame, left, right), adapt_to_elements(frame, right, left));
    if (!code) refuse_operands(frame, token, left.code->type, right.code->type);
    return code;
}

static const Expression *lower_infix(Frame *frame, const Syntax *syntax) {
    Term left = spade_lower_term(frame, syntax_child(syntax, 0));
    Term right = spade_lower_term(frame, syntax_child(syntax, 1));
    if (!left.code || !right.code) return NULL;
    frame->builder->span = syntax->token->span;
    if (syntax->token->text[0] == '.')
        return spade_lower_elementwise(frame, syntax->token, syntax->rule->meaning, left, right);
    const Expression *code = try_binary(frame, syntax->rule->meaning, left, right);
    if (!code) refuse_operands(frame, syntax->token, left.code->type, right.code->type);
    return code;
}

// `omitted` stands for a bound that is left out.
static const Expression *lower_position(Frame *frame, const Syntax *syntax, int64_t omitted) {
    if (!syntax) return build_i64(frame->builder, omitted);
    Term term = spade_lower_term(frame, syntax);
    if (!term.code) return NULL;
    if (type_is_integer(term.code->type)) return term_widen(frame, term, &type_i64);
    diagnose_error(frame->diagnostics, syntax->span, "a position must be a whole number, but this is %s",
                   spade_a_type(frame->arena, term.code->type));
    return NULL;
}

static const Expression *slice_between(Builder *builder, const Expression *const operands[3]) {
    Routine routine = routine_open(builder, "between", operands, 3);
    const Expression *from = build_let_statement(
        builder, "from", build_binary(builder, EXPRESSION_MAXIMUM, routine.parameters[1], build_i64(builder, 0)));
    const Expression *until = build_binary(builder, EXPRESSION_MAXIMUM, routine.parameters[2], from);
    const Expression *length = build_binary(builder, EXPRESSION_SUBTRACT, until, from);
    return routine_close(builder, &routine, build_slice(builder, routine.parameters[0], from, length));
}

static const Expression *lower_subscript(Frame *frame, const Syntax *syntax) {
    bool is_slice = syntax->kind == SYNTAX_SLICE;
    const Expression *operands[3];
    operands[0] = spade_lower_term(frame, syntax_child(syntax, 0)).code;
    operands[1] = lower_position(frame, syntax_child(syntax, 1), 0);
    operands[2] = lower_position(frame, is_slice ? syntax_child(syntax, 2) : NULL, INT64_MAX);
    if (!operands[0] || !operands[1] || !operands[2]) return NULL;
    frame->builder->span = syntax->span;
    const Type *type = operands[0]->type;
    if (is_slice && (type->kind == TYPE_LIST || type == &type_text)) return slice_between(frame->builder, operands);
    if (type->kind == TYPE_LIST) return build_binary(frame->builder, EXPRESSION_INDEX, operands[0], operands[1]);
    diagnose_error(frame->diagnostics, syntax->token->span, "%s has no elements", spade_a_type(frame->arena, type));
    if (type == &type_text) diagnose_hint(frame->diagnostics, "take a part with substring(text, start, length)");
    return NULL;
}

static const Expression *lower_name(Frame *frame, const Syntax *syntax) {
    bool is_true = token_is(syntax->token, "true");
    if (is_true || token_is(syntax->token, "false")) return build_bool(frame->builder, is_true);
    return frame_lower_reference(frame, syntax);
}

Term spade_lower_term(Frame *frame, const Syntax *syntax) {
    frame->builder->span = syntax->span;
    Constant constant = constant_evaluate(syntax);
    if (constant.type) return lower_constant(frame, constant);
    switch (syntax->kind) {
    case SYNTAX_STRING:
        return fixed(build_text(frame->builder, token_string(frame->arena, &spade_lexer, syntax->token)));
    case SYNTAX_NAME: return fixed(lower_name(frame, syntax));
    case SYNTAX_FIELD: return fixed(frame_lower_reference(frame, syntax));
    case SYNTAX_PREFIX: return fixed(lower_prefix(frame, syntax));
    case SYNTAX_INFIX: return fixed(lower_infix(frame, syntax));
    case SYNTAX_INDEX:
    case SYNTAX_SLICE: return fixed(lower_subscript(frame, syntax));
    case SYNTAX_CALL: return spade_lower_call(frame, syntax);
    case SYNTAX_LIST: return lower_list(frame, syntax);
    case SYNTAX_NUMBER:
        diagnose_error(frame->diagnostics, syntax->span, "\"%s\" is no number, or does not fit its type",
                       syntax->token->text);
        break;
    case SYNTAX_SPECIAL:
        diagnose_error(frame->diagnostics, syntax->span, "%s",
                       syntax->token->kind == TOKEN_NUMBER
                           ? "expected an attribute after this, as in ^1.price"
                           : "braces hold only a Join's keys; a list is written [a, b]");
        break;
    }
    return fixed(NULL);
}

const Expression *spade_lower_condition(Frame *frame, const Syntax *syntax, const char *what) {
    const Expression *code = spade_lower_term(frame, syntax).code;
    if (!code || code->type == &type_bool) return code;
    diagnose_error(frame->diagnostics, syntax->span, "%s must be a Boolean, but this is %s", what,
                   spade_a_type(frame->arena, code->type));
    return NULL;
}
