#include "il/operations.h"

#include "il/build.h"

#include <assert.h>
#include <string.h>

// As many as the operation takes, and none of them void.
struct Operands {
    Types *types;
    const Expression *const *all;
    uint32_t count;
    const Type *first, *last;
};

static const Type *when(bool condition, const Type *type) { return condition ? type : NULL; }

static const Type *alike(const Operands *o, bool condition) { return when(condition && o->first == o->last, o->first); }

static const Type *rule_counter(const Operands *o) { return when(o->count == 0, &type_i64); }
static const Type *rule_bools(const Operands *o) { return alike(o, o->first == &type_bool); }
static const Type *rule_integers(const Operands *o) { return alike(o, type_is_integer(o->first)); }
static const Type *rule_numbers(const Operands *o) { return alike(o, type_is_number(o->first)); }
static const Type *rule_negate(const Operands *o) { return when(o->first->kind != TYPE_UNSIGNED, rule_numbers(o)); }
static const Type *rule_divide(const Operands *o) { return when(o->first->kind != TYPE_DECIMAL, rule_numbers(o)); }
static const Type *rule_extreme(const Operands *o) { return alike(o, type_has_order(o->first)); }
static const Type *rule_order(const Operands *o) { return when(rule_extreme(o), &type_bool); }
static const Type *rule_equal(const Operands *o) { return when(alike(o, type_has_equality(o->first)), &type_bool); }
static const Type *rule_optional(const Operands *o) { return type_optional(o->types, o->first); }
static const Type *rule_present(const Operands *o) { return when(o->first->kind == TYPE_OPTIONAL, &type_bool); }
static const Type *rule_unwrap(const Operands *o) { return when(o->first->kind == TYPE_OPTIONAL, o->first->element); }

static const Type *rule_multiply(const Operands *o) {
    if (o->first->kind != TYPE_DECIMAL || o->last->kind != TYPE_DECIMAL) return rule_numbers(o);
    int precision = o->first->precision + o->last->precision, scale = o->first->scale + o->last->scale;
    if (scale > DECIMAL_DIGITS_MAX) return NULL;
    if (precision > DECIMAL_DIGITS_MAX) precision = DECIMAL_DIGITS_MAX;
    return type_decimal(o->types, (uint8_t)precision, (uint8_t)scale);
}

static const Type *rule_shift(const Operands *o) {
    return when(type_is_integer(o->first) && o->last == &type_i64, o->first);
}

static const Type *rule_select(const Operands *o) {
    return when(o->first == &type_bool && o->all[1]->type == o->last, o->last);
}

static bool is_sliceable(const Type *type) { return type_is_textual(type) || type->kind == TYPE_LIST; }

static const Type *rule_concatenate(const Operands *o) { return alike(o, is_sliceable(o->first)); }

static const Type *rule_slice(const Operands *o) {
    return when(is_sliceable(o->first) && o->all[1]->type == &type_i64 && o->last == &type_i64, o->first);
}

static const Type *rule_length(const Operands *o) {
    return when(is_sliceable(o->first) || o->first->kind == TYPE_ARRAY || o->first->kind == TYPE_MAP, &type_i64);
}

static const Type *rule_index(const Operands *o) {
    if (o->first->kind == TYPE_MAP) return when(o->last == o->first->key, o->first->element);
    return when(rule_length(o) && o->last == &type_i64, type_is_textual(o->first) ? &type_u8 : o->first->element);
}

static const Type *rule_apply(const Operands *o) {
    if (o->first->kind != TYPE_CLOSURE || o->first->count != o->count - 1) return NULL;
    for (uint32_t i = 1; i < o->count; i++)
        if (o->all[i]->type != o->first->fields[i - 1].type) return NULL;
    return o->first->element;
}

static const Type *rule_contains(const Operands *o) {
    const Type *item = o->first->kind == TYPE_LIST ? o->first->element : o->first->key;
    return when(item == o->last && type_has_equality(o->last), &type_bool);
}

static const Type *rule_keys(const Operands *o) {
    return o->first->kind == TYPE_MAP ? type_list(o->types, o->first->key) : NULL;
}

static const Type *rule_repeat(const Operands *o) {
    return o->last == &type_i64 ? type_list(o->types, o->first) : NULL;
}

static const Type *rule_sorted(const Operands *o) { return when(o->first->kind == TYPE_LIST, rule_extreme(o)); }
static const Type *rule_hash(const Operands *o) { return when(type_has_equality(o->first), &type_u64); }

