#include "services/cli/cli.h"

#include "lib/base/clock.h"
#include "lib/rpc/envelope.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/tls_settings.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"

const char *const peer_names[] = {"order", "stock"};

void cli_open(struct cli *cli, char *const *arguments)
{
    *cli = (struct cli){.arguments = arguments};
    struct options *options = &cli->options;
    /* Validated at its use, so that a broker's bad URL stops only the commands that need one. */
    struct setting amqp_url = setting_optional(setting_amqp_url(&options->amqp_url));
    amqp_url.validate = NULL;
    const struct setting settings[] = {
        {"json", SETTING_SWITCH, &options->is_json, NULL,
         "print the reply, or the error, as one line of JSON"},
        {"timeout", SETTING_DURATION, &options->timeout_ms, "TIME",
         "how long to wait for each call to a service", .fallback = "5s", .least = 1,
         .most = ENVELOPE_MAX_TIMEOUT_MS},
        setting_optional(setting_peer("order-url", "the order service, as tcp://host:port",
                                      &options->urls[PEER_ORDER])),
        setting_optional(setting_peer("stock-url", "the stock service, as tcp://host:port",
                                      &options->urls[PEER_STOCK])),
        amqp_url,
        setting_token(&options->token),
        setting_shop_token(&options->shop_token),
        setting_tls_ca(&options->tls),
        setting_tls_cert(&options->tls),
        setting_tls_key(&options->tls),
        {0},
    };
    cli->shared_flags = arena_copy(&cli->arena, settings, sizeof settings);
}

rpc_client *cli_dial(struct cli *cli, enum peer peer, const char *urls)
{
    const struct options *options = &cli->options;
    if (!*urls) {
        status_invalid(&cli->status,
                       "the %s service has no address: set LOCKSTOCK_%s_URL or --%s-url to "
                       "tcp://host:port, or source the env file of a private stack",
                       peer_names[peer], peer == PEER_ORDER ? "ORDER" : "STOCK", peer_names[peer]);
        return NULL;
    }
    struct rpc_client_config config = {
        peer == PEER_ORDER ? &ls__order_service__descriptor : &ls__stock_service__descriptor, urls,
        *options->token ? options->token : options->shop_token, .tls = options->tls};
    return arena_adopt(&cli->arena, rpc_client_open(&config, &cli->status),
                       (GDestroyNotify)rpc_client_free);
}

rpc_client *cli_client(struct cli *cli, enum peer peer)
{
    if (!cli->clients[peer])
        cli->clients[peer] = cli_dial(cli, peer, cli->options.urls[peer]);
    return cli->clients[peer];
}

bool cli_choose_peer(struct cli *cli, enum peer *peer)
{
    const char *service = member_text(cli->given, "service");
    if (!*service)
        return true;
    *peer = text_equal(service, peer_names[PEER_STOCK]) ? PEER_STOCK : PEER_ORDER;
    return text_equal(service, peer_names[*peer]) ||
           status_invalid(&cli->status, "--service must be order or stock");
}

int64_t cli_deadline_ms(const struct cli *cli)
{
    return clock_now_ms() + cli->options.timeout_ms;
}
