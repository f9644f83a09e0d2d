// What is done to a value of any type, part by part: making text of it in szl's three styles, and its fingerprint.
// Each composite type gets a function, so that types can recur.
#include "frontend/sawzall/lowering.h"

typedef struct Manner {
    const char *opener, *closer, *empty_map;
    const char *basic[SZL_UINT + 1]; // River, on a.
} Manner;

#define FINGERPRINT_CODE "\"0x\" ++ szl_format_integer(\"%.16x\", a as% i64) ++ \"P\""

static const Manner manners[] = {
    [STYLE_VALUE] =
        {"{ ",
         " }",
         "{ : }",
         {[SZL_BYTES] = "szl_decode(a as text, \"array-literal\")",
          [SZL_FINGERPRINT] = FINGERPRINT_CODE,
          [SZL_FLOAT] = "szl_float_text(a, true)",
          [SZL_STRING] = "szl_format_text(\"%q\", a)",
          [SZL_TIME] =
              "let shown = try(szl_time_text(a as% i64, \"\")) in present(shown) ? \"\\\"\" ++ unwrap(shown) ++ \"\\\"\" : \"[invalid time value]\"",
          [SZL_UINT] = "(a as text) ++ \"U\""}},
    [STYLE_ECHO] = {"{",
                    "}",
                    "{:}",
                    {[SZL_BYTES] = "\"bytes({\" ++ szl_byte_numbers(a as text) ++ \"})\"",
                     [SZL_FINGERPRINT] = FINGERPRINT_CODE,
                     [SZL_FLOAT] = "szl_float_text(a, true)",
                     [SZL_STRING] = "szl_format_text(\"%q\", a)",
                     [SZL_TIME] = "(a as text) ++ \"T\""}},
    [STYLE_RESULT] = {"{ ", " }", "{:}", {[SZL_FLOAT] = "szl_float_text(a, false)"}},
};

// Its address marks the helpers that fingerprint.
static const char fingerprinting;

typedef const Expression *(*Writer)(Lowering *lowering, const void *purpose, const SzlType *type,
                                    const Expression *value);

static const Expression *call_helper(Lowering *lowering, const void *purpose, Writer write, const SzlType *type,
                                     const Expression *value) {
    Builder caller = lowering->builder;
    bool prints = purpose != &fingerprinting;
    Function *fresh = NULL, *known = szl_helper(lowering, type, purpose, prints ? "print" : "fingerprint", &fresh);
    if (!known) {
        fresh->result = prints ? &type_text : &type_i64;
        const Expression *result =
            write(lowering, purpose, type, function_add_parameter(&lowering->builder, fresh, "value", value->type));
        build_statement(&lowering->builder, (Statement){.kind = STATEMENT_RETURN, .value = result});
    }
    lowering->builder = caller;
    return build_call(&lowering->builder, known ? known : fresh, &value, 1);
}

