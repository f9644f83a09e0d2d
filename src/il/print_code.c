// Prints expressions, with the fewest parentheses, and statements.
#include "il/printer.h"

#include "il/spelling.h"
#include "runtime/number_text.h"

#include <math.h>

static void put_digits(Printer *printer, Int128 number, uint32_t scale) {
    char digits[DECIMAL_DIGITS_MAX + 2];
    uint32_t count = 0;
    if (number < 0) put(printer, "-");
    for (Int128 rest = number < 0 ? -number : number; rest || count <= scale; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    while (count) {
        if (count == scale) put(printer, ".");
        buffer_append_byte(printer->out, digits[--count]);
    }
}

static void put_integer(Printer *printer, const Type *type, Int128 value) {
    if (type == &type_bool) {
        put(printer, value ? "true" : "false");
        return;
    }
    put_digits(printer, value, type->scale);
    if (!type_is_integer(type)) put(printer, "_");
    if (type != &type_i64) put_type(printer, type);
}

void put_float(Printer *printer, const Type *type, double value) {
    if (!isfinite(value)) {
        buffer_format(printer->out, "%s%s%s", signbit(value) ? "-" : "", isnan(value) ? "nan" : "inf",
                      type == &type_f32 ? "_f32" : "");
        return;
    }
    char *start = buffer_reserve(printer->out, NUMBER_TEXT_MAX);
    char *end = type == &type_f32 ? write_f32(start, (float)value) : write_f64_fully(start, value);
    printer->out->length += (size_t)(end - start);
    if (type == &type_f32) put_type(printer, type);
}

void put_function_name(Printer *printer, const Function *function) {
    const char *name = name_of(&printer->functions, function);
    if (!name) name = function->name;
    spell_name(name, is_keyword(name) || is_intrinsic(name), printer->out);
}

static Precedence precedence_of(const Expression *node) {
    if (node->kind >= OPERATION_FIRST) return operation_of(node->kind)->precedence;
    if (node->kind == EXPRESSION_LET) return PRECEDENCE_SELECT;
    return node->kind == EXPRESSION_CONVERT || node->kind == EXPRESSION_WRAP ? PRECEDENCE_CONVERT : PRECEDENCE_POSTFIX;
}

static void put_node(Printer *printer, const void *item);

static void put_parenthesised(Printer *printer, const Expression *node) {
    put(printer, "(");
    put_expression(printer, node);
    put(printer, ")");
}

static void put_operand(Printer *printer, const Expression *node, Precedence least) {
    (precedence_of(node) < least ? put_parenthesised : put_expression)(printer, node);
}

static void put_arguments(Printer *printer, ExpressionList operands, uint32_t first) {
    put_open(printer, "(");
    for (uint32_t i = first; i < operands.count; i++) {
        put_item(printer, i - first);
        put_expression(printer, operands.items[i]);
    }
    put_close(printer, ")");
}

// Numbers fill their lines, where other items take one each.
static void put_sequence_item(Printer *printer, const Expression *item, uint32_t index) {
    size_t start = printer->out->length;
    if (index && !printer->flat && (item->kind == EXPRESSION_INTEGER || item->kind == EXPRESSION_FLOAT)) {
        put(printer, ", ");
        put_node(printer, item);
        if (!past_margin(printer)) return;
        printer->out->length = start;
    }
    put_item(printer, index);
    put_expression(printer, item);
}

static void put_compose(Printer *printer, const Expression *node) {
    const Type *type = node->type;
    bool sequence = type->kind == TYPE_LIST || type->kind == TYPE_ARRAY;
    if (type->name) put_type(printer, type);
    put(printer, type->kind == TYPE_ARRAY ? "array" : type->kind == TYPE_MAP ? "map" : "");
    put_open(printer, sequence ? "[" : "{");
    for (uint32_t i = 0; i < node->operands.count; i++) {
        if (sequence) {
            put_sequence_item(printer, node->operands.items[i], i);
            continue;
        }
        put_item(printer, i);
        if (type->kind == TYPE_MAP)
            put_expression(printer, node->operands.items[i++]);
        else
            spell_name(type->fields[i].name, false, printer->out);
        put(printer, ": ");
        put_expression(printer, node->operands.items[i]);
    }
    put_close(printer, sequence ? "]" : "}");
}

// The value is printed with the local's name taken, so that it cannot hide that of a local in the value.
static void put_binding(Printer *printer, const char *word, const Local *local, const char *link,
                        const Expression *value) {
    show_local(printer, local, local->name);
    put(printer, word);
    put_local(printer, local);
    put(printer, link);
    put_expression(printer, value);
}

static void put_let(Printer *printer, const Expression *node) {
    uint32_t outer = printer->shown.count;
    printer->indent++;
    for (; node->kind == EXPRESSION_LET; node = node->operands.items[1]) {
        put_binding(printer, "let ", node->local, " = ", node->operands.items[0]);
        put(printer, " in");
        put_break(printer);
    }
    put_expression(printer, node);
    printer->indent--;
    hide_locals(printer, outer);
}

static void put_select(Printer *printer, const Expression *node) {
    put_operand(printer, node->operands.items[0], PRECEDENCE_OR);
    printer->indent++;
    for (uint32_t i = 1; i <= 2; i++) {
        put_break(printer);
        put(printer, i == 1 ? "? " : ": ");
        put_expression(printer, node->operands.items[i]);
    }
    printer->indent--;
}

// A chain of operators of one precedence is broken at all of them or at none.
static void put_infix(Printer *printer, const Expression *node) {
    const Operation *operation = operation_of(node->kind);
    const Expression *left = node->operands.items[0];
    if (precedence_of(left) == operation->precedence)
        put_infix(printer, left);
    else
        put_operand(printer, left, operation->precedence);
    printer->indent++;
    put_break(printer);
    buffer_format(printer->out, "%s ", operation->spelling);
    put_operand(printer, node->operands.items[1], operation->precedence + 1);
    printer->indent--;
}

static void put_operation(Printer *printer, const Expression *node) {
    const Operation *operation = operation_of(node->kind);
    if (operation->form == FORM_INFIX) {
        put_infix(printer, node);
        return;
    }
    put(printer, operation->spelling);
    if (operation->form == FORM_FUNCTION) put_arguments(printer, node->operands, 0);
    if (operation->form != FORM_PREFIX) return;
    // -1 is a literal, and -(1) a negation.
    const Expression *operand = node->operands.items[0];
    if (node->kind == EXPRESSION_NEGATE && (operand->kind == EXPRESSION_INTEGER || operand->kind == EXPRESSION_FLOAT))
        put_parenthesised(printer, operand);
    else
        put_operand(printer, operand, PRECEDENCE_PREFIX);
}

// Ends a call whose first argument, a name, has been printed.
static void put_other_arguments(Printer *printer, ExpressionList operands) {
    FOR_EACH(operand, operands) {
        put(printer, ", ");
        put_expression(printer, *operand);
    }
    put(printer, ")");
}

static void put_postfix(Printer *printer, const Expression *node) {
    const Expression *first = node->operands.items[0];
    put_operand(printer, first, PRECEDENCE_POSTFIX);
    if (node->kind == EXPRESSION_APPLY) {
        put_arguments(printer, node->operands, 1);
    } else if (node->kind == EXPRESSION_FIELD) {
        put(printer, ".");
        spell_name(first->type->fields[node->index].name, false, printer->out);
    } else {
        put(printer, "[");
        put_expression(printer, node->operands.items[1]);
        put(printer, "]");
    }
}

static void put_zero(Printer *printer, const Type *type) {
    put(printer, "zero(");
    put_type(printer, type);
    put(printer, ")");
}

static void put_node(Printer *printer, const void *item) {
    const Expression *node = item;
    switch (node->kind) {
    case EXPRESSION_INTEGER: put_integer(printer, node->type, node->integer); break;
    case EXPRESSION_FLOAT: put_float(printer, node->type, node->real); break;
    case EXPRESSION_TEXT:
        if (node->type == &type_bytes) put(printer, "b");
        spell_quoted(node->text, '"', printer->out);
        break;
    case EXPRESSION_ZERO: put_zero(printer, node->type); break;
    case EXPRESSION_LOCAL: put_local(printer, node->local); break;
    case EXPRESSION_VARIABLE:
        put(printer, "$");
        spell_name(name_of(&printer->formals, &printer->definition->variables.items[node->index]), false, printer->out);
        break;
    case EXPRESSION_COMPOSE:
        if (node->operands.count || node->type->kind == TYPE_RECORD)
            put_compose(printer, node);
        else
            put_zero(printer, node->type);
        break;
    case EXPRESSION_FIELD:
    case EXPRESSION_INDEX:
    case EXPRESSION_APPLY: put_postfix(printer, node); break;
    case EXPRESSION_LET: put_let(printer, node); break;
    case EXPRESSION_SELECT: put_select(printer, node); break;
    case EXPRESSION_CALL:
        put_function_name(printer, node->function);
        put_arguments(printer, node->operands, 0);
        break;
    case EXPRESSION_BUILTIN:
        put(printer, builtin_name(node->builtin));
        put_arguments(printer, node->operands, 0);
        break;
    case EXPRESSION_BIND:
        put(printer, "bind(");
        put_function_name(printer, node->function);
        put_other_arguments(printer, node->operands);
        break;
    case EXPRESSION_PEEK:
    case EXPRESSION_POP:
        put(printer, node->kind == EXPRESSION_PEEK ? "peek(" : "pop(");
        spell_name(name_of(&printer->inputs, &printer->definition->inputs.items[node->index]), false, printer->out);
        put_other_arguments(printer, node->operands);
        break;
    case EXPRESSION_CONVERT:
    case EXPRESSION_WRAP:
        put_operand(printer, node->operands.items[0], PRECEDENCE_CONVERT);
        put(printer, node->kind == EXPRESSION_WRAP ? " as% " : " as ");
        put_type(printer, node->type);
        break;
    default: put_operation(printer, node); break;
    }
}

void put_expression(Printer *printer, const Expression *expression) { put_fitted(printer, put_node, expression); }

static void put_statement(Printer *printer, const Statement *statement);

static void put_compound(Printer *printer, const Statement *statement) {
    uint32_t outer = printer->shown.count;
    if (statement->kind == STATEMENT_FOR) {
        put_binding(printer, "for ", statement->local, " in ", statement->value);
    } else {
        put(printer, statement_word(statement->kind));
        if (statement->value) put(printer, " ");
        if (statement->value) put_expression(printer, statement->value);
    }
    put_block(printer, statement->body);
    hide_locals(printer, outer);
    StatementList otherwise = statement->otherwise;
    if (otherwise.count == 0) return;
    put(printer, " else");
    if (statement->kind == STATEMENT_IF && otherwise.count == 1 && otherwise.items[0]->kind == STATEMENT_IF) {
        put(printer, " ");
        put_statement(printer, otherwise.items[0]);
    } else {
        put_block(printer, otherwise);
    }
}

static void put_statement(Printer *printer, const Statement *statement) {
    const Expression *value = statement->value;
    const char *word = statement_word(statement->kind);
    switch (statement->kind) {
    case STATEMENT_IF:
    case STATEMENT_WHILE:
    case STATEMENT_FOR:
    case STATEMENT_TRY: put_compound(printer, statement); return;
    case STATEMENT_DECLARE: put_binding(printer, "let ", statement->local, " = ", value); break;
    case STATEMENT_ASSIGN:
        put_expression(printer, statement->place);
        put(printer, " = ");
        put_expression(printer, value);
        break;
    case STATEMENT_APPEND:
    case STATEMENT_DROP:
    case STATEMENT_TRUNCATE:
    case STATEMENT_REMOVE:
        buffer_format(printer->out, "%s(", word);
        put_expression(printer, statement->place);
        put_other_arguments(printer, (ExpressionList){&value, 1, 1});
        break;
    case STATEMENT_EVALUATE:
        (value->kind == EXPRESSION_LET ? put_parenthesised : put_expression)(printer, value);
        break;
    case STATEMENT_EMIT:
    case STATEMENT_INSERT:
    case STATEMENT_RETRACT:
    case STATEMENT_ADVANCE:
    case STATEMENT_PUNCTUATE:
        buffer_format(printer->out, "%s ", word);
        spell_name(name_of(&printer->outputs, &printer->definition->outputs.items[statement->port]), false,
                   printer->out);
        if (value) put(printer, " <- ");
        if (value) put_expression(printer, value);
        break;
    default:
        buffer_format(printer->out, value ? "%s " : "%s", word);
        if (value) put_expression(printer, value);
        break;
    }
    put(printer, ";");
}

void put_block(Printer *printer, StatementList block) {
    uint32_t outer = printer->shown.count;
    put_open(printer, " {");
    FOR_EACH(statement, block) {
        put_line(printer);
        put_statement(printer, *statement);
    }
    put_close(printer, "}");
    hide_locals(printer, outer);
}
