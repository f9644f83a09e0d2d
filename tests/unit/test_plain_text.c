// The quick readers and writers of numbers and times agree with slow ones that share no code with them.
#include "unit.h"

#include "il/types.h"
#include "runtime/column_reader.h"
#include "runtime/decimal.h"
#include "runtime/scalars.h"
#include "runtime/time_style.h"
#include "runtime/time_text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COLUMN_ROWS = 62 };

typedef struct Sample {
    char bytes[2 * TEXT_PADDING];
    Text text;
} Sample;

// Now and then changes, drops or adds a byte; and fills the padding with what could mislead.
static void disturb(uint64_t *seed, Sample *sample, const char *alphabet) {
    size_t length = strlen(sample->bytes), at = random_below(seed, (uint32_t)length + 1);
    for (size_t i = length; i < sizeof sample->bytes; i++)
        sample->bytes[i] = alphabet[random_below(seed, (uint32_t)strlen(alphabet))];
    uint32_t change = random_below(seed, 12);
    if (change == 0) sample->bytes[at] = sample->bytes[sizeof sample->bytes - 1];
    sample->text = (Text){sample->bytes, change == 1 ? at : length + (change == 2)};
}

static void make_number(uint64_t *seed, Sample *sample) {
    size_t length = random_below(seed, 4) == 0, digits = 1 + random_below(seed, random_below(seed, 2) ? 8 : 21);
    sample->bytes[0] = '-';
    for (size_t i = 0; i < digits; i++) sample->bytes[length++] = (char)('0' + random_below(seed, 10));
    sample->bytes[length] = '\0';
    if (random_below(seed, 3)) sample->bytes[random_below(seed, (uint32_t)length)] = '.';
    disturb(seed, sample, "0123456789.-/:\xB0");
}

static void test_numbers_read_as_the_c_library_reads_them(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 100000; round++) {
        Sample sample;
        make_number(&seed, &sample);
        char string[TEXT_PADDING], *end = NULL;
        snprintf(string, sizeof string, "%.*s", TEXT_ARGUMENTS(sample.text));
        double real = 0, wanted_real = strtod(string, &end);
        assert_int_equal(read_f64_plainly(sample.text, &real), *string && !*end);
        if (*string && !*end) assert_memory_equal(&real, &wanted_real, sizeof real);
        errno = 0;
        int64_t whole = 0, wanted_whole = strtoll(string, &end, 10);
        bool is_whole = *string && !*end && errno == 0;
        assert_int_equal(read_i64_plainly(sample.text, &whole), is_whole);
        if (is_whole) assert_int_equal(whole, wanted_whole);
    }
}

static void test_decimals(void **state) {
    (void)state;
    uint64_t seed = 2, taken = 0;
    for (int round = 0; round < 100000; round++) {
        Sample sample;
        make_number(&seed, &sample);
        unsigned precision = 1 + random_below(&seed, DECIMAL_DIGITS_MAX), scale = random_below(&seed, precision + 1);
        Int128 quick = 0, wanted = 0;
        if (!read_decimal_plainly(sample.text, precision, scale, &quick)) continue;
        assert_int_equal(decimal_read(sample.text, scale, &wanted), DECIMAL_EXACT);
        assert_true(quick == wanted && quick < power_of_ten(precision) && quick > -power_of_ten(precision));
        Text written = {sample.bytes, (size_t)(decimal_write(sample.bytes, quick, scale) - sample.bytes)};
        assert_true(decimal_read(written, scale, &wanted) == DECIMAL_EXACT && wanted == quick);
        assert_true(scale == 0 ? !memchr(written.bytes, '.', written.length)
                               : written.bytes[written.length - 1 - scale] == '.');
        taken++;
    }
    assert_true(taken > 20000);
}

static void test_bools(void **state) {
    (void)state;
    static const char words[][TEXT_PADDING] = {"true",  "1",  "false", "0", "",     "tru",
                                               "truee", "11", "fals",  "2", "\0001"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        bool value = false;
        assert_int_equal(read_bool_plainly(text_of(words[i]), &value), i < 4);
        assert_int_equal(value, i < 2);
    }
    assert_false(read_bool_plainly((Text){words[10], 2}, &(bool){false}));
}

static void spell_time(char *out, size_t room, int64_t second, char mark) {
    struct tm parts;
    gmtime_r(&(time_t){second}, &parts);
    snprintf(out, room, "%04d-%02d-%02d%c%02d:%02d:%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, mark,
             parts.tm_hour, parts.tm_min, parts.tm_sec);
}

