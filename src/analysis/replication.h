// Whether an operator can be replicated without changing the output, and how.
#ifndef ANALYSIS_REPLICATION_H
#define ANALYSIS_REPLICATION_H

#include "analysis/flow.h"

typedef enum ReplicationKind {
    REPLICATION_NONE,
    REPLICATION_STATELESS, // Any replica can take any block.
    REPLICATION_KEYED,     // A row touches only the state of its key.
    REPLICATION_PARTIAL,   // Replicas summarise their blocks, and one aggregate merges the summaries in order.
} ReplicationKind;

typedef struct Replication {
    ReplicationKind kind;
    const char *obstacle; // With REPLICATION_NONE.
    const Router *router; // With REPLICATION_KEYED.
    bool fixed_shares;    // Likewise: its state does not show whose keys are whose, so it cannot be shared out afresh.
} Replication;

Replication replication_of(const Graph *graph, const Lane *lanes, uint32_t index);

// Whether an aggregate's partials must be told where its windows end, by a marker that sees every row in order.
bool partials_need_marker(const Aggregate *aggregate);

// Whether the operator carries anything from one block to the next, and so must see them all, in order.
bool operator_has_state(const Operator *node);

#endif
