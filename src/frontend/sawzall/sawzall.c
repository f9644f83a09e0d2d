// Builds the graph:
//     lines -> the program -> for each table: aggregates -> its results as text -> merge -> stdout
// The program's operator keeps nothing but its statics, so it can be replicated, and the aggregates separated.
#include "frontend/sawzall/checker.h"
#include "frontend/sawzall/lowering.h"

#include <string.h>

static uint32_t add_input(Lowering *lowering) {
    Program *program = lowering->program;
    Span span = lowering->builder.span;
    EndpointSettings settings = {
        .name = "input", .path = BLANK_PATH, .format = FORMAT_LINES, .row = szl_text_row(lowering)};
    VECTOR_PUSH(lowering->arena, &program->inputs, (Endpoint){.settings = settings, .span = span});
    Operator source = {.kind = OPERATOR_SOURCE, .span = span};
    VECTOR_PUSH(lowering->arena, &source.outputs, program_add_queue(program, settings.name, settings.row));
    VECTOR_PUSH(lowering->arena, &program->operators, source);
    return source.outputs.items[0];
}

static void add_output(Lowering *lowering, const char *name, const char *path, IndexList queues) {
    Program *program = lowering->program;
    Span span = lowering->builder.span;
    EndpointSettings settings = {.name = name, .path = path, .format = FORMAT_TEXT, .row = szl_text_row(lowering)};
    if (queues.count > 1) {
        Operator merge = {.kind = OPERATOR_MERGE, .span = span, .inputs = queues};
        VECTOR_PUSH(lowering->arena, &merge.outputs, program_add_queue(program, "printed", settings.row));
        VECTOR_PUSH(lowering->arena, &program->operators, merge);
        queues = merge.outputs;
    }
    Operator sink = {.kind = OPERATOR_SINK, .span = span, .inputs = queues, .endpoint = program->outputs.count};
    VECTOR_PUSH(lowering->arena, &program->outputs, (Endpoint){.settings = settings, .span = span});
    VECTOR_PUSH(lowering->arena, &program->operators, sink);
}

// What is printed as it is emitted comes before the tables, which come in the order of their declarations.
static void add_outputs(Lowering *lowering, uint32_t first_queue) {
    IndexList printed = {0};
    FOR_EACH(item, lowering->channels) {
        IndexList own = {0};
        bool standard = strcmp((*item)->name, "stdout") == 0;
        if (!(*item)->path) continue;
        VECTOR_PUSH(lowering->arena, standard ? &printed : &own, first_queue + (*item)->port);
        if (!standard) add_output(lowering, (*item)->name, (*item)->path, own);
    }
    Span span = lowering->builder.span;
    FOR_EACH(item, lowering->channels)
        if ((*item)->table)
            VECTOR_PUSH(lowering->arena, &printed,
                        szl_lower_table(lowering, (*item)->table, first_queue + (*item)->port));
    lowering->builder.span = span;
    if (printed.count) add_output(lowering, "stdout", "-", printed);
}

// As in szl, these faults are found when the run starts.
static void check_table(Lowering *lowering, const SzlVariable *variable) {
    const SzlType *type = variable->type;
    const char *obstacle = szl_table_obstacle(type, lowering->options->table_output && !type->table.file);
    const Term *size = type->table.size;
    if (size && !szl_constant(size))
        build_fail_if(&lowering->builder, CODE(lowering, "a as% u64 > 2147483647u64", szl_lower_term(lowering, size)),
                      "a table's size must be from 0 to 2147483647");
    if (obstacle)
        STEPS(lowering, "fail a;",
              szl_text(lowering, arena_format(lowering->arena, "the table \"%s\" %s", variable->name, obstacle)));
}

// Only a function that a static holds can still need the frames of the start.
static void forget_frames(Lowering *lowering) {
    FOR_EACH(variable, lowering->script->statics)
        if (szl_is_stored_static(*variable) && szl_type_holds((*variable)->type, SZL_FUNCTION)) return;
    for (uint32_t i = 1; i < lowering->script->procedures.count; i++) {
        if (!lowering->callees[i].has_frames) continue;
        const Expression *frames =
            build_field(&lowering->builder, lowering->site.environment, lowering->callees[i].frames);
        build_assign(&lowering->builder, frames, build_zero(&lowering->builder, frames->type));
    }
}

