// Walks a bound expression. Only the forms that need their operands as conditions are here; see scalar_calls.c.
#include "frontend/sql/scalar_parts.h"

enum {
    ARGUMENTS_MAX = 500,              // Each may be a level of River's; lists and IN have no such limit.
    DEPTH_MAX = CODE_DEPTH_MAX - 200, // Leaves room for the statements round the expression.
    FEW_ARGUMENTS = 4,
};

static const char clock_names[] = "current_timestamp|localtimestamp|current_date";

static Operand check(Scalars *scalars, const Node *node);
static const Expression *check_truth(Scalars *scalars, const Node *node, bool wanted);

const Expression *scalar_fault(Scalars *scalars, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(arena_of(scalars), format, arguments);
    va_end(arguments);
    diagnose_error(scalars->diagnostics, scalars->builder.span, "%s", message);
    return NULL;
}

// The same name in lower case, or NULL.
static const char *known_name(const char *name) {
    static const char *const names[] = {"true", "false", "current_timestamp", "localtimestamp", "current_date"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal_folded(text_of(name), text_of(names[i]))) return names[i];
    return NULL;
}

bool scalar_knows_name(const char *name) { return known_name(name) != NULL; }

bool scalar_is_volatile(const char *function) {
    const char *name = known_name(function);
    return is_among(name ? name : function, clock_names) || is_among(function, "now|today|random");
}

static const Node *child(const Node *node, uint32_t index) { return node->children.items[index]; }

static bool is_call(const Node *node, const char *names) {
    return node->kind == NODE_CALL && is_among(node->text, names);
}

static bool is_deeper(const Expression *value, uint32_t limit) {
    if (limit == 0) return true;
    FOR_EACH(operand, value->operands) {
        if (is_deeper(*operand, limit - 1)) return true;
    }
    return false;
}

static const Expression *within_depth(Scalars *scalars, const Expression *value) {
    return value && is_deeper(value, DEPTH_MAX) ? scalar_fault(scalars, "this is nested too deeply") : value;
}

static const Expression *check_bool(Scalars *scalars, const Node *node) {
    Operand operand = check(scalars, node);
    if (!operand.value) return NULL;
    const Type *type = without_null(operand.value->type);
    if (type == &type_bool || is_null_type(type) || (operand.literal && type == &type_text))
        return operand_as(scalars, operand, &type_bool);
    diagnose_error(scalars->diagnostics, node->span, "a condition must be BOOLEAN, but this is %s",
                   scalar_type_spelling(arena_of(scalars), type));
    return NULL;
}

static const Expression *check_truth(Scalars *scalars, const Node *node, bool wanted) {
    if (is_call(node, "not")) return check_truth(scalars, child(node, 0), !wanted);
    if (!is_call(node, "and|or")) {
        const Expression *value = check_bool(scalars, node);
        return value ? build_is(&scalars->builder, value, wanted) : NULL;
    }
    ExpressionKind kind = is_call(node, "and") == wanted ? EXPRESSION_AND : EXPRESSION_OR;
    const Expression *result = check_truth(scalars, child(node, 0), wanted);
    for (uint32_t i = 1; i < node->children.count; i++) {
        const Expression *next = check_truth(scalars, child(node, i), wanted);
        result = result && next ? build_binary(&scalars->builder, kind, result, next) : NULL;
    }
    return result;
}

static const Expression *check_connective(Scalars *scalars, const Node *node) {
    const Expression *result = check_bool(scalars, child(node, 0));
    for (uint32_t i = 1; i < node->children.count; i++) {
        const Expression *next = check_bool(scalars, child(node, i));
        result = result && next ? build_connective(scalars, is_call(node, "and"), result, next) : NULL;
    }
    return result;
}

static const Expression *check_case(Scalars *scalars, const Node *node) {
    uint32_t count = node->children.count / 2;
    if (!is_call(node, "case") && node->children.count != 3)
        return scalar_fault(scalars, "\"%s\" takes a condition and two values", node->text);
    const Expression **conditions = ARENA_ARRAY(arena_of(scalars), const Expression *, count);
    Operand *results = ARENA_ARRAY(arena_of(scalars), Operand, count + 1);
    bool sound = true;
    for (uint32_t i = 0; i <= count; i++) {
        if (i < count) conditions[i] = check_truth(scalars, child(node, 2 * i), true);
        results[i] = check(scalars, child(node, 2 * i + (i < count)));
        sound &= results[i].value && (i == count || conditions[i]);
    }
    return sound ? build_case(scalars, conditions, results, count) : NULL;
}

static const Expression *check_call(Scalars *scalars, const Node *node) {
    uint32_t count = node->children.count;
    if (count > ARGUMENTS_MAX && !is_call(node, "in|list_value"))
        return scalar_fault(scalars, "this has more than %d parts", ARGUMENTS_MAX);
    if (is_call(node, "and|or")) return check_connective(scalars, node);
    if (is_call(node, "is true|is false")) return check_truth(scalars, child(node, 0), is_call(node, "is true"));
    bool chooses = is_call(node, "case|if|iif");
    if (!chooses && !scalar_require_function(scalars, node->text)) return NULL;
    if (node->distinct || node->filter || node->order.count || node->over)
        return scalar_fault(scalars, "\"%s\" is no aggregate, so it takes no DISTINCT, ORDER BY, FILTER or OVER",
                            node->text);
    if (chooses) return check_case(scalars, node);
    Operand *operands = ARENA_ARRAY(arena_of(scalars), Operand, count);
    for (uint32_t i = 0; i < count; i++) operands[i] = check(scalars, child(node, i));
    return scalar_call(scalars, node->text, operands, count);
}

