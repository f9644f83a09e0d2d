// Reads a file through every filter and format, and infers its columns. The first three bytes choose the row and the
// options. The rows must not depend on the size of blocks.
#include "targets.h"

#include "il/types.h"
#include "io/open.h"
#include "io/shapes.h"
#include "runtime/row_finder.h"
#include "runtime/scalars.h"
#include "runtime/text_cursor.h"
#include "support/files.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// An archive may hold far more than there is time to read.
enum { CHOICE_BYTES = 3, ROWS_MAX = 500, READ_BYTES_MAX = 1 << 20 };

static const Type *row_type(Types *types, uint8_t choice) {
    const Type *place = type_record(types, &(Field){.name = "tags", .type = type_list(types, &type_text)}, 1);
    Field fields[] = {{.name = "name", .type = type_optional(types, &type_text)},
                      {.name = "price", .type = type_optional(types, &type_f64)},
                      {.name = "id", .type = &type_i64},
                      {.name = "at", .type = type_optional(types, &type_time)},
                      {.name = "ok", .type = type_optional(types, &type_bool)},
                      {.name = "sum", .type = type_optional(types, type_decimal(types, 12, 2))},
                      {.name = "place", .type = type_optional(types, place)},
                      {.name = "counts", .type = type_optional(types, type_map(types, &type_text, &type_i32))}};
    bool numbers = choice % 9 == COUNT_OF(fields);
    return numbers ? type_record(types, &fields[2], 1) : type_record(types, fields, choice % 9 + 1U);
}

static EndpointSettings settings_of(Types *types, const uint8_t *choices) {
    static const Format formats[] = {FORMAT_AUTOMATIC,  FORMAT_CSV,   FORMAT_TSV,
                                     FORMAT_JSON_LINES, FORMAT_LINES, FORMAT_RAW};
    static const char *const encodings[] = {NULL, "windows-1252", "shift_jis", "utf-16"};
    static const bool dates[8] = {true};
    const Type *row = row_type(types, choices[0]);
    unsigned bits = choices[2];
    return (EndpointSettings){.name = "rows",
                              .row = row,
                              .format = formats[choices[1] % 6],
                              .header = (Header)(choices[1] / 6 % 3),
                              .dates = row->count > 1 && choices[0] >= 128 ? dates : NULL,
                              .checkpointed = true,
                              .file = {.encoding = encodings[choices[1] / 18 % 4],
                                       .null_text = bits & 1 ? "NA" : NULL,
                                       .trim = bits & 2 ? SWITCH_ON : 0,
                                       .skip_empty_rows = bits & 4 ? SWITCH_ON : 0,
                                       .total_row = bits & 8 ? SWITCH_ON : 0,
                                       .decimal_mark = (uint8_t)((bits >> 4) % 3),
                                       .date_order = (uint8_t)((bits >> 4) / 3 % 3)}};
}

// The vectorised finder must not pass over a row, nor take one that the decoder does not begin there.
static void check_plain_rows(const Source *source, const Chunk *chunk) {
    RowFinder finder = {0};
    row_finder_start(&finder, source, chunk);
    for (size_t offset = 0; offset < chunk->bytes.length; finder.offset = offset) {
        PlainRows rows = row_finder_next(&finder);
        for (size_t i = 0; i < rows.count; i++) {
            if (row_finder_offset_of(&finder, rows.bounds + i * rows.stride) != offset)
                fuzz_fail("plain rows are the decoder's rows", "");
            Arena arena = {0};
            Context context = {.arena = &arena};
            source->decode(source, &context, chunk, &offset, arena_allocate(&arena, source->settings->row->size));
            context_free(&context);
            arena_free(&arena);
        }
        if (rows.count == 0) offset = source->methods->find_row(source, chunk, offset, 1);
    }
    row_finder_free(&finder);
}

