#include "job/pack.h"

#include "codegen/toolchain.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

typedef struct EntryName {
    char text[48];
} EntryName;

static EntryName name_library(Text key) {
    EntryName name;
    XXH128_hash_t hash = XXH3_128bits(key.bytes, key.length);
    snprintf(name.text, sizeof name.text, "library %016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return name;
}

void pack_begin(Buffer *out, const char *name, Text river, const char *level) {
    archive_begin(out);
    archive_put_bytes(out, "packed by", text_of(HIRUNDO_VERSION));
    archive_put_bytes(out, "name", text_of(name));
    archive_put_bytes(out, "river", river);
    archive_put_bytes(out, "level", text_of(level));
}

void pack_add_library(Buffer *out, Text key, Text binary) { archive_put_bytes(out, name_library(key).text, binary); }

// Each level's name sorts after those that it includes.
bool pack_open(Arena *arena, Text bytes, Pack *pack, Error *error) {
    if (archive_read(arena, bytes, &pack->entries, &(Error){0}) != ARCHIVE_SOUND)
        return FAIL(error, "the packed program is damaged");
    Text version = archive_bytes(pack->entries, "packed by");
    if (!text_is(version, HIRUNDO_VERSION))
        return FAIL(error, "the program was packed by Hirundo %.*s, and this is " HIRUNDO_VERSION,
                    TEXT_ARGUMENTS(version));
    pack->name = arena_string(arena, archive_bytes(pack->entries, "name"));
    pack->river = archive_bytes(pack->entries, "river");
    pack->suits_processor = text_compare(archive_bytes(pack->entries, "level"), text_of(processor_level())) <= 0;
    return true;
}

Text pack_find_library(const Pack *pack, Text key) {
    return pack && pack->suits_processor ? archive_bytes(pack->entries, name_library(key).text) : (Text){0};
}
