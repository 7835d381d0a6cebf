/* Whatever dates the clients give, stock's history must tell a possible story: at no time has more
 * of an order left than was locked for it, or more come back than had left. Otherwise a count would
 * swallow the one movement and keep the other. */

#include "tests/simulation/ledger/account.h"

void note_date(int order, struct dated_units dated)
{
    struct account *account = &ledger.accounts[order];
    g_assert(ledger.date_counts[order] < MAX_DATES);
    REQUIRE(dated.stage == LOCKED || dated.at_ms <= account->changed_at_ms, order,
            "a movement is dated after the order had accepted it");
    ledger.dates[order][ledger.date_counts[order]++] = dated;
}

static int64_t units_by(int order, enum stage stage, int sku, int64_t at_ms)
{
    int64_t sum = 0;
    for (int i = 0; i < ledger.date_counts[order]; i++) {
        const struct dated_units *each = &ledger.dates[order][i];
        if (each->stage == stage && each->sku == sku && each->at_ms <= at_ms)
            sum += each->units;
    }
    return sum;
}

void verify_dates(int order)
{
    static const char *const verbs[] = {"been locked", "left", "come back"};
    for (int i = 0; i < ledger.date_counts[order]; i++) {
        const struct dated_units *each = &ledger.dates[order][i];
        if (each->stage == LOCKED)
            continue;
        int64_t moved = units_by(order, each->stage, each->sku, each->at_ms);
        int64_t possible = units_by(order, each->stage - 1, each->sku, each->at_ms);
        REQUIRE(moved <= possible, order,
                "by %" PRId64 " ms, %" PRId64 " of %s had %s, and only %" PRId64 " had %s",
                each->at_ms, moved, sku_names[each->sku], verbs[each->stage], possible,
                verbs[each->stage - 1]);
    }
}
