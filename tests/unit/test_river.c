// River's text: printing loses nothing, and no text upsets the parser or the verifier.
#include "loading.h"

#include "il/build.h"
#include "il/lexer.h"
#include "il/operations.h"
#include "support/files.h"

#include <string.h>

static const char *printed(const Program *program) {
    Buffer buffer = {0};
    river_print(program, &buffer);
    const char *text = arena_string(program->arena, buffer_text(&buffer));
    buffer_free(&buffer);
    return text;
}

static Text every_construct(Arena *arena) {
    Text text;
    Error error;
    assert_true(file_read(arena, "tests/unit/every_construct.river", &text, &error));
    return text;
}

static void test_every_construct_prints_as_written(void **state) {
    (void)state;
    Arena arena = {0};
    const char *text = every_construct(&arena).bytes;
    assert_string_equal(printed(load_sound(&arena, text)), text);
    arena_free(&arena);
}

static void test_declarations_come_in_any_order(void **state) {
    (void)state;
    Arena arena = {0};
    Program *program = load_sound(&arena, "river 1; ($v) <- Op($v); operator Op($a: A) -> ($a) { on end { $a = f(); } }"
                                          "var $v: A = f(); fn f() -> A { return zero(A); } type A = [R; 2];"
                                          "record R {s: S?} record S {all: [A], less: bool} fn g(a: i64) { a<-1; }");
    assert_int_equal(program->variables.items[0].type->size, 2 * 32);
    assert_int_equal(program->functions.items[1]->body.items[0]->value->kind, EXPRESSION_LESS);
    arena_free(&arena);
}

typedef struct Maker {
    Builder builder;
    uint64_t seed;
    Scope visible;
    const Function *callee;
    VECTOR(const Type *) types;
} Maker;

static const char *random_name(Maker *maker) {
    static const char *const names[] = {"x", "x",   "x_2",       "if",  "length", "sqrt", "i64",
                                        "",  "a b", "`\\\n\xFF", "1st", "Record", "nan",  "b"};
    return names[random_below(&maker->seed, COUNT_OF(names))];
}

static const Type *random_type(Maker *maker) {
    return maker->types.items[random_below(&maker->seed, maker->types.count)];
}

static const Expression *random_leaf(Maker *maker, const Type *type) {
    const Local *local = maker->visible.items[random_below(&maker->seed, maker->visible.count)];
    if (local->type == type) return build_local(&maker->builder, local);
    uint64_t bits = random_next(&maker->seed);
    if (type->kind == TYPE_FLOAT) {
        double real = 0;
        if (bits % 4 == 0) bits |= (uint64_t)0x7FF << 52;
        if (bits % 8 < 2) bits &= (uint64_t)0xFFF << 52;
        memcpy(&real, &bits, sizeof real);
        return build_float(&maker->builder, type, real);
    }
    if (type_is_textual(type))
        return (type == &type_text ? build_text : build_bytes)(&maker->builder, (Text){(const char *)&bits, bits % 9});
    if (!type_is_scalar(type)) return build_zero(&maker->builder, type);
    Int128 integer = (Int128)(int64_t)bits * (int64_t)random_next(&maker->seed);
    while (!type_holds_integer(type, integer)) integer /= 2;
    return build_integer(&maker->builder, type, integer);
}

static const Expression *random_expression(Maker *maker, const Type *type, uint32_t depth);

static const Expression *random_let(Maker *maker, const Type *type, uint32_t depth) {
    const Expression *value = random_expression(maker, random_type(maker), depth);
    const Local *local = build_declare_local(&maker->builder, random_name(maker), value->type);
    VECTOR_PUSH(maker->builder.program->arena, &maker->visible, local);
    const Expression *body = random_expression(maker, type, depth);
    maker->visible.count--;
    return build_let(&maker->builder, local, value, body);
}

// Draws operations and operand types until they give the wanted type; NULL if none soon does.
static const Expression *random_operation(Maker *maker, const Type *type, uint32_t depth) {
    for (int attempt = 0; attempt < 200; attempt++) {
        ExpressionKind kind = EXPRESSION_NEGATE + random_below(&maker->seed, EXPRESSION_KIND_COUNT - EXPRESSION_NEGATE);
        uint32_t count = operation_of(kind)->arity + (kind == EXPRESSION_APPLY);
        const Type *likely[] = {random_type(maker), type, &type_i64};
        Expression trials[3];
        const Expression *operands[3];
        for (uint32_t i = 0; i < count; i++) {
            trials[i].type = likely[random_below(&maker->seed, COUNT_OF(likely))];
            operands[i] = &trials[i];
        }
        if (operation_type(maker->builder.program->types, kind, operands, count, NULL) != type) continue;
        for (uint32_t i = 0; i < count; i++) operands[i] = random_expression(maker, trials[i].type, depth);
        return build_operation(&maker->builder, kind, operands, count);
    }
    return NULL;
}

