#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "services/load/levels.h"
#include "services/load/names.h"
#include "services/load/run.h"

#include <inttypes.h>

enum { POLL_FIRST_MS = 100, POLL_CAP_MS = 500 };

enum finding { FINDING_RIGHT, FINDING_BEHIND, FINDING_WRONG };

struct units {
    int64_t on_hand, locked;
};

bool shelf_fill(struct run *run, struct status *status)
{
    const struct load_plan *plan = run->plan;
    const GPtrArray *items = run->workload->items;
    const char *skus[LEVELS_PER_WRITE] = {0};
    for (unsigned first = 0; first < items->len; first += LEVELS_PER_WRITE) {
        plan->show_progress("creating stock: %u of %u SKUs", first, items->len);
        size_t count = MIN(items->len - first, LEVELS_PER_WRITE);
        for (size_t i = 0; i < count; i++)
            skus[i] = ((const struct item *)items->pdata[first + i])->sku;
        const char *id = arena_printf(run->arena, "%s" NAMES_COUNT "%u", plan->prefix, first);
        bool is_counted = levels_count(run->channel, id, skus, count, plan->stock, status);
        run->has_stock |= is_counted || code_is_retryable(status->code);
        if (!is_counted)
            return status_prefix(status, "cannot create the run's stock: ");
    }
    return plan->per_customer == 0 ||
           levels_limit(run->channel, arena_printf(run->arena, "%s" NAMES_LIMIT, plan->prefix),
                        skus[0], plan->per_customer, status) ||
           status_prefix(status, "cannot set the run's limit: ");
}

/* `found` maps each SKU to its `struct units`, over all warehouses. */
static void add_units(void *found, const struct listed_level *level)
{
    struct units *units = g_hash_table_lookup(found, level->sku);
    if (!units) {
        units = g_new0(struct units, 1);
        g_hash_table_insert(found, g_strdup(level->sku), units);
    }
    units->on_hand += level->on_hand;
    units->locked += level->locked;
}

/* Waiting can only lower `locked` and `on_hand`, so too little of either is final. */
static enum finding judge(const struct item *item, int64_t stock, struct units units)
{
    int64_t extra_locked = units.locked - item->held;
    int64_t extra_on_hand = units.on_hand - (stock - item->shipped);
    bool is_oversold = units.locked > units.on_hand || item->held + item->shipped > stock;
    if (is_oversold || item->customers_over_limit > 0 || extra_locked < 0 ||
        extra_on_hand < -item->in_doubt)
        return FINDING_WRONG;
    return extra_locked > item->in_doubt || extra_on_hand > 0 ? FINDING_BEHIND : FINDING_RIGHT;
}

static void describe_fault(struct run *run, const struct item *item, struct units units)
{
    char *fault = run->verdict.fault;
    size_t size = sizeof run->verdict.fault;
    int64_t stock = run->plan->stock;
    if (item->customers_over_limit > 0)
        g_snprintf(fault, size,
                   "%s has a limit of %" PRId64 ", but %" PRId64 " of its customers got more",
                   item->sku, run->plan->per_customer, item->customers_over_limit);
    else if (item->held + item->shipped > stock)
        g_snprintf(fault, size, "%s had %" PRId64 " units, but %" PRId64 " were sold", item->sku,
                   stock, item->held + item->shipped);
    else
        g_snprintf(fault, size,
                   "%s has %" PRId64 " locked of %" PRId64 "; the answers say %" PRId64
                   " of %" PRId64,
                   item->sku, units.locked, units.on_hand, item->held, stock - item->shipped);
}

/* Returns the worst finding. */
static enum finding compare(struct run *run, GHashTable *found)
{
    struct verdict *verdict = &run->verdict;
    enum finding worst = FINDING_RIGHT;
    for (unsigned i = 0; i < run->workload->items->len; i++) {
        const struct item *item = run->workload->items->pdata[i];
        const struct units *listed = g_hash_table_lookup(found, item->sku);
        struct units units = listed ? *listed : (struct units){0};
        verdict->locked += units.locked;
        verdict->expected_locked += item->held;
        verdict->deducted += listed ? run->plan->stock - units.on_hand : 0;
        verdict->expected_deducted += item->shipped;
        verdict->customers_over_limit += item->customers_over_limit;
        enum finding finding = judge(item, run->plan->stock, units);
        verdict->wrong_skus += finding != FINDING_RIGHT;
        if (finding <= worst)
            continue;
        worst = finding;
        describe_fault(run, item, units);
    }
    return worst;
}

void shelf_verify(struct run *run)
{
    struct verdict *verdict = &run->verdict;
    bool is_settling = run->fates[FATE_SHIPPED] + run->fates[FATE_RELEASED] > 0;
    struct backoff poll = {POLL_FIRST_MS, POLL_CAP_MS};
    int64_t start_ms = clock_now_ms();
    for (;;) {
        GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        *verdict = (struct verdict){.waited_ms = clock_now_ms() - start_ms};
        verdict->is_behind =
            levels_list(run->channel, run->plan->prefix, add_units, found, &verdict->failure) &&
            compare(run, found) == FINDING_BEHIND && is_settling;
        g_hash_table_unref(found);
        if (!verdict->is_behind || verdict->waited_ms >= run->plan->settle_ms)
            return;
        run->plan->show_progress("verifying: waiting for %" PRId64
                                 " units to be released or deducted",
                                 verdict->locked - verdict->expected_locked);
        clock_sleep_ms(backoff_next_ms(&poll));
    }
}
