// Sort. Its brackets hold Asc(key) and Desc(key); with perGroup, the other entries are what to group by.
#include "frontend/spade/frame.h"

static void lower_sort_key(Frame *frame, Sort *sort, const Syntax *syntax) {
    bool descending = token_is(syntax->token, "Desc");
    bool directed = syntax->kind == SYNTAX_CALL && (descending || token_is(syntax->token, "Asc"));
    if (directed && syntax->children.count != 1) {
        diagnose_error(frame->diagnostics, syntax->span, "%s takes one argument", syntax->token->text);
    } else if (!directed && sort->window.per_key) {
        spade_lower_keys(frame, syntax, &sort->keys);
    } else {
        SortKey key = {spade_lower_term(frame, directed ? syntax_child(syntax, 0) : syntax).code,
                       directed && descending};
        VECTOR_PUSH(frame->arena, &sort->order, key);
    }
}

static bool slides_by_one(const Window *window) {
    return window->size.kind == POLICY_COUNT && window->slide.kind == POLICY_COUNT && window->slide.amount == 1;
}

void spade_lower_sort(Site *site) {
    Sort *sort = ARENA_NEW(site->arena, Sort);
    const Inlet *inlet = &site->inputs.items[0];
    const Stream *output = site->outputs.items[0];
    site->node.kind = OPERATOR_SORT;
    site->node.sort = sort;
    site->builder->scope = &sort->scope;
    Frame frame = frame_open(site);
    frame_declare_row(&frame, 0, "row");
    if (output->type != inlet->type) {
        diagnose_error(site->diagnostics, output->header->name->span, "a Sort's output must have its input's schema");
        diagnose_hint(site->diagnostics, "write schemaFor(%s)", inlet->members.items[0]->name);
    }
    if (spade_lower_window(&frame, inlet, &sort->window) && sort->window.slide.kind && !slides_by_one(&sort->window))
        diagnose_error(site->diagnostics, inlet->clause->window_span, "a Sort can slide only as <count(n), count(1)>");
    uint32_t errors = site->diagnostics->error_count;
    if (site_expect_parameters(site, 1, UINT32_MAX, "keys, such as Asc(a), Desc(b)"))
        FOR_EACH(entry, site->call->parameters) lower_sort_key(&frame, sort, entry->value);
    if (!sort->order.count && site->diagnostics->error_count == errors)
        diagnose_error(site->diagnostics, site->node.span, "this Sort has no Asc(...) or Desc(...) to order by");
    sort->window.per_key &= sort->keys.count > 0;
}
