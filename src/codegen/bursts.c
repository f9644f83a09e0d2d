// Rates are literals here and what a firing has popped and pushed are locals, so wherever loops have fixed bounds the
// C compiler proves the checks of peeks and rates, and removes them.
#include "codegen/bursts.h"

#include "codegen/kernel.h"

// A variable of up to this size is held in a local for the length of a burst.
enum { HELD_BYTES_MAX = 16 };

static const Definition *definition_of(const Body *body) { return body->instance->node->definition; }

const char *print_burst_row(Body *body, const Expression *expression) {
    Module *module = body->module;
    uint32_t port = expression->index;
    const char *offset = expression->kind == EXPRESSION_PEEK ? print_value(body, expression->operands.items[0]) : "0";
    print_check(body, expression->span,
                C(module, "(uint64_t)%s >= %uU - popped%u", offset, definition_of(body)->inputs.items[port].peek, port),
                "REASON_PEEK");
    const char *row =
        print_temporary(body, expression->type, C(module, "in%u[(popped%u + %s) * stride]", port, port, offset));
    if (expression->kind == EXPRESSION_POP) print(body->out, "popped%u++;", port);
    return row;
}

// A firing that pushes too much fails only at its end.
void print_burst_emission(Body *body, const Statement *statement) {
    uint32_t port = statement->port, push = definition_of(body)->outputs.items[port].push;
    const Type *type = statement->value->type;
    const char *row = print_temporary(body, type, print_value(body, statement->value));
    if (push && body->instance->burst == definition_of(body)->on_work) {
        print(body->out, "if (!UNLIKELY(pushed%u >= %uU)) out%u[pushed%u * stride] = %s;\npushed%u++;", port, push,
              port, port, row, port);
    } else {
        print(body->out, "*(%s *)batch_add(burst->batches[%u], stamp, %u) = %s;", c_type(body->module, type), port,
              type->size, row);
    }
}

// What runs once is compiled for size, which is quicker.
static void print_head(Printer *out, bool runs_once) {
    if (runs_once) print(out, "__attribute__((cold))");
    print(out, "static void " KERNEL_NAME "(Turn *turn) {\nBurst *burst = turn->state;\n"
               "const size_t count = burst->count;\nsize_t done = 0;");
}

void burst_open(BurstKernel *kernel, Module *module, const Definition *definition, const Function *handler) {
    *kernel = (BurstKernel){
        .node = {.kind = OPERATOR_CODE, .definition = definition},
        .instance = {.module = module,
                     .node = &kernel->node,
                     .burst = handler,
                     .variables = ARENA_ARRAY(module->arena, const char *, definition->variables.count)},
        .body = {.module = module, .out = &kernel->out, .instance = &kernel->instance, .failure = "failed"}};
    Printer *out = &kernel->out;
    print_head(out, handler != definition->on_work);
    for (uint32_t i = 0; i < definition->variables.count; i++) {
        const char *type = c_type(module, definition->variables.items[i].type);
        bool held = definition->variables.items[i].type->size <= HELD_BYTES_MAX;
        print(out, "%s %svariable%u = %s(%s *)burst->variables[%u];", type, held ? "" : "*restrict ", i,
              held ? "*" : "", type, i);
        kernel->instance.variables[i] = C(module, "(%svariable%u)", held ? "" : "*", i);
    }
    for (uint32_t i = 0; handler == definition->on_work && i < definition->inputs.count; i++)
        print(out, "const %s *restrict in%u = (void *)burst->inputs[%u];",
              c_type(module, definition->inputs.items[i].type), i, i);
    for (uint32_t i = 0; handler == definition->on_work && i < definition->outputs.count; i++)
        if (definition->outputs.items[i].push)
            print(out, "%s *restrict out%u = (void *)burst->outputs[%u];",
                  c_type(module, definition->outputs.items[i].type), i, i);
}

