// Literals, and expressions that are worked out while compiling, by the reference engine.
#include "frontend/sql/scalar_parts.h"

#include "reference/interpreter.h"
#include "runtime/decimal.h"

#include <math.h>
#include <string.h>

enum { FOLDED_PARTS_MAX = 64, FOLDED_BYTES_MAX = 4096 };

bool is_constant(const Expression *value) {
    if (value->kind <= EXPRESSION_ZERO) return true;
    if (value->kind != EXPRESSION_SOME && value->kind != EXPRESSION_COMPOSE) return false;
    FOR_EACH(part, value->operands) {
        if (!is_constant(*part)) return false;
    }
    return true;
}

// Underscores may stand between digits.
static Text without_underscores(Arena *arena, const char *text) {
    char *bytes = arena_zeroed(arena, strlen(text) + 1);
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        bool between = at > text && (uint8_t)(at[-1] - '0') < 10 && (uint8_t)(at[1] - '0') < 10;
        if (*at != '_' || !between) bytes[length++] = *at;
    }
    return (Text){bytes, length};
}

const Expression *number_literal(Builder *builder, const char *text) {
    Text number = without_underscores(builder->program->arena, text);
    const char *point = strchr(number.bytes, '.');
    size_t scale = point ? strlen(point + 1) : 0;
    Int128 unscaled;
    bool exact = !strpbrk(text, "eE") && scale <= DECIMAL_DIGITS_MAX;
    if (exact && decimal_read(number, (unsigned)scale, &unscaled) == DECIMAL_EXACT) {
        if (!point && type_holds_integer(&type_i64, unscaled)) return build_integer(builder, &type_i64, unscaled);
        int digits = 0;
        for (Int128 rest = unscaled; rest; rest /= 10) digits++;
        int whole_digits = digits > (int)scale ? digits - (int)scale : 1;
        return build_integer(builder, decimal_within(builder->program->types, whole_digits, (int)scale), unscaled);
    }
    Context context = {.arena = builder->program->arena};
    double real;
    return value_parse(&context, &type_f64, number, &real) ? build_float(builder, &type_f64, real) : NULL;
}

const Expression *interval_literal(Builder *builder, Interval interval) {
    int64_t total = (interval.months * 30 + interval.days) * MICROSECONDS_PER_DAY + interval.microseconds;
    const Expression *parts[] = {build_i64(builder, total), build_i64(builder, interval.months),
                                 build_i64(builder, interval.days)};
    return build_compose(builder, scalar_interval_type(builder->program->types), parts, COUNT_OF(parts));
}

bool interval_of_literal(const Expression *value, Interval *interval) {
    *interval = (Interval){0};
    if (!is_interval(value->type) || !is_constant(value)) return false;
    if (value->kind == EXPRESSION_ZERO) return true;
    const Expression *const *parts = value->operands.items;
    Int128 rest = parts[0]->integer - (parts[1]->integer * 30 + parts[2]->integer) * MICROSECONDS_PER_DAY;
    *interval = (Interval){(int64_t)parts[1]->integer, (int64_t)parts[2]->integer, (int64_t)rest};
    return interval->microseconds == rest;
}

static bool is_negation(const Node *node) {
    return node->kind == NODE_CALL && node->children.count == 1 && is_named(node->text, "-");
}

bool scalar_interval(const Node *node, Interval *interval) {
    const char *unit = NULL;
    bool negative = is_negation(node);
    if (negative) node = node->children.items[0];
    if (node->kind == NODE_INTERVAL || (node->kind == NODE_CAST && is_named(node->type->word, "interval"))) {
        unit = node->text;
        node = node->children.items[0];
    }
    if (unit && is_negation(node)) negative = !negative, node = node->children.items[0];
    if (node->kind != NODE_STRING && (node->kind != NODE_NUMBER || !unit)) return false;
    if (unit && node->text[strspn(node->text, " +-.0123456789")]) return false;
    Buffer text = {0};
    buffer_format(&text, "%s %s", node->text, unit ? unit : "");
    bool read = interval_read(buffer_text(&text), interval);
    buffer_free(&text);
    if (read && negative) *interval = (Interval){-interval->months, -interval->days, -interval->microseconds};
    return read;
}

static const Expression *literal_of(Builder *builder, const Type *type, const void *value);

static const Expression *composite_of(Builder *builder, const Type *type, const void *value) {
    bool list = type->kind == TYPE_LIST;
    uint32_t count = list ? ((const List *)value)->count : type->count;
    if (count > FOLDED_PARTS_MAX) return NULL;
    const Expression *parts[FOLDED_PARTS_MAX];
    for (uint32_t i = 0; i < count; i++) {
        const void *part = list ? list_item(*(const List *)value, type->element, i) : record_field(type, value, i);
        parts[i] = literal_of(builder, compose_operand_type(type, i), part);
        if (!parts[i]) return NULL;
    }
    return build_compose(builder, type, parts, count);
}

// NULL if it is too large.
static const Expression *literal_of(Builder *builder, const Type *type, const void *value) {
    if (type->kind == TYPE_OPTIONAL)
        return optional_present(type, value) ? as_optional(builder, literal_of(builder, type->element, value))
                                             : build_zero(builder, type);
    if (type->kind == TYPE_FLOAT) {
        double real = float_load(type, value);
        return build_float(builder, type, isnan(real) ? NAN : real);
    }
    if (!type_is_scalar(type)) return composite_of(builder, type, value);
    if (!type_is_textual(type)) return build_integer(builder, type, integer_load(type, value));
    Text text = *(const Text *)value;
    if (text.length > FOLDED_BYTES_MAX) return NULL;
    return type == &type_text ? build_text(builder, text) : build_bytes(builder, text);
}

const Expression *fold_constant(Scalars *scalars, const Expression *value, const char **failure) {
    if (failure) *failure = NULL;
    if (!value || is_constant(value)) return value;
    Arena heap = {0}, lasting = {0};
    Interpreter interpreter;
    interpreter_initialize(&interpreter, &heap, &lasting);
    Frame frame = frame_create(&interpreter, *scalars->builder.scope);
    const void *result = evaluate(&frame, value);
    const Expression *literal = result ? literal_of(&scalars->builder, value->type, result) : NULL;
    if (!result && failure) *failure = arena_string(arena_of(scalars), text_of(interpreter.context.reason));
    interpreter_free(&interpreter);
    arena_free(&heap);
    arena_free(&lasting);
    return literal ? literal : value;
}
