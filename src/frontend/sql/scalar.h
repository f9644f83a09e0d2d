// Checks SQL's scalar expressions and turns them into River's.
//
// SQL's types are River's: a value that may be NULL is optional, and one that cannot be is not. TIMESTAMP is `time`,
// a ROW is a record and an array a list, with optional parts. DATE and INTERVAL are named records, and a bare NULL is
// an absent empty record. Functions that give an expression or a type give NULL after reporting a fault, and take
// NULL operands silently.
#ifndef FRONTEND_SQL_SCALAR_H
#define FRONTEND_SQL_SCALAR_H

#include "frontend/sql/tree.h"
#include "il/build.h"
#include "runtime/interval.h"

typedef struct Scalars Scalars;

// Checking one tree twice gives the same type, even with another builder and program, if they share their Types.
struct Scalars {
    Builder builder; // It needs a scope, and no block.
    Diagnostics *diagnostics;
    const char *timezone; // NULL for UTC.
    // Gives a NODE_COLUMN's value, which is cheap and may be read many times.
    const Expression *(*column)(Scalars *scalars, const Column *column);
    void *data;
};

// The tree has been bound: it has no tables, columns' names, aggregates, OVER, stars or subqueries.
const Expression *scalar_value(Scalars *scalars, const Node *node);
// A bool that is never absent: whether the value is TRUE.
const Expression *scalar_condition(Scalars *scalars, const Node *node);
// Whether a name that is no column has a value all the same, as TRUE and CURRENT_TIMESTAMP do.
bool scalar_knows_name(const char *name);
// Reports a call of a function that is of no kind.
bool scalar_check_name(Scalars *scalars, const Node *call);
// Whether a call of this name may give another value each time.
bool scalar_is_volatile(const char *function);
// Functions of other kinds that the binder knows, so that "did you mean" can offer them. Ends with NULL.
extern const char *const sql_relational_functions[];

// Optional, unless `not_null`.
const Type *scalar_type(Scalars *scalars, const TypeName *name, bool not_null);
// As SQL spells it, in a form that scalar_type reads back.
const char *scalar_type_spelling(Arena *arena, const Type *type);
static inline const Type *without_null(const Type *type) { return type->kind == TYPE_OPTIONAL ? type->element : type; }
const Type *with_null(Types *types, const Type *type);
// A DATE is {midnight: i64}: microseconds since 1970, on the local clocks. An INTERVAL is {total, months, days}, where
// `total` is all of it in microseconds, with 30 days to a month; so both sort as they should.
const Type *scalar_date_type(Types *types);
const Type *scalar_interval_type(Types *types);
// The type in which the two are compared or united; optional if either is. NULL, with no report, if there is none.
const Type *scalar_common_type(Types *types, const Type *left, const Type *right);
// As CAST does. If `type` is not optional, NULL is a failure. Faults and failures are placed at the builder's span.
const Expression *scalar_cast(Scalars *scalars, const Expression *value, const Type *type);

// Files hold no named records, so a DATE or INTERVAL, at any depth, is read and written as another type.
const Type *scalar_stored_type(Types *types, const Type *type);
const Expression *scalar_store(Scalars *scalars, const Expression *value);
// The reverse, which may fail.
const Expression *scalar_load(Scalars *scalars, const Expression *stored, const Type *type);

// The value of INTERVAL '5' SECOND, INTERVAL '1 hour 30 minutes', or a bare text such as '5s' or '30 minutes'.
// False, with no report, for anything else.
bool scalar_interval(const Node *node, Interval *interval);
// A `time` as the zone's clocks show it, and back; a time that they skip or show twice is taken as PostgreSQL does.
const Expression *scalar_to_local(Scalars *scalars, const Expression *time);
const Expression *scalar_from_local(Scalars *scalars, const Expression *local);

#endif
