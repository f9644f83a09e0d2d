// ${NAME} in a setting stands for that variable of the environment.
#ifndef SUPPORT_ENVIRONMENT_H
#define SUPPORT_ENVIRONMENT_H

#include "support/error.h"
#include "support/vector.h"

// The text with each variable's value in its place, or NULL if one is not set. Their names join `names`, unless NULL.
const char *with_environment(Arena *arena, const char *text, StringList *names, Error *error);

#endif
