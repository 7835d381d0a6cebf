/* A list of requests, all about one order. Each goes through its reader and the rules of both
 * services, which must agree afterwards. A Settle is only tried out, since it may say anything. */

#include "lib/rpc/envelope.h"
#include "proto/contract/journal_codec.h"
#include "proto/contract/limits.h"
#include "services/order/requests.h"
#include "services/stock/rules/customers.h"
#include "services/stock/rules/locking.h"
#include "services/stock/rules/replay.h"
#include "services/stock/validate.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_REQUESTS = 16, STEP_MS = 100, PAY_WINDOW_MS = 1000, LIMIT_OF_C = 6 };

struct shop {
    struct books books;
    struct order order;
    const struct reservation *reservation;
    struct progress progress;
};

static void replay(struct shop *shop, struct decision *decision)
{
    struct arena *arena = shop->books.arena;
    for (size_t i = 0; i < decision->entry_count; i++) {
        struct status status;
        bool is_valid =
            journal_validate_entry(journal_entry_to_wire(arena, &decision->entries[i]), &status);
        g_assert(is_valid);
    }
    struct resolution resolution = {"o", standing_verdict(order_standing(&shop->order)),
                                    decision->entries, decision->entry_count};
    struct journal_entry rest = journal_rest(1, resolution.verdict, shop->order.shipped_at_ms);
    if (resolution.verdict == VERDICT_DEDUCT || resolution.verdict == VERDICT_RELEASE) {
        resolution.entries = &rest;
        resolution.entry_count = 1;
    }
    struct replay result =
        reservation_replay(arena, shop->reservation, &resolution, false, shop->books.now_ms);
    g_assert(result.outcome == SETTLE_SETTLED || result.outcome == SETTLE_UNCHANGED);
    shop->progress = result.progress;
    if (result.changed) {
        shop->reservation = result.changed;
        replay_book(&shop->books, &result, "");
    }
}

/* False if stock refuses. */
static bool lock(struct shop *shop, const struct decision *decision, struct findings *findings)
{
    struct lock_request request = {
        "o", decision->wanted.hold,
        demand_from(shop->books.arena, decision->wanted.lines, decision->wanted.warehouses),
        .customer_id = decision->wanted.customer_id};
    struct lock_result result = reservation_lock(&shop->books, &request, shop->reservation);
    if (result.changed)
        shop->reservation = result.changed;
    findings->growth = result.outcome == LOCK_HELD ? GROWTH_LOCKED : GROWTH_ENDED;
    findings->allocations = result.allocations;
    return result.outcome == LOCK_HELD || result.outcome == LOCK_ENDED;
}

static bool are_known(const struct shop *shop, struct parts places)
{
    for (const struct part *place = places.items; place < places.items + places.count; place++)
        if (!levels_find(shop->books.levels, *place->sku ? place->sku : "a", place->warehouse))
            return false;
    return true;
}

/* Returns whether the command must be decided again. */
static bool find_out(struct shop *shop, const struct decision *decision, struct findings *findings)
{
    if (decision->need == NEED_LOCK)
        return lock(shop, decision, findings);
    if (decision->need == NEED_SETTLE) {
        g_assert(!findings->progress);
        findings->progress = &shop->progress;
        return true;
    }
    findings->are_places_known = decision->need == NEED_PLACES && are_known(shop, decision->places);
    return findings->are_places_known;
}

static void change(struct shop *shop, struct command command)
{
    command.order_id = "o";
    command.pay_window_ms = command.pay_window_ms > 0 ? command.pay_window_ms : PAY_WINDOW_MS;
    for (bool goes_on = true; goes_on;) {
        struct decision decision =
            order_decide(shop->books.arena, &shop->order, &command, shop->books.now_ms);
        g_assert(decision.refusal.code == CODE_OK || is_utf8(decision.refusal.message));
        shop->order = decision.order;
        replay(shop, &decision);
        goes_on = find_out(shop, &decision, &command.findings);
    }
}

static void require_agreement(const struct shop *shop)
{
    struct levels levels = shop->books.levels;
    for (const struct level *level = levels.items; level < levels.items + levels.count; level++) {
        const struct allocation *own =
            allocations_find(shop->order.allocations, level->sku, level->warehouse);
        g_assert(level->locked ==
                 (own && order_is_live(shop->order.state) ? allocation_open(own) : 0));
    }
}

