#include "lib/rpc/secure.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"

#include <dlfcn.h>
#include <pthread.h>

enum { FAULT_MEMORY_MS = 3000, ECHO_MS = 25 };

static struct {
    pthread_mutex_t mutex;
    char text[160];
    int64_t at_ms;
} latest_fault = {PTHREAD_MUTEX_INITIALIZER};

/* Two handshakes at once ruin an RSA key where Mbed TLS has no locks, as in conda-forge's. NNG has
 * no hook around one and always runs two threads, so its calls, which never block, queue here. */
int mbedtls_ssl_handshake(void *session);
__attribute__((weak)) int mbedtls_ssl_handshake(void *session)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static int (*advance)(void *session);
    pthread_mutex_lock(&mutex);
    if (!advance)
        advance = (int (*)(void *))dlsym(RTLD_NEXT, "mbedtls_ssl_handshake");
    int result = advance(session);
    pthread_mutex_unlock(&mutex);
    return result;
}

/* NNG's log is the only place where it names the cause. */
static void on_log(nng_log_level level, nng_log_facility facility, const char *id, const char *text)
{
    (void)level, (void)facility;
    if (!text_equal(id ? id : "", "NNG-TLS-HANDSHAKE"))
        return;
    /* Mbed TLS has one text for all of these, and it leaves out the name. */
    if (strstr(text, "Certificate verification failed"))
        text = "TLS handshake failed: the certificate has another name or an unknown authority, or "
               "has expired";
    else if (strstr(text, "A fatal alert"))
        text = "TLS handshake failed: the peer broke it off, as when it does not accept our "
               "certificate";
    log_warning("a TLS handshake failed", LOG_TEXT("cause", text));
    pthread_mutex_lock(&latest_fault.mutex);
    /* NNG tries a failed handshake once more, and that error says nothing. */
    if (clock_now_ms() > latest_fault.at_ms + ECHO_MS)
        g_strlcpy(latest_fault.text, text, sizeof latest_fault.text);
    latest_fault.at_ms = clock_now_ms();
    pthread_mutex_unlock(&latest_fault.mutex);
}

static void hear_faults(void)
{
    nng_log_set_logger(on_log);
    nng_log_set_level(NNG_LOG_WARN);
}

void secure_explain(struct status *status)
{
    pthread_mutex_lock(&latest_fault.mutex);
    if (*latest_fault.text && clock_now_ms() < latest_fault.at_ms + FAULT_MEMORY_MS)
        status_set(status, status->code, "%s (%s)", status->message, latest_fault.text);
    else
        status_set(status, status->code,
                   "%s (if it is up, it may want a client certificate, or no TLS)",
                   status->message);
    pthread_mutex_unlock(&latest_fault.mutex);
}

struct secure {
    /* NULL for a server. */
    const char *server_name;
    pthread_mutex_t mutex;
    unsigned edition;
    /* NNG reads a dialer's or a listener's configuration without its lock, and only then holds it.
     * So the one that is replaced has to last a while longer. */
    nng_tls_config *config, *replaced;
};

static atomic_bool is_used;

static void free_config(nng_tls_config *config)
{
    if (config)
        nng_tls_config_free(config);
}

static bool validate_use(int error, const char *what, struct status *status)
{
    return error == 0 || status_invalid(status, "NNG cannot use %s: %s", what, nng_strerror(error));
}

static bool trust(nng_tls_config *config, const char *pem, const char *setting,
                  struct status *status)
{
    if (!pem)
        return true;
    transport_must(nng_tls_config_auth_mode(config, NNG_TLS_AUTH_MODE_REQUIRED));
    const char *revocations = strstr(pem, "-----BEGIN X509 CRL-----") ? pem : NULL;
    return validate_use(nng_tls_config_ca_chain(config, pem, revocations), setting, status);
}

static bool show(nng_tls_config *config, const struct tls_texts *texts, struct status *status)
{
    return !texts->cert ||
           (tls_texts_require_pair(texts, status) &&
            validate_use(nng_tls_config_own_cert(config, texts->cert, texts->key, NULL),
                         TLS_CERT_SETTING " with its key", status));
}

