#include "proto/contract/limits.h"
#include "services/order/rules/steps.h"

#include <inttypes.h>

/* One SKU that the request removes. */
struct removal {
    int64_t quantity;
    /* On the order's `no_stock` lines; and on the request's stocked ones. */
    int64_t unstocked, added;
    /* What is still to be taken off the order's lines. */
    int64_t left;
};

struct amending {
    struct decision *decision;
    /* The request's removals, summed, and a `struct removal` for each by SKU. */
    struct lines removed_skus;
    GHashTable *removals;
    /* The net increase. It follows from the request alone, so that a retry locks the same. */
    struct lines growth;
    struct detail detail;
};

static struct amending weigh(struct decision *decision)
{
    struct arena *arena = decision->arena;
    struct lines add = decision->command->add;
    struct amending amending = {decision,
                                lines_summed(arena, decision->command->remove),
                                arena_map(arena),
                                {ARENA_ARRAY(arena, struct line, add.count)},
                                {add, .reason = decision->command->reason}};
    for (size_t i = 0; i < amending.removed_skus.count; i++) {
        const struct line *line = &amending.removed_skus.items[i];
        struct removal removal = {line->quantity, .left = line->quantity};
        g_hash_table_insert(amending.removals, (void *)line->sku,
                            arena_copy(arena, &removal, sizeof removal));
    }
    for (size_t i = 0; i < add.count; i++) {
        struct line line = add.items[i];
        struct removal *removal = g_hash_table_lookup(amending.removals, line.sku);
        if (removal && !line.no_stock) {
            line.quantity -= MAX(removal->quantity - removal->added, 0);
            removal->added += add.items[i].quantity;
        }
        if (line.quantity > 0)
            amending.growth.items[amending.growth.count++] = line;
    }
    return amending;
}

static bool require_open_order(struct decision *decision)
{
    const struct order *order = &decision->order;
    int64_t if_version = decision->command->if_version;
    if (order->state == ORDER_SHIPPED)
        return status_refuse(&decision->refusal, "ALREADY_SHIPPED",
                             "order %s has shipped; use Return", order->id);
    if (!require_not_void(decision, ""))
        return false;
    return if_version == 0 || if_version == order->version ||
           status_refuse(&decision->refusal, "ORDER_CHANGED",
                         "order %s has version %" PRId64 ", not %" PRId64, order->id,
                         order->version, if_version);
}

/* A partly shipped order cannot be cancelled, so no limit keeps it from dropping the rest. */
static bool require_room(struct decision *decision, struct lines lines, int64_t total)
{
    const struct order *order = &decision->order;
    int64_t open_units = -allocations_sum(order->allocations).shipped;
    bool has_shipped = open_units < 0;
    for (size_t i = 0; i < lines.count; i++)
        open_units += lines.items[i].no_stock ? 0 : lines.items[i].quantity;
    if (has_shipped && open_units == 0 && total <= order->total)
        return true;
    if (order_is_frozen(order))
        return status_refuse(
            &decision->refusal, "TOO_MANY_CHANGES",
            "order %s has refused %d changes and payments, and can be amended no more", order->id,
            LIMIT_REFUSALS);
    return require_room_for_change(decision);
}

static bool require_removable(struct amending *amending)
{
    const struct order *order = &amending->decision->order;
    for (size_t i = 0; i < order->lines.count; i++) {
        struct removal *removal =
            g_hash_table_lookup(amending->removals, order->lines.items[i].sku);
        if (removal && order->lines.items[i].no_stock)
            removal->unstocked += order->lines.items[i].quantity;
    }
    int64_t *left = ARENA_ARRAY(amending->decision->arena, int64_t, amending->removed_skus.count);
    for (size_t i = 0; i < amending->removed_skus.count; i++) {
        const char *sku = amending->removed_skus.items[i].sku;
        struct allocation sum = allocations_sum(allocations_of_sku(order->allocations, sku));
        left[i] = allocation_open(&sum) +
                  ((struct removal *)g_hash_table_lookup(amending->removals, sku))->unstocked;
    }
    return require_enough(amending->decision, amending->removed_skus, left, "MORE_THAN_OPEN",
                          "open");
}

