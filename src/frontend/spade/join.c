// Join. Its brackets hold, in any order: {keys} = {keys}, predicates, and a word that makes it an outer join.
#include "frontend/spade/frame.h"

typedef struct JoinForm {
    const char *word;
    bool outer[2];
} JoinForm;

static const JoinForm forms[] = {
    {"inner", {false, false}},   {"leftOuter", {true, false}}, {"rightOuter", {false, true}},
    {"fullOuter", {true, true}}, {"outer", {true, true}},
};

// The word may end in "Join". An attribute of that name wins.
static const JoinForm *find_form(const Frame *frame, const Entry *entry) {
    if (frame_has_attribute(frame, entry->value->token->text)) return NULL;
    for (const JoinForm *form = forms; form < forms + COUNT_OF(forms); form++)
        if (entry_is_flag(entry, form->word) || entry_is_flag(entry, arena_format(frame->arena, "%sJoin", form->word)))
            return form;
    return NULL;
}

static bool is_key_list(const Syntax *syntax) { return syntax->kind == SYNTAX_SPECIAL && token_is(syntax->token, "{"); }

static void lower_key_pair(Frame *frame, Join *join, const Syntax *const pair[2]) {
    Term keys[2];
    for (int side = 0; side < 2; side++) {
        frame->only = &frame->site->inputs.items[side];
        keys[side] = spade_lower_term(frame, pair[side]);
    }
    frame->only = NULL;
    bool named = pair[0]->kind == pair[1]->kind && (pair[0]->kind == SYNTAX_NAME || pair[0]->kind == SYNTAX_FIELD);
    if (named && token_is(pair[0]->token, pair[1]->token->text))
        VECTOR_PUSH(frame->arena, &frame->shared, pair[0]->token->text);
    if (!keys[0].code || !keys[1].code) return;
    const Type *type = terms_meet(frame, keys, 2);
    if (!type) {
        diagnose_error(frame->diagnostics, pair[1]->span, "this key is %s, but its partner is %s",
                       spade_a_type(frame->arena, keys[1].code->type), spade_a_type(frame->arena, keys[0].code->type));
        return;
    }
    for (int side = 0; side < 2; side++)
        VECTOR_PUSH(frame->arena, &join->sides[side].keys, term_widen(frame, keys[side], type));
}

static bool is_key_equality(const Syntax *syntax) {
    return syntax_is_infix(syntax, EXPRESSION_EQUAL) && is_key_list(syntax_child(syntax, 0)) &&
           is_key_list(syntax_child(syntax, 1));
}

static void lower_key_equality(Frame *frame, Join *join, const Syntax *syntax) {
    SyntaxList left = syntax_child(syntax, 0)->children, right = syntax_child(syntax, 1)->children;
    if (left.count != right.count)
        diagnose_error(frame->diagnostics, syntax->span, "the two sides have different numbers of keys");
    for (uint32_t i = 0; i < left.count && i < right.count; i++)
        lower_key_pair(frame, join, (const Syntax *[]){left.items[i], right.items[i]});
}

static void add_predicate(Frame *frame, Join *join, const Syntax *syntax) {
    const Expression *predicate = spade_lower_condition(frame, syntax, "a Join's predicate");
    if (!predicate) return;
    join->condition =
        join->condition ? build_binary(frame->builder, EXPRESSION_AND, join->condition, predicate) : predicate;
}

// The keys come first, since they settle what a name in both inputs means.
static const JoinForm *lower_parameters(Frame *frame, Join *join) {
    enum { PARAMETERS_MAX = 64 };
    const JoinForm *chosen = NULL;
    if (!site_expect_parameters(frame->site, 0, PARAMETERS_MAX,
                                "{keys} = {keys}, a predicate, and perhaps leftOuter, "
                                "rightOuter or fullOuter"))
        return &forms[0];
    FOR_EACH(entry, frame->site->call->parameters)
        if (is_key_equality(entry->value)) lower_key_equality(frame, join, entry->value);
    FOR_EACH(entry, frame->site->call->parameters) {
        const JoinForm *form = find_form(frame, entry);
        if (form && chosen)
            diagnose_error(frame->diagnostics, entry->value->span, "the kind of Join is given twice");
        else if (form)
            chosen = form;
        else if (!is_key_equality(entry->value))
            add_predicate(frame, join, entry->value);
    }
    return chosen ? chosen : &forms[0];
}

static void lower_side_window(Frame *frame, const Inlet *inlet, JoinSide *side) {
    frame->only = inlet;
    Window *window = &side->window;
    bool sound = spade_lower_window(frame, inlet, window);
    frame->only = NULL;
    // A slide of one tuple only says what every Join does.
    if (window->slide.kind == POLICY_COUNT && window->slide.amount == 1) window->slide = (Policy){0};
    if (sound && (window->slide.kind || window->size.kind == POLICY_PUNCTUATION))
        diagnose_error(frame->diagnostics, inlet->clause->window_span,
                       "a Join's window has only a size: count, time or attrib");
    window->per_key &= side->keys.count > 0;
}

void spade_lower_join(Site *site) {
    Join *join = ARENA_NEW(site->arena, Join);
    site->node.kind = OPERATOR_JOIN;
    site->node.join = join;
    site->builder->scope = &join->scope;
    Frame frame = frame_open(site);
    frame_declare_row(&frame, 0, "left");
    frame_declare_row(&frame, 1, "right");
    const JoinForm *form = lower_parameters(&frame, join);
    for (int side = 0; side < 2; side++) lower_side_window(&frame, &site->inputs.items[side], &join->sides[side]);
    join->yield = spade_lower_tuple(&frame, site->outputs.items[0]);
    for (int side = 0; side < 2 && join->yield; side++) {
        if (!form->outer[side]) continue;
        const Expression *other = frame.rows[!side];
        frame.rows[!side] = NULL;
        join->sides[side].unmatched = spade_lower_tuple(&frame, site->outputs.items[0]);
        frame.rows[!side] = other;
    }
}
