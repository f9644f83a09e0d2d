// Calls with OVER. Those that share a window and a kind share an operator; there are three kinds: rankings, LAG, and
// aggregates of a frame. The other functions are written in terms of these.
#include "frontend/sql/bind.h"

#include "runtime/time_text.h"

#include <string.h>

typedef struct Attachment {
    Binder *binder;
    Relation **relation;
} Attachment;

static const Node *attach(const Node *node, void *data);

static const Node *refuse(Binder *binder, const Node *call, const char *why) {
    fault(binder, call->span, "%s %s", call->text, why);
    return NULL;
}

static Over *reframed(Arena *arena, const Over *over, bool rows, Bound start, Bound end) {
    Over *copy = arena_copy(arena, over, sizeof *over);
    copy->rows = rows;
    copy->start = start;
    copy->end = end;
    return copy;
}

static Over *up_to(Arena *arena, const Over *over, BoundKind end) {
    return reframed(arena, over, false, (Bound){.kind = BOUND_UNBOUNDED_PRECEDING}, (Bound){.kind = end});
}

static const Node *call_over(Arena *arena, Span span, const char *function, const Node *argument, const Over *over) {
    Node call = *node_call(arena, span, function, argument, NULL);
    call.over = over;
    return arena_copy(arena, &call, sizeof call);
}

static bool uses_results(Arena *arena, const Relation *over, const Node *node) {
    return !relation_offers_all(arena, over->left, node);
}

// Where to compute what a call needs, so that it is at hand for any of the operators.
static Relation **below_overs(const Attachment *attachment, const Node *node) {
    Relation **place = attachment->relation;
    while ((*place)->kind == RELATION_OVER && !uses_results(attachment->binder->arena, *place, node))
        place = &(*place)->left;
    return place;
}

static bool is_offset_sound(Binder *binder, const Over *over, const Node *offset) {
    if (!offset) return true;
    int64_t amount = 0;
    const Type *type = over->order.count == 1 ? without_null(over->order.items[0].value->column->type) : NULL;
    const char *wanted = NULL;
    if (over->rows) {
        if (!node_integer(offset, &amount)) wanted = "a whole number of rows";
    } else if (type && (type == &type_time || type_is_integer(type))) {
        if (!node_duration(offset, type, &amount)) wanted = type == &type_time ? "a fixed INTERVAL" : "a whole number";
    } else if (!type || !type_is_number(type)) {
        wanted = "ORDER BY one number, DATE or TIMESTAMP, for a RANGE with an offset";
    } else if (offset->kind != NODE_NUMBER) {
        wanted = "a number";
    }
    if (amount < 0 || amount > INT64_MAX / 8) wanted = "an offset that is neither negative nor huge";
    if (wanted) fault(binder, offset->span, "expected %s", wanted);
    return !wanted;
}

static void count_in_days(Arena *arena, Bound *bound) {
    int64_t length = 0;
    const int64_t day = (int64_t)86400 * MICROSECONDS_PER_SECOND;
    if (bound->offset && bound->offset->kind != NODE_NUMBER && node_duration(bound->offset, &type_time, &length))
        bound->offset = length % day ? bound->offset : node_number(arena, bound->offset->span, length / day);
}

// A RANGE of DATEs is one of the days' numbers. False after a fault.
static bool number_dates(Binder *binder, Over *over) {
    if (over->rows || over->order.count != 1 || !(over->start.offset || over->end.offset)) return true;
    Arena *arena = binder->arena;
    const Node *date = over->order.items[0].value;
    const Type *type = check_value(binder, date);
    if (!type || without_null(type) != scalar_date_type(binder->scalars.builder.program->types)) return type != NULL;
    const Node *origin = node_call(arena, date->span, "make_date", node_number(arena, date->span, 1970),
                                   node_number(arena, date->span, 1), node_number(arena, date->span, 1), NULL);
    over->order.items = arena_copy(arena, over->order.items, sizeof(Ordering));
    over->order.items[0].value = node_call(arena, date->span, "-", date, origin, NULL);
    count_in_days(arena, &over->start);
    count_in_days(arena, &over->end);
    int64_t days = 0;
    if ((!over->start.offset || node_integer(over->start.offset, &days)) &&
        (!over->end.offset || node_integer(over->end.offset, &days)))
        return true;
    return fault(binder, over->span, "a RANGE of DATEs takes a whole number of days").relation;
}

