#include "cluster/host_list.h"
#include "support/buffer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void expands_or_refuses(void **state) {
    (void)state;
    static const struct {
        const char *list, *names, *refusal;
    } cases[] = {
        {"alpha,me@beta.example", "alpha me@beta.example ", NULL},
        {"n[08-10,7],x", "n08 n09 n10 n7 x ", NULL},
        {"r[1-2]n[1,3]", "r1n1 r1n3 r2n1 r2n3 ", NULL},
        {"a,,b", NULL, "\"\" is not"},
        {"-oProxyCommand", NULL, "is not a host's name"},
        {"a;b", NULL, "is not a host's name"},
        {"a:2", NULL, "is not a host's name"},
        {"n[3-1]", NULL, "is not a host's name"},
        {"n[1-", NULL, "is not a host's name"},
        {"n[]", NULL, "is not a host's name"},
        {"n[1-999999999]", NULL, "more than 8 hosts"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        StringList names = {0};
        Buffer joined = {0};
        Error error = {0};
        bool expanded = host_list_expand(&arena, cases[i].list, 8, &names, &error);
        FOR_EACH(name, names) buffer_format(&joined, "%s ", *name);
        assert_int_equal(expanded, cases[i].names != NULL);
        if (cases[i].names) assert_string_equal(buffer_string(&joined), cases[i].names);
        if (cases[i].refusal) assert_non_null(strstr(error.message, cases[i].refusal));
        buffer_free(&joined);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(expands_or_refuses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
