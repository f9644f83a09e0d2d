#include "cli/command.h"
#include "cli/console.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FOR_PLANS = FOR_RUN | FOR_CHECK | FOR_LOWER | FOR_EXPLAIN | FOR_BUILD };

const Option options[OPTION_FILE] = {
    [OPTION_INPUT] = {"-i", "--input", VALUE_TEXT, FOR_ALL, "[NAME=]WHERE",
                      "read that input from a file, an address, or - for stdin"},
    [OPTION_OUTPUT] = {"-o", "--output", VALUE_TEXT, FOR_ALL & ~FOR_BUILD, "[NAME=]WHERE",
                       "write that output to a file, an address, or - for stdout"},
    [OPTION_WITH] = {NULL, "--with", VALUE_TEXT, FOR_ALL, "NAME[=VALUE]",
                     "set an option of all files, as encoding=latin1 or follow=end"},
    [OPTION_FOLLOW] = {NULL, "--follow", VALUE_NONE, FOR_RUN | FOR_CHECK | FOR_EXPLAIN, NULL,
                       "keep reading files as they grow, rotate or come to match a pattern"},
    [OPTION_PARAMETER] = {"-p", "--parameter", VALUE_TEXT, FOR_ALL, "VALUE", "the next of SPADE's %1, %2, ..."},
    [OPTION_LATENESS] = {NULL, "--lateness", VALUE_TEXT, FOR_ALL, "TIME",
                         "SQL: give inferred inputs a watermark this far behind, as 5s"},
    [OPTION_ITERATIONS] = {NULL, "--iterations", VALUE_COUNT, FOR_RUN | FOR_TUNE | FOR_EXPLORE, "N",
                           "StreamIt: stop after this many rounds"},
    [OPTION_TABLE_OUTPUT] = {NULL, "--table_output", VALUE_TEXT, FOR_ALL, "NAME,...",
                             "Sawzall: aggregate and print these tables, or * for all"},
    [OPTION_IGNORE_UNDEFS] = {NULL, "--ignore_undefs", VALUE_NONE, FOR_ALL, NULL,
                              "Sawzall: skip statements that meet an undefined value"},
    [OPTION_NO_EXECUTE] = {NULL, "--noexecute", VALUE_NONE, FOR_RUN, NULL, "stop once the program is found faultless"},
    [OPTION_REJECTS] = {NULL, "--rejects", VALUE_TEXT, FOR_RUN | FOR_TUNE | FOR_EXPLAIN, "FILE",
                        "go on past bad rows; a run writes them there as JSON lines"},
    [OPTION_STATS] = {NULL, "--stats", VALUE_TEXT, FOR_RUN, "FILE", "keep the run's counts and times there as JSON"},
    [OPTION_SHED] = {NULL, "--shed", VALUE_DURATION, FOR_RUN | FOR_CHECK | FOR_EXPLAIN, "LATENCY",
                     "keep only a sample of a live input's rows when this far behind it"},
    [OPTION_MEMORY_LIMIT] = {NULL, "--memory-limit", VALUE_SIZE, FOR_RUN, "SIZE",
                             "stop if the operators' state needs more, as 512M"},
    [OPTION_CHECKPOINT] = {NULL, "--checkpoint", VALUE_TEXT, FOR_RUN, "DIR", "save state there, and resume from it"},
    [OPTION_CHECKPOINT_EVERY] = {NULL, "--checkpoint-every", VALUE_DURATION, FOR_RUN, "TIME",
                                 "how often to save, as 200ms (1s)"},
    [OPTION_SUSPEND] = {NULL, "--suspend", VALUE_NONE, FOR_RUN, NULL,
                        "at the end of input, save and leave the windows open"},
    [OPTION_ENGINE] = {NULL, "--engine", VALUE_TEXT, FOR_RUN, "NAME", "native (the default) or reference"},
    [OPTION_AS_WRITTEN] = {"-O0", NULL, VALUE_NONE, FOR_PLANS, NULL, "the graph as written: no fusion and no replicas"},
    [OPTION_VARIANT] = {NULL, "--variant", VALUE_TEXT, FOR_PLANS, "LABEL",
                        "use these widths, as `variants` lists them"},
    [OPTION_PLAN] = {NULL, "--plan", VALUE_TEXT, FOR_PLANS, "FILE", "use a plan that `tune` saved"},
    [OPTION_THREADS] = {NULL, "--threads", VALUE_COUNT, FOR_PLANS | FOR_TUNE, "N",
                        "the size of the worker pool (one for each processor)"},
    [OPTION_HOSTS] = {NULL, "--hosts", VALUE_TEXT, (FOR_PLANS & ~FOR_BUILD) | FOR_TUNE, "A,B",
                      "run on these hosts, through Open MPI"},
    [OPTION_RANKS] = {NULL, "--ranks", VALUE_COUNT, (FOR_PLANS & ~FOR_BUILD) | FOR_TUNE, "N",
                      "run as so many processes, on this machine or round the hosts"},
    [OPTION_BATCH] = {NULL, "--batch", VALUE_COUNT, FOR_PLANS | FOR_TUNE, "ROWS", "the most rows in a block"},
    [OPTION_BLOCK_BYTES] = {NULL, "--block-bytes", VALUE_COUNT, FOR_PLANS | FOR_TUNE, "N",
                            "about how much input makes a block"},
    [OPTION_DISABLE] = {NULL, "--disable", VALUE_TEXT, FOR_ALL, "NAME,...",
                        "switch off optimisations, such as fusion or fission"},
    [OPTION_CHOOSE] = {NULL, "--choose", VALUE_TEXT, FOR_PLANS | FOR_TUNE, "KEY=OPTION",
                       "fix one of the choices that `explain` lists"},
    [OPTION_FAST_MATH] = {NULL, "--fast-math", VALUE_NONE, FOR_ALL, NULL,
                          "allow floating point to be re-associated, so that linear filters collapse"},
    [OPTION_C] = {NULL, "--c", VALUE_NONE, FOR_LOWER, NULL, "print the generated C, not River"},
    [OPTION_DEPTH] = {NULL, "--depth", VALUE_COUNT, FOR_VARIANTS | FOR_TUNE, "D", "the greatest width (4)"},
    [OPTION_BUDGET] = {NULL, "--budget", VALUE_DURATION, FOR_TUNE, "TIME", "how long to take, as 500ms or 2m (20s)"},
    [OPTION_TOP] = {NULL, "--top", VALUE_COUNT, FOR_TUNE, "M", "the length of the ranking (5)"},
    [OPTION_EXHAUSTIVE] = {NULL, "--exhaustive", VALUE_NONE, FOR_TUNE, NULL,
                           "try every variant, however long that takes"},
    [OPTION_SAVE_PLAN] = {NULL, "--save-plan", VALUE_TEXT, FOR_TUNE, "FILE", "save the best plan, for --plan"},
    [OPTION_EMIT] = {NULL, "--emit", VALUE_TEXT, FOR_TUNE, "DIR", "write each ranked plan there as a program"},
    [OPTION_OBJECTIVE] = {NULL, "--objective", VALUE_TEXT, FOR_TUNE, "NAME",
                          "throughput (the default), or cpu for the least CPU time"},
    [OPTION_MAX_LATENCY] = {NULL, "--max-latency", VALUE_DURATION, FOR_TUNE, "TIME",
                            "put first the plans that pass 99 rows in 100 this quickly"},
    [OPTION_MAX_MEMORY] = {NULL, "--max-memory", VALUE_SIZE, FOR_TUNE, "SIZE",
                           "put first the plans that take no more on the sample"},
    [OPTION_NO_HISTORY] = {NULL, "--no-history", VALUE_NONE, (FOR_PLANS & ~FOR_BUILD) | FOR_TUNE, NULL,
                           "neither use nor add to what tuning has found"},
    [OPTION_KEEP] = {NULL, "--keep", VALUE_COUNT, FOR_HISTORY, "N", "the runs of each program that `prune` keeps (1)"},
    [OPTION_PAGE] = {"-o", "--output", VALUE_TEXT, FOR_REPORT, "FILE", "write the page there, not to stdout"},
    [OPTION_EXECUTABLE] = {"-o", "--output", VALUE_TEXT, FOR_BUILD, "EXE", "the executable to make"},
    [OPTION_CPU] = {NULL, "--cpu", VALUE_TEXT, FOR_BUILD, "LEVEL", "the oldest processors to run on, as x86-64-v2"},
    [OPTION_MEASURE] = {NULL, "--measure", VALUE_NONE, FOR_EXPLAIN, NULL,
                        "time the operators on a sample, and name the bottleneck"},
    [OPTION_DOT] = {NULL, "--dot", VALUE_NONE, FOR_EXPLAIN, NULL, "print the graph for Graphviz"},
    [OPTION_SCHEDULES] = {NULL, "--schedules", VALUE_COUNT, FOR_EXPLORE, "N", "the most schedules to try (100000)"},
    [OPTION_JSON] = {NULL, "--json", VALUE_NONE, FOR_EXPLAIN | FOR_TUNE | FOR_EXPLORE | FOR_HISTORY, NULL,
                     "print JSON"},
    [OPTION_HELP] = {"-h", "--help", VALUE_NONE, FOR_ALL | FOR_HISTORY | FOR_REPORT, NULL, "show this help"},
};

