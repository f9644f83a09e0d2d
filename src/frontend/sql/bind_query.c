// Queries made of others: WITH, set operations, ISTREAM and its kin; VALUES; ORDER BY and LIMIT.
#include "frontend/sql/bind.h"

int64_t position_of(Binder *binder, const Node *node, uint32_t count) {
    int64_t position = 0;
    if (!node_integer(node, &position)) return -1;
    if (position >= 1 && position <= count) return position - 1;
    fault(binder, node->span, "there is no column %lld; the select list has %u", (long long)position, count);
    return count;
}

static bool bind_count(Binder *binder, const Node *node, int64_t *count) {
    if (!node || node->kind == NODE_NULL || (node_integer(node, count) && *count >= 0 && *count <= INT64_MAX / 2))
        return true;
    fault(binder, node->span, "LIMIT and OFFSET take a whole number that is not negative");
    return false;
}

Relation *sorted(Binder *binder, Relation *relation, OrderingList order, const Query *query) {
    Relation sort = {RELATION_SORT, query->span, "sorted", relation, .order = order, .limit = NO_LIMIT};
    if (!bind_count(binder, query->limit, &sort.limit) || !bind_count(binder, query->offset, &sort.offset)) return NULL;
    if (!order.count && sort.limit == NO_LIMIT && !sort.offset) return relation;
    return compute_order(binder, &sort.left, &sort.order) ? add_relation(binder, sort) : NULL;
}

static Table order_results(Binder *binder, Table table, const Query *query) {
    OrderingList order = {0};
    FOR_EACH(ordering, query->order) {
        int64_t position = ordering->value ? position_of(binder, ordering->value, table.names.count) : 0;
        for (uint32_t i = 0; i < (ordering->value ? 1 : table.names.count); i++, position++) {
            Ordering own = *ordering;
            if (position == table.names.count) return (Table){0};
            own.value = position >= 0
                            ? node_column(binder->arena, query->span, table.names.items[position].column)
                            : resolve_plain(binder, &(Names){.columns = table.names}, ordering->value, "this ORDER BY");
            if (!own.value) return (Table){0};
            VECTOR_PUSH(binder->arena, &order, own);
        }
    }
    return (Table){sorted(binder, table.relation, order, query), table.names};
}

static const Type *common_type(Binder *binder, const Type *left, const Type *right, uint32_t position, Span span) {
    const Type *type = scalar_common_type(binder->scalars.builder.program->types, left, right);
    if (!type)
        fault(binder, span, "column %u is %s in one place and %s in another", position + 1,
              scalar_type_spelling(binder->arena, left), scalar_type_spelling(binder->arena, right));
    return type;
}

static Table bind_values(Binder *binder, const Query *query) {
    Table table = {.relation = add_relation(binder, (Relation){.kind = RELATION_VALUES, query->span, "values"})};
    uint32_t width = query->rows.items[0].count;
    const Type **types = ARENA_ARRAY(binder->arena, const Type *, width);
    FOR_EACH(row, query->rows) {
        if (row->count != width)
            return fault(binder, row->items[0]->span, "this row has %u values, and the first %u", row->count, width);
        NodeList values = {0};
        for (uint32_t i = 0; i < width; i++) {
            const Node *value = resolve_plain(binder, &(Names){0}, row->items[i], "VALUES");
            const Type *type = check_value(binder, value);
            types[i] = type && types[i] ? common_type(binder, types[i], type, i, value->span) : type;
            if (!types[i]) return (Table){0};
            VECTOR_PUSH(binder->arena, &values, value);
        }
        VECTOR_PUSH(binder->arena, &table.relation->rows, values);
    }
    for (uint32_t i = 0; i < width; i++) {
        const Column *column = column_create(binder->arena, arena_format(binder->arena, "column%u", i + 1), types[i]);
        VECTOR_PUSH(binder->arena, &table.relation->columns, column);
        VECTOR_PUSH(binder->arena, &table.names, (Visible){.name = column->name, .column = column});
    }
    return table;
}

Table united(Binder *binder, Table left, Table right, Span span) {
    if (left.names.count != right.names.count)
        return fault(binder, span, "the sides have %u and %u columns", left.names.count, right.names.count);
    Table both = {.relation = add_relation(
                      binder, (Relation){RELATION_UNION, span, "united", left.relation, .right = right.relation})};
    NodeList sides[2] = {{0}, {0}};
    for (uint32_t i = 0; i < left.names.count; i++) {
        const Visible *one = &left.names.items[i], *other = &right.names.items[i];
        const Type *type = common_type(binder, one->column->type, other->column->type, i, span);
        if (!type) return (Table){0};
        const Column *column = column_create(binder->arena, one->name, type);
        VECTOR_PUSH(binder->arena, &both.relation->columns, column);
        VECTOR_PUSH(binder->arena, &both.names,
                    (Visible){.name = one->name, .column = column, .starred = one->starred});
        VECTOR_PUSH(binder->arena, &sides[0], node_column(binder->arena, span, one->column));
        VECTOR_PUSH(binder->arena, &sides[1], node_column(binder->arena, span, other->column));
    }
    for (int side = 0; side < 2; side++) VECTOR_PUSH(binder->arena, &both.relation->rows, sides[side]);
    return both;
}

