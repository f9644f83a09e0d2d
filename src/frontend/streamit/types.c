// StreamIt's types, and how values pass between them.
#include "frontend/streamit/coder.h"

static const struct {
    const char *name;
    const Type *type;
} primitives[] = {{"void", &type_void}, {"boolean", &type_bool}, {"int", &type_i32},    {"bit", &type_i32},
                  {"float", &type_f32}, {"double", &type_f64},   {"string", &type_text}};

static const Type *checked(Unit *unit, const Type *type, Span span) {
    const char *obstacle = type_obstacle(type);
    if (obstacle) streamit_fault(unit, span, "%s", obstacle);
    return obstacle ? &type_i32 : type;
}

// The entry's number is 1 while the fields are resolved.
static const Type *resolve_structure(Unit *unit, const Structure *structure) {
    TableEntry *entry = table_enter(&unit->structures, structure->name->text);
    if (entry->value) return entry->value;
    if (entry->number++) {
        streamit_fault(unit, structure->name->span, "the struct %s holds itself", structure->name->text);
        return &type_i32;
    }
    Coder coder = {.unit = unit, .scope = unit->statics};
    FieldList fields = {0};
    FOR_EACH(field, structure->fields) {
        Field resolved = {.name = (*field)->name->text, .type = streamit_resolve_type(&coder, (*field)->type)};
        VECTOR_PUSH(unit->arena, &fields, resolved);
    }
    if (checked(unit, type_record(unit->program->types, fields.items, fields.count), structure->name->span) ==
        &type_i32)
        return &type_i32;
    Type *type = entry->value = type_declare_named(unit->program->types, structure->name->text);
    type_define_named(unit->program->types, type, fields.items, fields.count);
    return type;
}

// A portal is its number, in a record whose field is named after the receiver.
static const Type *resolve_portal(Unit *unit, const Token *receiver) {
    const TableEntry *entry = table_find(&unit->streams, receiver->text);
    const Stream *stream = entry ? entry->value : NULL;
    if (!stream || stream->kind != STREAM_FILTER) {
        Suggestion suggestion = {.wanted = receiver->text};
        FOR_EACH(known, unit->tree.streams)
            if ((*known)->kind == STREAM_FILTER) suggestion_offer(&suggestion, (*known)->name->text);
        streamit_fault_name(unit, receiver, "filter", &suggestion);
        return &type_i32;
    }
    Field number = {.name = arena_format(unit->arena, "portal<%s>", receiver->text), .type = &type_i32};
    const Type *type = type_record(unit->program->types, &number, 1);
    table_enter_address(&unit->portal_types, type)->value = (void *)stream;
    return type;
}

const Stream *streamit_portal_receiver(Unit *unit, const Type *type) {
    return table_enter_address(&unit->portal_types, type)->value;
}

static const Type *resolve_name(Unit *unit, const Token *name) {
    Suggestion suggestion = {.wanted = name->text};
    if (token_is(name, "complex")) return unit->complex;
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (token_is(name, primitives[i].name)) return primitives[i].type;
    FOR_EACH(structure, unit->tree.structures) {
        if (token_is(name, structure->name->text)) return resolve_structure(unit, structure);
        suggestion_offer(&suggestion, structure->name->text);
    }
    if (token_is(name, "float2") || token_is(name, "float3") || token_is(name, "float4"))
        streamit_fault(unit, name->span, "the vector type %s is not supported; use a struct or an array", name->text);
    for (size_t i = 0; i < COUNT_OF(primitives); i++) suggestion_offer(&suggestion, primitives[i].name);
    suggestion_offer(&suggestion, "complex");
    streamit_fault_name(unit, name, "type", &suggestion);
    return &type_i32;
}

