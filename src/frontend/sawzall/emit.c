// Where each table's emits go: to a file as text, to be echoed, or as rows to an aggregate.
#include "frontend/sawzall/lowering.h"

#include <string.h>

#define STANDARD_OUTPUT "/dev/stdout"

const SzlType *szl_index_type(Lowering *lowering, const SzlType *table) {
    SzlType *tuple = ARENA_NEW(lowering->arena, SzlType);
    *tuple = (SzlType){.kind = SZL_TUPLE, .parts = table->parts};
    return tuple;
}

const SzlType *szl_value_type(const SzlType *table) {
    return table->table.format ? szl_plain_type(SZL_STRING) : table->element.type;
}

// Takes a name from a list with commas.
static Text take_name(const char **list) {
    Text name = {*list, strcspn(*list, ",")};
    *list += name.length + ((*list)[name.length] == ',');
    return name;
}

static bool is_chosen(const Lowering *lowering, const SzlTable *table) {
    for (const char *list = lowering->options->table_output; list && *list;) {
        Text name = take_name(&list);
        if (text_is(name, "*") || text_is(name, table->variable->name)) return true;
    }
    return false;
}

static void check_choice(Lowering *lowering, Text name) {
    Suggestion suggestion = {.wanted = arena_string(lowering->arena, name)};
    FOR_EACH(table, lowering->script->tables) {
        if (text_is(name, "*") || text_is(name, (*table)->variable->name)) return;
        suggestion_offer(&suggestion, (*table)->variable->name);
    }
    diagnose_error(lowering->diagnostics, (Span){0}, "--table_output names \"%s\", but the program has no such table",
                   suggestion.wanted);
    diagnose_suggestion(lowering->diagnostics, &suggestion);
}

static Channel *add_channel(Lowering *lowering, Channel channel) {
    FOR_EACH(known, lowering->channels)
        if (channel.path && (*known)->path && strcmp(channel.path, (*known)->path) == 0) return *known;
    channel.port = lowering->channels.count;
    Channel *kept = arena_copy(lowering->arena, &channel, sizeof channel);
    VECTOR_PUSH(lowering->arena, &lowering->channels, kept);
    return kept;
}

static Channel *add_file(Lowering *lowering, const char *name, const char *path) {
    return add_channel(lowering, (Channel){strcmp(path, STANDARD_OUTPUT) == 0 ? "stdout" : name, szl_text_row(lowering),
                                           .path = path});
}

static const char *path_of(Lowering *lowering, const SzlTable *table) {
    const Term *file = table->variable->type->table.file;
    if (!file) return table->path;
    Text path = szl_constant(szl_operand(file, 0))->text;
    if (path.length == 0 || memchr(path.bytes, '%', path.length))
        diagnose_error(lowering->diagnostics, file->span,
                       "a file whose name is empty or is worked out from arguments is not supported");
    return arena_string(lowering->arena, path);
}

static bool only_passes_on(TableKind kind) {
    return kind == TABLE_COLLECTION || kind == TABLE_TEXT || kind == TABLE_RECORD_IO;
}

static Channel *route(Lowering *lowering, const SzlTable *table) {
    const SzlType *type = table->variable->type;
    const char *path = path_of(lowering, table);
    // The run fails at its start.
    if (szl_table_obstacle(type, lowering->options->table_output && !path)) return NULL;
    if (path || !lowering->options->table_output || only_passes_on(type->table.kind))
        return add_file(lowering, table->variable->name, path ? path : STANDARD_OUTPUT);
    if (!is_chosen(lowering, table)) return NULL;
    Field fields[] = {
        {.name = "index", .type = szl_river_type(lowering, szl_index_type(lowering, type))},
        {.name = "value", .type = szl_river_type(lowering, szl_value_type(type))},
        {.name = "heft", .type = type->table.weight ? szl_river_type(lowering, type->table.weight) : NULL}};
    return add_channel(lowering, (Channel){table->variable->name,
                                           type_record(lowering->program->types, fields, type->table.weight ? 3 : 2),
                                           .table = table});
}

static bool takes_tables(const Script *script) {
    FOR_EACH(procedure, script->procedures)
        FOR_EACH(parameter, (*procedure)->type->parts)
            if (parameter->type->kind == SZL_TABLE) return true;
    return false;
}

void szl_plan_channels(Lowering *lowering) {
    const Script *script = lowering->script;
    for (const char *list = lowering->options->table_output; list && *list;) check_choice(lowering, take_name(&list));
    lowering->routes = ARENA_ARRAY(lowering->arena, Channel *, script->tables.count);
    bool passes = takes_tables(script);
    FOR_EACH(item, script->tables) {
        const SzlTable *table = *item;
        bool counts_undefined = table->number == TABLE_UNDEFINED_COUNT || table->number == TABLE_UNDEFINED_DETAILS;
        bool anywhere = (passes && table->passed) || (counts_undefined && lowering->options->ignore_undefs);
        Channel *channel = lowering->routes[table->number] = table->emitted || anywhere ? route(lowering, table) : NULL;
        if (channel) channel->boxed |= table->from_afar || anywhere;
    }
}

typedef struct Emission {
    const Expression *index, *value, *weight; // The index is a tuple. There may be no weight.
} Emission;

