#include "lib/base/clock.h"
#include "services/cli/request.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <inttypes.h>

#define NO_RELEASES "No stock is being released or deducted: "

/* An entry whose first reminder was lost is applied within this, after the next. */
#define MAX_JOURNAL_LAG_MS (2 * MINUTE_MS)

/* A request for each replica, and what their answers show. */
struct survey {
    struct request *requests;
    size_t count;
    json_t *services, *faults, *warnings;
};

/* Replicas often have the same to say. */
static void add_once(json_t *notes, json_t *note)
{
    bool is_known = false;
    for (size_t i = 0; i < json_array_size(notes); i++)
        is_known |= json_equal(json_array_get(notes, i), note);
    if (!is_known)
        json_array_append(notes, note);
    json_decref(note);
}
#define ADD(notes, ...) add_once(notes, json_sprintf(__VA_ARGS__))

static bool dial_replicas(struct cli *cli, struct survey *survey)
{
    struct arena *arena = &cli->arena;
    GArray *probes = arena_adopt(arena, g_array_new(false, false, sizeof(struct request)),
                                 (GDestroyNotify)g_array_unref);
    for (enum peer peer = 0; peer < PEER_COUNT; peer++) {
        for (char *rest = (char *)arena_text(arena, cli->options.urls[peer]); rest;) {
            const char *url = g_strstrip(strsep(&rest, ","));
            rpc_client *client = cli_dial(cli, peer, url);
            if (!client)
                return false;
            /* By name, so that a URL which leads to the other service is not called healthy. */
            const char *name = rpc_client_stub(client)->descriptor->name;
            struct request probe = {peer, "grpc.health.v1.Health/Check",
                                    json_build(arena, "{ss}", "service", name), client};
            g_array_append_val(probes, probe);
            json_array_append_new(
                survey->services,
                json_pack("{ss ss ss}", "name", peer_names[peer], "status", "", "url", url));
        }
    }
    survey->requests = (struct request *)probes->data;
    survey->count = probes->len;
    return true;
}

/* All at once, so that silent replicas cost one timeout. Leaves a request for the Stats of each
 * that is SERVING, since callers pass over the others. */
static void probe(struct cli *cli, struct survey *survey)
{
    request_send_all(cli, &cli->arena, survey->requests, survey->count);
    bool is_served[PEER_COUNT] = {0};
    size_t serving = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const struct request probe = survey->requests[i];
        const json_t *reply = request_reply(cli, &probe);
        const char *silence = probe.call.envelope.size > 0 ? "UNKNOWN" : "UNREACHABLE";
        const char *health = reply ? member_text(reply, "status") : silence;
        const char *cause = reply ? member_text(reply, "cause") : cli->status.message;
        json_object_update_new(json_array_get(survey->services, i),
                               json_pack("{ss ss}", "status", health, "cause", cause));
        if (!text_equal(health, "SERVING"))
            continue;
        is_served[probe.peer] = true;
        survey->requests[serving++] = (struct request){
            probe.peer, probe.peer == PEER_ORDER ? ORDER_METHOD("Stats") : STOCK_METHOD("Stats"),
            cli->given, probe.client};
    }
    if (serving < survey->count)
        ADD(is_served[PEER_ORDER] && is_served[PEER_STOCK] ? survey->warnings : survey->faults,
            "Not all are SERVING. Where the cause does not say why, check the URL and its scheme "
            "(tcp or tls+tcp), then read the log.");
    survey->count = serving;
}

static bool has_no_spare(const json_t *cluster)
{
    return member_number(cluster, "nodes") > 0 && member_number(cluster, "spare_nodes") == 0;
}

static void judge_clusters(const json_t *stats, enum peer peer, json_t *warnings)
{
    const json_t *database = json_object_get(stats, "database_cluster");
    const json_t *broker = json_object_get(stats, "broker_cluster");
    if (has_no_spare(database))
        ADD(warnings,
            "The %s database has no spare: its cluster is down to %d of the 3 nodes that it needs "
            "to bear a failure. Bring the others back.",
            peer_names[peer], (int)member_number(database, "nodes"));
    if (*member_text(broker, "fault"))
        ADD(warnings,
            "The broker may have no spare, since its queues' members cannot be counted: %s",
            member_text(broker, "fault"));
    else if (has_no_spare(broker))
        ADD(warnings,
            "The broker has no spare: a queue runs on only %d of its nodes. Start those that are "
            "down. For one that joined late, run: rabbitmq-queues grow NODE all",
            (int)member_number(broker, "nodes"));
}