static void describe_rows(const Source *source, const Chunk *chunk, uint32_t *count, Buffer *out) {
    Arena arena = {0};
    Context context = {.arena = &arena};
    void *row = arena_allocate(&arena, source->settings->row->size);
    size_t offset = 0;
    for (Decoded decoded;
         *count < ROWS_MAX && (decoded = source->decode(source, &context, chunk, &offset, row)) != DECODED_END;
         ++*count) {
        if (decoded == DECODED_ROW) value_print(source->settings->row, row, out);
        buffer_format(out, "%s\n", decoded == DECODED_BAD ? context.reason : "");
    }
    context_free(&context);
    arena_free(&arena);
}

// False if it gave up before the end and before ROWS_MAX.
static bool describe_input(const EndpointSettings *settings, Text position, size_t block_bytes, Buffer *out) {
    Error error = {0};
    Source *source = source_open(settings, &error);
    Chunk chunk = {0};
    uint32_t count = 0;
    size_t bytes = 0;
    bool going = source && (position.length == 0 || source->methods->resume(source, position, &error));
    for (Offer offer; going && count < ROWS_MAX && bytes < READ_BYTES_MAX; bytes += chunk.bytes.length) {
        going = source->methods->offer(source, (Demand){.bytes = block_bytes, .rows = SIZE_MAX}, &offer, &error) &&
                offer.rows;
        chunk.bytes.length = 0;
        if (going) source->methods->take(source, offer.rows, &chunk);
        describe_rows(source, &chunk, &count, out);
        check_plain_rows(source, &chunk);
    }
    if (count < ROWS_MAX) buffer_append(out, text_of(error.message));
    buffer_free(&chunk.bytes);
    source_close(source);
    return bytes < READ_BYTES_MAX;
}

static int file_of(Arena *arena, Text contents, const char **path) {
    int descriptor = memfd_create("fuzzed", MFD_CLOEXEC);
    if (descriptor < 0 || !descriptor_write(descriptor, contents)) fuzz_fail("there is room for a file", "");
    *path = arena_format(arena, "/proc/self/fd/%d", descriptor);
    return descriptor;
}

void fuzz_data(const char *name, Text bytes) {
    (void)name;
    if (bytes.length < CHOICE_BYTES) return;
    Arena arena = {0};
    Types types = {.arena = &arena};
    EndpointSettings settings = settings_of(&types, (const uint8_t *)take_bytes(&bytes, CHOICE_BYTES).bytes);
    int descriptor = file_of(&arena, bytes, &settings.path);
    Buffer whole = {0}, shredded = {0};
    if (describe_input(&settings, (Text){0}, 1 << 16, &whole) && describe_input(&settings, (Text){0}, 3, &shredded) &&
        !text_equal(buffer_text(&whole), buffer_text(&shredded)))
        fuzz_fail("rows do not depend on blocks",
                  arena_format(&arena, "%s\n--\n%s", buffer_string(&whole), buffer_string(&shredded)));
    close(descriptor);
    settings.row = NULL;
    sample_infer(&arena, &settings, arena_text(&arena, bytes), bytes.length % 2, &(Error){0});
    buffer_free(&whole);
    buffer_free(&shredded);
    arena_free(&arena);
}

// The position is the file source's, and the first byte chooses whether the file is transcoded.
void fuzz_position(const char *name, Text bytes) {
    (void)name;
    if (bytes.length == 0) return;
    Arena arena = {0};
    Types types = {.arena = &arena};
    uint8_t choices[CHOICE_BYTES] = {1, take_bytes(&bytes, 1).bytes[0] & 1 ? 18 : 0, 0};
    EndpointSettings settings = settings_of(&types, choices);
    int descriptor = file_of(&arena, text_of("name,price\na,1\nb,2\nc,3"), &settings.path);
    Buffer rows = {0};
    describe_input(&settings, bytes, 3, &rows);
    close(descriptor);
    buffer_free(&rows);
    arena_free(&arena);
}
