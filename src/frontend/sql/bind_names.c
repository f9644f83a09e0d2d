// Finds the columns that names stand for. A name is looked for in its own query before those around it.
#include "frontend/sql/bind.h"

#include <string.h>

// Aliases that use aliases can make an expression far larger than its text.
enum { ALIAS_PARTS_MAX = 200000, DEPTH_MAX = 1000 };

typedef struct Match {
    const Visible *visible;
    bool ambiguous;
} Match;

static bool answers_to(const Visible *visible, const char *table, const char *name) {
    return same_name(visible->name, name) && (table ? same_name(visible->table, table) : !visible->qualified_only);
}

// Case matters only where nothing else tells two columns apart.
static Match match(VisibleList columns, const char *table, const char *name) {
    Match loose = {0}, exact = {0};
    FOR_EACH(visible, columns) {
        if (!answers_to(visible, table, name)) continue;
        loose = (Match){visible, loose.ambiguous || (loose.visible && loose.visible->column != visible->column)};
        if (strcmp(visible->name, name) != 0) continue;
        exact = (Match){visible, exact.ambiguous || (exact.visible && exact.visible->column != visible->column)};
    }
    return exact.visible && !exact.ambiguous ? exact : loose;
}

static const Visible *unambiguous(Binder *binder, Match found, Name name) {
    if (!found.visible || !found.ambiguous) return found.visible;
    fault(binder, name.span, "more than one column is called \"%s\"", name.text);
    if (found.visible->table)
        diagnose_hint(binder->diagnostics, "name its table, as in %s.%s", found.visible->table, name.text);
    return NULL;
}

static void report_unknown(Binder *binder, const Names *names, const char *table, Name name) {
    enum { LISTED_MAX = 12 };
    if (table)
        fault(binder, name.span, "\"%s\" has no column \"%s\"", table, name.text);
    else
        fault(binder, name.span, "unknown column \"%s\"", name.text);
    Suggestion suggestion = {.wanted = name.text};
    const char *list = NULL;
    uint32_t listed = 0;
    FOR_EACH(visible, names->columns) {
        if (table ? !same_name(visible->table, table) : visible->qualified_only) continue;
        suggestion_offer(&suggestion, visible->name);
        if (listed <= LISTED_MAX)
            list = arena_format(binder->arena, "%s%s%s", list ? list : "", list ? ", " : "",
                                listed < LISTED_MAX ? visible->name : "...");
        listed++;
    }
    for (uint32_t i = 0; !table && i < names->alias_count; i++)
        if (names->aliases[i].alias.text) suggestion_offer(&suggestion, names->aliases[i].alias.text);
    diagnose_suggestion(binder->diagnostics, &suggestion);
    if (!suggestion.best && list) diagnose_hint(binder->diagnostics, "the columns are %s", list);
    if (name.span.file && name.span.file->text.bytes[name.span.offset] == '"')
        diagnose_hint(binder->diagnostics, "double quotes enclose a name; text goes in single ones");
}

const Visible *find_visible(Binder *binder, VisibleList columns, Name name) {
    Match found = match(columns, NULL, name.text);
    if (!found.visible) report_unknown(binder, &(Names){.columns = columns}, NULL, name);
    return unambiguous(binder, found, name);
}

static const Node *column_node(Binder *binder, Match found, const Node *node) {
    const Visible *visible = unambiguous(binder, found, (Name){node->text, node->span});
    return visible ? node_column(binder->arena, node->span, visible->column) : NULL;
}

static int64_t find_alias(const Names *names, const char *name) {
    for (uint32_t i = 0; i < names->alias_count; i++)
        if (same_name(names->aliases[i].alias.text, name)) return i;
    return -1;
}

// An alias means its expression, which sees only the aliases before it.
static const Node *resolve_alias(Binder *binder, const Names *names, uint32_t index, Span span) {
    if (binder->alias_parts > ALIAS_PARTS_MAX) return NULL;
    if (binder->depth > DEPTH_MAX) binder->alias_parts = ALIAS_PARTS_MAX + 1;
    binder->aliases_open++;
    const Node *value = resolve(binder, &(Names){names->columns, names->aliases, index, ALIASES_LAST, names->outer},
                                names->aliases[index].value);
    if (--binder->aliases_open > 0 || binder->alias_parts <= ALIAS_PARTS_MAX) return value;
    fault(binder, span, "with its aliases written out, this is too large");
    diagnose_hint(binder->diagnostics, "compute some of them in a subquery in FROM");
    return NULL;
}

