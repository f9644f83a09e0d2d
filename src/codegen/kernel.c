#include "codegen/kernel.h"

#include "codegen/instance.h"
#include "il/floods.h"

#include <inttypes.h>

#define NAME KERNEL_NAME

typedef struct Assembly {
    Workshop workshop;
    const Group *group;
    Instance *instances;
    Stage *stage;
} Assembly;

// The instance that takes a reader's items by call, or NULL if it takes them from a batch.
static const Instance *callee_of(const Assembly *assembly, Reader reader) {
    for (uint32_t i = assembly->group->head_count; i < assembly->group->members.count; i++)
        if (assembly->group->members.items[i] == reader.node) return &assembly->instances[i];
    return NULL;
}

// Prints the calls that hand an item to those readers that are in the kernel. Returns whether there are others.
static bool print_calls(Assembly *assembly, uint32_t queue, ItemKind kind, const char *argument) {
    bool batched = false;
    FOR_EACH(reader, assembly->workshop.module->optimised->graph->queues[queue].readers) {
        const Instance *callee = callee_of(assembly, *reader);
        if (callee) print(&assembly->workshop.out, "%s;", c_hand_over(callee, 0, kind, argument));
        batched |= !callee;
    }
    return batched;
}

// Progress within the grain of some that the outlet has sent changes nothing. A stage without state remembers that
// only for the block, which is enough to drop nearly all.
static void print_advance(Assembly *assembly, const Instance *instance, uint32_t port) {
    Module *module = instance->module;
    Printer *out = &assembly->workshop.out;
    uint32_t queue = instance->node->outputs.items[port];
    print(out, "ALWAYS_INLINE void %s_advance%u(Turn *turn, Stamp stamp, int64_t now) {", instance->prefix, port);
    if (module->grains[queue]) {
        print(out, "if (!level_rises(%s, now, %" PRId64 ")) return;", workshop_allot(&assembly->workshop, &type_u64),
              module->grains[queue]);
        if (graph_reads_source(module->optimised->graph, instance->node)) print(out, "turn->watermark = now;");
        if (print_calls(assembly, queue, ITEM_PROGRESS, "now"))
            print(out, "batch_add_progress(turn->outlets[%u][0], stamp, %u, now);", instance->first_outlet + port,
                  carried_type(module, queue)->size);
    }
    print(out, "}\n");
}

static void print_outlet(Assembly *assembly, const Instance *instance, uint32_t port) {
    Module *module = instance->module;
    Printer *out = &assembly->workshop.out;
    uint32_t queue = instance->node->outputs.items[port], outlet = instance->first_outlet + port;
    const char *type = c_type(module, carried_type(module, queue));

    print(out, "ALWAYS_INLINE void %s_emit%u(Turn *turn, Stamp stamp, const %s *row) {", instance->prefix, port, type);
    bool batched = print_calls(assembly, queue, ITEM_ROW, "row");
    if (batched) print(out, "*(%s *)batch_add(turn->outlets[%u][0], stamp, sizeof *row) = *row;\n}\n", type, outlet);
    if (!batched) print(out, "turn->rows[%u]++;\n}\n", outlet);

    print(out, "ALWAYS_INLINE void %s_punctuate%u(Turn *turn, Stamp stamp) {", instance->prefix, port);
    if (module->punctuation_matters[queue] && print_calls(assembly, queue, ITEM_PUNCTUATION, NULL))
        print(out, "batch_add(turn->outlets[%u][0], stamp_as(stamp, ITEM_PUNCTUATION), sizeof(%s));", outlet, type);
    print(out, "}\n");
    print_advance(assembly, instance, port);
}

static void print_aggregate(Instance *instance) {
    const Window *window = &instance->node->aggregate->window;
    if (policy_holds_relation(window->size.kind)) {
        print_relation_aggregate(instance);
    } else if (policy_in_event_time(window->size.kind)) {
        (window->size.kind == POLICY_SESSION ? print_session_aggregate : print_pane_aggregate)(instance);
    } else {
        (window->slide.kind ? print_sliding_aggregate : print_tumbling_aggregate)(instance);
    }
}