static const Over *prepare_window(const Attachment *attachment, const Over *written) {
    Binder *binder = attachment->binder;
    Over *over = arena_copy(binder->arena, written, sizeof *over);
    Relation **input = below_overs(attachment, &(Node){.over = written});
    over->partition = (NodeList){0};
    FOR_EACH(key, written->partition) {
        const Node *column = computed(binder, input, *key);
        if (!column) return NULL;
        VECTOR_PUSH(binder->arena, &over->partition, column);
    }
    if (over->start.kind > over->end.kind || over->start.kind == BOUND_UNBOUNDED_FOLLOWING ||
        over->end.kind == BOUND_UNBOUNDED_PRECEDING) {
        fault(binder, over->span, "this frame starts after it ends");
        return NULL;
    }
    bool sound = number_dates(binder, over) && compute_order(binder, input, &over->order) &&
                 is_offset_sound(binder, over, over->start.offset) && is_offset_sound(binder, over, over->end.offset);
    return sound ? over : NULL;
}

static bool is_same_kind(const Relation *over, const Node *call, int64_t lag) {
    return over_equal(over->over, call->over) && over->size == lag &&
           is_ranking(over->items.items[0].value->text) == is_ranking(call->text);
}

// Rows that have waited for a frame are no longer in time order, so operators that make them wait go last.
static int patience(const Over *over) {
    if (over->end.kind == BOUND_UNBOUNDED_FOLLOWING || (over->order.count ? over->order.items[0].descending : false))
        return 3;
    return over->end.kind == BOUND_FOLLOWING ? 1 + over->rows : 0;
}

// An operator that is already there takes the call, if the arguments are at hand before it.
static const Node *add_call(const Attachment *attachment, const Node *call, const Column *column, int64_t lag) {
    Binder *binder = attachment->binder;
    Relation **place = attachment->relation, *over = *place;
    for (; over->kind == RELATION_OVER && !uses_results(binder->arena, over, call) && !is_same_kind(over, call, lag);
         over = over->left)
        if (patience(over->over) > patience(call->over)) place = &over->left;
    if (over->kind != RELATION_OVER || uses_results(binder->arena, over, call))
        over = *place = add_relation(binder, (Relation){RELATION_OVER, call->span, "over", *place, .over = call->over,
                                                        .limit = NO_LIMIT, .size = lag});
    FOR_EACH(item, over->items)
        if (node_equal(item->value, call)) return node_column(binder->arena, call->span, item->column);
    VECTOR_PUSH(binder->arena, &over->items, (Item){column, call});
    return node_column(binder->arena, call->span, column);
}

static const Node *attach_aggregate(const Attachment *attachment, const Node *call) {
    const Column *column = prepare_aggregate(attachment->binder, below_overs(attachment, call), &call, true);
    return column ? add_call(attachment, call, column, 0) : NULL;
}

// The value so many rows back, or NULL.
static const Node *shifted(const Attachment *attachment, const Node *call, const Node *value, int64_t rows) {
    Binder *binder = attachment->binder;
    Arena *arena = binder->arena;
    if (rows == 0 || !(value = computed(binder, below_overs(attachment, value), value))) return value;
    if (rows < 0) {
        Bound ahead = {BOUND_FOLLOWING, node_number(arena, call->span, -rows)};
        return attach_aggregate(
            attachment, call_over(arena, call->span, "last", value, reframed(arena, call->over, true, ahead, ahead)));
    }
    const Column *column =
        column_create(binder->arena, "lag", with_null(binder->scalars.builder.program->types, value->column->type));
    return add_call(attachment, call_over(arena, call->span, "lag", value, up_to(arena, call->over, BOUND_CURRENT_ROW)),
                    column, rows);
}

// LAG(value [, rows [, default]]), and LEAD likewise.
static const Node *attach_shift(const Attachment *attachment, const Node *call) {
    Binder *binder = attachment->binder;
    const Node *const *arguments = call->children.items;
    int64_t rows = 1;
    if (call->children.count < 1 || call->children.count > 3 ||
        (call->children.count > 1 && !(node_integer(arguments[1], &rows) && rows > -INT32_MAX && rows < INT32_MAX)))
        return refuse(binder, call, "takes a value, and perhaps a constant number of rows and a default");
    if (node_is_call(call, "lead")) rows = -rows;
    const Node *one = call->children.count == 3
                          ? computed(binder, below_overs(attachment, call), node_number(binder->arena, call->span, 1))
                          : NULL;
    const Node *value = shifted(attachment, call, arguments[0], rows);
    if (!value || !one) return value;
    const Node *missing = node_call(binder->arena, call->span, "is null", shifted(attachment, call, one, rows), NULL);
    return node_call(binder->arena, call->span, "case", missing, arguments[2], value, NULL);
}

#define CALL(...) node_call(arena, span, __VA_ARGS__, NULL)

