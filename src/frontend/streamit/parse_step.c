// Reads statements, which are the same in filters and in the bodies that build the graph.
#include "frontend/streamit/reader.h"

static const Step *read_step(Reader *reader);

static void absorb(Step *whole, const Step *part) {
    whole->builds |= part->builds;
    whole->returns |= part->returns;
    whole->jumps |= part->jumps && whole->kind != STEP_WHILE && whole->kind != STEP_DO;
}

static const Step *finish(Reader *reader, const Token *first, Step step) {
    step.span = cursor_span_from(&reader->cursor, first);
    step.builds = step.kind >= STEP_ADD || (step.declarators.count && step.declarators.items[0]->type.sizes.count);
    step.returns = step.kind == STEP_RETURN;
    step.jumps = step.kind == STEP_BREAK || step.kind == STEP_CONTINUE;
    FOR_EACH(part, step.steps) {
        absorb(&step, *part);
        streamit_mark_changed(reader, (*part)->declarators, (uint32_t)(first - reader->cursor.tokens.items));
    }
    if (step.body) absorb(&step, step.body);
    if (step.otherwise) absorb(&step, step.otherwise);
    return arena_copy(reader->arena, &step, sizeof step);
}

// block := "{" {statement} "}"
const Step *streamit_read_block(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    const Token *first = cursor_peek(cursor, 0);
    Step block = {.kind = STEP_BLOCK};
    cursor_expect(cursor, "{");
    while (!cursor->lost && !cursor_sees(cursor, "}") && !cursor_sees_kind(cursor, TOKEN_END))
        VECTOR_PUSH(reader->arena, &block.steps, read_step(reader));
    cursor_expect(cursor, "}");
    return finish(reader, first, block);
}

// latency := "[" [expression] ":" [expression] "]". A message arrives as late as it may.
static const Syntax *read_latency(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    if (cursor_sees(cursor, "*")) cursor_fail(cursor, cursor_peek(cursor, 0)->span, "the latency [*] is not supported");
    const Syntax *latency = cursor_sees(cursor, ":") ? NULL : streamit_read_expression(reader);
    cursor_expect(cursor, ":");
    if (!cursor_sees(cursor, "]")) latency = streamit_read_expression(reader);
    cursor_expect(cursor, "]");
    return latency;
}

// simple := type declarators | expression [assignment expression | latency]
static const Step *read_simple(Reader *reader) {
    Cursor *cursor = &reader->cursor;
    const Token *first = cursor_peek(cursor, 0);
    uint32_t type_length = streamit_measure_type(reader);
    Step step = {.kind = STEP_DECLARE};
    if (type_length && cursor_peek(cursor, type_length)->kind == TOKEN_NAME) {
        streamit_read_declarators(reader, streamit_read_type(reader), &step.declarators);
        return finish(reader, first, step);
    }
    step = (Step){.kind = STEP_EVALUATE, .value = streamit_read_expression(reader)};
    step.rule = streamit_read_compound_assignment(reader);
    if (step.rule || cursor_accept(cursor, "=")) {
        step.kind = STEP_ASSIGN;
        step.place = step.value;
        step.value = streamit_read_expression(reader);
        streamit_note_assignment(reader, step.place);
    } else if (token_is(step.value->token, "(") && cursor_accept(cursor, "[")) {
        step.latency = read_latency(reader);
    }
    return finish(reader, first, step);
}

static const Syntax *read_condition(Reader *reader) {
    cursor_expect(&reader->cursor, "(");
    const Syntax *condition = streamit_read_expression(reader);
    cursor_expect(&reader->cursor, ")");
    return condition;
}

