#include "lib/rpc/tokens.h"
#include "proto/contract/limits.h"
#include "services/cli/cli.h"
#include "services/cli/interrupt.h"
#include "services/cli/view/output.h"
#include "services/cli/view/text.h"
#include "services/load/cleanup/cleanup.h"
#include "services/load/names.h"
#include "services/load/show/show.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

static bool is_interrupted(void);

static struct load_plan plan = {.warm_up_ms = PLAN_NO_WARM_UP_GIVEN,
                                .show_progress = progress_show,
                                .is_interrupted = is_interrupted};
static const char *report_path, *gateway_url, *clean_target;
static bool is_kept;
/* Finishes this run's clean-up. */
static const char *clean_command;

static const struct setting flags[] = {
    {"scenario", SETTING_TEXT, &plan.scenario, "NAME",
     "spread (default), hot, sold-out, flash-sale or mixed", .is_flag_only = true},
    {"replay", SETTING_TEXT, &plan.replay_path, "FILE",
     "submit a CSV file's invoices, round and round; its columns are InvoiceNo, StockCode and "
     "Quantity, and optionally UnitPrice and CustomerID",
     .is_flag_only = true},
    {"encoding", SETTING_TEXT, &plan.encoding, "NAME",
     "with --replay: the file's encoding, such as UTF-16LE", .is_flag_only = true},
    {"sheet", SETTING_TEXT, &plan.sheet, "NAME", "with --replay: the workbook's sheet",
     .is_flag_only = true},
    {"ship", SETTING_SWITCH, &plan.is_shipping, NULL,
     "with --replay: also pay and ship each order, and count it only then", .is_flag_only = true},
    {"concurrency", SETTING_NUMBER, &plan.concurrency, "N",
     "a closed loop of N buyers (default 64); with --rate, the most at once (default 1024)",
     .is_flag_only = true, .least = 1, .most = 65536},
    {"rate", SETTING_NUMBER, &plan.rate, "N",
     "an open loop of N buyers a second, each timed from its intended start", .is_flag_only = true,
     .least = 1, .most = PLAN_MAX_RATE},
    {"max-p99", SETTING_DURATION, &plan.max_p99_ms, "TIME",
     "step the rate up from --rate (default 1000), to find the most that holds this p99",
     .is_flag_only = true, .least = 1, .most = HOUR_MS},
    {"duration", SETTING_DURATION, &plan.duration_ms, "TIME",
     "how long to measure, or to try each rate (default 10s; 1h with --orders)",
     .is_flag_only = true, .least = 1, .most = DAY_MS},
    {"warm-up", SETTING_DURATION, &plan.warm_up_ms, "TIME",
     "load that comes first and is not measured (default 2s; none with sold-out, flash-sale or "
     "--orders)",
     .is_flag_only = true, .least = 0, .most = HOUR_MS},
    {"orders", SETTING_NUMBER, &plan.max_orders, "N",
     "stop after this many buyers, or tries in flash-sale", .is_flag_only = true, .least = 1,
     .most = INT32_MAX},
    {"lines", SETTING_NUMBER, &plan.lines, "N", "lines in each order (default 1; 1 to 20 in mixed)",
     .is_flag_only = true, .least = 1, .most = LIMIT_LINES},
    {"stock", SETTING_NUMBER, &plan.stock, "N",
     "units of each SKU (default 1000 in sold-out and flash-sale, and else more than can sell)",
     .is_flag_only = true, .least = 1, .most = PLAN_PLENTY},
    {"id-prefix", SETTING_TEXT, &plan.id_prefix, "TEXT",
     "start order ids with this, to mix them with another run's (default: the run's prefix)",
     .is_flag_only = true},
    {"settle", SETTING_DURATION, &plan.settle_ms, "TIME",
     "the longest that the verdict waits for releases and deductions, and the clean-up for the "
     "next one",
     .fallback = "3m", .is_flag_only = true, .least = 0, .most = HOUR_MS},
    {"http", SETTING_SWITCH, &plan.is_http, NULL, "make every call through the HTTP gateway",
     .is_flag_only = true},
    {"gateway-url", SETTING_TEXT, &gateway_url, "URL",
     "for --http: the gateway, as http://host:port or https://host/path"},
    {"impatient", SETTING_SWITCH, &plan.is_impatient, NULL,
     "when a server is full, try again at once, as a careless client does", .is_flag_only = true},
    {"report", SETTING_TEXT, &report_path, "FILE.html", "also write a page with plots",
     .is_flag_only = true},
    {"keep", SETTING_SWITCH, &is_kept, NULL, "leave the run's stock and orders as they are",
     .is_flag_only = true},
    {"clean", SETTING_TEXT, &clean_target, "PREFIX",
     "make no load, but remove what the run with this prefix has left; or all, for every run",
     .is_flag_only = true},
    {0},
};

