// Helper functions. They may use fields and channels, which River's functions cannot, so a call is expanded in place.
// Only a call that would expand without end becomes a call of a function, to which the fields are lent.
//
// A `return` before the end leaves a loop of one turn that stands around the body:
//     while true { ... result = value; returned = true; break; ... break; }
#include "frontend/streamit/worker.h"

#define EXPANSIONS_MAX 50000
#define EXPANSION_DEPTH_MAX 32

struct Expansion {
    const Member *member;
    const Expansion *caller;
    uint32_t depth;
    const Type *type;
    const Expression *result;   // NULL if it has none.
    const Expression *returned; // NULL unless it can return early.
    const Function *function;   // Set if this is the body of that function.
};

static bool has_result(const Member *member) { return member->result.name && !token_is(member->result.name, "void"); }

static const Type *result_type(Coder *coder, const Member *member) {
    return has_result(member) ? streamit_resolve_type(coder, member->result) : &type_void;
}

static bool returns_early(const Step *body) {
    for (uint32_t i = 0; i < body->steps.count; i++) {
        const Step *step = body->steps.items[i];
        if (step->returns && (step->kind != STEP_RETURN || i + 1 < body->steps.count)) return true;
    }
    return false;
}

// Whether the step cannot run to its end.
static bool always_returns(const Step *step) {
    if (step->kind == STEP_IF) return step->otherwise && always_returns(step->body) && always_returns(step->otherwise);
    FOR_EACH(part, step->steps)
        if (always_returns(*part)) return true;
    return step->kind == STEP_RETURN;
}

void streamit_lower_return(Coder *coder, const Step *step) {
    const Expansion *expansion = coder->expansion;
    if ((step->value != NULL) != (expansion->result != NULL)) {
        streamit_fault(coder->unit, step->span, "%s must return %s", expansion->member->name->text,
                       step->value ? "no value" : "a value");
        return;
    }
    if (step->value)
        build_assign(&coder->builder, expansion->result, streamit_lower_as(coder, step->value, expansion->type));
    if (!expansion->returned) return;
    if (coder->loop) build_assign(&coder->builder, expansion->returned, build_bool(&coder->builder, true));
    streamit_build_break(coder);
}

void streamit_continue_returning(Coder *coder) {
    const Nest *nest = nest_open_if(&coder->builder, coder->expansion->returned);
    streamit_build_break(coder);
    nest_close(&coder->builder, nest);
}

static const Expression *expand(const Coder *caller, const Member *member, const Function *function) {
    Coder coder = *caller;
    Builder *builder = &coder.builder;
    Expansion expansion = {.member = member,
                           .caller = caller->expansion,
                           .function = function,
                           .depth = caller->expansion ? caller->expansion->depth + 1 : 0,
                           .type = result_type(&coder, member)};
    if (expansion.depth > EXPANSION_DEPTH_MAX || ++coder.unit->expansions > EXPANSIONS_MAX)
        streamit_fault(coder.unit, builder->span, "helpers call one another too deeply or too often to be expanded");
    coder.expansion = &expansion;
    coder.loop = NULL;
    coder.folds = false;
    if (expansion.type != &type_void)
        expansion.result = streamit_hold(&coder, member->name->text, streamit_lower_as(&coder, NULL, expansion.type));
    if (returns_early(member->body)) expansion.returned = streamit_hold(&coder, "returned", build_bool(builder, false));
    const Nest *once = expansion.returned ? nest_open_while(builder, build_bool(builder, true)) : NULL;
    streamit_lower_step(&coder, member->body);
    builder->span = member->name->span;
    if (expansion.result && !always_returns(member->body))
        snippet_statements(builder, NULL, "fail \"the helper ended without returning a value\";", NULL);
    if (once) {
        streamit_build_break(&coder);
        nest_close(builder, once);
    }
    return expansion.result;
}

const Expression *streamit_expand_member(Coder *coder, const Member *member) { return expand(coder, member, NULL); }

// The caller's side of a call.
typedef struct Call {
    Coder *coder;
    Owner owner;
    const Member *helper;
    const Syntax *const *syntaxes;
    ExpressionList values;
} Call;

static const Expression *convert_argument(const Call *call, Coder *callee, uint32_t index) {
    const Expression *value = call->values.items[index];
    const Type *type = streamit_parameter_type(
        streamit_resolve_type(callee, call->helper->parameters.items[index]->type), value->type);
    return streamit_coerce(call->coder, value, type, call->syntaxes[index]->span);
}

// An array need not be copied if neither it nor the parameter can change during the call.
static bool can_share(const Call *call, uint32_t index) {
    const Syntax *syntax = call->syntaxes[index];
    const Symbol *symbol =
        syntax->kind == SYNTAX_NAME ? streamit_scope_find(call->coder->scope, syntax->token->text) : NULL;
    return symbol && symbol->type->kind == TYPE_ARRAY && !call->helper->parameters.items[index]->changed &&
           (symbol->kind != SYMBOL_FIELD || symbol->fixed);
}

// MIT's specification copies every argument, but its compilers and its programs let a void helper fill an array.
static bool lends_array(const Call *call, uint32_t index) {
    const Syntax *root = call->syntaxes[index];
    while (root->kind == SYNTAX_FIELD || root->kind == SYNTAX_INDEX) root = syntax_child(root, 0);
    Symbol *symbol = root->kind == SYNTAX_NAME ? streamit_scope_find(call->coder->scope, root->token->text) : NULL;
    if (!symbol || symbol->kind == SYMBOL_PARAMETER || symbol->kind == SYMBOL_STATIC) return false;
    if (has_result(call->helper) || call->values.items[index]->type->kind != TYPE_ARRAY ||
        !call->helper->parameters.items[index]->changed)
        return false;
    symbol->fixed = false;
    return true;
}

