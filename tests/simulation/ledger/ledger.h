#pragma once

/* The judge. It works out by the contract what each answer must be, and ends the run at the first
 * that differs. It hears every answer, even one that is then lost, and includes no header of the
 * product. */

#include "tests/simulation/shop.h"

/* Starts a run. `stock` stays current throughout. All shelves are empty. */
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

/* sales.c */

/* Lock has answered, and `stock` does not show it yet. */
void ledger_hear_lock(const struct attempt *attempt, const struct lock_view *lock);
void ledger_hear_availability(int sku, const struct buyer *buyer,
                              const struct availability_view *view);

/* books.c */

/* Stock has answered, and `stock` shows it. */
void ledger_hear_chore(const struct chore *chore, const struct answer *answer);
/* Stock has booked an order's shipment or return. */
void ledger_hear_move(int order, struct dated_move move);

/* goods.c */

int64_t ledger_shelf(int sku, int warehouse);
/* The staff have done it, and stock does not know yet. */
void ledger_note_work(const struct chore *chore);

/* What must hold after every step; and once all is quiet. */
void ledger_verify(void);
void ledger_verify_at_rest(void);
