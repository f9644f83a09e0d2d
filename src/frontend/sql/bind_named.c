// Streams, tables, views and WITH queries by name. Each is bound once, however often it is used.
#include "frontend/sql/bind.h"

Named *find_named(const Binder *binder, const char *name) {
    for (uint32_t i = binder->named.count; i-- > 0;)
        if (same_name(binder->named.items[i]->name.text, name)) return binder->named.items[i];
    return NULL;
}

// Its uses point at an operator that adds nothing, and that no pass replaces.
static Table shareable(Binder *binder, Name name, Table table) {
    if (!table.relation) return table;
    table.relation = add_relation(binder, (Relation){RELATION_COMPUTE, name.span, name.text, .left = table.relation});
    VECTOR_PUSH(binder->arena, &binder->shared, table.relation);
    return table;
}

Named *add_named(Binder *binder, Name name, Table table) {
    Named *named = ARENA_NEW(binder->arena, Named);
    *named = (Named){.name = name, .table = shareable(binder, name, table)};
    VECTOR_PUSH(binder->arena, &binder->named, named);
    return named;
}

static Table report_unknown(Binder *binder, Name name) {
    fault(binder, name.span, "unknown stream, table or view \"%s\"", name.text);
    Suggestion suggestion = {.wanted = name.text};
    suggestion_offer(&suggestion, "stdin");
    FOR_EACH(named, binder->named) suggestion_offer(&suggestion, (*named)->name.text);
    diagnose_suggestion(binder->diagnostics, &suggestion);
    if (!suggestion.best) diagnose_hint(binder->diagnostics, "a file's path goes in single quotes");
    return (Table){0};
}

// It is known everywhere from its first mention on, even if that is inside a WITH.
static Named *standard_input(Binder *binder, Name name) {
    if (!binder->standard_input) {
        bool files_are_tables = binder->files_are_tables;
        binder->files_are_tables = false;
        Table table = bind_inferred(binder, (Name){"-", name.span}, (OptionList){0});
        binder->files_are_tables = files_are_tables;
        binder->standard_input = add_named(binder, name, table);
        binder->named.count--;
    }
    return binder->standard_input;
}

Table use_named(Binder *binder, Name name) {
    Named *named = find_named(binder, name.text);
    if (!named && same_name(name.text, "stdin")) named = standard_input(binder, name);
    if (!named) return report_unknown(binder, name);
    if (named->written.relation && !named->is_read) named->table = shareable(binder, named->name, named->written);
    named->is_read = true;
    Relation *shared = named->table.relation;
    if (!shared) return (Table){0};
    Table use = {.relation = add_relation(binder, (Relation){RELATION_SHARED, name.span, name.text, .left = shared})};
    FOR_EACH(visible, named->table.names) {
        const Column *column = visible->column;
        if (shared->uses > 0) column = arena_copy(binder->arena, column, sizeof *column);
        VECTOR_PUSH(binder->arena, &use.relation->items,
                    (Item){column, node_column(binder->arena, name.span, visible->column)});
        VECTOR_PUSH(binder->arena, &use.names,
                    (Visible){name.text, visible->name, column, .unstarred = visible->unstarred});
    }
    shared->uses++;
    return use;
}
