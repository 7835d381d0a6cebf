#pragma once

/* The settings that every command takes. */

#include "lib/base/tls.h"
#include "lib/runtime/settings.h"

struct options {
    bool is_json;
    int64_t timeout_ms;
    const char *order_url, *stock_url, *amqp_url;
    const char *token, *shop_token;
    struct tls_files tls;
};

/* A table in `arena` whose targets are in `options`. */
const struct setting *options_settings(struct arena *arena, struct options *options);
