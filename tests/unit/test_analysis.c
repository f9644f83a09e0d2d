// Which operators can be replicated, and which columns of an input are used.
#include "loading.h"

#include "analysis/checks.h"
#include "analysis/replication.h"

#include <string.h>

// Each case goes on from here, and writes the queue `out`.
#define OPENING "river 1; type Row = {k: text, a: i64, b: i64}; input rows: Row with (path = \"-\");"
#define STATELESS(body) "operator F(rows: Row) -> (out: Row) { " body " } (out) <- F(rows);"
#define ON_ROWS(body) STATELESS("on rows(row) { " body " }")
#define STATEFUL(body)                                                                                                 \
    "operator F(rows: Row, $m: map[text]i64) -> (out: Row, $m) { " body " } "                                          \
    "var $m: map[text]i64; (out, $m) <- F(rows, $m);"
#define AGGREGATE(clauses) "(out) <- aggregate(rows) { " clauses " let n = count(); yield {n: n}; };"
#define JOIN(clauses) "(out) <- join(rows, rows) { left window count(1); right window count(1); " clauses " };"
#define PASS "operator F(rows: Row) -> (out: Row) { on rows(row) { emit out <- row; } }"

static const struct {
    const char *program;
    ReplicationKind kind; // Of the operator that writes `out`.
    const char *obstacle;
} replications[] = {
    {"input out: Row with (path = \"in.csv\");", REPLICATION_STATELESS, NULL},
    {ON_ROWS("emit out <- row;"), REPLICATION_STATELESS, NULL},
    {STATEFUL("on rows(row) { if contains($m, row.k) { remove($m, row.k); } else { $m[row.k] = row.a; } }"),
     REPLICATION_KEYED, NULL},
    {STATEFUL("on rows(row) { let same = row; let k = same.k; $m[k] = $m[row.k] + 1; }"), REPLICATION_KEYED, NULL},
    {"operator F(rows: Row, $m: map[{k: text, a: i64}]i64, $n: map[Row]i64, $limit: i64) -> (out: Row, $m, $n) {"
     "on rows(row) { $m[{k: row.k, a: 1}] = $m[{k: row.k, a: row.a}]; $n[row] = $limit; } }"
     "var $m: map[{k: text, a: i64}]i64; var $n: map[Row]i64; var $limit: i64; (out, $m, $n) <- F(rows, $m, $n, $limit);",
     REPLICATION_KEYED, NULL},
    {AGGREGATE("window count(3) slide count(1) per_key; key row.k;"), REPLICATION_KEYED, NULL},
    {AGGREGATE("window delta(row.a, 3) per_key; key row.k;"), REPLICATION_KEYED, NULL},
    {AGGREGATE("window count(3); key row.k;"), REPLICATION_PARTIAL, NULL},
    {AGGREGATE("window punctuation per_key; key row.k;"), REPLICATION_PARTIAL, NULL},

    {AGGREGATE("window all; key row.k;"), REPLICATION_PARTIAL, NULL},
    {AGGREGATE("window probe(row.a > 0); key row.k;"), REPLICATION_KEYED, NULL},

    {AGGREGATE("window probe(row.a > 0);"), REPLICATION_NONE, "one group"},
    {AGGREGATE("window changes; key row.k;"), REPLICATION_NONE, "changes of all its groups"},
    {"(some) <- aggregate(rows) { window changes; yield {n: 1}; }; (out) <- aggregate(some) { window all; yield {n: 1}; };",
     REPLICATION_NONE, "retraction"},
    {PASS "@Frozen() (out) <- F(rows);", REPLICATION_NONE, "frozen"},
    {PASS "(x, y) <- split(rows) by block; (out) <- F(x); (z) <- F(y); (all) <- merge(out, z) by origin;",
     REPLICATION_NONE, "a replica already"},
    {PASS "queue out: Row; (both) <- merge(rows, out) by row; (out) <- F(both);", REPLICATION_NONE, "on a cycle"},
    {STATEFUL("on rows(row) { $m[row.k] = 1; }") "(other, $m) <- F(rows, $m);", REPLICATION_NONE, "shares a variable"},
    {"fn luck() -> f64 { return random(); }" ON_ROWS("let f = bind(luck);"), REPLICATION_NONE, "random numbers"},
    {AGGREGATE("window time(1000);"), REPLICATION_NONE, "reads the clock"},
    {"input out: Row with (external = \"In\", file = \"in.c\");", REPLICATION_NONE, "written in C"},
    {"queue out: Row; (out) <- external(rows) with (name = \"F\", file = \"f.c\");", REPLICATION_NONE, "written in C"},
    {"operator F(x: Row, y: Row) -> (out: Row) { on x(row) {} on y(row) {} } (out) <- F(rows, rows);", REPLICATION_NONE,
     "its inputs in turn"},
    {"operator F(rows: Row peek 2 pop 1) -> (out: Row) { on work { pop(rows); } } (out) <- F(rows);", REPLICATION_NONE,
     "span several rows"},
    {STATELESS("on rows(row) {} on end { punctuate out; }"), REPLICATION_NONE, "at the start or the end"},
    {STATEFUL("on rows(row) { $m[row.k] = length($m); }"), REPLICATION_NONE, "no key divides"},
    {STATEFUL("on rows(row) { $m[row.k] = $m[\"x\"]; }"), REPLICATION_NONE, "no key divides"},
    {STATEFUL("on rows(row) { let k = row.k; if row.a > 0 { k = \"x\"; } $m[k] = 1; }"), REPLICATION_NONE,
     "no key divides"},
    {STATEFUL("on rows(row) { row.k = \"x\"; $m[row.k] = 1; }"), REPLICATION_NONE, "no key divides"},
    {STATEFUL("on rows(row) { $m[row.k] = 1; } on punctuation rows { remove($m, \"x\"); }"), REPLICATION_NONE,
     "no key divides"},
    {AGGREGATE("window count(3) slide count(1); key row.k;"), REPLICATION_NONE, "one sliding window"},
    {"(x, y) <- split(rows) by block; (p) <- partial(x); (q) <- partial(y); (parts) <- merge(p, q) by origin;"
     "(out) <- aggregate(parts) { window punctuation; let n = count(); yield {n: n}; };",
     REPLICATION_NONE, "merges partial aggregates"},
    {"(out) <- sort(rows) { window count(3); order row.a; };", REPLICATION_NONE, "orders all the rows"},
    {JOIN("yield left;"), REPLICATION_NONE, "two inputs"},
    {"(out) <- merge(rows, rows) by row;", REPLICATION_NONE, "only routes"},
};

