#include "unit.h"

#include "io/network/address.h"
#include "support/secrets.h"

#include <stdlib.h>
#include <string.h>

static void secrets_are_found_wherever_they_stand(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"nats://me:tuna@host:1/a", "nats://me:***@host:1/a"},
        {"nats://tuna@host:1/a", "nats://***@host:1/a"},
        {"nats://me:t/u?n@ 'a@host:1/a", "nats://me:***@host:1/a"},
        {"nats://me:${WORD}@host:1/a", NULL},
        {"nats://me:${WORD}tuna@host:1/a", "nats://me:***@host:1/a"},
        {"kafka://host:1/t?properties.sasl.username=me@host&properties.sasl.PASSWORD=tuna&format=csv",
         "kafka://host:1/t?properties.sasl.username=me@host&properties.sasl.PASSWORD=***&format=csv"},
        {"run -i s=nats://me:tuna@host:1/a -o me@home.csv", "run -i s=nats://me:***@host:1/a -o me@home.csv"},
        {"(path = 'nats://me:tu na@host:1/a', x = '@')", "(path = 'nats://me:***@host:1/a', x = '@')"},
        {"'properties.sasl.password' = 'tu''na', x = 'y'", "'properties.sasl.password' = '***', x = 'y'"},
        {"{`properties.token`: \"tu\\\"na\"}", "{`properties.token`: \"***\"}"},
        {"properties.sasl.jaas.config => 'tuna", "properties.sasl.jaas.config => '***"},
        {"WHERE users.password = 'x' AND url = 'https://host/a'", NULL},
        {"://@", NULL},
        {"", NULL},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *expected = cases[i][1] ? cases[i][1] : cases[i][0];
        assert_string_equal(redacted(&arena, text_of(cases[i][0])), expected);
        assert_string_equal(redacted(&arena, text_of(expected)), expected);
    }
    char line[] = "    path = 'nats://me:tuna@host:1/a'";
    mask_secrets(line, strlen(line));
    assert_string_equal(line, "    path = 'nats://me:****@host:1/a'");
    arena_free(&arena);
}

static void the_environment_fills_any_part_and_is_never_repeated(void **state) {
    (void)state;
    setenv("HIRUNDO_WORD", "t/u@n&a%20", 1);
    setenv("HIRUNDO_HOSTS", "one:1,two:2", 1);
    setenv("HIRUNDO_PLACE", "nats://me:t%2Fu%40n%26a%2520@one:1,two:2/a?stream=S", 1);
    static const char *const paths[][2] = {
        {"nats://me:${HIRUNDO_WORD}@${HIRUNDO_HOSTS}/a?stream=S", "nats://me:${HIRUNDO_WORD}@${HIRUNDO_HOSTS}/a"},
        {"nats://${HIRUNDO_PLACE}", "nats://${HIRUNDO_PLACE}"},
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Address address;
        Error error;
        assert_true(address_parse(&address, &(EndpointSettings){.path = paths[i][0]}, &error));
        assert_string_equal(address.label, paths[i][1]);
        assert_string_equal(address.user, "me");
        assert_string_equal(address.password, "t/u@n&a%20");
        assert_string_equal(address.hosts, "one:1,two:2");
        assert_string_equal(address.name, "a");
        assert_string_equal(address_option(&address, "stream"), "S");
        error_format(&error, "two:2/bootstrap refused t/u@n&a%%20, but someone:1 did not");
        address_scrub(&address, &error);
        assert_string_equal(error.message, "***/bootstrap refused ***, but someone:1 did not");
        arena_free(&address.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(secrets_are_found_wherever_they_stand),
                                       cmocka_unit_test(the_environment_fills_any_part_and_is_never_repeated)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
