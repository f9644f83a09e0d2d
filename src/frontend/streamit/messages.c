// The code of teleport messages, on both sides. A sender's rows hold the latency where the receiver's hold its firing:
// the courier between them (library.river) turns one into the other.
#include "frontend/streamit/worker.h"

enum { FIELD_FIRING, FIELD_HANDLER, FIELD_ARGUMENTS, END_OF_FIRING = -1 };

const Type *streamit_message_type(Coder *coder, const Stream *filter) {
    Unit *unit = coder->unit;
    FieldList fields = {0};
    VECTOR_PUSH(unit->arena, &fields, (Field){.name = "firing", .type = &type_i64});
    VECTOR_PUSH(unit->arena, &fields, (Field){.name = "handler", .type = &type_i32});
    FOR_EACH(handler, filter->handlers) {
        FieldList arguments = {0};
        FOR_EACH(parameter, (*handler)->parameters) {
            Field argument = {.name = (*parameter)->name->text,
                              .type = streamit_resolve_type(coder, (*parameter)->type)};
            VECTOR_PUSH(unit->arena, &arguments, argument);
        }
        Field field = {.name = arena_format(unit->arena, "for_%s", (*handler)->name->text),
                       .type = type_record(unit->program->types, arguments.items, arguments.count)};
        VECTOR_PUSH(unit->arena, &fields, field);
    }
    return type_record(unit->program->types, fields.items, fields.count);
}

// NULL if the portal has no receiver.
static const Type *portal_message(const Network *network, uint32_t portal) {
    FOR_EACH(node, network->nodes)
        for (uint32_t i = 0; node->filter && i < node->filter->instance.portals.count; i++)
            if (node->filter->instance.portals.items[i] == portal) return node->filter->message;
    return NULL;
}

static uint32_t open_outbox(Coder *coder, Outbox wanted, const Type *message) {
    Blueprint *blueprint = coder->worker->blueprint;
    Arena *arena = coder->unit->arena;
    FOR_EACH(outbox, blueprint->outboxes) {
        if (outbox->portal != wanted.portal) continue;
        wanted.port = outbox->port;
        if (wanted.least_latency < outbox->least_latency) *outbox = wanted;
        return outbox->port;
    }
    wanted.port = blueprint->definition->outputs.count;
    VECTOR_PUSH(arena, &blueprint->outboxes, wanted);
    VECTOR_PUSH(arena, &blueprint->definition->outputs,
                (Port){.name = arena_format(arena, "sent%u", wanted.port), .type = message});
    return wanted.port;
}

static void emit_message(Coder *coder, uint32_t port, int32_t latency, int32_t handler, const Expression *arguments) {
    Builder *builder = &coder->builder;
    const Type *message = coder->worker->blueprint->definition->outputs.items[port].type;
    const Expression **parts = ARENA_ARRAY(coder->unit->arena, const Expression *, message->count);
    parts[FIELD_FIRING] = build_i64(builder, latency);
    parts[FIELD_HANDLER] = build_int(coder, handler);
    for (uint32_t i = FIELD_ARGUMENTS; i < message->count; i++)
        parts[i] = (int32_t)i - FIELD_ARGUMENTS == handler ? arguments : build_zero(builder, message->fields[i].type);
    build_emit(builder, port, build_compose(builder, message, parts, message->count));
}

// Its place among the receiver's handlers; or -1, with a fault.
static int32_t find_handler(Unit *unit, const Type *portal, const Syntax *call) {
    const Syntax *method = syntax_child(call, 0);
    const Stream *receiver = streamit_portal_receiver(unit, portal);
    if (!receiver) {
        streamit_fault(unit, syntax_child(method, 0)->span, "this must be a portal, but is %s",
                       streamit_spell_type(unit, portal));
        return -1;
    }
    Suggestion suggestion = {.wanted = method->token->text};
    const Member *handler = streamit_find_member(receiver->handlers, suggestion.wanted, &suggestion);
    if (!handler) streamit_fault_name(unit, method->token, "handler", &suggestion);
    if (!handler ||
        !streamit_check_argument_count(unit, method->token, call->children.count - 1, handler->parameters.count))
        return -1;
    int32_t index = 0;
    while (receiver->handlers.items[index] != handler) index++;
    return index;
}

