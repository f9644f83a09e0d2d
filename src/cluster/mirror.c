#include "cluster/mirror.h"

#include "io/open.h"
#include "runtime/time_style.h"

#include <unistd.h>

static Source mirror_source(const CargoInput *input) {
    const EndpointSettings *settings = &input->settings;
    if (input->kind == INPUT_FOREIGN) return (Source){.settings = settings, .decode = foreign_source_decode};
    if (input->kind == INPUT_TICKS) return (Source){.settings = settings, .decode = ticks_decode};
    return (Source){.settings = settings,
                    .decode = decoder_decode,
                    .times = time_style_of(settings->timezone, settings->time_format),
                    .textual = settings->format != FORMAT_RAW};
}

void mirror_start(Mirror *mirror, Cargo *cargo, const Attendant *attendant) {
    *mirror = (Mirror){0};
    Arena *arena = &mirror->arena;
    mirror->inputs = ARENA_ARRAY(arena, MirroredInput, cargo->inputs.count);
    Surroundings *outside = &mirror->surroundings;
    *outside = (Surroundings){.sources = ARENA_ARRAY(arena, Source *, cargo->inputs.count),
                              .sinks = ARENA_ARRAY(arena, Sink *, cargo->outputs.count),
                              .memory_limit = cargo->memory_limit};
    FOR_EACH(input, cargo->inputs) {
        MirroredInput *mirrored = &mirror->inputs[outside->input_count];
        input->settings.attendant = attendant;
        mirrored->source = mirror_source(input);
        mirrored->file = -1;
        outside->sources[outside->input_count++] = &mirrored->source;
    }
    FOR_EACH(settings, cargo->outputs) {
        Sink sink = {.settings = settings,
                     .encode = sink_encode,
                     .times = time_style_of(settings->timezone, settings->time_format),
                     .inode = cargo->shares_destinations};
        settings->attendant = attendant;
        outside->sinks[outside->output_count++] = arena_copy(arena, &sink, sizeof sink);
    }
    if (cargo->diverts_rejects)
        outside->rejects = arena_copy(arena, &(Sink){.inode = cargo->shares_destinations}, sizeof(Sink));
}

void mirror_free(Mirror *mirror) {
    for (uint32_t i = 0; i < mirror->surroundings.input_count; i++)
        if (mirror->inputs[i].file >= 0) close(mirror->inputs[i].file);
    arena_free(&mirror->arena);
}

void part_put(const Source *part, Buffer *out) {
    const Layout *layout = &((const Decoder *)part)->layout;
    const Type *row = layout->settings->row;
    Buffer description = {0};
    put_nullable(&description, layout->label);
    put_plain(&description, layout, sizeof *layout);
    put_plain(&description, layout->columns, layout->columns ? row->count * sizeof *layout->columns : 0);
    for (uint32_t i = 0; i < layout->pick_count; i++) {
        put_count(&description, layout->picks[i].column);
        put_count(&description, (uint64_t)(layout->picks[i].field - row->fields));
    }
    put_counted(&description, layout->title);
    put_nullable(&description, layout->notation.null_text);
    put_count(out, (uintptr_t)part);
    put_counted(out, buffer_text(&description));
    buffer_free(&description);
}

// The layout comes as it lay, and each of its pointers is then set anew.
static void take_layout(Arena *arena, Perusal *perusal, const EndpointSettings *settings, Layout *layout) {
    const Type *row = settings->row;
    const char *label = peruse_nullable(perusal, arena);
    peruse_plain(perusal, layout, sizeof *layout);
    layout->settings = settings;
    layout->label = label;
    uint32_t *columns = layout->columns ? ARENA_ARRAY(arena, uint32_t, row->count) : NULL;
    if (columns) peruse_plain(perusal, columns, row->count * sizeof *columns);
    layout->columns = columns;
    Pick *picks = ARENA_ARRAY(arena, Pick, layout->pick_count);
    for (uint32_t i = 0; i < layout->pick_count; i++) {
        picks[i].column = (uint32_t)peruse_count(perusal);
        picks[i].field = &row->fields[peruse_index(perusal, row->count)];
    }
    layout->picks = picks;
    layout->title = arena_text(arena, peruse_text(perusal));
    layout->notation.null_text = peruse_nullable(perusal, arena);
}

static const Decoder *make_decoder(Arena *arena, MirroredInput *input, Perusal *perusal) {
    Layout layout;
    take_layout(arena, perusal, input->source.settings, &layout);
    layout.oddities = &input->oddities;
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    decoder_start(decoder, layout.settings, layout.format, layout.label);
    decoder->layout = layout;
    decoder_settle(decoder);
    return layout.at_total ? decoder_for_total(arena, decoder) : decoder;
}

const Source *mirror_take_part(Mirror *mirror, uint32_t input, Perusal *perusal) {
    MirroredInput *mirrored = &mirror->inputs[input];
    MirroredPart part = {.number = peruse_count(perusal)};
    Perusal description = {.rest = peruse_text(perusal)};
    for (uint32_t i = mirrored->parts.count; i-- > 0;)
        if (mirrored->parts.items[i].number == part.number) return &mirrored->parts.items[i].decoder->source;
    part.decoder = make_decoder(&mirror->arena, mirrored, &description);
    perusal->broken |= description.broken;
    VECTOR_PUSH(&mirror->arena, &mirrored->parts, part);
    return &part.decoder->source;
}
