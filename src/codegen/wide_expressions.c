#include "codegen/wide.h"

#include "il/build.h"

#include <string.h>

static const Expression *operand(const Expression *expression, uint32_t index) {
    return expression->operands.items[index];
}

static bool varies(const Wide *wide, const Expression *expression) {
    return expression_varies(&wide->variance, expression);
}

const char *print_vector(Wide *wide, const Expression *expression) {
    Operand value = print_wide(wide, expression);
    if (value.vectors && !value.by_strand) return value.text;
    Operand vector = wide_temporary(wide, expression->type, "{0}");
    print_wide_copy(wide, expression->type, vector, value, NULL);
    return vector.text;
}

const char *print_narrower_mask(Wide *wide, const char *condition) {
    return wide_temporary(wide, &type_bool, wide->mask ? C(wide->module, "%s & %s", wide->mask, condition) : condition)
        .text;
}

// A position below `limit`. Strands that take no part are given the first.
static Operand print_position(Wide *wide, const Expression *index, const char *limit) {
    Module *module = wide->module;
    if (!varies(wide, index)) {
        const char *position = print_temporary(wide->body, &type_u64, print_value(wide->body, index));
        print(wide->body->out, "if (UNLIKELY(%s >= %s)) goto failed;", position, limit);
        return (Operand){.text = position};
    }
    bool widened = index->kind == EXPRESSION_CONVERT && type_is_integer(operand(index, 0)->type) &&
                   operand(index, 0)->type->size == 4;
    const Expression *narrow =
        widened ? operand(index, 0)
                : build_convert(&(Builder){.program = &(Program){.arena = module->arena}}, index, &type_i32);
    const char *positions = print_vector(wide, narrow);
    positions = wide_temporary(wide, &type_u32,
                               C(module, "(Wide_uint32_t)%s%s%s", positions, wide->mask ? " & (Wide_uint32_t)" : "",
                                 wide->mask ? wide->mask : ""))
                    .text;
    print_jammed(wide, "if (UNLIKELY(%s > INT32_MAX || wide_any(%s >= (uint32_t)(%s)))) goto failed;", limit, positions,
                 limit);
    return (Operand){.text = C(module, "%s[strand]", positions), .by_strand = true};
}

static Operand print_item(Wide *wide, const Expression *expression) {
    Module *module = wide->module;
    uint32_t port = expression->index;
    const Port *input = &wide->instance->node->definition->inputs.items[port];
    const char *limit = C(module, "%uU - popped%u", input->peek, port);
    Operand offset = {.text = "0"};
    if (expression->kind == EXPRESSION_PEEK) offset = print_position(wide, operand(expression, 0), limit);
    const char *head = print_temporary(wide->body, &type_u64, C(module, "popped%u", port));
    if (expression->kind == EXPRESSION_POP)
        print(wide->body->out, "if (UNLIKELY(popped%u++ >= %uU)) goto failed;", port, input->peek);
    offset.text = C(module, "%s + %s", head, offset.text);
    return wide_item(wide, expression->type, C(module, "in%u", port), input->pop, offset);
}

static Operand print_element(Wide *wide, const Expression *expression) {
    Operand array = print_wide(wide, operand(expression, 0));
    Operand position =
        print_position(wide, operand(expression, 1), C(wide->module, "%uU", operand(expression, 0)->type->count));
    return (Operand){C(wide->module, "%s.items[%s]", array.text, position.text), array.vectors,
                     array.by_strand || position.by_strand};
}

static Operand print_composition(Wide *wide, const Expression *expression) {
    const Type *type = expression->type;
    Operand whole = wide_temporary(wide, type, NULL);
    for (uint32_t i = 0; i < expression->operands.count; i++) {
        const char *part = type->kind == TYPE_RECORD ? c_field(wide->module, type, i) : C(wide->module, "items[%u]", i);
        Operand target = {.text = C(wide->module, "%s.%s", whole.text, part), .vectors = true};
        print_wide_copy(wide, operand(expression, i)->type, target, print_wide(wide, operand(expression, i)), NULL);
    }
    return whole;
}

static Operand print_let(Wide *wide, const Expression *expression) {
    const Local *local = expression->local;
    Operand value = print_wide(wide, operand(expression, 0));
    if (wide->variance.locals[local->index]) {
        print_wide_copy(wide, local->type, wide_local(wide, local), value, NULL);
    } else {
        print_binding(wide->body, local, value.text);
    }
    return print_wide(wide, operand(expression, 1));
}

// Sets the result to the arm's value where the condition holds, or else where it does not.
static void print_arm(Wide *wide, Operand result, Operand condition, bool holds, const Expression *arm) {
    const char *outer = wide->mask, *mask = NULL;
    if (condition.vectors) {
        mask = wide->mask = print_narrower_mask(wide, C(wide->module, "%s%s", holds ? "" : "~", condition.text));
        print_jammed(wide, "if (%s) {", arm->operands.count ? C(wide->module, "wide_any(%s)", mask) : "true");
    } else {
        print(wide->body->out, "if (%s%s) {", holds ? "" : "!", condition.text);
    }
    print_wide_copy(wide, arm->type, result, print_wide(wide, arm), mask);
    print(wide->body->out, "}");
    wide->mask = outer;
}

