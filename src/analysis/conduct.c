#include "analysis/conduct.h"

#include "analysis/effects.h"
#include "analysis/ranges.h"
#include "runtime/builtins.h"
#include "runtime/tame_pattern.h"

#include <string.h>

// Recursion and vast code run into these, and may then do anything.
enum { NESTED_CALLS_MAX = 8, VISITS_MAX = 20000, FACTS_MAX = 128 };

typedef struct Fact {
    const Expression *condition;
    bool holds;
} Fact;

typedef struct Survey {
    const Function *function; // Whose body this is, or NULL.
    Fact facts[FACTS_MAX];
    uint32_t fact_count, depth;
    uint32_t *visits;
    bool stores; // The value in hand is assigned, and so might double again and again.
} Survey;

static const Expression *root_of(const Expression *place) {
    while (place && place->operands.count) place = place->operands.items[0];
    return place;
}

typedef struct Change {
    const Local *local;
    bool found;
} Change;

static void note_change(const Statement *statement, void *data) {
    Change *change = data;
    const Expression *roots[] = {root_of(statement->place),
                                 statement->value ? expression_lent(statement->value) : NULL};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        change->found |= roots[i] && roots[i]->kind == EXPRESSION_LOCAL && roots[i]->local == change->local;
}

bool statements_change(StatementList statements, const Local *local) {
    Change change = {local, false};
    statements_walk(statements, note_change, NULL, &change);
    return change.found;
}

static bool is_steady(const Survey *survey, const Expression *expression) {
    if (expression->kind == EXPRESSION_VARIABLE) return false;
    if (expression->kind == EXPRESSION_LOCAL && survey->function)
        return !statements_change(survey->function->body, expression->local);
    FOR_EACH(operand, expression->operands) {
        if (!is_steady(survey, *operand)) return false;
    }
    return true;
}

static void assume(Survey *survey, const Expression *condition, bool holds) {
    if (condition->kind == EXPRESSION_NOT) {
        assume(survey, condition->operands.items[0], !holds);
    } else if (condition->kind == (holds ? EXPRESSION_AND : EXPRESSION_OR)) {
        FOR_EACH(operand, condition->operands) assume(survey, *operand, holds);
    } else if (survey->fact_count < FACTS_MAX) {
        survey->facts[survey->fact_count++] = (Fact){condition, holds};
    }
}

// Whether a test of this kind, on these leading operands, is known to hold.
static bool is_known(const Survey *survey, ExpressionKind kind, ExpressionList operands) {
    for (const Fact *fact = survey->facts; fact < survey->facts + survey->fact_count; fact++) {
        bool same = fact->holds && fact->condition->kind == kind;
        for (uint32_t i = 0; same && i < operands.count; i++)
            same = expression_equal(fact->condition->operands.items[i], operands.items[i]);
        if (same) return is_steady(survey, fact->condition);
    }
    return false;
}

// The least length that a fact such as `length(list) > 2` or `2 < length(list)` gives the list.
static Int128 length_by(const Fact *fact, const Expression *list) {
    ExpressionKind kind = fact->condition->kind;
    if (!fact->holds || kind < EXPRESSION_EQUAL || kind > EXPRESSION_GREATER_EQUAL || kind == EXPRESSION_NOT_EQUAL)
        return 0;
    bool mirrored = kind == EXPRESSION_LESS || kind == EXPRESSION_LESS_EQUAL;
    const Expression *length = fact->condition->operands.items[mirrored];
    if (length->kind != EXPRESSION_LENGTH || !expression_equal(length->operands.items[0], list)) return 0;
    return expression_bounds(fact->condition->operands.items[!mirrored]).least +
           (kind == EXPRESSION_LESS || kind == EXPRESSION_GREATER);
}

static bool index_is_inside(const Survey *survey, const Expression *indexing) {
    const Expression *container = indexing->operands.items[0];
    if (container->type->kind == TYPE_MAP) return is_known(survey, EXPRESSION_CONTAINS, indexing->operands);
    Bounds index = expression_bounds(indexing->operands.items[1]);
    bool inside = container->type->kind == TYPE_ARRAY && index.greatest < container->type->count;
    for (uint32_t i = 0; i < survey->fact_count; i++)
        inside = inside || (index.greatest < length_by(&survey->facts[i], container) && is_steady(survey, container));
    return inside && index.least >= 0;
}

static bool is_sound_pattern(const Expression *pattern) {
    if (pattern->kind != EXPRESSION_TEXT || !pattern_is_tame(pattern->text)) return false;
    Arena scratch = {0};
    bool sound = !regex_fault(&scratch, pattern->text);
    arena_free(&scratch);
    return sound;
}

static bool is_text_without(const Expression *text, const char *bytes) {
    if (text->kind != EXPRESSION_TEXT) return false;
    for (; *bytes && text->text.length; bytes++)
        if (memchr(text->text.bytes, *bytes, text->text.length)) return false;
    return true;
}

