// What the parts of SQL's parser share. Keywords are reserved only where a name could be mistaken for one.
#ifndef FRONTEND_SQL_PARSER_H
#define FRONTEND_SQL_PARSER_H

#include "frontend/common/cursor.h"
#include "frontend/sql/tree.h"

// An OVER clause or an entry of the WINDOW clause, which may extend the window called `base`.
typedef struct WindowText {
    Name name, base;
    Over *over;
    bool framed;
} WindowText;

typedef struct Windows {
    VECTOR(WindowText) named, waiting;
} Windows;

typedef struct SqlParser {
    Cursor cursor;
    Arena *arena;
    Windows windows;  // Of the SELECT in hand.
    uint32_t tallest; // The greatest height within the query in hand, which counts subqueries, joins and unions too.
} SqlParser;

// A longer chain of one associative operator becomes a balanced tree.
#define CHAIN_LENGTH_MAX 16

// Each of these takes one or more words or symbols, with single spaces between: "is not null".
bool sql_sees_at(const SqlParser *parser, uint32_t ahead, const char *phrase);
bool sql_sees(const SqlParser *parser, const char *phrase);
bool sql_accept(SqlParser *parser, const char *phrase);
void sql_expect(SqlParser *parser, const char *phrase);
// These take phrases with "|" between. The second fails if it sees one, and names it.
bool sql_sees_any(const SqlParser *parser, uint32_t ahead, const char *phrases);
void sql_refuse_any(SqlParser *parser, const char *phrases);
// Fails with "WHAT is not supported". The hint may be NULL.
void sql_refuse(SqlParser *parser, const char *what, const char *hint);

static inline const Token *sql_next(const SqlParser *parser) { return cursor_peek(&parser->cursor, 0); }
static inline Span sql_since(const SqlParser *parser, const Token *first) {
    return cursor_span_from(&parser->cursor, first);
}
bool sql_sees_name(const SqlParser *parser, uint32_t ahead);
const char *sql_lower_case(Arena *arena, const char *word);
// Fails if the height is too great to recurse over.
void sql_note_height(SqlParser *parser, uint32_t height);

// No result is NULL, but it means nothing if the cursor is lost.
Name sql_parse_name(SqlParser *parser, const char *wanted);
NameList sql_parse_names(SqlParser *parser);
Name sql_parse_alias(SqlParser *parser);
Option sql_parse_option(SqlParser *parser);
const TypeName *sql_parse_type(SqlParser *parser);

// Completes a node whose last token has just been taken.
const Node *sql_finish(SqlParser *parser, const Token *first, Node node);
const Node *sql_finish_call(SqlParser *parser, const Token *first, const char *name, NodeList children);
const Node *sql_string(SqlParser *parser, const Token *first, const char *text);
NodeList sql_nodes(SqlParser *parser, const Node *const *nodes);
#define NODES(parser, ...) sql_nodes(parser, (const Node *const[]){__VA_ARGS__, NULL})

const Node *sql_parse_expression(SqlParser *parser);
// Stops before comparisons, IN and LIKE.
const Node *sql_parse_operand(SqlParser *parser);
const Node *sql_parse_primary(SqlParser *parser);
const Node *sql_parse_call(SqlParser *parser);
// A query in brackets, as a node of this kind.
const Node *sql_parse_subquery(SqlParser *parser, const Token *first, Node node);
NodeList sql_parse_expressions(SqlParser *parser);
// After the opening bracket: any number of expressions, and the closing one.
NodeList sql_parse_enclosed(SqlParser *parser, const char *closer);
OrderingList sql_parse_orderings(SqlParser *parser);
void sql_parse_direction(SqlParser *parser, Ordering *ordering);
// In lower case and singular, or NULL if none is next.
const char *sql_accept_unit(SqlParser *parser);

const Over *sql_parse_over(SqlParser *parser);
void sql_parse_window_clause(SqlParser *parser);
// Fills in the OVER clauses that name a window.
void sql_resolve_windows(SqlParser *parser);

// Whether the next token opens brackets that hold a query, and not an expression or a join that starts with one.
bool sql_sees_subquery(const SqlParser *parser);
bool sql_sees_query(const SqlParser *parser, uint32_t ahead);
Query *sql_parse_query(SqlParser *parser);
const From *sql_parse_from(SqlParser *parser);

#endif
