// An ordered multiset, as a B+ tree. Equal items stay in order of arrival. All zeros is empty, and a small one is just
// a sorted list. Searches are inlined with their ordering; the changes, which need none, follow a search's path.
//
// Nodes split when full and go when empty, so the height is at most the logarithm of all insertions so far.
#ifndef RUNTIME_TREE_H
#define RUNTIME_TREE_H

#include "runtime/window_parts.h"

enum { TREE_WIDTH = 32, TREE_HEIGHT_MAX = 17 };

// As a type, the record Tree {items: [T], children: [Tree]}, so that it moves and is saved like any value.
typedef struct Tree {
    List items;    // Of a leaf, its own; else a copy of each child's last.
    List children; // None in a leaf.
} Tree;

// A place in a tree, valid until the tree changes.
typedef struct TreePath {
    uint32_t leaf; // The last of the steps from the root.
    struct {
        Tree *node;
        uint32_t index;
    } steps[TREE_HEIGHT_MAX];
} TreePath;

// The item at the place, or NULL at the end.
ALWAYS_INLINE void *tree_at(const TreePath *path, size_t size) {
    const List *items = &path->steps[path->leaf].node->items;
    uint32_t index = path->steps[path->leaf].index;
    return index < items->count ? (char *)items->items + index * size : NULL;
}

// Finds the first item that is not before `item`, or, with `beyond`, that is after it.
ALWAYS_INLINE void *tree_seek(Turn *turn, Tree *node, size_t size, Precedes precedes, const void *item, bool beyond,
                              TreePath *path) {
    for (path->leaf = 0;; path->leaf++) {
        uint32_t index = 0;
        for (uint32_t count = node->items.count - (node->children.count != 0); count;) {
            const void *middle = (char *)node->items.items + (index + count / 2) * size;
            bool further = beyond ? !precedes(turn, item, middle) : precedes(turn, middle, item);
            index += further ? count / 2 + 1 : 0;
            count = (count - further) / 2;
        }
        path->steps[path->leaf].node = node;
        path->steps[path->leaf].index = index;
        if (!node->children.count) return tree_at(path, size);
        node = (Tree *)node->children.items + index;
    }
}

// These two move to the first item and to the next, and give it as tree_at does.
void *tree_start(Tree *tree, size_t size, TreePath *path);
void *tree_next(TreePath *path, size_t size);
// Adds an item before the place.
void tree_insert(Arena *arena, const TreePath *path, size_t size, const void *item);
// Removes the item at the place.
void tree_remove(const TreePath *path, size_t size);

// These two give NULL for an empty tree.
ALWAYS_INLINE void *tree_first(const Tree *tree) {
    while (tree->children.count) tree = tree->children.items;
    return tree->items.count ? tree->items.items : NULL;
}

ALWAYS_INLINE void *tree_last(const Tree *tree, size_t size) {
    return tree->items.count ? (char *)tree->items.items + (tree->items.count - 1) * size : NULL;
}

ALWAYS_INLINE void tree_add(Turn *turn, Tree *tree, size_t size, Precedes precedes, const void *item) {
    TreePath path;
    tree_seek(turn, tree, size, precedes, item, true, &path);
    tree_insert(turn->state_arena, &path, size, item);
}

// Removes the oldest item that is equal to this one, if there is any.
ALWAYS_INLINE void tree_drop(Turn *turn, Tree *tree, size_t size, Precedes precedes, const void *item) {
    TreePath path;
    const void *found = tree_seek(turn, tree, size, precedes, item, false, &path);
    if (found && !precedes(turn, item, found)) tree_remove(&path, size);
}

#endif
