// Text is scanned in strides of 64 bytes, as masks with a bit for each byte.
#include "io/framing.h"

#include "runtime/scan.h"
#include "runtime/text_vectors.h"

#include <string.h>

enum { STRIDE = 64, TAIL_BYTES = 4096 };

ALWAYS_INLINE uint64_t mask_of(const char *bytes, char wanted) {
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (int i = 0; i < STRIDE; i += 16)
        mask |= (uint64_t)sixteen_bits((Sixteen)(sixteen_load(bytes + i) == (unsigned char)wanted)) << i;
    return mask;
}

// The row ends among the next `length` bytes, 1 to 64. Parity tells what is inside quotes, once every quote that
// would open in the middle of a field, as in 5" nail, has been struck out. A doubled quote closes and opens again.
ALWAYS_INLINE uint64_t row_ends(const Framing *framing, Scan *scan, const char *bytes, size_t length) {
    uint64_t valid = UINT64_MAX >> (STRIDE - length), line_feeds = mask_of(bytes, '\n') & valid;
    if (!framing->separators[0]) return line_feeds;
    uint64_t quotes = mask_of(bytes, '"') & valid, borders = line_feeds;
    for (const char *separator = framing->separators; *separator; separator++) borders |= mask_of(bytes, *separator);
    if (UNLIKELY(framing->padded)) {
        // Adding a bit at the start of a run of spaces clears the run.
        uint64_t spaces = mask_of(bytes, ' '), starts = (borders << 1 | !scan->mid_field) & spaces;
        borders |= ~(spaces + starts) & spaces;
    }
    uint64_t carried = 0 - (uint64_t)scan->quoted, inside = carried, strays;
    if (quotes) {
        do {
            inside = running_parity(quotes) ^ carried;
            strays = quotes & inside & ~((borders | quotes) << 1 | !scan->mid_field);
            quotes ^= strays & (0 - strays);
        } while (UNLIKELY(strays));
    }
    scan->quoted = inside >> (length - 1) & 1;
    scan->mid_field = !((borders | quotes) >> (length - 1) & 1);
    return line_feeds & ~inside;
}

static size_t stride_at(size_t offset, size_t end) { return end - offset < STRIDE ? end - offset : STRIDE; }

static void scan_binary(size_t row_size, Scan *scan, size_t end, size_t rows_max) {
    size_t rows = (end - scan->whole) / row_size;
    if (rows > rows_max - scan->rows) rows = rows_max - scan->rows;
    scan->rows += rows;
    scan->whole += rows * row_size;
    scan->scanned = scan->rows == rows_max ? scan->whole : end;
}

// Passes bytes that hold no quote and lie outside quotes.
static void scan_unquoted(const Framing *framing, Scan *scan, const char *bytes, size_t end) {
    if (end == scan->scanned) return;
    const char *line_feed = memrchr(bytes + scan->scanned, '\n', end - scan->scanned);
    if (line_feed) scan->whole = (size_t)(line_feed - bytes) + 1;
    size_t filled = end;
    while (framing->padded && filled > scan->scanned && bytes[filled - 1] == ' ') filled--;
    if (filled > scan->scanned)
        scan->mid_field =
            bytes[filled - 1] != '\n' && !memchr(framing->separators, bytes[filled - 1], strlen(framing->separators));
    scan->scanned = end;
}

static Scan scan_strides(const Framing *framing, Scan scan, const char *bytes, size_t end) {
    for (size_t at = scan.scanned; at < end; at += STRIDE) {
        uint64_t ends = row_ends(framing, &scan, bytes + at, stride_at(at, end));
        if (ends) scan.whole = at + STRIDE - (size_t)__builtin_clzll(ends);
    }
    scan.scanned = end;
    return scan;
}

// A lone quote after an ordinary byte either closes a field or is part of a bare one. So whatever came before, the
// border after it is outside quotes, and a scan can start there. Returns the first such border from `from`, or else
// `end`.
static size_t sure_border(const Framing *framing, const char *bytes, size_t from, size_t end) {
    for (const char *quote = bytes + from; (quote = memchr(quote + 1, '"', (size_t)(bytes + end - quote - 1)));) {
        if (quote + 1 == bytes + end) break;
        if (strchr("\"\n ", quote[-1]) || strchr(framing->separators, quote[-1])) continue;
        if (quote[1] == '\n' || quote[1] == '\r' || quote[1] == framing->separators[0])
            return (size_t)(quote + 1 - bytes);
    }
    return end;
}

