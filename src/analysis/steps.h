// What an operator does to the fields of its rows. Front-ends put filters and maps into one handler, so this is read
// from the code.
#ifndef ANALYSIS_STEPS_H
#define ANALYSIS_STEPS_H

#include "il/program.h"

#define NO_FIELD UINT32_MAX

// The handler for rows, if the operator is a *step*: code with one input, without rates, and one output. Else NULL.
const Function *step_handler(const Operator *node);
// NULL does not.
bool only_passes_punctuation(const Function *handler);
// Whether a step's other handlers, if any, only pass punctuation on.
bool only_handles_rows(const Definition *definition);
// The field of the input that this field of every row that the handler emits is a copy of, or NO_FIELD.
uint32_t step_copied_field(const Function *handler, uint32_t field);
// The same for one record that is made of `row`.
uint32_t copied_field(const Expression *record, const Local *row, uint32_t field);
// Whether the value is the row, as it is or put together again.
bool is_whole_row(const Expression *value, const Local *row);

static inline bool statement_emits(StatementKind kind) { return kind >= STATEMENT_EMIT && kind <= STATEMENT_RETRACT; }
// NULL does not.
bool handler_emits(const Function *handler);
// Whether its `let`s, loops and expressions leave room to be nested inside more.
bool handler_is_shallow(const Function *handler);

// Which fields of a row some code reads. Start with {row, an array of false}, and walk the code with `note_reading`.
typedef struct FieldReads {
    const Local *row;
    bool *fields;
    int64_t whole; // The mentions of the row that pick no field.
} FieldReads;

void note_reading(const Expression *expression, void *data);

#endif
