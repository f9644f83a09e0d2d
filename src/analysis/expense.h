// A guess at what evaluating an expression costs. It is coarse on purpose: within one class, only measuring can tell.
#ifndef ANALYSIS_EXPENSE_H
#define ANALYSIS_EXPENSE_H

#include "il/code.h"

typedef enum Expense {
    EXPENSE_SLIGHT,   // Comparisons and arithmetic.
    EXPENSE_MODERATE, // One pass over a text, or a mathematical function.
    EXPENSE_GREAT,    // A regular expression, a loop, or several passes.
} Expense;

Expense expression_expense(Arena *arena, const Expression *expression);

#endif