static HirundoStatus refuse_option(const Command *command, const char *word) {
    char name[128], advice[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *known[OPTION_FILE];
    for (size_t i = 0; i < OPTION_FILE; i++) known[i] = options[i].full ? options[i].full : options[i].brief;
    snprintf(advice, sizeof advice, "see `hirundo %s --help`", command->name);
    return console_refuse_name("option", name, known, OPTION_FILE, advice);
}

// Whether the word is this spelling, alone or with "=value".
static bool spells(const char *word, const char *spelling) {
    return spelling && strcspn(word, "=") == strlen(spelling) && strncmp(word, spelling, strlen(spelling)) == 0;
}

// These give zero for text that is not of the kind.
static uint64_t parse_count(const char *text) {
    return text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
}

// duration := number ["ms" | "s" | "m" | "h"]
static uint64_t parse_milliseconds(const char *text) {
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}, {NULL, 0}};
    char *unit = NULL;
    double amount = strtod(text, &unit);
    if (unit != text + strspn(text, "0123456789.")) return 0;
    size_t found = 0;
    while (units[found].name && strcmp(unit, units[found].name) != 0) found++;
    amount *= units[found].milliseconds;
    return amount > 1e15 ? (uint64_t)1e15 : amount >= 1 ? (uint64_t)amount : amount > 0;
}

