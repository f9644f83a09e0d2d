// Checks expressions and statements: their types, their locals, and where they may stand.
#include "il/verifier.h"

#include "il/build.h"
#include "il/operations.h"
#include "runtime/builtins.h"

Body body_open(Verifier *verifier, Scope scope, Span span) {
    for (uint32_t i = 0; i < scope.count; i++) {
        VERIFY_THAT(verifier, scope.items[i]->index == i, span, "the local \"%s\" is out of its place in the scope",
                    scope.items[i]->name);
        verify_type(verifier, scope.items[i]->type, span);
    }
    return (Body){.verifier = verifier, .scope = scope, .visible = ARENA_ARRAY(verifier->scratch, bool, scope.count)};
}

static bool owns(const Body *body, const Local *local) {
    return local && local->index < body->scope.count && body->scope.items[local->index] == local;
}

bool body_show(Body *body, const Local *local, Span span) {
    if (!VERIFY_THAT(body->verifier, owns(body, local) && !body->visible[local->index], span,
                     "this declares a local of another scope, or one that is in scope already"))
        return false;
    return body->visible[local->index] = true;
}

static void hide(Body *body, const Local *local) {
    if (owns(body, local)) body->visible[local->index] = false;
}

// The caller lowers `depth` after true.
static bool descend(Body *body, Span span) {
    if (body->depth < CODE_DEPTH_MAX) {
        body->depth++;
        return true;
    }
    VERIFY_THAT(body->verifier, body->too_deep, span, "this is nested more than %d deep", CODE_DEPTH_MAX);
    body->too_deep = true;
    return false;
}

// Whether the operands suit the closure type's leading parameters.
static bool arguments_fit(const Expression *node, const Type *signature) {
    if (node->operands.count > signature->count) return false;
    for (uint32_t i = 0; i < node->operands.count; i++)
        if (node->operands.items[i]->type != signature->fields[i].type) return false;
    return true;
}

static bool call_fits(const Expression *node, const Type *signature) {
    return node->operands.count == signature->count && arguments_fit(node, signature) &&
           node->type == signature->element;
}

static bool compose_fits(const Expression *node) {
    const Type *type = node->type;
    uint32_t count = node->operands.count;
    bool fits = type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY
                    ? count == type->count
                    : type->kind == TYPE_LIST || (type->kind == TYPE_MAP && count % 2 == 0);
    for (uint32_t i = 0; fits && i < count; i++) fits = node->operands.items[i]->type == compose_operand_type(type, i);
    return fits;
}

static const FormalVariable *formal_of(const Body *body, const Expression *node) {
    const Definition *definition = body->definition;
    return definition && node->index < definition->variables.count ? &definition->variables.items[node->index] : NULL;
}

static bool is_row_of_input(const Body *body, const Expression *node) {
    const Definition *definition = body->definition;
    return definition && node->index < definition->inputs.count &&
           definition->inputs.items[node->index].type == node->type;
}

// What the builder asserts, for nodes that were made without it.
static bool is_well_formed(const Body *body, const Expression *node) {
    Types *types = body->verifier->program->types;
    const Expression *const *operands = node->operands.items;
    uint32_t count = node->operands.count;
    const Type *type = node->type, *first = count ? operands[0]->type : &type_void;
    switch (node->kind) {
    case EXPRESSION_INTEGER: return count == 0 && type_holds_integer(type, node->integer);
    case EXPRESSION_FLOAT: return count == 0 && type->kind == TYPE_FLOAT;
    case EXPRESSION_TEXT: return count == 0 && type_is_textual(type);
    case EXPRESSION_ZERO: return count == 0 && type != &type_void;
    case EXPRESSION_LOCAL: return count == 0 && owns(body, node->local) && node->local->type == type;
    case EXPRESSION_VARIABLE: return count == 0 && formal_of(body, node) && formal_of(body, node)->type == type;
    case EXPRESSION_COMPOSE: return compose_fits(node);
    case EXPRESSION_FIELD:
        return count == 1 && first->kind == TYPE_RECORD && node->index < first->count &&
               first->fields[node->index].type == type;
    case EXPRESSION_LET: return count == 2 && node->local && node->local->type == first && operands[1]->type == type;
    case EXPRESSION_CALL: return call_fits(node, function_type(types, node->function, 0));
    case EXPRESSION_BIND:
        return arguments_fit(node, function_type(types, node->function, 0)) &&
               type == function_type(types, node->function, count);
    case EXPRESSION_BUILTIN:
        return node->builtin < BUILTIN_COUNT && call_fits(node, builtin_type(types, node->builtin));
    case EXPRESSION_CONVERT: return count == 1 && first != type && conversion_exists(first, type);
    case EXPRESSION_WRAP: return count == 1 && type_is_integer(first) && type_is_integer(type);
    case EXPRESSION_PEEK: return count == 1 && first == &type_i64 && is_row_of_input(body, node);
    case EXPRESSION_POP: return count == 0 && is_row_of_input(body, node);
    default:
        return node->kind < EXPRESSION_KIND_COUNT && operation_type(types, node->kind, operands, count, NULL) == type;
    }
}

