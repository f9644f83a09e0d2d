// How signed integers and floats of different types meet, since River converts nothing implicitly.
#ifndef FRONTEND_COMMON_WIDENING_H
#define FRONTEND_COMMON_WIDENING_H

#include "il/build.h"

// The narrowest type that holds the values of both, or NULL. An i64 and a float meet in an f64, although that rounds.
// Lists meet where their elements do.
const Type *type_widened(Types *types, const Type *left, const Type *right);
// What is left of a type inside all its lists.
const Type *type_innermost(const Type *type);

// A number, or a list or selection of numbers, written again in another type; NULL if it is none or does not fit.
// An integer fits a float that holds it exactly; a float fits any float whose range it is in, but no integer.
const Expression *literal_adapt(Builder *builder, const Expression *literal, const Type *type);
// A checked `as`, which between two lists applies to each element.
const Expression *build_converted(Builder *builder, const Expression *value, const Type *type);

#endif
