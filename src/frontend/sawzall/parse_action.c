// Reads declarations, statements and the whole program.
#include "frontend/sawzall/checker.h"

static Action *parse_action(Checker *checker);

static Action *new_action(Checker *checker, ActionKind kind, Span span) {
    return arena_copy(checker->arena, &(Action){.kind = kind, .span = span}, sizeof(Action));
}

static void add_term(Checker *checker, Action *action, Term *term) {
    VECTOR_PUSH(checker->arena, &action->terms, term);
}

static void add_action(Checker *checker, ActionList *list, Action *action) {
    VECTOR_PUSH(checker->arena, list, action);
}

static void parse_typed(Checker *checker, Action *action, const SzlType *type, const char *what) {
    Term *term = szl_parse_term(checker);
    szl_require(checker, term, type, what);
    add_term(checker, action, term);
}

static void parse_test(Checker *checker, Action *action) {
    parse_typed(checker, action, szl_plain_type(SZL_BOOL), "the condition");
}

static void parse_bracketed_test(Checker *checker, Action *action) {
    cursor_expect(&checker->cursor, "(");
    parse_test(checker, action);
    cursor_expect(&checker->cursor, ")");
}

static bool sees_declaration(const Cursor *cursor) {
    return cursor_sees_kind(cursor, TOKEN_NAME) && token_is(cursor_peek(cursor, 1), ":");
}

static bool sees_table_type(const Checker *checker) {
    const Cursor *cursor = &checker->cursor;
    const Meaning *meaning =
        cursor_sees_kind(cursor, TOKEN_NAME) ? szl_find(checker, cursor_peek(cursor, 0)->text) : NULL;
    return cursor_sees(cursor, "table") ||
           (meaning && meaning->kind == MEANING_TYPE && meaning->type->kind == SZL_TABLE);
}

// After ":=". A function may call itself, so its variable has a type before its body is read.
static Term *parse_inferred(Checker *checker, SzlVariable *variable) {
    const Token *first = cursor_peek(&checker->cursor, 0);
    if (cursor_sees(&checker->cursor, "function")) {
        variable->type = szl_parse_type(checker, false);
        return szl_parse_function(checker, variable->type, variable->name, first);
    }
    Term *value = szl_parse_term(checker);
    if (value->type->kind == SZL_TABLE) szl_fault(checker, value->span, "a table cannot be copied");
    variable->type = szl_require_value(checker, value) ? value->type : szl_plain_type(SZL_FAULTY);
    return value;
}

// After ":": type ["=" term | block]
static Term *parse_stated(Checker *checker, SzlVariable *variable, bool marked_static) {
    Cursor *cursor = &checker->cursor;
    Procedure *procedure = checker->setting.procedure;
    const Token *first = cursor_peek(cursor, 0);
    bool was_static = procedure->in_static;
    procedure->in_static = marked_static;
    const SzlType *type = szl_parse_type(checker, true);
    procedure->in_static = was_static;
    Term *value = NULL;
    if (type->kind == SZL_FUNCTION) variable->type = type;
    if (type->kind == SZL_FUNCTION && cursor_sees(cursor, "{")) {
        value = szl_parse_function(checker, type, variable->name, first);
    } else if (cursor_accept(cursor, "=")) {
        value = szl_parse_term(checker);
        if (type->kind == SZL_TABLE) szl_fault(checker, value->span, "a table takes no initial value");
        if (!szl_fits(value, type)) value = szl_convert(checker, type, value, NULL, value->span);
    } else if (variable->is_static && type->kind != SZL_TABLE && type->kind != SZL_FAULTY) {
        szl_fault(checker, variable->span, "the static \"%s\" needs a value", variable->name);
    }
    variable->type = type;
    return value;
}

