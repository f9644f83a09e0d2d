// Each kind of table as aggregates over `window all`, whose folds merge in any grouping to the same result. The last
// yields {index, entries}, and each entry is printed as a line.
#include "frontend/sawzall/lowering.h"

#include <string.h>

extern const char embedded_sawzall_tables[];

enum { TOP_SIZE_MAX = 1000, QUANTILE_BARS_MIN = 4096, BARS_FOR_EACH_QUANTILE = 16 };

enum { NUMBERS = 1 << SZL_INT | 1 << SZL_UINT | 1 << SZL_FLOAT, BASIC = (1 << (SZL_UINT + 1)) - 1 };

// Whether it is one of these kinds, or made of them through the tuples and maps that `kinds` allows.
static bool is_made_of(const SzlType *type, uint32_t kinds) {
    bool made = kinds >> type->kind & 1;
    for (uint32_t i = 0; made && type->kind == SZL_TUPLE && i < type->parts.count; i++)
        made = is_made_of(szl_part(type, i), kinds);
    return made && (type->kind != SZL_MAP || is_made_of(type->element.type, kinds));
}

static const char *kind_obstacle(const SzlType *table) {
    const SzlType *value = szl_value_type(table), *weight = table->table.weight ? table->table.weight : value;
    const Term *size = table->table.size ? szl_constant(table->table.size) : NULL;
    TableKind kind = table->table.kind;
    if ((kind == TABLE_TEXT || kind == TABLE_RECORD_IO || kind == TABLE_COUNTER) && table->parts.count)
        return "cannot have indices";
    if (kind == TABLE_TOP && size && size->integer > TOP_SIZE_MAX) return "cannot report more than 1000 values";
    switch (kind) {
    case TABLE_SUM:
        return is_made_of(value, NUMBERS | 1 << SZL_TIME | 1 << SZL_TUPLE | 1 << SZL_MAP)
                   ? NULL
                   : "cannot add values of its type";
    case TABLE_MAXIMUM:
    case TABLE_MINIMUM:
        return is_made_of(weight, BASIC | 1 << SZL_TUPLE) ? NULL : "cannot put weights of its type in order";
    case TABLE_TOP:
    case TABLE_DISTINCT_SAMPLE:
    case TABLE_INVERSE_HISTOGRAM:
        return is_made_of(weight, NUMBERS | 1 << SZL_TUPLE) ? NULL
                                                            : "needs weights that are numbers, or tuples of them";
    case TABLE_QUANTILE:
        return is_made_of(value, BASIC | 1 << SZL_TUPLE) ? NULL : "cannot put values of its type in order";
    case TABLE_WEIGHTED_SAMPLE: return is_made_of(weight, NUMBERS) ? NULL : "needs weights that are numbers";
    case TABLE_BOOTSTRAP_SUM:
        return is_made_of(value, NUMBERS | 1 << SZL_TUPLE) && weight->kind == SZL_FINGERPRINT
                   ? NULL
                   : "needs numbers as values and fingerprints as weights";
    case TABLE_TEXT: return is_made_of(value, 1 << SZL_STRING | 1 << SZL_BYTES) ? NULL : "holds only strings or bytes";
    case TABLE_RECORD_IO: return szl_is_basic(value) ? NULL : "holds only basic types";
    case TABLE_COUNTER: return value->kind == SZL_INT ? NULL : "holds only ints";
    default: return NULL;
    }
}

const char *szl_table_obstacle(const SzlType *table, bool aggregates) {
    if (szl_type_recurs(table) || (table->table.weight && szl_type_recurs(table->table.weight)))
        return "cannot hold a recursive type";
    return aggregates ? kind_obstacle(table) : NULL;
}

// An aggregate that is being written.
typedef struct Folding {
    Lowering *lowering;
    const SzlTable *table;
    Aggregate *aggregate;
    uint32_t queue;
    const Expression *row, *index; // The second is for the yield.
} Folding;

static const Expression *add_fold(const Folding *folding, Fold fold) {
    Builder *builder = &folding->lowering->builder;
    fold.span = builder->span;
    fold.result = build_declare_local(builder, "folded", fold_result_type(builder->program->types, &fold));
    VECTOR_PUSH(builder->program->arena, &folding->aggregate->folds, fold);
    return build_local(builder, fold.result);
}

