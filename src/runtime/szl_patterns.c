// Sawzall's uses of regular expressions. Unlike River's own, they leave out the groups after the last that matched.
#include "runtime/builtins.h"
#include "runtime/regex.h"
#include "runtime/text_cursor.h"

#include <string.h>

enum { PIECES_AT_FIRST = 16 };

bool builtin_szl_match_texts(Context *context, Text text, Text pattern, List *result) {
    Match match = regex_find(context, text, pattern);
    if (match.count < 0) return false;
    Text *groups = arena_allocate(context->arena, (size_t)match.count * sizeof *groups);
    for (size_t i = 0; i < (size_t)match.count; i++) groups[i] = match_group(match, text, i);
    *result = (List){groups, (uint32_t)match.count, 0};
    return true;
}

bool builtin_szl_match_positions(Context *context, Text text, Text pattern, List *result) {
    Match match = regex_find(context, text, pattern);
    if (match.count < 0) return false;
    int64_t *positions = arena_zeroed(context->arena, 2 * (size_t)match.count * sizeof *positions);
    for (int i = 0; i < 2 * match.count; i++)
        if (match.bounds[i] != SIZE_MAX)
            builtin_character_count(context, (Text){text.bytes, match.bounds[i]}, &positions[i]);
    *result = (List){positions, 2 * (uint32_t)match.count, 0};
    return true;
}

typedef struct Saw {
    Context *context;
    Text rest;
    bool has_cut; // So an empty match just here would be a second one at the same place.
    Text *pieces;
    uint32_t count, capacity;
} Saw;

ALWAYS_INLINE void add_piece(Saw *saw, Text piece) {
    if (UNLIKELY(saw->count == saw->capacity)) {
        saw->capacity = saw->capacity ? 2 * saw->capacity : PIECES_AT_FIRST;
        Text *pieces = arena_allocate(saw->context->arena, saw->capacity * sizeof *pieces);
        if (saw->count) memcpy(pieces, saw->pieces, saw->count * sizeof *pieces);
        saw->pieces = pieces;
    }
    saw->pieces[saw->count++] = piece;
}

// Gives the match's count. A pattern that is `alone` moves on by a character, and does not match nothing again.
ALWAYS_INLINE int cut(Saw *saw, Text pattern, char role, bool alone) {
    Match match = regex_find(saw->context, saw->rest, pattern);
    if (UNLIKELY(alone && match.count > 0 && match.bounds[1] == 0 && saw->has_cut)) {
        if (saw->rest.length == 0) return 0;
        builtin_character_slice(saw->context, saw->rest, 1, INT64_MAX, &saw->rest);
        match = regex_find(saw->context, saw->rest, pattern);
    }
    if (match.count <= 0) return match.count;
    if (role == 'm' || (role == 's' && match.count == 1)) add_piece(saw, match_group(match, saw->rest, 0));
    for (size_t i = 1; role == 's' && i < (size_t)match.count; i++) add_piece(saw, match_group(match, saw->rest, i));
    take_bytes(&saw->rest, match.bounds[1]);
    saw->has_cut = true;
    return match.count;
}

// Each pattern has a role: m keeps the match, s its groups, and k nothing. One more role asks for the rest as a last
// piece.
bool builtin_szl_saw(Context *context, Text text, List patterns, Text roles, int64_t rounds, List *result) {
    Saw saw = {context, .rest = text};
    if (roles.length < patterns.count) return context_fail(context, "each pattern needs a role");
    for (int outcome = patterns.count > 0; outcome > 0 && rounds > 0; rounds--) {
        size_t length = saw.rest.length;
        uint32_t count = saw.count;
        for (uint32_t i = 0; outcome > 0 && i < patterns.count; i++)
            outcome = cut(&saw, ((const Text *)patterns.items)[i], roles.bytes[i], patterns.count == 1);
        if (outcome < 0) return false;
        if (saw.count > CONTAINER_ITEMS_MAX) return context_fail(context, REASON_TOO_LARGE);
        if (outcome == 0 || patterns.count == 1 || saw.rest.length < length) continue;
        // A whole round that takes nothing would go on for ever, and counts for nothing.
        saw.count = count;
        break;
    }
    if (roles.length > patterns.count) add_piece(&saw, saw.rest);
    *result = (List){saw.pieces, saw.count, 0};
    return true;
}
