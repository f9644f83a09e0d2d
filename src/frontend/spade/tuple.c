// An operator's braces: `name := value`, values by position, and a copy of the input for each attribute left out.
#include "frontend/spade/frame.h"

// The attribute that the entry at `position` assigns, or -1.
static int32_t find_target(const Frame *frame, const Stream *output, const Entry *entry, uint32_t position) {
    const Type *type = output->type;
    Entry compared = entry_as_option(*entry);
    bool suits_position = position < type->count && type->fields[position].type == &type_bool;
    if (!entry->name && compared.name && !suits_position) {
        diagnose_error(frame->diagnostics, entry->value->token->span, "\"=\" compares; assign with \":=\"");
        return -1;
    }
    if (!entry->name) {
        if (position < type->count) return (int32_t)position;
        diagnose_error(frame->diagnostics, entry->value->span, "\"%s\" has no attribute left for this value",
                       output->name);
        return -1;
    }
    int32_t index = type_find_field(type, entry->name->text);
    if (index >= 0) return index;
    Suggestion suggestion = {.wanted = entry->name->text};
    for (uint32_t i = 0; i < type->count; i++) suggestion_offer(&suggestion, type->fields[i].name);
    diagnose_error(frame->diagnostics, entry->name->span, "\"%s\" has no attribute \"%s\"", output->name,
                   entry->name->text);
    diagnose_suggestion(frame->diagnostics, &suggestion);
    return -1;
}

// Where the schema names the attribute, or else the stream's name.
static Span attribute_span(const Stream *output, const char *name) {
    FOR_EACH(part, output->header->schema)
        if (part->type && token_is(part->name, name)) return part->name->span;
    return output->header->name->span;
}

static const Expression *copy_attribute(Frame *frame, const Stream *output, const Field *field) {
    Span span = attribute_span(output, field->name);
    if (frame_has_attribute(frame, field->name)) {
        Term input = {.code = frame_read_attribute(frame, field->name, span)};
        return term_assign(frame, input, field->type, field->name, span);
    }
    Suggestion suggestion = {.wanted = field->name};
    FOR_EACH(inlet, frame->site->inputs)
        for (uint32_t i = 0; i < inlet->type->count; i++) suggestion_offer(&suggestion, inlet->type->fields[i].name);
    diagnose_error(frame->diagnostics, span, "\"%s\" is not assigned, and no input has an attribute of that name",
                   field->name);
    diagnose_suggestion(frame->diagnostics, &suggestion);
    return NULL;
}

const Expression *spade_lower_tuple(Frame *frame, const Stream *output) {
    const Type *type = output->type;
    EntryList entries = frame->site->call->assignments;
    const Expression **values = ARENA_ARRAY(frame->arena, const Expression *, type->count);
    bool *assigned = ARENA_ARRAY(frame->arena, bool, type->count);
    bool aimed = true; // If an entry missed its target, what is left unassigned is no further mistake.
    for (uint32_t position = 0; position < entries.count; position++) {
        const Entry *entry = &entries.items[position];
        int32_t index = find_target(frame, output, entry, position);
        if (index >= 0 && assigned[index])
            diagnose_error(frame->diagnostics, entry->name ? entry->name->span : entry->value->span,
                           "\"%s\" is assigned twice", type->fields[index].name);
        if (index < 0 || assigned[index]) {
            aimed = false;
            continue;
        }
        assigned[index] = true;
        values[index] = term_assign(frame, spade_lower_term(frame, entry->value), type->fields[index].type,
                                    type->fields[index].name, entry->value->span);
    }
    bool sound = aimed;
    for (uint32_t i = 0; i < type->count && aimed; i++) {
        if (!assigned[i]) values[i] = copy_attribute(frame, output, &type->fields[i]);
        sound &= values[i] != NULL;
    }
    frame->builder->span = frame->site->node.span;
    return sound ? build_compose(frame->builder, type, values, type->count) : NULL;
}
