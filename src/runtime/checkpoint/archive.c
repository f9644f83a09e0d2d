#include "runtime/checkpoint/archive.h"

#include "runtime/containers.h"

#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie, lowest byte first");

#define MAGIC "Hirundo checkpoint\n"

enum { WORD_BYTES = sizeof(uint64_t) };

void put_count(Buffer *out, uint64_t count) {
    enum { COUNT_BYTES_MAX = 10 };
    char *start = buffer_reserve(out, COUNT_BYTES_MAX), *end = start;
    for (; count >= 0x80; count >>= 7) *end++ = (char)(count | 0x80);
    *end++ = (char)count;
    out->length += (size_t)(end - start);
}

void put_counted(Buffer *out, Text bytes) {
    put_count(out, bytes.length);
    buffer_append(out, bytes);
}

static void put_word(Buffer *out, uint64_t word) { buffer_append(out, (Text){(const char *)&word, WORD_BYTES}); }

bool take_bytes(Text *rest, uint64_t length, Text *bytes) {
    if (length > rest->length) return false;
    *bytes = (Text){rest->bytes, length};
    if (length) *rest = (Text){rest->bytes + length, rest->length - length};
    return true;
}

bool take_count(Text *rest, uint64_t *count) {
    *count = 0;
    Text byte;
    for (unsigned shift = 0; shift < 64 && take_bytes(rest, 1, &byte); shift += 7) {
        *count |= (uint64_t)(*byte.bytes & 0x7F) << shift;
        if (!(*byte.bytes & 0x80)) return true;
    }
    return false;
}

bool take_counted(Text *rest, Text *bytes) {
    uint64_t length;
    return take_count(rest, &length) && take_bytes(rest, length, bytes);
}

void archive_begin(Buffer *out) {
    out->length = 0;
    buffer_append(out, text_of(MAGIC));
    put_count(out, ARCHIVE_VERSION);
}

size_t archive_open_entry(Buffer *out, const char *name, Text type) {
    put_counted(out, text_of(name));
    put_counted(out, type);
    put_word(out, 0);
    return out->length;
}

void archive_close_entry(Buffer *out, size_t opened) {
    memcpy(out->bytes + opened - WORD_BYTES, &(uint64_t){out->length - opened}, WORD_BYTES);
}

void archive_put_bytes(Buffer *out, const char *name, Text bytes) {
    size_t opened = archive_open_entry(out, name, text_of("raw"));
    buffer_append(out, bytes);
    archive_close_entry(out, opened);
}

void archive_put_number(Buffer *out, const char *name, int64_t number) {
    size_t opened = archive_open_entry(out, name, text_of("i64"));
    put_word(out, (uint64_t)number);
    archive_close_entry(out, opened);
}

void archive_seal(Buffer *out) { put_word(out, XXH3_64bits(out->bytes, out->length)); }

static bool take_entry(Text *rest, ArchiveEntry *entry) {
    Text length;
    return take_counted(rest, &entry->name) && take_counted(rest, &entry->type) &&
           take_bytes(rest, WORD_BYTES, &length) && take_bytes(rest, load_word(length.bytes), &entry->value);
}

static int compare_entries(const void *left, const void *right) {
    const ArchiveEntry *first = left, *second = right;
    int order = text_compare(first->name, second->name);
    return order ? order : (first->name.bytes > second->name.bytes) - (first->name.bytes < second->name.bytes);
}

static Soundness damaged(Error *error, const char *how) {
    error_format(error, "%s", how);
    return ARCHIVE_DAMAGED;
}

// The checksum comes before the version, so that a damaged version is not taken for a later one.
Soundness archive_read(Arena *arena, Text bytes, Archive *archive, Error *error) {
    *archive = (Archive){0};
    Text rest = bytes, magic;
    if (!take_bytes(&rest, strlen(MAGIC), &magic) || !text_is(magic, MAGIC) || rest.length < WORD_BYTES)
        return damaged(error, "it does not begin as a checkpoint does");
    rest.length -= WORD_BYTES;
    if (XXH3_64bits(bytes.bytes, bytes.length - WORD_BYTES) != load_word(rest.bytes + rest.length))
        return damaged(error, "its checksum is wrong");
    uint64_t version;
    if (!take_count(&rest, &version) || version == 0) return damaged(error, "it has no version");
    if (version > ARCHIVE_VERSION) {
        error_format(error, "it has format version %llu, and this version of Hirundo reads up to %d",
                     (unsigned long long)version, ARCHIVE_VERSION);
        return ARCHIVE_TOO_NEW;
    }
    for (ArchiveEntry entry; rest.length;) {
        if (!take_entry(&rest, &entry)) return damaged(error, "an entry is cut short");
        VECTOR_PUSH(arena, archive, entry);
    }
    items_sort(archive->items, archive->count, sizeof(ArchiveEntry), compare_entries);
    return ARCHIVE_SOUND;
}

Archive archive_find(Archive archive, const char *name) {
    uint32_t first = 0, count = 0;
    for (uint32_t end = archive.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (text_compare(archive.items[middle].name, text_of(name)) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < archive.count && text_is(archive.items[first + count].name, name)) count++;
    return count ? (Archive){archive.items + first, count, 0} : (Archive){0};
}

Text archive_bytes(Archive archive, const char *name) {
    Archive found = archive_find(archive, name);
    return found.count ? found.items->value : (Text){0};
}

int64_t archive_number(Archive archive, const char *name) {
    Text bytes = archive_bytes(archive, name);
    return bytes.length == WORD_BYTES ? (int64_t)load_word(bytes.bytes) : 0;
}