/* The second signal kills the program, so what to do then is said after the first. */
static bool is_interrupted(void)
{
    static bool has_told;
    if (!interrupt_has_come())
        return false;
    if (!has_told && !is_kept) {
        progress_clear();
        output_note("Finishing. A second Ctrl-C skips the clean-up; then run: %s", clean_command);
    }
    has_told = true;
    return true;
}

static bool write_report(const char *mode, const char *page, struct status *status)
{
    FILE *file = fopen(report_path, mode);
    bool is_written = file && fputs(page, file) >= 0;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written ||
           status_invalid(status, "--report cannot write %s: %s", report_path, g_strerror(errno));
}

static bool open_channel(struct cli *cli, struct channel *channel)
{
    if (!plan.is_http) {
        channel->orders = cli_client(cli, PEER_ORDER);
        channel->stock = channel->orders ? cli_client(cli, PEER_STOCK) : NULL;
        return channel->stock != NULL;
    }
    if (!*gateway_url)
        return status_invalid(&cli->status,
                              "the gateway has no address: set LOCKSTOCK_GATEWAY_URL or "
                              "--gateway-url, or source the env file of a private stack");
    const char *tokens = *cli->options.token ? cli->options.token : cli->options.shop_token;
    channel->gateway = http_client_open(&cli->arena, gateway_url, tokens_first(tokens),
                                        &cli->options.tls, &cli->status);
    return channel->gateway || (cli->status.code == CODE_INVALID_ARGUMENT &&
                                status_prefix(&cli->status, "--gateway-url "));
}

static bool prepare(struct cli *cli, struct run *run)
{
    run->workload = *plan.replay_path ? replay_open(&cli->arena, &plan, &cli->status)
                                      : scenario_open(&cli->arena, &plan);
    /* A bad path should cost nobody a whole run. */
    if (!run->workload || (*report_path && !write_report("ae", "", &cli->status)))
        return false;
    cli->retry_advice = "No order was submitted.";
    return open_channel(cli, run->channel);
}

static enum exit_status show_result(struct cli *cli, const struct run *run)
{
    if (cli->options.is_json) {
        summary_print(run);
    } else {
        const GPtrArray *rows = digest_rows(run);
        for (unsigned i = 0; i < rows->len; i++)
            puts(text_escape(&cli->arena, rows->pdata[i]));
    }
    bool is_reported = !*report_path || write_report("we", report_page(run), &cli->status);
    if (!is_reported)
        output_note("lockstock: %s", cli->status.message);

    if (run->verdict.wrong_skus > 0)
        return EXIT_FAULT;
    if (!run_has_passed(run))
        return EXIT_UNREACHABLE;
    return is_reported ? EXIT_DONE : EXIT_USAGE;
}

static const char *write_clean_command(struct arena *arena, const char *target)
{
    g_autofree char *id_prefix = g_shell_quote(plan.id_prefix);
    bool has_own_ids = text_equal(plan.id_prefix, plan.prefix);
    return arena_printf(arena, "lockstock load --clean %s%s%s%s", target,
                        has_own_ids ? "" : " --id-prefix=", has_own_ids ? "" : id_prefix,
                        plan.is_http ? " --http" : "");
}

static void show_cleanup(const struct cli *cli, const struct cleanup *cleanup)
{
    progress_clear();
    if (cleanup->failure.code != CODE_OK) {
        output_note("lockstock: the clean-up did not finish: %s", cleanup->failure.message);
        if (cleanup->is_surveyed)
            output_note("Left: %" PRId64 " level%s, with %" PRId64 " unit%s locked.",
                        cleanup->left_levels, plural_ending(cleanup->left_levels),
                        cleanup->left_locked, plural_ending(cleanup->left_locked));
        output_note("To finish it, run: %s", clean_command);
    } else if (!cli->options.is_json) {
        printf("Cleaned up: cancelled %" PRId64 " order%s, and removed %" PRId64 " level%s.\n",
               cleanup->cancelled_orders, plural_ending(cleanup->cancelled_orders),
               cleanup->removed_levels, plural_ending(cleanup->removed_levels));
    }
}

static enum exit_status measure(struct cli *cli, struct channel *channel)
{
    struct run *run = ARENA_NEW(&cli->arena, struct run);
    run->arena = &cli->arena;
    run->plan = &plan;
    run->channel = channel;
    if (!prepare(cli, run))
        return failure_report(cli);
    clean_command = write_clean_command(&cli->arena, plan.prefix);
    interrupt_catch();
    /* Ctrl-C also ends the reader of a pipe, and the clean-up must outlive that. */
    (void)signal(SIGPIPE, SIG_IGN);
    bool has_run = run_perform(run, &cli->status);
    progress_clear();
    enum exit_status exit_status = has_run ? show_result(cli, run) : failure_report(cli);
    /* The result must not wait for the clean-up, nor be lost with it. */
    (void)fflush(stdout);