// Its type, and then its body with a statement on each line.
static Text spell_function(Arena *arena, const Procedure *procedure) {
    Buffer out = {0};
    uint32_t depth = 0;
    buffer_format(&out, "%s ", szl_type_text(arena, procedure->type, true));
    for (const Token *token = procedure->first; token < procedure->end; token++) {
        bool fresh_line = out.bytes[out.length - 1] == '\n';
        depth -= token_is(token, "}");
        for (uint32_t i = 0; fresh_line && i < depth; i++) buffer_append_byte(&out, '\t');
        bool spaced = !fresh_line && token > procedure->first &&
                      token[-1].span.offset + token[-1].span.length != token->span.offset;
        bool ends_line = token_is(token, "{") || token_is(token, ";") || token_is(token, "}");
        buffer_format(&out, "%s%s%s", spaced ? " " : "", token->text, ends_line ? "\n" : "");
        depth += token_is(token, "{");
    }
    Text text = arena_text(arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}

static const Expression *write_function_name(Lowering *lowering, const SzlType *type, const Expression *value) {
    Builder *builder = &lowering->builder;
    FOR_EACH(item, lowering->script->procedures) {
        const Procedure *procedure = *item;
        if (!procedure->outer || !szl_types_equal(procedure->type, type)) continue;
        Text name = procedure->name ? text_of(procedure->name) : spell_function(lowering->arena, procedure);
        STEPS(lowering, "if a.number == b { return c; }", value, build_i64(builder, procedure->number),
              build_text(builder, name));
    }
    return szl_text(lowering, "");
}

static const Expression *write_text(Lowering *lowering, const void *purpose, const SzlType *type,
                                    const Expression *value) {
    Builder *builder = &lowering->builder;
    const Manner *manner = purpose;
    Style style = (Style)(manner - manners);
    if (type->kind == SZL_FUNCTION) return write_function_name(lowering, type, value);
    const Expression *parts = build_let_statement(builder, "parts", CODE(lowering, "zero([text])", NULL));
    for (uint32_t i = 0; type->kind == SZL_TUPLE && i < type->parts.count; i++)
        build_append(builder, parts, szl_print(lowering, style, szl_part(type, i), build_field(builder, value, i)));
    if (type->kind == SZL_ARRAY) {
        const Nest *loop = nest_open_for(builder, szl_contents(lowering, value));
        build_append(builder, parts, szl_print(lowering, style, type->element.type, loop->item));
        nest_close(builder, loop);
    } else if (type->kind == SZL_MAP) {
        const Expression *map = szl_contents(lowering, value);
        STEPS(lowering, "if length(a) == 0 { return b; }", map, szl_text(lowering, manner->empty_map));
        const Nest *loop = nest_open_for(
            builder,
            CODE(lowering, style == STYLE_RESULT && type_has_order(map->type->key) ? "sorted(keys(a))" : "keys(a)",
                 map));
        const Expression *key = szl_print(lowering, style, szl_part(type, 0), loop->item);
        STEPS(lowering, "append(a, b ++ \": \" ++ c);", parts, key,
              szl_print(lowering, style, type->element.type, CODE(lowering, "a[b]", map, loop->item)));
        nest_close(builder, loop);
    }
    return CODE(lowering, "a ++ join_texts(b, \", \") ++ c", szl_text(lowering, manner->opener), parts,
                szl_text(lowering, manner->closer));
}

const Expression *szl_print(Lowering *lowering, Style style, const SzlType *type, const Expression *value) {
    const Manner *manner = &manners[style];
    if (!szl_is_basic(type)) return call_helper(lowering, manner, write_text, type, value);
    return manner->basic[type->kind] ? CODE(lowering, manner->basic[type->kind], value)
                                     : build_convert(&lowering->builder, value, &type_text);
}

// Tuples that are not inside an array or a map lose their braces.
static void add_flattened(Lowering *lowering, const SzlType *type, const Expression *value, uint32_t start,
                          ExpressionList *texts) {
    for (uint32_t i = 0; type->kind == SZL_TUPLE && i < type->parts.count; i++)
        add_flattened(lowering, szl_part(type, i), build_field(&lowering->builder, value, i), start, texts);
    if (type->kind == SZL_TUPLE) return;
    if (texts->count > start) VECTOR_PUSH(lowering->arena, texts, szl_text(lowering, ", "));
    VECTOR_PUSH(lowering->arena, texts, szl_print(lowering, STYLE_RESULT, type, value));
}

const Expression *szl_result_line(Lowering *lowering, const SzlTable *table, const Expression *index,
                                  const SzlType *type, const Expression *entry) {
    ExpressionList texts = {0};
    VECTOR_PUSH(lowering->arena, &texts,
                szl_text(lowering, arena_format(lowering->arena, "%s[", table->variable->name)));
    add_flattened(lowering, szl_index_type(lowering, table->variable->type), index, texts.count, &texts);
    VECTOR_PUSH(lowering->arena, &texts, szl_text(lowering, "] = "));
    add_flattened(lowering, type, entry, texts.count, &texts);
    VECTOR_PUSH(lowering->arena, &texts, szl_text(lowering, "\n"));
    return szl_join(lowering, texts);
}

static const Expression *write_fingerprint(Lowering *lowering, const void *purpose, const SzlType *type,
                                           const Expression *value) {
    (void)purpose;
    Builder *builder = &lowering->builder;
    const SzlType *number = szl_plain_type(SZL_INT);
    if (type->kind == SZL_FUNCTION)
        return CODE(lowering, "szl_hash_number(b, a.link)", value,
                    szl_fingerprint(lowering, number, CODE(lowering, "a.number", value)));
    const Expression *print =
        build_let_statement(builder, "print", szl_fingerprint(lowering, number, build_i64(builder, 0)));
    for (uint32_t i = 0; type->kind == SZL_TUPLE && i < type->parts.count; i++)
        STEPS(lowering, "a = szl_hash_number(a, b);", print,
              szl_fingerprint(lowering, szl_part(type, i), build_field(builder, value, i)));
    if (type->kind == SZL_TUPLE) return print;
    const Expression *contents = szl_contents(lowering, value);
    const Nest *loop = nest_open_for(builder, type->kind == SZL_MAP ? CODE(lowering, "keys(a)", contents) : contents);
    if (type->kind == SZL_MAP) {
        const Expression *key = szl_fingerprint(lowering, szl_part(type, 0), loop->item);
        STEPS(lowering, "a = a ^ szl_hash_number(b, c);", print, key,
              szl_fingerprint(lowering, type->element.type, CODE(lowering, "a[b]", contents, loop->item)));
    } else {
        STEPS(lowering, "a = szl_hash_number(a, b);", print, szl_fingerprint(lowering, type->element.type, loop->item));
    }
    nest_close(builder, loop);
    return print;
}

// As an i64.
const Expression *szl_fingerprint(Lowering *lowering, const SzlType *type, const Expression *value) {
    if (!szl_is_basic(type)) return call_helper(lowering, &fingerprinting, write_fingerprint, type, value);
    if (szl_is_sequence(type))
        return CODE(lowering, "szl_hash_text(a)", build_convert(&lowering->builder, value, &type_text));
    const char *bits = type->kind == SZL_FLOAT  ? "szl_float_bits(a)"
                       : type->kind == SZL_BOOL ? "a as i64"
                                                : "a as% i64";
    return CODE(lowering, "szl_hash_number(a, szl_hash_text(\"\"))", CODE(lowering, bits, value));
}
