// Rows must come out the same however the input is cut, by blocks or by a pipe.
#include "reading.h"

#include "io/framing.h"
#include "runtime/line_count.h"

static Text random_text(Arena *arena, uint64_t *seed, const char *alphabet, uint32_t length_max) {
    size_t length = random_below(seed, length_max);
    char *bytes = arena_zeroed(arena, length + TEXT_PADDING);
    for (size_t i = 0; i < length; i++) bytes[i] = alphabet[random_below(seed, (uint32_t)strlen(alphabet))];
    return (Text){bytes, length};
}

// CSV's rule, a byte at a time.
static Scan scan_plainly(Text text) {
    enum { FIELD_START, PLAIN, QUOTED, CLOSED } state = FIELD_START;
    Scan scan = {0};
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        if (state == QUOTED) {
            if (byte == '"') state = CLOSED;
        } else if (byte == '"') {
            state = state == PLAIN ? PLAIN : QUOTED;
        } else {
            state = byte == ',' || byte == '\n' ? FIELD_START : PLAIN;
            if (byte != '\n') continue;
            scan.rows += i > scan.whole && !(i == scan.whole + 1 && text.bytes[i - 1] == '\r');
            scan.whole = i + 1;
        }
    }
    return scan;
}

static const char *const alphabets[] = {"a,\"\n\r", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,,,,\n\n\"", "\"\"\"\",\n"};

static void scans_follow_the_plain_rule(void **state) {
    (void)state;
    const Framing framing = {.separators = ",", .blanks = BLANKS_ARE_SKIPPED};
    Arena arena = {0};
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        // Of a long stretch, scan_all may look at the end alone.
        Text text = random_text(&arena, &seed, alphabets[round % COUNT_OF(alphabets)], round % 10 ? 400 : 30000);
        Scan fast = {0}, counting = {0};
        for (size_t end = 0; end < text.length;) {
            end += 1 + random_below(&seed, (uint32_t)(text.length - end));
            scan_all(&framing, &fast, text.bytes, end);
            scan_rows(&framing, &counting, text.bytes, end, SIZE_MAX);
            Scan expected = scan_plainly((Text){text.bytes, end});
            assert_int_equal(fast.whole, expected.whole);
            assert_int_equal(counting.whole, expected.whole);
            assert_int_equal(counting.rows, expected.rows);
        }
    }
    arena_free(&arena);
}

static void lines_are_counted(void **state) {
    (void)state;
    Arena arena = {0};
    for (uint64_t round = 0, seed = 2; round < 60; round++) {
        Text text = random_text(&arena, &seed, round % 2 ? "\n" : "ab\n\x8A", 20000);
        size_t expected = 0;
        for (size_t i = 0; i < text.length; i++) expected += text.bytes[i] == '\n';
        assert_int_equal(line_count(text), expected);
    }
    arena_free(&arena);
}

static void check_every_cut(Arena *arena, EndpointSettings settings, Text text) {
    const char *expected = describe_file(arena, settings, text, (FeedRequest){.bytes = 1 << 16});
    for (size_t bytes = 1; bytes <= text.length; bytes++)
        assert_string_equal(describe_file(arena, settings, text, (FeedRequest){.bytes = bytes, .rows = bytes % 4}),
                            expected);
    assert_string_equal(describe_trickle(arena, settings, text), expected);
}

static void any_bytes_read_the_same_under_every_block_size(void **state) {
    (void)state;
    static const char *const soups[] = {"ab,\"\n\r", "aaab1;,\t|\"\n\n ", "{}[]\"a:1, \n\\"};
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *one = RECORD(&types, FIELD("a", &type_text));
    const Type *two = RECORD(&types, FIELD("a", &type_text), FIELD("b", type_optional(&types, &type_text)));
    const EndpointSettings inputs[] = {
        {.row = two},
        {.row = one},
        {.row = one, .format = FORMAT_CSV},
        {.row = two, .format = FORMAT_TSV},
        {.row = two, .format = FORMAT_JSON_LINES},
        {.row = one, .format = FORMAT_LINES},
        {.row = RECORD(&types, FIELD("a", &type_u8), FIELD("b", &type_i16)), .format = FORMAT_RAW},
    };
    for (uint64_t round = 0, seed = 3; round < 420; round++)
        check_every_cut(&arena, inputs[round % COUNT_OF(inputs)],
                        random_text(&arena, &seed, soups[round % COUNT_OF(soups)], 90));
    arena_free(&arena);
}

static void written_rows_read_back(void **state) {
    (void)state;
    typedef struct Row {
        Text plain, optional;
        bool present;
    } Row;
    static const Format formats[] = {FORMAT_CSV, FORMAT_TSV, FORMAT_JSON_LINES};
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *type = RECORD(&types, FIELD("a", &type_text), FIELD("b", type_optional(&types, &type_text)));
    for (uint64_t round = 0, seed = 4; round < COUNT_OF(formats); round++) {
        EndpointSettings settings = {
            .path = "/dev/null", .format = formats[round], .header = HEADER_PRESENT, .row = type};
        Error error;
        Sink *sink = sink_open(&settings, &error);
        Buffer written = {0}, expected = {0};
        buffer_append(&written, sink->header);
        for (int i = 0; i < 5000; i++) {
            Row row = {random_text(&arena, &seed, "ab ,;\t\"\\\r\n", 30), random_text(&arena, &seed, "a\"\n", 3),
                       i % 3};
            sink->encode(sink, &(Context){0}, &row, ITEM_ROW, &written);
            value_print(type, &row, &expected);
            buffer_append_byte(&expected, '\n');
        }
        static const FeedRequest requests[] = {{.bytes = 7}, {.bytes = 20000}, {.bytes = 20000, .rows = 100}};
        for (size_t i = 0; i < COUNT_OF(requests); i++)
            assert_string_equal(describe_file(&arena, settings, buffer_text(&written), requests[i]),
                                buffer_string(&expected));
        assert_true(sink->close(sink, &error));
        buffer_free(&written);
        buffer_free(&expected);
    }
    arena_free(&arena);
}

// Scanning or moving the row again at each step would take hours.
static void a_long_row_is_read_in_small_steps(void **state) {
    (void)state;
    enum { LENGTH = 4 << 20 };
    Arena arena = {0};
    Types types = {.arena = &arena};
    const char *middle = memset(arena_zeroed(&arena, LENGTH + 1), '\n', LENGTH);
    EndpointSettings settings = {.row = RECORD(&types, FIELD("a", &type_text), FIELD("n", &type_i64)),
                                 .used = (bool[]){false, true}};
    Text text = text_of(arena_format(&arena, "\"%s\",1\nb,2", middle));
    assert_string_equal(describe_file(&arena, settings, text, (FeedRequest){.bytes = 7}),
                        "{a:\"\",n:1}\n{a:\"\",n:2}\n");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_follow_the_plain_rule),
        cmocka_unit_test(lines_are_counted),
        cmocka_unit_test(any_bytes_read_the_same_under_every_block_size),
        cmocka_unit_test(written_rows_read_back),
        cmocka_unit_test(a_long_row_is_read_in_small_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
