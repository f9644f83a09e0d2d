// Lists, which count from 1 or back from -1, and rows.
#include "frontend/sql/scalar_parts.h"

static const Expression *within_bounds(Scalars *scalars, const Expression *value) {
    const char *obstacle = type_obstacle(value->type);
    return obstacle ? scalar_fault(scalars, "%s", obstacle) : value;
}

static const Expression *make_list(Call *call) {
    Types *types = types_of(call->scalars);
    const Type *item = operands_unify(call->scalars, call->operands, call->count);
    if (!item) return NULL;
    const Expression **items = ARENA_ARRAY(arena_of(call->scalars), const Expression *, call->count);
    for (uint32_t i = 0; i < call->count; i++) items[i] = as_optional(call->builder, argument(call, i));
    return within_bounds(call->scalars,
                         build_compose(call->builder, type_list(types, with_null(types, item)), items, call->count));
}

static int32_t find_field(const Field *fields, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (is_named(fields[i].name, name)) return (int32_t)i;
    for (uint32_t i = 0; i < count; i++)
        if (text_equal_folded(text_of(fields[i].name), text_of(name))) return (int32_t)i;
    return -1;
}

// {'a': 1} comes as names and values in turn; ROW(1) calls its fields f1, f2 and so on.
static const Expression *make_row(Call *call) {
    Arena *arena = arena_of(call->scalars);
    bool named = is_named(call->name, "{}");
    uint32_t count = named ? call->count / 2 : call->count;
    Field *fields = ARENA_ARRAY(arena, Field, count);
    const Expression **values = ARENA_ARRAY(arena, const Expression *, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = named ? argument(call, 2 * i)->text.bytes : arena_format(arena, "f%u", i + 1);
        if (!*name || find_field(fields, i, name) >= 0)
            return scalar_fault(call->scalars, "each field needs a name of its own");
        values[i] = argument(call, named ? 2 * i + 1 : i);
        fields[i] = (Field){name, values[i]->type, 0};
    }
    return within_bounds(
        call->scalars,
        build_compose(call->builder, type_record(types_of(call->scalars), fields, count), values, count));
}

static const Expression *make_field(Call *call) {
    const Type *type = argument(call, 0)->type;
    const char *name = constant_text(call, 1, "a field's name");
    if (!name) return NULL;
    int32_t index = is_row(type) ? find_field(type->fields, type->count, name) : -1;
    if (index >= 0) return build_field(call->builder, argument(call, 0), (uint32_t)index);
    Suggestion suggestion = {.wanted = name};
    for (uint32_t i = 0; is_row(type) && i < type->count; i++) suggestion_offer(&suggestion, type->fields[i].name);
    scalar_fault(call->scalars, "%s has no field \"%s\"", scalar_type_spelling(arena_of(call->scalars), type), name);
    diagnose_suggestion(call->scalars->diagnostics, &suggestion);
    return NULL;
}

static const Expression *make_item(Call *call) {
    const Expression *index = argument(call, 1);
    bool forwards = index->kind == EXPRESSION_INTEGER && index->integer > 0;
    const char *wrap = argument(call, 0)->type->element->kind == TYPE_OPTIONAL ? "" : "some";
    Arena *arena = arena_of(call->scalars);
    if (forwards) return call_snippet(call, arena_format(arena, "b <= length(a) ? %s(a[b - 1]) : zero(Value?)", wrap));
    return call_snippet(
        call, arena_format(arena,
                           "let n = b < 0 ? length(a) + b : b - 1 in n >= 0 && n < length(a) ? %s(a[n]) : zero(Value?)",
                           wrap));
}

static const Expression *make_unified(Call *call) {
    return operands_unify(call->scalars, call->operands, call->count) ? call_snippet(call, call->text) : NULL;
}

// A NULL list counts as an empty one.
static const Expression *make_concatenation(Call *call) {
    if (!operands_unify(call->scalars, call->operands, call->count)) return NULL;
    const Expression *result = NULL;
    for (uint32_t i = 0; i < call->count; i++) {
        const Expression *list = argument(call, i);
        if (is_optional(list)) list = SNIPPET(call->scalars, "present(a) ? unwrap(a) : zero(Value)", list);
        result = result ? build_binary(call->builder, EXPRESSION_CONCATENATE, result, list) : list;
    }
    return result;
}

static const Expression *make_append(Call *call) {
    Operand *item = &call->operands[is_among(call->name, "list_append|array_append")];
    *item = (Operand){scalar_call(call->scalars, "list_value", item, 1), item->span, false};
    return item->value ? make_concatenation(call) : NULL;
}