// declaration := name ":" ("=" term | type ["=" term | block])
Action *szl_parse_declaration(Checker *checker, bool is_static) {
    Cursor *cursor = &checker->cursor;
    Procedure *procedure = checker->setting.procedure;
    const Token *name = cursor_expect_kind(cursor, TOKEN_NAME, "a name to declare");
    cursor_expect(cursor, ":");
    bool was_static = procedure->in_static;
    if (was_static && !is_static)
        szl_fault(checker, name->span, "inside a static's ?{}, every declaration must be static");
    bool lasts = is_static || sees_table_type(checker);
    SzlVariable *variable =
        szl_declare_variable(checker, (Part){name->text, szl_plain_type(SZL_UNSETTLED), name->span}, lasts);
    uint32_t emissions = checker->emissions;
    procedure->in_static = lasts;
    Term *initial =
        cursor_accept(cursor, "=") ? parse_inferred(checker, variable) : parse_stated(checker, variable, is_static);
    procedure->in_static = was_static;
    // Its own name is all that could make a chain of initial values endless.
    variable->initial =
        initial && szl_root(initial) == variable && lasts ? szl_faulty_term(checker, name->span) : initial;
    if (variable->initial != initial)
        szl_fault(checker, initial->span, "\"%s\" cannot be used in its own declaration", name->text);
    variable->may_emit = checker->emissions != emissions;
    variable->certain |= initial && !initial->fallible && !checker->ignores_undefined;
    if (variable->type->kind == SZL_TABLE) szl_declare_table(checker, variable);
    if (variable->type->kind == SZL_TABLE && !lasts)
        szl_fault(checker, name->span, "a table of this type must be declared static");
    if (lasts) VECTOR_PUSH(checker->arena, &checker->script->statics, variable);
    checker->script->emits_at_start |= lasts && variable->may_emit && (!initial || initial->kind != TERM_FUNCTION);
    Action *action = new_action(checker, lasts ? ACTION_BLOCK : ACTION_DECLARE, name->span);
    action->variable = variable;
    return action;
}

static void parse_change(Checker *checker, Action *action, Term *place) {
    const Token *sign = cursor_take(&checker->cursor);
    szl_note_change(checker, place);
    if (token_is(sign, "=")) {
        action->kind = ACTION_ASSIGN;
        parse_typed(checker, action, place->type, "the value");
        const SzlVariable *root = szl_root(place);
        if (root) szl_check_escape(checker, action->terms.items[1], root->owner->level);
        return;
    }
    action->kind = ACTION_INCREMENT;
    szl_require(checker, place, szl_plain_type(SZL_INT), "what is counted up or down");
    if (place->kind == TERM_SLICE) szl_fault(checker, place->span, "a slice cannot be counted up or down");
    add_term(checker, action, szl_integer_term(checker, SZL_INT, token_is(sign, "++") ? 1 : UINT64_MAX, sign->span));
}

// simple := declaration | term ["=" term | "++" | "--"]
static Action *parse_simple(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    if (sees_declaration(cursor)) return szl_parse_declaration(checker, false);
    const Token *first = cursor_peek(cursor, 0);
    Action *action = new_action(checker, ACTION_EVALUATE, first->span);
    Term *term = szl_parse_term(checker);
    add_term(checker, action, term);
    if (first->kind == TOKEN_NAME &&
        (cursor_sees(cursor, "=") || cursor_sees(cursor, "++") || cursor_sees(cursor, "--")))
        parse_change(checker, action, term);
    else if (term->type->kind == SZL_UNSETTLED)
        szl_settle(checker, term, true);
    if (term->type->kind == SZL_UNSETTLED) szl_require_value(checker, term);
    action->span = cursor_span_from(cursor, first);
    return action;
}

ActionList szl_parse_block(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    ActionList block = {0};
    cursor_expect(cursor, "{");
    while (!cursor->lost && !cursor_sees(cursor, "}") && !cursor_sees_kind(cursor, TOKEN_END))
        add_action(checker, &block, parse_action(checker));
    cursor_expect(cursor, "}");
    return block;
}

// A statement that another controls has names of its own, and these targets for `break` and `continue`.
static void parse_branch(Checker *checker, Action *action, Action *breakable, Action *loop) {
    Setting outer = checker->setting;
    checker->setting.breakable = breakable;
    checker->setting.loop = loop;
    szl_open_names(checker);
    add_action(checker, &action->body, parse_action(checker));
    szl_close_names(checker);
    checker->setting = outer;
}

// After "if": "(" term ")" statement {"else" "if" "(" term ")" statement} ["else" statement]
static void parse_if(Checker *checker, Action *action) {
    bool conditional = true;
    do {
        if (conditional) parse_bracketed_test(checker, action);
        parse_branch(checker, action, checker->setting.breakable, checker->setting.loop);
        if (!conditional || !cursor_accept(&checker->cursor, "else")) return;
        conditional = cursor_accept(&checker->cursor, "if");
    } while (true);
}

// After "while": "(" term ")" statement
static void parse_while(Checker *checker, Action *loop) {
    parse_bracketed_test(checker, loop);
    parse_branch(checker, loop, loop, loop);
}

// After "do": statement "while" "(" term ")"
static void parse_do(Checker *checker, Action *loop) {
    loop->tests_last = true;
    parse_branch(checker, loop, loop, loop);
    cursor_expect(&checker->cursor, "while");
    parse_bracketed_test(checker, loop);
}

