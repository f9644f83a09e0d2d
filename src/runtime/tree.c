#include "runtime/tree.h"

#include <string.h>

static void *slot(const List *list, size_t size, uint32_t index) { return (char *)list->items + index * size; }

static void insert_at(Arena *arena, List *list, size_t size, uint32_t index, const void *item) {
    if (list->count >= list->capacity) {
        list->capacity = list->count < TREE_WIDTH / 2 ? 2 * list->count + 1 : TREE_WIDTH;
        void *items = arena_allocate(arena, list->capacity * size);
        list->items = list->count ? memcpy(items, list->items, list->count * size) : items;
    }
    if (index < list->count)
        memmove(slot(list, size, index + 1), slot(list, size, index), (list->count - index) * size);
    memcpy(slot(list, size, index), item, size);
    list->count++;
}

static void remove_at(List *list, size_t size, uint32_t index) {
    if (index < --list->count)
        memmove(slot(list, size, index), slot(list, size, index + 1), (list->count - index) * size);
}

// Takes the later half of a full list. An empty one gives nothing.
static List take_half(Arena *arena, List *list, size_t size) {
    if (!list->count) return (List){0};
    list->count = TREE_WIDTH / 2;
    return (List){arena_copy(arena, slot(list, size, list->count), list->count * size), list->count, list->count};
}

static Tree *child_of(const Tree *node, uint32_t index) { return (Tree *)node->children.items + index; }

static void note_last(Tree *node, size_t size, uint32_t index) {
    const List *items = &child_of(node, index)->items;
    memcpy(slot(&node->items, size, index), slot(items, size, items->count - 1), size);
}

static void adopt(Arena *arena, Tree *node, size_t size, uint32_t index, Tree child) {
    insert_at(arena, &node->children, sizeof child, index, &child);
    insert_at(arena, &node->items, size, index, slot(&child.items, size, child.items.count - 1));
}

static void split_child(Arena *arena, Tree *node, size_t size, uint32_t index) {
    Tree *child = child_of(node, index);
    Tree later = {take_half(arena, &child->items, size), take_half(arena, &child->children, sizeof(Tree))};
    adopt(arena, node, size, index + 1, later);
}

void tree_insert(Arena *arena, const TreePath *path, size_t size, const void *item) {
    insert_at(arena, &path->steps[path->leaf].node->items, size, path->steps[path->leaf].index, item);
    for (uint32_t depth = path->leaf; depth-- > 0;) {
        Tree *node = path->steps[depth].node;
        uint32_t index = path->steps[depth].index;
        if (child_of(node, index)->items.count == TREE_WIDTH) split_child(arena, node, size, index);
        note_last(node, size, index);
    }
    Tree *root = path->steps[0].node;
    if (root->items.count < TREE_WIDTH) return;
    Tree full = *root;
    *root = (Tree){0};
    adopt(arena, root, size, 0, full);
    split_child(arena, root, size, 0);
    note_last(root, size, 0);
}

void tree_remove(const TreePath *path, size_t size) {
    remove_at(&path->steps[path->leaf].node->items, size, path->steps[path->leaf].index);
    for (uint32_t depth = path->leaf; depth-- > 0;) {
        Tree *node = path->steps[depth].node;
        uint32_t index = path->steps[depth].index;
        if (child_of(node, index)->items.count) {
            note_last(node, size, index);
        } else {
            remove_at(&node->items, size, index);
            remove_at(&node->children, sizeof(Tree), index);
        }
    }
    for (Tree *root = path->steps[0].node; root->children.count == 1;) *root = *child_of(root, 0);
}

static void *descend(TreePath *path, size_t size, uint32_t depth, Tree *node) {
    for (path->leaf = depth;; path->leaf++, node = child_of(node, 0)) {
        path->steps[path->leaf].node = node;
        path->steps[path->leaf].index = 0;
        if (!node->children.count) return tree_at(path, size);
    }
}

void *tree_start(Tree *tree, size_t size, TreePath *path) { return descend(path, size, 0, tree); }

void *tree_next(TreePath *path, size_t size) {
    path->steps[path->leaf].index++;
    void *item = tree_at(path, size);
    for (uint32_t depth = path->leaf; !item && depth-- > 0;) {
        const Tree *node = path->steps[depth].node;
        if (path->steps[depth].index + 1 < node->children.count)
            return descend(path, size, depth + 1, child_of(node, ++path->steps[depth].index));
    }
    return item;
}
