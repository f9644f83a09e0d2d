// A line at the foot of the terminal that shows how a run is getting on.
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "hirundo.h"

// Has the job's runs draw it, if stderr is a terminal.
void progress_follow(HirundoJob *job);
// For a command that words the line itself: whether stderr can take one, and the line.
bool progress_is_wanted(void);
void progress_show(const char *text);
// Call before writing anything else to stderr.
void progress_erase(void);

#endif
