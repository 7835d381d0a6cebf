/* Runs seeds until one fails, and then tells that one's story. */

#include "lib/base/clock.h"
#include "lib/base/duration.h"
#include "tests/simulation/world.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_INCOMPLETE = 3 };

struct options {
    int seed, first, seeds;
    int64_t duration_ms;
};

static bool read_options(int argc, char **argv, struct options *options)
{
    g_autofree char *duration = NULL;
    const GOptionEntry entries[] = {
        {"seed", 0, 0, G_OPTION_ARG_INT, &options->seed, "Run this seed, with its trace", "N"},
        {"first", 0, 0, G_OPTION_ARG_INT, &options->first, "Begin with this seed (1)", "N"},
        {"seeds", 0, 0, G_OPTION_ARG_INT, &options->seeds, "Run this many seeds (400)", "N"},
        {"duration", 0, 0, G_OPTION_ARG_STRING, &duration, "Or run this long, such as 1h", "TIME"},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("- simulate both services' rules");
    g_autoptr(GError) error = NULL;
    struct status status = {0};
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        status_invalid(&status, "%s", error->message);
    else if (argc > 1)
        status_invalid(&status, "unexpected argument %s", argv[1]);
    else if (options->seed < NONE || options->first < 0 || options->seeds < 1)
        status_invalid(&status, "a seed must be at least 0, and --seeds at least 1");
    else if (!duration || duration_parse(duration, &options->duration_ms, &status))
        return true;
    g_printerr("%s: %s\n", g_get_prgname(), status.message);
    return false;
}

static int run_seeds(const struct options *options, unsigned *seed)
{
    int64_t started_ms = clock_now_ms();
    int64_t elapsed_ms = 0;
    int64_t seeds = 0;
    int64_t steps = 0;
    while (options->duration_ms > 0 ? elapsed_ms < options->duration_ms : seeds < options->seeds) {
        *seed = (unsigned)(options->first + seeds++);
        steps += world_run(*seed);
        elapsed_ms = clock_now_ms() - started_ms;
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%" PRId64 " seeds from %d, %" PRId64 " steps in %.1f s: %" PRId64
           " steps a minute, in %ld MiB, and no fault\n",
           seeds, options->first, steps, (double)elapsed_ms / SECOND_MS,
           steps * MINUTE_MS / MAX(elapsed_ms, 1), usage.ru_maxrss / 1024);
    return tally_report() ? EXIT_SUCCESS : EXIT_INCOMPLETE;
}

/* In a child, since an assertion or a sanitizer may end it at any point. Returns its status. */
static int run_apart(const struct options *options, unsigned *seed)
{
    pid_t child = fork();
    g_assert(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (!is_tracing)
            exit(run_seeds(options, seed));
        printf("%" PRId64 " steps, and no fault\n", world_run(*seed));
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct options options = {NONE, 1, 400};
    if (!read_options(argc, argv, &options))
        return EXIT_USAGE;
    unsigned *seed =
        mmap(NULL, sizeof *seed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    g_assert(seed != MAP_FAILED);
    *seed = (unsigned)options.seed;
    is_tracing = options.seed != NONE;
    int status = run_apart(&options, seed);
    if (status == EXIT_SUCCESS || status == EXIT_INCOMPLETE)
        return status;
    if (!is_tracing) {
        is_tracing = true;
        run_apart(&options, seed);
    }
    printf("seed %u failed; repeat it with tests/simulation/run --seed %u\n", *seed, *seed);
    return EXIT_FAILURE;
}
