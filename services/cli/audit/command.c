#include "lib/base/clock.h"
#include "services/cli/audit/audit.h"
#include "services/cli/view/text.h"

/* A page of levels with long histories takes seconds, and a passing outage is waited out. */
enum { LEAST_TIMEOUT_MS = 15000, RETRIES = 3 };

static const struct {
    const char *name, *phrase;
} remedies[] = {
    [REMEDY_REPAIR] = {"REPAIR", "--repair can put it right"},
    [REMEDY_REPAIRED] = {"REPAIRED", "repaired"},
    [REMEDY_BUSY] = {"REPAIR", "not repaired, since another transaction holds a row: run it again"},
    [REMEDY_BARRED] = {"REPAIR", "not repaired, since that takes a token with the role service"},
    [REMEDY_PERSON] = {"PERSON", "a person must decide"},
};

/* Faults are printed as they are found, since there may be as many as there are orders. */
void audit_report(struct audit *audit, const char *kind, const json_t *subject,
                  const char *description, enum remedy remedy)
{
    struct arena arena = {0};
    const char *order_id = member_text(subject, "order_id");
    const char *sku = member_text(subject, "sku");
    const char *warehouse = member_text(subject, "warehouse");
    if (audit->cli->options.is_json) {
        (void)fputs(audit->found == 0 ? "{\"faults\":[" : ",", stdout);
        json_dumpf(json_build(&arena, "{ss ss ss ss ss ss}", "kind", kind, "order_id", order_id,
                              "sku", sku, "warehouse", warehouse, "description", description,
                              "remedy", remedies[remedy].name),
                   stdout, JSON_COMPACT);
    } else {
        const char *name = *order_id    ? arena_printf(&arena, "order %s", order_id)
                           : *warehouse ? arena_printf(&arena, "%s in %s", sku, warehouse)
                                        : sku;
        printf("%s %s: %s; %s\n", kind, text_escape(&arena, name), text_escape(&arena, description),
               remedies[remedy].phrase);
    }
    audit->found++;
    audit->repaired += remedy == REMEDY_REPAIRED;
    arena_clear(&arena);
}

/* Closes the object that the first fault has opened, with these members. */
static void end_json(const struct audit *audit, const json_t *members)
{
    (void)fputs(audit->found == 0 ? "{\"faults\":[]," : "],", stdout);
    json_dumpf(members, stdout, JSON_COMPACT | JSON_EMBED);
    puts("}");
}

static void print_summary(const struct audit *audit)
{
    if (audit->cli->options.is_json) {
        end_json(audit, json_build(&audit->cli->arena, "{sI sI sI sI}", "levels", audit->levels,
                                   "orders", audit->orders, "reservations", audit->reservations,
                                   "repaired", audit->repaired));
        return;
    }
    printf("Levels: %lld. Orders: %lld. Reservations: %lld. ", audit->levels, audit->orders,
           audit->reservations);
    if (audit->found == 0)
        puts("No faults.");
    else
        printf("Faults: %lld, of which %lld repaired.\n", audit->found, audit->repaired);
}

static enum exit_status run(struct cli *cli)
{
    struct audit audit = {cli,
                          json_object_get(cli->given, "repair"),
                          json_object_get(cli->given, "skip_contradictions"),
                          member_number(cli->given, "delay_ms"),
                          member_number(cli->given, "max_age_ms"),
                          .damaged = arena_map(&cli->arena)};
    if (audit.may_skip_contradictions && !audit.may_repair) {
        status_invalid(&cli->status, "--skip-contradictions needs --repair");
        return failure_report(cli);
    }
    cli->options.timeout_ms = MAX(cli->options.timeout_ms, LEAST_TIMEOUT_MS);
    cli->retries = RETRIES;
    /* Levels go first: a wrong one can make a Settle fail. */
    if (cli_client(cli, PEER_ORDER) && audit_levels(&audit) && audit_orders(&audit)) {
        print_summary(&audit);
        return audit.found > audit.repaired ? EXIT_FAULT : EXIT_DONE;
    }
    if (cli->options.is_json && audit.found > 0) {
        end_json(&audit, json_from_status(&cli->arena, &cli->status));
        cli->options.is_json = false;
    }
    return failure_report(cli);
}

const struct command audit_command = {
    .name = "audit",
    .summary = "Verify that levels, reservations, history and orders agree",
    .description = "It is safe on a live system. It exits 1 if a fault remains.",
    .examples = EXAMPLES("lockstock audit", "lockstock audit --repair --max-age 1m"),
    .fields =
        FIELDS({"--repair", "repair", FIELD_SWITCH, NULL,
                "put right what needs no guess, and record it in the stock's history"},
               {"--skip-contradictions", "skip_contradictions", FIELD_SWITCH, NULL,
                "with --repair, after restoring stock: apply each change as far as it can be"},
               {"--max-age", "max_age_ms", FIELD_DURATION, "TIME",
                "how far stock may lag behind an order before that is a fault", "10m",
                .most = 365 * DAY_MS},
               {"--delay", "delay_ms", FIELD_DURATION, "TIME",
                "the stock service's time from a lock to its check", "120s", .most = 30 * DAY_MS}),
    .run = run,
    .retry_advice = "The audit did not finish. It is safe to run it again.",
};
