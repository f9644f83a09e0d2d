// All that running some code may do besides giving a value or emitting rows. Code with no conduct can be run sooner,
// later, once for twice or not at all. The answer errs towards more. Exhausting the machine (its memory, the gigabyte
// that a text may hold, or the steps of a tame pattern) does not count as failing.
#ifndef ANALYSIS_CONDUCT_H
#define ANALYSIS_CONDUCT_H

#include "il/program.h"

enum {
    CONDUCT_FAILS = 1 << 0,
    CONDUCT_SPINS = 1 << 1,   // It may never end.
    CONDUCT_ERRATIC = 1 << 2, // It depends on the clock, random numbers, files, a closure or the latest failure.
    CONDUCT_READS = 1 << 3,   // A variable, or the weight of the row in hand.
    CONDUCT_WRITES = 1 << 4,  // A variable.
    CONDUCT_SIGNALS = 1 << 5, // It sends punctuation or progress.
    CONDUCT_REPORTS = 1 << 6, // It calls a row late, warns or halts, which twice is as good as once.
    CONDUCT_COUNTS = 1 << 7,  // It rejects a row, or counts rows as left over.
    CONDUCT_ANY = (1 << 8) - 1,
};
typedef unsigned Conduct;

// A test protects what follows it, so `present(x) && unwrap(x) > 0` cannot fail. NULL has no conduct.
Conduct expression_conduct(const Expression *expression);
// Likewise.
Conduct handler_conduct(const Function *handler);
// Of its handlers and its variables' initial values, or of a join or merge. Any other operator may do anything.
Conduct operator_conduct(const Program *program, const Operator *node);

// Whether any of the statements assigns the local or a part of it, or lends it to a function.
bool statements_change(StatementList statements, const Local *local);

#endif
