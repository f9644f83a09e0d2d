#include "analysis/keys.h"

#include "il/build.h"

#include <string.h>

// A mention of one entry of a map.
typedef struct Entry {
    uint32_t variable;
    const Expression *key;
} Entry;

typedef struct Uses {
    Builder builder;
    const Definition *definition;
    const Expression *row;
    const Expression **values; // For each local that is set in one place, its value.
    bool *changed;             // For each local.
    uint32_t *mentions;        // For each variable, those that pick no entry.
    VECTOR(Entry) entries;
} Uses;

// A part of the row that a key holds unchanged.
typedef struct Part {
    const char *place; // In the key.
    const Expression *value;
} Part;

typedef VECTOR(Part) PartList;

static Arena *arena_of(const Uses *uses) { return uses->builder.program->arena; }

static void note_entry(Uses *uses, const Expression *map, const Expression *key) {
    if (map->kind != EXPRESSION_VARIABLE || map->type->kind != TYPE_MAP) return;
    uses->mentions[map->index]--;
    if (uses->definition->variables.items[map->index].written)
        VECTOR_PUSH(arena_of(uses), &uses->entries, (Entry){map->index, key});
}

static void note_value(Uses *uses, const Local *local, const Expression *value) {
    uses->changed[local->index] |= uses->values[local->index] && uses->values[local->index] != value;
    uses->values[local->index] = value;
}

static void note_change(Uses *uses, const Expression *place) {
    while (place && place->operands.count) place = place->operands.items[0];
    if (place && place->kind == EXPRESSION_LOCAL) uses->changed[place->local->index] = true;
}

static void note_expression(const Expression *expression, void *data) {
    Uses *uses = data;
    if (expression->kind == EXPRESSION_VARIABLE) uses->mentions[expression->index]++;
    if (expression->kind == EXPRESSION_LET) note_value(uses, expression->local, expression->operands.items[0]);
    if (expression->kind == EXPRESSION_INDEX || expression->kind == EXPRESSION_CONTAINS)
        note_entry(uses, expression->operands.items[0], expression->operands.items[1]);
    note_change(uses, expression_lent(expression));
}

static void note_statement(const Statement *statement, void *data) {
    Uses *uses = data;
    if (statement->kind == STATEMENT_REMOVE) note_entry(uses, statement->place, statement->value);
    if (statement->kind == STATEMENT_DECLARE) note_value(uses, statement->local, statement->value);
    if (statement->kind == STATEMENT_FOR) uses->changed[statement->local->index] = true;
    note_change(uses, statement->place);
}

static Uses uses_in(const Program *program, const Definition *definition, const Function *handler) {
    Arena *arena = program->arena;
    uint32_t locals = handler ? handler->scope.count : 0;
    Uses uses = {.builder = {.program = (Program *)program, .span = definition->span},
                 .definition = definition,
                 .values = ARENA_ARRAY(arena, const Expression *, locals),
                 .changed = ARENA_ARRAY(arena, bool, locals),
                 .mentions = ARENA_ARRAY(arena, uint32_t, definition->variables.count)};
    if (!handler) return uses;
    if (handler->parameter_count) uses.row = build_local(&uses.builder, handler->scope.items[0]);
    statements_walk(handler->body, note_statement, note_expression, &uses);
    return uses;
}

static const Expression *resolved(const Uses *uses, const Expression *expression) {
    while (expression->kind == EXPRESSION_LOCAL && !uses->changed[expression->local->index] &&
           uses->values[expression->local->index])
        expression = uses->values[expression->local->index];
    return expression;
}

// The same part of the row, in terms of the row alone; or NULL if it is no such part.
static const Expression *row_part(Uses *uses, const Expression *expression) {
    expression = resolved(uses, expression);
    if (expression->kind == EXPRESSION_LOCAL) return expression->local->index == 0 ? uses->row : NULL;
    const Expression *record =
        expression->kind == EXPRESSION_FIELD ? row_part(uses, expression->operands.items[0]) : NULL;
    return record ? build_field(&uses->builder, record, expression->index) : NULL;
}

// False if the key also holds something computed.
static bool add_parts(Uses *uses, const Expression *key, const char *place, PartList *parts) {
    key = resolved(uses, key);
    const Expression *part = row_part(uses, key);
    bool is_record = key->type->kind == TYPE_RECORD;
    if (part && !is_record) {
        VECTOR_PUSH(arena_of(uses), parts, (Part){place, part});
        return true;
    }
    if (!part && (key->kind != EXPRESSION_COMPOSE || key->type->kind == TYPE_MAP)) return key->kind <= EXPRESSION_ZERO;
    bool plain = true;
    for (uint32_t i = 0; i < (part ? key->type->count : key->operands.count); i++)
        plain &= add_parts(uses, part ? build_field(&uses->builder, part, i) : key->operands.items[i],
                           arena_format(arena_of(uses), "%s.%u", place, i), parts);
    return plain;
}

