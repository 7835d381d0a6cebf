#pragma once

/* Who has which token, and whether they may call a method. The services and the gateway share it.
 */

#include "lib/runtime/token_lines.h"

typedef struct keyring keyring;

struct keyring_config {
    /* The settings TOKEN, SHOP_TOKEN, TOKENS and TOKENS_FILE. Each may be empty. */
    const char *tokens, *shop_tokens, *lines, *path;
    bool (*allows)(const char *role, const ProtobufCServiceDescriptor *service, const char *method);
};

/* Without any, a program lets everyone in. */
static inline bool keyring_is_wanted(const struct keyring_config *config)
{
    return *config->tokens || *config->shop_tokens || *config->lines || *config->path;
}

/* It ends with `arena`, and until then follows its file. After NULL, `status` blames a setting. */
keyring *keyring_open(struct arena *arena, const struct keyring_config *config,
                      struct status *status);
/* Fits `rpc_server_config.admit`. Any thread may call it. */
bool keyring_admit(void *keyring, const ProtobufCServiceDescriptor *service, const char *method,
                   struct bytes token, struct rpc_caller *caller, struct status *status);