// A record of what `add` gives for each field.
static const Expression *add_fields(const Folding *folding, const Expression *record,
                                    const Expression *(*add)(const Folding *folding, const Expression *field)) {
    Builder *builder = &folding->lowering->builder;
    const Expression **fields = ARENA_ARRAY(builder->program->arena, const Expression *, record->type->count);
    for (uint32_t i = 0; i < record->type->count; i++) fields[i] = add(folding, build_field(builder, record, i));
    return build_compose(builder, record->type, fields, record->type->count);
}

// Gives the key as the yield sees it.
static const Expression *add_key(const Folding *folding, const Expression *key) {
    if (key->type->kind == TYPE_RECORD) return add_fields(folding, key, add_key);
    VECTOR_PUSH(folding->lowering->arena, &folding->aggregate->keys, key);
    return add_fold(folding, (Fold){.kind = FOLD_FIRST, .argument = key});
}

// It groups by index. `path` is River from a row of the queue, as a, to the record that has that.
static Folding open_folding(Lowering *lowering, const SzlTable *table, uint32_t queue, const char *path) {
    Builder *builder = &lowering->builder;
    Folding folding = {lowering, table, ARENA_NEW(lowering->arena, Aggregate), .queue = queue};
    folding.aggregate->window.size.kind = POLICY_ALL;
    builder->scope = &folding.aggregate->scope;
    folding.row =
        build_local(builder, build_declare_local(builder, "row", lowering->program->queues.items[queue].type));
    folding.index = add_key(&folding, CODE(lowering, "a.index", CODE(lowering, path, folding.row)));
    return folding;
}

static const Expression *of_row(const Folding *folding, const char *code) {
    return CODE(folding->lowering, code, folding->row);
}

static uint32_t close_folding(const Folding *folding, const Expression *yield) {
    Program *program = folding->lowering->program;
    const SzlVariable *variable = folding->table->variable;
    Operator node = {
        .kind = OPERATOR_AGGREGATE, .span = folding->lowering->builder.span, .aggregate = folding->aggregate};
    folding->aggregate->yield = yield;
    VECTOR_PUSH(program->arena, &node.inputs, folding->queue);
    VECTOR_PUSH(program->arena, &node.outputs,
                program_add_queue(program, arena_format(program->arena, "%s_table", variable->name), yield->type));
    VECTOR_PUSH(program->arena, &program->operators, node);
    return node.outputs.items[0];
}

static uint32_t yield_entries(const Folding *folding, const Expression *entries) {
    return close_folding(folding, RECORD(folding->lowering, "index entries", folding->index, entries));
}

// The first `size` values, by the key if there is one.
static const Expression *add_best(const Folding *folding, Fold fold, SortKey key, int64_t size) {
    fold.kind = FOLD_COLLECT;
    fold.limit = size ? size : 1;
    if (key.value) VECTOR_PUSH(folding->lowering->arena, &fold.order, key);
    const Expression *best = add_fold(folding, fold);
    return size ? best : build_zero(&folding->lowering->builder, best->type);
}

// Of a number, or a record of them at any depth.
static const Expression *add_sums(const Folding *folding, const Expression *value) {
    if (value->type->kind == TYPE_RECORD) return add_fields(folding, value, add_sums);
    return add_fold(folding,
                    (Fold){.kind = value->type == &type_f64 ? FOLD_SUM : FOLD_WRAPPING_SUM, .argument = value});
}

// A value that holds maps is summed as cells. A cell has the value's shape with each map replaced by one of its
// entries, and a path of the same shape says which entries those are. The numbers outside the last entry are zero.
static const Type *cell_type(Types *types, const Type *type, bool is_path) {
    if (type->kind == TYPE_MAP) {
        const Type *inner = cell_type(types, type->element, is_path);
        Field step[] = {{.name = "taken", .type = &type_bool},
                        {.name = "key", .type = type->key},
                        {.name = "inner", .type = inner}};
        return is_path ? type_record(types, step, COUNT_OF(step)) : inner;
    }
    if (type->kind != TYPE_RECORD) return is_path ? &type_bool : type;
    Field *fields = arena_copy(types->arena, type->fields, type->count * sizeof *fields);
    for (uint32_t i = 0; i < type->count; i++) fields[i].type = cell_type(types, fields[i].type, is_path);
    return type_record(types, fields, type->count);
}

