#include "frontend/common/syntax.h"

const Syntax *syntax_finish(Cursor *cursor, const Token *first, Syntax node) {
    node.span = cursor_span_from(cursor, first);
    FOR_EACH(child, node.children)
        if (*child && (*child)->height >= node.height) node.height = (*child)->height + 1;
    if (node.height > SYNTAX_DEPTH_MAX) cursor_fail_depth(cursor, node.token->span, SYNTAX_DEPTH_MAX);
    return arena_copy(cursor->diagnostics->arena, &node, sizeof node);
}

static void add_child(Cursor *cursor, Syntax *node, const Syntax *child) {
    VECTOR_PUSH(cursor->diagnostics->arena, &node->children, child);
}

static const OperatorRule *find_rule(const Cursor *cursor, const OperatorRule *rules) {
    while (rules->spelling && !cursor_sees(cursor, rules->spelling)) rules++;
    return rules->spelling ? rules : NULL;
}

// list := [expression {"," expression}] closer
SyntaxList syntax_parse_list(Cursor *cursor, const Grammar *grammar, const char *closer) {
    SyntaxList items = {0};
    if (cursor_accept(cursor, closer)) return items;
    do {
        VECTOR_PUSH(cursor->diagnostics->arena, &items, syntax_parse(cursor, grammar));
    } while (cursor_accept(cursor, ","));
    cursor_expect(cursor, closer);
    return items;
}

// primary := special | number | string | name ["(" list] | "[" list | "(" expression ")"
static const Syntax *parse_primary(Cursor *cursor, const Grammar *grammar) {
    const Syntax *special = grammar->special ? grammar->special(cursor, grammar) : NULL;
    if (special) return special;
    if (cursor_accept(cursor, "(")) {
        const Syntax *inner = syntax_parse(cursor, grammar);
        cursor_expect(cursor, ")");
        return inner;
    }
    Syntax node = {.kind = SYNTAX_NAME, .token = cursor_peek(cursor, 0)};
    if (cursor_accept(cursor, "[")) {
        node.kind = SYNTAX_LIST;
        node.children = syntax_parse_list(cursor, grammar, "]");
    } else if (node.token->kind == TOKEN_NUMBER || node.token->kind == TOKEN_STRING) {
        node.kind = cursor_take(cursor)->kind == TOKEN_NUMBER ? SYNTAX_NUMBER : SYNTAX_STRING;
    } else {
        cursor_expect_kind(cursor, TOKEN_NAME, "an expression");
        if (cursor_accept(cursor, "(")) {
            node.kind = SYNTAX_CALL;
            node.children = syntax_parse_list(cursor, grammar, ")");
        }
    }
    return syntax_finish(cursor, node.token, node);
}

// subscript := expression "]" | [expression] ":" [expression] "]"
static void parse_subscript(Cursor *cursor, const Grammar *grammar, Syntax *node) {
    add_child(cursor, node, cursor_sees(cursor, ":") ? NULL : syntax_parse(cursor, grammar));
    node->kind = cursor_accept(cursor, ":") ? SYNTAX_SLICE : SYNTAX_INDEX;
    if (node->kind == SYNTAX_SLICE)
        add_child(cursor, node, cursor_sees(cursor, "]") ? NULL : syntax_parse(cursor, grammar));
    cursor_expect(cursor, "]");
}

// postfix := primary {"." name | "[" subscript}
static const Syntax *parse_postfix(Cursor *cursor, const Grammar *grammar) {
    const Token *first = cursor_peek(cursor, 0);
    const Syntax *operand = parse_primary(cursor, grammar);
    while (cursor_sees(cursor, ".") || cursor_sees(cursor, "[")) {
        Syntax node = {.kind = SYNTAX_FIELD, .token = cursor_take(cursor)};
        add_child(cursor, &node, operand);
        if (token_is(node.token, "."))
            node.token = cursor_expect_kind(cursor, TOKEN_NAME, "a name");
        else
            parse_subscript(cursor, grammar, &node);
        operand = syntax_finish(cursor, first, node);
    }
    return operand;
}

// operand := prefix expression | postfix
static const Syntax *parse_operand(Cursor *cursor, const Grammar *grammar) {
    const OperatorRule *rule = find_rule(cursor, grammar->prefixes);
    if (!rule) return parse_postfix(cursor, grammar);
    Syntax node = {.kind = SYNTAX_PREFIX, .token = cursor_take(cursor), .rule = rule};
    add_child(cursor, &node, syntax_parse_above(cursor, grammar, rule->precedence));
    return syntax_finish(cursor, node.token, node);
}

// NULL if there is none.
static const Syntax *parse_suffix(Cursor *cursor, const Grammar *grammar, uint32_t precedence, const Token *first,
                                  const Syntax *left) {
    if (!grammar->suffix) return NULL;
    Syntax node = {.kind = SYNTAX_SPECIAL, .token = cursor_peek(cursor, 0)};
    add_child(cursor, &node, left);
    return grammar->suffix(cursor, precedence, &node) ? syntax_finish(cursor, first, node) : NULL;
}

// expression := operand {suffix | infix expression}
const Syntax *syntax_parse_above(Cursor *cursor, const Grammar *grammar, uint32_t precedence) {
    cursor_descend(cursor);
    const Token *first = cursor_peek(cursor, 0);
    const Syntax *left = parse_operand(cursor, grammar);
    for (;;) {
        for (const Syntax *longer; (longer = parse_suffix(cursor, grammar, precedence, first, left));) left = longer;
        const OperatorRule *rule = find_rule(cursor, grammar->infixes);
        if (!rule || rule->precedence <= precedence || (grammar->ends && grammar->ends(cursor))) break;
        Syntax node = {.kind = SYNTAX_INFIX, .token = cursor_take(cursor), .rule = rule};
        add_child(cursor, &node, left);
        add_child(cursor, &node, syntax_parse_above(cursor, grammar, rule->precedence));
        left = syntax_finish(cursor, first, node);
    }
    cursor_ascend(cursor);
    return left;
}

const Syntax *syntax_parse(Cursor *cursor, const Grammar *grammar) { return syntax_parse_above(cursor, grammar, 0); }
