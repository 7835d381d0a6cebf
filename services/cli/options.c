#include "services/cli/options.h"

#include "lib/rpc/envelope.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/tls_settings.h"

const struct setting *options_settings(struct arena *arena, struct options *options)
{
    /* Checked at its use, so that a broker's bad URL stops only the commands that need one. */
    struct setting amqp_url = setting_optional(setting_amqp_url(&options->amqp_url));
    amqp_url.check = NULL;
    const struct setting settings[] = {
        {"json", SETTING_SWITCH, &options->is_json, NULL,
         "print the reply, or the error, as one line of JSON"},
        {"timeout", SETTING_DURATION, &options->timeout_ms, "TIME",
         "how long to wait for each call to a service", .fallback = "5s", .least = 1,
         .most = ENVELOPE_MAX_TIMEOUT_MS},
        setting_optional(setting_peer("order-url", "the order service, as tcp://host:port",
                                      &options->order_url)),
        setting_optional(setting_peer("stock-url", "the stock service, as tcp://host:port",
                                      &options->stock_url)),
        amqp_url,
        setting_token(&options->token),
        setting_shop_token(&options->shop_token),
        setting_tls_ca(&options->tls),
        setting_tls_cert(&options->tls),
        setting_tls_key(&options->tls),
        {0},
    };
    return arena_copy(arena, settings, sizeof settings);
}
