#ifndef SUPPORT_DIFFERENCE_H
#define SUPPORT_DIFFERENCE_H

#include "support/buffer.h"

// Appends the first few lines that only the old text has, after "-", and that only the new one has, after "+". Each
// begins a new line, indented, and they come to less than a kilobyte and a half.
void difference_show(Text before, Text after, Buffer *out);

#endif
