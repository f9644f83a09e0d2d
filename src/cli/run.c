#include "cli/command.h"
#include "cli/console.h"

static HirundoStatus run(HirundoJob *job, const Arguments *arguments) {
    (void)arguments;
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
    .details = "Runs the program to the end of its input. FILE replaces its only input.\n"
               "Ctrl-C acts as the end of input; a second one kills.\n",
    .examples = "  hirundo run vwap.dps trades.csv\n"
                "  zcat trades.csv.gz | hirundo run vwap.dps - -o prices.csv --rejects bad.jsonl\n"
                "  hirundo run join.dps -i Bids=bids.csv -i Asks=asks.csv --threads 2 --stats stats.json\n",
    .perform = run,
};
