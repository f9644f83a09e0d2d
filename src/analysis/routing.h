// Recognises operators that only deal items out: splitters and joiners.
#ifndef ANALYSIS_ROUTING_H
#define ANALYSIS_ROUTING_H

#include "il/program.h"
#include "runtime/circuit.h"

// The moves that make up a firing, if it is nothing else and keeps its rates. Otherwise none.
MoveList moves_of(Arena *arena, const Definition *definition);

#endif
