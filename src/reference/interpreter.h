// Runs River's expressions and statements by walking their trees.
//
// An expression changes no local or variable (a call that lends one stands alone), so it copies nothing: its result is
// the address of a value, which may be a part of one. Whatever stores a value copies all its lists and maps there and
// then, so each place has its own and is changed where it lies. Text is never changed, and so is never copied.
#ifndef REFERENCE_INTERPRETER_H
#define REFERENCE_INTERPRETER_H

#include "il/code.h"
#include "runtime/layout.h"
#include "runtime/scalars.h"

// What code that runs at compile time may put on the heap.
#define COMPILE_TIME_BYTES_MAX ((size_t)1 << 30)

typedef struct Interpreter {
    Context context; // Its arena is the heap, which holds all that values point to.
    Span failed_at;  // Where the latest failure happened.
    Types types;     // Those that the engine makes for itself.
    // A stack of temporary values. Lowering `temporary_count` releases those above it.
    VECTOR(Buffer) temporaries;
    uint32_t temporary_count;
    uintptr_t stack_start; // Of the thread.
    // Turns of `while` loops, and calls. Code that runs at compile time has a limit; zero is none.
    uint64_t turns, turns_max;
} Interpreter;

// The operator that a handler belongs to.
typedef struct Actor Actor;

typedef struct Binding {
    void *value;
    // An argument shares its lists and maps with the caller, who cannot run meanwhile, until it is first changed.
    bool borrowed;
} Binding;

typedef struct Frame {
    Interpreter *interpreter;
    Binding *locals;
    Actor *actor; // NULL outside a handler.
    void *result; // Where `return` puts its value.
} Frame;

// Call on a thread from thread_start. `lasting` outlives the interpreter.
void interpreter_initialize(Interpreter *interpreter, Arena *heap, Arena *lasting);
void interpreter_free(Interpreter *interpreter);

// These give false, and note where the failure happened; the second also says why.
bool interpreter_blame(Interpreter *interpreter, Span span);
bool interpreter_fail(Interpreter *interpreter, Span span, const char *reason);

// Counts a turn, and fails if that is one too many.
bool interpreter_take_turn(Interpreter *interpreter, Span span);

// A temporary of zeros.
void *temporary(Interpreter *interpreter, size_t size) __attribute__((returns_nonnull));
// Copies the value to `place`, with lists and maps of its own, and returns `place`.
void *store(Interpreter *interpreter, const Type *type, void *place, const void *value);
// Likewise, to new memory on the heap.
void *store_on_heap(Interpreter *interpreter, const Type *type, const void *value);
// The record whose fields have these expressions' types.
const Type *tuple_type(Interpreter *interpreter, ExpressionList expressions);

// A frame, made of temporaries, with no local set.
Frame frame_create(Interpreter *interpreter, Scope scope);

// These give NULL on failure. The result lasts until temporaries are released or a statement runs.
const void *evaluate(Frame *frame, const Expression *expression);
// The expressions' values, as a record of their tuple_type on the heap.
void *evaluate_tuple(Frame *frame, ExpressionList expressions, const Type *type);

// Where a local or variable lies, with lists and maps that are its own.
void *root_for_changing(Frame *frame, const Expression *root);
// Runs statements that do not return. False on failure.
bool run_statements(Frame *frame, StatementList statements);
// `result` has room for the function's, and is zero.
bool run_function(Interpreter *interpreter, const Function *function, Actor *actor, const void *const *arguments,
                  void *result);

// What a handler asks of its operator. Those that can fail set the context's reason, and give NULL.
void *actor_variable(const Actor *actor, uint32_t index);
int64_t actor_weight(const Actor *actor);
int64_t actor_firing(const Actor *actor);
const void *actor_peek(Actor *actor, uint32_t port, int64_t position);
const void *actor_pop(Actor *actor, uint32_t port);
// With no row, it is punctuation.
void actor_emit(Actor *actor, uint32_t port, const void *row, int64_t weight);
void actor_advance(Actor *actor, uint32_t port, int64_t time);
void actor_note_late(Actor *actor);
void actor_stop(Actor *actor);
void actor_warn(Actor *actor, Text warning);
// The row in hand is bad, for the context's reason.
void actor_reject(Actor *actor);

#endif
