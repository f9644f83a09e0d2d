// Unfolds the tree of streams into nodes, and joins them by channels whose types must agree.
#include "frontend/streamit/network.h"

#define NODES_MAX 50000
#define NESTING_MAX 1000

// A stream from outside. A side that moves no items has no end, whatever its type.
typedef struct Outline {
    const Type *input, *output;
    End *entry, *exit;
    const char *name;
    Span span;
} Outline;

static Outline unfold(Unit *unit, const Instance *instance);

static Node *node_at(Unit *unit, uint32_t index) { return &unit->network->nodes.items[index]; }

static uint32_t add_node(Unit *unit, Node node) {
    if (unit->network->nodes.count == NODES_MAX)
        streamit_fault(unit, node.span, "the graph has more than %d filters, splitters and joiners", NODES_MAX);
    VECTOR_PUSH(unit->arena, &unit->network->nodes, node);
    return unit->network->nodes.count - 1;
}

static End *add_end(Unit *unit, uint32_t node, bool input, const Type *type, uint64_t items) {
    if (items > ROUND_ITEMS_MAX)
        streamit_fault(unit, node_at(unit, node)->span, "the weights add up to more than %d", ROUND_ITEMS_MAX);
    uint32_t count = (uint32_t)items;
    End *end = ARENA_NEW(unit->arena, End);
    *end = (End){.node = node,
                 .type = type,
                 .rate = {count, count},
                 .first_rate = {count, count},
                 .peek = count,
                 .first_peek = count};
    EndList *ends = input ? &node_at(unit, node)->inputs : &node_at(unit, node)->outputs;
    VECTOR_PUSH(unit->arena, ends, end);
    return end;
}

// An outline for the side of a splitter or joiner that faces one branch.
static Outline face(Unit *unit, uint32_t node, bool input, const Type *type, uint64_t items) {
    End *end = items ? add_end(unit, node, input, type, items) : NULL;
    return (Outline){type, type, end, end, node_at(unit, node)->name, node_at(unit, node)->span};
}

static void connect_streams(Unit *unit, Outline from, Outline to, Span span) {
    if (from.output != to.input && (from.exit || to.entry))
        streamit_fault(unit, span, "%s gives %s, but %s takes %s", from.name, streamit_spell_type(unit, from.output),
                       to.name, streamit_spell_type(unit, to.input));
    bool gives = from.exit && from.exit->rate.most, takes = to.entry && to.entry->rate.most;
    if ((from.exit || to.entry) && !(gives && takes))
        streamit_fault(unit, span, "the rates cannot balance: %s pushes %s, and %s pops %s", from.name,
                       gives ? "items" : "nothing", to.name, takes ? "items" : "nothing");
    if (!from.exit || !to.entry) return;
    from.exit->other = to.entry;
    to.entry->other = from.exit;
}

static Outline unfold_filter(Unit *unit, const Instance *instance, Outline outline) {
    Filter *filter = streamit_filter_create(unit, instance);
    const char *name = instance->creation && instance->creation->anonymous
                           ? arena_format(unit->arena, "%s_filter", instance->name)
                           : instance->name;
    uint32_t node = add_node(unit, (Node){.kind = NODE_FILTER, .name = name, .span = outline.span, .filter = filter});
    outline = (Outline){.input = filter->input, .output = filter->output, .name = name, .span = outline.span};
    if (filter->work.peek.most || filter->first.peek.most) {
        End *entry = outline.entry = add_end(unit, node, true, filter->input, filter->work.peek.least);
        entry->rate = filter->work.pop;
        entry->first_rate = filter->first.pop;
        entry->first_peek = filter->first.peek.least;
    }
    if (filter->work.push.most || filter->first.push.most) {
        outline.exit = add_end(unit, node, false, filter->output, 0);
        outline.exit->rate = filter->work.push;
        outline.exit->first_rate = filter->first.push;
    }
    node_at(unit, node)->paced = !outline.entry;
    return outline;
}

static Outline unfold_built_in(Unit *unit, const Instance *instance, Outline outline) {
    const Creation *creation = instance->creation;
    NodeKind kind = !instance->path                          ? NODE_IDENTITY
                    : token_is(creation->name, "FileReader") ? NODE_READER
                                                             : NODE_WRITER;
    bool bits = token_is(creation->item.name, "bit") && instance->item == &type_i32;
    uint32_t node = add_node(
        unit, (Node){.kind = kind, .name = instance->name, .span = outline.span, .path = instance->path, .bits = bits});
    if (kind != NODE_READER) outline.entry = add_end(unit, node, true, outline.input = instance->item, 1);
    if (kind != NODE_WRITER)
        outline.exit = add_end(unit, node, false, outline.output = instance->item, kind == NODE_READER && bits ? 8 : 1);
    return outline;
}

