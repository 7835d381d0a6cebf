#include "services/cli/cli.h"

#include "lib/base/clock.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"

static const struct {
    const char *name, *variable;
    const ProtobufCServiceDescriptor *service;
} peers[PEER_COUNT] = {
    [PEER_ORDER] = {"order", "LOCKSTOCK_ORDER_URL", &ls__order_service__descriptor},
    [PEER_STOCK] = {"stock", "LOCKSTOCK_STOCK_URL", &ls__stock_service__descriptor},
};

const char *peer_name(enum peer peer)
{
    return peers[peer].name;
}

const char *cli_url(const struct cli *cli, enum peer peer)
{
    return peer == PEER_ORDER ? cli->options.order_url : cli->options.stock_url;
}

rpc_client *cli_client(struct cli *cli, enum peer peer)
{
    if (cli->clients[peer])
        return cli->clients[peer];
    const char *urls = cli_url(cli, peer);
    if (!*urls) {
        status_invalid(&cli->status,
                       "the %s service has no address: set %s or --%s-url to tcp://host:port, or "
                       "source the env file of a private stack",
                       peers[peer].name, peers[peer].variable, peers[peer].name);
        return NULL;
    }
    const char *tokens = *cli->options.token ? cli->options.token : cli->options.shop_token;
    cli->clients[peer] = rpc_client_open(
        &(struct rpc_client_config){peers[peer].service, urls, tokens, .tls = cli->options.tls},
        &cli->status);
    return cli->clients[peer];
}

int64_t cli_deadline_ms(const struct cli *cli)
{
    return clock_now_ms() + cli->options.timeout_ms;
}

const char *cli_optional_operand(const struct cli *cli, size_t index)
{
    return index < cli->operand_count ? cli->operands[index] : "";
}

void cli_close(struct cli *cli)
{
    for (enum peer peer = 0; peer < PEER_COUNT; peer++)
        rpc_client_free(cli->clients[peer]);
    arena_clear(&cli->arena);
}
