// The commands, and the command line that each is given.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"
#include "hirundo.h"

typedef struct Command {
    const char *name;
    CommandSet bit;
    bool takes_files;
    const char *operands; // For a command that takes no program, what it takes instead; else NULL.
    const char *summary;  // One line.
    const char *details;  // Whole lines.
    const char *examples; // Whole lines.
    // The job has any program that the command takes, and every option that is the job's own.
    HirundoStatus (*perform)(HirundoJob *job, const Arguments *arguments);
} Command;

extern const Command run_command, sql_command, check_command, lower_command, explain_command, variants_command,
    tune_command, explore_command, history_command, report_command, build_command;
// All of them, and then NULL.
extern const Command *const commands[];

// Loads the program and hands the job its options.
HirundoStatus configure_job(HirundoJob *job, const Command *command, const Arguments *arguments);

// Of one command, or with NULL of them all.
void print_help(const Command *command);
// Of an executable that holds a program, and does that command.
void print_built_help(const Command *command);
// What the command takes before its options.
const char *operands_of(const Command *command);
// Prints the manual page for "man", or the completions for "bash" or "zsh". False for any other topic.
bool print_manual(const char *topic);

#endif
