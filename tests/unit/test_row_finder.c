// The quick ways of finding fields and rows agree with the plain ones.
#include "reading.h"

#include "runtime/row_finder.h"

enum { SAMPLE_BYTES = 400 };

static Marks scan_plainly(const char *bytes, uint32_t start, uint32_t end, char separator, char quote,
                          uint32_t *positions) {
    Marks scan = {0};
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
        Marks wanted = scan_plainly(bytes, start, end, separator, quote, expected);
        for (uint32_t i = 0; i < count; i++) {
            Marks scan = scanners[i].marks(bytes, start, end, separator, quote, found);
            assert_int_equal(scan.count, wanted.count);
            assert_int_equal(scan.line_feeds, wanted.line_feeds);
            assert_int_equal(scan.special, wanted.special);
            assert_memory_equal(found, expected, scan.count * sizeof *found);
        }
    }
}

static Borders find_borders_plainly(Text text, uint32_t *positions, uint32_t *doubled) {
    enum { START, BARE, INSIDE, CLOSED, RETURNED } place = START;
    Borders found = {.proper = true};
    for (uint32_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        found.line_feeds += byte == '\n';
        found.quoted |= byte == '"';
        found.proper &= place != RETURNED || byte == '\n';
        if (place == INSIDE) {
            place = byte == '"' ? CLOSED : INSIDE;
        } else if (byte == '"') {
            found.proper &= place != BARE;
            if (place == CLOSED) doubled[found.doubles++] = found.count;
            place = INSIDE;
        } else if (byte == ',' || byte == '\n') {
            positions[found.count++] = i;
            found.row_ends += byte == '\n';
            place = START;
        } else {
            found.proper &= place != CLOSED || byte == '\r';
            place = place == CLOSED ? RETURNED : BARE;
        }
    }
    return found;
}

static const char *const proper_cells[] = {"",           "abc",     "\"\"",     "\"a,b\"",      "\"a\nb\"",
                                           "\"a\"\"b\"", "\"a\r\"", "\"\"\"\"", "\"\"\",\"\"\""};

static void test_borders(void **state) {
    (void)state;
    static const char *const ends[] = {",", ",", "\n", "\r\n"};
    Scanner scanners[SCANNERS_MAX];
    uint32_t count = scanners_available(scanners), proper = 0, expected[2][SAMPLE_BYTES],
             found[2][SAMPLE_BYTES + SCAN_SLACK];
    uint64_t seed = 4;
    for (int round = 0; round < 3000; round++) {
        Buffer text = {0};
        while (text.length < SAMPLE_BYTES + TEXT_PADDING)
            buffer_format(&text, "%s%s", proper_cells[random_below(&seed, COUNT_OF(proper_cells))],
                          ends[random_below(&seed, COUNT_OF(ends))]);
        uint32_t end = random_below(&seed, SAMPLE_BYTES + 1);
        if (round % 2) text.bytes[random_below(&seed, end + 1)] = "\"\r\n,x"[random_below(&seed, 5)];
        Borders wanted = find_borders_plainly((Text){text.bytes, end}, expected[0], expected[1]);
        proper += wanted.proper;
        for (uint32_t i = 0; i < count; i++) {
            Borders scan = scanners[i].borders(text.bytes, 0, end, ',', found[0], found[1]);
            assert_int_equal(scan.proper, wanted.proper);
            if (!scan.proper) continue;
            assert_int_equal(scan.count, wanted.count);
            assert_int_equal(scan.row_ends, wanted.row_ends);
            assert_int_equal(scan.line_feeds, wanted.line_feeds);
            assert_int_equal(scan.doubles, wanted.doubles);
            assert_int_equal(scan.quoted, wanted.quoted);
            assert_memory_equal(found[0], expected[0], scan.count * sizeof **found);
            assert_memory_equal(found[1], expected[1], scan.doubles * sizeof **found);
        }
        buffer_free(&text);
    }
    assert_in_range(proper, 1500, 2800);
}