// for := "for" "(" [simple] ";" [expression] ";" [simple] ")" statement
static const Step *read_for(Reader *reader, const Token *first) {
    Cursor *cursor = &reader->cursor;
    Step block = {.kind = STEP_BLOCK}, loop = {.kind = STEP_WHILE};
    cursor_expect(cursor, "(");
    if (!cursor_sees(cursor, ";")) VECTOR_PUSH(reader->arena, &block.steps, read_simple(reader));
    cursor_expect(cursor, ";");
    if (!cursor_sees(cursor, ";")) loop.value = streamit_read_expression(reader);
    cursor_expect(cursor, ";");
    if (!cursor_sees(cursor, ")")) loop.update = read_simple(reader);
    cursor_expect(cursor, ")");
    loop.body = read_step(reader);
    VECTOR_PUSH(reader->arena, &block.steps, finish(reader, first, loop));
    return finish(reader, first, block);
}

// routing := "duplicate" ["(" ")"] | "roundrobin" ["(" arguments]
static void read_routing(Reader *reader, Step *step) {
    Cursor *cursor = &reader->cursor;
    step->duplicates = step->kind == STEP_SPLIT && cursor_accept(cursor, "duplicate");
    if (!step->duplicates && !cursor_accept(cursor, "roundrobin"))
        cursor_fail_expecting(cursor, step->kind == STEP_SPLIT ? "duplicate or roundrobin" : "roundrobin");
    if (!cursor_accept(cursor, "(")) return;
    if (step->duplicates)
        cursor_expect(cursor, ")");
    else
        step->weights = streamit_read_arguments(reader);
}

// Reads what follows the keyword, and says whether a semicolon must come next.
static bool read_parts(Reader *reader, Step *step) {
    Cursor *cursor = &reader->cursor;
    switch (step->kind) {
    case STEP_IF:
    case STEP_WHILE:
        step->value = read_condition(reader);
        step->body = read_step(reader);
        if (step->kind == STEP_IF && cursor_accept(cursor, "else")) step->otherwise = read_step(reader);
        return false;
    case STEP_DO:
        step->body = read_step(reader);
        cursor_expect(cursor, "while");
        step->value = read_condition(reader);
        return true;
    case STEP_ADD:
    case STEP_BODY:
    case STEP_LOOP:
        step->creation = streamit_read_creation(reader);
        return !step->creation->anonymous || cursor_sees(cursor, ";");
    case STEP_SPLIT:
    case STEP_JOIN: read_routing(reader, step); return true;
    case STEP_RETURN: step->value = cursor_sees(cursor, ";") ? NULL : streamit_read_expression(reader); return true;
    case STEP_ENQUEUE: step->value = streamit_read_expression(reader); return true;
    default: return true;
    }
}

// statement := block | for | keyword ... | [simple] ";"
static const Step *read_any(Reader *reader) {
    static const char *const keywords[] = {
        [STEP_IF] = "if",       [STEP_WHILE] = "while",       [STEP_DO] = "do",
        [STEP_BREAK] = "break", [STEP_CONTINUE] = "continue", [STEP_RETURN] = "return",
        [STEP_ADD] = "add",     [STEP_BODY] = "body",         [STEP_LOOP] = "loop",
        [STEP_SPLIT] = "split", [STEP_JOIN] = "join",         [STEP_ENQUEUE] = "enqueue"};
    Cursor *cursor = &reader->cursor;
    const Token *first = cursor_peek(cursor, 0);
    if (cursor_sees(cursor, "{")) return streamit_read_block(reader);
    if (cursor->lost || cursor_accept(cursor, ";")) return finish(reader, first, (Step){.kind = STEP_BLOCK});
    if (cursor_accept(cursor, "for")) return read_for(reader, first);
    for (StepKind kind = STEP_IF; kind <= STEP_ENQUEUE; kind++) {
        if (!cursor_accept(cursor, keywords[kind])) continue;
        Step step = {.kind = kind};
        if (read_parts(reader, &step)) cursor_expect(cursor, ";");
        return finish(reader, first, step);
    }
    const Step *step = read_simple(reader);
    cursor_expect(cursor, ";");
    return step;
}

static const Step *read_step(Reader *reader) {
    cursor_descend(&reader->cursor);
    const Step *step = read_any(reader);
    cursor_ascend(&reader->cursor);
    return step;
}