static PartList parts_of(Uses *uses, const Expression *key) {
    PartList parts = {0};
    add_parts(uses, key, "", &parts);
    return parts;
}

static bool all_keys_hold(Uses *uses, uint32_t variable, Part wanted) {
    FOR_EACH(entry, uses->entries) {
        if (entry->variable != variable) continue;
        PartList parts = parts_of(uses, entry->key);
        bool holds = false;
        FOR_EACH(part, parts)
            holds |= strcmp(part->place, wanted.place) == 0 && expression_equal(part->value, wanted.value);
        if (!holds) return false;
    }
    return true;
}

static bool divides_map(Uses *uses, const Entry *entry, const Expression *value) {
    PartList parts = parts_of(uses, entry->key);
    FOR_EACH(part, parts)
        if (expression_equal(part->value, value) && all_keys_hold(uses, entry->variable, *part)) return true;
    return false;
}

// The first entry of a map that this part of the row, which is no record, does not provably divide; or NULL.
static const Entry *undivided_entry(Uses *uses, const Expression *value) {
    bool *seen = ARENA_ARRAY(arena_of(uses), bool, uses->definition->variables.count);
    FOR_EACH(entry, uses->entries) {
        if (!seen[entry->variable] && !divides_map(uses, entry, value)) return entry;
        seen[entry->variable] = true;
    }
    return NULL;
}

static const char *variable_name(const Uses *uses, uint32_t variable) {
    return uses->definition->variables.items[variable].name;
}

// `$seen[row.user]` beside `$total = $total + 1`, or beside `length($seen)`, does not divide.
static const char *state_obstacle(const Uses *rows, const Uses *marks) {
    for (uint32_t i = 0; i < rows->definition->variables.count; i++) {
        if (rows->definition->variables.items[i].written && rows->mentions[i])
            return arena_format(arena_of(rows), "all rows share $%s", variable_name(rows, i));
        bool marked = rows->definition->variables.items[i].written && marks->mentions[i];
        FOR_EACH(entry, marks->entries) marked |= entry->variable == i;
        if (marked) return arena_format(arena_of(rows), "punctuation uses $%s", variable_name(rows, i));
    }
    if (rows->changed[0]) return "it changes its row";
    return NULL;
}

// Nor does `$seen[row.user]` beside `$seen[row.friend]`.
static const char *key_obstacle(Uses *uses, const Expression *value) {
    const Entry *entry = undivided_entry(uses, value);
    if (entry)
        return arena_format(arena_of(uses), "$%s is not always indexed by the same fields",
                            variable_name(uses, entry->variable));
    return NULL;
}

static Division infer_keys(Uses *uses) {
    Division division = {.obstacle = "no field of the row indexes its state"};
    PartList parts = uses->entries.count ? parts_of(uses, uses->entries.items[0].key) : (PartList){0};
    FOR_EACH(part, parts) {
        division.obstacle = key_obstacle(uses, part->value);
        if (!division.obstacle) VECTOR_PUSH(arena_of(uses), &division.keys, part->value);
    }
    if (division.keys.count) division.obstacle = NULL;
    return division;
}

// Whether the value could differ with this field of the row.
static bool may_follow(Uses *uses, const Expression *expression, const Expression *field) {
    expression = resolved(uses, expression);
    const Expression *part = row_part(uses, expression);
    if (part) {
        while (part != uses->row && part->operands.items[0] != uses->row) part = part->operands.items[0];
        return part == uses->row || part->index == field->index;
    }
    bool follows = expression->kind == EXPRESSION_LOCAL || expression->kind == EXPRESSION_VARIABLE;
    FOR_EACH(operand, expression->operands) follows = follows || may_follow(uses, *operand, field);
    return follows;
}

static bool lumps_values(const Expression *key) {
    return key->kind == EXPRESSION_REMAINDER || key->kind == EXPRESSION_LENGTH || key->kind == EXPRESSION_SHIFT_RIGHT ||
           (key->kind == EXPRESSION_DIVIDE && type_is_integer(key->type));
}

// Where all the keys of a map only copy, what cannot be proved is false.
static bool is_refuted(Uses *uses, const Expression *field, const Entry *doubtful) {
    bool plain = true;
    FOR_EACH(entry, uses->entries) {
        if (entry->variable != doubtful->variable) continue;
        if (!may_follow(uses, entry->key, field) || lumps_values(resolved(uses, entry->key))) return true;
        plain &= add_parts(uses, entry->key, "", &(PartList){0});
    }
    return plain;
}

