// Text and patterns. Positions and lengths count characters, from 1.
#include "frontend/sql/scalar_parts.h"

#include <ctype.h>
#include <string.h>

static const Expression *folded_snippet(Scalars *scalars, const char *text, const Expression *value) {
    const Expression *result = SNIPPET(scalars, text, value);
    return is_constant(value) ? fold_constant(scalars, result, NULL) : result;
}

// The texts between the pattern's % signs. None if it needs the general matcher.
static StringList cut_pattern(Arena *arena, const Expression *pattern, const Expression *escape) {
    StringList pieces = {0};
    if (pattern->kind != EXPRESSION_TEXT || escape->kind != EXPRESSION_TEXT || escape->text.length > 1) return pieces;
    if (strlen(pattern->text.bytes) < pattern->text.length) return pieces;
    char *out = arena_zeroed(arena, pattern->text.length + 1);
    VECTOR_PUSH(arena, &pieces, out);
    for (const char *at = pattern->text.bytes; *at; at++) {
        bool escaped = *at == *escape->text.bytes;
        if (escaped ? !*++at : *at == '_') return (StringList){0};
        if (escaped || *at != '%')
            *out++ = *at;
        else
            VECTOR_PUSH(arena, &pieces, ++out);
    }
    return pieces;
}

static const Expression *make_like(Call *call) {
    Scalars *scalars = call->scalars;
    const Expression *parts[] = {argument(call, 0), argument(call, 1),
                                 call->count > 2 ? argument(call, 2) : build_text(call->builder, text_of(""))};
    for (size_t i = 0; i < COUNT_OF(parts) && is_named(call->name, "ilike"); i++)
        parts[i] = folded_snippet(scalars, "lower(a)", parts[i]);
    StringList pieces = cut_pattern(arena_of(scalars), parts[1], parts[2]);
    const char *const *piece = pieces.items;
    if (pieces.count == 3 && !*piece[0] && !*piece[2])
        return SNIPPET(scalars, "find(a, b, 0) >= 0", parts[0], build_text(call->builder, text_of(piece[1])));
    if (pieces.count == 0 || pieces.count > 2) return SNIPPET(scalars, "like(a, b, c)", parts[0], parts[1], parts[2]);
    Text first = text_of(piece[0]), last = text_of(piece[pieces.count - 1]);
    const char *text = pieces.count == 1 ? "a == b"
                       : !last.length    ? "slice(a, 0, d) == b"
                       : !first.length   ? "slice(a, length(a) - e, e) == c"
                                       : "length(a) >= d + e && slice(a, 0, d) == b && slice(a, length(a) - e, e) == c";
    return SNIPPET(scalars, text, parts[0], build_text(call->builder, first), build_text(call->builder, last),
                   build_i64(call->builder, (int64_t)first.length), build_i64(call->builder, (int64_t)last.length));
}

static void translate_similar(const char *pattern, char escape, Buffer *out) {
    bool in_class = false;
    buffer_format(out, "(?s)\\A(?:");
    for (const char *at = pattern; *at; at++) {
        if (*at == escape && at[1]) {
            at++;
            buffer_format(out, "\\%c", *at);
        } else if (!in_class && (*at == '%' || *at == '_')) {
            buffer_format(out, *at == '%' ? ".*" : ".");
        } else {
            buffer_format(out, *at == '\\' || (!in_class && strchr(".^$", *at)) ? "\\%c" : "%c", *at);
            in_class = in_class ? *at != ']' : *at == '[';
        }
    }
    buffer_format(out, ")\\z");
}

static const Expression *make_similar(Call *call) {
    const char *pattern = constant_text(call, 1, "the pattern of SIMILAR TO");
    const char *escape = call->count > 2 ? constant_text(call, 2, "the escape") : "\\";
    if (!pattern || !escape) return NULL;
    if (strlen(escape) > 1) return scalar_fault(call->scalars, "the escape must be one ASCII character, or none");
    Buffer regex = {0};
    translate_similar(pattern, *escape, &regex);
    call->operands[1].value = build_text(call->builder, buffer_text(&regex));
    buffer_free(&regex);
    return scalar_call(call->scalars, "regexp_matches", call->operands, 2);
}

