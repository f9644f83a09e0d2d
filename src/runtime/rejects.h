// What the commit must know of a block's bad and late rows.
#ifndef RUNTIME_REJECTS_H
#define RUNTIME_REJECTS_H

#include "runtime/feed.h"

// Puts the rejects in order of tick and then input, each row once, and the late ticks likewise. With `with_late`, late
// rows become rejects too. Afterwards every reject has its offsets.
void rejects_settle(Block *block, Source *const *sources, uint32_t source_count, bool with_late);

#endif
