// The order in which operators take their turns.
#include "unit.h"

#include "il/graph.h"

#include <string.h>

// Operator i writes queue i, and nothing else.
static Program *program_of(Arena *arena, uint32_t count) {
    Program *program = program_create(arena);
    for (uint32_t i = 0; i < count; i++) {
        Operator node = {.kind = OPERATOR_MERGE};
        VECTOR_PUSH(arena, &node.outputs, i);
        VECTOR_PUSH(arena, &program->operators, node);
        VECTOR_PUSH(arena, &program->queues, (Queue){"q", &type_i64});
    }
    program_add_variable(program, (Variable){.name = "shared", .type = &type_i64});
    return program;
}

static void feed(Program *program, uint32_t from, uint32_t to) {
    VECTOR_PUSH(program->arena, &program->operators.items[to].inputs, from);
}

static const struct {
    const char *edges;   // Pairs of digits: from and to.
    const char *sharers; // Of the one variable.
    const char *turns;   // Cyclic components are in brackets.
} cases[] = {
    {"", "", "01234"},        {"40 31", "", "23140"},      {"01 12 21 23", "", "0[12]34"},
    {"22 40", "", "1[2]340"}, {"12 23", "13", "0[123]4"},  {"41", "03", "[03]241"},
    {"", "2", "01234"},       {"34 43 40", "", "12[34]0"},
};

static void test_turns(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        Program *program = program_of(&arena, 5);
        for (size_t at = 0; at < strlen(cases[i].edges); at += 3)
            feed(program, (uint32_t)cases[i].edges[at] - '0', (uint32_t)cases[i].edges[at + 1] - '0');
        for (const char *sharer = cases[i].sharers; *sharer; sharer++) {
            Operator *node = &program->operators.items[*sharer - '0'];
            Definition *definition = ARENA_NEW(&arena, Definition);
            VECTOR_PUSH(&arena, &definition->variables, (FormalVariable){"shared", &type_i64, true, true});
            VECTOR_PUSH(&arena, &node->variables, 0);
            node->definition = definition;
        }
        const Graph *graph = graph_create(program);
        Buffer turns = {0};
        FOR_EACH(component, graph->components) {
            if (component->cyclic) buffer_append_byte(&turns, '[');
            FOR_EACH(member, component->members) buffer_format(&turns, "%u", *member);
            if (component->cyclic) buffer_append_byte(&turns, ']');
        }
        assert_string_equal(buffer_string(&turns), cases[i].turns);
        buffer_free(&turns);
        arena_free(&arena);
    }
}

static void test_long_chain_and_cycle(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    Arena arena = {0};
    Program *program = program_of(&arena, COUNT);
    for (uint32_t i = 1; i < COUNT; i++) feed(program, i, i - 1);
    const Graph *chain = graph_create(program);
    for (uint32_t i = 0; i < COUNT; i++) assert_int_equal(chain->order.items[i], COUNT - 1 - i);
    feed(program, 0, COUNT - 1);
    assert_int_equal(graph_create(program)->components.count, 1);
    arena_free(&arena);
}

static void test_queue_names_differ(void **state) {
    (void)state;
    static const char *const wanted[] = {"a", "a_2", "a", "ab", "a_2"}, *const given[] = {"a", "a_2", "a_3", "ab",
                                                                                          "a_2_2"};
    Arena arena = {0};
    Program *program = program_create(&arena);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) program_add_queue(program, wanted[i], &type_i64);
    for (size_t i = 0; i < COUNT_OF(given); i++) assert_string_equal(program->queues.items[i].name, given[i]);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_turns), cmocka_unit_test(test_long_chain_and_cycle),
                                       cmocka_unit_test(test_queue_names_differ)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
