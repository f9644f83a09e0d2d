// A hash table in an arena, from strings or from addresses to pointers. Start with {.arena = arena}.
#ifndef IL_TABLE_H
#define IL_TABLE_H

#include "support/vector.h"

typedef struct TableEntry {
    Text key; // A string's is terminated.
    void *value;
    uint32_t number; // For the caller, like `value`; both start as zero.
} TableEntry;

typedef struct Table {
    Arena *arena;
    VECTOR(TableEntry *) entries; // In order of arrival. They never move.
    TableEntry **slots;
    uint32_t slot_count;
} Table;

// NULL if the key is not there.
TableEntry *table_find(const Table *table, const char *name);
// These add the key if it is not there.
TableEntry *table_enter(Table *table, const char *name);
TableEntry *table_enter_address(Table *table, const void *address);

#endif