void scan_all(const Framing *framing, Scan *scan, const char *bytes, size_t end) {
    if (end <= scan->scanned) return;
    if (framing->row_size) {
        scan_binary(framing->row_size, scan, end, SIZE_MAX);
        return;
    }
    if (!scan->quoted) {
        const char *quote = framing->separators[0] ? memchr(bytes + scan->scanned, '"', end - scan->scanned) : NULL;
        scan_unquoted(framing, scan, bytes, quote ? (size_t)(quote - bytes) : end);
    }
    Scan tail = {0};
    if (end - scan->scanned > TAIL_BYTES)
        tail = scan_strides(framing,
                            (Scan){.scanned = sure_border(framing, bytes, end - TAIL_BYTES, end), .mid_field = true},
                            bytes, end);
    *scan = tail.whole ? (Scan){end, tail.whole, scan->rows, tail.quoted, tail.mid_field}
                       : scan_strides(framing, *scan, bytes, end);
}

// The length of the blank line that the bytes begin with, or zero.
ALWAYS_INLINE size_t blank_length(const Framing *framing, const char *bytes, size_t length) {
    if (framing->blanks == BLANKS_ARE_ROWS) return 0;
    size_t at = 0;
    if (UNLIKELY(framing->blanks == BLANKS_MAY_HAVE_SEPARATORS))
        while (at < length && (bytes[at] == framing->separators[0] || (framing->padded && bytes[at] == ' '))) at++;
    if (at == 0)
        while (at < length && (bytes[at] == ' ' || bytes[at] == '\t') && !strchr(framing->separators, bytes[at])) at++;
    if (at < length && bytes[at] == '\r') at++;
    return at < length && bytes[at] == '\n' ? at + 1 : 0;
}

// A bit for each byte that a blank line might begin with.
ALWAYS_INLINE uint64_t blank_starts(const Framing *framing, const char *bytes) {
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (int i = 0; i < STRIDE; i += 16) {
        Sixteen some = sixteen_load(bytes + i);
        mask |= (uint64_t)sixteen_bits((Sixteen)((some <= ' ') | (some == (unsigned char)framing->separators[0]))) << i;
    }
    return mask;
}

// Counts the rows that end in the stride, unless one may be blank or the last that is wanted.
ALWAYS_INLINE bool count_at_once(const Framing *framing, Scan *scan, const char *bytes, size_t at, uint64_t ends,
                                 size_t rows_max) {
    if (!ends) return true;
    unsigned char first = (unsigned char)bytes[scan->whole];
    size_t rows = scan->rows + (size_t)__builtin_popcountll(ends);
    if (rows >= rows_max || first <= ' ' || first == (unsigned char)framing->separators[0] ||
        ends << 1 & blank_starts(framing, bytes + at))
        return false;
    scan->rows = rows;
    scan->whole = at + STRIDE - (size_t)__builtin_clzll(ends);
    return true;
}

void scan_rows(const Framing *framing, Scan *scan, const char *bytes, size_t end, size_t rows_max) {
    if (end <= scan->scanned || scan->rows >= rows_max) return;
    if (framing->row_size) {
        scan_binary(framing->row_size, scan, end, rows_max);
        return;
    }
    Scan local = *scan;
    for (size_t at = local.scanned; at < end; at += STRIDE) {
        uint64_t ends = row_ends(framing, &local, bytes + at, stride_at(at, end));
        if (count_at_once(framing, &local, bytes, at, ends, rows_max)) continue;
        for (; ends; ends &= ends - 1) {
            size_t row_end = at + (size_t)__builtin_ctzll(ends) + 1;
            local.rows += !blank_length(framing, bytes + local.whole, row_end - local.whole);
            local.whole = row_end;
            if (local.rows < rows_max) continue;
            *scan = (Scan){.scanned = row_end, .whole = row_end, .rows = rows_max};
            return;
        }
    }
    local.scanned = end;
    *scan = local;
}

size_t skip_blanks(const Framing *framing, Text text, size_t offset) {
    size_t length = 0;
    while (offset < text.length && (length = blank_length(framing, text.bytes + offset, text.length - offset)))
        offset += length;
    return offset;
}
