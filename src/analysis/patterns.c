#include "analysis/patterns.h"

#include <ctype.h>
#include <string.h>

enum { SETS_MAX = 128 };

static bool take(Text *rest, char wanted) {
    if (rest->length == 0 || rest->bytes[0] != wanted) return false;
    *rest = (Text){rest->bytes + 1, rest->length - 1};
    return true;
}

// character := "\" punctuation | any other ASCII character that is not among `special`
// Returns -1 for anything else.
static int take_character(Text *rest, const char *special) {
    bool escaped = take(rest, '\\');
    if (rest->length == 0) return -1;
    int byte = (unsigned char)rest->bytes[0];
    if (byte == 0 || byte >= 128 || (escaped ? !ispunct(byte) : strchr(special, byte) != NULL)) return -1;
    take(rest, (char)byte);
    return byte;
}

// member := "\d" | character ["-" character]
static bool take_member(Text *rest, const char *special, bool ranges, ByteSet *set) {
    int low = '0', high = '9';
    if (rest->length >= 2 && memcmp(rest->bytes, "\\d", 2) == 0) {
        *rest = (Text){rest->bytes + 2, rest->length - 2};
    } else {
        low = high = take_character(rest, special);
        if (ranges && take(rest, '-')) high = take_character(rest, special);
    }
    if (low < 0 || high < low) return false;
    for (int byte = low; byte <= high; byte++) set->has[byte] = true;
    return true;
}

// atom := "[" member+ "]" | member
static bool take_atom(Text *rest, ByteSet *set) {
    if (!take(rest, '[')) return take_member(rest, "^$.|?*+()[]{}", false, set);
    // These open POSIX's named classes.
    if (rest->length && strchr(":.=", rest->bytes[0])) return false;
    do {
        if (!take_member(rest, "^[]-", true, set)) return false;
    } while (!take(rest, ']'));
    return true;
}

// repeat := ["{" digits "}"]
// Returns 0 for any other quantifier in braces.
static uint32_t take_repeat(Text *rest) {
    if (!take(rest, '{')) return 1;
    uint32_t count = 0;
    while (rest->length && isdigit((unsigned char)rest->bytes[0]) && count <= SETS_MAX) {
        count = count * 10 + (uint32_t)(rest->bytes[0] - '0');
        take(rest, rest->bytes[0]);
    }
    return take(rest, '}') ? count : 0;
}

// run := (atom repeat)+
static bool take_run(Arena *arena, Text rest, Shortcut *shortcut) {
    do {
        ByteSet set = {0};
        uint32_t count = take_atom(&rest, &set) ? take_repeat(&rest) : 0;
        if (count == 0 || shortcut->sets.count + count > SETS_MAX) return false;
        while (count--) VECTOR_PUSH(arena, &shortcut->sets, set);
    } while (rest.length);
    return true;
}

static bool spell_literal(Arena *arena, Shortcut *shortcut) {
    char *bytes = arena_allocate(arena, shortcut->sets.count);
    for (uint32_t i = 0; i < shortcut->sets.count; i++) {
        uint32_t members = 0;
        for (int byte = 0; byte < 128; byte++) {
            if (shortcut->sets.items[i].has[byte] && members++ == 0) bytes[i] = (char)byte;
        }
        if (members != 1) return false;
    }
    shortcut->literal = (Text){bytes, shortcut->sets.count};
    return true;
}

static bool is_builtin(const Expression *expression, BuiltinId builtin) {
    return expression->kind == EXPRESSION_BUILTIN && expression->builtin == builtin;
}

static Shortcut shortcut_of_call(Arena *arena, const Expression *call) {
    Shortcut shortcut = {SHORTCUT_TEST, call, call->operands.items[0], call->operands.items[1], false, {0}, {0}};
    if (shortcut.pattern->kind != EXPRESSION_TEXT) return shortcut;
    Text pattern = shortcut.pattern->text;
    bool anchored = take(&pattern, '^');
    if (!take_run(arena, pattern, &shortcut)) return shortcut;
    if (anchored || spell_literal(arena, &shortcut)) shortcut.kind = anchored ? SHORTCUT_PREFIX : SHORTCUT_SEARCH;
    return shortcut;
}

static Shortcut shortcut_of_replace(Arena *arena, const Expression *call) {
    Shortcut shortcut = shortcut_of_call(arena, call);
    const Expression *replacement = call->operands.items[2];
    if (shortcut.kind != SHORTCUT_SEARCH || replacement->kind != EXPRESSION_TEXT) return (Shortcut){0};
    for (size_t i = 0; i < replacement->text.length; i++)
        if (replacement->text.bytes[i] == '$' || replacement->text.bytes[i] == '\\') return (Shortcut){0};
    shortcut.kind = SHORTCUT_REPLACE;
    return shortcut;
}

