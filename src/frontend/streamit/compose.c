// Runs the body of a pipeline, splitjoin or feedbackloop. Ordinary code goes to the reference interpreter whole. Only
// the statements that build the graph, and the blocks and loops around them, are followed here, because each turn of
// those may need types of its own.
#include "frontend/streamit/network.h"

#define STEPS_MAX 2000000
#define GRAPH_BYTES_MAX ((size_t)1 << 30)

typedef enum Outcome { OUTCOME_NEXT, OUTCOME_BREAK, OUTCOME_CONTINUE, OUTCOME_RETURN } Outcome;

typedef struct Composer {
    Coder coder;
    const Instance *instance;
    Composition made;
} Composer;

static void add_parameter(Unit *unit, Instance *instance, const char *name, const Type *type, void *value) {
    Symbol symbol = {
        .name = name, .type = type, .kind = SYMBOL_PARAMETER, .value = value, .index = instance->parameters.count};
    VECTOR_PUSH(unit->arena, &instance->parameters, streamit_scope_add(unit, &instance->scope, symbol));
}

// An anonymous stream takes, as parameters, the present values of the variables that it mentions.
static void capture(const Coder *coder, Instance *instance) {
    Unit *unit = coder->unit;
    for (const Token *token = instance->stream->first; token < instance->stream->end; token++) {
        const Symbol *symbol = token->kind == TOKEN_NAME ? streamit_scope_find(coder->scope, token->text) : NULL;
        if (!symbol || symbol->kind == SYMBOL_STATIC) continue;
        const Symbol *taken = streamit_scope_find(instance->scope, token->text);
        if (taken && taken->kind == SYMBOL_PARAMETER) continue;
        add_parameter(unit, instance, symbol->name, symbol->type,
                      arena_copy(unit->arena, symbol->value, symbol->type->size));
    }
}

static void pass_arguments(const Coder *coder, Instance *instance) {
    const Creation *creation = instance->creation;
    DeclaratorList parameters = instance->stream->parameters;
    if (creation->item.name) streamit_fault(coder->unit, creation->item.name->span, "%s takes no type", instance->name);
    if (!streamit_check_argument_count(coder->unit, creation->name, creation->arguments.count, parameters.count))
        return;
    for (uint32_t i = 0; i < parameters.count; i++) {
        const Type *type =
            streamit_resolve_type(&(Coder){.unit = coder->unit, .scope = instance->scope}, parameters.items[i]->type);
        void *value = streamit_evaluate_argument(coder, creation->arguments.items[i], &type);
        add_parameter(coder->unit, instance, parameters.items[i]->name->text, type, value);
    }
}

static void instantiate_built_in(Coder *coder, Instance *instance) {
    static const char *const names[] = {"Identity", "FileReader", "FileWriter"};
    Unit *unit = coder->unit;
    const Creation *creation = instance->creation;
    Suggestion suggestion = {.wanted = instance->name};
    size_t found = 0;
    for (; found < COUNT_OF(names) && !token_is(creation->name, names[found]); found++)
        suggestion_offer(&suggestion, names[found]);
    if (found == COUNT_OF(names)) {
        FOR_EACH(stream, unit->tree.streams) suggestion_offer(&suggestion, (*stream)->name->text);
        streamit_fault_name(unit, creation->name, "stream", &suggestion);
    } else if (!creation->item.name) {
        streamit_fault(unit, creation->name->span, "%s needs a type, as in %s<float>", instance->name, instance->name);
    } else if (streamit_check_argument_count(unit, creation->name, creation->arguments.count, found > 0)) {
        instance->item = streamit_resolve_type(coder, creation->item);
        if (found > 0)
            instance->path = arena_string(
                unit->arena, *(Text *)streamit_evaluate_as(coder, creation->arguments.items[0], &type_text));
    }
}

static void subscribe(Coder *coder, Instance *instance, const Token *name) {
    Unit *unit = coder->unit;
    const Symbol *portal = streamit_find_symbol(coder, name);
    if (!portal) return;
    if (!instance->stream || streamit_portal_receiver(unit, portal->type) != instance->stream)
        streamit_fault(unit, name->span, "this must be portal<%s>, but is %s", instance->name,
                       streamit_spell_type(unit, portal->type));
    else if (portal->kind == SYMBOL_STATIC || *(uint32_t *)portal->value == 0)
        streamit_fault(unit, name->span,
                       "a portal is made only by declaring it in a pipeline, splitjoin or feedbackloop");
    else
        VECTOR_PUSH(unit->arena, &instance->portals, *(uint32_t *)portal->value);
}

static Instance instantiate(Composer *composer, const Creation *creation) {
    Coder *coder = &composer->coder;
    Unit *unit = coder->unit;
    const TableEntry *named = creation->name ? table_find(&unit->streams, creation->name->text) : NULL;
    Instance instance = {.creation = creation,
                         .stream = named ? named->value : creation->anonymous,
                         .name = creation->name ? creation->name->text : composer->instance->name,
                         .scope = unit->network->scope};
    if (!creation->name)
        capture(coder, &instance);
    else if (named)
        pass_arguments(coder, &instance);
    else
        instantiate_built_in(coder, &instance);
    FOR_EACH(portal, creation->portals) subscribe(coder, &instance, *portal);
    return instance;
}

static void declare(Coder *coder, const Declarator *declarator) {
    Unit *unit = coder->unit;
    const Type *type = streamit_resolve_type(coder, declarator->type), *item = type;
    void *value = streamit_evaluate_as(coder, declarator->initial, type);
    while (item->kind == TYPE_ARRAY) item = item->element;
    for (size_t i = 0; !declarator->initial && streamit_portal_receiver(unit, item) && i < type->size / item->size; i++)
        ((uint32_t *)value)[i] = ++unit->network->portal_count;
    streamit_scope_add(unit, &coder->scope,
                       (Symbol){.name = declarator->name->text, .type = type, .kind = SYMBOL_KNOWN, .value = value});
}

