"""Each safeguard, how to remove every layer of it, and the tests that must then fail."""

from dataclasses import dataclass

from .patch import Patch


@dataclass(frozen=True)
class Control:
    name: str
    fault: str
    marker: str
    patches: list[Patch]
    # A test, and what its failure must say, so that it cannot fail for some other reason.
    tests: dict[str, str]


@dataclass(frozen=True)
class ClusterControl:
    """The short chaos run on a cluster must fail."""

    name: str
    fault: str
    patches: list[Patch]
    # Its checks, of which at least one must be among those that fail.
    checks: tuple[str, ...]


ORDER_RULES = "services/order/rules/decide.c"
GROWTH = "services/order/rules/growth.c"
PAY = "services/order/rules/pay.c"
AMEND = "services/order/rules/amend.c"
ORDER_STORE = "services/order/store/orders.c"
LOCKING = "services/stock/rules/locking.c"
REPLAY = "services/stock/rules/replay.c"
CUSTOMERS = "services/stock/rules/customers.c"
GALERA = "lib/db/galera.c"
RELAY = "lib/outbox/relay.c"
SAFEGUARDS = "test_safeguards.py::"
STORIES = "test_stock_stories.py::"
JOURNAL = "test_journal_safeguards.py::"

IF_REPEATED = "if (hold || (existing && !*request->hold))"
OLD_ENTRIES_APPLY = Patch(REPLAY, "number == replaying.reservation.applied + 1",
                          "number <= replaying.reservation.applied + 1")
# This is what makes a write that matched no row run its transaction again.
NO_ROW_COUNT = Patch("lib/db/bulk.c", "mysql_stmt_affected_rows(statement) == count", "true")
NO_ROW_LOCKS = Patch("lib/db/held.c", 'BRIEFLY "%s FOR UPDATE"', 'BRIEFLY "%s"')
# A write that meets another's row gives up at once, and its transaction reads again.
WRITES_WAIT = Patch("lib/db/connection.c", "wait_timeout = 0", "wait_timeout = 2")

