// Parsing and checking are one pass, since what a name is decides how the text after it reads. A term or type that is
// faulty has been reported, and causes no further message. Reading stops at the first fault of syntax.
#ifndef FRONTEND_SAWZALL_CHECKER_H
#define FRONTEND_SAWZALL_CHECKER_H

#include "frontend/common/cursor.h"
#include "frontend/sawzall/tree.h"
#include "il/table.h"

typedef enum MeaningKind { MEANING_VARIABLE, MEANING_TYPE, MEANING_FIELD, MEANING_CONSTANT } MeaningKind;

typedef struct Meaning {
    MeaningKind kind;
    union {
        SzlVariable *variable;
        const SzlType *type;
        uint32_t field;
        const Term *constant;
    };
} Meaning;

struct Names {
    Names *outer;
    Table meanings;
    const SzlType *tuple; // If these are its members.
};

// What the text in hand stands inside of. A function starts afresh.
typedef struct Setting {
    Procedure *procedure;
    Action *breakable, *loop;
    Term *block;         // The innermost ?{}.
    const Term *indexed; // What $ measures.
} Setting;

typedef struct Checker {
    Arena *arena;
    Cursor cursor;
    Script *script;
    bool ignores_undefined;
    Names *names;
    Setting setting;
    uint32_t open_blocks, open_tables;
    uint32_t emissions, record_mentions; // So far; the second counts uses of variables that are not static.
} Checker;

// ---- scan.c

// Keywords are symbols. Literals keep their whole spelling, and included files stand in place of their clauses.
TokenList szl_scan(const SourceFile *file, Diagnostics *diagnostics);

// ---- literal.c

// At a number or a string of any kind.
Term *szl_parse_literal(Checker *checker, bool negative);

// ---- names.c

// Gives whether it reported the fault, so that a hint may follow.
bool szl_fault(Checker *checker, Span span, const char *format, ...) PRINTF_LIKE(3);
const char *szl_spell(const Checker *checker, const SzlType *type);
void szl_predeclare(Checker *checker);
void szl_open_names(Checker *checker);
void szl_close_names(Checker *checker);
Meaning *szl_declare(Checker *checker, const char *name, Span span, Meaning meaning);
SzlVariable *szl_declare_variable(Checker *checker, Part part, bool is_static);
void szl_declare_table(Checker *checker, SzlVariable *variable);
// NULL if the name has not been declared.
const Meaning *szl_find(const Checker *checker, const char *name);
// Takes a name, and any members of the type that it names. NULL after a fault.
const Meaning *szl_take_meaning(Checker *checker);
// NULL after a fault.
const Meaning *szl_take_member(Checker *checker, const SzlType *tuple);
Term *szl_mention(Checker *checker, SzlVariable *variable, Span span);
bool szl_in_static(const Checker *checker);

// ---- terms.c

// Copies the term, and works out what it inherits from its operands.
Term *szl_term(Checker *checker, Term term);
TermList szl_terms(Checker *checker, Term *const *terms, uint32_t count);
#define TERMS(checker, ...) szl_terms(checker, (Term *[]){__VA_ARGS__}, COUNT_OF(((Term *[]){__VA_ARGS__})))
Term *szl_faulty_term(Checker *checker, Span span);
Term *szl_integer_term(Checker *checker, SzlKind kind, uint64_t value, Span span);
Term *szl_string_term(Checker *checker, Text value, Span span);
// Whether the term has the type. A composite takes it, if it can.
bool szl_fits(Term *term, const SzlType *type);
// Reports a term that does not fit. `what` names it for the message.
bool szl_require(Checker *checker, Term *term, const SzlType *type, const char *what);
// Gives a composite the type that its items suggest.
void szl_settle(Checker *checker, Term *term, bool as_tuple);
// Reports a term that has no value, or no type.
bool szl_require_value(Checker *checker, const Term *term);
Term *szl_binary(Checker *checker, const char *spelling, Term *left, Term *right, Span span);
// Checks that the term can be changed, and notes that it is.
void szl_note_change(Checker *checker, const Term *place);
// Refuses a value that would outlive the variables that it uses, were it kept at this level.
void szl_check_escape(Checker *checker, const Term *value, uint32_t level);

// ---- constants.c

// The literal that an int or a string comes to, if that can be worked out now; else the term itself.
Term *szl_fold(Checker *checker, Term *term);

// ---- conversions.c

// `extra` is the base, zone or encoding, or NULL.
Term *szl_convert(Checker *checker, const SzlType *type, Term *value, Term *extra, Span span);

// ---- intrinsics.c

bool szl_is_intrinsic(const char *name);
void szl_suggest_intrinsics(Suggestion *suggestion);
// At the intrinsic's name.
Term *szl_parse_intrinsic(Checker *checker);

// ---- format.c

Term *szl_check_format(Checker *checker, TermList arguments, Span span);

// ---- parse_type.c

const SzlType *szl_parse_type(Checker *checker, bool may_be_table);
void szl_parse_type_declaration(Checker *checker);
// Reports a type that is too large, and gives a faulty one for it.
const SzlType *szl_finish_type(Checker *checker, SzlType *type, Span span);

// ---- parse_term.c

Term *szl_parse_term(Checker *checker);
// With their brackets.
TermList szl_parse_arguments(Checker *checker);
// After the type and its opening bracket or comma.
Term *szl_parse_conversion(Checker *checker, const SzlType *type, const Token *first);
// At the body.
Term *szl_parse_function(Checker *checker, const SzlType *type, const char *name, const Token *first);

// ---- parse_action.c

// With its braces, in the names that are open.
ActionList szl_parse_block(Checker *checker);
// From the name up to any semicolon.
Action *szl_parse_declaration(Checker *checker, bool is_static);
// The table is NULL if it is a parameter.
void szl_note_emission(Checker *checker, SzlTable *table);
// The script is usable only if no error was added.
Script *szl_parse(Arena *arena, const SourceFile *file, bool ignores_undefined, Diagnostics *diagnostics);

#endif
