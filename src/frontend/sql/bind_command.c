// A program's commands, and the outputs that they make.
#include "frontend/sql/bind.h"

#include "io/options.h"

#include "runtime/zone.h"

#include <string.h>

static bool is_new(Binder *binder, Name name) {
    if (!find_named(binder, name.text)) return true;
    fault(binder, name.span, "\"%s\" is declared twice", name.text);
    return false;
}

static bool is_taken(StringList names, const char *name) {
    FOR_EACH(other, names)
        if (strcmp(*other, name) == 0) return true;
    return false;
}

static void add_name(Arena *arena, StringList *names, const char *stem) {
    const char *name = stem;
    for (uint32_t number = 1; is_taken(*names, name); number++) name = arena_format(arena, "%s_%u", stem, number);
    VECTOR_PUSH(arena, names, name);
}

static void add_output(Binder *binder, Table table, EndpointSettings settings, bool emit_changes, Span span) {
    if (!table.relation || !check_columns_at_hand(binder, table.relation)) return;
    add_name(binder->arena, &binder->output_names, settings.name);
    settings.name = binder->output_names.items[binder->output_names.count - 1];
    settings.timezone = binder->scalars.timezone;
    settings.first = false;
    FileOptions declared = settings.file;
    settings.file = (FileOptions){0};
    file_options_apply(&settings, &declared, DIRECTION_OUT);
    settings.nulls = true;
    if (!settings.path) settings.path = "-";
    if (settings.header == HEADER_AUTOMATIC && settings.format != FORMAT_LINES) settings.header = HEADER_PRESENT;
    Output output = {span, settings, table.relation, .emit_changes = emit_changes};
    if (emit_changes) {
        add_name(binder->arena, &output.names, "time");
        add_name(binder->arena, &output.names, "op");
    }
    FOR_EACH(visible, table.names) {
        if (emit_changes && visible->starred && (same_name(visible->name, "time") || same_name(visible->name, "op"))) {
            VECTOR_PUSH(binder->arena, &output.unprinted, visible->column);
        } else {
            VECTOR_PUSH(binder->arena, &output.columns, visible->column);
            add_name(binder->arena, &output.names, visible->name);
        }
    }
    VECTOR_PUSH(binder->arena, &binder->outputs, output);
}

static const Node *never_null(Arena *arena, const Node *value, const char *name) {
    Node why = {.kind = NODE_STRING, value->span, arena_format(arena, "\"%s\" cannot be NULL", name)};
    const Node *failure = node_call(arena, value->span, "error", arena_copy(arena, &why, sizeof why), NULL);
    return node_call(arena, value->span, "case", node_call(arena, value->span, "is null", value, NULL), failure, value,
                     NULL);
}

// The query's columns as those of the stream; any that it does not name are NULL.
static Table fitted(Binder *binder, const Command *command, ColumnList stored, Table query) {
    uint32_t count = command->column_names.count ? command->column_names.count : stored.count;
    if (query.names.count != count)
        return fault(binder, command->name.span, "this inserts %u columns, but the query has %u", count,
                     query.names.count);
    VisibleList declared = {0}, names = {0};
    FOR_EACH(column, stored)
        VECTOR_PUSH(binder->arena, &declared, (Visible){.name = (*column)->name, .column = *column});
    const Column **given = ARENA_ARRAY(binder->arena, const Column *, declared.count);
    for (uint32_t i = 0; i < count; i++) {
        const Visible *place = command->column_names.count
                                   ? find_visible(binder, declared, command->column_names.items[i])
                                   : &declared.items[i];
        if (!place) return (Table){0};
        if (given[place - declared.items])
            return fault(binder, command->column_names.items[i].span, "\"%s\" is named twice", place->name);
        given[place - declared.items] = query.names.items[i].column;
    }
    for (uint32_t i = 0; i < declared.count; i++) {
        const Column *wanted = declared.items[i].column, *column = given[i];
        const Node *value =
            column ? node_column(binder->arena, command->name.span, column)
                   : arena_copy(binder->arena, &(Node){.kind = NODE_NULL, command->name.span}, sizeof(Node));
        if (wanted->type->kind != TYPE_OPTIONAL && (!column || column->type->kind == TYPE_OPTIONAL))
            value = never_null(binder->arena, value, wanted->name);
        // A column that is never NULL stays itself, and so keeps what is known of its times.
        if (!column || column->type != without_null(wanted->type))
            column = compute(binder, &query.relation, value, wanted->name, wanted->type);
        if (!column) return (Table){0};
        VECTOR_PUSH(binder->arena, &names, (Visible){.name = wanted->name, .column = column});
    }
    return (Table){query.relation, names};
}

