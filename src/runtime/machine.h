// A machine fires the filters of one section, each as often as its inputs allow, a cache-sized slice at a time. It has
// either one strand or STRANDS of them, which are all fed equally many items and so fire in step.
//
// A wire holds storage only while items wait on it. The storage that was given back last is lent first, so a long
// pipeline works in a few buffers that stay in the cache.
#ifndef RUNTIME_MACHINE_H
#define RUNTIME_MACHINE_H

#include "runtime/ledger.h"

typedef struct Store {
    char *bytes;
    size_t capacity;
} Store;

// The items that wait on a wire. Positions count from the machine's start.
typedef struct Line {
    Store store;
    uint64_t first, end;
    size_t width; // Bytes from one position to the next.

    // Outside the machine: for each strand, where the item at position `origin` is to be found, or put.
    char *outside[STRANDS];
    uint64_t origin;
    uint64_t limit; // An entry has items up to this position; an exit has room up to it, and moves if it needs more.
} Line;

typedef struct Machine {
    const Section *section;
    Arena *arena;
    uint32_t strands;
    Line *lines;     // For each wire.
    uint64_t *fired; // For each step.
    VECTOR(Store) spare;
    Burst burst;
    void *const *variables; // If set, the section has one filter, which is none of the circuit's; these are its own.
    bool gave_up;           // With several strands: one has failed. With one, the ledger says so.
} Machine;

// What the ordered stage of a section keeps.
typedef struct SectionMemory {
    Machine *machine; // A recall's never fires, and only holds the counts.
    bool broken;      // It has passed a failure.
    uint64_t period;
    Store *histories; // For each wire that enters, its items from that period on.
    void *matrix;
    Machine *stand_in;       // After a resume, it does the replicas' work
    uint64_t stand_in_until; // until this period.
} SectionMemory;

Machine *machine_create(Arena *arena, const Circuit *circuit, const Section *section, uint32_t strands);
// Takes in all that the entries have.
void machine_run(Machine *machine, Worker *worker);
// Initialises a filter's variables and runs its `on start`. A filter that emits there needs a machine of one strand.
void machine_start_filter(Machine *machine, Worker *worker, const Filter *filter);

// Measures the response of a linear section. Returns the variable of its collapsed filter, or NULL if it fails.
void *section_measure(Worker *worker, const Section *section, Arena *arena);

#endif
