#pragma once

/* The HTTP port for probes and Prometheus: /healthz, /readyz and /metrics. It answers from memory,
 * on a thread of its own, so no other server and no load can hold it up. */

#include "lib/base/status.h"

typedef struct MHD_Daemon metrics_port;

metrics_port *metrics_port_open(const char *program, const char *url, struct status *status);
/* Accepts NULL. */
void metrics_port_close(metrics_port *port);
