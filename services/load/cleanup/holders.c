/* Finds the orders that hold the runs' levels, and cancels those that the runs placed. */

#include "lib/codec/decode.h"
#include "lockstock/v1/order.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/load/cleanup/leftover.h"
#include "services/load/names.h"

/* Few listings, since a page of large orders takes much memory, and explains many levels. */
enum { LISTINGS_AT_ONCE = 8, CANCELS_AT_ONCE = 256 };

struct holders {
    struct cleanup *cleanup;
    /* The orders that are dealt with, but may come up again. */
    GHashTable *seen;
    struct arena arena;
    const ProtobufCMessage *cancels[CANCELS_AT_ONCE];
    size_t cancel_count;
};

static void send_cancels(struct holders *holders)
{
    struct cleanup *cleanup = holders->cleanup;
    size_t count = cleanup->failure.code == CODE_OK ? holders->cancel_count : 0;
    leftovers_show_progress(cleanup, "cancelled", cleanup->cancelled_orders, "orders");
    const struct channel_call *calls = channel_ask_all(cleanup->channel, &holders->arena,
                                                       &(struct questions){holders->cancels, count},
                                                       plan_patience_ms(cleanup->plan));
    for (size_t i = 0; i < count; i++) {
        const struct status *answer = &calls[i].status;
        cleanup->cancelled_orders += answer->code == CODE_OK;
        /* A shipped order holds its stock only until the deduction. */
        if (answer->code != CODE_OK && !text_equal(answer->reason, "ALREADY_SHIPPED")) {
            cleanup->failure = *answer;
            status_prefix(&cleanup->failure, "cannot cancel an order: ");
        }
    }
    holders->cancel_count = 0;
    arena_clear(&holders->arena);
}

static void cancel_soon(struct holders *holders, const char *order_id)
{
    Ls__CancelRequest *request = message_new(&holders->arena, &ls__cancel_request__descriptor);
    request->order_id = arena_text(&holders->arena, order_id);
    request->reason = "load test";
    holders->cancels[holders->cancel_count++] = &request->base;
    if (holders->cancel_count == (size_t)MIN(holders->cleanup->plan->concurrency, CANCELS_AT_ONCE))
        send_cancels(holders);
}

/* Its id alone does not tell, since --id-prefix may be one that a shop uses. */
static bool is_a_runs_order(const struct cleanup *cleanup, const char *sku, const char *order_id,
                            const json_t *allocations)
{
    for (size_t i = 0; i < json_array_size(allocations); i++)
        if (!g_hash_table_contains(cleanup->leftovers_by_sku,
                                   reply_text(json_array_get(allocations, i), "sku")))
            return false;
    return names_is_order_id(order_id, (struct bytes){sku, NAMES_PREFIX_SIZE}) ||
           names_is_order_id(order_id, bytes_of(cleanup->plan->id_prefix));
}

static void read_holder(struct holders *holders, const char *sku, const json_t *reservation)
{
    struct cleanup *cleanup = holders->cleanup;
    const char *order_id = reply_text(reservation, "order_id");
    const json_t *allocations = json_object_get(reservation, "allocations");
    if (g_hash_table_contains(holders->seen, order_id))
        return;
    if (json_array_size(allocations) > 1)
        g_hash_table_add(holders->seen, g_strdup(order_id));
    bool is_ours = is_a_runs_order(cleanup, sku, order_id, allocations);
    for (size_t i = 0; i < json_array_size(allocations); i++) {
        const json_t *each = json_array_get(allocations, i);
        int64_t open = reply_number(each, "quantity") - reply_number(each, "shipped");
        struct leftover *held =
            leftovers_find(cleanup, reply_text(each, "sku"), reply_text(each, "warehouse"));
        if (!held || open == 0)
            continue;
        held->explained += open;
        if (!is_ours && !held->stranger)
            held->stranger = arena_text(cleanup->arena, order_id);
    }
    if (is_ours)
        cancel_soon(holders, order_id);
}

static const ProtobufCMessage *ask_holders(struct arena *arena, const struct leftover *leftover)
{
    if (leftover->explained >= leftover->locked)
        return NULL;
    Ls__ListReservationsRequest *request =
        message_new(arena, &ls__list_reservations_request__descriptor);
    request->sku = leftover->sku;
    request->state = LS__RESERVATION_STATE__LOCKED;
    request->page_token = leftover->page_token;
    return &request->base;
}

static bool read_holders(void *holders, struct leftover *leftover, const json_t *page)
{
    const json_t *reservations = json_object_get(page, "reservations");
    for (size_t i = 0; i < json_array_size(reservations); i++)
        read_holder(holders, leftover->sku, json_array_get(reservations, i));
    return true;
}

bool leftovers_cancel_holders(struct cleanup *cleanup)
{
    struct holders holders = {cleanup,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    /* These may hold nothing yet, and lock later. */
    const GPtrArray *in_doubt = cleanup->run ? cleanup->run->ids_in_doubt : NULL;
    for (unsigned i = 0; in_doubt && i < in_doubt->len; i++) {
        g_hash_table_add(holders.seen, g_strdup(in_doubt->pdata[i]));
        cancel_soon(&holders, in_doubt->pdata[i]);
    }
    leftovers_read_each(cleanup, &(struct sku_listing){"list the holders", NULL, LISTINGS_AT_ONCE,
                                                       ask_holders, read_holders, &holders});
    send_cancels(&holders);
    g_hash_table_unref(holders.seen);
    return cleanup->failure.code == CODE_OK;
}
