/* Whether an order and its reservation agree. No socket or clock. */

#include "services/cli/audit/audit.h"
#include "services/cli/goods.h"

#include <inttypes.h>

enum { SHOWN_HOLDS = 3 };

static const struct disagreement orphan_lock = {
    "ORPHAN_LOCK", "stock is still locked, but no order was ever saved", true};
static const struct disagreement unsettled = {
    "UNSETTLED", "the order is final, but its stock is still locked", true};
static const struct disagreement stock_behind = {
    "STOCK_BEHIND", "stock has not applied all of the order's changes", true};
static const struct disagreement overdue_hold = {
    "OVERDUE_HOLD", "stock is still locked for an amendment or a revival that did not finish",
    true};
static const struct disagreement stock_ahead = {
    "STOCK_AHEAD", "stock has applied changes that the order does not have", false};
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

/* What one side says of one level. */
struct units {
    int64_t open, shipped, returned;
};

struct comparison {
    const json_t *level;
    struct units order, stock;
};

static const json_t *holds_of(const struct pair *pair)
{
    return json_object_get(pair->reservation, "pending_holds");
}

/* Gives each level that either side names, once. Pending units are not the order's yet. */
static GPtrArray *compare_levels(struct arena *arena, const struct pair *pair)
{
    GPtrArray *levels = arena_list(arena);
    GHashTable *by_key = arena_map(arena);
    const json_t *pending = pending_units(arena, pair->reservation);
    for (int is_stock = 0; is_stock <= 1; is_stock++) {
        const json_t *record = is_stock ? pair->reservation : pair->order;
        const json_t *allocations = json_object_get(record, "allocations");
        bool is_holding = is_stock ? record_is_in(record, "LOCKED") : record_is_live(record);
        for (size_t i = 0; i < json_array_size(allocations); i++) {
            const json_t *allocation = json_array_get(allocations, i);
            const char *key = allocation_key(arena, allocation);
            struct comparison *level = g_hash_table_lookup(by_key, key);
            if (!level) {
                level = ARENA_NEW(arena, struct comparison);
                *level =
                    (struct comparison){allocation, .stock.open = -member_number(pending, key)};
                g_hash_table_insert(by_key, (void *)key, level);
                g_ptr_array_add(levels, level);
            }
            struct units *units = is_stock ? &level->stock : &level->order;
            units->open += is_holding ? unshipped_units(allocation) : 0;
            units->shipped += member_number(allocation, "shipped");
            units->returned += member_number(allocation, "returned");
        }
    }
    return levels;
}

static bool differs(const struct comparison *level)
{
    return level->order.open != level->stock.open || level->order.shipped != level->stock.shipped ||
           level->order.returned != level->stock.returned;
}

static const struct disagreement *judge_goods(const struct pair *pair)
{
    struct arena arena = {0};
    const GPtrArray *levels = compare_levels(&arena, pair);
    bool has_open = false;
    bool has_held = false;
    bool is_different = false;
    for (size_t i = 0; i < levels->len; i++) {
        const struct comparison *level = levels->pdata[i];
        has_open |= level->order.open > 0;
        has_held |= level->stock.open > 0;
        is_different |= differs(level);
    }
    arena_clear(&arena);
    bool has_shipped = record_sum(pair->order, "shipped") > 0;
    bool has_deducted = record_sum(pair->reservation, "shipped") > 0;
    if (has_open && !has_held)
        return &unbacked;
    if (has_shipped != has_deducted)
        return has_shipped ? &undeducted : &wrongly_deducted;
    return is_different ? &other_goods : NULL;
}

bool agreement_is_behind(const struct audit *audit, const struct pair *pair)
{
    int64_t length = member_number(pair->order, "journal_length");
    if (json_is_object(pair->reservation))
        return member_number(pair->reservation, "applied") < length;
    /* Stock has forgotten the lock. It is better made again than skipped, unless the order is void.
     * A journal of one entry is left to the goods, since Settle may keep no count of it. */
    if (length <= 1 || record_is_live(pair->order) || record_sum(pair->order, "quantity") == 0)
        return false;
    return record_is_void(pair->order) || audit->may_skip_contradictions;
}

