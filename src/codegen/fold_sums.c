// The folds that add exactly, and so can subtract and merge in any order.
#include "codegen/fold_methods.h"

static const Type *int128(Module *module) { return type_decimal(&module->types, DECIMAL_DIGITS_MAX, 0); }

static const Type *declare_integers(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    return accumulator->fold->kind == FOLD_WRAPPING_SUM ? &type_u64 : int128(module);
}

static void merge_integers(const Folding *folding, const char *other) {
    print(folding->body->out, "%s += %s;", folding->place, other);
}

static void add_integer(const Folding *folding) { merge_integers(folding, folding->value); }

static void remove_integer(const Folding *folding) {
    print(folding->body->out, "%s -= %s;", folding->place, folding->value);
}

static const char *integer_result(const Folding *folding) {
    Module *module = folding->module;
    const Fold *fold = folding->fold;
    if (fold->kind == FOLD_AVERAGE) return C(module, "(double)%s / (double)%s", folding->place, folding->count);
    const char *sum = C(module, "(%s)%s", c_type(module, fold_type(&module->types, fold->kind, fold->argument->type)),
                        folding->place);
    if (fold->kind == FOLD_SUM)
        print_check(folding->body, fold->span, C(module, "%s != %s", folding->place, sum), "REASON_OVERFLOW");
    return sum;
}

static const Method method_integer_sum = {declare_integers, NULL,           add_integer,
                                          remove_integer,   merge_integers, integer_result};

static const Type *declare_decimals(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    (void)accumulator;
    Field parts[] = {{.name = "low", .type = int128(module)}, {.name = "carries", .type = &type_i64}};
    return type_record(&module->types, parts, COUNT_OF(parts));
}

static void add_decimal(const Folding *folding) {
    print(folding->body->out, "decimal_sum_add((DecimalSum *)&%s, %s, 0);", folding->place, folding->value);
}

static void remove_decimal(const Folding *folding) {
    print(folding->body->out, "decimal_sum_add((DecimalSum *)&%s, -%s, 0);", folding->place, folding->value);
}

static void merge_decimals(const Folding *folding, const char *other) {
    print(folding->body->out, "decimal_sum_add((DecimalSum *)&%s, %s.low_, %s.carries_);", folding->place, other,
          other);
}

static const char *decimal_result(const Folding *folding) {
    Module *module = folding->module;
    const char *sum = C(module, "*(DecimalSum *)&%s", folding->place);
    if (folding->fold->kind == FOLD_AVERAGE)
        return C(module, "decimal_sum_average(%s, %u, %s)", sum, folding->fold->argument->type->scale, folding->count);
    print_check(folding->body, folding->fold->span, C(module, "!decimal_sum_fits(%s)", sum), "REASON_OVERFLOW");
    return C(module, "%s.low_", folding->place);
}

static const Method method_decimal_sum = {declare_decimals, NULL,           add_decimal,
                                          remove_decimal,   merge_decimals, decimal_result};

static bool has_moments(const Folding *folding) { return folding->fold->kind == FOLD_SQUARED_DEVIATIONS; }

static const Type *declare_floats(Module *module, const Folds *folds, const Accumulator *accumulator) {
    (void)folds;
    bool moments = accumulator->fold->kind == FOLD_SQUARED_DEVIATIONS;
    return moments ? type_array(&module->types, module->exact_sum, 3) : module->exact_sum;
}

static void change_floats(const Folding *folding, int sign) {
    print(folding->body->out, "%s_add(turn->state_arena, (void *)&%s, %s, %d);",
          has_moments(folding) ? "moments" : "exact_sum", folding->place, folding->value, sign);
}

static void add_float(const Folding *folding) { change_floats(folding, 1); }
static void remove_float(const Folding *folding) { change_floats(folding, -1); }

static void merge_floats(const Folding *folding, const char *other) {
    print(folding->body->out, "%s_merge(turn->state_arena, (void *)&%s, (const void *)&%s);",
          has_moments(folding) ? "moments" : "exact_sum", folding->place, other);
}

static const char *float_result(const Folding *folding) {
    Module *module = folding->module;
    if (has_moments(folding))
        return C(module, "moments_squared_deviations(turn->context.arena, (void *)&%s, %s)", folding->place,
                 folding->count);
    const char *sum = C(module, "exact_sum_round(&%s)", folding->place);
    return folding->fold->kind == FOLD_AVERAGE ? C(module, "%s / (double)%s", sum, folding->count) : sum;
}

static const Method method_exact_sum = {declare_floats, NULL, add_float, remove_float, merge_floats, float_result};

const Method *method_for_sum(const Fold *fold) {
    const Type *type = fold->argument->type;
    if (type->kind == TYPE_FLOAT) return &method_exact_sum;
    return type->kind == TYPE_DECIMAL ? &method_decimal_sum : &method_integer_sum;
}
