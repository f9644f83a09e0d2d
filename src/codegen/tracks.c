// A track is two stacks. Each of its `front` oldest pieces includes all the later ones among those, and `back` is the
// total of the rest, so a window takes two merges however many pieces it spans.
//
// What grows with its rows would be copied into every piece that way. So counts of repeats stay with their own piece,
// and are added to the track's `running` ones when it is sealed and taken away when it is dropped. Samples stay apart
// too, and are gathered afresh for each window in a scratch arena. Under WINDOW_PANES all is gathered like that.
#include "codegen/tracks.h"

Tracks tracks_declare(const Subtotals *subtotals, WindowMethod method, FieldList *state) {
    Module *module = subtotals->folds.module;
    Field piece[] = {{.name = "last", .type = &type_i64}, {.name = "value", .type = subtotals->type}};
    Tracks tracks = {.subtotals = subtotals, .piece = type_record(&module->types, piece, COUNT_OF(piece))};
    FieldList track = {0};
    add_field(module, &track, "pieces", type_ring(&module->types, tracks.piece));
    tracks.stacked = method == WINDOW_TWO_STACKS && !subtotals->replayed;
    tracks.tallied = tracks.stacked && folds_count_repeats(&subtotals->folds);
    if (tracks.tallied) add_field(module, &track, "running", subtotals->type);
    if (tracks.stacked) {
        add_field(module, &track, "front", &type_u32);
        add_field(module, &track, "back", subtotals->type);
    }
    add_field(module, state, "spare_rings", type_list(&module->types, track.items[0].type));
    tracks.all = groups_declare(module, state, "tracks", subtotals->folds.aggregate->keys, record_of(module, track));
    return tracks;
}

static const char *piece_at(const Tracks *tracks, const char *index) {
    return c_ring_item(tracks->subtotals->folds.module, tracks->piece, "group->pieces_", index);
}

static const char *value_at(const Tracks *tracks, const char *index) {
    return C(tracks->subtotals->folds.module, "%s.value_", piece_at(tracks, index));
}

static const char *c_stack(const Body *body, const Tracks *tracks, const char *group, const char *other) {
    return c_absorb(body->instance, tracks->tallied ? "stack" : "absorb", group, other);
}

static void print_tally_functions(Instance *instance, const Subtotals *subtotals) {
    print_absorb(instance, subtotals, "stack", false);
    Body body = open_absorb(instance, subtotals, "tally");
    print_folds_merge_half(&body, &subtotals->folds, "other->", true);
    close_function(&body);
    body = open_absorb(instance, subtotals, "withdraw");
    print_repeats_withdrawal(&body, &subtotals->folds, "other->");
    close_function(&body);
}

// Declares `at`, the piece for `last`. It is the newest unless rows came behind the progress.
static void print_piece_search(Body *body, const Tracks *tracks) {
    print(body->out,
          "uint32_t count = group->pieces_.count, at = count;\nwhile (at && %s.last_ >= last) at--;\n"
          "if (at == count || %s.last_ != last) {\nring_push(turn->state_arena, &group->pieces_, %u);\n"
          "for (uint32_t i = count; i > at; i--) %s = %s;\n%s = (%s){last};",
          piece_at(tracks, "at - 1"), piece_at(tracks, "at"), tracks->piece->size, piece_at(tracks, "i"),
          piece_at(tracks, "i - 1"), piece_at(tracks, "at"), c_type(body->module, tracks->piece));
    if (tracks->stacked)
        print(body->out, "if (at < group->front_) {\ngroup->front_++;\n%s;\n}",
              c_stack(body, tracks, value_at(tracks, "at"), value_at(tracks, "at + 1")));
    print(body->out, "}");
}

static void print_seal(Instance *instance, const Tracks *tracks) {
    Module *module = instance->module;
    const Subtotals *subtotals = tracks->subtotals;
    Body body = open_function(
        instance, "seal",
        C(module, ", int64_t last, const %s *sealed", c_type(module, subtotals_by_key(subtotals, NULL).type->entry)));
    print_find_or_add_like(&body, tracks->all, "sealed");
    print(body.out, "if (!group->pieces_.capacity && state->spare_rings_.count)\n"
                    "group->pieces_ = ((Ring *)state->spare_rings_.items)[--state->spare_rings_.count];");
    print_piece_search(&body, tracks);
    if (tracks->tallied) print(body.out, "%s;", c_absorb(instance, "tally", "group->running_", "sealed->value_"));
    if (tracks->stacked)
        print(body.out, "if (at >= group->front_) %s;\nelse for (uint32_t i = 0; i < at; i++) %s;",
              c_stack(&body, tracks, "group->back_", "sealed->value_"),
              c_stack(&body, tracks, value_at(tracks, "i"), "sealed->value_"));
    print(body.out, "if (%s.count_) return %s;\n%s = sealed->value_;", value_at(tracks, "at"),
          c_absorb(instance, "absorb", value_at(tracks, "at"), "sealed->value_"), value_at(tracks, "at"));
    close_function(&body);
}

