// Finds the command, and sees one job through it.
#include "cli/command.h"
#include "cli/console.h"
#include "cli/payload.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const Command *const commands[] = {&run_command,     &sql_command,      &tune_command,  &history_command,
                                   &report_command,  &variants_command, &check_command, &lower_command,
                                   &explain_command, &explore_command,  &build_command, NULL};

static HirundoStatus refuse_command(const char *name) {
    const char *known[sizeof commands / sizeof *commands + 2] = {"--help", "--version"};
    size_t count = 2;
    for (const Command *const *command = commands; *command; command++) known[count++] = (*command)->name;
    if (name[0] != '-' && strchr(name, '.'))
        return console_refuse("a command comes first, as in `hirundo run %s`", name);
    return console_refuse_name("command", name, known, count, "see `hirundo --help`");
}

static const Command *find_command(const char *name) {
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0) command++;
    return *command;
}

static HirundoStatus perform(const Command *command, const Arguments *arguments) {
    if (find_argument(arguments, OPTION_HELP)) {
        (arguments->pack ? print_built_help : print_help)(command);
        return HIRUNDO_OK;
    }
    if (!arguments->program && !command->operands)
        return console_refuse("`%s` needs a program; see `hirundo %s --help`", command->name, command->name);
    HirundoJob *job = hirundo_job_create(console_listen, NULL);
    if (!job) {
        console_listen(NULL, HIRUNDO_MESSAGE_ERROR, "the process has no file descriptor left");
        return HIRUNDO_FAILED;
    }
    HirundoStatus status = command->operands ? HIRUNDO_OK : configure_job(job, command, arguments);
    if (status == HIRUNDO_OK) status = command->perform(job, arguments);
    hirundo_job_free(job);
    return status;
}

static HirundoStatus help_with(const char *topic) {
    if (topic && print_manual(topic)) return HIRUNDO_OK;
    const Command *command = topic ? find_command(topic) : NULL;
    if (topic && !command) return refuse_command(topic);
    print_help(command);
    return HIRUNDO_OK;
}

static HirundoStatus obey(const Command *command, char **words, Arguments arguments) {
    HirundoStatus status = parse_arguments(command, words, &arguments);
    if (status == HIRUNDO_OK) status = perform(command, &arguments);
    free(arguments.items);
    return status;
}

static HirundoStatus run_payload(Payload payload, char **words) {
    HirundoStatus status =
        obey(&run_command, words, (Arguments){"built.river", payload.bytes, payload.length, NULL, 0});
    free(payload.bytes);
    return status;
}

static HirundoStatus dispatch(const char *name, char **rest) {
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) return help_with(rest[0]);
    if (strcmp(name, "--version") == 0) {
        printf("hirundo %s\n", hirundo_version());
        return HIRUNDO_OK;
    }
    const Command *command = find_command(name);
    return command ? obey(command, rest, (Arguments){0}) : refuse_command(name);
}

int main(int count, char **words) {
    signal(SIGPIPE, SIG_IGN);
    Payload payload = payload_read();
    if (payload.bytes) return (int)console_finish(run_payload(payload, words + (count > 0)));
    if (count < 2) return (int)console_refuse("a command is needed, as in `hirundo run PROGRAM`; see `hirundo --help`");
    return (int)console_finish(dispatch(words[1], words + 2));
}
