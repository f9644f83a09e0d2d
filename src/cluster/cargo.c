// Each function takes a structure that is in the image already, and follows its pointers.
#include "cluster/cargo.h"

static void pack_type(Image *image, const Type **slot) {
    if (!image_share(image, slot, sizeof(Type))) return;
    Type *type = (Type *)*slot;
    IMAGE_ARRAY(image, type->fields, type->count);
    for (uint32_t i = 0; type->fields && i < type->count; i++) {
        Field *field = (Field *)&type->fields[i];
        image_copy_string(image, &field->name);
        pack_type(image, &field->type);
    }
    pack_type(image, &type->key);
    pack_type(image, &type->element);
    pack_type(image, &type->entry);
    image_copy_string(image, &type->name);
}

static void pack_types(Image *image, const Type *const **slot, uint32_t count) {
    IMAGE_ARRAY(image, *slot, count);
    for (uint32_t i = 0; *slot && i < count; i++) pack_type(image, (const Type **)&(*slot)[i]);
}

static void pack_pieces(Image *image, PieceList *pieces) {
    IMAGE_VECTOR(image, *pieces);
    FOR_EACH(piece, *pieces) {
        image_copy_string(image, &piece->name);
        pack_type(image, &piece->type);
    }
}

static void pack_filter(Image *image, Filter *filter) {
    IMAGE_VECTOR(image, filter->inputs);
    IMAGE_VECTOR(image, filter->outputs);
    IMAGE_VECTOR(image, filter->variables);
    IMAGE_VECTOR(image, filter->moves);
    pack_pieces(image, &filter->pieces);
}

static void pack_circuit(Image *image, const Circuit **slot) {
    if (!image_share(image, slot, sizeof(Circuit))) return;
    Circuit *circuit = (Circuit *)*slot;
    image_share(image, &circuit->filters.items, circuit->filters.count * sizeof(Filter));
    FOR_EACH(filter, circuit->filters) pack_filter(image, filter);
    IMAGE_VECTOR(image, circuit->channels);
    FOR_EACH(channel, circuit->channels) {
        IMAGE_VECTOR(image, channel->queues);
        IMAGE_VECTOR(image, channel->readers);
    }
    IMAGE_VECTOR(image, circuit->slots);
    FOR_EACH(variable, circuit->slots) image_copy(image, &variable->image, variable->size);
    IMAGE_VECTOR(image, circuit->entries);
    IMAGE_VECTOR(image, circuit->exits);
}

static void pack_section(Image *image, const Section **slot) {
    if (!image_share(image, slot, sizeof(Section))) return;
    Section *section = (Section *)*slot;
    IMAGE_VECTOR(image, section->steps);
    FOR_EACH(step, section->steps)
        if (image_share(image, step, sizeof(Filter))) pack_filter(image, (Filter *)*step);
    IMAGE_VECTOR(image, section->wires);
    FOR_EACH(wire, section->wires) {
        IMAGE_VECTOR(image, wire->readers);
        IMAGE_VECTOR(image, wire->pops);
    }
    pack_section(image, &section->collapsed);
}

static void pack_stage(Image *image, Stage *stage) {
    IMAGE_VECTOR(image, stage->inlets);
    IMAGE_VECTOR(image, stage->outlets);
    FOR_EACH(outlet, stage->outlets) IMAGE_VECTOR(image, *outlet);
    stage->kernel = NULL;
    pack_type(image, &stage->state_type);
    pack_pieces(image, &stage->pieces);
    IMAGE_VECTOR(image, stage->members);
    FOR_EACH(member, stage->members) image_copy_string(image, &member->name);
    pack_circuit(image, &stage->circuit);
    pack_section(image, &stage->section);
}

static void pack_pipeline(Image *image, Pipeline *pipeline) {
    IMAGE_VECTOR(image, pipeline->stages);
    FOR_EACH(stage, pipeline->stages) pack_stage(image, stage);
    IMAGE_ARRAY(image, pipeline->batch_of, pipeline->queue_count);
    IMAGE_ARRAY(image, pipeline->batch_forms, pipeline->batch_count);
    for (uint32_t i = 0; i < pipeline->batch_count; i++) pack_type(image, &pipeline->batch_forms[i].type);
    pack_types(image, &pipeline->types, pipeline->type_count);
    IMAGE_ARRAY(image, pipeline->sites, pipeline->site_count);
    for (uint32_t i = 0; i < pipeline->site_count; i++) ((Span *)pipeline->sites)[i] = (Span){.offset = i};
    IMAGE_VECTOR(image, pipeline->closures);
    FOR_EACH(closure, pipeline->closures) {
        image_copy_string(image, &closure->name);
        pack_type(image, &closure->type);
        pack_type(image, &closure->environment);
        closure->code = NULL;
    }
    pipeline->kernels = NULL;
    pipeline->unsavable = NULL;
    pipeline->placement = NULL;
}

static void pack_settings(Image *image, EndpointSettings *settings) {
    uint32_t count = settings->row->count;
    image_copy_string(image, &settings->name);
    pack_type(image, &settings->row);
    image_copy_string(image, &settings->timezone);
    image_copy_string(image, &settings->time_format);
    image_copy_string(image, &settings->file.encoding);
    image_copy_string(image, &settings->file.null_text);
    IMAGE_ARRAY(image, settings->columns, count);
    IMAGE_ARRAY(image, settings->dates, count);
    IMAGE_ARRAY(image, settings->used, count);
    settings->path = NULL;
    settings->client = (SettingList){0};
    settings->attendant = NULL;
    settings->hatch = NULL;
    settings->later_paths = (StringList){0};
}

static void pack_foreign(Image *image, CargoForeign *foreign) {
    ForeignSpecification *specification = &foreign->specification;
    image_copy_string(image, &specification->name);
    pack_types(image, &specification->inputs, specification->input_count);
    pack_types(image, &specification->outputs, specification->output_count);
    IMAGE_ARRAY(image, specification->settings, specification->setting_count);
    for (uint32_t i = 0; i < specification->setting_count; i++) {
        ForeignSetting *setting = (ForeignSetting *)&specification->settings[i];
        image_copy_string(image, &setting->name);
        image_copy_string(image, &setting->value);
    }
    specification->definition = foreign->file = NULL;
}

void cargo_put(const Cargo *cargo, Buffer *out) {
    Cargo *copy = (Cargo *)cargo;
    Image *image = image_start(&copy, sizeof *cargo);
    pack_pipeline(image, &copy->pipeline);
    IMAGE_ARRAY(image, copy->homes, copy->pipeline.group_count);
    IMAGE_VECTOR(image, copy->inputs);
    FOR_EACH(input, copy->inputs) pack_settings(image, &input->settings);
    IMAGE_VECTOR(image, copy->outputs);
    FOR_EACH(output, copy->outputs) pack_settings(image, output);
    IMAGE_VECTOR(image, copy->foreigns);
    FOR_EACH(foreign, copy->foreigns) pack_foreign(image, foreign);
    image_finish(image, out);
}
