#include "tests/simulation/tally.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OUTCOMES = 20 };

static struct kind {
    const char *subject, *outcomes[MAX_OUTCOMES];
    int64_t counts[MAX_OUTCOMES];
} kinds[] = {
    {"Submit",
     {"changed", "OK", "postage after goods", "OUT_OF_STOCK", "UNKNOWN_SKU", "LIMIT_REACHED",
      "CUSTOMER_REQUIRED", "ALREADY_EXISTS", "ABORTED", "HOOK_REFUSED"}},
    {"Pay",
     {"changed", "OK", "revived", "OUT_OF_STOCK", "LIMIT_REACHED", "CUSTOMER_REQUIRED", "NOT_FOUND",
      "ALREADY_PAID", "ORDER_EXPIRED", "ORDER_CLOSED"}},
    {"Extend", {"changed", "OK", "ALREADY_PAID", "ORDER_EXPIRED", "ORDER_CLOSED"}},
    {"Confirm", {"changed", "OK", "ORDER_EXPIRED", "ORDER_CLOSED"}},
    {"Cancel", {"changed", "OK", "ALREADY_SHIPPED"}},
    {"Amend",
     {"changed", "OK", "grown", "finished", "backordered first", "OUT_OF_STOCK", "UNKNOWN_SKU",
      "LIMIT_REACHED", "CUSTOMER_REQUIRED", "MORE_THAN_OPEN", "NOTHING_LEFT", "ORDER_CHANGED",
      "ORDER_EXPIRED", "ORDER_CLOSED", "ALREADY_SHIPPED", "ALREADY_EXISTS", "ABORTED",
      "HOOK_REFUSED", "INVALID_ARGUMENT"}},
    {"Ship",
     {"changed", "OK", "in part", "from elsewhere", "shelf first", "MORE_THAN_OPEN", "NOT_PAID",
      "ORDER_CLOSED", "UNKNOWN_LEVEL", "ALREADY_EXISTS"}},
    {"Return", {"changed", "OK", "MORE_THAN_SHIPPED", "ALREADY_EXISTS"}},
    {"Lock",
     {"locked", "repeated", "ended", "conflict", "another customer's", "split", "backordered",
      "pre-ordered", "by priority", "past what is not for sale", "past what is kept back"}},
    {"Availability",
     {"anywhere", "in warehouses", "unknown SKU", "beyond the shelf", "by the limit",
      "limited with no customer"}},
    {"customer",
     {"counted", "freed", "shipped", "freed from before the limit", "over a lowered limit"}},
    {"Settle",
     {"applied", "freed", "stale", "by 0.2.0", "stale verdict", "corrects a count", "re-created"}},
    {"fence", {"id", "Amend", "Pay"}},
    {"timer", {"expiry", "sweep", "owed"}},
    {"Count", {"OK", "stale", "from before a transfer", "pre-orders arrive", "re-created"}},
    {"Adjust", {"OK", "BELOW_ZERO", "already counted", "pre-orders arrive", "re-created"}},
    {"Receive", {"OK", "already counted", "pre-orders arrive", "re-created"}},
    {"Transfer",
     {"OK", "NOT_AVAILABLE", "backdated", "source counted", "destination counted", "both counted",
      "corrects a count", "pre-orders arrive", "re-created"}},
    {"Remove", {"OK", "NOT_EMPTY", "removed", "with rules"}},
    {"SetRules", {"OK", "reopened", "not reopened", "opened with never_reopen", "re-created"}},
    {"SetLimit", {"set", "changed", "lifted", "set again"}},
    {"SetWarehouse", {"OK"}},
    {"message", {"lost", "late", "repeated"}},
    {"hook", {"silent"}},
};

void tally(const char *subject, const char *outcome)
{
    for (struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        if (strcmp(kind->subject, subject) != 0)
            continue;
        for (int i = 0; i < MAX_OUTCOMES; i++)
            if (kind->outcomes[i] && strcmp(kind->outcomes[i], outcome) == 0)
                kind->counts[i]++;
    }
}

bool tally_report(void)
{
    g_autoptr(GString) missing = g_string_new("");
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        printf("%s:", kind->subject);
        for (int i = 0; i < MAX_OUTCOMES && kind->outcomes[i]; i++) {
            printf("%s %s %" PRId64, i > 0 ? "," : "", kind->outcomes[i], kind->counts[i]);
            if (kind->counts[i] == 0)
                g_string_append_printf(missing, "never happened: %s, %s\n", kind->subject,
                                       kind->outcomes[i]);
        }
        printf("\n");
    }
    printf("%s", missing->str);
    return missing->len == 0;
}
