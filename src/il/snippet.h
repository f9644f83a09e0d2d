// Lets a front-end write its own code as River's text instead of node by node. The text is ours, never the user's:
// whatever comes from the program enters through a *hole*, a name that stands for a type, a function or an expression.
// Every node gets the builder's span, so failures point into the user's program. A fault in the text is a bug.
#ifndef IL_SNIPPET_H
#define IL_SNIPPET_H

#include "il/build.h"

// One of the last three is set. A value is evaluated wherever its name stands; in a library it may have no locals.
typedef struct Hole {
    const char *name;
    const Type *type;
    const Function *function;
    const Expression *value;
} Hole;

// HOLES({"Row", .type = row}, {"limit", .value = limit}). NULL stands for none.
#define HOLES(...) ((const Hole[]){__VA_ARGS__, {0}})

// These use the builder's scope, and the second its block. `definition` gives the ports and variables, or is NULL.
const Expression *snippet_expression(Builder *builder, const char *text, const Hole *holes);
void snippet_statements(Builder *builder, const Definition *definition, const char *text, const Hole *holes);

// A library is the text of `type`, `fn` and `operator` declarations, with no header; each NAME.river under
// src/frontend/FOLDER is built in as `embedded_FOLDER_NAME`. These add to the program a new copy of one declaration,
// and of all that it mentions, each named NAME_N by its place in the program. A hole hides a declaration of its name.
const Function *snippet_function(Builder *builder, const char *library, const char *name, const Hole *holes);
const Definition *snippet_definition(Builder *builder, const char *library, const char *name, const Hole *holes);

#endif
