// Barrier and Delay: operators that keep tuples waiting in line.
#include "frontend/spade/frame.h"

#include <math.h>

// A line is two lists. Arrivals join `back`; `front` is read from `head` on, and when it runs out `back` takes its
// place. So each tuple costs O(1), and memory follows what waits. `front` is used up only if the whole line is empty.
typedef struct Line {
    const Expression *front, *back, *head;
} Line;

static Line line_create(Frame *frame, const char *name, const Type *item) {
    const Type *list = type_list(frame->builder->program->types, item);
    Line line;
    line.front =
        frame_add_variable(frame, (Variable){.name = arena_format(frame->arena, "%s_front", name), .type = list});
    line.back =
        frame_add_variable(frame, (Variable){.name = arena_format(frame->arena, "%s_back", name), .type = list});
    line.head =
        frame_add_variable(frame, (Variable){.name = arena_format(frame->arena, "%s_head", name), .type = &type_i64});
    return line;
}

static const Expression *line_is_occupied(Builder *builder, const Line *line) {
    return build_binary(builder, EXPRESSION_LESS, line->head, build_length(builder, line->front));
}

static const Expression *line_length(Builder *builder, const Line *line) {
    const Expression *ahead =
        build_binary(builder, EXPRESSION_SUBTRACT, build_length(builder, line->front), line->head);
    return build_binary(builder, EXPRESSION_ADD, ahead, build_length(builder, line->back));
}

static const Expression *line_first(Builder *builder, const Line *line) {
    return build_binary(builder, EXPRESSION_INDEX, line->front, line->head);
}

static void line_refill(Builder *builder, const Line *line) {
    const Nest *spent = nest_open_if(builder, build_unary(builder, EXPRESSION_NOT, line_is_occupied(builder, line)));
    build_assign(builder, line->front, line->back);
    build_assign(builder, line->back, build_zero(builder, line->back->type));
    build_assign(builder, line->head, build_i64(builder, 0));
    nest_close(builder, spent);
}

static void line_push(Builder *builder, const Line *line, const Expression *item) {
    build_append(builder, line->back, item);
    line_refill(builder, line);
}

static const Expression *line_pop(Builder *builder, const Line *line) {
    const Expression *item = build_let_statement(builder, "first", line_first(builder, line));
    build_increment(builder, line->head);
    line_refill(builder, line);
    return item;
}

static void tell_engine(Builder *builder, BuiltinId builtin, const Expression *argument) {
    const Expression *call = build_builtin(builder, builtin, &argument, argument != NULL);
    build_statement(builder, (Statement){.kind = STATEMENT_EVALUATE, .value = call});
}

// Some line is always empty. So if all the others are occupied, the arrival is first in its own, and need not wait.
static bool barrier_handle_port(Frame *frame, const Line *lines, uint32_t port) {
    Builder *builder = frame->builder;
    uint32_t count = frame->site->inputs.count;
    spade_open_row_handler(frame, port);
    const Expression *complete = NULL;
    for (uint32_t other = 0; other < count; other++) {
        if (other == port) continue;
        const Expression *occupied = line_is_occupied(builder, &lines[other]);
        complete = complete ? build_binary(builder, EXPRESSION_AND, complete, occupied) : occupied;
    }
    Nest *block = nest_open_if(builder, complete);
    for (uint32_t other = 0; other < count; other++)
        if (other != port) frame->rows[other] = line_pop(builder, &lines[other]);
    const Expression *tuple = spade_lower_tuple(frame, frame->site->outputs.items[0]);
    if (!tuple) return false;
    build_emit(builder, 0, tuple);
    frame_advance(frame);
    nest_else(builder, block);
    line_push(builder, &lines[port], frame->rows[port]);
    nest_close(builder, block);
    return true;
}

void spade_lower_barrier(Site *site) {
    Frame frame = spade_open_definition(site);
    uint32_t count = site->inputs.count;
    site_expect_parameters(site, 0, 0, "nothing");
    Line *lines = ARENA_ARRAY(site->arena, Line, count);
    for (uint32_t port = 0; port < count; port++)
        lines[port] = line_create(&frame, frame.definition->inputs.items[port].name, site->inputs.items[port].type);
    for (uint32_t port = 0; port < count; port++)
        if (!barrier_handle_port(&frame, lines, port)) return;
    frame.definition->on_end = function_open(site->builder, "end");
    for (uint32_t port = 0; port < count; port++)
        tell_engine(site->builder, BUILTIN_ID_leave_rows, line_length(site->builder, &lines[port]));
}