CONTROLS = [
    Control(
        "fence", "Resolve only reads, and takes no row for no order", "guards_fence",
        [Patch(ORDER_RULES, "command->kind == COMMAND_FENCE", "false"),
         Patch("services/order/rules/order.c", "return VERDICT_NONE;", "return VERDICT_RELEASE;")],
        {SAFEGUARDS + "test_a_slow_submit_cannot_commit_after_its_stock_was_released":
            "'OK' == 'ABORTED'",
         SAFEGUARDS + "test_a_fence_that_meets_a_committing_submit_holds": "'RELEASE' == 'HOLD'"}),
    Control(
        "fence-commit", "a commit that was not confirmed counts as done", "guards_fence_commit",
        [Patch("lib/db/transaction.c", "&& commit(db))", "&& (commit(db) || true))")],
        {SAFEGUARDS + "test_a_fence_that_failed_to_commit_releases_nothing": "'OK' in"}),
    Control(
        "lock-idempotency", "a repeated Lock locks again", "guards_lock_idempotency",
        [Patch(LOCKING, IF_REPEATED, "if (existing && existing->state != RESERVATION_LOCKED)")],
        {SAFEGUARDS + "test_a_resent_lock_locks_once": "(10, 6) == (10, 3)",
         SAFEGUARDS + "test_two_replicas_locking_one_order_lock_once": "OUT_OF_STOCK"}),
    Control(
        "lock-content", "a repeated Lock may ask for other goods", "guards_lock_content",
        [Patch(LOCKING, "!lines_equal(locked->lines, request->demand.lines)", "false")],
        {SAFEGUARDS + "test_an_order_for_two_never_rests_on_a_lock_for_one":
            "'OK' == 'ALREADY_EXISTS'"}),
    Control(
        "final-reservations", "a late Lock ignores a final reservation",
        "guards_final_reservations",
        [Patch(LOCKING, IF_REPEATED, "if (existing && existing->state == RESERVATION_LOCKED)")],
        {SAFEGUARDS + "test_a_late_lock_leaves_a_final_reservation_final[SHIPPED-7]": "'HELD'"}),
    Control(
        "level-lock", "Lock reads a level without locking its row", "guards_level_lock",
        [Patch("services/stock/store/levels.c", "access, &rows, OF_SKUS",
               "ROWS_READ, &rows, OF_SKUS"), WRITES_WAIT],
        {SAFEGUARDS + "test_two_replicas_never_both_lock_the_last_unit": "['HELD', 'HELD']"}),
    Control(
        "settle-compare", "Settle ends a reservation in any state", "guards_settle_cas",
        [OLD_ENTRIES_APPLY,
         Patch(REPLAY, "reservation_held(replaying->arena, reservation, HOLD_JOINED)",
               "reservation_allocations(replaying->arena, reservation)")],
        {SAFEGUARDS + "test_a_repeated_verdict_moves_nothing[CANCELLED-RELEASE-10]":
            "'SETTLED' == 'UNCHANGED'"}),
    Control(
        "settle-cas", "Settle writes although another has ended the reservation meanwhile",
        "guards_settle_cas",
        [NO_ROW_LOCKS, WRITES_WAIT, NO_ROW_COUNT],
        {SAFEGUARDS + "test_two_replicas_settling_one_order_release_once":
            "['SETTLED', 'SETTLED']"}),
    Control(
        "order-compare", "Pay takes an order in any state", "guards_order_cas",
        [Patch(PAY, "order->state == ORDER_UNPAID || order_is_owing(order)", "true")],
        {SAFEGUARDS + "test_pay_never_overwrites_expired": "'OK' == 'ORDER_EXPIRED'"}),
    Control(
        "order-cas", "an order changes with no row lock and no version check", "guards_order_cas",
        [NO_ROW_LOCKS, WRITES_WAIT, Patch(ORDER_STORE, "AND revision = ?", "AND ? >= 0")],
        {SAFEGUARDS + "test_of_two_replicas_changing_one_order_the_second_sees_the_first"
                      "[False-Cancel-Pay-ORDER_CLOSED-CANCELLED]": "('OK', 'OK')"}),
    Control(
        "abort-only-without-row", "ABORTED replaces an order that was saved meanwhile",
        "guards_abort_only_without_row",
        [Patch(ORDER_STORE, "INSERT INTO orders", "REPLACE INTO orders"), NO_ROW_COUNT,
         WRITES_WAIT],
        {SAFEGUARDS + "test_a_late_refusal_never_overwrites_shipped": "HOOK_REFUSED",
         SAFEGUARDS + "test_a_fence_that_meets_a_committing_submit_holds": "'RELEASE' == 'HOLD'"}),
    Control(
        "expiry", "an unpaid order never expires", "guards_expiry",
        [Patch(ORDER_RULES, "now_ms >= order->expires_at_ms", "false")],
        {"test_stories.py::test_when_nobody_pays_the_stock_comes_back": "it is 'LOCKED'"}),
    Control(
        "outbox", "messages die with their process, as they would in its memory", "guards_outbox",
        [Patch(RELAY, "static bool claim(",
               "static int64_t started_ms;\n"
               "__attribute__((constructor)) static void note_start(void)\n"
               "{ started_ms = g_get_real_time() / 1000; }\n"
               "static bool claim("),
         Patch(RELAY, "WHERE leased_until_ms <= ?",
               "WHERE created_at_ms >= ? AND leased_until_ms <= ?"),
         Patch(RELAY, "DB_ARGS(DB_INT(now_ms), ", "DB_ARGS(DB_INT(started_ms), DB_INT(now_ms), ")],
        {"test_outbox.py::test_orders_go_on_without_the_broker_and_are_announced_later"
         "[after a crash]": "it is (100, 55)"}),
    Control(
        "outbox-confirm", "an entry is deleted although the broker did not take it",
        "guards_outbox",
        [Patch(RELAY, "if (carrier->is_confirmed)", "if (true)")],
        {"test_outbox.py::test_a_message_that_the_broker_returns_is_kept": "it is 'LOCKED'"}),
    Control(
        "sweep", "a lock whose reminder was lost is never announced again", "guards_sweep",
        [Patch("services/stock/sweep.c", "store_claim_due_checks(db, LIMIT_KEYS,",
               "store_claim_due_checks(db, 0,")],
        {"test_sweep.py::test_a_lost_reminder_leaks_no_stock[purged]": "it is 'LOCKED'"}),
    Control(
        "hold-fence", "a hold's check frees it, and does not record the refusal",
        "guards_hold_fence",
        [Patch(GROWTH, "record_refusal(decision, hold->name, (struct bytes){0}, &cause);", "")],
        {JOURNAL + "test_a_slow_change_cannot_take_a_hold_that_its_check_has_freed":
            "['OK', 'OK'] =="}),
    Control(
        "number-applied", "stock applies an entry again", "guards_number_applied",
        [OLD_ENTRIES_APPLY],
        {JOURNAL + "test_an_older_resolution_frees_nothing_twice": "(10, 4) == (10, 6)"}),
    Control(
        "hold-check", "a pending hold has no delayed check", "guards_hold_check",
        [Patch("services/stock/steps/lock.c", "outbox_add(&outbox, &reminder);",
               "if (locking->growing_ids->len == 0) outbox_add(&outbox, &reminder);")],
        {JOURNAL + "test_a_change_that_dies_after_its_lock_leaks_no_stock[check]":
            "to be (10, 3)"}),
    Control(
        "hold-sweep", "the sweep does not come for a pending hold", "guards_hold_check",
        [Patch(LOCKING, "changed.next_check_at_ms =",
               "if (!*request->hold) changed.next_check_at_ms =")],
        {JOURNAL + "test_a_change_that_dies_after_its_lock_leaks_no_stock[sweep]":
            "to be (10, 3)"}),
    Control(
        "ended-holds", "stock forgets a hold that has ended", "guards_ended_holds",
        [Patch(LOCKING, IF_REPEATED,
               "if ((hold && hold->state != HOLD_ENDED) || (existing && !*request->hold))")],
        {JOURNAL + f"test_a_late_lock_never_holds_again_what_has_ended[{ending}]": "'HELD'"
         for ending in ("refused", "shipped")}),
    Control(
        "refused-revival", "a revival's refusal is not recorded", "guards_refused_revival",
        [Patch(PAY, "record_refusal(decision,", "if (false) record_refusal(decision,")],
        {JOURNAL + "test_a_refunded_payment_never_revives_the_order": "'OK' == 'ORDER_EXPIRED'"}),
    Control(
        "owed-entries", "an entry whose reminder was lost is never announced again",
        "guards_owed_entries",
        [Patch("services/order/store/journal.c", "DB_INT(now_ms), DB_INT(LIMIT_KEYS)",
               "DB_INT(now_ms), DB_INT(0)")],
        {JOURNAL + "test_a_return_and_a_part_shipment_reach_stock_although_every_queue_is_purged":
            "it is (7, 0)"}),
    Control(
        "journal-opened", "an Amend opens the journal only after its Lock",
        "guards_journal_opened",
        [Patch(AMEND, "record_journal_start(decision);", ""),
         Patch(AMEND, "struct decision trial = *decision;",
               "record_journal_start(decision); struct decision trial = *decision;"),
         Patch(GROWTH, "g_assert(!*hold || decision->order.has_journal);", "")],
        {JOURNAL + "test_an_order_judges_a_hold_from_the_moment_it_is_locked":
            "'HOLD' == 'REPLAY'"}),
    Control(
        "limit-count", "what a customer locks is not counted", "guards_limit_count",
        [Patch(CUSTOMERS, "->added_units += units;", "->added_units += 0;")],
        {STORIES + "test_each_customer_gets_one_however_often_they_try": "{'OK': 50}"}),
    Control(
        "limit-uncount", "freed units still count against their customer", "guards_limit_uncount",
        [Patch(CUSTOMERS, "if (freed.units > 0)", "if (false)")],
        {STORIES + "test_a_customer_who_cancels_can_buy_again": "sells 0, not 1"}),
    Control(
        "limit-customer", "a repeated Lock may be for another customer", "guards_limit_customer",
        [Patch(LOCKING, "counts_for_another(hold->allocations, request->customer_id)", "false")],
        {"test_customer_limits.py::test_a_lock_that_counts_for_one_customer_serves_no_other":
            "'OK' == 'ALREADY_EXISTS'"}),
    Control(
        "transfer-locked", "a transfer may take locked units", "guards_transfer_locked",
        [Patch("services/stock/rules/changes.c", "MAX(source->on_hand - source->locked, 0)",
               "MAX(source->on_hand, 0)")],
        {STORIES + "test_of_ten_units_with_eight_locked_two_can_move": "'available': -8"}),
    Control(
        "incoming", "goods that arrive do not lower `incoming`", "guards_incoming",
        [Patch("services/stock/rules/levels.c", "level->rules[RULE_INCOMING] -= expected;", "")],
        {STORIES + "test_a_hundred_on_their_way_sell_once_before_and_after_they_arrive":
            "70 == 40"}),
    Control(
        "feed-places", "the feed goes by ids, and so passes over a late commit",
        "guards_feed_places",
        [Patch("lib/feed/parcels.c", "WHERE place = 0 ORDER BY id",
               "WHERE place = 0 AND id > (SELECT IFNULL(MAX(id), 0) FROM events WHERE place > 0)"
               " ORDER BY id")],
        {"test_feed_faults.py::test_an_event_that_commits_after_one_with_a_later_id_is_not_skipped":
            "the late commit gave 0 events"}),
    Control(
        "roles", "any role may call what some role may", "guards_roles",
        [Patch("proto/contract/access.c", "return grant->roles & bit;", "return true;")],
        {SAFEGUARDS + "test_a_role_that_may_only_read_changes_nothing":
            "'OK' == 'PERMISSION_DENIED'"}),
]

CLUSTER_CONTROLS = [
    ClusterControl(
        "sync-wait", "a Galera node answers before it has applied what others have committed",
        [Patch(GALERA, "wsrep_sync_wait = 1", "wsrep_sync_wait = 0")], ("stale-read",)),
    ClusterControl(
        "turn", "two Galera nodes write at once, with only certification between them",
        [Patch("lib/db/transaction.c", "? galera_prove_turn(db) :", "? true :")],
        ("lost-write", "wrong-locked", "wrong-on-hand", "wrong-feed", "wrong-crossing",
         "wrong-purchases", "oversold", "over-limit")),
]
