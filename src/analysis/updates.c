#include "analysis/updates.h"

#include "il/build.h"

typedef struct Search {
    const Program *program;
    const Definition *definition;
    bool *changed; // For each variable: whether a row can change it.
    Updates updates;
} Search;

static const Expression *root_of(const Expression *place) {
    while (place && place->operands.count) place = place->operands.items[0];
    return place && place->kind == EXPRESSION_VARIABLE ? place : NULL;
}

static void note_change(const Statement *statement, void *data) {
    const Expression *root = root_of(statement->place);
    if (root) ((Search *)data)->changed[root->index] = true;
}

static void refute(Search *search, uint32_t variable, const char *before, const char *after) {
    if (!search->updates.refutation)
        search->updates.refutation = arena_format(search->program->arena, "%s$%s%s", before,
                                                  search->definition->variables.items[variable].name, after);
}

static void refute_reading(const Expression *expression, void *data) {
    Search *search = data;
    if (expression->kind == EXPRESSION_VARIABLE && search->changed[expression->index])
        refute(search, expression->index, "a row reads ", ", which depends on the rows before it");
}

static void check_value(Search *search, const Expression *value) {
    if (value) expression_walk(value, refute_reading, search);
}

static bool asks_for(const Expression *test, const Expression *place) {
    return place->kind == EXPRESSION_INDEX && test->kind == EXPRESSION_CONTAINS &&
           expression_equal(test->operands.items[0], place->operands.items[0]) &&
           expression_equal(test->operands.items[1], place->operands.items[1]);
}

static bool guards(const Statement *guard, const Statement *next) {
    if (guard->kind != STATEMENT_IF || guard->value->kind != EXPRESSION_NOT || guard->body.count != 1 ||
        guard->otherwise.count || next->kind != STATEMENT_ASSIGN || !root_of(next->place))
        return false;
    const Statement *opening = guard->body.items[0];
    return opening->kind == STATEMENT_ASSIGN && expression_equal(opening->place, next->place) &&
           asks_for(guard->value->operands.items[0], next->place);
}

// Whether the expression is what the place holds so far. If it says what a missing entry counts as, that is the seed.
static bool is_old_value(const Expression *expression, const Expression *place, Update *update) {
    if (expression_equal(expression, place)) return true;
    const Expression *const *parts = expression->operands.items;
    if (expression->kind != EXPRESSION_SELECT || !asks_for(parts[0], place) || !expression_equal(parts[1], place))
        return false;
    if (!update->seed) update->seed = parts[2];
    return true;
}

static bool picks(ExpressionKind operation) {
    return operation == EXPRESSION_MINIMUM || operation == EXPRESSION_MAXIMUM;
}

// These give the words that follow the variable's name in a refutation, or NULL.
static const char *operation_flaw(Update *update) {
    const Expression *place = update->assignment->place, *value = update->assignment->value;
    bool adds = value->kind == EXPRESSION_ADD || value->kind == EXPRESSION_ADD_WRAPPING;
    if (!adds && !picks(value->kind)) return " is overwritten, and not by a sum, a least or a greatest of itself";
    bool first = is_old_value(value->operands.items[0], place, update);
    if (!first && !is_old_value(value->operands.items[1], place, update)) return " is overwritten";
    update->operand = value->operands.items[first];
    if (adds && !type_is_integer(value->type) && value->type->kind != TYPE_DECIMAL)
        return " is a sum of floats, which round differently in another order";
    return first || type_equality_is_identity(value->type) ? NULL : " keeps the latest of equal values";
}

static const char *seed_flaw(const Search *search, Update *update) {
    if (update->key && !update->seed) return " may lack an entry, unless an earlier row has made it";
    if (picks(update->operation) && expression_equal(update->seed, update->operand)) update->seed = NULL;
    if (update->seed && update->seed->kind > EXPRESSION_ZERO) return " has entries that start as their first row says";
    FOR_EACH(other, search->updates.all) {
        if (other->variable == update->variable &&
            (other->operation != update->operation || !other->key != !update->key ||
             !expression_equal(other->seed, update->seed)))
            return " is updated in two ways, whose order matters";
    }
    return NULL;
}

