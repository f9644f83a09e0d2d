// Finds the row of the table of functions that suits a call, converts the arguments to it, and writes its River.
#include "frontend/sql/scalar_parts.h"

#include "il/spelling.h"
#include "runtime/builtins.h"

#include <string.h>

extern const char embedded_sql_scalars[];

static const Overload *const tables[] = {logic_functions, maths_functions, text_functions, time_functions,
                                         list_functions};

typedef VECTOR(Hole) HoleList;

// "||" is a name too, so the first byte of a name never separates.
static Text take_name(const char **names) {
    Text name = {*names, is_named(*names, "||") ? 2 : 1 + strcspn(*names + 1, "|")};
    *names += name.length + (name.bytes[name.length] != '\0');
    return name;
}

bool is_among(const char *name, const char *names) {
    while (*names)
        if (text_is(take_name(&names), name)) return true;
    return false;
}

static uint32_t count_word(const char *text, const char *word) {
    uint32_t count = 0;
    size_t length = strlen(word);
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
        count += (at == text || !is_name_byte(at[-1])) && !is_name_byte(at[length]);
    return count;
}

static HoleList standing_holes(Scalars *scalars, const Expression *first) {
    Builder *builder = &scalars->builder;
    Types *types = types_of(scalars);
    const Type *item = first && first->type->kind == TYPE_LIST ? first->type->element : first ? first->type : &type_i64;
    const Hole standing[] = {
        {"Date", .type = scalar_date_type(types)},
        {"Interval", .type = scalar_interval_type(types)},
        {"Item", .type = item},
        {"Value", .type = without_null(item)},
        {"zone", .value = build_text(builder, text_of(scalars->timezone ? scalars->timezone : "UTC"))},
        {"zoned", .value = build_bool(builder, scalars->timezone != NULL)},
        {"second", .value = build_i64(builder, MICROSECONDS_PER_SECOND)},
        {"minute", .value = build_i64(builder, MICROSECONDS_PER_DAY / 24 / 60)},
        {"hour", .value = build_i64(builder, MICROSECONDS_PER_DAY / 24)},
        {"day", .value = build_i64(builder, MICROSECONDS_PER_DAY)},
        {0},
    };
    return (HoleList){arena_copy(arena_of(scalars), standing, sizeof standing), COUNT_OF(standing), COUNT_OF(standing)};
}

static void add_library_functions(Scalars *scalars, const char *text, const Hole *standing, HoleList *holes) {
    for (const char *at = strstr(embedded_sql_scalars, "\nfn "); at; at = strstr(at, "\nfn ")) {
        at += strlen("\nfn ");
        char name[32] = {0};
        memcpy(name, at, strcspn(at, "(") % sizeof name);
        if (!count_word(text, name)) continue;
        const Function *function = snippet_function(&scalars->builder, embedded_sql_scalars, name, standing);
        VECTOR_PUSH(arena_of(scalars), holes,
                    (Hole){arena_string(arena_of(scalars), text_of(name)), .function = function});
    }
}

const Expression *scalar_snippet(Scalars *scalars, const char *text, const Expression *const *values) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    Prelude prelude = {.builder = &scalars->builder};
    HoleList standing = standing_holes(scalars, values[0]), holes = {0};
    for (size_t i = 0; i < COUNT_OF(names) && values[i]; i++) {
        const Expression *value = count_word(text, names[i]) == 1 ? values[i] : prelude_share(&prelude, values[i]);
        VECTOR_PUSH(arena_of(scalars), &holes, (Hole){names[i], .value = value});
    }
    add_library_functions(scalars, text, standing.items, &holes);
    FOR_EACH(hole, standing) VECTOR_PUSH(arena_of(scalars), &holes, *hole);
    return prelude_close(&prelude, snippet_expression(prelude.builder, text, holes.items));
}

const Expression *call_snippet(const Call *call, const char *text) {
    const Expression **values = ARENA_ARRAY(arena_of(call->scalars), const Expression *, call->count + 1);
    for (uint32_t i = 0; i < call->count; i++) values[i] = argument(call, i);
    return scalar_snippet(call->scalars, text, values);
}

const char *constant_text(const Call *call, uint32_t index, const char *what) {
    const Expression *value = argument(call, index);
    if (value->kind == EXPRESSION_TEXT) return value->text.bytes;
    diagnose_error(call->scalars->diagnostics, call->operands[index].span, "%s must be a constant text", what);
    return NULL;
}

typedef struct Signature {
    Text letters;
    bool sees_nulls, varies, repeats;
    char result;
} Signature;

static Signature signature_of(const Overload *overload) {
    const char *text = overload->signature, *result = strchr(text, '>');
    text += strspn(text, "!~");
    return (Signature){.letters = {text, strcspn(text, "*>")},
                       .sees_nulls = strchr(overload->signature, '!') != NULL,
                       .varies = strchr(overload->signature, '~') != NULL,
                       .repeats = strchr(text, '*') != NULL,
                       .result = (char)(result ? result[1] : '\0')};
}

