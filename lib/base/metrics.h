#pragma once

/* This process's counters, gauges and histograms, for Prometheus. A metric is a constant, and each
 * of its series exists from its first use. Any thread may call these. */

#include "lib/base/arena.h"

#include <stdint.h>

enum metric_kind { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM };

enum { METRIC_MAX_LABELS = 2 };

struct metric {
    const char *name;
    enum metric_kind kind;
    const char *help;
    const char *labels[METRIC_MAX_LABELS];
    /* A histogram's upper bounds, rising, and ending with 0. */
    const double *bounds;
};

/* Our own words, never a caller's: each new value stays for ever, and none is escaped. */
struct labels {
    const char *values[METRIC_MAX_LABELS];
};
#define LABELS(...) ((struct labels){{__VA_ARGS__}})
#define NO_LABELS LABELS(NULL)

extern const double metric_seconds_bounds[];

/* Adding 0 makes a series exist, so that Prometheus sees its first rise. */
void metric_add(const struct metric *metric, struct labels labels, double amount);
void metric_set(const struct metric *metric, struct labels labels, double value);
void metric_observe(const struct metric *metric, struct labels labels, double value);

/* All of them, in Prometheus's text format. */
struct bytes metrics_text(struct arena *arena);
