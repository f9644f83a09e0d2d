#include "codegen/wide.h"

#include "runtime/pipeline.h"

// Sums that are under way at once in a jammed loop. It hides the latency of an addition, and leaves registers over.
enum { CHAINS_WANTED = 8 };

static void print_wide_statements(Wide *wide, StatementList statements);

static const Definition *definition_of(const Wide *wide) { return wide->instance->node->definition; }

static void print_declaration(Wide *wide, const Statement *statement) {
    Operand local = wide_local(wide, statement->local);
    if (statement->value->kind == EXPRESSION_ZERO) {
        print_jammed(wide, "__builtin_memset(&%s, 0, sizeof %s);", local.text, local.text);
    } else {
        print_wide_copy(wide, statement->local->type, local, print_wide(wide, statement->value), NULL);
    }
}

static void print_assignment(Wide *wide, const Statement *statement) {
    Operand value = print_wide(wide, statement->value);
    print_wide_copy(wide, statement->value->type, print_wide(wide, statement->place), value, wide->mask);
}

static void print_emission(Wide *wide, const Statement *statement) {
    Module *module = wide->module;
    uint32_t port = statement->port, push = definition_of(wide)->outputs.items[port].push;
    const Type *type = statement->value->type;
    Operand value = print_wide(wide, statement->value), offset = {.text = C(module, "pushed%u", port)};
    print(wide->body->out, "if (UNLIKELY(pushed%u >= %uU)) goto failed;", port, push);
    print_wide_copy(wide, type, wide_item(wide, type, C(module, "out%u", port), push, offset), value, wide->mask);
    print(wide->body->out, "pushed%u++;", port);
}

static void print_masked(Wide *wide, const char *mask, StatementList statements) {
    const char *outer = wide->mask;
    wide->mask = mask;
    print_wide_statements(wide, statements);
    wide->mask = outer;
}

static StringList counters_of(const Wide *wide) {
    StringList counters = {0};
    for (uint32_t i = 0; i < definition_of(wide)->inputs.count; i++)
        VECTOR_PUSH(wide->module->arena, &counters, C(wide->module, "popped%u", i));
    for (uint32_t i = 0; i < definition_of(wide)->outputs.count; i++)
        VECTOR_PUSH(wide->module->arena, &counters, C(wide->module, "pushed%u", i));
    return counters;
}

// Both branches start from the same counts of items, and must arrive at the same.
static void print_varying_if(Wide *wide, const Statement *statement) {
    Printer *out = wide->body->out;
    const char *condition = print_vector(wide, statement->value);
    const char *taken = print_narrower_mask(wide, condition);
    const char *other = print_narrower_mask(wide, C(wide->module, "~%s", condition));
    StringList counters = counters_of(wide);
    uint32_t name = wide->body->names++;
    FOR_EACH(counter, counters) print(out, "size_t %s_before%u = %s;", *counter, name, *counter);
    print_jammed(wide, "if (wide_any(%s)) {", taken);
    print_masked(wide, taken, statement->body);
    print_jammed(wide, "}\nif (wide_any(%s)) {", other);
    FOR_EACH(counter, counters)
        print(out, "size_t %s_after%u = %s;\n%s = %s_before%u;", *counter, name, *counter, *counter, *counter, name);
    print_masked(wide, other, statement->otherwise);
    FOR_EACH(counter, counters)
        print_jammed(wide, "if (UNLIKELY(%s != %s_after%u && wide_any(%s))) goto failed;", *counter, *counter, name,
                     taken);
    print(out, "}");
}

static void print_varying_while(Wide *wide, const Statement *statement) {
    const char *outer = wide->mask;
    const char *going = wide->mask = print_narrower_mask(wide, "WIDE_ALL(Wide_bool, -1)");
    print(wide->body->out, "for (;;) {");
    const char *condition = print_vector(wide, statement->value);
    print_jammed(wide, "%s &= %s;\nif (!wide_any(%s)) break;", going, condition, going);
    print_wide_statements(wide, statement->body);
    print(wide->body->out, "}");
    wide->mask = outer;
}

static void print_branching(Wide *wide, const Statement *statement) {
    Printer *out = wide->body->out;
    bool loops = statement->kind == STATEMENT_WHILE;
    if (expression_varies(&wide->variance, statement->value)) {
        (loops ? print_varying_while : print_varying_if)(wide, statement);
        return;
    }
    if (loops) print(out, "for (;;) {");
    const char *condition = print_value(wide->body, statement->value);
    if (loops) print(out, "if (!%s) break;", condition);
    if (!loops) print(out, "if (%s) {", condition);
    print_wide_statements(wide, statement->body);
    if (statement->otherwise.count) print(out, "} else {");
    print_wide_statements(wide, statement->otherwise);
    print(out, "}");
}

static void print_wide_statements(Wide *wide, StatementList statements) {
    FOR_EACH(each, statements) {
        if (!statement_varies(&wide->variance, *each)) {
            print_statements(wide->body, (StatementList){each, 1, 0});
            continue;
        }
        switch ((*each)->kind) {
        case STATEMENT_DECLARE: print_declaration(wide, *each); break;
        case STATEMENT_ASSIGN: print_assignment(wide, *each); break;
        case STATEMENT_EMIT: print_emission(wide, *each); break;
        case STATEMENT_EVALUATE: print_wide(wide, (*each)->value); break;
        default: print_branching(wide, *each); break;
        }
    }
}

static void print_loop(BurstKernel *kernel, Variance variance, uint32_t jam) {
    Wide wide = {kernel->body.module, &kernel->body, &kernel->instance, variance, jam, NULL};
    const Function *work = kernel->instance.burst;
    burst_open_loop(kernel, jam);
    FOR_EACH(local, work->scope) {
        if (variance.locals[(*local)->index])
            print_jammed(&wide, "%s %s;", c_wide_type(wide.module, (*local)->type), wide_local(&wide, *local).text);
    }
    print_wide_statements(&wide, work->body);
    burst_close_loop(kernel, jam, "STRANDS");
}

uint32_t print_wide_kernel(Module *module, const Definition *definition) {
    Variance variance = variance_of(module->arena, definition);
    if (variance.obstacle) return NO_INDEX;
    BurstKernel kernel;
    module->uses_vectors = true;
    Definition inlined = *definition;
    inlined.on_work = variance.work;
    burst_open(&kernel, module, &inlined, variance.work);
    uint32_t jam = CHAINS_WANTED;
    while (jam > 1 && jam * variance.chains > CHAINS_WANTED) jam /= 2;
    if (variance.chains && jam > 1) print_loop(&kernel, variance, jam);
    print_loop(&kernel, variance, 1);
    return burst_close(&kernel);
}
