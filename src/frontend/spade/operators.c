// What all operators share: their ports, the parts that each kind may have, and their place in the graph.
#include "frontend/spade/checker.h"

#include <strings.h>

enum { PORTS_MAX = 1024, BARRIER_PORTS_MAX = 64 };
enum { HAS_WINDOW = 1, HAS_LOGIC = 2, HAS_BRACES = 4 };

typedef struct PortRange {
    uint32_t least, most;
} PortRange;

typedef struct OperatorForm {
    const char *name;
    PortRange inputs, outputs;
    unsigned parts;
    void (*lower)(Site *site);
} OperatorForm;

static const OperatorForm forms[] = {
    {"Source", {0, 0}, {1, 1}, HAS_BRACES, spade_lower_source},
    {"Sink", {1, 1}, {0, 0}, 0, spade_lower_sink},
    {"Udop", {0, PORTS_MAX}, {0, PORTS_MAX}, HAS_BRACES, spade_lower_udop},
    {"Functor", {1, 1}, {1, 1}, HAS_LOGIC | HAS_BRACES, spade_lower_functor},
    {"Punctor", {1, 1}, {1, 1}, HAS_LOGIC | HAS_BRACES, spade_lower_punctor},
    {"Split", {1, 1}, {1, PORTS_MAX}, HAS_LOGIC | HAS_BRACES, spade_lower_split},
    {"Barrier", {2, BARRIER_PORTS_MAX}, {1, 1}, HAS_BRACES, spade_lower_barrier},
    {"Delay", {1, 1}, {1, 1}, HAS_BRACES, spade_lower_delay},
    {"Aggregate", {1, 1}, {1, 1}, HAS_WINDOW | HAS_BRACES, spade_lower_aggregate},
    {"Sort", {1, 1}, {1, 1}, HAS_WINDOW, spade_lower_sort},
    {"Join", {2, 2}, {1, 1}, HAS_WINDOW | HAS_BRACES, spade_lower_join},
};

bool entry_is_flag(const Entry *entry, const char *word) {
    return !entry->name && entry->value->kind == SYNTAX_NAME && strcasecmp(entry->value->token->text, word) == 0;
}

Entry entry_as_option(Entry entry) {
    const Syntax *value = entry.value;
    if (entry.name || !syntax_is_infix(value, EXPRESSION_EQUAL) || syntax_child(value, 0)->kind != SYNTAX_NAME)
        return entry;
    return (Entry){syntax_child(value, 0)->token, syntax_child(value, 1)};
}

static bool refuse_parameters(const Site *site, Span span, const char *usage) {
    diagnose_error(site->diagnostics, span, "the brackets of %s hold %s", site->call->name->text, usage);
    return false;
}

bool site_expect_parameters(const Site *site, uint32_t least, uint32_t most, const char *usage) {
    EntryList parameters = site->call->parameters;
    for (uint32_t i = 0; i < parameters.count; i++) {
        const Entry *entry = &parameters.items[i];
        if (entry->name || i >= most)
            return refuse_parameters(site, entry->name ? entry->name->span : entry->value->span, usage);
    }
    return parameters.count >= least || refuse_parameters(site, site->node.span, usage);
}

static const OperatorForm *find_form(const Checker *checker, const Token *name) {
    Suggestion suggestion = {.wanted = name->text};
    for (const OperatorForm *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (token_is(name, form->name)) return form;
        suggestion_offer(&suggestion, form->name);
    }
    diagnose_error(checker->diagnostics, name->span, "unknown operator \"%s\"", name->text);
    diagnose_suggestion(checker->diagnostics, &suggestion);
    return NULL;
}

static bool check_port_count(const Site *site, PortRange range, uint32_t count, const char *side) {
    if (count >= range.least && count <= range.most) return true;
    uint32_t limit = count < range.least ? range.least : range.most;
    const char *bound = range.least == range.most ? "" : count < range.least ? "at least " : "at most ";
    diagnose_error(site->diagnostics, site->call->name->span, "%s takes %s%u %s%s, but has %u", site->call->name->text,
                   bound, limit, side, limit == 1 ? "" : "s", count);
    if (side[0] == 'i' && count && range.most)
        diagnose_hint(site->diagnostics, "\";\" separates inputs, and \",\" merges streams into one");
    return false;
}

static void check_parts(const Site *site, const OperatorForm *form) {
    const Invocation *call = site->call;
    FOR_EACH(input, call->inputs)
        if (input->window.count && !(form->parts & HAS_WINDOW))
            diagnose_error(site->diagnostics, input->window_span, "%s takes no window", form->name);
    if (call->logic.count && !(form->parts & HAS_LOGIC))
        diagnose_error(site->diagnostics, call->logic.items[0]->span, "%s takes no state or statements", form->name);
    if (call->assignments.count && !(form->parts & HAS_BRACES))
        diagnose_error(site->diagnostics, call->assignments.items[0].value->span, "the braces of %s must be empty",
                       form->name);
}

static bool resolve_ports(Site *site) {
    bool sound = true;
    FOR_EACH(clause, site->call->inputs) {
        Inlet inlet;
        sound &= spade_resolve_inlet(site->checker, clause, &inlet);
        VECTOR_PUSH(site->arena, &site->inputs, inlet);
    }
    FOR_EACH(header, site->call->outputs) {
        const Stream *stream = spade_find_stream(site->checker, header->name->text);
        if (!stream || stream->header != header || !stream->type) return false;
        VECTOR_PUSH(site->arena, &site->outputs, stream);
        VECTOR_PUSH(site->arena, &site->node.outputs, stream->queue);
    }
    return sound;
}

// Several streams reach a port through a merge, which is placed and frozen with the operator.
static uint32_t connect_inlet(const Site *site, const Inlet *inlet) {
    if (inlet->members.count == 1) return inlet->members.items[0]->queue;
    Program *program = site->checker->program;
    Operator merge = {.kind = OPERATOR_MERGE, .span = inlet->clause->span, .annotations = site->node.annotations};
    FOR_EACH(member, inlet->members) VECTOR_PUSH(site->arena, &merge.inputs, (*member)->queue);
    uint32_t queue = program_add_queue(program, arena_format(site->arena, "%s_merged", inlet->name), inlet->type);
    VECTOR_PUSH(site->arena, &merge.outputs, queue);
    VECTOR_PUSH(site->arena, &program->operators, merge);
    return queue;
}

void spade_lower_operator(Checker *checker, const Invocation *call, bool frozen) {
    Arena *arena = checker->arena;
    Builder builder = {.program = checker->program, .span = call->name->span};
    Site site = {checker, arena, checker->diagnostics, &builder, call, .node.span = call->name->span};
    const OperatorForm *form = find_form(checker, call->name);
    bool sound = resolve_ports(&site) && form;
    if (form) {
        sound &= check_port_count(&site, form->inputs, call->inputs.count, "input");
        sound &= check_port_count(&site, form->outputs, call->outputs.count, "output");
        check_parts(&site, form);
    }
    if (frozen) VECTOR_PUSH(arena, &site.node.annotations, spade_annotation(arena, "Frozen", NULL, call->name->span));
    spade_annotate_placement(checker, call->placement, &site.node.annotations);
    if (!sound) return;
    FOR_EACH(inlet, site.inputs) VECTOR_PUSH(arena, &site.node.inputs, connect_inlet(&site, inlet));
    form->lower(&site);
    VECTOR_PUSH(arena, &checker->program->operators, site.node);
}
