#include "codegen/body.h"

#include "codegen/instance.h"

static void note_mutation(const Statement *statement, void *data) {
    const Expression *lent = statement->value ? expression_lent(statement->value) : NULL;
    if (lent) ((bool *)data)[lent->local->index] = true;
    const Expression *root = statement->place;
    if (!root || (statement->kind == STATEMENT_ASSIGN && root->operands.count == 0)) return;
    while (root->operands.count) root = root->operands.items[0];
    if (root->kind == EXPRESSION_LOCAL) ((bool *)data)[root->local->index] = true;
}

void body_start(Body *body, Scope scope, StatementList statements) {
    body->failure = "failed";
    body->mutable = ARENA_ARRAY(body->module->arena, bool, scope.count);
    statements_walk(statements, note_mutation, NULL, body->mutable);
    if (body->lent) body->mutable[body->lent->index] = true;
    FOR_EACH(local, scope)
        if (*local != body->lent)
            print(body->out, "%s %s;", c_type(body->module, (*local)->type), c_local(body, *local));
}

const char *c_local(Body *body, const Local *local) {
    return local == body->lent ? C(body->module, "(*argument%u)", local->index)
                               : C(body->module, "local%u", local->index);
}

void print_binding(Body *body, const Local *local, const char *value) {
    print(body->out, "%s = %s;", c_local(body, local), value);
    if (body->mutable[local->index]) print_share(body, local->type, c_local(body, local));
}

const char *print_temporary(Body *body, const Type *type, const char *value) {
    const char *name = C(body->module, "t%u", body->names++);
    print(body->out, "%s %s%s%s;", c_type(body->module, type), name, value ? " = " : "", value ? value : "");
    return name;
}

void print_attempt(Body *body, Span span, const char *call) {
    print(body->out, "if (UNLIKELY(!%s)) { turn->site = %u; goto %s; }", call, module_site(body->module, span),
          body->failure);
}

void print_check(Body *body, Span span, const char *condition, const char *reason) {
    print(body->out, "if (UNLIKELY(%s)) { turn->context.reason = %s; turn->site = %u; goto %s; }", condition, reason,
          module_site(body->module, span), body->failure);
}

void print_bounds_check(Body *body, Span span, const char *index, const char *length) {
    print(body->out,
          "if (UNLIKELY((uint64_t)%s >= %s)) { context_fail_index(&turn->context, %s, %s); turn->site = %u; goto %s; }",
          index, length, index, length, module_site(body->module, span), body->failure);
}

void print_share(Body *body, const Type *type, const char *place) {
    if (type->kind == TYPE_LIST || type->kind == TYPE_MAP) {
        print(body->out, "%s.capacity = 0;", place);
    } else if (type->holds_container) {
        print(body->out, "value_share(%s, &%s);", c_descriptor(body->module, type), place);
    }
}

void print_keep(Body *body, const Type *type, const char *place) {
    // A partial's state goes with its block, so it may point into that.
    if (type->flat || (body->instance && body->instance->node->kind == OPERATOR_PARTIAL)) return;
    if (type->kind == TYPE_OPTIONAL) {
        print(body->out, "if (%s.present) {", place);
        print_keep(body, type->element, C(body->module, "%s.value", place));
        print(body->out, "}");
    } else if (type_is_textual(type)) {
        print(body->out, "%s = arena_text(turn->state_arena, %s);", place, place);
    } else if (type->kind == TYPE_RECORD) {
        for (uint32_t i = 0; i < type->count; i++)
            print_keep(body, type->fields[i].type, C(body->module, "%s.%s", place, c_field(body->module, type, i)));
    } else {
        print(body->out, "value_relocate(turn->state_arena, %s, &%s);", c_descriptor(body->module, type), place);
    }
}

const char *c_length(Module *module, const Type *type, const char *value) {
    if (type->kind == TYPE_ARRAY) return C(module, "%uU", type->count);
    return C(module, "%s.%s", value, type_is_textual(type) ? "length" : "count");
}

const char *c_element(Module *module, const Type *type, const char *value, const char *index) {
    if (type_is_textual(type)) return C(module, "((const uint8_t *)%s.bytes)[%s]", value, index);
    if (type->kind == TYPE_ARRAY) return C(module, "%s.items[%s]", value, index);
    return C(module, "((%s *)%s.items)[%s]", c_type(module, type->element), value, index);
}

const Type *tuple_of(Module *module, ExpressionList values) {
    FieldList fields = {0};
    for (uint32_t i = 0; i < values.count; i++) add_field(module, &fields, C(module, "v%u", i), values.items[i]->type);
    return record_of(module, fields);
}

const char *print_tuple(Body *body, ExpressionList values, const char *name) {
    if (!name) name = C(body->module, "t%u", body->names++);
    print(body->out, "%s %s = {0};", c_type(body->module, tuple_of(body->module, values)), name);
    for (uint32_t i = 0; i < values.count; i++)
        print(body->out, "%s.v%u_ = %s;", name, i, print_value(body, values.items[i]));
    return name;
}
