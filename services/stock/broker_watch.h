#pragma once

/* Keeps asking whether a cluster of brokers can lose a node, for a gauge and for Stats. */

#include "lib/runtime/storage.h"
#include "lockstock/v1/common.pb-c.h"

/* Does nothing for a single broker: one node, and no management URL. */
void broker_watch_start(struct storage *storage, const char *management_urls);
/* The latest answer, all zero for a single broker. Any thread may ask. */
Ls__ClusterStats *broker_watch_stats(struct arena *arena);
