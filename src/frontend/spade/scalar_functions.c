// Functions of numbers, strings and time. A time is a Double: the seconds since 1970, UTC.
#include "frontend/spade/library.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Arguments that are left out are zero or false.
static const Expression *builtin(const LibraryCall *call) {
    const Type *signature = builtin_type(call->builder->program->types, (BuiltinId)call->detail);
    const Expression *arguments[ARGUMENTS_MAX];
    for (uint32_t i = 0; i < signature->count; i++)
        arguments[i] =
            i < call->count ? call->arguments[i] : build_integer(call->builder, signature->fields[i].type, 0);
    return build_builtin(call->builder, (BuiltinId)call->detail, arguments, signature->count);
}

static const Expression *call_builtin(Builder *builder, BuiltinId id, const Expression *first,
                                      const Expression *second) {
    return build_builtin(builder, id, (const Expression *[]){first, second}, second ? 2 : 1);
}

static const Expression *real(Builder *builder, double value) { return build_float(builder, &type_f64, value); }

static const Expression *pi(const LibraryCall *call) { return real(call->builder, M_PI); }

static const Expression *is_nan(const LibraryCall *call) {
    Routine routine = routine_open(call->builder, "is_nan", call->arguments, 1);
    const Expression *x = routine.parameters[0];
    return routine_close(call->builder, &routine, build_binary(call->builder, EXPRESSION_NOT_EQUAL, x, x));
}

static const Expression *is_infinite(const LibraryCall *call) {
    const Expression *size = build_unary(call->builder, EXPRESSION_ABSOLUTE, call->arguments[0]);
    return build_binary(call->builder, EXPRESSION_GREATER, size, real(call->builder, DBL_MAX));
}

// By squaring. The base is squared only if the power needs it, so only a result that does not fit overflows.
static const Expression *integer_power(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = routine_open(builder, "power", call->arguments, 2);
    const Expression *zero = build_i64(builder, 0), *one = build_i64(builder, 1);
    const Expression *base = build_let_statement(builder, "base", routine.parameters[0]);
    const Expression *rest = build_let_statement(builder, "rest", routine.parameters[1]);
    const Expression *power = build_let_statement(builder, "power", one);
    const Expression *unfinished = build_binary(builder, EXPRESSION_GREATER, rest, zero);
    build_fail_if(builder, build_binary(builder, EXPRESSION_LESS, rest, zero),
                  "a whole number cannot be raised to a negative power; convert it with toDouble");
    const Nest *loop = nest_open_while(builder, unfinished);
    const Expression *low_bit = build_binary(builder, EXPRESSION_BIT_AND, rest, one);
    const Nest *odd = nest_open_if(builder, build_binary(builder, EXPRESSION_EQUAL, low_bit, one));
    build_assign(builder, power, build_binary(builder, EXPRESSION_MULTIPLY, power, base));
    nest_close(builder, odd);
    build_assign(builder, rest, build_binary(builder, EXPRESSION_SHIFT_RIGHT, rest, one));
    build_assign(builder, base,
                 build_select(builder, unfinished, build_binary(builder, EXPRESSION_MULTIPLY, base, base), base));
    nest_close(builder, loop);
    return routine_close(builder, &routine, power);
}

enum { TRIM_START = 1, TRIM_END = 2 };

static const Expression *trim_sides(Builder *builder, int sides, const Expression *text, const Expression *set) {
    if (sides & TRIM_START) text = call_builtin(builder, BUILTIN_ID_trim_start, text, set);
    return sides & TRIM_END ? call_builtin(builder, BUILTIN_ID_trim_end, text, set) : text;
}

static const Expression *trim(const LibraryCall *call) {
    Builder *builder = call->builder;
    const Expression *set = call->count == 2 ? call->arguments[1] : build_text(builder, text_of(" \t\r\n"));
    if (set->kind == EXPRESSION_TEXT) return trim_sides(builder, call->detail, call->arguments[0], set);
    Routine routine = routine_open(builder, "trim", call->arguments, 2);
    return routine_close(builder, &routine,
                         trim_sides(builder, call->detail, routine.parameters[0], routine.parameters[1]));
}

