// The shape of the River that SPADE lowers to, which the optimiser relies on, and that no input breaks the front-end.
#include "unit.h"

#include "frontend/spade/spade.h"
#include "il/river.h"

#include <string.h>

static const char program_text[] =
    "#Hirundo-meta:Plan: old\n"
    "[Application] Shapes\n"
    "[Nodepools] nodepool pool[2] := ()\n"
    "[Program]\n"
    "#define N ( 1 + 1 )\n"
    "stream Ticks(k:String, x:Double, v:LongList) := Source()[\"stcp://:9/\", csvFormat, initDelay = 2]{ 3, 1-2 }\n"
    "stream More(schemaFor(Ticks)) := Source()[\"file:///%1\", jsonFormat]{}\n"
    "stream Dear(k:String, y:Float) := Functor(Ticks, More)[ x > N ]{ y := x * 2 } -> node(pool, 1), partition[\"p\"]\n"
    "#Hirundo-meta:Froze:Start\n"
    "stream Sums(k:String, y:Double) := Aggregate(Dear < count(4) , attrib( y , 1 ) , perGroup > )[ k ]\n"
    "    { y := Sum( y ) / Cnt() + Sum( y ) }\n"
    "#Hirundo-meta:Froze:End\n"
    "stream Kept(k:String, n:Long) := Functor(Ticks) < LongList $seen := [ 1 ] ; >\n"
    "    < for ( i in v .* 2 ) if ( ! has( $seen , i ) ) appendM( $seen , i ) ; else break ; >\n"
    "    [ k != ^1.k ]{ n := explode( v [ 1 : ] ) + seqNum() + max( $seen ) , k := trim( k , k ) + \"!\" }\n"
    "for_begin @i 1 to N\n stream Part@i(n:Long)\n for_end := Split(Kept)[ n ]{}\n"
    "stream Both(n:Long) := Barrier(Part1 ; Part2)[]{ select( $1.n < 0 , 1 , $2.n ) }\n"
    "stream Late(n:Long) := Delay(Both)[ 0.5 ]{}\n"
    "stream Ordered(n:Long) := Sort(Late < punct() > )[ Desc( n ) ]{}\n"
    "stream Met(k:String) := Join(Sums < time( 1 ) > ; Kept < count( 0 ) > )[ { k } = { k } , y > n , leftOuter ]{}\n"
    "Nil := Sink(Sums)[\"cudp://localhost:9/\"]{}\n";

static int set_up(void **state) {
    *state = test_calloc(1, sizeof(Arena));
    return 0;
}

static int tear_down(void **state) {
    arena_free(*state);
    test_free(*state);
    return 0;
}

static StringList one_parameter(Arena *arena) {
    StringList parameters = {0};
    VECTOR_PUSH(arena, &parameters, "a \"b\".jsonl");
    return parameters;
}

// NULL if the front-end reports a fault. Whatever it accepts, the verifier must accept too.
static const Program *lower(Arena *arena, Text text, StringList parameters) {
    const SourceFile *file = arena_copy(arena, &(SourceFile){"p.dps", arena_text(arena, text)}, sizeof(SourceFile));
    Diagnostics diagnostics = {.arena = arena};
    const Program *program = spade_lower(arena, file, parameters, &diagnostics);
    FOR_EACH(diagnostic, diagnostics.all) {
        assert_ptr_equal(diagnostic->span.file, file);
        assert_true(diagnostic->span.offset + diagnostic->span.length <= text.length);
    }
    if (diagnostics.error_count) return NULL;
    if (!river_verify(program, &diagnostics))
        fail_msg("%s in:\n%.*s", diagnostics.all.items[diagnostics.all.count - 1].message, TEXT_ARGUMENTS(text));
    return program;
}

static const Program *lower_shapes(Arena *arena) {
    const Program *program = lower(arena, text_of(program_text), one_parameter(arena));
    assert_non_null(program);
    return program;
}

static const char *annotated(Arena *arena, AnnotationList annotations, const char *name) {
    const Annotation *annotation = annotation_find(annotations, name);
    return annotation ? annotation_text(arena, annotation, 0) : "absent";
}

static void test_one_operator_for_each_in_order(void **state) {
    static const OperatorKind kinds[] = {OPERATOR_SOURCE,    OPERATOR_SOURCE, OPERATOR_MERGE, OPERATOR_CODE,
                                         OPERATOR_AGGREGATE, OPERATOR_CODE,   OPERATOR_CODE,  OPERATOR_CODE,
                                         OPERATOR_CODE,      OPERATOR_SORT,   OPERATOR_JOIN,  OPERATOR_SINK};
    const Program *program = lower_shapes(*state);
    assert_int_equal(program->operators.count, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const Operator *node = &program->operators.items[i];
        assert_int_equal(node->kind, kinds[i]);
        assert_int_equal(annotation_find(node->annotations, "Frozen") != NULL, node->kind == OPERATOR_AGGREGATE);
    }
    assert_string_equal(annotated(*state, program->operators.items[3].annotations, "Group"), "pool[1]");
    assert_string_equal(annotated(*state, program->operators.items[3].annotations, "Fuse"), "p");
    assert_int_equal(program->operators.items[4].aggregate->folds.count, 3);
}