static Action *parse_for_part(Checker *checker, const char *closer) {
    Cursor *cursor = &checker->cursor;
    if (!cursor_sees(cursor, closer) && !cursor_sees_kind(cursor, TOKEN_NAME)) cursor_fail_expecting(cursor, "a name");
    Action *part = cursor_sees(cursor, closer) ? new_action(checker, ACTION_BLOCK, cursor_peek(cursor, 0)->span)
                                               : parse_simple(checker);
    cursor_expect(cursor, closer);
    return part;
}

// After "for": "(" [simple] ";" [term] ";" [simple] ")" statement
static void parse_for(Checker *checker, Action *block) {
    Action *loop = new_action(checker, ACTION_LOOP, block->span);
    cursor_expect(&checker->cursor, "(");
    szl_open_names(checker);
    add_action(checker, &block->body, parse_for_part(checker, ";"));
    add_action(checker, &block->body, loop);
    if (!cursor_sees(&checker->cursor, ";")) parse_test(checker, loop);
    cursor_expect(&checker->cursor, ";");
    Action *step = parse_for_part(checker, ")");
    // The body sees what the step declares, which is undefined in the first round.
    if (step->kind == ACTION_DECLARE) {
        step->variable->certain = false;
        step->variable->assigned = true;
    }
    parse_branch(checker, loop, loop, loop);
    add_action(checker, &loop->body, step);
    szl_close_names(checker);
}

// After a case's labels: ":" statement {statement}
static void parse_case(Checker *checker, Action *choice, Action *labelled) {
    Cursor *cursor = &checker->cursor;
    Action *outer = checker->setting.breakable;
    checker->setting.breakable = choice;
    cursor_expect(cursor, ":");
    szl_open_names(checker);
    do add_action(checker, &labelled->body, parse_action(checker));
    while (!cursor->lost && !cursor_sees(cursor, "case") && !cursor_sees(cursor, "default") &&
           !cursor_sees(cursor, "}"));
    szl_close_names(checker);
    checker->setting.breakable = outer;
    add_action(checker, &choice->body, labelled);
}

// After "switch": "(" term ")" "{" {"case" term {"," term} case} "default" case "}"
static void parse_switch(Checker *checker, Action *choice) {
    Cursor *cursor = &checker->cursor;
    cursor_expect(cursor, "(");
    Term *tag = szl_parse_term(checker);
    add_term(checker, choice, tag);
    const SzlType *type = szl_is_basic(tag->type) ? tag->type : szl_plain_type(SZL_FAULTY);
    if (type != tag->type)
        szl_fault(checker, tag->span, "\"switch\" takes a basic type, not %s", szl_spell(checker, tag->type));
    cursor_expect(cursor, ")");
    cursor_expect(cursor, "{");
    while (cursor_sees(cursor, "case")) {
        Action *labelled = new_action(checker, ACTION_CASE, cursor_take(cursor)->span);
        do parse_typed(checker, labelled, type, "the label");
        while (cursor_accept(cursor, ","));
        parse_case(checker, choice, labelled);
    }
    cursor_expect(cursor, "default");
    parse_case(checker, choice, new_action(checker, ACTION_CASE, choice->span));
    cursor_expect(cursor, "}");
}

// quantifier := name ":" ("each" | "some" | "all") type ";"
static SzlVariable *parse_quantifier(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    const Token *name = cursor_take(cursor);
    cursor_expect(cursor, ":");
    Quantifier quantifier = cursor_accept(cursor, "each")   ? QUANTIFIER_EACH
                            : cursor_accept(cursor, "some") ? QUANTIFIER_SOME
                                                            : QUANTIFIER_ALL;
    if (quantifier == QUANTIFIER_ALL && !cursor_accept(cursor, "all"))
        cursor_fail_expecting(cursor, "\"each\", \"some\" or \"all\"");
    SzlVariable *variable =
        szl_declare_variable(checker, (Part){name->text, szl_parse_type(checker, false), name->span}, false);
    variable->quantifier = quantifier;
    variable->certain = variable->in_condition = true;
    cursor_expect(cursor, ";");
    return variable;
}

static const char *range_obstacle(const SzlVariable *variable, const SzlVariable *before) {
    uint32_t maps = 0;
    FOR_EACH(access, variable->ranges) maps += szl_operand(*access, 0)->type->kind == SZL_MAP;
    if (variable->ranges.count == 0) return "must be the whole index of an array, string or map in the condition";
    if (maps && maps < variable->ranges.count) return "cannot index both a map and an array";
    bool follows_all = before && before->quantifier == QUANTIFIER_ALL;
    return follows_all && variable->quantifier != QUANTIFIER_ALL ? "cannot come after an \"all\"" : NULL;
}