// Puts the options, which are the last operand, into the pattern, and leaves in their place whether "g" was among them.
static bool apply_options(Call *call) {
    const char *options = constant_text(call, call->count - 1, "a regular expression's options");
    if (!options) return false;
    size_t known = strspn(options, is_named(call->name, "regexp_replace") ? "cimnsg" : "cimns");
    if (options[known])
        return scalar_fault(call->scalars, "\"%s\" takes no option '%c'", call->name, options[known]) != NULL;
    const char *blind = strrchr(options, 'i'), *exact = strrchr(options, 'c');
    const char *text =
        arena_format(arena_of(call->scalars), "\"(?%s%s%s)\" ++ a", blind && (!exact || exact < blind) ? "i" : "",
                     strpbrk(options, "mn") ? "m" : "", strchr(options, 's') ? "s" : "");
    if (strpbrk(options, "imns")) call->operands[1].value = folded_snippet(call->scalars, text, argument(call, 1));
    call->operands[call->count - 1].value = build_bool(call->builder, strchr(options, 'g') != NULL);
    return true;
}

static const Expression *make_with_options(Call *call) {
    return apply_options(call) ? call_snippet(call, call->text) : NULL;
}

// River's replacements also give "$" a meaning.
static const Expression *make_replace(Call *call) {
    if (call->count > 3 && !apply_options(call)) return NULL;
    call->operands[2].value = folded_snippet(
        call->scalars, "replace(replace(a, \"$\", \"$$\", true), \"\\\\&\", \"$&\", true)", argument(call, 2));
    return call_snippet(call, call->text);
}

static const Expression *concatenate(Call *call, const Operand *operands, uint32_t count) {
    if (count == 1)
        return is_optional(operands->value) ? SNIPPET(call->scalars, "present(a) ? unwrap(a) : \"\"", operands->value)
                                            : operands->value;
    const Expression *left = concatenate(call, operands, count / 2);
    return build_binary(call->builder, EXPRESSION_CONCATENATE, left,
                        concatenate(call, operands + count / 2, count - count / 2));
}

static const Expression *make_concat(Call *call) { return concatenate(call, call->operands, call->count); }

static const Expression *make_concat_ws(Call *call) {
    Operand texts = {scalar_call(call->scalars, "list_value", call->operands + 1, call->count - 1), call->builder->span,
                     false};
    return scalar_call(call->scalars, "array_to_string", (Operand[]){texts, call->operands[0]}, 2);
}

typedef struct Placeholder {
    bool left, zeros;
    int width, places; // -1 if there is none.
    char letter;
} Placeholder;

static int take_width(const char **at) {
    int number = -1;
    for (; isdigit((unsigned char)**at) && number < 1000; ++*at) number = (number < 0 ? 0 : number * 10) + (**at - '0');
    return number;
}

// placeholder := ["-"] ["0"] [width] ["." places] [letter]
static Placeholder take_placeholder(const char **at) {
    Placeholder placeholder = {.left = **at == '-', .places = -1};
    *at += placeholder.left;
    placeholder.zeros = **at == '0';
    placeholder.width = take_width(at);
    if (**at == '.') ++*at, placeholder.places = take_width(at);
    if (isalpha((unsigned char)**at)) placeholder.letter = *(*at)++;
    return placeholder;
}

static const Expression *fill_placeholder(Call *call, Placeholder placeholder, Operand operand) {
    Scalars *scalars = call->scalars;
    Builder *builder = call->builder;
    const Type *type = operand.value->type;
    const Expression *text;
    if (placeholder.letter == 'f' && type_is_number(type) && placeholder.places <= 18) {
        const Type *fixed =
            decimal_within(types_of(scalars), DECIMAL_DIGITS_MAX, placeholder.places < 0 ? 6 : placeholder.places);
        text = build_convert(builder, build_convert(builder, operand.value, fixed), &type_text);
    } else if (placeholder.letter == 'x' && type_is_integer(type) && placeholder.places < 0) {
        text = SNIPPET(scalars, "digits_of(a as% u64, 16u64, \"0123456789abcdef\")", operand.value);
    } else if (placeholder.places < 0 && (!placeholder.letter || placeholder.letter == 's' ||
                                          (placeholder.letter == 'd' && type_is_integer(type)))) {
        text = scalar_cast(scalars, operand.value, &type_text);
    } else {
        diagnose_error(scalars->diagnostics, operand.span, "the format's placeholder does not suit this %s",
                       scalar_type_spelling(arena_of(scalars), type));
        diagnose_hint(scalars->diagnostics,
                      "there are %%s for anything, %%d and %%x for integers, and %%.2f for numbers");
        return NULL;
    }
    if (placeholder.width < 0) return text;
    const char *padding = placeholder.left    ? "a ++ filling(b - character_count(a), \" \")"
                          : placeholder.zeros ? "zero_padded(a, b)"
                                              : "filling(b - character_count(a), \" \") ++ a";
    return SNIPPET(scalars, padding, text, build_i64(builder, placeholder.width));
}