bool agreement_is_overdue(const struct audit *audit, const struct pair *pair, const json_t *hold)
{
    return pair->read_at_ms - member_number(hold, "locked_at_ms") >=
           audit->delay_ms + audit->max_age_ms;
}

static bool is_late(const struct audit *audit, const struct pair *pair)
{
    static const char *const times[] = {"created_at_ms", "paid_at_ms", "closed_at_ms"};
    int64_t due_ms = pair->changed_at_ms;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        due_ms = MAX(due_ms, member_number(pair->order, times[i]));
    /* A lock can arrive after its id was closed, or used for postage alone. Then only its own
     * delayed check frees it. */
    if (record_sum(pair->order, "quantity") == 0 &&
        member_number(pair->reservation, "applied") == 0)
        due_ms = MAX(due_ms, member_number(pair->reservation, "locked_at_ms") + audit->delay_ms);
    return pair->read_at_ms - due_ms >= audit->max_age_ms;
}

/* The order's next entries would get numbers that stock has used, and be passed over. If stock
 * holds nothing, and has merely ended or the order is closed for good, the goods tell more. */
static bool is_ahead(const struct pair *pair)
{
    int64_t applied = member_number(pair->reservation, "applied");
    bool is_closed = !json_is_object(pair->order) || record_is_in(pair->order, "CANCELLED") ||
                     record_is_in(pair->order, "ABORTED");
    return applied > member_number(pair->order, "journal_length") &&
           (record_is_in(pair->reservation, "LOCKED") || (applied > 1 && !is_closed));
}

const struct disagreement *agreement_judge(const struct audit *audit, const struct pair *pair)
{
    const json_t *order = pair->order;
    bool has_order = json_is_object(order);
    bool is_locked = record_is_in(pair->reservation, "LOCKED");
    /* A state that is newer than this program. */
    if (has_order && !record_is_live(order) && !record_is_void(order) &&
        !record_is_in(order, "SHIPPED"))
        return NULL;
    if (is_ahead(pair))
        return &stock_ahead;
    if (!has_order && is_locked)
        return is_late(audit, pair) ? &orphan_lock : NULL;
    if (!has_order && record_is_in(pair->reservation, "RELEASED"))
        return &unfenced;

    if (agreement_is_behind(audit, pair)) {
        if (is_late(audit, pair))
            return is_locked && !record_is_live(order) ? &unsettled : &stock_behind;
    } else {
        const struct disagreement *fault = judge_goods(pair);
        if (fault)
            return fault;
    }
    for (size_t i = 0; i < json_array_size(holds_of(pair)); i++)
        if (agreement_is_overdue(audit, pair, json_array_get(holds_of(pair), i)))
            return &overdue_hold;
    return NULL;
}

static const char *state_of(const json_t *record)
{
    return json_is_object(record) ? member_text(record, "state") : "missing";
}

static const char *describe(struct arena *arena, const struct units *units)
{
    return arena_printf(arena, "%" PRId64 " open, %" PRId64 " shipped and %" PRId64 " returned",
                        units->open, units->shipped, units->returned);
}

static const char *name_hold(struct arena *arena, const json_t *hold)
{
    (void)arena;
    return member_text(hold, "name");
}

const char *agreement_explain(struct arena *arena, const struct pair *pair)
{
    const char *text = arena_printf(arena, "order %s, reservation %s", state_of(pair->order),
                                    state_of(pair->reservation));
    int64_t applied = member_number(pair->reservation, "applied");
    int64_t length = member_number(pair->order, "journal_length");
    if (applied != length)
        text = arena_printf(arena, "%s; %" PRId64 " of %" PRId64 " journal entries applied", text,
                            applied, length);
    if (json_array_size(holds_of(pair)) > 0)
        text = arena_printf(arena, "%s; pending: %s", text,
                            cell_join(arena, holds_of(pair), name_hold, ", ", SHOWN_HOLDS));
    const GPtrArray *levels = compare_levels(arena, pair);
    for (size_t i = 0; i < levels->len; i++) {
        const struct comparison *each = levels->pdata[i];
        if (differs(each))
            return arena_printf(arena, "%s; of %s in %s the order has %s, and stock has %s", text,
                                member_text(each->level, "sku"),
                                member_text(each->level, "warehouse"),
                                describe(arena, &each->order), describe(arena, &each->stock));
    }
    return text;
}