const Type *streamit_resolve_channel_type(Coder *coder, TypeSyntax syntax) {
    Unit *unit = coder->unit;
    const Type *type = syntax.receiver ? resolve_portal(unit, syntax.receiver) : resolve_name(unit, syntax.name);
    for (uint32_t i = syntax.sizes.count; i-- > 0;) {
        Span span = syntax.sizes.items[i]->span;
        int32_t size = streamit_evaluate_int(coder, syntax.sizes.items[i]);
        if (type == &type_void) streamit_fault(unit, syntax.name->span, "an array cannot hold void");
        if (size < 0) streamit_fault(unit, span, "an array's size cannot be negative, and this is %d", size);
        if ((int64_t)size * type->size > TYPE_BYTES_MAX)
            streamit_fault(unit, span, "this array would take more than 16 MiB");
        if (unit->muted) return &type_i32;
        // River has no empty array.
        type = checked(unit, type_array(unit->program->types, type, size ? (uint32_t)size : 1), span);
    }
    return type;
}

const Type *streamit_resolve_type(Coder *coder, TypeSyntax syntax) {
    const Type *type = streamit_resolve_channel_type(coder, syntax);
    if (type == &type_void) streamit_fault(coder->unit, syntax.name->span, "no value has the type void");
    return type == &type_void ? &type_i32 : type;
}

const char *streamit_spell_type(Unit *unit, const Type *type) {
    const char *sizes = "";
    for (; type->kind == TYPE_ARRAY; type = type->element)
        sizes = arena_format(unit->arena, "%s[%u]", sizes, type->count);
    const char *name = type == unit->complex                  ? "complex"
                       : streamit_portal_receiver(unit, type) ? type->fields[0].name
                                                              : type->name;
    for (size_t i = 0; !name && i < COUNT_OF(primitives); i++)
        if (primitives[i].type == type) name = primitives[i].name;
    return arena_format(unit->arena, "%s%s", name ? name : "void", sizes);
}

int streamit_type_rank(const Unit *unit, const Type *type) {
    const Type *order[] = {&type_bool, &type_i32, &type_f32, &type_f64, unit->complex};
    for (int i = 0; i < (int)COUNT_OF(order); i++)
        if (order[i] == type) return i + 1;
    return 0;
}

const Expression *streamit_cast(Coder *coder, const Expression *value, const Type *type) {
    Builder *builder = &coder->builder;
    const Type *from = value->type;
    if (from == type) return value;
    if (from == coder->unit->complex) return streamit_cast(coder, build_field(builder, value, 0), type);
    if (type == coder->unit->complex)
        return build_compose(
            builder, type,
            (const Expression *[]){streamit_cast(coder, value, &type_f32), build_float(builder, &type_f32, 0)}, 2);
    if (type == &type_bool)
        return build_binary(builder, EXPRESSION_NOT_EQUAL, value, streamit_cast(coder, build_int(coder, 0), from));
    if (from == &type_bool) return streamit_cast(coder, build_convert(builder, value, &type_i32), type);
    if (value->kind == EXPRESSION_INTEGER) return build_float(builder, type, (double)value->integer);
    if (type == &type_i32)
        return streamit_call_library(coder, "to_int", build_convert(builder, value, &type_f64), NULL);
    return from == &type_f64 ? streamit_call_library(coder, "to_float", value, NULL)
                             : build_convert(builder, value, type);
}

const Expression *streamit_coerce(Coder *coder, const Expression *value, const Type *type, Span span) {
    Unit *unit = coder->unit;
    int from = streamit_type_rank(unit, value->type), to = streamit_type_rank(unit, type);
    if (value->type == type || (from && from < to)) return streamit_cast(coder, value, type);
    // The likes of abs(i) are floats, but no precision need be lost where an int is wanted.
    if (value->kind == EXPRESSION_CONVERT && value->operands.items[0]->type == type) return value->operands.items[0];
    if (streamit_fault(unit, span, "this must be %s, but is %s", streamit_spell_type(unit, type),
                       streamit_spell_type(unit, value->type)) &&
        from && to)
        diagnose_hint(unit->diagnostics, "convert it with (%s)", streamit_spell_type(unit, type));
    return build_zero(&coder->builder, type);
}

const Type *streamit_parameter_type(const Type *declared, const Type *given) {
    const Type *left = declared, *right = given;
    for (; left->kind == TYPE_ARRAY && right->kind == TYPE_ARRAY; right = right->element) left = left->element;
    return left == right ? given : declared;
}
