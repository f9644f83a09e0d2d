#include "runtime/straight_pattern.h"

#include "runtime/text_cursor.h"
#include "runtime/text_vectors.h"

#include <ctype.h>
#include <string.h>

enum { ASCII_END = 128, RUNS_MAX = 128, GROUPS_MAX = 32, STOPS_MAX = 2 };

// What a run is made of. No byte beyond ASCII is a member, though the characters that they make may match.
typedef struct Members {
    bool has[UINT8_MAX + 1];
} Members;

typedef enum Method {
    METHOD_ONE,   // Exactly one member.
    METHOD_UNTIL, // Any number, of all but the `stops`.
    METHOD_RANGE, // Any number, of those from the first of the `stops` to the second above that.
    METHOD_TABLE,
} Method;

typedef struct Run {
    Method method;
    uint8_t stops[STOPS_MAX];
    size_t least, most;
    Members members;
} Run;

struct StraightPattern {
    bool starts_text, ends_text;
    bool decisive; // No run could give a character to what follows, so a failure needs no second try.
    uint32_t run_count, bound_count;
    uint8_t bounds[2 * GROUPS_MAX]; // For each group's start and end, how many runs come before it.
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

static void choose_method(Run *run) {
    int first = -1, last = -1, count = 0, stop_count = 0;
    for (int byte = 0; byte < ASCII_END; byte++) {
        if (run->members.has[byte] && count++ == 0) first = byte;
        if (run->members.has[byte]) last = byte;
    }
    run->method = run->least == 1 && run->most == 1 ? METHOD_ONE : METHOD_TABLE;
    if (run->most != SIZE_MAX || count == 0) return;
    if (count == last - first + 1) {
        run->method = METHOD_RANGE;
        run->stops[0] = (uint8_t)first;
        run->stops[1] = (uint8_t)(last - first);
    } else if (count >= ASCII_END - STOPS_MAX) {
        run->method = METHOD_UNTIL;
        for (int byte = 0; byte < ASCII_END; byte++)
            if (!run->members.has[byte]) run->stops[stop_count++] = (uint8_t)byte;
        run->stops[1] = run->stops[stop_count - 1];
    }
}

// A run that varies cannot help by being shorter, if the next must start with something that it cannot hold.
static bool is_decisive(const StraightPattern *pattern) {
    for (uint32_t i = 0; i + 1 < pattern->run_count; i++) {
        const Run *run = &pattern->runs[i], *next = run + 1;
        for (int byte = 0; run->least != run->most && byte < ASCII_END; byte++)
            if (next->least == 0 || (run->members.has[byte] && next->members.has[byte])) return false;
    }
    return !pattern->ends_text;
}

// pattern := ["^"] {"(" | ")" | atom repeat} ["$"]. A repeat after a group, and "(?" and "(*", fail as atoms.
static bool read_pattern(Text rest, StraightPattern *pattern) {
    uint32_t open[GROUPS_MAX], depth = 0;
    pattern->starts_text = take_byte(&rest, '^');
    while (rest.length && !(pattern->ends_text = text_is(rest, "$"))) {
        if (take_byte(&rest, '(')) {
            if (pattern->bound_count == COUNT_OF(pattern->bounds)) return false;
            open[depth++] = pattern->bound_count + 1;
            pattern->bounds[pattern->bound_count] = (uint8_t)pattern->run_count;
            pattern->bound_count += 2;
        } else if (depth && take_byte(&rest, ')')) {
            pattern->bounds[open[--depth]] = (uint8_t)pattern->run_count;
        } else {
            Run *run = &pattern->runs[pattern->run_count];
            if (pattern->run_count++ == RUNS_MAX || !take_atom(&rest, &run->members) || !take_repeat(&rest, run))
                return false;
            choose_method(run);
        }
    }
    pattern->bounds[1] = (uint8_t)pattern->run_count;
    return depth == 0 && pattern->run_count > 0;
}

const StraightPattern *straight_pattern_compile(Arena *arena, Text text) {
    Arena scratch = {0};
    StraightPattern pattern = {.bound_count = 2,
                               .runs = ARENA_ARRAY(&scratch, Run, text.length < RUNS_MAX ? text.length : RUNS_MAX)};
    bool straight = read_pattern(text, &pattern);
    if (straight) {
        pattern.decisive = is_decisive(&pattern);
        pattern.runs = arena_copy(arena, pattern.runs, pattern.run_count * sizeof(Run));
    }
    arena_free(&scratch);
    return straight ? arena_copy(arena, &pattern, sizeof pattern) : NULL;
}

// The first place from `at` whose byte is no member; perhaps one past `length`.
ALWAYS_INLINE size_t scan(const Run *run, const char *bytes, size_t at, size_t length, bool by_range) {
    typedef signed char Signed __attribute__((vector_size(16)));
    for (; at < length; at += sizeof(Sixteen)) {
        Sixteen some = sixteen_load(bytes + at);
        Sixteen stops =
            by_range ? (Sixteen)(some - run->stops[0] > run->stops[1])
                     : (Sixteen)((some == run->stops[0]) | (some == run->stops[1])) | (Sixteen)((Signed)some < 0);
        uint32_t bits = sixteen_bits(stops);
        if (bits) return at + (size_t)__builtin_ctz(bits);
    }
    return at;
}

ALWAYS_INLINE size_t end_of_run(const Run *run, Text text, size_t at) {
    size_t end = at;
    if (run->method == METHOD_UNTIL)
        end = scan(run, text.bytes, at, text.length, false);
    else if (run->method == METHOD_RANGE)
        end = scan(run, text.bytes, at, text.length, true);
    else
        while (end < text.length && end - at < run->most && run->members.has[(uint8_t)text.bytes[end]]) end++;
    return end < text.length ? end : text.length;
}

ALWAYS_INLINE bool is_foreign(Text text, size_t at) { return at < text.length && (uint8_t)text.bytes[at] >= ASCII_END; }

static Verdict match_at(const StraightPattern *pattern, Text text, size_t at, size_t *bounds) {
    size_t places[RUNS_MAX + 1], *place = places;
    Verdict failure = pattern->decisive && pattern->starts_text ? VERDICT_NO_MATCH : VERDICT_UNKNOWN;
    for (const Run *run = pattern->runs, *last = run + pattern->run_count; run < last; run++) {
        *place++ = at;
        if (run->method == METHOD_ONE) {
            if (UNLIKELY(at == text.length || !run->members.has[(uint8_t)text.bytes[at]]))
                return is_foreign(text, at) ? VERDICT_UNKNOWN : failure;
            at++;
            continue;
        }
        size_t end = end_of_run(run, text, at);
        if (UNLIKELY(is_foreign(text, end))) return VERDICT_UNKNOWN;
        if (UNLIKELY(end - at < run->least)) return failure;
        at = end;
    }
    if (pattern->ends_text && at < text.length) return VERDICT_UNKNOWN;
    *place = at;
    for (uint32_t i = 0; i < pattern->bound_count; i++) bounds[i] = places[pattern->bounds[i]];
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
