#include "runtime/checkpoint/stages.h"

#include <string.h>

static Coding coding_for(const Transfer *transfer, const Piece *piece) {
    return (Coding){transfer->worker->pipeline->closures, piece->partition, &transfer->state->arena, transfer->error};
}

static bool fail_on(const Transfer *transfer, const Piece *piece, const char *action, const char *reason) {
    return FAIL(transfer->error, "cannot %s \"%s\": %s", action, piece->name, reason);
}

bool piece_save(const Transfer *transfer, const Piece *piece, const void *value) {
    Buffer type = {0};
    type_describe(piece->type, &type);
    size_t opened = archive_open_entry(transfer->out, piece->name, buffer_text(&type));
    buffer_free(&type);
    Coding coding = coding_for(transfer, piece);
    bool saved = value_encode(&coding, piece->type, value, transfer->out);
    archive_close_entry(transfer->out, opened);
    return saved || fail_on(transfer, piece, "save", transfer->error->message);
}

static bool check_type(const Piece *piece, Text saved, Error *error) {
    enum { SHOWN_BYTES_MAX = 800 };
    Buffer type = {0};
    type_describe(piece->type, &type);
    bool same = text_equal(buffer_text(&type), saved);
    if (saved.length > SHOWN_BYTES_MAX) saved.length = SHOWN_BYTES_MAX;
    if (!same)
        error_format(error, "this version of Hirundo keeps it in another form\n    saved: %.*s\n    now:   %.*s",
                     TEXT_ARGUMENTS(saved), SHOWN_BYTES_MAX, buffer_string(&type));
    buffer_free(&type);
    return same;
}

// Of a keyed operator's replicas, the maps are put together. All else that they keep is of no account.
bool piece_restore(const Transfer *transfer, const Piece *piece, void *value) {
    Archive entries = archive_find(transfer->saved, piece->name);
    if (entries.count == 0) return fail_on(transfer, piece, "restore", "the checkpoint does not hold it");
    if (piece->type->kind != TYPE_MAP) entries.count = 1;
    memset(value, 0, piece->type->size);
    Coding coding = coding_for(transfer, piece);
    FOR_EACH(entry, entries)
        if (!check_type(piece, entry->type, transfer->error) ||
            !value_decode(&coding, piece->type, entry->value, value))
            return fail_on(transfer, piece, "restore", transfer->error->message);
    return true;
}

static bool save_foreign(const Transfer *transfer, const Piece *piece) {
    Context *context = &transfer->worker->turn.context;
    size_t opened = archive_open_entry(transfer->out, piece->name, text_of("raw"));
    bool saved = foreign_save(transfer->worker->foreigns[piece->place], context, transfer->out);
    archive_close_entry(transfer->out, opened);
    return saved || fail_on(transfer, piece, "save", context->reason);
}

static bool restore_foreign(const Transfer *transfer, const Piece *piece) {
    Context *context = &transfer->worker->turn.context;
    Text bytes = archive_bytes(transfer->saved, piece->name);
    return foreign_load(transfer->worker->foreigns[piece->place], context, bytes) ||
           fail_on(transfer, piece, "restore", context->reason);
}

static void *place_of(const Transfer *transfer, const Piece *piece) {
    return (char *)transfer->state->value + piece->place;
}

bool stage_save(const Transfer *transfer) {
    const Stage *stage = transfer->worker->stage;
    if (stage->section) return section_save(transfer);
    FOR_EACH(piece, stage->pieces) {
        if (piece->is_copy) continue;
        if (piece->kind == PIECE_FOREIGN ? !save_foreign(transfer, piece)
                                         : !piece_save(transfer, piece, place_of(transfer, piece)))
            return false;
    }
    return true;
}

bool stage_restore(const Transfer *transfer) {
    const Stage *stage = transfer->worker->stage;
    if (stage->circuit) return doorway_restore(transfer);
    if (stage->section) return section_restore(transfer);
    FOR_EACH(piece, stage->pieces)
        if (piece->kind == PIECE_FOREIGN ? !restore_foreign(transfer, piece)
                                         : !piece_restore(transfer, piece, place_of(transfer, piece)))
            return false;
    transfer->state->compact_at = 2 * arena_used(&transfer->state->arena);
    return true;
}