// Brings the list's items and the second operand to one type.
static const Expression *make_search(Call *call) {
    Scalars *scalars = call->scalars;
    const Type *item = argument(call, 0)->type->element;
    Operand pair[] = {{build_zero(call->builder, item), call->operands[0].span, false}, call->operands[1]};
    if (!operands_unify(scalars, pair, 2)) return NULL;
    const Expression *list = scalar_cast(scalars, argument(call, 0), type_list(types_of(scalars), pair[0].value->type));
    return SNIPPET(scalars, call->text, list, scalar_cast(scalars, pair[1].value, pair[0].value->type));
}

static const Expression *make_joined(Call *call) {
    Types *types = types_of(call->scalars);
    bool optional = argument(call, 0)->type->element->kind == TYPE_OPTIONAL;
    call->operands[0].value = scalar_cast(call->scalars, argument(call, 0),
                                          type_list(types, optional ? with_null(types, &type_text) : &type_text));
    return call_snippet(call, optional ? "join_texts(values_of(a), b)" : "join_texts(a, b)");
}

static const Expression *make_total(Call *call) {
    Types *types = types_of(call->scalars);
    const Type *item = without_null(argument(call, 0)->type->element);
    if (!type_is_number(item)) return scalar_fault(call->scalars, "\"%s\" takes a list of numbers", call->name);
    const Type *sum = item->kind == TYPE_FLOAT || is_named(call->name, "list_avg") ? &type_f64
                      : item->kind == TYPE_DECIMAL ? decimal_within(types, DECIMAL_DIGITS_MAX, item->scale)
                                                   : &type_i64;
    return SNIPPET(call->scalars, call->text,
                   scalar_cast(call->scalars, argument(call, 0), type_list(types, with_null(types, sum))));
}

#define UNLESS_EMPTY(result) "let v = values_of(a) in length(v) > 0 ? some(" result ") : zero(Value?)"

const Overload list_functions[] = {
    {"list_value|list_pack", "!", NULL, make_list},
    {"list_value|list_pack", "!a*", NULL, make_list},
    {"row|{}", "!a*", NULL, make_row},
    {"[]|list_extract|list_element|array_extract", "li", NULL, make_item},
    {"[]|struct_extract", "at", NULL, make_field},
    {"[:]", "li", "items_between(a, b, -1)", NULL},
    {"[:]|list_slice|array_slice", "lii", "items_between(a, b, c)", NULL},
    {"||", "ll", "a ++ b", make_unified},
    {"||", "ss", "a ++ b", NULL},
    {"length|len|array_length|cardinality", "l", "length(a)", NULL},
    {"list_concat|list_cat|array_concat|array_cat", "!ll*", NULL, make_concatenation},
    {"list_append|array_append", "!la", NULL, make_append},
    {"list_prepend|array_prepend", "!al", NULL, make_append},
    {"contains|list_contains|list_has|array_contains|array_has", "la", "contains(a, b)", make_search},
    {"list_position|list_indexof|array_position", "la", "place_of(a, b)", make_search},
    {"list_has_any|array_has_any", "oo", "count_shared(a, b) > 0", make_unified},
    {"list_has_all|array_has_all", "oo", "count_shared(a, b) == length(values_of(b))", make_unified},
    {"array_to_string|list_to_string|array_join", "lt", NULL, make_joined},
    {"list_reverse|array_reverse", "l", "reversed_items(a)", NULL},
    {"list_sort|array_sort", "o", "nulls_last(sorted(a))", NULL},
    {"list_reverse_sort|array_reverse_sort", "o", "reversed_items(sorted(a))", NULL},
    {"list_distinct|array_distinct", "o", "distinct_values(a)", NULL},
    {"list_unique|array_unique", "o", "length(distinct_values(a))", NULL},
    {"list_count", "o", "length(values_of(a))", NULL},
    {"list_min", "o", UNLESS_EMPTY("sorted(v)[0]"), NULL},
    {"list_max", "o", UNLESS_EMPTY("sorted(v)[length(v) - 1]"), NULL},
    {"list_sum", "l", UNLESS_EMPTY("total_of(v)"), make_total},
    {"list_avg", "l", UNLESS_EMPTY("total_of(v) / length(v) as f64"), make_total},
    {"range", "~i", "series(0, a, 1, false)", NULL},
    {"range", "~ii", "series(a, b, 1, false)", NULL},
    {"range", "~iii", "series(a, b, c, false)", NULL},
    {"range", "~TTI", "time_series(a, b, c, false)", NULL},
    {"generate_series", "~i", "series(0, a, 1, true)", NULL},
    {"generate_series", "~ii", "series(a, b, 1, true)", NULL},
    {"generate_series", "~iii", "series(a, b, c, true)", NULL},
    {"generate_series", "~TTI", "time_series(a, b, c, true)", NULL},
    {0},
};
