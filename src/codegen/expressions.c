#include "codegen/instance.h"

#include <inttypes.h>
#include <math.h>

static const Expression *operand(const Expression *expression, uint32_t index) {
    return expression->operands.items[index];
}

static const char *integer_literal(Module *module, const Type *type, Int128 value) {
    if (value >= 0 && value <= INT32_MAX) return C(module, "((%s)%d)", c_type(module, type), (int)value);
    if (type->size <= sizeof(uint64_t)) return C(module, "((%s)0x%" PRIx64 "U)", c_type(module, type), (uint64_t)value);
    return C(module, "((Int128)(int64_t)0x%" PRIx64 "U * ((Int128)1 << 64) + 0x%" PRIx64 "U)", (uint64_t)(value >> 64),
             (uint64_t)value);
}

static const char *float_literal(Module *module, const Type *type, double value) {
    const char *size = isnan(value) ? "__builtin_nan(\"\")" : isinf(value) ? "__builtin_inf()" : NULL;
    return C(module, "((%s)%s%s)", c_type(module, type), signbit(value) ? "-" : "",
             size ? size : C(module, "%a", fabs(value)));
}

// Somewhere that a value lies. `owned` says when the place may be written in order to give up its ownership: NULL if
// it owns nothing, or lies in storage that others share.
typedef struct View {
    const char *place, *owned;
} View;

static View view_of(Body *body, const Expression *expression);

static View view_of_index(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Type *type = operand(expression, 0)->type;
    View view = view_of(body, operand(expression, 0));
    const char *index = print_temporary(body, operand(expression, 1)->type, print_view(body, operand(expression, 1)));
    if (view.owned && type->kind != TYPE_ARRAY) view.owned = C(module, "%s && %s.capacity", view.owned, view.place);
    if (type->kind != TYPE_MAP) {
        print_bounds_check(body, expression->span, index, c_length(module, type, view.place));
        return (View){c_element(module, type, view.place, index), view.owned};
    }
    const char *entry = C(module, "entry%u", body->names++);
    print(body->out, "%s *%s = %s;", c_type(module, type->entry), entry,
          c_find(module, type, view.place, index, c_hash(module, type->key, index)));
    print_check(body, expression->span, C(module, "!%s", entry), "REASON_NO_KEY");
    return (View){C(module, "%s->value_", entry), view.owned};
}

static View view_of(Body *body, const Expression *expression) {
    Module *module = body->module;
    switch (expression->kind) {
    case EXPRESSION_LOCAL:
        return (View){c_local(body, expression->local), body->mutable[expression->local->index] ? "true" : NULL};
    case EXPRESSION_VARIABLE: return (View){body->instance->variables[expression->index], "true"};
    case EXPRESSION_FIELD: {
        View view = view_of(body, operand(expression, 0));
        view.place = C(module, "%s.%s", view.place, c_field(module, operand(expression, 0)->type, expression->index));
        return view;
    }
    case EXPRESSION_INDEX: return view_of_index(body, expression);
    default: return (View){print_value(body, expression), NULL};
    }
}

const char *print_view(Body *body, const Expression *expression) { return view_of(body, expression).place; }

static const char *print_read(Body *body, const Expression *expression) {
    View view = view_of(body, expression);
    if (view.owned && expression->type->holds_container) {
        print(body->out, "if (%s) {", view.owned);
        print_share(body, expression->type, view.place);
        print(body->out, "}");
    }
    return view.place;
}

static const char *print_map(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Type *type = expression->type;
    const char *map = print_temporary(body, type, "{0}");
    for (uint32_t i = 0; i < expression->operands.count; i += 2) {
        const char *key = print_temporary(body, type->key, print_value(body, operand(expression, i)));
        const char *value = print_value(body, operand(expression, i + 1));
        print(body->out, "*(%s *)map_place(turn->context.arena, &%s, %s, &%s, false) = %s;",
              c_type(module, type->element), map, c_descriptor(module, type), key, value);
    }
    print_share(body, type, map);
    return map;
}

static bool is_table(const Expression *expression) {
    if (expression->kind == EXPRESSION_INTEGER || expression->kind == EXPRESSION_FLOAT) return true;
    if (expression->kind != EXPRESSION_COMPOSE || expression->type->kind != TYPE_ARRAY) return false;
    FOR_EACH(item, expression->operands) {
        if (!is_table(*item)) return false;
    }
    return true;
}

static void print_table_items(Body *body, const Expression *expression) {
    if (expression->kind != EXPRESSION_COMPOSE) {
        print(body->out, "%s,", print_value(body, expression));
        return;
    }
    print(body->out, "{{");
    FOR_EACH(item, expression->operands) print_table_items(body, *item);
    print(body->out, "}},");
}

