// DESCRIBE prints a declaration that can be pasted into a program and corrected.
#include "frontend/sql/bind.h"

#include "io/options.h"

#include "support/secrets.h"

#include <string.h>

static const char *quoted(Arena *arena, const char *text, char quote) {
    Buffer out = {0};
    buffer_append_byte(&out, quote);
    for (; *text; text++) {
        if (*text == quote) buffer_append_byte(&out, quote);
        buffer_append_byte(&out, *text);
    }
    buffer_append_byte(&out, quote);
    const char *spelling = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return spelling;
}

static const char *spelt_name(Arena *arena, const char *name) {
    return sql_name_is_plain(name) ? name : quoted(arena, name, '"');
}

static const char *spelt_option(Arena *arena, const Option *option) {
    const Node *value = option->value;
    return arena_format(arena, ", %s = %s", option->name.text,
                        value->kind == NODE_STRING ? quoted(arena, value->text, '\'') : value->text);
}

// Whether inference may have made up a name that the header lacks or repeats, so that it would not match the header.
static bool has_invented_name(Arena *arena, const Input *input) {
    if (input->settings.header != HEADER_PRESENT || input->settings.format == FORMAT_JSON_LINES) return false;
    for (uint32_t i = 0; i < input->stored.count; i++) {
        const char *name = input->stored.items[i]->name, *repeated = arena_format(arena, "%s_1", name);
        if (strcmp(name, arena_format(arena, "column%u", i)) == 0) return true;
        FOR_EACH(other, input->stored)
            if (same_name((*other)->name, repeated)) return true;
    }
    return false;
}

// Those that the sample has settled, as a declaration will not.
static const char *settled_options(Arena *arena, const From *from, const Input *input) {
    const char *options = "";
    for (const FileOption *option = file_options; option < file_options + FILE_OPTION_COUNT; option++) {
        const char *value = file_option_get(option, &input->settings.file);
        FOR_EACH(given, from->options)
            if (same_name(given->name.text, option->name)) value = NULL;
        if (value) options = arena_format(arena, "%s, %s = %s", options, option->name, quoted(arena, value, '\''));
    }
    return options;
}

static const char *closing_line(Arena *arena, const From *from, const Input *input) {
    if (!input || !input->settings.path) return ");";
    const char *options = "";
    bool by_position = has_invented_name(arena, input);
    FOR_EACH(option, from->options)
        if (!by_position || !(same_name(option->name.text, "header") || same_name(option->name.text, "skip")))
            options = arena_format(arena, "%s%s", options, spelt_option(arena, option));
    options = arena_format(arena, "%s%s", options, settled_options(arena, from, input));
    if (by_position) options = arena_format(arena, "%s, header = false, skip = %u", options, input->settings.skip + 1);
    const char *path = quoted(arena, input->settings.path, '\'');
    return redacted(arena, text_of(arena_format(arena, ") WITH (path = %s%s);", path, options)));
}

static void add_line(Arena *arena, Relation *lines, const char *line) {
    NodeList row = {0};
    VECTOR_PUSH(arena, &row, arena_copy(arena, &(Node){.kind = NODE_STRING, lines->span, line}, sizeof(Node)));
    VECTOR_PUSH(arena, &lines->rows, row);
}

Table describe(Binder *binder, const From *from) {
    Arena *arena = binder->arena;
    Table table = bind_from(binder, from, NULL);
    if (!table.relation) return table;
    const Relation *source = table.relation->kind == RELATION_SHARED ? table.relation->left->left : table.relation;
    const Input *input = source->input && source->input->inferred ? source->input : NULL;
    const char *name = table.names.items[0].table ? table.names.items[0].table : "result";
    Table lines = {.relation = add_relation(binder, (Relation){.kind = RELATION_VALUES, from->span, "description"})};
    add_line(arena, lines.relation, arena_format(arena, "CREATE STREAM %s (", spelt_name(arena, name)));
    FOR_EACH(visible, table.names) {
        add_line(arena, lines.relation,
                 arena_format(arena, "    %s %s%s", spelt_name(arena, visible->name),
                              scalar_type_spelling(arena, without_null(visible->column->type)),
                              visible + 1 < table.names.items + table.names.count ? "," : ""));
    }
    add_line(arena, lines.relation, closing_line(arena, from, input));
    const Column *line = column_create(binder->arena, "line", &type_text);
    VECTOR_PUSH(arena, &lines.relation->columns, line);
    VECTOR_PUSH(arena, &lines.names, (Visible){.name = "line", .column = line});
    return lines;
}
