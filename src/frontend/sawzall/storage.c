// Where variables are kept: in locals, in frames or in the environment (see lowering.h).
//
// Frames are never taken off their list. They go with the record, like all its values, and until then a function
// can safely outlive its parent's call.
#include "frontend/sawzall/lowering.h"

static const Procedure *function_of(const SzlVariable *variable) {
    const Term *initial = variable->initial;
    return initial && initial->kind == TERM_FUNCTION && !variable->assigned ? initial->procedure : NULL;
}

const Procedure *szl_known_function(const Term *term) {
    if (term->kind == TERM_FUNCTION) return term->procedure;
    return term->kind == TERM_VARIABLE ? function_of(term->variable) : NULL;
}

bool szl_is_stored_static(const SzlVariable *variable) {
    return variable->initial && !szl_constant(variable->initial) && !function_of(variable);
}

static uint32_t add_field(Lowering *lowering, FieldList *fields, const char *name, const Type *type) {
    Field field = {.name = arena_format(lowering->arena, "%s_%u", name, fields->count), .type = type};
    VECTOR_PUSH(lowering->arena, fields, field);
    return fields->count - 1;
}

static void add_variable(Lowering *lowering, FieldList *fields, const SzlVariable *variable) {
    lowering->slots[variable->number].field =
        add_field(lowering, fields, variable->name, szl_river_type(lowering, variable->type));
    if (!variable->certain) add_field(lowering, fields, "defined", &type_bool);
}

static void add_captured(Lowering *lowering, FieldList *fields, const Procedure *procedure) {
    FOR_EACH(variable, procedure->variables)
        if ((*variable)->captured && !function_of(*variable)) add_variable(lowering, fields, *variable);
}

static void plan_frames(Lowering *lowering, FieldList *environment, const Procedure *procedure) {
    Types *types = lowering->program->types;
    Callee *callee = &lowering->callees[procedure->number];
    FieldList frame = {0};
    add_field(lowering, &frame, "link", &type_i64);
    add_captured(lowering, &frame, procedure);
    bool passes_link =
        procedure->has_children && procedure->parent && lowering->callees[procedure->parent->number].has_frames;
    callee->has_frames = frame.count > 1 || passes_link;
    if (callee->has_frames)
        callee->frames =
            add_field(lowering, environment, "frames", type_list(types, type_record(types, frame.items, frame.count)));
}

void szl_plan_storage(Lowering *lowering) {
    const Script *script = lowering->script;
    Types *types = lowering->program->types;
    FieldList fields = {0};
    lowering->slots = ARENA_ARRAY(lowering->arena, Slot, script->variable_count + 1);
    lowering->callees = ARENA_ARRAY(lowering->arena, Callee, script->procedures.count);
    FOR_EACH(variable, script->statics)
        if (szl_is_stored_static(*variable)) add_variable(lowering, &fields, *variable);
    add_captured(lowering, &fields, script->procedures.items[0]);
    for (uint32_t i = 1; i < script->procedures.count; i++) plan_frames(lowering, &fields, script->procedures.items[i]);
    FOR_EACH(channel, lowering->channels)
        if ((*channel)->boxed)
            (*channel)->box = add_field(lowering, &fields, "emitted", type_list(types, (*channel)->row));
    if (lowering->options->ignore_undefs) lowering->noted_field = add_field(lowering, &fields, "noted", &type_bool);
    lowering->environment = type_record(types, fields.items, fields.count);
}

bool szl_needs_environment(const Lowering *lowering) {
    uint32_t statics = 0;
    FOR_EACH(variable, lowering->script->statics) statics += szl_is_stored_static(*variable);
    return lowering->script->calls || lowering->environment->count > statics;
}

static const Expression *frames_of(Lowering *lowering, const Procedure *procedure) {
    return build_field(&lowering->builder, lowering->site.environment, lowering->callees[procedure->number].frames);
}

// The place in its list of the frame of the procedure in hand, or of one round it.
static const Expression *frame_number(Lowering *lowering, const Procedure *procedure) {
    const Site *site = &lowering->site;
    if (procedure == site->procedure) return site->frame;
    const Expression *number = site->link;
    for (const Procedure *between = site->procedure->parent; between != procedure; between = between->parent)
        number = CODE(lowering, "a[b].link_0", frames_of(lowering, between), number);
    return number;
}

const Expression *szl_link(Lowering *lowering, const Procedure *function) {
    bool linked = function->parent && lowering->callees[function->parent->number].has_frames;
    return linked ? frame_number(lowering, function->parent) : build_i64(&lowering->builder, 0);
}

void szl_enter_frame(Lowering *lowering) {
    Site *site = &lowering->site;
    if (!lowering->callees[site->procedure->number].has_frames) return;
    const Expression *frames = frames_of(lowering, site->procedure);
    site->frame = build_let_statement(&lowering->builder, "frame", build_length(&lowering->builder, frames));
    STEPS(lowering, "append(a, b); a[c].link_0 = d;", frames, build_zero(&lowering->builder, frames->type->element),
          site->frame, site->link);
}

Slot szl_slot(Lowering *lowering, const SzlVariable *variable) {
    Slot slot = lowering->slots[variable->number];
    if (!variable->is_static && !variable->captured) return slot;
    const Expression *record = variable->is_static ? lowering->site.statics : lowering->site.environment;
    if (!variable->is_static && variable->owner->outer)
        record = CODE(lowering, "a[b]", frames_of(lowering, variable->owner),
                      szl_pin(lowering, frame_number(lowering, variable->owner)));
    slot.value = build_field(&lowering->builder, record, slot.field);
    slot.defined = variable->certain ? NULL : build_field(&lowering->builder, record, slot.field + 1);
    return slot;
}

void szl_introduce(Lowering *lowering, const SzlVariable *variable, const Expression *value) {
    Builder *builder = &lowering->builder;
    const Expression *defined = build_bool(builder, value != NULL);
    if (variable->is_static || variable->captured) {
        Slot slot = szl_slot(lowering, variable);
        if (value) build_assign(builder, slot.value, value);
        if (slot.defined) build_assign(builder, slot.defined, defined);
        return;
    }
    Slot *slot = &lowering->slots[variable->number];
    bool can_share = value && !variable->assigned && value->kind == EXPRESSION_LOCAL && variable->initial == NULL;
    if (!value) value = build_zero(builder, szl_river_type(lowering, variable->type));
    slot->value = can_share ? value : build_let_statement(builder, variable->name ? variable->name : "element", value);
    if (!variable->certain)
        slot->defined =
            build_let_statement(builder, arena_format(lowering->arena, "%s_defined", variable->name), defined);
}

const Expression *szl_read(Lowering *lowering, const SzlVariable *variable) {
    Slot slot = szl_slot(lowering, variable);
    if (slot.defined)
        build_fail_if(&lowering->builder, build_unary(&lowering->builder, EXPRESSION_NOT, slot.defined),
                      arena_format(lowering->arena, "\"%s\" is undefined", variable->name));
    return slot.value;
}