// Flink's third column of a window is its last moment.
static const Node *window_time(Binder *binder, VisibleList columns, const char *table, const Node *name) {
    Match end = same_name(name->text, "window_time") ? match(columns, table, "window_end") : (Match){0};
    if (!end.visible || end.ambiguous || !end.visible->column->is_end) return NULL;
    Arena *arena = binder->arena;
    const Node *tick = node_number(arena, name->span, 1);
    if (end.visible->column->type == &type_time) {
        Node interval = *node_call(arena, name->span, "millisecond", tick, NULL);
        interval.kind = NODE_INTERVAL;
        tick = arena_copy(arena, &interval, sizeof interval);
    }
    return node_call(arena, name->span, "-", node_column(arena, name->span, end.visible->column), tick, NULL);
}

static const Node *resolve_name(Binder *binder, const Names *names, const Node *node) {
    Match found = match(names->columns, NULL, node->text);
    int64_t alias = find_alias(names, node->text);
    if (alias >= 0 && (!found.visible || found.ambiguous || names->alias_use == ALIASES_FIRST))
        return resolve_alias(binder, names, (uint32_t)alias, node->span);
    for (const Names *level = names->outer; level && !found.visible; level = level->outer)
        found = match(level->columns, NULL, node->text);
    if (found.visible) return column_node(binder, found, node);
    if (scalar_knows_name(node->text)) return node;
    const Node *last_moment = window_time(binder, names->columns, NULL, node);
    if (last_moment) return last_moment;
    report_unknown(binder, names, NULL, (Name){node->text, node->span});
    return NULL;
}

static bool has_table(VisibleList columns, const char *table) {
    FOR_EACH(visible, columns)
        if (same_name(visible->table, table)) return true;
    return false;
}

static const Node *report_unknown_table(Binder *binder, const Names *names, const Node *name) {
    fault(binder, name->span, "no table or column here is called \"%s\"", name->text);
    Suggestion suggestion = {.wanted = name->text};
    FOR_EACH(visible, names->columns) {
        if (visible->table) suggestion_offer(&suggestion, visible->table);
        suggestion_offer(&suggestion, visible->name);
    }
    diagnose_suggestion(binder->diagnostics, &suggestion);
    return NULL;
}

typedef struct Resolution {
    Binder *binder;
    const Names *names;
} Resolution;

static const Node *resolve_part(const Node *node, void *data) {
    const Resolution *resolution = data;
    return resolve(resolution->binder, resolution->names, node);
}

// a.b is a column of the table a, or else a member of the column a.
static const Node *resolve_qualified(Binder *binder, const Names *names, const Node *node) {
    const Node *qualifier = node->children.items[0];
    const Names *level = names;
    do {
        Match found = match(level->columns, qualifier->text, node->text);
        if (found.visible) return column_node(binder, found, node);
        if (match(level->columns, NULL, qualifier->text).visible || find_alias(level, qualifier->text) >= 0)
            return node_map(binder->arena, node, resolve_part, &(Resolution){binder, names});
        if (!has_table(level->columns, qualifier->text)) continue;
        const Node *last_moment = window_time(binder, level->columns, qualifier->text, node);
        if (last_moment) return last_moment;
        report_unknown(binder, level, qualifier->text, (Name){node->text, node->span});
        return NULL;
    } while ((level = level->outer));
    return report_unknown_table(binder, names, qualifier);
}

static bool is_aggregate_call(const Node *node) {
    return node->kind == NODE_CALL && !node->over && is_aggregate(node->text);
}

static const Node *resolve_kind(Binder *binder, const Names *names, const Node *node) {
    if (node->kind == NODE_NAME) return resolve_name(binder, names, node);
    if (node->kind == NODE_FIELD && node->children.items[0]->kind == NODE_NAME)
        return resolve_qualified(binder, names, node);
    if (node->kind == NODE_STAR) {
        fault(binder, node->span, "* may stand only by itself in a select list, or in COUNT(*)");
        return NULL;
    }
    bool plain_call = node->kind == NODE_CALL && !node->over && !is_aggregate(node->text);
    // Otherwise the argument of an unknown aggregate would be blamed for not being in GROUP BY.
    if (plain_call && !scalar_check_name(&binder->scalars, node)) return NULL;
    if (plain_call && (node->distinct || node->filter || node->order.count)) {
        fault(binder, node->span, "%s is no aggregate, so it takes no DISTINCT, ORDER BY or FILTER", node->text);
        return NULL;
    }
    Names inner = *names;
    if (is_aggregate_call(node)) inner.alias_use = ALIASES_LAST;
    return node_map(binder->arena, node, resolve_part, &(Resolution){binder, &inner});
}

