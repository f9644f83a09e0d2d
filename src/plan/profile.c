#include "plan/profile.h"

#include <stddef.h>

const Measurement *profile_find(const Profile *profile, uint32_t node, uint32_t part) {
    for (uint32_t i = 0; profile && i < profile->count; i++)
        if (profile->items[i].node == node && profile->items[i].part == part) return &profile->items[i];
    return NULL;
}