// FORMAT takes DuckDB's {} if there is one, and otherwise PostgreSQL's %s, as PRINTF does.
static const Expression *make_format(Call *call) {
    const char *at = constant_text(call, 0, "the format");
    if (!at) return NULL;
    bool braces = is_named(call->name, "format") && (strstr(at, "{}") || strstr(at, "{:"));
    VECTOR(Operand) parts = {0};
    for (uint32_t used = 1; *at;) {
        size_t plain = strcspn(at, braces ? "{}" : "%");
        bool doubled = at[plain] && at[plain + 1] == at[plain];
        VECTOR_PUSH(arena_of(call->scalars), &parts,
                    (Operand){.value = build_text(call->builder, (Text){at, plain + doubled})});
        at += plain + (doubled ? 2 : 0);
        if (doubled || !*at) continue;
        at += 1 + (braces && at[1] == ':');
        Placeholder placeholder = take_placeholder(&at);
        if (braces ? *at++ != '}' : !placeholder.letter)
            return scalar_fault(call->scalars, "this format has a placeholder that is not supported");
        if (used == call->count) return scalar_fault(call->scalars, "this format needs more arguments");
        const Expression *text = fill_placeholder(call, placeholder, call->operands[used++]);
        if (!text) return NULL;
        VECTOR_PUSH(arena_of(call->scalars), &parts, (Operand){.value = text});
    }
    return parts.count ? concatenate(call, parts.items, parts.count) : argument(call, 0);
}

static const Expression *make_substring(Call *call) {
    const Expression *start = argument(call, 1),
                     *count = call->count > 2 ? argument(call, 2) : build_i64(call->builder, INT32_MAX);
    bool plain = start->kind == EXPRESSION_INTEGER && start->integer > 0 && count->kind == EXPRESSION_INTEGER &&
                 count->integer >= 0;
    return SNIPPET(call->scalars, plain ? "character_slice(a, b - 1, c)" : "substring(a, b, c)", argument(call, 0),
                   start, count);
}

#define GROUP_OF_MATCH "let m = regex_match(a, b) in c >= 0 && c < length(m) ? m[c] : \"\""
#define FULL_MATCH "regex_test(a, \"\\\\A(?:\" ++ b ++ \")\\\\z\")"