static char letter_at(Signature signature, uint32_t index) {
    return signature.letters.bytes[index < signature.letters.length ? index : signature.letters.length - 1];
}

// The type in which a parameter takes a value of this one, or NULL.
static const Type *parameter_type(Types *types, char letter, const Type *type) {
    bool null = is_null_type(type);
    switch (letter) {
    case 'b': return null || type == &type_bool ? &type_bool : NULL;
    case 'i': return null || type_is_integer(type) || (type->kind == TYPE_DECIMAL && !type->scale) ? &type_i64 : NULL;
    case 'f': return null || type_is_number(type) ? &type_f64 : NULL;
    case 'n': return null ? &type_i64 : type_is_number(type) ? type : NULL;
    case 'w': return null ? &type_i64 : type_is_integer(type) ? type : NULL;
    case 'r':
    case 't': return null || type == &type_text ? &type_text : NULL;
    case 's': return &type_text;
    case 'L':
    case 'T': return null || type == &type_time || is_date(type) ? &type_time : NULL;
    case 'D': return null || is_date(type) ? scalar_date_type(types) : NULL;
    case 'I': return null || is_interval(type) ? scalar_interval_type(types) : NULL;
    case 'l':
    case 'o':
        if (!null && type->kind != TYPE_LIST) return NULL;
        return null || letter == 'o' ? type_list(types, with_null(types, null ? type : type->element)) : type;
    default: return type;
    }
}

// The text literal as the kind of value that the parameter takes, or NULL if it spells none.
static const Expression *reread(Scalars *scalars, char letter, const Expression *text) {
    if (strchr("ifnw", letter)) return number_literal(&scalars->builder, text->text.bytes);
    if (!strchr("bLTDI", letter)) return NULL;
    uint32_t functions = scalars->builder.program->functions.count;
    const Expression *value =
        scalar_cast(scalars, text, parameter_type(types_of(scalars), letter, null_type(types_of(scalars))));
    scalars->builder.program->functions.count = functions;
    return is_constant(value) ? value : NULL;
}

// Fills in the call's operands. With `rereads`, text literals may stand for other types.
static bool suits(Call *call, Signature signature, const Operand *operands, bool rereads) {
    if (signature.repeats ? call->count < signature.letters.length : call->count != signature.letters.length)
        return false;
    for (uint32_t i = 0; i < call->count; i++) {
        Operand *operand = &call->operands[i];
        char letter = letter_at(signature, i);
        *operand = operands[i];
        if (parameter_type(types_of(call->scalars), letter, without_null(operand->value->type))) continue;
        if (!rereads || !operand->literal || operand->value->type != &type_text) return false;
        operand->value = reread(call->scalars, letter, operand->value);
        operand->literal = operand->value && type_is_number(operand->value->type);
        if (!operand->value || !parameter_type(types_of(call->scalars), letter, operand->value->type)) return false;
    }
    return true;
}

static const Expression *convert_argument(Scalars *scalars, char letter, Operand operand) {
    const Expression *value = operand.value;
    bool constant = is_constant(value);
    if (letter != 'L' || !is_date(value->type))
        value = operand_as(scalars, operand, parameter_type(types_of(scalars), letter, without_null(value->type)));
    if (letter == 'r' && value->kind == EXPRESSION_TEXT) {
        const char *fault = regex_fault(arena_of(scalars), value->text);
        if (fault) diagnose_error(scalars->diagnostics, operand.span, "%s", fault);
        return fault ? NULL : value;
    }
    if (letter != 'L' && letter != 'D') return value;
    value = is_date(value->type) ? build_field(&scalars->builder, value, 0)
                                 : build_convert(&scalars->builder, scalar_to_local(scalars, value), &type_i64);
    return constant ? fold_constant(scalars, value, NULL) : value;
}

static const Expression *apply(Call *call, const Overload *overload) {
    Scalars *scalars = call->scalars;
    Signature signature = signature_of(overload);
    Prelude prelude = {.builder = call->builder};
    for (uint32_t i = 0; i < call->count; i++) {
        Operand *operand = &call->operands[i];
        if (!signature.sees_nulls) operand->value = prelude_unwrap(&prelude, operand->value);
        operand->value = convert_argument(scalars, letter_at(signature, i), *operand);
        operand->literal &= strchr("anw", letter_at(signature, i)) != NULL;
        if (!operand->value) return NULL;
    }
    call->text = overload->text;
    const Expression *result = overload->make ? overload->make(call) : call_snippet(call, overload->text);
    if (result && signature.result == 'L')
        result = scalar_from_local(scalars, build_convert(call->builder, result, &type_time));
    if (result && signature.result == 'D') result = SNIPPET(scalars, "Date{midnight: a}", result);
    return prelude_close(&prelude, result);
}

