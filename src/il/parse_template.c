// Reads the operator templates: windows, joins, splits and merges.
#include "il/parser.h"

// "span" "(" expression "," expression ")" | "hop" "(" expression "," n "," n ")" | "session" "(" expression "," n ")"
static Policy parse_event_policy(Parser *parser, PolicyKind kind) {
    parser_expect(parser, "(");
    Policy policy = {.kind = kind, .measure = parse_expression(parser)};
    parser_expect(parser, ",");
    if (kind == POLICY_HOP) {
        policy.step = parser_take_count(parser, 1, INT64_MAX, "the step");
        parser_expect(parser, ",");
    }
    if (kind == POLICY_SPAN) {
        policy.end = parse_expression(parser);
    } else {
        policy.amount = parser_take_count(parser, 1, INT64_MAX, kind == POLICY_HOP ? "the size" : "the gap");
    }
    parser_expect(parser, ")");
    return policy;
}

// policy := "count" "(" n ")" | "delta" "(" expression "," expression ")" | "time" "(" n ")" | "punctuation"
//         | "all" | "changes" | "probe" "(" expression ")" | "until" "(" expression ")" | event_policy
static Policy parse_policy(Parser *parser) {
    const char *names[POLICY_SESSION];
    for (PolicyKind kind = POLICY_COUNT; kind <= POLICY_SESSION; kind++) names[kind - POLICY_COUNT] = policy_name(kind);
    size_t index = parser_take_word(parser, names, COUNT_OF(names), "a window, such as count, delta, time or all");
    if (index == COUNT_OF(names)) return (Policy){0};
    Policy policy = {.kind = (PolicyKind)(POLICY_COUNT + index)};
    if (policy_in_event_time(policy.kind)) return parse_event_policy(parser, policy.kind);
    if (policy.kind == POLICY_PUNCTUATION || policy.kind == POLICY_ALL || policy.kind == POLICY_CHANGES) return policy;
    parser_expect(parser, "(");
    if (policy.kind == POLICY_PROBE || policy.kind == POLICY_UNTIL) {
        policy.measure = parse_expression(parser);
    } else if (policy.kind == POLICY_DELTA) {
        policy.measure = parse_expression(parser);
        parser_expect(parser, ",");
        policy.delta = parse_expression(parser);
    } else {
        policy.amount = parser_take_count(parser, 0, INT64_MAX, policy.kind == POLICY_COUNT ? "the count" : "the time");
    }
    parser_expect(parser, ")");
    return policy;
}

// After "window": policy ["slide" policy] ["per_key"] ["eager"] ["fifo"] ";"
static Window parse_window(Parser *parser) {
    Window window = {.size = parse_policy(parser)};
    if (parser_accept(parser, "slide")) window.slide = parse_policy(parser);
    window.per_key = parser_accept(parser, "per_key");
    window.eager = parser_accept(parser, "eager");
    window.fifo = parser_accept(parser, "fifo");
    if (!window.eager) window.eager = parser_accept(parser, "eager");
    parser_expect(parser, ";");
    return window;
}

static const Expression *parse_clause_value(Parser *parser) {
    const Expression *value = parser_require_value(parser, parse_expression(parser));
    parser_expect(parser, ";");
    return value;
}

// The clauses between a template's braces, which may come in any order.
typedef struct Clauses {
    const Token *first; // Of the clause in hand.
    unsigned given;     // A bit for each that may come only once.
} Clauses;

// For `for (Clauses clauses = {0}; next_clause(parser, &clauses);)`: takes the braces, and recovers between clauses.
static bool next_clause(Parser *parser, Clauses *clauses) {
    if (clauses->first)
        parser_recover(parser, clauses->first, false);
    else
        parser_expect(parser, "{");
    clauses->first = parser->cursor.at;
    if (token_ahead(parser, 0)->kind != TOKEN_END && !parser_sees(parser, "}")) return true;
    parser_expect(parser, "}");
    return false;
}

static void allow_once(Parser *parser, Clauses *clauses, size_t clause) {
    if (parser->cursor.lost) return;
    if (clauses->given >> clause & 1)
        parser_fault(parser, parser_span_from(parser, clauses->first), "this clause is given twice");
    clauses->given |= 1U << clause;
}

static const Type *yielded_type(Parser *parser, const Token *name, const Expression *yield, bool missing) {
    if (missing) parser_fault(parser, name->span, "this %s needs a \"yield\"", name->text.bytes);
    return yield ? yield->type : NULL;
}

static SortKey parse_sort_key(Parser *parser) {
    SortKey key = {.value = parse_expression(parser)};
    key.descending = parser_accept(parser, "descending");
    return key;
}

