#pragma once

/* One connection to RabbitMQ, for one thread. Use it either to publish or to consume: the broker
 * stops reading from a publisher during an alarm. After any failure, close it and open another. */

#include "lib/base/metrics.h"
#include "lib/base/tls.h"
#include "lib/base/url.h"

#include <stdint.h>

typedef struct mq mq;

/* A durable quorum queue. */
struct mq_queue {
    const char *name;
    /* Optional: one binding. */
    const char *exchange, *pattern;
    /* Optional: where a message goes when it expires. */
    const char *dead_letter_exchange, *dead_letter_key;
    /* A message may be requeued any number of times without being dropped. */
    bool is_retried_for_ever;
};

/* Declared in this order on every connect. Both lists end with a NULL name. */
struct mq_topology {
    /* Durable topic exchanges. */
    const char *const *exchanges;
    const struct mq_queue *queues;
};

struct mq_source {
    /* Of `struct url`: one for each node of a cluster. */
    const GPtrArray *nodes;
    const struct mq_topology *topology;
    struct tls_files tls;
};

/* A persistent msgpack message. */
struct mq_message {
    const char *exchange, *routing_key;
    struct bytes body;
    /* 0 for never. */
    int64_t expiration_ms;
    /* It counts as published only if it reaches a queue. */
    bool is_mandatory;
    /* Optional: one header. */
    const char *header_name, *header_value;
    /* Set by `mq_publish`: the broker has taken charge of it, or a queue has turned it down. */
    bool is_confirmed, is_refused;
};

struct mq_delivery {
    uint64_t tag;
    struct bytes body;
    /* The header that `mq_fetch` was asked for, or empty. */
    const char *header_value;
    /* Only from `mq_receive`. */
    const char *routing_key;
};

/* For the one long-lived connection of a program to set. */
extern const struct metric mq_broker_up;

/* Reads one URL, or several with commas between them. NULL means failure. */
GPtrArray *mq_parse_urls(struct arena *arena, const char *text, struct status *status);
/* Tries each address of each node, from a random node on, until one serves. */
mq *mq_open(const struct mq_source *source, struct status *status);
/* Deliveries that were not acked go back to their queue. Accepts NULL. */
void mq_close(mq *mq);

/* Sends all, then waits for the broker's word on each. True only if all were confirmed.
 * RESOURCE_EXHAUSTED means a refusal or an alarm. After any other failure, connect again. */
bool mq_publish(mq *mq, struct mq_message *messages, size_t count, struct status *status);
/* Keeps an idle publisher alive; call it every second or so. During a broker's alarm it sets
 * `*is_blocked`, and publishing would hang. */
bool mq_attend(mq *mq, bool *is_blocked, struct status *status);
/* The messages that wait in a queue, without those that consumers hold. `consumers` may be NULL. */
bool mq_depth(mq *mq, const char *queue, int64_t *depth, int64_t *consumers, struct status *status);
/* Deletes those messages, and counts them. */
bool mq_purge(mq *mq, const char *queue, int64_t *count, struct status *status);

/* The broker sends up to `prefetch` messages that are not acked yet. Calling it again allows as
 * many more, beside those that are in hand. */
bool mq_consume(mq *mq, const char *queue, uint16_t prefetch, struct status *status);
/* Copies the next delivery into `arena`. Its tag is 0 if none came in time. */
bool mq_receive(mq *mq, struct arena *arena, int64_t timeout_ms, struct mq_delivery *delivery,
                struct status *status);
/* Takes one message without consuming. Its tag is 0 if the queue is empty. */
bool mq_fetch(mq *mq, struct arena *arena, const char *queue, const char *header_name,
              struct mq_delivery *delivery, struct status *status);
/* Tells the broker that a consumer which is busy, and not receiving, is still alive. */
bool mq_heartbeat(mq *mq, struct status *status);
bool mq_ack(mq *mq, uint64_t tag, struct status *status);
/* Rejects with requeue. */
bool mq_requeue(mq *mq, uint64_t tag, struct status *status);
