// The annotations that Hirundo knows. Each is one entry of the table in annotations.c; all others are only kept.
#ifndef ANALYSIS_ANNOTATIONS_H
#define ANALYSIS_ANNOTATIONS_H

#include "analysis/flow.h"

// Reports those that are misplaced or have the wrong arguments.
bool check_annotation_forms(const Program *program, Diagnostics *diagnostics);
// Of a program that has passed that and the verifier. Reports those that analysis can refute.
bool check_annotation_claims(const Program *program, Diagnostics *diagnostics);

// The replicas that @Parallel or @Fuse asks for when the plan leaves that open; zero if neither does.
uint32_t annotated_width(const Graph *graph, const Lane *lanes, uint32_t index, uint32_t threads);

// Why the operator cannot be called by the one that feeds it without changing the output, or NULL.
const char *call_obstacle(const Graph *graph, uint32_t index);

#endif
