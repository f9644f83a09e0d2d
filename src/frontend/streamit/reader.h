// What the parts of StreamIt's parser share.
#ifndef FRONTEND_STREAMIT_READER_H
#define FRONTEND_STREAMIT_READER_H

#include "frontend/streamit/tree.h"
#include "il/table.h"

typedef struct Reader {
    Cursor cursor; // First, so that the grammar's hooks can find the rest.
    Arena *arena;
    Tree *tree;
    Table assigned; // For each name, the cursor's place at the latest assignment to it.
} Reader;

const Syntax *streamit_read_expression(Reader *reader);
// The expressions up to a ")", which is taken.
SyntaxList streamit_read_arguments(Reader *reader);
// An expression, or an array's items in braces.
const Syntax *streamit_read_initialiser(Reader *reader);
// The rule of the operator in a "+=" or the like, which is taken; else NULL.
const OperatorRule *streamit_read_compound_assignment(Reader *reader);
void streamit_note_assignment(Reader *reader, const Syntax *place);
// Call at the end of their scope, which began at token `start`.
void streamit_mark_changed(const Reader *reader, DeclaratorList declarators, uint32_t start);

const Token *streamit_read_name(Reader *reader);
TypeSyntax streamit_read_type(Reader *reader);
// How many tokens a type here would take, or zero.
uint32_t streamit_measure_type(const Reader *reader);
// Adds the names that follow a type.
void streamit_read_declarators(Reader *reader, TypeSyntax type, DeclaratorList *declarators);
const Step *streamit_read_block(Reader *reader);
const Creation *streamit_read_creation(Reader *reader);

#endif
