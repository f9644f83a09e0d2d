// Finds what a name refers to: an attribute of an input or of an earlier tuple, state, or a local.
#include "frontend/spade/frame.h"

#include <string.h>

enum { HISTORY_MAX = 256 };

Frame frame_open(Site *site) {
    return (Frame){site, site->arena, site->diagnostics, site->builder,
                   .rows = ARENA_ARRAY(site->arena, const Expression *, site->inputs.count)};
}

void frame_declare_row(Frame *frame, uint32_t port, const char *name) {
    const Local *row = build_declare_local(frame->builder, name, frame->site->inputs.items[port].type);
    frame->rows[port] = build_local(frame->builder, row);
}

const Binding *frame_find_binding(const Frame *frame, const char *name) {
    FOR_EACH(binding, frame->bindings)
        if (strcmp(binding->name, name) == 0) return binding;
    return NULL;
}

static bool has_variable(const Definition *definition, const char *name) {
    FOR_EACH(formal, definition->variables)
        if (strcmp(formal->name, name) == 0) return true;
    return false;
}

const Expression *frame_add_variable(Frame *frame, Variable variable) {
    Definition *definition = frame->definition;
    while (has_variable(definition, variable.name)) variable.name = arena_format(frame->arena, "%s_", variable.name);
    VECTOR_PUSH(frame->arena, &definition->variables, (FormalVariable){variable.name, variable.type, true, true});
    variable.name = arena_format(frame->arena, "%s_%s", frame->site->outputs.items[0]->name, variable.name);
    variable.span = frame->builder->span;
    VECTOR_PUSH(frame->arena, &frame->site->node.variables, program_add_variable(frame->builder->program, variable));
    return build_variable(frame->builder, definition->variables.count - 1, variable.type);
}

static bool is_visible(const Frame *frame, const Inlet *inlet) { return !frame->only || frame->only == inlet; }

static const Expression **row_of(const Frame *frame, const Inlet *inlet) {
    return &frame->rows[inlet - frame->site->inputs.items];
}

bool frame_has_attribute(const Frame *frame, const char *name) {
    FOR_EACH(inlet, frame->site->inputs)
        if (is_visible(frame, inlet) && type_find_field(inlet->type, name) >= 0) return true;
    return false;
}

// `inlet` is NULL if the name had no qualifier.
static void report_unknown_attribute(const Frame *frame, const Inlet *inlet, const char *name, Span span) {
    Suggestion suggestion = {.wanted = name};
    FOR_EACH(other, frame->site->inputs) {
        if (inlet ? other != inlet : !is_visible(frame, other)) continue;
        for (uint32_t i = 0; i < other->type->count; i++) suggestion_offer(&suggestion, other->type->fields[i].name);
    }
    if (!inlet) {
        FOR_EACH(binding, frame->bindings) suggestion_offer(&suggestion, binding->name);
        const Binding *state = frame_find_binding(frame, arena_format(frame->arena, "$%s", name));
        if (state) suggestion.best = state->name;
    }
    const Inlet *owner = inlet ? inlet : frame->only;
    if (owner)
        diagnose_error(frame->diagnostics, span, "\"%s\" has no attribute \"%s\"", owner->name, name);
    else
        diagnose_error(frame->diagnostics, span, "unknown %s \"%s\"", name[0] == '$' ? "state" : "attribute", name);
    diagnose_suggestion(frame->diagnostics, &suggestion);
}

static int32_t find_attribute(const Frame *frame, const Inlet *inlet, const char *name, Span span) {
    int32_t index = type_find_field(inlet->type, name);
    if (index < 0) report_unknown_attribute(frame, inlet, name, span);
    return index;
}

static const Expression *read_from(Frame *frame, const Inlet *inlet, const char *name, Span span) {
    int32_t index = find_attribute(frame, inlet, name, span);
    if (index < 0) return NULL;
    const Expression *row = *row_of(frame, inlet);
    frame->builder->span = span;
    if (!row) return build_zero(frame->builder, inlet->type->fields[index].type);
    const Expression *value = build_field(frame->builder, row, (uint32_t)index);
    return frame->aggregate ? spade_add_fold(frame, FOLD_LAST, value) : value;
}

static bool is_shared(const Frame *frame, const char *name) {
    FOR_EACH(shared, frame->shared)
        if (strcmp(*shared, name) == 0) return true;
    return false;
}

const Expression *frame_read_attribute(Frame *frame, const char *name, Span span) {
    const Inlet *found = NULL;
    FOR_EACH(inlet, frame->site->inputs) {
        if (!is_visible(frame, inlet) || type_find_field(inlet->type, name) < 0) continue;
        if (found && !is_shared(frame, name)) {
            diagnose_error(frame->diagnostics, span, "\"%s\" is an attribute of both \"%s\" and \"%s\"", name,
                           found->name, inlet->name);
            diagnose_hint(frame->diagnostics, "say which one is meant, as in $%td.%s",
                          found - frame->site->inputs.items + 1, name);
            return NULL;
        }
        if (!found || !*row_of(frame, found)) found = inlet;
    }
    if (!found) report_unknown_attribute(frame, NULL, name, span);
    return found ? read_from(frame, found, name, span) : NULL;
}

