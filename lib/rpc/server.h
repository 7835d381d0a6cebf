#pragma once

/* Serves one generated service, with health and reflection beside it.
 *
 * A handler runs on an NNG thread and must not block. It gets a `struct rpc_call` as its
 * `closure_data`, and answers now or later, from any thread: through its closure, or with the
 * functions of call.h. */

#include "lib/base/tls.h"
#include "lib/rpc/call.h"

typedef struct rpc_server rpc_server;

struct rpc_server_config {
    const char *url;
    ProtobufCService *service;
    /* These may call every method. If there is none, so may anyone, and only on loopback. */
    const char *tokens;
    /* Optional, in place of `tokens`: says who has a token, or refuses it this method. It is given
     * `gate`, and must not block. */
    bool (*admit)(void *gate, const ProtobufCServiceDescriptor *service, const char *method,
                  struct bytes token, struct rpc_caller *caller, struct status *status);
    void *gate;
    /* For each method. */
    size_t max_in_flight;
    /* Optional: a method whose calls mostly wait, and so take no room from the others. */
    const char *waiting_method;
    /* Optional, for the health service: why the server cannot do its work, or NULL. It must not
     * block. */
    const char *(*find_fault)(void);
    /* For a tls+tcp:// URL. */
    struct tls_files tls;
};

/* Starting does this too. It is for a program that would change things before that. */
bool rpc_server_validate(const struct rpc_server_config *config, struct status *status);
/* Copies `config`, and borrows what that points to. INVALID_ARGUMENT means a bad configuration. */
rpc_server *rpc_server_start(const struct rpc_server_config *config, struct status *status);
/* Refuses new calls as retryable, and waits a while for the others to finish. Accepts NULL. */
void rpc_server_drain(rpc_server *server);
/* Every call must have finished. Accepts NULL. */
void rpc_server_free(rpc_server *server);
