// Lowers statements.
#include "frontend/streamit/coder.h"

struct Loop {
    const Step *step;
    Symbol *scope;
};

Symbol *streamit_declare_local(Coder *coder, const Declarator *declarator, const Expression *value) {
    return streamit_scope_add(coder->unit, &coder->scope,
                              (Symbol){.name = declarator->name->text,
                                       .type = value->type,
                                       .place = streamit_hold(coder, declarator->name->text, value),
                                       .fixed = !declarator->changed,
                                       .origin = declarator->initial,
                                       .origin_scope = coder->scope});
}

void streamit_build_break(Coder *coder) { build_statement(&coder->builder, (Statement){.kind = STATEMENT_BREAK}); }

static void lower_assignment(Coder *coder, const Step *step) {
    const Expression *place = streamit_lower_place(coder, step->place);
    if (!place) return;
    StatementList aside = {0};
    const Expression *value = streamit_lower_aside(coder, step->value, &aside);
    // River works out the value before the place, and Java after it.
    if (aside.count || streamit_expression_pops(value)) place = streamit_pin_place(coder, place);
    const Expression *before = step->rule && aside.count ? streamit_freeze(coder, place) : place;
    streamit_append_statements(coder, aside);
    if (step->rule) {
        value = streamit_apply_infix(coder, step->rule, before, value);
        if (streamit_type_rank(coder->unit, value->type) && streamit_type_rank(coder->unit, place->type))
            value = streamit_cast(coder, value, place->type);
    }
    build_assign(&coder->builder, place, streamit_coerce(coder, value, place->type, step->value->span));
}

static void lower_scoped(Coder *coder, const Step *step) {
    Symbol *scope = coder->scope;
    streamit_lower_step(coder, step);
    coder->scope = scope;
}

static void lower_if(Coder *coder, const Step *step) {
    Nest *nest = nest_open_if(&coder->builder, streamit_lower_condition(coder, step->value));
    lower_scoped(coder, step->body);
    nest_else(&coder->builder, nest);
    if (step->otherwise) lower_scoped(coder, step->otherwise);
    nest_close(&coder->builder, nest);
}

static void break_unless(Coder *coder, const Expression *condition) {
    const Nest *nest = nest_open_if(&coder->builder, build_unary(&coder->builder, EXPRESSION_NOT, condition));
    streamit_build_break(coder);
    nest_close(&coder->builder, nest);
}

// What a loop does after its body, and so also before each `continue`.
static void finish_turn(Coder *coder, const Loop *loop) {
    Symbol *scope = coder->scope;
    coder->scope = loop->scope;
    if (loop->step->update) streamit_lower_step(coder, loop->step->update);
    if (loop->step->kind == STEP_DO) break_unless(coder, streamit_lower_condition(coder, loop->step->value));
    coder->scope = scope;
}

// A loop with a constant bound can be unrolled and vectorised, which is worth a copy of the code for each bound.
static const Expression *lower_loop_condition(Coder *coder, const Step *step, StatementList *aside) {
    if (step->kind == STEP_DO || !step->value) return build_bool(&coder->builder, true);
    bool folded = coder->folds;
    coder->folds = true;
    const Expression *condition =
        streamit_as_condition(coder, streamit_lower_aside(coder, step->value, aside), step->value->span);
    coder->folds = folded;
    return condition;
}

static void lower_loop(Coder *coder, const Step *step) {
    StatementList aside = {0};
    const Expression *condition = lower_loop_condition(coder, step, &aside);
    const Nest *nest = nest_open_while(&coder->builder, aside.count ? build_bool(&coder->builder, true) : condition);
    streamit_append_statements(coder, aside);
    if (aside.count) break_unless(coder, condition);
    const Loop loop = {step, coder->scope}, *outer = coder->loop;
    coder->loop = &loop;
    lower_scoped(coder, step->body);
    finish_turn(coder, &loop);
    coder->loop = outer;
    nest_close(&coder->builder, nest);
    if (step->returns) streamit_continue_returning(coder);
}

static void lower_jump(Coder *coder, const Step *step) {
    if (!coder->loop) {
        streamit_fault(coder->unit, step->span, "this is in no loop");
    } else if (step->kind == STEP_BREAK) {
        streamit_build_break(coder);
    } else {
        finish_turn(coder, coder->loop);
        build_statement(&coder->builder, (Statement){.kind = STATEMENT_CONTINUE});
    }
}

static void lower_evaluation(Coder *coder, const Step *step) {
    const Expression *value = step->latency ? streamit_lower_method(coder, step->value, step->latency)
                                            : streamit_lower_expression(coder, step->value);
    if (value && value->kind > EXPRESSION_VARIABLE)
        build_statement(&coder->builder, (Statement){.kind = STATEMENT_EVALUATE, .value = value});
}

void streamit_lower_step(Coder *coder, const Step *step) {
    if (coder->unit->muted) return;
    Symbol *scope = coder->scope;
    coder->builder.span = step->span;
    switch (step->kind) {
    case STEP_BLOCK:
        FOR_EACH(part, step->steps) streamit_lower_step(coder, *part);
        coder->scope = scope;
        break;
    case STEP_DECLARE:
        FOR_EACH(declarator, step->declarators)
            streamit_declare_local(
                coder, *declarator,
                streamit_lower_as(coder, (*declarator)->initial, streamit_resolve_type(coder, (*declarator)->type)));
        break;
    case STEP_ASSIGN: lower_assignment(coder, step); break;
    case STEP_EVALUATE: lower_evaluation(coder, step); break;
    case STEP_IF: lower_if(coder, step); break;
    case STEP_WHILE:
    case STEP_DO: lower_loop(coder, step); break;
    case STEP_BREAK:
    case STEP_CONTINUE: lower_jump(coder, step); break;
    case STEP_RETURN: streamit_lower_return(coder, step); break;
    default: streamit_fault(coder->unit, step->span, "this belongs in a pipeline, splitjoin or feedbackloop"); break;
    }
}
