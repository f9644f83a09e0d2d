#include "support/text.h"

#include <string.h>

int text_compare(Text left, Text right) {
    size_t common = left.length < right.length ? left.length : right.length;
    int order = common ? memcmp(left.bytes, right.bytes, common) : 0;
    return order ? order : (left.length > right.length) - (left.length < right.length);
}

static int fold(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

bool text_equal_folded(Text left, Text right) {
    if (left.length != right.length) return false;
    for (size_t i = 0; i < left.length; i++)
        if (fold(left.bytes[i]) != fold(right.bytes[i])) return false;
    return true;
}
