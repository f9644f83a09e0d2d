#include "cli/command.h"

#include <stdio.h>

static bool print_label(void *data, const char *label) {
    (void)data;
    return puts(label) >= 0;
}

static HirundoStatus variants(HirundoJob *job, const Arguments *arguments) {
    uint32_t depth = argument_count(arguments, OPTION_DEPTH);
    return hirundo_variants(job, depth ? depth : 4, print_label, NULL);
}

const Command variants_command = {
    .name = "variants",
    .bit = FOR_VARIANTS,
    .summary = "list the ways to replicate a program's operators",
    .details = "Lists the Tri-Operator variants, one label a line. A label gives each operator's width (left out when\n"
               "it is 1) and kind, in order. An operator that is frozen or unsafe to replicate stays at 1.\n",
    .examples = "  hirundo variants vwap.dps --depth 2\n"
                "  hirundo run vwap.dps --variant 2SCSV_2F_AG_F_SI\n",
    .perform = variants,
};
