// Calls: the forms with words between their arguments, an aggregate's clauses, and OVER.
#include "frontend/sql/parser.h"

#include <string.h>

static void add_argument(SqlParser *parser, Node *call) {
    VECTOR_PUSH(parser->arena, &call->children, sql_parse_expression(parser));
}

static const Node *parse_word(SqlParser *parser) {
    const Token *word = sql_next(parser);
    if (word->kind == TOKEN_STRING) return sql_parse_primary(parser);
    return sql_string(parser, word, sql_parse_name(parser, "a part of a time, such as HOUR").text);
}

// "EXTRACT" "(" part "FROM" expression ")"
static void parse_extract(SqlParser *parser, Node *call) {
    call->text = "date_part";
    call->children = NODES(parser, parse_word(parser));
    if (!sql_accept(parser, ",")) sql_expect(parser, "FROM");
    add_argument(parser, call);
}

// ("TIMESTAMPADD" | "TIMESTAMPDIFF") "(" unit "," expression "," expression ")"
static void parse_unit_first(SqlParser *parser, Node *call) {
    call->children = NODES(parser, parse_word(parser));
    while (sql_accept(parser, ",")) add_argument(parser, call);
}

// "FLOOR" "(" expression ["TO" unit] ")"
static void parse_floor(SqlParser *parser, Node *call) {
    call->children = sql_parse_expressions(parser);
    if (call->children.count > 1 || !sql_accept(parser, "TO")) return;
    call->text = "date_trunc";
    call->children = NODES(parser, parse_word(parser), call->children.items[0]);
}

// "SUBSTRING" "(" text ["FROM" start] ["FOR" length] ")"; "OVERLAY" "(" text "PLACING" text "FROM" start ["FOR" length]
// ")"
static void parse_from_for(SqlParser *parser, Node *call) {
    call->children = sql_parse_expressions(parser);
    if (sql_accept(parser, "PLACING")) add_argument(parser, call);
    if (sql_accept(parser, "FROM"))
        add_argument(parser, call);
    else if (sql_sees(parser, "FOR"))
        VECTOR_PUSH(parser->arena, &call->children,
                    sql_finish(parser, sql_next(parser), (Node){.kind = NODE_NUMBER, .text = "1"}));
    if (sql_accept(parser, "FOR")) add_argument(parser, call);
}

// "POSITION" "(" part "IN" text ")"
static void parse_position(SqlParser *parser, Node *call) {
    const Node *part = sql_parse_operand(parser);
    sql_expect(parser, "IN");
    call->text = "strpos";
    call->children = NODES(parser, sql_parse_expression(parser), part);
}

// "TRIM" "(" ["LEADING" | "TRAILING" | "BOTH"] [[characters] "FROM"] text ")"
static void parse_trim(SqlParser *parser, Node *call) {
    if (sql_accept(parser, "LEADING"))
        call->text = "ltrim";
    else if (sql_accept(parser, "TRAILING"))
        call->text = "rtrim";
    else
        sql_accept(parser, "BOTH");
    sql_accept(parser, "FROM");
    call->children = sql_parse_expressions(parser);
    if (call->children.count == 1 && sql_accept(parser, "FROM"))
        call->children = NODES(parser, sql_parse_expression(parser), call->children.items[0]);
}

// "STRUCT_PACK" "(" name ":=" expression {"," ...} ")"
static void parse_struct_pack(SqlParser *parser, Node *call) {
    call->text = "{}";
    do {
        const Token *name = sql_next(parser);
        VECTOR_PUSH(parser->arena, &call->children, sql_string(parser, name, sql_parse_name(parser, "a field").text));
        sql_expect(parser, ":=");
        add_argument(parser, call);
    } while (sql_accept(parser, ","));
}

static void parse_null_treatment(SqlParser *parser) {
    sql_refuse_any(parser, "IGNORE NULLS");
    sql_accept(parser, "RESPECT NULLS");
}

// arguments := ["DISTINCT" | "ALL"] ("*" | [expressions]) ["ORDER" "BY" orderings]
static void parse_arguments(SqlParser *parser, Node *call) {
    if (sql_sees_query(parser, 0))
        sql_refuse(parser, "a bare query as an argument", "put a subquery of one value in brackets of its own");
    call->distinct = !sql_accept(parser, "ALL") && sql_accept(parser, "DISTINCT");
    if (!call->distinct && (sql_sees(parser, ")") || (!strcmp(call->text, "count") && sql_accept(parser, "*")))) return;
    call->children = sql_parse_expressions(parser);
    if (sql_sees_any(parser, 0, ":=|=>")) sql_refuse(parser, "a named argument", NULL);
    if (sql_accept(parser, "ORDER BY")) call->order = sql_parse_orderings(parser);
    parse_null_treatment(parser);
}

