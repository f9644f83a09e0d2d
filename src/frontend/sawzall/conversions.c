// Conversions: which there are, and their River.
#include "frontend/sawzall/checker.h"
#include "frontend/sawzall/lowering.h"

typedef struct Conversion {
    SzlKind from, to;
    const char *code; // On the value a and the extra b.
    bool fails;
    SzlKind extra;        // SZL_INT or SZL_STRING; SZL_BOOL, which is zero, for none.
    const char *fallback; // River for a missing extra; NULL if it must be given.
} Conversion;

static const Conversion conversions[] = {
    {SZL_BOOL, SZL_INT, .code = "a as i64"},
    {SZL_BOOL, SZL_UINT, .code = "a as u64"},
    {SZL_BOOL, SZL_STRING, .code = "a as text"},
    {SZL_BYTES, SZL_FINGERPRINT, "szl_unpack(a as text, \"fixed64-big\", false) as% u64", .fails = true},
    {SZL_BYTES, SZL_INT, "szl_unpack(a as text, b, true)", true, SZL_STRING, NULL},
    {SZL_BYTES, SZL_UINT, "szl_unpack(a as text, b, false) as% u64", true, SZL_STRING, NULL},
    {SZL_BYTES, SZL_STRING, "szl_decode(a as text, b)", true, SZL_STRING, "\"UTF-8\""},
    {SZL_FINGERPRINT, SZL_BYTES, .code = "szl_pack(a as% i64, \"fixed64-big\", false) as bytes"},
    {SZL_FINGERPRINT, SZL_INT, .code = "a as% i64"},
    {SZL_FINGERPRINT, SZL_UINT, .code = "a"},
    {SZL_FINGERPRINT, SZL_STRING, .code = "\"0x\" ++ szl_format_integer(\"%.16x\", a as% i64) ++ \"P\""},
    {SZL_FLOAT, SZL_INT, .code = "szl_truncate(a, true)"},
    {SZL_FLOAT, SZL_UINT, .code = "szl_truncate(a, false) as% u64"},
    {SZL_FLOAT, SZL_STRING, .code = "szl_float_text(a, true)"},
    {SZL_INT, SZL_BYTES, "szl_pack(a, b, true) as bytes", true, SZL_STRING, NULL},
    {SZL_INT, SZL_FINGERPRINT, .code = "a as% u64"},
    {SZL_INT, SZL_FLOAT, .code = "a as f64"},
    {SZL_INT, SZL_STRING, "szl_integer_text(a, b, true)", true, SZL_INT, "10"},
    {SZL_INT, SZL_TIME, .code = "a as% u64"},
    {SZL_INT, SZL_UINT, .code = "a as% u64"},
    {SZL_STRING, SZL_BOOL, .code = "let start = slice(a, 0, 1) in start == \"t\" || start == \"T\""},
    {SZL_STRING, SZL_BYTES, "szl_encode(a, b) as bytes", true, SZL_STRING, "\"UTF-8\""},
    {SZL_STRING, SZL_FINGERPRINT, "szl_parse_integer(a, b, false) as% u64", true, SZL_INT, "0"},
    {SZL_STRING, SZL_FLOAT, "szl_parse_float(a)", .fails = true},
    {SZL_STRING, SZL_INT, "szl_parse_integer(a, b, true)", true, SZL_INT, "0"},
    {SZL_STRING, SZL_TIME, "szl_parse_time(a, b) as% u64", true, SZL_STRING, "\"\""},
    {SZL_STRING, SZL_UINT, "szl_parse_integer(a, b, false) as% u64", true, SZL_INT, "0"},
    {SZL_TIME, SZL_INT, .code = "a as% i64"},
    {SZL_TIME, SZL_UINT, .code = "a"},
    {SZL_TIME, SZL_STRING, "szl_time_text(a as% i64, b)", true, SZL_STRING, "\"\""},
    {SZL_UINT, SZL_BYTES, "szl_pack(a as% i64, b, false) as bytes", true, SZL_STRING, NULL},
    {SZL_UINT, SZL_FINGERPRINT, .code = "a"},
    {SZL_UINT, SZL_FLOAT, .code = "a as f64"},
    {SZL_UINT, SZL_INT, .code = "a as% i64"},
    {SZL_UINT, SZL_STRING, "szl_integer_text(a as% i64, b, false)", true, SZL_INT, "10"},
    {SZL_UINT, SZL_TIME, .code = "a"},
};

