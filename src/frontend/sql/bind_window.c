// Windows in FROM: TUMBLE, HOP and SESSION, and CQL's in square brackets.
#include "frontend/sql/bind.h"

#include "runtime/time_text.h"

// So that bounds can be added to any real time.
#define LENGTH_MAX (INT64_MAX / 8)

static bool bind_length(Binder *binder, const Node *node, const Type *time_type, int64_t *length) {
    if (node_duration(node, time_type, length) && *length > 0 && *length <= LENGTH_MAX) return true;
    Interval interval = {0};
    if (scalar_interval(node, &interval) && interval.months) {
        fault(binder, node->span, "windows of months or years are not supported");
        diagnose_hint(binder->diagnostics, "group by DATE_TRUNC('month', ...) instead");
    } else if (time_type != &type_time && interval.microseconds % MICROSECONDS_PER_SECOND) {
        fault(binder, node->span, "this time column counts whole seconds");
    } else {
        fault(binder, node->span, "expected a positive length of time, such as INTERVAL '10' SECOND");
    }
    return false;
}

static bool bind_keys(Binder *binder, Table *table, NodeList partition, ColumnList *keys) {
    FOR_EACH(key, partition) {
        const Node *resolved = resolve_plain(binder, &(Names){.columns = table->names}, *key, "PARTITION BY");
        const Column *column = compute(binder, &table->relation, resolved, "key", NULL);
        if (!column) return false;
        columns_add(binder->arena, keys, column);
    }
    return true;
}

static void require_time(Binder *binder, const Column *time) {
    if (time->input) columns_add(binder->arena, &time->input->required, time->original);
}

static const Column *bind_time(Binder *binder, Table *table, const Node *node) {
    const Node *resolved = resolve_plain(binder, &(Names){.columns = table->names}, node, "a window's time");
    const Type *type = check_value(binder, resolved);
    if (!type) return NULL;
    Types *types = binder->scalars.builder.program->types;
    bool is_date = without_null(type)->kind == TYPE_RECORD && scalar_common_type(types, without_null(type), &type_time);
    if (!is_date && without_null(type) != &type_time && !type_is_integer(without_null(type))) {
        fault(binder, node->span, "a window's time must be a TIMESTAMP or a BIGINT of seconds, but this is %s",
              scalar_type_spelling(binder->arena, type));
        return NULL;
    }
    if (resolved->column) require_time(binder, resolved->column);
    return compute(binder, &table->relation, resolved, "time", is_date ? with_null(types, &type_time) : NULL);
}

static void add_bound(Binder *binder, Table *table, const char *name) {
    Relation *windowing = table->relation;
    Column *column = column_create(binder->arena, name, windowing->time_type);
    column->windowing = windowing;
    column->is_end = windowing->columns.count > 0;
    VECTOR_PUSH(binder->arena, &windowing->columns, column);
    FOR_EACH(visible, table->names)
        if (same_name(visible->name, name)) *visible = (Visible){.name = "", .column = visible->column, true, true};
    VECTOR_PUSH(binder->arena, &table->names, (Visible){.table = table->names.items[0].table, name, column});
}

Table bind_windowing(Binder *binder, const From *from, const Names *outer) {
    static const char *const usages[] = {"TUMBLE(stream, time, size)", "HOP(stream, time, slide, size)",
                                         "SESSION(stream [PARTITION BY key], time, gap)"};
    const Node *const *arguments = from->arguments.items;
    if (from->kind != FROM_SESSION && from->arguments.count == 3 + (from->kind == FROM_HOP))
        return fault(binder, arguments[from->arguments.count - 1]->span, "an offset for windows is not supported");
    if (from->arguments.count != 2 + (from->kind == FROM_HOP) || (from->partition.count && from->kind != FROM_SESSION))
        return fault(binder, from->span, "expected %s", usages[from->kind - FROM_TUMBLE]);
    binder->time_name = arguments[0]->text;
    Table table = bind_from(binder, from->left, outer);
    binder->time_name = NULL;
    Relation windowing = {RELATION_WINDOWING, from->span, "windowed", .windows = from->kind};
    windowing.time = table.relation ? bind_time(binder, &table, arguments[0]) : NULL;
    if (!windowing.time) return (Table){0};
    windowing.time_type = without_null(windowing.time->type) == &type_time ? &type_time : &type_i64;
    if (!bind_length(binder, arguments[1], windowing.time_type, &windowing.step) ||
        !bind_length(binder, arguments[from->arguments.count - 1], windowing.time_type, &windowing.size) ||
        !bind_keys(binder, &table, from->partition, &windowing.keys))
        return (Table){0};
    const int64_t day = (int64_t)86400 * MICROSECONDS_PER_SECOND;
    windowing.local = binder->scalars.timezone && windowing.time_type == &type_time && from->kind != FROM_SESSION &&
                      windowing.step % day == 0 && windowing.size % day == 0;
    windowing.left = table.relation;
    table.relation = add_relation(binder, windowing);
    add_bound(binder, &table, "window_start");
    add_bound(binder, &table, "window_end");
    return table;
}

// With no watermark, the first TIMESTAMP orders the stream.
static bool choose_time(Binder *binder, Table table, const CqlWindow *window, Relation *relation) {
    relation->time_type = table.relation->time_type;
    if (table.relation->is_timed || (window->kind != CQL_NOW && window->kind != CQL_RANGE)) return true;
    FOR_EACH(visible, table.names)
        if (!relation->time && without_null(visible->column->type) == &type_time) relation->time = visible->column;
    if (relation->time) {
        require_time(binder, relation->time);
        relation->time_type = &type_time;
    } else if (window->kind == CQL_RANGE) {
        fault(binder, window->span, "RANGE needs a stream with a time");
        diagnose_hint(binder->diagnostics, "declare WATERMARK FOR a column, or give the stream a TIMESTAMP");
        return false;
    }
    return true;
}

Table bind_cql_window(Binder *binder, Table table, const CqlWindow *window) {
    if (window->kind == CQL_UNBOUNDED && !table.relation->is_timed) return table;
    if (table.relation->is_table) return fault(binder, window->span, "a window takes a stream, but this is a table");
    Relation relation = {RELATION_CQL, window->span, "window", .cql = window->kind, .size = 1, .step = 1};
    if (!choose_time(binder, table, window, &relation) || !bind_keys(binder, &table, window->partition, &relation.keys))
        return (Table){0};
    if (window->kind == CQL_ROWS && window->slide)
        return fault(binder, window->slide->span, "ROWS with SLIDE is not supported");
    if (window->kind == CQL_ROWS && !(node_integer(window->size, &relation.size) && relation.size > 0))
        return fault(binder, window->size->span, "expected a positive number of rows");
    if (window->kind == CQL_RANGE &&
        (!bind_length(binder, window->size, relation.time_type, &relation.size) ||
         (window->slide && !bind_length(binder, window->slide, relation.time_type, &relation.step))))
        return (Table){0};
    relation.slides = window->slide != NULL;
    // Rows leave by time whatever their keys.
    if (window->kind != CQL_ROWS) relation.keys.count = 0;
    relation.left = table.relation;
    return (Table){add_relation(binder, relation), table.names};
}
