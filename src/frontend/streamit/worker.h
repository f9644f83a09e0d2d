// The state of lowering one filter to an operator's definition.
//
// A filter that can pop and peek alike in every firing becomes an operator with rates. Any other is *resumable*: it
// keeps its own line of items, and its work stops where it lacks one and goes on when that arrives.
#ifndef FRONTEND_STREAMIT_WORKER_H
#define FRONTEND_STREAMIT_WORKER_H

#include "frontend/streamit/network.h"

struct Worker {
    const Filter *filter;
    Blueprint *blueprint;
    Table variables;    // From symbols and names to their places.
    const Rates *rates; // Of the firing in hand; NULL in init and handlers.
    bool initialising;
    bool resumes; // The code in hand is resumable, so its locals are variables.
    // Counts for the firing in hand, where River does not check them; else NULL.
    const Expression *popped, *pushed;
    const Expression *line;          // Of a resumable filter.
    const Expression *mail, *linked; // If that has handlers: its messages, and whether any filter sends it some.
    const Expression *fired;         // If it uses iter().
    Table waits;                     // The statements that wait for items.
};

// ---- channels.c
// A parameter, static or field.
const Expression *streamit_worker_variable(Coder *coder, const Symbol *symbol);
const Expression *streamit_worker_add_variable(Coder *coder, const char *name, const Type *type, Seed seed);
// NULL where a local will do.
const Expression *streamit_worker_lasting_local(Coder *coder, const char *name, const Type *type);
void streamit_worker_print(Coder *coder, const Expression *text);
const Expression *streamit_lower_push(Coder *coder, const Syntax *call);
const Expression *streamit_lower_pop(Coder *coder, const Syntax *call);
const Expression *streamit_lower_peek(Coder *coder, const Syntax *call);
const Expression *streamit_lower_iter(Coder *coder, const Syntax *call);
// One firing, with the checks of its rates.
void streamit_lower_firing(Coder *coder, const Member *member, const Rates *rates);

// ---- resume.c
// Stops here until the list holds this many items.
void streamit_build_wait(Coder *coder, const Expression *list, const Expression *count);
// Appends the statements, rewritten so that each wait can return from the handler, and the next run go on from there.
void streamit_append_resumable(Coder *coder, StatementList statements);

// ---- messages.c
const Type *streamit_message_type(Coder *coder, const Stream *filter);
void streamit_lower_message(Coder *coder, const Syntax *call, const Syntax *latency);
// Tells every receiver that a firing, or the start, is over.
void streamit_mark_outboxes(Coder *coder);
const Function *streamit_lower_handlers(Coder *coder);
// In a resumable filter: handles the mail up to the mark that permits the next firing.
void streamit_read_mail(Coder *coder);

#endif
