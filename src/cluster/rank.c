#include "cluster/rank.h"

#include "cluster/crew.h"
#include "cluster/host.h"
#include "cluster/shared_file.h"
#include "codegen/native.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <stdlib.h>
#include <unistd.h>

// All that one run has loaded.
typedef struct Shift {
    Arena arena;
    Cargo *cargo;
    Mirror mirror;
    Checkpoints checkpoints; // Only the parts that ordered stages use.
    VECTOR(Library *) libraries;
    Foreign **foreigns;
    Crew *crew;
} Shift;

struct Rank {
    Post *post;
    Attendant attendant;
    Prober prober;
    _Atomic(Shift *) shift; // Set by the chore that loads it, and cleared by the thread that takes messages.

    // The leader waits for the answer to one chore before it gives another.
    pthread_t helper;
    bool helping;
    MessageKind chore;
    Buffer request;
    Shift *ending;
};

static void answer(const Rank *rank, MessageKind kind, Buffer *body) {
    rank->post->send(rank->post, (Message){kind, rank->post->leader, buffer_text(body)});
    buffer_free(body);
}

static void pass_warning(const void *data, const char *text) {
    Post *post = ((const Rank *)data)->post;
    post->send(post, (Message){MESSAGE_WARNING, post->leader, text_of(text)});
}

static void shift_free(Shift *shift) {
    if (!shift) return;
    if (shift->crew) crew_stop(shift->crew);
    for (uint32_t i = 0; shift->foreigns && i < shift->cargo->node_count; i++)
        if (shift->foreigns[i]) foreign_free(shift->foreigns[i]);
    FOR_EACH(library, shift->libraries) library_close(*library);
    buffer_free(&shift->checkpoints.periodic.archive);
    buffer_free(&shift->checkpoints.last.archive);
    mirror_free(&shift->mirror);
    arena_free(&shift->arena);
    free(shift);
}

static Library *take_library(Shift *shift, Perusal *perusal, Error *error) {
    Library *library = library_from_binary(peruse_text(perusal), error);
    if (library) VECTOR_PUSH(&shift->arena, &shift->libraries, library);
    return library;
}

static bool take_code(Shift *shift, Perusal *perusal, Error *error) {
    Cargo *cargo = shift->cargo;
    Library *library = take_library(shift, perusal, error);
    if (!library || !native_link(library, &cargo->pipeline, error)) return false;
    shift->foreigns = ARENA_ARRAY(&shift->arena, Foreign *, cargo->node_count);
    FOR_EACH(foreign, cargo->foreigns) {
        library = take_library(shift, perusal, error);
        if (!library) return false;
        const char *symbol = arena_format(&shift->arena, FOREIGN_SYMBOL, foreign->specification.name);
        foreign->specification.definition = library_symbol(library, symbol);
        if (!foreign->specification.definition) return FAIL(error, "the code that was sent does not define %s", symbol);
        shift->foreigns[foreign->node] = foreign_create(&foreign->specification);
    }
    return true;
}

static void take_checkpoint(Shift *shift, Perusal *perusal) {
    Checkpoints *checkpoints = &shift->checkpoints;
    if (peruse_count(perusal)) shift->mirror.surroundings.checkpoints = checkpoints;
    checkpoints->resumes = peruse_count(perusal);
    for (uint64_t left = peruse_count(perusal); left > 0 && !perusal->broken; left--) {
        ArchiveEntry entry = {.name = arena_text(&shift->arena, peruse_text(perusal))};
        entry.type = arena_text(&shift->arena, peruse_text(perusal));
        entry.value = arena_text(&shift->arena, peruse_text(perusal));
        VECTOR_PUSH(&shift->arena, &checkpoints->saved, entry);
    }
}

static bool load(Rank *rank, Shift *shift, Perusal *perusal, Error *error) {
    uint64_t run = peruse_count(perusal);
    uint32_t threads = (uint32_t)peruse_count(perusal);
    shift->cargo = cargo_load(perusal, &shift->arena);
    if (!shift->cargo) return FAIL(error, GARBLED);
    mirror_start(&shift->mirror, shift->cargo, &rank->attendant);
    take_checkpoint(shift, perusal);
    if (perusal->broken) return FAIL(error, GARBLED);
    if (!take_code(shift, perusal, error)) return false;
    shift->crew = crew_start(rank->post, run, shift->cargo, &shift->mirror, shift->foreigns, threads, error);
    return shift->crew != NULL;
}

