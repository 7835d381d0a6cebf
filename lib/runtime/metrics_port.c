#include "lib/runtime/metrics_port.h"

#include "lib/base/metrics.h"
#include "lib/http/listen.h"
#include "lib/runtime/health.h"

#include <time.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 64, IDLE_TIMEOUT_S = 5 };

static const struct metric build_info = {
    "lockstock_build_info", METRIC_GAUGE, "Always 1.", {"program", "version"}};
static const struct metric start_time = {"process_start_time_seconds", METRIC_GAUGE,
                                         "When the process started, in Unix time."};
static const struct metric cpu_time = {"process_cpu_seconds_total", METRIC_COUNTER,
                                       "User and system CPU time."};
static const struct metric resident_memory = {"process_resident_memory_bytes", METRIC_GAUGE,
                                              "Resident memory."};

static void measure_process(void)
{
    metric_set(&cpu_time, NO_LABELS, (double)clock() / CLOCKS_PER_SEC);
    char *pages = NULL;
    if (g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        metric_set(&resident_memory, NO_LABELS,
                   g_ascii_strtod(pages + strcspn(pages, " "), NULL) * getpagesize());
    g_free(pages);
}

static unsigned find_page(struct arena *arena, const char *path, const char **page)
{
    if (text_equal(path, "/metrics")) {
        measure_process();
        *page = metrics_text(arena).data;
        return MHD_HTTP_OK;
    }
    if (!text_equal(path, "/healthz") && !text_equal(path, "/readyz")) {
        *page = "this port has /healthz, /readyz and /metrics\n";
        return MHD_HTTP_NOT_FOUND;
    }
    const char *fault = text_equal(path, "/readyz") ? health_fault() : NULL;
    *page = arena_printf(arena, "%s\n", fault ? fault : "ok");
    return fault ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
}

/* It answers before any body, which makes libmicrohttpd close the connection afterwards. */
static enum MHD_Result answer(void *loopback_url, struct MHD_Connection *connection,
                              const char *path, const char *verb, const char *version,
                              const char *body,
                              /* NOLINTNEXTLINE(readability-non-const-parameter): not our type. */
                              size_t *body_size, void **request)
{
    (void)verb, (void)version, (void)body, (void)body_size, (void)request;
    struct arena arena = {0};
    struct status refusal;
    const char *page = refusal.message;
    unsigned http_status = loopback_url && !http_validate_local(connection, &refusal)
                               ? MHD_HTTP_FORBIDDEN
                               : find_page(&arena, path, &page);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(page), (void *)page, MHD_RESPMEM_MUST_COPY);
    arena_clear(&arena);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    enum MHD_Result result = MHD_queue_response(connection, http_status, response);
    MHD_destroy_response(response);
    return result;
}

metrics_port *metrics_port_open(const char *program, const char *url, struct status *status)
{
    metric_set(&build_info, LABELS(program, LOCKSTOCK_VERSION), 1);
    metric_set(&start_time, NO_LABELS, (double)time(NULL));
    const struct http_daemon_config config = {MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
                                              answer,
                                              http_is_loopback(url) ? (void *)url : NULL,
                                              {{MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS},
                                               {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S}}};
    return http_listen(url, &config, status);
}

void metrics_port_close(metrics_port *port)
{
    if (port)
        MHD_stop_daemon(port);
}
