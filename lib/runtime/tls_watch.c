#include "lib/runtime/tls_watch.h"

#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/base/ticker.h"
#include "lib/http/certificate.h"
#include "lib/rpc/secure.h"
#include "lib/runtime/tls_settings.h"

enum { READ_EVERY_MS = 1000, PART_COUNT = 3 };

static const struct metric certificate_expiry = {
    "lockstock_certificate_expiry_timestamp_seconds", METRIC_GAUGE,
    "When the certificate in force expires, in Unix time."};

/* Files that are taken or refused together. A bad pair must not keep an old authority trusted. */
struct part {
    struct tls_files files;
    /* What the last read gave: the contents, or the failure. */
    char *seen;
    bool is_reported;
};

struct watch {
    struct part parts[PART_COUNT];
    ticker *ticker;
};

static const char *contents_of(struct arena *arena, const struct part *part,
                               const struct tls_texts *texts)
{
    if (tls_is_set(part->files.cert))
        return arena_printf(arena, "%s%s", texts->cert, texts->key);
    return tls_is_set(part->files.ca) ? texts->ca : texts->client_ca;
}

static bool is_fit(const struct part *part, const struct tls_texts *texts, struct tls_term *term,
                   struct status *status)
{
    if (!tls_settings_inspect(&part->files, texts, term, status))
        return false;
    if (term->start > time(NULL))
        return status_invalid(status, TLS_CERT_SETTING " names %s, which is not valid yet",
                              part->files.cert);
    return secure_accepts(texts, status) && http_certificate_accepts(texts, status);
}

/* Returns whether it has changed `texts`. A change counts once it has been read twice, since a file
 * may be half written, or its partner still to come. */
static bool renew(struct arena *arena, struct part *part, struct tls_texts *texts, time_t *end)
{
    struct status status;
    struct tls_texts fresh = *texts;
    bool is_read = tls_texts_read(arena, &part->files, &fresh, &status);
    const char *seen = is_read ? contents_of(arena, part, &fresh) : status.message;
    if (g_strcmp0(seen, part->seen) != 0) {
        g_free(part->seen);
        part->seen = g_strdup(seen);
        part->is_reported = false;
        return false;
    }
    if (text_equal(seen, contents_of(arena, part, texts)))
        return false;
    struct tls_term term;
    if (is_read && is_fit(part, &fresh, &term, &status)) {
        *texts = fresh;
        *end = MAX(*end, term.end);
        return true;
    }
    if (!part->is_reported)
        log_error("a TLS file is not taken", LOG_TEXT("cause", status.message));
    part->is_reported = true;
    return false;
}

/* `end` is 0 unless the certificate is new. */
static void enforce(const struct tls_texts *texts, time_t end)
{
    tls_texts_enforce(texts);
    if (end != 0)
        metric_set(&certificate_expiry, NO_LABELS, (double)end);
}

static struct pause look(void *context)
{
    struct watch *watch = context;
    struct arena arena = {0};
    struct tls_texts texts = tls_texts_in_force(&arena);
    time_t end = 0;
    bool has_changed = false;
    for (struct part *part = watch->parts; part < watch->parts + PART_COUNT; part++)
        if (tls_settings_has_any(&part->files))
            has_changed |= renew(&arena, part, &texts, &end);
    if (has_changed) {
        enforce(&texts, end);
        log_info("TLS files read");
    }
    arena_clear(&arena);
    return pause_for(READ_EVERY_MS);
}

static void stop(void *context)
{
    struct watch *watch = context;
    ticker_free(watch->ticker);
    for (struct part *part = watch->parts; part < watch->parts + PART_COUNT; part++)
        g_free(part->seen);
}

bool tls_watch_start(struct arena *arena, const struct tls_files *files, struct status *status)
{
    struct tls_texts texts = {0};
    struct tls_term term;
    if (!tls_texts_read(arena, files, &texts, status) ||
        !tls_settings_inspect(files, &texts, &term, status))
        return false;
    if (!tls_settings_has_any(files))
        return true;
    enforce(&texts, term.end);
    struct watch *watch = arena_adopt(arena, ARENA_NEW(arena, struct watch), stop);
    watch->parts[0].files = (struct tls_files){files->cert, files->key};
    watch->parts[1].files.ca = files->ca;
    watch->parts[2].files.client_ca = files->client_ca;
    watch->ticker = ticker_start("tls-files", look, watch);
    return true;
}
