#include "support/units.h"

static const char *with_unit(Arena *arena, double amount, const char *unit) {
    return amount < 100 ? arena_format(arena, "%.3g %s", amount, unit) : arena_format(arena, "%.0f %s", amount, unit);
}

const char *bytes_in_words(Arena *arena, size_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    double amount = (double)bytes;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++) amount /= 1024;
    return with_unit(arena, amount, bytes == 1 ? "byte" : units[unit]);
}

const char *seconds_in_words(Arena *arena, double seconds) {
    return seconds < 1 ? with_unit(arena, seconds * 1e3, "ms") : with_unit(arena, seconds, "s");
}