// After a header, rows of which one cell in `rarity` is odd, and with `quoted` many in quotes. A few are longer than
// the finder's window.
static void write_messy_rows(uint64_t *seed, uint32_t columns, uint32_t rarity, bool quoted, const char *line_end,
                             Buffer *out) {
    static const char *const odd[] = {"",     "\"\"",    "\"a,b\"", "\"a\nb\"", "\"a\"\"b\"", "5\" nail",
                                      "\r",   ",",       "\"a\r\"", "\"a\"b\"", "a\r",        "\n",
                                      "\r\n", "\"a\"\r", " ",       "\"\"\"\"", "\"a\"\"\"",  "\"\"a"};
    buffer_append(out, text_of(columns == 1 ? "a\n" : "c,a,b\n"));
    for (uint32_t cell = 1; cell <= 3000 * columns; cell++) {
        if (random_below(seed, rarity) == 0) {
            buffer_append(out, text_of(odd[random_below(seed, COUNT_OF(odd))]));
        } else if (quoted && random_below(seed, 2)) {
            buffer_append(out, text_of(proper_cells[1 + random_below(seed, COUNT_OF(proper_cells) - 1)]));
        } else {
            buffer_format(out, "%0*u", random_below(seed, 2000) ? 1 : 20000, cell);
        }
        buffer_append(out, text_of(cell % columns ? "," : line_end));
    }
}

static void write_json_value(uint64_t *seed, char key, uint32_t rarity, Buffer *out);

// Members are left out, repeated and moved, and a byte is spoilt, each once in `rarity`.
static void write_json_object(uint64_t *seed, const char *keys, uint32_t rarity, Buffer *out) {
    const char *lead = "";
    buffer_append_byte(out, '{');
    for (const char *next = keys; *next; next++) {
        const char *key = random_below(seed, rarity) ? next : keys + random_below(seed, (uint32_t)strlen(keys));
        if (random_below(seed, rarity) == 0) continue;
        buffer_format(out, "%s\"%c%s\":%s", lead, *key, *key == 'w' ? " is a key of more than thirty-two bytes" : "",
                      random_below(seed, rarity) ? "" : " ");
        write_json_value(seed, *key, rarity, out);
        lead = random_below(seed, rarity) ? "," : "\t, ";
    }
    buffer_append_byte(out, '}');
    static const char marks[] = "\"\\{}[],:0-.e \r\n\x1F\x7F\x80\xC3\xFF";
    if (random_below(seed, rarity) == 0)
        out->bytes[out->length - 1 - random_below(seed, out->length < 40 ? 2 : 40)] =
            marks[random_below(seed, sizeof marks)];
}

static void write_json_value(uint64_t *seed, char key, uint32_t rarity, Buffer *out) {
    static const char *const odd[] = {"null",
                                      "true",
                                      "false",
                                      "nul",
                                      "\"\"",
                                      "0",
                                      "-0",
                                      "01",
                                      "-",
                                      "1.",
                                      ".5",
                                      "1.5e-3",
                                      "1E",
                                      "2.0",
                                      "\"12\"",
                                      "\"1\\u0032\"",
                                      "1234567890123456789012345678901",
                                      "0.123456789012345678901234567890123",
                                      "\"a\\\"b\\\\\"",
                                      "\"\\ud83d\\ude00\"",
                                      "\"\\ud83d\"",
                                      "\"\\x\"",
                                      "\"\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\"",
                                      "\"\xED\xA0\x80\"",
                                      "\"\xE0\x80\x80\"",
                                      "\"\xF4\x90\x80\x80\"",
                                      "\"\xC0\x80\"",
                                      "[]",
                                      "{}",
                                      "[1,]",
                                      "[ 1 , null ]",
                                      "{\"a\":[{\"b\":{}}]}",
                                      "{\"a\":1,}",
                                      "[[1]",
                                      "{\"\\u0078\":1}"};
    if (random_below(seed, rarity) == 0)
        buffer_append(out, text_of(odd[random_below(seed, COUNT_OF(odd))]));
    else if (key == 'r')
        write_json_object(seed, "xut", rarity, out);
    else if (key == 'l')
        buffer_format(out, "[%u,2]", random_below(seed, 1000));
    else if (key == 't' || key == 'u')
        buffer_format(out, "\"%0*u\"", (int)random_below(seed, random_below(seed, 3000) ? 40 : 40000),
                      random_below(seed, 10));
    else
        buffer_format(out, key == 'w' ? "-%u.25" : "%u", random_below(seed, 100000));
}

typedef struct Parts {
    const Source *source;
    Context *context;
    PlainRows rows;
    const uint32_t *bounds, *slot;
} Parts;

// As generated code does, though with none of its inline readers. With no `row`, it only passes the parts.
static bool read_parts(Parts *parts, const Type *record, const bool *used, char *row) {
    bool read = true;
    for (uint32_t i = 0; i < record->count; i++) {
        if (used && !used[i]) continue;
        const Type *type = record->fields[i].type, *inner = type->kind == TYPE_OPTIONAL ? type->element : type;
        Text part = plain_field(parts->rows.bytes, parts->bounds, *parts->slot++);
        char *value =
            !row || (inner != type && plain_is_absent(parts->rows, part)) ? NULL : row + record->fields[i].offset;
        if (value && inner != type) value[inner->size] = true;
        if (inner->kind == TYPE_RECORD)
            read &= read_parts(parts, inner, NULL, value);
        else if (value && inner == &type_text && !plain_is_escaped(part))
            memcpy(value, &part, sizeof part);
        else if (value)
            read &= parts->source->convert(parts->source, parts->context, inner, part, value);
    }
    return read;
}

