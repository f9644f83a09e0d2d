// Whether the state of an operator with a definition divides by fields of its row: whether two rows that differ in
// those fields never touch the same state. They do not if every mention of a variable that changes picks one entry of
// a map, and all the keys of each map hold those fields at the same places. Results live in the program's arena.
#ifndef ANALYSIS_KEYS_H
#define ANALYSIS_KEYS_H

#include "il/program.h"

typedef struct Division {
    const char *obstacle;
    ExpressionList keys; // Of the row, which is local 0. They cannot fail.
    bool trusted;        // @Keys says so, and analysis can neither prove nor refute it.
    bool whole;          // The key of every entry is just `keys`, so it hashes to its own partition.
} Division;

// By the fields that its @Keys names, or else by all that it can. Its first input must have a handler for rows.
Division divide_state(const Program *program, const Operator *node);

// Whether the operator's output rests on an @Keys that cannot be proved.
bool keys_are_trusted(const Program *program, const Operator *node);

// Why the operator's @Keys is wrong, or NULL.
const char *keys_refutation(const Program *program, const Operator *node, const Annotation *keys);

#endif
