// What the parts of River's parser share. It builds typed code as it reads, and leaves to the verifier every rule
// that building does not need.
//
// After a fault of syntax the parser is *lost*: it matches no token and reports nothing until a statement, clause or
// declaration recovers. After any fault, a type, expression or name's meaning is NULL, and what uses it stays silent.
#ifndef IL_PARSER_H
#define IL_PARSER_H

#include "il/lexer.h"
#include "il/operations.h"
#include "il/snippet.h"
#include "il/table.h"

typedef struct Cursor {
    const Token *at, *end; // It reads no further than the declaration in hand.
    bool lost;
} Cursor;

// A name in scope.
typedef struct Binding {
    const char *name;
    const Local *local;
} Binding;

typedef VECTOR(Binding) BindingList;

// One declaration of the program, and what the passes over it have learnt so far.
typedef struct Declaration {
    Cursor cursor; // Where the next pass goes on.
    const Token *word, *name;
    bool resolving, resolved; // Of an alias.
    bool faulty;              // Its uses are not checked.
    const Type *type;         // Of an alias or record.
    Type *record;
    Function *function;
    BindingList parameters;
    Definition *definition;
    IndexList written; // The definition's variables, in the order in which its outputs list them.
    uint32_t index;    // Of a variable.
} Declaration;

typedef VECTOR(Declaration) Declarations;

// The `number` of a queue or endpoint that could not be made; otherwise that is its index.
#define NO_INDEX UINT32_MAX

typedef struct Parser {
    Arena *arena;
    const SourceFile *file;
    Diagnostics *diagnostics;
    Program *program;
    Cursor cursor;
    uint32_t depth;
    Table types, functions, definitions, variables; // To declarations.
    Table queues, inputs, outputs;                  // A queue's value is its declaration, until it is written.
    Builder builder;
    BindingList bindings;         // Innermost last.
    const Definition *definition; // Whose handler is being read, or NULL.
    const Hole *holes;            // Of a snippet, or NULL.
} Parser;

// parse_program.c
// From the cursor to the end.
Declarations parser_cut_declarations(Parser *parser);
void parse_declarations(Parser *parser, Declarations declarations);

// parser.c
// At the file's first token.
Parser parser_create(Program *program, const SourceFile *file, Diagnostics *diagnostics);
// The token so many places ahead; of kind TOKEN_END past the declaration, or when lost.
const Token *token_ahead(const Parser *parser, uint32_t distance);
// Whether it is this unquoted word or this symbol.
bool token_spells(const Token *token, const char *spelling);
bool token_is_name(const Token *token);
// +1 for an opening bracket of any kind, -1 for a closing one.
int token_nesting(const Token *token);
bool parser_sees(const Parser *parser, const char *spelling);
bool parser_accept(Parser *parser, const char *spelling);
bool parser_expect(Parser *parser, const char *spelling);
bool parser_expect_arrow(Parser *parser);
// These give NULL when lost.
const Token *parser_take(Parser *parser, TokenKind kind, const char *wanted);
const Token *parser_take_name(Parser *parser, const char *wanted);
// The same, for a name that must not be a keyword.
const Token *parser_take_own_name(Parser *parser, const char *wanted);
// The index of the next word among `words`, or `count` when lost.
size_t parser_take_word(Parser *parser, const char *const *words, size_t count, const char *wanted);
// A whole number within these bounds; else `least`, after a fault.
int64_t parser_take_count(Parser *parser, int64_t least, int64_t most, const char *wanted);
// For `for (bool first = true; parser_next_item(parser, &first, ")");)`: takes the commas, and at last the closer.
bool parser_next_item(Parser *parser, bool *first, const char *closer);
// From the token to the last one taken.
Span parser_span_from(const Parser *parser, const Token *first);
// Reports that something else should come next, and gets lost.
void parser_want(Parser *parser, const char *wanted);
// False, and silent, when lost.
bool parser_fault(Parser *parser, Span span, const char *format, ...) PRINTF_LIKE(3);
// Reports a name that the table lacks.
void parser_unknown(Parser *parser, const Token *name, const char *what, const Table *table);
// Goes one level deeper; if that is too deep, gets lost and gives false. The caller lowers `depth` after true.
bool parser_descend(Parser *parser);
// If lost, goes on after the statement or clause that began at `first`, which ends with ";" or else with a block.
void parser_recover(Parser *parser, const Token *first, bool ends_with_block);
// Starts a body of code, with nothing in scope.
void parser_open_scope(Parser *parser, Scope *scope);
const Local *parser_bind(Parser *parser, const char *name, const Type *type);

// parse_type.c
const Type *parse_type(Parser *parser);
// With no "?" after it.
const Type *parse_plain_type(Parser *parser);
const Type *parse_decimal_type(Parser *parser);
// Up to and with the closer. Gives false if any is faulty; its type is then NULL.
bool parse_fields(Parser *parser, const char *closer, FieldList *fields);
const Type *parser_declared_type(Parser *parser, Declaration *declaration);
// The type, unless it has an obstacle.
const Type *parser_check_type(Parser *parser, const Type *type, Span span);
// Reports the name if one of the fields has it.
bool parser_field_is_new(Parser *parser, FieldList fields, const Token *name);

// parse_literal.c
bool parser_sees_number(const Parser *parser);
const Expression *parse_number(Parser *parser);
// Of a record, with or without its type's name, an array, a list or a map.
const Expression *parse_compound(Parser *parser);

// parse_expression.c
const Expression *parse_expression(Parser *parser);
// Up to and with the closer. Gives false if any is faulty.
bool parse_expressions(Parser *parser, const char *closer, ExpressionList *list);
const Function *parser_find_function(Parser *parser, const Token *name);
// The expression, if it is a value of this type.
const Expression *parser_require(Parser *parser, const Expression *expression, const Type *type, const char *what);
// The expression, unless it is a call that gives nothing.
const Expression *parser_require_value(Parser *parser, const Expression *expression);
// The builder, set to give nodes the span from this token on.
Builder *parser_builder(Parser *parser, const Token *first);

// parse_statement.c
StatementList parse_block(Parser *parser);
// The index of the named input or output of the definition in hand, or NO_INDEX.
uint32_t parse_port(Parser *parser, bool input);

// parse_definition.c
void parse_function_signature(Parser *parser, Declaration *declaration);
void parse_function_body(Parser *parser, Declaration *declaration);
void parse_definition_signature(Parser *parser, Declaration *declaration);
void parse_definition_body(Parser *parser, Declaration *declaration);

// parse_graph.c
AnnotationList parse_annotations(Parser *parser);
// An input, an output or an operator, with its annotations.
void parse_graph_declaration(Parser *parser, Declaration *declaration);
void parse_queue_declaration(Parser *parser, Declaration *declaration);

// parse_options.c
void parse_endpoint_options(Parser *parser, Endpoint *endpoint, bool input);
const External *parse_external_options(Parser *parser);

// parse_template.c
// ["by" "time"]
bool parse_by_time(Parser *parser);
// What follows the inputs of the template `name`, whose rows have these types. Gives the type of its output's rows.
const Type *parse_template(Parser *parser, const Token *name, const Type *const rows[2], Operator *node);

#endif
