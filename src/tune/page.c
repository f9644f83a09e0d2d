// A result as a page. It has no script, and its policy forbids the browser to run or fetch anything.
#include "tune/markup.h"
#include "tune/result.h"

#include <math.h>

#define BAR_WIDTH 220.0
#define CHART_WIDTH 1000.0
#define CHART_BORDER 40.0
#define CHART_HEIGHT 110.0

extern const char embedded_page_style[];

typedef struct Sheet {
    const json_t *result;
    Arena arena;
    Buffer *out;
} Sheet;

static const json_t *part(const Sheet *page, const char *key) { return json_object_get(page->result, key); }

static void print_head(Sheet *page) {
    const char *program = field_text(page->result, "program");
    markup(page->out,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
           "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Tuning %s</title>\n<style>\n",
           program);
    buffer_append(page->out, text_of(embedded_page_style));
    markup(page->out, "</style>\n<h1>Tuning %s</h1>\n<p class=\"faint\">", program);
    if (part(page, "time"))
        markup(page->out, "Run %.0f, %s. ", field_number(page->result, "run"), field_text(page->result, "time"));
    markup(page->out, "%s.</p>\n<p class=\"verdict\">%s</p>\n<p>%s</p>\n", field_text(page->result, "machine"),
           result_verdict(&page->arena, page->result), result_effort(&page->arena, page->result));
    FOR_EACH_ITEM(plan, part(page, "flawed")) {
        markup(page->out,
               "<p class=\"alarm\">A bug in Hirundo: the plan <code>%s</code> %s, and must not be used.</p>\n",
               field_text(plan, "plan"), field_text(plan, "outcome"));
    }
    FOR_EACH_ITEM(plan, part(page, "failed")) {
        markup(page->out, "<p>Not ranked: <code>%s</code> (%s).</p>\n", field_text(plan, "plan"),
               field_text(plan, "outcome"));
    }
}

static double scaled(double value, double most) { return most > 0 ? BAR_WIDTH * value / most : 0; }

static void print_rates(Sheet *page, const json_t *plan, double most, const char *colour) {
    markup(page->out, "<svg width=\"%.0f\" height=\"18\"><rect class=\"bar %s\" width=\"%.1f\" height=\"18\"/>",
           BAR_WIDTH + 4, colour, scaled(field_number(plan, "measured_rows_per_second"), most));
    FOR_EACH_ITEM(rate, json_object_get(plan, "rates")) {
        markup(page->out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.0f\" r=\"1.6\"/>", colour,
               scaled(json_number_value(rate), most), (double)(rate_index % 4 * 4 + 3));
    }
    markup(page->out, "</svg>");
}

static void print_ranking(Sheet *page) {
    json_t *rows = result_rows(page->result);
    double most = 0, written = field_number(part(page, "as_written"), "measured_rows_per_second");
    FOR_EACH_ITEM(row, rows) {
        most = fmax(most, field_number(row, "measured_rows_per_second"));
        FOR_EACH_ITEM(rate, json_object_get(row, "rates")) most = fmax(most, json_number_value(rate));
    }
    markup(
        page->out,
        "<h2>Ranking</h2>\n<p class=\"faint\">Each dot is a trial, and the bars allow for the machine's drift. "
        "The gain is over the program as written, and a tie goes to the default.</p>\n"
        "<div class=\"scroll\"><table id=\"ranking\">\n<tr><th>Rank<th>Plan<th><th class=\"number\">Rows/s<th class=\"number\">Spread"
        "<th class=\"number\">Gain<th class=\"number\">Rows/CPU s<th class=\"number\">Latency<th class=\"number\">Memory\n");
    FOR_EACH_ITEM(row, rows) {
        bool ranked = row_index < json_array_size(part(page, "ranking"));
        double rate = field_number(row, "measured_rows_per_second");
        markup(page->out, "<tr><td>%s<td class=\"text\"><code>%s</code><br><span class=\"faint\">%s</span><td>",
               ranked ? arena_format(&page->arena, "%zu", row_index + 1) : "–", field_text(row, "label"),
               result_describe_plan(&page->arena, page->result, row));
        print_rates(page, row, most, ranked ? "c0" : "alone");
        markup(
            page->out,
            "<td class=\"number\">%s<td class=\"number\">%.1f%%<td class=\"number\">%.2f×<td class=\"number\">%s<td class=\"number\">%.2f ms<td class=\"number\">%.1f MiB\n",
            with_commas(&page->arena, rate), 100 * field_number(row, "spread"), written > 0 ? rate / written : 0,
            with_commas(&page->arena, field_number(row, "rows_per_cpu_second")), 1e3 * field_number(row, "latency"),
            field_number(row, "memory") / (1 << 20));
    }
    markup(page->out, "</table></div>\n");
    json_decref(rows);
}

static void print_graphs(Sheet *page) {
    static const char *const keys[] = {"graph_as_written", "graph"}, *const titles[] = {"As written",
                                                                                        "Under the best plan"};
    markup(
        page->out,
        "<h2>Graph</h2>\n<p class=\"faint\">Operators joined by a heavy line run as one loop; a dashed line is a queue. At most three replicas are drawn.</p>\n<div class=\"pair\">\n");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        markup(page->out, "<div class=\"scroll\" id=\"%s\"><h3>%s</h3>\n", keys[i], titles[i]);
        markup_graph(part(page, keys[i]), titles[i], page->out);
        markup(page->out, "</div>\n");
    }
    markup(page->out, "</div>\n");
}