static void judge_order(const json_t *stats, json_t *faults, json_t *warnings)
{
    const char *stock_fault = member_text(stats, "stock_fault");
    if (*stock_fault)
        ADD(faults, "Submits fail: order cannot use stock: %s", stock_fault);
    if (member_number(stats, "journal_lag_ms") > MAX_JOURNAL_LAG_MS)
        ADD(warnings, "Stock is over two minutes behind a shipment, an amendment or a return, so "
                      "a level is out of date. Find the order with: lockstock audit --max-age 2m");
    int64_t offset_ms = member_number(stats, "clock_offset_ms");
    if (imaxabs(offset_ms) > SECOND_MS)
        ADD(warnings,
            "The stock database's clock is %.1f s %s the order database's. That is corrected for.",
            (double)imaxabs(offset_ms) / SECOND_MS, offset_ms > 0 ? "ahead of" : "behind");
}

static void judge_stock(const json_t *stats, json_t *faults, json_t *warnings)
{
    bool has_worker = json_is_true(json_object_get(stats, "is_worker_in_touch"));
    if (!has_worker)
        ADD(faults,
            NO_RELEASES "no release worker reaches both services. Start one, or read its log.");
    if (!json_is_true(json_object_get(stats, "is_broker_reachable")))
        ADD(faults, NO_RELEASES "the broker is unreachable.");
    /* A worker that pauses after a failure does not consume, and comes back by itself. */
    else if (has_worker && member_number(stats, "workers") == 0)
        ADD(warnings, NO_RELEASES "no release worker is consuming.");
    if (member_number(stats, "parked_messages") > 0)
        ADD(warnings,
            "The worker has given up on some messages. See them with: lockstock parked list");
}

/* What the services know of each other, the broker and the worker. Asking needs the token. */
static void judge_stats(struct cli *cli, const struct survey *survey)
{
    request_send_all(cli, &cli->arena, survey->requests, survey->count);
    for (size_t i = 0; i < survey->count; i++) {
        enum peer peer = survey->requests[i].peer;
        const json_t *stats = request_reply(cli, &survey->requests[i]);
        enum code code = cli->status.code;
        bool is_barred = code == CODE_PERMISSION_DENIED ||
                         (code == CODE_UNAUTHENTICATED && !*cli->options.token);
        judge_clusters(stats, peer, survey->warnings);
        if (*member_text(stats, "recovery"))
            ADD(survey->faults,
                "Checkout is closed for the recovery %s. See what is left with: lockstock recover",
                member_text(stats, "recovery"));
        if (stats && peer == PEER_ORDER)
            judge_order(stats, survey->faults, survey->warnings);
        else if (stats)
            judge_stock(stats, survey->faults, survey->warnings);
        else if (is_barred)
            ADD(survey->warnings, "To see whether order and the worker reach stock, set "
                                  "LOCKSTOCK_TOKEN to a token that may read everything.");
        else
            ADD(survey->faults, "The %s service does not say how it is doing: %s: %s",
                peer_names[peer], code_name(code), cli->status.message);
    }
}

static void print_notes(const json_t *notes)
{
    for (size_t i = 0; i < json_array_size(notes); i++)
        output_note("%s", json_string_value(json_array_get(notes, i)));
}

static void view(struct cli *cli, const json_t *report)
{
    (void)cli;
    table_print_rows(
        stdout,
        COLUMNS({"SERVICE", "name"}, {"STATUS", "status"}, {"URL", "url"}, {"CAUSE", "cause"}),
        json_object_get(report, "services"));
    print_notes(json_object_get(report, "faults"));
    print_notes(json_object_get(report, "warnings"));
}

static enum exit_status run(struct cli *cli)
{
    struct survey survey = {.services = json_build(&cli->arena, "[]"),
                            .faults = json_build(&cli->arena, "[]"),
                            .warnings = json_build(&cli->arena, "[]")};
    if (!dial_replicas(cli, &survey))
        return failure_report(cli);
    probe(cli, &survey);
    if (json_array_size(survey.faults) == 0)
        judge_stats(cli, &survey);
    bool is_healthy = json_array_size(survey.faults) == 0;
    request_show(cli,
                 json_build(&cli->arena, "{sb sO sO sO}", "healthy", is_healthy, "services",
                            survey.services, "faults", survey.faults, "warnings", survey.warnings));
    return is_healthy ? EXIT_DONE : EXIT_UNREACHABLE;
}

const struct command status_command = {
    .name = "status",
    .summary = "Show whether orders can be taken and their stock released",
    .description =
        "Exits with 3, and says why, if a service cannot write to its database, order cannot use\n"
        "stock, no release worker reaches both, or the broker is unreachable. Without a token it\n"
        "sees only the first of these. It warns of a cluster that cannot lose another node.",
    .examples = EXAMPLES("lockstock status --timeout 2s"),
    .view = view,
    .run = run,
};
