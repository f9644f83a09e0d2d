// What each format makes of particular bytes.
#include "reading.h"

typedef struct Example {
    const char *input;
    const char *expected; // All the rows; or, without a line feed at its end, a part of what is said.
} Example;

static void check(Arena *arena, EndpointSettings settings, const Example *examples, size_t count) {
    for (const Example *example = examples; example < examples + count; example++) {
        const char *found = describe_file(arena, settings, text_of(example->input), (FeedRequest){.bytes = 4096});
        size_t length = strlen(example->expected);
        if (length == 0 || example->expected[length - 1] == '\n')
            assert_string_equal(found, example->expected);
        else
            assert_contains(found, example->expected);
        assert_string_equal(describe_trickle(arena, settings, text_of(example->input)), found);
    }
}

#define CHECK(settings, ...) check(&arena, settings, (Example[]){__VA_ARGS__}, COUNT_OF(((Example[]){__VA_ARGS__})))

static void separators_and_headers(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    EndpointSettings settings = {.row = RECORD(&types, FIELD("name", &type_text), FIELD("price", &type_f64))};
    const char *row = "{name:\"a\",price:1.5}\n";
    CHECK(settings, {"a,1.5", row}, {"sep=;\r\nprice;name\n1,5;a", row},
          {"a,1\nb;2\n", "found one, with no \",\" in it"}, {"a;1,5\n", row}, {"a;1.5\n", row}, {"a\t1.5\r\n", row},
          {"a|1.5\r", row}, {"\xEF\xBB\xBF\r\n\"Price\";x; NAME \r\n\r\n1,5;;a\r\n\n", row},
          {"{\"price\":1.5,\"name\":\"a\"}", row}, {"", ""}, {"\n\r\n", ""}, {"name,price", ""},
          {"name,1.5\n", "{name:\"name\",price:1.5}\n"}, {"a;b,1.5\n", "{name:\"a;b\",price:1.5}\n"},
          {"\nname,prise\na,1\n", "failed: 2: error: the header has no column \"price\", though it has \"prise\""},
          {"name,cost\na,1\n", "the header has no column \"price\"\n    hint"},
          {"name,price,price\n", "two columns named \"price\""}, {"name,price\ra,1\r", "{name:\"a\",price:1.0}\n"},
          {"a,1,2\n", "bad: expected 2 columns, and found 3\n"}, {"a,\n", "bad: column \"price\""},
          {"a;1\nb;1.234,5\n", "price:1234.5"}, {"\"a\"b,1\n", "text follows its closing quote"},
          {"a,1\n\"b,2\nc,3\n", "never closed"}, {"\x1F\x8B\x08", "gzip"}, {"\x28\xB5\x2F\xFD", "zstd"},
          {"\xFF\xFE"
           "a",
           "UTF-16"});
    settings.header = HEADER_ABSENT;
    CHECK(settings, {"name,price\n", "bad: column \"price\""});
    settings.header = HEADER_PRESENT;
    CHECK(settings, {"a,1.5\n", "the header has no column \"name\""}, {"", ""});
    settings.columns = (uint32_t[]){2, 0};
    CHECK(settings, {"x,y,z\n1.5,,a\n", row}, {"x,y\n", "the program reads column 3"});
    settings.header = HEADER_AUTOMATIC;
    CHECK(settings, {"1.5,,a,more\n", row}, {"price,x,name\n1.5,,a\n", row}, {"1.5,a\n", "at least 3 columns"});
    arena_free(&arena);
}

static void text_that_resembles_a_header(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    EndpointSettings names = {.row = RECORD(&types, FIELD("first", &type_text), FIELD("größe", &type_text))};
    CHECK(names, {"first,second\n", "{first:\"first\",größe:\"second\"}\n"}, {"GRÖßE,First\n", ""},
          {"frist,größe\n", "though it has \"frist\""});
    EndpointSettings word = {.row = RECORD(&types, FIELD("word", &type_text))};
    CHECK(word, {"\"a\",b\r\n\n", "{word:\"\\\"a\\\",b\"}\n{word:\"\"}\n"}, {"id,word\n1,a\n", "{word:\"a\"}\n"});
    word.format = FORMAT_CSV;
    CHECK(word, {"\nworld\n\n", "{word:\"\"}\n{word:\"world\"}\n{word:\"\"}\n"}, {"a,b\n", "expected 1 column,"});
    arena_free(&arena);
}

