// Lets an operator's totals be taken in parts:
//     f   =>   f' -> aggregate over all rows, for each variable -> f''
// f' is f's handler for rows, which sends each update's key and operand in place of making it, and so has no state.
// f'' has f's variables, `on start` and `on end`, and makes one update for each group. Groups come in order of first
// arrival, as the keys of a map do. Fission and separation then treat these like any others.
#include "analysis/flow.h"
#include "analysis/keys.h"
#include "analysis/updates.h"
#include "il/build.h"
#include "rewrite/lowering.h"

#include <string.h>

typedef struct Splitter {
    Builder builder;
    const Operator *node;
    Updates updates;
    uint32_t *port_of; // For each variable that is updated, its port plus one.
    Definition *head, *tail;
    Operator sender, finisher;
    VECTOR(Operator) aggregates;
} Splitter;

static void note_drawback(const Statement *statement, void *data) {
    if (statement->kind == STATEMENT_TRY) *(const char **)data = "it handles rows with a try";
    if ((statement->kind >= STATEMENT_EMIT && statement->kind <= STATEMENT_ADVANCE) ||
        statement->kind == STATEMENT_PUNCTUATE)
        *(const char **)data = "it sends items as its rows come";
}

static void count_variable(const Expression *expression, void *count) {
    *(uint32_t *)count += expression->kind == EXPRESSION_VARIABLE;
}

static const char *split_misfit(const Graph *graph, uint32_t index) {
    const Operator *node = &graph->program->operators.items[index];
    if (graph->components.items[graph->component_of[index]].cyclic) return "it is on a cycle or shares a variable";
    if (node->inputs.count != 1) return "it has not one input";
    if (lanes_of(graph)[index].opener != NO_OPERATOR) return "it is a replica";
    const Port *port = &node->definition->inputs.items[0];
    if (node->by_time || port->on_punctuation || port->on_progress || node->definition->on_clock ||
        queues_with_progress(graph->program)[node->inputs.items[0]])
        return "it follows punctuation, progress or the clock";
    const char *drawback = NULL;
    statements_walk(port->on_row->body, note_drawback, NULL, (void *)&drawback);
    return drawback;
}

// {key, value}, where a variable that is no map has the key false.
static const Type *delta_type(Splitter *splitter, const Update *update, const Type *value) {
    Field fields[] = {{.name = "key", .type = update->key ? update->key->type : &type_bool},
                      {.name = "value", .type = value}};
    return type_record(splitter->builder.program->types, fields, COUNT_OF(fields));
}

static StatementList sending(Splitter *splitter, StatementList statements) {
    Builder *builder = &splitter->builder;
    Arena *arena = builder->program->arena;
    StatementList result = {0};
    FOR_EACH(each, statements) {
        Statement copy = **each;
        bool dropped = false;
        FOR_EACH(update, splitter->updates.all) {
            dropped |= update->guard == *each;
            if (update->whole != *each) continue;
            const Expression *parts[] = {update->key ? update->key : build_bool(builder, false), update->operand};
            copy = (Statement){
                .kind = STATEMENT_INSERT,
                .span = copy.span,
                .port = splitter->port_of[update->variable] - 1,
                .value = build_compose(builder, delta_type(splitter, update, parts[1]->type), parts, COUNT_OF(parts))};
        }
        if (dropped) continue;
        copy.body = sending(splitter, copy.body);
        copy.otherwise = sending(splitter, copy.otherwise);
        VECTOR_PUSH(arena, &result, (const Statement *)arena_copy(arena, &copy, sizeof copy));
    }
    return result;
}

static FoldKind fold_of(ExpressionKind operation) {
    if (operation == EXPRESSION_ADD || operation == EXPRESSION_ADD_WRAPPING)
        return operation == EXPRESSION_ADD ? FOLD_SUM : FOLD_WRAPPING_SUM;
    return operation == EXPRESSION_MINIMUM ? FOLD_MINIMUM : FOLD_MAXIMUM;
}

static const Expression *add_fold(Builder *builder, Aggregate *aggregate, FoldKind kind, const Expression *argument,
                                  const char *name) {
    const Local *result = build_declare_local(builder, name, fold_type(builder->program->types, kind, argument->type));
    VECTOR_PUSH(builder->program->arena, &aggregate->folds,
                (Fold){.kind = kind, .argument = argument, .result = result, .span = builder->span});
    return build_local(builder, result);
}

