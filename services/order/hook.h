#pragma once

/* The shop's hook, as a HookService whether it is reached by RPC or by HTTP. */

#include "lib/base/tls.h"
#include "lib/runtime/settings.h"

#include <protobuf-c/protobuf-c.h>

typedef struct hook hook;

struct hook_config {
    const char *url, *token, *secrets;
};

struct setting setting_hook_url(const char **target);

hook *hook_open(const struct hook_config *config, const struct tls_files *tls,
                struct status *status);
/* Call it as lib/rpc/client.h says, and always with a closure. */
ProtobufCService *hook_stub(hook *hook);
/* Fails every call, now and from now on, and waits for their closures. Accepts NULL. */
void hook_stop(hook *hook);
/* Stops and frees. Accepts NULL. */
void hook_free(hook *hook);
