// SQL's aggregates, each as some of River's folds and an expression of their results.
#include "frontend/sql/relation.h"

#include "frontend/common/scaffold.h"
#include "il/operations.h"
#include "il/snippet.h"
#include "runtime/number_text.h"

#include <string.h>

extern const char embedded_sql_aggregates[];

typedef struct Call {
    Scalars *scalars;
    Builder *builder;
    Aggregate *into;
    const Node *node;
    int variant;
    const Expression *value;  // The first argument, known not to be NULL unless the aggregate keeps those.
    const Expression *filter; // Which rows count; NULL if all do and there is at least one.
} Call;

const Expression *add_fold(Builder *builder, Aggregate *into, Fold fold) {
    fold.result = build_declare_local(builder, fold_name(fold.kind), fold_result_type(builder->program->types, &fold));
    fold.span = builder->span;
    VECTOR_PUSH(builder->program->arena, &into->folds, fold);
    return build_local(builder, fold.result);
}

// NULLs come last unless the query says otherwise, as in DuckDB. In River they are least.
bool add_sort_keys(Scalars *scalars, SortKeyList *keys, Ordering ordering) {
    Builder *builder = &scalars->builder;
    const Expression *value = scalar_value(scalars, ordering.value);
    if (!value) return false;
    if (value->type->kind == TYPE_OPTIONAL && (ordering.nulls == NULLS_FIRST) == ordering.descending)
        VECTOR_PUSH(builder->program->arena, keys,
                    (SortKey){build_unary(builder, EXPRESSION_PRESENT, value), !ordering.descending});
    VECTOR_PUSH(builder->program->arena, keys, (SortKey){value, ordering.descending});
    return true;
}

static const Expression *refuse(const Call *call, const char *what) {
    diagnose_error(call->scalars->diagnostics, call->node->span, "%s takes %s", call->node->text, what);
    return NULL;
}

static const Expression *refuse_type(const Call *call, const char *what) {
    Arena *arena = call->builder->program->arena;
    return refuse(call,
                  arena_format(arena, "%s, but this is %s", what, scalar_type_spelling(arena, call->value->type)));
}

static void require(Call *call, const Expression *condition) {
    call->filter = call->filter ? build_binary(call->builder, EXPRESSION_AND, call->filter, condition) : condition;
}

static const Expression *skipping_nulls(Call *call, const Expression *value) {
    if (value->type->kind != TYPE_OPTIONAL) return value;
    require(call, build_unary(call->builder, EXPRESSION_PRESENT, value));
    return build_unary(call->builder, EXPRESSION_UNWRAP, value);
}

static const Expression *fold_of(const Call *call, FoldKind kind, const Expression *argument) {
    return add_fold(call->builder, call->into,
                    (Fold){kind, argument, .filter = call->filter,
                           .distinct = call->node->distinct && argument && kind != FOLD_COUNT_DISTINCT});
}

static const Expression *collected(const Call *call, const Expression *argument, OrderingList order, bool reversed,
                                   int64_t limit) {
    Fold fold = {FOLD_COLLECT, argument, .filter = call->filter, .distinct = call->node->distinct, .limit = limit};
    FOR_EACH(ordering, order)
        if (!add_sort_keys(call->scalars, &fold.order, *ordering)) return NULL;
    FOR_EACH(key, fold.order) key->descending ^= reversed;
    return add_fold(call->builder, call->into, fold);
}

static const Expression *library_call(const Call *call, const char *name, const Type *item,
                                      const Expression *const *arguments, uint32_t count) {
    if (!arguments[0]) return NULL;
    const Function *function =
        snippet_function(call->builder, embedded_sql_aggregates, name, HOLES({"Item", .type = item}));
    return build_call(call->builder, function, arguments, count);
}

// An optional of an optional as one.
static const Expression *flattened(const Call *call, const Expression *value) {
    if (!value || value->type->kind != TYPE_OPTIONAL || value->type->element->kind != TYPE_OPTIONAL) return value;
    return library_call(call, "flattened", value->type->element->element, &value, 1);
}

