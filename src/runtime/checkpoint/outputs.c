// Where the outputs stand. Of outlets that share a destination the first speaks for all, but each has its own entry,
// so that they may be bound otherwise later.
#include "runtime/checkpoint/parts.h"

#include "runtime/format_word.h"

static uint32_t outlet_count(const Surroundings *outside) { return outside->output_count + (outside->rejects != NULL); }

static Sink *sink_of(const Surroundings *outside, uint32_t outlet) {
    return outlet < outside->output_count ? outside->sinks[outlet] : outside->rejects;
}

static uint32_t leader_of(const Surroundings *outside, uint32_t outlet) {
    uint32_t leader = 0;
    while (leader < outlet && !sinks_share_destination(sink_of(outside, leader), sink_of(outside, outlet))) leader++;
    return leader;
}

static const char *output_entry(Arena *arena, const char *output, const char *subject) {
    return output ? arena_format(arena, "output %s: %s", output, subject) : arena_format(arena, "rejects: %s", subject);
}

static const char *outlet_entry(Arena *arena, const Surroundings *outside, uint32_t outlet, const char *subject) {
    return output_entry(arena, outlet < outside->output_count ? outside->sinks[outlet]->settings->name : NULL, subject);
}

bool checkpoints_knows_output(const Checkpoints *checkpoints, const char *output) {
    Arena names = {0};
    bool known = archive_bytes(checkpoints->saved, output_entry(&names, output, "position")).length > 0;
    arena_free(&names);
    return known;
}

static const char *form_of(Arena *arena, const Sink *sink) {
    const EndpointSettings *settings = sink->settings;
    return settings->separator
               ? arena_format(arena, "%s with \"%c\"", format_word(settings->format), settings->separator)
               : format_word(settings->format);
}

bool outputs_check_forms(Checkpoints *checkpoints, Error *error) {
    const Surroundings *outside = checkpoints->outside;
    for (uint32_t i = 0; i < outside->output_count; i++) {
        const char *name = outside->sinks[i]->settings->name, *form = form_of(&checkpoints->loaded, outside->sinks[i]);
        Text saved = archive_bytes(checkpoints->saved, output_entry(&checkpoints->loaded, name, "format"));
        if (checkpoints_knows_output(checkpoints, name) && !text_is(saved, form))
            return FAIL(error, "cannot resume the output \"%s\": its file has %.*s, and this run would add %s", name,
                        TEXT_ARGUMENTS(saved), form);
    }
    return true;
}

void outputs_restore_headers(const Checkpoints *checkpoints, Commit *commit) {
    Arena names = {0};
    for (uint32_t i = 0; i < outlet_count(checkpoints->outside); i++)
        commit_restore_header(
            commit, i,
            archive_number(checkpoints->saved, outlet_entry(&names, checkpoints->outside, i, "header owed")));
    arena_free(&names);
}

Text *outputs_positions(Checkpoints *checkpoints, Archive archive) {
    Arena *arena = &checkpoints->arena;
    Text *positions = ARENA_ARRAY(arena, Text, checkpoints->outside->output_count + 1);
    for (uint32_t i = 0; i <= checkpoints->outside->output_count; i++)
        positions[i] =
            arena_text(arena, archive_bytes(archive, outlet_entry(arena, checkpoints->outside, i, "position")));
    return positions;
}

bool outputs_resume(const Checkpoints *checkpoints, const Text *positions, Error *error) {
    const Surroundings *outside = checkpoints->outside;
    for (uint32_t i = 0; i < outlet_count(outside); i++) {
        Sink *sink = sink_of(outside, i);
        bool asked = leader_of(outside, i) == i && sink->resume && sink->settings->resumed;
        if (asked && !sink->resume(sink, positions[i], error)) return false;
    }
    return true;
}

// A run without a rejects file hands on where an earlier run's stood.
bool outputs_save(const Checkpoints *checkpoints, const Commit *commit, Buffer *out, Error *error) {
    const Surroundings *outside = checkpoints->outside;
    Arena arena = {0};
    Buffer *positions = ARENA_ARRAY(&arena, Buffer, outlet_count(outside));
    bool marked = true;
    for (uint32_t i = 0; marked && i < outlet_count(outside); i++) {
        Sink *sink = sink_of(outside, i);
        uint32_t leader = leader_of(outside, i);
        marked = leader < i || !sink->mark || sink->mark(sink, &positions[i], error);
        archive_put_bytes(out, outlet_entry(&arena, outside, i, "position"), buffer_text(&positions[leader]));
        archive_put_bytes(out, outlet_entry(&arena, outside, i, "format"), text_of(form_of(&arena, sink)));
        if (commit)
            archive_put_number(out, outlet_entry(&arena, outside, i, "header owed"), commit_owes_header(commit, i));
    }
    if (!outside->rejects && checkpoints->resumes)
        archive_put_bytes(out, output_entry(&arena, NULL, "position"), checkpoints->lengths[outside->output_count]);
    for (uint32_t i = 0; i < outlet_count(outside); i++) buffer_free(&positions[i]);
    arena_free(&arena);
    return marked;
}

bool outputs_sync(const Checkpoints *checkpoints, Error *error) {
    for (uint32_t i = 0; i < outlet_count(checkpoints->outside); i++) {
        Sink *sink = sink_of(checkpoints->outside, i);
        if (leader_of(checkpoints->outside, i) == i && sink->sync && !sink->sync(sink, error)) return false;
    }
    return true;
}
