#include "services/cli/parked/broker.h"

#include "proto/contract/topology.h"
#include "services/cli/failure.h"

mq *broker_open(struct cli *cli)
{
    if (!*cli->options.amqp_url) {
        status_invalid(&cli->status, "the broker has no address: set LOCKSTOCK_AMQP_URL or "
                                     "--amqp-url to amqp://user:password@host:port/vhost");
        return NULL;
    }
    struct mq_source *source = ARENA_NEW(&cli->arena, struct mq_source);
    source->topology = &topology;
    source->tls = cli->options.tls;
    if (mq_parse_url(&cli->arena, cli->options.amqp_url, &source->url, &cli->status))
        return mq_open(source, &cli->status);
    status_prefix(&cli->status, "LOCKSTOCK_AMQP_URL (--amqp-url) ");
    return NULL;
}

enum exit_status broker_report_failure(struct cli *cli)
{
    cli->retry_advice = "No message is lost. It is safe to run the same command again.";
    if (cli->status.code != CODE_INVALID_ARGUMENT)
        cli->advice = "Check that the broker is up, and that LOCKSTOCK_AMQP_URL is right.";
    return failure_report(cli);
}
