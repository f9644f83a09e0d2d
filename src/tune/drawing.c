// Draws a graph in rows: each operator below all that feed it, and beside its row's others in the order of its feeders.
// Operators that run as one loop share a colour, and a heavy line joins them.
#include "tune/markup.h"
#include "tune/result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BOX_WIDTH 136.0
#define BOX_HEIGHT 38.0
#define COLUMN_STEP 150.0
#define ROW_STEP 62.0
#define BORDER 36.0

enum { NAME_CHARACTERS = 17 };

typedef struct Box {
    const json_t *node;
    uint32_t row, feeders;
    double pull; // The sum of its feeders' places across.
    double x, y; // Of its middle, from that of the first row.
    bool fused;
} Box;

typedef struct Arrow {
    Box *from, *to;
} Arrow;

typedef struct Drawing {
    Arena arena;
    VECTOR(Box) boxes;
    VECTOR(Arrow) arrows; // In the order of the boxes that they leave.
    uint32_t rows, columns;
} Drawing;

static bool share_loop(const Arrow *arrow) {
    double group = field_number(arrow->from->node, "group");
    return group > 0 && group == field_number(arrow->to->node, "group");
}

static int compare_arrows(const void *left, const void *right) {
    const Arrow *first = left, *second = right;
    if (first->from != second->from) return first->from < second->from ? -1 : 1;
    return (first->to > second->to) - (first->to < second->to);
}

static void read_graph(Drawing *drawing, const json_t *graph) {
    FOR_EACH_ITEM(node, json_object_get(graph, "nodes"))
        VECTOR_PUSH(&drawing->arena, &drawing->boxes, (Box){.node = node});
    FOR_EACH_ITEM(edge, json_object_get(graph, "edges")) {
        double from = field_number(edge, "from"), to = field_number(edge, "to");
        if (fmin(from, to) >= 0 && fmax(from, to) < drawing->boxes.count)
            VECTOR_PUSH(&drawing->arena, &drawing->arrows,
                        (Arrow){&drawing->boxes.items[(size_t)from], &drawing->boxes.items[(size_t)to]});
    }
    if (drawing->arrows.count > 1) qsort(drawing->arrows.items, drawing->arrows.count, sizeof(Arrow), compare_arrows);
    FOR_EACH(arrow, drawing->arrows) {
        if (arrow->to > arrow->from && arrow->to->row <= arrow->from->row) arrow->to->row = arrow->from->row + 1;
        if (share_loop(arrow)) arrow->from->fused = arrow->to->fused = true;
    }
    FOR_EACH(box, drawing->boxes) drawing->rows = box->row < drawing->rows ? drawing->rows : box->row + 1;
}

static int compare_pulls(const void *left, const void *right) {
    const Box *first = *(Box *const *)left, *second = *(Box *const *)right;
    double difference = first->pull / fmax(first->feeders, 1) - second->pull / fmax(second->feeders, 1);
    return difference != 0 ? (difference > 0) - (difference < 0) : (first > second) - (first < second);
}

static void place_row(Drawing *drawing, uint32_t row) {
    VECTOR(Box *) boxes = {0};
    FOR_EACH(box, drawing->boxes) {
        if (box->row == row) VECTOR_PUSH(&drawing->arena, &boxes, box);
    }
    if (boxes.count > 1) qsort(boxes.items, boxes.count, sizeof *boxes.items, compare_pulls);
    for (uint32_t i = 0; i < boxes.count; i++) {
        boxes.items[i]->x = (i - (boxes.count - 1) / 2.0) * COLUMN_STEP;
        boxes.items[i]->y = row * ROW_STEP;
    }
    if (boxes.count > drawing->columns) drawing->columns = boxes.count;
    FOR_EACH(arrow, drawing->arrows) {
        if (arrow->from->row != row) continue;
        arrow->to->pull += arrow->from->x;
        arrow->to->feeders++;
    }
}

// One that skips rows, or goes back, swings out to the side.
static void draw_arrow(const Arrow *arrow, Buffer *out) {
    const Box *from = arrow->from, *to = arrow->to;
    markup(out, "<path class=\"%s\" d=\"", share_loop(arrow) ? "call" : "queue");
    if (to->row == from->row + 1) {
        double top = from->y + BOX_HEIGHT / 2, bottom = to->y - BOX_HEIGHT / 2, middle = (top + bottom) / 2;
        markup(out, "M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f\"/>", from->x, top, from->x, middle, to->x, middle, to->x,
               bottom);
        return;
    }
    double side = from->x < to->x || (from->x == to->x && from->x < 0) ? -1 : 1;
    double start = from->x + side * BOX_WIDTH / 2, end = to->x + side * BOX_WIDTH / 2,
           swing = side * (fmax(side * start, side * end) + BORDER);
    markup(out, "M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f\"/>", start, from->y + 6, swing, from->y + 6, swing,
           to->y - 6, end, to->y - 6);
}

static const char *shortened(Arena *arena, const char *name) {
    size_t length = 0;
    for (uint32_t characters = 0; name[length]; length++)
        if ((name[length] & 0xC0) != 0x80 && ++characters > NAME_CHARACTERS)
            return arena_format(arena, "%.*s…", (int)length, name);
    return name;
}

static void draw_box(Arena *arena, const Box *box, Buffer *out) {
    const json_t *node = box->node;
    const char *name = field_text(node, "name"), *note = field_text(node, "kind");
    if (field_number(node, "replicas") > 1)
        note = arena_format(arena, "%s, %.0f of %.0f", note, field_number(node, "replica") + 1,
                            field_number(node, "replicas"));
    if (field_number(node, "group_replicas") > 1)
        note = arena_format(arena, "%s, times %.0f", note, field_number(node, "group_replicas"));
    const char *colour =
        box->fused ? arena_format(arena, "c%.0f", fmod(field_number(node, "group"), COLOUR_COUNT)) : "alone";
    markup(
        out,
        "<g class=\"box\"><title>%s</title><rect class=\"%s\" x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" rx=\"6\"/>",
        name, colour, box->x - BOX_WIDTH / 2, box->y - BOX_HEIGHT / 2, BOX_WIDTH, BOX_HEIGHT);
    markup(out, "<text x=\"%.0f\" y=\"%.0f\">%s</text><text class=\"note\" x=\"%.0f\" y=\"%.0f\">%s</text></g>\n",
           box->x, box->y - 2, shortened(arena, name), box->x, box->y + 12, note);
}

void markup_graph(const json_t *graph, const char *title, Buffer *out) {
    Drawing drawing = {0};
    read_graph(&drawing, graph);
    for (uint32_t row = 0; row < drawing.rows; row++) place_row(&drawing, row);
    double width = drawing.columns * COLUMN_STEP + 2 * BORDER, height = drawing.rows * ROW_STEP;
    markup(out, "<svg role=\"img\" aria-label=\"%s\" width=\"%.0f\" height=\"%.0f\" viewBox=\"%.0f %.0f %.0f %.0f\">\n",
           title, width, height, -width / 2, -ROW_STEP / 2, width, height);
    FOR_EACH(arrow, drawing.arrows) draw_arrow(arrow, out);
    FOR_EACH(box, drawing.boxes) draw_box(&drawing.arena, box, out);
    markup(out, "</svg>\n");
    arena_free(&drawing.arena);
}
