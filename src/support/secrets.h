// Finds secrets in any text, be it an address, a command line or a program: the password or token before an address's
// @, and the value of a client setting with a secret's name. A value that is just ${NAME} gives nothing away, and
// stays.
#ifndef SUPPORT_SECRETS_H
#define SUPPORT_SECRETS_H

#include "support/arena.h"

#define SECRET_MASK "***"

// A copy with SECRET_MASK for each secret, so that it does not change when they do. Whatever is stored or shown of an
// address goes through this.
const char *redacted(Arena *arena, Text text);
// Overwrites each byte of each secret with *, so that a caret below still points at its place.
void mask_secrets(char *bytes, size_t length);

// Whether a setting with this name and value must not be shown.
bool setting_is_secret(Text name, Text value);
// Of what follows an address's "://": the length of the login, with its @; or zero.
size_t login_length(Text rest);

#endif
