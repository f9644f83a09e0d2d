// Turns the options that all commands share into calls on the job.
#include "cli/command.h"
#include "cli/console.h"

#include <stdlib.h>
#include <string.h>

typedef HirundoStatus (*Binder)(HirundoJob *job, const char *name, const char *where);

// binding := [name "="] where. A slash before the = shows that all of it is a path.
static HirundoStatus bind_place(HirundoJob *job, Binder binder, const char *binding) {
    size_t length = strcspn(binding, "=/");
    if (binding[length] != '=') return binder(job, NULL, binding);
    char *name = strndup(binding, length);
    if (!name) abort();
    HirundoStatus status = binder(job, name, binding + length + 1);
    free(name);
    return status;
}

static HirundoStatus sample_at(HirundoJob *job, const char *name, const char *where) {
    if (*where) hirundo_sample_input_at(job, name, where);
    return HIRUNDO_OK;
}

// setting := name ["=" value]
static HirundoStatus set_file_option(HirundoJob *job, const char *setting) {
    size_t length = strcspn(setting, "=");
    char *name = strndup(setting, length);
    if (!name) abort();
    HirundoStatus status = hirundo_set_file_option(job, name, setting[length] ? setting + length + 1 : "true");
    free(name);
    return status;
}

// What loading has to know. Of several files, the first is sampled.
static HirundoStatus announce(HirundoJob *job, const Argument *argument, bool *has_file) {
    if (argument->name == OPTION_PARAMETER) hirundo_add_parameter(job, argument->text);
    if (argument->name == OPTION_INPUT) bind_place(job, sample_at, argument->text);
    if (argument->name == OPTION_FILE && !*has_file) sample_at(job, NULL, argument->text);
    *has_file |= argument->name == OPTION_FILE || argument->name == OPTION_INPUT;
    return argument->name == OPTION_WITH ? set_file_option(job, argument->text) : HIRUNDO_OK;
}

static HirundoStatus choose_engine(HirundoJob *job, const char *name) {
    static const char *const names[] = {[HIRUNDO_ENGINE_NATIVE] = "native", [HIRUNDO_ENGINE_REFERENCE] = "reference"};
    const size_t count = sizeof names / sizeof *names;
    for (size_t engine = 0; engine < count; engine++) {
        if (strcmp(name, names[engine]) != 0) continue;
        hirundo_set_engine(job, (HirundoEngine)engine);
        return HIRUNDO_OK;
    }
    return console_refuse_name("engine", name, names, count, "they are native and reference");
}

// The options that can be refused, or given several times.
static HirundoStatus apply(HirundoJob *job, const Argument *argument) {
    switch (argument->name) {
    case OPTION_INPUT: return bind_place(job, hirundo_bind_input, argument->text);
    case OPTION_OUTPUT: return bind_place(job, hirundo_bind_output, argument->text);
    case OPTION_FILE: return hirundo_add_file(job, argument->text);
    case OPTION_ENGINE: return choose_engine(job, argument->text);
    case OPTION_PLAN: return hirundo_load_plan(job, argument->text);
    case OPTION_SHED: hirundo_set_shedding(job, argument->number); return HIRUNDO_OK;
    case OPTION_MEMORY_LIMIT: hirundo_set_memory_limit(job, argument->number); return HIRUNDO_OK;
    case OPTION_DISABLE: return hirundo_disable(job, argument->text);
    case OPTION_CHOOSE: return hirundo_choose(job, argument->text);
    default: return HIRUNDO_OK;
    }
}

static HirundoStatus choose_hosts(HirundoJob *job, const Arguments *arguments) {
    const char *hosts = argument_text(arguments, OPTION_HOSTS);
    uint32_t ranks = argument_count(arguments, OPTION_RANKS);
    return hirundo_set_hosts(job, hosts || ranks ? hosts : hirundo_allocated_hosts(), ranks);
}

HirundoStatus configure_job(HirundoJob *job, const Command *command, const Arguments *arguments) {
    if (choose_hosts(job, arguments) != HIRUNDO_OK) return HIRUNDO_REFUSED;
    hirundo_set_rejects_file(job, argument_text(arguments, OPTION_REJECTS));
    hirundo_set_statistics_file(job, argument_text(arguments, OPTION_STATS));
    hirundo_set_checkpoint_folder(job, argument_text(arguments, OPTION_CHECKPOINT));
    const Argument *interval = find_argument(arguments, OPTION_CHECKPOINT_EVERY);
    hirundo_set_checkpoint_interval(job, interval ? interval->number : 0);
    hirundo_set_suspend(job, find_argument(arguments, OPTION_SUSPEND) != NULL);
    hirundo_set_as_written(job, find_argument(arguments, OPTION_AS_WRITTEN) != NULL);
    hirundo_set_history(job, !find_argument(arguments, OPTION_NO_HISTORY));
    hirundo_set_fast_math(job, find_argument(arguments, OPTION_FAST_MATH) != NULL);
    hirundo_set_variant(job, argument_text(arguments, OPTION_VARIANT));
    hirundo_set_threads(job, argument_count(arguments, OPTION_THREADS));
    hirundo_set_batch_rows(job, argument_count(arguments, OPTION_BATCH));
    hirundo_set_block_bytes(job, argument_count(arguments, OPTION_BLOCK_BYTES));
    hirundo_set_lateness(job, argument_text(arguments, OPTION_LATENESS));
    hirundo_set_table_output(job, argument_text(arguments, OPTION_TABLE_OUTPUT));
    hirundo_set_ignore_undefined(job, find_argument(arguments, OPTION_IGNORE_UNDEFS) != NULL);
    const Argument *iterations = find_argument(arguments, OPTION_ITERATIONS);
    hirundo_set_iterations(job, iterations ? iterations->number : 0);
    if (find_argument(arguments, OPTION_FOLLOW)) hirundo_set_file_option(job, "follow", "start");
    bool has_file = false, sources = command != &sql_command && hirundo_takes_sources(arguments->program);
    for (const Argument *argument = arguments->items; argument < arguments->items + arguments->count; argument++) {
        bool is_source = sources && argument->name == OPTION_FILE;
        if ((is_source ? hirundo_add_source(job, argument->text) : announce(job, argument, &has_file)) != HIRUNDO_OK)
            return HIRUNDO_REFUSED;
    }
    HirundoStatus status =
        arguments->pack ? hirundo_load_pack(job, arguments->pack, arguments->pack_length)
                        : (command == &sql_command ? hirundo_load_sql : hirundo_load_file)(job, arguments->program);
    for (size_t i = 0; i < arguments->count && status == HIRUNDO_OK; i++)
        if (!sources || arguments->items[i].name != OPTION_FILE) status = apply(job, &arguments->items[i]);
    return status;
}
