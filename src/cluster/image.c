#include "cluster/image.h"

#include "support/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { PANEL_BYTES = 1 << 20 };

// Copies must not move while they are filled in, so they lie in panels, which are put end to end when all is done.
typedef struct Panel {
    char *bytes;
    size_t length, capacity;
    size_t start; // In the finished image.
} Panel;

typedef struct Shared {
    uintptr_t original;
    size_t size;
    char *copy;
} Shared;

struct Image {
    Arena arena;
    VECTOR(Panel) panels;
    VECTOR(Shared) shared;
    VECTOR(char *) slots;
};

static char *load_pointer(const void *slot) {
    char *pointer = NULL;
    memcpy(&pointer, slot, sizeof pointer);
    return pointer;
}

static char *make_copy(Image *image, const char *original, size_t size) {
    size_t room = (size + 7) & ~(size_t)7;
    Panel *last = image->panels.count ? &image->panels.items[image->panels.count - 1] : NULL;
    if (!last || last->length + room > last->capacity) {
        Panel fresh = {.capacity = room > PANEL_BYTES ? room : PANEL_BYTES,
                       .start = last ? last->start + last->length : 0};
        fresh.bytes = memory_zeroed(1, fresh.capacity);
        VECTOR_PUSH(&image->arena, &image->panels, fresh);
        last = &image->panels.items[image->panels.count - 1];
    }
    last->length += room;
    return memcpy(last->bytes + last->length - room, original, size);
}

static void point(Image *image, void *slot, char *copy) {
    memcpy(slot, &copy, sizeof copy);
    if (copy) VECTOR_PUSH(&image->arena, &image->slots, slot);
}

Image *image_start(void *root, size_t size) {
    Image *image = memory_zeroed(1, sizeof *image);
    char *copy = make_copy(image, load_pointer(root), size);
    memcpy(root, &copy, sizeof copy);
    return image;
}

void image_copy(Image *image, void *slot, size_t size) {
    const char *original = load_pointer(slot);
    point(image, slot, original && size ? make_copy(image, original, size) : NULL);
}

bool image_share(Image *image, void *slot, size_t size) {
    uintptr_t original = (uintptr_t)load_pointer(slot);
    FOR_EACH(known, image->shared) {
        if (original - known->original >= known->size) continue;
        point(image, slot, known->copy + (original - known->original));
        return false;
    }
    image_copy(image, slot, size);
    if (!load_pointer(slot)) return false;
    VECTOR_PUSH(&image->arena, &image->shared, (Shared){original, size, load_pointer(slot)});
    return true;
}

void image_copy_string(Image *image, const char **slot) { image_copy(image, slot, *slot ? strlen(*slot) + 1 : 0); }

static uintptr_t offset_of(const Image *image, const char *address) {
    const Panel *panel = image->panels.items;
    while ((uintptr_t)address - (uintptr_t)panel->bytes >= panel->length) {
        panel++;
        assert(panel < image->panels.items + image->panels.count);
    }
    return panel->start + (uintptr_t)(address - panel->bytes);
}

void image_finish(Image *image, Buffer *out) {
    FOR_EACH(slot, image->slots) memcpy(*slot, &(uintptr_t){offset_of(image, load_pointer(*slot))}, sizeof(uintptr_t));
    const Panel *last = &image->panels.items[image->panels.count - 1];
    put_count(out, last->start + last->length);
    FOR_EACH(panel, image->panels) buffer_append(out, (Text){panel->bytes, panel->length});
    put_count(out, image->slots.count);
    FOR_EACH(slot, image->slots) put_count(out, offset_of(image, *slot));
    FOR_EACH(panel, image->panels) free(panel->bytes);
    arena_free(&image->arena);
    free(image);
}

void *image_load(Perusal *perusal, Arena *arena) {
    Text bytes = peruse_text(perusal);
    perusal->broken |= bytes.length < sizeof(char *);
    char *base = arena_copy(arena, bytes.bytes, bytes.length);
    for (uint64_t left = peruse_count(perusal); left > 0 && !perusal->broken; left--) {
        char *slot = base + peruse_index(perusal, bytes.length - sizeof(char *) + 1);
        uintptr_t offset = 0;
        memcpy(&offset, slot, sizeof offset);
        perusal->broken |= offset >= bytes.length;
        if (!perusal->broken) memcpy(slot, &(char *){base + offset}, sizeof(char *));
    }
    return perusal->broken ? NULL : base;
}
