// Other programs.
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include "support/arena.h"

#include <spawn.h>

// Looks along PATH, unless the name has a slash. NULL if there is no such program.
const char *program_find(Arena *arena, const char *name);
// Starts a process in the group, or in a new one if that is zero, and frees the actions. Returns zero or an errno.
int process_spawn(char *const *command, posix_spawn_file_actions_t *actions, pid_t group, pid_t *child);
// Gives its status, as waitpid does.
int process_wait(pid_t child);

#endif
