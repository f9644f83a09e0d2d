// Functions of lists. Most become a small River function with a loop.
#include "frontend/spade/library.h"

static Routine open_routine(const LibraryCall *call) {
    return routine_open(call->builder, call->syntax->token->text, call->arguments, call->count);
}

static const Expression *element_at(Builder *builder, const Expression *list, const Expression *index) {
    return build_binary(builder, EXPRESSION_INDEX, list, index);
}

static const Expression *offset_by(Builder *builder, const Expression *number, int64_t offset) {
    return build_binary(builder, EXPRESSION_ADD, number, build_i64(builder, offset));
}

static const Expression *list_of(Builder *builder, const Expression *item) {
    return build_compose(builder, type_list(builder->program->types, item->type), &item, 1);
}

static const Expression *declare_list(Builder *builder, const Type *element) {
    return build_let_statement(builder, "results", build_zero(builder, type_list(builder->program->types, element)));
}

static void require_elements(Builder *builder, const Expression *list) {
    build_fail_if(builder, build_binary(builder, EXPRESSION_EQUAL, build_length(builder, list), build_i64(builder, 0)),
                  "the list is empty");
}

static void accumulate(Builder *builder, const Expression *total, ExpressionKind kind, const Expression *item) {
    build_assign(builder, total, build_binary(builder, kind, total, item));
}

// Opens the loop that the rest of the tuple's making runs in.
static const Expression *explode(const LibraryCall *call) {
    enum { EXPLOSIONS_MAX = 16 };
    Frame *frame = call->frame;
    if (!frame->explosions || frame->explosions->count == EXPLOSIONS_MAX) {
        diagnose_error(frame->diagnostics, call->syntax->span, "%s",
                       frame->explosions ? "a Functor cannot explode this many lists"
                                         : "explode can be used only in a Functor's braces");
        return NULL;
    }
    const Nest *loop = nest_open_for(call->builder, call->arguments[0]);
    VECTOR_PUSH(frame->arena, frame->explosions, loop);
    return loop->item;
}

static const Expression *extreme(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *list = routine.parameters[0];
    require_elements(builder, list);
    const Expression *best = build_let_statement(builder, "best", element_at(builder, list, build_i64(builder, 0)));
    const Nest *loop = nest_open_for(builder, list);
    accumulate(builder, best, (ExpressionKind)call->detail, loop->item);
    nest_close(builder, loop);
    return routine_close(builder, &routine, best);
}

static const Expression *total_of(Builder *builder, const Expression *list, const Type *type) {
    const Expression *total = build_let_statement(builder, "total", build_zero(builder, type));
    const Nest *loop = nest_open_for(builder, list);
    accumulate(builder, total, EXPRESSION_ADD, build_convert(builder, loop->item, type));
    nest_close(builder, loop);
    return total;
}

static const Expression *sum(const LibraryCall *call) {
    Routine routine = open_routine(call);
    const Type *type = type_is_integer(call->arguments[0]->type->element) ? &type_i64 : &type_f64;
    return routine_close(call->builder, &routine, total_of(call->builder, routine.parameters[0], type));
}

static const Expression *divided_by(Builder *builder, const Expression *total, const Expression *count) {
    return build_binary(builder, EXPRESSION_DIVIDE, total, build_convert(builder, count, &type_f64));
}

static const Expression *mean_of(Builder *builder, const Expression *list) {
    require_elements(builder, list);
    return divided_by(builder, total_of(builder, list, &type_f64), build_length(builder, list));
}

static const Expression *average(const LibraryCall *call) {
    Routine routine = open_routine(call);
    return routine_close(call->builder, &routine, mean_of(call->builder, routine.parameters[0]));
}

// Of the population, unless a second argument says that the list is a sample.
static const Expression *deviation(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *list = routine.parameters[0], *count = build_length(builder, list);
    const Expression *mean = build_let_statement(builder, "mean", mean_of(builder, list));
    const Expression *squares = build_let_statement(builder, "squares", build_zero(builder, &type_f64));
    const Nest *loop = nest_open_for(builder, list);
    const Expression *gap =
        build_binary(builder, EXPRESSION_SUBTRACT, build_convert(builder, loop->item, &type_f64), mean);
    accumulate(builder, squares, EXPRESSION_ADD, build_binary(builder, EXPRESSION_MULTIPLY, gap, gap));
    nest_close(builder, loop);
    if (call->count == 2) count = build_select(builder, routine.parameters[1], offset_by(builder, count, -1), count);
    const Expression *variance = divided_by(builder, squares, count);
    return routine_close(builder, &routine, build_builtin(builder, BUILTIN_ID_sqrt, &variance, 1));
}

