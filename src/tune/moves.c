#include "tune/moves.h"

#include <string.h>
#include <xxhash.h>

enum { BLOCK_BYTES_LEAST = 1 << 10, BLOCK_BYTES_MOST = 4 << 20 };

#define PROMISE_OF_KNOB 1.0
#define PROMISE_OF_NEW_KNOB 0.7
#define PROMISE_OF_SIZE 0.5
#define PROMISE_OF_UNIFORM_WIDTH 0.6
#define PROMISE_OF_RUN_WIDTH 0.4
#define PROMISE_OF_ONE_WIDTH 0.25
#define PROMISE_OF_SWITCH 0.2
#define PROMISE_OF_CHANCE 0.05
// For a step that is long or short for its kind, and for more replicas than there are threads to run them.
#define DISCOUNT 0.25

typedef struct Mover {
    const Space *space;
    const Outline *from;
    MoveList *moves;
} Mover;

static void add(const Mover *mover, MoveKind kind, const char *name, Plan plan, double promise) {
    VECTOR_PUSH(mover->space->arena, mover->moves,
                (Move){.kind = kind, .name = name, .plan = plan, .promise = promise});
}

// From a half, for an operator that took no time, to two for one that took it all.
static double weight_of(const Space *space, uint32_t node) {
    const Measurement *own = profile_find(space->profile, node, 0);
    if (!own) return 1;
    double total = 0;
    for (uint32_t i = 0; i < space->profile->count; i++)
        if (space->profile->items[i].part == 0) total += space->profile->items[i].seconds;
    return total > 0 ? 0.5 + 1.5 * own->seconds / total : 1;
}

// Gives the blocks from `first` up to `end` this width, as far as their obstacles allow.
static void set_widths(const Mover *mover, MoveKind kind, uint32_t first, uint32_t end, uint32_t width,
                       double promise) {
    const Outline *from = mover->from;
    Arena *arena = mover->space->arena;
    if (width > mover->space->depth) width = mover->space->depth;
    uint32_t *widths = arena_copy(arena, from->widths, from->blocks.count * sizeof *widths);
    for (uint32_t i = first; i < end; i++)
        if (!from->blocks.items[i].obstacle && width > 0) widths[i] = width;
    Plan plan = from->plan;
    plan.variant = variant_label(arena, from->blocks, widths);
    if (strcmp(plan.variant, from->plan.variant) != 0)
        add(mover, kind, arena_format(arena, "widths %u-%u=%u", first, end, width), plan,
            width > from->threads ? promise * DISCOUNT : promise);
}

// Blocks of one width stay fused, so the widths of the neighbours are among those to try.
static void vary_widths(const Mover *mover, uint32_t first, uint32_t end, double promise) {
    const Outline *from = mover->from;
    uint32_t width = from->widths[first];
    const uint32_t likely[] = {1,
                               from->threads,
                               first > 0 ? from->widths[first - 1] : 0,
                               end < from->blocks.count ? from->widths[end] : 0,
                               width * 2,
                               width / 2};
    const uint32_t others[] = {width + 1, width - 1, mover->space->depth};
    for (size_t i = 0; i < COUNT_OF(likely); i++) set_widths(mover, MOVE_WIDTHS, first, end, likely[i], promise);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        set_widths(mover, MOVE_WIDTHS, first, end, others[i], promise * DISCOUNT);
}

static bool keeps_rows(const OperatorBlock *block) {
    return strcmp(block->kind, "AG") == 0 || strcmp(block->kind, "J") == 0 || strcmp(block->kind, "SO") == 0;
}

static void change_widths(const Mover *mover) {
    const Outline *from = mover->from;
    uint32_t count = from->blocks.count;
    if (count == 0) return;
    vary_widths(mover, 0, count, PROMISE_OF_UNIFORM_WIDTH);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && from->widths[end] == from->widths[first]) end++;
        vary_widths(mover, first, end, PROMISE_OF_RUN_WIDTH);
    }
    for (uint32_t i = 0; i < count; i++) {
        double promise = PROMISE_OF_ONE_WIDTH * weight_of(mover->space, from->blocks.items[i].node);
        vary_widths(mover, i, i + 1, promise);
        // One cut in the graph, where a single block makes two.
        uint32_t other = from->widths[i] > 1 ? 1 : from->threads;
        const uint32_t beyond_cut[] = {other, from->widths[i] / 2, from->widths[i] * 2};
        for (size_t j = 0; j < COUNT_OF(beyond_cut); j++) {
            set_widths(mover, MOVE_WIDTHS, i, count, beyond_cut[j], promise);
            set_widths(mover, MOVE_WIDTHS, 0, i + 1, beyond_cut[j], promise / 2);
        }
        if (keeps_rows(&from->blocks.items[i]))
            set_widths(mover, MOVE_STATE, i, i + 1, other, promise * PROMISE_OF_KNOB / PROMISE_OF_ONE_WIDTH);
    }
}

static void change_block_size(const Mover *mover) {
    static const int doublings[] = {2, -2, 1, -1, -4, 4};
    size_t bytes = mover->from->block_bytes;
    for (size_t i = 0; i < COUNT_OF(doublings); i++) {
        Plan plan = mover->from->plan;
        plan.block_bytes = doublings[i] > 0 ? bytes << doublings[i] : bytes >> -doublings[i];
        if (doublings[i] > 0 ? plan.block_bytes <= BLOCK_BYTES_MOST : plan.block_bytes >= BLOCK_BYTES_LEAST)
            add(mover, MOVE_SIZES, arena_format(mover->space->arena, "block=%zu", plan.block_bytes), plan,
                PROMISE_OF_SIZE / (double)(1 + (i >> 1)));
    }
}