static const Aggregate *aggregate_of(Splitter *splitter, const Update *update, const Type *delta) {
    Builder *builder = &splitter->builder;
    Aggregate *aggregate = ARENA_NEW(builder->program->arena, Aggregate);
    aggregate->window.size.kind = POLICY_ALL;
    builder->scope = &aggregate->scope;
    const Expression *row = build_local(builder, build_declare_local(builder, "row", delta));
    if (update->key) VECTOR_PUSH(builder->program->arena, &aggregate->keys, build_field(builder, row, 0));
    const Expression *key = add_fold(builder, aggregate, FOLD_FIRST, build_field(builder, row, 0), "first_key");
    const Expression *parts[] = {
        key, add_fold(builder, aggregate, fold_of(update->operation), build_field(builder, row, 1), "total")};
    aggregate->yield = build_compose(builder, delta_type(splitter, update, parts[1]->type), parts, COUNT_OF(parts));
    return aggregate;
}

// A sum is made in the total's own type, which is the wider.
static const Function *applying(Splitter *splitter, const Update *update, const Type *totals) {
    Builder *builder = &splitter->builder;
    Function *handler = ARENA_NEW(builder->program->arena, Function);
    *handler = (Function){.name = "totals", .span = builder->span, .parameter_count = 1, .result = &type_void};
    builder->scope = &handler->scope;
    builder->block = &handler->body;
    const Expression *row = build_local(builder, build_declare_local(builder, "row", totals));
    const Expression *total = build_field(builder, row, 1);
    const Expression *place =
        build_variable(builder, update->variable, splitter->tail->variables.items[update->variable].type);
    const Expression *old = place;
    if (update->key) {
        const Expression *key = build_field(builder, row, 0),
                         *known = build_binary(builder, EXPRESSION_CONTAINS, place, key);
        place = build_binary(builder, EXPRESSION_INDEX, place, key);
        const Expression *choices[] = {known, place, update->seed ? update->seed : total};
        old = build_operation(builder, EXPRESSION_SELECT, choices, COUNT_OF(choices));
    }
    const Expression *value = build_binary(builder, update->operation, build_convert(builder, old, total->type), total);
    build_statement(
        builder,
        (Statement){.kind = STATEMENT_ASSIGN, .place = place, .value = build_convert(builder, value, place->type)});
    return handler;
}

static void add_total(Splitter *splitter, const Update *update) {
    Program *program = splitter->builder.program;
    Arena *arena = program->arena;
    const char *name = splitter->tail->variables.items[update->variable].name;
    splitter->builder.span = update->assignment->span;
    const Type *delta = delta_type(splitter, update, update->operand->type);
    Operator node = {
        .kind = OPERATOR_AGGREGATE, .span = splitter->builder.span, .aggregate = aggregate_of(splitter, update, delta)};
    const Type *totals = node.aggregate->yield->type;
    VECTOR_PUSH(arena, &node.inputs, program_add_queue(program, arena_format(arena, "%s_updates", name), delta));
    VECTOR_PUSH(arena, &node.outputs, program_add_queue(program, arena_format(arena, "%s_totals", name), totals));
    FOR_EACH(annotation, splitter->sender.annotations) VECTOR_PUSH(arena, &node.annotations, *annotation);
    VECTOR_PUSH(arena, &splitter->aggregates, node);

    const char *port = arena_format(arena, "%s_%u", name, update->variable + 1);
    VECTOR_PUSH(arena, &splitter->head->outputs, (Port){.name = port, .type = delta});
    VECTOR_PUSH(arena, &splitter->sender.outputs, node.inputs.items[0]);
    VECTOR_PUSH(arena, &splitter->tail->inputs,
                (Port){.name = port, .type = totals, .on_row = applying(splitter, update, totals)});
    VECTOR_PUSH(arena, &splitter->finisher.inputs, node.outputs.items[0]);
    splitter->port_of[update->variable] = splitter->head->outputs.count;
}

static const Definition *declare(Program *program, Definition *definition, const char *role) {
    for (bool taken = true; taken;) {
        definition->name = arena_format(program->arena, "%s_%s", definition->name, role);
        taken = false;
        FOR_EACH(other, program->definitions) taken |= strcmp((*other)->name, definition->name) == 0;
    }
    VECTOR_PUSH(program->arena, &program->definitions, (const Definition *)definition);
    return definition;
}

