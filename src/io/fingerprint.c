#include "io/fingerprint.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static size_t end_size(uint64_t length) { return length < TRAIL_BYTES ? (size_t)length : TRAIL_BYTES; }

void trail_add(Trail *trail, Text bytes) {
    if (bytes.length == 0) return;
    size_t had = end_size(trail->length), added = end_size(bytes.length), size = end_size(trail->length + bytes.length);
    memcpy(trail->head + had, bytes.bytes, size - had);
    memmove(trail->tail, trail->tail + had - (size - added), size - added);
    memcpy(trail->tail + size - added, bytes.bytes + bytes.length - added, added);
    trail->length += bytes.length;
}

bool trail_load(Trail *trail, int descriptor, uint64_t origin, uint64_t length) {
    size_t size = end_size(length);
    trail->length = length;
    return length <= INT64_MAX - origin && pread(descriptor, trail->head, size, (off_t)origin) == (ssize_t)size &&
           pread(descriptor, trail->tail, size, (off_t)(origin + length - size)) == (ssize_t)size;
}

Fingerprint trail_fingerprint(const Trail *trail) {
    size_t size = end_size(trail->length);
    return (Fingerprint){trail->length,
                         size ? XXH3_64bits_withSeed(trail->tail, size, XXH3_64bits(trail->head, size)) : 0};
}

bool trail_matches(const Trail *trail, Fingerprint fingerprint) {
    return trail->length == fingerprint.length && trail_fingerprint(trail).hash == fingerprint.hash;
}

bool trail_ends_line(const Trail *trail) {
    return trail->length == 0 || trail->tail[end_size(trail->length) - 1] == '\n';
}

bool file_holds(int descriptor, uint64_t origin, Fingerprint fingerprint) {
    Trail trail;
    return trail_load(&trail, descriptor, origin, fingerprint.length) && trail_matches(&trail, fingerprint);
}
