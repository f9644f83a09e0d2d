#include "il/table.h"

#include <xxhash.h>

static TableEntry **slot_of(const Table *table, Text key) {
    uint32_t mask = table->slot_count - 1, at = (uint32_t)XXH3_64bits(key.bytes, key.length) & mask;
    while (table->slots[at] && !text_equal(table->slots[at]->key, key)) at = (at + 1) & mask;
    return &table->slots[at];
}

static TableEntry *enter(Table *table, Text key) {
    if (table->entries.count >= table->slot_count / 2) {
        table->slot_count = table->slot_count ? table->slot_count * 2 : 16;
        table->slots = ARENA_ARRAY(table->arena, TableEntry *, table->slot_count);
        FOR_EACH(entry, table->entries) *slot_of(table, (*entry)->key) = *entry;
    }
    TableEntry **slot = slot_of(table, key);
    if (*slot) return *slot;
    TableEntry *entry = ARENA_NEW(table->arena, TableEntry);
    entry->key = (Text){arena_string(table->arena, key), key.length};
    VECTOR_PUSH(table->arena, &table->entries, entry);
    return *slot = entry;
}

TableEntry *table_find(const Table *table, const char *name) {
    return table->slot_count ? *slot_of(table, text_of(name)) : NULL;
}

TableEntry *table_enter(Table *table, const char *name) { return enter(table, text_of(name)); }

TableEntry *table_enter_address(Table *table, const void *address) {
    return enter(table, (Text){(const char *)&address, sizeof address});
}
