// FROM: names, files, subqueries, joins and UNNEST.
#include "frontend/sql/bind.h"

static Table aliased(Binder *binder, Table table, const From *from) {
    FOR_EACH(visible, table.names) {
        visible->starred = false;
        if (from->alias.text || from->kind == FROM_QUERY) visible->table = from->alias.text;
    }
    return renamed(binder, table, from->column_aliases);
}

static VisibleList joined_names(Binder *binder, VisibleList left, VisibleList right) {
    VisibleList names = {0};
    FOR_EACH(visible, left) VECTOR_PUSH(binder->arena, &names, *visible);
    FOR_EACH(visible, right) VECTOR_PUSH(binder->arena, &names, *visible);
    return names;
}

Relation *unnest(Binder *binder, Relation *relation, const Node *list, bool outer) {
    const Type *type = check_value(binder, list);
    if (!type) return NULL;
    if (without_null(type)->kind != TYPE_LIST)
        return fault(binder, list->span, "UNNEST takes an array, but this is %s",
                     scalar_type_spelling(binder->arena, type))
            .relation;
    Types *types = binder->scalars.builder.program->types;
    const Type *element = without_null(type)->element;
    relation = add_relation(
        binder, (Relation){RELATION_UNNEST, list->span, "unnested", relation, .value = list, .outer = outer});
    VECTOR_PUSH(binder->arena, &relation->columns,
                column_create(binder->arena, "unnest", outer ? with_null(types, element) : element));
    VECTOR_PUSH(binder->arena, &relation->columns,
                column_create(binder->arena, "ordinality", outer ? with_null(types, &type_i64) : &type_i64));
    return relation;
}

// As in Flink, an array of ROWs gives a column for each member if the alias names that many.
static void add_elements(Binder *binder, Table *own, const From *from) {
    const Column *element = own->relation->columns.items[0];
    NodeList members = members_of(binder, node_column(binder->arena, from->span, element));
    if (members.count < 2 || from->column_aliases.count != members.count + from->ordinality) {
        VECTOR_PUSH(binder->arena, &own->names,
                    (Visible){.name = from->alias.text ? from->alias.text : "unnest", .column = element});
        return;
    }
    FOR_EACH(member, members) {
        const Column *column = compute(binder, &own->relation, *member, (*member)->text, NULL);
        VECTOR_PUSH(binder->arena, &own->names, (Visible){.name = (*member)->text, .column = column});
    }
}

// The list may mention the columns to its left.
static Table bind_unnest(Binder *binder, Table left, const From *from, const Names *outer, bool padded) {
    if (from->arguments.count != 1) return fault(binder, from->span, "UNNEST of more than one array is not supported");
    const Node *list = resolve_plain(binder, &(Names){left.names, .outer = outer}, from->arguments.items[0], "UNNEST");
    Table own = {.relation = list ? unnest(binder, left.relation, list, padded) : NULL};
    if (!own.relation) return own;
    const Column *position = own.relation->columns.items[1];
    add_elements(binder, &own, from);
    if (from->ordinality) VECTOR_PUSH(binder->arena, &own.names, (Visible){.name = "ordinality", .column = position});
    own = aliased(binder, own, from);
    return (Table){own.relation, joined_names(binder, left.names, own.names)};
}

static Table bind_lateral(Binder *binder, Table left, const From *from, const Names *outer) {
    const Node *condition = from->condition;
    if (condition && condition->kind == NODE_NAME && same_name(condition->text, "true")) condition = NULL;
    if (from->using.count || from->natural || from->asof ||
        (from->join != JOIN_INNER && (from->join != JOIN_LEFT || condition)))
        return fault(binder, from->span, "UNNEST joins only by CROSS JOIN, JOIN ... ON, or LEFT JOIN ... ON TRUE");
    Table table = bind_unnest(binder, left, from->right, outer, from->join == JOIN_LEFT);
    if (!table.relation || !condition) return table;
    Names names = {table.names, .outer = outer};
    condition = resolve_plain(binder, &names, condition, "ON");
    return condition && apply_condition(binder, &names, &table.relation, condition) ? table : (Table){0};
}

void pad_side(Binder *binder, Relation *join, VisibleList names) {
    FOR_EACH(visible, names) {
        const Column *column = visible->column;
        if (column->type->kind == TYPE_OPTIONAL) continue;
        visible->column =
            column_create(binder->arena, column->name, with_null(binder->scalars.builder.program->types, column->type));
        VECTOR_PUSH(binder->arena, &join->items,
                    (Item){visible->column, node_column(binder->arena, join->span, column)});
    }
}