static const Expression *expand_call(const Call *call, Coder callee) {
    for (uint32_t i = 0; i < call->values.count; i++) {
        const Declarator *parameter = call->helper->parameters.items[i];
        const Expression *value = convert_argument(call, &callee, i);
        if (lends_array(call, i))
            value = streamit_pin_place(&callee, value);
        else if (!can_share(call, i))
            value = streamit_hold(&callee, parameter->name->text, value);
        streamit_scope_add(callee.unit, &callee.scope,
                           (Symbol){.name = parameter->name->text,
                                    .type = value->type,
                                    .place = value,
                                    .fixed = !parameter->changed,
                                    .origin = call->syntaxes[i],
                                    .origin_scope = call->coder->scope});
    }
    return expand(&callee, call->helper, NULL);
}

static void add_local(Coder *callee, const char *name, const Expression *place) {
    streamit_scope_add(callee->unit, &callee->scope, (Symbol){.name = name, .type = place->type, .place = place});
}

static const Type *record_of_fields(Unit *unit, const Symbol *scope) {
    FieldList fields = {0};
    for (; scope; scope = scope->outer)
        if (scope->kind == SYMBOL_FIELD)
            VECTOR_PUSH(unit->arena, &fields, (Field){.name = scope->name, .type = scope->type});
    return type_record(unit->program->types, fields.items, fields.count);
}

// Its last parameter is the filter's fields, which the caller lends it.
static const Function *make_function(const Call *call, Coder callee) {
    Unit *unit = callee.unit;
    callee = (Coder){.unit = unit,
                     .builder = {.program = unit->program, .span = callee.builder.span},
                     .scope = callee.scope,
                     .owner = callee.owner};
    const char *name = arena_format(unit->arena, "%s_%u", call->helper->name->text, unit->program->functions.count + 1);
    Function *function = function_open(&callee.builder, name);
    VECTOR_PUSH(unit->arena, &unit->program->functions, function);
    Coder declarer = callee;
    for (uint32_t i = 0; i < call->values.count; i++) {
        name = call->helper->parameters.items[i]->name->text;
        add_local(&declarer, name,
                  function_add_parameter(&callee.builder, function, name, convert_argument(call, &declarer, i)->type));
    }
    function->result = result_type(&declarer, call->helper);
    function->inout = true;
    const Type *fields = call->coder->fields ? call->coder->fields->type
                                             : record_of_fields(unit, call->coder->worker ? callee.scope : NULL);
    callee.fields = function_add_parameter(&callee.builder, function, "fields", fields);
    for (uint32_t i = 0; i < fields->count; i++)
        add_local(&callee, fields->fields[i].name, build_field(&callee.builder, callee.fields, i));
    callee.owner.scope = callee.scope;
    for (uint32_t i = 0; i < call->values.count; i++)
        add_local(&callee, function->scope.items[i]->name, build_local(&callee.builder, function->scope.items[i]));
    const Expression *result = expand(&callee, call->helper, function);
    if (result) build_statement(&callee.builder, (Statement){.kind = STATEMENT_RETURN, .value = result});
    return function;
}

// Copies the fields to or from the local that is lent.
static void copy_fields(const Call *call, const Expression *lent, bool back) {
    Coder *coder = call->coder;
    for (uint32_t i = 0; coder->worker && i < lent->type->count; i++) {
        const Symbol *symbol = streamit_scope_find(call->owner.scope, lent->type->fields[i].name);
        const Expression *field = streamit_worker_variable(coder, symbol),
                         *copy = build_field(&coder->builder, lent, i);
        build_assign(&coder->builder, back ? field : copy, back ? copy : field);
    }
}

static const Expression *call_function(const Call *call, const Function *function) {
    Coder *coder = call->coder;
    Builder *builder = &coder->builder;
    uint32_t count = call->values.count;
    const Expression **arguments = ARENA_ARRAY(coder->unit->arena, const Expression *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = streamit_freeze(coder, streamit_coerce(coder, call->values.items[i],
                                                              function->scope.items[i]->type, call->syntaxes[i]->span));
    arguments[count] =
        coder->fields ? coder->fields
                      : build_let_statement(builder, "fields", build_zero(builder, function->scope.items[count]->type));
    copy_fields(call, arguments[count], false);
    const Expression *result = build_call(builder, function, arguments, count + 1);
    if (function->result == &type_void)
        build_statement(builder, (Statement){.kind = STATEMENT_EVALUATE, .value = result});
    else
        result = build_let_statement(builder, "result", result);
    copy_fields(call, arguments[count], true);
    return function->result == &type_void ? NULL : streamit_freeze(coder, result);
}

const Expression *streamit_call_helper(Coder *coder, Owner owner, const Member *helper, const Token *name,
                                       const Syntax *const *arguments, uint32_t count) {
    if (!streamit_check_argument_count(coder->unit, name, count, helper->parameters.count)) return NULL;
    Call call = {coder, owner, helper, arguments, streamit_lower_values(coder, arguments, count)};
    if (coder->unit->muted) return NULL;
    Coder callee = *coder;
    callee.owner = owner;
    callee.scope = owner.scope;
    const Expansion *running = coder->expansion;
    while (running && running->member != helper) running = running->caller;
    if (!running) return expand_call(&call, callee);
    for (uint32_t i = 0; i < count; i++)
        if (lends_array(&call, i))
            streamit_fault(coder->unit, arguments[i]->span,
                           "a recursive helper cannot fill an array argument; use a field");
    return call_function(&call, running->function ? running->function : make_function(&call, callee));
}