static const Expression *as_double(const Call *call) {
    return type_is_number(call->value->type) ? build_convert(call->builder, call->value, &type_f64)
                                             : refuse_type(call, "a number");
}

static const Expression *count_of(const Call *call, const Expression *value) {
    return call->node->distinct ? fold_of(call, FOLD_COUNT_DISTINCT, value) : fold_of(call, FOLD_COUNT, NULL);
}

static const Expression *lower_count(Call *call) {
    return call->node->distinct && !call->value ? refuse(call, "a value after DISTINCT") : count_of(call, call->value);
}

static const Expression *lower_count_if(Call *call) {
    if (call->value->type != &type_bool) return refuse_type(call, "a BOOLEAN");
    require(call, call->value);
    return count_of(call, call->value);
}

static const Expression *lower_total(Call *call) {
    const Expression *value = call->value;
    if (value->type == &type_bool || (type_is_integer(value->type) && value->type != &type_u64))
        value = build_convert(call->builder, value, &type_i64);
    return type_is_number(value->type) ? fold_of(call, (FoldKind)call->variant, value) : refuse_type(call, "a number");
}

static const Expression *lower_extreme(Call *call) { return fold_of(call, (FoldKind)call->variant, call->value); }

static const Expression *lower_logic(Call *call) {
    return call->value->type == &type_bool ? lower_extreme(call) : refuse_type(call, "a BOOLEAN");
}

enum { OF_SAMPLE = 1, ROOTED = 2 };

static const Expression *lower_spread(Call *call) {
    const Expression *value = as_double(call);
    if (!value) return NULL;
    Builder *builder = call->builder;
    const Expression *squares = fold_of(call, FOLD_SQUARED_DEVIATIONS, value);
    const Expression *arguments[] = {call->filter ? squares : build_unary(builder, EXPRESSION_SOME, squares),
                                     build_binary(builder, EXPRESSION_SUBTRACT, count_of(call, value),
                                                  build_i64(builder, call->variant & OF_SAMPLE))};
    return library_call(call, call->variant & ROOTED ? "deviation" : "variance", &type_f64, arguments, 2);
}

static const Expression *only_item(const Call *call, const Expression *list) {
    return list ? flattened(call, library_call(call, "first_item", list->type->element, &list, 1)) : NULL;
}

static const Expression *lower_end(Call *call) {
    if (call->node->order.count)
        return only_item(call, collected(call, call->value, call->node->order, call->variant == FOLD_LAST, 1));
    return flattened(call, lower_extreme(call));
}

// ARG_MIN(value, by) skips a row where either is NULL.
static const Expression *lower_argument(Call *call) {
    Ordering by = {.value = call->node->children.items[1], .descending = call->variant == FOLD_MAXIMUM};
    const Expression *key = scalar_value(call->scalars, by.value);
    if (!key) return NULL;
    skipping_nulls(call, key);
    return only_item(call, collected(call, call->value, (OrderingList){&by, 1, 1}, false, 1));
}

static const Expression *lower_list(Call *call) {
    const Expression *list = collected(call, call->value, call->node->order, false, 0);
    return library_call(call, "unless_empty", call->value->type, &list, 1);
}

static const Expression *lower_joined(Call *call) {
    const Node *separator =
        call->node->children.count > 1 ? call->node->children.items[1] : &(Node){.kind = NODE_STRING, .text = ","};
    if (separator->kind != NODE_STRING) return refuse(call, "a constant text as its separator");
    const Expression *text = scalar_cast(call->scalars, call->value, &type_text);
    const Expression *arguments[] = {text ? collected(call, text, call->node->order, false, 0) : NULL,
                                     build_text(call->builder, text_of(separator->text))};
    return library_call(call, "joined", &type_text, arguments, 2);
}

enum { DISCRETE, CONTINUOUS, MEDIAN };

static bool read_fraction(const Call *call, const Node *written, double *fraction) {
    if (written->kind == NODE_NUMBER &&
        read_f64_fully(arena_text(call->builder->program->arena, text_of(written->text)), fraction) && *fraction <= 1)
        return true;
    return refuse(call, "a constant fraction from 0 to 1");
}

