// Inputs: declared streams and tables, and files whose columns are inferred.
#include "frontend/sql/bind.h"

#include "frontend/common/inferred.h"

#include <string.h>

static const char *unique_name(Binder *binder, const char *stem) {
    const char *name = stem;
    for (uint32_t i = 0, number = 2; i < binder->input_names.count; i++) {
        if (!same_name(binder->input_names.items[i], name)) continue;
        name = arena_format(binder->arena, "%s_%u", stem, number++);
        i = UINT32_MAX;
    }
    VECTOR_PUSH(binder->arena, &binder->input_names, name);
    return name;
}

static Column *add_column(Binder *binder, Input *input, VisibleList *names, const char *name, const Type *type) {
    Column *column = column_create(binder->arena, name, type);
    column->input = input;
    column->original = column;
    VECTOR_PUSH(binder->arena, names, (Visible){.table = input->settings.name, name, column});
    return column;
}

static bool is_time_type(const Type *type) {
    return without_null(type) == &type_time || type_is_integer(without_null(type));
}

static Table table_of(Binder *binder, Input *input, VisibleList names) {
    const Type *time_type = input->time && without_null(input->time->type) == &type_time ? &type_time : &type_i64;
    Relation relation = {RELATION_INPUT, input->span, input->settings.name, .input = input,
                         .time_type = input->settings.first ? NULL : time_type};
    return (Table){add_relation(binder, relation), names};
}

static bool declare_column(Binder *binder, const Command *command, const ColumnDeclaration *declared, Input *input,
                           VisibleList *names) {
    FOR_EACH(visible, *names) {
        if (strcmp(visible->name, declared->name.text) != 0) continue;
        fault(binder, declared->name.span, "\"%s\" is declared twice", declared->name.text);
        return false;
    }
    bool not_null = declared->not_null || same_name(declared->name.text, command->watermark_column.text);
    const Node *value =
        declared->computed ? resolve_plain(binder, &(Names){.columns = *names}, declared->computed, "a computed column")
                           : NULL;
    const Type *type =
        declared->computed ? check_value(binder, value) : scalar_type(&binder->scalars, declared->type, not_null);
    if (!type) return false;
    const Column *column = add_column(binder, input, names, declared->name.text, not_null ? without_null(type) : type);
    if (value)
        VECTOR_PUSH(binder->arena, &input->computed, (Item){column, value});
    else
        VECTOR_PUSH(binder->arena, &input->stored, column);
    return true;
}

// Computed columns may mention any stored one, and keep their places among them.
static bool declare_columns(Binder *binder, const Command *command, Input *input, VisibleList *names) {
    VisibleList known = {0};
    bool sound = true;
    FOR_EACH(declared, command->columns)
        if (!declared->computed) sound &= declare_column(binder, command, declared, input, &known);
    FOR_EACH(declared, command->columns)
        if (sound && declared->computed) sound = declare_column(binder, command, declared, input, &known);
    uint32_t stored = 0, computed = input->stored.count;
    for (uint32_t i = 0; sound && i < known.count; i++)
        VECTOR_PUSH(binder->arena, names, known.items[command->columns.items[i].computed ? computed++ : stored++]);
    return sound;
}

// WATERMARK FOR column AS column [- length]
static bool declare_watermark(Binder *binder, const Command *command, Input *input, VisibleList names) {
    const Visible *visible = find_visible(binder, names, command->watermark_column);
    if (!visible) return false;
    input->time = visible->column;
    input->watermarked = true;
    if (!is_time_type(input->time->type)) {
        fault(binder, command->watermark_column.span,
              "a time column must be a TIMESTAMP or a BIGINT of seconds, but this is %s",
              scalar_type_spelling(binder->arena, input->time->type));
        diagnose_hint(binder->diagnostics, "compute one, as in: ts AS CAST(%s AS TIMESTAMP)", visible->name);
        return false;
    }
    const Node *base = command->watermark;
    bool delayed = node_is_call(base, "-") && base->children.count == 2;
    bool sound =
        !delayed || (node_duration(base->children.items[1], input->time->type, &input->delay) && input->delay >= 0);
    if (delayed) base = base->children.items[0];
    if (sound && base->kind == NODE_NAME && same_name(base->text, visible->name)) return true;
    fault(binder, command->watermark->span, "a watermark must be its column, less any fixed length of time");
    diagnose_hint(binder->diagnostics, "as in: %s - INTERVAL '5' SECOND", visible->name);
    return false;
}

