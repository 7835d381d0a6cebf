#include "services/load/plan.h"

#include "proto/contract/fields.h"
#include "services/load/names.h"

enum {
    CLOSED_LOOP_CONCURRENCY = 64,
    /* What a service admits by default. */
    OPEN_LOOP_CONCURRENCY = 1024,
    FIRST_TRIAL_RATE = 1000,
    FLASH_SALE_STOCK = 1000,
    /* Leaves room in an id for its random part and its number. */
    MAX_ID_PREFIX_SIZE = 32,
};

#define WARM_UP_MS (2 * SECOND_MS)
#define DURATION_MS (10 * SECOND_MS)
/* For a run that ends by its count of orders. */
#define COUNTED_DURATION_MS HOUR_MS
#define PAY_WINDOW_MARGIN_MS (10 * MINUTE_MS)

static bool validate_flags(const struct load_plan *plan, struct status *status)
{
    static const char *const scenarios[] = {"",           "spread", "hot", "sold-out",
                                            "flash-sale", "mixed",  NULL};
    if (!g_strv_contains(scenarios, plan->scenario))
        return status_invalid(status,
                              "--scenario must be spread, hot, sold-out, flash-sale or mixed");
    if (text_equal(plan->scenario, "flash-sale") && plan->lines > 1)
        return status_invalid(status, "flash-sale sells one to a customer: leave out --lines");
    if (*plan->replay_path && (*plan->scenario || plan->lines))
        return status_invalid(status, "--replay takes its orders from the file: leave out --%s",
                              plan->lines ? "lines" : "scenario");
    if (plan->is_shipping && !*plan->replay_path)
        return status_invalid(status, "--ship needs --replay; --scenario mixed ships by itself");
    if (plan->max_orders && plan->max_p99_ms)
        return status_invalid(status,
                              "--max-p99 runs each rate for --duration: leave out --orders");
    if (strlen(plan->id_prefix) > MAX_ID_PREFIX_SIZE)
        return status_invalid(status, "--id-prefix may have at most %d bytes", MAX_ID_PREFIX_SIZE);
    return field_validate_optional_id("--id-prefix", plan->id_prefix, status);
}

bool plan_complete(struct arena *arena, struct load_plan *plan, struct status *status)
{
    if (!validate_flags(plan, status))
        return false;
    plan->prefix = names_new_prefix(arena);
    plan->first_customer = arena_printf(arena, "%s0", plan->prefix);
    if (!*plan->scenario)
        plan->scenario = *plan->replay_path ? "replay" : "spread";
    plan->per_customer = text_equal(plan->scenario, "flash-sale") ? 1 : 0;
    bool is_flash_sale = plan->per_customer > 0 || text_equal(plan->scenario, "sold-out");
    if (!plan->stock)
        plan->stock = is_flash_sale ? FLASH_SALE_STOCK : PLAN_PLENTY;
    if (!*plan->id_prefix)
        plan->id_prefix = plan->prefix;
    if (!plan->rate && plan->max_p99_ms)
        plan->rate = FIRST_TRIAL_RATE;
    if (!plan->concurrency)
        plan->concurrency = plan->rate ? OPEN_LOOP_CONCURRENCY : CLOSED_LOOP_CONCURRENCY;
    if (!plan->duration_ms)
        plan->duration_ms = plan->max_orders ? COUNTED_DURATION_MS : DURATION_MS;
    /* A warm-up would use up the very orders that these are about. */
    if (plan->warm_up_ms == PLAN_NO_WARM_UP_GIVEN)
        plan->warm_up_ms = plan->max_orders || is_flash_sale ? 0 : WARM_UP_MS;

    int64_t spells = plan->max_p99_ms ? PLAN_MAX_TRIALS : 1;
    /* A spell ends with a few timeouts' worth of retries at worst. */
    int64_t longest_ms = plan->warm_up_ms + spells * (plan->duration_ms + 6 * plan->timeout_ms);
    plan->pay_window_ms =
        MIN(longest_ms + plan->settle_ms + PAY_WINDOW_MARGIN_MS, LIMIT_PAY_WINDOW_MS);
    return true;
}