// A match gives a list of at least one text, so `length(regex_match(...)) > 0` only asks whether there is one.
static Shortcut shortcut_of_comparison(Arena *arena, const Expression *comparison, int64_t bound, bool negated) {
    const Expression *size = comparison->operands.items[0], *limit = comparison->operands.items[1];
    if (limit->kind != EXPRESSION_INTEGER || limit->integer != bound || limit->type->kind != TYPE_SIGNED)
        return (Shortcut){0};
    while (size->kind == EXPRESSION_CONVERT && size->type->kind == TYPE_SIGNED && size->type->size >= 4)
        size = size->operands.items[0];
    if (size->kind != EXPRESSION_LENGTH || !is_builtin(size->operands.items[0], BUILTIN_ID_regex_match))
        return (Shortcut){0};
    Shortcut shortcut = shortcut_of_call(arena, size->operands.items[0]);
    shortcut.negated = negated;
    return shortcut;
}

Shortcut shortcut_for(Arena *arena, const Expression *expression) {
    if (is_builtin(expression, BUILTIN_ID_regex_test)) return shortcut_of_call(arena, expression);
    if (is_builtin(expression, BUILTIN_ID_regex_replace)) return shortcut_of_replace(arena, expression);
    switch (expression->kind) {
    case EXPRESSION_GREATER:
    case EXPRESSION_NOT_EQUAL: return shortcut_of_comparison(arena, expression, 0, false);
    case EXPRESSION_GREATER_EQUAL: return shortcut_of_comparison(arena, expression, 1, false);
    case EXPRESSION_EQUAL: return shortcut_of_comparison(arena, expression, 0, true);
    default: return (Shortcut){0};
    }
}

static bool is_local(const Expression *expression, const Local *local) {
    return expression->kind == EXPRESSION_LOCAL && expression->local == local;
}

// Of `whole == "..."`, where `whole` may be a slice from the start.
static int lead_of_equality(const Expression *whole, const Expression *literal, const Local *piece) {
    const Expression *const *parts = whole->operands.items;
    if (whole->kind == EXPRESSION_SLICE && parts[1]->kind == EXPRESSION_INTEGER && parts[1]->integer == 0 &&
        parts[2]->kind == EXPRESSION_INTEGER)
        whole = parts[0];
    bool known = is_local(whole, piece) && literal->kind == EXPRESSION_TEXT && literal->text.length;
    return known ? (uint8_t)literal->text.bytes[0] : -1;
}

// A byte that the piece must begin with, or else the condition is false and cannot fail.
static int lead_of(Arena *arena, const Expression *condition, const Local *piece) {
    while (condition->kind == EXPRESSION_AND) condition = condition->operands.items[0];
    Shortcut shortcut = shortcut_for(arena, condition);
    if (shortcut.kind == SHORTCUT_PREFIX && !shortcut.negated && is_local(shortcut.subject, piece)) {
        shortcut.sets.count = shortcut.sets.count != 0;
        return shortcut.sets.count && spell_literal(arena, &shortcut) ? shortcut.literal.bytes[0] : -1;
    }
    if (condition->kind != EXPRESSION_EQUAL) return -1;
    return lead_of_equality(condition->operands.items[0], condition->operands.items[1], piece);
}

Cutting cutting_for(Arena *arena, const Statement *loop, const Expression *items) {
    bool tokens = is_builtin(items, BUILTIN_ID_tokenize);
    if (!tokens && !is_builtin(items, BUILTIN_ID_split_text)) return (Cutting){0};
    const Expression *const *parts = items->operands.items;
    if (parts[1]->kind != EXPRESSION_TEXT || parts[1]->text.length != 1 ||
        (uint8_t)parts[1]->text.bytes[0] >= sizeof(ByteSet) || (tokens && parts[2]->kind != EXPRESSION_INTEGER))
        return (Cutting){0};
    const Statement *only = loop->body.count == 1 ? loop->body.items[0] : NULL;
    bool filters = only && only->kind == STATEMENT_IF && !only->otherwise.count;
    int lead = filters ? lead_of(arena, only->value, loop->local) : -1;
    char separator = parts[1]->text.bytes[0];
    return (Cutting){parts[0], separator, !tokens || parts[2]->integer, lead == separator ? -1 : lead};
}