// substring(s, start) and findLast(s, part) reach to the end.
static const Expression *to_the_end(const LibraryCall *call) {
    const Expression *arguments[] = {call->arguments[0], call->arguments[1], build_i64(call->builder, INT64_MAX)};
    if (arguments[1]->type == &type_text) return build_builtin(call->builder, BUILTIN_ID_find_last, arguments, 3);
    return build_operation(call->builder, EXPRESSION_SLICE, arguments, 3);
}

static const Expression *has_part(const LibraryCall *call) {
    return build_binary(call->builder, EXPRESSION_GREATER_EQUAL, builtin(call), build_i64(call->builder, 0));
}

// startsWith, or with `detail` endsWith.
static const Expression *has_affix(const LibraryCall *call) {
    Builder *builder = call->builder;
    Routine routine = routine_open(builder, call->detail ? "ends_with" : "starts_with", call->arguments, 2);
    const Expression *text = routine.parameters[0], *affix = routine.parameters[1];
    const Expression *length = build_length(builder, affix), *start = build_i64(builder, 0);
    if (call->detail) start = build_binary(builder, EXPRESSION_SUBTRACT, build_length(builder, text), length);
    return routine_close(builder, &routine,
                         build_binary(builder, EXPRESSION_EQUAL, build_slice(builder, text, start, length), affix));
}

static const Expression *character_code(const LibraryCall *call) {
    const Expression *byte =
        build_binary(call->builder, EXPRESSION_INDEX, call->arguments[0], build_i64(call->builder, 0));
    return build_convert(call->builder, byte, &type_i32);
}

static bool check_per_tuple(const LibraryCall *call) {
    if (call->frame->definition && !call->frame->initialising) return true;
    diagnose_error(call->frame->diagnostics, call->syntax->span, "%s cannot be used %s", call->syntax->token->text,
                   call->frame->initialising ? "in the initial value of state" : "here; compute it in a Functor");
    return false;
}

static const Expression *clock_builtin(const LibraryCall *call) { return check_per_tuple(call) ? builtin(call) : NULL; }

static const Expression *sequence_number(const LibraryCall *call) {
    Frame *frame = call->frame;
    if (!check_per_tuple(call)) return NULL;
    if (!frame->sequence) frame->sequence = frame_add_variable(frame, (Variable){.name = "seqNum", .type = &type_i64});
    return frame->sequence;
}

static const Expression *seconds_of(Builder *builder, const Expression *time) {
    const Expression *microseconds = build_convert(builder, build_convert(builder, time, &type_i64), &type_f64);
    return build_binary(builder, EXPRESSION_DIVIDE, microseconds, real(builder, 1e6));
}

static const Expression *now_in_seconds(const LibraryCall *call) {
    return check_per_tuple(call) ? seconds_of(call->builder, builtin(call)) : NULL;
}

static const Expression *now_in_microseconds(const LibraryCall *call) {
    return check_per_tuple(call) ? build_convert(call->builder, builtin(call), &type_i64) : NULL;
}

static const Expression *read_time(const LibraryCall *call) { return seconds_of(call->builder, builtin(call)); }

static const Expression *format_seconds(Builder *builder, const Expression *seconds, const Expression *format) {
    const Expression *scaled = build_binary(builder, EXPRESSION_MULTIPLY, seconds, real(builder, 1e6));
    const Expression *whole = build_convert(builder, call_builtin(builder, BUILTIN_ID_round, scaled, NULL), &type_i64);
    return call_builtin(builder, BUILTIN_ID_format_time, build_convert(builder, whole, &type_time), format);
}

static const Expression *write_time(const LibraryCall *call) {
    const Expression *format =
        call->count == 2 ? call->arguments[1] : build_text(call->builder, text_of("%a %b %e %H:%M:%S %Y"));
    return format_seconds(call->builder, call->arguments[0], format);
}

// `detail` is strftime's letter. SPL counts months and days of the year from 0.
static const Expression *time_part(const LibraryCall *call) {
    Builder *builder = call->builder;
    const Expression *format = build_text(builder, (Text){(char[]){'%', (char)call->detail}, 2});
    const Expression *part = build_convert(builder, format_seconds(builder, call->arguments[0], format), &type_i32);
    if (!strchr("mj", call->detail)) return part;
    return build_binary(builder, EXPRESSION_SUBTRACT, part, build_integer(builder, &type_i32, 1));
}