static void print_instance(Assembly *assembly, Instance *instance) {
    const Operator *node = instance->node;
    bool has_outlets = node->kind != OPERATOR_SPLIT_KEYS && !assembly->group->fills_table;
    for (uint32_t port = 0; has_outlets && port < node->outputs.count; port++) print_outlet(assembly, instance, port);
    switch (node->kind) {
    case OPERATOR_SINK: print_sink(instance); break;
    case OPERATOR_CODE: print_code(instance); break;
    case OPERATOR_EXTERNAL: print_external(instance); break;
    case OPERATOR_AGGREGATE: print_aggregate(instance); break;
    case OPERATOR_PARTIAL: print_partial(instance); break;
    case OPERATOR_SORT: print_sort(instance); break;
    case OPERATOR_JOIN: print_join(instance); break;
    case OPERATOR_MERGE:
    case OPERATOR_MERGE_ANY: print_merge(instance); break;
    case OPERATOR_SPLIT_KEYS: print_split_by_key(instance); break;
    case OPERATOR_MARK: print_marker(instance); break;
    default: break;
    }
    print_doors(instance);
}

// A window marker numbers the items for its partials. Without one, they do it themselves.
static bool numbers_items(const Instance *head) {
    if (head->node->kind != OPERATOR_PARTIAL) return false;
    const Wiring *queues = head->module->optimised->graph->queues;
    const Operator *operators = head->module->program->operators.items;
    const Operator *split = &operators[queues[head->node->inputs.items[0]].writer];
    return split->inputs.count == 0 || operators[queues[split->inputs.items[0]].writer].kind != OPERATOR_MARK;
}

// Prints the handing of `item` to a head.
static void print_delivery(const Instance *head, uint32_t port) {
    Module *module = head->module;
    Printer *out = &head->workshop->out;
    const char *type = c_type(module, input_type(head, port));
    print(out, "Stamp stamp = *item;");
    if (numbers_items(head)) print(out, "stamp = turn_number(turn, stamp);");
    // On a cycle the handler may add to the very batch that the item lies in.
    print(out, "if (stamp_has_row(stamp)) {\n%s row = *(const %s *)(item + 1);\n%s;", type, type,
          c_hand_over(head, port, ITEM_ROW, "&row"));
    // Even where these do not matter, a split may pass on what was meant for another reader.
    print(out, "} else if (stamp_kind(stamp) == ITEM_PROGRESS) {\n%s;\n} else {\n%s;\n}",
          c_hand_over(head, port, ITEM_PROGRESS, "(int64_t)item[1]"), c_hand_over(head, port, ITEM_PUNCTUATION, NULL));
}

static void print_look_ahead(const Instance *head, uint32_t port) {
    enum { STEPS = 3, ROWS_BETWEEN_STEPS = 8 };
    Printer *out = &head->workshop->out;
    print(out, "%s\nif (%s && left > %d * size) {\nconst Stamp *ahead;", head->state, head->looks_ahead[port],
          STEPS * ROWS_BETWEEN_STEPS);
    for (int step = 0; step < STEPS; step++)
        print(out,
              "ahead = item + %d * size / sizeof *item;\n"
              "if (stamp_has_row(*ahead)) %s_expect%u(turn, 0, (const void *)(ahead + 1), %d);",
              (STEPS - step) * ROWS_BETWEEN_STEPS, head->prefix, port, step);
    print(out, "}");
}

static bool is_cyclic(const Assembly *assembly) {
    const Graph *graph = assembly->workshop.module->optimised->graph;
    return graph->components.items[graph->component_of[assembly->group->members.items[0]]].cyclic;
}

static bool is_limited(const Assembly *assembly) {
    const Graph *graph = assembly->workshop.module->optimised->graph;
    return component_is_limited(graph,
                                &graph->components.items[graph->component_of[assembly->group->members.items[0]]]);
}

static void print_flood(Instance *head) {
    Body body = open_function(head, "flood", "");
    print_check(&body, head->node->span, "true", "\"" REASON_FLOOD "\"");
    close_function(&body);
}

static void print_flood_checks(Assembly *assembly, const Instance *head) {
    IndexList inlets = assembly->stage->inlets;
    FOR_EACH(queue, head->node->outputs) {
        uint32_t inlet = 0;
        while (inlet < inlets.count && inlets.items[inlet] != *queue) inlet++;
        if (inlet < inlets.count)
            print(&assembly->workshop.out,
                  "if (UNLIKELY(inlets[%u].batch->rows > limits[%u]) && stamp_has_row(*item)) {\n"
                  "%s_flood(turn, *item);\nreturn;\n}",
                  inlet, inlet, head->prefix);
    }
}

// Prints the handing over of a head's next items on one port, for as long as they meet the condition.
static void print_run(const Instance *head, uint32_t inlet, const char *condition) {
    uint32_t port = head->first_port + inlet;
    Printer *out = &head->workshop->out;
    print(out,
          "size_t left = inlets[%u].batch->items.length - inlets[%u].offset, size = %zu;\n"
          "for (const Stamp *item = left ? (const Stamp *)(inlets[%u].batch->items.bytes + inlets[%u].offset) : NULL; "
          "left && stamp_tick(*item) <= turn->last_tick && %s; left -= size, item += size / sizeof *item) {",
          inlet, inlet, item_size(input_type(head, port)->size), inlet, inlet, condition);
    if (head->looks_ahead[port]) print_look_ahead(head, port);
    print_delivery(head, port);
    print(out, "}\ninlets[%u].offset = inlets[%u].batch->items.length - left;", inlet, inlet);
}

