// Aggregate and its folds.
#include "frontend/spade/frame.h"

#include "il/operations.h"

#include <string.h>

static const struct {
    const char *name;
    FoldKind kind;
} folds[] = {
    {"Cnt", FOLD_COUNT},
    {"Count", FOLD_COUNT},
    {"Sum", FOLD_SUM},
    {"Avg", FOLD_AVERAGE},
    {"Average", FOLD_AVERAGE},
    {"Min", FOLD_MINIMUM},
    {"Max", FOLD_MAXIMUM},
    {"Any", FOLD_FIRST},
    {"First", FOLD_FIRST},
    {"Last", FOLD_LAST},
    {"Col", FOLD_COLLECT},
    {"Collect", FOLD_COLLECT},
    {"DCol", FOLD_DISTINCT},
    {"ColDistinct", FOLD_DISTINCT},
    {"CollectDistinct", FOLD_DISTINCT},
    {"DCnt", FOLD_COUNT_DISTINCT},
    {"CntDistinct", FOLD_COUNT_DISTINCT},
    {"CountDistinct", FOLD_COUNT_DISTINCT},
    {"DistinctCount", FOLD_COUNT_DISTINCT},
};

FoldKind spade_fold_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(folds); i++)
        if (strcmp(folds[i].name, name) == 0) return folds[i].kind;
    return FOLD_KIND_COUNT;
}

void spade_suggest_folds(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(folds); i++) suggestion_offer(suggestion, folds[i].name);
}

const Expression *spade_add_fold(Frame *frame, FoldKind kind, const Expression *argument) {
    Builder *builder = frame->builder;
    FOR_EACH(fold, frame->aggregate->folds)
        if (fold->kind == kind && (!argument || expression_equal(fold->argument, argument)))
            return build_local(builder, fold->result);
    const char *name = fold_name(kind);
    if (argument && argument->kind == EXPRESSION_FIELD)
        name =
            arena_format(frame->arena, "%s_%s", name, argument->operands.items[0]->type->fields[argument->index].name);
    const Type *type = fold_type(builder->program->types, kind, argument ? argument->type : NULL);
    Fold fold = {kind, argument, build_declare_local(builder, name, type), .span = builder->span};
    VECTOR_PUSH(frame->arena, &frame->aggregate->folds, fold);
    return build_local(builder, fold.result);
}

const Expression *spade_lower_fold(Frame *frame, const Syntax *call) {
    const char *name = call->token->text;
    FoldKind kind = spade_fold_named(name);
    Aggregate *aggregate = frame->aggregate;
    if (!aggregate || call->children.count > 1 || (call->children.count == 0 && kind != FOLD_COUNT)) {
        diagnose_error(frame->diagnostics, call->span, "%s %s", name,
                       aggregate ? "takes one argument" : "belongs in an Aggregate's braces, outside any other fold");
        return NULL;
    }
    frame->aggregate = NULL;
    const Expression *argument = call->children.count ? spade_lower_term(frame, syntax_child(call, 0)).code : NULL;
    frame->aggregate = aggregate;
    if (call->children.count && !argument) return NULL;
    frame->builder->span = call->span;
    if (!argument || kind == FOLD_COUNT) return spade_add_fold(frame, kind, NULL);
    if (fold_type(frame->builder->program->types, kind, argument->type)) return spade_add_fold(frame, kind, argument);
    diagnose_error(frame->diagnostics, call->span, "%s cannot take %s", name,
                   spade_a_type(frame->arena, argument->type));
    return NULL;
}

// option := "aggregateIncompleteWindows" [("=" | ":") ("true" | "false")]
// False if the entry is no option, but something to group by.
static bool take_option(const Site *site, Entry entry, Window *window) {
    static const char word[] = "aggregateIncompleteWindows";
    Entry option = entry_as_option(entry), setting = {.value = option.value};
    bool bare = entry_is_flag(&entry, word), named = option.name && token_is(option.name, word);
    if (!bare && !named && !entry.name) return false;
    if (!bare && !named) {
        diagnose_error(site->diagnostics, entry.name->span, "the option \"%s\" is not supported", entry.name->text);
        diagnose_hint(site->diagnostics, "the brackets of Aggregate hold what to group by, and perhaps %s", word);
    } else if (bare || entry_is_flag(&setting, "true")) {
        window->eager = window->slide.kind != POLICY_NONE;
        if (!window->eager && window->size.kind != POLICY_NONE)
            diagnose_error(site->diagnostics, entry.value->span, "%s needs a sliding window", word);
    } else if (!entry_is_flag(&setting, "false")) {
        diagnose_error(site->diagnostics, option.value->span, "%s must be true or false", word);
    }
    return true;
}

void spade_lower_aggregate(Site *site) {
    Aggregate *aggregate = ARENA_NEW(site->arena, Aggregate);
    site->node.kind = OPERATOR_AGGREGATE;
    site->node.aggregate = aggregate;
    site->builder->scope = &aggregate->scope;
    Frame frame = frame_open(site);
    frame_declare_row(&frame, 0, "row");
    spade_lower_window(&frame, &site->inputs.items[0], &aggregate->window);
    FOR_EACH(entry, site->call->parameters)
        if (!take_option(site, *entry, &aggregate->window)) spade_lower_keys(&frame, entry->value, &aggregate->keys);
    aggregate->window.per_key &= aggregate->keys.count > 0;
    frame.aggregate = aggregate;
    aggregate->yield = spade_lower_tuple(&frame, site->outputs.items[0]);
}