// Matching places in a value, a path and a cell.
typedef struct Places {
    const Expression *value, *path, *cell;
} Places;

static Places field_places(Builder *builder, Places places, uint32_t index) {
    return (Places){build_field(builder, places.value, index), build_field(builder, places.path, index),
                    build_field(builder, places.cell, index)};
}

static void copy_numbers(Builder *builder, Places places) {
    const Type *type = places.value->type;
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        copy_numbers(builder, field_places(builder, places, i));
    if (type_is_scalar(type)) build_assign(builder, places.cell, places.value);
}

static void emit_cells(Lowering *lowering, Places places, const Expression *row);

static void enter_maps(Lowering *lowering, Places places, const Expression *row) {
    Builder *builder = &lowering->builder;
    const Type *type = places.value->type;
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        enter_maps(lowering, field_places(builder, places, i), row);
    if (type->kind != TYPE_MAP) return;
    const Nest *loop = nest_open_for(builder, CODE(lowering, "keys(a)", places.value));
    STEPS(lowering, "a.taken = true; a.key = b;", places.path, loop->item);
    emit_cells(
        lowering,
        (Places){CODE(lowering, "a[b]", places.value, loop->item), CODE(lowering, "a.inner", places.path), places.cell},
        row);
    nest_close(builder, loop);
    build_assign(builder, places.path, build_zero(builder, places.path->type));
}

// `row` holds the whole path and cell.
static void emit_cells(Lowering *lowering, Places places, const Expression *row) {
    Builder *builder = &lowering->builder;
    copy_numbers(builder, places);
    build_emit(builder, 0, row);
    build_assign(builder, places.cell, build_zero(builder, places.cell->type));
    enter_maps(lowering, places, row);
}

static void add_cell(Lowering *lowering, Places places) {
    Builder *builder = &lowering->builder;
    const Type *type = places.value->type;
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        add_cell(lowering, field_places(builder, places, i));
    if (type_is_scalar(type))
        STEPS(lowering, type == &type_f64 ? "a = a + b;" : "a = a +% b;", places.value, places.cell);
    if (type->kind != TYPE_MAP) return;
    const Nest *taken = nest_open_if(builder, CODE(lowering, "a.taken", places.path));
    STEPS(lowering, "if !contains(a, b.key) { a[b.key] = c; }", places.value, places.path,
          build_zero(builder, type->element));
    add_cell(lowering, (Places){CODE(lowering, "a[b.key]", places.value, places.path),
                                CODE(lowering, "a.inner", places.path), places.cell});
    nest_close(builder, taken);
}

static uint32_t sum_maps(Lowering *lowering, const SzlTable *table, uint32_t queue) {
    Builder *builder = &lowering->builder;
    Handler cutter = szl_open_operator(lowering, "Cells", queue);
    const Expression *value = CODE(lowering, "a.value", cutter.row);
    const Expression *path = build_zero(builder, cell_type(builder->program->types, value->type, true));
    const Expression *cell = build_zero(builder, cell_type(builder->program->types, value->type, false));
    const Expression *row =
        szl_hold(lowering, CODE(lowering, "{index: a.index, path: b, cell: c}", cutter.row, path, cell));
    szl_add_port(lowering, &cutter, "cells", row->type);
    emit_cells(lowering, (Places){value, CODE(lowering, "a.path", row), CODE(lowering, "a.cell", row)}, row);

    Folding sums = open_folding(lowering, table, szl_close_operator(lowering, &cutter), "a");
    path = add_key(&sums, of_row(&sums, "a.path"));
    cell = add_sums(&sums, of_row(&sums, "a.cell"));
    Folding all = open_folding(lowering, table,
                               close_folding(&sums, RECORD(lowering, "index path cell", sums.index, path, cell)), "a");
    const Expression *cells = add_fold(&all, (Fold){.kind = FOLD_COLLECT, .argument = all.row});

    Routine joiner = routine_open(builder, "join_cells", &cells, 1);
    const Expression *total = build_let_statement(builder, "total", build_zero(builder, value->type));
    const Nest *loop = nest_open_for(builder, joiner.parameters[0]);
    add_cell(lowering, (Places){total, CODE(lowering, "a.path", loop->item), CODE(lowering, "a.cell", loop->item)});
    nest_close(builder, loop);
    return yield_entries(&all, routine_close(builder, &joiner, CODE(lowering, "[a]", total)));
}

