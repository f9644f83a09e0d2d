// What a filter's code asks of its operator: variables, channels and printing.
#include "frontend/streamit/worker.h"

// How often a filter may fire without popping, if the program is endless and if it reads a file.
#define IDLE_FIRINGS_ENDLESS 1024
#define IDLE_FIRINGS_MAX (1 << 24)

const Expression *streamit_worker_add_variable(Coder *coder, const char *name, const Type *type, Seed seed) {
    Worker *worker = coder->worker;
    Arena *arena = coder->unit->arena;
    Definition *definition = worker->blueprint->definition;
    uint32_t index = definition->variables.count;
    while (table_enter(&worker->variables, name)->number++) name = arena_format(arena, "%s_%u", name, index);
    VECTOR_PUSH(arena, &definition->variables,
                (FormalVariable){name, type, .read = true, .written = seed.kind == SYMBOL_FIELD});
    VECTOR_PUSH(arena, &worker->blueprint->seeds, seed);
    return build_variable(&coder->builder, index, type);
}

const Expression *streamit_worker_variable(Coder *coder, const Symbol *symbol) {
    TableEntry *entry = table_enter_address(&coder->worker->variables, symbol);
    if (!entry->value)
        entry->value = (void *)streamit_worker_add_variable(coder, symbol->name, symbol->type,
                                                            (Seed){symbol->kind, symbol->index});
    return entry->value;
}

const Expression *streamit_worker_lasting_local(Coder *coder, const char *name, const Type *type) {
    return coder->worker->resumes ? streamit_worker_add_variable(coder, name, type, (Seed){.kind = SYMBOL_FIELD})
                                  : NULL;
}

void streamit_worker_print(Coder *coder, const Expression *text) {
    Worker *worker = coder->worker;
    Definition *definition = worker->blueprint->definition;
    int32_t *port = &worker->blueprint->print_ports[!worker->initialising];
    if (*port < 0) {
        *port = (int32_t)definition->outputs.count;
        VECTOR_PUSH(coder->unit->arena, &definition->outputs,
                    (Port){.name = worker->initialising ? "announced" : "printed", .type = coder->unit->printed_row});
    }
    build_emit(&coder->builder, (uint32_t)*port, build_compose(&coder->builder, coder->unit->printed_row, &text, 1));
}

// The type of the input or output; NULL, with a fault, where there is none.
static const Type *channel_type(Coder *coder, const Syntax *call, bool input) {
    const Worker *worker = coder->worker;
    const Type *type = !worker || !worker->rates ? NULL : input ? worker->filter->input : worker->filter->output;
    if (type == &type_void)
        streamit_fault(coder->unit, call->span, "cannot %s: the filter's %s is void", call->token->text,
                       input ? "input" : "output");
    else if (!type)
        streamit_fault(
            coder->unit, call->span,
            "%s can be used only in work, prework and their helpers, and not in a constant or a recursive helper",
            call->token->text);
    return type == &type_void ? NULL : type;
}

static void build_failure(Coder *coder, const char *reason) {
    build_statement(&coder->builder,
                    (Statement){.kind = STATEMENT_FAIL, .value = build_text(&coder->builder, text_of(reason))});
}

static void drop_first(Coder *coder) {
    build_statement(
        &coder->builder,
        (Statement){.kind = STATEMENT_DROP, .place = coder->worker->line, .value = build_i64(&coder->builder, 1)});
}

static void take_turn(Coder *coder) {
    if (coder->worker->resumes) {
        streamit_build_wait(coder, coder->worker->line, build_i64(&coder->builder, 1));
        drop_first(coder);
    } else {
        build_statement(&coder->builder, (Statement){.kind = STATEMENT_EVALUATE,
                                                     .value = build_pop(&coder->builder, 0, coder->unit->nothing)});
    }
}

const Expression *streamit_lower_push(Coder *coder, const Syntax *call) {
    const Type *type = channel_type(coder, call, false);
    if (!type) return NULL;
    const Worker *worker = coder->worker;
    const Expression *item = streamit_lower_as(coder, syntax_child(call, 0), type);
    if (worker->rates->push.most == 0) {
        build_failure(coder, "the filter pushes, but declares no push rate");
        return NULL;
    }
    build_emit(&coder->builder, 0, item);
    if (worker->pushed) build_increment(&coder->builder, worker->pushed);
    // A source may never finish its firing.
    if (worker->resumes && worker->rates->peek.most == 0) take_turn(coder);
    return NULL;
}

static const Expression *read_line(Coder *coder, const Expression *position) {
    Builder *builder = &coder->builder;
    const Worker *worker = coder->worker;
    if (worker->rates->peek.most != RATE_UNBOUNDED) {
        const Expression *reach = build_binary(builder, EXPRESSION_ADD, worker->popped, position);
        build_fail_if(
            builder,
            build_binary(builder, EXPRESSION_GREATER_EQUAL, reach, build_i64(builder, worker->rates->peek.most)),
            REASON_PEEK);
    }
    streamit_build_wait(coder, coder->worker->line,
                        build_binary(builder, EXPRESSION_ADD, position, build_i64(builder, 1)));
    return build_binary(builder, EXPRESSION_INDEX, worker->line, position);
}

