// Time zones against the C library, which reads the same files by its own code; and the readers of times and intervals.
#include "unit.h"

#include "runtime/interval.h"
#include "runtime/time_text.h"
#include "runtime/zone.h"

#include <stdlib.h>
#include <time.h>

static void check_instant(Zone *zone, int64_t second) {
    struct tm parts;
    localtime_r(&(time_t){second}, &parts);
    int64_t time = second * MICROSECONDS_PER_SECOND, local = 0, back = 0, again = 0;
    ZonePeriod period = zone_period(zone, time);
    assert_int_equal(period.offset, parts.tm_gmtoff);
    assert_string_equal(period.abbreviation, parts.tm_zone);
    assert_true(zone_to_local(zone, time, &local) && zone_from_local(zone, local, &back));
    assert_true(zone_to_local(zone, back, &again));
    assert_true(back >= time && again == local);
}

static void zones_agree_with_the_c_library(void **state) {
    (void)state;
    static const char *const names[] = {
        "Europe/Berlin", "Europe/Dublin", "America/Los_Angeles", "Australia/Lord_Howe", "Asia/Kolkata",
        "Pacific/Apia",  "America/Nuuk",  "Africa/Casablanca",   "America/Santiago",    "Etc/GMT+5"};
    Arena arena = {0};
    Context context = {.arena = &arena};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Zone *zone = zone_find(&context, text_of(names[i]));
        assert_non_null(zone);
        setenv("TZ", names[i], 1);
        tzset();
        for (int trial = 0; trial < 500; trial++) {
            int64_t second = (int64_t)(random_next(&seed) % 12000000000U) - 4000000000; // From 1843 to 2223.
            int64_t end = zone_period(zone, second * MICROSECONDS_PER_SECOND).end;
            check_instant(zone, second);
            if (end != INT64_MAX) check_instant(zone, end - 1), check_instant(zone, end);
        }
    }
    context_free(&context);
    arena_free(&arena);
}

static void offsets_are_zones_and_other_names_are_not(void **state) {
    (void)state;
    static const char *const wrong[] = {"", "Europe", "Europe//Berlin", "localtime", "+24:00", "+1:5", "Mars/Olympus"};
    Arena arena = {0};
    Context context = {.arena = &arena};
    assert_int_equal(zone_period(zone_find(&context, text_of("+05:30")), 0).offset, 19800);
    assert_int_equal(zone_period(zone_find(&context, text_of("-0800")), INT64_MIN).offset, -28800);
    assert_false(zone_to_local(zone_find(&context, text_of("Europe/Berlin")), INT64_MAX, &(int64_t){0}));
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_non_null(zone_fault(&arena, arena_text(&arena, text_of(wrong[i]))));
    context_free(&context);
    arena_free(&arena);
}

static void times_are_read_by_their_formats(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"1/2/69 12:05 am", "%D %I:%M %p", "1969-01-02 00:05:00"},
        {"Monday, 5 AUGUST 2024 12:00:01.5 PM", "%A, %e %B %Y %I:%M:%S.%f %p", "2024-08-05 12:00:01.5"},
        {"20240229T235959-01:30", "%Y%m%dT%H%M%S%z", "2024-03-01 01:29:59"},
        {"2024 366", "%Y %j", "2024-12-31 00:00:00"},
        {"-86400%", "%s%%", "1969-12-31 00:00:00"},
        {"2023 366", "%Y %j", NULL},
        {"2023-02-29", "%F", NULL},
        {"2023-02-28 x", "%F", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t time, expected;
        bool zoned;
        assert_int_equal(time_scan(text_of(cases[i][0]), text_of(cases[i][1]), &time, &zoned), cases[i][2] != NULL);
        if (cases[i][2]) assert_true(!time_read(text_of(cases[i][2]), &expected) && time == expected);
    }
}

static void intervals_are_read_in_any_unit(void **state) {
    (void)state;
    static const struct {
        const char *text;
        Interval value;
    } cases[] = {
        {"5", {0, 0, 5000000}},
        {"1h30m", {0, 0, 5400000000}},
        {"1.5 years -2 days", {18, -2, 0}},
        {"0.5 Weeks ago", {0, -3, -43200000000}},
        {"1 day -00:01:00.5", {0, 1, -60500000}},
    };
    static const char *const wrong[] = {"", "s", "5 parsecs", "1 2", "1:75", "300000 years", "ago"};
    Interval value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(interval_read(text_of(cases[i].text), &value));
        assert_memory_equal(&value, &cases[i].value, sizeof value);
    }
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(interval_read(text_of(wrong[i]), &value));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_agree_with_the_c_library),
        cmocka_unit_test(offsets_are_zones_and_other_names_are_not),
        cmocka_unit_test(times_are_read_by_their_formats),
        cmocka_unit_test(intervals_are_read_in_any_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