#define WORD(spelling) spelling, FORM_WORD, PRECEDENCE_POSTFIX, 0
#define PREFIX(spelling) spelling, FORM_PREFIX, PRECEDENCE_PREFIX, 1
#define INFIX(spelling, precedence) spelling, FORM_INFIX, PRECEDENCE_##precedence, 2
#define FUNCTION(spelling, arity) spelling, FORM_FUNCTION, PRECEDENCE_POSTFIX, arity
#define SPECIAL(spelling, precedence, arity) spelling, FORM_SPECIAL, PRECEDENCE_##precedence, arity

#define TWO_NUMBERS "two numbers of one type"
#define TWO_INTEGERS "two integers of one type"
#define TWO_DIVISIBLE "two integers or floats of one type"
#define TWO_EQUATABLE "two values of one type, with no closure in it"
#define TWO_ORDERED "two values of one type, with no map or closure in it"
#define INTEGER_AND_COUNT "an integer and an i64"

static const Operation operations[EXPRESSION_KIND_COUNT] = {
    [EXPRESSION_WEIGHT] = {WORD("weight"), rule_counter, "nothing"},
    [EXPRESSION_FIRING] = {WORD("firing"), rule_counter, "nothing"},
    [EXPRESSION_NEGATE] = {PREFIX("-"), rule_negate, "a number with a sign"},
    [EXPRESSION_NOT] = {PREFIX("!"), rule_bools, "a bool"},
    [EXPRESSION_COMPLEMENT] = {PREFIX("~"), rule_integers, "an integer"},
    [EXPRESSION_ADD] = {INFIX("+", SUM), rule_numbers, TWO_NUMBERS},
    [EXPRESSION_SUBTRACT] = {INFIX("-", SUM), rule_numbers, TWO_NUMBERS},
    [EXPRESSION_MULTIPLY] = {INFIX("*", PRODUCT), rule_multiply, TWO_NUMBERS ", or decimals of up to 38 places in all"},
    [EXPRESSION_DIVIDE] = {INFIX("/", PRODUCT), rule_divide, TWO_DIVISIBLE},
    [EXPRESSION_REMAINDER] = {INFIX("%", PRODUCT), rule_divide, TWO_DIVISIBLE},
    [EXPRESSION_ADD_WRAPPING] = {INFIX("+%", SUM), rule_integers, TWO_INTEGERS},
    [EXPRESSION_SUBTRACT_WRAPPING] = {INFIX("-%", SUM), rule_integers, TWO_INTEGERS},
    [EXPRESSION_MULTIPLY_WRAPPING] = {INFIX("*%", PRODUCT), rule_integers, TWO_INTEGERS},
    [EXPRESSION_BIT_AND] = {INFIX("&", BIT_AND), rule_integers, TWO_INTEGERS},
    [EXPRESSION_BIT_OR] = {INFIX("|", BIT_OR), rule_integers, TWO_INTEGERS},
    [EXPRESSION_BIT_XOR] = {INFIX("^", BIT_XOR), rule_integers, TWO_INTEGERS},
    [EXPRESSION_SHIFT_LEFT] = {INFIX("<<", SHIFT), rule_shift, INTEGER_AND_COUNT},
    [EXPRESSION_SHIFT_RIGHT] = {INFIX(">>", SHIFT), rule_shift, INTEGER_AND_COUNT},
    [EXPRESSION_EQUAL] = {INFIX("==", COMPARE), rule_equal, TWO_EQUATABLE},
    [EXPRESSION_NOT_EQUAL] = {INFIX("!=", COMPARE), rule_equal, TWO_EQUATABLE},
    [EXPRESSION_LESS] = {INFIX("<", COMPARE), rule_order, TWO_ORDERED},
    [EXPRESSION_LESS_EQUAL] = {INFIX("<=", COMPARE), rule_order, TWO_ORDERED},
    [EXPRESSION_GREATER] = {INFIX(">", COMPARE), rule_order, TWO_ORDERED},
    [EXPRESSION_GREATER_EQUAL] = {INFIX(">=", COMPARE), rule_order, TWO_ORDERED},
    [EXPRESSION_AND] = {INFIX("&&", AND), rule_bools, "two bools"},
    [EXPRESSION_OR] = {INFIX("||", OR), rule_bools, "two bools"},
    [EXPRESSION_SELECT] = {SPECIAL("c ? a : b", SELECT, 3), rule_select, "a bool and two values of one type"},
    [EXPRESSION_CONCATENATE] = {INFIX("++", SUM), rule_concatenate, "two texts, bytes or lists of one type"},
    [EXPRESSION_INDEX] = {SPECIAL("x[i]", POSTFIX, 2), rule_index, "a map and a key, or a sequence and an i64"},
    [EXPRESSION_APPLY] = {SPECIAL("f(x)", POSTFIX, 1), rule_apply, "a closure and arguments of its parameters' types"},
    [EXPRESSION_SOME] = {FUNCTION("some", 1), rule_optional, "one value"},
    [EXPRESSION_PRESENT] = {FUNCTION("present", 1), rule_present, "an optional"},
    [EXPRESSION_UNWRAP] = {FUNCTION("unwrap", 1), rule_unwrap, "an optional"},
    [EXPRESSION_TRY] = {FUNCTION("try", 1), rule_optional, "one value"},
    [EXPRESSION_LENGTH] = {FUNCTION("length", 1), rule_length, "text, bytes, an array, a list or a map"},
    [EXPRESSION_SLICE] = {FUNCTION("slice", 3), rule_slice, "text, bytes or a list, and two i64"},
    [EXPRESSION_CONTAINS] = {FUNCTION("contains", 2), rule_contains,
                             "a map and a key, or a list and a comparable item"},
    [EXPRESSION_KEYS] = {FUNCTION("keys", 1), rule_keys, "a map"},
    [EXPRESSION_REPEAT] = {FUNCTION("repeat", 2), rule_repeat, "a value and an i64"},
    [EXPRESSION_SORTED] = {FUNCTION("sorted", 1), rule_sorted, "a list with no map or closure in it"},
    [EXPRESSION_HASH] = {FUNCTION("hash", 1), rule_hash, "a value with no closure in it"},
    [EXPRESSION_MINIMUM] = {FUNCTION("min", 2), rule_extreme, TWO_ORDERED},
    [EXPRESSION_MAXIMUM] = {FUNCTION("max", 2), rule_extreme, TWO_ORDERED},
    [EXPRESSION_ABSOLUTE] = {FUNCTION("abs", 1), rule_numbers, "a number"},
};