const Overload text_functions[] = {
    {"||", "tt", "a ++ b", NULL},
    {"concat", "!s*", NULL, make_concat},
    {"concat_ws", "!ts*", NULL, make_concat_ws},
    {"format|printf", "t", NULL, make_format},
    {"format|printf", "ta*", NULL, make_format},
    {"length|len|char_length|character_length", "t", "character_count(a)", NULL},
    {"octet_length|strlen", "t", "length(a)", NULL},
    {"bit_length", "t", "length(a) * 8", NULL},
    {"lower|lcase", "t", "lower(a)", NULL},
    {"upper|ucase", "t", "upper(a)", NULL},
    {"initcap", "t", "initcap(a)", NULL},
    {"trim|btrim", "t", "trim_end(trim_start(a, \" \"), \" \")", NULL},
    {"trim|btrim", "tt", "trim_end(trim_start(a, b), b)", NULL},
    {"ltrim", "t", "trim_start(a, \" \")", NULL},
    {"ltrim", "tt", "trim_start(a, b)", NULL},
    {"rtrim", "t", "trim_end(a, \" \")", NULL},
    {"rtrim", "tt", "trim_end(a, b)", NULL},
    {"substring|substr", "ti", NULL, make_substring},
    {"substring|substr", "tii", NULL, make_substring},
    {"substring", "tr", "let m = regex_match(a, b) in length(m) > 0 ? some(m[min(1, length(m) - 1)]) : zero(text?)",
     NULL},
    {"[]", "ti", "substring(a, b, 1)", NULL},
    {"[:]", "ti", "characters_between(a, b, -1)", NULL},
    {"[:]", "tii", "characters_between(a, b, c)", NULL},
    {"left", "ti", "character_slice(a, 0, b < 0 ? character_count(a) + b : b)", NULL},
    {"right", "ti", "character_slice(a, b < 0 ? -b : character_count(a) - b, length(a))", NULL},
    {"overlay", "tti", "overlay(a, b, c, character_count(b))", NULL},
    {"overlay", "ttii", "overlay(a, b, c, d)", NULL},
    {"lpad", "~ti", "filling(b - character_count(a), \" \") ++ character_slice(a, 0, b)", NULL},
    {"lpad", "~tit", "filling(b - character_count(a), c) ++ character_slice(a, 0, b)", NULL},
    {"rpad", "~ti", "character_slice(a, 0, b) ++ filling(b - character_count(a), \" \")", NULL},
    {"rpad", "~tit", "character_slice(a, 0, b) ++ filling(b - character_count(a), c)", NULL},
    {"repeat", "~ti", "repeated(a, b)", NULL},
    {"reverse", "t", "reversed_text(a)", NULL},
    {"replace", "ttt", "replace(a, b, c, true)", NULL},
    {"translate", "ttt", "translate(a, b, c)", NULL},
    {"strpos|instr", "tt", "position(a, b)", NULL},
    {"contains", "tt", "find(a, b, 0) >= 0", NULL},
    {"starts_with|prefix", "tt", "slice(a, 0, length(b)) == b", NULL},
    {"ends_with|suffix", "tt", "slice(a, length(a) - length(b), length(b)) == b", NULL},
    {"split|string_split|str_split|string_to_array", "tt", "split_text(a, b)", NULL},
    {"split_part", "tti", "split_part(a, b, c)", NULL},
    {"ascii", "t", "code_point(a)", NULL},
    {"unicode|ord", "t", "a == \"\" ? -1 : code_point(a)", NULL},
    {"chr", "i", "code_point_text(a)", NULL},
    {"hex|to_hex", "i", "digits_of(a as% u64, 16u64, \"0123456789ABCDEF\")", NULL},
    {"bin|to_binary", "i", "digits_of(a as% u64, 2u64, \"01\")", NULL},
    {"levenshtein|editdist3", "tt", "levenshtein(a, b)", NULL},
    {"like|ilike", "tt", NULL, make_like},
    {"like|ilike", "ttt", NULL, make_like},
    {"similar to", "tt", NULL, make_similar},
    {"similar to", "ttt", NULL, make_similar},
    {"regexp_matches|regexp_like", "tr", "regex_test(a, b)", NULL},
    {"regexp_matches|regexp_like", "trt", "regex_test(a, b)", make_with_options},
    {"~*", "tr", "regex_test(a, \"(?i)\" ++ b)", NULL},
    {"regexp_full_match", "tr", FULL_MATCH, NULL},
    {"regexp_full_match", "trt", FULL_MATCH, make_with_options},
    {"regexp_extract", "tr", "let m = regex_match(a, b) in length(m) > 0 ? m[0] : \"\"", NULL},
    {"regexp_extract", "tri", GROUP_OF_MATCH, NULL},
    {"regexp_extract", "trit", GROUP_OF_MATCH, make_with_options},
    {"regexp_substr", "tr", "let m = regex_match(a, b) in length(m) > 0 ? some(m[0]) : zero(text?)", NULL},
    {"regexp_match", "tr", "groups_of(regex_match(a, b))", NULL},
    {"regexp_match", "trt", "groups_of(regex_match(a, b))", make_with_options},
    {"regexp_extract_all", "tr", "regex_pieces(a, b, 0)", NULL},
    {"regexp_extract_all", "tri", "c < 0 ? zero([text]) : regex_pieces(a, b, c)", NULL},
    {"regexp_count", "tr", "length(regex_pieces(a, b, 0))", NULL},
    {"regexp_split_to_array|string_split_regex|str_split_regex", "tr", "regex_pieces(a, b, -1)", NULL},
    {"regexp_replace", "trt", "regex_replace(a, b, c, false)", make_replace},
    {"regexp_replace", "trtt", "regex_replace(a, b, c, d)", make_replace},
    {0},
};