static bool like_is_sound(const Expression *pattern, const Expression *escape) {
    if (escape->kind != EXPRESSION_TEXT || escape->text.length > 1) return false;
    return !escape->text.length ||
           (pattern->kind == EXPRESSION_TEXT &&
            (!pattern->text.length || pattern->text.bytes[pattern->text.length - 1] != escape->text.bytes[0]));
}

static Conduct fails_unless(bool safe) { return safe ? 0 : CONDUCT_FAILS; }

static Conduct builtin_conduct(const Survey *survey, const Expression *call) {
    const Expression *const *operands = call->operands.items;
    switch (call->builtin) {
    case BUILTIN_ID_regex_test:
    case BUILTIN_ID_regex_match:
    case BUILTIN_ID_szl_match_texts:
    case BUILTIN_ID_szl_match_positions: return fails_unless(is_sound_pattern(operands[1]));
    case BUILTIN_ID_regex_pieces:
        return fails_unless(is_sound_pattern(operands[1]) && expression_bounds(operands[2]).greatest <= 0);
    case BUILTIN_ID_regex_replace:
        return fails_unless(is_sound_pattern(operands[1]) && is_text_without(operands[2], "$\\") && !survey->stores);
    case BUILTIN_ID_like: return fails_unless(like_is_sound(operands[1], operands[2]));
    case BUILTIN_ID_replace:
    case BUILTIN_ID_join_texts: return fails_unless(!survey->stores);
    case BUILTIN_ID_leave_rows: return CONDUCT_COUNTS;
    case BUILTIN_ID_failure:
    case BUILTIN_ID_szl_load:
    case BUILTIN_ID_szl_environment: return CONDUCT_FAILS | CONDUCT_ERRATIC;
    default:
        if (builtin_effect(call->builtin) == EFFECT_CLOCK) return CONDUCT_ERRATIC;
        return fails_unless(builtin_effect(call->builtin) == EFFECT_PURE);
    }
}

static bool conversion_is_total(const Expression *conversion) {
    const Type *from = conversion->operands.items[0]->type;
    if (type_is_textual(conversion->type)) return type_is_scalar(from);
    return !type_is_textual(from) && arithmetic_is_total(conversion);
}

static Conduct survey_statements(Survey *survey, StatementList statements);

static Conduct call_conduct(const Survey *caller, const Function *function) {
    if (caller->depth == NESTED_CALLS_MAX) return CONDUCT_ANY;
    Survey callee = {
        .function = function, .depth = caller->depth + 1, .visits = caller->visits, .stores = caller->stores};
    return survey_statements(&callee, function->body);
}

// Apart from its operands'.
static Conduct own_conduct(const Survey *survey, const Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_VARIABLE:
    case EXPRESSION_WEIGHT: return CONDUCT_READS;
    case EXPRESSION_CALL: return call_conduct(survey, expression->function);
    case EXPRESSION_BUILTIN: return builtin_conduct(survey, expression);
    case EXPRESSION_CONVERT: return fails_unless(conversion_is_total(expression));
    case EXPRESSION_NEGATE:
    case EXPRESSION_ABSOLUTE:
    case EXPRESSION_ADD:
    case EXPRESSION_SUBTRACT:
    case EXPRESSION_MULTIPLY:
    case EXPRESSION_DIVIDE:
    case EXPRESSION_REMAINDER:
    case EXPRESSION_SHIFT_LEFT:
    case EXPRESSION_SHIFT_RIGHT: return fails_unless(arithmetic_is_total(expression));
    case EXPRESSION_CONCATENATE: return fails_unless(!survey->stores);
    case EXPRESSION_INDEX: return fails_unless(index_is_inside(survey, expression));
    case EXPRESSION_UNWRAP:
        return fails_unless(expression->operands.items[0]->kind == EXPRESSION_SOME ||
                            is_known(survey, EXPRESSION_PRESENT, expression->operands));
    case EXPRESSION_REPEAT: return CONDUCT_FAILS;
    case EXPRESSION_PEEK:
    case EXPRESSION_POP:
    case EXPRESSION_FIRING:
    case EXPRESSION_APPLY: return CONDUCT_ANY;
    default: return 0;
    }
}

static Conduct survey_expression(Survey *survey, const Expression *expression) {
    if (!expression) return 0;
    if (++*survey->visits > VISITS_MAX) return CONDUCT_ANY;
    ExpressionKind kind = expression->kind;
    Conduct conduct = own_conduct(survey, expression);
    for (uint32_t i = 0, known = survey->fact_count; i < expression->operands.count; i++) {
        if (i && (kind == EXPRESSION_AND || kind == EXPRESSION_OR || kind == EXPRESSION_SELECT))
            assume(survey, expression->operands.items[0], kind != EXPRESSION_OR && i == 1);
        conduct |= survey_expression(survey, expression->operands.items[i]);
        survey->fact_count = known;
    }
    return kind == EXPRESSION_TRY ? conduct & ~(Conduct)CONDUCT_FAILS : conduct;
}