// With no position, it pops.
static const Expression *read_input(Coder *coder, const Type *type, const Expression *position) {
    Builder *builder = &coder->builder;
    const Worker *worker = coder->worker;
    if (worker->rates->peek.most == 0) {
        build_failure(coder, "the filter reads its input, but declares no pop or peek rate");
        return build_zero(builder, type);
    }
    if (!worker->resumes) return position ? build_peek(builder, 0, type, position) : build_pop(builder, 0, type);
    if (position) return read_line(coder, streamit_freeze(coder, position));
    const Expression *item = streamit_hold(coder, "item", read_line(coder, build_i64(builder, 0)));
    drop_first(coder);
    build_increment(builder, worker->popped);
    return item;
}

const Expression *streamit_lower_pop(Coder *coder, const Syntax *call) {
    const Type *type = channel_type(coder, call, true);
    return type ? read_input(coder, type, NULL) : NULL;
}

const Expression *streamit_lower_peek(Coder *coder, const Syntax *call) {
    const Type *type = channel_type(coder, call, true);
    return type ? read_input(coder, type, streamit_lower_index(coder, syntax_child(call, 0))) : NULL;
}

const Expression *streamit_lower_iter(Coder *coder, const Syntax *call) {
    if (coder->worker && coder->worker->fired) return coder->worker->fired;
    streamit_fault(coder->unit, call->span,
                   "iter can be used only in a filter, and not in a constant or a recursive helper");
    return NULL;
}

static void check_count(Coder *coder, const Expression *count, Rate rate, const char *verb) {
    Builder *builder = &coder->builder;
    Arena *arena = coder->unit->arena;
    const char *declared = rate_is_fixed(rate)           ? arena_format(arena, "%u", rate.least)
                           : rate.most == RATE_UNBOUNDED ? arena_format(arena, "at least %u", rate.least)
                                                         : arena_format(arena, "%u to %u", rate.least, rate.most);
    snippet_statements(
        builder, NULL, "if count < least || count > most { fail before ++ (count as text) ++ after; }",
        HOLES({"count", .value = count}, {"least", .value = build_i64(builder, rate.least)},
              {"most", .value = build_i64(builder, rate.most == RATE_UNBOUNDED ? INT64_MAX : rate.most)},
              {"before", .value = build_text(builder, text_of(arena_format(arena, "the firing %s ", verb)))},
              {"after",
               .value = build_text(builder, text_of(arena_format(arena, ", but its declared rate is %s", declared)))}));
}

static bool reads_file(const Network *network) {
    FOR_EACH(node, network->nodes)
        if (node->kind == NODE_READER) return true;
    return false;
}

// No tick may be endless. The filter waits for an item that it does not need, if one is sure to come.
static void limit_idling(Coder *coder) {
    Builder *builder = &coder->builder;
    const Worker *worker = coder->worker;
    bool ends = reads_file(coder->unit->network);
    const Expression *idle = streamit_worker_lasting_local(coder, "idle", &type_i64);
    build_assign(builder, idle,
                 snippet_expression(builder, "popped == 0 ? idle + 1 : 0",
                                    HOLES({"popped", .value = worker->popped}, {"idle", .value = idle})));
    const Nest *nest =
        nest_open_if(builder, build_binary(builder, EXPRESSION_EQUAL, idle,
                                           build_i64(builder, ends ? IDLE_FIRINGS_MAX : IDLE_FIRINGS_ENDLESS)));
    if (ends) {
        build_failure(coder, "the filter has fired millions of times without popping; is it endless?");
    } else {
        const Expression *more =
            build_binary(builder, EXPRESSION_ADD, build_length(builder, worker->line), build_i64(builder, 1));
        build_assign(builder, idle, build_i64(builder, 0));
        streamit_build_wait(coder, worker->line, streamit_hold(coder, "more", more));
    }
    nest_close(builder, nest);
}

void streamit_lower_firing(Coder *coder, const Member *member, const Rates *rates) {
    Builder *builder = &coder->builder;
    Worker *worker = coder->worker;
    bool early = member == worker->filter->instance.stream->prework && filter_starts_early(worker->filter);
    bool reads = rates->peek.most > 0, checked = !early && !worker->resumes && rate_is_fixed(rates->push);
    builder->span = member->name->span;
    if (worker->resumes && worker->mail) streamit_read_mail(coder);
    worker->rates = rates;
    if (!reads && !early) take_turn(coder);
    if (worker->resumes && rates->peek.least)
        streamit_build_wait(coder, coder->worker->line, build_i64(builder, rates->peek.least));
    worker->popped = worker->resumes && reads ? streamit_hold(coder, "popped", build_i64(builder, 0)) : NULL;
    worker->pushed = !checked && rates->push.most ? streamit_hold(coder, "pushed", build_i64(builder, 0)) : NULL;
    streamit_expand_member(coder, member);
    if (worker->popped) check_count(coder, worker->popped, rates->pop, "popped");
    if (worker->pushed) check_count(coder, worker->pushed, rates->push, "pushed");
    if (worker->popped && rates->pop.least == 0) limit_idling(coder);
    if (worker->fired)
        build_assign(builder, worker->fired,
                     build_binary(builder, EXPRESSION_ADD_WRAPPING, worker->fired, build_int(coder, 1)));
    worker->rates = NULL;
}
