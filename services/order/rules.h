#pragma once

/* An order's life. These functions see only values: no SQL, socket or clock. */

#include "lib/base/status.h"
#include "lockstock/v1/order.pb-c.h"

/* The state of an id that has no row. */
#define ORDER_ABSENT LS__ORDER_STATE__ORDER_STATE_UNSPECIFIED

struct order {
    Ls__Order view;
    /* Its SubmitRequest, packed: what a repeat must equal. Empty if no Submit got that far. */
    struct bytes content;
};

enum command_kind {
    /* The ends of a Submit: its stock is locked; its hook refused; its id was seen to have a row;
     * its id's reservation is final. */
    COMMAND_SAVE,
    COMMAND_REFUSE,
    COMMAND_REPEAT,
    COMMAND_SPENT,
    COMMAND_PAY,
    COMMAND_EXTEND,
    COMMAND_CANCEL,
    COMMAND_SHIP,
    /* Closes an id that has no row. */
    COMMAND_FENCE,
    /* Asks for nothing but the expiry that every command begins with. */
    COMMAND_EXPIRE,
};

struct command {
    enum command_kind kind;
    const char *order_id;
    /* For the ends of a Submit. */
    const struct order *draft;
    /* A payment's id, or a reason. */
    const char *text;
    /* A pay window, a new expiry, or a shipping time. */
    int64_t time_ms;
};

struct order order_absent(const char *order_id);
/* An absent order with the request's content. It borrows both arguments. */
struct order order_draft(const Ls__SubmitRequest *request, struct bytes content);
/* False if the sum of quantity times price passes the limit. */
bool order_total(Ls__Line *const *lines, size_t count, int64_t *total);

/* Both return whether the order changed, by one version. */
bool order_expire_if_due(struct order *order, int64_t now_ms);
/* Call `order_expire_if_due` first. `outcome` gets the caller's answer, which is OK or a refusal.
 */
bool order_apply(struct order *order, const struct command *command, int64_t now_ms,
                 struct status *outcome);

bool order_is_final(Ls__OrderState state);
/* For any state but ORDER_ABSENT, which must be fenced first. */
Ls__Verdict order_verdict(Ls__OrderState state);