// Gives the variable that holds the environment as the statics leave it, or NULL if they need none.
static const Expression *lower_start(Lowering *lowering, const Handler *handler) {
    Builder *builder = &lowering->builder, outer = *builder;
    Function *start = function_open(builder, "start");
    const Expression *environment =
                         build_let_statement(builder, "environment", build_zero(builder, lowering->environment)),
                     *kept = NULL;
    lowering->site = (Site){lowering->script->procedures.items[0], environment, .statics = environment};
    FOR_EACH(item, lowering->script->statics) {
        builder->span = (*item)->span;
        if ((*item)->table) check_table(lowering, *item);
        if (!szl_is_stored_static(*item)) continue;
        szl_introduce(lowering, *item, szl_lower_term(lowering, (*item)->initial));
        if (!kept) kept = szl_add_variable(lowering, handler, "statics", lowering->environment);
    }
    if (start->body.count > 1) {
        handler->definition->on_start = start;
        szl_empty_boxes(lowering, lowering->script->emits_at_start);
        forget_frames(lowering);
    }
    if (kept && lowering->options->ignore_undefs)
        STEPS(lowering, "a = false;", build_field(builder, environment, lowering->noted_field));
    if (kept) build_assign(builder, kept, environment);
    *builder = outer;
    return kept;
}

static uint32_t lower_program(Lowering *lowering, uint32_t lines) {
    Builder *builder = &lowering->builder;
    const Procedure *program = lowering->script->procedures.items[0];
    const SzlVariable *input = program->variables.items[0], *key = program->variables.items[1];
    Handler handler = szl_open_operator(lowering, "Program", key->mentioned ? szl_number_rows(lowering, lines) : lines);
    FOR_EACH(channel, lowering->channels) szl_add_port(lowering, &handler, (*channel)->name, (*channel)->row);
    const Expression *statics = lower_start(lowering, &handler);
    lowering->site = (Site){program, .statics = statics};
    if (szl_needs_environment(lowering))
        lowering->site.environment =
            build_let_statement(builder, "environment", statics ? statics : build_zero(builder, lowering->environment));
    szl_introduce(lowering, input,
                  CODE(lowering, key->mentioned ? "a.row.line as bytes" : "a.line as bytes", handler.row));
    if (key->mentioned) szl_introduce(lowering, key, CODE(lowering, "a.number as text as bytes", handler.row));
    if (lowering->script->returns_early) szl_open_loop(lowering, program, NULL);
    szl_lower_actions(lowering, program->body);
    if (lowering->script->returns_early) szl_close_loop(lowering, true);
    szl_empty_boxes(lowering, true);
    uint32_t first = szl_close_operator(lowering, &handler);
    Annotation name = {.name = "Name", .span = program->span};
    VECTOR_PUSH(lowering->arena, &name.arguments, annotation_quote(lowering->arena, text_of("program")));
    VECTOR_PUSH(lowering->arena,
                &lowering->program->operators.items[lowering->program->operators.count - 1].annotations, name);
    return first;
}

Program *sawzall_lower(Arena *arena, const SourceFile *file, const SawzallOptions *options, Diagnostics *diagnostics) {
    Program *program = program_create(arena);
    // The program keeps names from the tokens, so they must be in its arena too.
    Diagnostics found = {.arena = arena};
    const Script *script = szl_parse(arena, file, options->ignore_undefs, &found);
    Lowering lowering = {arena, {.program = program}, program, &found, script, options, .river_types.arena = arena};
    if (found.error_count == 0) {
        szl_plan_channels(&lowering);
        szl_plan_storage(&lowering);
        szl_declare_functions(&lowering);
        lowering.builder.span = script->procedures.items[0]->span;
        add_outputs(&lowering, lower_program(&lowering, add_input(&lowering)));
        szl_lower_functions(&lowering);
    }
    FOR_EACH(diagnostic, found.all) VECTOR_PUSH(diagnostics->arena, &diagnostics->all, *diagnostic);
    diagnostics->error_count += found.error_count;
    return program;
}
