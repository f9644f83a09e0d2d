// Where the inputs stand: each source's own position, and what the feed and the commit have counted of it.
#include "runtime/checkpoint/parts.h"

#include <math.h>

static const char *entry_name(Arena *arena, const char *input, const char *subject) {
    return arena_format(arena, "input %s: %s", input, subject);
}

static Text saved_position(const Checkpoints *checkpoints, const char *input) {
    Arena names = {0};
    Text position = archive_bytes(checkpoints->saved, entry_name(&names, input, "position"));
    arena_free(&names);
    return position;
}

static int64_t saved_number(Checkpoints *checkpoints, const Source *source, const char *subject) {
    return archive_number(checkpoints->saved, entry_name(&checkpoints->loaded, source->settings->name, subject));
}

bool checkpoints_can_reread(const Checkpoints *checkpoints, const char *input) {
    return saved_position(checkpoints, input).length > 0;
}

// Operators have acted on its end, and cannot take that back.
static bool check_still_ended(Source *source, Error *error) {
    Offer offer;
    if (!source->methods->offer(source, (Demand){.bytes = 1, .rows = 1, .counted = true}, &offer, error)) return false;
    if (offer.rows && source->settings->first)
        attendant_warn(source->settings->attendant,
                       "%s has grown since it was read whole, and the job goes on without its new rows", source->label);
    return !offer.rows || source->settings->first ||
           FAIL(error,
                "cannot resume %s: it has grown, but it had ended and its time has run out\n"
                "    hint: to keep inputs open for more rows, start afresh with --suspend",
                source->label);
}

bool inputs_resume(Checkpoints *checkpoints, Error *error) {
    for (uint32_t i = 0; i < checkpoints->input_count; i++) {
        Source *source = checkpoints->outside->sources[i];
        Text position = saved_position(checkpoints, source->settings->name);
        if (position.length == 0) continue;
        if (!source->methods->resume)
            return FAIL(error, "cannot resume %s: the checkpoint has a position in another kind of input",
                        source->label);
        if (!source->methods->resume(source, position, error)) return false;
        if (saved_number(checkpoints, source, "closed") && !check_still_ended(source, error)) return false;
        buffer_append(&checkpoints->earlier[i], position);
    }
    return true;
}

void inputs_restore_counts(Checkpoints *checkpoints, Feed *feed, Commit *commit) {
    feed_set_clock(feed, archive_number(checkpoints->saved, "clock"));
    for (uint32_t i = 0; i < checkpoints->input_count; i++) {
        const Source *source = checkpoints->outside->sources[i];
        checkpoints->rows[i] = (uint64_t)saved_number(checkpoints, source, "rows");
        Bookmark bookmark = {.closed = saved_number(checkpoints, source, "closed"),
                             .shown = saved_number(checkpoints, source, "time shown"),
                             .previous = (double)saved_number(checkpoints, source, "last due") / 1e6};
        feed_restore(feed, i, bookmark, checkpoints->rows[i]);
        if (checkpoints_can_reread(checkpoints, source->settings->name))
            commit_restore_lines(commit, i, (uint64_t)saved_number(checkpoints, source, "lines"));
    }
}

void inputs_save_places(const Checkpoints *checkpoints, const Feed *feed, Snapshot *snapshot) {
    Arena names = {0};
    Buffer *out = &snapshot->archive;
    archive_put_number(out, "clock", feed_clock(feed));
    for (uint32_t i = 0; i < checkpoints->input_count; i++) {
        Source *source = checkpoints->outside->sources[i];
        const char *name = source->settings->name;
        Bookmark bookmark = feed_bookmark(feed, i);
        snapshot->positions[i].length = 0;
        if (source->methods->tell) source->methods->tell(source, &snapshot->positions[i]);
        archive_put_bytes(out, entry_name(&names, name, "position"), buffer_text(&snapshot->positions[i]));
        archive_put_number(out, entry_name(&names, name, "closed"), bookmark.closed);
        archive_put_number(out, entry_name(&names, name, "time shown"), bookmark.shown);
        archive_put_number(out, entry_name(&names, name, "last due"), llround(bookmark.previous * 1e6));
    }
    arena_free(&names);
}

void inputs_save_counts(const Checkpoints *checkpoints, const Commit *commit, Buffer *out) {
    Arena names = {0};
    for (uint32_t i = 0; i < checkpoints->input_count; i++) {
        const char *name = checkpoints->outside->sources[i]->settings->name;
        archive_put_number(out, entry_name(&names, name, "rows"), (int64_t)checkpoints->rows[i]);
        archive_put_number(out, entry_name(&names, name, "lines"), (int64_t)commit_lines(commit, i));
    }
    arena_free(&names);
}

void inputs_acknowledge(const Checkpoints *checkpoints, const Buffer *positions) {
    for (uint32_t i = 0; i < checkpoints->input_count; i++) {
        Source *source = checkpoints->outside->sources[i];
        if (source->methods->acknowledge && positions[i].length)
            source->methods->acknowledge(source, buffer_text(&positions[i]));
    }
}
