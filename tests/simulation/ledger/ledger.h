#pragma once

/* The judge. It works out by the contract what each answer must be, and ends the run at the first
 * that differs. It hears every answer, even one that is then lost, and includes no header of the
 * product. */

#include "tests/simulation/shop.h"

/* Starts a run. `stock` stays current throughout, and begins with what is on the shelves. */
void ledger_open(const struct stock_view *stock);

/* orders.c */

/* The order service is about to decide something for this order. */
void ledger_visit(int order);
/* `answer` is "OK", a refusal's reason or else its code, or NULL if the call goes on. */
void ledger_hear_answer(const struct attempt *attempt, const char *answer);
/* Stock was told that this order has no Submit, or will never take this hold. */
void ledger_hear_closed_id(int order);
void ledger_hear_refused_hold(int order, enum method method, int id);
/* What a client was shown, or would be if it asked now. */
void ledger_see_order(int order, const struct order_view *view);
/* For the clients, so that most of their requests make sense. */
const struct order_view *ledger_order(int order);

/* dates.c */

void ledger_hear_date(int order, struct dated_units dated);

/* goods.c */

/* Lock has answered, and `stock` does not show it yet. */
void ledger_hear_new_hold(const struct attempt *attempt);
void ledger_hear_shortage(const struct attempt *attempt);
void ledger_hear_conflict(const struct attempt *attempt);

int64_t ledger_shelf(int sku, int warehouse);
/* It has happened; and, later, stock has been told. */
void ledger_note_report(const struct report *report);
void ledger_note_delivery(const struct report *report);

/* What must hold after every step; and once all is quiet. */
void ledger_verify(void);
void ledger_verify_at_rest(void);
