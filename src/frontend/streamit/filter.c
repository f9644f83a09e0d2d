// A filter's types and rates, and the definition of its operator.
#include "frontend/streamit/worker.h"

#include <string.h>

static uint32_t evaluate_bound(Coder *coder, const Syntax *bound, uint32_t otherwise) {
    if (!bound) return otherwise;
    int32_t items = streamit_evaluate_int(coder, bound);
    if (items < 0 || items > ROUND_ITEMS_MAX)
        streamit_fault(coder->unit, bound->span, "a rate must be from 0 to %d, and this is %d", ROUND_ITEMS_MAX, items);
    return (uint32_t)items;
}

static Rate evaluate_rate(Coder *coder, RateSyntax syntax, const Type *type) {
    if (!syntax.word) return (Rate){0};
    Rate rate = {evaluate_bound(coder, syntax.least, 0), evaluate_bound(coder, syntax.most, RATE_UNBOUNDED)};
    if (rate.least > rate.most)
        streamit_fault(coder->unit, syntax.word->span, "the least rate, %u, is above the greatest, %u", rate.least,
                       rate.most);
    if (rate.most && type == &type_void)
        streamit_fault(coder->unit, syntax.word->span, "the filter cannot %s on a channel of void", syntax.word->text);
    return rate;
}

// Whatever a firing pops, it can peek at.
static Rates evaluate_rates(Coder *coder, const Filter *filter, const Member *member) {
    Rates rates = {.push = evaluate_rate(coder, member->push, filter->output)};
    rates.pop = evaluate_rate(coder, member->pop, filter->input);
    rates.peek = evaluate_rate(coder, member->peek, filter->input);
    if (rates.peek.least < rates.pop.least) rates.peek.least = rates.pop.least;
    if (rates.peek.most < rates.pop.most) rates.peek.most = rates.pop.most;
    return rates;
}

// The filter's own state for random() comes first, since a helper package sees that and all around it.
static void declare_fields(Coder *coder, Instance *instance) {
    Unit *unit = coder->unit;
    coder->scope = unit->statics;
    streamit_scope_add(unit, &coder->scope, (Symbol){.name = SEED_NAME, .type = &type_u64, .kind = SYMBOL_FIELD});
    FOR_EACH(parameter, instance->parameters) *parameter = streamit_scope_add(unit, &coder->scope, **parameter);
    FOR_EACH(each, instance->stream->fields) {
        const Declarator *field = *each;
        const Symbol *earlier = streamit_scope_find(coder->scope, field->name->text);
        if (earlier && earlier->kind == SYMBOL_FIELD)
            streamit_fault(unit, field->name->span, "there are two fields called \"%s\"", field->name->text);
        coder->owner = (Owner){instance->stream, coder->scope};
        streamit_scope_add(unit, &coder->scope,
                           (Symbol){.name = field->name->text,
                                    .type = streamit_resolve_type(coder, field->type),
                                    .kind = SYMBOL_FIELD,
                                    .fixed = !field->changed,
                                    .origin = field->initial,
                                    .origin_scope = coder->scope});
    }
    instance->scope = coder->scope;
    coder->owner = (Owner){instance->stream, coder->scope};
}

Filter *streamit_filter_create(Unit *unit, const Instance *instance) {
    const Stream *stream = instance->stream;
    Filter *filter = ARENA_NEW(unit->arena, Filter);
    filter->instance = *instance;
    Coder coder = {.unit = unit};
    declare_fields(&coder, &filter->instance);
    filter->input = streamit_resolve_channel_type(&coder, stream->input);
    filter->output = streamit_resolve_channel_type(&coder, stream->output);
    filter->work = evaluate_rates(&coder, filter, stream->work);
    filter->first = stream->prework ? evaluate_rates(&coder, filter, stream->prework) : filter->work;
    if (stream->handlers.count) filter->message = streamit_message_type(&coder, stream);
    return filter;
}

static bool prework_reads(const Filter *filter) {
    return filter->instance.stream->prework && !filter_starts_early(filter);
}

static bool are_fixed(Rates rates) {
    return rate_is_fixed(rates.push) && rate_is_fixed(rates.pop) && rate_is_fixed(rates.peek);
}

int64_t streamit_prework_padding(const Filter *filter) {
    Rates work = filter->work, first = filter->first;
    int64_t padding = (int64_t)work.pop.least - first.pop.least;
    bool fits = prework_reads(filter) && are_fixed(work) && are_fixed(first) && first.push.least == work.push.least &&
                first.peek.least + padding == work.peek.least;
    return fits && padding >= 0 && padding * filter->input->size <= TYPE_BYTES_MAX ? padding : -1;
}

