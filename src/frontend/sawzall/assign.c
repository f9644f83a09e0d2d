// Assignments and increments. River changes lists and maps in place; strings and slices are put together afresh.
#include "frontend/sawzall/lowering.h"

// River's place for one of Sawzall's that ends in no slice or character, with its indexes evaluated. River would add a
// missing key along the way, so each that `exists` is looked up first.
static const Expression *locate(Lowering *lowering, const Term *place, bool exists) {
    if (place->kind == TERM_VARIABLE) return szl_read(lowering, place->variable);
    const Term *outer = szl_operand(place, 0);
    const Expression *whole = locate(lowering, outer, true);
    if (place->kind == TERM_FIELD) return build_field(&lowering->builder, whole, place->index);
    const Expression *index = szl_hold(lowering, szl_lower_index(lowering, szl_operand(place, 1), outer->type, whole));
    const Expression *part = CODE(lowering, "a[b]", szl_contents(lowering, whole), index);
    if (exists && outer->type->kind == SZL_MAP) STEPS(lowering, "a;", part);
    return part;
}

static void append_all(Lowering *lowering, const Expression *list, const Expression *items) {
    if (items->kind == EXPRESSION_COMPOSE && items->operands.count == 1)
        build_append(&lowering->builder, list, items->operands.items[0]);
    else
        STEPS(lowering, "for item in b { append(a, item); }", list, items);
}

static void splice(Lowering *lowering, const SzlType *type, const Expression *whole, const Expression *start,
                   const Expression *end, const Expression *middle) {
    const Expression *length = szl_hold(lowering, szl_length(lowering, type, whole)),
                     *contents = szl_contents(lowering, whole);
    STEPS(
        lowering,
        "if a < 0 || a > b || b > c {"
        "    fail \"the slice [\" ++ (a as text) ++ \":\" ++ (b as text) ++ \"] is out of range for a length of \" ++ (c as text);"
        "}",
        start, end, length);
    if (type->kind == SZL_STRING) {
        STEPS(lowering, "a = character_slice(a, 0, b) ++ d ++ character_slice(a, c, length(a));", contents, start, end,
              middle);
    } else if (type->kind == SZL_BYTES) {
        STEPS(lowering, "a = slice(a, 0, b) ++ d ++ slice(a, c, length(a));", contents, start, end, middle);
    } else {
        // In place where that is easy, since adding at the end is how arrays are built.
        STEPS(lowering,
              "if c - b == length(d) {"
              "    let at = b;"
              "    for item in d { a[at] = item; at = at + 1; }"
              "} else if c == length(a) {"
              "    truncate(a, b);"
              "    for item in d { append(a, item); }"
              "} else {"
              "    a = slice(a, 0, b) ++ d ++ slice(a, c, length(a));"
              "}",
              contents, start, end, szl_contents(lowering, middle));
    }
}

static bool is_character(const Term *place) {
    return place->kind == TERM_INDEX && szl_is_basic(szl_operand(place, 0)->type);
}

// With `adds`, the value is added to the character or byte that is there.
static void change_character(Lowering *lowering, const Term *place, const Expression *value, bool adds) {
    const SzlType *type = szl_operand(place, 0)->type;
    const Expression *whole = locate(lowering, szl_operand(place, 0), true);
    const Expression *index = szl_hold(lowering, szl_lower_index(lowering, szl_operand(place, 1), type, whole));
    bool is_string = type->kind == SZL_STRING;
    const Expression *old =
        szl_hold(lowering, CODE(lowering, is_string ? "szl_character_at(a, b)" : "a[b] as i64", whole, index));
    if (adds) value = CODE(lowering, "a +% b", old, value);
    splice(lowering, type, whole, index, CODE(lowering, "a + 1", index),
           CODE(lowering, is_string ? "szl_character(a)" : "szl_byte(a) as bytes", value));
}

void szl_assign(Lowering *lowering, const Term *place, const Expression *value) {
    if (place->kind == TERM_VARIABLE) {
        Slot slot = szl_slot(lowering, place->variable);
        build_assign(&lowering->builder, slot.value, value);
        if (slot.defined) STEPS(lowering, "a = true;", slot.defined);
    } else if (place->kind == TERM_SLICE) {
        const Expression *middle = szl_hold(lowering, value), *whole = locate(lowering, szl_operand(place, 0), true);
        const Expression *start =
            szl_hold(lowering, szl_lower_index(lowering, szl_operand(place, 1), place->type, whole));
        const Expression *end =
            szl_hold(lowering, szl_lower_index(lowering, szl_operand(place, 2), place->type, whole));
        splice(lowering, place->type, whole, start, end, middle);
    } else {
        if (place->acts) value = szl_hold(lowering, value);
        if (is_character(place))
            change_character(lowering, place, value, false);
        else
            build_assign(&lowering->builder, locate(lowering, place, false), value);
    }
}

static bool same_place(const Term *left, const Term *right) {
    if (left->kind != right->kind) return false;
    switch (left->kind) {
    case TERM_VARIABLE: return left->variable == right->variable;
    case TERM_FIELD: return left->index == right->index && same_place(szl_operand(left, 0), szl_operand(right, 0));
    case TERM_INDEX:
        return same_place(szl_operand(left, 0), szl_operand(right, 0)) &&
               same_place(szl_operand(left, 1), szl_operand(right, 1));
    default: return false;
    }
}

// a = a + b need not copy a.
static bool extends(const Term *place, const Term *value) {
    return place->type->kind == SZL_ARRAY && value->kind == TERM_BINARY && !value->acts &&
           same_place(place, szl_operand(value, 0));
}

void szl_lower_change(Lowering *lowering, const Action *action) {
    const Term *place = action->terms.items[0], *value = action->terms.items[1];
    Guard *guard = szl_open_statement(lowering);
    if (action->kind == ACTION_INCREMENT && is_character(place)) {
        change_character(lowering, place, szl_lower_term(lowering, value), true);
    } else if (action->kind == ACTION_INCREMENT) {
        STEPS(lowering, "a = a +% b;", locate(lowering, place, false), szl_lower_term(lowering, value));
    } else if (extends(place, value)) {
        const Expression *list = szl_contents(lowering, locate(lowering, place, true));
        append_all(lowering, list, szl_contents(lowering, szl_lower_term(lowering, szl_operand(value, 1))));
    } else {
        szl_assign(lowering, place, szl_lower_term(lowering, value));
    }
    szl_close_statement(lowering, guard, action->span, szl_root(place));
}