static Outline unfold_pipeline(Unit *unit, const Composition *made, Outline whole) {
    Outline last = whole;
    for (uint32_t i = 0; i < made->children.count; i++) {
        Outline next = unfold(unit, &made->children.items[i]);
        if (i > 0) connect_streams(unit, last, next, next.span);
        if (i == 0) whole = (Outline){.input = next.input, .entry = next.entry, .name = whole.name, .span = whole.span};
        last = next;
    }
    whole.output = last.output;
    whole.exit = last.exit;
    return whole;
}

static bool check_routing(Unit *unit, const Routing *routing, const char *word, uint32_t branches, Span span) {
    uint32_t count = routing->weights.count;
    if (!routing->step)
        streamit_fault(unit, span, "this stream needs a %s statement", word);
    else if (count > 1 && count != branches)
        streamit_fault(unit, routing->step->span, "there must be one weight, or one for each branch: %u, not %u",
                       branches, count);
    return !unit->muted;
}

static uint32_t weight_of(const Routing *routing, uint32_t branch, const Type *type) {
    if (type == &type_void) return 0;
    return routing->weights.count ? routing->weights.items[routing->weights.count > 1 ? branch : 0] : 1;
}

static uint32_t add_router(Unit *unit, const Routing *routing, const char *owner) {
    const Step *step = routing->step;
    NodeKind kind = step->duplicates ? NODE_DUPLICATE : step->kind == STEP_SPLIT ? NODE_SPLIT : NODE_JOIN;
    const char *name = arena_format(unit->arena, "%s_%s", owner, kind == NODE_JOIN ? "join" : "split");
    return add_node(unit, (Node){.kind = kind, .name = name, .span = step->span});
}

// Gives a splitter its input, or a joiner its output, if any branch has a weight.
static End *close_router(Unit *unit, uint32_t node) {
    const Node *router = node_at(unit, node);
    EndList branches = router->kind == NODE_JOIN ? router->inputs : router->outputs;
    uint64_t total = 0;
    FOR_EACH(branch, branches) total += (*branch)->rate.least;
    if (branches.count == 0) return NULL;
    return add_end(unit, node, router->kind != NODE_JOIN, branches.items[0]->type,
                   router->kind == NODE_DUPLICATE ? 1 : total);
}

// The type of a splitter or joiner is that of the first branch that has one.
static const Type *first_type(const Type *found, const Type *offered) { return found == &type_void ? offered : found; }

static Outline unfold_splitjoin(Unit *unit, const Composition *made, Outline whole) {
    uint32_t count = made->children.count;
    if (!check_routing(unit, &made->split, "split", count, whole.span) ||
        !check_routing(unit, &made->join, "join", count, whole.span))
        return whole;
    uint32_t splitter = add_router(unit, &made->split, whole.name);
    Outline *branches = ARENA_ARRAY(unit->arena, Outline, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first_node = unit->network->nodes.count;
        Outline branch = branches[i] = unfold(unit, &made->children.items[i]);
        uint32_t weight =
            made->split.step->duplicates ? branch.entry != NULL : weight_of(&made->split, i, branch.input);
        whole.input = first_type(whole.input, branch.input);
        whole.output = first_type(whole.output, branch.output);
        if (branch.entry && weight == 0 && weight_of(&made->join, i, branch.output) == 0) {
            unit->network->nodes.count = first_node; // It can never fire, and nothing waits for it.
            branches[i].exit = NULL;
        } else {
            connect_streams(unit, face(unit, splitter, false, whole.input, weight), branch, branch.span);
        }
    }
    uint32_t joiner = add_router(unit, &made->join, whole.name);
    for (uint32_t i = 0; i < count; i++)
        connect_streams(unit, branches[i],
                        face(unit, joiner, true, whole.output, weight_of(&made->join, i, branches[i].output)),
                        branches[i].span);
    whole.entry = close_router(unit, splitter);
    whole.exit = close_router(unit, joiner);
    return whole;
}

// Puts the body or the loop, if there is one, after `before`.
static Outline follow_with(Unit *unit, Outline before, const Instance *part) {
    if (!part->creation) return before;
    Outline next = unfold(unit, part);
    connect_streams(unit, before, next, next.span);
    return next;
}

static void preload(Unit *unit, const Composition *made, End *back) {
    Coder coder = {.unit = unit, .builder = {.program = unit->program}};
    if ((uint64_t)made->enqueued.count * back->type->size > TYPE_BYTES_MAX)
        streamit_fault(unit, made->enqueued.items[0].span, "more than 16 MiB is enqueued");
    FOR_EACH(item, made->enqueued) {
        coder.builder.span = item->span;
        VECTOR_PUSH(unit->arena, &back->enqueued, streamit_coerce(&coder, item->value, back->type, item->span));
    }
}

