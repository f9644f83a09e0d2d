#include "cli/command.h"

#include <errno.h>
#include <stdio.h>

static void print_overview(void) {
    puts("Hirundo compiles a stream program to native code, and finds the fastest equivalent graph by measuring.\n\n"
         "Usage: hirundo COMMAND PROGRAM [OPTION...]\n\n"
         "The program's extension names its language: .sql or .cql for SQL, .dps for SPADE, .str for StreamIt,\n"
         ".szl for Sawzall, .river for River.\n\nCommands:");
    for (const Command *const *command = commands; *command; command++)
        printf("  %-10s%s\n", (*command)->name, (*command)->summary);
    puts("\nExamples:\n"
         "  hirundo sql \"SELECT symbol, AVG(price) FROM 'trades.csv' GROUP BY symbol\"\n"
         "  hirundo run vwap.dps trades.csv\n"
         "  hirundo tune vwap.dps trades.csv --save-plan best.plan\n"
         "  hirundo run vwap.dps trades.csv --plan best.plan\n\n"
         "`hirundo COMMAND --help` shows a command's options, and `hirundo --version` the version.\n"
         "Exit status: 0 done; 1 the run failed; 2 bad usage or a faulty program.");
}

static void print_option(const Option *option) {
    char spelling[64];
    const char *between = !option->full ? "" : option->brief ? ", " : "    ";
    snprintf(spelling, sizeof spelling, "%s%s%s %s", option->brief ? option->brief : "", between,
             option->full ? option->full : "", option->placeholder ? option->placeholder : "");
    printf("  %-27s%s\n", spelling, option->help);
}

const char *operands_of(const Command *command) {
    return command->operands ? command->operands : command->takes_files ? "PROGRAM [FILE]" : "PROGRAM";
}

static void print_options(const Command *command) {
    puts("\nOptions:");
    for (size_t i = 0; i < OPTION_FILE; i++)
        if (options[i].commands & command->bit) print_option(&options[i]);
}

void print_built_help(const Command *command) {
    printf("Usage: %s [FILE...] [OPTION...]\n\nA stream program, built by Hirundo %s. FILEs replace its only input.\n",
           program_invocation_short_name, hirundo_version());
    print_options(command);
}

static void print_command(const Command *command) {
    printf("Usage: hirundo %s %s [OPTION...]\n\n%s", command->name, operands_of(command), command->details);
    print_options(command);
    printf("\nExamples:\n%s", command->examples);
}

void print_help(const Command *command) {
    if (command)
        print_command(command);
    else
        print_overview();
}