// Each distinct value with the sum of its weights, as rows like the table's own.
static uint32_t sum_weights(Lowering *lowering, const SzlTable *table, uint32_t queue) {
    Folding sums = open_folding(lowering, table, queue, "a");
    const Expression *value = add_key(&sums, of_row(&sums, "a.value")),
                     *heft = add_sums(&sums, of_row(&sums, "a.heft"));
    return close_folding(&sums, RECORD(lowering, "index value heft", sums.index, value, heft));
}

static const Expression *call_library(Lowering *lowering, const char *name, const Hole *holes,
                                      const Expression *const *arguments) {
    const Function *function = snippet_function(&lowering->builder, embedded_sawzall_tables, name, holes);
    return build_call(&lowering->builder, function, arguments, function->parameter_count);
}

static const Expression *add_quantiles(const Folding *folding, const SzlType *type, int64_t size) {
    Lowering *lowering = folding->lowering;
    const Expression *value = of_row(folding, type->kind == SZL_TIME ? "a.value as% i64" : "a.value"), *bars = NULL;
    if (type->kind == SZL_TUPLE && szl_type_holds(type, SZL_FLOAT)) {
        const Expression *ordered =
            CODE(lowering, "sorted(a)", add_fold(folding, (Fold){.kind = FOLD_COLLECT, .argument = value}));
        bars = call_library(lowering, "bars_of", HOLES({"Value", .type = value->type}), &ordered);
    } else {
        int64_t limit =
            size * BARS_FOR_EACH_QUANTILE > QUANTILE_BARS_MIN ? size * BARS_FOR_EACH_QUANTILE : QUANTILE_BARS_MIN;
        bool merges = (value->type == &type_i64 || value->type == &type_f64) && limit <= INT32_MAX;
        bars = add_fold(folding, (Fold){.kind = FOLD_HISTOGRAM, .argument = value, .limit = merges ? limit : 0});
    }
    const Expression *total = add_fold(folding, (Fold){.kind = FOLD_COUNT});
    const Expression *greatest = add_fold(folding, (Fold){.kind = FOLD_MAXIMUM, .argument = value});
    return call_library(lowering, "quantiles", HOLES({"Value", .type = value->type}, {"Bars", .type = bars->type}),
                        (const Expression *[]){bars, total, greatest, build_i64(&lowering->builder, size)});
}

static const Expression *add_distinct_count(const Folding *folding, int64_t size) {
    Lowering *lowering = folding->lowering;
    const Expression *hash = of_row(folding, "hash(a.value)");
    int64_t kept = size > 1 ? size : 2;
    const Expression *least =
        add_best(folding, (Fold){.argument = hash, .distinct = true}, (SortKey){.value = hash}, kept);
    return call_library(lowering, "distinct_count", NULL,
                        (const Expression *[]){least, build_i64(&lowering->builder, kept)});
}

// The draws are hashes of the emits' numbers, so every run takes the same sample. With weights, the smallest of
// -log(draw) / weight win, which picks each next value with a chance in proportion to its weight.
static uint32_t sample(Lowering *lowering, const SzlTable *table, uint32_t queue, int64_t size) {
    Folding folding = open_folding(lowering, table, szl_number_rows(lowering, queue), "a.row");
    if (table->variable->type->table.kind == TABLE_SAMPLE)
        return yield_entries(&folding, add_best(&folding, (Fold){.argument = of_row(&folding, "a.row.value")},
                                                (SortKey){.value = of_row(&folding, "hash(a.number + 1)")}, size));
    const Expression *heft = build_convert(&lowering->builder, of_row(&folding, "a.row.heft"), &type_f64);
    const Expression *tag =
        CODE(lowering, "-log(((hash(a.number + 1) >> 11) + 1u64) as f64 / 9007199254740992.0) / b", folding.row, heft);
    Fold fold = {.argument = CODE(lowering, "{value: a.row.value, tag: b}", folding.row, tag),
                 .filter = CODE(lowering, "a > 0.0", heft)};
    return yield_entries(&folding, add_best(&folding, fold, (SortKey){.value = tag}, size));
}

