// Aggregates over frames. Operators of frames.river put rows into an aggregate as they enter a frame and take them
// out as they leave, and probe it for each row, so the work for a row does not depend on the frame's size.
#include "frontend/sql/lower.h"

static bool has_offset(Bound bound) { return bound.offset != NULL; }

// Of ROWS, or of RANGE over whole numbers or times. Negative if it precedes.
static int64_t whole_offset(const Over *over, Bound bound) {
    int64_t amount = 0;
    if (has_offset(bound))
        node_duration(bound.offset, over->rows ? &type_i64 : over->order.items[0].value->column->type, &amount);
    return bound.kind == BOUND_PRECEDING ? -amount : amount;
}

static const Type *measure_type(Lowering *lowering, const Column *column) {
    const Type *type = column ? without_null(column->type) : &type_i64;
    if (type->kind == TYPE_DECIMAL) return type_decimal(lowering->program->types, DECIMAL_DIGITS_MAX, type->scale);
    return type->kind == TYPE_FLOAT ? &type_f64 : &type_i64;
}

// Beyond any value, and with room for an offset, so that NULLs are one another's peers and nobody else's.
static const Expression *null_measure(Builder *builder, const Type *type, bool first) {
    if (type == &type_f64) return build_float(builder, type, first ? -__builtin_inf() : __builtin_inf());
    Int128 far = type == &type_i64 ? (Int128)3 << 61 : (Int128)1 << 125;
    return build_integer(builder, type, first ? -far : far);
}

// A row's place, ascending along its partition: its index, or else the value of a column.
static const Function *measurer(Lowering *lowering, Sequence sequence, const Column *column, Ordering ordering) {
    Sight *sight = function_of_row(lowering, "measure_of", sequence.flow.columns, sequence.over->span);
    Builder *builder = sight->builder;
    const Expression *index = function_add_parameter(builder, sight->function, "index", &type_i64);
    if (!column) return returning(sight, index);
    const Type *type = measure_type(lowering, column);
    const Expression *value = column_value(sight, column);
    bool optional = column->type->kind == TYPE_OPTIONAL;
    const Expression *measure =
        build_convert(builder, optional ? build_unary(builder, EXPRESSION_UNWRAP, value) : value, type);
    if (ordering.descending) measure = build_unary(builder, EXPRESSION_NEGATE, measure);
    if (!optional) return returning(sight, measure);
    return returning(sight, build_select(builder, build_unary(builder, EXPRESSION_PRESENT, value), measure,
                                         null_measure(builder, type, ordering.nulls == NULLS_FIRST)));
}

// Whether `other` lies beyond the bound of the frame of `own`, on the side that the comparison says.
static const Function *bound_test(Lowering *lowering, const Relation *relation, const Type *type, Bound bound,
                                  ExpressionKind beyond) {
    Sight *sight = sight_open(lowering, NULL, relation->span);
    Builder *builder = sight->builder;
    sight->function = function_open(builder, beyond == EXPRESSION_LESS ? "is_before" : "is_after");
    const Expression *own = function_add_parameter(builder, sight->function, "own", type);
    const Expression *other = function_add_parameter(builder, sight->function, "other", type);
    if (bound.kind == BOUND_UNBOUNDED_PRECEDING || bound.kind == BOUND_UNBOUNDED_FOLLOWING)
        return returning(sight, build_bool(builder, false));
    if (!has_offset(bound)) return returning(sight, build_binary(builder, beyond, other, own));
    const Expression *offset = type == &type_i64 ? build_i64(builder, whole_offset(relation->over, bound))
                                                 : value_as(sight, bound.offset, type);
    if (type != &type_i64 && bound.kind == BOUND_PRECEDING) offset = build_unary(builder, EXPRESSION_NEGATE, offset);
    const Expression *edge = snippet_expression(builder, "abs(own) == null ? own : own + offset",
                                                HOLES({"own", .value = own}, {"offset", .value = offset},
                                                      {"null", .value = null_measure(builder, type, false)}));
    return returning(sight, build_binary(builder, beyond, other, edge));
}

// A RANGE with no offset only tells peers apart, and their dense rank does that for keys of any number and type.
static const Function *choose_measure(Lowering *lowering, Sequence *sequence) {
    const Over *over = sequence->over->over;
    bool whole = over->start.kind == BOUND_UNBOUNDED_PRECEDING && over->end.kind == BOUND_UNBOUNDED_FOLLOWING;
    if (over->rows || whole) return measurer(lowering, *sequence, NULL, (Ordering){0});
    if (has_offset(over->start) || has_offset(over->end) || (!sequence->batched && over->order.count == 1))
        return measurer(lowering, *sequence, over->order.items[0].value->column, over->order.items[0]);
    const Column *rank = column_create(lowering->arena, "peers", &type_i64);
    Item call = {rank, node_call(lowering->arena, over->span, "dense_rank", NULL)};
    sequence->flow = add_ranks(lowering, *sequence, (ItemList){&call, 1, 1},
                               columns_with(lowering->arena, sequence->flow.columns, rank));
    return measurer(lowering, *sequence, rank, (Ordering){0});
}

