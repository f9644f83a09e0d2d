// What stands in the angle brackets after an input, and the keys that tuples are grouped by.
#include "frontend/spade/frame.h"

#include <math.h>

typedef struct PolicyForm {
    const char *name, *usage;
    PolicyKind kind;
    uint32_t argument_count;
} PolicyForm;

static const PolicyForm forms[] = {
    {"count", "count(tuples)", POLICY_COUNT, 1},
    {"time", "time(seconds)", POLICY_TIME, 1},
    {"attrib", "attrib(attribute, delta)", POLICY_DELTA, 2},
    {"punct", "punct()", POLICY_PUNCTUATION, 0},
};

static const PolicyForm *find_form(const Frame *frame, const Syntax *syntax) {
    Suggestion suggestion = {.wanted = syntax->token->text};
    for (const PolicyForm *form = forms; form < forms + COUNT_OF(forms); form++) {
        suggestion_offer(&suggestion, form->name);
        if (!token_is(syntax->token, form->name)) continue;
        if (syntax->kind != SYNTAX_FIELD && syntax->children.count == form->argument_count) return form;
        diagnose_error(frame->diagnostics, syntax->span, "expected %s", form->usage);
        return NULL;
    }
    suggestion_offer(&suggestion, "perGroup");
    diagnose_error(frame->diagnostics, syntax->span, "expected count, time, attrib, punct or, last of all, perGroup");
    if (suggestion.distance) diagnose_suggestion(frame->diagnostics, &suggestion);
    return NULL;
}

static bool lower_period(const Frame *frame, const Syntax *syntax, Policy *policy) {
    double seconds = 0;
    if (!constant_seconds(frame->diagnostics, syntax, "a window's time", &seconds)) return false;
    policy->amount = llround(seconds * 1e6);
    if (!policy->amount) diagnose_error(frame->diagnostics, syntax->span, "a window's time must be at least 0.000001");
    return policy->amount > 0;
}

static bool lower_delta(Frame *frame, const Syntax *syntax, Policy *policy) {
    const Syntax *attribute = syntax_child(syntax, 0), *distance = syntax_child(syntax, 1);
    const Expression *measure = spade_lower_term(frame, attribute).code;
    if (measure && !type_is_number(measure->type))
        diagnose_error(frame->diagnostics, attribute->span, "attrib measures a number, but this is %s",
                       spade_a_type(frame->arena, measure->type));
    Constant delta = constant_evaluate(distance);
    bool sound = delta.type && delta.real >= 0;
    if (!sound)
        diagnose_error(frame->diagnostics, distance->span, "a delta must be a constant number, and not negative");
    if (!sound || !measure || !type_is_number(measure->type)) return false;
    // Whole numbers are more than 2.5 apart exactly when they are more than 2 apart.
    bool whole = type_is_integer(measure->type);
    int64_t steps = type_is_integer(delta.type) ? delta.integer : delta.real < 0x1p63 ? (int64_t)delta.real : INT64_MAX;
    policy->measure = build_convert(frame->builder, measure, whole ? &type_i64 : &type_f64);
    policy->delta = whole ? build_i64(frame->builder, steps) : build_float(frame->builder, &type_f64, delta.real);
    return true;
}

static bool lower_policy(Frame *frame, const Syntax *syntax, Policy *policy) {
    const PolicyForm *form = find_form(frame, syntax);
    if (!form) return false;
    policy->kind = form->kind;
    int64_t least = frame->site->node.kind == OPERATOR_JOIN ? 0 : 1;
    switch (form->kind) {
    case POLICY_COUNT:
        return constant_integer(frame->diagnostics, syntax_child(syntax, 0), "a window's count", least, INT32_MAX,
                                &policy->amount);
    case POLICY_TIME: return lower_period(frame, syntax_child(syntax, 0), policy);
    case POLICY_DELTA: return lower_delta(frame, syntax, policy);
    default: return true;
    }
}

// window := size ["," slide] ["," "perGroup"]
bool spade_lower_window(Frame *frame, const Inlet *inlet, Window *window) {
    SyntaxList items = inlet->clause->window;
    Span span = inlet->clause->window_span;
    window->per_key = items.count && entry_is_flag(&(Entry){.value = items.items[items.count - 1]}, "perGroup");
    items.count -= window->per_key;
    if (items.count == 0) {
        diagnose_error(frame->diagnostics, span, "%s needs a window, as in %s <count(10)>",
                       frame->site->call->name->text, inlet->name);
        return false;
    }
    bool sound = lower_policy(frame, items.items[0], &window->size);
    if (items.count > 1) sound &= lower_policy(frame, items.items[1], &window->slide);
    if (items.count > 2) {
        if (find_form(frame, items.items[2]))
            diagnose_error(frame->diagnostics, items.items[2]->span, "a window has at most a size and a slide");
        return false;
    }
    bool punctuated = window->size.kind == POLICY_PUNCTUATION || window->slide.kind == POLICY_PUNCTUATION;
    if (!sound || !punctuated || items.count == 1) return sound;
    diagnose_error(frame->diagnostics, span, "a window with punct() can only tumble");
    return false;
}

static bool is_key_chain(const Frame *frame, const Syntax *syntax) {
    if (syntax->kind != SYNTAX_FIELD) return false;
    const Syntax *left = syntax_child(syntax, 0);
    return left->kind == SYNTAX_FIELD || (left->kind == SYNTAX_NAME && frame_has_attribute(frame, left->token->text));
}

void spade_lower_keys(Frame *frame, const Syntax *syntax, ExpressionList *keys) {
    bool chained = is_key_chain(frame, syntax);
    if (chained) spade_lower_keys(frame, syntax_child(syntax, 0), keys);
    const Expression *key = chained ? frame_read_attribute(frame, syntax->token->text, syntax->token->span)
                                    : spade_lower_term(frame, syntax).code;
    if (key) VECTOR_PUSH(frame->arena, keys, key);
}