static void bind_insert(Binder *binder, const Command *command) {
    Named *target = find_named(binder, command->name.text);
    Table query = bind_query(binder, command->query, NULL);
    if (!target) use_named(binder, command->name);
    if (!target || !target->table.relation || !query.relation) return;
    const char *obstacle = !target->input                  ? "it is a view"
                           : target->is_read               ? "it has been read already"
                           : target->input->computed.count ? "it has computed columns"
                           : target->input->op             ? "it has an op_column; use EMIT CHANGES"
                                                           : NULL;
    if (obstacle) {
        fault(binder, command->name.span, "nothing can be inserted into \"%s\", since %s", command->name.text,
              obstacle);
        return;
    }
    ColumnList stored = target->input->stored;
    // The stream may have declared the two columns that EMIT CHANGES adds.
    if (command->emit_changes && stored.count > 2 && same_name(stored.items[0]->name, "time") &&
        same_name(stored.items[1]->name, "op"))
        stored = (ColumnList){stored.items + 2, stored.count - 2, 0};
    query = fitted(binder, command, stored, query);
    if (query.relation && target->written.relation) query = united(binder, target->written, query, command->span);
    if (query.relation) target->written = query;
    target->emit_changes |= command->emit_changes;
}

// A stream with no path that other queries read is only a name for what is inserted.
static void add_written_output(Binder *binder, Named *target) {
    if (!target->written.relation || (target->is_read && !target->input->settings.path)) return;
    add_output(binder, use_named(binder, target->name), target->input->settings, target->emit_changes,
               target->name.span);
}

static void bind_setting(Binder *binder, const Option *option) {
    const char *zone = same_name(option->name.text, "timezone") ? option_text(binder, option) : "";
    if (!zone) return;
    const char *obstacle = *zone ? zone_fault(binder->arena, text_of(zone)) : NULL;
    if (!same_name(option->name.text, "timezone")) {
        fault(binder, option->name.span, "SET %s is not supported; only timezone can be set", option->name.text);
    } else if (obstacle) {
        fault(binder, option->value->span, "%s", obstacle);
    } else if (binder->named.count || binder->outputs.count) {
        fault(binder, option->name.span, "the timezone holds for the whole program, so set it first");
    } else {
        binder->scalars.timezone = same_name(zone, "UTC") ? NULL : zone;
    }
}

static void bind_view(Binder *binder, const Command *command) {
    add_named(binder, command->name, renamed(binder, bind_query(binder, command->query, NULL), command->column_names));
}

static void bind_command(Binder *binder, const Command *command) {
    switch (command->kind) {
    case COMMAND_STREAM:
    case COMMAND_TABLE:
    case COMMAND_VIEW:
        if (is_new(binder, command->name))
            (command->kind == COMMAND_VIEW ? bind_view : bind_declaration)(binder, command);
        break;
    case COMMAND_QUERY:
        add_output(binder, bind_query(binder, command->query, NULL), (EndpointSettings){.name = "result"},
                   command->emit_changes, command->span);
        break;
    case COMMAND_INSERT: bind_insert(binder, command); break;
    case COMMAND_SET: bind_setting(binder, command->options.items); break;
    case COMMAND_DESCRIBE:
        add_output(binder, describe(binder, command->from),
                   (EndpointSettings){.name = "result", .format = FORMAT_LINES}, false, command->span);
        break;
    }
}

void bind_commands(Binder *binder, CommandList commands) {
    FOR_EACH(command, commands) bind_command(binder, command);
    FOR_EACH(named, binder->named) add_written_output(binder, *named);
    FOR_EACH(shared, binder->shared) check_columns_at_hand(binder, *shared);
}
