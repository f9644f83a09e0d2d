#include "runtime/commit.h"

#include "runtime/gauges.h"
#include "runtime/json_string.h"
#include "runtime/line_count.h"
#include "runtime/rejects.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Leaves room in an Error for what follows the reason.
#define REASON_BYTES_MAX 1200

// How far an input's lines, or its rows if it has no lines, have been counted.
typedef struct Position {
    uint64_t passed;
    size_t offset; // In the present chunk.
} Position;

// An output, or the rejects.
typedef struct Outlet {
    Sink *sink;
    uint32_t leader;  // The first outlet with the same destination, whose sink writes for them all.
    bool shared;      // It leads others.
    Text header;      // While it waits for the first row, because the destination has other headers too.
    const Page *page; // Of the present block.
    size_t row, rows; // The page's next row, and the number that may go out.
} Outlet;

struct Commit {
    Surroundings surroundings;
    Tally *tally;
    Position *positions; // For each input.
    Page rejected;
    Buffer scratch;
    bool begun;
    uint32_t outlet_count;
    Outlet outlets[];
};

bool sinks_share_destination(const Sink *left, const Sink *right) {
    return (left->device || left->inode) && left->device == right->device && left->inode == right->inode;
}

bool outputs_share_destinations(const Surroundings *outside) {
    for (uint32_t i = 0; i < outside->output_count; i++) {
        if (outside->rejects && sinks_share_destination(outside->sinks[i], outside->rejects)) return true;
        for (uint32_t j = 0; j < i; j++)
            if (sinks_share_destination(outside->sinks[i], outside->sinks[j])) return true;
    }
    return false;
}

Commit *commit_create(const Surroundings *surroundings, Tally *tally) {
    uint32_t count = surroundings->output_count + (surroundings->rejects != NULL);
    Commit *commit = memory_zeroed(1, sizeof *commit + count * sizeof(Outlet));
    commit->surroundings = *surroundings;
    commit->tally = tally;
    commit->positions = memory_zeroed(surroundings->input_count, sizeof(Position));
    commit->outlet_count = count;
    for (uint32_t i = 0; i < count; i++) {
        Sink *sink = i < surroundings->output_count ? surroundings->sinks[i] : surroundings->rejects;
        uint32_t leader = 0;
        while (leader < i && !sinks_share_destination(commit->outlets[leader].sink, sink)) leader++;
        commit->outlets[i] = (Outlet){.sink = sink, .leader = leader};
        commit->outlets[leader].shared = leader != i;
    }
    return commit;
}

void commit_free(Commit *commit) {
    if (!commit) return;
    buffer_free(&commit->rejected.text);
    buffer_free(&commit->rejected.ends);
    buffer_free(&commit->scratch);
    free(commit->positions);
    free(commit);
}

uint64_t commit_lines(const Commit *commit, uint32_t input) { return commit->positions[input].passed; }

bool commit_owes_header(const Commit *commit, uint32_t outlet) { return commit->outlets[outlet].header.length > 0; }

void commit_restore_lines(Commit *commit, uint32_t input, uint64_t lines) { commit->positions[input].passed = lines; }

void commit_restore_header(Commit *commit, uint32_t outlet, bool owed) {
    commit->begun = true;
    if (owed) commit->outlets[outlet].header = commit->outlets[outlet].sink->header;
}

static void count_lines_to(Position *position, const Chunk *chunk, size_t offset) {
    if (offset <= position->offset) return;
    position->passed += line_count((Text){chunk->bytes.bytes + position->offset, offset - position->offset});
    position->offset = offset;
}

// The number, from 1, of the row that begins at `offset`. An input's rows must be asked about in order.
static uint64_t line_of(Commit *commit, const Block *block, uint32_t input, uint32_t tick, size_t offset) {
    const Source *source = commit->surroundings.sources[input];
    Position *position = &commit->positions[input];
    const Shed *shed = &block->chunks[input].shed;
    uint32_t missing = tick < shed->lines_before.count ? shed->lines_before.items[tick] : 0;
    if (!source->textual) return position->passed + missing + tick + 1;
    count_lines_to(position, &block->chunks[input], offset);
    return position->passed + missing + 1;
}

