#include "proto/contract/limits.h"
#include "services/cli/audit/agreement.h"
#include "services/cli/audit/audit.h"
#include "services/cli/audit/calls.h"

/* The ids of one page, and what is known about each. */
struct pairs {
    struct audit *audit;
    struct arena *arena;
    const char **ids;
    const void **orders, **reservations;
    size_t count;
};

static struct pairs pairs_new(struct audit *audit, struct arena *arena, size_t capacity)
{
    return (struct pairs){audit,
                          arena,
                          ARENA_ARRAY(arena, const char *, capacity),
                          ARENA_ARRAY(arena, const void *, capacity),
                          ARENA_ARRAY(arena, const void *, capacity),
                          0};
}

static bool read_orders(const struct pairs *pairs, const void **orders, struct status *status)
{
    const ProtobufCMessage **requests =
        ARENA_ARRAY(pairs->arena, const ProtobufCMessage *, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        Ls__GetOrderRequest request = LS__GET_ORDER_REQUEST__INIT;
        request.order_id = pairs->ids[i];
        requests[i] = arena_copy(pairs->arena, &request, sizeof request);
    }
    struct method get = {pairs->audit->order, "Get", pairs->audit->timeout_ms};
    return calls_make(pairs->arena, get, requests, pairs->count, orders, status);
}

static bool read_reservations(struct pairs *pairs, struct status *status)
{
    const ProtobufCMessage **requests =
        ARENA_ARRAY(pairs->arena, const ProtobufCMessage *, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        Ls__GetReservationRequest request = LS__GET_RESERVATION_REQUEST__INIT;
        request.order_id = pairs->ids[i];
        requests[i] = arena_copy(pairs->arena, &request, sizeof request);
    }
    struct method get = {pairs->audit->stock, "GetReservation", pairs->audit->timeout_ms};
    return calls_make(pairs->arena, get, requests, pairs->count, pairs->reservations, status);
}

#define DAMAGED_ORDER "its row cannot be read"
#define DAMAGED_RESERVATION "its reservation cannot be read"

static void report_damaged(struct audit *audit, const char *description, const char **ids,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!audit->damaged)
            audit->damaged = arena_map(&audit->arena);
        const char *key = arena_printf(&audit->arena, "%s %s", description, ids[i]);
        if (g_hash_table_add(audit->damaged, (void *)key))
            audit->report(audit,
                          &(struct finding){"DAMAGED", description, ids[i], "", "", REMEDY_PERSON});
    }
}

static const struct disagreement *judge(const struct pairs *pairs, size_t index)
{
    if (pairs->orders[index] == CALLS_DAMAGED || pairs->reservations[index] == CALLS_DAMAGED)
        return NULL;
    struct age_limits limits = {g_get_real_time() / 1000, pairs->audit->delay_ms,
                                pairs->audit->max_age_ms};
    return agreement_judge(pairs->orders[index], pairs->reservations[index], limits);
}

/* Does just what the worker would have done, so it rests on a committed verdict and no guess. */
static bool repair(const struct pairs *pairs, const char *order_id,
                   const struct disagreement *fault, enum remedy *remedy, struct status *status)
{
    const struct audit *audit = pairs->audit;
    Ls__ResolveRequest resolve = LS__RESOLVE_REQUEST__INIT;
    resolve.order_ids = &order_id;
    resolve.n_order_ids = 1;
    const Ls__ResolveResponse *verdicts =
        calls_make_one(pairs->arena, (struct method){audit->order, "Resolve", audit->timeout_ms},
                       &resolve.base, status);
    if (!verdicts)
        return false;
    *remedy = REMEDY_PERSON;
    if (verdicts->n_results != 1 || verdicts->results[0]->verdict == LS__VERDICT__HOLD)
        return true;

    Ls__SettleRequest settle = LS__SETTLE_REQUEST__INIT;
    settle.orders = verdicts->results;
    settle.n_orders = 1;
    settle.repair_reason = arena_printf(pairs->arena, "audit: %s", fault->description);
    const Ls__SettleResponse *settled =
        calls_make_one(pairs->arena, (struct method){audit->stock, "Settle", audit->timeout_ms},
                       &settle.base, status);
    if (!settled)
        return status->code == CODE_INTERNAL || status->code == CODE_DATA_LOSS;
    if (settled->n_results == 1 &&
        (settled->results[0]->outcome == LS__SETTLE_RESULT__OUTCOME__SETTLED ||
         settled->results[0]->outcome == LS__SETTLE_RESULT__OUTCOME__UNCHANGED))
        *remedy = REMEDY_REPAIRED;
    return true;
}

static const char *name_of(const ProtobufCEnumDescriptor *type, int state)
{
    return state > 0 ? protobuf_c_enum_descriptor_get_value(type, state)->name : "missing";
}

