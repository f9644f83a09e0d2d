// A recipe is all that it takes to make a program: its source, its parameters and where its data has been moved to.
// Planning and compiling add to a program, so each use, and each thread, makes its own from the recipe.
#ifndef JOB_RECIPE_H
#define JOB_RECIPE_H

#include "frontend/sawzall/sawzall.h"
#include "il/program.h"
#include "io/inference.h"
#include "job/pack.h"

typedef struct Binding {
    uint32_t endpoint;
    const char *path;
    const Hatch *hatch; // Or NULL.
} Binding;

typedef VECTOR(Binding) BindingList;

typedef struct Recipe {
    SourceFile file;
    const char *extension; // Names the language; NULL for that of the file's path.
    SourceFileList further_sources;
    StringList parameters;
    uint64_t iterations;  // Zero for no limit.
    const char *lateness; // For SQL's inferred inputs, or NULL.
    double shed_after;    // As in EndpointSettings.
    SawzallOptions sawzall;
    StringList later_files;      // Those of the only input, after the first.
    FileOptions file_options;    // For every input and output that they suit.
    Survey *survey;              // Infers columns, and holds what it has read of live inputs.
    const Attendant *attendant;  // For every input and output; or NULL.
    const Pack *pack;            // Or NULL.
    BindingList inputs, outputs; // The later of two for one endpoint wins.
} Recipe;

// Whether the extension names a language that can be compiled.
bool language_is_known(const char *path, Error *error);

// Whether the extension names a language whose programs may be several files.
bool language_has_further_sources(const char *path);

// Lowers, verifies and binds a program in a known language. NULL if it has faults. The recipe outlives it.
Program *recipe_make(Arena *arena, const Recipe *recipe, Diagnostics *diagnostics);

// Appends the program as River, with this plan in it.
void print_river_with_plan(Program *program, const char *plan, Buffer *out);
// Appends a faultless recipe's program, with its own paths, as source that has this plan in it. Returns the extension
// that the source needs.
const char *recipe_print_with_plan(const Recipe *recipe, const char *plan, Buffer *out);

#endif