static void pass_block(Commit *commit, const Block *block) {
    for (uint32_t i = 0; i < commit->surroundings.input_count; i++) {
        Position *position = &commit->positions[i];
        if (position->offset == 0)
            *position = (Position){position->passed + block->chunks[i].lines, block->chunks[i].counted_bytes};
        if (commit->surroundings.sources[i]->textual)
            count_lines_to(position, &block->chunks[i], block->chunks[i].bytes.length);
        else
            position->passed += block->rows_read[i];
        position->passed += block->chunks[i].shed.lines;
        position->offset = 0;
    }
}

typedef struct BadRow {
    const Source *source;
    uint64_t line;
    Text text;                   // Without its line end.
    bool among_files;            // Its input is several, or follows one through rotation.
    const MessagePlace *message; // Or NULL.
} BadRow;

static const MessagePlace *message_of(const Chunk *chunk, uint32_t tick) {
    return tick < chunk->places.length / sizeof(MessagePlace) ? (const MessagePlace *)chunk->places.bytes + tick : NULL;
}

static void describe_place(BadRow row, Buffer *out) {
    if (!row.message)
        buffer_format(out, "%s:%" PRIu64, row.source->label, row.line);
    else if (row.message->partition < 0)
        buffer_format(out, "%s, sequence %" PRIu64, row.source->label, row.message->number);
    else
        buffer_format(out, "%s, partition %" PRId64 ", offset %" PRIu64, row.source->label, row.message->partition,
                      row.message->number);
}

static BadRow locate_reject(Commit *commit, const Block *block, const Reject *reject) {
    const Chunk *chunk = &block->chunks[reject->input];
    const Source *input = commit->surroundings.sources[reject->input], *source = chunk_source(chunk, input);
    size_t start = source->methods->find_row(source, chunk, reject->start, 0);
    Text text = {chunk->bytes.bytes + start, reject->end - start};
    if (source->textual && text.length && text.bytes[text.length - 1] == '\n') text.length--;
    if (source->textual && text.length && text.bytes[text.length - 1] == '\r') text.length--;
    return (BadRow){source, line_of(commit, block, reject->input, reject->tick, start), text,
                    strcmp(source->label, input->label) != 0, message_of(chunk, reject->tick)};
}

static void write_reject(BadRow row, const char *reason, Buffer *out) {
    buffer_append(out, text_of("{\"input\":"));
    json_string_write(text_of(row.source->settings->name), out);
    if (row.among_files) {
        buffer_append(out, text_of(",\"file\":"));
        json_string_write(text_of(row.source->label), out);
    }
    buffer_format(out, ",\"line\":%" PRIu64, row.line);
    bool partitioned = row.message && row.message->partition >= 0;
    if (partitioned) buffer_format(out, ",\"partition\":%" PRId64, row.message->partition);
    if (row.message) buffer_format(out, ",\"%s\":%" PRIu64, partitioned ? "offset" : "sequence", row.message->number);
    buffer_append(out, text_of(",\"reason\":"));
    json_string_write(text_of(reason), out);
    buffer_append(out, text_of(",\"text\":"));
    if (!json_string_write(row.text, out)) {
        buffer_append(out, text_of(",\"hex\":\""));
        for (size_t i = 0; i < row.text.length; i++) buffer_format(out, "%02x", (unsigned char)row.text.bytes[i]);
        buffer_append_byte(out, '"');
    }
    buffer_append(out, text_of("}\n"));
}

static void divert_rejects(Commit *commit, const Block *block, uint32_t cut) {
    Page *page = &commit->rejected;
    page->text.length = page->ends.length = 0;
    FOR_EACH(reject, block->rejects) {
        if (reject->tick >= cut) break;
        write_reject(locate_reject(commit, block, reject), reject->reason, &page->text);
        page_end_row(page, reject->tick);
        commit->tally->rows_rejected += !reject->late;
    }
}

