#pragma once

/* The inside of an `mq`, for the files of this folder. */

#include "lib/mq/mq.h"

#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/ssl_socket.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#endif

enum { MQ_CHANNEL = 1 };

struct mq {
    amqp_connection_state_t connection;
    /* Random. It begins each message id, so that no two messages anywhere have the same. */
    char *id;
    /* Whether a polite goodbye is worth trying. */
    bool is_sound;
    bool is_blocked;
    int64_t opened_at_ms;
    /* Messages published so far; 0 before confirms are switched on. */
    uint64_t published_count;
    unsigned consumer_count;
    /* Empty before the first consumer. */
    char consumer_tag[16];
};

/* Logs in at `url`, and declares nothing. */
mq *mq_connect(const struct url *url, const struct tls_files *tls, struct status *status);

/* Each records a failure while `doing` something, and returns false for one. */
bool mq_require_result(mq *mq, int result, const char *doing, struct status *status);
bool mq_require_reply(mq *mq, amqp_rpc_reply_t reply, const char *doing, struct status *status);
/* For the synchronous method that was called last. */
bool mq_require_call(mq *mq, const char *doing, struct status *status);

/* Waits for a method that the caller must handle. Its id is 0 if none came in time. It lasts until
 * the next call. Fails if the broker closes the channel or cancels the consumer. */
bool mq_next_method(mq *mq, int64_t timeout_ms, amqp_method_t *method, struct status *status);
/* Reads the content that follows a method. The caller destroys it. */
bool mq_read_content(mq *mq, amqp_message_t *message, struct status *status);

static inline amqp_table_entry_t mq_text_entry(const char *key, const char *text)
{
    return (amqp_table_entry_t){
        amqp_cstring_bytes(key),
        {.kind = AMQP_FIELD_KIND_UTF8, .value.bytes = amqp_cstring_bytes(text)}};
}