static void parse_within_group(SqlParser *parser, Node *call) {
    if (call->order.count) cursor_fail(&parser->cursor, sql_next(parser)->span, "this call has two orders");
    sql_expect(parser, "( ORDER BY");
    call->order = sql_parse_orderings(parser);
    sql_expect(parser, ")");
    // These name their value themselves, and take only their order from the clause.
    if (!strcmp(call->text, "listagg") || !strcmp(call->text, "string_agg") || !strcmp(call->text, "array_agg")) return;
    NodeList children = NODES(parser, call->order.items[0].value);
    FOR_EACH(child, call->children) VECTOR_PUSH(parser->arena, &children, *child);
    call->children = children;
}

// clauses := ["WITHIN" "GROUP" "(" "ORDER" "BY" orderings ")"] ["FILTER" "(" "WHERE" expression ")"] ["OVER" window]
static void parse_clauses(SqlParser *parser, Node *call) {
    if (sql_accept(parser, "WITHIN GROUP")) parse_within_group(parser, call);
    if (sql_accept(parser, "FILTER (")) {
        sql_accept(parser, "WHERE");
        call->filter = sql_parse_expression(parser);
        sql_expect(parser, ")");
    }
    parse_null_treatment(parser);
    if (sql_accept(parser, "OVER")) call->over = sql_parse_over(parser);
}

const Node *sql_parse_call(SqlParser *parser) {
    static const struct {
        const char *names;
        void (*parse)(SqlParser *parser, Node *call);
    } forms[] = {
        {"EXTRACT", parse_extract},
        {"TIMESTAMPADD|TIMESTAMPDIFF", parse_unit_first},
        {"FLOOR", parse_floor},
        {"SUBSTRING|OVERLAY", parse_from_for},
        {"POSITION", parse_position},
        {"TRIM", parse_trim},
        {"STRUCT_PACK", parse_struct_pack},
    };
    sql_refuse_any(parser, "ROLLUP|CUBE|GROUPING|GROUPING_ID|COLUMNS");
    const Token *first = sql_next(parser);
    if (first->kind == TOKEN_QUOTED) cursor_fail(&parser->cursor, first->span, "a function's name takes no quotes");
    void (*parse)(SqlParser *, Node *) = parse_arguments;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (sql_sees_any(parser, 0, forms[i].names)) parse = forms[i].parse;
    Node call = {.kind = NODE_CALL, .text = sql_lower_case(parser->arena, cursor_take(&parser->cursor)->text)};
    uint32_t tallest = parser->tallest;
    parser->tallest = 0;
    sql_expect(parser, "(");
    parse(parser, &call);
    sql_expect(parser, ")");
    parse_clauses(parser, &call);
    call.height = parser->tallest;
    sql_note_height(parser, tallest);
    return sql_finish(parser, first, call);
}

// bound := "UNBOUNDED" ("PRECEDING" | "FOLLOWING") | "CURRENT" "ROW" | expression [unit] ("PRECEDING" | "FOLLOWING")
static Bound parse_bound(SqlParser *parser) {
    if (sql_accept(parser, "UNBOUNDED PRECEDING")) return (Bound){.kind = BOUND_UNBOUNDED_PRECEDING};
    if (sql_accept(parser, "UNBOUNDED FOLLOWING")) return (Bound){.kind = BOUND_UNBOUNDED_FOLLOWING};
    if (sql_accept(parser, "CURRENT ROW")) return (Bound){.kind = BOUND_CURRENT_ROW};
    const Token *first = sql_next(parser);
    const Node *offset = sql_parse_operand(parser);
    const char *unit = sql_accept_unit(parser);
    if (unit)
        offset =
            sql_finish(parser, first, (Node){.kind = NODE_INTERVAL, .text = unit, .children = NODES(parser, offset)});
    if (sql_accept(parser, "FOLLOWING")) return (Bound){BOUND_FOLLOWING, offset};
    sql_expect(parser, "PRECEDING");
    return (Bound){BOUND_PRECEDING, offset};
}

