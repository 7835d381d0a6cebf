#include "lib/base/clock.h"
#include "lib/base/random.h"
#include "lib/mq/connection.h"

enum { MAX_ARGUMENTS = 6 };

static bool declare_queue(mq *mq, const struct mq_queue *queue, struct status *status)
{
    amqp_table_entry_t entries[MAX_ARGUMENTS] = {mq_text_entry("x-queue-type", "quorum")};
    int count = 1;
    if (queue->dead_letter_exchange) {
        entries[count++] = mq_text_entry("x-dead-letter-exchange", queue->dead_letter_exchange);
        entries[count++] = mq_text_entry("x-dead-letter-routing-key", queue->dead_letter_key);
        /* By default a crash loses dead letters. This cure silently needs the overflow rule too. */
        entries[count++] = mq_text_entry("x-dead-letter-strategy", "at-least-once");
        entries[count++] = mq_text_entry("x-overflow", "reject-publish");
    }
    /* With no limit RabbitMQ 4 drops a message after 20 requeues; with -1, 3.10 drops it at one. */
    if (queue->is_retried_for_ever)
        entries[count++] =
            (amqp_table_entry_t){amqp_cstring_bytes("x-delivery-limit"),
                                 {.kind = AMQP_FIELD_KIND_I32, .value.i32 = INT32_MAX}};

    amqp_bytes_t name = amqp_cstring_bytes(queue->name);
    amqp_queue_declare(mq->connection, MQ_CHANNEL, name, false, true, false, false,
                       (amqp_table_t){count, entries});
    if (!mq_require_call(mq, "declaring a queue", status))
        return false;
    if (!queue->exchange)
        return true;
    amqp_queue_bind(mq->connection, MQ_CHANNEL, name, amqp_cstring_bytes(queue->exchange),
                    amqp_cstring_bytes(queue->pattern), amqp_empty_table);
    return mq_require_call(mq, "binding a queue", status);
}

static bool declare(mq *mq, const struct mq_topology *topology, struct status *status)
{
    for (const char *const *name = topology->exchanges; *name; name++) {
        amqp_exchange_declare(mq->connection, MQ_CHANNEL, amqp_cstring_bytes(*name),
                              amqp_cstring_bytes("topic"), false, true, false, false,
                              amqp_empty_table);
        if (!mq_require_call(mq, "declaring an exchange", status))
            return false;
    }
    for (const struct mq_queue *queue = topology->queues; queue->name; queue++)
        if (!declare_queue(mq, queue, status))
            return false;
    return true;
}

static void add_cause(GString *causes, const struct status *status)
{
    if (!strstr(causes->str, status->message))
        g_string_append_printf(causes, "%s%s", causes->len > 0 ? "; " : "", status->message);
}

/* Each failure is added to `causes`, or one node's being down could hide a wrong password. */
static mq *open_at(const struct mq_source *source, const struct url *url, GString *causes)
{
    struct status status;
    mq *mq = mq_connect(url, &source->tls, &status);
    if (mq && declare(mq, source->topology, &status))
        return mq;
    mq_close(mq);
    add_cause(causes, &status);
    return NULL;
}

/* rabbitmq-c gives up at a name's first silent address. With TLS it must be given the name, which
 * it checks the certificate against. */
static mq *open_node(const struct mq_source *source, struct url url, GString *causes)
{
    if (url.is_secure)
        return open_at(source, &url, causes);
    struct status status;
    g_auto(GStrv) ips = url_look_up(&url, &status);
    if (!ips)
        add_cause(causes, &status);
    mq *mq = NULL;
    for (char **ip = ips; !mq && ip && *ip; ip++) {
        url.host = *ip;
        mq = open_at(source, &url, causes);
    }
    return mq;
}

/* At random, so that a node which lets us in and then fails cannot keep us from the others. */
mq *mq_open(const struct mq_source *source, struct status *status)
{
    unsigned count = source->nodes->len;
    unsigned first = random_below(count);
    g_autoptr(GString) causes = g_string_new("");
    mq *mq = NULL;
    for (unsigned i = 0; !mq && i < count; i++)
        mq = open_node(source, *(struct url *)source->nodes->pdata[(first + i) % count], causes);
    if (mq)
        mq->opened_at_ms = clock_now_ms();
    else
        status_set(status, CODE_UNAVAILABLE, "%s", causes->str);
    return mq;
}

bool mq_depth(mq *mq, const char *queue, int64_t *depth, int64_t *consumers, struct status *status)
{
    amqp_maybe_release_buffers(mq->connection);
    const amqp_queue_declare_ok_t *found =
        amqp_queue_declare(mq->connection, MQ_CHANNEL, amqp_cstring_bytes(queue), true, false,
                           false, false, amqp_empty_table);
    *depth = found ? found->message_count : 0;
    if (consumers)
        *consumers = found ? found->consumer_count : 0;
    return mq_require_call(mq, "measuring a queue", status);
}

bool mq_purge(mq *mq, const char *queue, int64_t *count, struct status *status)
{
    const amqp_queue_purge_ok_t *purged =
        amqp_queue_purge(mq->connection, MQ_CHANNEL, amqp_cstring_bytes(queue));
    *count = purged ? purged->message_count : 0;
    return mq_require_call(mq, "purging a queue", status);
}