static bool prepare_client(nng_tls_config *config, const struct tls_texts *texts,
                           const char *server_name, struct status *status)
{
    transport_must(nng_tls_config_server_name(config, server_name));
    transport_must(nng_tls_config_auth_mode(config, NNG_TLS_AUTH_MODE_REQUIRED));
    return texts->ca
               ? trust(config, texts->ca, TLS_CA_SETTING, status)
               : validate_use(nng_tls_config_ca_file(config, TLS_SYSTEM_CA), TLS_SYSTEM_CA, status);
}

/* Without `server_name` it is a server's. */
static nng_tls_config *new_config(const struct tls_texts *texts, const char *server_name,
                                  struct status *status)
{
    nng_tls_config *config = NULL;
    if (nng_tls_config_alloc(&config, server_name ? NNG_TLS_MODE_CLIENT : NNG_TLS_MODE_SERVER)) {
        status_invalid(status, "this build of NNG has no TLS");
        return NULL;
    }
    /* Mbed TLS runs 1.3 on global state, which some builds of it do not lock. */
    transport_must(nng_tls_config_version(config, NNG_TLS_1_2, NNG_TLS_1_2));
    if (show(config, texts, status) &&
        (server_name ? prepare_client(config, texts, server_name, status)
                     : trust(config, texts->client_ca, TLS_CLIENT_CA_SETTING, status)))
        return config;
    free_config(config);
    return NULL;
}

static bool can_configure(const struct tls_texts *texts, const char *server_name,
                          struct status *status)
{
    nng_tls_config *config = new_config(texts, server_name, status);
    bool is_made = config != NULL;
    free_config(config);
    return is_made;
}

bool secure_accepts(const struct tls_texts *texts, struct status *status)
{
    return !is_used || (can_configure(texts, NULL, status) &&
                        (!texts->ca || can_configure(texts, "localhost", status)));
}

static void close_secure(void *context)
{
    secure *secure = context;
    free_config(secure->config);
    free_config(secure->replaced);
    pthread_mutex_destroy(&secure->mutex);
}

static secure *open_secure(struct arena *arena, const struct tls_files *files,
                           const char *server_name, struct status *status)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    transport_prepare();
    pthread_once(&once, hear_faults);
    secure *secure = arena_adopt(arena, ARENA_NEW(arena, struct secure), close_secure);
    pthread_mutex_init(&secure->mutex, NULL);
    secure->server_name = server_name;
    secure->edition = tls_texts_edition();

    struct arena scratch = {0};
    struct tls_texts texts = tls_texts_in_force(&scratch);
    if ((secure->edition > 0 || tls_texts_read(&scratch, files, &texts, status)) &&
        (server_name || tls_texts_require_pair(&texts, status)))
        secure->config = new_config(&texts, server_name, status);
    arena_clear(&scratch);
    is_used = true;
    return secure->config ? secure : NULL;
}

secure *secure_client(struct arena *arena, const struct tls_files *files, const char *server_name,
                      struct status *status)
{
    return open_secure(arena, files, arena_text(arena, server_name), status);
}

secure *secure_server(struct arena *arena, const struct tls_files *files, struct status *status)
{
    return open_secure(arena, files, NULL, status);
}

/* Needs the mutex. */
static nng_tls_config *newest_config(secure *secure)
{
    if (secure->edition == tls_texts_edition())
        return secure->config;
    secure->edition = tls_texts_edition();
    struct arena arena = {0};
    struct status status;
    struct tls_texts texts = tls_texts_in_force(&arena);
    nng_tls_config *config = new_config(&texts, secure->server_name, &status);
    arena_clear(&arena);
    if (!config) {
        log_error("RPC keeps its old certificates", LOG_TEXT("cause", status.message));
        return secure->config;
    }
    free_config(secure->replaced);
    secure->replaced = secure->config;
    return secure->config = config;
}

int secure_equip_dialer(secure *secure, nng_dialer dialer)
{
    pthread_mutex_lock(&secure->mutex);
    int error = nng_dialer_set_ptr(dialer, NNG_OPT_TLS_CONFIG, newest_config(secure));
    pthread_mutex_unlock(&secure->mutex);
    return error;
}

int secure_equip_listener(secure *secure, nng_listener port)
{
    pthread_mutex_lock(&secure->mutex);
    int error = nng_listener_set_ptr(port, NNG_OPT_TLS_CONFIG, newest_config(secure));
    pthread_mutex_unlock(&secure->mutex);
    return error;
}
