#include "cli/command.h"
#include "cli/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_number(const char *word) { return word && *word && !word[strspn(word, "0123456789")]; }

static HirundoStatus print(HirundoJob *job, const Arguments *arguments, bool lists, const char *run) {
    bool json = find_argument(arguments, OPTION_JSON) != NULL;
    const char *text = NULL;
    HirundoStatus status =
        lists ? hirundo_history_list(job, json, &text)
              : hirundo_history_show(job, run, json ? HIRUNDO_REPORT_JSON : HIRUNDO_REPORT_TEXT, &text);
    if (status != HIRUNDO_OK) return status;
    if (!*text) console_listen(NULL, HIRUNDO_MESSAGE_NOTE, "the history is empty; `hirundo tune` adds to it");
    fputs(text, stdout);
    return HIRUNDO_OK;
}

static HirundoStatus forget(HirundoJob *job, const char *run) {
    if (run && strcmp(run, "all") == 0) return hirundo_history_prune(job, 0);
    if (!run || !is_number(run)) return console_refuse("`history forget` takes the number of a run, or `all`");
    return hirundo_history_forget(job, strtoull(run, NULL, 10));
}

static HirundoStatus history(HirundoJob *job, const Arguments *arguments) {
    static const char *const actions[] = {"list", "show", "prune", "forget"};
    const char *action = arguments->program ? arguments->program : "list", *run = argument_text(arguments, OPTION_FILE);
    size_t words = 0, wanted = strcmp(action, "show") == 0 || strcmp(action, "forget") == 0;
    for (size_t i = 0; i < arguments->count; i++) words += arguments->items[i].name == OPTION_FILE;
    if (words > wanted) return console_refuse("\"%s\" is one word too many; see `hirundo history --help`", run);
    uint32_t kept = argument_count(arguments, OPTION_KEEP);
    if (strcmp(action, "prune") == 0) return hirundo_history_prune(job, kept ? kept : 1);
    if (kept) return console_refuse("--keep is for `history prune`");
    if (strcmp(action, "forget") == 0) return forget(job, run);
    if (strcmp(action, "list") == 0 || strcmp(action, "show") == 0)
        return print(job, arguments, strcmp(action, "list") == 0, run);
    if (is_number(action) || strchr(action, '.')) return print(job, arguments, false, action);
    return console_refuse_name("action", action, actions, sizeof actions / sizeof *actions,
                               "they are list, show, prune and forget");
}

const Command history_command = {
    .name = "history",
    .bit = FOR_HISTORY,
    .takes_files = true,
    .operands = "[list | show [RUN] | prune | forget RUN]",
    .summary = "list, show or prune past tuning runs",
    .details =
        "Lists past tuning runs, with each one's gain over the default plan. `show` prints a run's ranking; RUN is its\n"
        "number, or its program's file. `prune` keeps only the latest of each program, and `forget` deletes one, or `all`.\n",
    .examples = "  hirundo history\n"
                "  hirundo history show vwap.dps --json\n"
                "  hirundo history prune --keep 3\n",
    .perform = history,
};
