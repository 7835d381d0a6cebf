/* Compares orders with their reservations. Records travel as JSON objects keyed by order id, with
 * null for one that does not exist. */

#include "services/cli/audit/audit.h"

/* A page's partners are asked for at once: a fraction of a server's limit, which the shop needs. */
enum { PAGE_SIZE = 250 };

static const struct source {
    const char *list_method, *key, *get_method, *damage;
} order_source = {ORDER_METHOD("List"), "orders", ORDER_METHOD("Get"), "its row cannot be read"},
  reservation_source = {STOCK_METHOD("ListReservations"), "reservations",
                        STOCK_METHOD("GetReservation"), "its reservation cannot be read"};

enum wanted { WANT_ALL, WANT_MISSING };

static json_t *name_order(struct arena *arena, const char *id)
{
    return json_build(arena, "{ss}", "order_id", id);
}

static void report_damaged(struct audit *audit, const struct source *source, const char *id)
{
    struct arena *arena = &audit->cli->arena;
    if (g_hash_table_add(audit->damaged, (void *)arena_printf(arena, "%s %s", source->key, id)))
        audit_report(audit, "DAMAGED", name_order(arena, id), source->damage, REMEDY_PERSON);
}

/* Reads the record for each key of `ids`, or returns NULL. A damaged one is reported and left out:
 * a row with a damaged state is on no page, so only its partner leads to it. */
static json_t *read_each(struct audit *audit, struct arena *arena, const struct source *source,
                         json_t *ids, enum wanted wanted)
{
    struct request *requests = ARENA_ARRAY(arena, struct request, json_object_size(ids));
    size_t count = 0;
    for (void *at = json_object_iter(ids); at; at = json_object_iter_next(ids, at))
        requests[count++] = (struct request){request_peer(source->get_method), source->get_method,
                                             name_order(arena, json_object_iter_key(at))};
    request_send_all(audit->cli, arena, requests, count);
    json_t *records = json_build(arena, "{}");
    for (size_t i = 0; i < count; i++) {
        const char *id = member_text(requests[i].body, "order_id");
        enum code code = requests[i].call.status.code;
        if (code == CODE_DATA_LOSS) {
            report_damaged(audit, source, id);
        } else if (code != CODE_OK || wanted == WANT_ALL) {
            json_t *record =
                code == CODE_NOT_FOUND ? json_null() : request_reply(audit->cli, &requests[i]);
            if (json_object_set(records, id, record) != 0)
                return NULL;
        }
    }
    return records;
}

/* A shipment's own time may be backdated, and a return leaves none in the order, so only its
 * history says how long stock has had. */
static bool date_last_change(struct audit *audit, struct arena *arena, struct pair *pair)
{
    struct listing history = {ORDER_METHOD("History"), "entries", name_order(arena, pair->order_id),
                              .arena = INNER_ARENA(arena)};
    for (const json_t *entry; (entry = listing_next_row(audit->cli, &history));)
        pair->changed_at_ms = member_number(entry, "at_ms");
    if (history.is_complete || audit->cli->status.code != CODE_DATA_LOSS)
        return history.is_complete;
    report_damaged(audit, &order_source, pair->order_id);
    return true;
}

/* Adds the order to `repaired` if it is. Without that, it reports only what a person must see. */
static bool handle(struct audit *audit, struct arena *arena, struct pair *pair, json_t *repaired)
{
    if (repaired && agreement_is_behind(audit, pair) && !date_last_change(audit, arena, pair))
        return false;
    const struct disagreement *fault = agreement_judge(audit, pair);
    if (!fault || (!repaired && fault->is_repairable))
        return true;
    enum remedy remedy = fault->is_repairable ? REMEDY_REPAIR : REMEDY_PERSON;
    if (fault->is_repairable && audit->may_repair &&
        !repair_order(audit, arena, pair, fault->description, &remedy))
        return false;
    if (remedy == REMEDY_REPAIRED)
        json_object_set_new(repaired, pair->order_id, json_null());
    audit_report(audit, fault->kind, name_order(arena, pair->order_id),
                 arena_printf(arena, "%s (%s)", fault->description, agreement_explain(arena, pair)),
                 remedy);
    return true;
}

/* An Amend that opens the journal may lengthen it, and yet make no version. */
static bool is_unchanged(const json_t *order, const json_t *before)
{
    return member_number(order, "version") == member_number(before, "version") &&
           member_number(order, "journal_length") == member_number(before, "journal_length");
}

/* Reads the orders' reservations, and then the suspects' orders again: only if an order has not
 * changed were the two true at the same moment. */
static bool judge_each(struct audit *audit, struct arena *arena, json_t *orders, json_t *repaired)
{
    int64_t read_at_ms = g_get_real_time() / 1000;
    json_t *reservations = read_each(audit, arena, &reservation_source, orders, WANT_ALL);
    json_t *suspects = json_build(arena, "{}");
    const char *id = NULL;
    json_t *record = NULL;
    json_object_foreach (reservations, id, record)
        if (agreement_judge(audit,
                            &(struct pair){id, json_object_get(orders, id), record, read_at_ms}))
            json_object_set(suspects, id, record);
    json_t *orders_now =
        reservations ? read_each(audit, arena, &order_source, suspects, WANT_ALL) : NULL;
    json_object_foreach (orders_now, id, record) {
        struct pair pair = {id, json_object_get(orders, id), json_object_get(suspects, id),
                            read_at_ms};
        if (is_unchanged(record, pair.order) && !handle(audit, arena, &pair, repaired))
            return false;
    }
    return orders_now != NULL;
}

/* Goods can be compared only once stock has caught up, so a repaired order is judged again. */
static bool compare(struct audit *audit, struct arena *arena, json_t *orders)
{
    json_t *repaired = json_build(arena, "{}");
    if (!judge_each(audit, arena, orders, repaired))
        return false;
    json_t *orders_now = read_each(audit, arena, &order_source, repaired, WANT_ALL);
    return orders_now && judge_each(audit, arena, orders_now, NULL);
}

/* Finds the reservations that have no order, which the pages of orders cannot show. */
static bool compare_orphans(struct audit *audit, struct arena *arena, json_t *reservations)
{
    json_t *orphans = read_each(audit, arena, &order_source, reservations, WANT_MISSING);
    return orphans && compare(audit, arena, orphans);
}

/* Hands each page's records to `verify`, and counts them. */
static bool walk(struct audit *audit, const struct source *source, json_int_t *count,
                 bool (*verify)(struct audit *audit, struct arena *arena, json_t *records))
{
    struct listing listing = {source->list_method, source->key,
                              json_build(&audit->cli->arena, "{}"), .page_size = PAGE_SIZE};
    while (listing_next_page(audit->cli, &listing)) {
        const json_t *damaged = json_object_get(listing.page, "damaged_ids");
        for (size_t i = 0; i < json_array_size(damaged); i++)
            report_damaged(audit, source, json_string_value(json_array_get(damaged, i)));
        json_t *records = json_build(listing.arena, "{}");
        for (size_t i = 0; i < json_array_size(listing.rows); i++) {
            json_t *row = json_array_get(listing.rows, i);
            json_object_set(records, member_text(row, "order_id"), row);
        }
        if (!verify(audit, listing.arena, records))
            return false;
    }
    *count = listing.count;
    return listing.is_complete;
}

bool audit_orders(struct audit *audit)
{
    return walk(audit, &order_source, &audit->orders, compare) &&
           walk(audit, &reservation_source, &audit->reservations, compare_orphans);
}
