// Making, walking and comparing the trees of expressions.
#include "frontend/sql/relation.h"

#include "runtime/time_text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static Node *node_create(Arena *arena, Node node) { return arena_copy(arena, &node, sizeof node); }

const Node *node_column(Arena *arena, Span span, const Column *column) {
    return node_create(arena, (Node){.kind = NODE_COLUMN, .span = span, .column = column});
}

const Node *node_number(Arena *arena, Span span, int64_t number) {
    return node_create(
        arena, (Node){.kind = NODE_NUMBER, .span = span, .text = arena_format(arena, "%lld", (long long)number)});
}

const Node *node_call(Arena *arena, Span span, const char *function, ...) {
    Node *call = node_create(arena, (Node){.kind = NODE_CALL, .span = span, .text = function});
    va_list arguments;
    va_start(arguments, function);
    for (const Node *child; (child = va_arg(arguments, const Node *));) VECTOR_PUSH(arena, &call->children, child);
    va_end(arguments);
    return call;
}

bool node_is_call(const Node *node, const char *function) {
    return node->kind == NODE_CALL && strcmp(node->text, function) == 0;
}

void node_walk(const Node *node, void (*visit)(const Node *node, void *data), void *data) {
    if (!node) return;
    visit(node, data);
    FOR_EACH(child, node->children) node_walk(*child, visit, data);
    FOR_EACH(ordering, node->order) node_walk(ordering->value, visit, data);
    node_walk(node->filter, visit, data);
    if (!node->over) return;
    FOR_EACH(key, node->over->partition) node_walk(*key, visit, data);
    FOR_EACH(ordering, node->over->order) node_walk(ordering->value, visit, data);
}

typedef struct Mapping {
    Arena *arena;
    const Node *(*change)(const Node *node, void *data);
    void *data;
    bool failed;
} Mapping;

static void map_one(Mapping *mapping, const Node **node) {
    if (!*node) return;
    *node = mapping->change(*node, mapping->data);
    mapping->failed |= !*node;
}

static NodeList map_list(Mapping *mapping, NodeList list) {
    NodeList copy = {0};
    FOR_EACH(node, list) VECTOR_PUSH(mapping->arena, &copy, *node);
    FOR_EACH(node, copy) map_one(mapping, node);
    return copy;
}

static OrderingList map_order(Mapping *mapping, OrderingList order) {
    OrderingList copy = {0};
    FOR_EACH(ordering, order) VECTOR_PUSH(mapping->arena, &copy, *ordering);
    FOR_EACH(ordering, copy) map_one(mapping, &ordering->value);
    return copy;
}

const Node *node_map(Arena *arena, const Node *node, const Node *(*change)(const Node *node, void *data), void *data) {
    Mapping mapping = {arena, change, data, false};
    Node *copy = node_create(arena, *node);
    copy->children = map_list(&mapping, node->children);
    copy->order = map_order(&mapping, node->order);
    map_one(&mapping, &copy->filter);
    if (node->over) {
        Over *over = arena_copy(arena, node->over, sizeof *over);
        over->partition = map_list(&mapping, over->partition);
        over->order = map_order(&mapping, over->order);
        copy->over = over;
    }
    return mapping.failed ? NULL : copy;
}

typedef struct Gathering {
    Arena *arena;
    ColumnList *columns;
} Gathering;

static void gather_column(const Node *node, void *data) {
    const Gathering *gathering = data;
    if (node->kind == NODE_COLUMN) columns_add(gathering->arena, gathering->columns, node->column);
}

void node_columns(Arena *arena, const Node *node, ColumnList *columns) {
    node_walk(node, gather_column, &(Gathering){arena, columns});
}

bool node_mentions(Arena *arena, const Node *node, ColumnList columns) {
    ColumnList mentioned = {0};
    node_columns(arena, node, &mentioned);
    FOR_EACH(column, mentioned)
        if (columns_have(columns, *column)) return true;
    return false;
}

static void note_volatile(const Node *node, void *data) {
    const Node **found = data;
    if (!*found && (node->kind == NODE_CALL || node->kind == NODE_NAME) && scalar_is_volatile(node->text))
        *found = node;
}

const Node *node_volatile_part(const Node *node) {
    const Node *found = NULL;
    node_walk(node, note_volatile, &found);
    return found;
}