static const Expression *lower_quantile(Call *call) {
    const Node *written =
        call->variant == MEDIAN ? &(Node){.kind = NODE_NUMBER, .text = "0.5"} : call->node->children.items[1];
    double fraction = -1;
    if (!read_fraction(call, written, &fraction)) return NULL;
    bool between = call->variant == CONTINUOUS || (call->variant == MEDIAN && type_is_number(call->value->type));
    const Expression *value = between ? as_double(call) : call->value;
    if (!value) return NULL;
    Fold fold = {FOLD_COLLECT, value, .filter = call->filter, .distinct = call->node->distinct};
    VECTOR_PUSH(call->builder->program->arena, &fold.order,
                (SortKey){value, call->node->order.count && call->node->order.items[0].descending});
    const Expression *arguments[] = {add_fold(call->builder, call->into, fold),
                                     build_float(call->builder, &type_f64, fraction)};
    return library_call(call, between ? "interpolated" : "item_at", value->type, arguments, 2);
}

// The hashes or bars that an estimate keeps.
enum { ESTIMATE_SIZE = 4096 };

static const Expression *lower_approximate_count(Call *call) {
    const Expression *hash = build_unary(call->builder, EXPRESSION_HASH, call->value);
    Fold fold = {FOLD_COLLECT, hash, .filter = call->filter, .distinct = true, .limit = ESTIMATE_SIZE};
    VECTOR_PUSH(call->builder->program->arena, &fold.order, (SortKey){hash, false});
    const Expression *arguments[] = {add_fold(call->builder, call->into, fold),
                                     build_i64(call->builder, ESTIMATE_SIZE)};
    return library_call(call, "estimated_count", &type_u64, arguments, 2);
}

static const Expression *histogram_of(const Call *call, const Expression *value, int64_t limit) {
    if (call->node->distinct || call->node->order.count) return refuse(call, "no DISTINCT or ORDER BY");
    return add_fold(call->builder, call->into, (Fold){FOLD_HISTOGRAM, value, .filter = call->filter, .limit = limit});
}

static const Expression *lower_approximate_quantile(Call *call) {
    const Type *type = call->value->type;
    bool is_whole = type == &type_time || (type_is_integer(type) && type != &type_u64);
    if (!is_whole && !type_is_number(type)) return refuse_type(call, "a number or a TIMESTAMP");
    double fraction = -1;
    if (!read_fraction(call, call->node->children.items[1], &fraction)) return NULL;
    const Expression *value = build_convert(call->builder, call->value, is_whole ? &type_i64 : &type_f64);
    const Expression *arguments[] = {histogram_of(call, value, ESTIMATE_SIZE),
                                     build_float(call->builder, &type_f64, fraction)};
    if (!arguments[0]) return NULL;
    const Function *function =
        snippet_function(call->builder, embedded_sql_aggregates, "bar_at",
                         HOLES({"Item", .type = value->type}, {"Result", .type = is_whole ? type : &type_f64}));
    return build_call(call->builder, function, arguments, 2);
}

static const Expression *lower_most_frequent(Call *call) {
    const Node *written = call->node->children.items[1];
    int64_t count = 0;
    if (written->kind != NODE_NUMBER ||
        !read_i64_fully(arena_text(call->builder->program->arena, text_of(written->text)), &count) || count < 1)
        return refuse(call, "a constant whole number above zero as its count");
    if (!fold_type(call->builder->program->types, FOLD_HISTOGRAM, call->value->type))
        return refuse_type(call, "no array or ROW with a floating-point part");
    const Expression *arguments[] = {histogram_of(call, call->value, 0), build_i64(call->builder, count)};
    return library_call(call, "most_frequent", call->value->type, arguments, 2);
}

typedef struct AggregateFunction {
    const char *names; // Each followed by a space.
    uint32_t least, most;
    const Expression *(*lower)(Call *call);
    int variant;
    bool keeps_nulls;
} AggregateFunction;

