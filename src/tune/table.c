// A result for the terminal.
#include "tune/result.h"

#include <string.h>

typedef struct Table {
    const json_t *result;
    Arena arena;
    int label_width;
    bool shows_costs; // The objective is more than throughput.
    Buffer *out;
} Table;

static void print_row(Table *table, const char *rank, const json_t *plan) {
    Arena *arena = &table->arena;
    double rate = field_number(plan, "measured_rows_per_second");
    double written = field_number(json_object_get(table->result, "as_written"), "measured_rows_per_second");
    buffer_format(table->out, "%4s  %-*s  %13s  %5.1f%%  %5.2fx", rank, table->label_width, field_text(plan, "label"),
                  with_commas(arena, rate), 100 * field_number(plan, "spread"), written > 0 ? rate / written : 0);
    if (table->shows_costs)
        buffer_format(table->out, "  %13s  %7.2f ms  %7.1f MiB",
                      with_commas(arena, field_number(plan, "rows_per_cpu_second")),
                      1e3 * field_number(plan, "latency"), field_number(plan, "memory") / (1 << 20));
    const char *words = result_describe_plan(arena, table->result, plan);
    buffer_format(table->out, "%s%s\n", *words ? "  " : "", words);
}

static void print_ranking(Table *table) {
    json_t *rows = result_rows(table->result);
    FOR_EACH_ITEM(row, rows) {
        int width = (int)strlen(field_text(row, "label"));
        if (width > table->label_width) table->label_width = width;
    }
    buffer_format(table->out, "Rank  %-*s  %13s  Spread    Gain%s  Plan\n", table->label_width, "Variant", "Rows/s",
                  table->shows_costs ? "     Rows/CPU s     Latency       Memory" : "");
    size_t ranked = json_array_size(json_object_get(table->result, "ranking"));
    FOR_EACH_ITEM(row, rows)
        print_row(table, row_index < ranked ? arena_format(&table->arena, "%zu", row_index + 1) : "-", row);
    json_decref(rows);
}

// Operators' names may hold anything, and a terminal would obey some of it.
static void print_plainly(const char *text, Buffer *out) {
    for (; *text; text++) buffer_append_byte(out, (char)((unsigned char)*text < ' ' ? '?' : *text));
}

void result_print_table(const json_t *result, Buffer *out) {
    Table table = {.result = result,
                   .label_width = (int)strlen("Variant"),
                   .shows_costs = strcmp(field_text(result, "objective"), "throughput") != 0,
                   .out = out};
    print_ranking(&table);
    buffer_format(out, "\n%s\n%s\n", result_verdict(&table.arena, result), result_effort(&table.arena, result));
    const json_t *clusters = json_object_get(result, "clusters");
    if (json_array_size(clusters) > 1) {
        buffer_format(out, "\nWhat the plans of each speed have in common\n");
        FOR_EACH_ITEM(cluster, clusters) {
            buffer_format(out, "  ");
            print_plainly(result_describe_cluster(&table.arena, cluster), out);
            buffer_append_byte(out, '\n');
        }
    }
    arena_free(&table.arena);
}

void results_print_list(const json_t *runs, Buffer *out) {
    if (json_array_size(runs) == 0) return;
    int width = (int)strlen("Program");
    FOR_EACH_ITEM(run, runs) {
        if ((int)strlen(field_text(run, "program")) > width) width = (int)strlen(field_text(run, "program"));
    }
    buffer_format(out, " Run  %-23s  %-*s  Trials    Gain  Best plan\n", "Time", width, "Program");
    Buffer line = {0};
    FOR_EACH_ITEM(run, runs) {
        line.length = 0;
        buffer_format(&line, "%4.0f  %-23s  %-*s  %6.0f  %5.2fx  %s", field_number(run, "run"), field_text(run, "time"),
                      width, field_text(run, "program"), field_number(run, "trials"),
                      field_number(run, "gain_over_default"), field_text(run, "plan"));
        if (strcmp(field_text(run, "objective"), "throughput") != 0)
            buffer_format(&line, " (for %s)", field_text(run, "objective"));
        if (strcmp(field_text(run, "ending"), "interrupted") == 0) buffer_format(&line, " (interrupted)");
        print_plainly(buffer_string(&line), out);
        buffer_append_byte(out, '\n');
    }
    buffer_free(&line);
}
