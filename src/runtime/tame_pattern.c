#include "runtime/tame_pattern.h"

#include "runtime/text_cursor.h"

#include <string.h>

// The work grows with the text to the power of the repeats, and with two to the power of the forks.
enum { REPEATS_MAX = 8, FORKS_MAX = 16 };

static bool take_any(Text *rest, const char *set) {
    return rest->length && rest->bytes[0] && strchr(set, rest->bytes[0]) && take_bytes(rest, 1).length;
}

// After "(": a plain or named group, a look round, or flags that leave the syntax alone.
static bool take_opening(Text *rest) {
    if (!take_byte(rest, '?')) return !take_byte(rest, '*');
    if (take_any(rest, "=!<")) return true;
    while (take_any(rest, "ims")) continue;
    return take_any(rest, ":)");
}

bool pattern_is_tame(Text pattern) {
    unsigned repeats = 0, forks = 0;
    while (pattern.length) {
        char byte = take_bytes(&pattern, 1).bytes[0];
        if (byte == '\\' && take_any(&pattern, "123456789gkcQERX")) return false;
        if (byte == '\\' && pattern.length) take_bytes(&pattern, 1);
        if (byte == '(' && !take_opening(&pattern)) return false;
        if (byte == ')' && take_any(&pattern, "*+{")) return false;
        if (byte == '{') take_digits(&pattern);
        repeats += byte == '*' || byte == '+' || (byte == '{' && take_byte(&pattern, ','));
        forks += byte == '?' || byte == '(';
    }
    return repeats <= REPEATS_MAX && forks <= FORKS_MAX;
}