static const AggregateFunction functions[] = {
    {"count ", 0, 1, .lower = lower_count},
    {"count_if countif ", 1, 1, .lower = lower_count_if},
    {"sum ", 1, 1, lower_total, .variant = FOLD_SUM},
    {"avg mean ", 1, 1, lower_total, .variant = FOLD_AVERAGE},
    {"min ", 1, 1, lower_extreme, .variant = FOLD_MINIMUM},
    {"max ", 1, 1, lower_extreme, .variant = FOLD_MAXIMUM},
    {"bool_and every ", 1, 1, lower_logic, .variant = FOLD_MINIMUM},
    {"bool_or ", 1, 1, lower_logic, .variant = FOLD_MAXIMUM},
    {"var_pop ", 1, 1, .lower = lower_spread},
    {"var_samp variance ", 1, 1, lower_spread, .variant = OF_SAMPLE},
    {"stddev_pop ", 1, 1, lower_spread, .variant = ROOTED},
    {"stddev_samp stddev ", 1, 1, lower_spread, .variant = OF_SAMPLE | ROOTED},
    {"first first_value arbitrary ", 1, 1, lower_end, FOLD_FIRST, .keeps_nulls = true},
    {"last last_value ", 1, 1, lower_end, FOLD_LAST, .keeps_nulls = true},
    {"any_value ", 1, 1, lower_end, .variant = FOLD_FIRST},
    {"arg_min argmin min_by ", 2, 2, lower_argument, .variant = FOLD_MINIMUM},
    {"arg_max argmax max_by ", 2, 2, lower_argument, .variant = FOLD_MAXIMUM},
    {"list array_agg ", 1, 1, lower_list, .keeps_nulls = true},
    {"string_agg listagg group_concat ", 1, 2, .lower = lower_joined},
    {"median ", 1, 1, lower_quantile, .variant = MEDIAN},
    {"quantile_cont percentile_cont ", 2, 2, lower_quantile, .variant = CONTINUOUS},
    {"quantile_disc percentile_disc quantile ", 2, 2, lower_quantile, .variant = DISCRETE},
    {"approx_count_distinct ", 1, 1, .lower = lower_approximate_count},
    {"approx_quantile ", 2, 2, .lower = lower_approximate_quantile},
    {"approx_top_k ", 2, 2, .lower = lower_most_frequent},
};

const char *const sql_relational_functions[] = {"count",
                                                "count_if",
                                                "sum",
                                                "avg",
                                                "min",
                                                "max",
                                                "bool_and",
                                                "bool_or",
                                                "variance",
                                                "stddev",
                                                "first",
                                                "last",
                                                "any_value",
                                                "arg_min",
                                                "arg_max",
                                                "array_agg",
                                                "string_agg",
                                                "median",
                                                "quantile_cont",
                                                "quantile_disc",
                                                "row_number",
                                                "rank",
                                                "dense_rank",
                                                "lag",
                                                "lead",
                                                "ntile",
                                                "percent_rank",
                                                "cume_dist",
                                                "unnest",
                                                "approx_count_distinct",
                                                "approx_quantile",
                                                "approx_top_k",
                                                NULL};

static const AggregateFunction *find_aggregate(const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        for (const char *known = functions[i].names; *known; known = strchr(known, ' ') + 1)
            if (strcspn(known, " ") == length && memcmp(known, name, length) == 0) return &functions[i];
    return NULL;
}

bool is_aggregate(const char *function) { return find_aggregate(function) != NULL; }

const Expression *aggregate_call(Scalars *scalars, Aggregate *into, const Node *node, bool may_be_empty) {
    const AggregateFunction *function = find_aggregate(node->text);
    Call call = {scalars, &scalars->builder, into, node, .variant = function->variant};
    if (node->children.count < function->least || node->children.count > function->most)
        return refuse(&call, function->least == 2  ? "two arguments"
                             : function->most == 2 ? "one or two arguments"
                                                   : "one argument");
    if (node->filter) call.filter = scalar_condition(scalars, node->filter);
    if (node->children.count && !(call.value = scalar_value(scalars, node->children.items[0]))) return NULL;
    call.builder->span = node->span;
    if (call.value && !function->keeps_nulls) call.value = skipping_nulls(&call, call.value);
    if (may_be_empty && !call.filter) call.filter = build_bool(call.builder, true);
    return function->lower(&call);
}
