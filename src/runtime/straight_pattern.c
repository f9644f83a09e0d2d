#include "runtime/straight_pattern.h"

#include "runtime/text_cursor.h"
#include "runtime/text_vectors.h"
#include "runtime/value.h"

#include <ctype.h>
#include <string.h>

enum { ASCII_END = 128, RUNS_MAX = 128, GROUPS_MAX = 32, STOPS_MAX = 2 };

// What a run is made of. No byte beyond ASCII is a member, though the characters that they make may match.
typedef struct Members {
    bool has[UINT8_MAX + 1];
} Members;

typedef struct Run {
    // With `scans`, it ends at a byte that is one of the `stops`, or not from `low` to `span` above that.
    char stops[STOPS_MAX][sizeof(Sixteen)], low[sizeof(Sixteen)], span[sizeof(Sixteen)];
    uint64_t tail, tail_mask; // Up to eight literal bytes that follow it.
    size_t least, most, tail_length;
    bool scans;
    Members members;
} Run;

// A group's start or end: so many bytes after the end of a run, counted from 1, or else after the match's start.
typedef struct Bound {
    uint8_t run, offset;
} Bound;

struct StraightPattern {
    bool starts_text, ends_text;
    bool decisive; // No run could give a character to what follows, so a failure needs no second try.
    uint32_t run_count, bound_count;
    Bound bounds[2 * GROUPS_MAX];
    Run *runs;
};

static void add_range(Members *members, int low, int high) {
    for (int byte = low; byte <= high; byte++) members->has[byte] = true;
}

static bool is_in_class(int letter, int byte) {
    return letter == 'd'   ? byte >= '0' && byte <= '9'
           : letter == 's' ? byte_is_space((char)byte)
                           : isalnum(byte) || byte == '_';
}

// class := "\" ("d" | "s" | "w"), or their capitals for the rest
static bool take_class(Text *rest, Members *members) {
    if (rest->length < 2 || rest->bytes[0] != '\\' || !rest->bytes[1] || !strchr("dswDSW", rest->bytes[1]))
        return false;
    int letter = (unsigned char)take_bytes(rest, 2).bytes[1];
    for (int byte = 0; byte < ASCII_END; byte++)
        members->has[byte] |= is_in_class(tolower(letter), byte) == (letter >= 'a');
    return true;
}

// character := "\" (punctuation | " " | "t" | "n" | "r") | any other in ASCII that is not `special`. Else -1.
static int take_character(Text *rest, const char *special) {
    bool escaped = take_byte(rest, '\\');
    int byte = rest->length ? (unsigned char)take_bytes(rest, 1).bytes[0] : 0;
    if (byte == 0 || byte >= ASCII_END) return -1;
    if (!escaped) return strchr(special, byte) ? -1 : byte;
    return byte == 't' ? '\t' : byte == 'n' ? '\n' : byte == 'r' ? '\r' : ispunct(byte) || byte == ' ' ? byte : -1;
}

// After "[": ["^"] (class | character ["-" character])+ "]", where a first "]" is a character
static bool take_set(Text *rest, Members *members) {
    bool negated = take_byte(rest, '^');
    if (rest->length && strchr(":.=", rest->bytes[0]) && !negated) return false;
    do {
        if (take_class(rest, members)) continue;
        int low = take_character(rest, "["), high = low;
        if (rest->length > 1 && rest->bytes[1] != ']' && take_byte(rest, '-')) high = take_character(rest, "[");
        if (low < 0 || high < low) return false;
        add_range(members, low, high);
    } while (!take_byte(rest, ']'));
    for (int byte = 0; negated && byte < ASCII_END; byte++) members->has[byte] = !members->has[byte];
    return true;
}

// atom := "[" set | class | "." | character
static bool take_atom(Text *rest, Members *members) {
    if (take_byte(rest, '[')) return take_set(rest, members);
    if (take_class(rest, members)) return true;
    if (take_byte(rest, '.')) {
        add_range(members, 0, ASCII_END - 1);
        members->has['\n'] = false;
        return true;
    }
    int byte = take_character(rest, "^$|?*+(){}");
    if (byte >= 0) members->has[byte] = true;
    return byte >= 0;
}

