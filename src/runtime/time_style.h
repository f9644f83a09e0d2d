// Times in the zone and format of one input or output. While its format is at work, the context points to its style.
#ifndef RUNTIME_TIME_STYLE_H
#define RUNTIME_TIME_STYLE_H

#include "runtime/plain_time.h"

// Either may be NULL, and both are sound and outlive the style.
TimeStyle time_style_of(const char *zone, const char *format);

// The beginning of a format, up to its time of day.
Text time_format_date(Text format);

// A format's date alone reads too, so that one format serves both columns of dates and of times.
bool time_style_read(const TimeStyle *style, Context *context, Text text, int64_t *result);
// Only what read_time_plainly takes; and it keeps `minute` true for this style.
bool time_style_read_plainly(const TimeStyle *style, Context *context, Text text, RecentMinute *minute,
                             int64_t *result);
void time_style_write(const TimeStyle *style, Context *context, int64_t time, Buffer *out);

#endif