// After "when": "(" {quantifier} term ")" statement
static void parse_when(Checker *checker, Action *action) {
    uint32_t faults = checker->cursor.diagnostics->error_count;
    cursor_expect(&checker->cursor, "(");
    szl_open_names(checker);
    while (sees_declaration(&checker->cursor)) {
        SzlVariable *variable = parse_quantifier(checker);
        VECTOR_PUSH(checker->arena, &action->quantifiers, variable);
    }
    parse_test(checker, action);
    cursor_expect(&checker->cursor, ")");
    FOR_EACH(variable, action->quantifiers) {
        const char *obstacle = range_obstacle(*variable, variable == action->quantifiers.items ? NULL : variable[-1]);
        if (obstacle && faults == checker->cursor.diagnostics->error_count)
            szl_fault(checker, (*variable)->span, "\"%s\" %s", (*variable)->name, obstacle);
        (*variable)->in_condition = false;
    }
    if (action->quantifiers.count > SYNTAX_DEPTH_MAX / 4)
        szl_fault(checker, action->span, "this has too many quantifiers");
    parse_branch(checker, action, NULL, NULL);
    szl_close_names(checker);
}

void szl_note_emission(Checker *checker, SzlTable *table) {
    checker->emissions++;
    if (!table) return;
    table->emitted = true;
    table->from_afar |= checker->setting.procedure->outer || szl_in_static(checker);
}

static Term *parse_destination(Checker *checker) {
    const Token *first = cursor_peek(&checker->cursor, 0);
    const Meaning *meaning = szl_take_meaning(checker);
    Span span = cursor_span_from(&checker->cursor, first);
    const SzlType *type = meaning && meaning->kind == MEANING_VARIABLE ? meaning->variable->type : NULL;
    if (!type || type->kind != SZL_TABLE) {
        if (meaning && (!type || type->kind != SZL_FAULTY))
            szl_fault(checker, span, "\"emit\" takes a table, and this is none");
        return szl_faulty_term(checker, span);
    }
    if (type->table.follows_records && szl_in_static(checker))
        szl_fault(checker, span,
                  "this table's clauses use variables that are not static, so a static cannot emit to it");
    szl_note_emission(checker, meaning->variable->table);
    return szl_mention(checker, meaning->variable, span);
}

// After "emit": table {"[" term "]"} "<-" term ["weight" term]
static void parse_emit(Checker *checker, Action *action) {
    Cursor *cursor = &checker->cursor;
    Term *table = parse_destination(checker);
    const SzlType *type = table->type, *any = szl_plain_type(SZL_FAULTY);
    bool known = type->kind == SZL_TABLE;
    add_term(checker, action, table);
    uint32_t count = 0;
    for (; cursor_accept(cursor, "["); count++) {
        parse_typed(checker, action, count < type->parts.count ? szl_part(type, count) : any, "the index");
        cursor_expect(cursor, "]");
    }
    if (known && count != type->parts.count)
        szl_fault(checker, table->span, "this table takes %u %s, not %u", type->parts.count,
                  type->parts.count == 1 ? "index" : "indices", count);
    cursor_expect(cursor, "<-");
    parse_typed(checker, action, known ? type->element.type : any, "the value");
    bool weighted = cursor_accept(cursor, "weight");
    if (weighted) parse_typed(checker, action, type->table.weight ? type->table.weight : any, "the weight");
    if (known && weighted != (type->table.weight != NULL))
        szl_fault(checker, table->span, "this table %s weight", weighted ? "takes no" : "needs a");
}

static void parse_jump(Checker *checker, Action *action) {
    bool breaks = action->kind == ACTION_BREAK;
    action->target = breaks ? checker->setting.breakable : checker->setting.loop;
    if (action->target)
        action->target->continued |= !breaks;
    else
        szl_fault(checker, action->span, "this must stand in a loop%s, and cannot leave a \"when\" or a ?{}",
                  breaks ? " or a \"switch\"" : "");
}

// After "return": [term]
static void parse_return(Checker *checker, Action *action) {
    const Procedure *procedure = checker->setting.procedure;
    const SzlType *result = procedure->type->element.type;
    if (procedure->in_static) szl_fault(checker, action->span, "a static's ?{} cannot return");
    checker->script->returns_early |= !procedure->outer;
    if (cursor_sees(&checker->cursor, ";") != (result->kind == SZL_VOID)) {
        cursor_fail(&checker->cursor, action->span,
                    result->kind == SZL_VOID ? "there is no result to return here" : "\"return\" needs a value here");
    } else if (result->kind != SZL_VOID) {
        parse_typed(checker, action, result, "the result");
        szl_check_escape(checker, action->terms.items[0], procedure->level - 1);
    }
}