    if (run->has_stock && !is_kept) {
        struct cleanup cleanup = {&cli->arena, &plan, channel, plan.prefix, run};
        cleanup_perform(&cleanup);
        show_cleanup(cli, &cleanup);
    } else if (run->has_stock && !cli->options.is_json) {
        printf("Its stock and orders are kept. To remove them, run: %s\n", clean_command);
    }
    return exit_status;
}

static bool is_given(const struct cli *cli, const char *name)
{
    for (char *const *word = cli->arguments; *word; word++)
        if (g_str_has_prefix(*word, "--") &&
            bytes_equal((struct bytes){*word + 2, strcspn(*word + 2, "=")}, bytes_of(name)))
            return true;
    return false;
}

/* The variable may be set for other commands, but the flag says what was meant. */
static bool validate_route(struct cli *cli)
{
    return plan.is_http || !is_given(cli, "gateway-url") ||
           status_invalid(&cli->status, "--gateway-url needs --http, or the calls would go by RPC");
}

static bool validate_clean(struct cli *cli)
{
    static const char *const useful[] = {"clean", "concurrency", "id-prefix", "settle",
                                         "http",  "gateway-url", NULL};
    for (const struct setting *flag = flags; flag->name; flag++)
        if (is_given(cli, flag->name) && !g_strv_contains(useful, flag->name))
            return status_invalid(&cli->status, "--clean makes no load: leave out --%s",
                                  flag->name);
    return text_equal(clean_target, "all") ||
           (strlen(clean_target) == NAMES_PREFIX_SIZE && names_has_prefix(clean_target)) ||
           status_invalid(&cli->status,
                          "--clean takes a run's prefix, such as load-zp1nunx-, or all");
}

static enum exit_status clean(struct cli *cli, struct channel *channel)
{
    if (!validate_clean(cli) || !open_channel(cli, channel))
        return failure_report(cli);
    clean_command = write_clean_command(&cli->arena, clean_target);
    struct cleanup cleanup = {&cli->arena, &plan, channel,
                              text_equal(clean_target, "all") ? NAMES_START : clean_target};
    cleanup_perform(&cleanup);
    progress_clear();
    if (!cleanup.is_surveyed) {
        cli->status = cleanup.failure;
        return failure_report(cli);
    }
    if (cli->options.is_json)
        output_json(
            json_adopt(&cli->arena, json_pack("{sI sI sI sI}", "cancelled_orders",
                                              (json_int_t)cleanup.cancelled_orders,
                                              "removed_levels", (json_int_t)cleanup.removed_levels,
                                              "left_levels", (json_int_t)cleanup.left_levels,
                                              "left_locked", (json_int_t)cleanup.left_locked)));
    show_cleanup(cli, &cleanup);
    return failure_exit_status(cleanup.failure.code);
}

static enum exit_status load(struct cli *cli)
{
    plan.timeout_ms = cli->options.timeout_ms;
    if (!validate_route(cli) || !plan_complete(&cli->arena, &plan, &cli->status))
        return failure_report(cli);
    struct channel *channel = channel_open(&cli->arena);
    return *clean_target ? clean(cli, channel) : measure(cli, channel);
}

const struct command load_command = {
    .name = "load",
    .summary = "Measure how many orders a deployment takes, and how fast",
    .description =
        "Scenarios:\n"
        "  spread      one-line orders over 10,000 SKUs\n"
        "  hot         one-line orders for one SKU\n"
        "  sold-out    one SKU with little stock, so that most buyers are refused\n"
        "  flash-sale  the same with a limit of one, and each buyer races 4 orders for it\n"
        "  mixed       baskets of 1 to 20 lines from a skewed catalogue: of 100 buyers, 75 pay\n"
        "              and ship, 5 only pay, 10 cancel, and 10 walk away from a pay window of 2s\n"
        "\n"
        "It makes its own SKUs and ids under a prefix that is new for each run, and touches no\n"
        "others. Its orders are real: they are stored, reach the hook and publish events.\n"
        "\n"
        "It ends, also after Ctrl-C, by verifying that the stock locked equals what it was told,\n"
        "and that no buyer got more than the limit. It exits with 1 if not, and with 3 if it\n"
        "cannot tell. Then it cancels its orders and removes its levels, unless you give --keep\n"
        "or press Ctrl-C a second time. --clean does that later, also for a run that was killed.",
    .examples =
        EXAMPLES("lockstock load --scenario hot --concurrency 256 --duration 30s",
                 "lockstock load --scenario mixed --rate 500 --report load.html",
                 "lockstock load --max-p99 50ms --duration 5s --json",
                 "lockstock load --http --gateway-url http://127.0.0.1:7400",
                 "lockstock load --replay invoices.csv --ship", "lockstock load --clean all"),
    .flags = flags,
    .run = load,
};