static Table tagged(Binder *binder, Table table, int side, Span span) {
    const Column *tag = compute(binder, &table.relation, node_number(binder->arena, span, side), "side", &type_i64);
    VECTOR_PUSH(binder->arena, &table.names, (Visible){.name = "side", .column = tag});
    return table;
}

static const Node *count_side(Binder *binder, Relation *counts, const Column *tag, int side) {
    Arena *arena = binder->arena;
    Span span = counts->span;
    const Node *filter =
        node_call(arena, span, "=", node_column(arena, span, tag), node_number(arena, span, side), NULL);
    const Column *count = column_create(binder->arena, side ? "on_right" : "on_left", &type_i64);
    const Node call = {NODE_CALL, span, "count", .filter = filter};
    VECTOR_PUSH(arena, &counts->items, (Item){count, arena_copy(arena, &call, sizeof call)});
    return node_column(arena, span, count);
}

// Counts each row on each side, and repeats it as often as the two counts say.
static Table bind_difference(Binder *binder, const Query *query, Table left, Table right) {
    Arena *arena = binder->arena;
    Span span = query->span;
    if (left.names.count != right.names.count) return united(binder, left, right, span);
    Table both = united(binder, tagged(binder, left, 0, span), tagged(binder, right, 1, span), span);
    if (!both.relation) return both;
    const Column *tag = both.names.items[--both.names.count].column;
    Relation *counts = distinct_of(binder, both.relation, columns_of(binder, both.names), span);
    const Node *first = count_side(binder, counts, tag, 0), *second = count_side(binder, counts, tag, 1);
    const Node *zero = node_number(arena, span, 0), *times = NULL;
    if (query->kind == QUERY_INTERSECT)
        times = node_call(arena, span, "case", node_call(arena, span, "<", first, second, NULL), first, second, NULL);
    else if (query->all)
        times = node_call(arena, span, "-", first, second, NULL);
    else
        times = node_call(arena, span, "case", node_call(arena, span, "=", second, zero, NULL), first, zero, NULL);
    both.relation = counts;
    if (query->all)
        both.relation = add_relation(binder, (Relation){RELATION_REPEAT, span, "repeated", counts, .value = times});
    else
        apply_condition(binder, &(Names){0}, &both.relation, node_call(arena, span, ">", times, zero, NULL));
    return both;
}

static Table bind_set_operation(Binder *binder, const Query *query, const Names *outer) {
    Table left = bind_query(binder, query->left, outer), right = bind_query(binder, query->right, outer);
    if (!left.relation || !right.relation) return (Table){0};
    if (query->kind != QUERY_UNION) return bind_difference(binder, query, left, right);
    Table both = united(binder, left, right, query->span);
    if (both.relation && !query->all)
        both.relation = distinct_of(binder, both.relation, columns_of(binder, both.names), query->span);
    return both;
}

// Whether it is made of one window alone, and is empty when that is.
static bool empties_with_window(const Relation *relation) {
    while (relation->left && !relation->right && !relation->global && relation->kind != RELATION_CQL)
        relation = relation->left;
    return relation->kind == RELATION_CQL;
}

// A `time` that * brought still tells rows apart, but gives up its name.
static Table bind_stream(Binder *binder, const Query *query, const Names *outer) {
    Table table = bind_query(binder, query->left, outer);
    if (!table.relation) return table;
    binder->reports_empty_slides |= query->kind == QUERY_RSTREAM && !empties_with_window(table.relation);
    const Type *time_type = table.relation->time_type ? table.relation->time_type : &type_i64;
    Relation stream = {RELATION_STREAM, query->span,           "stream",
                       table.relation,  .stream = query->kind, .time = column_create(binder->arena, "time", time_type)};
    VisibleList names = {0};
    VECTOR_PUSH(binder->arena, &names, (Visible){.name = "time", .column = stream.time});
    FOR_EACH(visible, table.names) {
        if (visible->starred && same_name(visible->name, "time")) continue;
        VECTOR_PUSH(binder->arena, &names, *visible);
        columns_add(binder->arena, &stream.keys, visible->column);
    }
    columns_add_all(binder->arena, &stream.keys, columns_of(binder, table.names));
    return (Table){add_relation(binder, stream), names};
}

static Table bind_body(Binder *binder, const Query *query, const Names *outer) {
    switch (query->kind) {
    case QUERY_SELECT: return bind_select(binder, query, outer);
    case QUERY_VALUES: return bind_values(binder, query);
    case QUERY_UNION:
    case QUERY_EXCEPT:
    case QUERY_INTERSECT: return bind_set_operation(binder, query, outer);
    case QUERY_NESTED: return bind_query(binder, query->left, outer);
    default: return bind_stream(binder, query, outer);
    }
}

Table bind_query(Binder *binder, const Query *query, const Names *outer) {
    if (binder->operators >= RELATIONS_MAX) return (Table){0};
    uint32_t named = binder->named.count;
    FOR_EACH(with, query->with)
        add_named(binder, with->name, renamed(binder, bind_query(binder, with->query, NULL), with->columns));
    Table table = bind_body(binder, query, outer);
    binder->named.count = named;
    return table.relation && query->kind != QUERY_SELECT ? order_results(binder, table, query) : table;
}