// After "result": term
static void parse_result(Checker *checker, Action *action) {
    Term *block = checker->setting.block, *value = szl_parse_term(checker);
    add_term(checker, action, value);
    if (!block)
        szl_fault(checker, action->span, "\"result\" cannot leave a function");
    else if (block->type->kind != SZL_UNSETTLED)
        szl_require(checker, value, block->type, "like the one before it, the result");
    else
        block->type = szl_require_value(checker, value) ? value->type : szl_plain_type(SZL_FAULTY);
}

// Gives NULL if the statement starts with none of these words.
static Action *parse_worded(Checker *checker) {
    static const struct {
        const char *word;
        void (*parse)(Checker *checker, Action *action);
        ActionKind kind;
        bool has_semicolon;
    } forms[] = {{"if", parse_if, ACTION_IF, false},
                 {"while", parse_while, ACTION_LOOP, false},
                 {"do", parse_do, ACTION_LOOP, true},
                 {"for", parse_for, ACTION_BLOCK, false},
                 {"switch", parse_switch, ACTION_SWITCH, false},
                 {"when", parse_when, ACTION_WHEN, false},
                 {"emit", parse_emit, ACTION_EMIT, true},
                 {"break", parse_jump, ACTION_BREAK, true},
                 {"continue", parse_jump, ACTION_CONTINUE, true},
                 {"return", parse_return, ACTION_RETURN, true},
                 {"result", parse_result, ACTION_RESULT, true}};
    Cursor *cursor = &checker->cursor;
    const Token *first = cursor_peek(cursor, 0);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if ((forms[i].kind == ACTION_RESULT && !checker->open_blocks) || !cursor_accept(cursor, forms[i].word))
            continue;
        Action *action = new_action(checker, forms[i].kind, first->span);
        forms[i].parse(checker, action);
        if (action->kind == ACTION_EMIT) action->span = cursor_span_from(cursor, first);
        if (forms[i].has_semicolon) cursor_expect(cursor, ";");
        return action;
    }
    return NULL;
}

static Action *parse_unworded(Checker *checker) {
    Cursor *cursor = &checker->cursor;
    Action *action = new_action(checker, ACTION_BLOCK, cursor_peek(cursor, 0)->span);
    if (cursor_sees(cursor, "{")) {
        szl_open_names(checker);
        action->body = szl_parse_block(checker);
        szl_close_names(checker);
        return action;
    }
    if (cursor_sees(cursor, "proto"))
        cursor_fail(cursor, action->span, "protocol buffers and their .proto files are not supported");
    else if (cursor_sees(cursor, "type"))
        szl_parse_type_declaration(checker);
    else if (cursor_accept(cursor, "static"))
        szl_parse_declaration(checker, true);
    else if (!cursor_sees(cursor, ";"))
        action = parse_simple(checker);
    cursor_expect(cursor, ";");
    return action;
}

static Action *parse_action(Checker *checker) {
    cursor_descend(&checker->cursor);
    Action *action = parse_worded(checker);
    if (!action) action = parse_unworded(checker);
    cursor_ascend(&checker->cursor);
    return action;
}

Script *szl_parse(Arena *arena, const SourceFile *file, bool ignores_undefined, Diagnostics *diagnostics) {
    static const char *const parameters[] = {"input", "input_key"};
    Procedure *program = ARENA_NEW(arena, Procedure);
    SzlType type = {.kind = SZL_FUNCTION, .element.type = szl_plain_type(SZL_VOID)};
    *program = (Procedure){.span.file = file, .type = arena_copy(arena, &type, sizeof type), .level = 1};
    Checker checker = {arena,
                       {.diagnostics = diagnostics, .tokens = szl_scan(file, diagnostics)},
                       ARENA_NEW(arena, Script),
                       ignores_undefined,
                       .setting.procedure = program};
    VECTOR_PUSH(arena, &checker.script->procedures, program);
    szl_open_names(&checker);
    szl_predeclare(&checker);
    szl_open_names(&checker);
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        szl_declare_variable(&checker, (Part){parameters[i], szl_plain_type(SZL_BYTES), program->span}, false)
            ->certain = !ignores_undefined;
    while (!checker.cursor.lost && !cursor_sees_kind(&checker.cursor, TOKEN_END))
        add_action(&checker, &program->body, parse_action(&checker));
    return checker.script;
}