// As data, a large array of literals costs the C compiler next to nothing.
static const char *print_table(Body *body, const Expression *expression) {
    const char *name = C(body->module, "t%u", body->names++);
    print(body->out, "static const %s %s[] = {", c_type(body->module, expression->type), name);
    print_table_items(body, expression);
    print(body->out, "};");
    return C(body->module, "%s[0]", name);
}

static const char *print_compose(Body *body, const Expression *expression) {
    if (is_table(expression)) return print_table(body, expression);
    Module *module = body->module;
    const Type *type = expression->type;
    uint32_t count = expression->operands.count;
    if (type->kind == TYPE_MAP) return print_map(body, expression);
    const char *start = count ? NULL : "{0}";
    if (type->kind == TYPE_LIST)
        start =
            C(module, "{arena_allocate(turn->context.arena, %zu), %u, 0}", (size_t)count * type->element->size, count);
    const char *whole = print_temporary(body, type, start);
    for (uint32_t i = 0; i < count; i++) {
        const char *value = print_value(body, operand(expression, i));
        const char *part = type->kind == TYPE_RECORD ? C(module, "%s.%s", whole, c_field(module, type, i))
                                                     : c_element(module, type, whole, C(module, "%u", i));
        print(body->out, "%s = %s;", part, value);
    }
    return whole;
}

static void print_assignment(Body *body, const char *target, const Expression *value) {
    print(body->out, "%s = %s;", target, print_value(body, value));
}

static const char *print_logic(Body *body, const Expression *expression) {
    const char *result = print_temporary(body, &type_bool, print_value(body, operand(expression, 0)));
    print(body->out, "if (%s%s) {", expression->kind == EXPRESSION_OR ? "!" : "", result);
    print_assignment(body, result, operand(expression, 1));
    print(body->out, "}");
    return result;
}

static const char *print_select(Body *body, const Expression *expression) {
    const char *condition = print_value(body, operand(expression, 0));
    const char *result = print_temporary(body, expression->type, NULL);
    print(body->out, "if (%s) {", condition);
    print_assignment(body, result, operand(expression, 1));
    print(body->out, "} else {");
    print_assignment(body, result, operand(expression, 2));
    print(body->out, "}");
    return result;
}

static const char *print_some(Body *body, const Expression *expression) {
    return C(body->module, "((%s){%s, true})", c_type(body->module, expression->type),
             print_value(body, operand(expression, 0)));
}

static const char *print_try(Body *body, const Expression *expression) {
    const char *result = print_temporary(body, expression->type, "{0}"), *outer = body->failure;
    body->failure = C(body->module, "absent%u", body->names++);
    print(body->out, "{");
    print(body->out, "%s = %s;", result, print_some(body, expression));
    print(body->out, "}\n%s:;", body->failure);
    body->failure = outer;
    return result;
}

static void print_parts(Body *body, const Expression *expression, StringList *parts) {
    if (expression->kind == EXPRESSION_CONCATENATE) {
        FOR_EACH(part, expression->operands) print_parts(body, *part, parts);
        return;
    }
    const char *part = print_value(body, expression);
    VECTOR_PUSH(body->module->arena, parts, part);
}

// A chain of joins is one allocation.
static const char *print_text_join(Body *body, const Expression *expression) {
    StringList parts = {0};
    print_parts(body, expression, &parts);
    const char *result = print_temporary(body, expression->type, "{0}");
    FOR_EACH(part, parts) print(body->out, "%s.length += %s.length;", result, *part);
    print_check(body, expression->span, C(body->module, "%s.length > TEXT_BYTES_MAX", result), "REASON_TOO_LARGE");
    print(body->out, "{\nchar *out = arena_allocate(turn->context.arena, %s.length);\n%s.bytes = out;", result, result);
    FOR_EACH(part, parts) print(body->out, "out = text_copy_padded(out, %s);", *part);
    print(body->out, "}");
    return result;
}

// `function` is list_join or list_repeat.
static const char *print_list_making(Body *body, const Expression *expression, const char *function, const char *by) {
    const char *first = print_temporary(body, operand(expression, 0)->type, print_value(body, operand(expression, 0)));
    const char *second = print_value(body, operand(expression, 1));
    const char *result = print_temporary(body, expression->type, NULL);
    print_attempt(body, expression->span,
                  C(body->module, "%s(&turn->context, %s, %s%s, %s, &%s)", function,
                    c_descriptor(body->module, expression->type), by, first, second, result));
    return result;
}

