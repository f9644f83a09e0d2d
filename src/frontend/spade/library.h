// The functions that expressions can call, each described once, in a table.
#ifndef FRONTEND_SPADE_LIBRARY_H
#define FRONTEND_SPADE_LIBRARY_H

#include "frontend/spade/frame.h"

#define ARGUMENTS_MAX ROUTINE_PARAMETERS_MAX

// A call whose arguments have been checked and converted.
typedef struct LibraryCall {
    Frame *frame;
    Builder *builder;
    const Syntax *syntax;
    const Expression *arguments[ARGUMENTS_MAX];
    uint32_t count;
    int detail;
} LibraryCall;

// A name may have several rows; the first that suits the arguments is taken. Each parameter is a letter:
//     b  Boolean      s  String       r  String, a regular expression
//     i  any integer, as a Long       d  any number, as a Double        n  any number
//     l  any list     N  a list of numbers       S  StringList          q  String or list       x  anything
//     =  meets the argument before it in one type        e  likewise meets the elements of the first argument
typedef struct LibraryFunction {
    const char *name, *parameters;
    const Expression *(*lower)(const LibraryCall *call);
    int detail; // For `lower`: an ExpressionKind, a BuiltinId or the like.
} LibraryFunction;

// Each ends with a row that has no name.
extern const LibraryFunction spade_scalar_functions[], spade_list_functions[];

// The operation `detail` on the arguments.
const Expression *library_operation(const LibraryCall *call);

#endif