static void verify_pattern(Verifier *verifier, const Expression *call) {
    if (call->builtin != BUILTIN_ID_regex_test && call->builtin != BUILTIN_ID_regex_match &&
        call->builtin != BUILTIN_ID_regex_replace)
        return;
    const Expression *pattern = call->operands.items[1];
    const char *fault = pattern->kind == EXPRESSION_TEXT ? regex_fault(verifier->scratch, pattern->text) : NULL;
    if (fault) diagnose_error(verifier->diagnostics, pattern->span, "%s", fault);
}

static void verify_waiting_row(Body *body, const Expression *node) {
    const char *word = node->kind == EXPRESSION_PEEK ? "peek" : "pop";
    const Port *port = &body->definition->inputs.items[node->index];
    if (VERIFY_THAT(body->verifier, body->function == body->definition->on_work, node->span,
                    "\"%s\" may stand only in \"on work\"", word))
        VERIFY_THAT(body->verifier, port->peek, node->span, "\"%s\" needs an input with rates, and \"%s\" has none",
                    word, port->name);
}

static bool lends_local(const Expression *call) {
    return expression_lent(call) && expression_lent(call)->kind == EXPRESSION_LOCAL;
}

static void verify_standing(Body *body, const Expression *node) {
    Verifier *verifier = body->verifier;
    switch (node->kind) {
    case EXPRESSION_LOCAL:
        VERIFY_THAT(verifier, body->visible[node->local->index], node->span, "\"%s\" is not in scope here",
                    node->local->name);
        break;
    case EXPRESSION_VARIABLE:
        VERIFY_THAT(verifier, formal_of(body, node)->read, node->span,
                    "to read $%s, list it among the operator's inputs", formal_of(body, node)->name);
        break;
    case EXPRESSION_CALL:
    case EXPRESSION_BIND:
        VERIFY_THAT(verifier, is_declared(verifier, node->function), node->span,
                    "\"%s\" is not among the program's functions", node->function->name);
        VERIFY_THAT(verifier, !node->function->inout || (node == body->lender && lends_local(node)), node->span,
                    "\"%s\" has an \"inout\" parameter, so its call must end with a local, and be a whole statement "
                    "or all the value of a \"let\"",
                    node->function->name);
        break;
    case EXPRESSION_BUILTIN:
        VERIFY_THAT(verifier, node->builtin != BUILTIN_ID_failure || body->rescues, node->span,
                    "\"failure\" may stand only in the \"else\" of a \"try\"");
        verify_pattern(verifier, node);
        break;
    case EXPRESSION_PEEK:
    case EXPRESSION_POP: verify_waiting_row(body, node); break;
    case EXPRESSION_WEIGHT:
        VERIFY_THAT(verifier, body->definition, node->span, "\"weight\" may stand only in an operator's handlers");
        break;
    case EXPRESSION_FIRING:
        VERIFY_THAT(verifier, body->definition && body->definition->on_work, node->span,
                    "\"firing\" may stand only in the handlers of an operator with rates");
        break;
    default: break;
    }
}

static void verify_expression(Body *body, const Expression *node) {
    if (!descend(body, node->span)) return;
    for (uint32_t i = 0; i < node->operands.count; i++) {
        bool shown = node->kind == EXPRESSION_LET && i == 1 && body_show(body, node->local, node->span);
        verify_value(body, node->operands.items[i]);
        if (shown) hide(body, node->local);
    }
    if (node->type != &type_void) verify_type(body->verifier, node->type, node->span);
    if (VERIFY_THAT(body->verifier, is_well_formed(body, node), node->span,
                    "this expression is malformed: its kind, type and operands do not agree"))
        verify_standing(body, node);
    body->depth--;
}

void verify_value(Body *body, const Expression *expression) {
    verify_expression(body, expression);
    VERIFY_THAT(body->verifier, expression->type != &type_void, expression->span, "this call gives no value");
}

static void verify_typed(Body *body, const Expression *value, const Type *type, const char *what) {
    verify_expression(body, value);
    verify_same_type(body->verifier, value->type, type, value->span, what);
}