// What waits in a Delay: a tuple, or punctuation.
enum { PARCEL_DUE, PARCEL_IS_MARK, PARCEL_TUPLE, PARCEL_FIELDS };

static const Expression *elapsed(Builder *builder) { return build_builtin(builder, BUILTIN_ID_elapsed, NULL, 0); }

// `tuple` is NULL for punctuation.
static void delay_admit(Builder *builder, const Line *line, int64_t microseconds, const Expression *tuple) {
    const Type *parcel = line->front->type->element;
    const Expression *fields[PARCEL_FIELDS] = {
        [PARCEL_DUE] = build_binary(builder, EXPRESSION_ADD, elapsed(builder), build_i64(builder, microseconds)),
        [PARCEL_IS_MARK] = build_bool(builder, !tuple),
        [PARCEL_TUPLE] = tuple ? tuple : build_zero(builder, parcel->fields[PARCEL_TUPLE].type)};
    line_push(builder, line, build_compose(builder, parcel, fields, PARCEL_FIELDS));
    tell_engine(builder, BUILTIN_ID_keep_running, NULL);
}

static void delay_release_while(Builder *builder, const Line *line, const Expression *condition) {
    const Nest *loop = nest_open_while(builder, condition);
    const Expression *parcel = line_pop(builder, line);
    Nest *mark = nest_open_if(builder, build_field(builder, parcel, PARCEL_IS_MARK));
    build_punctuate(builder, 0);
    nest_else(builder, mark);
    build_emit(builder, 0, build_field(builder, parcel, PARCEL_TUPLE));
    nest_close(builder, mark);
    nest_close(builder, loop);
}

static void delay_on_clock(Builder *builder, const Line *line) {
    const Expression *occupied = line_is_occupied(builder, line);
    const Expression *due = build_binary(builder, EXPRESSION_LESS_EQUAL,
                                         build_field(builder, line_first(builder, line), PARCEL_DUE), elapsed(builder));
    delay_release_while(builder, line, build_binary(builder, EXPRESSION_AND, occupied, due));
    const Nest *waiting = nest_open_if(builder, occupied);
    tell_engine(builder, BUILTIN_ID_keep_running, NULL);
    nest_close(builder, waiting);
}

// No clock follows the last tick, so what arrives in it is passed on at its end. On a cycle tuples may come even after
// that; they are counted as left over.
void spade_lower_delay(Site *site) {
    Builder *builder = site->builder;
    Frame frame = spade_open_definition(site);
    double seconds = 0;
    if (site_expect_parameters(site, 1, 1, "a number of seconds"))
        constant_seconds(site->diagnostics, site->call->parameters.items[0].value, "a delay", &seconds);
    const Field fields[PARCEL_FIELDS] = {[PARCEL_DUE] = {.name = "due", .type = &type_i64},
                                         [PARCEL_IS_MARK] = {.name = "is_mark", .type = &type_bool},
                                         [PARCEL_TUPLE] = {.name = "tuple", .type = site->outputs.items[0]->type}};
    Line line = line_create(&frame, "line", type_record(builder->program->types, fields, PARCEL_FIELDS));
    const Expression *ended = frame_add_variable(&frame, (Variable){.name = "ended", .type = &type_bool});

    spade_open_row_handler(&frame, 0);
    const Expression *tuple = spade_lower_tuple(&frame, site->outputs.items[0]);
    Nest *late = nest_open_if(builder, ended);
    tell_engine(builder, BUILTIN_ID_leave_rows, build_i64(builder, 1));
    nest_else(builder, late);
    delay_admit(builder, &line, llround(seconds * 1e6), tuple);
    nest_close(builder, late);
    frame_advance(&frame);

    spade_open_punctuation_handler(&frame, 0);
    delay_admit(builder, &line, llround(seconds * 1e6), NULL);
    frame.definition->on_clock = function_open(builder, "clock");
    delay_on_clock(builder, &line);
    frame.definition->on_end = function_open(builder, "end");
    delay_release_while(builder, &line, line_is_occupied(builder, &line));
    build_assign(builder, ended, build_bool(builder, true));
}