// The rows that go to the aggregate: a sign, which is zero for a probe, the partition's key, and the row.
static ColumnList probe_columns(Lowering *lowering, Sequence sequence, const char *first) {
    ColumnList columns = {0};
    VECTOR_PUSH(lowering->arena, &columns, column_create(lowering->arena, first, &type_i64));
    VECTOR_PUSH(lowering->arena, &columns, column_create(lowering->arena, "key", row_type(lowering, sequence.keys)));
    VECTOR_PUSH(lowering->arena, &columns,
                column_create(lowering->arena, "row", row_type(lowering, sequence.flow.columns)));
    return columns;
}

static Flow add_driver(Lowering *lowering, Sequence *sequence) {
    const Relation *relation = sequence->over;
    const Over *over = relation->over;
    Builder builder = {.program = lowering->program, relation->span};
    bool trails = !sequence->batched && over->rows && over->end.kind == BOUND_CURRENT_ROW;
    const Function *measure_of = trails ? NULL : choose_measure(lowering, sequence);
    const Function *key_of = picker(lowering, "key_of", sequence->flow.columns, sequence->keys, relation->span);
    const Hole key = {"Key", .type = key_of->result},
               bounded = {"bounded", .value = build_bool(&builder, over->start.kind != BOUND_UNBOUNDED_PRECEDING)};
    int64_t distance = sequence->batched ? 0
                       : trails          ? -whole_offset(over, over->start)
                                         : whole_offset(over, over->end);
    const char *pacer = trails              ? "Trailing"
                        : sequence->batched ? "PacedByPartition"
                        : over->rows        ? "PacedByRows"
                                            : "PacedByTime";
    Flow events = add_library_step(lowering, embedded_sql_frames, pacer, sequence->flow,
                                   probe_columns(lowering, *sequence, trails ? "sign" : "kind"), relation->span,
                                   HOLES(key, bounded, {"key_of", .function = key_of},
                                         {"distance", .value = build_i64(&builder, distance > 0 ? distance : 0)}));
    growing(lowering, events, sequence->keys.count ? GROWS_BY_KEY : NULL);
    if (trails) return events;
    const Type *measure = measure_of->result;
    return add_library_step(
        lowering, embedded_sql_frames, "Framed", events, probe_columns(lowering, *sequence, "sign"), relation->span,
        HOLES(key, bounded, {"Held", .type = row_type(lowering, sequence->flow.columns)}, {"Measure", .type = measure},
              {"measure_of", .function = measure_of},
              {"is_before", .function = bound_test(lowering, relation, measure, over->start, EXPRESSION_LESS)},
              {"is_after", .function = bound_test(lowering, relation, measure, over->end, EXPRESSION_GREATER)}));
}

Flow add_frames(Lowering *lowering, Sequence sequence, ColumnList columns) {
    const Relation *relation = sequence.over;
    Flow probes = add_driver(lowering, &sequence);
    const Column *sign = probes.columns.items[0], *key = probes.columns.items[1], *row = probes.columns.items[2];
    bool empties = sequence.batched || relation->over->start.kind != BOUND_UNBOUNDED_PRECEDING;
    if (empties) probes = weighted(lowering, probes, sign, probes.columns, relation->span);
    Summary summary = summary_open(lowering, probes, relation->span);
    Builder *builder = summary.rows->builder;
    const Expression *is_probe =
        build_binary(builder, EXPRESSION_EQUAL, column_value(summary.rows, sign), build_i64(builder, 0));
    summary.aggregate->window = (Window){{POLICY_PROBE, .measure = is_probe}, .fifo = empties};
    for (uint32_t i = 0; i < sequence.keys.count; i++)
        VECTOR_PUSH(lowering->arena, &summary.aggregate->keys,
                    build_field(builder, column_value(summary.rows, key), i));
    see_row(summary.results, sequence.flow.columns, column_value(summary.rows, row));
    see_row(summary.rows, sequence.flow.columns, column_value(summary.rows, row));
    summary_add_calls(summary, relation->items, columns, true);
    return summary_close(lowering, summary, probes, columns, relation->name);
}