// The joiner's type is the body's, so its ends are made after that.
static Outline unfold_feedbackloop(Unit *unit, const Composition *made, Outline whole, const Outline *declared) {
    if (!check_routing(unit, &made->join, "join", 2, whole.span) ||
        !check_routing(unit, &made->split, "split", 2, whole.span))
        return whole;
    uint32_t joiner = add_router(unit, &made->join, whole.name);
    Outline body = made->body.creation ? unfold(unit, &made->body) : whole;
    const Type *inner = body.input;
    if (!made->body.creation)
        inner = declared               ? first_type(declared->input, declared->output)
                : made->enqueued.count ? made->enqueued.items[0].value->type
                                       : inner;
    if (inner == &type_void)
        streamit_fault(unit, whole.span, "this feedbackloop needs a body that takes items, or its types");
    whole.input = declared && declared->input == &type_void ? &type_void : inner;
    whole.entry = face(unit, joiner, true, inner, weight_of(&made->join, 0, whole.input)).entry;
    Outline back = face(unit, joiner, true, inner, weight_of(&made->join, 1, inner)), joined = back;
    joined.exit = close_router(unit, joiner);
    if (made->body.creation) connect_streams(unit, joined, body, body.span);
    Outline given = made->body.creation ? body : joined;

    uint32_t splitter = add_router(unit, &made->split, whole.name);
    whole.output = declared && declared->output == &type_void ? &type_void : given.output;
    whole.exit = face(unit, splitter, false, given.output, weight_of(&made->split, 0, whole.output)).exit;
    Outline returned = face(unit, splitter, false, given.output, weight_of(&made->split, 1, given.output)),
            split = returned;
    split.entry = close_router(unit, splitter);
    connect_streams(unit, given, split, split.span);
    connect_streams(unit, follow_with(unit, returned, &made->loop), back, back.span);
    if (back.entry) preload(unit, made, back.entry);
    node_at(unit, joiner)->paced = back.entry && !whole.entry;
    return whole;
}

static void check_side(Unit *unit, const Outline *found, const End *end, const Type *declared, const char *verb,
                       Span span) {
    if (end && end->type != declared)
        streamit_fault(unit, span, "%s is declared to %s %s, but its streams %s %s", found->name, verb,
                       streamit_spell_type(unit, declared), verb, streamit_spell_type(unit, end->type));
}

static Outline unfold_composite(Unit *unit, const Instance *instance, Outline outline) {
    const Stream *stream = instance->stream;
    Coder coder = {.unit = unit, .scope = instance->scope};
    Outline declared = {0};
    if (stream->input.name)
        declared = (Outline){.input = streamit_resolve_channel_type(&coder, stream->input),
                             .output = streamit_resolve_channel_type(&coder, stream->output)};
    Composition made = streamit_compose(unit, instance);
    if (stream->kind != STREAM_FEEDBACKLOOP && made.children.count == 0)
        streamit_fault(unit, outline.span, "nothing is added to this stream");
    if (unit->muted) return outline;
    outline = stream->kind == STREAM_PIPELINE ? unfold_pipeline(unit, &made, outline)
              : stream->kind == STREAM_SPLITJOIN
                  ? unfold_splitjoin(unit, &made, outline)
                  : unfold_feedbackloop(unit, &made, outline, declared.input ? &declared : NULL);
    if (!declared.input) return outline;
    check_side(unit, &outline, outline.entry, declared.input, "take", stream->input.name->span);
    check_side(unit, &outline, outline.exit, declared.output, "give", stream->output.name->span);
    outline.input = declared.input;
    outline.output = declared.output;
    return outline;
}

static Outline unfold(Unit *unit, const Instance *instance) {
    Outline outline = {.input = &type_void,
                       .output = &type_void,
                       .name = instance->name,
                       .span = instance->creation ? instance->creation->span : instance->stream->name->span};
    if (unit->network->depth == NESTING_MAX)
        streamit_fault(unit, outline.span, "streams are nested too deeply; is the recursion endless?");
    if (unit->muted) return outline;
    if (!instance->stream) return unfold_built_in(unit, instance, outline);
    if (instance->stream->kind == STREAM_FILTER) return unfold_filter(unit, instance, outline);
    unit->network->depth++;
    outline = unfold_composite(unit, instance, outline);
    unit->network->depth--;
    return outline;
}

void streamit_network_build(Unit *unit, const Stream *top) {
    Network *network = unit->network = ARENA_NEW(unit->arena, Network);
    *network = (Network){.scope = unit->statics, .blueprints = {.arena = unit->arena}};
    streamit_scope_add(unit, &network->scope,
                       (Symbol){.name = PRINTED_NAME, .type = unit->texts, .kind = SYMBOL_KNOWN});
    Symbol seed = {
        .name = SEED_NAME, .type = &type_u64, .kind = SYMBOL_KNOWN, .value = ARENA_NEW(unit->arena, uint64_t)};
    streamit_scope_add(unit, &network->scope, seed);
    unfold(unit, &(Instance){.stream = top, .name = top->name->text, .scope = network->scope});
}
