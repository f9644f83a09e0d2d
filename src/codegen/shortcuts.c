// The code for regular expressions that need no engine, and for loops over pieces of text that need no list.
#include "codegen/body.h"

#include "analysis/patterns.h"

enum { VECTOR_BYTES = 16, ASCII_END = 128 };

// Finds the first run of members from `*low` on. False if there is none.
static bool next_range(const ByteSet *set, int *low, int *high) {
    while (*low < ASCII_END && !set->has[*low]) ++*low;
    for (*high = *low; *high + 1 < ASCII_END && set->has[*high + 1];) ++*high;
    return *low < ASCII_END;
}

// Sets that are one range are tested sixteen at a time; each of the others has a test of its own.
static const char *prefix_test(Module *module, const Shortcut *shortcut, const char *text) {
    const char *test = C(module, "%s.length >= %u", text, shortcut->sets.count);
    for (uint32_t start = 0; start < shortcut->sets.count; start += VECTOR_BYTES) {
        char lows[VECTOR_BYTES] = {0}, spans[VECTOR_BYTES];
        for (uint32_t i = 0; i < VECTOR_BYTES; i++) {
            spans[i] = (char)UINT8_MAX;
            if (start + i >= shortcut->sets.count) continue;
            const char *any = "false";
            int ranges = 0, first = 0, last = 0;
            for (int low = 0, high = 0; next_range(&shortcut->sets.items[start + i], &low, &high); low = high + 1) {
                any = C(module, "%s || (uint8_t)(%s.bytes[%u] - %d) <= %d", any, text, start + i, low, high - low);
                first = ranges++ ? first : low;
                last = high;
            }
            lows[i] = (char)first;
            spans[i] = (char)(last - first);
            if (ranges > 1) test = C(module, "%s && (%s)", test, any);
        }
        test = C(module, "%s && sixteen_within(%s.bytes + %u, %s, %s)", test, text, start,
                 c_string(module->arena, (Text){lows, VECTOR_BYTES}),
                 c_string(module->arena, (Text){spans, VECTOR_BYTES}));
    }
    return test;
}

static const char *print_test(Body *body, const Shortcut *shortcut, const char *text) {
    Module *module = body->module;
    if (shortcut->kind == SHORTCUT_PREFIX) return prefix_test(module, shortcut, text);
    if (shortcut->kind == SHORTCUT_SEARCH) {
        const char *position = print_temporary(body, &type_i64, NULL);
        print(body->out, "builtin_find(&turn->context, %s, %s, 0, &%s);", text, c_text(module, shortcut->literal),
              position);
        return C(module, "%s >= 0", position);
    }
    const char *pattern = print_value(body, shortcut->pattern), *matches = print_temporary(body, &type_bool, NULL);
    print_attempt(body, shortcut->call->span,
                  C(module, "builtin_regex_test(&turn->context, %s, %s, &%s)", text, pattern, matches));
    return matches;
}

static const char *print_replacement(Body *body, const Shortcut *shortcut, const char *text) {
    const Expression *call = shortcut->call;
    const char *replacement = print_value(body, call->operands.items[2]),
               *all = print_value(body, call->operands.items[3]);
    const char *result = print_temporary(body, &type_text, NULL);
    print_attempt(body, call->span,
                  C(body->module, "builtin_replace(&turn->context, %s, %s, %s, %s, &%s)", text,
                    c_text(body->module, shortcut->literal), replacement, all, result));
    return result;
}

const char *print_shortcut(Body *body, const Expression *expression) {
    Module *module = body->module;
    if (module->optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION]) return NULL;
    Shortcut shortcut = shortcut_for(module->arena, expression);
    if (shortcut.kind == SHORTCUT_NONE) return NULL;
    const char *text = print_value(body, shortcut.subject);
    if (shortcut.kind == SHORTCUT_REPLACE) return print_replacement(body, &shortcut, text);
    return print_temporary(body, &type_bool,
                           C(module, "%s(%s)", shortcut.negated ? "!" : "", print_test(body, &shortcut, text)));
}

// Where the body wants only pieces that begin with one byte, that is looked for instead of the separators.
const char *open_cutting(Body *body, const Statement *loop, const Expression *items) {
    Module *module = body->module;
    Cutting cutting = cutting_for(module->arena, loop, items);
    if (!cutting.subject || module->optimised->plan.disabled[OPTIMISATION_ALGORITHM_SELECTION]) return NULL;
    const char *text = print_temporary(body, &type_text, print_value(body, cutting.subject));
    const char *search = C(module, "search%u", body->names++);
    print(body->out, "ByteSearch %s = {%s, %d};", search, text, cutting.lead < 0 ? cutting.separator : cutting.lead);
    if (cutting.lead >= 0) {
        print(body->out,
              "for (size_t start; (start = byte_search_next(&%s)) < %s.length;) {\n"
              "if (%s.bytes[start - (start != 0)] != (start ? %d : (char)%d)) continue;",
              search, text, text, cutting.separator, cutting.lead);
        return C(module, "text_piece_at(%s, start, %d)", text, cutting.separator);
    }
    print(body->out, "for (size_t start = 0, end; start <= %s.length; start = end + 1) {\nend = byte_search_next(&%s);",
          text, search);
    if (!cutting.keeps_empty) print(body->out, "if (end == start) continue;");
    return C(module, "(Text){%s.length ? %s.bytes + start : %s.bytes, end - start}", text, text, text);
}