// Each port runs on until another has an item that comes first.
static void print_runs(const Instance *head) {
    uint32_t count = head->node->inputs.count;
    for (uint32_t port = 0; port < count; port++) {
        print(&head->workshop->out, "{\nconst uint32_t bound = inlets_bound(inlets, %u, %u);", count, port);
        print_run(head, port, "stamp_tick(*item) < bound && !turn->halted");
        print(&head->workshop->out, "}");
    }
}

// On a cycle the batches grow while they are read, so each pass is one round of the earliest tick that is waiting.
static void print_round(Assembly *assembly) {
    Printer *out = &assembly->workshop.out;
    uint32_t inlet = 0;
    if (is_limited(assembly))
        print(
            out,
            "if (tick != limited)\nfor (size_t i = 0; i < COUNT_OF(limits); i++) limits[i] = inlets[i].batch->rows + %d;\nlimited = tick;",
            FLOOD_ROWS);
    for (const Instance *head = assembly->instances; head < assembly->instances + assembly->group->head_count; head++) {
        for (uint32_t port = 0; port < head->node->inputs.count; port++, inlet++) {
            print(out, "while (inlet_tick(&inlets[%u]) == tick) {\nif (turn->halted) return;", inlet);
            print(out, "const Stamp *item = inlet_take(&inlets[%u], %zu);", inlet,
                  item_size(input_type(head, port)->size));
            if (is_limited(assembly)) print_flood_checks(assembly, head);
            print_delivery(head, port);
            print(out, "}");
        }
    }
}

static void print_drain(Assembly *assembly) {
    Printer *out = &assembly->workshop.out;
    uint32_t count = assembly->stage->inlets.count;
    for (uint32_t i = 0; is_limited(assembly) && i < assembly->group->head_count; i++)
        print_flood(&assembly->instances[i]);
    print(out, "static inline void " NAME "_drain(Turn *turn, Inlet *inlets) {");
    if (is_limited(assembly)) print(out, "uint64_t limits[%u] = {0};\nuint32_t limited = TICK_NONE;", count);
    if (count == 1 && !is_cyclic(assembly)) {
        print_run(assembly->instances, 0, "true");
    } else {
        print(out,
              "for (uint32_t tick; !turn->halted && (tick = inlets_tick(inlets, %u)) != TICK_NONE && "
              "tick <= turn->last_tick;) {",
              count);
        if (is_cyclic(assembly))
            print_round(assembly);
        else
            print_runs(assembly->instances);
        print(out, "}");
    }
    print(out, "}\n");
}

static void print_event_call(const Instance *instance, Event event) {
    if (instance->heeds[event]) print(&instance->workshop->out, "%s;", c_call(instance, event_name(event), ""));
}

// An operator must have had the event before any row reaches it, so those that are called go first, from the last.
static void print_opening_event(const Assembly *assembly, Event event, const char *condition) {
    const Group *group = assembly->group;
    Printer *out = &assembly->instances->workshop->out;
    print(out, "if (%s) {", condition);
    for (uint32_t i = group->members.count; i-- > group->head_count;) print_event_call(&assembly->instances[i], event);
    for (uint32_t i = 0; i < group->head_count; i++) print_event_call(&assembly->instances[i], event);
    print(out, "}");
}

static void print_entry_point(Assembly *assembly) {
    Printer *out = &assembly->workshop.out;
    const Group *group = assembly->group;
    print(out, "static void " NAME "(Turn *turn) {\nStamp stamp = 0;");
    bool ordered = assembly->stage->access == ACCESS_ORDERED;
    for (uint32_t i = 0; i < group->members.count; i++)
        assembly->stage->prepares |= !ordered && assembly->instances[i].heeds[EVENT_START];
    print_opening_event(assembly, EVENT_START, ordered ? "turn->starting" : "turn->preparing");
    if (assembly->stage->prepares) print(out, "if (turn->preparing) return;");
    print_opening_event(assembly, EVENT_CLOCK, "!turn->starting && !turn->ending");
    if (assembly->instances->node->kind == OPERATOR_SOURCE) {
        print_source_loop(assembly->instances);
        print(out, "if (turn->end_of_time) %s;", c_call(assembly->instances, "advance0", ", INT64_MAX"));
    }
    if (assembly->stage->inlets.count)
        print(
            out,
            "Inlet inlets[%u];\nfor (size_t i = 0; i < COUNT_OF(inlets); i++) inlets[i] = (Inlet){turn->inlets[i], 0};\n" NAME
            "_drain(turn, inlets);",
            assembly->stage->inlets.count);
    for (uint32_t i = 0; i < group->members.count; i++) print_event_call(&assembly->instances[i], EVENT_FINISH);
    print(out, "if (!turn->ending) return;");
    for (uint32_t i = 0; i < group->members.count; i++) {
        if (assembly->instances[i].node->by_time)
            print(out, "%s;", c_call(&assembly->instances[i], "release", ", true"));
        print_event_call(&assembly->instances[i], EVENT_END);
        if (i < group->head_count && is_cyclic(assembly) && assembly->stage->inlets.count &&
            assembly->instances[i].heeds[EVENT_END])
            print(out, NAME "_drain(turn, inlets);");
    }
    print(out, "}\n");
}

