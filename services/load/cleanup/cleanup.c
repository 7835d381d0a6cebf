#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lockstock/v1/common.pb-c.h"
#include "services/load/cleanup/leftover.h"

#include <inttypes.h>

enum { POLL_FIRST_MS = 20, POLL_CAP_MS = 1000 };

static void note_locked(void *cleanup, const struct listed_level *level)
{
    struct leftover *leftover = leftovers_find(cleanup, level->sku, level->warehouse);
    if (leftover)
        leftover->locked = level->locked;
}

/* A level that a stranger holds will not come free, however long the wait. */
static int64_t awaited_units(const struct cleanup *cleanup)
{
    int64_t units = 0;
    for (unsigned i = 0; i < cleanup->leftovers->len; i++) {
        const struct leftover *leftover = cleanup->leftovers->pdata[i];
        units += leftover->stranger ? 0 : leftover->locked;
    }
    return units;
}

static bool is_without_worker(const struct cleanup *cleanup)
{
    struct arena arena = {0};
    struct status ignored;
    Ls__StatsRequest request = LS__STATS_REQUEST__INIT;
    const json_t *stats = channel_ask(cleanup->channel, &arena, &request.base,
                                      plan_patience_ms(cleanup->plan), &ignored);
    bool has_none = stats && reply_number(stats, "workers") == 0 &&
                    !json_is_true(json_object_get(stats, "is_worker_in_touch"));
    arena_clear(&arena);
    return has_none;
}

/* Waits for as long as units keep coming free, and says in `stall` if they stop. False if the
 * levels cannot be read. */
static bool await_releases(struct cleanup *cleanup, struct status *stall)
{
    struct backoff poll = {POLL_FIRST_MS, POLL_CAP_MS};
    int64_t moved_ms = clock_now_ms();
    int64_t least = awaited_units(cleanup);
    for (int64_t units = least; units > 0 && stall->code == CODE_OK;) {
        leftovers_show_progress(cleanup, "waiting for the release of", units, "units");
        clock_sleep_ms(backoff_next_ms(&poll));
        if (!levels_list(cleanup->channel, cleanup->prefix, note_locked, cleanup,
                         &cleanup->failure))
            return status_prefix(&cleanup->failure, "cannot list the levels: ");
        units = awaited_units(cleanup);
        if (units < least) {
            least = units;
            moved_ms = clock_now_ms();
        } else if (is_without_worker(cleanup)) {
            status_set(stall, CODE_UNAVAILABLE, "no release worker is running");
        } else if (clock_now_ms() - moved_ms >= cleanup->plan->settle_ms) {
            status_set(stall, CODE_DEADLINE_EXCEEDED,
                       "nothing was released within --settle; see lockstock status");
        }
    }
    return true;
}

/* New in each clean-up, because the next may have other levels to remove. */
static const char *change_id(const struct cleanup *cleanup, const char *job, int64_t number)
{
    return arena_printf(cleanup->arena, "%s%s-%" PRId64, cleanup->plan->prefix, job, number);
}

/* The limits go first: once its level has gone, no later clean-up would find one. */
static bool remove_free_levels(struct cleanup *cleanup)
{
    struct status *status = &cleanup->failure;
    GPtrArray *skus = arena_list(cleanup->arena);
    for (unsigned i = 0; i < cleanup->leftovers->len; i++) {
        const struct leftover *leftover = cleanup->leftovers->pdata[i];
        if (leftover->locked > 0)
            continue;
        if (leftover->has_limit && !levels_limit(cleanup->channel, change_id(cleanup, "lift", i),
                                                 leftover->sku, 0, status))
            return status_prefix(status, "cannot lift the limit: ");
        g_ptr_array_add(skus, (void *)leftover->sku);
    }
    for (unsigned first = 0; first < skus->len; first += LEVELS_PER_WRITE) {
        leftovers_show_progress(cleanup, "removing", skus->len - first, "levels");
        const char *const *some = (const char *const *)skus->pdata + first;
        size_t count = MIN(skus->len - first, LEVELS_PER_WRITE);
        if (!levels_count(cleanup->channel, change_id(cleanup, "zero", first), some, count, 0,
                          status) ||
            !levels_remove(cleanup->channel, change_id(cleanup, "remove", first), some, count,
                           status))
            return status_prefix(status, "cannot remove the levels: ");
        cleanup->removed_levels += (int64_t)count;
    }
    return true;
}

void cleanup_perform(struct cleanup *cleanup)
{
    cleanup->is_surveyed = leftovers_survey(cleanup);
    if (!cleanup->is_surveyed)
        return;
    struct status stall = {0};
    if (leftovers_cancel_holders(cleanup) && await_releases(cleanup, &stall) &&
        remove_free_levels(cleanup))
        cleanup->failure = stall;

    cleanup->left_levels = cleanup->leftovers->len - cleanup->removed_levels;
    for (unsigned i = 0; i < cleanup->leftovers->len; i++) {
        const struct leftover *leftover = cleanup->leftovers->pdata[i];
        cleanup->left_locked += leftover->locked;
        if (leftover->stranger && leftover->locked > 0 && cleanup->failure.code == CODE_OK)
            status_refuse(&cleanup->failure, "NOT_EMPTY",
                          "%s is held by order %s, which is not the run's. Cancel that order%s",
                          leftover->sku, leftover->stranger,
                          cleanup->run ? "" : ", or give the --id-prefix that the run had");
    }
}
