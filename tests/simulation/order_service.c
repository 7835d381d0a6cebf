/* The order service's rules and packing, over tables in memory. */

#include "lib/codec/decode.h"
#include "lib/codec/stored.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/journal_codec.h"
#include "services/order/store/packing.h"
#include "tests/simulation/world.h"

/* A short page, so that replays take several turns. */
enum { PAGE_ENTRIES = 3, MAX_ENTRIES = 2 * IDS };

static struct row {
    /* As it was read back. */
    struct order order;
    /* Written only once. */
    struct bytes content, allocations;
    Ls__JournalEntry *entries[MAX_ENTRIES];
    /* The entries after this number are owed. */
    int64_t confirmed, remind_at_ms;
} rows[ORDERS];

void order_service_start(void)
{
    for (int i = 0; i < ORDERS; i++)
        rows[i] = (struct row){order_absent(order_ids[i])};
}

static void write_order(int number, const struct order *order)
{
    struct arena *arena = &world.arena;
    struct row *row = &rows[number];
    if (row->order.state == ORDER_ABSENT) {
        row->content = order_pack_content(arena, order);
        row->allocations = allocations_pack(arena, order->allocations);
    }
    row->order = (struct order){order->id,
                                order->state,
                                order->version,
                                .payment_id = order->payment_id,
                                .close_reason = order->close_reason,
                                .close_change_id = order->close_change_id,
                                .created_at_ms = order->created_at_ms,
                                .expires_at_ms = order->expires_at_ms,
                                .paid_at_ms = order->paid_at_ms,
                                .shipped_at_ms = order->shipped_at_ms,
                                .closed_at_ms = order->closed_at_ms,
                                .has_journal = order->has_journal,
                                .stored_entries = order->stored_entries};
    REQUIRE(order_unpack(arena, row->content, row->allocations, order_pack_life(arena, order),
                         &row->order),
            number, "its row cannot be read back");
    TRACE(number, "    now %s, version %" PRId64 ", with %" PRId64 " entries and open %s",
          state_names[order->state], order->version, order->stored_entries,
          units_text((struct units[]){view_open_units(order->allocations)}));
}

static void write_entry(int order, const struct journal_entry *entry)
{
    struct arena *arena = &world.arena;
    struct row *row = &rows[order];
    Ls__JournalEntry *stored =
        stored_unpack(arena, &ls__journal_entry__descriptor,
                      stored_pack(arena, &journal_entry_to_wire(arena, entry)->base));
    struct status status = {0};
    REQUIRE(stored && journal_validate_entry(stored, &status), order, "a bad entry: %s",
            status.message);
    g_assert(entry->number <= MAX_ENTRIES);
    row->entries[entry->number - 1] = stored;
    if (row->confirmed == entry->number - 1)
        row->remind_at_ms = now_ms + REMIND_MS;
}

static const char *answer_of(const struct decision *decision)
{
    if (decision->need != NEED_NOTHING)
        return NULL;
    return *decision->refusal.reason ? decision->refusal.reason : code_name(decision->refusal.code);
}

static void show_order(int number, const struct order *order)
{
    struct order_view view = view_order(order);
    ledger_see_order(number, &view);
}

const struct decision *order_service_decide(int order, const struct command *command,
                                            const struct attempt *attempt)
{
    struct decision *decision = ARENA_NEW(&world.arena, struct decision);
    bool was_absent = rows[order].order.state == ORDER_ABSENT;
    *decision = order_decide(&world.arena, &rows[order].order, command, now_ms);
    if (attempt)
        TRACE(order, "%s: %s", request_text(attempt->request),
              answer_of(decision) ? answer_of(decision) : "goes on");
    if (decision->must_write)
        write_order(order, &decision->order);
    for (size_t i = 0; i < decision->entry_count; i++)
        write_entry(order, &decision->entries[i]);
    if (decision->needs_reminder)
        check_remind(order, 0);

    ledger_visit(order);
    if (command->kind == COMMAND_FENCE && was_absent)
        ledger_hear_closed_id(order);
    for (size_t i = 0; i < decision->refused_holds.count; i++) {
        struct hold_view hold = view_hold_name(decision->refused_holds.items[i]);
        TRACE(order, "    refuses %s", decision->refused_holds.items[i]);
        ledger_hear_refused_hold(order, hold.method, hold.id);
    }
    if (attempt)
        ledger_hear_answer(attempt, answer_of(decision));
    show_order(order, &decision->order);
    show_order(order, &rows[order].order);
    return decision;
}

struct resolution order_service_resolution(int order, const struct progress *progress,
                                           struct names refused_holds)
{
    struct row *row = &rows[order];
    struct standing standing = order_standing(&row->order);
    Ls__Resolution *resolution = message_new(&world.arena, &ls__resolution__descriptor);
    enum verdict verdict = standing_verdict(standing);
    int64_t after = MIN(progress ? progress->applied : row->confirmed, standing.stored_entries);
    resolution->order_id = order_ids[order];
    resolution->verdict = (Ls__Verdict)verdict;
    resolution->shipped_at_ms = verdict == VERDICT_DEDUCT ? standing.shipped_at_ms : 0;
    resolution->refused_holds = refused_holds.items;
    resolution->n_refused_holds = refused_holds.count;
    resolution->entries = row->entries + after;
    resolution->n_entries = (size_t)MIN(standing.stored_entries - after, PAGE_ENTRIES);
    return resolution_from_wire(&world.arena, resolution);
}

struct resolution order_service_resolve(int order, const struct progress *progress)
{
    struct row *row = &rows[order];
    struct names refused_holds = {0};
    if (row->order.state == ORDER_ABSENT || (progress && progress->hold_count > 0)) {
        struct command fence = {COMMAND_FENCE, order_ids[order], .findings.progress = progress};
        refused_holds = order_service_decide(order, &fence, NULL)->refused_holds;
    }
    if (progress && row->order.has_journal)
        row->confirmed = MAX(row->confirmed, progress->applied);
    return order_service_resolution(order, progress, refused_holds);
}

int64_t order_service_journal_length(int order)
{
    return standing_journal_length(order_standing(&rows[order].order));
}

bool order_service_is_owed(int order)
{
    return rows[order].confirmed < rows[order].order.stored_entries;
}

static void expire(struct message *message)
{
    TRACE(message->order, "the expiry's timer");
    tally("timer", "expiry");
    order_service_decide(message->order,
                         &(struct command){COMMAND_EXPIRE, order_ids[message->order]}, NULL);
}

void order_service_tick(void)
{
    for (int order = 0; order < ORDERS; order++) {
        struct row *row = &rows[order];
        if (row->order.state == ORDER_UNPAID && row->order.expires_at_ms <= now_ms)
            bag_send(&(struct message){.order = order}, expire, 0);
        if (world.has_backstops && order_service_is_owed(order) && row->remind_at_ms <= now_ms) {
            TRACE(order, "reminds of what is owed");
            tally("timer", "owed");
            row->remind_at_ms = now_ms + REMIND_MS;
            check_remind(order, 0);
        }
    }
}