const Operation *operation_of(ExpressionKind kind) {
    assert(kind >= OPERATION_FIRST && kind < EXPRESSION_KIND_COUNT);
    return &operations[kind];
}

ExpressionKind operation_spelt(Form form, const char *spelling) {
    ExpressionKind kind = OPERATION_FIRST;
    while (kind < EXPRESSION_KIND_COUNT &&
           (operations[kind].form != form || strcmp(operations[kind].spelling, spelling) != 0))
        kind++;
    return kind;
}

static const char *explain(const Operation *operation, const Operands *operands) {
    Buffer words = {0};
    buffer_format(&words, "\"%s\" takes %s, but was given ", operation->spelling, operation->takes);
    if (operands->count == 0) buffer_format(&words, "nothing");
    for (uint32_t i = 0; i < operands->count; i++) {
        if (i) buffer_format(&words, i + 1 < operands->count ? ", " : " and ");
        type_print(operands->all[i]->type, &words);
    }
    const char *why = arena_string(operands->types->arena, buffer_text(&words));
    buffer_free(&words);
    return why;
}

const Type *operation_type(Types *types, ExpressionKind kind, const Expression *const *operands, uint32_t count,
                           const char **why) {
    const Operation *operation = operation_of(kind);
    Operands given = {types, operands, count, count ? operands[0]->type : NULL,
                      count ? operands[count - 1]->type : NULL};
    bool possible = count == operation->arity || (kind == EXPRESSION_APPLY && count > 0);
    for (uint32_t i = 0; i < count; i++) possible &= operands[i]->type != &type_void;
    const Type *type = possible ? operation->rule(&given) : NULL;
    if (!type && why) *why = explain(operation, &given);
    return type;
}

static bool is_readable(const Type *type) {
    while (type->kind == TYPE_LIST || type->kind == TYPE_ARRAY) {
        type = type->element;
        if (type->kind == TYPE_OPTIONAL) type = type->element;
    }
    return type_is_scalar(type);
}

static bool converts_both_ways(const Type *one, const Type *other) {
    return (one == &type_bool && type_is_integer(other)) || (one == &type_time && other == &type_i64);
}

bool conversion_exists(const Type *from, const Type *to) {
    if (from == to) return from != &type_void;
    if (from == &type_text) return is_readable(to);
    if (to == &type_text) return type_has_equality(from);
    return (type_is_number(from) && type_is_number(to)) || converts_both_ways(from, to) || converts_both_ways(to, from);
}