// The last part keeps the name. All keep the group, and the others what is said of replicas and of growth.
static void share_annotations(Splitter *splitter) {
    Arena *arena = splitter->builder.program->arena;
    FOR_EACH(annotation, splitter->node->annotations) {
        const char *name = annotation->name;
        bool of_replicas = strcmp(name, "Parallel") == 0 || strcmp(name, "Frozen") == 0 || strcmp(name, "Growth") == 0;
        if (of_replicas || strcmp(name, "Group") == 0) VECTOR_PUSH(arena, &splitter->sender.annotations, *annotation);
        if (!of_replicas && strcmp(name, "Commutative") != 0 && strcmp(name, "Keys") != 0)
            VECTOR_PUSH(arena, &splitter->finisher.annotations, *annotation);
    }
    Annotation bounded = {.name = "Growth", .span = splitter->node->span}; // The aggregates answer for that.
    VECTOR_PUSH(arena, &bounded.arguments, annotation_quote(arena, text_of("")));
    VECTOR_PUSH(arena, &splitter->finisher.annotations, bounded);
}

// Gives the reason if it cannot, and has then changed nothing.
static const char *split(Splitter *splitter, Program *program) {
    Arena *arena = program->arena;
    const Operator *node = splitter->node;
    const Definition *definition = node->definition;
    Port input = definition->inputs.items[0];
    Function *handler = arena_copy(arena, input.on_row, sizeof *handler);
    splitter->port_of = ARENA_ARRAY(arena, uint32_t, definition->variables.count);
    uint32_t variables = 0;
    statements_walk(sending(splitter, handler->body), NULL, count_variable, &variables);
    if (variables) return "its rows read a variable";
    if (!splitter->updates.all.count) return "its rows update nothing";

    splitter->head =
        arena_copy(arena, &(Definition){.name = definition->name, .span = definition->span}, sizeof *definition);
    splitter->tail = arena_copy(arena, definition, sizeof *definition);
    memset(&splitter->tail->inputs, 0, sizeof splitter->tail->inputs);
    splitter->sender = (Operator){.kind = OPERATOR_CODE, .span = node->span, .inputs = node->inputs};
    splitter->finisher =
        (Operator){.kind = OPERATOR_CODE, .span = node->span, .outputs = node->outputs, .variables = node->variables};
    share_annotations(splitter);
    FOR_EACH(update, splitter->updates.all)
        if (!splitter->port_of[update->variable]) add_total(splitter, update);
    handler->body = sending(splitter, handler->body);
    input.on_row = handler;
    VECTOR_PUSH(arena, &splitter->head->inputs, input);
    splitter->sender.definition = declare(program, splitter->head, "updates");
    splitter->finisher.definition = declare(program, splitter->tail, "totals");
    return NULL;
}

static bool is_commutative(const Operator *node) {
    return node->kind == OPERATOR_CODE && annotation_find(node->annotations, "Commutative");
}

// Such an operator stays as it is, for check_annotation_claims to report.
static bool is_refuted(const Program *program, const Operator *node, const Updates *updates) {
    const Annotation *keys = annotation_find(node->annotations, "Keys");
    return updates->refutation || (keys && keys_refutation(program, node, keys));
}

void split_commutative_operators(Program *program, Diagnostics *diagnostics) {
    bool any = false;
    FOR_EACH(node, program->operators) any |= is_commutative(node);
    if (!any) return;
    const Program written = *program;
    const Graph *graph = graph_create(&written);
    memset(&program->operators, 0, sizeof program->operators);
    for (uint32_t index = 0; index < written.operators.count; index++) {
        const Operator *node = &written.operators.items[index];
        Splitter splitter = {.builder = {.program = program, .span = node->span}, .node = node, .finisher = *node};
        if (is_commutative(node)) splitter.updates = find_updates(&written, node);
        if (is_commutative(node) && !is_refuted(&written, node, &splitter.updates)) {
            const char *misfit = split_misfit(graph, index);
            if (!misfit) misfit = split(&splitter, program);
            if (misfit)
                diagnose_warning(diagnostics, annotation_find(node->annotations, "Commutative")->span,
                                 "@Commutative has no effect on %s, since %s", operator_name(&written, node), misfit);
        }
        if (splitter.head) VECTOR_PUSH(program->arena, &program->operators, splitter.sender);
        FOR_EACH(aggregate, splitter.aggregates) VECTOR_PUSH(program->arena, &program->operators, *aggregate);
        VECTOR_PUSH(program->arena, &program->operators, splitter.finisher);
    }
}