static void test_endpoints(void **state) {
    const Program *program = lower_shapes(*state);
    const EndpointSettings *ticks = &program->inputs.items[0].settings, *more = &program->inputs.items[1].settings;
    assert_string_equal(ticks->name, "Ticks");
    assert_string_equal(ticks->path, "tcp-listen://:9");
    assert_true(ticks->paced && ticks->initial_delay == 2);
    assert_memory_equal(ticks->columns, ((uint32_t[]){2, 0, 1}), 3 * sizeof(uint32_t));
    assert_string_equal(more->path, "a \"b\".jsonl");
    assert_false(more->paced);
    assert_string_equal(program->outputs.items[0].settings.name, "Sums");
    assert_string_equal(program->outputs.items[0].settings.path, "udp://localhost:9");
}

static void test_plain_functor_is_a_filter_and_an_emit(void **state) {
    const Definition *functor = lower_shapes(*state)->operators.items[3].definition;
    assert_int_equal(functor->variables.count, 0);
    assert_true(!functor->on_start && !functor->on_clock && !functor->on_work && !functor->on_end);
    StatementList body = functor->inputs.items[0].on_row->body;
    assert_true(body.count == 1 && body.items[0]->kind == STATEMENT_IF && body.items[0]->body.count == 1);
    const Expression *tuple = body.items[0]->body.items[0]->value;
    assert_int_equal(tuple->kind, EXPRESSION_COMPOSE);
    assert_int_equal(tuple->operands.items[0]->kind, EXPRESSION_FIELD);
    assert_int_equal(tuple->operands.items[0]->operands.items[0]->kind, EXPRESSION_LOCAL);
}

static void test_printing_with_a_plan_keeps_the_graph(void **state) {
    static const char *const plans[] = {"{\"batch\": 7}", "\"two\nlines\" \\"};
    Arena *arena = *state;
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        Buffer source = {0}, before = {0}, after = {0};
        spade_print_with_plan(arena, &(SourceFile){"p.dps", text_of(program_text)}, one_parameter(arena), plans[i],
                              &source);
        const Program *again = lower(arena, buffer_text(&source), (StringList){0});
        assert_non_null(again);
        assert_string_equal(annotated(arena, again->annotations, "Plan"), plans[i]);
        river_print(lower_shapes(arena), &before);
        river_print(again, &after);
        assert_string_equal(strstr(buffer_string(&before), "river 1;"), strstr(buffer_string(&after), "river 1;"));
        buffer_free(&source);
        buffer_free(&before);
        buffer_free(&after);
    }
}

static void test_printed_program_finds_its_udop_from_elsewhere(void **state) {
    const SourceFile file = {"/dev/p.dps",
                             text_of("[Application] A [Program] stream S(n:Long) := Udop()[\"U\", file=\"null\"]{}")};
    Buffer source = {0};
    spade_print_with_plan(*state, &file, (StringList){0}, "plan", &source);
    const Program *again = lower(*state, buffer_text(&source), (StringList){0});
    buffer_free(&source);
    assert_non_null(again);
    assert_string_equal(again->inputs.items[0].external->file, "/dev/null");
}

// The run of bytes between blanks that holds a random one.
static Text random_word(uint64_t *seed, Text text) {
    size_t start = random_below(seed, (uint32_t)text.length), end = start;
    while (start > 0 && !strchr(" \n", text.bytes[start - 1])) start--;
    while (end < text.length && !strchr(" \n", text.bytes[end])) end++;
    return (Text){text.bytes + start, end - start};
}

static void test_mutants_are_refused_or_verify(void **state) {
    enum { ROUNDS = 4000 };
    Arena *arena = *state;
    uint64_t seed = 1;
    uint32_t accepted = 0;
    Text text = text_of(program_text);
    for (int round = 0; round < ROUNDS; round++) {
        Text old = random_word(&seed, text), other = random_word(&seed, text);
        if (round % 4 == 0) other.length = random_below(&seed, (uint32_t)other.length + 1);
        const char *mutant = arena_format(arena, "%.*s%.*s%s", (int)(old.bytes - text.bytes), text.bytes,
                                          TEXT_ARGUMENTS(other), old.bytes + old.length);
        accepted += lower(arena, text_of(mutant), one_parameter(arena)) != NULL;
        arena_reset(arena);
    }
    assert_in_range(accepted, ROUNDS / 100, ROUNDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_one_operator_for_each_in_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_endpoints, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_plain_functor_is_a_filter_and_an_emit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_printing_with_a_plan_keeps_the_graph, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_printed_program_finds_its_udop_from_elsewhere, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_mutants_are_refused_or_verify, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
