#include "codegen/pieces.h"

#include "analysis/replication.h"

#include <string.h>

static uint32_t index_of(const Instance *instance) {
    return (uint32_t)(instance->node - instance->module->program->operators.items);
}

static const char *piece_name(Module *module, uint32_t node, const char *name) {
    Origin origin = module->optimised->origins[node];
    return origin.part ? C(module, "operator %u.%u: %s", origin.node, origin.part, name)
                       : C(module, "operator %u: %s", origin.node, name);
}

// Replicas follow one another, and the first has the variables as they were written.
static const char *variable_name(Module *module, uint32_t node, uint32_t formal) {
    const Operator *first = &module->program->operators.items[node - module->optimised->origins[node].replica];
    return C(module, "$%s", module->program->variables.items[first->variables.items[formal]].name);
}

const bool *saved_variables(const Graph *graph) {
    bool *saved = ARENA_ARRAY(graph->program->arena, bool, graph->program->variables.count);
    FOR_EACH(node, graph->program->operators) {
        FOR_EACH(variable, node->variables) saved[*variable] |= operator_has_state(node) && !graph->constant[*variable];
    }
    return saved;
}

static void note_undivided(const Instance *instance) {
    Module *module = instance->module;
    module->unsavable = C(module, "the replicas of %s have state that is not divided by key; add --disable fission",
                          operator_name(module->program, instance->node));
}

// Two pieces of one name would be taken for parts of one.
static void claim_name(Module *module, const Piece *piece) {
    module->piece_names.arena = module->arena;
    const char *key = C(module, "%s of partition %u", piece->name, piece->partition.index);
    if (!piece->is_copy && table_enter(&module->piece_names, key)->number++)
        module->unsavable = C(module, "a bug in Hirundo: two parts of the state are called \"%s\"", piece->name);
}

// The replicas of a lookup have equal tables, if they do not share one. Those of any other operator with state have
// their own keys. `divided` says that it cannot be passed over if it is not a map.
static void add_piece(Instance *instance, const char *name, const Type *type, uint32_t offset, bool divided) {
    Module *module = instance->module;
    uint32_t node = index_of(instance);
    bool lookup = module->optimised->graph->lookups[node];
    if (lookup && instance->first_port == 0) return;
    Origin origin = module->optimised->origins[node];
    Piece piece = {PIECE_STATE, name, type, offset, .is_copy = origin.replica && (lookup || type->kind != TYPE_MAP)};
    if (!lookup) piece.partition = (Partition){origin.replica, origin.replica_count};
    if (piece.partition.count > 1 && divided && type->kind != TYPE_MAP) note_undivided(instance);
    claim_name(module, &piece);
    VECTOR_PUSH(module->arena, &instance->workshop->pieces, piece);
}

static uint32_t latest_offset(const Instance *instance, const Type *type) {
    return instance->workshop->state_size - type->size;
}

const char *allot_piece(Instance *instance, const char *name, const Type *type) {
    const char *address = workshop_allot(instance->workshop, type);
    if (operator_has_state(instance->node))
        add_piece(instance, piece_name(instance->module, index_of(instance), name), type, latest_offset(instance, type),
                  true);
    return address;
}

static bool follows_marker(const Instance *instance) {
    const Optimised *optimised = instance->module->optimised;
    Origin own = optimised->origins[index_of(instance)];
    for (uint32_t node = 0; node < index_of(instance); node++)
        if (optimised->program->operators.items[node].kind == OPERATOR_MARK &&
            optimised->origins[node].node == own.node && optimised->origins[node].part == own.part)
            return true;
    return false;
}

// An operator's counts of one firing mean nothing between firings. An aggregate whose window fission has moved to a
// marker has the same fields as that, but it is the marker's that count.
static bool is_saved(const Instance *instance, const char *field) {
    if (instance->node->kind == OPERATOR_CODE)
        return strncmp(field, "popped", strlen("popped")) != 0 && strncmp(field, "pushed", strlen("pushed")) != 0;
    return (strcmp(field, "count") != 0 && strcmp(field, "periods") != 0) || !follows_marker(instance);
}

const char *allot_fields(Instance *instance, const Type *record) {
    const char *address = workshop_allot(instance->workshop, record);
    for (const Field *field = record->fields; field < record->fields + record->count; field++) {
        if (operator_has_state(instance->node) && is_saved(instance, field->name))
            add_piece(instance, piece_name(instance->module, index_of(instance), field->name), field->type,
                      latest_offset(instance, record) + field->offset, !field->type->flat);
    }
    return address;
}

const char *allot_variable(Instance *instance, uint32_t formal) {
    Module *module = instance->module;
    uint32_t variable = instance->node->variables.items[formal];
    const Type *type = module->program->variables.items[variable].type;
    const char *address = workshop_allot(instance->workshop, type);
    if (module->saved_variables[variable])
        add_piece(instance, variable_name(module, index_of(instance), formal), type, latest_offset(instance, type),
                  true);
    return address;
}

void add_foreign_piece(Instance *instance) {
    Module *module = instance->module;
    uint32_t node = index_of(instance);
    Piece piece = {PIECE_FOREIGN, piece_name(module, node, "udop"), .place = module->optimised->origins[node].node};
    if (module->optimised->origins[node].replica_count > 1) note_undivided(instance);
    VECTOR_PUSH(module->arena, &instance->workshop->pieces, piece);
}

// The names and types are those of the fields in code_operator.c.
void add_filter_pieces(Module *module, Filter *filter, uint32_t node) {
    const Operator *written = &module->program->operators.items[node];
    Piece firings = {.kind = PIECE_FIRINGS, .name = piece_name(module, node, "firings"), .type = &type_i64};
    VECTOR_PUSH(module->arena, &filter->pieces, firings);
    for (uint32_t port = 0; port < written->inputs.count; port++) {
        Piece line = {PIECE_LINE, piece_name(module, node, C(module, "line%u", port)),
                      type_list(&module->types, written->definition->inputs.items[port].type), .place = port};
        VECTOR_PUSH(module->arena, &filter->pieces, line);
    }
    for (uint32_t i = 0; i < written->variables.count; i++) {
        uint32_t variable = written->variables.items[i];
        Piece slot = {PIECE_VARIABLE, variable_name(module, node, i), module->program->variables.items[variable].type,
                      .place = filter->variables.items[i]};
        if (module->saved_variables[variable]) VECTOR_PUSH(module->arena, &filter->pieces, slot);
    }
}
