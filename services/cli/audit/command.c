#include "lib/base/clock.h"
#include "services/cli/audit/records.h"
#include "services/cli/view/text.h"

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
static void report(struct audit *audit, const char *kind, const json_t *subject,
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
        const char *name = audit_name_subject(&arena, subject);
        printf("%s %s: %s; %s\n", kind, text_escape(&arena, name), text_escape(&arena, description),
               remedies[remedy].phrase);
    }
    audit->found++;
    audit->repaired += remedy == REMEDY_REPAIRED;
    arena_clear(&arena);
}

static bool screen(struct audit *audit, const struct pair *pair)
{
    return agreement_judge(audit, pair) != NULL;
}

static json_t *name_order(struct arena *arena, const char *id)
{
    return json_build(arena, "{ss}", "order_id", id);
}

/* A shipment's own time may be backdated, and a return leaves none in the order, so only its
 * history says how long stock has had. */
static bool date_last_change(struct audit *audit, struct arena *arena, struct pair *pair)
{
    struct listing history = {ORDER_METHOD("History"), "entries", name_order(arena, pair->order_id),
                              .arena = INNER_ARENA(arena)};
    for (const json_t *entry; (entry = listing_next_row(audit->cli, &history));)
        pair->changed_at_ms = member_number(entry, "at_ms");
    if (history.is_complete || audit->cli->status.code != CODE_DATA_LOSS)
        return history.is_complete;
    records_report_damaged(audit, &order_records, pair->order_id);
    return true;
}

/* Adds the order to `repaired` if it is. Without that, it reports only what a person must see. */
static bool handle(struct audit *audit, struct arena *arena, struct pair *pair, GPtrArray *repaired)
{
    if (repaired && agreement_is_behind(audit, pair) && !date_last_change(audit, arena, pair))
        return false;
    const struct disagreement *fault = agreement_judge(audit, pair);
    if (!fault || (!repaired && fault->is_repairable))
        return true;
    enum remedy remedy = fault->is_repairable ? REMEDY_REPAIR : REMEDY_PERSON;
    if (fault->is_repairable && audit->may_repair &&
        !repair_order(audit, arena, pair, arena_printf(arena, "audit: %s", fault->description),
                      &remedy))
        return false;
    if (remedy == REMEDY_REPAIRED)
        g_ptr_array_add(repaired, (void *)pair->order_id);
    report(audit, fault->kind, name_order(arena, pair->order_id),
           arena_printf(arena, "%s (%s)", fault->description, agreement_explain(arena, pair)),
           remedy);
    return true;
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
                          .screen = screen,
                          .handle = handle,
                          .report = report};
    if (audit.may_skip_contradictions && !audit.may_repair) {
        status_invalid(&cli->status, "--skip-contradictions needs --repair");
        return failure_report(cli);
    }
    if (audit_walk(&audit)) {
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
    .fields = FIELDS(
        {"--repair", "repair", FIELD_SWITCH, NULL,
         "put right what needs no guess, and record it in the stock's history"},
        {"--skip-contradictions", "skip_contradictions", FIELD_SWITCH, NULL,
         "with --repair: apply each change as far as it can be, though stock lacks its goods"},
        {"--max-age", "max_age_ms", FIELD_DURATION, "TIME",
         "how far stock may lag behind an order before that is a fault", "10m",
         .most = 365 * DAY_MS},
        {"--delay", "delay_ms", FIELD_DURATION, "TIME",
         "the stock service's time from a lock to its check", "120s", .most = 30 * DAY_MS}),
    .run = run,
    .retry_advice = "The audit did not finish. It is safe to run it again.",
};
