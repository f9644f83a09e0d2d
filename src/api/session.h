// A run on a thread of its own, which the caller feeds. Each pushed input is a pair of sockets, so it is read as a pipe
// is.
#ifndef API_SESSION_H
#define API_SESSION_H

#include "api/handle.h"
#include "runtime/checkpoint/summons.h"

typedef struct PushedInput {
    uint32_t input;
    int near, far; // The caller's end, and the run's.
} PushedInput;

typedef struct Session {
    Arena arena;
    HirundoJob *handle;
    pthread_t thread;
    VECTOR(PushedInput) inlets;
    Summons starting; // It is answered once rows can flow.
    Summons summons;
    HirundoStatus status;
} Session;

void session_note_start(Session *session);

#endif
