#include "lib/mq/connection.h"

bool mq_consume(mq *mq, const char *queue, uint16_t prefetch, struct status *status)
{
    if (*mq->consumer_tag)
        amqp_basic_cancel(mq->connection, MQ_CHANNEL, amqp_cstring_bytes(mq->consumer_tag));
    else
        amqp_basic_qos(mq->connection, MQ_CHANNEL, 0, prefetch, false);
    if (!mq_require_call(mq, "preparing to consume", status))
        return false;
    g_snprintf(mq->consumer_tag, sizeof mq->consumer_tag, "%u", ++mq->consumer_count);
    amqp_basic_consume(mq->connection, MQ_CHANNEL, amqp_cstring_bytes(queue),
                       amqp_cstring_bytes(mq->consumer_tag), false, false, false, amqp_empty_table);
    return mq_require_call(mq, "starting to consume", status);
}

static struct bytes from_amqp(amqp_bytes_t bytes)
{
    return (struct bytes){bytes.bytes, bytes.len};
}

static struct bytes find_header(const amqp_basic_properties_t *properties, const char *name)
{
    bool has_headers = name && (properties->_flags & AMQP_BASIC_HEADERS_FLAG);
    for (int i = 0; has_headers && i < properties->headers.num_entries; i++) {
        const amqp_table_entry_t *entry = &properties->headers.entries[i];
        if (entry->value.kind == AMQP_FIELD_KIND_UTF8 &&
            bytes_equal(from_amqp(entry->key), bytes_of(name)))
            return from_amqp(entry->value.value.bytes);
    }
    return bytes_of("");
}

static bool read_delivery(mq *mq, struct arena *arena, uint64_t tag, const char *header_name,
                          struct mq_delivery *delivery, struct status *status)
{
    amqp_message_t message;
    if (!mq_read_content(mq, &message, status))
        return false;
    *delivery = (struct mq_delivery){
        .tag = tag,
        .body = arena_bytes(arena, from_amqp(message.body)),
        .header_value = arena_bytes(arena, find_header(&message.properties, header_name)).data,
    };
    amqp_destroy_message(&message);
    return true;
}

bool mq_receive(mq *mq, struct arena *arena, int64_t timeout_ms, struct mq_delivery *delivery,
                struct status *status)
{
    amqp_method_t method;
    delivery->tag = 0;
    if (!mq_next_method(mq, timeout_ms, &method, status))
        return false;
    if (method.id != AMQP_BASIC_DELIVER_METHOD)
        return true;
    const amqp_basic_deliver_t *deliver = method.decoded;
    const char *routing_key = arena_bytes(arena, from_amqp(deliver->routing_key)).data;
    bool is_read = read_delivery(mq, arena, deliver->delivery_tag, NULL, delivery, status);
    delivery->routing_key = routing_key;
    return is_read;
}

bool mq_fetch(mq *mq, struct arena *arena, const char *queue, const char *header_name,
              struct mq_delivery *delivery, struct status *status)
{
    delivery->tag = 0;
    amqp_maybe_release_buffers(mq->connection);
    amqp_rpc_reply_t reply =
        amqp_basic_get(mq->connection, MQ_CHANNEL, amqp_cstring_bytes(queue), false);
    if (!mq_require_reply(mq, reply, "fetching a message", status))
        return false;
    return reply.reply.id != AMQP_BASIC_GET_OK_METHOD ||
           read_delivery(mq, arena,
                         ((const amqp_basic_get_ok_t *)reply.reply.decoded)->delivery_tag,
                         header_name, delivery, status);
}

bool mq_heartbeat(mq *mq, struct status *status)
{
    const amqp_frame_t beat = {.frame_type = AMQP_FRAME_HEARTBEAT};
    return mq_require_result(mq, amqp_send_frame(mq->connection, &beat), "sending a heartbeat",
                             status);
}

bool mq_ack(mq *mq, uint64_t tag, struct status *status)
{
    return mq_require_result(mq, amqp_basic_ack(mq->connection, MQ_CHANNEL, tag, false), "acking",
                             status);
}

bool mq_requeue(mq *mq, uint64_t tag, struct status *status)
{
    return mq_require_result(mq, amqp_basic_reject(mq->connection, MQ_CHANNEL, tag, true),
                             "requeueing", status);
}
