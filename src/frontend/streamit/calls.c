// Finds what a call means: one of the filter's helpers, a built-in, a function of mathematics, or a message.
#include "frontend/streamit/worker.h"

#include <string.h>

bool streamit_check_argument_count(Unit *unit, const Token *name, uint32_t given, uint32_t wanted) {
    if (given != wanted)
        streamit_fault(unit, name->span, "%s takes %u argument%s, but is given %u", name->text, wanted,
                       wanted == 1 ? "" : "s", given);
    return given == wanted;
}

const Member *streamit_find_member(MemberList members, const char *name, Suggestion *suggestion) {
    FOR_EACH(member, members)
        if (strcmp((*member)->name->text, name) == 0) return *member;
    FOR_EACH(member, members) suggestion_offer(suggestion, (*member)->name->text);
    return NULL;
}

// NULL, with a fault, where the code has none.
static const Expression *hidden_state(Coder *coder, const char *name, const Syntax *call) {
    Symbol *symbol = streamit_scope_find(coder->scope, name);
    bool reachable = symbol && !coder->fields && (!coder->trial || symbol->kind == SYMBOL_KNOWN);
    if (reachable) return streamit_lower_symbol(coder, symbol, call->span);
    streamit_fault(coder->unit, call->span, "%s cannot be used in a constant or in a recursive helper",
                   call->token->text);
    return NULL;
}

static const Expression *lower_print(Coder *coder, const Syntax *call) {
    Builder *builder = &coder->builder;
    const Expression *text = call->children.count
                                 ? streamit_as_text(coder, streamit_lower_value(coder, syntax_child(call, 0)))
                                 : build_text(builder, text_of(""));
    if (token_is(call->token, "println"))
        text = build_binary(builder, EXPRESSION_CONCATENATE, text, build_text(builder, text_of("\n")));
    if (coder->worker) {
        streamit_worker_print(coder, text);
        return NULL;
    }
    const Expression *printed = hidden_state(coder, PRINTED_NAME, call);
    if (printed) build_append(builder, printed, text);
    coder->unit->statics_print |= !coder->trial;
    return NULL;
}

static const Expression *lower_random(Coder *coder, const Syntax *call) {
    const Expression *seed = hidden_state(coder, SEED_NAME, call);
    if (!seed) return build_int(coder, 0);
    build_assign(&coder->builder, seed, streamit_call_library(coder, "next_seed", seed, NULL));
    return streamit_call_library(coder, "seed_fraction", seed, NULL);
}

static const Expression *lower_int_file(Coder *coder, const Syntax *call) {
    return streamit_lower_array_file(coder, call, &type_i32);
}

static const Expression *lower_float_file(Coder *coder, const Syntax *call) {
    return streamit_lower_array_file(coder, call, &type_f32);
}

static const struct {
    const char *name;
    uint32_t argument_count;
    const Expression *(*lower)(Coder *coder, const Syntax *call);
} builtins[] = {
    {"push", 1, streamit_lower_push},
    {"pop", 0, streamit_lower_pop},
    {"peek", 1, streamit_lower_peek},
    {"iter", 0, streamit_lower_iter},
    {"print", 1, lower_print},
    {"println", 1, lower_print},
    {"random", 0, lower_random},
    {"init_array_1D_int", 2, lower_int_file},
    {"init_array_1D_float", 2, lower_float_file},
};

const Expression *streamit_lower_call(Coder *coder, const Syntax *call) {
    const Token *name = call->token;
    uint32_t count = call->children.count;
    Suggestion suggestion = {.wanted = name->text};
    const Stream *filter = coder->owner.filter;
    const Member *helper = filter ? streamit_find_member(filter->helpers, name->text, &suggestion) : NULL;
    if (filter && !helper) helper = streamit_find_member(filter->handlers, name->text, &suggestion);
    if (helper) return streamit_call_helper(coder, coder->owner, helper, name, call->children.items, count);
    if (token_is(name, "println") && count == 0) return lower_print(coder, call);
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (token_is(name, builtins[i].name))
            return streamit_check_argument_count(coder->unit, name, count, builtins[i].argument_count)
                       ? builtins[i].lower(coder, call)
                       : NULL;
    const Expression *result = streamit_lower_maths(coder, call, &suggestion);
    if (result) return result;
    for (size_t i = 0; i < COUNT_OF(builtins); i++) suggestion_offer(&suggestion, builtins[i].name);
    streamit_fault_name(coder->unit, name, "function", &suggestion);
    return NULL;
}

// A package's functions see one another and the statics, but of their caller only what print and random() keep.
static const Expression *call_package(Coder *coder, const Stream *package, const Syntax *call) {
    const Token *name = syntax_child(call, 0)->token;
    Suggestion suggestion = {.wanted = name->text};
    const Member *helper = streamit_find_member(package->helpers, name->text, &suggestion);
    if (!helper) {
        streamit_fault_name(coder->unit, name, "function", &suggestion);
        return NULL;
    }
    Symbol *outermost = streamit_scope_find(coder->scope, SEED_NAME);
    Owner owner = {package, outermost ? outermost : coder->unit->statics};
    return streamit_call_helper(coder, owner, helper, name, call->children.items + 1, call->children.count - 1);
}

const Expression *streamit_lower_method(Coder *coder, const Syntax *call, const Syntax *latency) {
    const Syntax *target = syntax_child(syntax_child(call, 0), 0);
    FOR_EACH(package, coder->unit->tree.packages)
        if (!latency && target->kind == SYNTAX_NAME && token_is(target->token, package->name->text))
            return call_package(coder, package, call);
    streamit_lower_message(coder, call, latency);
    return NULL;
}
