// Numbers, characters and the other literals, and arrays that are read from a file at compile time.
#include "frontend/streamit/coder.h"
#include "runtime/number_text.h"
#include "runtime/scalars.h"
#include "support/files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Expression *lower_hexadecimal(Coder *coder, const Token *token) {
    unsigned long long number = strtoull(token->text, NULL, 16);
    if (number > UINT32_MAX)
        streamit_fault(coder->unit, token->span, "%s does not fit an int, which has 32 bits", token->text);
    return build_int(coder, (int32_t)(uint32_t)number);
}

static bool consists_of(const char *text, const char *set) { return *text && !text[strspn(text, set)]; }

// number := digits | "0x" hexadecimal | float ["f"] ["i"]. Digits that an int cannot hold are a float.
const Expression *streamit_lower_number(Coder *coder, const Token *token) {
    Builder *builder = &coder->builder;
    Text text = text_of(token->text);
    if (consists_of(text.bytes, "0123456789") && strtoull(text.bytes, NULL, 10) <= INT32_MAX)
        return build_int(coder, strtol(text.bytes, NULL, 10));
    if (text_starts_with(text, "0x") && consists_of(text.bytes + 2, "0123456789abcdefABCDEF"))
        return lower_hexadecimal(coder, token);
    bool imaginary = text.bytes[text.length - 1] == 'i';
    text.length -= imaginary;
    text.length -= text.bytes[text.length - 1] == 'f' || text.bytes[text.length - 1] == 'F';
    float number = 0;
    if (!read_f32_fully(text, &number))
        streamit_fault(coder->unit, token->span, "%s is not a number that a float can hold", token->text);
    const Expression *parts[] = {build_float(builder, &type_f32, 0), build_float(builder, &type_f32, number)};
    return imaginary ? build_compose(builder, coder->unit->complex, parts, 2) : parts[1];
}

const Expression *streamit_lower_named_literal(Coder *coder, const Token *token) {
    if (token_is(token, "true") || token_is(token, "false"))
        return build_bool(&coder->builder, token_is(token, "true"));
    if (token_is(token, "pi")) return build_float(&coder->builder, &type_f32, M_PI);
    if (token->text[0] != '\'') return NULL;
    Token inside = {.text = token->text + 1};
    return build_int(coder,
                     (unsigned char)token_string(coder->builder.program->arena, &streamit_lexer, &inside).bytes[0]);
}

static Text take_word(Text *rest) {
    while (rest->length && isspace((unsigned char)rest->bytes[0])) *rest = text_after(*rest, 1);
    Text word = {rest->bytes, 0};
    while (word.length < rest->length && !isspace((unsigned char)word.bytes[word.length])) word.length++;
    *rest = text_after(*rest, word.length);
    return word;
}

const Expression *streamit_lower_array_file(Coder *coder, const Syntax *call, const Type *element) {
    Unit *unit = coder->unit;
    const char *path =
        arena_string(unit->arena, *(Text *)streamit_evaluate_as(coder, syntax_child(call, 0), &type_text));
    int32_t count = streamit_evaluate_int(coder, syntax_child(call, 1));
    Text rest = {0};
    Error error;
    if (count < 1 || (uint32_t)count > TYPE_BYTES_MAX / element->size)
        streamit_fault(unit, syntax_child(call, 1)->span, "an array cannot have %d items", count);
    if (!unit->muted && !file_read(unit->arena, path, &rest, &error))
        streamit_fault(unit, call->span, "%s", error.message);
    if (unit->muted) return build_int(coder, 0);
    const Type *type = type_array(unit->program->types, element, (uint32_t)count);
    char *items = arena_zeroed(unit->arena, type->size);
    Context context = {.arena = unit->arena};
    for (int32_t i = 0; i < count && !unit->muted; i++) {
        Text word = take_word(&rest);
        if (word.length == 0)
            streamit_fault(unit, call->span, "%s holds only %d of the %d numbers", path, i, count);
        else if (!value_parse(&context, element, word, items + (size_t)i * element->size))
            streamit_fault(unit, call->span, "number %d of %s: %s", i + 1, path, context.reason);
    }
    context_free(&context);
    return streamit_build_literal(&coder->builder, type, items);
}
