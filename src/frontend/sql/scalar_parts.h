// What the parts of the scalar checker share.
#ifndef FRONTEND_SQL_SCALAR_PARTS_H
#define FRONTEND_SQL_SCALAR_PARTS_H

#include "frontend/common/scaffold.h"
#include "frontend/sql/scalar.h"
#include "il/snippet.h"
#include "runtime/calendar.h"

#define MICROSECONDS_PER_DAY ((int64_t)SECONDS_PER_DAY * MICROSECONDS_PER_SECOND)

static inline Arena *arena_of(const Scalars *scalars) { return scalars->builder.program->arena; }
static inline Types *types_of(const Scalars *scalars) { return scalars->builder.program->types; }
static inline bool is_optional(const Expression *value) { return value->type->kind == TYPE_OPTIONAL; }
static inline bool is_named(const char *name, const char *wanted) { return text_is(text_of(name), wanted); }

// Reports a fault at the builder's span, and gives NULL.
const Expression *scalar_fault(Scalars *scalars, const char *format, ...) PRINTF_LIKE(2);

// ---- scalar_types.c. The tests take types that are not optional.

const Type *null_type(Types *types);
static inline bool is_null_type(const Type *type) { return type->kind == TYPE_RECORD && type->count == 0; }
static inline bool is_row(const Type *type) { return type->kind == TYPE_RECORD && !type->name && type->count; }
bool is_date(const Type *type);
bool is_interval(const Type *type);
// The narrowest decimal that holds every value of an integer or decimal type.
const Type *decimal_holding(Types *types, const Type *type);
// With at most 38 digits, given up before the point.
const Type *decimal_within(Types *types, int whole_digits, int scale);
// With text in place of each DATE and INTERVAL, and if `times` of each TIMESTAMP too.
const Type *type_with_texts(Types *types, const Type *type, bool times);

// ---- scalar_nulls.c

typedef struct LetBinding {
    const Local *local;
    const Expression *value;
} LetBinding;

// What comes before an operation: values that are given names, and the test that none of its operands is NULL.
// Operations nest without making an optional in between, since taking one apart undoes prelude_close.
typedef struct Prelude {
    Builder *builder;
    VECTOR(LetBinding) bindings;
    const Expression *guard; // NULL if there is no need of one.
} Prelude;

// The same value, in a form that may be evaluated many times. Not for what prelude_unwrap gave.
const Expression *prelude_share(Prelude *prelude, const Expression *value);
// What the value is if it is not NULL. Use it only inside what prelude_close takes.
const Expression *prelude_unwrap(Prelude *prelude, const Expression *value);
// `result`, or NULL if anything that was unwrapped is NULL. It is optional if any of those was.
const Expression *prelude_close(const Prelude *prelude, const Expression *result);

const Expression *as_optional(Builder *builder, const Expression *value);
const Expression *build_is_present(Builder *builder, const Expression *value);
// Of a bool that may be optional: whether it is `wanted`.
const Expression *build_is(Builder *builder, const Expression *value, bool wanted);

// ---- scalar_constants.c

bool is_constant(const Expression *value);
// NULL if the text spells no number. A whole one is a BIGINT if it fits, one with a point a DECIMAL, else a DOUBLE.
const Expression *number_literal(Builder *builder, const char *text);
const Expression *interval_literal(Builder *builder, Interval interval);
bool interval_of_literal(const Expression *value, Interval *interval);
// Works out an expression that depends on no row. If that fails, or the result is large, gives it back as it is; and
// `*failure`, if wanted, is the reason or NULL.
const Expression *fold_constant(Scalars *scalars, const Expression *value, const char **failure);

// ---- scalar_cast.c

// Of a value that is not NULL, to a type that is not optional.
const Expression *cast_present(Scalars *scalars, const Expression *value, const Type *type);

typedef struct Operand {
    const Expression *value;
    Span span;
    bool literal; // A bare number or text, which takes the type of what it meets.
} Operand;

// To `type`, but optional only if the operand is. A text literal that does not convert is a fault.
const Expression *operand_as(Scalars *scalars, Operand operand, const Type *type);
// Converts them to one type, which it gives as not optional; or gives NULL.
const Type *operands_unify(Scalars *scalars, Operand *operands, uint32_t count);

// ---- scalar_calls.c

typedef struct Call {
    Scalars *scalars;
    Builder *builder;
    const char *name;
    const char *text; // The overload's.
    Operand *operands;
    uint32_t count;
} Call;

// A row of the table of functions and operators. The first of a name's rows that suits the arguments is taken.
//
// `signature` has a letter for each parameter, and "*" if the last may repeat:
//     b BOOLEAN   i an integer, as an i64    t TEXT                   T TIMESTAMP    I INTERVAL
//     a anything  f a number, as an f64      r a regular expression   D a DATE's midnight, as an i64
//     l a list    n a number, as it is       s anything, as text      L a TIMESTAMP or DATE on the local clocks,
//     likewise o a list, with optional items          w an integer, as it is
// It starts with "!" if the function sees NULLs, which otherwise make the result NULL, and with "~" if it must not be
// worked out while compiling. A final ">L" or ">D" says that the result is an i64 of that kind.
typedef struct Overload {
    const char *names; // With "|" between.
    const char *signature;
    const char *text;                      // See scalar_snippet. For `make`, if there is one, to use as it likes.
    const Expression *(*make)(Call *call); // Gives NULL after a fault.
} Overload;

// Each ends with a row of no names.
extern const Overload logic_functions[], maths_functions[], text_functions[], time_functions[], list_functions[];

// A River expression, in which `a` to `f` are the values, each evaluated at most once. It may call the functions of
// scalars.river, and use the names that the top of that file lists.
const Expression *scalar_snippet(Scalars *scalars, const char *text, const Expression *const *values);
#define SNIPPET(scalars, text, ...) scalar_snippet(scalars, text, (const Expression *const[]){__VA_ARGS__, NULL})
// With the call's operands as the values.
const Expression *call_snippet(const Call *call, const char *text);
const Expression *scalar_call(Scalars *scalars, const char *name, Operand *operands, uint32_t count);
// Reports a fault, and gives false, if there is no such function.
bool scalar_require_function(Scalars *scalars, const char *name);
// Whether the name is among those with "|" between.
bool is_among(const char *name, const char *names);

static inline const Expression *argument(const Call *call, uint32_t index) { return call->operands[index].value; }
// NULL, after a fault, unless the operand is constant text. `what` is its name in the message.
const char *constant_text(const Call *call, uint32_t index, const char *what);

// ---- functions_logic.c and functions_time.c

// Three-valued AND or OR.
const Expression *build_connective(Scalars *scalars, bool conjunction, const Expression *left, const Expression *right);
// The first result whose condition holds. There is one more result than there are conditions.
const Expression *build_case(Scalars *scalars, const Expression *const *conditions, Operand *results, uint32_t count);
// A constant interval as the seconds that it adds to an integer time.
const Expression *interval_as_seconds(Scalars *scalars, const Expression *interval);

#endif
