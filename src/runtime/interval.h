// A length of time as people write it. Months and days stand apart, since their lengths vary.
#ifndef RUNTIME_INTERVAL_H
#define RUNTIME_INTERVAL_H

#include "support/text.h"

typedef struct Interval {
    int64_t months, days, microseconds;
} Interval;

// Reads "5s", "1 hour 30 minutes", "2 days 03:00:00", "1.5 weeks ago". A bare number counts seconds.
// False also if it is longer than any two times are apart, with 30 days to a month.
bool interval_read(Text text, Interval *result);
// The unit's name in full and singular, given any of its spellings; or NULL.
const char *interval_unit(Text word);

#endif
