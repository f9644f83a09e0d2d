// The phases: parse, lower the statics, build the graph, lower its filters, schedule it, and wire it.
#include "frontend/streamit/streamit.h"

#include "frontend/streamit/network.h"
#include "runtime/thread.h"

#include <string.h>

static void index_streams(Unit *unit) {
    FOR_EACH(stream, unit->tree.streams) {
        TableEntry *entry = table_enter(&unit->streams, (*stream)->name->text);
        if (entry->value)
            streamit_fault(unit, (*stream)->name->span, "there are two streams called \"%s\"", (*stream)->name->text);
        entry->value = (void *)*stream;
    }
    FOR_EACH(name, unit->tree.created) {
        TableEntry *entry = table_find(&unit->streams, (*name)->text);
        if (entry) entry->number++;
    }
}

static bool is_named_as_file(const Stream *stream, const SourceFile *file) {
    const char *slash = strrchr(file->path, '/'), *base = slash ? slash + 1 : file->path;
    return text_is((Text){base, strcspn(base, ".")}, stream->name->text);
}

// Higher for a likelier entry point; zero for none.
static int entry_rank(const Unit *unit, const Stream *stream, const SourceFile *file) {
    if (!token_is(stream->input.name, "void") || !token_is(stream->output.name, "void") || stream->parameters.count)
        return 0;
    if (table_find(&unit->streams, stream->name->text)->number) return 1;
    return 2 + (stream->name->span.file == file) + is_named_as_file(stream, file);
}

static const Stream *find_entry(Unit *unit, const SourceFile *file) {
    const Stream *best = NULL, *rival = NULL;
    int best_rank = 0;
    FOR_EACH(stream, unit->tree.streams) {
        int rank = entry_rank(unit, *stream, file);
        if (rank == 0 || rank < best_rank) continue;
        rival = rank == best_rank ? *stream : NULL;
        if (!rival) best = *stream;
        best_rank = rank;
    }
    if (!best)
        streamit_fault(unit, (Span){.file = file},
                       "the program needs a void->void stream with no parameters to start from");
    else if (rival)
        streamit_fault(unit, rival->name->span, "both %s and %s are void->void, so neither is the program",
                       best->name->text, rival->name->text);
    return best;
}

static void lower_tree(Unit *unit, const SourceFile *file) {
    index_streams(unit);
    const Stream *entry = find_entry(unit, file);
    streamit_lower_statics(unit);
    if (!unit->muted) streamit_network_build(unit, entry);
    if (unit->muted) return;
    uint32_t faults = unit->diagnostics->error_count;
    FOR_EACH(node, unit->network->nodes)
        if (node->filter) streamit_filter_lower(unit, node->filter);
    if (unit->diagnostics->error_count == faults) streamit_network_schedule(unit);
    if (unit->diagnostics->error_count == faults) streamit_network_wire(unit);
}

typedef struct Task {
    Unit unit;
    const SourceFile *file;
} Task;

static void *run_task(void *argument) {
    Task *task = argument;
    task->unit.evaluator = streamit_evaluator_create();
    lower_tree(&task->unit, task->file);
    streamit_evaluator_free(task->unit.evaluator);
    buffer_free(&task->unit.printed);
    return NULL;
}

static Unit unit_create(Program *program, Diagnostics *diagnostics) {
    const Field parts[] = {{.name = "real", .type = &type_f32}, {.name = "imag", .type = &type_f32}};
    Table empty = {.arena = program->arena};
    return (Unit){.arena = program->arena,
                  .diagnostics = diagnostics,
                  .program = program,
                  .complex = type_record(program->types, parts, COUNT_OF(parts)),
                  .nothing = type_record(program->types, parts, 0),
                  .printed_row = type_record(program->types, &(Field){.name = "text", .type = &type_text}, 1),
                  .texts = type_list(program->types, &type_text),
                  .streams = empty,
                  .structures = empty,
                  .portal_types = empty,
                  .functions = empty};
}

Program *streamit_lower(Arena *arena, const SourceFile *file, SourceFileList further, Diagnostics *diagnostics) {
    // The program keeps names from the tokens, so they must be in its arena too.
    Diagnostics found = {.arena = arena};
    Task task = {unit_create(program_create(arena), &found), file};
    streamit_parse(&task.unit.tree, file, &found);
    FOR_EACH(other, further) streamit_parse(&task.unit.tree, other, &found);
    // On a thread of our own, whose stack has room for the interpreter and for deep graphs.
    pthread_t thread;
    Error error;
    if (found.error_count == 0 && thread_start(&thread, run_task, &task, &error))
        pthread_join(thread, NULL);
    else if (found.error_count == 0)
        diagnose_error(&found, (Span){0}, "%s", error.message);
    FOR_EACH(diagnostic, found.all) VECTOR_PUSH(diagnostics->arena, &diagnostics->all, *diagnostic);
    diagnostics->error_count += found.error_count;
    return task.unit.program;
}
