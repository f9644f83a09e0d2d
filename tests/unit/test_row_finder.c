// The quick ways of finding fields and rows agree with the plain ones.
#include "reading.h"

#include "runtime/row_finder.h"

enum { SAMPLE_BYTES = 400 };

static Scan scan_plainly(const char *bytes, uint32_t start, uint32_t end, char separator, char quote,
                         uint32_t *positions) {
    Scan scan = {0};
    for (uint32_t i = start; i < end; i++) {
        if (bytes[i] == separator || bytes[i] == quote || bytes[i] == '\n') positions[scan.count++] = i;
        scan.line_feeds += bytes[i] == '\n';
        scan.special |= bytes[i] == '\r' || (bytes[i] == quote && quote != '\n');
    }
    return scan;
}

static void test_scanners(void **state) {
    (void)state;
    static const char marks[] = ",\n\t\xAC\x8A\0\"\r";
    Scanner scanners[SCANNERS_MAX];
    uint32_t count = scanners_available(scanners), expected[SAMPLE_BYTES], found[SAMPLE_BYTES + SCAN_SLACK];
    assert_true(count > 0);
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char bytes[SAMPLE_BYTES + TEXT_PADDING], separator = marks[round % 3], quote = round % 2 ? '"' : '\n';
        uint32_t rarity = 1U << random_below(&seed, 7), kinds = 1 + random_below(&seed, sizeof marks - 1);
        memset(bytes, 'x', sizeof bytes);
        for (size_t i = 0; i < sizeof bytes; i++)
            if (random_below(&seed, rarity) == 0) bytes[i] = marks[random_below(&seed, kinds)];
        uint32_t end = random_below(&seed, SAMPLE_BYTES + 1), start = random_below(&seed, end + 1);
        Scan wanted = scan_plainly(bytes, start, end, separator, quote, expected);
        for (uint32_t i = 0; i < count; i++) {
            Scan scan = scanners[i](bytes, start, end, separator, quote, found);
            assert_int_equal(scan.count, wanted.count);
            assert_int_equal(scan.line_feeds, wanted.line_feeds);
            assert_int_equal(scan.special, wanted.special);
            assert_memory_equal(found, expected, scan.count * sizeof *found);
        }
    }
}

// After a header, rows of which one cell in `rarity` is odd. A few are longer than the finder's window.
static void write_messy_rows(uint64_t *seed, uint32_t columns, uint32_t rarity, Buffer *out) {
    static const char *const odd[] = {"",        "\"\"",     "\"a,b\"", "\"a\nb\"", "\"a\"\"b\"", "5\" nail", "\r", ",",
                                      "\"a\r\"", "\"a\"b\"", "a\r",     "\n",       "\r\n",       "\"a\"\r",  " "};
    buffer_append(out, text_of(columns == 1 ? "a\n" : "c,a,b\n"));
    for (uint32_t cell = 1; cell <= 3000 * columns; cell++) {
        if (random_below(seed, rarity) == 0) {
            buffer_append(out, text_of(odd[random_below(seed, COUNT_OF(odd))]));
        } else {
            buffer_format(out, "%0*u", random_below(seed, 2000) ? 1 : 20000, cell);
        }
        buffer_append_byte(out, cell % columns ? ',' : '\n');
    }
}

// Each plain row must be the next that `decode` gives, and hold the same texts. Returns how many were plain.
static uint32_t compare_chunk(RowFinder *finder, const Source *source, const Chunk *chunk) {
    Arena arena = {0};
    Context context = {.arena = &arena};
    Text fields[3];
    size_t offset = 0;
    uint32_t plain = 0;
    for (row_finder_start(finder, source, chunk); offset < chunk->bytes.length; finder->offset = offset) {
        PlainRows rows = row_finder_next(finder);
        for (size_t i = 0; i < rows.count; i++, plain++) {
            const uint32_t *bounds = rows.bounds + i * rows.stride;
            assert_int_equal(row_finder_offset_of(finder, bounds), offset);
            assert_int_equal(source->decode(source, &context, chunk, &offset, fields), DECODED_ROW);
            for (uint32_t field = 0; field < source->settings->row->count; field++)
                assert_true(text_equal(plain_field(rows.bytes, bounds, rows.slots[field]), fields[field]));
        }
        assert_int_equal(finder->offset, offset);
        if (rows.count == 0 && source->decode(source, &context, chunk, &offset, fields) == DECODED_END) break;
    }
    arena_free(&arena);
    return plain;
}

static uint32_t compare_file(EndpointSettings settings, Text contents, size_t block_bytes) {
    Scratch file = scratch_file(contents);
    settings.path = file.path;
    Source *source = open_or_fail(&settings);
    Feed *feed = feed_create(&source, 1, NULL);
    RowFinder finder = {0};
    Block block;
    Error error;
    uint32_t plain = 0;
    block_initialize(&block, 1, 0);
    while (feed_next(feed, (FeedRequest){.bytes = block_bytes}, &block, &error) == FEED_ROWS)
        plain += compare_chunk(&finder, source, &block.chunks[0]);
    block_free(&block, 1, 0);
    row_finder_free(&finder);
    feed_free(feed);
    source_close(source);
    close(file.descriptor);
    return plain;
}

static void test_plain_rows_are_those_that_decode_gives(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *one = RECORD(&types, FIELD("a", &type_text));
    const EndpointSettings inputs[] = {
        {.name = "in", .format = FORMAT_LINES, .row = one},
        {.name = "in", .format = FORMAT_CSV, .row = one},
        {.name = "in",
         .format = FORMAT_CSV,
         .row = RECORD(&types, FIELD("a", &type_text), FIELD("b", &type_text), FIELD("c", &type_text))},
    };
    uint64_t seed = 2;
    for (size_t round = 0; round < 60; round++) {
        const EndpointSettings *settings = &inputs[round % COUNT_OF(inputs)];
        Buffer text = {0};
        write_messy_rows(&seed, settings->row->count, 3U << round % 5 * 3, &text);
        assert_true(compare_file(*settings, buffer_text(&text), round % 2 ? 1 << 20 : 300) > 1000);
        buffer_free(&text);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_scanners),
                                       cmocka_unit_test(test_plain_rows_are_those_that_decode_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