// The answer is empty, or says what went wrong.
static void begin_run(Rank *rank, Perusal *perusal, Buffer *out) {
    Shift *shift = memory_zeroed(1, sizeof *shift);
    Error error;
    if (load(rank, shift, perusal, &error)) {
        rank->shift = shift;
        return;
    }
    shift_free(shift);
    buffer_append(out, text_of(error.message));
}

// The answer is the library, or empty.
static void compile(Perusal *perusal, Buffer *out) {
    Arena arena = {0};
    const char *target = peruse_nullable(perusal, &arena);
    binary_from_source(peruse_text(perusal), target, out, &(Error){0});
    arena_free(&arena);
}

static void *do_chore(void *argument) {
    Rank *rank = argument;
    Perusal perusal = {.rest = buffer_text(&rank->request)};
    Buffer out = {0};
    if (rank->chore == MESSAGE_LOAD) begin_run(rank, &perusal, &out);
    if (rank->chore == MESSAGE_COMPILE) compile(&perusal, &out);
    if (rank->chore == MESSAGE_STOP) shift_free(rank->ending);
    buffer_free(&rank->request);
    answer(rank, rank->chore, &out);
    return NULL;
}

static void finish_chore(Rank *rank) {
    if (rank->helping) pthread_join(rank->helper, NULL);
    rank->helping = false;
}

static void start_chore(Rank *rank, Message message) {
    finish_chore(rank);
    rank->chore = message.kind;
    rank->ending = message.kind == MESSAGE_STOP ? atomic_exchange(&rank->shift, NULL) : NULL;
    buffer_append(&rank->request, message.body);
    rank->helping = thread_start(&rank->helper, do_chore, rank, &(Error){0});
    if (!rank->helping) do_chore(rank);
}

static void look(const Rank *rank, Mirror *mirror, Text body) {
    Perusal perusal = {.rest = body};
    MirroredInput *input = &mirror->inputs[peruse_index(&perusal, mirror->surroundings.input_count)];
    if (input->file >= 0) close(input->file);
    input->file = shared_file_open(&perusal);
    Buffer out = {0};
    put_count(&out, input->file >= 0);
    answer(rank, MESSAGE_LOOK, &out);
}

void rank_take(Rank *rank, Message message) {
    Shift *shift = rank->shift;
    if (message.kind == MESSAGE_LOAD || message.kind == MESSAGE_COMPILE || message.kind == MESSAGE_STOP) {
        start_chore(rank, message);
    } else if (message.kind == MESSAGE_PROBE) {
        Pulse pulse = prober_take_pulse(&rank->prober);
        rank->post->send(rank->post,
                         (Message){MESSAGE_PROBE, rank->post->leader, {(const char *)&pulse, sizeof pulse}});
    } else if (shift && message.kind == MESSAGE_LOOK) {
        look(rank, &shift->mirror, message.body);
    } else if (shift && message.kind == MESSAGE_TICKET) {
        crew_take_ticket(shift->crew, message.body);
    } else if (shift && message.kind == MESSAGE_PARCEL) {
        crew_take_parcel(shift->crew, message.body);
    }
}

bool rank_is_hungry(Rank *rank) {
    Shift *shift = rank->shift;
    return !shift || crew_is_hungry(shift->crew);
}

Rank *rank_start(Post *post) {
    Rank *rank = memory_zeroed(1, sizeof *rank);
    rank->post = post;
    rank->attendant = (Attendant){.warn = pass_warning, .data = rank};
    Arena arena = {0};
    Buffer greeting = {0};
    Host host = host_describe(&arena);
    host_put(&host, &greeting);
    answer(rank, MESSAGE_GREETING, &greeting);
    arena_free(&arena);
    return rank;
}

void rank_free(Rank *rank) {
    finish_chore(rank);
    shift_free(rank->shift);
    free(rank);
}