// NULL unless both types are basic, and the extra, which may be NULL, suits.
static const Conversion *find_basic(const SzlType *from, const SzlType *to, const SzlType *extra) {
    for (const Conversion *found = conversions; found < conversions + COUNT_OF(conversions); found++) {
        if (found->from != from->kind || found->to != to->kind) continue;
        bool takes_extra = found->extra != SZL_BOOL;
        return (extra ? takes_extra && extra->kind == found->extra : !takes_extra || found->fallback) ? found : NULL;
    }
    return NULL;
}

static bool holds_ints(const SzlType *type) { return type->kind == SZL_ARRAY && type->element.type->kind == SZL_INT; }

static bool converts_item(const SzlType *from, const SzlType *to, const SzlType *extra) {
    return (!extra && szl_types_equal(from, to)) || find_basic(from, to, extra);
}

static bool converts(const SzlType *from, const SzlType *to, const SzlType *extra) {
    bool names_encoding = extra && extra->kind == SZL_STRING;
    if (converts_item(from, to, extra)) return true;
    if (from->kind == SZL_STRING) return holds_ints(to) && names_encoding;
    if (to->kind == SZL_STRING)
        return from->kind >= SZL_ARRAY && from->kind <= SZL_FUNCTION &&
               (!extra || (holds_ints(from) && names_encoding));
    if (from->kind != SZL_ARRAY) return false;
    const SzlType *item = from->element.type;
    if (to->kind == SZL_ARRAY) return converts_item(item, to->element.type, extra);
    if (extra) return false;
    if (to->kind == SZL_MAP)
        return converts_item(item, szl_part(to, 0), NULL) && converts_item(item, to->element.type, NULL);
    bool all = to->kind == SZL_TUPLE && !to->open && !szl_type_recurs(to);
    for (uint32_t i = 0; all && i < to->parts.count; i++) all = converts(item, szl_part(to, i), NULL);
    return all;
}

Term *szl_convert(Checker *checker, const SzlType *type, Term *value, Term *extra, Span span) {
    if (value->type->kind == SZL_UNSETTLED && szl_fits(value, type)) return value;
    szl_settle(checker, value, true);
    if (!szl_require_value(checker, value) || type->kind == SZL_FAULTY || (extra && !szl_require_value(checker, extra)))
        return szl_faulty_term(checker, span);
    const SzlType *extra_type = extra ? extra->type : NULL;
    bool miscounts =
        value->kind == TERM_COMPOSITE && type->kind == SZL_TUPLE && value->operands.count != type->parts.count;
    if (miscounts || !converts(value->type, type, extra_type)) {
        if (szl_fault(checker, span, "%s cannot be converted to %s%s", szl_spell(checker, value->type),
                      szl_spell(checker, type), extra ? " with this second argument" : "") &&
            !extra && converts(value->type, type, szl_plain_type(SZL_STRING)))
            diagnose_hint(checker->cursor.diagnostics, "name an encoding as a second argument");
        return szl_faulty_term(checker, span);
    }
    const Conversion *basic = find_basic(value->type, type, extra_type);
    bool fails = basic ? basic->fails : !szl_types_equal(value->type, type);
    return szl_term(checker, (Term){TERM_CONVERT, type, span,
                                    extra ? TERMS(checker, value, extra) : TERMS(checker, value), .fallible = fails});
}

static const Expression *convert(Lowering *lowering, const SzlType *from, const SzlType *to, const Expression *value,
                                 const Expression *extra);

