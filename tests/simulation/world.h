#pragma once

/* The simulated services, and the messages between them. Each message is one transaction of its
 * receiver, so losing one is also the death of whoever was waiting for it. */

#include "services/order/rules/decide.h"
#include "services/stock/rules/customers.h"
#include "services/stock/rules/locking.h"
#include "services/stock/rules/replay.h"
#include "tests/simulation/ledger/ledger.h"
#include "tests/simulation/tally.h"
#include "tests/simulation/trace.h"
#include "tests/unit/support/dice.h"

enum { RECHECK_MS = 150, REMIND_MS = 300, MAX_LATENESS_MS = 3 * DELAY_MS, MAX_WINDOW_MS = 1500 };

/* What one seed has chosen. */
extern struct world {
    /* All of a run's memory. */
    struct arena arena;
    /* Of a hundred messages. */
    int lost, late, repeated;
    bool has_hook, has_old_worker;
    /* Without the sweep and the owed reminders, the first reminders must be enough. */
    bool has_backstops;
    /* Clients make up the dates of shipments and returns. No count is taken, as it would differ. */
    bool has_false_dates;
    /* Without these, all stock is simply for sale. */
    bool has_rules, has_limits;
} world;

extern const char *const order_ids[ORDERS];

/* Returns the number of steps. */
int64_t world_run(unsigned seed);

/* bag.c */

/* All that its sender remembers goes with it, so that a copy can go on by itself. */
struct message {
    void (*deliver)(struct message *message);
    int order;
    int64_t due_at_ms;
    /* A call's. */
    struct attempt attempt;
    struct command command;
    const struct decision *decision;
    /* A check's; a revival has a resolution too. */
    const struct progress *progress;
    struct resolution resolution;
    bool is_from_old_worker;
    /* The staff's. */
    struct chore chore;
};

/* Sends a copy, which may be lost, late or repeated. */
void bag_send(const struct message *message, void (*deliver)(struct message *), int delay_ms);
/* This one arrives once, and on time. */
void bag_put(const struct message *message, void (*deliver)(struct message *), int delay_ms);
/* Delivers the next message, unless there is none that is due by then. */
bool bag_deliver(int64_t until_ms);

/* people.c */

void people_start(void);
void people_act(void);
/* Returns an index of `choices`, each as likely as its value says. */
int pick_by_weight(const int *choices, int count);
struct buyer pick_buyer(void);

/* staff.c */

/* Stocks the shelves, and sets the first rules. */
void staff_start(void);
void staff_act(void);

/* calls.c and checks.c */

void call_start(const struct request *request);
struct lines lines_of(const struct items *items);
struct names buyer_warehouses(const struct buyer *buyer);
const char *buyer_customer_id(const struct buyer *buyer);
void check_remind(int order, int delay_ms);

/* order_service.c */

void order_service_start(void);
/* One transaction. `attempt` is NULL unless the command is a client's. */
const struct decision *order_service_decide(int order, const struct command *command,
                                            const struct attempt *attempt);
/* Resolve; and its last part, which a revival uses too. */
struct resolution order_service_resolve(int order, const struct progress *progress);
struct resolution order_service_resolution(int order, const struct progress *progress,
                                           struct names refused_holds);
int64_t order_service_journal_length(int order);
bool order_service_is_owed(int order);
void order_service_tick(void);

/* stock_tables.c */

extern struct stock_view stock_view;

void stock_tables_start(void);
/* Each begins a transaction. The first has what Lock and Availability load: the levels that exist,
 * the limits, and the customer's purchases. The second has the levels of `keys`, stored or not. */
struct books stock_tables_open_sale(const char *customer_id);
struct books stock_tables_open(struct levels keys);
void stock_tables_commit(const struct books *books);
void stock_tables_set_warehouse(int place, struct warehouse warehouse);
int64_t stock_tables_moved_since(const struct level *level, int64_t since_ms);

/* stock_chores.c */

/* Returns whether stock has accepted it. */
bool stock_chores_take(const struct chore *chore);

/* stock_service.c */

void stock_service_start(void);
/* Tells `attempt` what was granted. */
struct lock_result stock_service_lock(struct attempt *attempt, const struct decision *decision);
struct replay stock_service_settle(int order, const struct resolution *resolution);
/* Asks Availability, and tries its answer on Lock. Nothing is stored. */
void stock_service_probe(int sku, const struct buyer *buyer);
/* Brings `stock_view` up to date with the orders. */
void stock_service_note_lag(void);
void stock_service_tick(void);

/* views.c */

struct units view_open_units(struct allocations allocations);
struct units view_backordered(struct allocations allocations);
struct answer view_answer(const char *outcome, struct shortages shortages);
struct order_view view_order(const struct order *order);
/* Only its method and its id. */
struct hold_view view_hold_name(const char *name);
void view_reservation(const struct reservation *reservation, struct reservation_view *view);