static NameList common_names(Binder *binder, const From *from, Table left, Table right) {
    NameList names = {0};
    FOR_EACH(one, left.names) {
        FOR_EACH(other, right.names)
            if (!one->qualified_only && !other->qualified_only && same_name(one->name, other->name))
                VECTOR_PUSH(binder->arena, &names, (Name){one->name, from->span});
    }
    return names;
}

typedef struct Pairing {
    Visible *sides[2];
} Pairing;

typedef VECTOR(Pairing) PairingList;

// Under ASOF, the last of the columns is the time.
static bool pair_columns(Binder *binder, const From *from, const Table sides[2], Relation *join,
                         PairingList *pairings) {
    NameList using = from->natural ? common_names(binder, from, sides[0], sides[1]) : from->using;
    FOR_EACH(name, using) {
        Pairing pairing = {{(Visible *)find_visible(binder, sides[0].names, *name),
                            (Visible *)find_visible(binder, sides[1].names, *name)}};
        if (!pairing.sides[0] || !pairing.sides[1]) return false;
        const Node *condition =
            node_call(binder->arena, name->span, from->asof && name == &using.items[using.count - 1] ? ">=" : "=",
                      node_column(binder->arena, name->span, pairing.sides[0]->column),
                      node_column(binder->arena, name->span, pairing.sides[1]->column), NULL);
        if (!check_condition(binder, condition)) return false;
        VECTOR_PUSH(binder->arena, &join->conditions, condition);
        VECTOR_PUSH(binder->arena, pairings, pairing);
    }
    return true;
}

// Each pair of USING becomes one column, which comes first.
static VisibleList merge_pairs(Binder *binder, JoinKind kind, PairingList pairings, Relation **join) {
    VisibleList names = {0};
    Span span = (*join)->span;
    FOR_EACH(pairing, pairings) {
        const Column *column = pairing->sides[kind == JOIN_RIGHT]->column;
        if (kind == JOIN_FULL)
            column = compute(binder, join,
                             node_call(binder->arena, span, "coalesce", node_column(binder->arena, span, column),
                                       node_column(binder->arena, span, pairing->sides[1]->column), NULL),
                             column->name, NULL);
        VECTOR_PUSH(binder->arena, &names, (Visible){.name = pairing->sides[0]->name, .column = column});
        pairing->sides[0]->qualified_only = pairing->sides[1]->qualified_only = true;
    }
    return names;
}

static bool is_inequality(const Node *node) {
    return node_is_call(node, "<") || node_is_call(node, "<=") || node_is_call(node, ">") || node_is_call(node, ">=");
}

// Whether it can be met before the nearest row is chosen.
static bool narrows_asof(Arena *arena, const Relation *join, const Node *condition) {
    if (relation_offers_all(arena, join->left, condition) || relation_offers_all(arena, join->right, condition))
        return true;
    for (int left = 0; left < 2 && node_is_call(condition, "="); left++)
        if (relation_offers_all(arena, join->left, condition->children.items[left]) &&
            relation_offers_all(arena, join->right, condition->children.items[1 - left]))
            return true;
    return false;
}

static const Node *asof_time(Binder *binder, Relation **side, const Node *value) {
    Types *types = binder->scalars.builder.program->types;
    bool is_date = without_null(check_value(binder, value)) == scalar_date_type(types);
    return node_column(binder->arena, value->span,
                       compute(binder, side, value, "time", is_date ? with_null(types, &type_time) : NULL));
}

// Moves the one inequality out of the conditions, as a comparison of a left and a right column of one type.
static bool split_asof(Binder *binder, Relation *join) {
    Arena *arena = binder->arena;
    NodeList equalities = {0}, others = {0};
    FOR_EACH(condition, join->conditions) {
        NodeList *list = narrows_asof(arena, join, *condition) ? &equalities : &others;
        VECTOR_PUSH(arena, list, *condition);
    }
    const Node *comparison = others.count == 1 && is_inequality(others.items[0]) ? others.items[0] : NULL;
    bool flipped = comparison && !relation_offers_all(arena, join->left, comparison->children.items[0]);
    if (!comparison || !relation_offers_all(arena, join->left, comparison->children.items[flipped]) ||
        !relation_offers_all(arena, join->right, comparison->children.items[!flipped]))
        return fault(binder, join->span,
                     "an ASOF join takes equalities between its sides, and one inequality between their times")
            .relation;
    const Node *left = asof_time(binder, &join->left, comparison->children.items[flipped]);
    const Node *right = asof_time(binder, &join->right, comparison->children.items[!flipped]);
    const Type *types[2] = {without_null(left->column->type), without_null(right->column->type)};
    if (!(types[0] == &type_time && types[1] == &type_time) &&
        !(type_is_integer(types[0]) && type_is_integer(types[1])))
        return fault(binder, comparison->span, "an ASOF join compares TIMESTAMPs and DATEs, or two integers").relation;
    bool backwards = (comparison->text[0] == '>') != flipped, strict = !comparison->text[1];
    join->join.asof = node_call(arena, comparison->span, backwards ? (strict ? ">" : ">=") : (strict ? "<" : "<="),
                                left, right, NULL);
    join->conditions = equalities;
    if (!join->left->is_timed) join->time_type = types[0] == &type_time ? &type_time : &type_i64;
    return true;
}

