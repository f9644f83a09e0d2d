// What a SPADE program declares, and the lowering of its operators. Checking and lowering are one pass: a function
// that gives NULL or false has reported why, or was handed something that had been reported already.
#ifndef FRONTEND_SPADE_CHECKER_H
#define FRONTEND_SPADE_CHECKER_H

#include "frontend/common/scaffold.h"
#include "frontend/spade/tree.h"

typedef enum Resolution { UNRESOLVED, RESOLVING, RESOLVED } Resolution;

typedef struct Stream {
    const StreamHeader *header;
    const char *name;
    bool is_virtual;
    Resolution resolution;
    const Type *type; // NULL if the schema is faulty.
    uint32_t queue;
} Stream;

typedef VECTOR(const Stream *) StreamList;

typedef struct Bundle {
    const char *name;
    StreamList members;
    bool faulty;
} Bundle;

typedef struct Checker {
    Arena *arena;
    Diagnostics *diagnostics;
    Program *program;
    const Application *application;
    const char *origin; // The file beside which Udops' files are looked for.
    FieldList aliases;  // A faulty one has no type.
    VECTOR(Stream) streams;
    VECTOR(Bundle) bundles;
    uint32_t schema_depth;
} Checker;

// An operator's input port.
typedef struct Inlet {
    const InputClause *clause;
    StreamList members;
    const char *name; // Of its only stream or bundle, else of its first stream.
    const Type *type;
} Inlet;

// One operator being lowered. Its ports are known to be sound, and as many as its kind takes.
typedef struct Site {
    Checker *checker;
    Arena *arena;
    Diagnostics *diagnostics;
    Builder *builder;
    const Invocation *call;
    VECTOR(Inlet) inputs;
    StreamList outputs;
    Operator node; // Has its queues; the operator's own function sets the rest.
} Site;

// types.c
void spade_declare_aliases(Checker *checker);
const Type *spade_builtin_type(Types *types, const char *name);
const Type *spade_resolve_type(Checker *checker, const Token *name);
// As SPADE spells it; and the same after "a" or "an".
const char *spade_type_name(Arena *arena, const Type *type);
const char *spade_a_type(Arena *arena, const Type *type);
// Reports an unknown name, unless a statement that did not parse may have declared it.
void spade_report_unknown(const Checker *checker, const char *kind, Span span, const Suggestion *suggestion);

// streams.c
void spade_declare_streams(Checker *checker);
Stream *spade_find_stream(const Checker *checker, const char *name);
void spade_change_bundle(Checker *checker, const BundleChange *change);
bool spade_resolve_inlet(Checker *checker, const InputClause *clause, Inlet *inlet);

// placement.c
void spade_check_pools(const Checker *checker);
void spade_annotate_placement(const Checker *checker, SyntaxList placement, AnnotationList *annotations);
Annotation spade_annotation(Arena *arena, const char *name, const char *text, Span span);

// operators.c
void spade_lower_operator(Checker *checker, const Invocation *call, bool frozen);
// Whether the entry is this word alone, in any case.
bool entry_is_flag(const Entry *entry, const char *word);
// An entry of the form `name = value` with that name split off, as if it had been written `name := value`.
Entry entry_as_option(Entry entry);
// Reports parameters that have a name or come after the first `most`, or that there are fewer than `least`.
bool site_expect_parameters(const Site *site, uint32_t least, uint32_t most, const char *usage);

// Each kind of operator.
void spade_lower_source(Site *site);
void spade_lower_sink(Site *site);
void spade_lower_udop(Site *site);
void spade_lower_functor(Site *site);
void spade_lower_punctor(Site *site);
void spade_lower_split(Site *site);
void spade_lower_barrier(Site *site);
void spade_lower_delay(Site *site);
void spade_lower_aggregate(Site *site);
void spade_lower_sort(Site *site);
void spade_lower_join(Site *site);

#endif
