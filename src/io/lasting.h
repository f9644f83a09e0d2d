// An output that cannot be cut back, such as a pipe, made to last through several attempts at one run. Each attempt
// goes back to a checkpoint and writes the same bytes again, and those that are out already are passed over.
#ifndef IO_LASTING_H
#define IO_LASTING_H

#include "runtime/endpoint.h"

typedef struct Lasting Lasting;

// It takes over the sink, and copies its settings, whose contents must outlive it.
Lasting *lasting_create(Sink *sink);
// The sink for one more attempt, which needs no closing. Unless the program `repeats` itself, nothing is passed over.
Sink *lasting_rewind(Lasting *lasting, bool repeats);
bool lasting_close(Lasting *lasting, Error *error);

#endif