// size := number [("k" | "M" | "G" | "T") ["i"]] ["B"], in any case, and always in powers of 1024
static uint64_t parse_bytes(const char *text) {
    static const char prefixes[] = "kmgt";
    char *unit = NULL;
    double amount = strtod(text, &unit);
    if (unit != text + strspn(text, "0123456789.")) return 0;
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        amount *= (double)((uint64_t)1024 << 10 * (prefix - prefixes));
        unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
    }
    if (*unit && strcasecmp(unit, "b") != 0) return 0;
    return amount > 1e18 ? (uint64_t)1e18 : (uint64_t)amount;
}

static const struct {
    uint64_t (*parse)(const char *text);
    const char *example;
} numeric_kinds[] = {
    [VALUE_COUNT] = {parse_count, "a whole number above zero"},
    [VALUE_DURATION] = {parse_milliseconds, "a time such as 20s or 500ms"},
    [VALUE_SIZE] = {parse_bytes, "a size such as 512M or 2G"},
};

static HirundoStatus parse_value(const char *spelling, Argument *argument) {
    const Option *option = &options[argument->name];
    const char *text = argument->text;
    if (option->kind == VALUE_NONE) return text ? console_refuse("%s takes no value", spelling) : HIRUNDO_OK;
    if (!text || (!*text && argument->name != OPTION_PARAMETER))
        return console_refuse("%s needs a value, as in %s %s", spelling, spelling, option->placeholder);
    if (option->kind == VALUE_TEXT) return HIRUNDO_OK;
    argument->number = numeric_kinds[option->kind].parse(text);
    if (argument->number > 0) return HIRUNDO_OK;
    return console_refuse("%s takes %s, not \"%s\"", spelling, numeric_kinds[option->kind].example, text);
}

