// Works out a format or a table's size while compiling: the term is lowered by itself, with the statics in it replaced
// by their initial values, and run on the reference interpreter.
#include "frontend/sawzall/checker.h"
#include "frontend/sawzall/lowering.h"
#include "reference/interpreter.h"

enum { CONSTANT_TERMS_MAX = 400, CONSTANT_TURNS_MAX = 100000 };

// `budget` counts the terms, since a static stands for its value each time that it is named.
static bool is_constant(const Term *term, int *budget) {
    if (--*budget < 0 || term->acts || term->varies || term->type->kind > SZL_TUPLE) return false;
    if (term->type->kind >= SZL_VOID && term->type->kind <= SZL_FAULTY) return false;
    if (term->kind == TERM_DEF || szl_type_recurs(term->type)) return false;
    if (term->kind == TERM_VARIABLE)
        return term->variable->is_static && term->variable->initial && is_constant(term->variable->initial, budget);
    FOR_EACH(operand, term->operands)
        if (!is_constant(*operand, budget)) return false;
    return true;
}

static Term *run(Checker *checker, Arena *scratch, const Function *function, Term *term) {
    Interpreter interpreter;
    interpreter_initialize(&interpreter, scratch, scratch);
    interpreter.turns_max = CONSTANT_TURNS_MAX;
    union {
        Text text;
        uint64_t integer;
    } value = {0};
    bool known = run_function(&interpreter, function, NULL, NULL, &value);
    interpreter_free(&interpreter);
    if (!known) return term;
    if (term->type->kind == SZL_INT) return szl_integer_term(checker, SZL_INT, value.integer, term->span);
    return szl_string_term(checker, arena_text(checker->arena, value.text), term->span);
}

Term *szl_fold(Checker *checker, Term *term) {
    int budget = CONSTANT_TERMS_MAX;
    bool wanted = (term->type->kind == SZL_INT || term->type->kind == SZL_STRING) && !szl_constant(term);
    if (!wanted || checker->cursor.diagnostics->error_count || !is_constant(term, &budget)) return term;
    Arena scratch = {0};
    Program *program = program_create(&scratch);
    Lowering lowering = {
        &scratch, {program, .span = term->span}, program, .script = checker->script, .river_types.arena = &scratch};
    Function *function = szl_new_function(&lowering, "constant", szl_river_type(&lowering, term->type));
    const Expression *value = szl_lower_term(&lowering, term);
    build_statement(&lowering.builder, (Statement){.kind = STATEMENT_RETURN, .value = value});
    Term *folded = run(checker, &scratch, function, term);
    arena_free(&scratch);
    return folded;
}