static Operand print_choice(Wide *wide, const Expression *expression) {
    const Expression *test = operand(expression, 0);
    Operand condition = {.vectors = varies(wide, test)};
    condition.text = condition.vectors ? print_vector(wide, test)
                                       : print_temporary(wide->body, &type_bool, print_value(wide->body, test));
    Operand result = wide_temporary(wide, expression->type, "{0}");
    if (expression->kind == EXPRESSION_SELECT) {
        print_arm(wide, result, condition, false, operand(expression, 2));
    } else {
        print_wide_copy(wide, &type_bool, result, condition, NULL);
    }
    print_arm(wide, result, condition, expression->kind != EXPRESSION_OR, operand(expression, 1));
    return result;
}

// What has no vector form is printed as usual, inside a loop over the strands. Operands that do have one are computed
// beforehand, and stand in it as further variables.
typedef struct Given {
    const Type *type;
    Operand value;
} Given;

typedef VECTOR(Given) GivenList;

static bool goes_by_strand(const Wide *wide, const Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_LOCAL:
    case EXPRESSION_FIELD:
    case EXPRESSION_PEEK:
    case EXPRESSION_POP:
    case EXPRESSION_COMPOSE:
    case EXPRESSION_LET:
    case EXPRESSION_SELECT:
    case EXPRESSION_AND:
    case EXPRESSION_OR: return false;
    case EXPRESSION_INDEX: return operand(expression, 0)->type->kind != TYPE_ARRAY;
    default: return !has_vector_operation(wide, expression);
    }
}

// Vectors of 8-byte numbers are slow, so a conversion to one is left to the loop that wants it.
static const Expression *with_givens(Wide *wide, const Expression *expression, bool outermost, GivenList *givens) {
    if (!varies(wide, expression)) return expression;
    Arena *arena = wide->module->arena;
    Expression *copy = arena_copy(arena, expression, sizeof *copy);
    copy->operands = (ExpressionList){0};
    if (outermost || goes_by_strand(wide, expression) ||
        (expression->kind == EXPRESSION_CONVERT && expression->type->size == 8)) {
        FOR_EACH(each, expression->operands) {
            const Expression *rebuilt = with_givens(wide, *each, false, givens);
            VECTOR_PUSH(arena, &copy->operands, rebuilt);
        }
        return copy;
    }
    Given given = {expression->type, print_wide(wide, expression)};
    copy->kind = EXPRESSION_VARIABLE;
    copy->index = wide->instance->node->definition->variables.count + givens->count;
    VECTOR_PUSH(arena, givens, given);
    return copy;
}

static Operand print_by_strand(Wide *wide, const Expression *expression) {
    GivenList givens = {0};
    const Expression *rebuilt = with_givens(wide, expression, true, &givens);
    uint32_t own = wide->instance->node->definition->variables.count;
    const char **variables = ARENA_ARRAY(wide->module->arena, const char *, own + givens.count);
    wide->instance->variables = memcpy(variables, wide->instance->variables, own * sizeof *variables);
    bool has_result = expression->type->kind != TYPE_VOID;
    Operand result = has_result ? wide_temporary(wide, expression->type, "{0}") : (Operand){.text = "0"};
    for (uint32_t firing = 0; firing < wide->jam; firing++) {
        print(wide->body->out, "EACH_STRAND {");
        if (wide->mask) print_jammed(wide, "if (!%s[strand]) continue;", wide->mask);
        for (uint32_t i = 0; i < givens.count; i++) {
            variables[own + i] = print_temporary(wide->body, givens.items[i].type, "{0}");
            print_strand_copy(wide, givens.items[i].type, (Operand){.text = variables[own + i]}, givens.items[i].value,
                              firing);
        }
        Operand value = {.text = print_value(wide->body, rebuilt)};
        if (has_result) print_strand_copy(wide, expression->type, result, value, firing);
        print(wide->body->out, "}");
    }
    return result;
}

Operand print_wide(Wide *wide, const Expression *expression) {
    if (!varies(wide, expression)) return (Operand){.text = print_value(wide->body, expression)};
    if (goes_by_strand(wide, expression)) return print_by_strand(wide, expression);
    switch (expression->kind) {
    case EXPRESSION_LOCAL: return wide_local(wide, expression->local);
    case EXPRESSION_FIELD: {
        Operand record = print_wide(wide, operand(expression, 0));
        record.text = C(wide->module, "%s.%s", record.text,
                        c_field(wide->module, operand(expression, 0)->type, expression->index));
        return record;
    }
    case EXPRESSION_INDEX: return print_element(wide, expression);
    case EXPRESSION_PEEK:
    case EXPRESSION_POP: return print_item(wide, expression);
    case EXPRESSION_COMPOSE: return print_composition(wide, expression);
    case EXPRESSION_LET: return print_let(wide, expression);
    case EXPRESSION_SELECT:
    case EXPRESSION_AND:
    case EXPRESSION_OR: return print_choice(wide, expression);
    default: return print_vector_operation(wide, expression);
    }
}