void burst_open_loop(BurstKernel *kernel, uint32_t step) {
    const Definition *definition = kernel->node.definition;
    const Function *handler = kernel->instance.burst;
    print(&kernel->out, "for (; done + %u <= count; done += %u) {\nconst Stamp stamp = stamp_at(burst->serial + done);",
          step, step);
    for (uint32_t i = 0; i < definition->inputs.count; i++) print(&kernel->out, "size_t popped%u = 0;", i);
    for (uint32_t i = 0; i < definition->outputs.count; i++) print(&kernel->out, "size_t pushed%u = 0;", i);
    kernel->body.finish = C(kernel->body.module, "finished%u", kernel->body.names++);
    body_start(&kernel->body, handler->scope, handler->body);
}

void burst_close_loop(BurstKernel *kernel, uint32_t step, const char *stride) {
    const Definition *definition = kernel->node.definition;
    Printer *out = &kernel->out;
    print(out, "%s:;\nbool broken = false;", kernel->body.finish);
    for (uint32_t i = 0; i < definition->inputs.count; i++) {
        uint32_t pop = definition->inputs.items[i].pop;
        print(out, "broken |= popped%u != %uU;\nin%u += (size_t)%u * %uU * %s;", i, pop, i, step, pop, stride);
    }
    for (uint32_t i = 0; i < definition->outputs.count; i++) {
        uint32_t push = definition->outputs.items[i].push;
        if (push)
            print(out, "broken |= pushed%u != %uU;\nout%u += (size_t)%u * %uU * %s;", i, push, i, step, push, stride);
    }
    print(
        out,
        "if (UNLIKELY(broken)) { turn->context.reason = REASON_RATE; turn->site = burst->rate_site; goto failed; }\n}");
}

static void note_assignment(const Statement *statement, void *data) {
    const Expression *root = statement->place;
    while (root && root->operands.count) root = root->operands.items[0];
    if (root && root->kind == EXPRESSION_VARIABLE) ((bool *)data)[root->index] = true;
}

static uint32_t finish_kernel(Module *module, Printer *out) {
    print(out, "failed:\nburst->done = done;\n}\n");
    uint32_t index = name_kernel(module, buffer_text(&out->text));
    buffer_free(&out->text);
    return index;
}

// Other threads may be reading the variables that the handler does not assign.
uint32_t burst_close(BurstKernel *kernel) {
    Module *module = kernel->body.module;
    const Definition *definition = kernel->node.definition;
    bool *assigned = ARENA_ARRAY(module->arena, bool, definition->variables.count);
    statements_walk(kernel->instance.burst->body, note_assignment, NULL, assigned);
    for (uint32_t i = 0; i < definition->variables.count; i++) {
        const Type *type = definition->variables.items[i].type;
        if (assigned[i] && type->size <= HELD_BYTES_MAX)
            print(&kernel->out, "*(%s *)burst->variables[%u] = variable%u;", c_type(module, type), i, i);
    }
    return finish_kernel(module, &kernel->out);
}

uint32_t print_work_kernel(Module *module, const Definition *definition, bool strided) {
    BurstKernel kernel;
    burst_open(&kernel, module, definition, definition->on_work);
    print(&kernel.out, "const size_t stride = %s;", strided ? "burst->stride" : "1");
    burst_open_loop(&kernel, 1);
    print_statements(&kernel.body, definition->on_work->body);
    burst_close_loop(&kernel, 1, "stride");
    return burst_close(&kernel);
}

uint32_t print_start_kernel(Module *module, const Definition *definition) {
    BurstKernel kernel;
    burst_open(&kernel, module, definition, definition->on_start);
    print(&kernel.out, "const Stamp stamp = 0;");
    kernel.body.finish = "finished";
    body_start(&kernel.body, definition->on_start->scope, definition->on_start->body);
    print_statements(&kernel.body, definition->on_start->body);
    print(&kernel.out, "finished:\ndone = 1;");
    return burst_close(&kernel);
}

uint32_t print_initialiser_kernel(Module *module, const Variable *variable) {
    Printer out = {0};
    Body body = {.module = module, .out = &out, .failure = "failed"};
    print_head(&out, true);
    body_start(&body, variable->scope, (StatementList){0});
    const char *value = print_value(&body, variable->initial);
    print(&out, "*(%s *)burst->variables[0] = %s;\ndone = 1;", c_type(module, variable->type), value);
    return finish_kernel(module, &out);
}
