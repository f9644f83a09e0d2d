#include "analysis/variance.h"

#include "analysis/inlining.h"

enum {
    VARYING_BYTES_MAX = 64 << 10, // In one strand; vectors take several times as much of the stack.
    SHORT_CODE_NODES = 80,
};

bool expression_varies(const Variance *variance, const Expression *expression) {
    if (expression->kind == EXPRESSION_PEEK || expression->kind == EXPRESSION_POP) return true;
    if (expression->kind == EXPRESSION_LOCAL) return variance->locals[expression->local->index];
    FOR_EACH(operand, expression->operands) {
        if (expression_varies(variance, *operand)) return true;
    }
    return false;
}

static bool any_varies(const Variance *variance, StatementList statements) {
    FOR_EACH(statement, statements) {
        if (statement_varies(variance, *statement)) return true;
    }
    return false;
}

bool statement_varies(const Variance *variance, const Statement *statement) {
    return statement->kind == STATEMENT_EMIT || (statement->local && variance->locals[statement->local->index]) ||
           (statement->value && expression_varies(variance, statement->value)) ||
           (statement->place && expression_varies(variance, statement->place)) ||
           any_varies(variance, statement->body) || any_varies(variance, statement->otherwise);
}

const Type *sole_number(const Type *type) {
    while (type->kind == TYPE_RECORD && type->count == 1) type = type->fields[0].type;
    return type_is_integer(type) || type->kind == TYPE_FLOAT ? type : NULL;
}

static bool fits_vectors(const Type *type) {
    if (type->kind == TYPE_ARRAY) return fits_vectors(type->element);
    for (uint32_t i = 0; type->kind == TYPE_RECORD && i < type->count; i++)
        if (!fits_vectors(type->fields[i].type)) return false;
    return type->kind == TYPE_RECORD || type->kind == TYPE_BOOL || sole_number(type);
}

// Where the walk stands.
typedef struct Control {
    uint32_t depth;      // Varying conditions round it.
    uint32_t loop_depth; // Those round the innermost loop.
    uint32_t loops;
    bool in_step; // Every firing has taken and given equally many items, whichever way it went.
} Control;

typedef struct Walk {
    Variance variance;
    Control *declared; // For each local.
    bool *carried;     // Likewise: it is assigned in a loop that it outlives.
    bool changed, arithmetic;
    uint32_t nodes;
    size_t bytes;
} Walk;

static void obstruct(Walk *walk, bool condition, const char *obstacle) {
    if (condition && !walk->variance.obstacle) walk->variance.obstacle = obstacle;
}

static void mark(Walk *walk, const Local *local, bool varies) {
    walk->changed |= varies && !walk->variance.locals[local->index];
    walk->variance.locals[local->index] |= varies;
}

static void declare(Walk *walk, Control control, const Local *local, const Expression *value) {
    walk->declared[local->index] = control;
    mark(walk, local, expression_varies(&walk->variance, value));
    if (!walk->variance.locals[local->index]) return;
    walk->bytes += local->type->size;
    walk->arithmetic &= local->type->size <= 2 * sizeof(double);
    obstruct(walk, !fits_vectors(local->type), "a local holds more than numbers");
    obstruct(walk, walk->bytes > VARYING_BYTES_MAX, "its arrays are too large");
}

static bool operand_varies(const Walk *walk, const Expression *expression, uint32_t index) {
    return expression_varies(&walk->variance, expression->operands.items[index]);
}

// Of an expression that varies.
static bool keeps_linear(const Walk *walk, const Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_LOCAL:
    case EXPRESSION_POP:
    case EXPRESSION_FIELD:
    case EXPRESSION_COMPOSE:
    case EXPRESSION_LET:
    case EXPRESSION_NEGATE:
    case EXPRESSION_ADD:
    case EXPRESSION_SUBTRACT: return true;
    case EXPRESSION_CONVERT: return expression->type->kind == TYPE_FLOAT;
    case EXPRESSION_PEEK:
    case EXPRESSION_SELECT: return !operand_varies(walk, expression, 0);
    case EXPRESSION_INDEX:
    case EXPRESSION_DIVIDE: return !operand_varies(walk, expression, 1);
    case EXPRESSION_MULTIPLY: return !operand_varies(walk, expression, 0) || !operand_varies(walk, expression, 1);
    default: return false;
    }
}

static bool is_plain_arithmetic(const Walk *walk, const Expression *expression) {
    ExpressionKind kind = expression->kind;
    return keeps_linear(walk, expression) || kind == EXPRESSION_MULTIPLY || kind == EXPRESSION_ABSOLUTE ||
           (kind >= EXPRESSION_ADD_WRAPPING && kind <= EXPRESSION_BIT_XOR);
}

