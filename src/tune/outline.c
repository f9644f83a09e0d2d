#include "tune/outline.h"

#include "codegen/native.h"
#include "il/river.h"

#include <string.h>
#include <xxhash.h>

static const char *keep(Arena *arena, const char *string) {
    return string ? arena_string(arena, text_of(string)) : NULL;
}

static void copy_blocks(Arena *arena, const Optimised *optimised, Outline *outline) {
    OperatorBlocks blocks = operator_blocks_of(&optimised->regions, &optimised->plan);
    uint32_t *widths = ARENA_ARRAY(arena, uint32_t, blocks.count);
    variant_parse(optimised->written, blocks, optimised->plan.variant, widths, &(Error){0});
    outline->widths = widths;
    FOR_EACH(block, blocks) {
        VECTOR_PUSH(
            arena, &outline->blocks,
            (OperatorBlock){.node = block->node, .kind = block->kind, .obstacle = keep(arena, block->obstacle)});
    }
}

static void copy_knobs(Arena *arena, const Optimised *optimised, Outline *outline) {
    FOR_EACH(knob, optimised->knobs) {
        if (outline_knob(outline, knob->key)) continue;
        Knob copy = {.optimisation = knob->optimisation,
                     .node = knob->node,
                     .key = keep(arena, knob->key),
                     .chosen = knob->chosen};
        FOR_EACH(option, knob->options) VECTOR_PUSH(arena, &copy.options, keep(arena, *option));
        VECTOR_PUSH(arena, &outline->knobs, copy);
        if (plan_choice(&optimised->plan, copy.key)) plan_choose(arena, &outline->plan, copy.key, knob_value(&copy));
    }
}

// The others show in the graph, its groups or its code, so there it does not matter how the plan came by them.
static bool acts_at_run_time(Optimisation optimisation) {
    return optimisation == OPTIMISATION_LOAD_BALANCING || optimisation == OPTIMISATION_PLACEMENT ||
           optimisation == OPTIMISATION_STATE_SHARING || optimisation == OPTIMISATION_BATCHING;
}

static void print_behaviour(const Optimised *optimised, const Outline *outline, Buffer *out) {
    river_print(optimised->program, out);
    FOR_EACH(group, optimised->groups) {
        buffer_format(out, "\n%u:", group->width);
        FOR_EACH(member, group->members) buffer_format(out, " %u", *member);
    }
    buffer_format(out, "\n%u %zu %zu", outline->threads, outline->block_bytes, optimised->plan.batch_rows);
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++)
        buffer_format(out, " %d", acts_at_run_time(each) && outline->applied[each]);
    FOR_EACH(knob, outline->knobs) {
        if (acts_at_run_time(knob->optimisation)) buffer_format(out, " %s=%s", knob->key, knob_value(knob));
    }
}

const char *line_of(Arena *arena, const Plan *plan) {
    Buffer text = {0};
    plan_print(plan, &text);
    const char *line = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return line;
}

Outline outline_of(Arena *arena, const Plan *asked, const Optimised *optimised) {
    Outline outline = {.plan = *asked, .threads = optimised->plan.threads, .block_bytes = optimised->plan.block_bytes};
    outline.plan.variant = keep(arena, optimised->plan.variant);
    outline.plan.choice_count = 0;
    copy_blocks(arena, optimised, &outline);
    copy_knobs(arena, optimised, &outline);
    FOR_EACH(remark, optimised->remarks) {
        if (remark->optimisation < OPTIMISATION_COUNT) outline.applied[remark->optimisation] |= remark->applied;
    }
    outline.has_rates = optimised->regions.all.count > 0;
    outline.line = line_of(arena, &outline.plan);

    Buffer text = {0};
    native_print(optimised, &text);
    outline.code = XXH3_64bits(text.bytes, text.length);
    print_behaviour(optimised, &outline, &text);
    outline.identity = XXH3_64bits(text.bytes, text.length);
    buffer_free(&text);
    return outline;
}

const Knob *outline_knob(const Outline *outline, const char *key) {
    FOR_EACH(knob, outline->knobs) {
        if (strcmp(knob->key, key) == 0) return knob;
    }
    return NULL;
}
