#include "lib/base/clock.h"
#include "lib/mq/connection.h"

#include <inttypes.h>

enum { CONFIRM_TIMEOUT_MS = 10000, MIN_REFUSED_LIFE_MS = 5000, NUMBER_SIZE = 24, ID_SIZE = 64 };

enum fate { FATE_OPEN, FATE_RETURNED, FATE_DECIDED };

/* Messages in flight. The broker numbers them from `first_tag`, and their ids end in that. */
struct flight {
    struct mq_message *messages;
    enum fate *fates;
    size_t count, undecided;
    uint64_t first_tag;
    bool has_return, has_refusal;
};

static bool send_message(mq *mq, const struct mq_message *message, struct status *status)
{
    char id[ID_SIZE];
    char expiration[NUMBER_SIZE];
    g_snprintf(id, sizeof id, "%s.%" PRIu64, mq->id, ++mq->published_count);
    g_snprintf(expiration, sizeof expiration, "%" PRId64, message->expiration_ms);
    amqp_basic_properties_t properties = {
        ._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG |
                  AMQP_BASIC_MESSAGE_ID_FLAG,
        .content_type = amqp_cstring_bytes("application/msgpack"),
        .delivery_mode = AMQP_DELIVERY_PERSISTENT,
        .message_id = amqp_cstring_bytes(id),
        .expiration = amqp_cstring_bytes(expiration),
    };
    if (message->expiration_ms > 0)
        properties._flags |= AMQP_BASIC_EXPIRATION_FLAG;
    amqp_table_entry_t header;
    if (message->header_name) {
        header = mq_text_entry(message->header_name, message->header_value);
        properties.headers = (amqp_table_t){1, &header};
        properties._flags |= AMQP_BASIC_HEADERS_FLAG;
    }
    int result = amqp_basic_publish(
        mq->connection, MQ_CHANNEL, amqp_cstring_bytes(message->exchange),
        amqp_cstring_bytes(message->routing_key), message->is_mandatory, false, &properties,
        (amqp_bytes_t){message->body.size, (void *)message->body.data});
    return mq_require_result(mq, result, "publishing", status);
}

/* Confirms come in any order, and one may cover all up to its tag. */
static void decide(struct flight *flight, uint64_t tag, bool covers_earlier, bool is_ack)
{
    for (size_t i = 0; i < flight->count; i++) {
        uint64_t own_tag = flight->first_tag + i;
        if (flight->fates[i] == FATE_DECIDED || own_tag > tag || (own_tag < tag && !covers_earlier))
            continue;
        /* A returned message is acked too, after its return. */
        flight->messages[i].is_confirmed = is_ack && flight->fates[i] == FATE_OPEN;
        flight->messages[i].is_refused = !is_ack;
        flight->has_refusal |= !is_ack;
        flight->fates[i] = FATE_DECIDED;
        flight->undecided--;
    }
}

static bool note_return(mq *mq, struct flight *flight, struct status *status)
{
    amqp_message_t returned;
    if (!mq_read_content(mq, &returned, status))
        return false;
    char id[ID_SIZE] = "";
    if (returned.properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG)
        memcpy(id, returned.properties.message_id.bytes,
               MIN(returned.properties.message_id.len, sizeof id - 1));
    amqp_destroy_message(&returned);
    uint64_t index = g_ascii_strtoull(id + strlen(mq->id) + 1, NULL, 10) - flight->first_tag;
    if (index >= flight->count || flight->fates[index] != FATE_OPEN)
        return status_set(status, CODE_UNAVAILABLE, "the broker returned an unknown message");
    flight->fates[index] = FATE_RETURNED;
    flight->has_return = true;
    return true;
}

static bool await_confirms(mq *mq, struct flight *flight, struct status *status)
{
    while (flight->undecided > 0) {
        amqp_method_t method;
        if (!mq_next_method(mq, CONFIRM_TIMEOUT_MS, &method, status))
            return false;
        if (method.id == AMQP_BASIC_ACK_METHOD) {
            const amqp_basic_ack_t *ack = method.decoded;
            decide(flight, ack->delivery_tag, ack->multiple, true);
        } else if (method.id == AMQP_BASIC_NACK_METHOD) {
            const amqp_basic_nack_t *nack = method.decoded;
            decide(flight, nack->delivery_tag, nack->multiple, false);
        } else if (method.id == AMQP_CONNECTION_BLOCKED_METHOD) {
            return status_set(status, CODE_RESOURCE_EXHAUSTED,
                              "the broker has a memory or disk alarm");
        } else if (method.id != AMQP_BASIC_RETURN_METHOD) {
            return status_set(status, CODE_UNAVAILABLE, "the broker did not confirm");
        } else if (!note_return(mq, flight, status)) {
            return false;
        }
    }
    if (flight->has_return)
        return status_set(status, CODE_UNAVAILABLE, "the broker has no queue for a message");
    /* A channel whose first message for a queue found the leader gone asks that same node for ever.
     * A full queue looks alike, so not every refusal is worth a new connection. */
    bool is_suspect = clock_now_ms() - mq->opened_at_ms >= MIN_REFUSED_LIFE_MS;
    return !flight->has_refusal ||
           status_set(status, is_suspect ? CODE_UNAVAILABLE : CODE_RESOURCE_EXHAUSTED,
                      "a queue refuses messages: it is full, or has lost its leader");
}

bool mq_publish(mq *mq, struct mq_message *messages, size_t count, struct status *status)
{
    if (mq->published_count == 0) {
        amqp_confirm_select(mq->connection, MQ_CHANNEL);
        if (!mq_require_call(mq, "asking for confirms", status))
            return false;
    }
    uint64_t first_tag = mq->published_count + 1;
    for (size_t i = 0; i < count; i++)
        if (!send_message(mq, &messages[i], status))
            return false;
    struct flight flight = {messages, g_new0(enum fate, count), count, count, first_tag};
    bool is_confirmed = await_confirms(mq, &flight, status);
    g_free(flight.fates);
    return is_confirmed;
}

bool mq_attend(mq *mq, bool *is_blocked, struct status *status)
{
    amqp_method_t method;
    bool is_alive = true;
    /* Late confirms, of messages that an alarm has held up, are of no use any more. */
    do
        is_alive = mq_next_method(mq, 0, &method, status);
    while (is_alive && method.id != 0);
    *is_blocked = mq->is_blocked;
    return is_alive;
}