static bool is_resumable(const Filter *filter) {
    if (prework_reads(filter)) return streamit_prework_padding(filter) < 0;
    if (filter->work.peek.most == 0) return filter->work.push.most == RATE_UNBOUNDED;
    return !rate_is_fixed(filter->work.pop) || !rate_is_fixed(filter->work.peek);
}

static void add_channels(Coder *coder) {
    Worker *worker = coder->worker;
    const Filter *filter = worker->filter;
    Definition *definition = worker->blueprint->definition;
    Rates rates = filter->work;
    Port input = {.name = "in", .type = filter->input, .peek = rates.peek.least, .pop = rates.pop.least};
    Port output = {.name = "out", .type = filter->output, .push = rate_is_fixed(rates.push) ? rates.push.least : 0};
    if (rates.peek.most == 0) input = (Port){.name = "turn", .type = coder->unit->nothing, .peek = 1, .pop = 1};
    if (is_resumable(filter)) {
        input.peek = input.pop = output.push = 0;
        worker->line = streamit_worker_add_variable(coder, "line", type_list(coder->unit->program->types, input.type),
                                                    (Seed){.kind = SYMBOL_FIELD});
    }
    if (worker->line && filter->message) {
        worker->mail = streamit_worker_add_variable(
            coder, "mail", type_list(coder->unit->program->types, filter->message), (Seed){.kind = SYMBOL_FIELD});
        worker->linked = streamit_worker_add_variable(coder, "linked", &type_bool, (Seed){.kind = SYMBOL_KNOWN});
    }
    VECTOR_PUSH(coder->unit->arena, &definition->inputs, input);
    if (rates.push.most) VECTOR_PUSH(coder->unit->arena, &definition->outputs, output);
}

static void lower_init(Coder *coder) {
    const Stream *stream = coder->owner.filter;
    coder->worker->initialising = true;
    FOR_EACH(field, stream->fields) {
        if (!(*field)->initial) continue;
        const Symbol *symbol = streamit_scope_find(coder->owner.scope, (*field)->name->text);
        coder->scope = symbol->outer;
        coder->builder.span = (*field)->name->span;
        const Expression *value = streamit_lower_as(coder, (*field)->initial, symbol->type);
        build_assign(&coder->builder, streamit_worker_variable(coder, symbol), value);
    }
    coder->scope = coder->owner.scope;
    if (stream->init) streamit_expand_member(coder, stream->init);
    coder->worker->initialising = false;
}

static StatementList lower_firing_aside(Coder *coder, Function *handler, const Member *member, const Rates *rates) {
    StatementList firing = {0};
    coder->builder.scope = &handler->scope;
    coder->builder.block = &firing;
    streamit_lower_firing(coder, member, rates);
    coder->builder.block = &handler->body;
    return firing;
}

// A firing's marks can be added only once all the code is lowered, and so every portal is known.
static void append_firing(Coder *coder, StatementList firing) {
    streamit_append_statements(coder, firing);
    streamit_mark_outboxes(coder);
}

// The handler of a second input, which adds to the mail where the first adds to the line, and then runs the same code.
static const Function *copy_for_mail(Coder *coder, const Function *handler) {
    Builder builder = coder->builder;
    Function *copy = function_open(&builder, "mail");
    build_append(&builder, coder->worker->mail,
                 function_add_parameter(&builder, copy, "message", coder->worker->filter->message));
    for (uint32_t i = 1; i < handler->scope.count; i++)
        VECTOR_PUSH(coder->unit->arena, &copy->scope, handler->scope.items[i]);
    for (uint32_t i = 1; i < handler->body.count; i++)
        VECTOR_PUSH(coder->unit->arena, &copy->body, handler->body.items[i]);
    return copy;
}

static void finish_resumable(Coder *coder, Function *handler, StatementList prework, StatementList work) {
    Builder *builder = &coder->builder;
    StatementList life = {0};
    builder->block = &life;
    if (prework.count) append_firing(coder, prework);
    const Nest *forever = nest_open_while(builder, build_bool(builder, true));
    append_firing(coder, work);
    nest_close(builder, forever);
    builder->block = &handler->body;
    build_append(builder, coder->worker->line, build_local(builder, handler->scope.items[0]));
    streamit_append_resumable(coder, life);
    if (coder->worker->mail) coder->worker->blueprint->on_message = copy_for_mail(coder, handler);
}