static const char *letter_spelling(char letter) {
    static const char *const spellings[][2] = {
        {"b", "BOOLEAN"},    {"iw", "integer"}, {"fn", "number"},  {"rt", "TEXT"},
        {"LT", "TIMESTAMP"}, {"D", "DATE"},     {"I", "INTERVAL"}, {"lo", "list"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strchr(spellings[i][0], letter)) return spellings[i][1];
    return "value";
}

static const Overload *next_overload(const char *name, size_t *table, const Overload *after) {
    for (; *table < COUNT_OF(tables); ++*table, after = NULL)
        for (const Overload *row = after ? after + 1 : tables[*table]; row->names; row++)
            if (!name || is_among(name, row->names)) return row;
    return NULL;
}

#define FOR_EACH_OVERLOAD(row, name)                                                                                   \
    for (size_t table = 0; table < COUNT_OF(tables); table = COUNT_OF(tables))                                         \
        for (const Overload *(row) = NULL; ((row) = next_overload(name, &table, row));)

static const Expression *report_misfit(Scalars *scalars, const char *name, const Operand *operands, uint32_t count) {
    Buffer given = {0}, taken = {0};
    for (uint32_t i = 0; i < count; i++)
        buffer_format(&given, "%s%s", i ? ", " : "", scalar_type_spelling(arena_of(scalars), operands[i].value->type));
    FOR_EACH_OVERLOAD(row, name) {
        Signature signature = signature_of(row);
        buffer_format(&taken, taken.length ? " or (" : "(");
        for (size_t i = 0; i < signature.letters.length; i++)
            buffer_format(&taken, "%s%s", i ? ", " : "", letter_spelling(signature.letters.bytes[i]));
        buffer_format(&taken, signature.repeats ? ", ...)" : ")");
    }
    scalar_fault(scalars, "\"%s\" does not take (%s)", name, buffer_string(&given));
    diagnose_hint(scalars->diagnostics, "it takes %s", buffer_string(&taken));
    buffer_free(&given);
    buffer_free(&taken);
    return NULL;
}

const Expression *scalar_call(Scalars *scalars, const char *name, Operand *operands, uint32_t count) {
    Call call = {scalars, &scalars->builder, name, NULL, ARENA_ARRAY(arena_of(scalars), Operand, count), count};
    uint32_t functions = call.builder->program->functions.count;
    bool constant = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!operands[i].value) return NULL;
        constant &= is_constant(operands[i].value);
    }
    for (int rereads = 0; rereads < 2; rereads++) {
        FOR_EACH_OVERLOAD(row, name) {
            if (!suits(&call, signature_of(row), operands, rereads)) continue;
            const Expression *result = apply(&call, row);
            if (!result || !constant || signature_of(row).varies) return result;
            result = fold_constant(scalars, result, NULL);
            if (is_constant(result)) call.builder->program->functions.count = functions;
            return result;
        }
    }
    return report_misfit(scalars, name, operands, count);
}

// What to write in place of a function of Flink or ksqlDB, or NULL.
static const char *counterpart_of(const char *name) {
    static const char *const counterparts[][2] = {
        {"tumble|tumble_start|tumble_end|tumble_rowtime",
         "FROM TUMBLE(stream, time, size) GROUP BY window_start, window_end"},
        {"hop|hop_start|hop_end|hop_rowtime", "FROM HOP(stream, time, slide, size) GROUP BY window_start, window_end"},
        {"session|session_start|session_end|session_rowtime",
         "FROM SESSION(stream PARTITION BY key, time, gap) GROUP BY key, window_start, window_end"},
        {"date_format|format_timestamp|timestamptostring", "strftime(time, '%Y-%m-%d %H:%M:%S')"},
        {"proctime", "now()"},
        {"unix_timestamp", "epoch(time)"},
        {"from_unixtime", "to_timestamp(seconds)"},
        {"to_timestamp_ltz", "epoch_ms(milliseconds)"},
        {"split_index", "split_part(text, separator, n), which counts from 1"},
        {"latest_by_offset", "last(value)"},
        {"earliest_by_offset", "first(value)"},
        {"collect|collect_list|collect_set", "array_agg([DISTINCT] value)"},
        {"count_distinct", "count(DISTINCT value)"},
        {"explode", "unnest(array)"},
    };
    for (size_t i = 0; i < COUNT_OF(counterparts); i++)
        if (is_among(name, counterparts[i][0])) return counterparts[i][1];
    return NULL;
}

bool scalar_require_function(Scalars *scalars, const char *name) {
    size_t first = 0;
    if (next_overload(name, &first, NULL)) return true;
    Suggestion suggestion = {.wanted = name};
    for (const char *const *other = sql_relational_functions; *other; other++) suggestion_offer(&suggestion, *other);
    FOR_EACH_OVERLOAD(row, NULL) {
        for (const char *names = row->names; *names;) {
            const char *known = arena_string(arena_of(scalars), take_name(&names));
            if (is_name_byte(*known) && !strchr(known, ' ')) suggestion_offer(&suggestion, known);
        }
    }
    scalar_fault(scalars, "unknown function \"%s\"", name);
    if (counterpart_of(name))
        diagnose_hint(scalars->diagnostics, "use %s", counterpart_of(name));
    else
        diagnose_suggestion(scalars->diagnostics, &suggestion);
    return false;
}