static const Expression *check_cast(Scalars *scalars, const Node *node) {
    Operand operand = check(scalars, child(node, 0));
    const Type *type = scalar_type(scalars, node->type, true);
    if (!operand.value || !type) return NULL;
    if (!node->lenient) return operand_as(scalars, operand, type);
    // The operand's own failures are not caught.
    Prelude outer = {.builder = &scalars->builder}, inner = outer;
    const Expression *value = cast_present(scalars, prelude_share(&inner, prelude_unwrap(&outer, operand.value)), type);
    if (!value) return NULL;
    value = prelude_close(&outer, prelude_close(&inner, build_unary(outer.builder, EXPRESSION_TRY, value)));
    return is_constant(operand.value) ? fold_constant(scalars, value, NULL) : value;
}

static const Expression *check_interval(Scalars *scalars, const Node *node) {
    Interval interval;
    if (scalar_interval(node, &interval)) return interval_literal(&scalars->builder, interval);
    Operand amount = check(scalars, child(node, 0));
    if (!node->text) return amount.value ? operand_as(scalars, amount, scalar_interval_type(types_of(scalars))) : NULL;
    interval_read(text_of(arena_format(arena_of(scalars), "1 %s", node->text)), &interval);
    return scalar_call(scalars, "*",
                       (Operand[]){{interval_literal(&scalars->builder, interval), node->span, false}, amount}, 2);
}

static const Expression *check_field(Scalars *scalars, const Node *node) {
    Operand name = {build_text(&scalars->builder, text_of(node->text)), node->span, true};
    return scalar_call(scalars, "struct_extract", (Operand[]){check(scalars, child(node, 0)), name}, 2);
}

static const Expression *check_name(Scalars *scalars, const Node *node) {
    const char *name = known_name(node->text);
    if (!name) return scalar_fault(scalars, "unknown name \"%s\"", node->text);
    return is_among(name, clock_names) ? scalar_call(scalars, name, NULL, 0)
                                       : build_bool(&scalars->builder, *name == 't');
}

static const Expression *check_number(Scalars *scalars, const char *sign, const char *digits) {
    const Expression *number = number_literal(&scalars->builder, arena_format(arena_of(scalars), "%s%s", sign, digits));
    return number ? number : scalar_fault(scalars, "\"%s\" is not a number that fits any type", digits);
}

static bool is_negative_number(const Node *node) {
    return is_call(node, "-") && node->children.count == 1 && child(node, 0)->kind == NODE_NUMBER;
}

static const Expression *check_kind(Scalars *scalars, const Node *node) {
    Builder *builder = &scalars->builder;
    switch (node->kind) {
    case NODE_NULL: return build_zero(builder, with_null(types_of(scalars), null_type(types_of(scalars))));
    case NODE_NUMBER: return check_number(scalars, "", node->text);
    case NODE_STRING: return build_text(builder, text_of(node->text));
    case NODE_NAME: return check_name(scalars, node);
    case NODE_FIELD: return check_field(scalars, node);
    case NODE_CALL:
        return is_negative_number(node) ? check_number(scalars, "-", child(node, 0)->text) : check_call(scalars, node);
    case NODE_CAST: return check_cast(scalars, node);
    case NODE_INTERVAL: return check_interval(scalars, node);
    case NODE_COLUMN: return scalars->column(scalars, node->column);
    default: return scalar_fault(scalars, "%s cannot stand here", node->kind == NODE_STAR ? "\"*\"" : "a subquery");
    }
}

static Operand check(Scalars *scalars, const Node *node) {
    Span outer = scalars->builder.span;
    if (node->span.file) scalars->builder.span = node->span;
    const Expression *value = check_kind(scalars, node);
    if (node->children.count > FEW_ARGUMENTS) value = within_depth(scalars, value);
    Operand operand = {value, scalars->builder.span,
                       node->kind == NODE_NUMBER || node->kind == NODE_STRING || is_negative_number(node)};
    scalars->builder.span = outer;
    return operand;
}

static const Expression *check_whole(Scalars *scalars, const Node *node, bool condition) {
    if (!node) return NULL;
    Span outer = scalars->builder.span;
    if (node->span.file) scalars->builder.span = node->span;
    const Expression *value =
        within_depth(scalars, condition ? check_truth(scalars, node, true) : check(scalars, node).value);
    scalars->builder.span = outer;
    return value;
}

const Expression *scalar_value(Scalars *scalars, const Node *node) { return check_whole(scalars, node, false); }

const Expression *scalar_condition(Scalars *scalars, const Node *node) { return check_whole(scalars, node, true); }

bool scalar_check_name(Scalars *scalars, const Node *call) {
    if (is_call(call, "and|or|is true|is false|case|if|iif")) return true;
    for (const char *const *name = sql_relational_functions; *name; name++)
        if (is_call(call, *name)) return true;
    Span outer = scalars->builder.span;
    scalars->builder.span = call->span;
    bool known = scalar_require_function(scalars, call->text);
    scalars->builder.span = outer;
    return known;
}
