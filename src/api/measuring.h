// Plans a job by what it does on a sample of its inputs. Nothing is written to the program's outputs.
#ifndef API_MEASURING_H
#define API_MEASURING_H

#include "api/explain.h"
#include "api/handle.h"

typedef struct Measuring {
    Job *unfused, *planned;
    Findings findings;
    Explanation explanation; // Of the planned job.
} Measuring;

// `guessed` has been planned as a run would be. Free the result whatever the status.
HirundoStatus measuring_run(Measuring *measuring, const HirundoJob *handle, const Job *guessed);
void measuring_free(Measuring *measuring);

#endif