// ["where" expression] ["order" { expression ["descending"] }] ["limit" n]
static void parse_fold_clauses(Parser *parser, Fold *fold) {
    if (parser_accept(parser, "where")) fold->filter = parse_expression(parser);
    for (bool more = parser_accept(parser, "order"); more; more = parser_accept(parser, ",")) {
        SortKey key = parse_sort_key(parser);
        VECTOR_PUSH(parser->arena, &fold->order, key);
    }
    if (parser_accept(parser, "limit")) fold->limit = parser_take_count(parser, 1, INT64_MAX, "the limit");
}

// fold "(" [["distinct"] expression] ")" fold_clauses
static const Type *parse_fold_call(Parser *parser, Fold *fold) {
    const char *names[FOLD_KIND_COUNT];
    for (FoldKind kind = 0; kind < FOLD_KIND_COUNT; kind++) names[kind] = fold_name(kind);
    const Token *first = parser->cursor.at;
    fold->kind = (FoldKind)parser_take_word(parser, names, FOLD_KIND_COUNT, "a fold, such as sum or count");
    ExpressionList arguments = {0};
    if (!parser_expect(parser, "(")) return NULL;
    fold->distinct = parser_accept(parser, "distinct");
    if (!parse_expressions(parser, ")", &arguments)) return NULL;
    fold->span = parser_span_from(parser, first);
    fold->argument = arguments.count ? arguments.items[0] : NULL;
    parse_fold_clauses(parser, fold);
    const Type *type = fold_result_type(parser->program->types, fold);
    if (type && arguments.count <= 1) return parser_check_type(parser, type, fold->span);
    parser_fault(parser, fold->span, "\"%s\" takes %s", fold_name(fold->kind), fold_takes(fold->kind));
    return NULL;
}

// After "let": name "=" fold_call ";"
static void parse_fold(Parser *parser, Aggregate *aggregate, BindingList *results) {
    const Token *name = parser_take_own_name(parser, "a name");
    if (!name) return;
    Fold fold = {0};
    parser_expect(parser, "=");
    const Type *type = parse_fold_call(parser, &fold);
    fold.result = type ? build_declare_local(&parser->builder, name->text.bytes, type) : NULL;
    VECTOR_PUSH(parser->arena, results, (Binding){name->text.bytes, fold.result});
    VECTOR_PUSH(parser->arena, &aggregate->folds, fold);
    parser_expect(parser, ";");
}

// "{" ("window" window | "key" { expression } ";" | "let" fold | "yield" expression ";")* "}"
static const Type *parse_aggregate(Parser *parser, const Token *name, const Type *row, Aggregate *aggregate) {
    enum { WINDOW, KEY, YIELD, LET };
    static const char *const words[] = {"window", "key", "yield", "let"};
    parser_open_scope(parser, &aggregate->scope);
    parser_bind(parser, "row", row);
    BindingList results = {0};
    Clauses clauses = {0};
    uint32_t faults = parser->diagnostics->error_count;
    while (next_clause(parser, &clauses)) {
        size_t clause = parser_take_word(parser, words, COUNT_OF(words), "window, key, let or yield");
        if (clause != LET) allow_once(parser, &clauses, clause);
        if (clause == WINDOW) aggregate->window = parse_window(parser);
        if (clause == KEY) parse_expressions(parser, ";", &aggregate->keys);
        if (clause == LET) parse_fold(parser, aggregate, &results);
        if (clause != YIELD) continue;
        FOR_EACH(result, results) VECTOR_PUSH(parser->arena, &parser->bindings, *result);
        aggregate->yield = parse_clause_value(parser);
        parser->bindings.count = 1;
    }
    return yielded_type(parser, name, aggregate->yield,
                        !(clauses.given >> YIELD & 1) && faults == parser->diagnostics->error_count);
}

// "{" ("window" window | "key" { expression } ";" | "order" { expression ["descending"] } ";")* "}"
static void parse_sort(Parser *parser, const Type *row, Sort *sort) {
    enum { WINDOW, KEY, ORDER };
    static const char *const words[] = {"window", "key", "order"};
    parser_open_scope(parser, &sort->scope);
    parser_bind(parser, "row", row);
    for (Clauses clauses = {0}; next_clause(parser, &clauses);) {
        size_t clause = parser_take_word(parser, words, COUNT_OF(words), "window, key or order");
        allow_once(parser, &clauses, clause);
        if (clause == WINDOW) sort->window = parse_window(parser);
        if (clause == KEY) parse_expressions(parser, ";", &sort->keys);
        for (bool first = true; clause == ORDER && parser_next_item(parser, &first, ";");) {
            SortKey key = parse_sort_key(parser);
            VECTOR_PUSH(parser->arena, &sort->order, key);
        }
    }
}