static void optional_unused_and_paced_columns(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    EndpointSettings settings = {.row = RECORD(&types, FIELD("t", type_optional(&types, &type_text)),
                                               FIELD("n", type_optional(&types, &type_i8)))};
    CHECK(settings, {",\n\"\",\"\"\n\"5\"\" \",010\n", "{t:null,n:null}\n{t:\"\",n:null}\n{t:\"5\\\" \",n:10}\n"},
          {"a,128\n", "bad: column \"n\""});
    settings.used = (bool[]){true, false};
    CHECK(settings, {"a,128\n", "{t:\"a\",n:null}\n"}, {"{\"t\":\"a\",\"n\":[]}\n", "{t:\"a\",n:null}\n"});
    settings.paced = true;
    CHECK(settings, {"delay,n,t\n0.001,1,a\n\n0,2,b\n", "{t:\"a\",n:null}\n{t:\"b\",n:null}\n"},
          {"-1,a,1\n", "must begin with its delay"}, {"0,a\n", "expected 3 columns (the first is a delay)"});
    arena_free(&arena);
}

static void json_syntax(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    EndpointSettings settings = {.format = FORMAT_JSON_LINES, .row = RECORD(&types, FIELD("n", &type_i64))};
    CHECK(settings,
          {" \t\r\n { \"x\" : [ {}, [], null, true, -0.5E+3, \"\\ud800\" ], \"\\u006e\" : 1 } \r\n", "{n:1}\n"},
          {"{\"n\":9007199254740993,\"N\":2}", "{n:9007199254740993}\n"}, {"{\"n\":\"12\"}", "{n:12}\n"},
          {"{\"n\":1.5}", "bad: column \"n\""}, {"{\"n\":null}", "expected a number, and found null"},
          {"{\"n\":{\"x\":2}}", "expected a number, and found {\"x\":2}"}, {"{}", "no such key"},
          {"{\"n\":1,\"n\":1}", "twice"}, {"[1]", "expected a JSON object"});
    static const char *const broken[] = {"01",     "1.",      "+1",        ".5",           "1e",    "-",   "nul",
                                         "NaN",    "[1,]",    "[1",        "{\"a\"}",      "{a:1}", "'a'", "\"a",
                                         "\"\t\"", "\"\\x\"", "\"\\u12\"", "\"\xC0\xAF\"", "1,",    "1}",  ""};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        CHECK(settings, {arena_format(&arena, "{\"n\":1,\"x\":%s}", broken[i]), "bad: invalid JSON"});
    const char *deep = memset(arena_zeroed(&arena, 2001), '[', 2000);
    CHECK(settings, {arena_format(&arena, "{\"x\":%s", deep), "levels of nesting"});
    arena_free(&arena);
}

static void json_values(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *inner = RECORD(&types, FIELD("t", &type_text));
    EndpointSettings settings = {
        .row = RECORD(&types, FIELD("l", type_list(&types, inner)),
                      FIELD("a", type_optional(&types, type_array(&types, &type_bool, 2))),
                      FIELD("m", type_optional(&types, type_map(&types, &type_i64, type_list(&types, &type_u8)))))};
    CHECK(settings,
          {"{\"l\":[{\"t\":\"\\ud83d\\ude00\\/\\u00e9\"},{\"t\":12}],\"a\":null}",
           "{l:[{t:\"😀/é\"},{t:\"12\"}],a:null,m:null}\n"},
          {"{\"m\":{\"2\":[1,2,3,4,5],\"1\":[]},\"a\":[true,false],\"l\":[]}",
           "{l:[],a:[true,false],m:{2:[1,2,3,4,5],1:[]}}\n"},
          {"{\"l\":[{}]}", "column \"l.t\": the object has no such key"},
          {"{\"l\":[{\"t\":\"\\ud83d\"}]}", "surrogate"},
          {"{\"l\":[],\"a\":[true,true,true]}", "expected 2 items, and found 3"},
          {"l,a,m\n[{}],,\n", "column \"l\": the object has no such key"});
    arena_free(&arena);
}

static void raw_rows(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    EndpointSettings settings = {.format = FORMAT_RAW,
                                 .row = RECORD(&types, FIELD("b", &type_bool), FIELD("n", &type_i16))};
    CHECK(settings, {"\x01\x0A\x01\x01\xFE\xFF", "{b:true,n:266}\n{b:true,n:-2}\n"}, {"\x02\x01\x01", "not a boolean"},
          {"\x01\x01\x01\x01\x01", "{b:true,n:257}\nbad: the input ends after 2 of a row's 3 bytes\n"});
    assert_contains(format_obstacle(&arena, FORMAT_RAW, RECORD(&types, FIELD("t", &type_text))), "\"t\"");
    assert_non_null(format_obstacle(&arena, FORMAT_LINES, settings.row));
    const Type *closures = type_list(&types, type_closure(&types, NULL, 0, &type_i64));
    assert_contains(format_obstacle(&arena, FORMAT_JSON_LINES, RECORD(&types, FIELD("f", closures))), "closure");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separators_and_headers),
        cmocka_unit_test(text_that_resembles_a_header),
        cmocka_unit_test(optional_unused_and_paced_columns),
        cmocka_unit_test(json_syntax),
        cmocka_unit_test(json_values),
        cmocka_unit_test(raw_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