static const Expression *random_special(Maker *maker, const Type *type, uint32_t depth) {
    if (type->kind == TYPE_CLOSURE) return build_bind(&maker->builder, maker->callee, NULL, 0);
    if (type_is_scalar(type) || type->kind == TYPE_OPTIONAL) {
        const Expression *operand = random_expression(maker, random_type(maker), depth);
        if (type == &type_i64 && operand->type == type) return build_call(&maker->builder, maker->callee, &operand, 1);
        if (operand->type->kind == TYPE_RECORD && operand->type->fields[0].type == type)
            return build_field(&maker->builder, operand, 0);
        if (type == &type_i8 && type_is_integer(operand->type)) return build_wrap(&maker->builder, operand, type);
        return conversion_exists(operand->type, type) ? build_convert(&maker->builder, operand, type) : NULL;
    }
    const Expression *parts[2];
    uint32_t count = type->count ? type->count : 2 * random_below(&maker->seed, 2);
    for (uint32_t i = 0; i < count; i++) parts[i] = random_expression(maker, compose_operand_type(type, i), depth);
    return build_compose(&maker->builder, type, parts, count);
}

static const Expression *random_expression(Maker *maker, const Type *type, uint32_t depth) {
    uint32_t choice = random_below(&maker->seed, 8);
    const Expression *made = NULL;
    if (depth)
        made = (choice == 0 ? random_let : choice < 4 ? random_special : random_operation)(maker, type, depth - 1);
    return made ? made : random_leaf(maker, type);
}

// A function of one i64.
static Function *open_function(Maker *maker, const char *name, const Type *result) {
    Program *program = maker->builder.program;
    Function *function = ARENA_NEW(program->arena, Function);
    *function = (Function){.name = name, .parameter_count = 1, .result = result};
    maker->builder.scope = &function->scope;
    maker->builder.block = &function->body;
    maker->visible = (Scope){0};
    VECTOR_PUSH(program->arena, &maker->visible, build_declare_local(&maker->builder, random_name(maker), &type_i64));
    VECTOR_PUSH(program->arena, &program->functions, function);
    return function;
}

static void add_types(Maker *maker) {
    Types *types = maker->builder.program->types;
    Field fields[] = {{random_name(maker), &type_i64, 0}, {"second", &type_f64, 0}};
    Type *named = type_declare_named(types, random_name(maker)), *namesake = type_declare_named(types, named->name);
    type_define_named(types, named, fields, 2);
    type_define_named(types, namesake, fields, 1);
    const Type *all[] = {&type_bool,
                         &type_i8,
                         &type_i64,
                         &type_u64,
                         &type_f32,
                         &type_f64,
                         &type_time,
                         &type_text,
                         &type_bytes,
                         type_decimal(types, 38, 38),
                         type_decimal(types, 5, 0),
                         named,
                         namesake,
                         type_record(types, fields, 2),
                         type_optional(types, &type_i64),
                         type_list(types, &type_i64),
                         type_array(types, &type_f64, 2),
                         type_map(types, &type_i64, &type_bool),
                         type_closure(types, fields, 1, &type_i64)};
    for (size_t i = 0; i < COUNT_OF(all); i++) VECTOR_PUSH(types->arena, &maker->types, all[i]);
}

static Program *random_program(Arena *arena, uint64_t seed) {
    Maker maker = {.builder = {.program = program_create(arena)}, .seed = seed};
    add_types(&maker);
    maker.callee = open_function(&maker, random_name(&maker), &type_i64);
    build_statement(&maker.builder, (Statement){STATEMENT_RETURN, .value = random_leaf(&maker, &type_i64)});
    open_function(&maker, "subject", &type_void);
    for (int i = 0; i < 8; i++) {
        Statement statement = {STATEMENT_EVALUATE, .value = random_expression(&maker, random_type(&maker), 4)};
        if (i % 4 != 3) {
            statement.kind = STATEMENT_DECLARE;
            statement.local = build_declare_local(&maker.builder, random_name(&maker), statement.value->type);
            VECTOR_PUSH(arena, &maker.visible, statement.local);
        }
        build_statement(&maker.builder, statement);
    }
    return maker.builder.program;
}

// The two belong to different programs. `twins` holds, for each local that was made, the one that was read.
static void assert_same_tree(const Expression *made, const Expression *read, const Local **twins) {
    assert_int_equal(made->kind, read->kind);
    assert_int_equal(made->type->kind, read->type->kind);
    assert_int_equal(made->type->size, read->type->size);
    assert_int_equal(made->operands.count, read->operands.count);
    if (made->kind == EXPRESSION_LET) twins[made->local->index] = read->local;
    if (made->kind == EXPRESSION_LOCAL) assert_ptr_equal(twins[made->local->index], read->local);
    if (made->kind < EXPRESSION_LOCAL) {
        Expression retyped = *read;
        retyped.type = made->type;
        assert_true(expression_equal(made, &retyped));
    }
    for (uint32_t i = 0; i < made->operands.count; i++)
        assert_same_tree(made->operands.items[i], read->operands.items[i], twins);
}

