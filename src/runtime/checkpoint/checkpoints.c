#include "runtime/checkpoint/parts.h"

#include "support/memory.h"

#include <stdlib.h>

bool checkpoints_job_stopped(const Checkpoints *checkpoints) { return archive_number(checkpoints->note, "stopped"); }

// After a fall back, the note speaks of a checkpoint that is lost, so the end must be reached again.
static void load_note(Checkpoints *checkpoints) {
    checkpoints->note = folder_load_note(&checkpoints->folder, &checkpoints->arena);
    if ((uint64_t)archive_number(checkpoints->note, "checkpoint") != checkpoints->folder.current)
        checkpoints->note = (Archive){0};
}

Checkpoints *checkpoints_open(const char *path, Error *passed, Error *error) {
    Checkpoints *checkpoints = memory_zeroed(1, sizeof *checkpoints);
    if (!folder_open(&checkpoints->folder, path, error) ||
        !folder_load(&checkpoints->folder, &checkpoints->loaded, &checkpoints->saved, passed, error)) {
        checkpoints_free(checkpoints);
        return NULL;
    }
    checkpoints->resumes = checkpoints->folder.current != 0;
    if (checkpoints->resumes) load_note(checkpoints);
    archive_begin(&checkpoints->opening);
    return checkpoints;
}

bool checkpoints_attach(Checkpoints *checkpoints, const Surroundings *outside, Error *error) {
    Arena *arena = &checkpoints->arena;
    checkpoints->outside = outside;
    checkpoints->input_count = outside->input_count;
    checkpoints->rows = ARENA_ARRAY(arena, uint64_t, outside->input_count);
    checkpoints->earlier = ARENA_ARRAY(arena, Buffer, outside->input_count);
    checkpoints->periodic.positions = ARENA_ARRAY(arena, Buffer, outside->input_count);
    checkpoints->last.positions = ARENA_ARRAY(arena, Buffer, outside->input_count);
    return inputs_resume(checkpoints, error);
}

void checkpoints_free(Checkpoints *checkpoints) {
    if (!checkpoints) return;
    for (uint32_t i = 0; i < checkpoints->input_count; i++) {
        buffer_free(&checkpoints->earlier[i]);
        buffer_free(&checkpoints->periodic.positions[i]);
        buffer_free(&checkpoints->last.positions[i]);
    }
    buffer_free(&checkpoints->periodic.archive);
    buffer_free(&checkpoints->last.archive);
    buffer_free(&checkpoints->opening);
    folder_close(&checkpoints->folder);
    arena_free(&checkpoints->loaded);
    arena_free(&checkpoints->arena);
    free(checkpoints);
}