static void add_instance(Assembly *assembly, uint32_t member) {
    Module *module = assembly->workshop.module;
    const Operator *node = &module->program->operators.items[assembly->group->members.items[member]];
    Stage *stage = assembly->stage;
    assembly->instances[member] =
        (Instance){.workshop = &assembly->workshop,
                   .module = module,
                   .node = node,
                   .member = member,
                   .first_outlet = stage->outlets.count,
                   .prefix = C(module, NAME "_%s%u", operator_kind_name(node->kind), member),
                   .heeds_marks = ARENA_ARRAY(module->arena, bool, node->inputs.count),
                   .heeds_progress = ARENA_ARRAY(module->arena, bool, node->inputs.count),
                   .looks_ahead = ARENA_ARRAY(module->arena, const char *, node->inputs.count),
                   .levels = ARENA_ARRAY(module->arena, const char *, node->inputs.count)};
    Instance *instance = &assembly->instances[member];
    instance->first_port = assembly->group->fills_table;
    instance->port_count =
        module->optimised->graph->lookups[assembly->group->members.items[member]] ? 1 : node->inputs.count;
    for (uint32_t i = 0; member < assembly->group->head_count && i < instance->port_count; i++)
        VECTOR_PUSH(module->arena, &stage->inlets, node->inputs.items[instance->first_port + i]);
    if (assembly->group->fills_table) return;
    if (node->kind == OPERATOR_SPLIT_KEYS) {
        VECTOR_PUSH(module->arena, &stage->outlets, node->outputs);
    } else {
        FOR_EACH(queue, node->outputs) VECTOR_PUSH(module->arena, &stage->outlets, (IndexList){queue, 1, 0});
    }
}

uint32_t name_kernel(Module *module, Text text) {
    uint32_t index = 0;
    while (index < module->kernels.count && !text_equal(module->kernels.items[index], text)) index++;
    if (index < module->kernels.count) return index;
    VECTOR_PUSH(module->arena, &module->kernels, arena_text(module->arena, text));
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == NAME[0]) buffer_format(&module->kernels_text.text, "kernel%u", index);
        if (text.bytes[i] != NAME[0]) buffer_append_byte(&module->kernels_text.text, text.bytes[i]);
    }
    return index;
}

uint32_t print_kernel(Module *module, const Group *group, Stage *stage) {
    uint32_t variable_count = module->program->variables.count;
    Assembly assembly = {.workshop = {.module = module,
                                      .variables = ARENA_ARRAY(module->arena, const char *, variable_count),
                                      .first_users = ARENA_ARRAY(module->arena, uint32_t, variable_count)},
                         .group = group,
                         .instances = ARENA_ARRAY(module->arena, Instance, group->members.count),
                         .stage = stage};
    for (uint32_t i = 0; i < group->members.count; i++) add_instance(&assembly, i);
    for (uint32_t i = group->members.count; i-- > 0;)
        FOR_EACH(variable, assembly.instances[i].node->variables) assembly.workshop.first_users[*variable] = i;
    // From the last, so that each function is printed before its callers.
    for (uint32_t i = group->members.count; i-- > 0;) {
        stage->members.items[i].first_field = assembly.workshop.state.count;
        print_instance(&assembly, &assembly.instances[i]);
        stage->members.items[i].end_field = assembly.workshop.state.count;
    }
    if (stage->inlets.count) print_drain(&assembly);
    print_entry_point(&assembly);

    stage->state_type = record_of(module, assembly.workshop.state);
    stage->pieces = assembly.workshop.pieces;
    uint32_t index = name_kernel(module, buffer_text(&assembly.workshop.out.text));
    buffer_free(&assembly.workshop.out.text);
    return index;
}
