#include "lib/base/clock.h"
#include "lib/codec/json.h"
#include "services/cli/audit/audit.h"
#include "services/cli/audit/commands.h"
#include "services/cli/failure.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"

/* A page of levels with long histories takes seconds. */
enum { LEAST_TIMEOUT_MS = 15000 };

static struct audit audit;

static const struct setting flags[] = {
    {"repair", SETTING_SWITCH, &audit.may_repair, NULL,
     "put right what needs no guess, and record it in the stock's history", .is_flag_only = true},
    {"max-age", SETTING_DURATION, &audit.max_age_ms, "TIME",
     "how late a lock's release or deduction may be before that is a fault", .fallback = "10m",
     .is_flag_only = true, .most = 365 * DAY_MS},
    {"delay", SETTING_DURATION, &audit.delay_ms, "TIME",
     "the stock service's time from a lock to its check", .fallback = "120s", .most = 30 * DAY_MS},
    {0},
};

static const struct {
    const char *name, *phrase;
} remedies[] = {
    [REMEDY_REPAIR] = {"REPAIR", "--repair can put it right"},
    [REMEDY_REPAIRED] = {"REPAIRED", "repaired"},
    [REMEDY_PERSON] = {"PERSON", "a person must decide"},
};

struct tally {
    bool is_json;
    size_t found, repaired;
};

/* Faults are printed as they are found, since there may be as many as there are orders. */
static void print_finding(struct audit *running, const struct finding *finding)
{
    struct tally *tally = running->context;
    struct arena arena = {0};
    if (tally->is_json) {
        json_t *fault =
            json_pack("{ss ss ss ss ss ss}", "kind", finding->kind, "order_id", finding->order_id,
                      "sku", finding->sku, "warehouse", finding->warehouse, "description",
                      finding->description, "remedy", remedies[finding->remedy].name);
        (void)fputs(tally->found == 0 ? "{\"faults\":[" : ",", stdout);
        json_dumpf(json_adopt(&arena, fault), stdout, JSON_COMPACT);
    } else {
        const char *subject =
            *finding->order_id ? arena_printf(&arena, "order %s", finding->order_id)
                               : arena_printf(&arena, "%s in %s", finding->sku, finding->warehouse);
        printf("%s %s: %s; %s\n", finding->kind, text_escape(&arena, subject),
               text_escape(&arena, finding->description), remedies[finding->remedy].phrase);
    }
    tally->found++;
    tally->repaired += finding->remedy == REMEDY_REPAIRED;
    arena_clear(&arena);
}

/* Closes the object that the first fault has opened, with these members. */
static void end_json(const struct tally *tally, const json_t *members)
{
    (void)fputs(tally->found == 0 ? "{\"faults\":[]," : "],", stdout);
    json_dumpf(members, stdout, JSON_COMPACT | JSON_EMBED);
    puts("}");
}

static void print_summary(struct cli *cli, const struct tally *tally)
{
    if (tally->is_json) {
        end_json(tally, json_adopt(&cli->arena,
                                   json_pack("{sI sI sI sI}", "levels", (json_int_t)audit.levels,
                                             "orders", (json_int_t)audit.orders, "reservations",
                                             (json_int_t)audit.reservations, "repaired",
                                             (json_int_t)tally->repaired)));
        return;
    }
    printf("Levels: %zu. Orders: %zu. Reservations: %zu. ", audit.levels, audit.orders,
           audit.reservations);
    if (tally->found == 0)
        puts("No faults.");
    else
        printf("Faults: %zu, of which %zu repaired.\n", tally->found, tally->repaired);
}

static enum exit_status run(struct cli *cli)
{
    struct tally tally = {.is_json = cli->options.is_json};
    audit.order = cli_client(cli, PEER_ORDER);
    audit.stock = audit.order ? cli_client(cli, PEER_STOCK) : NULL;
    if (!audit.stock)
        return failure_report(cli);
    audit.timeout_ms = MAX(cli->options.timeout_ms, LEAST_TIMEOUT_MS);
    audit.report = print_finding;
    audit.context = &tally;

    bool is_whole = audit_levels(&audit, &cli->status) && audit_orders(&audit, &cli->status) &&
                    audit_reservations(&audit, &cli->status);
    audit.context = NULL;
    arena_clear(&audit.arena);
    if (is_whole) {
        print_summary(cli, &tally);
        return tally.found > tally.repaired ? EXIT_FAULT : EXIT_DONE;
    }
    if (tally.is_json && tally.found > 0) {
        end_json(&tally, json_from_status(&cli->arena, &cli->status));
        cli->options.is_json = false;
    }
    cli->retry_advice = "The audit did not finish. It is safe to run it again.";
    return failure_report(cli);
}

const struct command audit_command = {
    .name = "audit",
    .operands = "",
    .summary = "Check that levels, reservations, history and orders agree",
    .description = "It is safe on a live system. It exits 1 if a fault remains.",
    .examples = EXAMPLES("lockstock audit", "lockstock audit --repair --max-age 1m"),
    .flags = flags,
    .run = run,
};