static void assert_same_function(Arena *arena, const Function *made, const Function *read) {
    const Local **twins = ARENA_ARRAY(arena, const Local *, made->scope.count);
    twins[0] = read->scope.items[0];
    assert_int_equal(made->body.count, read->body.count);
    for (uint32_t i = 0; i < made->body.count; i++) {
        const Statement *before = made->body.items[i], *after = read->body.items[i];
        assert_int_equal(before->kind, after->kind);
        assert_same_tree(before->value, after->value, twins);
        if (before->local) twins[before->local->index] = after->local;
    }
}

static void test_random_expressions_come_back(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        Arena arena = {0};
        const Program *made = random_program(&arena, seed);
        assert_true(river_verify(made, &(Diagnostics){.arena = &arena}));
        const char *text = printed(made);
        const Program *read = load_sound(&arena, text);
        assert_string_equal(printed(read), text);
        assert_same_function(&arena, made->functions.items[1], read->functions.items[1]);
        arena_free(&arena);
    }
}

// Each text has one token dropped or swapped for another. It must be refused at a place, or else print and read back.
static void test_damaged_programs(void **state) {
    (void)state;
    Arena lasting = {0};
    SourceFile file = {"sound.river", every_construct(&lasting)};
    TokenList tokens = river_tokens(&lasting, &file, &(Diagnostics){.arena = &lasting});
    const char *text = file.text.bytes;
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        Span cut = tokens.items[random_below(&seed, tokens.count)].span;
        Span other = round % 4 ? tokens.items[random_below(&seed, tokens.count)].span : (Span){0};
        Arena arena = {0};
        Diagnostics diagnostics = {.arena = &arena};
        const Program *program =
            load(text_of(arena_format(&arena, "%.*s %.*s %s", (int)cut.offset, text, (int)other.length,
                                      text + other.offset, text + cut.offset + cut.length)),
                 &diagnostics);
        if (program) assert_string_equal(printed(load_sound(&arena, printed(program))), printed(program));
        FOR_EACH(diagnostic, diagnostics.all) assert_non_null(diagnostic->span.file);
        arena_free(&arena);
    }
    arena_free(&lasting);
}

static const char *nested(Arena *arena, const char *opener, const char *core, const char *closer, uint32_t depth) {
    Buffer buffer = {0};
    for (uint32_t i = 0; i < 2 * depth + 1; i++)
        buffer_append(&buffer, text_of(i < depth ? opener : i == depth ? core : closer));
    const char *text = arena_format(arena, "river 1; fn f(a: i64) -> i64 { %s; return a; }", buffer_string(&buffer));
    buffer_free(&buffer);
    return text;
}

static void test_nesting_is_bounded(void **state) {
    (void)state;
    static const char *const shapes[][3] = {{"a + (", "a", ")"},      {"", "a", " + a"},
                                            {"-", "a", ""},           {"f(", "a", ")"},
                                            {"true ? a : ", "a", ""}, {"if true { ", "a", "; } a"}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Arena arena = {0};
        const char *const *shape = shapes[i];
        const char *text =
            printed(load_sound(&arena, nested(&arena, shape[0], shape[1], shape[2], CODE_DEPTH_MAX - 2)));
        load_sound(&arena, text);
        Diagnostics diagnostics = {.arena = &arena};
        assert_null(load(text_of(nested(&arena, shape[0], shape[1], shape[2], 20000)), &diagnostics));
        assert_non_null(strstr(diagnostics.all.items[0].message, "nested"));
        arena_free(&arena);
    }
}

// Faults that no text can have, but a front-end or a rewrite can make.
static void test_verifier_distrusts_builders(void **state) {
    (void)state;
    static const char *const faults[] = {"is not in scope", "malformed", "not among the program's functions",
                                         "nothing writes"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Arena arena = {0};
        Program *program = load_sound(&arena, "river 1; fn f() { let a = 1; a + a; g(); } fn g() {}");
        const Statement **body = program->functions.items[0]->body.items;
        if (i == 0) body[0] = body[2];
        if (i == 1) ((Expression *)body[1]->value)->type = &type_f64;
        if (i == 2) program->functions.count--;
        if (i == 3) program_add_queue(program, "dry", &type_i64);
        Diagnostics diagnostics = {.arena = &arena};
        assert_false(river_verify(program, &diagnostics));
        assert_non_null(strstr(diagnostics.all.items[0].message, faults[i]));
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_construct_prints_as_written),
                                       cmocka_unit_test(test_declarations_come_in_any_order),
                                       cmocka_unit_test(test_random_expressions_come_back),
                                       cmocka_unit_test(test_damaged_programs),
                                       cmocka_unit_test(test_nesting_is_bounded),
                                       cmocka_unit_test(test_verifier_distrusts_builders)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