static bool take_count(Text *rest, size_t *count) {
    Text digits = take_digits(rest);
    if (digits.length - 1 >= 5) return false;
    *count = 0;
    for (size_t i = 0; i < digits.length; i++) *count = *count * 10 + (size_t)(digits.bytes[i] - '0');
    return true;
}

// repeat := ["*" | "+" | "?" | "{" count ["," [count]] "}"]
static bool take_repeat(Text *rest, Run *run) {
    run->least = run->most = 1;
    if (take_byte(rest, '{')) {
        if (!take_count(rest, &run->least)) return false;
        run->most = run->least;
        if (take_byte(rest, ',') && !take_count(rest, &run->most)) run->most = SIZE_MAX;
        return take_byte(rest, '}');
    }
    int sign = rest->length && rest->bytes[0] && strchr("*+?", rest->bytes[0]) ? take_bytes(rest, 1).bytes[0] : 0;
    if (sign == '*' || sign == '?') run->least = 0;
    if (sign == '*' || sign == '+') run->most = SIZE_MAX;
    return true;
}

static void plan_scan(Run *run) {
    int first = -1, last = -1, count = 0, stop_count = 0;
    for (int byte = 0; byte < ASCII_END; byte++) {
        if (run->members.has[byte] && count++ == 0) first = byte;
        if (run->members.has[byte]) last = byte;
    }
    run->scans = run->most == SIZE_MAX && count > 0 && last - first + 1 - count <= STOPS_MAX;
    if (!run->scans) return;
    memset(run->low, first, sizeof run->low);
    memset(run->span, last - first, sizeof run->span);
    memset(run->stops, ASCII_END, sizeof run->stops);
    for (int byte = first; byte < last; byte++)
        if (!run->members.has[byte]) memset(run->stops[stop_count++], byte, sizeof *run->stops);
}

// The one byte that the run can be, or -1.
static int literal_of(const Run *run) {
    const bool *has = run->members.has, *first = memchr(has, true, ASCII_END);
    bool alone = first && !memchr(first + 1, true, (size_t)(has + ASCII_END - first));
    return alone && run->least == 1 && run->most == 1 ? (int)(first - has) : -1;
}

// A run that varies cannot help by being shorter, if what comes next must start with something that it cannot hold.
static bool is_parted_from(const Run *run, const Run *next) {
    for (int byte = 0; run->least != run->most && !run->tail_length && byte < ASCII_END; byte++)
        if (next->least == 0 || (run->members.has[byte] && next->members.has[byte])) return false;
    return true;
}

static bool add_run(StraightPattern *pattern, Run run) {
    bool first = pattern->run_count == 0;
    Run *latest = &pattern->runs[first ? 0 : pattern->run_count - 1];
    int literal = literal_of(&run);
    pattern->decisive &= first || is_parted_from(latest, &run);
    if (!first && literal >= 0 && latest->tail_length < sizeof latest->tail) {
        latest->tail |= (uint64_t)literal << 8 * latest->tail_length;
        latest->tail_mask |= (uint64_t)UINT8_MAX << 8 * latest->tail_length++;
        return true;
    }
    if (pattern->run_count == RUNS_MAX) return false;
    plan_scan(&run);
    pattern->runs[pattern->run_count++] = run;
    return true;
}

static Bound bound_here(const StraightPattern *pattern) {
    uint32_t count = pattern->run_count;
    return (Bound){(uint8_t)count, (uint8_t)(count ? pattern->runs[count - 1].tail_length : 0)};
}

// pattern := ["^"] {"(" | ")" | atom repeat} ["$"]. A repeat after a group, and "(?" and "(*", fail as atoms.
static bool read_pattern(Text rest, StraightPattern *pattern) {
    uint32_t open[GROUPS_MAX], depth = 0;
    pattern->starts_text = take_byte(&rest, '^');
    while (rest.length && !text_is(rest, "$")) {
        Run run = {0};
        if (take_byte(&rest, '(')) {
            if (pattern->bound_count == COUNT_OF(pattern->bounds)) return false;
            open[depth++] = pattern->bound_count + 1;
            pattern->bounds[pattern->bound_count] = bound_here(pattern);
            pattern->bound_count += 2;
        } else if (depth && take_byte(&rest, ')')) {
            pattern->bounds[open[--depth]] = bound_here(pattern);
        } else if (!take_atom(&rest, &run.members) || !take_repeat(&rest, &run) || !add_run(pattern, run)) {
            return false;
        }
    }
    pattern->ends_text = rest.length > 0;
    pattern->bounds[1] = bound_here(pattern);
    return depth == 0 && pattern->run_count > 0;
}

