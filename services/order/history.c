/* OrderService.History. */

#include "proto/contract/page.h"
#include "services/order/service.h"
#include "services/order/store/journal.h"
#include "services/order/store/orders.h"
#include "services/order/wire.h"

/* Packed. A change that would pass it begins a new page, so that even the largest fits a reply. */
enum { FULL_PAGE_SIZE = 256 * 1024 };

/* A change that has stored no detail has it in the order's row. */
static struct detail recall_detail(struct arena *arena, const struct order *order,
                                   const struct order_version *version)
{
    bool is_void = version->kind == EVENT_CANCELLED || version->kind == EVENT_ABORTED;
    struct detail detail = {.reason = is_void ? order->close_reason : ""};
    if (version->number == 1)
        detail.added = order->content.lines;
    if (version->kind != EVENT_SHIPPED)
        return detail;
    detail.goods = (struct parts){ARENA_ARRAY(arena, struct part, order->allocations.count),
                                  order->allocations.count};
    for (size_t i = 0; i < detail.goods.count; i++) {
        const struct allocation *each = &order->allocations.items[i];
        detail.goods.items[i] = (struct part){each->sku, each->quantity, each->warehouse};
    }
    return detail;
}

static void describe_version(Ls__OrderChange *change, const struct order_version *version,
                             enum order_state before)
{
    bool is_payment = version->kind == EVENT_PAID;
    bool sets_expiry = version->kind == EVENT_CREATED || version->kind == EVENT_EXTENDED;
    change->version = version->number;
    change->kind = event_routing_key(version->kind);
    change->at_ms = version->at_ms;
    change->state = (Ls__OrderState)version->state;
    change->total = version->total;
    change->tracking = version->tracking;
    change->actor = version->actor;
    change->revived = before == ORDER_EXPIRED;
    *(is_payment ? &change->payment_id : &change->change_id) = version->id;
    *(sets_expiry ? &change->expires_at_ms : &change->happened_at_ms) = version->time_ms;
}

static bool fill_page(db *db, const struct order *order, struct page *page)
{
    struct arena *arena = db_arena(db);
    struct order_versions versions = order->versions;
    size_t next = 0;
    while (page->after && next < versions.count &&
           versions.items[next].number <= page->after->number)
        next++;
    if (next == versions.count)
        return true;
    int64_t last = versions.items[MIN(next + page->size, versions.count) - 1].number;
    GPtrArray *details = arena_list(arena);
    if (order->has_journal &&
        !journal_store_read_details(db, order->id, versions.items[next].number, &last, details))
        return false;

    size_t size = 0;
    for (unsigned used = 0; next < versions.count && versions.items[next].number <= last; next++) {
        const struct order_version *version = &versions.items[next];
        Ls__OrderChange *change = used < details->len ? details->pdata[used] : NULL;
        if (change && change->version == version->number) {
            used++;
        } else {
            struct detail detail = recall_detail(arena, order, version);
            change = detail_to_wire(arena, &detail);
        }
        describe_version(change, version, next > 0 ? versions.items[next - 1].state : ORDER_ABSENT);
        size += protobuf_c_message_get_packed_size(&change->base);
        if (size > FULL_PAGE_SIZE && page->items->len > 0)
            break;
        g_ptr_array_add(page->items, change);
    }
    if (next < versions.count)
        page->next_token = page_token(arena, versions.items[next].number - 1, "", "");
    return true;
}

static bool history(struct batch *batch)
{
    const Ls__OrderHistoryRequest *request = batch_request(batch, 0);
    const char *id = request->order_id;
    GHashTable *found = arena_map(batch->arena);
    struct page page;
    if (!page_read(batch->arena, request->page_size, request->page_token, &page, batch->status) ||
        !order_store_read(batch->db, (struct names){&id, 1}, found))
        return false;
    const struct order *order = g_hash_table_lookup(found, id);
    if (!order)
        return status_set(batch->status, CODE_NOT_FOUND, "there is no order %s", id);
    if (!fill_page(batch->db, order, &page))
        return false;
    Ls__OrderHistoryResponse reply = LS__ORDER_HISTORY_RESPONSE__INIT;
    reply.entries = (Ls__OrderChange **)page.items->pdata;
    reply.n_entries = page.items->len;
    reply.next_page_token = page.next_token;
    return batch_reply(batch, 0, &reply.base);
}

const struct step order_history_step = {history, .is_alone = true};
