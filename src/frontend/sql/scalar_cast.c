// Conversions: those that CAST asks for, and those that bring operands to one type.
#include "frontend/sql/scalar_parts.h"

static const Expression *shift_zone(Scalars *scalars, const Expression *time, const char *text) {
    if (!time || !scalars->timezone) return time;
    Prelude prelude = {.builder = &scalars->builder};
    return prelude_close(&prelude, SNIPPET(scalars, text, prelude_unwrap(&prelude, time)));
}

const Expression *scalar_to_local(Scalars *scalars, const Expression *time) {
    return shift_zone(scalars, time, "to_local(a, zone)");
}

const Expression *scalar_from_local(Scalars *scalars, const Expression *local) {
    return shift_zone(scalars, local, "from_local(a, zone)");
}

static const Expression *refuse_cast(Scalars *scalars, const Type *from, const Type *to) {
    Arena *arena = arena_of(scalars);
    scalar_fault(scalars, "%s cannot be cast to %s", scalar_type_spelling(arena, from),
                 scalar_type_spelling(arena, to));
    if (type_is_number(from) && to == &type_time)
        diagnose_hint(scalars->diagnostics, "use TO_TIMESTAMP(seconds) or EPOCH_MS(milliseconds)");
    if (from == &type_time && type_is_number(to)) diagnose_hint(scalars->diagnostics, "use EPOCH or EPOCH_MS");
    return NULL;
}

static const Expression *cast_list(Scalars *scalars, const Expression *list, const Type *type) {
    Builder *builder = &scalars->builder;
    if (list->kind == EXPRESSION_ZERO) return build_zero(builder, type);
    Routine routine = routine_open(builder, "cast_list", &list, 1);
    const Expression *result = build_let_statement(builder, "result", build_zero(builder, type));
    Nest *loop = nest_open_for(builder, routine.parameters[0]);
    const Expression *item = scalar_cast(scalars, loop->item, type->element);
    if (item) build_append(builder, result, item);
    nest_close(builder, loop);
    const Expression *call = routine_close(builder, &routine, result);
    return item ? call : NULL;
}

static const Expression *cast_row(Scalars *scalars, const Expression *row, const Type *type) {
    Prelude prelude = {.builder = &scalars->builder};
    const Expression **fields = ARENA_ARRAY(arena_of(scalars), const Expression *, type->count);
    bool by_name = true;
    for (uint32_t i = 0; i < type->count; i++) by_name &= type_find_field(row->type, type->fields[i].name) >= 0;
    row = prelude_share(&prelude, row);
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t place = by_name ? (uint32_t)type_find_field(row->type, type->fields[i].name) : i;
        fields[i] = scalar_cast(scalars, build_field(prelude.builder, row, place), type->fields[i].type);
        if (!fields[i]) return NULL;
    }
    return prelude_close(&prelude, build_compose(prelude.builder, type, fields, type->count));
}

static const Expression *cast_to_text(Scalars *scalars, const Expression *value) {
    const Type *from = value->type;
    if (is_date(from)) return SNIPPET(scalars, "date_text(a.midnight)", value);
    if (is_interval(from)) return SNIPPET(scalars, "interval_text(a)", value);
    if (from == &type_time)
        value = scalar_to_local(scalars, value);
    else
        value = cast_present(scalars, value, type_with_texts(types_of(scalars), from, scalars->timezone != NULL));
    return build_convert(&scalars->builder, value, &type_text);
}

static const Expression *cast_from_text(Scalars *scalars, const Expression *text, const Type *to) {
    Builder *builder = &scalars->builder;
    Types *types = types_of(scalars);
    if (to == &type_bool) return SNIPPET(scalars, "bool_of_text(a)", text);
    if (to == &type_time && scalars->timezone) return SNIPPET(scalars, "read_local_time(a, zone)", text);
    if (is_date(to)) return SNIPPET(scalars, "Date{midnight: date_of_text(a)}", text);
    if (is_interval(to))
        return SNIPPET(scalars, "interval(interval_part(a, 0), interval_part(a, 1), interval_part(a, 2))", text);
    // Reading rounds nothing, so all the places are read first.
    int whole_digits = to->precision - to->scale;
    const Type *read = to->kind == TYPE_DECIMAL ? decimal_within(types, whole_digits, DECIMAL_DIGITS_MAX - whole_digits)
                                                : type_with_texts(types, to, scalars->timezone != NULL);
    if (read == &type_text || !conversion_exists(&type_text, read)) return refuse_cast(scalars, &type_text, to);
    return cast_present(scalars, build_convert(builder, text, read), to);
}