static struct lines without_empty(struct lines lines)
{
    size_t kept = 0;
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].quantity > 0)
            lines.items[kept++] = lines.items[i];
    return (struct lines){lines.items, kept};
}

static struct lines amended_lines(struct amending *amending)
{
    struct arena *arena = amending->decision->arena;
    struct lines old = amending->decision->order.lines;
    struct lines add = amending->detail.added;
    struct lines lines = {ARENA_ARRAY(arena, struct line, old.count + add.count),
                          old.count + add.count};
    struct lines removed = {ARENA_ARRAY(arena, struct line, old.count), old.count};
    for (size_t i = old.count; i-- > 0;) {
        struct removal *removal = g_hash_table_lookup(amending->removals, old.items[i].sku);
        lines.items[i] = removed.items[i] = old.items[i];
        removed.items[i].quantity = removal ? MIN(removal->left, old.items[i].quantity) : 0;
        lines.items[i].quantity -= removed.items[i].quantity;
        if (removal)
            removal->left -= removed.items[i].quantity;
    }
    for (size_t i = 0; i < add.count; i++)
        lines.items[old.count + i] = add.items[i];
    amending->detail.removed = without_empty(removed);
    return without_empty(lines);
}

static bool require_fit_lines(struct decision *decision, struct lines lines, int64_t *total)
{
    const struct order *order = &decision->order;
    if (lines.count == 0)
        return status_refuse(&decision->refusal, "NOTHING_LEFT",
                             "this would leave order %s empty; use Cancel", order->id);
    if (lines.count > LIMIT_LINES)
        return status_invalid(&decision->refusal, "the order would have %zu lines; the limit is %d",
                              lines.count, LIMIT_LINES);
    return order_require_steady_skus(
               (struct lines[]){order->content.lines, order->added_skus, decision->command->add}, 3,
               &decision->refusal) &&
           order_total(lines, total, &decision->refusal);
}

static struct lines with_added_skus(const struct decision *decision)
{
    struct lines old = decision->order.added_skus;
    struct lines add = decision->command->add;
    struct lines submitted = decision->order.content.lines;
    if (add.count == 0)
        return old;
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < submitted.count; i++)
        g_hash_table_add(known, (void *)submitted.items[i].sku);
    struct lines skus = {ARENA_ARRAY(decision->arena, struct line, old.count + add.count)};
    for (size_t i = 0; i < old.count + add.count; i++) {
        const struct line *line = i < old.count ? &old.items[i] : &add.items[i - old.count];
        if (g_hash_table_add(known, (void *)line->sku))
            skus.items[skus.count++] = (struct line){line->sku, .no_stock = line->no_stock, ""};
    }
    return skus;
}

/* Backordered units go first, and then those that were taken last. */
static void shrink(struct allocations of_sku, int64_t units)
{
    for (int is_on_shelf = 0; is_on_shelf <= 1; is_on_shelf++) {
        for (size_t i = of_sku.count; i-- > 0;) {
            struct allocation *each = &of_sku.items[i];
            int64_t freed = MIN(units, is_on_shelf ? allocation_open(each) : each->backordered);
            each->quantity -= freed;
            each->backordered -= MIN(freed, each->backordered);
            units -= freed;
        }
    }
}

/* Takes each SKU's net decrease off `allocations`, a copy of the order's. */
static struct moves free_units(const struct amending *amending, struct allocations allocations)
{
    for (size_t i = 0; i < amending->removed_skus.count; i++) {
        const char *sku = amending->removed_skus.items[i].sku;
        const struct removal *removal = g_hash_table_lookup(amending->removals, sku);
        shrink(allocations_of_sku(allocations, sku), MAX(removal->quantity - removal->added, 0));
    }
    struct moves moves = {ARENA_ARRAY(amending->decision->arena, struct move, allocations.count)};
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *old = &amending->decision->order.allocations.items[i];
        if (allocations.items[i].quantity < old->quantity)
            moves.items[moves.count++] =
                (struct move){MOVE_FREE, old->sku, old->warehouse,
                              old->quantity - allocations.items[i].quantity, ""};
    }
    return moves;
}

