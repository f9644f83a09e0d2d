// Numbers, times and booleans as people and spreadsheets write them. These spellings are tried only where the plain one
// fails, so they cost clean input nothing; and one that could mean two things is refused, with the option that settles
// it.
#ifndef IO_NOTATION_H
#define IO_NOTATION_H

#include "runtime/endpoint.h"

typedef struct Notation {
    char separator;    // Of cells; zero in JSON.
    char decimal_mark; // Zero if it was not given.
    uint8_t date_order;
    bool trims;            // Spaces round a cell are not part of it.
    const char *null_text; // Or NULL.
} Notation;

Notation notation_of(const FileOptions *options, char separator);
// Whether 12.500 may be something other than twelve and a half.
static inline bool notation_doubts_points(const Notation *notation) {
    return notation->decimal_mark ? notation->decimal_mark == ',' : notation->separator == ';';
}
// As value_parse, for a type that is not optional.
bool notation_parse(const Notation *notation, Context *context, const Type *type, Text text, void *value);
// Rewrites a date in another spelling as in ISO 8601, and leaves any other text. False if it is ambiguous.
bool notation_respell_date(const Notation *notation, Context *context, Text *text);

// Whether it is a word such as NA, with which some programs write no value.
bool resembles_null(Text text);

// A number's text, taken apart.
typedef struct Numeral {
    Text plain;        // As C writes it; empty if the text is no number, or is ambiguous.
    bool ambiguous;    // Its one mark may be a decimal mark, or stand before thousands.
    char decimal_mark; // Or zero.
    char group_mark;   // Or zero. Any space that does not break is an underscore.
    bool odd_sign;     // Brackets, or a minus sign at the end.
} Numeral;

// `decimal_mark` is zero if it is not known.
Numeral numeral_read(Arena *arena, Text text, char decimal_mark);

// The ways in which a text is a date, with or without a time of day.
typedef struct Dating {
    bool fits[3];    // By date order; the first is for spellings that need none.
    int64_t days[3]; // Likewise, their midnights.
    int64_t of_day;  // Less any zone's offset.
    bool has_clock, zoned;
} Dating;

Dating dating_read(Text text);

#endif