const Expression *cast_present(Scalars *scalars, const Expression *value, const Type *type) {
    Builder *builder = &scalars->builder;
    const Type *from = value->type;
    if (from == type) return value;
    if (is_null_type(from)) return build_zero(builder, type);
    if (type == &type_text) return cast_to_text(scalars, value);
    if (from == &type_text) return cast_from_text(scalars, value, type);
    if (is_date(from) && type == &type_time)
        return scalar_from_local(scalars, SNIPPET(scalars, "a.midnight as time", value));
    if (from == &type_time && is_date(type))
        return SNIPPET(scalars, "Date{midnight: floor_to(a as i64, day)}", scalar_to_local(scalars, value));
    if (from->kind == TYPE_LIST && type->kind == TYPE_LIST) return cast_list(scalars, value, type);
    if (is_row(from) && is_row(type) && from->count == type->count) return cast_row(scalars, value, type);
    if (from->kind == TYPE_FLOAT && type_is_integer(type)) value = SNIPPET(scalars, "rint(a as f64)", value);
    if (type_is_number(from) && type == &type_bool)
        return build_binary(builder, EXPRESSION_NOT_EQUAL, value, build_zero(builder, from));
    if (from == &type_bool && type_is_number(type)) value = build_convert(builder, value, &type_i64);
    if (type_is_number(value->type) && type_is_number(type)) return build_convert(builder, value, type);
    return refuse_cast(scalars, from, type);
}

const Expression *scalar_cast(Scalars *scalars, const Expression *value, const Type *type) {
    Builder *builder = &scalars->builder;
    if (!value || !type) return NULL;
    if (value->type == type) return value;
    uint32_t functions = builder->program->functions.count;
    const Expression *result = value;
    if (without_null(value->type) != without_null(type)) {
        Prelude prelude = {.builder = builder};
        result = prelude_close(&prelude, cast_present(scalars, prelude_unwrap(&prelude, value), without_null(type)));
    }
    if (!result) return NULL;
    if (result->type != type)
        result = build_unary(builder, is_optional(result) ? EXPRESSION_UNWRAP : EXPRESSION_SOME, result);
    if (!is_constant(value)) return result;
    result = fold_constant(scalars, result, NULL);
    if (is_constant(result)) builder->program->functions.count = functions;
    return result;
}

const Expression *scalar_store(Scalars *scalars, const Expression *value) {
    return value ? scalar_cast(scalars, value, scalar_stored_type(types_of(scalars), value->type)) : NULL;
}

const Expression *scalar_load(Scalars *scalars, const Expression *stored, const Type *type) {
    return scalar_cast(scalars, stored, type);
}

const Expression *operand_as(Scalars *scalars, Operand operand, const Type *type) {
    if (is_optional(operand.value)) type = with_null(types_of(scalars), type);
    const Expression *value = scalar_cast(scalars, operand.value, type);
    const char *failure = NULL;
    if (operand.literal && operand.value->type == &type_text) fold_constant(scalars, value, &failure);
    if (!failure) return value;
    diagnose_error(scalars->diagnostics, operand.span, "%s", failure);
    return NULL;
}

// The type that serves both `so_far` and the operand, or NULL.
static const Type *type_meeting(Scalars *scalars, const Type *so_far, Operand *operand) {
    if (operand->literal && operand->value->type == &type_text) {
        const Expression *number =
            type_is_number(so_far) ? number_literal(&scalars->builder, operand->value->text.bytes) : NULL;
        if (!number) return is_null_type(so_far) ? &type_text : so_far;
        operand->value = number;
    }
    const Expression *value = operand->value;
    if (operand->literal && so_far->kind == TYPE_FLOAT) return so_far;
    if (operand->literal && value->type == &type_i64 && type_is_number(so_far)) {
        if (type_is_integer(so_far) && type_holds_integer(so_far, value->integer)) return so_far;
        if (so_far->kind == TYPE_DECIMAL && type_holds_integer(&type_i32, value->integer))
            return scalar_common_type(types_of(scalars), so_far, &type_i32);
    }
    return scalar_common_type(types_of(scalars), so_far, without_null(value->type));
}

// Those of a settled type go first, then numbers, and texts last.
static int operand_turn(const Operand *operand) {
    return !operand->literal ? 0 : operand->value->type == &type_text ? 2 : 1;
}

const Type *operands_unify(Scalars *scalars, Operand *operands, uint32_t count) {
    Arena *arena = arena_of(scalars);
    const Type *type = null_type(types_of(scalars));
    for (int turn = 0; turn < 3; turn++) {
        for (Operand *operand = operands; operand < operands + count; operand++) {
            const Type *next = operand_turn(operand) == turn ? type_meeting(scalars, type, operand) : type;
            if (!next) {
                diagnose_error(scalars->diagnostics, operand->span, "this is %s, which does not go with %s",
                               scalar_type_spelling(arena, operand->value->type), scalar_type_spelling(arena, type));
                diagnose_hint(scalars->diagnostics, "convert one of them with CAST");
                return NULL;
            }
            type = next;
        }
    }
    for (Operand *operand = operands; operand < operands + count; operand++) {
        *operand = (Operand){operand_as(scalars, *operand, type), operand->span, false};
        if (!operand->value) return NULL;
    }
    return type;
}