static uint32_t writer_of_out(const Graph *graph) {
    uint32_t queue = 0;
    while (strcmp(graph->program->queues.items[queue].name, "out") != 0) queue++;
    return graph->queues[queue].writer;
}

static void test_replication(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(replications); i++) {
        Arena arena = {0};
        const char *program = replications[i].program, *obstacle = replications[i].obstacle;
        const Graph *graph = graph_create(load_sound(&arena, arena_format(&arena, OPENING "%s", program)));
        Replication found = replication_of(graph, lanes_of(graph), writer_of_out(graph));
        if (found.kind != replications[i].kind || (obstacle && !strstr(found.obstacle, obstacle)))
            fail_msg("%s: %s", program, found.obstacle ? found.obstacle : "no obstacle");
        assert_int_equal(found.router != NULL, found.kind == REPLICATION_KEYED);
        arena_free(&arena);
    }
}

#define WRITE "output out with (path = \"-\");"
#define WRITE_A                                                                                                        \
    "operator A(rows: Row) -> (only: {a: i64}) { on rows(row) { emit only <- {a: row.a}; } } "                         \
    "(only) <- A(out); output only with (path = \"-\");"

static const struct {
    const char *program, *used;
} usages[] = {
    {ON_ROWS("emit out <- row;"), ""},
    {ON_ROWS("emit out <- row;") WRITE, "kab"},
    {ON_ROWS("emit out <- row;") WRITE_A, "a"},
    {ON_ROWS("emit out <- {k: row.k, a: row.b, b: row.a};") WRITE_A, "b"},
    {ON_ROWS("emit out <- {k: row.k, a: 0, b: row.b + 1};") WRITE_A, "b"},
    {ON_ROWS("if row.k == \"\" { emit out <- row; }") WRITE_A, "ka"},
    {ON_ROWS("let copy = row;"), "kab"},
    {STATEFUL("on rows(row) { $m[row.k] = 1; }"), "k"},
    {"operator F(rows: Row peek 1 pop 1) -> (out: Row) { on work { pop(rows); } } (out) <- F(rows);", "kab"},
    {AGGREGATE("window count(2);") WRITE, ""},
    {AGGREGATE("window count(2) slide delta(row.b, 1); key row.k;"), "kb"},
    {AGGREGATE("window count(2); let total = sum(row.a);"), "a"},
    {"(out) <- sort(rows) { window count(3); order row.b; };" WRITE_A, "ab"},
    {"(out) <- window(rows) delta(row.b, 1);" WRITE_A, "ab"},
    {JOIN("yield {k: left.k, a: right.b, b: left.a};") WRITE_A, "b"},
    {JOIN("where left.k < right.k; yield zero(Row); right unmatched right;") WRITE_A, "ka"},
    {"operator Turn(rows: Row) -> (back: Row) { on rows(row) { emit back <- {k: row.k, a: row.b, b: 0}; } }"
     "queue back: Row; (out) <- merge(rows, back) by row; (back) <- Turn(out);" WRITE_A,
     "ab"},
};

static void test_used_columns(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(usages); i++) {
        Arena arena = {0};
        Program *program = load_sound(&arena, arena_format(&arena, OPENING "%s", usages[i].program));
        mark_used_columns(program);
        const EndpointSettings *input = &program->inputs.items[0].settings;
        const char *used = "";
        for (uint32_t field = 0; field < input->row->count; field++)
            if (input->used[field]) used = arena_format(&arena, "%s%s", used, input->row->fields[field].name);
        if (strcmp(used, usages[i].used) != 0) fail_msg("%s uses \"%s\"", usages[i].program, used);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_replication), cmocka_unit_test(test_used_columns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
