// Infers the members and types of JSON Lines. A line is first checked by the decoder, so the walk here can trust it.
#include "io/formats.h"
#include "io/shapes.h"
#include "runtime/json_string.h"
#include "runtime/text_cursor.h"

#include <string.h>

// What lies deeper, or in an object with more keys, is kept as JSON text.
enum { NESTING_MAX = 12, NESTED_KEYS_MAX = 500 };

// All the values that were met at one place.
typedef struct Place {
    Text name;
    unsigned sightings;
    VECTOR(struct Place *) members;
    struct Place *items;
} Place;

typedef struct Walk {
    Context context;
    const EndpointSettings *settings;
    Text rest;
} Walk;

static bool take_mark(Walk *walk, char mark) {
    skip_spaces(&walk->rest);
    return take_byte(&walk->rest, mark);
}

// After its opening quote. Half a surrogate pair is left as it is spelt.
static Text take_string(Walk *walk) {
    size_t length = 0;
    while (walk->rest.bytes[length] != '"') length += walk->rest.bytes[length] == '\\' ? 2 : 1;
    Text text = take_bytes(&walk->rest, length);
    take_byte(&walk->rest, '"');
    if (memchr(text.bytes, '\\', length)) json_unescape(&walk->context, &text);
    return text;
}

// `*next` is where to look first, since members tend to keep their order. NULL if there is no room for another.
static Place *find_member(Walk *walk, Place *place, Text name, uint32_t *next, uint32_t count_max) {
    for (uint32_t tried = 0; tried < place->members.count; tried++) {
        Place *member = place->members.items[*next % place->members.count];
        *next = *next % place->members.count + 1;
        if (text_equal(member->name, name)) return member;
    }
    if (place->members.count == count_max) return NULL;
    Place *member = ARENA_NEW(walk->context.arena, Place);
    member->name = name;
    VECTOR_PUSH(walk->context.arena, &place->members, member);
    return member;
}

static void walk_value(Walk *walk, Place *place, uint32_t depth);

static Sighting walk_members(Walk *walk, Place *place, uint32_t depth) {
    bool fits = depth < NESTING_MAX && !(place->sightings & SEEN_TEXT);
    for (uint32_t next = 0; !take_mark(walk, '}'); take_mark(walk, ',')) {
        take_mark(walk, '"');
        Text name = take_string(walk);
        take_mark(walk, ':');
        bool nameable = name.length && !memchr(name.bytes, '\0', name.length);
        Place *member = fits && nameable
                            ? find_member(walk, place, name, &next, depth ? NESTED_KEYS_MAX : INFERRED_COLUMNS_MAX)
                            : NULL;
        fits &= member || (!nameable && depth == 0);
        walk_value(walk, member ? member : &(Place){.sightings = SEEN_TEXT}, depth + 1);
    }
    return fits ? SEEN_OBJECT : SEEN_TEXT;
}

static Sighting walk_items(Walk *walk, Place *place, uint32_t depth) {
    if (!place->items) place->items = ARENA_NEW(walk->context.arena, Place);
    for (; !take_mark(walk, ']'); take_mark(walk, ',')) walk_value(walk, place->items, depth + 1);
    return depth < NESTING_MAX ? SEEN_ARRAY : SEEN_TEXT;
}

static Sighting walk_word(Walk *walk) {
    Text word = take_bytes(&walk->rest, strcspn(walk->rest.bytes, ",]} \t\r"));
    if (text_is(word, "null")) return 0;
    return text_is(word, "true") || text_is(word, "false") ? SEEN_BOOL : sight_number(word);
}

static unsigned walk_string(Walk *walk) {
    Text text = take_string(walk);
    const char *null_text = walk->settings->file.null_text;
    return null_text && text_is(text, null_text) ? 0 : sight_time(walk->settings, text);
}

static void walk_value(Walk *walk, Place *place, uint32_t depth) {
    unsigned sighting = take_mark(walk, '{')   ? walk_members(walk, place, depth)
                        : take_mark(walk, '[') ? walk_items(walk, place, depth)
                        : take_mark(walk, '"') ? walk_string(walk)
                                               : walk_word(walk);
    place->sightings |= sighting;
}

// Adds to `*evidence` that of the places which are not text.
static Shape shape_of(Arena *arena, const Place *place, unsigned *evidence) {
    Shape shape = {.name = arena_string(arena, place->name), .kind = shape_kind_of(place->sightings)};
    if (shape.kind == SHAPE_RECORD && place->members.count == 0) shape.kind = SHAPE_TEXT;
    if (shape.kind != SHAPE_TEXT) *evidence |= place->sightings;
    if (shape.kind != SHAPE_RECORD && shape.kind != SHAPE_LIST) return shape;
    shape.count = shape.kind == SHAPE_LIST ? 1 : place->members.count;
    Shape *parts = ARENA_ARRAY(arena, Shape, shape.count);
    for (uint32_t i = 0; i < shape.count; i++)
        parts[i] = shape_of(arena, shape.kind == SHAPE_LIST ? place->items : place->members.items[i], evidence);
    shape.parts = parts;
    return shape;
}

// Gives why the first bad line is bad, or NULL.
static const char *walk_rows(Walk *walk, Place *root, Text rows) {
    static const Type no_fields = {.kind = TYPE_RECORD, .size = 1, .alignment = 1, .flat = true};
    const Layout layout = {.settings = &(EndpointSettings){.row = &no_fields}, .framing.blanks = BLANKS_ARE_SKIPPED};
    const char *reason = NULL;
    while ((rows = text_after(rows, skip_blanks(&layout.framing, rows, 0))).length) {
        walk->rest = rows;
        if (json_decode(&layout, &walk->context, &rows, &(char){0}))
            walk_value(walk, root, 0);
        else if (!reason)
            reason = walk->context.reason;
    }
    return reason;
}

const Shape *json_infer(Arena *arena, EndpointSettings *settings, Text rows, Error *error) {
    static const Shape only = {.name = "column0", .kind = SHAPE_TEXT};
    Arena scratch = {0};
    Buffer lines = {0};
    buffer_append(&lines, rows);
    buffer_append_byte(&lines, '\n');
    Walk walk = {.context.arena = &scratch, .settings = settings};
    Place root = {0};
    const char *reason = walk_rows(&walk, &root, (Text){buffer_string(&lines), lines.length});
    Shape *row = NULL;
    if (root.sightings & SEEN_TEXT) {
        error_format(error, "it has more than %d", INFERRED_COLUMNS_MAX);
    } else if (reason && !root.sightings) {
        error_format(error, "%s", reason);
    } else {
        unsigned evidence = 0;
        row = ARENA_NEW(arena, Shape);
        *row = root.members.count ? shape_of(arena, &root, &evidence)
                                  : (Shape){.kind = SHAPE_RECORD, .parts = &only, .count = 1};
        settle_date_order(settings, evidence);
    }
    buffer_free(&lines);
    arena_free(&scratch);
    return row;
}