#define MATHS(name)                                                                                                    \
    { #name, "d", builtin, BUILTIN_ID_##name }
#define TIME_PART(name, letter)                                                                                        \
    {name, "d", time_part, letter}, { "gm" name, "d", time_part, letter }

const LibraryFunction spade_scalar_functions[] = {
    {"select", "bx=", library_operation, EXPRESSION_SELECT},
    {"min", "x=", library_operation, EXPRESSION_MINIMUM},
    {"max", "x=", library_operation, EXPRESSION_MAXIMUM},
    {"abs", "n", library_operation, EXPRESSION_ABSOLUTE},
    {"mod", "n=", library_operation, EXPRESSION_REMAINDER},
    {"fmod", "dd", library_operation, EXPRESSION_REMAINDER},
    {"pow", "ii", integer_power, 0},
    {"pow", "dd", builtin, BUILTIN_ID_pow},
    {"atan2", "dd", builtin, BUILTIN_ID_atan2},
    {"ln", "d", builtin, BUILTIN_ID_log},
    {"lg", "d", builtin, BUILTIN_ID_log10},
    MATHS(sqrt),
    MATHS(exp),
    MATHS(log),
    MATHS(log2),
    MATHS(log10),
    MATHS(sin),
    MATHS(cos),
    MATHS(tan),
    MATHS(asin),
    MATHS(acos),
    MATHS(atan),
    MATHS(floor),
    MATHS(ceil),
    MATHS(round),
    {"PI", "", pi, 0},
    {"isNaN", "d", is_nan, 0},
    {"isInf", "d", is_infinite, 0},
    {"random", "", clock_builtin, BUILTIN_ID_random},
    {"seqNum", "", sequence_number, 0},

    {"length", "q", library_operation, EXPRESSION_LENGTH},
    {"size", "q", library_operation, EXPRESSION_LENGTH},
    {"concat", "q=", library_operation, EXPRESSION_CONCATENATE},
    {"substring", "sii", library_operation, EXPRESSION_SLICE},
    {"substring", "si", to_the_end, 0},
    {"lower", "s", builtin, BUILTIN_ID_lower},
    {"upper", "s", builtin, BUILTIN_ID_upper},
    {"trim", "s", trim, TRIM_START | TRIM_END},
    {"trim", "ss", trim, TRIM_START | TRIM_END},
    {"ltrim", "s", trim, TRIM_START},
    {"ltrim", "ss", trim, TRIM_START},
    {"rtrim", "s", trim, TRIM_END},
    {"rtrim", "ss", trim, TRIM_END},
    {"findFirst", "ss", builtin, BUILTIN_ID_find},
    {"findFirst", "ssi", builtin, BUILTIN_ID_find},
    {"findLast", "ss", to_the_end, 0},
    {"findLast", "ssi", builtin, BUILTIN_ID_find_last},
    {"has", "ss", has_part, BUILTIN_ID_find},
    {"startsWith", "ss", has_affix, false},
    {"endsWith", "ss", has_affix, true},
    {"replace", "sssb", builtin, BUILTIN_ID_replace},
    {"tokenize", "ss", builtin, BUILTIN_ID_tokenize},
    {"tokenize", "ssb", builtin, BUILTIN_ID_tokenize},
    {"toCharacterCode", "s", character_code, 0},
    {"regexMatch", "sr", builtin, BUILTIN_ID_regex_match},
    {"regexMatchPerl", "sr", builtin, BUILTIN_ID_regex_match},
    {"regexReplace", "srsb", builtin, BUILTIN_ID_regex_replace},
    {"regexReplacePerl", "srsb", builtin, BUILTIN_ID_regex_replace},

    {"getTimestamp", "", now_in_seconds, BUILTIN_ID_now},
    {"getTimestampInSecs", "", now_in_seconds, BUILTIN_ID_now},
    {"timeMicroseconds", "", now_in_microseconds, BUILTIN_ID_now},
    {"strptime", "ss", read_time, BUILTIN_ID_parse_time},
    {"strftime", "ds", write_time, 0},
    {"ctime", "d", write_time, 0},
    TIME_PART("year", 'Y'),
    TIME_PART("month", 'm'),
    TIME_PART("day", 'd'),
    TIME_PART("hour", 'H'),
    TIME_PART("minute", 'M'),
    TIME_PART("second", 'S'),
    TIME_PART("dayOfYear", 'j'),
    TIME_PART("dayOfWeek", 'w'),
    {0},
};