static bool strings_equal(const char *left, const char *right) {
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool lists_equal(NodeList left, NodeList right) {
    for (uint32_t i = 0; i < left.count && i < right.count; i++)
        if (!node_equal(left.items[i], right.items[i])) return false;
    return left.count == right.count;
}

static bool orders_equal(OrderingList left, OrderingList right) {
    for (uint32_t i = 0; i < left.count && i < right.count; i++) {
        const Ordering *one = &left.items[i], *other = &right.items[i];
        if (one->descending != other->descending || one->nulls != other->nulls || !node_equal(one->value, other->value))
            return false;
    }
    return left.count == right.count;
}

static bool type_names_equal(const TypeName *left, const TypeName *right) {
    if (!left || !right) return left == right;
    if (!strings_equal(left->word, right->word) || left->sizes.count != right->sizes.count ||
        left->members.count != right->members.count)
        return false;
    for (uint32_t i = 0; i < left->sizes.count; i++)
        if (left->sizes.items[i] != right->sizes.items[i]) return false;
    for (uint32_t i = 0; i < left->members.count; i++) {
        const Member *one = &left->members.items[i], *other = &right->members.items[i];
        if (!strings_equal(one->name.text, other->name.text) || !type_names_equal(one->type, other->type)) return false;
    }
    return true;
}

static bool bounds_equal(Bound left, Bound right) {
    return left.kind == right.kind && node_equal(left.offset, right.offset);
}

bool over_equal(const Over *left, const Over *right) {
    if (!left || !right) return left == right;
    return left->rows == right->rows && bounds_equal(left->start, right->start) &&
           bounds_equal(left->end, right->end) && lists_equal(left->partition, right->partition) &&
           orders_equal(left->order, right->order);
}

bool node_equal(const Node *left, const Node *right) {
    if (!left || !right || left == right) return left == right;
    bool same_text = left->kind == NODE_FIELD && right->kind == NODE_FIELD
                         ? text_equal_folded(text_of(left->text), text_of(right->text))
                         : strings_equal(left->text, right->text);
    return left->kind == right->kind && same_text && left->column == right->column && left->query == right->query &&
           left->lenient == right->lenient && left->distinct == right->distinct &&
           type_names_equal(left->type, right->type) && lists_equal(left->children, right->children) &&
           orders_equal(left->order, right->order) && node_equal(left->filter, right->filter) &&
           over_equal(left->over, right->over);
}

void node_conjuncts(Arena *arena, const Node *node, NodeList *conjuncts) {
    const Node *const *children = node->children.items;
    if (node_is_call(node, "and")) {
        FOR_EACH(child, node->children) node_conjuncts(arena, *child, conjuncts);
    } else if (node_is_call(node, "between") && children[0]->kind == NODE_COLUMN) {
        VECTOR_PUSH(arena, conjuncts, node_call(arena, node->span, ">=", children[0], children[1], NULL));
        VECTOR_PUSH(arena, conjuncts, node_call(arena, node->span, "<=", children[0], children[2], NULL));
    } else {
        VECTOR_PUSH(arena, conjuncts, node);
    }
}

bool node_integer(const Node *node, int64_t *value) {
    if (node_is_call(node, "-") && node->children.count == 1)
        return node_integer(node->children.items[0], value) && !__builtin_sub_overflow(0, *value, value);
    if (node->kind != NODE_NUMBER) return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(node->text, &end, 10);
    return *end == '\0' && errno == 0;
}

bool node_duration(const Node *node, const Type *type, int64_t *units) {
    bool seconds = without_null(type) != &type_time;
    if (seconds && node_integer(node, units)) return true;
    Interval interval = {0};
    if (node->kind == NODE_INTERVAL && !node->text && node_integer(node->children.items[0], units))
        return seconds || !__builtin_mul_overflow(*units, MICROSECONDS_PER_SECOND, units);
    if (!scalar_interval(node, &interval) || interval.months) return false;
    if (__builtin_mul_overflow(interval.days, (int64_t)86400 * MICROSECONDS_PER_SECOND, units) ||
        __builtin_add_overflow(*units, interval.microseconds, units))
        return false;
    if (seconds && *units % MICROSECONDS_PER_SECOND) return false;
    if (seconds) *units /= MICROSECONDS_PER_SECOND;
    return true;
}