// What each reader takes of the samples must be what value_parse makes of them. Returns how many the last one took.
static uint32_t compare_column(const Type *type, Context *context, const Sample *samples, uint32_t count) {
    ColumnReader readers[COLUMN_READERS_MAX];
    uint32_t bounds[2 * COLUMN_ROWS], taken = 0, reader_count = column_readers_available(readers);
    for (size_t row = 0; row < count; row++) {
        bounds[2 * row] = (uint32_t)(row * sizeof(Sample)) - 1;
        bounds[2 * row + 1] = (uint32_t)(row * sizeof(Sample) + samples[row].text.length);
    }
    for (uint32_t i = 0; i < reader_count; i++) {
        int64_t values[COLUMN_ROWS];
        readers[i](&(ColumnText){samples->bytes, bounds, 2, count, type, context->times, context, NO_RECENT_MINUTE},
                   values);
        for (uint32_t row = taken = 0; row < count; row++) {
            Int128 wanted = 0;
            if (values[row] == PLAIN_UNREAD) continue;
            bool parsed = value_parse(context, type, samples[row].text, &wanted);
            if (!parsed || values[row] != (type->kind == TYPE_DECIMAL ? wanted : (int64_t)wanted))
                fail_msg("%.*s was read as %" PRId64, TEXT_ARGUMENTS(samples[row].text), values[row]);
            taken++;
        }
    }
    return taken;
}

static void test_columns_of_numbers(void **state) {
    (void)state;
    Arena arena = {0};
    Types types = {.arena = &arena};
    Context context = {.arena = &arena};
    uint64_t seed = 5, taken = 0;
    for (uint32_t round = 0; round < 6000; round++) {
        Sample samples[COLUMN_ROWS];
        uint32_t count = random_below(&seed, COLUMN_ROWS), precision = 1 + random_below(&seed, 24);
        for (uint32_t row = 0; row < count; row++) make_number(&seed, &samples[row]);
        const Type *decimal = type_decimal(&types, (uint8_t)precision, (uint8_t)random_below(&seed, precision + 1));
        taken += compare_column(round % 3 == 0   ? &type_i64
                                : round % 3 == 1 ? &type_f64
                                                 : decimal,
                                &context, samples, count);
    }
    assert_true(taken > 70000);
    arena_free(&arena);
}

// Runs of nearby times, some about changes of Amsterdam's clocks; that of 1937 was by 28 seconds.
static void make_times(uint64_t *seed, Sample *samples) {
    static const char *const zones[] = {"", "", "", "Z", "+01:00", "-23:59", "+24:00", "+0100", " UTC"};
    static const int64_t changes[] = {-1025740800, 1711850400, 1729998000, 951782400};
    const char *zone = zones[random_below(seed, COUNT_OF(zones))];
    int64_t second = random_below(seed, 2) ? changes[random_below(seed, COUNT_OF(changes))] - 100
                                           : (int64_t)(random_next(seed) % 315569000000) - 62167219200;
    for (Sample *sample = samples; sample < samples + COLUMN_ROWS; sample++, second += random_below(seed, 6)) {
        spell_time(sample->bytes, TEXT_PADDING, second, second / 200 % 2 ? ' ' : 'T');
        snprintf(sample->bytes + TIME_SECOND_END, TEXT_PADDING, ".%08u", random_below(seed, 100000000));
        snprintf(sample->bytes + TIME_SECOND_END + random_below(seed, 9), TEXT_PADDING, "%s", zone);
        disturb(seed, sample, "0123456789.-:TZ+ /\xB0");
    }
}

static void test_times_read_as_the_general_reader_reads_them(void **state) {
    (void)state;
    Arena arena = {0};
    Context context = {.arena = &arena};
    uint64_t seed = 3;
    uint32_t taken = 0;
    for (int round = 0; round < 3000; round++) {
        TimeStyle style = time_style_of(round % 2 ? "Europe/Amsterdam" : NULL, NULL);
        Sample samples[COLUMN_ROWS];
        make_times(&seed, samples);
        context.times = &style;
        taken += compare_column(&type_time, &context, samples, COLUMN_ROWS);
    }
    assert_true(taken > 70000);
    context_free(&context);
    arena_free(&arena);
}

static void test_times_are_written_as_the_c_library_writes_them(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < 50000; round++) {
        int64_t second = (int64_t)(random_next(&seed) % 315569520000) - 62167219200;
        uint32_t fraction = random_below(&seed, 1000000);
        fraction -= fraction % (uint32_t)small_power_of_ten(random_below(&seed, 7));
        char wanted[TEXT_PADDING], written[NUMBER_TEXT_MAX];
        spell_time(wanted, sizeof wanted, second, ' ');
        char *end = wanted + TIME_SECOND_END + snprintf(wanted + TIME_SECOND_END, 8, ".%06u", fraction);
        while (end[-1] == '0') *--end = '\0';
        if (fraction == 0) end[-1] = '\0';
        *time_write(written, second * MICROSECONDS_PER_SECOND + fraction) = '\0';
        assert_string_equal(written, wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_read_as_the_c_library_reads_them),
        cmocka_unit_test(test_decimals),
        cmocka_unit_test(test_bools),
        cmocka_unit_test(test_columns_of_numbers),
        cmocka_unit_test(test_times_read_as_the_general_reader_reads_them),
        cmocka_unit_test(test_times_are_written_as_the_c_library_writes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