static void require_right_count(struct shop *shop)
{
    struct allocation own = allocations_sum(allocations_of_sku(shop->order.allocations, "c"));
    int64_t units = order_is_live(shop->order.state) ? own.quantity : own.shipped;
    if (own.quantity > 0)
        g_assert(purchase_room(&shop->books, "c", shop->order.content.customer_id) ==
                 LIMIT_OF_C - units);
}

static void try_settle(const struct shop *shop, const Ls__SettleRequest *request)
{
    struct status status = {0};
    if (!validate_settle(request, &status)) {
        check_refusal(&status);
        return;
    }
    const struct reservation *reservation = shop->reservation;
    struct arena *arena = shop->books.arena;
    for (size_t i = 0; i < request->n_orders; i++) {
        struct resolution resolution = resolution_from_wire(arena, request->orders[i]);
        struct replay result = reservation_replay(arena, reservation, &resolution,
                                                  request->skip_contradictions, shop->books.now_ms);
        if (!result.changed)
            continue;
        /* What it unlocks is exactly what it holds no more. */
        int64_t held =
            reservation
                ? allocations_sum(reservation_held(arena, reservation, HOLD_JOINED)).quantity
                : 0;
        for (unsigned j = 0; j < result.bookings->len; j++)
            held += ((const struct booking *)result.bookings->pdata[j])->change.locked;
        reservation = result.changed;
        g_assert(held ==
                 allocations_sum(reservation_held(arena, reservation, HOLD_JOINED)).quantity);
    }
}

static void serve(struct shop *shop, const struct request_envelope *request)
{
    static const struct {
        const char *name;
        const ProtobufCMessageDescriptor *type;
        request_reader *read;
    } methods[] = {
        {"Submit", &ls__submit_request__descriptor, read_submit},
        {"Pay", &ls__pay_request__descriptor, read_pay},
        {"Extend", &ls__extend_request__descriptor, read_extend},
        {"Confirm", &ls__confirm_request__descriptor, read_confirm},
        {"Cancel", &ls__cancel_request__descriptor, read_cancel},
        {"Amend", &ls__amend_request__descriptor, read_amend},
        {"Ship", &ls__ship_request__descriptor, read_ship},
        {"Return", &ls__return_request__descriptor, read_return},
        {"Settle", &ls__settle_request__descriptor},
    };
    for (size_t i = 0; request->body && i < G_N_ELEMENTS(methods); i++) {
        if (!bytes_equal(request->method, bytes_of(methods[i].name)))
            continue;
        struct status status = {0};
        struct command command;
        const void *message = decode_object(shop->books.arena, methods[i].type, request->body,
                                            DECODE_TOLERANT, &status);
        if (message && !methods[i].read)
            try_settle(shop, message);
        else if (message && methods[i].read(shop->books.arena, message, &command, &status))
            change(shop, command);
        else
            check_refusal(&status);
    }
}

static void fuzz(struct arena *arena, struct bytes input)
{
    struct status status = {0};
    struct document document;
    if (!document_open(&document, input, DOCUMENT_MAX_REQUEST_VALUES, &status))
        return;
    struct level levels[] = {
        {"a", "x", 3},
        {"a", "y", LIMIT_AMOUNT},
        {"b", "x", 5},
        {"b", "y"},
        {"c", "x", 2, .rules = {[RULE_KEEP_BACK] = 1, [RULE_BACKORDER_LIMIT] = 2}},
        {"c", "y", 1, .priority = 1, .rules[RULE_INCOMING] = 3}};
    struct shop shop = {books_open(arena), order_absent("o")};
    shop.books.levels = (struct levels){levels, G_N_ELEMENTS(levels)};
    limit_set(&shop.books, "c", LIMIT_OF_C, "");
    size_t count = document.root.type == MSGPACK_OBJECT_ARRAY ? document.root.via.array.size : 0;
    for (size_t i = 0; i < MIN(count, MAX_REQUESTS); i++) {
        struct request_envelope request;
        shop.books.now_ms += STEP_MS;
        if (envelope_read_request(&document.root.via.array.ptr[i], &request, &status))
            serve(&shop, &request);
        require_agreement(&shop);
        require_right_count(&shop);
    }
    document_close(&document);
}
