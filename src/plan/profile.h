// What a measured run found out about a program. The passes use it in place of their guesses, so it changes only speed.
#ifndef PLAN_PROFILE_H
#define PLAN_PROFILE_H

#include <stdint.h>

typedef struct Measurement {
    uint32_t node; // An operator of the program as lowered.
    uint32_t part; // Zero for all of it, or else the piece, from 1, that separation made of it.
    uint64_t rows_in, rows_out;
    double seconds; // Of processor time, over all its replicas.
} Measurement;

typedef struct Profile {
    const Measurement *items;
    uint32_t count;
} Profile;

// NULL if the profile is, or if it lacks that piece.
const Measurement *profile_find(const Profile *profile, uint32_t node, uint32_t part);

#endif