static bool report(const struct pairs *pairs, size_t index, const struct disagreement *fault,
                   struct status *status)
{
    const Ls__Order *order = pairs->orders[index];
    const Ls__Reservation *reservation = pairs->reservations[index];
    const char *description = arena_printf(
        pairs->arena, "%s (order %s, reservation %s)", fault->description,
        name_of(&ls__order_state__descriptor, order ? (int)order->state : 0),
        name_of(&ls__reservation_state__descriptor, reservation ? (int)reservation->state : 0));
    struct finding finding = {
        fault->kind, description, pairs->ids[index],
        "",          "",          fault->is_repairable ? REMEDY_REPAIR : REMEDY_PERSON};
    if (fault->is_repairable && pairs->audit->may_repair &&
        !repair(pairs, finding.order_id, fault, &finding.remedy, status))
        return false;
    pairs->audit->report(pairs->audit, &finding);
    return true;
}

static int64_t version_of(const Ls__Order *order)
{
    return order ? order->version : 0;
}

/* The orders have been read. Reads their reservations, and then the suspects' orders again: only if
 * an order has not changed were the two true at the same moment. */
static bool compare(struct pairs *pairs, struct status *status)
{
    if (!read_reservations(pairs, status))
        return false;
    size_t suspects = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        /* A row with a damaged state is on no page, so only its partner leads to it. */
        if (pairs->reservations[i] == CALLS_DAMAGED)
            report_damaged(pairs->audit, DAMAGED_RESERVATION, &pairs->ids[i], 1);
        if (!judge(pairs, i))
            continue;
        pairs->ids[suspects] = pairs->ids[i];
        pairs->orders[suspects] = pairs->orders[i];
        pairs->reservations[suspects++] = pairs->reservations[i];
    }
    pairs->count = suspects;

    const void **orders_now = ARENA_ARRAY(pairs->arena, const void *, suspects);
    if (!read_orders(pairs, orders_now, status))
        return false;
    for (size_t i = 0; i < suspects; i++) {
        const struct disagreement *fault = judge(pairs, i);
        if (fault && orders_now[i] != CALLS_DAMAGED &&
            version_of(orders_now[i]) == version_of(pairs->orders[i]) &&
            !report(pairs, i, fault, status))
            return false;
    }
    return true;
}

static bool check_orders(struct audit *audit, struct arena *arena, GString *token,
                         struct status *status)
{
    Ls__ListOrdersRequest request = LS__LIST_ORDERS_REQUEST__INIT;
    request.page_size = LIMIT_PAGE_SIZE;
    request.page_token = token->str;
    const Ls__ListOrdersResponse *page = calls_make_one(
        arena, (struct method){audit->order, "List", audit->timeout_ms}, &request.base, status);
    if (!page)
        return false;
    struct pairs pairs = pairs_new(audit, arena, page->n_orders);
    for (; pairs.count < page->n_orders; pairs.count++) {
        pairs.ids[pairs.count] = page->orders[pairs.count]->order_id;
        pairs.orders[pairs.count] = page->orders[pairs.count];
    }
    report_damaged(audit, DAMAGED_ORDER, page->damaged_ids, page->n_damaged_ids);
    audit->orders += page->n_orders;
    g_string_assign(token, page->next_page_token);
    return compare(&pairs, status);
}

static bool check_reservations(struct audit *audit, struct arena *arena, GString *token,
                               struct status *status)
{
    Ls__ListReservationsRequest request = LS__LIST_RESERVATIONS_REQUEST__INIT;
    request.page_size = LIMIT_PAGE_SIZE;
    request.page_token = token->str;
    const Ls__ListReservationsResponse *page =
        calls_make_one(arena, (struct method){audit->stock, "ListReservations", audit->timeout_ms},
                       &request.base, status);
    if (!page)
        return false;
    struct pairs all = pairs_new(audit, arena, page->n_reservations);
    for (; all.count < page->n_reservations; all.count++)
        all.ids[all.count] = page->reservations[all.count]->order_id;
    if (!read_orders(&all, all.orders, status))
        return false;
    struct pairs orphans = pairs_new(audit, arena, all.count);
    for (size_t i = 0; i < all.count; i++)
        if (!all.orders[i])
            orphans.ids[orphans.count++] = all.ids[i];
        else if (all.orders[i] == CALLS_DAMAGED)
            report_damaged(audit, DAMAGED_ORDER, &all.ids[i], 1);
    report_damaged(audit, DAMAGED_RESERVATION, page->damaged_ids, page->n_damaged_ids);
    audit->reservations += page->n_reservations;
    g_string_assign(token, page->next_page_token);
    return compare(&orphans, status);
}

bool audit_orders(struct audit *audit, struct status *status)
{
    return audit_walk(audit, check_orders, status);
}

bool audit_reservations(struct audit *audit, struct status *status)
{
    return audit_walk(audit, check_reservations, status);
}