static void walk_expression(Walk *walk, Control control, const Expression *expression) {
    ExpressionKind kind = expression->kind;
    bool chooses = kind == EXPRESSION_SELECT || kind == EXPRESSION_AND || kind == EXPRESSION_OR;
    obstruct(walk, kind == EXPRESSION_POP && !control.in_step, "how much it pops depends on the items");
    for (uint32_t i = 0; i < expression->operands.count; i++) {
        walk_expression(walk, control, expression->operands.items[i]);
        if (i == 0 && kind == EXPRESSION_LET) declare(walk, control, expression->local, expression->operands.items[0]);
        if (i == 0 && chooses && operand_varies(walk, expression, 0)) control.in_step = false;
    }
    obstruct(walk, expression_lent(expression) != NULL, "it lends a local to a function");
    walk->nodes++;
    if (!expression_varies(&walk->variance, expression)) return;
    bool is_procedure = expression->type->kind == TYPE_VOID;
    obstruct(walk, !fits_vectors(expression->type) && !is_procedure, "it computes with more than numbers");
    walk->variance.linear &= keeps_linear(walk, expression);
    walk->arithmetic &= is_plain_arithmetic(walk, expression);
}

static void walk_assignment(Walk *walk, Control control, const Statement *statement) {
    const Expression *root = statement->place;
    while (root->operands.count) root = root->operands.items[0];
    Control declared = walk->declared[root->local->index];
    mark(walk, root->local, control.depth > declared.depth || statement_varies(&walk->variance, statement));
    walk->carried[root->local->index] |= control.loops > declared.loops;
}

static void walk_statements(Walk *walk, Control control, StatementList statements);

static void walk_statement(Walk *walk, Control control, const Statement *statement) {
    StatementKind kind = statement->kind;
    bool branches = kind == STATEMENT_IF || kind == STATEMENT_WHILE,
         loops = kind == STATEMENT_WHILE || kind == STATEMENT_FOR;
    if (loops) control = (Control){control.depth, control.depth, control.loops + 1, control.in_step};
    if (branches && expression_varies(&walk->variance, statement->value)) {
        walk->variance.linear = walk->arithmetic = false;
        control.in_step &= !loops;
        control.depth++;
    }
    if (statement->value) walk_expression(walk, control, statement->value);
    if (statement->place) walk_expression(walk, control, statement->place);
    if (statement->place) walk_assignment(walk, control, statement);
    if (statement->local) declare(walk, control, statement->local, statement->value);
    walk_statements(walk, control, statement->body);
    walk_statements(walk, control, statement->otherwise);

    bool jumps = kind == STATEMENT_BREAK || kind == STATEMENT_CONTINUE;
    obstruct(walk, (jumps && control.depth > control.loop_depth) || (kind == STATEMENT_RETURN && control.depth),
             "where it jumps depends on the items");
    obstruct(walk, kind == STATEMENT_EMIT && !control.in_step, "how much it pushes depends on the items");
    bool ordinary = branches || kind == STATEMENT_DECLARE || kind == STATEMENT_ASSIGN || kind == STATEMENT_EVALUATE ||
                    kind == STATEMENT_EMIT;
    obstruct(walk, !ordinary && statement_varies(&walk->variance, statement),
             "it has a try or a for that depends on the items");
}

static void walk_statements(Walk *walk, Control control, StatementList statements) {
    FOR_EACH(statement, statements) walk_statement(walk, control, *statement);
}

static bool passes_one_float(const Definition *definition) {
    const Type *number = sole_number(definition->inputs.items[0].type);
    bool same = number && number->kind == TYPE_FLOAT;
    FOR_EACH(port, definition->inputs) same &= sole_number(port->type) == number;
    FOR_EACH(port, definition->outputs) same &= sole_number(port->type) == number;
    return same;
}

Variance variance_of(Arena *arena, const Definition *definition) {
    const Function *work = handler_inlined(arena, definition->on_work);
    Walk walk = {.variance = {.work = work,
                              .locals = ARENA_ARRAY(arena, bool, work->scope.count),
                              .linear = passes_one_float(definition)},
                 .declared = ARENA_ARRAY(arena, Control, work->scope.count),
                 .carried = ARENA_ARRAY(arena, bool, work->scope.count),
                 .changed = true,
                 .arithmetic = true};
    while (walk.changed) {
        walk.changed = false;
        walk.bytes = walk.nodes = 0;
        walk_statements(&walk, (Control){.in_step = true}, work->body);
    }
    FOR_EACH(port, definition->outputs) obstruct(&walk, !fits_vectors(port->type), "it gives more than numbers");
    walk.variance.linear &= !walk.variance.obstacle;
    for (uint32_t i = 0; walk.arithmetic && walk.nodes <= SHORT_CODE_NODES && i < work->scope.count; i++)
        walk.variance.chains += walk.carried[i] && walk.variance.locals[i];
    return walk.variance;
}

Variance variance_recalled(Arena *arena, VarianceMemo *memo, const Definition *definition) {
    for (uint32_t i = 0; i < memo->definitions.count; i++)
        if (memo->definitions.items[i] == definition) return memo->variances.items[i];
    VECTOR_PUSH(arena, &memo->definitions, definition);
    VECTOR_PUSH(arena, &memo->variances, variance_of(arena, definition));
    return memo->variances.items[memo->variances.count - 1];
}
