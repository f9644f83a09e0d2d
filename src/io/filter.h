// Filters turn what is stored into what the formats read: UTF-8 lines that end with a line feed. Each is chosen from
// the first bytes that reach it, and neither that choice nor its output depends on how the bytes arrive.
#ifndef IO_FILTER_H
#define IO_FILTER_H

#include "runtime/endpoint.h"

typedef struct Filter Filter;

struct Filter {
    // Takes bytes off `*in` and appends what they give, until it needs more or has appended about `wanted`. With
    // `ended`, nothing follows `*in`. What precedes a fault is appended, and a message does not name the input.
    bool (*step)(Filter *filter, Text *in, bool ended, size_t wanted, Buffer *out, Error *error);
    void (*free)(Filter *filter);
    bool unfinished; // The input could not end here.
};

// What is known of an input when a filter is chosen.
typedef struct Evidence {
    const EndpointSettings *settings;
    const char *path;
    Format format; // As far as the settings and the path tell.
    Text head;     // All that has reached the filter.
    bool ended;
} Evidence;

// False if it takes more bytes to tell, which it never does once they have ended. `*filter` stays NULL if none is
// needed.
typedef bool FilterChooser(const Evidence *evidence, Filter **filter);
FilterChooser choose_decompression, choose_transcoding, choose_line_ends, choose_json_unfolding;

// Why the encoding cannot be read, or NULL.
const char *encoding_obstacle(Arena *arena, const char *encoding);

static inline bool text_begins_with(Text text, Text prefix) {
    return text.length >= prefix.length && text_equal((Text){text.bytes, prefix.length}, prefix);
}

// Whether more bytes might yet make the head begin with the signature.
static inline bool may_yet_begin_with(const Evidence *evidence, Text signature) {
    return !evidence->ended && evidence->head.length < signature.length && text_begins_with(signature, evidence->head);
}

#endif
