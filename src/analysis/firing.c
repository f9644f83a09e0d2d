#include "analysis/firing.h"

#include "analysis/effects.h"

enum { CALL_COST = 20, UNKNOWN_TRIPS = 8 };

typedef struct Traits {
    bool assigns_variable, counts_firings, emits, unusual;
} Traits;

static void note_statement(const Statement *statement, void *data) {
    Traits *traits = data;
    const Expression *root = statement->place;
    while (root && root->operands.count) root = root->operands.items[0];
    traits->assigns_variable |= root && root->kind == EXPRESSION_VARIABLE;
    switch (statement->kind) {
    case STATEMENT_EMIT: traits->emits = true; break;
    case STATEMENT_INSERT:
    case STATEMENT_RETRACT:
    case STATEMENT_ADVANCE:
    case STATEMENT_REJECT:
    case STATEMENT_LATE:
    case STATEMENT_PUNCTUATE: traits->unusual = true; break;
    default: break;
    }
}

static void note_expression(const Expression *expression, void *data) {
    Traits *traits = data;
    traits->counts_firings |= expression->kind == EXPRESSION_FIRING || expression->kind == EXPRESSION_WEIGHT;
    traits->unusual |= expression->kind == EXPRESSION_BUILTIN && builtin_effect(expression->builtin) == EFFECT_CLOCK;
}

static Traits traits_of(const Function *handler) {
    Traits traits = {0};
    if (handler) statements_walk(handler->body, note_statement, note_expression, &traits);
    return traits;
}

static const char *port_obstacle(const Definition *definition) {
    FOR_EACH(port, definition->inputs) {
        if (!port->peek || port->on_punctuation || port->on_progress) return "it handles some items as they come";
        if (!port->type->flat) return "its items hold text or lists";
    }
    FOR_EACH(port, definition->outputs) {
        if (port->push && !port->type->flat) return "it gives items that hold text or lists";
    }
    return NULL;
}

const char *bulk_obstacle(const Program *program, const Operator *node) {
    const Definition *definition = node->definition;
    const char *obstacle = port_obstacle(definition);
    if (obstacle) return obstacle;
    if (definition->on_clock || definition->on_end) return "it acts on the clock or at the end";
    FOR_EACH(variable, definition->variables) {
        if (!variable->type->flat) return "its variables hold text or lists";
    }
    if (node->by_time || traits_of(definition->on_work).unusual || traits_of(definition->on_start).unusual)
        return "it deals in more than plain rows";
    if (operator_is_erratic(program, node)) return "it reads the clock or draws random numbers";
    return annotation_find(node->annotations, "Fuse") ? "it is placed in a partition" : NULL;
}

const char *order_obstacle(const Operator *node) {
    const Definition *definition = node->definition;
    Traits work = traits_of(definition->on_work);
    if (work.assigns_variable || work.counts_firings) return "it has state";
    if (traits_of(definition->on_start).emits) return "it emits at the start";
    FOR_EACH(port, definition->outputs) {
        if (!port->push) return "an output has no rate";
    }
    FOR_EACH(port, definition->inputs) {
        if (!port->pop) return "it never pops an input";
    }
    return NULL;
}

static void add_cost(const Expression *expression, void *data) {
    bool calls = expression->kind == EXPRESSION_CALL || expression->kind == EXPRESSION_BUILTIN;
    *(double *)data += calls ? CALL_COST : expression->operands.count > 0 || expression->kind == EXPRESSION_POP;
}

static const Expression *literal_operand(const Expression *expression) {
    bool found =
        expression && expression->operands.count == 2 && expression->operands.items[1]->kind == EXPRESSION_INTEGER;
    return found && expression->operands.items[1]->integer > 0 ? expression->operands.items[1] : NULL;
}

// A loop is taken to count from zero.
static double trips_of(const Statement *loop) {
    const Expression *limit = literal_operand(loop->value);
    if (!limit || (loop->value->kind != EXPRESSION_LESS && loop->value->kind != EXPRESSION_LESS_EQUAL))
        return UNKNOWN_TRIPS;
    const Expression *last = loop->body.count ? loop->body.items[loop->body.count - 1]->value : NULL;
    bool adds = last && (last->kind == EXPRESSION_ADD || last->kind == EXPRESSION_ADD_WRAPPING);
    const Expression *step = adds ? literal_operand(last) : NULL;
    return (double)limit->integer / (step ? (double)step->integer : 1);
}

static double statements_cost(StatementList statements) {
    double total = 0;
    FOR_EACH(each, statements) {
        const Statement *statement = *each;
        double own = statement->kind == STATEMENT_EMIT;
        if (statement->value) expression_walk(statement->value, add_cost, &own);
        if (statement->place) expression_walk(statement->place, add_cost, &own);
        double body = statements_cost(statement->body), otherwise = statements_cost(statement->otherwise);
        own += body > otherwise ? body : otherwise;
        total += statement->kind == STATEMENT_WHILE && statement->value ? own * trips_of(statement) : own;
    }
    return total;
}

double firing_cost(const Definition *definition) { return 1 + statements_cost(definition->on_work->body); }
