// The functions of builtins.def. Each has one implementation, which both engines call:
//     bool builtin_NAME(Context *, arguments..., result *)
// False means failure, with the context's reason set. Results are views of the arguments or lie in its arena.
#ifndef RUNTIME_BUILTINS_H
#define RUNTIME_BUILTINS_H

#include "runtime/containers.h"
#include "runtime/context.h"

typedef bool BuiltinBOOL;
typedef int64_t BuiltinI64;
typedef int64_t BuiltinTIME;
typedef double BuiltinF64;
typedef Text BuiltinTEXT;
typedef List BuiltinTEXTS;
typedef List BuiltinI64S;
typedef List BuiltinBYTES_LIST;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define BUILTIN_0(name, effect, R) bool builtin_##name(Context *, Builtin##R *);
#define BUILTIN_1(name, effect, R, A) bool builtin_##name(Context *, Builtin##A, Builtin##R *);
#define BUILTIN_2(name, effect, R, A, B) bool builtin_##name(Context *, Builtin##A, Builtin##B, Builtin##R *);
#define BUILTIN_3(name, effect, R, A, B, C)                                                                            \
    bool builtin_##name(Context *, Builtin##A, Builtin##B, Builtin##C, Builtin##R *);
#define BUILTIN_4(name, effect, R, A, B, C, D)                                                                         \
    bool builtin_##name(Context *, Builtin##A, Builtin##B, Builtin##C, Builtin##D, Builtin##R *);
// NOLINTEND(bugprone-macro-parentheses)
#include "runtime/builtins.def"

// Why the pattern is no regular expression, or NULL if it is one.
const char *regex_fault(Arena *arena, Text pattern);
void regex_cache_free(RegexCache *cache);

#endif
