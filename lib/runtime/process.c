#include "lib/runtime/process.h"

#include "lib/base/log.h"
#include "lib/runtime/common_settings.h"
#include "lib/runtime/health.h"
#include "lib/runtime/metrics_port.h"
#include "lib/runtime/tls_settings.h"
#include "lib/runtime/tls_watch.h"

#include <malloc.h>
#include <signal.h>
#include <unistd.h>

static atomic_bool is_abandoned;
static const char *metrics_url = "";

static sigset_t ending_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

static void prepare_process(void)
{
    /* Before the first thread, so that all inherit the mask and only `sigwait` sees the signals. */
    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    /* Calls pass between threads. A heap for each thread would keep each one's peak for ever. */
    mallopt(M_ARENA_MAX, 2);
    /* What one batch frees, the next needs again. Only large blocks go back to the system at once.
     */
    mallopt(M_TRIM_THRESHOLD, 4 * 1024 * 1024);
    mallopt(M_MMAP_THRESHOLD, 1024 * 1024);
}

static bool validate_log_level(struct arena *arena, const char *name, struct status *status)
{
    (void)arena;
    enum log_level level = LOG_INFO;
    return log_level_from_name(name, &level) ||
           status_invalid(status, "must be debug, info, warning or error");
}

static int refuse_usage(const struct program *program, const char *message)
{
    (void)fprintf(stderr, "%s: %s\nSee %s --help.\n", program->name, message, program->name);
    return EXIT_USAGE;
}

static bool run_watched(const struct program *program, const struct tls_files *tls,
                        struct status *status)
{
    struct arena arena = {0};
    metrics_port *port = NULL;
    bool is_prepared = tls_watch_start(&arena, tls, status);
    if (is_prepared && *metrics_url) {
        port = metrics_port_open(program->name, metrics_url, status);
        is_prepared = port != NULL;
    }
    bool has_run = is_prepared && program->run(program->context, status);
    metrics_port_close(port);
    arena_clear(&arena);
    return has_run;
}

static int run(const struct program *program, const struct tls_files *tls,
               const char *log_level_name)
{
    enum log_level level = LOG_INFO;
    log_level_from_name(log_level_name, &level);
    log_configure(program->name, level);
    prepare_process();

    struct status status = {0};
    if (run_watched(program, tls, &status)) {
        log_info("stopped");
        return is_abandoned ? EXIT_FAULT : EXIT_DONE;
    }
    if (status.code == CODE_INVALID_ARGUMENT)
        return refuse_usage(program, status.message);
    log_error("cannot start", LOG_TEXT("cause", status.message));
    return EXIT_FAULT;
}

int process_main(const struct program *program, char **argv)
{
    const char *log_level = "";
    struct tls_files own_tls = {0};
    struct tls_files *tls = program->tls ? program->tls : &own_tls;
    const struct setting common[] = {
        setting_tls_cert(tls),
        setting_tls_key(tls),
        setting_tls_ca(tls),
        setting_http_listen("metrics-listen", "where to serve /healthz, /readyz and /metrics", NULL,
                            &metrics_url),
        {"log-level", SETTING_TEXT, &log_level, "LEVEL",
         "debug (an entry for each call), info, warning or error", .fallback = "info",
         .validate = validate_log_level},
        {0},
    };
    const struct setting *tables[] = {program->settings, common, NULL};
    struct arena arena = {0};
    struct command_line parsed;
    struct status status;
    int exit_status = EXIT_DONE;

    if (!settings_read(&arena, tables, argv + 1, &parsed, &status)) {
        exit_status = refuse_usage(program, status.message);
    } else if (parsed.wants_help) {
        printf("Usage: %s [FLAG]...\n\n%s\n\n", program->name, program->summary);
        settings_print_help(stdout, tables);
    } else if (parsed.wants_version) {
        printf("%s %s\n", program->name, LOCKSTOCK_VERSION);
    } else if (parsed.operand_count > 0) {
        exit_status = refuse_usage(program, "every argument must be a flag or a flag's value");
    } else {
        exit_status = run(program, tls, log_level);
    }
    arena_clear(&arena);
    return exit_status;
}

void process_wait(const char *url)
{
    health_enter(HEALTH_RUNNING);
    log_info("started", LOG_TEXT("version", LOCKSTOCK_VERSION), LOG_TEXT("listen", url));
    sigset_t signals = ending_signals();
    int received = 0;
    sigwait(&signals, &received);
    health_enter(HEALTH_STOPPING);
    log_info("stopping");
}

void process_abandon(const struct status *cause)
{
    if (atomic_exchange(&is_abandoned, true))
        return;
    log_error("cannot go on", LOG_TEXT("cause", cause->message));
    kill(getpid(), SIGTERM);
}
