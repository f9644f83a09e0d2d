// An image is a deep copy of linked structures in one run of bytes, which another process of the same build can use
// where it lies. Whoever makes it names each pointer; all else is copied as it is.
#ifndef CLUSTER_IMAGE_H
#define CLUSTER_IMAGE_H

#include "cluster/wire.h"

typedef struct Image Image;

// `*root` is a pointer, which is set to the image's copy of what it points to.
Image *image_start(void *root, size_t size);
// `slot` is the address of a pointer within the image. It is set to a copy of the `size` bytes that it points to, whose
// own pointers must be followed next. It becomes NULL if there are none.
void image_copy(Image *image, void *slot, size_t size);
// The same, for what several pointers may lead to or into. False if there is nothing new to follow.
bool image_share(Image *image, void *slot, size_t size);
void image_copy_string(Image *image, const char **slot);
// Appends the image, and frees it.
void image_finish(Image *image, Buffer *out);

#define IMAGE_ARRAY(image, pointer, count) image_copy(image, &(pointer), (size_t)(count) * sizeof *(pointer))
#define IMAGE_VECTOR(image, vector)                                                                                    \
    ((vector).capacity = (vector).count, IMAGE_ARRAY(image, (vector).items, (vector).count))

// Gives the root, or NULL if the perusal breaks.
void *image_load(Perusal *perusal, Arena *arena);

#endif
