// SELECT, in the order in which its clauses take effect: FROM, WHERE, GROUP BY, HAVING, OVER, QUALIFY, the select
// list, DISTINCT, ORDER BY and LIMIT.
#include "frontend/sql/bind.h"

typedef struct Selection {
    Binder *binder;
    const Query *query;
    Names names;
    Relation *relation;
    VisibleList results;  // They get their columns last.
    NodeList values;      // For each result, and then for each ordering that is none of them.
    IndexList ordered_by; // For each ordering, its place among the values.
    OrderingList order;
    const Node *having, *qualify;
    bool sound;
} Selection;

static const char *name_of(Arena *arena, const SelectItem *item) {
    const Node *value = item->value;
    if (item->alias.text) return item->alias.text;
    if (value->kind == NODE_NAME || value->kind == NODE_FIELD) return value->text;
    return arena_string(arena, (Text){value->span.file->text.bytes + value->span.offset, value->span.length});
}

// A column keeps the spelling with which it was declared.
static const char *declared_spelling(const Selection *selection, const Node *value, const char *name) {
    FOR_EACH(visible, selection->names.columns)
        if (value && visible->column == value->column && same_name(visible->name, name)) return visible->name;
    return name;
}

static bool resolve_star(Selection *selection, const Names *names, const Node *star) {
    Binder *binder = selection->binder;
    NodeList members = {0};
    if (!expand_members(binder, names, star, &members)) return false;
    FOR_EACH(member, members) {
        VECTOR_PUSH(binder->arena, &selection->values, *member);
        VECTOR_PUSH(binder->arena, &selection->results, (Visible){.name = (*member)->text, .starred = true});
    }
    if (members.count == 0 && !expand_star(binder, names, star, &selection->results)) return false;
    for (uint32_t i = selection->values.count; i < selection->results.count; i++)
        VECTOR_PUSH(binder->arena, &selection->values,
                    node_column(binder->arena, star->span, selection->results.items[i].column));
    return true;
}

static void resolve_items(Selection *selection) {
    Binder *binder = selection->binder;
    Names names = selection->names;
    names.alias_count = 0;
    FOR_EACH(item, selection->query->items) {
        if (item->value->kind == NODE_STAR) {
            selection->sound &= resolve_star(selection, &names, item->value);
        } else {
            const Node *value = resolve(binder, &names, item->value);
            const char *name = name_of(binder->arena, item);
            selection->sound &= value != NULL;
            VECTOR_PUSH(binder->arena, &selection->values, value);
            VECTOR_PUSH(binder->arena, &selection->results,
                        (Visible){.name = item->alias.text ? name : declared_spelling(selection, value, name)});
        }
        names.alias_count++;
    }
    if (selection->sound && selection->results.count == 0)
        selection->sound = fault(binder, selection->query->span, "the select list has no columns").relation;
}

static const Node *resolve_clause(Selection *selection, const Node *node, AliasUse alias_use) {
    Names names = selection->names;
    names.alias_use = alias_use;
    const Node *resolved = node ? resolve(selection->binder, &names, node) : NULL;
    selection->sound &= resolved || !node;
    return resolved;
}

// A bare name is first that of a result.
static int64_t ordered_value(Selection *selection, const Node *node) {
    int64_t position = position_of(selection->binder, node, selection->results.count);
    selection->sound &= position != selection->results.count;
    for (uint32_t i = 0; position < 0 && node->kind == NODE_NAME && i < selection->results.count; i++)
        if (same_name(selection->results.items[i].name, node->text)) position = i;
    const Node *value = position < 0 ? resolve_clause(selection, node, ALIASES_LAST) : NULL;
    for (uint32_t i = 0; value && i < selection->values.count; i++)
        if (node_equal(selection->values.items[i], value)) return i;
    if (!value) return position;
    if (selection->query->distinct)
        selection->sound =
            fault(selection->binder, node->span, "with DISTINCT, ORDER BY can use only what is selected").relation;
    VECTOR_PUSH(selection->binder->arena, &selection->values, value);
    return selection->values.count - 1;
}

static void resolve_order(Selection *selection) {
    Arena *arena = selection->binder->arena;
    FOR_EACH(ordering, selection->query->order) {
        for (uint32_t i = 0; i < (ordering->value ? 1 : selection->results.count); i++) {
            uint32_t place = ordering->value ? (uint32_t)ordered_value(selection, ordering->value) : i;
            VECTOR_PUSH(arena, &selection->ordered_by, place);
            VECTOR_PUSH(arena, &selection->order, *ordering);
        }
    }
}