static History *history_of(Frame *frame, uint32_t attribute) {
    FOR_EACH(history, frame->history)
        if (history->attribute == attribute) return history;
    VECTOR_PUSH(frame->arena, &frame->history, (History){.attribute = attribute});
    return &frame->history.items[frame->history.count - 1];
}

// Only the attributes that are read are kept, so the others stay unused.
static const Expression *read_history(Frame *frame, const Syntax *caret, const Token *name) {
    if (!frame->keeps_history) {
        diagnose_error(frame->diagnostics, caret->span, "only Functor, Punctor and Split can read earlier tuples");
        return NULL;
    }
    Syntax number = {.kind = SYNTAX_NUMBER, .token = caret->token, .span = caret->span};
    int64_t age = 0;
    if (!constant_integer(frame->diagnostics, &number, "the number after ^", 0, HISTORY_MAX, &age)) return NULL;
    const Inlet *inlet = frame->site->inputs.items;
    if (age == 0) return read_from(frame, inlet, name->text, name->span);
    int32_t index = find_attribute(frame, inlet, name->text, name->span);
    if (index < 0) return NULL;
    History *history = history_of(frame, (uint32_t)index);
    while (history->values.count < age) {
        Variable earlier = {.name = arena_format(frame->arena, "%s_back_%u", name->text, history->values.count + 1),
                            .type = inlet->type->fields[index].type};
        VECTOR_PUSH(frame->arena, &history->values, frame_add_variable(frame, earlier));
    }
    return history->values.items[age - 1];
}

void frame_advance(Frame *frame) {
    Builder *builder = frame->builder;
    builder->span = frame->site->node.span;
    FOR_EACH(history, frame->history) {
        const Expression *const *values = history->values.items;
        for (uint32_t age = history->values.count - 1; age > 0; age--)
            build_assign(builder, values[age], values[age - 1]);
        build_assign(builder, values[0], build_field(builder, frame->rows[0], history->attribute));
    }
    if (frame->sequence) build_increment(builder, frame->sequence);
}

static bool inlet_answers_to(const Frame *frame, const Inlet *inlet, const char *name) {
    if (name[0] == '$')
        return strcmp(name + 1, arena_format(frame->arena, "%td", inlet - frame->site->inputs.items + 1)) == 0;
    FOR_EACH(member, inlet->members)
        if (strcmp((*member)->name, name) == 0) return true;
    return strcmp(inlet->name, name) == 0;
}

// The input that `$n` or a stream's name stands for.
static const Inlet *find_inlet(const Frame *frame, const Token *name) {
    const Inlet *found = NULL;
    Suggestion suggestion = {.wanted = name->text};
    FOR_EACH(inlet, frame->site->inputs) {
        suggestion_offer(&suggestion, inlet->name);
        if (!is_visible(frame, inlet) || !inlet_answers_to(frame, inlet, name->text)) continue;
        if (found) {
            diagnose_error(frame->diagnostics, name->span, "\"%s\" feeds two inputs; write $1 or $2", name->text);
            return NULL;
        }
        found = inlet;
    }
    if (found) return found;
    diagnose_error(frame->diagnostics, name->span, "\"%s\" is no input that can be read here", name->text);
    if (suggestion.distance) diagnose_suggestion(frame->diagnostics, &suggestion);
    return NULL;
}

const Expression *frame_lower_reference(Frame *frame, const Syntax *syntax) {
    const Token *name = syntax->token;
    if (frame->initialising) {
        diagnose_error(frame->diagnostics, syntax->span, "the initial value of state cannot read \"%s\"", name->text);
        diagnose_hint(frame->diagnostics, "assign it in a statement, or drop the $ for a value that lasts one tuple");
        return NULL;
    }
    if (syntax->kind == SYNTAX_NAME) {
        const Binding *binding = frame_find_binding(frame, name->text);
        return binding ? binding->place : frame_read_attribute(frame, name->text, name->span);
    }
    const Syntax *qualifier = syntax_child(syntax, 0);
    if (qualifier->kind == SYNTAX_SPECIAL && qualifier->token->kind == TOKEN_NUMBER)
        return read_history(frame, qualifier, name);
    if (qualifier->kind != SYNTAX_NAME) {
        diagnose_error(frame->diagnostics, qualifier->span, "expected an input, such as $1, or ^1 before the point");
        return NULL;
    }
    const Inlet *inlet = find_inlet(frame, qualifier->token);
    return inlet ? read_from(frame, inlet, name->text, name->span) : NULL;
}
