#include "services/cli/audit/audit.h"

#include <inttypes.h>

/* Small, because each level costs a pass over its history. */
enum { PAGE_SIZE = 200, PAGE_DIVISOR = 14 };

static bool repair(struct cli *cli, struct arena *arena, const json_t *level)
{
    json_t *request = json_build(arena, "{ss ss}", "sku", member_text(level, "sku"), "warehouse",
                                 member_text(level, "warehouse"));
    const json_t *reply = request_send(cli, arena, STOCK_METHOD("Repair"), request);
    return reply &&
           (json_is_true(json_object_get(reply, "changed")) ||
            status_refuse(&cli->status, "",
                          "the level needs no repair, so its index by SKU may be damaged"));
}

static bool handle(struct audit *audit, struct arena *arena, const json_t *fault)
{
    const struct status *status = &audit->cli->status;
    const json_t *level = json_object_get(fault, "level");
    if (json_is_true(json_object_get(fault, "is_damaged"))) {
        /* A SKU's limit comes as a level with no warehouse. */
        audit->report(audit, "DAMAGED", level,
                      *member_text(level, "warehouse") ? "its rules cannot be read"
                                                       : "its limit cannot be read",
                      REMEDY_PERSON);
        return true;
    }
    enum remedy remedy = audit->may_repair ? REMEDY_REPAIRED : REMEDY_REPAIR;
    const char *obstacle = "";
    if (audit->may_repair && !repair(audit->cli, arena, level)) {
        if (status->code != CODE_FAILED_PRECONDITION && status->code != CODE_DATA_LOSS)
            return false;
        remedy = REMEDY_PERSON;
        obstacle = arena_printf(arena, "; %s", status->message);
    }
    int64_t locked = member_number(level, "locked");
    int64_t reserved = member_number(fault, "reserved");
    if (locked != reserved)
        audit->report(audit, "WRONG_LOCKED", level,
                      arena_printf(arena,
                                   "locked is %" PRId64 ", but its reservations hold %" PRId64 "%s",
                                   locked, reserved, obstacle),
                      remedy);
    int64_t misdated = member_number(fault, "misdated_units");
    const char *cause = "";
    if (misdated != 0)
        cause = arena_printf(
            arena, ": %" PRId64 " shipped after the latest count, but with a date before it",
            misdated);
    int64_t on_hand = member_number(level, "on_hand");
    int64_t history = member_number(fault, "history_on_hand");
    if (on_hand != history)
        audit->report(audit, "WRONG_ON_HAND", level,
                      arena_printf(arena,
                                   "on_hand is %" PRId64 ", but its history says %" PRId64 "%s%s",
                                   on_hand, history, cause, obstacle),
                      remedy);
    return true;
}

/* A page of levels with long histories may outlast the database's limit on a statement. */
static bool next_page(struct cli *cli, struct listing *faults)
{
    for (faults->page_size = PAGE_SIZE; faults->page_size > 0; faults->page_size /= PAGE_DIVISOR) {
        if (listing_next_page(cli, faults))
            return true;
        if (faults->is_complete || !code_is_retryable(cli->status.code))
            break;
    }
    return false;
}

bool audit_levels(struct audit *audit)
{
    struct listing faults = {STOCK_METHOD("Verify"), "faults",
                             json_build(&audit->cli->arena, "{}")};
    while (next_page(audit->cli, &faults)) {
        for (size_t i = 0; i < json_array_size(faults.rows); i++)
            if (!handle(audit, faults.arena, json_array_get(faults.rows, i)))
                return false;
        audit->levels += member_number(faults.page, "checked");
    }
    return faults.is_complete;
}
