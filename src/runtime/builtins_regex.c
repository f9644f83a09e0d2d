// Regular expressions, by PCRE2. Each context compiles a pattern once and keeps it in a small hash table, which is
// emptied when half full, so patterns that come from the data cannot exhaust memory.
#define PCRE2_CODE_UNIT_WIDTH 8

#include "runtime/arena_writer.h"
#include "runtime/builtins.h"
#include "runtime/regex.h"
#include "runtime/scalar_text.h"
#include "runtime/straight_pattern.h"
#include "runtime/tame_pattern.h"
#include "runtime/text_cursor.h"
#include "support/memory.h"

#include <pcre2.h>
#include <stdlib.h>

enum { SLOT_COUNT = 512, MESSAGE_BYTES = 256 };

typedef struct Regex {
    Text pattern;
    pcre2_code *code; // NULL in an empty slot.
    pcre2_match_data *match;
    const StraightPattern *straight; // Or NULL.
    size_t *bounds;                  // The start and end of each group of the latest match.
    uint32_t group_count;            // With the whole match as group 0.
    bool jitted;
} Regex;

struct RegexCache {
    const Regex *latest;
    uint32_t count;
    Arena patterns;
    Regex slots[SLOT_COUNT];
};

static PCRE2_SPTR units_of(Text text) { return (PCRE2_SPTR)(text.length ? text.bytes : ""); }

static const char *error_words(Arena *arena, int error) {
    PCRE2_UCHAR *words = arena_zeroed(arena, MESSAGE_BYTES);
    pcre2_get_error_message(error, words, MESSAGE_BYTES);
    return (const char *)words;
}

static pcre2_code *compile(Arena *arena, Text pattern, const char **fault) {
    int error;
    size_t offset;
    // \C could end a match in the middle of a character, which PCRE2 leaves undefined.
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    pcre2_code *code = pcre2_compile(units_of(pattern), pattern.length, options, &error, &offset, NULL);
    if (!code)
        *fault = arena_format(arena, "%s is not a regular expression: %s at offset %zu", text_excerpt(arena, pattern),
                              error_words(arena, error), offset);
    return code;
}

const char *regex_fault(Arena *arena, Text pattern) {
    const char *fault = NULL;
    pcre2_code_free(compile(arena, pattern, &fault));
    return fault;
}

void regex_cache_free(RegexCache *cache) {
    if (!cache) return;
    for (const Regex *regex = cache->slots; regex < cache->slots + SLOT_COUNT; regex++) {
        pcre2_match_data_free(regex->match);
        pcre2_code_free(regex->code);
    }
    arena_free(&cache->patterns);
    free(cache);
}

// The slot that has the pattern, or else the empty one where it belongs.
static Regex *slot_for(RegexCache *cache, Text pattern) {
    size_t slot = hash_text(pattern) % SLOT_COUNT;
    while (cache->slots[slot].code && !padded_text_equal(cache->slots[slot].pattern, pattern))
        slot = (slot + 1) % SLOT_COUNT;
    return &cache->slots[slot];
}

static Regex prepare(Text pattern, pcre2_code *code) {
    Regex regex = {.pattern = pattern, .code = code, .match = pcre2_match_data_create_from_pattern(code, NULL)};
    if (!regex.match) abort(); // Out of memory, as in support/memory.h.
    regex.bounds = pcre2_get_ovector_pointer(regex.match);
    regex.group_count = pcre2_get_ovector_count(regex.match);
    // Success does not say that there is machine code: a pattern may start with (*NO_JIT).
    size_t machine_code_size = 0;
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code_size);
    regex.jitted = machine_code_size > 0;
    return regex;
}

static const Regex *add_regex(Context *context, Text pattern) {
    pcre2_code *code = compile(context->arena, pattern, &context->reason);
    if (!code) return NULL;
    if (!context->regexes || context->regexes->count == SLOT_COUNT / 2) {
        regex_cache_free(context->regexes);
        context->regexes = memory_zeroed(1, sizeof(RegexCache));
    }
    RegexCache *cache = context->regexes;
    Regex *regex = slot_for(cache, pattern);
    *regex = prepare(arena_text(&cache->patterns, pattern), code);
    regex->straight = straight_pattern_compile(&cache->patterns, pattern);
    cache->count++;
    return cache->latest = regex;
}

