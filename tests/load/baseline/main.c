#include "lib/base/clock.h"
#include "lib/db/db.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/process.h"
#include "tests/load/baseline/race.h"

#include <inttypes.h>

static const char usage[] =
    "Usage: lockstock-baseline monolith|recipe|xa|limit spread|hot [FLAG...]\n"
    "       lockstock-baseline monolith|life FILE [FLAG...]\n\n"
    "Measures another design on MariaDB, and prints one line of JSON.\n"
    "FILE has a basket on each line, as SKU:UNITS SKU:UNITS, with SKUs that rise from 1.\n"
    "It replaces and then drops the databases baseline_order and baseline_stock.\n\n";

static bool read_operands(struct arena *arena, const struct command_line *line, struct race *race,
                          struct status *status)
{
    if (line->operand_count != 2)
        return status_invalid(status, "name a design and its orders; see --help");
    const char *name = line->operands[0];
    const char *orders = line->operands[1];
    race->is_hot = text_equal(orders, "hot");
    bool is_file = !race->is_hot && !text_equal(orders, "spread");
    race->design = design_find(name, is_file);
    if (!race->design)
        return status_invalid(status, "no design \"%s\" takes %s; see --help", name,
                              is_file ? "a file of baskets" : orders);
    race->baskets = is_file ? baskets_read(arena, orders, status) : NULL;
    return !is_file || race->baskets;
}

/* With the names that `lockstock load --json` uses. */
static void print_score(const struct race *race, const struct score *score)
{
    printf("{\"concurrency\":%" PRId64 ",\"started_at_ms\":%" PRId64 ",\"seconds\":%.3f,"
           "\"orders\":%" PRId64 ",\"orders_per_second\":%.1f,"
           "\"latency_ms\":{\"p50\":%.3f,\"p99\":%.3f}}\n",
           race->concurrency, score->started_at_ms, score->seconds, score->orders,
           (double)score->orders / score->seconds, histogram_quantile_ms(&score->latency, 0.5),
           histogram_quantile_ms(&score->latency, 0.99));
}

static void measure(const struct race *race)
{
    struct score score = {0};
    session *admin = session_open(&race->server);
    design_create_tables(admin, race->baskets);
    race_run(race, &score);
    design_drop_tables(admin);
    session_close(admin);
    print_score(race, &score);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct race race = {0};
    const char *database_url = NULL;
    struct setting database = setting_database("admin-db", &database_url);
    database.help = "an account that may create databases";
    const struct setting settings[] = {
        database,
        {"concurrency", SETTING_NUMBER, &race.concurrency, "N", "clients", .fallback = "64",
         .is_flag_only = true, .least = 1, .most = 4096},
        {"warm-up", SETTING_DURATION, &race.warm_up_ms, "TIME", "load that is not measured",
         .fallback = "1s", .is_flag_only = true, .least = 0, .most = HOUR_MS},
        {"duration", SETTING_DURATION, &race.duration_ms, "TIME", "how long to measure",
         .fallback = "5s", .is_flag_only = true, .least = 1, .most = HOUR_MS},
        {0},
    };
    const struct setting *const tables[] = {settings, NULL};
    struct arena arena = {0};
    struct command_line line;
    struct status status;
    enum exit_status exit_status = EXIT_DONE;
    bool is_read = settings_read(&arena, tables, argv + 1, &line, &status);
    if (is_read && (line.wants_help || line.wants_version)) {
        (void)fputs(usage, stdout);
        settings_print_help(stdout, tables);
    } else if (is_read && read_operands(&arena, &line, &race, &status) &&
               db_parse_url(&arena, database_url, &race.server, &status)) {
        measure(&race);
    } else {
        (void)fprintf(stderr, "lockstock-baseline: %s\n", status.message);
        exit_status = EXIT_USAGE;
    }
    arena_clear(&arena);
    return (int)exit_status;
}
