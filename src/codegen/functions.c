// Functions, closures and built-ins. A River function becomes `bool functionN(Turn *, arguments..., result *)`.
#include "codegen/body.h"

static const char *signature(Module *module, const Function *function, const char *name, uint32_t bound) {
    const char *parameters = bound == UINT32_MAX ? "" : ", const void *environment";
    for (uint32_t i = bound == UINT32_MAX ? 0 : bound; i < function->parameter_count; i++)
        parameters = C(module, "%s, %s %sargument%u", parameters, c_type(module, function->scope.items[i]->type),
                       function->inout && i + 1 == function->parameter_count ? "*" : "", i);
    return C(module, "static bool %s(Turn *turn%s, %s *result)", name, parameters, c_type(module, function->result));
}

static const char *function_name(Module *module, const Function *function) {
    uint32_t index = 0;
    while (index < module->functions.count && module->functions.items[index] != function) index++;
    const char *name = C(module, "function%u", index);
    if (index == module->functions.count) {
        VECTOR_PUSH(module->arena, &module->functions, function);
        print(&module->declarations, "%s;", signature(module, function, name, UINT32_MAX));
    }
    return name;
}

void print_functions(Module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        Body body = {.module = module, .out = &module->functions_text};
        print(body.out, "%s {", signature(module, function, function_name(module, function), UINT32_MAX));
        if (function->inout) body.lent = function->scope.items[function->parameter_count - 1];
        body_start(&body, function->scope, function->body);
        for (uint32_t j = 0; j < function->parameter_count - function->inout; j++)
            print_binding(&body, function->scope.items[j], C(module, "argument%u", j));
        print_statements(&body, function->body);
        print(body.out, "return true;\nfailed:\nreturn false;\n}\n");
    }
}

// Each with a comma before it.
static const char *print_arguments(Body *body, const Expression *expression, uint32_t first) {
    const char *arguments = "";
    const Expression *lent = expression_lent(expression);
    for (uint32_t i = first; i < expression->operands.count - (lent != NULL); i++)
        arguments = C(body->module, "%s, %s", arguments, print_value(body, expression->operands.items[i]));
    return lent ? C(body->module, "%s, &%s", arguments, c_local(body, lent->local)) : arguments;
}

// The start of a call, up to its arguments.
static const char *closure_call(Module *module, const Type *type, const char *closure) {
    const char *parameters = "";
    for (uint32_t i = 0; i < type->count; i++)
        parameters = C(module, "%s, %s", parameters, c_type(module, type->fields[i].type));
    return C(module, "((bool (*)(Turn *, const void *%s, %s *))%s.code)(turn, %s.environment", parameters,
             c_type(module, type->element), closure, closure);
}

const char *print_call(Body *body, const Expression *expression) {
    Module *module = body->module;
    bool indirect = expression->kind == EXPRESSION_APPLY;
    const char *closure = indirect ? print_value(body, expression->operands.items[0]) : NULL;
    const char *arguments = print_arguments(body, expression, indirect);
    if (indirect)
        print_check(body, expression->span, C(module, "!%s.environment_type", closure), "REASON_UNSET_CLOSURE");
    const char *start = indirect ? closure_call(module, expression->operands.items[0]->type, closure)
                                 : C(module, "%s(turn", function_name(module, expression->function));
    const char *result = print_temporary(body, expression->type, NULL);
    print_check(body, expression->span, "turn_is_too_deep(turn)", "REASON_CALL_DEPTH");
    print(body->out, "turn->context.call_depth++;");
    const char *returned = print_temporary(body, &type_bool, C(module, "%s%s, &%s)", start, arguments, result));
    print(body->out, "turn->context.call_depth--;\nif (UNLIKELY(!%s)) goto %s;", returned, body->failure);
    return result;
}

// The function that a closure points to: it unpacks the environment, and calls the real one.
static const char *closure_entry(Module *module, const Function *function, const Type *type, const Type *environment) {
    const char *callee = function_name(module, function), *name = C(module, "%s_bound%u", callee, environment->count);
    if (!module_lacks_helper(module, name)) return name;
    ClosureKind kind = {C(module, "%s/%u", function->name, environment->count), type, environment, NULL};
    VECTOR_PUSH(module->arena, &module->closures, kind);
    VECTOR_PUSH(module->arena, &module->closure_entries, name);
    const char *arguments = "";
    for (uint32_t i = 0; i < function->parameter_count; i++)
        arguments = i < environment->count ? C(module, "%s, ((const %s *)environment)->%s", arguments,
                                               c_type(module, environment), c_field(module, environment, i))
                                           : C(module, "%s, argument%u", arguments, i);
    print(&module->declarations, "%s {\nreturn %s(turn%s, result);\n}",
          signature(module, function, name, environment->count), callee, arguments);
    return name;
}

const char *print_closure(Body *body, const Expression *expression) {
    Module *module = body->module;
    const Type *environment = tuple_of(module, expression->operands);
    const char *bound = print_tuple(body, expression->operands, NULL);
    return print_temporary(body, expression->type,
                           C(module, "{{(Code)%s}, %s, arena_copy(turn->context.arena, &%s, sizeof %s)}",
                             closure_entry(module, expression->function, expression->type, environment),
                             c_descriptor(module, environment), bound, bound));
}

const char *print_builtin(Body *body, const Expression *expression) {
    // These have one right answer, which the processor knows.
    BuiltinId builtin = expression->builtin;
    if (builtin == BUILTIN_ID_sqrt || builtin == BUILTIN_ID_floor || builtin == BUILTIN_ID_ceil)
        return print_temporary(body, expression->type,
                               C(body->module, "__builtin_%s(%s)", builtin_name(builtin),
                                 print_value(body, expression->operands.items[0])));
    const char *arguments = print_arguments(body, expression, 0),
               *result = print_temporary(body, expression->type, NULL);
    print_attempt(
        body, expression->span,
        C(body->module, "builtin_%s(&turn->context%s, &%s)", builtin_name(expression->builtin), arguments, result));
    return result;
}