static void apply(struct amending *amending, struct decision *trial, const char *hold)
{
    const struct command *command = trial->command;
    struct order *order = &trial->order;
    bool has_grown = command->findings.growth == GROWTH_LOCKED;
    struct allocations kept = allocations_copy(trial->arena, order->allocations);
    struct moves moves = free_units(amending, kept);
    order->allocations = ALLOCATIONS_MERGE(trial->arena, kept, command->findings.allocations);
    if (has_grown || moves.count > 0)
        record_entry(trial, (struct journal_entry){.joined_hold = has_grown ? hold : "",
                                                   moves,
                                                   .change_id = command->id});
    struct allocation sum = allocations_sum(order->allocations);
    bool is_finished = sum.shipped > 0 && allocation_open(&sum) == 0;
    record_version(trial, is_finished ? ORDER_SHIPPED : order->state,
                   (struct order_version){EVENT_AMENDED, .id = command->id, command->fingerprint,
                                          .has_taken_hold = has_grown},
                   arena_copy(trial->arena, &amending->detail, sizeof amending->detail));
}

static bool require_no_obstacle(struct decision *decision)
{
    const struct findings *findings = &decision->command->findings;
    if (findings->obstacle)
        return status_refuse(&decision->refusal, "HOOK_REFUSED", "%s", findings->obstacle);
    return findings->growth != GROWTH_ENDED ||
           status_set(&decision->refusal, CODE_ABORTED,
                      "the stock of this change was given back; amend again under a new change_id");
}

static void amend(struct decision *decision, const char *hold)
{
    if (!require_open_order(decision))
        return;
    struct amending amending = weigh(decision);
    if (!require_removable(&amending))
        return;
    struct lines lines = amended_lines(&amending);
    int64_t total = 0;
    if (!require_fit_lines(decision, lines, &total) || !require_room(decision, lines, total) ||
        !require_no_obstacle(decision))
        return;
    struct lines added_skus = with_added_skus(decision);
    if (added_skus.count > LIMIT_ADDED_SKUS) {
        status_invalid(&decision->refusal,
                       "the order's Amends would have brought more than %d other SKUs",
                       LIMIT_ADDED_SKUS);
        return;
    }
    record_journal_start(decision);
    if (!require_lock(decision, hold, amending.growth, &decision->order.content))
        return;

    struct decision trial = *decision;
    trial.order.lines = lines;
    trial.order.added_skus = added_skus;
    trial.order.total = total;
    apply(&amending, &trial, hold);
    if (trial.order.allocations.count > LIMIT_ALLOCATIONS)
        status_invalid(&decision->refusal, "the order would need more than %d allocations",
                       LIMIT_ALLOCATIONS);
    else
        adopt_if_approved(decision, &trial);
}

static bool require_not_refused(struct decision *decision, const char *hold)
{
    const struct order_refusal *refusal = find_refusal(&decision->order, hold);
    if (!refusal)
        return true;
    if (refusal->fingerprint.size > 0 &&
        !bytes_equal(refusal->fingerprint, decision->command->fingerprint))
        return status_set(&decision->refusal, CODE_ALREADY_EXISTS,
                          "order %s has refused a change %s with other content", decision->order.id,
                          decision->command->id);
    repeat_refusal(decision, refusal);
    return false;
}

void decide_amend(struct decision *decision)
{
    const struct command *command = decision->command;
    const struct findings *findings = &command->findings;
    const char *hold = arena_printf(decision->arena, AMEND_PREFIX "%s", command->id);
    if (require_new_change(decision) && require_not_refused(decision, hold)) {
        amend(decision, hold);
        if (decision->refusal.code != CODE_OK &&
            (findings->growth != GROWTH_NOT_ASKED || findings->obstacle))
            record_refusal(decision, hold, command->fingerprint, &decision->refusal);
    }
    /* So that a hold which is not taken is freed at once. */
    if (decision->need == NEED_NOTHING && findings->growth == GROWTH_LOCKED &&
        !order_has_taken(&decision->order, hold))
        decision->needs_reminder = true;
}
