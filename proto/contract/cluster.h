#pragma once

#include "lib/base/arena.h"
#include "lockstock/v1/common.pb-c.h"

/* For a reply to Stats. A single server has neither nodes nor a fault. */
static inline Ls__ClusterStats *cluster_stats(struct arena *arena, int64_t nodes,
                                              int64_t spare_nodes, const char *fault)
{
    Ls__ClusterStats stats = LS__CLUSTER_STATS__INIT;
    stats.nodes = nodes;
    stats.spare_nodes = spare_nodes;
    stats.fault = arena_text(arena, fault);
    return arena_copy(arena, &stats, sizeof stats);
}
