// What happens to the tokens before they are parsed: macros, parameters, loops and the #Hirundo-meta comments.
// Every token keeps a span in the original source.
#ifndef FRONTEND_SPADE_EXPAND_H
#define FRONTEND_SPADE_EXPAND_H

#include "frontend/spade/grammar.h"

// What the comments say of the whole program. A program written by spade_print_with_plan has all three.
typedef struct Meta {
    const char *plan;      // Or NULL.
    Span plan_span;        //
    const char *origin;    // The file beside which Udops' files are looked for.
    StringList parameters; // The caller's, then the comment's for those that it left out.
    TokenList comments;    // Those that said any of this.
} Meta;

Meta meta_read(const SourceFile *file, TokenList tokens, StringList parameters, Diagnostics *diagnostics);
// Appends comments that say the same.
void meta_print(const Meta *meta, Buffer *out);

typedef enum Freezing { FREEZING_NONE, FREEZING_START, FREEZING_END } Freezing;

Freezing meta_freezing(const Token *directive);

typedef struct Expansion {
    TokenList tokens;
    IndexList frozen; // In pairs: the first token of a frozen stretch, and the first after it.
    bool incomplete;  // A fault left text out, so the rest cannot be judged.
} Expansion;

Expansion expand_tokens(TokenList source, StringList parameters, Diagnostics *diagnostics);
bool expansion_is_frozen(const Expansion *expansion, const Token *token);

#endif
