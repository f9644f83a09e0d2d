#include "cli/command.h"
#include "cli/console.h"
#include "cli/progress.h"

static HirundoStatus run(HirundoJob *job, const Arguments *arguments) {
    if (find_argument(arguments, OPTION_NO_EXECUTE)) return HIRUNDO_OK;
    progress_follow(job);
    console_interrupts(job);
    HirundoStatus status = hirundo_run(job);
    console_interrupts(NULL);
    return status;
}

const Command run_command = {
    .name = "run",
    .bit = FOR_RUN,
    .takes_files = true,
    .summary = "run a program",
    .details = "Runs the program to the end of its input. FILE replaces its only input;\n"
               "for StreamIt, FILEs are further source, and Sawzall reads them in turn.\n"
               "Ctrl-C acts as the end of input, or with --checkpoint saves and exits; a second one kills.\n",
    .examples = "  hirundo run vwap.dps trades.csv\n"
                "  zcat trades.csv.gz | hirundo run vwap.dps - -o prices.csv --rejects bad.jsonl\n"
                "  hirundo run join.dps -i Bids=bids.csv -i Asks=asks.csv --threads 2 --stats stats.json\n",
    .perform = run,
};

const Command sql_command = {
    .name = "sql",
    .bit = FOR_RUN,
    .takes_files = true,
    .summary = "run SQL from the command line",
    .details =
        "Runs PROGRAM, which is the SQL itself. FROM 'file.csv' and FROM stdin infer their columns, which DESCRIBE\n"
        "prints. Results are CSV, or a table on a terminal. FILE replaces the only input.\n",
    .examples = "  hirundo sql \"SELECT symbol, AVG(price) FROM 'trades.csv' GROUP BY symbol\"\n"
                "  hirundo sql \"DESCRIBE 'events.jsonl'\"\n"
                "  tail -f hits.jsonl | hirundo sql --lateness 5s \"SELECT window_start, COUNT(*)\n"
                "      FROM TUMBLE(stdin, ts, INTERVAL '1' MINUTE) GROUP BY window_start\"\n",
    .perform = run,
};