// In builtins.def's words. A list's type is made for each table of types, so these only stand for theirs.
static const Type texts = {.kind = TYPE_LIST, .element = &type_text},
                  integers = {.kind = TYPE_LIST, .element = &type_i64},
                  bytes_list = {.kind = TYPE_LIST, .element = &type_bytes};
#define OF_BOOL (&type_bool)
#define OF_I64 (&type_i64)
#define OF_F64 (&type_f64)
#define OF_TIME (&type_time)
#define OF_TEXT (&type_text)
#define OF_TEXTS (&texts)
#define OF_I64S (&integers)
#define OF_BYTES_LIST (&bytes_list)

enum { BUILTIN_ARITY_MAX = 4 };

static const struct {
    const char *name;
    Effect effect;
    uint32_t arity;
    const Type *result, *parameters[BUILTIN_ARITY_MAX];
} builtins[] = {
#define BUILTIN_0(name, effect, R) {#name, EFFECT_##effect, 0, OF_##R, {NULL}},
#define BUILTIN_1(name, effect, R, A) {#name, EFFECT_##effect, 1, OF_##R, {OF_##A}},
#define BUILTIN_2(name, effect, R, A, B) {#name, EFFECT_##effect, 2, OF_##R, {OF_##A, OF_##B}},
#define BUILTIN_3(name, effect, R, A, B, C) {#name, EFFECT_##effect, 3, OF_##R, {OF_##A, OF_##B, OF_##C}},
#define BUILTIN_4(name, effect, R, A, B, C, D) {#name, EFFECT_##effect, 4, OF_##R, {OF_##A, OF_##B, OF_##C, OF_##D}},
#include "runtime/builtins.def"
};

const char *builtin_name(BuiltinId builtin) { return builtins[builtin].name; }

Effect builtin_effect(BuiltinId builtin) { return builtins[builtin].effect; }

BuiltinId builtin_named(const char *name) {
    BuiltinId builtin = 0;
    while (builtin < BUILTIN_COUNT && strcmp(builtins[builtin].name, name) != 0) builtin++;
    return builtin;
}

static const Type *interned(Types *types, const Type *type) {
    return type->kind == TYPE_LIST ? type_list(types, type->element) : type;
}

const Type *builtin_type(Types *types, BuiltinId builtin) {
    Field parameters[BUILTIN_ARITY_MAX] = {0};
    for (uint32_t i = 0; i < builtins[builtin].arity; i++)
        parameters[i].type = interned(types, builtins[builtin].parameters[i]);
    return type_closure(types, parameters, builtins[builtin].arity, interned(types, builtins[builtin].result));
}

bool is_intrinsic(const char *name) {
    static const char *const forms[] = {"zero", "bind", "peek", "pop"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcmp(forms[i], name) == 0) return true;
    return builtin_named(name) != BUILTIN_COUNT || operation_spelt(FORM_FUNCTION, name) != EXPRESSION_KIND_COUNT;
}

bool is_template(const char *name) {
    for (OperatorKind kind = OPERATOR_EXTERNAL; kind <= OPERATOR_PARTIAL; kind++)
        if (strcmp(operator_kind_name(kind), name) == 0) return true;
    return false;
}

const char *policy_name(PolicyKind kind) {
    static const char *const names[] = {[POLICY_COUNT] = "count",    [POLICY_DELTA] = "delta",
                                        [POLICY_TIME] = "time",      [POLICY_PUNCTUATION] = "punctuation",
                                        [POLICY_ALL] = "all",        [POLICY_CHANGES] = "changes",
                                        [POLICY_PROBE] = "probe",    [POLICY_UNTIL] = "until",
                                        [POLICY_SPAN] = "span",      [POLICY_HOP] = "hop",
                                        [POLICY_SESSION] = "session"};
    return names[kind];
}

const char *statement_word(StatementKind kind) {
    static const char *const words[] = {
        [STATEMENT_DECLARE] = "let",        [STATEMENT_DROP] = "drop",       [STATEMENT_TRUNCATE] = "truncate",
        [STATEMENT_APPEND] = "append",      [STATEMENT_REMOVE] = "remove",   [STATEMENT_IF] = "if",
        [STATEMENT_WHILE] = "while",        [STATEMENT_FOR] = "for",         [STATEMENT_BREAK] = "break",
        [STATEMENT_CONTINUE] = "continue",  [STATEMENT_RETURN] = "return",   [STATEMENT_TRY] = "try",
        [STATEMENT_FAIL] = "fail",          [STATEMENT_EMIT] = "emit",       [STATEMENT_INSERT] = "insert",
        [STATEMENT_RETRACT] = "retract",    [STATEMENT_ADVANCE] = "advance", [STATEMENT_REJECT] = "reject",
        [STATEMENT_LATE] = "late",          [STATEMENT_HALT] = "halt",       [STATEMENT_WARN] = "warn",
        [STATEMENT_PUNCTUATE] = "punctuate"};
    return words[kind];
}

