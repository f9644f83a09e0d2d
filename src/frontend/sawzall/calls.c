// Functions and their calls. Each takes its link, its own parameters and the environment. A call of a value goes
// through a function that picks, by number, among all functions of that type that are ever used as values.
#include "frontend/sawzall/lowering.h"

// Its address marks the helpers that do the picking.
static const char picking;

static void add_parameters(Lowering *lowering, Function *function, const SzlType *type, const char *name,
                           const Type *first) {
    Builder *builder = &lowering->builder;
    const Type *result = szl_river_type(lowering, type->element.type);
    function_add_parameter(builder, function, name, first);
    FOR_EACH(part, type->parts)
        function_add_parameter(builder, function, part->name, szl_river_type(lowering, part->type));
    function_add_parameter(builder, function, "environment", lowering->environment);
    function->inout = true;
    function->result = result == &type_void ? result : type_optional(lowering->program->types, result);
}

void szl_declare_functions(Lowering *lowering) {
    for (uint32_t i = 1; i < lowering->script->procedures.count; i++) {
        const Procedure *procedure = lowering->script->procedures.items[i];
        lowering->builder.span = procedure->span;
        Function *function = szl_new_function(lowering, procedure->name ? procedure->name : "function", &type_void);
        add_parameters(lowering, function, procedure->type, "link", &type_i64);
        lowering->callees[i].function = function;
    }
}

// Points the builder at the function's body, and gives its parameters.
static const Expression **enter(Lowering *lowering, Function *function) {
    Builder *builder = &lowering->builder;
    *builder = (Builder){lowering->program, function->span, &function->scope, &function->body, NULL};
    const Expression **parameters = ARENA_ARRAY(lowering->arena, const Expression *, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        parameters[i] = build_local(builder, function->scope.items[i]);
    return parameters;
}

// Gives the local that holds any result.
static const Expression *call(Lowering *lowering, const Function *function, const Expression *const *arguments) {
    Builder *builder = &lowering->builder;
    const Expression *called = build_call(builder, function, arguments, function->parameter_count);
    if (function->result != &type_void) return build_let_statement(builder, "result", called);
    build_statement(builder, (Statement){.kind = STATEMENT_EVALUATE, .value = called});
    return NULL;
}

static void lower_body(Lowering *lowering, const Procedure *procedure) {
    Function *function = lowering->callees[procedure->number].function;
    const Expression **parameters = enter(lowering, function), *environment = parameters[function->parameter_count - 1];
    lowering->site = (Site){procedure, environment, environment, .link = parameters[0]};
    szl_enter_frame(lowering);
    for (uint32_t i = 0; i < procedure->type->parts.count; i++)
        szl_introduce(lowering, procedure->variables.items[i], parameters[i + 1]);
    szl_lower_actions(lowering, procedure->body);
    if (function->result != &type_void)
        STEPS(lowering, "fail \"this function reached its end without returning a value\";", NULL);
}

static void lower_picker(Lowering *lowering, Helper picker) {
    Builder *builder = &lowering->builder;
    const Expression **arguments = enter(lowering, picker.function), *value = arguments[0];
    arguments[0] = CODE(lowering, "a.link", value);
    FOR_EACH(procedure, lowering->script->procedures) {
        const Callee *callee = &lowering->callees[(*procedure)->number];
        if (!callee->is_value || !szl_types_equal((*procedure)->type, picker.type)) continue;
        const Nest *nest =
            nest_open_if(builder, CODE(lowering, "a.number == b", value, build_i64(builder, (*procedure)->number)));
        build_statement(builder,
                        (Statement){.kind = STATEMENT_RETURN, .value = call(lowering, callee->function, arguments)});
        nest_close(builder, nest);
    }
    STEPS(lowering, "fail \"the function is used before it has been set\";", NULL);
}

void szl_lower_functions(Lowering *lowering) {
    for (uint32_t i = 1; i < lowering->script->procedures.count; i++)
        lower_body(lowering, lowering->script->procedures.items[i]);
    FOR_EACH(helper, lowering->helpers)
        if (helper->purpose == &picking) lower_picker(lowering, *helper);
}

const Expression *szl_function_value(Lowering *lowering, const Procedure *function) {
    lowering->callees[function->number].is_value = true;
    return CODE(lowering, "{number: a, link: b}", build_i64(&lowering->builder, function->number),
                szl_link(lowering, function));
}

static const Function *picker_for(Lowering *lowering, const SzlType *type) {
    Builder caller = lowering->builder;
    Function *fresh = NULL, *known = szl_helper(lowering, type, &picking, "call", &fresh);
    if (!known) add_parameters(lowering, fresh, type, "function", szl_river_type(lowering, type));
    lowering->builder = caller;
    return known ? known : fresh;
}

const Expression *szl_lower_call(Lowering *lowering, const Term *term) {
    const Procedure *known = szl_known_function(szl_operand(term, 0));
    uint32_t count = term->operands.count, skipped = known != NULL;
    const Expression **given = szl_lower_terms(lowering, term->operands.items + skipped, count - skipped);
    const Expression **arguments = ARENA_ARRAY(lowering->arena, const Expression *, count + 1);
    if (known) arguments[0] = szl_link(lowering, known);
    // An undefined argument is not serious, so under a guard they are evaluated first.
    for (uint32_t i = skipped; i < count; i++)
        arguments[i] = lowering->site.guard ? szl_pin(lowering, given[i - skipped]) : given[i - skipped];
    arguments[count] = lowering->site.environment;
    szl_set_serious(lowering, true);
    const Expression *result = call(
        lowering, known ? lowering->callees[known->number].function : picker_for(lowering, szl_operand(term, 0)->type),
        arguments);
    szl_set_serious(lowering, false);
    if (!result) return NULL;
    STEPS(lowering, "if !present(a) { fail \"the function's result is undefined\"; }", result);
    return CODE(lowering, "unwrap(a)", result);
}
