#include "analysis/likeness.h"

// Distinct functions are compared up to this many times, which ends any recursion.
enum { FUNCTIONS_MAX = 64 };

typedef struct Comparison {
    uint32_t functions;
} Comparison;

static bool same_function(Comparison *comparison, const Function *left, const Function *right);
static bool same_expressions(Comparison *comparison, ExpressionList left, ExpressionList right);

static bool same_expression(Comparison *comparison, const Expression *left, const Expression *right) {
    if (left == right || !left || !right) return left == right;
    Expression own = *left, other = *right;
    own.operands = other.operands = (ExpressionList){0};
    bool calls = own.kind == other.kind && (own.kind == EXPRESSION_CALL || own.kind == EXPRESSION_BIND);
    return (calls ? same_function(comparison, own.function, other.function) : expression_equal(&own, &other)) &&
           same_expressions(comparison, left->operands, right->operands);
}

static bool same_expressions(Comparison *comparison, ExpressionList left, ExpressionList right) {
    bool same = left.count == right.count;
    for (uint32_t i = 0; same && i < left.count; i++) same = same_expression(comparison, left.items[i], right.items[i]);
    return same;
}

static bool same_statements(Comparison *comparison, StatementList left, StatementList right) {
    bool same = left.count == right.count;
    for (uint32_t i = 0; same && i < left.count; i++) {
        const Statement *own = left.items[i], *other = right.items[i];
        same = own->kind == other->kind && own->port == other->port &&
               (own->local && other->local ? own->local->index == other->local->index : own->local == other->local) &&
               same_expression(comparison, own->value, other->value) &&
               same_expression(comparison, own->place, other->place) &&
               same_statements(comparison, own->body, other->body) &&
               same_statements(comparison, own->otherwise, other->otherwise);
    }
    return same;
}

static bool same_function(Comparison *comparison, const Function *left, const Function *right) {
    if (left == right || !left || !right) return left == right;
    return ++comparison->functions <= FUNCTIONS_MAX && left->parameter_count == right->parameter_count &&
           left->inout == right->inout && left->result == right->result &&
           same_statements(comparison, left->body, right->body);
}

static bool same_port(Comparison *comparison, const Port *left, const Port *right) {
    return left->type == right->type && left->peek == right->peek && left->pop == right->pop &&
           left->push == right->push && left->timed == right->timed &&
           same_function(comparison, left->on_row, right->on_row) &&
           same_function(comparison, left->on_punctuation, right->on_punctuation) &&
           same_function(comparison, left->on_progress, right->on_progress);
}

static bool same_definition(Comparison *comparison, const Definition *left, const Definition *right) {
    bool same = same_function(comparison, left->on_start, right->on_start) &&
                same_function(comparison, left->on_clock, right->on_clock) &&
                same_function(comparison, left->on_work, right->on_work) &&
                same_function(comparison, left->on_end, right->on_end);
    for (uint32_t i = 0; same && i < left->inputs.count; i++)
        same = same_port(comparison, &left->inputs.items[i], &right->inputs.items[i]);
    for (uint32_t i = 0; same && i < left->outputs.count; i++)
        same = same_port(comparison, &left->outputs.items[i], &right->outputs.items[i]);
    return same;
}

static bool same_policy(Comparison *comparison, const Policy *left, const Policy *right) {
    return left->kind == right->kind && left->amount == right->amount && left->step == right->step &&
           same_expression(comparison, left->measure, right->measure) &&
           same_expression(comparison, left->end, right->end) && same_expression(comparison, left->delta, right->delta);
}

static bool same_window(Comparison *comparison, const Window *left, const Window *right) {
    return left->per_key == right->per_key && left->eager == right->eager && left->fifo == right->fifo &&
           same_policy(comparison, &left->size, &right->size) && same_policy(comparison, &left->slide, &right->slide);
}

static bool same_order(Comparison *comparison, SortKeyList left, SortKeyList right) {
    bool same = left.count == right.count;
    for (uint32_t i = 0; same && i < left.count; i++)
        same = left.items[i].descending == right.items[i].descending &&
               same_expression(comparison, left.items[i].value, right.items[i].value);
    return same;
}

static bool same_fold(Comparison *comparison, const Fold *left, const Fold *right) {
    return left->kind == right->kind && left->distinct == right->distinct && left->limit == right->limit &&
           same_expression(comparison, left->argument, right->argument) &&
           same_expression(comparison, left->filter, right->filter) &&
           same_order(comparison, left->order, right->order);
}

static bool same_aggregate(Comparison *comparison, const Aggregate *left, const Aggregate *right) {
    bool same = left->folds.count == right->folds.count && same_window(comparison, &left->window, &right->window) &&
                same_expressions(comparison, left->keys, right->keys) &&
                same_expression(comparison, left->yield, right->yield);
    for (uint32_t i = 0; same && i < left->folds.count; i++) {
        const Fold *own = &left->folds.items[i], *other = &right->folds.items[i];
        same = own->result->index == other->result->index && same_fold(comparison, own, other);
    }
    return same;
}

static bool same_side(Comparison *comparison, const JoinSide *left, const JoinSide *right) {
    return same_window(comparison, &left->window, &right->window) &&
           same_expressions(comparison, left->keys, right->keys) &&
           same_expression(comparison, left->matched, right->matched) &&
           same_expression(comparison, left->unmatched, right->unmatched);
}

static bool same_template(Comparison *comparison, const Operator *left, const Operator *right) {
    switch (left->kind) {
    case OPERATOR_CODE: return same_definition(comparison, left->definition, right->definition);
    case OPERATOR_AGGREGATE: return same_aggregate(comparison, left->aggregate, right->aggregate);
    case OPERATOR_SORT:
        return same_window(comparison, &left->sort->window, &right->sort->window) &&
               same_expressions(comparison, left->sort->keys, right->sort->keys) &&
               same_order(comparison, left->sort->order, right->sort->order);
    case OPERATOR_JOIN:
        return same_side(comparison, &left->join->sides[0], &right->join->sides[0]) &&
               same_side(comparison, &left->join->sides[1], &right->join->sides[1]) &&
               same_expression(comparison, left->join->condition, right->join->condition) &&
               same_expression(comparison, left->join->yield, right->join->yield);
    default: return left->kind == OPERATOR_MERGE;
    }
}

bool expressions_alike(const Expression *left, const Expression *right) {
    return same_expression(&(Comparison){0}, left, right);
}

bool keys_alike(ExpressionList left, ExpressionList right) { return same_expressions(&(Comparison){0}, left, right); }

bool windows_alike(const Window *left, const Window *right) { return same_window(&(Comparison){0}, left, right); }

bool folds_alike(const Fold *left, const Fold *right) { return same_fold(&(Comparison){0}, left, right); }

bool operators_alike(const Program *program, const Operator *left, const Operator *right) {
    Comparison comparison = {0};
    bool same = left->kind == right->kind && left->by_time == right->by_time &&
                left->inputs.count == right->inputs.count && left->outputs.count == right->outputs.count &&
                left->variables.count == right->variables.count && same_template(&comparison, left, right);
    for (uint32_t i = 0; same && i < left->outputs.count; i++)
        same =
            program->queues.items[left->outputs.items[i]].type == program->queues.items[right->outputs.items[i]].type;
    for (uint32_t i = 0; same && i < left->variables.count; i++) {
        const Variable *own = &program->variables.items[left->variables.items[i]],
                       *other = &program->variables.items[right->variables.items[i]];
        same = own->type == other->type && same_expression(&comparison, own->initial, other->initial);
    }
    return same;
}
