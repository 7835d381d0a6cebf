#include "lockstock/v1/stock.pb-c.h"
#include "services/cli/audit/audit.h"
#include "services/cli/audit/calls.h"

#include <inttypes.h>

/* Small, because each level costs a pass over its history. */
enum { PAGE_SIZE = 200, PAGE_DIVISOR = 14 };

static bool repair(struct audit *audit, struct arena *arena, const Ls__Level *level,
                   struct status *status)
{
    Ls__RepairRequest request = LS__REPAIR_REQUEST__INIT;
    request.sku = level->sku;
    request.warehouse = level->warehouse;
    const Ls__RepairResponse *reply = calls_make_one(
        arena, (struct method){audit->stock, "Repair", audit->timeout_ms}, &request.base, status);
    if (reply && !reply->changed)
        status_refuse(status, "", "the level needs no repair, so its index by SKU may be damaged");
    return reply && reply->changed;
}

static bool handle(struct audit *audit, struct arena *arena, const Ls__LevelFault *fault,
                   struct status *status)
{
    const Ls__Level *level = fault->level;
    struct finding finding = {.order_id = "", level->sku, level->warehouse, REMEDY_REPAIR};
    const char *obstacle = "";
    if (audit->may_repair && repair(audit, arena, level, status)) {
        finding.remedy = REMEDY_REPAIRED;
    } else if (audit->may_repair) {
        if (status->code != CODE_FAILED_PRECONDITION && status->code != CODE_DATA_LOSS)
            return false;
        finding.remedy = REMEDY_PERSON;
        obstacle = arena_printf(arena, "; %s", status->message);
    }
    if (level->locked != fault->reserved) {
        finding.kind = "WRONG_LOCKED";
        finding.description =
            arena_printf(arena, "locked is %" PRId64 ", but its reservations hold %" PRId64 "%s",
                         level->locked, fault->reserved, obstacle);
        audit->report(audit, &finding);
    }
    if (level->on_hand != fault->history_on_hand) {
        finding.kind = "WRONG_ON_HAND";
        finding.description =
            arena_printf(arena, "on_hand is %" PRId64 ", but its history says %" PRId64 "%s",
                         level->on_hand, fault->history_on_hand, obstacle);
        audit->report(audit, &finding);
    }
    return true;
}

/* A page of levels with long histories may outlast the database's limit on a statement. */
static const Ls__VerifyResponse *verify(const struct audit *audit, struct arena *arena,
                                        const char *token, struct status *status)
{
    struct method method = {audit->stock, "Verify", audit->timeout_ms};
    Ls__VerifyRequest request = LS__VERIFY_REQUEST__INIT;
    request.page_token = token;
    for (request.page_size = PAGE_SIZE; request.page_size > 0; request.page_size /= PAGE_DIVISOR) {
        const Ls__VerifyResponse *page = calls_make_one(arena, method, &request.base, status);
        if (page || !code_is_retryable(status->code))
            return page;
    }
    return NULL;
}

static bool check_page(struct audit *audit, struct arena *arena, GString *token,
                       struct status *status)
{
    const Ls__VerifyResponse *page = verify(audit, arena, token->str, status);
    if (!page)
        return false;
    for (size_t i = 0; i < page->n_faults; i++)
        if (!handle(audit, arena, page->faults[i], status))
            return false;
    audit->levels += (size_t)page->checked;
    g_string_assign(token, page->next_page_token);
    return true;
}

bool audit_levels(struct audit *audit, struct status *status)
{
    return audit_walk(audit, check_page, status);
}