// NULL, with the reason set, if the pattern is faulty.
ALWAYS_INLINE const Regex *regex_for(Context *context, Text pattern) {
    RegexCache *cache = context->regexes;
    if (UNLIKELY(!cache)) return add_regex(context, pattern);
    if (padded_text_equal(cache->latest->pattern, pattern)) return cache->latest;
    const Regex *regex = slot_for(cache, pattern);
    return regex->code ? (cache->latest = regex) : add_regex(context, pattern);
}

static int search_patiently(const Regex *regex, Text text, size_t from, uint32_t options) {
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    if (!limits) abort(); // Out of memory.
    pcre2_set_match_limit(limits, UINT32_MAX);
    int outcome = pcre2_match(regex->code, units_of(text), text.length, from, options, regex->match, limits);
    pcre2_match_context_free(limits);
    return outcome;
}

// One more than the highest group that matched; zero for no match; negative, with the reason set, for a failure.
ALWAYS_INLINE int search(Context *context, const Regex *regex, Text text, size_t from, uint32_t options) {
    Verdict verdict = regex->straight && !options ? straight_pattern_search(regex->straight, text, from, regex->bounds)
                                                  : VERDICT_UNKNOWN;
    if (verdict != VERDICT_UNKNOWN) return verdict == VERDICT_MATCH ? (int)regex->group_count : 0;
    int outcome = PCRE2_ERROR_JIT_STACKLIMIT;
    if (regex->jitted)
        outcome = pcre2_jit_match(regex->code, units_of(text), text.length, from, options, regex->match, NULL);
    if (UNLIKELY(outcome == PCRE2_ERROR_JIT_STACKLIMIT))
        outcome =
            pcre2_match(regex->code, units_of(text), text.length, from, options | PCRE2_NO_JIT, regex->match, NULL);
    if (UNLIKELY(outcome == PCRE2_ERROR_MATCHLIMIT) && pattern_is_tame(regex->pattern))
        outcome = search_patiently(regex, text, from, options);
    if (outcome == PCRE2_ERROR_NOMATCH) return 0;
    if (UNLIKELY(outcome < 0))
        context_fail_format(context, "the regular expression %s gave up on %s: %s",
                            text_excerpt(context->arena, regex->pattern), text_excerpt(context->arena, text),
                            error_words(context->arena, outcome));
    return outcome;
}

Match regex_find(Context *context, Text text, Text pattern) {
    const Regex *regex = regex_for(context, pattern);
    return regex ? (Match){search(context, regex, text, 0, 0), regex->bounds} : (Match){.count = -1};
}
static Text group_text(const Regex *regex, Text text, int matched, size_t group) {
    return match_group((Match){matched, regex->bounds}, text, group);
}

bool builtin_regex_test(Context *context, Text text, Text pattern, bool *result) {
    const Regex *regex = regex_for(context, pattern);
    int matched = regex ? search(context, regex, text, 0, 0) : -1;
    *result = matched > 0;
    return matched >= 0;
}

bool builtin_regex_match(Context *context, Text text, Text pattern, List *result) {
    const Regex *regex = regex_for(context, pattern);
    int matched = regex ? search(context, regex, text, 0, 0) : -1;
    *result = (List){0};
    if (matched <= 0) return matched == 0;
    Text *groups = arena_allocate(context->arena, regex->group_count * sizeof(Text));
    for (size_t i = 0; i < regex->group_count; i++) groups[i] = group_text(regex, text, matched, i);
    *result = (List){groups, regex->group_count, 0};
    return true;
}

static bool is_marker(char byte) { return byte == '$' || byte == '\\'; }