static const Expression *median(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    require_elements(builder, routine.parameters[0]);
    const Expression *list =
        build_let_statement(builder, "ordered", build_unary(builder, EXPRESSION_SORTED, routine.parameters[0]));
    const Expression *two = build_i64(builder, 2), *halves[2];
    for (int i = 0; i < 2; i++) {
        const Expression *index =
            build_binary(builder, EXPRESSION_DIVIDE, offset_by(builder, build_length(builder, list), -i), two);
        halves[i] = divided_by(builder, build_convert(builder, element_at(builder, list, index), &type_f64), two);
    }
    return routine_close(builder, &routine, build_binary(builder, EXPRESSION_ADD, halves[0], halves[1]));
}

static const Expression *kth_element(const LibraryCall *call) {
    return element_at(call->builder, build_unary(call->builder, EXPRESSION_SORTED, call->arguments[0]),
                      call->arguments[1]);
}

static const Expression *reverse(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *list = routine.parameters[0], *results = declare_list(builder, list->type->element);
    const Expression *rest = build_let_statement(builder, "rest", build_length(builder, list));
    const Nest *loop = nest_open_while(builder, build_binary(builder, EXPRESSION_GREATER, rest, build_i64(builder, 0)));
    build_assign(builder, rest, offset_by(builder, rest, -1));
    build_append(builder, results, element_at(builder, list, rest));
    nest_close(builder, loop);
    return routine_close(builder, &routine, results);
}

static const Expression *count_distinct(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Type *set = type_map(builder->program->types, call->arguments[0]->type->element, &type_bool);
    const Expression *seen = build_let_statement(builder, "seen", build_zero(builder, set));
    const Nest *loop = nest_open_for(builder, routine.parameters[0]);
    build_assign(builder, element_at(builder, seen, loop->item), build_bool(builder, true));
    nest_close(builder, loop);
    return routine_close(builder, &routine, build_length(builder, seen));
}

typedef enum Finding { FIND_ALL, FIND_FIRST, FIND_LAST } Finding;

// A third argument is the first or last position to look at.
static const Expression *find(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *found = call->detail == FIND_ALL ? declare_list(builder, &type_i64)
                                                       : build_let_statement(builder, "found", build_i64(builder, -1));
    const Expression *index = build_let_statement(builder, "index", build_i64(builder, 0));
    const Nest *loop = nest_open_for(builder, routine.parameters[0]);
    const Expression *matches = build_binary(builder, EXPRESSION_EQUAL, loop->item, routine.parameters[1]);
    ExpressionKind within = call->detail == FIND_FIRST ? EXPRESSION_GREATER_EQUAL : EXPRESSION_LESS_EQUAL;
    if (call->count == 3)
        matches =
            build_binary(builder, EXPRESSION_AND, build_binary(builder, within, index, routine.parameters[2]), matches);
    const Nest *match = nest_open_if(builder, matches);
    if (call->detail == FIND_ALL)
        build_append(builder, found, index);
    else
        build_assign(builder, found, index);
    if (call->detail == FIND_FIRST) build_statement(builder, (Statement){.kind = STATEMENT_BREAK});
    nest_close(builder, match);
    build_increment(builder, index);
    nest_close(builder, loop);
    return routine_close(builder, &routine, found);
}

static const Expression *elements_at(const LibraryCall *call) {
    Builder *builder = call->builder;
    if (!type_is_integer(call->arguments[1]->type->element)) {
        diagnose_error(call->frame->diagnostics, syntax_child(call->syntax, 1)->span,
                       "positions must be whole numbers");
        return NULL;
    }
    Routine routine = open_routine(call);
    const Expression *list = routine.parameters[0], *results = declare_list(builder, list->type->element);
    const Nest *loop = nest_open_for(builder, routine.parameters[1]);
    build_append(builder, results, element_at(builder, list, build_convert(builder, loop->item, &type_i64)));
    nest_close(builder, loop);
    return routine_close(builder, &routine, results);
}

static const Expression *append(const LibraryCall *call) {
    return build_binary(call->builder, EXPRESSION_CONCATENATE, call->arguments[0],
                        list_of(call->builder, call->arguments[1]));
}

// insert(list, element, position), or with two arguments remove(list, position).
static const Expression *splice(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    bool inserts = call->count == 3;
    const Expression *list = routine.parameters[0], *at = routine.parameters[call->count - 1];
    const Expression *zero = build_i64(builder, 0), *size = build_length(builder, list);
    const Expression *beyond = build_binary(builder, inserts ? EXPRESSION_GREATER : EXPRESSION_GREATER_EQUAL, at, size);
    build_fail_if(builder,
                  build_binary(builder, EXPRESSION_OR, build_binary(builder, EXPRESSION_LESS, at, zero), beyond),
                  "the position is outside the list");
    const Expression *head = build_slice(builder, list, zero, at);
    if (inserts) head = build_binary(builder, EXPRESSION_CONCATENATE, head, list_of(builder, routine.parameters[1]));
    const Expression *tail = build_slice(builder, list, inserts ? at : offset_by(builder, at, 1), size);
    return routine_close(builder, &routine, build_binary(builder, EXPRESSION_CONCATENATE, head, tail));
}

