// How River's text spells names and string literals, for everything that writes or reads them.
#ifndef IL_SPELLING_H
#define IL_SPELLING_H

#include "il/types.h"

static inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

static inline bool is_name_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) || byte == '_';
}

// Whether the word means something else where an expression or a statement starts.
bool is_keyword(const char *word);

// Appends the text between two `quote`s, with escapes for all but printable UTF-8.
void spell_quoted(Text text, char quote, Buffer *out);
// Appends the name, in backquotes if it is `reserved` or no plain word.
void spell_name(const char *name, bool reserved, Buffer *out);
// Reads what stands between two quotes. On a wrong escape, gives false and its offset in `*fault`.
bool unescape(Arena *arena, Text escaped, Text *text, size_t *fault);

// The type that a single word names, or NULL.
const Type *primitive_named(const char *word);
// The word for primitive type number `index`, or NULL past the last.
const char *primitive_word(size_t index);
// Whether the word means something else where a type starts.
bool is_type_keyword(const char *word);

// Gives the name under which a type is declared, or NULL to have it spelt out.
typedef const char *(*TypeNamer)(const Type *type, void *data);
void spell_type(const Type *type, TypeNamer namer, void *data, Buffer *out);

#endif