// frame := ("ROWS" | "RANGE") (bound | "BETWEEN" bound "AND" bound)
static bool parse_frame(SqlParser *parser, Over *over) {
    const Token *first = sql_next(parser);
    if (sql_sees(parser, "GROUPS")) sql_refuse(parser, "a GROUPS frame", "use ROWS or RANGE");
    over->rows = sql_accept(parser, "ROWS");
    if (!over->rows && !sql_accept(parser, "RANGE")) return false;
    bool between = sql_accept(parser, "BETWEEN");
    over->start = parse_bound(parser);
    if (between) {
        sql_expect(parser, "AND");
        over->end = parse_bound(parser);
    }
    if (over->start.kind > over->end.kind || over->start.kind == BOUND_UNBOUNDED_FOLLOWING ||
        over->end.kind == BOUND_UNBOUNDED_PRECEDING)
        cursor_fail(&parser->cursor, sql_since(parser, first), "this frame ends before it starts");
    sql_accept(parser, "EXCLUDE NO OTHERS");
    if (sql_sees(parser, "EXCLUDE")) sql_refuse(parser, "EXCLUDE in a frame", NULL);
    return true;
}

// window := name | "(" [name] ["PARTITION" "BY" expressions] ["ORDER" "BY" orderings] [frame] ")"
static WindowText parse_window(SqlParser *parser) {
    const Token *first = sql_next(parser);
    Over *over = ARENA_NEW(parser->arena, Over);
    WindowText window = {.over = over};
    over->end.kind = BOUND_CURRENT_ROW;
    bool bracketed = sql_accept(parser, "(");
    if (!bracketed || (sql_sees_name(parser, 0) && !sql_sees_any(parser, 0, "PARTITION|ORDER|ROWS|RANGE|GROUPS")))
        window.base = sql_parse_name(parser, "a window");
    if (bracketed) {
        if (sql_accept(parser, "PARTITION BY")) over->partition = sql_parse_expressions(parser);
        if (sql_accept(parser, "ORDER BY")) over->order = sql_parse_orderings(parser);
        window.framed = parse_frame(parser, over);
        sql_expect(parser, ")");
    }
    over->span = sql_since(parser, first);
    return window;
}

static const WindowText *find_window(const SqlParser *parser, Name name) {
    FOR_EACH(window, parser->windows.named) {
        if (text_equal_folded(text_of(window->name.text), text_of(name.text))) return window;
    }
    return NULL;
}

static void extend_base(SqlParser *parser, WindowText *window) {
    const WindowText *base = find_window(parser, window->base);
    Over *over = window->over;
    if (!base) {
        const char *message = arena_format(parser->arena, "there is no window \"%s\"", window->base.text);
        cursor_fail(&parser->cursor, window->base.span, message);
        return;
    }
    if (over->partition.count || (over->order.count && base->over->order.count) || (window->framed && base->framed))
        cursor_fail(&parser->cursor, over->span, "a window can add an order or a frame to another, but change nothing");
    Over whole = *base->over;
    whole.span = over->span;
    if (over->order.count) whole.order = over->order;
    if (window->framed) whole.rows = over->rows, whole.start = over->start, whole.end = over->end;
    *over = whole;
    window->framed |= base->framed;
}

const Over *sql_parse_over(SqlParser *parser) {
    WindowText window = parse_window(parser);
    if (window.base.text) VECTOR_PUSH(parser->arena, &parser->windows.waiting, window);
    return window.over;
}

// "WINDOW" name "AS" window {"," name "AS" window}
void sql_parse_window_clause(SqlParser *parser) {
    uint32_t waiting = parser->windows.waiting.count;
    do {
        Name name = sql_parse_name(parser, "a window's name");
        if (find_window(parser, name)) cursor_fail(&parser->cursor, name.span, "another window has this name");
        sql_expect(parser, "AS");
        WindowText window = parse_window(parser);
        window.name = name;
        if (window.base.text) extend_base(parser, &window);
        VECTOR_PUSH(parser->arena, &parser->windows.named, window);
    } while (sql_accept(parser, ","));
    // It could otherwise contain itself.
    if (parser->windows.waiting.count > waiting)
        cursor_fail(&parser->cursor, parser->windows.waiting.items[waiting].base.span, "OVER cannot stand in a window");
}

void sql_resolve_windows(SqlParser *parser) {
    FOR_EACH(window, parser->windows.waiting) extend_base(parser, window);
    parser->windows.waiting.count = 0;
}