const StraightPattern *straight_pattern_compile(Arena *arena, Text text) {
    Arena scratch = {0};
    StraightPattern pattern = {.decisive = true,
                               .bound_count = 2,
                               .runs = ARENA_ARRAY(&scratch, Run, text.length < RUNS_MAX ? text.length : RUNS_MAX)};
    bool straight = read_pattern(text, &pattern);
    if (straight) pattern.runs = arena_copy(arena, pattern.runs, pattern.run_count * sizeof(Run));
    arena_free(&scratch);
    return straight ? arena_copy(arena, &pattern, sizeof pattern) : NULL;
}

// The first place from `at` whose byte is no member, or the end.
ALWAYS_INLINE size_t end_of_run(const Run *run, Text text, size_t at) {
    if (!run->scans) {
        size_t limit = text.length - at < run->most ? text.length : at + run->most;
        while (at < limit && run->members.has[(uint8_t)text.bytes[at]]) at++;
        return at;
    }
    for (; at < text.length; at += sizeof(Sixteen)) {
        Sixteen some = sixteen_load(text.bytes + at);
        uint32_t stops =
            sixteen_bits((Sixteen)((some - sixteen_load(run->low) > sixteen_load(run->span)) |
                                   (some == sixteen_load(run->stops[0])) | (some == sixteen_load(run->stops[1]))));
        if (!stops) continue;
        at += (size_t)__builtin_ctz(stops);
        if (UNLIKELY(at > text.length)) break;
        return at;
    }
    return text.length;
}

ALWAYS_INLINE bool is_foreign(Text text, size_t at) { return at < text.length && (uint8_t)text.bytes[at] >= ASCII_END; }

// A run that a foreign byte has cut short fails in its tail, or else is found out here.
static Verdict match_at(const StraightPattern *pattern, Text text, size_t at, size_t *bounds) {
    size_t ends[RUNS_MAX + 1], *next = ends;
    *next++ = at;
    for (const Run *run = pattern->runs, *last = run + pattern->run_count; run < last; run++) {
        size_t end = *next++ = end_of_run(run, text, at);
        bool fits = end - at >= run->least && text.length - end >= run->tail_length;
        if (fits && run->tail_length) fits = (load_word(text.bytes + end) & run->tail_mask) == run->tail;
        if (UNLIKELY((!fits || !run->tail_length) && is_foreign(text, end))) return VERDICT_UNKNOWN;
        if (UNLIKELY(!fits)) return pattern->decisive && pattern->starts_text ? VERDICT_NO_MATCH : VERDICT_UNKNOWN;
        at = end + run->tail_length;
    }
    if (pattern->ends_text && at < text.length) return VERDICT_UNKNOWN;
    for (uint32_t i = 0; i < pattern->bound_count; i++)
        bounds[i] = ends[pattern->bounds[i].run] + pattern->bounds[i].offset;
    return VERDICT_MATCH;
}

Verdict straight_pattern_search(const StraightPattern *pattern, Text text, size_t from, size_t *bounds) {
    const Run *first = pattern->runs;
    if (pattern->starts_text && from > 0) return VERDICT_UNKNOWN;
    if (!pattern->starts_text && first->least > 0) {
        // PCRE2 is quicker at finding a distant start.
        size_t near = text.length - from < sizeof(Sixteen) ? text.length : from + sizeof(Sixteen);
        while (from < near && !first->members.has[(uint8_t)text.bytes[from]] && !is_foreign(text, from)) from++;
        if (from == near) return from == text.length ? VERDICT_NO_MATCH : VERDICT_UNKNOWN;
    }
    return match_at(pattern, text, from, bounds);
}