static void route(Composer *composer, const Step *step, Routing *routing) {
    Unit *unit = composer->coder.unit;
    if (routing->step)
        streamit_fault(unit, step->span, "the stream already has a %s",
                       step->kind == STEP_SPLIT ? "splitter" : "joiner");
    routing->step = step;
    FOR_EACH(syntax, step->weights) {
        int32_t weight = streamit_evaluate_int(&composer->coder, *syntax);
        if (weight < 0 || weight > ROUND_ITEMS_MAX)
            streamit_fault(unit, (*syntax)->span, "a weight must be from 0 to %d, and this is %d", ROUND_ITEMS_MAX,
                           weight);
        VECTOR_PUSH(unit->arena, &routing->weights, (uint32_t)weight);
    }
}

static void enqueue(Composer *composer, const Syntax *syntax) {
    Unit *unit = composer->coder.unit;
    const Type *type = NULL;
    const void *value = streamit_evaluate_argument(&composer->coder, syntax, &type);
    Enqueued item = {streamit_build_literal(&(Builder){.program = unit->program, .span = syntax->span}, type, value),
                     syntax->span};
    VECTOR_PUSH(unit->arena, &composer->made.enqueued, item);
}

static bool is_allowed(StepKind step, StreamKind stream) {
    if (step == STEP_ADD) return stream != STREAM_FEEDBACKLOOP;
    return stream == STREAM_FEEDBACKLOOP || (stream == STREAM_SPLITJOIN && (step == STEP_SPLIT || step == STEP_JOIN));
}

static void build(Composer *composer, const Step *step) {
    Unit *unit = composer->coder.unit;
    Composition *made = &composer->made;
    StreamKind kind = composer->instance->stream->kind;
    if (!is_allowed(step->kind, kind)) {
        streamit_fault(unit, step->span, "this has no place in a %s",
                       kind == STREAM_PIPELINE    ? "pipeline"
                       : kind == STREAM_SPLITJOIN ? "splitjoin"
                                                  : "feedbackloop");
    } else if (step->kind == STEP_ADD) {
        VECTOR_PUSH(unit->arena, &made->children, instantiate(composer, step->creation));
    } else if (step->creation) {
        Instance *part = step->kind == STEP_BODY ? &made->body : &made->loop;
        if (part->creation)
            streamit_fault(unit, step->span, "the feedbackloop already has a %s",
                           step->kind == STEP_BODY ? "body" : "loop");
        *part = instantiate(composer, step->creation);
    } else if (step->kind == STEP_ENQUEUE) {
        enqueue(composer, step->value);
    } else {
        route(composer, step, step->kind == STEP_SPLIT ? &made->split : &made->join);
    }
}

static Outcome follow(Composer *composer, const Step *step);

static Outcome follow_in_scope(Composer *composer, const Step *const *steps, uint32_t count) {
    Symbol *scope = composer->coder.scope;
    Outcome outcome = OUTCOME_NEXT;
    for (uint32_t i = 0; i < count && steps[i] && outcome == OUTCOME_NEXT; i++) outcome = follow(composer, steps[i]);
    composer->coder.scope = scope;
    return outcome;
}

static Outcome follow_loop(Composer *composer, const Step *step) {
    for (bool tests = step->kind == STEP_WHILE;; tests = true) {
        if (tests && step->value && !streamit_evaluate_condition(&composer->coder, step->value)) return OUTCOME_NEXT;
        Outcome outcome = follow_in_scope(composer, &step->body, 1);
        if (outcome == OUTCOME_BREAK) return OUTCOME_NEXT;
        if (outcome == OUTCOME_RETURN) return outcome;
        follow_in_scope(composer, &step->update, 1);
    }
}

static Outcome follow(Composer *composer, const Step *step) {
    Coder *coder = &composer->coder;
    if (++coder->unit->network->steps > STEPS_MAX || arena_used(coder->unit->arena) > GRAPH_BYTES_MAX)
        streamit_fault(coder->unit, step->span,
                       "building the graph takes too much time or memory; is this loop endless?");
    if (coder->unit->muted) return OUTCOME_RETURN;
    if (step->kind != STEP_DECLARE && !step->builds && !step->jumps && !step->returns) {
        streamit_evaluate_step(coder, step);
        return OUTCOME_NEXT;
    }
    switch (step->kind) {
    case STEP_BLOCK: return follow_in_scope(composer, step->steps.items, step->steps.count);
    case STEP_IF:
        return follow_in_scope(composer,
                               streamit_evaluate_condition(coder, step->value) ? &step->body : &step->otherwise, 1);
    case STEP_WHILE:
    case STEP_DO: return follow_loop(composer, step);
    case STEP_BREAK: return OUTCOME_BREAK;
    case STEP_CONTINUE: return OUTCOME_CONTINUE;
    case STEP_RETURN: return OUTCOME_RETURN;
    case STEP_DECLARE:
        FOR_EACH(declarator, step->declarators) declare(coder, *declarator);
        return OUTCOME_NEXT;
    default: build(composer, step); return OUTCOME_NEXT;
    }
}

Composition streamit_compose(Unit *unit, const Instance *instance) {
    Composer composer = {.coder = {.unit = unit, .scope = instance->scope}, .instance = instance};
    if (instance->stream->body->jumps)
        streamit_fault(unit, instance->stream->name->span, "this has a break or continue that is in no loop");
    follow(&composer, instance->stream->body);
    return composer.made;
}
