// Leaving several loops at once, which River does by flags; and catching undefined values.
#include "frontend/sawzall/lowering.h"

#include <string.h>

// Of a statement, in `_undef_details`.
enum { QUOTED_BYTES_MAX = 200 };

struct Exit {
    Exit *outer;
    const void *owner;
    Nest *nest;
    const Expression *leaving;    // Set on the way out of it from an inner loop; NULL until that is needed.
    VECTOR(const Exit *) passing; // Outer loops that are left from inside this one.
};

struct Guard {
    Guard *outer;
    Nest nest;
    const Expression *serious; // NULL until it is needed.
};

// Declares a flag just before a statement that is still being written.
static const Expression *declare_before(Lowering *lowering, const Nest *nest, const char *name) {
    Builder before = lowering->builder;
    before.block = nest->outer;
    return build_let_statement(&before, name, build_bool(&before, false));
}

const Expression *szl_open_loop(Lowering *lowering, const void *owner, const Expression *list) {
    Builder *builder = &lowering->builder;
    Exit exit = {lowering->site.exit, owner,
                 .nest = list ? nest_open_for(builder, list) : nest_open_while(builder, build_bool(builder, true))};
    lowering->site.exit = arena_copy(lowering->arena, &exit, sizeof exit);
    return exit.nest->item;
}

static void build_break(Lowering *lowering) {
    build_statement(&lowering->builder, (Statement){.kind = STATEMENT_BREAK});
}

void szl_close_loop(Lowering *lowering, bool once) {
    const Exit *exit = lowering->site.exit;
    if (once) build_break(lowering);
    nest_close(&lowering->builder, exit->nest);
    lowering->site.exit = exit->outer;
    FOR_EACH(target, exit->passing) STEPS(lowering, "if a { break; }", (*target)->leaving);
}

static void note_passing(Lowering *lowering, Exit *exit, const Exit *target) {
    FOR_EACH(known, exit->passing)
        if (*known == target) return;
    VECTOR_PUSH(lowering->arena, &exit->passing, target);
}

void szl_leave(Lowering *lowering, const void *owner) {
    Exit *target = lowering->site.exit;
    while (target->owner != owner) target = target->outer;
    for (Exit *exit = lowering->site.exit; exit != target; exit = exit->outer) note_passing(lowering, exit, target);
    if (target != lowering->site.exit) {
        if (!target->leaving) target->leaving = declare_before(lowering, target->nest, "leaving");
        STEPS(lowering, "a = true;", target->leaving);
    }
    build_break(lowering);
}

void szl_leave_if(Lowering *lowering, const Expression *condition, const void *owner) {
    const Nest *nest = nest_open_if(&lowering->builder, condition);
    szl_leave(lowering, owner);
    nest_close(&lowering->builder, nest);
}

Guard *szl_open_guard(Lowering *lowering) {
    Builder *builder = &lowering->builder;
    Guard *guard = ARENA_NEW(lowering->arena, Guard);
    *guard = (Guard){lowering->site.guard,
                     .nest = {.statement = {.kind = STATEMENT_TRY, .span = builder->span}, .outer = builder->block}};
    builder->block = &guard->nest.statement.body;
    return lowering->site.guard = guard;
}

void szl_rescue(Lowering *lowering, Guard *guard) {
    nest_else(&lowering->builder, &guard->nest);
    lowering->site.guard = guard->outer;
    if (guard->serious) STEPS(lowering, "if a { fail; }", guard->serious);
}

void szl_close_guard(Lowering *lowering, const Guard *guard) { nest_close(&lowering->builder, &guard->nest); }

// Each guard that the failure would meet must pass it on.
void szl_set_serious(Lowering *lowering, bool serious) {
    for (Guard *guard = lowering->site.guard; guard; guard = guard->outer) {
        if (!guard->serious) guard->serious = declare_before(lowering, &guard->nest, "serious");
        build_assign(&lowering->builder, guard->serious, build_bool(&lowering->builder, serious));
    }
}

Guard *szl_open_statement(Lowering *lowering) {
    return lowering->options->ignore_undefs ? szl_open_guard(lowering) : NULL;
}

// "path:line: text", with the text on one line.
static const char *describe(Arena *arena, Span span) {
    Buffer out = {0};
    span_describe(span, &out);
    const char *place = buffer_string(&out);
    out.length = (size_t)(strrchr(place, ':') - place) + 1;
    bool blank = true;
    for (uint32_t i = 0; i < span.length; i++) {
        char byte = span.file->text.bytes[span.offset + i];
        if (i >= QUOTED_BYTES_MAX && (byte & 0xC0) != 0x80) break;
        bool spaces = byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
        if (!spaces) buffer_format(&out, "%s%c", blank ? " " : "", byte);
        blank = spaces;
    }
    const char *text = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}

void szl_close_statement(Lowering *lowering, Guard *guard, Span span, const SzlVariable *victim) {
    if (!guard) return;
    Builder *builder = &lowering->builder;
    szl_rescue(lowering, guard);
    const Expression *one = build_i64(builder, 1),
                     *noted = build_field(builder, lowering->site.environment, lowering->noted_field);
    const Expression *message = szl_hold(lowering, CODE(lowering, "a ++ \" (\" ++ failure() ++ \")\"",
                                                        szl_text(lowering, describe(lowering->arena, span))));
    const Nest *first = nest_open_if(builder, CODE(lowering, "!a", noted));
    STEPS(lowering, "a = true;", noted);
    szl_emit_predeclared(lowering, TABLE_UNDEFINED_COUNT, NULL, one);
    nest_close(builder, first);
    szl_emit_predeclared(lowering, TABLE_UNDEFINED_DETAILS, message, one);
    if (victim) STEPS(lowering, "a = false;", szl_slot(lowering, victim).defined);
    szl_close_guard(lowering, guard);
}

const Expression *szl_attempt(Lowering *lowering, const Term *term, const Expression **defined) {
    Builder *builder = &lowering->builder;
    *defined = NULL;
    if (!term->fallible || !lowering->options->ignore_undefs) return szl_lower_term(lowering, term);
    const Expression *value =
        build_let_statement(builder, "value", build_zero(builder, szl_river_type(lowering, term->type)));
    *defined = build_let_statement(builder, "defined", build_bool(builder, false));
    Guard *guard = szl_open_statement(lowering);
    STEPS(lowering, "a = b; c = true;", value, szl_lower_term(lowering, term), *defined);
    szl_close_statement(lowering, guard, term->span, NULL);
    return value;
}