static uint32_t aggregate(Lowering *lowering, const SzlTable *table, uint32_t queue, int64_t size) {
    const SzlType *type = szl_value_type(table->variable->type);
    TableKind kind = table->variable->type->table.kind;
    if (kind == TABLE_SAMPLE || kind == TABLE_WEIGHTED_SAMPLE) return sample(lowering, table, queue, size);
    if (kind == TABLE_SUM && szl_type_holds(type, SZL_MAP)) return sum_maps(lowering, table, queue);
    if (kind == TABLE_TOP || kind == TABLE_DISTINCT_SAMPLE) queue = sum_weights(lowering, table, queue);
    Folding folding = open_folding(lowering, table, queue, "a");
    const Expression *value = of_row(&folding, "a.value");
    if (szl_table_forms[kind].weighted) {
        const Expression *heft = of_row(&folding, "a.heft");
        const Expression *entry = kind == TABLE_TOP ? RECORD(lowering, "value heft error", value, heft,
                                                             build_zero(&lowering->builder, heft->type))
                                                    : RECORD(lowering, "value heft", value, heft);
        SortKey key = {kind == TABLE_DISTINCT_SAMPLE ? CODE(lowering, "hash(a)", value) : heft,
                       kind == TABLE_TOP || kind == TABLE_MAXIMUM};
        return yield_entries(&folding, add_best(&folding, (Fold){.argument = entry}, key, size));
    }
    if (kind == TABLE_QUANTILE) return yield_entries(&folding, add_quantiles(&folding, type, size));
    if (kind == TABLE_UNIQUE) return yield_entries(&folding, CODE(lowering, "[a]", add_distinct_count(&folding, size)));
    if (kind != TABLE_SET) return yield_entries(&folding, CODE(lowering, "[a]", add_sums(&folding, value)));
    const Expression *members = add_best(&folding, (Fold){.argument = value, .distinct = true}, (SortKey){0}, size + 1);
    return yield_entries(
        &folding, CODE(lowering, "slice(a, 0, length(a) > b ? 0 : b)", members, build_i64(&lowering->builder, size)));
}

static const SzlType *entry_type(Lowering *lowering, const SzlType *table) {
    TableKind kind = table->table.kind;
    if (!table->table.weight) return kind == TABLE_UNIQUE ? szl_plain_type(SZL_INT) : szl_value_type(table);
    SzlType *tuple = ARENA_NEW(lowering->arena, SzlType);
    tuple->kind = SZL_TUPLE;
    VECTOR_PUSH(lowering->arena, &tuple->parts, (Part){.type = szl_value_type(table)});
    for (int i = 0; i < (kind == TABLE_TOP ? 2 : 1); i++)
        VECTOR_PUSH(lowering->arena, &tuple->parts,
                    (Part){.type = kind == TABLE_WEIGHTED_SAMPLE ? szl_plain_type(SZL_FLOAT) : table->table.weight});
    return tuple;
}

uint32_t szl_lower_table(Lowering *lowering, const SzlTable *table, uint32_t queue) {
    Builder *builder = &lowering->builder;
    const SzlVariable *variable = table->variable;
    const TableClauses *clauses = &variable->type->table;
    const Term *size = clauses->size ? szl_constant(clauses->size) : NULL;
    builder->span = variable->span;
    if (clauses->kind == TABLE_INVERSE_HISTOGRAM || clauses->kind == TABLE_BOOTSTRAP_SUM) {
        diagnose_error(lowering->diagnostics, variable->span, "aggregating %s tables is not supported",
                       szl_table_forms[clauses->kind].name);
        return queue;
    }
    if (clauses->size && !size) {
        diagnose_error(lowering->diagnostics, clauses->size->span,
                       "a size that needs a call, the clock or a random number is not supported");
        return queue;
    }
    Handler printer =
        szl_open_operator(lowering, "Print", aggregate(lowering, table, queue, size ? (int64_t)size->integer : 0));
    uint32_t port = szl_add_port(lowering, &printer, arena_format(lowering->arena, "%s_lines", variable->name),
                                 szl_text_row(lowering));
    const Nest *loop = nest_open_for(builder, CODE(lowering, "a.entries", printer.row));
    const Expression *line = szl_result_line(lowering, table, CODE(lowering, "a.index", printer.row),
                                             entry_type(lowering, variable->type), loop->item);
    build_emit(builder, port, RECORD(lowering, "line", line));
    nest_close(builder, loop);
    return szl_close_operator(lowering, &printer);
}
