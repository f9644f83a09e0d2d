// Functor, Punctor and Split: operators that handle each tuple as it comes, and may have state and history.
#include "frontend/spade/frame.h"

// A definition has an operator to itself, and is named after it: Functor_Trades.
Frame spade_open_definition(Site *site) {
    Arena *arena = site->arena;
    Definition *definition = ARENA_NEW(arena, Definition);
    definition->name = arena_format(arena, "%s_%s", site->call->name->text, site->outputs.items[0]->name);
    definition->span = site->node.span;
    for (uint32_t i = 0; i < site->inputs.count; i++) {
        const char *name = site->inputs.count == 1 ? "rows" : arena_format(arena, "rows_%u", i + 1);
        VECTOR_PUSH(arena, &definition->inputs, (Port){.name = name, .type = site->inputs.items[i].type});
    }
    for (uint32_t i = 0; i < site->outputs.count; i++) {
        const char *name = site->outputs.count == 1 ? "out" : arena_format(arena, "out_%u", i);
        VECTOR_PUSH(arena, &definition->outputs, (Port){.name = name, .type = site->outputs.items[i]->type});
    }
    VECTOR_PUSH(arena, &site->checker->program->definitions, definition);
    site->node.kind = OPERATOR_CODE;
    site->node.definition = definition;
    Frame frame = frame_open(site);
    frame.definition = definition;
    return frame;
}

void spade_open_row_handler(Frame *frame, uint32_t port) {
    Port *input = &frame->definition->inputs.items[port];
    frame->builder->span = frame->site->node.span;
    Function *handler = function_open(frame->builder, input->name);
    frame->rows[port] = function_add_parameter(frame->builder, handler, "row", input->type);
    input->on_row = handler;
}

void spade_open_punctuation_handler(Frame *frame, uint32_t port) {
    Port *input = &frame->definition->inputs.items[port];
    frame->builder->span = frame->site->node.span;
    input->on_punctuation = function_open(frame->builder, input->name);
}

// Starts the row handler with the operator's statements.
static Frame open_with_logic(Site *site) {
    Frame frame = spade_open_definition(site);
    frame.keeps_history = true;
    spade_open_row_handler(&frame, 0);
    spade_lower_logic(&frame, site->call->logic);
    return frame;
}

static void forward_punctuation(Frame *frame) {
    spade_open_punctuation_handler(frame, 0);
    for (uint32_t port = 0; port < frame->site->outputs.count; port++) build_punctuate(frame->builder, port);
}

static void emit_tuple(Frame *frame, uint32_t port) {
    const Expression *tuple = spade_lower_tuple(frame, frame->site->outputs.items[port]);
    if (tuple) build_emit(frame->builder, port, tuple);
}

static const Syntax *first_parameter(const Site *site) { return site->call->parameters.items[0].value; }

void spade_lower_functor(Site *site) {
    Frame frame = open_with_logic(site);
    NestList blocks = {0};
    if (site_expect_parameters(site, 0, 1, "one filter, or nothing") && site->call->parameters.count) {
        const Expression *filter = spade_lower_condition(&frame, first_parameter(site), "a filter");
        if (filter) VECTOR_PUSH(site->arena, &blocks, nest_open_if(site->builder, filter));
    }
    frame.explosions = &blocks;
    emit_tuple(&frame, 0);
    while (blocks.count) nest_close(site->builder, blocks.items[--blocks.count]);
    frame_advance(&frame);
    forward_punctuation(&frame);
}

static void punctuate_if(Builder *builder, const Expression *condition) {
    if (!condition) return;
    const Nest *block = nest_open_if(builder, condition);
    build_punctuate(builder, 0);
    nest_close(builder, block);
}

static bool is_position(const Entry *entry) { return entry_is_flag(entry, "before") || entry_is_flag(entry, "after"); }

// As in SPL, it passes on no punctuation but its own.
void spade_lower_punctor(Site *site) {
    Frame frame = open_with_logic(site);
    const Entry *entries = site->call->parameters.items;
    const Expression *condition = NULL;
    bool before = false;
    if (site_expect_parameters(site, 2, 2, "a condition, and then before or after")) {
        bool swapped = is_position(&entries[0]) && !is_position(&entries[1]);
        const Entry *position = &entries[!swapped];
        condition = spade_lower_condition(&frame, entries[swapped].value, "a Punctor's condition");
        before = entry_is_flag(position, "before");
        if (!is_position(position))
            diagnose_error(site->diagnostics, position->value->span, "expected before or after");
    }
    if (before) punctuate_if(site->builder, condition);
    emit_tuple(&frame, 0);
    if (!before) punctuate_if(site->builder, condition);
    frame_advance(&frame);
}

// Halves the ports from `first` to before `end` until one is left.
static void route_between(Frame *frame, const Expression *port, uint32_t first, uint32_t end) {
    Builder *builder = frame->builder;
    if (end - first == 1) {
        emit_tuple(frame, first);
        return;
    }
    uint32_t middle = first + (end - first) / 2;
    Nest *block = nest_open_if(builder, build_binary(builder, EXPRESSION_LESS, port, build_i64(builder, middle)));
    route_between(frame, port, first, middle);
    nest_else(builder, block);
    route_between(frame, port, middle, end);
    nest_close(builder, block);
}

static void route(Frame *frame, const Expression *number) {
    Builder *builder = frame->builder;
    uint32_t count = frame->site->outputs.count;
    const Expression *index = build_let_statement(builder, "index", build_convert(builder, number, &type_i64));
    const Nest *kept =
        nest_open_if(builder, build_binary(builder, EXPRESSION_GREATER_EQUAL, index, build_i64(builder, 0)));
    const Expression *port = build_binary(builder, EXPRESSION_REMAINDER, index, build_i64(builder, count));
    route_between(frame, build_let_statement(builder, "port", port), 0, count);
    nest_close(builder, kept);
}

static const Expression *lower_split_index(Frame *frame) {
    const Site *site = frame->site;
    if (!site_expect_parameters(site, 1, 1, "the number of an output, or a list of them")) return NULL;
    const Expression *index = spade_lower_term(frame, first_parameter(site)).code;
    if (!index || type_is_integer(index->type->kind == TYPE_LIST ? index->type->element : index->type)) return index;
    diagnose_error(site->diagnostics, first_parameter(site)->span,
                   "a Split takes a whole number or a list of them, but this is %s",
                   spade_a_type(site->arena, index->type));
    return NULL;
}

void spade_lower_split(Site *site) {
    Frame frame = open_with_logic(site);
    const Expression *index = lower_split_index(&frame);
    if (!index) index = build_i64(site->builder, 0);
    const Nest *loop = index->type->kind == TYPE_LIST ? nest_open_for(site->builder, index) : NULL;
    route(&frame, loop ? loop->item : index);
    if (loop) nest_close(site->builder, loop);
    frame_advance(&frame);
    forward_punctuation(&frame);
}
