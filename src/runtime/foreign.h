// Runs an operator that the user wrote in C against hirundo_udop.h, on behalf of either engine.
#ifndef RUNTIME_FOREIGN_H
#define RUNTIME_FOREIGN_H

#include "runtime/batch.h"
#include "runtime/context.h"

// The name of an operator's definition in the user's compiled file, from its own.
#define FOREIGN_SYMBOL "hirundo_udop_%s"

typedef struct ForeignSetting {
    const char *name, *value;
} ForeignSetting;

typedef struct ForeignSpecification {
    const char *name;
    const void *definition; // Its FOREIGN_SYMBOL.
    const Type *const *inputs, *const *outputs;
    uint32_t input_count, output_count;
    const ForeignSetting *settings;
    uint32_t setting_count;
} ForeignSpecification;

typedef enum ForeignEvent {
    FOREIGN_START,
    FOREIGN_ROW,
    FOREIGN_PUNCTUATION,
    FOREIGN_PRODUCE, // A source is asked for more.
    FOREIGN_END,
    FOREIGN_SAVE, // These two come of foreign_save and foreign_load.
    FOREIGN_LOAD,
} ForeignEvent;

typedef struct ForeignItem {
    uint32_t port;
    const void *row; // In the context's arena, or NULL for punctuation.
} ForeignItem;

typedef struct ForeignResult {
    const ForeignItem *items; // Valid until the next event.
    uint32_t count;
    bool exhausted; // A source has nothing more to give.
} ForeignResult;

typedef struct Foreign Foreign;

// Runs none of the user's code. The specification must outlive the result.
Foreign *foreign_create(const ForeignSpecification *specification);
// Hands one event to the user's code, and gives what it submitted. False if it failed, with the context's reason set.
bool foreign_fire(Foreign *foreign, Context *context, ForeignEvent event, uint32_t port, const void *row,
                  ForeignResult *result);
// Hands each row that a source submits to `receive` at once, and not to the result. The row lasts only for that call.
// False tells the user's code that the run is stopping.
void foreign_divert(Foreign *foreign, bool (*receive)(void *receiver, const void *row), void *receiver);
// Whether it has callbacks to save and load its state, or has no state.
bool foreign_can_save(const ForeignSpecification *specification);
// These fail as foreign_fire does.
bool foreign_save(Foreign *foreign, Context *context, Buffer *out);
bool foreign_load(Foreign *foreign, Context *context, Text saved);
// Lets the user's code release what it holds, however the run ended.
void foreign_free(Foreign *foreign);

#endif
