#include "runtime/memory_limit.h"

#include "runtime/layout.h"
#include "support/units.h"

bool memory_is_exceeded(size_t limit, const Usage *usages, uint32_t group_count) {
    size_t total = 0, largest = 0;
    for (uint32_t i = 0; limit && i < group_count; i++) {
        total += usages[i].state_bytes;
        if (usages[i].state_bytes > largest) largest = usages[i].state_bytes;
    }
    return total + largest > limit;
}

// Members share an arena, so each one's part is measured by moving it out.
static size_t bytes_held(const Type *type, const Member *member, void *value) {
    Arena arena = {0};
    for (uint32_t i = member->first_field; i < member->end_field; i++)
        value_relocate(&arena, type->fields[i].type, record_field(type, value, i));
    size_t bytes = arena_used(&arena);
    arena_free(&arena);
    return bytes;
}

static const char *largest_holder(const Stage *stage, StageState *state) {
    if (stage->kind != STAGE_KERNEL) return "a queue between operators with static rates";
    const Member *holder = stage->members.items;
    size_t most = 0;
    FOR_EACH(member, stage->members) {
        size_t bytes = stage->members.count > 1 ? bytes_held(stage->state_type, member, state->value) : 0;
        if (bytes <= most) continue;
        holder = member;
        most = bytes;
    }
    return holder->name;
}

bool fail_on_memory(size_t limit, const char *holder, size_t held, Error *error) {
    Arena arena = {0};
    error_format(error,
                 "the memory limit of %s is reached: the state of %s has grown to %s, and needs room to be moved\n"
                 "    hint: bound it with a window or a watermark (`check` warns of state without one), or raise "
                 "--memory-limit",
                 bytes_in_words(&arena, limit), holder, bytes_in_words(&arena, held));
    arena_free(&arena);
    return false;
}

bool fail_on_largest_state(const Traffic *traffic, Error *error) {
    uint32_t largest = 0;
    for (uint32_t i = 1; i < traffic->pipeline->stages.count; i++)
        if (arena_used(&traffic_state(traffic, i)->arena) > arena_used(&traffic_state(traffic, largest)->arena))
            largest = i;
    StageState *state = traffic_state(traffic, largest);
    size_t limit = traffic->surroundings->memory_limit, held = arena_used(&state->arena);
    const char *holder = largest_holder(&traffic->pipeline->stages.items[largest], state);
    return fail_on_memory(limit, holder, held, error);
}