// A missing key along a place is added.
static Conduct survey_place(Survey *survey, const Expression *place) {
    if (!place->operands.count) return place->kind == EXPRESSION_VARIABLE ? CONDUCT_WRITES : 0;
    const Expression *whole = place->operands.items[0];
    Conduct conduct = survey_place(survey, whole);
    if (place->kind != EXPRESSION_INDEX) return conduct;
    return conduct | survey_expression(survey, place->operands.items[1]) |
           fails_unless(whole->type->kind == TYPE_MAP || index_is_inside(survey, place));
}

static Conduct survey_branch(Survey *survey, const Statement *choice, bool taken) {
    uint32_t known = survey->fact_count;
    assume(survey, choice->value, taken);
    Conduct conduct = survey_statements(survey, taken ? choice->body : choice->otherwise);
    survey->fact_count = known;
    return conduct;
}

static bool leaves(StatementList statements) {
    StatementKind last = statements.count ? statements.items[statements.count - 1]->kind : STATEMENT_EVALUATE;
    return last == STATEMENT_RETURN || last == STATEMENT_CONTINUE || last == STATEMENT_BREAK;
}

static Conduct survey_statement(Survey *survey, const Statement *statement) {
    bool stores = survey->stores;
    survey->stores |= statement->place != NULL;
    Conduct conduct = survey_expression(survey, statement->value);
    survey->stores = stores;
    if (statement->place) return conduct | survey_place(survey, statement->place);
    switch (statement->kind) {
    case STATEMENT_IF:
        conduct |= survey_branch(survey, statement, true) | survey_branch(survey, statement, false);
        if (leaves(statement->body)) assume(survey, statement->value, false);
        return conduct;
    case STATEMENT_WHILE: return conduct | CONDUCT_SPINS | survey_statements(survey, statement->body);
    case STATEMENT_FOR: return conduct | survey_statements(survey, statement->body);
    case STATEMENT_TRY:
        return (survey_statements(survey, statement->body) & ~(Conduct)CONDUCT_FAILS) |
               survey_statements(survey, statement->otherwise);
    case STATEMENT_FAIL: return conduct | CONDUCT_FAILS;
    case STATEMENT_ADVANCE:
    case STATEMENT_PUNCTUATE: return conduct | CONDUCT_SIGNALS;
    case STATEMENT_REJECT: return conduct | CONDUCT_COUNTS;
    case STATEMENT_LATE:
    case STATEMENT_HALT:
    case STATEMENT_WARN: return conduct | CONDUCT_REPORTS;
    default: return conduct;
    }
}

static Conduct survey_statements(Survey *survey, StatementList statements) {
    uint32_t known = survey->fact_count;
    Conduct conduct = 0;
    FOR_EACH(statement, statements) {
        conduct |= ++*survey->visits > VISITS_MAX ? CONDUCT_ANY : survey_statement(survey, *statement);
    }
    survey->fact_count = known;
    return conduct;
}

Conduct expression_conduct(const Expression *expression) {
    return survey_expression(&(Survey){.visits = &(uint32_t){0}}, expression);
}

Conduct handler_conduct(const Function *handler) {
    return handler ? call_conduct(&(Survey){.visits = &(uint32_t){0}}, handler) : 0;
}

static void add_handler(const Function *handler, void *conduct) { *(Conduct *)conduct |= handler_conduct(handler); }

// A join fails on a retraction of a row that it lacks; that is for the caller to rule out.
static Conduct join_conduct(const Join *join) {
    Conduct conduct = CONDUCT_SIGNALS | expression_conduct(join->condition) | expression_conduct(join->yield);
    for (const JoinSide *side = join->sides; side < join->sides + 2; side++) {
        FOR_EACH(key, side->keys) conduct |= expression_conduct(*key);
        conduct |= expression_conduct(side->window.size.measure) | expression_conduct(side->matched) |
                   expression_conduct(side->unmatched);
    }
    return conduct;
}

Conduct operator_conduct(const Program *program, const Operator *node) {
    Conduct conduct = operator_watches_clock(node) ? CONDUCT_ERRATIC : 0;
    if (node->kind == OPERATOR_JOIN) return conduct | join_conduct(node->join);
    if (node->kind == OPERATOR_MERGE) return 0;
    if (node->kind != OPERATOR_CODE || node->definition->on_work) return CONDUCT_ANY;
    definition_each_handler(node->definition, add_handler, &conduct);
    FOR_EACH(index, node->variables) conduct |= expression_conduct(program->variables.items[*index].initial);
    return conduct;
}
