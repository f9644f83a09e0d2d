// The front-end's steps, in order.
#include "frontend/sql/bind.h"
#include "frontend/sql/lower.h"

static const Expression *unknown_value(Scalars *scalars, const Column *column) {
    return build_local(&scalars->builder, build_declare_local(&scalars->builder, column->name, column->type));
}

static void plan_relations(Arena *arena, const Binder *binder) {
    FOR_EACH(shared, binder->shared)
        if ((*shared)->uses > 1) push_filters(arena, *shared);
    FOR_EACH(output, binder->outputs) {
        output->relation = push_filters(arena, output->relation);
        settle(arena, output->relation);
    }
    RelationList shared = {0};
    FOR_EACH(relation, binder->shared)
        if ((*relation)->uses > 1) VECTOR_PUSH(arena, &shared, *relation);
    find_needs(arena, binder->outputs, shared);
}

Program *sql_lower(Arena *arena, const SourceFile *file, const SqlSettings *settings, Diagnostics *diagnostics) {
    Program *program = program_create(arena), scratch = {.arena = arena, .types = program->types};
    Scope scope = {0};
    Binder binder = {arena, diagnostics, settings,
                     .scalars = {{.program = &scratch, .scope = &scope}, diagnostics, .column = unknown_value}};
    CommandList commands = sql_parse(file, diagnostics);
    // What follows a command that could not be read would only complain of its absence.
    if (diagnostics->error_count > 0) return program;
    bind_commands(&binder, commands);
    if (diagnostics->error_count > 0) return program;
    if (binder.outputs.count == 0) {
        diagnose_error(diagnostics, (Span){file, (uint32_t)file->text.length, 0}, "the program has no query");
        diagnose_hint(diagnostics, "SELECT prints to standard output, and INSERT INTO writes a declared stream");
        return program;
    }
    plan_relations(arena, &binder);
    lower_outputs(&(Lowering){arena, program, diagnostics, binder.scalars.timezone,
                              .partitioned = settings->partitioned,
                              .reports_empty_slides = binder.reports_empty_slides},
                  binder.outputs);
    return program;
}