static bool is_step(const Expression *place) {
    return (place->kind == EXPRESSION_FIELD || place->kind == EXPRESSION_INDEX) && place->operands.count &&
           !type_is_textual(place->operands.items[0]->type);
}

// `replaces` says that the statement does not look at the old value.
static bool verify_place(Body *body, const Expression *place, bool replaces) {
    const Expression *root = place;
    while (is_step(root)) root = root->operands.items[0];
    if (!VERIFY_THAT(body->verifier, root->kind == EXPRESSION_LOCAL || root->kind == EXPRESSION_VARIABLE, place->span,
                     "this cannot be changed: it is no local or variable, nor a field or item of one"))
        return false;
    const FormalVariable *formal = root->kind == EXPRESSION_VARIABLE ? formal_of(body, root) : NULL;
    if (formal)
        VERIFY_THAT(body->verifier, formal->written, root->span, "to change $%s, list it among the operator's outputs",
                    formal->name);
    if (!formal || formal->type != root->type || root != place || !replaces) verify_expression(body, place);
    return true;
}

static void verify_change(Body *body, const Statement *statement) {
    const Expression *place = statement->place;
    if (!verify_place(body, place, statement->kind == STATEMENT_ASSIGN)) return;
    if (statement->kind == STATEMENT_ASSIGN) {
        verify_typed(body, statement->value, place->type, "the value");
        return;
    }
    bool removes = statement->kind == STATEMENT_REMOVE;
    if (!VERIFY_THAT(body->verifier, place->type->kind == (removes ? TYPE_MAP : TYPE_LIST), place->span,
                     "\"%s\" takes a %s", statement_word(statement->kind), removes ? "map" : "list"))
        return;
    if (statement_shortens(statement->kind))
        verify_typed(body, statement->value, &type_i64, "the count");
    else
        verify_typed(body, statement->value, removes ? place->type->key : place->type->element,
                     removes ? "the key" : "the item");
}

static void verify_return(Body *body, const Statement *statement) {
    const Type *result = body->function->result;
    if (result == &type_void)
        VERIFY_THAT(body->verifier, !statement->value, statement->span, "there is no result to return here");
    else if (VERIFY_THAT(body->verifier, statement->value, statement->span, "\"return\" needs a value here"))
        verify_typed(body, statement->value, result, "the result");
}

static void verify_output(Body *body, const Statement *statement) {
    bool advances = statement->kind == STATEMENT_ADVANCE;
    const Definition *definition = body->definition;
    if (VERIFY_THAT(body->verifier, definition && statement->port < definition->outputs.count, statement->span,
                    "\"%s\" needs an output of an operator", statement_word(statement->kind)) &&
        statement->value)
        verify_typed(body, statement->value, advances ? &type_i64 : definition->outputs.items[statement->port].type,
                     advances ? "the time" : "the row");
}

static void verify_rejection(Body *body, const Statement *statement) {
    const Definition *definition = body->definition;
    VERIFY_THAT(body->verifier,
                definition && definition->inputs.count == 1 && body->function == definition->inputs.items[0].on_row,
                statement->span, "\"reject\" may stand only in the row handler of an operator with one input");
    verify_typed(body, statement->value, &type_text, "the reason");
}

static void verify_block(Body *body, StatementList block);

static void verify_loop(Body *body, const Statement *loop) {
    const Type *type = loop->value->type;
    bool shown = false;
    if (loop->kind == STATEMENT_WHILE) {
        verify_typed(body, loop->value, &type_bool, "the condition");
    } else {
        verify_value(body, loop->value);
        shown = body_show(body, loop->local, loop->span);
        VERIFY_THAT(body->verifier,
                    (type->kind == TYPE_LIST || type->kind == TYPE_ARRAY) && loop->local->type == type->element,
                    loop->span, "\"for\" takes a list or an array of its local's type");
    }
    body->loops++;
    verify_block(body, loop->body);
    body->loops--;
    if (shown) hide(body, loop->local);
}

static bool has_its_parts(const Statement *statement) {
    StatementKind kind = statement->kind;
    bool bare = kind == STATEMENT_BREAK || kind == STATEMENT_CONTINUE || kind == STATEMENT_TRY ||
                kind == STATEMENT_PUNCTUATE || kind == STATEMENT_LATE || kind == STATEMENT_HALT;
    bool changes =
        kind == STATEMENT_ASSIGN || kind == STATEMENT_APPEND || kind == STATEMENT_REMOVE || statement_shortens(kind);
    bool branches = kind == STATEMENT_IF || kind == STATEMENT_TRY,
         loops = kind == STATEMENT_WHILE || kind == STATEMENT_FOR;
    return (kind == STATEMENT_RETURN || kind == STATEMENT_FAIL || bare == !statement->value) &&
           changes == (statement->place != NULL) &&
           (statement->local || (kind != STATEMENT_DECLARE && kind != STATEMENT_FOR)) &&
           (branches || loops || !statement->body.count) && (branches || !statement->otherwise.count);
}