// Of `count` rows in `tiles` tiles, the first count % tiles have one row more than the others.
static const Node *tile_of(Arena *arena, Span span, const Node *index, const Node *count, const Node *tiles) {
    const Node *one = node_number(arena, span, 1), *small = CALL("/", count, tiles), *large = CALL("+", small, one);
    const Node *larger = CALL("%", count, tiles), *in_large = CALL("*", larger, large);
    return CALL("+", one,
                CALL("case", CALL("<", index, in_large), CALL("/", index, large),
                     CALL("+", larger, CALL("/", CALL("-", index, in_large), small))));
}

static const Node *attach_distribution(Attachment *attachment, const Node *call) {
    Arena *arena = attachment->binder->arena;
    Span span = call->span;
    int64_t tiles = 0;
    bool is_tile = node_is_call(call, "ntile");
    if (call->children.count != is_tile || (is_tile && !(node_integer(call->children.items[0], &tiles) && tiles > 0)))
        return refuse(attachment->binder, call, is_tile ? "takes a positive whole number" : "takes no arguments");
    const Node *one = node_number(arena, span, 1),
               *unit = arena_copy(arena, &(Node){.kind = NODE_NUMBER, span, "1e0"}, sizeof(Node));
    const Node *count =
        attach(call_over(arena, span, "count", NULL, up_to(arena, call->over, BOUND_UNBOUNDED_FOLLOWING)), attachment);
    const char *counter = is_tile ? "row_number" : node_is_call(call, "cume_dist") ? "count" : "rank";
    const Node *place =
        attach(call_over(arena, span, counter, NULL, up_to(arena, call->over, BOUND_CURRENT_ROW)), attachment);
    if (is_tile) return tile_of(arena, span, CALL("-", place, one), count, call->children.items[0]);
    if (node_is_call(call, "cume_dist")) return CALL("/", CALL("*", place, unit), count);
    return CALL("/", CALL("*", CALL("-", place, one), unit),
                CALL("case", CALL(">", count, one), CALL("-", count, one), one));
}

static const Node *attach_call(Attachment *attachment, const Node *written) {
    Binder *binder = attachment->binder;
    Node *call = arena_copy(binder->arena, written, sizeof *call);
    if (!(call->over = prepare_window(attachment, written->over))) return NULL;
    if (is_aggregate(call->text)) return attach_aggregate(attachment, call);
    if (call->distinct || call->filter || call->order.count)
        return refuse(binder, call, "takes no DISTINCT, ORDER BY or FILTER");
    if (node_is_call(call, "lag") || node_is_call(call, "lead")) return attach_shift(attachment, call);
    if (node_is_call(call, "ntile") || node_is_call(call, "percent_rank") || node_is_call(call, "cume_dist"))
        return attach_distribution(attachment, call);
    if (!is_ranking(call->text)) return refuse(binder, call, "is not supported with OVER");
    if (call->children.count) return refuse(binder, call, "takes no arguments");
    call->over = up_to(binder->arena, call->over, BOUND_CURRENT_ROW);
    return add_call(attachment, call, column_create(binder->arena, call->text, &type_i64), 0);
}

static const Node *attach_unnest(const Attachment *attachment, const Node *call) {
    Binder *binder = attachment->binder;
    if (call->children.count != 1) return refuse(binder, call, "takes one array");
    Relation *known = *attachment->relation;
    while (known->kind == RELATION_COMPUTE || known->kind == RELATION_OVER) known = known->left;
    if (known->kind != RELATION_UNNEST || !known->selected) {
        known = unnest(binder, *attachment->relation, call->children.items[0], false);
        if (!known) return NULL;
        known->selected = true;
        *attachment->relation = known;
    }
    if (node_equal(known->value, call->children.items[0]))
        return node_column(binder->arena, call->span, known->columns.items[0]);
    return refuse(binder, call, "of two arrays in one select list is not supported; put them in FROM");
}

static bool needs_over(const char *function) {
    static const char *const names[] = {"lag", "lead", "ntile", "percent_rank", "cume_dist"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(function, names[i]) == 0) return true;
    return is_ranking(function);
}

static const Node *attach(const Node *node, void *data) {
    Attachment *attachment = data;
    node = node_map(attachment->binder->arena, node, attach, data);
    if (!node || node->kind != NODE_CALL) return node;
    if (node->over) return attach_call(attachment, node);
    if (needs_over(node->text)) return refuse(attachment->binder, node, "needs OVER (...)");
    return node_is_call(node, "unnest") ? attach_unnest(attachment, node) : node;
}

const Node *attach_overs(Binder *binder, Relation **relation, const Node *node) {
    return attach(node, &(Attachment){binder, relation});
}
