// Lowers statements.
#include "frontend/sawzall/lowering.h"

static const Term *term_of(const Action *action, uint32_t index) { return action->terms.items[index]; }

// Of a variable that is undefined so far.
static void initialise(Lowering *lowering, const SzlVariable *variable) {
    if (!variable->initial) return;
    Guard *guard = szl_open_guard(lowering);
    const Expression *value = szl_lower_term(lowering, variable->initial);
    Slot slot = szl_slot(lowering, variable);
    STEPS(lowering, "a = b; c = true;", slot.value, value, slot.defined);
    szl_rescue(lowering, guard);
    szl_close_guard(lowering, guard);
}

static void lower_declaration(Lowering *lowering, const SzlVariable *variable) {
    const Term *initial = variable->initial;
    if (initial && initial->kind == TERM_FUNCTION && !variable->assigned) return;
    bool plain = initial && !initial->fallible;
    szl_introduce(lowering, variable, plain ? szl_lower_term(lowering, initial) : NULL);
    if (!plain) initialise(lowering, variable);
}

static void lower_evaluation(Lowering *lowering, const Action *action) {
    Guard *guard = szl_open_statement(lowering);
    const Expression *value = szl_lower_term(lowering, term_of(action, 0));
    if (value) build_statement(&lowering->builder, (Statement){.kind = STATEMENT_EVALUATE, .value = value});
    szl_close_statement(lowering, guard, action->span, NULL);
}

static void lower_simple_if(Lowering *lowering, const Action *action) {
    Builder *builder = &lowering->builder;
    const Expression *defined = NULL, *holds = szl_attempt(lowering, term_of(action, 0), &defined);
    const Nest *known = defined ? nest_open_if(builder, defined) : NULL;
    Nest *nest = nest_open_if(builder, holds);
    szl_lower_action(lowering, action->body.items[0]);
    nest_else(builder, nest);
    if (action->body.count > 1) szl_lower_action(lowering, action->body.items[1]);
    nest_close(builder, nest);
    if (known) nest_close(builder, known);
}

static void lower_arm(Lowering *lowering, const Expression *holds, const Action *arm, const Action *whole) {
    const Nest *nest = nest_open_if(&lowering->builder, holds);
    szl_lower_action(lowering, arm);
    szl_leave(lowering, whole);
    nest_close(&lowering->builder, nest);
}

// Gives the term's value, or else abandons the statement.
static const Expression *value_or_leave(Lowering *lowering, const Term *term, const Action *whole) {
    const Expression *defined = NULL, *value = szl_attempt(lowering, term, &defined);
    if (defined) szl_leave_if(lowering, CODE(lowering, "!a", defined), whole);
    return value;
}

// The arms stand side by side, so that there can be any number of them.
static void lower_if_chain(Lowering *lowering, const Action *action) {
    szl_open_loop(lowering, action, NULL);
    for (uint32_t i = 0; i < action->terms.count; i++)
        lower_arm(lowering, value_or_leave(lowering, term_of(action, i), action), action->body.items[i], action);
    if (action->body.count > action->terms.count) szl_lower_action(lowering, action->body.items[action->terms.count]);
    szl_close_loop(lowering, true);
}

static const Expression *lower_labels(Lowering *lowering, const Action *arm, const Expression *tag) {
    Builder *builder = &lowering->builder;
    const Expression *found = build_let_statement(builder, "found", build_bool(builder, false));
    FOR_EACH(label, arm->terms) {
        const Nest *nest = nest_open_if(builder, CODE(lowering, "!a", found));
        const Expression *defined = NULL, *value = szl_attempt(lowering, *label, &defined);
        STEPS(lowering, defined ? "a = d && b == c;" : "a = b == c;", found, tag, value, defined);
        nest_close(builder, nest);
    }
    return found;
}

static void lower_switch(Lowering *lowering, const Action *action) {
    szl_open_loop(lowering, action, NULL);
    const Expression *tag = szl_hold(lowering, value_or_leave(lowering, term_of(action, 0), action));
    FOR_EACH(arm, action->body) {
        if ((*arm)->terms.count)
            lower_arm(lowering, lower_labels(lowering, *arm, tag), *arm, action);
        else
            szl_lower_action(lowering, *arm);
    }
    szl_close_loop(lowering, true);
}