static RowEnd row_end(const Page *page, size_t row) {
    RowEnd end;
    memcpy(&end, page->ends.bytes + row * sizeof end, sizeof end);
    return end;
}

// Moves the outlet past its rows before `tick`, and gives their text.
static Text take_rows_before(Outlet *outlet, uint32_t tick) {
    const Page *page = outlet->page;
    size_t start = outlet->row ? row_end(page, outlet->row - 1).offset : 0;
    if (tick == TICK_NONE) outlet->row = outlet->rows;
    while (outlet->row < outlet->rows && row_end(page, outlet->row).tick < tick) outlet->row++;
    return outlet->row ? (Text){page->text.bytes + start, row_end(page, outlet->row - 1).offset - start} : (Text){0};
}

static uint32_t next_tick(const Commit *commit, uint32_t leader) {
    uint32_t tick = TICK_NONE;
    for (const Outlet *outlet = commit->outlets; outlet < commit->outlets + commit->outlet_count; outlet++)
        if (outlet->leader == leader && outlet->row < outlet->rows && row_end(outlet->page, outlet->row).tick < tick)
            tick = row_end(outlet->page, outlet->row).tick;
    return tick;
}

static void append_headed(Outlet *outlet, Text rows, Buffer *out) {
    buffer_append(out, outlet->header);
    buffer_append(out, rows);
    outlet->header.length = 0;
}

static Text interleave(Commit *commit, uint32_t leader, uint32_t cut, bool ending) {
    const Outlet *end = commit->outlets + commit->outlet_count;
    commit->scratch.length = 0;
    for (uint32_t tick; (tick = next_tick(commit, leader)) < cut;) {
        for (Outlet *outlet = commit->outlets; outlet < end; outlet++) {
            Text rows = outlet->leader == leader ? take_rows_before(outlet, tick + 1) : (Text){0};
            if (rows.length) append_headed(outlet, rows, &commit->scratch);
        }
    }
    for (Outlet *outlet = commit->outlets; ending && outlet < end; outlet++)
        if (outlet->leader == leader) append_headed(outlet, (Text){0}, &commit->scratch);
    return buffer_text(&commit->scratch);
}

static bool write_text(const Commit *commit, uint32_t outlet, Text text, Error *error) {
    Sink *sink = commit->outlets[commit->outlets[outlet].leader].sink;
    return text.length == 0 || sink->write(sink, text, error);
}

static uint32_t count_headers(const Commit *commit, uint32_t leader) {
    uint32_t count = 0;
    for (const Outlet *outlet = commit->outlets; outlet < commit->outlets + commit->outlet_count; outlet++)
        count += outlet->leader == leader && outlet->sink->header.length;
    return count;
}

static bool write_headers(Commit *commit, Error *error) {
    commit->begun = true;
    for (uint32_t i = 0; i < commit->outlet_count; i++) {
        Outlet *outlet = &commit->outlets[i];
        if (count_headers(commit, outlet->leader) > 1)
            outlet->header = outlet->sink->header;
        else if (!write_text(commit, i, outlet->sink->header, error))
            return false;
    }
    return true;
}

static bool write_pages(Commit *commit, const Block *block, uint32_t cut, Error *error) {
    uint32_t output_count = commit->surroundings.output_count;
    for (uint32_t i = 0; i < commit->outlet_count; i++) {
        Outlet *outlet = &commit->outlets[i];
        outlet->page = i < output_count ? &block->pages[i] : &commit->rejected;
        outlet->row = 0;
        outlet->rows = outlet->page->ends.length / sizeof(RowEnd);
    }
    for (uint32_t i = 0; i < commit->outlet_count; i++) {
        Outlet *outlet = &commit->outlets[i];
        if (outlet->leader == i) {
            bool ending = block->kind == BLOCK_END && cut == TICK_NONE;
            Text text = outlet->shared ? interleave(commit, i, cut, ending) : take_rows_before(outlet, cut);
            if (!write_text(commit, i, text, error)) return false;
        }
        if (i < output_count && outlet->row) commit->tally->rows_written += outlet->row + outlet->page->rows_unlisted;
    }
    return true;
}