static JoinShape shape_of(JoinKind kind) {
    return (JoinShape){.pairs = kind != JOIN_SEMI && kind != JOIN_ANTI,
                       .matched = {kind == JOIN_SEMI},
                       .unmatched = {kind == JOIN_LEFT || kind == JOIN_FULL || kind == JOIN_ANTI,
                                     kind == JOIN_RIGHT || kind == JOIN_FULL}};
}

static Table bind_right_side(Binder *binder, const From *from, Table left, const Names *outer) {
    bool files_are_tables = binder->files_are_tables;
    binder->files_are_tables |= left.relation && !left.relation->is_table;
    Table right = bind_from(binder, from->right, outer);
    binder->files_are_tables = files_are_tables;
    return right;
}

// A bare file has no time by which to meet a stream that has, whichever side it is on.
static void take_as_table(Relation *file, const Relation *other) {
    if (file->kind != RELATION_INPUT || !file->input->inferred || file->is_timed || !other->is_timed) return;
    file->input->settings.first = file->is_table = true;
    file->time_type = NULL;
}

static Table bind_join(Binder *binder, const From *from, const Names *outer) {
    Table left = bind_from(binder, from->left, outer);
    if (from->right->kind == FROM_UNNEST) return left.relation ? bind_lateral(binder, left, from, outer) : left;
    Table sides[2] = {left, bind_right_side(binder, from, left, outer)};
    if (!sides[0].relation || !sides[1].relation) return (Table){0};
    if (from->asof && from->join != JOIN_INNER && from->join != JOIN_LEFT)
        return fault(binder, from->span, "an ASOF join is either inner or LEFT");
    if (!from->asof) take_as_table(sides[0].relation, sides[1].relation);
    Relation *join = add_relation(binder, (Relation){RELATION_JOIN, from->span, "joined", sides[0].relation,
                                                     sides[1].relation, .join = shape_of(from->join)});
    PairingList pairings = {0};
    if (!pair_columns(binder, from, sides, join, &pairings)) return (Table){0};
    if (from->condition) {
        Names names = {joined_names(binder, sides[0].names, sides[1].names), .outer = outer};
        const Node *condition = resolve_plain(binder, &names, from->condition, "ON");
        if (!check_condition(binder, condition)) return (Table){0};
        node_conjuncts(binder->arena, condition, &join->conditions);
    }
    if (from->asof && !split_asof(binder, join)) return (Table){0};
    if (!join->join.pairs) return (Table){join, sides[0].names};
    for (int side = 0; side < 2; side++)
        if (join->join.unmatched[1 - side]) pad_side(binder, join, sides[side].names);
    VisibleList merged = merge_pairs(binder, from->join, pairings, &join);
    return (Table){join, joined_names(binder, merged, joined_names(binder, sides[0].names, sides[1].names))};
}

Relation *one_empty_row(Binder *binder, Span span) {
    Relation *row = add_relation(binder, (Relation){.kind = RELATION_VALUES, span, "once"});
    VECTOR_PUSH(binder->arena, &row->rows, (NodeList){0});
    return row;
}

static Table bind_unaliased(Binder *binder, const From *from, const Names *outer) {
    switch (from->kind) {
    case FROM_NAME: return use_named(binder, from->name);
    case FROM_FILE: return bind_inferred(binder, from->name, from->options);
    case FROM_QUERY: return bind_query(binder, from->query, outer);
    case FROM_JOIN: return bind_join(binder, from, outer);
    case FROM_UNNEST:
        return bind_unnest(binder, (Table){.relation = one_empty_row(binder, from->span)}, from, outer, false);
    default: return bind_windowing(binder, from, outer);
    }
}

Table bind_from(Binder *binder, const From *from, const Names *outer) {
    bool files_are_tables = binder->files_are_tables;
    if (from->window.kind != CQL_NONE || from->kind >= FROM_TUMBLE) binder->files_are_tables = false;
    Table table = aliased(binder, bind_unaliased(binder, from, outer), from);
    binder->files_are_tables = files_are_tables;
    return table.relation && from->window.kind != CQL_NONE ? bind_cql_window(binder, table, &from->window) : table;
}
