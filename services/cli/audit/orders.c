/* Compares orders with their reservations. Both are listed by id, side by side. The two lists are
 * not of one moment, so a pair that disagrees there is only a suspect, and is read again. */

#include "services/cli/audit/records.h"

/* Suspects are asked for at once: a fraction of a server's limit, which the shop needs, and fewer
 * if they are large. */
enum { MOST_SUSPECTS = 250, MOST_SUSPECT_LINES = 10000 };

struct suspects {
    GPtrArray *ids;
    size_t lines;
};

/* An Amend that opens the journal may lengthen it, and yet make no version. */
static bool is_unchanged(const Ls__Order *order, const Ls__Order *before)
{
    if (!order || !before)
        return order == before;
    return order->version == before->version && order->journal_length == before->journal_length;
}

/* Reads the orders, their reservations, and the orders again: only if an order has not changed were
 * the two true at the same moment. */
static bool examine(struct audit *audit, struct arena *arena, const GPtrArray *ids,
                    GPtrArray *repaired)
{
    GHashTable *before = records_get(audit, arena, &order_records, ids);
    int64_t read_at_ms = g_get_real_time() / 1000;
    GHashTable *reservations = before ? records_get(audit, arena, &reservation_records, ids) : NULL;
    GHashTable *after = reservations ? records_get(audit, arena, &order_records, ids) : NULL;
    for (size_t i = 0; after && i < ids->len; i++) {
        const char *id = ids->pdata[i];
        struct pair pair = {id, g_hash_table_lookup(before, id),
                            g_hash_table_lookup(reservations, id), read_at_ms};
        bool is_readable = g_hash_table_contains(before, id) &&
                           g_hash_table_contains(reservations, id) &&
                           g_hash_table_contains(after, id);
        if (!is_readable)
            continue;
        if (!is_unchanged(g_hash_table_lookup(after, id), pair.order))
            audit->changed++;
        else if (!audit->handle(audit, arena, &pair, repaired))
            return false;
    }
    return after != NULL;
}

/* Goods can be compared only once stock has caught up, so a repaired order is judged again. */
static bool clear_suspects(struct audit *audit, struct suspects *suspects)
{
    struct arena arena = {0};
    GPtrArray *repaired = arena_list(&arena);
    bool is_done =
        examine(audit, &arena, suspects->ids, repaired) && examine(audit, &arena, repaired, NULL);
    arena_clear(&arena);
    g_ptr_array_set_size(suspects->ids, 0);
    suspects->lines = 0;
    return is_done;
}

static bool add_suspect(struct audit *audit, struct suspects *suspects, const struct pair *pair)
{
    g_ptr_array_add(suspects->ids, g_strdup(pair->order_id));
    suspects->lines += pair->order ? pair->order->n_lines + pair->order->n_allocations : 0;
    suspects->lines += pair->reservation ? pair->reservation->n_allocations : 0;
    return (suspects->ids->len < MOST_SUSPECTS && suspects->lines < MOST_SUSPECT_LINES) ||
           clear_suspects(audit, suspects);
}

/* The higher id comes first. The other list has then passed it, and so has no such record. */
static struct pair first_pair(struct record order, struct record reservation)
{
    int lead = g_strcmp0(order.id, reservation.id);
    return (struct pair){lead >= 0 ? order.id : reservation.id, lead >= 0 ? order.message : NULL,
                         lead <= 0 ? reservation.message : NULL, g_get_real_time() / 1000};
}

static bool compare(struct audit *audit, scan *orders, scan *reservations,
                    struct suspects *suspects)
{
    struct record order;
    struct record reservation;
    if (!scan_next(orders, &order) || !scan_next(reservations, &reservation))
        return false;
    while (order.id || reservation.id) {
        struct pair pair = first_pair(order, reservation);
        audit->orders += pair.order != NULL;
        audit->reservations += pair.reservation != NULL;
        if ((audit->screen(audit, &pair) && !add_suspect(audit, suspects, &pair)) ||
            (pair.order && !scan_next(orders, &order)) ||
            (pair.reservation && !scan_next(reservations, &reservation)))
            return false;
    }
    return clear_suspects(audit, suspects);
}

bool audit_orders(struct audit *audit)
{
    struct arena arena = {0};
    struct suspects suspects = {arena_list(&arena)};
    g_ptr_array_set_free_func(suspects.ids, g_free);
    scan *orders = scan_begin(audit, &arena, &order_records);
    scan *reservations = orders ? scan_begin(audit, &arena, &reservation_records) : NULL;
    bool is_done = reservations && compare(audit, orders, reservations, &suspects);
    arena_clear(&arena);
    return is_done;
}