static bool declare_changes(Binder *binder, Name op, Input *input, VisibleList names) {
    Visible *visible = (Visible *)find_visible(binder, names, op);
    if (!visible) return false;
    if (without_null(visible->column->type) != &type_text) {
        fault(binder, op.span, "the op_column must be TEXT, holding + or -");
        return false;
    }
    if (!input->watermarked) {
        fault(binder, op.span, "changes need a WATERMARK, to say when each happens");
        return false;
    }
    input->op = visible->column;
    visible->unstarred = true;
    return true;
}

static bool check_idle_timeout(Binder *binder, const Input *input) {
    if (input->idle && !input->watermarked) fault(binder, input->span, "idle_timeout needs a watermark");
    return !input->idle || input->watermarked;
}

void bind_declaration(Binder *binder, const Command *command) {
    Input *input = ARENA_NEW(binder->arena, Input);
    *input = (Input){command->name.span, .settings.name = unique_name(binder, command->name.text)};
    VisibleList names = {0};
    Name op = {0};
    bool sound = bind_options(binder, command->options, input, &op);
    sound &= declare_columns(binder, command, input, &names) &&
             (!command->watermark || declare_watermark(binder, command, input, names)) &&
             (!op.text || declare_changes(binder, op, input, names)) && check_idle_timeout(binder, input);
    if (sound && input->stored.count == 0)
        sound = fault(binder, input->span, "\"%s\" needs a column that is not computed", command->name.text).relation;
    input->settings.first = command->kind == COMMAND_TABLE && !input->watermarked;
    add_named(binder, command->name, sound ? table_of(binder, input, names) : (Table){0})->input = sound ? input : NULL;
}

// "logs/2024-03.csv.gz" is known as "2024-03".
static const char *stem_of(Arena *arena, const char *path) {
    if (strcmp(path, "-") == 0) return "stdin";
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    size_t length = strcspn(base, ".*?[");
    return length ? arena_string(arena, (Text){base, length}) : "input";
}

// The column by which the query windows it, or else its first TIMESTAMP.
static bool infer_watermark(Binder *binder, Input *input) {
    FOR_EACH(column, input->stored) {
        bool named = same_name((*column)->name, binder->time_name) && is_time_type((*column)->type);
        if (named || (!input->time && without_null((*column)->type) == &type_time)) input->time = *column;
    }
    if (!input->time) return true;
    input->watermarked = true;
    const char *lateness = binder->settings->lateness;
    const Node length = {.kind = strcmp(lateness, "0") == 0 ? NODE_NUMBER : NODE_STRING, .text = lateness};
    if (length.kind == NODE_NUMBER || (node_duration(&length, input->time->type, &input->delay) && input->delay >= 0))
        return true;
    fault(binder, input->span, "--lateness takes a length of time that suits the column \"%s\", such as 5s",
          input->time->name);
    return false;
}

static const Type *inferred_type(Binder *binder, const Shape *shape) {
    Types *types = binder->scalars.builder.program->types;
    if (shape->kind == SHAPE_DATE) return scalar_type(&binder->scalars, &(TypeName){.word = "date"}, false);
    return type_optional(types, type_of_shape(types, shape));
}

Table bind_inferred(Binder *binder, Name path, OptionList options) {
    Input *input = ARENA_NEW(binder->arena, Input);
    const char *name = unique_name(binder, stem_of(binder->arena, path.text));
    *input = (Input){path.span, {.name = name, .path = path.text}, .inferred = true};
    Name op = {0};
    if (!bind_options(binder, options, input, &op)) return (Table){0};
    Error error = {0};
    const Shape *row = survey_columns(binder->settings->survey, &input->settings, &error);
    binder->diagnostics->failure_count += !row;
    if (!row) return fault(binder, path.span, "%s", error.message);
    VisibleList names = {0};
    for (const Shape *shape = row->parts; shape < row->parts + row->count; shape++) {
        const Column *column = add_column(binder, input, &names, shape->name, inferred_type(binder, shape));
        VECTOR_PUSH(binder->arena, &input->stored, column);
    }
    if (binder->settings->lateness && !infer_watermark(binder, input)) return (Table){0};
    if ((op.text && !declare_changes(binder, op, input, names)) || !check_idle_timeout(binder, input))
        return (Table){0};
    input->settings.first = binder->files_are_tables && !input->watermarked;
    return table_of(binder, input, names);
}