static bool fail_on_bad_row(Commit *commit, const Block *block, const Reject *reject, Error *error) {
    commit->scratch.length = 0;
    describe_place(locate_reject(commit, block, reject), &commit->scratch);
    return FAIL(error, "%s: error: %.*s\n    hint: to set bad rows aside and go on, add --rejects FILE",
                buffer_string(&commit->scratch), REASON_BYTES_MAX, reject->reason);
}

static void describe_tick(Commit *commit, const Block *block, uint32_t tick, Buffer *out) {
    if (block->kind == BLOCK_START) buffer_append(out, text_of(", at the start"));
    if (block->kind == BLOCK_END || block->ends_early) buffer_append(out, text_of(", at the end of input"));
    const char *lead = ", on the row at";
    for (uint32_t i = 0; block->kind == BLOCK_ROWS && i < commit->surroundings.input_count; i++) {
        const Chunk *chunk = &block->chunks[i];
        const Source *source = chunk_source(chunk, commit->surroundings.sources[i]);
        if (chunk->ends_time) buffer_format(out, ", at the end of %s", source->label);
        size_t offset = chunk->bytes.length ? source->methods->find_row(source, chunk, 0, tick) : 0;
        if (offset == chunk->bytes.length) continue;
        buffer_format(out, "%s ", lead);
        describe_place((BadRow){source, line_of(commit, block, i, tick, offset), .message = message_of(chunk, tick)},
                       out);
        lead = " or";
    }
}

static bool fail_on_failure(Commit *commit, const Block *block, Error *error) {
    const Failure *failure = &block->failure;
    Buffer *out = &commit->scratch;
    out->length = 0;
    span_describe(failure->span, out);
    buffer_format(out, ": error: %.*s\n    in %s", REASON_BYTES_MAX, failure->reason,
                  failure->operator_name ? failure->operator_name : "the program");
    describe_tick(commit, block, failure->tick, out);
    return FAIL(error, "%s", buffer_string(out));
}

bool commit_block(Commit *commit, Block *block, Error *error) {
    if (!commit->begun && !write_headers(commit, error)) return false;
    for (uint32_t i = 0; i < commit->surroundings.input_count; i++)
        if (block->chunks[i].bytes.length && block->chunks[i].numbered)
            commit->positions[i].passed = block->chunks[i].lines_before;
    bool diverted = commit->surroundings.rejects != NULL;
    rejects_settle(block, commit->surroundings.sources, commit->surroundings.input_count, diverted);
    bool refused = !diverted && block->rejects.count && block->rejects.items[0].tick <= block->failure.tick;
    uint32_t cut = refused ? block->rejects.items[0].tick : block->failure.tick;
    bool stops = block->stop_tick < cut;
    if (stops) cut = block->stop_tick + 1;
    if (block->warning_tick < cut && !commit->tally->warning.message[0])
        error_format(&commit->tally->warning, "%s", block->warning);

    for (uint32_t i = 0; i < commit->surroundings.input_count; i++) {
        commit->tally->rows_read +=
            (block->rows_read[i] < cut ? block->rows_read[i] : cut) + block->chunks[i].shed.rows;
        commit->tally->rows_shed += block->chunks[i].shed.rows;
    }
    FOR_EACH(tick, block->late_ticks) commit->tally->rows_late += *tick < cut;
    if (diverted) divert_rejects(commit, block, cut);
    gauges_expect(commit->surroundings.gauges, block, commit->surroundings.output_count);
    if (!write_pages(commit, block, cut, error)) return false;
    commit->tally->stopped = stops;
    if (stops) return false;
    if (refused) return fail_on_bad_row(commit, block, &block->rejects.items[0], error);
    if (cut != TICK_NONE) return fail_on_failure(commit, block, error);
    pass_block(commit, block);
    return true;
}