static void finish_padded(Coder *coder, StatementList prework, StatementList work) {
    Builder *builder = &coder->builder;
    const Expression *begun = streamit_worker_add_variable(coder, "begun", &type_bool, (Seed){.kind = SYMBOL_FIELD});
    Nest *nest = nest_open_if(builder, begun);
    append_firing(coder, work);
    nest_else(builder, nest);
    build_assign(builder, begun, build_bool(builder, true));
    snippet_statements(builder, NULL, "let dropped = 0; while dropped < padding { item; dropped = dropped + 1; }",
                       HOLES({"padding", .value = build_i64(builder, streamit_prework_padding(coder->worker->filter))},
                             {"item", .value = build_pop(builder, 0, coder->worker->filter->input)}));
    append_firing(coder, prework);
    nest_close(builder, nest);
}

static void lower_members(Coder *coder) {
    Worker *worker = coder->worker;
    const Filter *filter = worker->filter;
    const Stream *stream = filter->instance.stream;
    Definition *definition = worker->blueprint->definition;
    Function *start = function_open(&coder->builder, "start");
    lower_init(coder);
    StatementList early = {0}, prework = {0};
    if (filter_starts_early(filter)) early = lower_firing_aside(coder, start, stream->prework, &filter->first);
    if (filter->message && !worker->mail) worker->blueprint->on_message = streamit_lower_handlers(coder);

    Function *handler = function_open(&coder->builder, "work");
    worker->resumes = is_resumable(filter);
    if (worker->resumes) function_add_parameter(&coder->builder, handler, "item", definition->inputs.items[0].type);
    if (prework_reads(filter)) prework = lower_firing_aside(coder, handler, stream->prework, &filter->first);
    StatementList work = lower_firing_aside(coder, handler, stream->work, &filter->work);
    if (worker->resumes)
        finish_resumable(coder, handler, prework, work);
    else if (prework_reads(filter))
        finish_padded(coder, prework, work);
    else
        append_firing(coder, work);
    *(worker->resumes ? &definition->inputs.items[0].on_row : &definition->on_work) = handler;

    coder->builder.block = &start->body;
    streamit_mark_outboxes(coder);
    if (filter_starts_early(filter)) append_firing(coder, early);
    if (start->body.count) definition->on_start = start;
}

static bool uses_iter(const Stream *stream) {
    for (const Token *token = stream->first; token < stream->end; token++)
        if (token_is(token, "iter") && token_is(token + 1, "(")) return true;
    return false;
}

static const Blueprint *make_blueprint(Unit *unit, const Filter *filter) {
    const Instance *instance = &filter->instance;
    Blueprint *blueprint = ARENA_NEW(unit->arena, Blueprint);
    *blueprint = (Blueprint){
        .parameters = instance->parameters, .definition = ARENA_NEW(unit->arena, Definition), .print_ports = {-1, -1}};
    *blueprint->definition = (Definition){.name = instance->name, .span = instance->stream->name->span};
    Worker worker = {
        .filter = filter, .blueprint = blueprint, .variables = {.arena = unit->arena}, .waits = {.arena = unit->arena}};
    Coder coder = {.unit = unit,
                   .builder = {.program = unit->program, .span = instance->stream->name->span},
                   .scope = instance->scope,
                   .worker = &worker,
                   .owner = {instance->stream, instance->scope}};
    add_channels(&coder);
    if (uses_iter(instance->stream))
        worker.fired = streamit_worker_add_variable(&coder, "fired", &type_i32, (Seed){.kind = SYMBOL_FIELD});
    lower_members(&coder);
    return blueprint;
}

static bool can_share(const Blueprint *blueprint, const Filter *filter) {
    for (uint32_t i = 0; i < blueprint->parameters.count; i++) {
        const Symbol *made = blueprint->parameters.items[i], *wanted = filter->instance.parameters.items[i];
        if (made->type != wanted->type || (made->shapes && memcmp(made->value, wanted->value, made->type->size) != 0))
            return false;
    }
    return true;
}

// The blueprints of one declaration.
typedef struct Family {
    VECTOR(const Blueprint *) blueprints;
    bool faulty;
} Family;

void streamit_filter_lower(Unit *unit, Filter *filter) {
    TableEntry *entry = table_enter_address(&unit->network->blueprints, filter->instance.stream);
    if (!entry->value) entry->value = ARENA_NEW(unit->arena, Family);
    Family *family = entry->value;
    FOR_EACH(blueprint, family->blueprints) {
        filter->blueprint = *blueprint;
        if (family->faulty || can_share(*blueprint, filter)) return;
    }
    unit->muted = false;
    unit->expansions = 0;
    filter->blueprint = make_blueprint(unit, filter);
    family->faulty = unit->muted;
    VECTOR_PUSH(unit->arena, &family->blueprints, filter->blueprint);
}
