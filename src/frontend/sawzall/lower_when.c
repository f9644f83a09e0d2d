// Lowers `when` to a loop for each quantifier, in the order written.
#include "frontend/sawzall/lowering.h"

// The keys of all the maps that the quantifier indexes, each once.
static const Expression *lower_keys(Lowering *lowering, const SzlVariable *quantifier) {
    Builder *builder = &lowering->builder;
    const Expression *seen = NULL;
    FOR_EACH(access, quantifier->ranges) {
        const Expression *keys =
            CODE(lowering, "keys(a)", szl_contents(lowering, szl_lower_term(lowering, szl_operand(*access, 0))));
        if (quantifier->ranges.count == 1) return keys;
        if (!seen)
            seen = build_let_statement(
                builder, "seen",
                build_zero(builder, type_map(lowering->program->types, keys->type->element, &type_bool)));
        STEPS(lowering, "for key in b { a[key] = true; }", seen, keys);
    }
    return CODE(lowering, "keys(a)", seen);
}

// The least index that is too large for one of the sequences. A slice may start or end at the length.
static const Expression *lower_limit(Lowering *lowering, const SzlVariable *quantifier) {
    const Expression *limit =
        build_let_statement(&lowering->builder, "limit", build_i64(&lowering->builder, INT64_MAX));
    FOR_EACH(access, quantifier->ranges) {
        const Term *whole = szl_operand(*access, 0);
        const Expression *length = szl_length(lowering, whole->type, szl_lower_term(lowering, whole));
        STEPS(lowering, (*access)->kind == TERM_SLICE ? "a = min(a, b + 1);" : "a = min(a, b);", limit, length);
    }
    return limit;
}

// The loop is named by the quantifier. `failed` is set, unless it is NULL, if the range is undefined and ignored.
static void open_quantifier(Lowering *lowering, const SzlVariable *quantifier, const Expression *failed) {
    Builder *builder = &lowering->builder;
    const Term *first = quantifier->ranges.items[0];
    bool over_keys = szl_operand(first, 0)->type->kind == SZL_MAP;
    const Type *type =
        over_keys ? type_list(lowering->program->types, szl_river_type(lowering, quantifier->type)) : &type_i64;
    const Expression *range = build_let_statement(builder, "range", build_zero(builder, type));
    if (failed) STEPS(lowering, "a = true;", failed);
    Guard *guard = szl_open_statement(lowering);
    build_assign(builder, range, (over_keys ? lower_keys : lower_limit)(lowering, quantifier));
    if (failed) STEPS(lowering, "a = false;", failed);
    szl_close_statement(lowering, guard, first->span, NULL);
    const Expression *index = over_keys ? NULL : build_let_statement(builder, quantifier->name, build_i64(builder, -1));
    const Expression *key = szl_open_loop(lowering, quantifier, over_keys ? range : NULL);
    if (index) STEPS(lowering, "a = a + 1; if a >= b { break; }", index, range);
    szl_introduce(lowering, quantifier, over_keys ? key : index);
}

// As in szl, an undefined condition is false unless every value of the one quantifier should have suited it.
static bool forgives(const Action *action) {
    if (action->quantifiers.count != 1) return action->quantifiers.count > 1;
    const SzlVariable *only = action->quantifiers.items[0];
    return only->indexes_indirectly ||
           (only->ranges.count > 1 && szl_operand(only->ranges.items[0], 0)->type->kind == SZL_MAP);
}

static const Expression *lower_condition(Lowering *lowering, const Action *action) {
    const Term *condition = action->terms.items[0];
    const Expression *defined = NULL;
    if (!forgives(action)) return szl_attempt(lowering, condition, &defined);
    const Expression *holds = build_let_statement(&lowering->builder, "holds", build_bool(&lowering->builder, false));
    Guard *guard = szl_open_guard(lowering);
    build_assign(&lowering->builder, holds, szl_lower_term(lowering, condition));
    szl_rescue(lowering, guard);
    szl_close_guard(lowering, guard);
    return holds;
}

// Whether the condition holds for every value of the quantifiers from `first` on, which are `all`.
static const Expression *lower_universal(Lowering *lowering, const Action *action, uint32_t first) {
    SzlVariableList quantifiers = action->quantifiers;
    if (first == quantifiers.count) return lower_condition(lowering, action);
    const Expression *refuted =
        build_let_statement(&lowering->builder, "refuted", build_bool(&lowering->builder, false));
    open_quantifier(lowering, quantifiers.items[first], refuted);
    STEPS(lowering, "if !b { a = true; break; }", refuted, lower_universal(lowering, action, first + 1));
    szl_close_loop(lowering, false);
    return CODE(lowering, "!a", refuted);
}

// `done` is the flag of the nearest `some` round this place, or NULL. It is set once the body has run.
static void lower_search(Lowering *lowering, const Action *action, uint32_t first, const Expression *done) {
    Builder *builder = &lowering->builder;
    if (first == action->quantifiers.count || action->quantifiers.items[first]->quantifier == QUANTIFIER_ALL) {
        const Nest *nest = nest_open_if(builder, lower_universal(lowering, action, first));
        szl_lower_action(lowering, action->body.items[0]);
        if (done) STEPS(lowering, "a = true;", done);
        nest_close(builder, nest);
        return;
    }
    const SzlVariable *quantifier = action->quantifiers.items[first];
    const Expression *found = quantifier->quantifier == QUANTIFIER_SOME
                                  ? build_let_statement(builder, "found", build_bool(builder, false))
                                  : NULL;
    open_quantifier(lowering, quantifier, NULL);
    lower_search(lowering, action, first + 1, found ? found : done);
    if (found) STEPS(lowering, done ? "if a { b = true; break; }" : "if a { break; }", found, done);
    szl_close_loop(lowering, false);
}

void szl_lower_when(Lowering *lowering, const Action *action) { lower_search(lowering, action, 0, NULL); }
