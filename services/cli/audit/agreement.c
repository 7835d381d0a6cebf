#include "services/cli/audit/agreement.h"

#include "lib/base/bytes.h"

#include <glib.h>

static const struct disagreement orphan_lock = {
    "ORPHAN_LOCK", "stock is still locked, but no order was ever saved", true};
static const struct disagreement unsettled = {
    "UNSETTLED", "the order is final, but its stock is still locked", true};
static const struct disagreement unfenced = {
    "UNFENCED", "its stock was given back, but its id has no row", true};
static const struct disagreement unbacked = {
    "UNBACKED_ORDER", "the order is live, but no stock is locked for it", false};
static const struct disagreement undeducted = {
    "UNDEDUCTED", "the order has shipped, but its stock was not deducted", false};
static const struct disagreement wrongly_deducted = {
    "WRONGLY_DEDUCTED", "its stock was deducted, but no order has shipped", false};
static const struct disagreement other_goods = {
    "OTHER_GOODS", "the order and its reservation name different goods", false};

static bool same_goods(const Ls__Order *order, const Ls__Reservation *reservation)
{
    if (order->n_allocations != reservation->n_allocations)
        return false;
    for (size_t i = 0; i < order->n_allocations; i++) {
        const Ls__Allocation *a = order->allocations[i];
        const Ls__Allocation *b = reservation->allocations[i];
        if (!text_equal(a->sku, b->sku) || !text_equal(a->warehouse, b->warehouse) ||
            a->quantity != b->quantity)
            return false;
    }
    return true;
}

/* A lock can arrive after its id was closed, and then only its own delayed check frees it. */
static bool is_late(const Ls__Order *order, const Ls__Reservation *reservation,
                    struct age_limits limits)
{
    int64_t due_ms = order ? order->closed_at_ms : 0;
    if (!order || order->state == LS__ORDER_STATE__ABORTED)
        due_ms = MAX(due_ms, reservation->locked_at_ms + limits.delay_ms);
    return limits.now_ms - due_ms >= limits.max_age_ms;
}

static const struct disagreement *
judge_void(const Ls__Order *order, const Ls__Reservation *reservation, struct age_limits limits)
{
    if (!reservation)
        return NULL;
    if (reservation->state == LS__RESERVATION_STATE__DEDUCTED)
        return &wrongly_deducted;
    if (reservation->state == LS__RESERVATION_STATE__RELEASED)
        return order ? NULL : &unfenced;
    if (!is_late(order, reservation, limits))
        return NULL;
    return order ? &unsettled : &orphan_lock;
}

const struct disagreement *agreement_judge(const Ls__Order *order,
                                           const Ls__Reservation *reservation,
                                           struct age_limits limits)
{
    bool is_locked = reservation && reservation->state == LS__RESERVATION_STATE__LOCKED;
    switch (order ? order->state : LS__ORDER_STATE__ABORTED) {
    case LS__ORDER_STATE__UNPAID:
    case LS__ORDER_STATE__PAID:
        if (!is_locked)
            return &unbacked;
        return same_goods(order, reservation) ? NULL : &other_goods;
    case LS__ORDER_STATE__SHIPPED:
        if (!reservation || reservation->state == LS__RESERVATION_STATE__RELEASED)
            return &undeducted;
        if (!same_goods(order, reservation))
            return &other_goods;
        return is_locked && is_late(order, reservation, limits) ? &unsettled : NULL;
    case LS__ORDER_STATE__CANCELLED:
    case LS__ORDER_STATE__EXPIRED:
    case LS__ORDER_STATE__ABORTED:
        return judge_void(order, reservation, limits);
    default:
        /* A state that is newer than this program. */
        return NULL;
    }
}