static const char *opening_flaw(const Search *search, Update *update, const Expression *value) {
    if (!expression_equal(value, update->operand)) return " treats its first row unlike the others";
    Builder builder = {.program = (Program *)search->program, .span = value->span};
    update->seed = picks(update->operation) ? value : build_integer(&builder, value->type, 0);
    return NULL;
}

// `opening`, if set, makes a missing entry in place of the assignment, and not before it.
static void note_update(Search *search, Update update, const Statement *opening) {
    const Statement *statement = update.assignment;
    const Expression *place = statement->place, *root = root_of(place);
    bool is_entry = place->kind == EXPRESSION_INDEX && place->operands.items[0] == root && root->type->kind == TYPE_MAP;
    update.variable = root->index;
    update.operation = statement->value->kind;
    update.key = is_entry ? place->operands.items[1] : NULL;
    update.seed = update.guard ? update.guard->body.items[0]->value : NULL;
    const char *flaw = statement->kind != STATEMENT_ASSIGN ? " gains or loses items, whose order shows"
                       : place != root && !is_entry        ? " is changed in a part that is no entry of a map"
                                                           : operation_flaw(&update);
    if (!flaw && opening) flaw = opening_flaw(search, &update, opening->value);
    if (!flaw) flaw = seed_flaw(search, &update);
    if (flaw) {
        refute(search, root->index, "", flaw);
        return;
    }
    check_value(search, update.key);
    check_value(search, update.operand);
    VECTOR_PUSH(search->program->arena, &search->updates.all, update);
}

// Whether the statement updates an entry if it is there and else makes it.
static bool note_either(Search *search, const Statement *statement) {
    if (statement->kind != STATEMENT_IF || statement->body.count != 1 || statement->otherwise.count != 1) return false;
    bool negated = statement->value->kind == EXPRESSION_NOT;
    const Statement *branches[] = {statement->body.items[0], statement->otherwise.items[0]};
    const Statement *known = branches[negated], *opening = branches[!negated];
    if (known->kind != STATEMENT_ASSIGN || opening->kind != STATEMENT_ASSIGN || !root_of(known->place) ||
        !expression_equal(known->place, opening->place) ||
        !asks_for(negated ? statement->value->operands.items[0] : statement->value, known->place))
        return false;
    note_update(search, (Update){.whole = statement, .assignment = known}, opening);
    return true;
}

static void search_block(Search *search, StatementList statements) {
    for (uint32_t i = 0; i < statements.count; i++) {
        bool guarded = i + 1 < statements.count && guards(statements.items[i], statements.items[i + 1]);
        const Statement *guard = guarded ? statements.items[i++] : NULL, *statement = statements.items[i];
        if (root_of(statement->place)) {
            note_update(search, (Update){.guard = guard, .whole = statement, .assignment = statement}, NULL);
            continue;
        }
        if (note_either(search, statement)) continue;
        check_value(search, statement->value);
        check_value(search, statement->place);
        search_block(search, statement->body);
        search_block(search, statement->otherwise);
    }
}

Updates find_updates(const Program *program, const Operator *node) {
    const Definition *definition = node->definition;
    Search search = {.program = program,
                     .definition = definition,
                     .changed = ARENA_ARRAY(program->arena, bool, definition->variables.count)};
    FOR_EACH(port, definition->inputs)
        if (port->on_row) statements_walk(port->on_row->body, note_change, NULL, &search);
    FOR_EACH(port, definition->inputs)
        if (port->on_row) search_block(&search, port->on_row->body);
    if (definition->on_work) search.updates.refutation = "its firings take their rows in order";
    return search.updates;
}