static const char *print_slice(Body *body, const Expression *expression) {
    const Type *type = expression->type;
    const char *whole = print_value(body, operand(expression, 0)), *start = print_value(body, operand(expression, 1));
    const char *length = print_value(body, operand(expression, 2));
    if (type_is_textual(type)) return C(body->module, "text_slice(%s, %s, %s)", whole, start, length);
    return C(body->module, "list_slice(%s, %u, %s, %s)", whole, type->element->size, start, length);
}

static const char *print_contains(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Type *type = operand(expression, 0)->type;
    const char *whole = print_view(body, operand(expression, 0));
    const char *item = print_temporary(body, operand(expression, 1)->type, print_view(body, operand(expression, 1)));
    if (type->kind == TYPE_LIST)
        return C(module, "list_contains(%s, %s, &%s)", c_descriptor(module, type), whole, item);
    return C(module, "%s != NULL", c_find(module, type, whole, item, c_hash(module, type->key, item)));
}

// C that is evaluated once, into a temporary.
static const char *print_computation(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Expression *first = expression->operands.count ? operand(expression, 0) : expression;
    switch (expression->kind) {
    case EXPRESSION_LET:
        print_binding(body, expression->local, print_value(body, first));
        return print_value(body, operand(expression, 1));
    case EXPRESSION_WRAP: return print_value(body, first);
    case EXPRESSION_WEIGHT: return "stamp_kind(stamp) == ITEM_RETRACTION ? -1 : 1";
    case EXPRESSION_FIRING:
        if (body->instance->burst) return "burst->firing + (int64_t)done";
        return body->instance->state ? "state->firings_" : "0";
    case EXPRESSION_PEEK:
    case EXPRESSION_POP: return (body->instance->burst ? print_burst_row : print_waiting_row)(body, expression);
    case EXPRESSION_SOME: return print_some(body, expression);
    case EXPRESSION_PRESENT: return C(module, "%s.present", print_view(body, first));
    case EXPRESSION_UNWRAP: {
        const char *optional = print_value(body, first);
        print_check(body, expression->span, C(module, "!%s.present", optional), "REASON_ABSENT");
        return C(module, "%s.value", optional);
    }
    case EXPRESSION_LENGTH: return c_length(module, first->type, print_view(body, first));
    case EXPRESSION_SLICE: return print_slice(body, expression);
    case EXPRESSION_CONTAINS: return print_contains(body, expression);
    case EXPRESSION_KEYS:
        return C(module, "map_keys(turn->context.arena, &%s, %s)", print_view(body, first),
                 c_descriptor(module, first->type));
    case EXPRESSION_HASH:
        return C(module, "hash_word(%s)",
                 c_hash(module, first->type, print_temporary(body, first->type, print_view(body, first))));
    case EXPRESSION_SORTED: return c_sorted(module, first->type, print_value(body, first));
    default: return print_arithmetic(body, expression);
    }
}

const char *print_value(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Type *type = expression->type;
    const char *shortcut = print_shortcut(body, expression);
    if (shortcut) return shortcut;
    switch (expression->kind) {
    case EXPRESSION_INTEGER: return integer_literal(module, type, expression->integer);
    case EXPRESSION_FLOAT: return float_literal(module, type, expression->real);
    case EXPRESSION_TEXT: return c_text(module, expression->text);
    case EXPRESSION_ZERO: return print_temporary(body, type, "{0}");
    case EXPRESSION_LOCAL:
    case EXPRESSION_VARIABLE:
    case EXPRESSION_FIELD:
    case EXPRESSION_INDEX: return print_read(body, expression);
    case EXPRESSION_COMPOSE: return print_compose(body, expression);
    case EXPRESSION_CALL:
    case EXPRESSION_APPLY: return print_call(body, expression);
    case EXPRESSION_BIND: return print_closure(body, expression);
    case EXPRESSION_BUILTIN: return print_builtin(body, expression);
    case EXPRESSION_CONVERT: return print_conversion(body, expression);
    case EXPRESSION_AND:
    case EXPRESSION_OR: return print_logic(body, expression);
    case EXPRESSION_SELECT: return print_select(body, expression);
    case EXPRESSION_TRY: return print_try(body, expression);
    case EXPRESSION_REPEAT: return print_list_making(body, expression, "list_repeat", "&");
    case EXPRESSION_CONCATENATE:
        return type_is_textual(type) ? print_text_join(body, expression)
                                     : print_list_making(body, expression, "list_join", "");
    default: return print_temporary(body, type, print_computation(body, expression));
    }
}
