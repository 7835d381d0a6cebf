#include "tests/simulation/tally.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OUTCOMES = 16 };

/* An outcome is struck out once it has happened. */
static struct kind {
    const char *subject, *outcomes[MAX_OUTCOMES];
} kinds[] = {
    {"Submit",
     {"changed", "OK", "postage after goods", "OUT_OF_STOCK", "ALREADY_EXISTS", "ABORTED",
      "HOOK_REFUSED"}},
    {"Pay",
     {"changed", "OK", "revived", "short", "NOT_FOUND", "ALREADY_PAID", "ORDER_EXPIRED",
      "ORDER_CLOSED"}},
    {"Extend", {"changed", "OK", "ALREADY_PAID", "ORDER_EXPIRED", "ORDER_CLOSED"}},
    {"Confirm", {"changed", "OK", "ORDER_EXPIRED", "ORDER_CLOSED"}},
    {"Cancel", {"changed", "OK", "ALREADY_SHIPPED"}},
    {"Amend",
     {"changed", "OK", "grown", "finished", "OUT_OF_STOCK", "MORE_THAN_OPEN", "NOTHING_LEFT",
      "ORDER_CHANGED", "ORDER_EXPIRED", "ORDER_CLOSED", "ALREADY_SHIPPED", "ALREADY_EXISTS",
      "ABORTED", "HOOK_REFUSED", "INVALID_ARGUMENT"}},
    {"Ship",
     {"changed", "OK", "in part", "from elsewhere", "MORE_THAN_OPEN", "NOT_PAID", "ORDER_CLOSED",
      "UNKNOWN_LEVEL", "ALREADY_EXISTS"}},
    {"Return", {"changed", "OK", "MORE_THAN_SHIPPED", "ALREADY_EXISTS"}},
    {"Lock", {"locked", "repeated", "ended"}},
    {"Settle", {"applied", "freed", "stale", "by 0.2.0", "stale verdict"}},
    {"fence", {"id", "Amend", "Pay"}},
    {"timer", {"expiry", "sweep", "owed"}},
    {"report", {"count", "stale count", "adjustment"}},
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
                kind->outcomes[i] = NULL;
    }
}

bool tally_is_complete(void)
{
    bool is_complete = true;
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        for (int i = 0; i < MAX_OUTCOMES; i++) {
            if (kind->outcomes[i])
                printf("never happened: %s, %s\n", kind->subject, kind->outcomes[i]);
            is_complete &= !kind->outcomes[i];
        }
    }
    return is_complete;
}