// Of two with one spelling, the command's own. OPTION_FILE if there is none.
static OptionName find_option(const Command *command, const char *word) {
    OptionName found = OPTION_FILE;
    for (OptionName name = 0; name < OPTION_FILE; name++) {
        bool spelt = spells(word, options[name].brief) || spells(word, options[name].full);
        if (spelt && (found == OPTION_FILE || options[name].commands & command->bit)) found = name;
    }
    return found;
}

// Moves `*words` on to the option's value, if that is a word of its own.
static HirundoStatus parse_option(const Command *command, char ***words, Argument *argument) {
    const char *word = **words;
    OptionName name = find_option(command, word);
    if (name == OPTION_FILE) return refuse_option(command, word);
    const char *spelling = spells(word, options[name].brief) ? options[name].brief : options[name].full;
    if (!(options[name].commands & command->bit))
        return console_refuse("`%s` does not take %s; see `hirundo %s --help`", command->name, spelling, command->name);
    const char *equals = strchr(word, '='), *next = (*words)[1];
    *argument = (Argument){.name = name, .text = equals ? equals + 1 : NULL};
    // A forgotten value must not turn the next option into a file's name.
    if (!equals && options[name].kind != VALUE_NONE && next && strncmp(next, "--", 2) != 0) argument->text = *++*words;
    return parse_value(spelling, argument);
}

static HirundoStatus take_operand(const Command *command, const char *word, Arguments *arguments) {
    if (!arguments->program)
        arguments->program = word;
    else if (command->takes_files || hirundo_takes_sources(arguments->program))
        arguments->items[arguments->count++] = (Argument){.name = OPTION_FILE, .text = word};
    else
        return console_refuse("`%s` takes one program, and \"%s\" is a second", command->name, word);
    return HIRUNDO_OK;
}

HirundoStatus parse_arguments(const Command *command, char **words, Arguments *arguments) {
    size_t count = 0;
    while (words[count]) count++;
    arguments->items = calloc(count + 1, sizeof(Argument));
    if (!arguments->items) abort();
    HirundoStatus status = HIRUNDO_OK;
    for (bool operands_only = false; *words && status == HIRUNDO_OK; words++) {
        // SQL text may begin with a comment.
        if (operands_only || (*words)[0] != '-' || !(*words)[1] || strncmp(*words, "-- ", 3) == 0)
            status = take_operand(command, *words, arguments);
        else if (strcmp(*words, "--") == 0)
            operands_only = true;
        else
            status = parse_option(command, &words, &arguments->items[arguments->count++]);
    }
    return status;
}

const Argument *find_argument(const Arguments *arguments, OptionName name) {
    for (size_t i = arguments->count; i-- > 0;)
        if (arguments->items[i].name == name) return &arguments->items[i];
    return NULL;
}

const char *argument_text(const Arguments *arguments, OptionName name) {
    const Argument *argument = find_argument(arguments, name);
    return argument ? argument->text : NULL;
}

uint32_t argument_count(const Arguments *arguments, OptionName name) {
    const Argument *argument = find_argument(arguments, name);
    return !argument ? 0 : argument->number < UINT32_MAX ? (uint32_t)argument->number : UINT32_MAX;
}