static void verify_statement(Body *body, const Statement *statement) {
    if (!VERIFY_THAT(body->verifier, has_its_parts(statement), statement->span, "this statement is malformed")) return;
    bool may_lend = statement->kind == STATEMENT_DECLARE || statement->kind == STATEMENT_EVALUATE;
    body->lender = may_lend ? statement->value : NULL;
    switch (statement->kind) {
    case STATEMENT_DECLARE:
        verify_typed(body, statement->value, statement->local->type, "the value");
        body_show(body, statement->local, statement->span);
        break;
    case STATEMENT_ASSIGN:
    case STATEMENT_APPEND:
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
    case STATEMENT_REMOVE: verify_change(body, statement); break;
    case STATEMENT_EVALUATE: verify_expression(body, statement->value); break;
    case STATEMENT_IF:
    case STATEMENT_TRY:
        if (statement->value) verify_typed(body, statement->value, &type_bool, "the condition");
        verify_block(body, statement->body);
        body->rescues += statement->kind == STATEMENT_TRY;
        verify_block(body, statement->otherwise);
        body->rescues -= statement->kind == STATEMENT_TRY;
        break;
    case STATEMENT_WHILE:
    case STATEMENT_FOR: verify_loop(body, statement); break;
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE:
        VERIFY_THAT(body->verifier, body->loops, statement->span, "\"%s\" is outside any loop",
                    statement_word(statement->kind));
        break;
    case STATEMENT_RETURN: verify_return(body, statement); break;
    case STATEMENT_FAIL:
        if (statement->value) verify_typed(body, statement->value, &type_text, "the reason");
        VERIFY_THAT(body->verifier, statement->value || body->rescues, statement->span,
                    "\"fail\" needs a reason, unless it stands in the \"else\" of a \"try\"");
        break;
    case STATEMENT_EMIT:
    case STATEMENT_INSERT:
    case STATEMENT_RETRACT:
    case STATEMENT_ADVANCE:
    case STATEMENT_PUNCTUATE: verify_output(body, statement); break;
    case STATEMENT_REJECT: verify_rejection(body, statement); break;
    case STATEMENT_LATE:
    case STATEMENT_HALT:
    case STATEMENT_WARN:
        VERIFY_THAT(body->verifier, body->definition, statement->span,
                    "\"%s\" may stand only in an operator's handlers", statement_word(statement->kind));
        if (statement->value) verify_typed(body, statement->value, &type_text, "the warning");
        break;
    }
}

static void verify_block(Body *body, StatementList block) {
    if (block.count == 0 || !descend(body, block.items[0]->span)) return;
    FOR_EACH(statement, block) verify_statement(body, *statement);
    FOR_EACH(statement, block)
        if ((*statement)->kind == STATEMENT_DECLARE) hide(body, (*statement)->local);
    body->depth--;
}

static bool may_break(StatementList block) {
    FOR_EACH(item, block) {
        const Statement *statement = *item;
        if (statement->kind == STATEMENT_BREAK) return true;
        if (statement->kind == STATEMENT_WHILE || statement->kind == STATEMENT_FOR) continue;
        if (may_break(statement->body) || may_break(statement->otherwise)) return true;
    }
    return false;
}

static bool may_reach_end(StatementList block) {
    FOR_EACH(item, block) {
        const Statement *statement = *item;
        const Expression *value = statement->value;
        StatementKind kind = statement->kind;
        if (kind == STATEMENT_RETURN || kind == STATEMENT_FAIL) return false;
        if ((kind == STATEMENT_IF || kind == STATEMENT_TRY) && !may_reach_end(statement->body) &&
            !may_reach_end(statement->otherwise))
            return false;
        if (kind == STATEMENT_WHILE && value && value->kind == EXPRESSION_INTEGER && value->integer &&
            !may_break(statement->body))
            return false;
    }
    return true;
}

void verify_function(Verifier *verifier, const Function *function, const Definition *definition) {
    Body body = body_open(verifier, function->scope, function->span);
    body.function = function;
    body.definition = definition;
    for (uint32_t i = 0; i < function->parameter_count; i++) body.visible[i] = true;
    verify_block(&body, function->body);
    if (function->result == &type_void || body.too_deep) return;
    verify_type(verifier, function->result, function->span);
    VERIFY_THAT(verifier, !may_reach_end(function->body), function->span,
                "\"%s\" can reach its end without returning a value", function->name);
}