static const Expression *echo(Lowering *lowering, const SzlTable *table, Emission emission) {
    Arena *arena = lowering->arena;
    const SzlType *type = table->variable->type;
    ExpressionList texts = {0};
    const char *before = arena_format(arena, "emit %s", table->variable->name);
    for (uint32_t i = 0; i < type->parts.count; i++, before = "]") {
        VECTOR_PUSH(arena, &texts, szl_text(lowering, arena_format(arena, "%s[", before)));
        VECTOR_PUSH(
            arena, &texts,
            szl_print(lowering, STYLE_ECHO, szl_part(type, i), build_field(&lowering->builder, emission.index, i)));
    }
    VECTOR_PUSH(arena, &texts, szl_text(lowering, arena_format(arena, "%s <- ", before)));
    VECTOR_PUSH(arena, &texts, szl_print(lowering, STYLE_ECHO, szl_value_type(type), emission.value));
    if (emission.weight) {
        VECTOR_PUSH(arena, &texts, szl_text(lowering, " weight "));
        VECTOR_PUSH(arena, &texts, szl_print(lowering, STYLE_ECHO, type->table.weight, emission.weight));
    }
    VECTOR_PUSH(arena, &texts, szl_text(lowering, ";\n"));
    return szl_join(lowering, texts);
}

static const Expression *text_of_emission(Lowering *lowering, const SzlTable *table, Emission emission) {
    const SzlType *type = table->variable->type, *value_type = szl_value_type(type);
    if (table->number == TABLE_STDOUT || table->number == TABLE_STDERR)
        return CODE(lowering, "a ++ \"\\n\"", emission.value);
    if (table->path || type->table.file) return build_convert(&lowering->builder, emission.value, &type_text);
    if (lowering->options->table_output && type->table.kind == TABLE_COLLECTION)
        return szl_result_line(lowering, table, emission.index, value_type, emission.value);
    if (!lowering->options->table_output || is_chosen(lowering, table)) return echo(lowering, table, emission);
    return value_type->kind == SZL_STRING ? emission.value
                                          : szl_print(lowering, STYLE_ECHO, value_type, emission.value);
}

static const Expression *box_of(Lowering *lowering, const Channel *channel) {
    return build_field(&lowering->builder, lowering->site.environment, channel->box);
}

// The parts of the emission are pinned.
static void send(Lowering *lowering, const SzlTable *table, Emission emission) {
    Builder *builder = &lowering->builder;
    const Channel *channel = lowering->routes[table->number];
    if (!channel) return;
    const Expression *parts[] = {emission.index, emission.value, emission.weight};
    if (!channel->table) parts[0] = text_of_emission(lowering, table, emission);
    const Expression *row = build_compose(builder, channel->row, parts, channel->row->count);
    if (channel->boxed)
        build_append(builder, box_of(lowering, channel), row);
    else
        build_emit(builder, channel->port, row);
}

static const Expression *index_tuple(Lowering *lowering, const SzlType *table, const Expression *const *indices) {
    return szl_hold(lowering,
                    build_compose(&lowering->builder, szl_river_type(lowering, szl_index_type(lowering, table)),
                                  indices, table->parts.count));
}

void szl_emit_predeclared(Lowering *lowering, uint32_t number, const Expression *index, const Expression *value) {
    const SzlTable *table = lowering->script->tables.items[number];
    send(lowering, table,
         (Emission){index_tuple(lowering, table->variable->type, &index), szl_pin(lowering, value), NULL});
}

static Emission lower_emission(Lowering *lowering, const Action *action) {
    const SzlType *type = action->terms.items[0]->type;
    const Expression **parts = szl_lower_terms(lowering, action->terms.items + 1, action->terms.count - 1);
    uint32_t count = type->parts.count;
    Emission emission = {.index = index_tuple(lowering, type, parts)};
    emission.value = szl_pin(lowering, parts[count]);
    if (type->table.weight) emission.weight = szl_pin(lowering, parts[count + 1]);
    if (!type->table.format) return emission;
    szl_introduce(lowering, type->table.element, emission.value);
    emission.value = szl_pin(lowering, szl_lower_term(lowering, type->table.format));
    return emission;
}

void szl_lower_emit(Lowering *lowering, const Action *action) {
    Builder *builder = &lowering->builder;
    const Term *destination = action->terms.items[0];
    Guard *guard = szl_open_statement(lowering);
    Emission emission = lower_emission(lowering, action);
    if (destination->variable->table) send(lowering, destination->variable->table, emission);
    FOR_EACH(table, lowering->script->tables) {
        if (destination->variable->table || !(*table)->passed ||
            !szl_types_equal((*table)->variable->type, destination->type))
            continue;
        const Nest *nest = nest_open_if(builder, CODE(lowering, "a == b", szl_lower_term(lowering, destination),
                                                      build_i64(builder, (*table)->number)));
        send(lowering, *table, emission);
        nest_close(builder, nest);
    }
    szl_close_statement(lowering, guard, action->span, NULL);
}

void szl_empty_boxes(Lowering *lowering, bool sends) {
    Builder *builder = &lowering->builder;
    FOR_EACH(channel, lowering->channels) {
        if (!(*channel)->boxed) continue;
        const Expression *box = box_of(lowering, *channel);
        if (sends) {
            const Nest *loop = nest_open_for(builder, box);
            build_emit(builder, (*channel)->port, loop->item);
            nest_close(builder, loop);
        }
        build_assign(builder, box, build_zero(builder, box->type));
    }
}
