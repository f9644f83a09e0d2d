// The statements of <...> blocks. A name with a $ is state, which lasts from tuple to tuple; any other is a local.
#include "frontend/spade/frame.h"

#include "il/spelling.h"

#include <string.h>

static bool check_new_name(const Frame *frame, const Token *name) {
    const char *fault = NULL;
    if (frame_find_binding(frame, name->text))
        fault = "is declared twice";
    else if (frame_has_attribute(frame, name->text))
        fault = "is an attribute already";
    else if (name->text[0] == '$' && (!name->text[1] || is_digit(name->text[1])))
        fault = "cannot name state";
    if (fault) diagnose_error(frame->diagnostics, name->span, "\"%s\" %s", name->text, fault);
    return !fault;
}

static const Expression *lower_value(Frame *frame, const Syntax *value, const Type *type, const char *target) {
    return term_assign(frame, spade_lower_term(frame, value), type, target, value->span);
}

static const Expression *declare_state(Frame *frame, const Logic *logic, const Type *type) {
    Variable variable = {.name = logic->declared.name->text + 1, .type = type};
    Builder handler = *frame->builder;
    frame->builder->scope = &variable.scope;
    frame->initialising = true;
    if (logic->value) variable.initial = lower_value(frame, logic->value, type, logic->declared.name->text);
    frame->initialising = false;
    *frame->builder = handler;
    return frame_add_variable(frame, variable);
}

static const Expression *declare_local(Frame *frame, const Logic *logic, const Type *type) {
    const char *name = logic->declared.name->text;
    const Expression *value = logic->value ? lower_value(frame, logic->value, type, name) : NULL;
    return build_let_statement(frame->builder, name, value ? value : build_zero(frame->builder, type));
}

static void lower_declaration(Frame *frame, const Logic *logic) {
    const Token *name = logic->declared.name;
    const Type *type = spade_resolve_type(frame->site->checker, logic->declared.type);
    if (!check_new_name(frame, name)) return;
    Binding binding = {.name = name->text};
    if (type)
        binding.place = name->text[0] == '$' ? declare_state(frame, logic, type) : declare_local(frame, logic, type);
    VECTOR_PUSH(frame->arena, &frame->bindings, binding);
}

static const Syntax *place_root(const Syntax *place) {
    while (place->kind == SYNTAX_INDEX) place = syntax_child(place, 0);
    return place;
}

static const Expression *lower_place(Frame *frame, const Syntax *syntax) {
    const Expression *place = spade_lower_term(frame, syntax).code;
    const Syntax *root = place_root(syntax);
    if (!place || (root->kind == SYNTAX_NAME && frame_find_binding(frame, root->token->text))) return place;
    diagnose_error(frame->diagnostics, root->span, "only state and locals can be changed here");
    diagnose_hint(frame->diagnostics, "an output's attributes are assigned in the braces");
    return NULL;
}

static void lower_assignment(Frame *frame, const Syntax *target, const Syntax *syntax) {
    const Expression *place = lower_place(frame, target);
    if (!place) return;
    const char *name = place_root(target)->token->text;
    if (target->kind == SYNTAX_INDEX) name = arena_format(frame->arena, "%s[...]", name);
    const Expression *value = lower_value(frame, syntax, place->type, name);
    if (value) build_assign(frame->builder, place, value);
}

// appendM(list, element) and clearM(list), which cost no copy.
static void change_in_place(Frame *frame, const Syntax *call) {
    const Syntax *target = syntax_child(call, 0);
    const Expression *place = lower_place(frame, target);
    if (!place) return;
    if (place->type->kind != TYPE_LIST) {
        diagnose_error(frame->diagnostics, target->span, "%s changes a list, but this is %s", call->token->text,
                       spade_a_type(frame->arena, place->type));
    } else if (call->children.count == 1) {
        build_assign(frame->builder, place, build_zero(frame->builder, place->type));
    } else {
        const char *name = arena_format(frame->arena, "%s[...]", place_root(target)->token->text);
        const Expression *item = lower_value(frame, syntax_child(call, 1), place->type->element, name);
        if (item) build_append(frame->builder, place, item);
    }
}