static const Expression *convert_to_tuple(Lowering *lowering, const SzlType *item, const SzlType *to,
                                          const Expression *items) {
    Builder *builder = &lowering->builder;
    const Expression **fields = ARENA_ARRAY(lowering->arena, const Expression *, to->parts.count);
    build_fail_if(builder, CODE(lowering, "length(a) != b", items, build_i64(builder, to->parts.count)),
                  arena_format(lowering->arena, "the array must have %u items to become this tuple", to->parts.count));
    for (uint32_t i = 0; i < to->parts.count; i++)
        fields[i] =
            convert(lowering, item, szl_part(to, i), CODE(lowering, "a[b]", items, build_i64(builder, i)), NULL);
    return build_compose(builder, szl_river_type(lowering, to), fields, to->parts.count);
}

static const Expression *convert_items(Lowering *lowering, const SzlType *item, const SzlType *to,
                                       const Expression *items, const Expression *extra) {
    Builder *builder = &lowering->builder;
    const Expression *result =
        build_let_statement(builder, "converted", build_zero(builder, szl_contents_type(lowering, to)));
    if (to->kind == SZL_ARRAY) {
        const Nest *loop = nest_open_for(builder, items);
        build_append(builder, result, convert(lowering, item, to->element.type, loop->item, extra));
        nest_close(builder, loop);
        return szl_wrap(lowering, to, result);
    }
    build_fail_if(builder, CODE(lowering, "length(a) % 2 == 1", items), "an array of odd length cannot become a map");
    const Expression *at = build_let_statement(builder, "at", build_i64(builder, 0));
    const Nest *loop = nest_open_while(builder, CODE(lowering, "a < length(b)", at, items));
    const Expression *key = convert(lowering, item, szl_part(to, 0), CODE(lowering, "a[b]", items, at), NULL);
    STEPS(lowering, "a[b] = c; d = d + 2;", result, key,
          convert(lowering, item, to->element.type, CODE(lowering, "a[b + 1]", items, at), NULL), at);
    nest_close(builder, loop);
    return szl_wrap(lowering, to, result);
}

static const Expression *convert_basic(Lowering *lowering, const Conversion *basic, const Expression *value,
                                       const Expression *extra) {
    if (!extra && basic->from == SZL_BYTES && basic->to == SZL_STRING)
        return CODE(lowering, "szl_string(a as text)", value);
    if (!extra && basic->from == SZL_STRING && basic->to == SZL_BYTES) return CODE(lowering, "a as bytes", value);
    return CODE(lowering, basic->code, value,
                extra || !basic->fallback ? extra : CODE(lowering, basic->fallback, NULL));
}

static const Expression *convert(Lowering *lowering, const SzlType *from, const SzlType *to, const Expression *value,
                                 const Expression *extra) {
    const SzlType *extra_type = extra ? szl_plain_type(extra->type == &type_text ? SZL_STRING : SZL_INT) : NULL;
    const Conversion *basic = find_basic(from, to, extra_type);
    if (basic) return convert_basic(lowering, basic, value, extra);
    if (szl_types_equal(from, to)) return value;
    if (from->kind == SZL_STRING) return CODE(lowering, "szl_code_points(a, b)", value, extra);
    if (to->kind == SZL_STRING && !extra) return szl_print(lowering, STYLE_VALUE, from, value);
    const Expression *items = szl_pin(lowering, szl_contents(lowering, value));
    if (extra) extra = szl_pin(lowering, extra);
    if (to->kind == SZL_STRING)
        return CODE(lowering, "b == \"\" ? c : szl_characters(a, b)", items, extra,
                    szl_print(lowering, STYLE_VALUE, from, items));
    if (to->kind == SZL_TUPLE) return convert_to_tuple(lowering, from->element.type, to, items);
    return convert_items(lowering, from->element.type, to, items, extra);
}

const Expression *szl_lower_conversion(Lowering *lowering, const Term *term) {
    const Expression **operands = szl_lower_terms(lowering, term->operands.items, term->operands.count);
    return convert(lowering, szl_operand(term, 0)->type, term->type, operands[0], operands[1]);
}