static NodeList resolve_keys(Selection *selection) {
    Binder *binder = selection->binder;
    NodeList keys = {0};
    for (uint32_t i = 0; selection->query->group_by_all && i < selection->results.count; i++)
        if (!has_aggregate(selection->values.items[i])) VECTOR_PUSH(binder->arena, &keys, selection->values.items[i]);
    FOR_EACH(node, selection->query->group) {
        int64_t position = position_of(binder, *node, selection->results.count);
        const Node *key = position < 0                          ? resolve_clause(selection, *node, ALIASES_LAST)
                          : position < selection->results.count ? selection->values.items[position]
                                                                : NULL;
        selection->sound &= key && refuse_aggregates(binder, key, "GROUP BY");
        VECTOR_PUSH(binder->arena, &keys, key);
    }
    return keys;
}

static bool is_grouped(const Selection *selection, NodeList keys) {
    bool grouped = keys.count || selection->having || has_aggregate(selection->qualify);
    FOR_EACH(value, selection->values) grouped |= has_aggregate(*value);
    return grouped;
}

// Applies a step to the expressions that come after HAVING.
static bool rewrite_values(Selection *selection, const Node *(*step)(const Node *node, void *data), void *data) {
    bool sound = true;
    FOR_EACH(value, selection->values) sound &= (*value = step(*value, data)) != NULL;
    if (selection->qualify) sound &= (selection->qualify = step(selection->qualify, data)) != NULL;
    return sound;
}

static bool apply_grouping(Selection *selection) {
    NodeList keys = resolve_keys(selection);
    if (!selection->sound || !is_grouped(selection, keys)) return selection->sound;
    Grouping grouping = {.binder = selection->binder, .names = &selection->names};
    if (!grouping_open(&grouping, selection->relation, keys, selection->query->span)) return false;
    const Node *having = selection->having ? regroup(selection->having, &grouping) : NULL;
    if (!rewrite_values(selection, regroup, &grouping) || (selection->having && !having)) return false;
    selection->relation = grouping.aggregate;
    return !having || (refuse_aggregates(selection->binder, having, "HAVING") &&
                       apply_condition(selection->binder, &selection->names, &selection->relation, having));
}

static const Node *attach(const Node *node, void *data) {
    Selection *selection = data;
    node = attach_subqueries(selection->binder, &selection->names, &selection->relation, node);
    return node ? attach_overs(selection->binder, &selection->relation, node) : NULL;
}

static Table finish(Selection *selection) {
    Binder *binder = selection->binder;
    for (uint32_t i = 0; i < selection->results.count; i++) {
        Visible *result = &selection->results.items[i];
        result->column = compute(binder, &selection->relation, selection->values.items[i], result->name, NULL);
        selection->sound &= result->column != NULL;
    }
    if (!selection->sound) return (Table){0};
    for (Relation *below = selection->relation; below; below = below->left) below->selected = false;
    for (uint32_t i = 0; i < selection->order.count; i++) {
        uint32_t place = selection->ordered_by.items[i];
        const Node *value = selection->values.items[place];
        selection->order.items[i].value =
            place < selection->results.count
                ? node_column(binder->arena, value->span, selection->results.items[place].column)
                : value;
    }
    if (selection->query->distinct)
        selection->relation =
            distinct_of(binder, selection->relation, columns_of(binder, selection->results), selection->query->span);
    return (Table){sorted(binder, selection->relation, selection->order, selection->query), selection->results};
}

Table bind_select(Binder *binder, const Query *query, const Names *outer) {
    Table from =
        query->from ? bind_from(binder, query->from, outer) : (Table){.relation = one_empty_row(binder, query->span)};
    if (!from.relation) return from;
    Selection selection = {binder,
                           query,
                           {from.names, query->items.items, query->items.count, ALIASES_LAST, outer},
                           from.relation,
                           .sound = true};
    resolve_items(&selection);
    // A faulty item would be reported again wherever its alias is used.
    if (!selection.sound) return (Table){0};
    const Node *where = resolve_clause(&selection, query->where, ALIASES_LAST);
    selection.having = resolve_clause(&selection, query->having, ALIASES_FIRST);
    selection.qualify = resolve_clause(&selection, query->qualify, ALIASES_LAST);
    resolve_order(&selection);
    if (where)
        selection.sound &= refuse_aggregates(binder, where, "WHERE") &&
                           apply_condition(binder, &selection.names, &selection.relation, where);
    if (!selection.sound || !apply_grouping(&selection) || !rewrite_values(&selection, attach, &selection))
        return (Table){0};
    if (selection.qualify && !apply_condition(binder, &selection.names, &selection.relation, selection.qualify))
        return (Table){0};
    return finish(&selection);
}