// An undefined condition is false here.
static void lower_loop_test(Lowering *lowering, const Action *loop) {
    const Expression *defined = NULL;
    if (loop->terms.count)
        szl_leave_if(lowering, CODE(lowering, "!a", szl_attempt(lowering, term_of(loop, 0), &defined)), loop);
}

// `continue` leaves an inner loop of one round, since the step and the test must still follow.
static void lower_loop(Lowering *lowering, const Action *loop) {
    const Action *step = loop->body.count > 1 ? loop->body.items[1] : NULL;
    const SzlVariable *declared = step && step->kind == ACTION_DECLARE ? step->variable : NULL;
    if (declared) szl_introduce(lowering, declared, NULL);
    szl_open_loop(lowering, loop, NULL);
    if (!loop->tests_last) lower_loop_test(lowering, loop);
    if (loop->continued) szl_open_loop(lowering, &loop->continued, NULL);
    szl_lower_action(lowering, loop->body.items[0]);
    if (loop->continued) szl_close_loop(lowering, true);
    if (declared) {
        STEPS(lowering, "a = false;", szl_slot(lowering, declared).defined);
        initialise(lowering, declared);
    } else if (step) {
        szl_lower_action(lowering, step);
    }
    if (loop->tests_last) lower_loop_test(lowering, loop);
    szl_close_loop(lowering, false);
}

static void build_return(Lowering *lowering, const Expression *value) {
    build_statement(&lowering->builder, (Statement){.kind = STATEMENT_RETURN, .value = value});
}

static void lower_return(Lowering *lowering, const Action *action) {
    const Procedure *procedure = lowering->site.procedure;
    if (!procedure->outer) {
        szl_leave(lowering, procedure);
        return;
    }
    const Term *term = action->terms.count ? term_of(action, 0) : NULL;
    Guard *guard = term && term->fallible ? szl_open_guard(lowering) : NULL;
    const Expression *value = term ? CODE(lowering, "some(a)", szl_lower_term(lowering, term)) : NULL;
    build_return(lowering, value);
    if (!guard) return;
    szl_rescue(lowering, guard);
    build_return(lowering, build_zero(&lowering->builder, lowering->callees[procedure->number].function->result));
    szl_close_guard(lowering, guard);
}

static void lower_result(Lowering *lowering, const Action *action) {
    Guard *guard = szl_open_statement(lowering);
    const Expression *value = szl_lower_term(lowering, term_of(action, 0));
    build_assign(&lowering->builder, lowering->site.block_result, value);
    szl_leave(lowering, lowering->site.block);
    szl_close_statement(lowering, guard, term_of(action, 0)->span, NULL);
}

void szl_lower_action(Lowering *lowering, const Action *action) {
    Span outer = lowering->builder.span;
    lowering->builder.span = action->span;
    switch (action->kind) {
    case ACTION_BLOCK:
    case ACTION_CASE: szl_lower_actions(lowering, action->body); break;
    case ACTION_DECLARE: lower_declaration(lowering, action->variable); break;
    case ACTION_EVALUATE: lower_evaluation(lowering, action); break;
    case ACTION_ASSIGN:
    case ACTION_INCREMENT: szl_lower_change(lowering, action); break;
    case ACTION_EMIT: szl_lower_emit(lowering, action); break;
    case ACTION_IF: (action->terms.count == 1 ? lower_simple_if : lower_if_chain)(lowering, action); break;
    case ACTION_SWITCH: lower_switch(lowering, action); break;
    case ACTION_LOOP: lower_loop(lowering, action); break;
    case ACTION_WHEN: szl_lower_when(lowering, action); break;
    case ACTION_BREAK: szl_leave(lowering, action->target); break;
    case ACTION_CONTINUE: szl_leave(lowering, &action->target->continued); break;
    case ACTION_RETURN: lower_return(lowering, action); break;
    case ACTION_RESULT: lower_result(lowering, action); break;
    }
    lowering->builder.span = outer;
}

void szl_lower_actions(Lowering *lowering, ActionList actions) {
    FOR_EACH(action, actions) szl_lower_action(lowering, *action);
}
