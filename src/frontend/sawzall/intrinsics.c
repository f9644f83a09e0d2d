// Checks calls of the intrinsics. Most have fixed types, and are one River expression.
#include "frontend/sawzall/checker.h"

#include "runtime/builtins.h"

#include <string.h>

// A letter is a type: b bool, y bytes, f float, i int, s string and t time, or in capitals an array of it. As a
// parameter, r is a pattern, z a zone that may be left out, and 1 an int that is 1 if left out.
typedef struct Plain {
    const char *name, *parameters;
    char result;
    bool fails;
    const char *code;
} Plain;

#define MATHS(name)                                                                                                    \
    { #name, "f", 'f', false, #name "(a)" }
#define TIME_PART(name, letter)                                                                                        \
    { #name, "tz", 'i', true, "szl_time_part(a as% i64, b, \"" letter "\")" }
#define TIME_START(name, letter)                                                                                       \
    { #name, "tz", 't', true, "szl_time_start(a as% i64, b, \"" letter "\") as% u64" }
#define TIME_STEP(name, letter)                                                                                        \
    { #name, "t1z", 't', true, "szl_time_step(a as% i64, c, \"" letter "\", b) as% u64" }
#define POSITION(search) "let whole = b in let at = " search " in at < 0 ? at : character_count(slice(whole, 0, at))"

static const Plain plain[] = {
    MATHS(log10),
    MATHS(exp),
    MATHS(sqrt),
    MATHS(sin),
    MATHS(cos),
    MATHS(tan),
    MATHS(asin),
    MATHS(acos),
    MATHS(atan),
    MATHS(sinh),
    MATHS(cosh),
    MATHS(tanh),
    MATHS(asinh),
    MATHS(acosh),
    MATHS(atanh),
    MATHS(ceil),
    MATHS(floor),
    MATHS(round),
    MATHS(trunc),
    {"ln", "f", 'f', false, "log(a)"},
    {"pow", "ff", 'f', false, "pow(a, b)"},
    {"atan2", "ff", 'f', false, "atan2(a, b)"},
    {"fabs", "f", 'f', false, "abs(a)"},
    {"abs", "f", 'f', false, "abs(a)"},
    {"abs", "i", 'i', false, "let x = a in x < 0 ? 0 -% x : x"},
    {"isnan", "f", 'b', false, "let x = a in x != x"},
    {"isinf", "f", 'b', false, "abs(a) == inf"},
    {"isfinite", "f", 'b', false, "abs(a) < inf"},
    {"isnormal", "f", 'b', false, "let x = abs(a) in x >= 2.2250738585072014e-308 && x < inf"},
    {"min", "ii", 'i', false, "min(a, b)"},
    {"min", "tt", 't', false, "min(a, b)"},
    {"min", "ss", 's', false, "min(a, b)"},
    {"min", "ff", 'f', false, "let x = a in let y = b in x < y ? x : y"},
    {"max", "ii", 'i', false, "max(a, b)"},
    {"max", "tt", 't', false, "max(a, b)"},
    {"max", "ss", 's', false, "max(a, b)"},
    {"max", "ff", 'f', false, "let x = a in let y = b in x < y ? y : x"},
    {"highbit", "i", 'i', false, "szl_high_bit(a)"},
    {"rand", "", 'f', false, "max(random(), 1e-300)"},
    {"nrand", "i", 'i', true, "szl_random_below(a)"},
    {"now", "", 't', false, "now() as i64 as% u64"},
    TIME_PART(yearof, "Y"),
    TIME_PART(monthof, "m"),
    TIME_PART(dayofmonth, "d"),
    TIME_PART(dayofweek, "u"),
    TIME_PART(dayofyear, "j"),
    TIME_PART(hourof, "H"),
    TIME_PART(minuteof, "M"),
    TIME_PART(secondof, "S"),
    TIME_START(trunctoyear, "Y"),
    TIME_START(trunctomonth, "m"),
    TIME_START(trunctoday, "d"),
    TIME_START(trunctohour, "H"),
    TIME_START(trunctominute, "M"),
    {"trunctosecond", "tz", 't', false, "let zone = b in a / 1000000u64 * 1000000u64"},
    TIME_STEP(addyear, "Y"),
    TIME_STEP(addmonth, "m"),
    TIME_STEP(addweek, "W"),
    TIME_STEP(addday, "d"),
    {"formattime", "stz", 's', true, "szl_format_time(b as% i64, c, a)"},
    {"lowercase", "s", 's', false, "lower(a)"},
    {"uppercase", "s", 's', false, "upper(a)"},
    {"strfind", "ss", 'i', false, POSITION("find(whole, a, 0)")},
    {"strrfind", "ss", 'i', false, POSITION("find_last(whole, a, length(whole))")},
    {"bytesfind", "yy", 'i', false, "find(b as text, a as text, 0)"},
    {"bytesrfind", "yy", 'i', false, "let whole = b as text in find_last(whole, a as text, length(whole))"},
    {"strreplace", "sssb", 's', false, "replace(a, b, c, d)"},
    {"match", "rs", 'b', true, "regex_test(b, a)"},
    {"matchstrs", "rs", 'S', true, "szl_match_texts(b, a)"},
    {"matchposns", "rs", 'I', true, "szl_match_positions(b, a)"},
    {"splitcsvline", "y", 'Y', false, "szl_split_csv_line(a as text)"},
    {"splitcsv", "yI", 'Y', true, "szl_split_csv(a as text, b)"},
    {"tobase64", "yb", 'y', false, "szl_to_base64(a as text, b) as bytes"},
    {"frombase64", "yb", 'y', true, "szl_from_base64(a as text, b) as bytes"},
    {"gzip", "y", 'y', true, "szl_compress(a as text, \"gzip\") as bytes"},
    {"gunzip", "y", 'y', true, "szl_expand(a as text, \"gzip\") as bytes"},
    {"zlibcompress", "yb", 'y', true, "szl_compress(a as text, b ? \"bare\" : \"zlib\") as bytes"},
    {"zlibuncompress", "yb1", 'y', true,
     "let buffer_size = c in szl_expand(a as text, b ? \"bare\" : \"zlib\") as bytes"},
    {"load", "s", 'y', true, "szl_load(a) as bytes"},
    {"getenv", "s", 's', true, "szl_string(szl_environment(a))"},
};

static const SzlType *type_of_letter(Checker *checker, char letter) {
    static const char letters[] = "byfistrz1YIS";
    static const SzlKind kinds[] = {SZL_BOOL,   SZL_BYTES,  SZL_FLOAT, SZL_INT,   SZL_STRING, SZL_TIME,
                                    SZL_STRING, SZL_STRING, SZL_INT,   SZL_BYTES, SZL_INT,    SZL_STRING};
    const SzlType *type = szl_plain_type(kinds[strchr(letters, letter) - letters]);
    return letter >= 'A' && letter <= 'Z' ? szl_array_type(checker->arena, type) : type;
}

typedef struct Call {
    Checker *checker;
    const Token *name;
    TermList arguments;
    Span span;
} Call;

static Term *refuse_call(const Call *call, const char *takes) {
    bool faulty = false;
    FOR_EACH(argument, call->arguments) faulty |= (*argument)->type->kind == SZL_FAULTY;
    if (!faulty) szl_fault(call->checker, call->span, "%s takes %s", call->name->text, takes);
    return szl_faulty_term(call->checker, call->span);
}

static Term *finish(const Call *call, TermKind kind, const SzlType *type) {
    return szl_term(call->checker, (Term){kind, type, call->span, .operands = call->arguments});
}

static void check_pattern(Checker *checker, const Term *term) {
    const Term *pattern = szl_constant(term);
    const char *fault =
        pattern && pattern->type->kind == SZL_STRING ? regex_fault(checker->arena, pattern->text) : NULL;
    if (fault) szl_fault(checker, term->span, "%s", fault);
}

static bool suits(const Call *call, const char *parameters) {
    if (call->arguments.count < strcspn(parameters, "z1") || call->arguments.count > strlen(parameters)) return false;
    for (uint32_t i = 0; i < call->arguments.count; i++)
        if (!szl_fits(call->arguments.items[i], type_of_letter(call->checker, parameters[i]))) return false;
    return true;
}

static Term *apply_plain(Call *call, const Plain *form) {
    Checker *checker = call->checker;
    if (form->parameters[0] == 'r') check_pattern(checker, call->arguments.items[0]);
    for (const char *letter = form->parameters + call->arguments.count; *letter; letter++) {
        Term *given = *letter == '1' ? szl_integer_term(checker, SZL_INT, 1, call->span)
                                     : szl_string_term(checker, text_of(""), call->span);
        VECTOR_PUSH(checker->arena, &call->arguments, given);
    }
    Term *term = finish(call, TERM_PLAIN, type_of_letter(checker, form->result));
    term->code = form->code;
    term->varies = strstr(form->code, "random") || strstr(form->code, "now()");
    term->fallible |= form->fails;
    return term;
}

static Term *check_plain(Call *call) {
    Arena *arena = call->checker->arena;
    const char *takes = "";
    for (const Plain *form = plain; form < plain + COUNT_OF(plain); form++) {
        if (!token_is(call->name, form->name)) continue;
        if (suits(call, form->parameters)) return apply_plain(call, form);
        takes = arena_format(arena, "%s%s(", takes, *takes ? " or " : "");
        for (const char *letter = form->parameters; *letter; letter++)
            takes = arena_format(arena, "%s%s%s%s", takes, letter == form->parameters ? "" : ", ",
                                 strchr("z1", *letter) ? "optional " : "",
                                 szl_spell(call->checker, type_of_letter(call->checker, *letter)));
        takes = arena_format(arena, "%s)", takes);
    }
    return refuse_call(call, takes);
}

// The first argument's type if there are this many; else one that nothing takes.
static const SzlType *first_type(const Call *call, uint32_t count) {
    return call->arguments.count == count ? call->arguments.items[0]->type : szl_plain_type(SZL_VOID);
}

// A composite is a string if it can be, and otherwise an array or a map.
static const SzlType *measured_type(const Call *call) {
    if (call->arguments.count == 1 && !szl_fits(call->arguments.items[0], szl_plain_type(SZL_STRING)))
        szl_settle(call->checker, call->arguments.items[0], false);
    return first_type(call, 1);
}

static Term *check_len(Call *call) {
    const SzlType *type = measured_type(call);
    if (!szl_is_sequence(type) && type->kind != SZL_MAP) return refuse_call(call, "one array, map, string or bytes");
    return finish(call, TERM_LEN, szl_plain_type(SZL_INT));
}

static Term *check_fingerprint(Call *call) {
    const SzlType *type = measured_type(call);
    if (!szl_is_basic(type) && (type->kind < SZL_ARRAY || type->kind == SZL_TABLE))
        return refuse_call(call, "one value that is no table");
    return finish(call, TERM_FINGERPRINT, szl_plain_type(SZL_FINGERPRINT));
}

static Term *check_def(Call *call) {
    if (call->arguments.count == 1) szl_settle(call->checker, call->arguments.items[0], true);
    SzlKind kind = first_type(call, 1)->kind;
    return kind == SZL_VOID || kind == SZL_UNSETTLED ? refuse_call(call, "one value")
                                                     : finish(call, TERM_DEF, szl_plain_type(SZL_BOOL));
}

static Term *check_keys(Call *call) {
    const SzlType *map = first_type(call, 1);
    if (map->kind != SZL_MAP) return refuse_call(call, "one map");
    return finish(call, TERM_KEYS, szl_array_type(call->checker->arena, szl_part(map, 0)));
}

static Term *check_search(Call *call) {
    bool looks_up = token_is(call->name, "lookup");
    const SzlType *map = first_type(call, looks_up ? 3 : 2);
    if (map->kind != SZL_MAP)
        return refuse_call(call, looks_up ? "a map, a key and a value to give if that is missing" : "a map and a key");
    szl_require(call->checker, call->arguments.items[1], szl_part(map, 0), "the key");
    if (!looks_up) return finish(call, TERM_HAS_KEY, szl_plain_type(SZL_BOOL));
    szl_require(call->checker, call->arguments.items[2], map->element.type, "the value");
    return finish(call, TERM_LOOKUP, map->element.type);
}

static bool compares(const SzlType *function, const SzlType *item) {
    return function->kind == SZL_FUNCTION && function->parts.count == 2 && function->element.type->kind == SZL_INT &&
           szl_types_equal(szl_part(function, 0), item) && szl_types_equal(szl_part(function, 1), item);
}

static Term *check_sort(Call *call) {
    bool has_order = call->arguments.count == 2;
    const SzlType *array = first_type(call, has_order ? 2 : 1);
    if (array->kind != SZL_ARRAY || !szl_is_basic(array->element.type) ||
        (has_order && !compares(call->arguments.items[1]->type, array->element.type)))
        return refuse_call(call, "an array of a basic type");
    if (has_order)
        diagnose_warning(call->checker->cursor.diagnostics, call->arguments.items[1]->span,
                         "as in szl, this comparison is never called, and the order is the usual one");
    if (token_is(call->name, "sort")) return finish(call, TERM_SORT, array);
    return finish(call, TERM_SORT_INDEXES, type_of_letter(call->checker, 'I'));
}

static Term *acting(Term *term) {
    term->acts = true;
    return term;
}

static Term *check_assert(Call *call) {
    if (!suits(call, "bz")) return refuse_call(call, "a bool, and perhaps a string to say if it is false");
    return acting(finish(call, TERM_ASSERT, szl_plain_type(SZL_VOID)));
}

static Term *check_format(Call *call) { return szl_check_format(call->checker, call->arguments, call->span); }

static Term *check_debug(Call *call) {
    Checker *checker = call->checker;
    const Term *command = first_type(call, call->arguments.count + !call->arguments.count)->kind == SZL_STRING
                              ? szl_constant(call->arguments.items[0])
                              : NULL;
    if (!command || !text_is(command->text, "print"))
        return refuse_call(call, "\"print\" and a format; no other command is supported");
    SzlTable *output = checker->script->tables.items[TABLE_OUTPUT];
    szl_note_emission(checker, output);
    call->arguments = TERMS(
        checker, szl_check_format(checker, szl_terms(checker, call->arguments.items + 1, call->arguments.count - 1),
                                  call->span));
    return acting(finish(call, TERM_PRINT, szl_plain_type(SZL_INT)));
}

// "(" type {"," term} ")"
static const SzlType *parse_typed_arguments(Call *call) {
    Checker *checker = call->checker;
    cursor_expect(&checker->cursor, "(");
    const SzlType *type = szl_parse_type(checker, false);
    while (cursor_accept(&checker->cursor, ",")) {
        Term *argument = szl_parse_term(checker);
        VECTOR_PUSH(checker->arena, &call->arguments, argument);
    }
    cursor_expect(&checker->cursor, ")");
    call->span = cursor_span_from(&checker->cursor, call->name);
    return type;
}

static Term *parse_convert(Call *call) {
    const SzlType *type = parse_typed_arguments(call);
    TermList given = call->arguments;
    if (given.count < 1 || given.count > 2)
        return refuse_call(call, "a type, a value and perhaps a base, zone or encoding");
    return szl_convert(call->checker, type, given.items[0], given.count == 2 ? given.items[1] : NULL, call->span);
}

static Term *parse_new(Call *call) {
    const SzlType *type = parse_typed_arguments(call);
    TermList given = call->arguments;
    if (szl_is_sequence(type) ? given.count != 2 : type->kind != SZL_MAP || given.count > 1)
        return refuse_call(call, "an array, string or bytes type, a length and an item; or a map type");
    if (given.count > 0) szl_require(call->checker, given.items[0], szl_plain_type(SZL_INT), "the length");
    if (given.count > 1) szl_require(call->checker, given.items[1], szl_element_of(type), "the item");
    Term *term = finish(call, TERM_NEW, type);
    term->fallible = true;
    return term;
}

static Term *parse_regex(Call *call) {
    static const struct {
        SzlKind kind;
        uint64_t base;
        const char *pattern;
    } patterns[] = {
        {SZL_INT, 0, "([-+]?(0x[[:xdigit:]]+|0[0-7]+|[[:digit:]]+))"},
        {SZL_INT, 8, "([-+]?[0-7]+)"},
        {SZL_INT, 10, "([-+]?[[:digit:]]+)"},
        {SZL_INT, 16, "([-+]?(0x)?[[:xdigit:]]+)"},
        {SZL_FLOAT, 0, "([-+]?(([[:digit:]]+(\\.[[:digit:]]*)?|\\.[[:digit:]]+)([eE][-+]?[[:digit:]]+)?))"}};
    const SzlType *type = parse_typed_arguments(call);
    const Term *base =
        type->kind == SZL_INT && first_type(call, 1)->kind == SZL_INT ? szl_constant(call->arguments.items[0]) : NULL;
    for (size_t i = 0; i < COUNT_OF(patterns) && (base || !call->arguments.count); i++)
        if (patterns[i].kind == type->kind && patterns[i].base == (base ? base->integer : 0))
            return szl_string_term(call->checker, text_of(patterns[i].pattern), call->span);
    return refuse_call(call, "the type float, or int and perhaps the base 8, 10 or 16");
}

static void parse_saw_argument(Call *call, SzlKind kind, const char *what) {
    Term *argument = szl_parse_term(call->checker);
    szl_require(call->checker, argument, szl_plain_type(kind), what);
    VECTOR_PUSH(call->checker->arena, &call->arguments, argument);
}

// "(" [count ","] text {"," ["skip" | "submatch" | "rest"] term} ")"
static Term *parse_saw(Call *call) {
    Checker *checker = call->checker;
    Cursor *cursor = &checker->cursor;
    bool once = token_is(call->name, "saw");
    cursor_expect(cursor, "(");
    if (token_is(call->name, "sawn")) {
        parse_saw_argument(call, SZL_INT, "the count");
        cursor_expect(cursor, ",");
    } else {
        call->arguments = TERMS(checker, szl_integer_term(checker, SZL_INT, once ? 1 : INT64_MAX, call->name->span));
    }
    parse_saw_argument(call, SZL_STRING, "what is searched");
    VECTOR(char) roles = {0};
    bool stores = false;
    while (cursor_accept(cursor, ",")) {
        if (stores && !once)
            cursor_fail(cursor, cursor_peek(cursor, 0)->span, "only in \"saw\" can anything follow \"rest\"");
        char role = (char)(cursor_accept(cursor, "skip")       ? 'k'
                           : cursor_accept(cursor, "submatch") ? 's'
                           : cursor_accept(cursor, "rest")     ? 'r'
                                                               : 'm');
        parse_saw_argument(call, SZL_STRING, role == 'r' ? "the place for the rest" : "the pattern");
        (role == 'r' ? szl_note_change : check_pattern)(checker, call->arguments.items[call->arguments.count - 1]);
        VECTOR_PUSH(checker->arena, &roles, role);
        stores |= role == 'r';
    }
    cursor_expect(cursor, ")");
    call->span = cursor_span_from(cursor, call->name);
    if (roles.count == 0) return refuse_call(call, "at least one pattern");
    return szl_term(checker, (Term){TERM_SAW, type_of_letter(checker, 'S'), call->span, call->arguments,
                                    .fallible = true, .acts = stores, .text = {roles.items, roles.count}});
}

static Term *refuse_unsupported(Call *call) {
    cursor_fail(&call->checker->cursor, call->name->span,
                arena_format(call->checker->arena, "the intrinsic %s is not supported", call->name->text));
    return szl_faulty_term(call->checker, call->name->span);
}

typedef struct Special {
    const char *name;
    Term *(*check)(Call *call);
    bool parses; // It reads its own arguments.
} Special;

static const Special specials[] = {
    {"len", check_len, false},
    {"fingerprintof", check_fingerprint, false},
    {"def", check_def, false},
    {"keys", check_keys, false},
    {"haskey", check_search, false},
    {"lookup", check_search, false},
    {"sort", check_sort, false},
    {"sortx", check_sort, false},
    {"assert", check_assert, false},
    {"format", check_format, false},
    {"DEBUG", check_debug, false},
    {"convert", parse_convert, true},
    {"new", parse_new, true},
    {"regex", parse_regex, true},
    {"saw", parse_saw, true},
    {"sawn", parse_saw, true},
    {"sawzall", parse_saw, true},
    {"inproto", refuse_unsupported, true},
    {"clearproto", refuse_unsupported, true},
    {"inprotocount", refuse_unsupported, true},
    {"getresourcestats", refuse_unsupported, true},
    {"dbconnect", refuse_unsupported, true},
    {"dbquery", refuse_unsupported, true},
    {"getadditionalinput", refuse_unsupported, true},
    {"setadditionalinput", refuse_unsupported, true},
    {"lockadditionalinput", refuse_unsupported, true},
};

static Special find_intrinsic(const char *name) {
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (strcmp(specials[i].name, name) == 0) return specials[i];
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (strcmp(plain[i].name, name) == 0) return (Special){name, check_plain, false};
    return (Special){0};
}

bool szl_is_intrinsic(const char *name) { return find_intrinsic(name).name != NULL; }

void szl_suggest_intrinsics(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(specials); i++) suggestion_offer(suggestion, specials[i].name);
    for (size_t i = 0; i < COUNT_OF(plain); i++) suggestion_offer(suggestion, plain[i].name);
}

Term *szl_parse_intrinsic(Checker *checker) {
    Call call = {checker, .name = cursor_take(&checker->cursor)};
    Special special = find_intrinsic(call.name->text);
    if (!cursor_sees(&checker->cursor, "(")) {
        szl_fault(checker, call.name->span, "%s is an intrinsic, so it can only be called", call.name->text);
        return szl_faulty_term(checker, call.name->span);
    }
    if (!special.parses) call.arguments = szl_parse_arguments(checker);
    call.span = cursor_span_from(&checker->cursor, call.name);
    return special.check(&call);
}
