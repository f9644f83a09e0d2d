#include "io/table.h"

#include "io/csv.h"
#include "runtime/thread.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utf8proc.h>

// One long text does not widen its column for all the other rows.
enum { HOLD_NANOSECONDS = 30000000, HELD_BYTES_MAX = 1 << 20, WIDTH_MAX = 80 };

typedef struct Column {
    size_t width;
    bool numeric;
} Column;

struct TableWriter {
    Connector *connector;
    pthread_t timer;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Buffer header, held, shown, cell;
    bool headed; // A heading has been shown for the present widths.
    bool begun, closing, failed;
    Error fault;
    uint32_t column_count;
    Column columns[];
};

// Besides the controls, these could move the cursor or turn the line round.
static bool is_unprintable(utf8proc_int32_t character) {
    utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
           (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

// Shows the first character, and gives the number of the terminal's columns that it takes.
static size_t show_character(Text *rest, Buffer *out) {
    utf8proc_int32_t character = 0;
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)rest->bytes, (utf8proc_ssize_t)rest->length, &character);
    Text bytes = {rest->bytes, length > 0 ? (size_t)length : 1};
    *rest = text_after(*rest, bytes.length);
    if (length > 0 && !is_unprintable(character)) {
        buffer_append(out, bytes);
        return (size_t)utf8proc_charwidth(character);
    }
    size_t start = out->length;
    if (character == '\n' || character == '\r' || character == '\t')
        buffer_format(out, "\\%c", character == '\n' ? 'n' : character == '\r' ? 'r' : 't');
    else if (bytes.length == 1)
        buffer_format(out, "\\x%02x", (unsigned char)bytes.bytes[0]);
    else
        buffer_format(out, "\\u%04x", (unsigned)character);
    return out->length - start;
}

// Takes a cell into the table's `cell`, as it is shown, and gives its width.
static size_t take_cell(TableWriter *table, Text *rest) {
    Cell cell = cell_take(rest, &(Notation){.separator = ','});
    Text text = cell.text.length || cell.quoted ? cell.text : text_of("NULL");
    size_t width = 0;
    for (table->cell.length = 0; text.length; width += show_character(&text, &table->cell))
        if (cell.doubled && text.bytes[0] == '"') text = text_after(text, 1);
    return width;
}

static void measure(TableWriter *table, Text rows) {
    while (rows.length) {
        for (Column *column = table->columns; column < table->columns + table->column_count; column++) {
            size_t width = take_cell(table, &rows);
            if (width > WIDTH_MAX) width = WIDTH_MAX;
            if (width <= column->width) continue;
            column->width = width;
            table->headed = false;
        }
    }
}

static void repeat(Buffer *out, char byte, size_t count) {
    memset(buffer_reserve(out, count), byte, count);
    out->length += count;
}

static void show_rows(TableWriter *table, Text rows) {
    while (rows.length) {
        for (uint32_t i = 0; i < table->column_count; i++) {
            const Column *column = &table->columns[i];
            size_t width = take_cell(table, &rows), padding = width < column->width ? column->width - width : 0;
            repeat(&table->shown, ' ', (i ? 2 : 0) + (column->numeric ? padding : 0));
            buffer_append(&table->shown, buffer_text(&table->cell));
            if (!column->numeric && i + 1 < table->column_count) repeat(&table->shown, ' ', padding);
        }
        buffer_append_byte(&table->shown, '\n');
    }
}

static void show_heading(TableWriter *table) {
    if (table->begun) buffer_append_byte(&table->shown, '\n');
    show_rows(table, buffer_text(&table->header));
    for (uint32_t i = 0; i < table->column_count; i++) {
        repeat(&table->shown, ' ', i ? 2 : 0);
        repeat(&table->shown, '-', table->columns[i].width);
    }
    buffer_append_byte(&table->shown, '\n');
    table->headed = table->begun = true;
}

static void show_held(TableWriter *table) {
    measure(table, buffer_text(&table->held));
    if (!table->headed && table->header.length) show_heading(table);
    show_rows(table, buffer_text(&table->held));
    if (!table->failed) table->failed = !connector_write(table->connector, buffer_text(&table->shown), &table->fault);
    table->held.length = table->shown.length = 0;
}

static void hold(TableWriter *table) {
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_sec += (due.tv_nsec + HOLD_NANOSECONDS) / 1000000000;
    due.tv_nsec = (due.tv_nsec + HOLD_NANOSECONDS) % 1000000000;
    while (!table->closing && pthread_cond_clockwait(&table->changed, &table->lock, CLOCK_MONOTONIC, &due) == 0)
        continue;
}

static void *keep_time(void *argument) {
    TableWriter *table = argument;
    pthread_mutex_lock(&table->lock);
    do {
        while (!table->closing && table->held.length == 0) pthread_cond_wait(&table->changed, &table->lock);
        hold(table);
        show_held(table);
    } while (!table->closing);
    pthread_mutex_unlock(&table->lock);
    return NULL;
}

static void table_free(TableWriter *table) {
    Buffer *buffers[] = {&table->header, &table->held, &table->shown, &table->cell};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    pthread_cond_destroy(&table->changed);
    pthread_mutex_destroy(&table->lock);
    free(table);
}

TableWriter *table_open(const EndpointSettings *settings, Connector *connector, Error *error) {
    uint32_t count = settings->row->count + settings->changes;
    TableWriter *table = memory_zeroed(1, sizeof *table + count * sizeof(Column));
    table->connector = connector;
    table->column_count = count;
    for (uint32_t i = 0; i < settings->row->count; i++) {
        const Type *type = settings->row->fields[i].type;
        table->columns[settings->changes + i].numeric =
            type_is_number(type->kind == TYPE_OPTIONAL ? type->element : type);
    }
    pthread_mutex_init(&table->lock, NULL);
    pthread_cond_init(&table->changed, NULL);
    if (thread_start(&table->timer, keep_time, table, error)) return table;
    table_free(table);
    return NULL;
}

bool table_write(TableWriter *table, Text rows, Error *error) {
    pthread_mutex_lock(&table->lock);
    if (table->header.length == 0) measure(table, rows);
    buffer_append(table->header.length ? &table->held : &table->header, rows);
    if (table->held.length > HELD_BYTES_MAX) show_held(table);
    bool failed = table->failed;
    if (failed) *error = table->fault;
    pthread_cond_signal(&table->changed);
    pthread_mutex_unlock(&table->lock);
    return !failed;
}

bool table_close(TableWriter *table, Error *error) {
    pthread_mutex_lock(&table->lock);
    table->closing = true;
    pthread_cond_signal(&table->changed);
    pthread_mutex_unlock(&table->lock);
    pthread_join(table->timer, NULL);
    bool failed = table->failed;
    if (failed) *error = table->fault;
    table_free(table);
    return !failed;
}
