#pragma once

/* The simulated services, and the messages between them. Each message is one transaction of its
 * receiver, so losing one is also the death of whoever was waiting for it. */

#include "services/order/rules/decide.h"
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
    /* A warehouse's. */
    struct report report;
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

/* calls.c and checks.c */

void call_start(const struct request *request);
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

/* stock_service.c */

extern struct stock_view stock_view;

void stock_service_start(void);
/* Tells `attempt` what was granted. */
struct lock_result stock_service_lock(struct attempt *attempt, const struct decision *decision);
struct replay stock_service_settle(int order, const struct resolution *resolution);
void stock_service_take_report(struct message *message);
/* Brings `stock_view` up to date with the orders. */
void stock_service_note_lag(void);
void stock_service_tick(void);

/* views.c */

struct units view_open_units(struct allocations allocations);
struct order_view view_order(const struct order *order);
/* Only its method and its id. */
struct hold_view view_hold_name(const char *name);
void view_reservation(const struct reservation *reservation, struct reservation_view *view);
