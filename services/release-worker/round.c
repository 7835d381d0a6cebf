#include "services/release-worker/round.h"

#include "lib/codec/decode.h"
#include "lockstock/v1/events.pb-c.h"
#include "proto/contract/fields.h"
#include "proto/contract/topology.h"

/* Far more than the services put in a message. Each id costs a hundred times its least size. */
enum { MAX_ORDERS = 50000 };

void round_begin(struct round *round)
{
    *round = (struct round){0};
    round->reminders = arena_list(&round->arena);
    round->checks = arena_list(&round->arena);
    round->checks_by_id = arena_map(&round->arena);
}

static struct check *check_for(struct round *round, const char *order_id)
{
    struct check *check = g_hash_table_lookup(round->checks_by_id, order_id);
    if (check)
        return check;
    check = ARENA_NEW(&round->arena, struct check);
    check->order_id = order_id;
    /* The services would refuse a whole call for one such id. */
    struct status status;
    if (!field_validate_id("the order id", order_id, &status)) {
        check->fate = FATE_PARK;
        check->reason = arena_text(&round->arena, status.message);
    }
    g_hash_table_insert(round->checks_by_id, (void *)order_id, check);
    g_ptr_array_add(round->checks, check);
    return check;
}

void round_add(struct round *round, const struct mq_delivery *delivery)
{
    struct reminder *reminder = ARENA_NEW(&round->arena, struct reminder);
    reminder->delivery = *delivery;
    g_ptr_array_add(round->reminders, reminder);

    struct status status;
    const Ls__Reminder *body = decode_bytes(&round->arena, &ls__reminder__descriptor,
                                            delivery->body, DECODE_TOLERANT, &status);
    if (!body || body->n_order_ids == 0) {
        reminder->fault =
            body ? "the message has no order_ids" : arena_text(&round->arena, status.message);
        return;
    }
    if (body->n_order_ids > MAX_ORDERS) {
        reminder->fault =
            arena_printf(&round->arena, "the message has more than %d order_ids", MAX_ORDERS);
        return;
    }
    reminder->check_count = body->n_order_ids;
    reminder->checks = ARENA_ARRAY(&round->arena, struct check *, body->n_order_ids);
    for (size_t i = 0; i < body->n_order_ids; i++)
        reminder->checks[i] = check_for(round, body->order_ids[i]);
}

static void add_parked(GArray *messages, struct bytes body, const char *reason)
{
    /* A new message, so that it carries none of the broker's dead-letter headers. */
    struct mq_message message = {"",
                                 PARKED_QUEUE,
                                 body,
                                 .is_mandatory = true,
                                 .header_name = PARKED_REASON_HEADER,
                                 .header_value = reason};
    g_array_append_val(messages, message);
}

GArray *round_parked(struct round *round)
{
    GArray *messages =
        arena_adopt(&round->arena, g_array_new(false, false, sizeof(struct mq_message)),
                    (GDestroyNotify)g_array_unref);
    GHashTable *listed = arena_map(&round->arena);
    for (unsigned i = 0; i < round->reminders->len; i++) {
        const struct reminder *reminder = round->reminders->pdata[i];
        /* One that will come again would be parked again each time. */
        if (!reminder_is_finished(reminder, true))
            continue;
        if (reminder->fault)
            add_parked(messages, reminder->delivery.body, reminder->fault);
        /* So would an order that is owed, whose first reminder has parked it. */
        if (g_strcmp0(reminder->delivery.routing_key, KEY_RELEASE_OWED) == 0)
            continue;
        for (size_t j = 0; j < reminder->check_count; j++) {
            const struct check *check = reminder->checks[j];
            if (check->fate == FATE_PARK && g_hash_table_add(listed, (void *)check->order_id))
                add_parked(messages, topology_reminder(&round->arena, "", &check->order_id, 1).body,
                           check->reason);
        }
    }
    return messages;
}

bool reminder_is_finished(const struct reminder *reminder, bool is_parked)
{
    for (size_t i = 0; i < reminder->check_count; i++) {
        enum fate fate = reminder->checks[i]->fate;
        if (fate == FATE_OPEN || fate == FATE_AGAIN || (fate == FATE_PARK && !is_parked))
            return false;
    }
    return !reminder->fault || is_parked;
}

void round_end(struct round *round)
{
    arena_clear(&round->arena);
}