void streamit_lower_message(Coder *coder, const Syntax *call, const Syntax *latency) {
    Unit *unit = coder->unit;
    const Type *portal = NULL;
    const uint32_t *number = streamit_evaluate_argument(coder, syntax_child(syntax_child(call, 0), 0), &portal);
    int32_t handler = find_handler(unit, portal, call);
    if (!coder->worker || !coder->worker->rates)
        streamit_fault(unit, call->span, "a message can be sent only from work, prework and their helpers");
    if (unit->muted) return;
    ExpressionList values = streamit_lower_values(coder, call->children.items + 1, call->children.count - 1);
    const Type *message = portal_message(unit->network, *number);
    if (!message) {
        FOR_EACH(value, values) streamit_freeze(coder, *value);
        return;
    }
    const Type *arguments = message->fields[FIELD_ARGUMENTS + handler].type;
    for (uint32_t i = 0; i < values.count; i++)
        values.items[i] =
            streamit_coerce(coder, values.items[i], arguments->fields[i].type, syntax_child(call, i + 1)->span);
    Outbox outbox = {
        .portal = *number, .least_latency = latency ? streamit_evaluate_int(coder, latency) : 0, .span = call->span};
    emit_message(coder, open_outbox(coder, outbox, message), outbox.least_latency, handler,
                 build_compose(&coder->builder, arguments, values.items, values.count));
}

void streamit_mark_outboxes(Coder *coder) {
    FOR_EACH(outbox, coder->worker->blueprint->outboxes) emit_message(coder, outbox->port, 0, END_OF_FIRING, NULL);
}

static void dispatch(Coder *coder, const Expression *message) {
    Builder *builder = &coder->builder;
    MemberList handlers = coder->owner.filter->handlers;
    for (uint32_t i = 0; i < handlers.count; i++) {
        const Nest *nest =
            nest_open_if(builder, build_binary(builder, EXPRESSION_EQUAL, build_field(builder, message, FIELD_HANDLER),
                                               build_int(coder, i)));
        const Expression *arguments = build_field(builder, message, FIELD_ARGUMENTS + i);
        for (uint32_t j = 0; j < arguments->type->count; j++)
            streamit_declare_local(coder, handlers.items[i]->parameters.items[j], build_field(builder, arguments, j))
                ->fixed = false;
        streamit_expand_member(coder, handlers.items[i]);
        coder->scope = coder->owner.scope;
        nest_close(builder, nest);
    }
}

const Function *streamit_lower_handlers(Coder *coder) {
    Function *function = function_open(&coder->builder, "message");
    dispatch(coder, function_add_parameter(&coder->builder, function, "message", coder->worker->filter->message));
    return function;
}

void streamit_read_mail(Coder *coder) {
    Builder *builder = &coder->builder;
    const Expression *mail = coder->worker->mail;
    const Nest *loop = nest_open_while(builder, coder->worker->linked);
    streamit_build_wait(coder, mail, build_i64(builder, 1));
    const Expression *message =
        streamit_hold(coder, "message", build_binary(builder, EXPRESSION_INDEX, mail, build_i64(builder, 0)));
    build_statement(builder, (Statement){.kind = STATEMENT_DROP, .place = mail, .value = build_i64(builder, 1)});
    const Nest *marked =
        nest_open_if(builder, build_binary(builder, EXPRESSION_EQUAL, build_field(builder, message, FIELD_HANDLER),
                                           build_int(coder, END_OF_FIRING)));
    streamit_build_break(coder);
    nest_close(builder, marked);
    dispatch(coder, message);
    nest_close(builder, loop);
}
