// Decides whether an OVER can answer rows as they come.
#include "frontend/sql/relation.h"

#include <string.h>

bool is_ranking(const char *function) {
    return strcmp(function, "row_number") == 0 || strcmp(function, "rank") == 0 || strcmp(function, "dense_rank") == 0;
}

ColumnList over_partition(Arena *arena, const Over *over) {
    ColumnList columns = {0};
    FOR_EACH(key, over->partition) columns_add(arena, &columns, (*key)->column);
    return columns;
}

static bool has_frame(const Relation *over) {
    const char *function = over->items.items[0].value->text;
    return !is_ranking(function) && strcmp(function, "lag") != 0;
}

OverMethod over_method(const Relation *relation) {
    const Over *over = relation->over;
    bool framed = has_frame(relation);
    if (relation->left->can_change || (framed && over->end.kind == BOUND_UNBOUNDED_FOLLOWING)) return OVER_SORTED;
    // Partitions that end with their window can be forgotten.
    FOR_EACH(key, over->partition) {
        const Column *column = (*key)->column;
        if (closing_column(relation->left, (ColumnList){&column, 1, 1})) return OVER_SORTED;
    }
    if (over->order.count == 0) return framed && !over->rows ? OVER_SORTED : OVER_AS_THEY_COME;
    const Ordering *first = over->order.items;
    bool timely = relation->left->is_timed && relation_timely(relation->left, first->value->column);
    return timely && !first->descending ? OVER_IN_TIME : OVER_SORTED;
}

bool over_is_prompt(const Relation *over) { return !has_frame(over) || over->over->end.kind != BOUND_FOLLOWING; }
