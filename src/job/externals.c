// Finds the user's C code for each external input and operator.
#include "job/job.h"

static const void *find_definition(Job *job, const External *external) {
    Error error;
    Text packed = pack_find_library(job->pack, text_of(external->name));
    Library *library = packed.length ? library_from_binary(packed, &error) : library_from_file(external->file, &error);
    if (!library) {
        diagnose_error(&job->diagnostics, external->span, "%s", error.message);
        return NULL;
    }
    VECTOR_PUSH(&job->arena, &job->libraries, library);
    const char *symbol = arena_format(&job->arena, FOREIGN_SYMBOL, external->name);
    const void *definition = library_symbol(library, symbol);
    if (!definition) diagnose_error(&job->diagnostics, external->span, "%s does not define %s", external->file, symbol);
    return definition;
}

static ForeignSpecification *specify(Job *job, const External *external) {
    ForeignSpecification *specification = ARENA_NEW(&job->arena, ForeignSpecification);
    specification->name = external->name;
    specification->definition = find_definition(job, external);
    specification->settings = external->settings.items;
    specification->setting_count = external->settings.count;
    return specification;
}

static const Type *const *queue_types(Job *job, IndexList queues) {
    const Type **types = ARENA_ARRAY(&job->arena, const Type *, queues.count);
    for (uint32_t i = 0; i < queues.count; i++) types[i] = job->program->queues.items[queues.items[i]].type;
    return types;
}

static const ForeignSpecification *specify_input(Job *job, const Endpoint *input) {
    if (!input->external) return NULL;
    ForeignSpecification *specification = specify(job, input->external);
    specification->outputs = &input->settings.row;
    specification->output_count = 1;
    return specification;
}

static const ForeignSpecification *specify_operator(Job *job, const Operator *node) {
    if (node->kind != OPERATOR_EXTERNAL) return NULL;
    ForeignSpecification *specification = specify(job, node->external);
    specification->inputs = queue_types(job, node->inputs);
    specification->input_count = node->inputs.count;
    specification->outputs = queue_types(job, node->outputs);
    specification->output_count = node->outputs.count;
    return specification;
}

bool job_load_externals(Job *job) {
    const Program *program = job->program;
    job->input_code = ARENA_ARRAY(&job->arena, const ForeignSpecification *, program->inputs.count);
    job->operator_code = ARENA_ARRAY(&job->arena, const ForeignSpecification *, program->operators.count);
    for (uint32_t i = 0; i < program->inputs.count; i++)
        job->input_code[i] = specify_input(job, &program->inputs.items[i]);
    for (uint32_t i = 0; i < program->operators.count; i++)
        job->operator_code[i] = specify_operator(job, &program->operators.items[i]);
    return job->diagnostics.error_count == 0;
}
