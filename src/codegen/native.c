#include "codegen/native.h"

#include "codegen/body.h"
#include "codegen/compiler.h"
#include "codegen/stages.h"
#include "runtime/builtins.h"
#include "runtime/direct_index.h"
#include "runtime/event_windows.h"
#include "runtime/exact_sum.h"
#include "runtime/histogram.h"
#include "runtime/number_text.h"
#include "runtime/scalars.h"
#include "runtime/statistics.h"
#include "runtime/tree.h"

#include <math.h>
#include <string.h>

// Changes whenever the table of exports or the meaning of a turn does.
enum { MODULE_VERSION = 2 };

extern const char embedded_module_header[], embedded_wide_header[];

static const char *const export_names[] = {
#define EXPORT(name) #name,
#include "codegen/exports.def"
};

static const Code exports[] = {
#define EXPORT(name) (Code)(name),
#include "codegen/exports.def"
};

// Takes the exports, and returns the module's kernels, then NULL, then the code of its closures; or NULL if it was made
// for another version.
typedef const Kernel *(*ModuleEntry)(uint32_t version, const Code *table);

struct Native {
    Library *library;
    Pipeline pipeline;
    Text source;
};

static Pipeline generate(const Optimised *optimised, Buffer *out) {
    Module module;
    module_start(&module, optimised);
    Pipeline pipeline = stages_lay_out(&module);
    print_functions(&module);
    pipeline.types = module.type_table.items;
    pipeline.type_count = module.type_table.count;
    pipeline.sites = module.sites.items;
    pipeline.site_count = module.sites.count;
    pipeline.closures = module.closures;
    pipeline.unsavable = module.unsavable;
    if (module.uses_vectors) buffer_append(out, text_of(embedded_wide_header));
    buffer_format(out, "%s\n%s%s", buffer_string(&module.declarations.text), buffer_string(&module.functions_text.text),
                  buffer_string(&module.kernels_text.text));
    buffer_format(out, "static const Kernel kernels[] = {");
    for (uint32_t i = 0; i < module.kernels.count; i++) buffer_format(out, "kernel%u, ", i);
    buffer_format(out, "NULL");
    FOR_EACH(entry, module.closure_entries) buffer_format(out, ", (Kernel)(Code)%s", *entry);
    buffer_format(out, "};\n");
    module_free(&module);
    return pipeline;
}

void native_print(const Optimised *optimised, Buffer *out) { generate(optimised, out); }

// Each export's prototype in the header turns into the definition of a pointer to it, so the header serves the
// runtime and the module alike, and the module links against nothing of ours.
static void print_prologue(Buffer *out) {
    for (size_t i = 0; i < COUNT_OF(export_names); i++)
        buffer_format(out, "#define %s (*imported_%s)\n", export_names[i], export_names[i]);
    buffer_format(out, "%s\ndouble fmod(double, double);\n\n", embedded_module_header);
}

// Several runs may load one module at once, so only the first fills in the pointers, and the others wait for it.
// Optimising that long list of stores would take a quarter of a small program's compile.
static void print_epilogue(Buffer *out) {
    buffer_format(out,
                  "\n__attribute__((visibility(\"default\"), optimize(\"O0\")))\n"
                  "const Kernel *hirundo_module(uint32_t version, const Code *table) {\n"
                  "    static bool claimed, ready;\n"
                  "    if (version != %d) return NULL;\n"
                  "    if (__atomic_exchange_n(&claimed, true, __ATOMIC_ACQ_REL)) {\n"
                  "        while (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) {}\n"
                  "        return kernels;\n"
                  "    }\n",
                  MODULE_VERSION);
    for (size_t i = 0; i < COUNT_OF(export_names); i++)
        buffer_format(out, "    imported_%s = (__typeof__(imported_%s))table[%zu];\n", export_names[i], export_names[i],
                      i);
    buffer_format(out, "    __atomic_store_n(&ready, true, __ATOMIC_RELEASE);\n    return kernels;\n}\n");
}

static const Kernel *link_module(Library *library) {
    void *symbol = library_symbol(library, "hirundo_module");
    ModuleEntry entry = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    return entry ? entry(MODULE_VERSION, exports) : NULL;
}

static void find_closures(const Kernel *kernels, ClosureKinds closures) {
    while (*kernels) kernels++;
    FOR_EACH(closure, closures) closure->code = (Code) * ++kernels;
}

bool native_link(Library *library, Pipeline *pipeline, Error *error) {
    pipeline->kernels = link_module(library);
    if (!pipeline->kernels)
        return FAIL(error, "the compile cache holds code for another version of Hirundo; delete the cache");
    find_closures(pipeline->kernels, pipeline->closures);
    FOR_EACH(stage, pipeline->stages) stage->kernel = stage->code == NO_INDEX ? NULL : pipeline->kernels[stage->code];
    return true;
}

Native *native_generate(const Optimised *optimised, Error *error) {
    Arena *arena = optimised->program->arena;
    Native *native = ARENA_NEW(arena, Native);
    Buffer source = {0};
    print_prologue(&source);
    native->pipeline = generate(optimised, &source);
    print_epilogue(&source);
    native->source = arena_text(arena, buffer_text(&source));
    buffer_free(&source);
    if (!source_is_too_long(native->source)) return native;
    error_format(error, "one piece of the program is too long to compile in good time");
    return NULL;
}

bool native_load(Native *native, Text binary, Error *error) {
    native->library = binary.length ? library_from_binary(binary, error) : library_from_source(native->source, error);
    return native->library && native_link(native->library, &native->pipeline, error);
}

const Pipeline *native_pipeline(const Native *native) { return &native->pipeline; }

Text native_source(const Native *native) { return native->source; }

bool native_run(const Native *native, const Surroundings *surroundings, Foreign *const *foreigns, Tally *tally,
                Error *error) {
    return pipeline_run(&native->pipeline, surroundings, foreigns, tally, error);
}

const char *native_unsavable(const Native *native) { return native->pipeline.unsavable; }

void native_free(Native *native) {
    if (native) library_close(native->library);
}