// sortM(list) and its kin mean list := sort(list).
static void lower_change(Frame *frame, const Syntax *call) {
    static const char *const changers[] = {"concatM", "insertM", "removeM", "reverseM", "sortM"};
    uint32_t count = call->children.count;
    if ((token_is(call->token, "appendM") && count == 2) || (token_is(call->token, "clearM") && count == 1)) {
        change_in_place(frame, call);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(changers); i++) {
        if (!token_is(call->token, changers[i]) || count == 0) continue;
        Token name = *call->token;
        name.text = arena_string(frame->arena, (Text){changers[i], strlen(changers[i]) - 1});
        Syntax copying = *call;
        copying.token = &name;
        lower_assignment(frame, syntax_child(call, 0), &copying);
        return;
    }
    diagnose_error(frame->diagnostics, call->span, "this call of \"%s\" is no statement", call->token->text);
    diagnose_hint(frame->diagnostics, "a list is changed by appendM(list, element), clearM(list), concatM, insertM, "
                                      "removeM, reverseM or sortM");
}

// Names that the statements declare end with them.
static void lower_nested(Frame *frame, LogicList statements) {
    uint32_t known = frame->bindings.count;
    spade_lower_logic(frame, statements);
    frame->bindings.count = known;
}

static void lower_guarded(Frame *frame, const Logic *logic) {
    Builder *builder = frame->builder;
    bool loops = logic->kind == LOGIC_WHILE;
    const Expression *condition = spade_lower_condition(frame, logic->value, "a condition");
    if (!condition) condition = build_bool(builder, false);
    Nest *block = loops ? nest_open_while(builder, condition) : nest_open_if(builder, condition);
    frame->loop_depth += loops;
    lower_nested(frame, logic->body);
    frame->loop_depth -= loops;
    nest_else(builder, block);
    lower_nested(frame, logic->otherwise);
    nest_close(builder, block);
}

static void lower_for(Frame *frame, const Logic *logic) {
    const Expression *list = spade_lower_term(frame, logic->value).code;
    if (list && list->type->kind != TYPE_LIST)
        diagnose_error(frame->diagnostics, logic->value->span, "a for loop takes a list, but this is %s",
                       spade_a_type(frame->arena, list->type));
    const Nest *loop = list && list->type->kind == TYPE_LIST ? nest_open_for(frame->builder, list) : NULL;
    uint32_t known = frame->bindings.count;
    if (check_new_name(frame, logic->declared.name))
        VECTOR_PUSH(frame->arena, &frame->bindings, (Binding){logic->declared.name->text, loop ? loop->item : NULL});
    frame->loop_depth++;
    spade_lower_logic(frame, logic->body);
    frame->loop_depth--;
    frame->bindings.count = known;
    if (loop) nest_close(frame->builder, loop);
}

static void lower_jump(Frame *frame, const Logic *logic) {
    if (!frame->loop_depth) diagnose_error(frame->diagnostics, logic->span, "there is no loop round this");
    build_statement(frame->builder,
                    (Statement){.kind = logic->kind == LOGIC_BREAK ? STATEMENT_BREAK : STATEMENT_CONTINUE});
}

void spade_lower_logic(Frame *frame, LogicList statements) {
    FOR_EACH(item, statements) {
        const Logic *logic = *item;
        frame->builder->span = logic->span;
        switch (logic->kind) {
        case LOGIC_DECLARE: lower_declaration(frame, logic); break;
        case LOGIC_ASSIGN: lower_assignment(frame, logic->place, logic->value); break;
        case LOGIC_CALL: lower_change(frame, logic->value); break;
        case LOGIC_IF:
        case LOGIC_WHILE: lower_guarded(frame, logic); break;
        case LOGIC_FOR: lower_for(frame, logic); break;
        case LOGIC_BREAK:
        case LOGIC_CONTINUE: lower_jump(frame, logic); break;
        }
    }
}