// After "left" or "right": "window" window | "key" { expression } ";" | ("unmatched" | "matched") expression ";"
static void parse_side_clause(Parser *parser, Clauses *clauses, size_t first_bit, JoinSide *side) {
    enum { WINDOW, KEY, UNMATCHED, MATCHED };
    static const char *const words[] = {"window", "key", "unmatched", "matched"};
    size_t clause = parser_take_word(parser, words, COUNT_OF(words), "window, key, unmatched or matched");
    allow_once(parser, clauses, first_bit + clause);
    if (clause == WINDOW) side->window = parse_window(parser);
    if (clause == KEY) parse_expressions(parser, ";", &side->keys);
    if (clause == UNMATCHED) side->unmatched = parse_clause_value(parser);
    if (clause == MATCHED) side->matched = parse_clause_value(parser);
}

// "{" (("left" | "right") side_clause | "where" expression ";" | "yield" expression ";")* "}"
static const Type *parse_join(Parser *parser, const Token *name, const Type *const rows[2], Join *join) {
    enum { LEFT, RIGHT, WHERE, YIELD };
    static const char *const words[] = {"left", "right", "where", "yield"};
    parser_open_scope(parser, &join->scope);
    parser_bind(parser, words[LEFT], rows[LEFT]);
    parser_bind(parser, words[RIGHT], rows[RIGHT]);
    Clauses clauses = {0};
    uint32_t faults = parser->diagnostics->error_count;
    while (next_clause(parser, &clauses)) {
        size_t clause = parser_take_word(parser, words, COUNT_OF(words), "left, right, where or yield");
        if (clause <= RIGHT) {
            parse_side_clause(parser, &clauses, COUNT_OF(words) * (clause + 1), &join->sides[clause]);
            continue;
        }
        allow_once(parser, &clauses, clause);
        *(clause == WHERE ? &join->condition : &join->yield) = parse_clause_value(parser);
    }
    const Expression *result = join->yield;
    for (const JoinSide *side = join->sides; !result && side < join->sides + 2; side++)
        result = side->matched ? side->matched : side->unmatched;
    return yielded_type(parser, name, result, !result && faults == parser->diagnostics->error_count);
}

static Router *open_router(Parser *parser, const Type *row, Operator *node) {
    Router *router = ARENA_NEW(parser->arena, Router);
    parser_open_scope(parser, &router->scope);
    parser_bind(parser, "row", row);
    node->router = router;
    return router;
}

// "by" ("block" | "key" "(" { expression } ")")
static void parse_split(Parser *parser, const Type *row, Operator *node) {
    static const char *const ways[] = {"block", "key"};
    parser_expect(parser, "by");
    bool by_key = parser_take_word(parser, ways, COUNT_OF(ways), "block or key") == 1;
    node->kind = by_key ? OPERATOR_SPLIT_KEYS : OPERATOR_SPLIT_BLOCKS;
    if (by_key && parser_expect(parser, "(")) parse_expressions(parser, ")", &open_router(parser, row, node)->keys);
}

bool parse_by_time(Parser *parser) { return parser_accept(parser, "by") && parser_expect(parser, "time"); }

// "by" ("row" | "time" | "arrival" | "origin")
static void parse_merge(Parser *parser, Operator *node) {
    static const char *const ways[] = {"row", "time", "arrival", "origin"};
    static const OperatorKind kinds[] = {OPERATOR_MERGE, OPERATOR_MERGE, OPERATOR_MERGE_ANY, OPERATOR_GATHER};
    parser_expect(parser, "by");
    node->by_time = parser_sees(parser, "time");
    size_t way = parser_take_word(parser, ways, COUNT_OF(ways), "row, time, arrival or origin");
    if (way < COUNT_OF(kinds)) node->kind = kinds[way];
}

const Type *parse_template(Parser *parser, const Token *name, const Type *const rows[2], Operator *node) {
    node->kind = OPERATOR_EXTERNAL;
    while (!token_spells(name, operator_kind_name(node->kind))) node->kind++;
    switch (node->kind) {
    case OPERATOR_EXTERNAL: node->external = parse_external_options(parser); return NULL;
    case OPERATOR_AGGREGATE: {
        Aggregate *aggregate = ARENA_NEW(parser->arena, Aggregate);
        node->aggregate = aggregate;
        return parse_aggregate(parser, name, rows[0], aggregate);
    }
    case OPERATOR_JOIN: {
        Join *join = ARENA_NEW(parser->arena, Join);
        node->join = join;
        node->by_time = parse_by_time(parser);
        return parse_join(parser, name, rows, join);
    }
    case OPERATOR_SORT: {
        Sort *sort = ARENA_NEW(parser->arena, Sort);
        node->sort = sort;
        parse_sort(parser, rows[0], sort);
        break;
    }
    case OPERATOR_MARK: {
        Router *router = open_router(parser, rows[0], node);
        router->policy = parse_policy(parser);
        break;
    }
    case OPERATOR_MERGE: parse_merge(parser, node); break;
    case OPERATOR_SPLIT_BLOCKS: parse_split(parser, rows[0], node); break;
    default: break;
    }
    return rows[0];
}