// `count` numbers from `first` on, `step` apart. They are made in one piece, so that a huge count fails at once.
static const Expression *sequence_of(Builder *builder, const Expression *first, const Expression *count,
                                     const Expression *step) {
    const Expression *results =
        build_let_statement(builder, "results", build_binary(builder, EXPRESSION_REPEAT, first, count));
    const Expression *index = build_let_statement(builder, "index", build_i64(builder, 1));
    const Nest *loop = nest_open_while(builder, build_binary(builder, EXPRESSION_LESS, index, count));
    const Expression *before = element_at(builder, results, offset_by(builder, index, -1));
    build_assign(builder, element_at(builder, results, index), build_binary(builder, EXPRESSION_ADD, before, step));
    build_increment(builder, index);
    nest_close(builder, loop);
    return results;
}

static const Expression *make_sequence(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *first = routine.parameters[0];
    const Expression *step =
        call->count == 3 ? routine.parameters[2] : build_convert(builder, build_i64(builder, 1), first->type);
    return routine_close(builder, &routine, sequence_of(builder, first, routine.parameters[1], step));
}

static const Expression *range(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *first = call->count == 2 ? routine.parameters[0] : build_i64(builder, 0);
    const Expression *count = build_binary(builder, EXPRESSION_SUBTRACT, routine.parameters[call->count - 1], first);
    return routine_close(builder, &routine, sequence_of(builder, first, count, build_i64(builder, 1)));
}

static const Expression *pairwise(const LibraryCall *call) {
    return spade_lower_elementwise(call->frame, call->syntax->token, (ExpressionKind)call->detail,
                                   (Term){.code = call->arguments[0]}, (Term){.code = call->arguments[1]});
}

static const Expression *join(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = open_routine(call);
    const Expression *joined = build_let_statement(builder, "joined", build_zero(builder, &type_text));
    const Expression *glue = build_let_statement(builder, "glue", build_zero(builder, &type_text));
    const Nest *loop = nest_open_for(builder, routine.parameters[0]);
    const Expression *start = build_binary(builder, EXPRESSION_CONCATENATE, joined, glue);
    build_assign(builder, joined, build_binary(builder, EXPRESSION_CONCATENATE, start, loop->item));
    build_assign(builder, glue, routine.parameters[1]);
    nest_close(builder, loop);
    return routine_close(builder, &routine, joined);
}

const LibraryFunction spade_list_functions[] = {
    {"explode", "l", explode, 0},
    {"slice", "lii", library_operation, EXPRESSION_SLICE},
    {"has", "le", library_operation, EXPRESSION_CONTAINS},
    {"sort", "l", library_operation, EXPRESSION_SORTED},
    {"repeat", "xi", library_operation, EXPRESSION_REPEAT},
    {"min", "l", extreme, EXPRESSION_MINIMUM},
    {"max", "l", extreme, EXPRESSION_MAXIMUM},
    {"sum", "N", sum, 0},
    {"avg", "N", average, 0},
    {"stddev", "N", deviation, 0},
    {"stddev", "Nb", deviation, 0},
    {"median", "N", median, 0},
    {"kthelem", "li", kth_element, 0},
    {"reverse", "l", reverse, 0},
    {"countDistinct", "l", count_distinct, 0},
    {"find", "le", find, FIND_ALL},
    {"findFirst", "le", find, FIND_FIRST},
    {"findFirst", "lei", find, FIND_FIRST},
    {"findLast", "le", find, FIND_LAST},
    {"findLast", "lei", find, FIND_LAST},
    {"at", "lN", elements_at, 0},
    {"append", "le", append, 0},
    {"insert", "lei", splice, 0},
    {"remove", "li", splice, 0},
    {"makeSequence", "ni", make_sequence, 0},
    {"makeSequence", "iii", make_sequence, 0},
    {"makeSequence", "did", make_sequence, 0},
    {"range", "i", range, 0},
    {"range", "ii", range, 0},
    {"pairwiseMin", "l=", pairwise, EXPRESSION_MINIMUM},
    {"pairwiseMax", "l=", pairwise, EXPRESSION_MAXIMUM},
    {"join", "Ss", join, 0},
    {0},
};