static const struct {
    const char *name, *takes;
} folds[FOLD_KIND_COUNT] = {
    [FOLD_COUNT] = {"count", "no argument"},
    [FOLD_WINDOW_START] = {"window_start", "no argument"},
    [FOLD_WINDOW_END] = {"window_end", "no argument"},
    [FOLD_SUM] = {"sum", "a number"},
    [FOLD_AVERAGE] = {"average", "a number"},
    [FOLD_SQUARED_DEVIATIONS] = {"squared_deviations", "an f64"},
    [FOLD_WRAPPING_SUM] = {"wrapping_sum", "an integer"},
    [FOLD_HISTOGRAM] = {"histogram", "a float, or a value with no float, map or closure in it"},
    [FOLD_MINIMUM] = {"min", "a value with no map or closure in it"},
    [FOLD_MAXIMUM] = {"max", "a value with no map or closure in it"},
    [FOLD_FIRST] = {"first", "a value"},
    [FOLD_LAST] = {"last", "a value"},
    [FOLD_COLLECT] = {"collect", "a value"},
    [FOLD_DISTINCT] = {"distinct", "a value with no closure in it"},
    [FOLD_COUNT_DISTINCT] = {"count_distinct", "a value with no closure in it"},
};

const char *fold_name(FoldKind kind) { return folds[kind].name; }

const char *fold_takes(FoldKind kind) { return folds[kind].takes; }

static const Type *sum_type(Types *types, const Type *argument) {
    if (argument->kind == TYPE_DECIMAL) return type_decimal(types, DECIMAL_DIGITS_MAX, argument->scale);
    if (argument->kind == TYPE_FLOAT) return &type_f64;
    return when(type_is_integer(argument), argument->kind == TYPE_SIGNED ? &type_i64 : &type_u64);
}

static const Type *histogram_type(Types *types, const Type *argument) {
    if (argument->kind != TYPE_FLOAT && !type_equality_is_identity(argument)) return NULL;
    Field bar[] = {{.name = "value", .type = argument}, {.name = "count", .type = &type_i64}};
    return type_list(types, type_record(types, bar, COUNT_OF(bar)));
}

const Type *fold_type(Types *types, FoldKind kind, const Type *argument) {
    if (!argument || argument == &type_void)
        return when(!argument && (kind == FOLD_COUNT || fold_is_bound(kind)), &type_i64);
    switch (kind) {
    case FOLD_SUM: return sum_type(types, argument);
    case FOLD_AVERAGE: return when(sum_type(types, argument), &type_f64);
    case FOLD_SQUARED_DEVIATIONS: return when(argument == &type_f64, argument);
    case FOLD_WRAPPING_SUM: return when(type_is_integer(argument), argument);
    case FOLD_HISTOGRAM: return histogram_type(types, argument);
    case FOLD_MINIMUM:
    case FOLD_MAXIMUM: return when(type_has_order(argument), argument);
    case FOLD_FIRST:
    case FOLD_LAST: return argument;
    case FOLD_COLLECT: return type_list(types, argument);
    case FOLD_DISTINCT: return type_has_equality(argument) ? type_list(types, argument) : NULL;
    case FOLD_COUNT_DISTINCT: return when(type_has_equality(argument), &type_i64);
    default: return NULL;
    }
}

bool fold_is_total(FoldKind kind) {
    return kind == FOLD_COUNT || kind == FOLD_COUNT_DISTINCT || kind == FOLD_COLLECT || kind == FOLD_DISTINCT ||
           kind == FOLD_HISTOGRAM;
}

const Type *fold_result_type(Types *types, const Fold *fold) {
    const Type *type = fold_type(types, fold->kind, fold->argument ? fold->argument->type : NULL);
    return type && fold->filter && !fold_is_total(fold->kind) ? type_optional(types, type) : type;
}

bool fold_forgets_repeats(const Fold *fold) {
    bool forgets = fold->kind == FOLD_COLLECT && fold->distinct && fold->limit;
    FOR_EACH(key, fold->order) forgets &= expression_equal(key->value, fold->argument);
    return forgets;
}
