// Whether two evaluations on the same values may differ, through the clock or random numbers, in some code or in a
// function that it reaches. A closure counts where it is made.
#ifndef IL_ERRATIC_H
#define IL_ERRATIC_H

#include "il/code.h"

// Start with {.arena = arena}, let `erratic_visit` walk the code with it, and then ask for the answer.
typedef struct ErraticSearch {
    Arena *arena;
    VECTOR(const Function *) reached;
    bool erratic;
} ErraticSearch;

void erratic_visit(const Expression *expression, void *data);
bool erratic_answer(ErraticSearch *search);

bool expression_is_erratic(Arena *arena, const Expression *expression);

#endif