// Each plain row must be the next that `decode` gives, and hold the same values. Returns how many were plain.
static uint32_t compare_chunk(RowFinder *finder, const Source *source, const Chunk *chunk) {
    Arena arena = {0};
    Context context = {.arena = &arena};
    const Type *type = source->settings->row;
    void *fields = arena_zeroed(&arena, type->size);
    size_t offset = 0;
    uint32_t plain = 0;
    for (row_finder_start(finder, source, chunk); offset < chunk->bytes.length; finder->offset = offset) {
        PlainRows rows = row_finder_next(finder);
        for (size_t i = 0; i < rows.count; i++, plain++) {
            const uint32_t *bounds = rows.bounds + i * rows.stride;
            assert_int_equal(row_finder_offset_of(finder, bounds), offset);
            void *parts = arena_zeroed(&arena, type->size);
            bool read = read_parts(&(Parts){finder->source, &context, rows, bounds, rows.slots}, type,
                                   source->settings->used, parts);
            assert_int_equal(source->decode(source, &context, chunk, &offset, fields),
                             read ? DECODED_ROW : DECODED_BAD);
            assert_true(!read || value_compare(type, parts, fields) == 0);
        }
        assert_int_equal(finder->offset, offset);
        if (rows.count == 0 && source->decode(source, &context, chunk, &offset, fields) == DECODED_END) break;
    }
    arena_free(&arena);
    return plain;
}

static uint32_t compare_file(EndpointSettings settings, Text contents, size_t block_bytes, const JsonMatcher *matcher) {
    Scratch file = scratch_file(contents);
    settings.path = file.path;
    Source *source = open_or_fail(&settings);
    Feed *feed = feed_create(&source, 1, NULL);
    RowFinder finder = {.json.matcher = matcher};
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
         .row = RECORD(&types, FIELD("a", &type_text), FIELD("b", type_optional(&types, &type_text)),
                       FIELD("c", &type_text))},
    };
    uint64_t seed = 2;
    for (size_t round = 0; round < 120; round++) {
        const EndpointSettings *settings = &inputs[round % COUNT_OF(inputs)];
        Buffer text = {0};
        write_messy_rows(&seed, settings->row->count, 3U << round % 5 * 3, round >= 60, round % 4 < 2 ? "\n" : "\r\n",
                         &text);
        assert_true(compare_file(*settings, buffer_text(&text), round % 2 ? 1 << 20 : 300, NULL) > 1000);
        buffer_free(&text);
    }
    arena_free(&arena);
}

static void test_plain_rows_of_json_are_those_that_decode_gives(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    const Type *text = type_optional(&types, &type_text), *whole = type_optional(&types, &type_i64);
    const Type *row = RECORD(&types, FIELD("t", text), FIELD("n", &type_i64), FIELD("u", &type_text),
                             FIELD("r", type_optional(&types, RECORD(&types, FIELD("x", &type_f64), FIELD("t", text)))),
                             FIELD("l", type_optional(&types, type_list(&types, whole))), FIELD("m", whole));
    const JsonMatcher *matchers[JSON_MATCHERS_MAX];
    uint32_t matcher_count = json_matchers_available(matchers);
    uint64_t seed = 3;
    for (uint32_t round = 0; round < 40; round++) {
        bool used[6];
        for (size_t i = 0; i < COUNT_OF(used); i++) used[i] = round > 0 && random_below(&seed, 4) > 0;
        Buffer lines = {0};
        for (int line = 0; line < 1500; line++) {
            write_json_object(&seed, "nuwrtlm", 8U << round % 5, &lines);
            buffer_append(&lines, text_of(round % 3 ? "\n" : "\r\n"));
        }
        EndpointSettings settings = {.name = "in", .format = FORMAT_JSON_LINES, .row = row, .used = used};
        assert_true(compare_file(settings, buffer_text(&lines), round % 7 ? 1 << 20 : 900,
                                 matchers[round % matcher_count]) > 100);
        buffer_free(&lines);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_scanners), cmocka_unit_test(test_borders),
                                       cmocka_unit_test(test_plain_rows_of_json_are_those_that_decode_gives),
                                       cmocka_unit_test(test_plain_rows_are_those_that_decode_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