static double place_gain(double gain, double most) {
    return CHART_BORDER + (CHART_WIDTH - 2 * CHART_BORDER) * gain / most;
}

static void print_cluster_chart(Sheet *page) {
    double most = 1;
    FOR_EACH_ITEM(cluster, part(page, "clusters")) {
        FOR_EACH_ITEM(plan, json_object_get(cluster, "plans"))
            most = fmax(most, field_number(plan, "gain_over_default"));
    }
    markup(
        page->out,
        "<svg class=\"chart\" role=\"img\" aria-label=\"The plans by speed\" width=\"%.0f\" viewBox=\"0 0 %.0f %.0f\">",
        CHART_WIDTH, CHART_WIDTH, CHART_HEIGHT + 20);
    double step = 0.25 * ceil(most / 2);
    for (int tick = 0; tick * step <= most; tick++) {
        double x = place_gain(tick * step, most);
        markup(page->out,
               "<path class=\"axis\" d=\"M%.0f 0V%.0f\"/><text class=\"note\" x=\"%.0f\" y=\"%.0f\">%.2f×</text>", x,
               CHART_HEIGHT, x, CHART_HEIGHT + 14, tick * step);
    }
    markup(page->out, "<path class=\"mark\" d=\"M%.0f 0V%.0f\"/>\n", place_gain(1, most), CHART_HEIGHT);
    FOR_EACH_ITEM(cluster, part(page, "clusters")) {
        FOR_EACH_ITEM(plan, json_object_get(cluster, "plans")) {
            markup(page->out, "<circle class=\"c%.0f\" cx=\"%.1f\" cy=\"%.0f\" r=\"4\"><title>%s</title></circle>\n",
                   (double)(cluster_index % COLOUR_COUNT), place_gain(field_number(plan, "gain_over_default"), most),
                   (double)(10 + (plan_index * 4 + 5) % 11 * 9), field_text(plan, "plan"));
        }
    }
    markup(page->out, "</svg>\n");
}

static void print_clusters(Sheet *page) {
    markup(
        page->out,
        "<h2>Clusters</h2>\n<p class=\"faint\">Each dot is a plan, placed by how it did beside the default, and coloured by k-means.</p>\n");
    print_cluster_chart(page);
    markup(page->out, "<ul id=\"clusters\">\n");
    FOR_EACH_ITEM(cluster, part(page, "clusters")) {
        markup(page->out,
               "<li><svg width=\"10\" height=\"10\"><circle class=\"c%.0f\" cx=\"5\" cy=\"5\" r=\"4\"/></svg>%s\n",
               (double)(cluster_index % COLOUR_COUNT), result_describe_cluster(&page->arena, cluster));
    }
    markup(page->out, "</ul>\n");
}

static void print_operators(Sheet *page) {
    double most = 0;
    FOR_EACH_ITEM(node, part(page, "operators"))
        most = fmax(most, fmax(field_number(node, "seconds_as_written"), field_number(node, "seconds")));
    markup(
        page->out,
        "<h2>Time per operator</h2>\n<p class=\"faint\">Processor time on the sample. A fused loop is timed whole, so its operators' shares are estimates.</p>\n"
        "<div class=\"scroll\"><table id=\"operators\">\n<tr><th>Operator<th class=\"number\">Rows in<th class=\"number\">Rows out"
        "<th class=\"number\">As written<th class=\"number\">Best plan<th>\n");
    FOR_EACH_ITEM(node, part(page, "operators")) {
        double before = field_number(node, "seconds_as_written"), after = field_number(node, "seconds");
        markup(
            page->out,
            "<tr><td class=\"text\">%s<td class=\"number\">%s<td class=\"number\">%s<td class=\"number\">%.1f ms<td class=\"number\">%.1f ms",
            field_text(node, "name"), with_commas(&page->arena, field_number(node, "rows_in")),
            with_commas(&page->arena, field_number(node, "rows_out")), 1e3 * before, 1e3 * after);
        markup(
            page->out,
            "<td><svg width=\"%.0f\" height=\"18\"><rect class=\"alone\" width=\"%.1f\" height=\"6\" y=\"1\"/><rect class=\"c0\" width=\"%.1f\" height=\"6\" y=\"10\"/></svg>\n",
            BAR_WIDTH, scaled(before, most), scaled(after, most));
    }
    markup(page->out, "</table></div>\n");
}

static void print_remarks(Sheet *page) {
    markup(
        page->out,
        "<h2>Remarks on the best plan</h2>\n<div class=\"scroll\"><table id=\"remarks\">\n<tr><th><th>Optimisation<th>Operator<th>Why\n");
    FOR_EACH_ITEM(remark, part(page, "remarks")) {
        const char *verdict = field_flag(remark, "applied") ? "applied" : "declined";
        markup(page->out, "<tr class=\"%s\"><td>%s<td>%s<td class=\"text\">%s<td class=\"text\">%s\n", verdict, verdict,
               field_text(remark, "optimisation"), field_text(remark, "operator"), field_text(remark, "reason"));
    }
    markup(page->out, "</table></div>\n</html>\n");
}

void result_print_page(const json_t *result, Buffer *out) {
    Sheet page = {.result = result, .out = out};
    print_head(&page);
    print_ranking(&page);
    print_graphs(&page);
    print_clusters(&page);
    print_operators(&page);
    print_remarks(&page);
    arena_free(&page.arena);
}