// With the widths that there are, and with those that the new pool would get by default.
static void change_threads(const Mover *mover) {
    uint32_t threads = mover->from->threads, processors = mover->space->processors;
    const uint32_t counts[] = {processors, threads / 2, 1, threads * 2, threads - 1, threads + 1};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i] < 1 || counts[i] > processors || counts[i] == threads) continue;
        Plan plan = mover->from->plan;
        plan.threads = counts[i] == processors ? 0 : counts[i];
        add(mover, MOVE_SIZES, arena_format(mover->space->arena, "threads=%u", counts[i]), plan,
            PROMISE_OF_SIZE * DISCOUNT);
        plan.variant = NULL;
        if (counts[i] <= mover->space->depth)
            add(mover, MOVE_SIZES, arena_format(mover->space->arena, "pool=%u", counts[i]), plan, PROMISE_OF_SIZE);
    }
}

// Widths stand in for fission, and sizes for batching. Fusion, once there, hardly ever harms.
static void change_switches(const Mover *mover) {
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++) {
        Plan plan = mover->from->plan;
        bool spare = each == OPTIMISATION_FISSION || each == OPTIMISATION_BATCHING || !mover->from->applied[each];
        if (spare && !plan.disabled[each]) continue;
        plan.disabled[each] = !plan.disabled[each];
        add(mover, MOVE_CHOICE,
            arena_format(mover->space->arena, "%s=%d", optimisation_name(each), !plan.disabled[each]), plan,
            each == OPTIMISATION_FUSION && plan.disabled[each] ? PROMISE_OF_SWITCH * DISCOUNT : PROMISE_OF_SWITCH);
    }
}

static void turn_knob(const Mover *mover, const Knob *knob, double promise) {
    Arena *arena = mover->space->arena;
    for (uint32_t i = 0; i < knob->options.count; i++) {
        if (i == knob->chosen) continue;
        Plan plan = mover->from->plan;
        plan_choose(arena, &plan, knob->key, knob->options.items[i]);
        add(mover, MOVE_CHOICE, arena_format(arena, "%s=%s", knob->key, knob->options.items[i]), plan,
            promise * weight_of(mover->space, knob->node) *
                (knob->optimisation == OPTIMISATION_PLACEMENT ? DISCOUNT : 1));
    }
}

void moves_from(const Space *space, const Outline *from, MoveList *moves) {
    Mover mover = {space, from, moves};
    FOR_EACH(knob, from->knobs) turn_knob(&mover, knob, PROMISE_OF_KNOB);
    change_block_size(&mover);
    change_threads(&mover);
    change_widths(&mover);
    change_switches(&mover);
}

void moves_on_new_knobs(const Space *space, const Outline *from, const Outline *other, MoveList *moves) {
    FOR_EACH(knob, from->knobs) {
        if (!outline_knob(other, knob->key)) turn_knob(&(Mover){space, from, moves}, knob, PROMISE_OF_NEW_KNOB);
    }
}

static uint32_t draw_below(uint64_t *seed, uint32_t limit) {
    ++*seed;
    return (uint32_t)(XXH3_64bits(seed, sizeof *seed) % limit);
}

void moves_by_chance(const Space *space, const Outline *from, uint32_t count, uint64_t *seed, MoveList *moves) {
    enum { CHANGES = 3 };
    uint32_t blocks = from->blocks.count, places = blocks + from->knobs.count;
    for (uint32_t made = 0; made < count && places > 0; made++) {
        Plan plan = from->plan;
        uint32_t *widths = arena_copy(space->arena, from->widths, blocks * sizeof *widths);
        for (uint32_t change = 0; change < CHANGES; change++) {
            uint32_t place = draw_below(seed, places);
            if (place >= blocks) {
                const Knob *knob = &from->knobs.items[place - blocks];
                plan_choose(space->arena, &plan, knob->key, knob->options.items[draw_below(seed, knob->options.count)]);
            } else if (!from->blocks.items[place].obstacle) {
                widths[place] = 1 + draw_below(seed, space->depth);
            }
        }
        plan.variant = variant_label(space->arena, from->blocks, widths);
        add(&(Mover){space, from, moves}, MOVE_WIDTHS, NULL, plan, PROMISE_OF_CHANCE);
    }
}

Outline outline_merged(Arena *arena, const Outline *origin, const Outline *kept, const Outline *added) {
    Outline merged = *kept;
    uint32_t *widths = arena_copy(arena, kept->widths, kept->blocks.count * sizeof *widths);
    for (uint32_t i = 0; i < kept->blocks.count; i++)
        if (widths[i] == origin->widths[i]) widths[i] = added->widths[i];
    merged.widths = widths;
    merged.plan.variant = variant_label(arena, kept->blocks, widths);
    if (kept->plan.threads == origin->plan.threads) merged.plan.threads = added->plan.threads;
    if (kept->plan.block_bytes == origin->plan.block_bytes) merged.plan.block_bytes = added->plan.block_bytes;
    for (Optimisation each = 0; each < OPTIMISATION_COUNT; each++)
        if (added->plan.disabled[each] != origin->plan.disabled[each])
            merged.plan.disabled[each] = added->plan.disabled[each];
    FOR_EACH(knob, added->knobs) {
        const char *before = plan_choice(&origin->plan, knob->key), *own = plan_choice(&kept->plan, knob->key);
        const char *value = plan_choice(&added->plan, knob->key);
        if (value && (!own || (before && strcmp(own, before) == 0))) plan_choose(arena, &merged.plan, knob->key, value);
    }
    return merged;
}

Plan move_loosened(const Move *move) {
    Plan plan = move->plan;
    if (move->kind == MOVE_CHOICE)
        plan.variant = NULL;
    else
        plan.choice_count = 0;
    return plan;
}