static Division check_keys(Uses *uses, const Annotation *stated) {
    Division division = {0};
    for (uint32_t i = 0; i < stated->arguments.count; i++) {
        const char *name = annotation_text(arena_of(uses), stated, i);
        const Expression *field =
            build_field(&uses->builder, uses->row, (uint32_t)type_find_field(uses->row->type, name));
        VECTOR_PUSH(arena_of(uses), &division.keys, field);
        PartList parts = parts_of(uses, field);
        FOR_EACH(entry, uses->entries) {
            bool proved = true;
            FOR_EACH(part, parts) proved &= divides_map(uses, entry, part->value);
            division.trusted |= !proved;
            if (!proved && is_refuted(uses, field, entry))
                return (Division){.obstacle = arena_format(arena_of(uses),
                                                           "rows that differ in \"%s\" can meet in one entry of $%s",
                                                           name, variable_name(uses, entry->variable))};
        }
    }
    return division;
}

// Why the annotation does not name fields that could be a key, or NULL.
static const char *field_fault(Arena *arena, const Type *row, const Annotation *keys) {
    for (uint32_t i = 0; i < keys->arguments.count; i++) {
        const char *name = annotation_text(arena, keys, i);
        int32_t field = row->kind == TYPE_RECORD ? type_find_field(row, name) : -1;
        if (field < 0) return arena_format(arena, "its rows have no field \"%s\"", name);
        if (!type_has_equality(row->fields[field].type)) return arena_format(arena, "\"%s\" holds a closure", name);
    }
    return NULL;
}

// A key that is no record hashes as a record of it alone does.
static bool is_whole_key(Uses *uses, const Expression *key, ExpressionList keys) {
    PartList parts = parts_of(uses, key);
    bool is_record = key->type->kind == TYPE_RECORD;
    bool whole = parts.count == keys.count && keys.count == (is_record ? key->type->count : 1);
    for (uint32_t i = 0; whole && i < keys.count; i++)
        whole = expression_equal(parts.items[i].value, keys.items[i]) &&
                keys.items[i]->type == (is_record ? key->type->fields[i].type : key->type);
    return whole;
}

Division divide_state(const Program *program, const Operator *node) {
    const Port *port = &node->definition->inputs.items[0];
    Uses rows = uses_in(program, node->definition, port->on_row);
    Uses marks = uses_in(program, node->definition, port->on_punctuation);
    const char *obstacle = state_obstacle(&rows, &marks);
    if (obstacle) return (Division){.obstacle = obstacle};
    const Annotation *stated = annotation_find(node->annotations, "Keys");
    Division division =
        stated && !field_fault(program->arena, port->type, stated) ? check_keys(&rows, stated) : infer_keys(&rows);
    division.whole = true;
    FOR_EACH(entry, rows.entries) division.whole &= is_whole_key(&rows, entry->key, division.keys);
    return division;
}

static bool handles_one_input(const Operator *node) {
    return node->kind == OPERATOR_CODE && node->inputs.count == 1 && node->definition->inputs.items[0].on_row;
}

bool keys_are_trusted(const Program *program, const Operator *node) {
    return annotation_find(node->annotations, "Keys") && handles_one_input(node) && divide_state(program, node).trusted;
}

static const char *aggregate_refutation(const Program *program, const Aggregate *aggregate, const Annotation *keys) {
    const Window *window = &aggregate->window;
    if (window->size.kind < POLICY_ALL && !window->per_key) return "all keys share its window";
    for (uint32_t i = 0; i < keys->arguments.count; i++) {
        const char *name = annotation_text(program->arena, keys, i);
        bool found = false;
        FOR_EACH(each, aggregate->keys) {
            const Expression *key = *each;
            found |= key->kind == EXPRESSION_FIELD && key->operands.items[0]->kind == EXPRESSION_LOCAL &&
                     strcmp(key->operands.items[0]->type->fields[key->index].name, name) == 0;
        }
        if (!found) return arena_format(program->arena, "\"%s\" is not among its keys", name);
    }
    return NULL;
}

const char *keys_refutation(const Program *program, const Operator *node, const Annotation *keys) {
    if (node->kind != OPERATOR_AGGREGATE && !handles_one_input(node))
        return "it is neither an aggregate nor an operator that handles the rows of one input";
    const char *fault = field_fault(program->arena, program->queues.items[node->inputs.items[0]].type, keys);
    if (fault) return fault;
    if (node->kind == OPERATOR_AGGREGATE) return aggregate_refutation(program, node->aggregate, keys);
    return definition_has_state(node->definition) ? divide_state(program, node).obstacle : NULL;
}