// reference := "&" (after "$") | digit [digit], with the second digit only if there is such a group. Else -1.
static int take_reference(Text *rest, char marker, const Regex *regex) {
    if (marker == '$' && take_byte(rest, '&')) return 0;
    Text ahead = *rest, digits = take_digits(&ahead);
    if (digits.length == 0) return -1;
    int one = digits.bytes[0] - '0', two = digits.length > 1 ? one * 10 + (digits.bytes[1] - '0') : 0;
    bool takes_two = two >= 10 && (uint32_t)two < regex->group_count;
    take_bytes(rest, takes_two ? 2 : 1);
    return takes_two ? two : one;
}

// Appends the replacement for the latest match.
static bool expand(Context *context, ArenaWriter *writer, const Regex *regex, Text text, int matched, Text rest) {
    while (writer->length <= TEXT_BYTES_MAX) {
        size_t plain = 0;
        while (plain < rest.length && !is_marker(rest.bytes[plain])) plain++;
        writer_append(writer, take_bytes(&rest, plain));
        if (rest.length == 0) return true;
        Text marker = take_bytes(&rest, 1);
        int group = take_byte(&rest, marker.bytes[0]) ? -1 : take_reference(&rest, marker.bytes[0], regex);
        if (group >= (int)regex->group_count)
            return context_fail_format(context, "the replacement uses group %d, which %s does not have", group,
                                       text_excerpt(context->arena, regex->pattern));
        writer_append(writer, group < 0 ? marker : group_text(regex, text, matched, (size_t)group));
    }
    return context_fail(context, REASON_TOO_LARGE);
}

bool builtin_regex_replace(Context *context, Text text, Text pattern, Text replacement, bool all, Text *result) {
    const Regex *regex = regex_for(context, pattern);
    int matched = regex ? search(context, regex, text, 0, 0) : -1;
    *result = text;
    if (matched <= 0) return matched == 0;
    ArenaWriter writer = {.arena = context->arena};
    size_t copied = 0;
    while (matched > 0) {
        size_t start = regex->bounds[0], end = regex->bounds[1];
        writer_append(&writer, text_slice(text, (int64_t)copied, (int64_t)start - (int64_t)copied));
        if (!expand(context, &writer, regex, text, matched, replacement)) return false;
        copied = end;
        // As in Perl, an empty match is not followed by another at the same place.
        matched = all ? search(context, regex, text, end, start == end ? PCRE2_NOTEMPTY_ATSTART : 0) : 0;
    }
    if (matched < 0) return false;
    writer_append(&writer, text_slice(text, (int64_t)copied, INT64_MAX));
    return writer_finish_text(&writer, context, result);
}

static void add_text(ArenaWriter *texts, Text text) {
    *(Text *)(void *)writer_reserve(texts, sizeof text) = text;
    texts->length += sizeof text;
}

bool builtin_regex_pieces(Context *context, Text text, Text pattern, int64_t group, List *result) {
    const Regex *regex = regex_for(context, pattern);
    if (!regex) return false;
    if (group >= regex->group_count)
        return context_fail_format(context, "%s has no such group", text_excerpt(context->arena, pattern));
    ArenaWriter pieces = {.arena = context->arena};
    size_t copied = 0;
    int matched = search(context, regex, text, 0, 0);
    while (matched > 0) {
        size_t start = regex->bounds[0], end = regex->bounds[1];
        if (group >= 0) {
            add_text(&pieces, group_text(regex, text, matched, (size_t)group));
        } else if (end > copied && start < text.length) {
            add_text(&pieces, text_slice(text, (int64_t)copied, (int64_t)start - (int64_t)copied));
            copied = end;
        }
        matched = search(context, regex, text, end, start == end ? PCRE2_NOTEMPTY_ATSTART : 0);
    }
    if (matched < 0) return false;
    if (group < 0) add_text(&pieces, text_slice(text, (int64_t)copied, INT64_MAX));
    *result = (List){(void *)writer_finish(&pieces).bytes, (uint32_t)(pieces.length / sizeof(Text)), 0};
    return true;
}