static void print_gathered_yield(Body *body, const Tracks *tracks) {
    print(body->out,
          "Arena *lasting = turn->state_arena;\nturn->state_arena = scratch;\narena_reset(scratch);\n"
          "for (uint32_t i = 0; i < group->pieces_.count; i++) %s;",
          c_absorb(body->instance, "absorb", "total.value_", value_at(tracks, "i")));
    const char *folded = print_folding(body, tracks->subtotals, "total");
    print(body->out, "turn->state_arena = lasting;\nif (!%s) return false;",
          c_call(body->instance, "yield", C(body->module, ", %s", folded)));
}

// Reading a sum may change how it is stored, so the running folds are lent and then taken back.
static void print_stacked_yield(Body *body, const Tracks *tracks) {
    print(body->out, "if (group->front_) %s;\n%s;", c_stack(body, tracks, "total.value_", value_at(tracks, "0")),
          c_stack(body, tracks, "total.value_", "group->back_"));
    print_repeats_move(body, &tracks->subtotals->folds, "total.value_.", "group->running_.");
    print(body->out, "if (!%s) return false;", c_call(body->instance, "yield", ", &total"));
    print_repeats_move(body, &tracks->subtotals->folds, "group->running_.", "total.value_.");
}

static void print_eviction(Body *body, const Tracks *tracks) {
    print(body->out, "if (%s.last_ > state->start_) return true;", piece_at(tracks, "0"));
    if (tracks->tallied)
        print(body->out, "%s;", c_absorb(body->instance, "withdraw", "group->running_", value_at(tracks, "0")));
    if (tracks->stacked)
        print(body->out,
              "if (!group->front_) {\ngroup->front_ = group->pieces_.count;\n"
              "__builtin_memset(&group->back_, 0, sizeof group->back_);\n"
              "for (uint32_t i = group->front_ - 1; i > 1; i--) %s;\n}\ngroup->front_--;",
              c_stack(body, tracks, value_at(tracks, "i - 1"), value_at(tracks, "i")));
    print(body->out, "ring_drop_first(&group->pieces_);\nif (group->pieces_.count) return true;");
    print_list_push(body, type_list(&body->module->types, type_ring(&body->module->types, tracks->piece)),
                    "state->spare_rings_", "group->pieces_");
    print(body->out, "map_remove_entry(&%s, entry);", tracks->all.place);
}

// Declares `first`, the number of the track's first row.
static void print_first_arrival(Body *body, const Tracks *tracks) {
    print(
        body->out, "int64_t first = %s;\nfor (uint32_t i = 0; i < %s; i++)\nif (%s.first_ < first) first = %s.first_;",
        tracks->stacked ? "group->back_.count_ ? group->back_.first_ : INT64_MAX" : "INT64_MAX",
        tracks->stacked ? "(group->front_ > 0)" : "group->pieces_.count", value_at(tracks, "i"), value_at(tracks, "i"));
}

static void print_sweep(Instance *instance, const Tracks *tracks) {
    Module *module = instance->module;
    const char *place = tracks->all.place;
    Body body = open_function(instance, "sweep", "");
    print_arrivals_start(&body, C(module, "%s.count", place));
    print_each_group(&body, tracks->all);
    print_first_arrival(&body, tracks);
    print(body.out,
          "arrivals[count++] = (Arrival){first, entry};\n}\n"
          "arrivals = arrivals_sort(turn->context.arena, arrivals, count);\n"
          "Arena scratch = {0};\nsize_t done = 0;\nwhile (done < count && %s) done++;\n%s"
          "map_tidy(&%s, %s);\nif (done < count) return false;",
          c_call(instance, "visit", ", arrivals[done].item, &scratch"),
          tracks->stacked ? "" : "arena_free(&scratch);\n", place, c_descriptor(module, tracks->all.type));
    close_function(&body);
}

void print_tracks(Instance *instance, const Tracks *tracks) {
    if (tracks->tallied) print_tally_functions(instance, tracks->subtotals);
    print_seal(instance, tracks);
    Body body = open_function(
        instance, "visit", C(instance->module, "%s, Arena *scratch", entry_parameter(instance->module, tracks->all)));
    print_group(&body, tracks->all);
    print(body.out, "%s total = {.key_ = entry->key_};",
          c_type(body.module, subtotals_by_key(tracks->subtotals, NULL).type->entry));
    (tracks->stacked ? print_stacked_yield : print_gathered_yield)(&body, tracks);
    print_eviction(&body, tracks);
    close_function(&body);
    print_sweep(instance, tracks);
}
