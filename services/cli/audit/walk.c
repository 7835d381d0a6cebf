#include "services/cli/audit/audit.h"

/* A page of levels with long histories takes seconds, and a passing outage is waited out. */
enum { LEAST_TIMEOUT_MS = 15000, RETRIES = 3 };

bool audit_walk(struct audit *audit)
{
    struct cli *cli = audit->cli;
    cli->options.timeout_ms = MAX(cli->options.timeout_ms, LEAST_TIMEOUT_MS);
    cli->retries = RETRIES;
    audit->damaged = arena_map(&cli->arena);
    /* Levels go first: a wrong one can make a Settle fail. */
    return cli_client(cli, PEER_ORDER) && audit_levels(audit) && audit_orders(audit);
}

const char *audit_name_subject(struct arena *arena, const json_t *subject)
{
    const char *order_id = member_text(subject, "order_id");
    const char *sku = member_text(subject, "sku");
    const char *warehouse = member_text(subject, "warehouse");
    return *order_id    ? arena_printf(arena, "order %s", order_id)
           : *warehouse ? arena_printf(arena, "%s in %s", sku, warehouse)
                        : sku;
}