const Node *resolve(Binder *binder, const Names *names, const Node *node) {
    binder->alias_parts += binder->aliases_open > 0;
    binder->depth++;
    const Node *resolved = resolve_kind(binder, names, node);
    binder->depth--;
    return resolved;
}

typedef struct Findings {
    const Node *aggregate, *over, *subquery;
} Findings;

static void note_part(const Node *node, void *data) {
    Findings *findings = data;
    if (is_aggregate_call(node)) findings->aggregate = node;
    if (node->over || node_is_call(node, "unnest")) findings->over = node;
    if (node->query) findings->subquery = node;
}

static Findings findings_of(const Node *node) {
    Findings findings = {0};
    node_walk(node, note_part, &findings);
    return findings;
}

bool has_aggregate(const Node *node) { return findings_of(node).aggregate != NULL; }

bool refuse_aggregates(Binder *binder, const Node *node, const char *clause) {
    Findings findings = findings_of(node);
    const Node *found = findings.over ? findings.over : findings.aggregate;
    if (!found) return true;
    fault(binder, found->span, "%s cannot stand in %s",
          found->over     ? "OVER"
          : findings.over ? "UNNEST"
                          : "an aggregate",
          clause);
    if (strcmp(clause, "WHERE") == 0 && (found->over || !findings.over))
        diagnose_hint(binder->diagnostics, "%s filters on it", found->over ? "QUALIFY" : "HAVING");
    return false;
}

const Node *resolve_plain(Binder *binder, const Names *names, const Node *node, const char *clause) {
    const Node *resolved = resolve(binder, names, node);
    if (!resolved || !refuse_aggregates(binder, resolved, clause)) return NULL;
    const Node *subquery = findings_of(resolved).subquery;
    if (subquery) fault(binder, subquery->span, "a subquery in %s is not supported", clause);
    return !subquery && check_value(binder, resolved) ? resolved : NULL;
}

static bool is_excluded(const Node *star, const char *name) {
    FOR_EACH(excluded, star->excluded)
        if (same_name(excluded->text, name)) return true;
    return false;
}

NodeList members_of(Binder *binder, const Node *row) {
    NodeList members = {0};
    const Type *type = without_null(check_value(binder, row));
    Types *types = binder->scalars.builder.program->types;
    if (type->kind != TYPE_RECORD || type == scalar_date_type(types) || type == scalar_interval_type(types))
        return members;
    for (uint32_t i = 0; i < type->count; i++) {
        Node field = *node_call(binder->arena, row->span, type->fields[i].name, row, NULL);
        field.kind = NODE_FIELD;
        VECTOR_PUSH(binder->arena, &members, arena_copy(binder->arena, &field, sizeof field));
    }
    return members;
}

bool expand_members(Binder *binder, const Names *names, const Node *star, NodeList *values) {
    const Node *owner = star->children.count ? star->children.items[0] : NULL;
    if (!owner || (owner->kind == NODE_NAME && has_table(names->columns, owner->text))) return true;
    const Node *row = resolve_plain(binder, names, owner, "front of .*");
    if (!row) return false;
    NodeList members = members_of(binder, row);
    if (members.count == 0) {
        fault(binder, owner->span, "only a ROW, or the name of a table in FROM, may stand before .*");
    } else if (star->excluded.count) {
        fault(binder, star->span, "EXCLUDE of a ROW's members is not supported");
    }
    *values = members;
    return members.count && !star->excluded.count;
}

bool expand_star(Binder *binder, const Names *names, const Node *star, VisibleList *into) {
    const Node *table = star->children.count ? star->children.items[0] : NULL;
    if (names->columns.count == 0) {
        fault(binder, star->span, "* needs a FROM");
        return false;
    }
    FOR_EACH(excluded, star->excluded) {
        if (match(names->columns, table ? table->text : NULL, excluded->text).visible) continue;
        report_unknown(binder, names, table ? table->text : NULL, *excluded);
        return false;
    }
    FOR_EACH(visible, names->columns) {
        bool brought = table ? same_name(visible->table, table->text) : !visible->qualified_only;
        if (brought && !visible->unstarred && !is_excluded(star, visible->name))
            VECTOR_PUSH(binder->arena, into, (Visible){NULL, visible->name, visible->column, .starred = true});
    }
    return true;
}
