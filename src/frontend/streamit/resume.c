// Makes code that can stop and go on. Each wait has a number, and `$at` holds that of the wait at which the code has
// stopped, or zero while it runs. To go on, the code starts again from the top, and skips all but the way to that wait:
//
//     s;              if $at == 0 { s; }
//     wait k for n;   if $at == 0 || $at == k { if length($line) < n { $at = k; return; } $at = 0; }
//     if c { ... }    if ($at == 0 ? c : the wait is inside) { ... }, and likewise a loop
#include "frontend/streamit/worker.h"

typedef struct Resumer {
    Coder *coder;
    const Expression *at;
    int64_t waits; // So far.
} Resumer;

void streamit_build_wait(Coder *coder, const Expression *list, const Expression *count) {
    StatementList *block = coder->builder.block;
    const Expression *lacks =
        build_binary(&coder->builder, EXPRESSION_LESS, build_length(&coder->builder, list), count);
    build_statement(&coder->builder, (Statement){.kind = STATEMENT_EVALUATE, .value = lacks});
    table_enter_address(&coder->worker->waits, block->items[block->count - 1])->number = 1;
}

static int64_t count_waits(Worker *worker, const Statement *const *statements, uint32_t count) {
    int64_t waits = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Statement *statement = statements[i];
        waits += table_enter_address(&worker->waits, statement)->number +
                 count_waits(worker, statement->body.items, statement->body.count) +
                 count_waits(worker, statement->otherwise.items, statement->otherwise.count);
    }
    return waits;
}

static void rewrite_wait(Resumer *resumer, const Expression *lacks) {
    Builder *builder = &resumer->coder->builder;
    const Expression *number = build_i64(builder, ++resumer->waits), *zero = build_i64(builder, 0);
    const Nest *reached =
        nest_open_if(builder, snippet_expression(builder, "at == 0 || at == number",
                                                 HOLES({"at", .value = resumer->at}, {"number", .value = number})));
    const Nest *lacking = nest_open_if(builder, lacks);
    build_assign(builder, resumer->at, number);
    build_statement(builder, (Statement){.kind = STATEMENT_RETURN});
    nest_close(builder, lacking);
    build_assign(builder, resumer->at, zero);
    nest_close(builder, reached);
}

static void rewrite_block(Resumer *resumer, StatementList statements);

static void rewrite_branch(Resumer *resumer, const Statement *statement) {
    Builder *builder = &resumer->coder->builder;
    int64_t last = resumer->waits + count_waits(resumer->coder->worker, statement->body.items, statement->body.count);
    const Expression *enters = snippet_expression(
        builder, "at == 0 ? condition : at > before && at <= last",
        HOLES({"at", .value = resumer->at}, {"condition", .value = statement->value},
              {"before", .value = build_i64(builder, resumer->waits)}, {"last", .value = build_i64(builder, last)}));
    Nest *nest = statement->kind == STATEMENT_IF ? nest_open_if(builder, enters) : nest_open_while(builder, enters);
    rewrite_block(resumer, statement->body);
    nest_else(builder, nest);
    rewrite_block(resumer, statement->otherwise);
    nest_close(builder, nest);
}

static void rewrite_block(Resumer *resumer, StatementList statements) {
    Builder *builder = &resumer->coder->builder;
    for (uint32_t at = 0; at < statements.count;) {
        uint32_t end = at;
        while (end < statements.count && count_waits(resumer->coder->worker, &statements.items[end], 1) == 0) end++;
        if (end > at) {
            const Nest *running =
                nest_open_if(builder, build_binary(builder, EXPRESSION_EQUAL, resumer->at, build_i64(builder, 0)));
            streamit_append_statements(resumer->coder,
                                       (StatementList){.items = statements.items + at, .count = end - at});
            nest_close(builder, running);
            at = end;
        } else if (statements.items[at]->kind == STATEMENT_EVALUATE) {
            rewrite_wait(resumer, statements.items[at++]->value);
        } else {
            rewrite_branch(resumer, statements.items[at++]);
        }
    }
}

void streamit_append_resumable(Coder *coder, StatementList statements) {
    rewrite_block(&(Resumer){.coder = coder, .at = streamit_worker_lasting_local(coder, "at", &type_i64)}, statements);
}
