#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/topology.h"
#include "services/release-worker/worker.h"

struct config {
    const char *order_url, *stock_url, *amqp_url, *token;
    struct tls_files tls;
};

static bool open_peers(struct peers *peers, const struct config *config, struct status *status)
{
    peers->order = rpc_client_open(&(struct rpc_client_config){&ls__order_service__descriptor,
                                                               config->order_url, config->token,
                                                               .tls = config->tls},
                                   status);
    peers->stock = rpc_client_open(&(struct rpc_client_config){&ls__stock_service__descriptor,
                                                               config->stock_url, config->token,
                                                               .tls = config->tls},
                                   status);
    return peers->order && peers->stock;
}

static bool run(void *context, struct status *status)
{
    const struct config *config = context;
    struct arena arena = {0};
    struct mq_source broker = {mq_parse_urls(&arena, config->amqp_url, status), &topology,
                               config->tls};
    struct peers peers = {0};
    bool can_start = broker.nodes && open_peers(&peers, config, status);
    if (can_start) {
        worker *worker = worker_start(&broker, &peers);
        process_wait("");
        worker_free(worker);
    }
    rpc_client_free(peers.order);
    rpc_client_free(peers.stock);
    arena_clear(&arena);
    return can_start;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct config config = {0};
    const struct setting settings[] = {
        setting_peer("order-url", "the order service, as tcp://host:port", &config.order_url),
        setting_peer("stock-url", "the stock service, as tcp://host:port", &config.stock_url),
        setting_amqp_url(&config.amqp_url),
        setting_token(&config.token),
        {0},
    };
    const struct program program = {
        "lockstock-release-worker",
        "Checks each lock against its order: keeps it, gives the stock back, or deducts it.",
        settings,
        run,
        &config,
        &config.tls};
    return process_main(&program, argv);
}
