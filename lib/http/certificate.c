#include "lib/http/certificate.h"

#include <stdatomic.h>

enum { MAX_CHAIN_LENGTH = 16 };

struct pair {
    gnutls_pcert_st *chain;
    unsigned length;
    gnutls_privkey_t key;
};

static atomic_bool is_used;

static void free_pair(struct pair *pair)
{
    for (unsigned i = 0; i < pair->length; i++)
        gnutls_pcert_deinit(&pair->chain[i]);
    gnutls_free(pair->chain);
    gnutls_privkey_deinit(pair->key);
}

static gnutls_datum_t datum_of(const char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

/* Returns GnuTLS's error, and then there is nothing to free. */
static int import_pair(const struct tls_texts *texts, struct pair *pair)
{
    gnutls_datum_t chain = datum_of(texts->cert);
    gnutls_datum_t key = datum_of(texts->key);
    *pair = (struct pair){gnutls_malloc(MAX_CHAIN_LENGTH * sizeof *pair->chain), MAX_CHAIN_LENGTH};
    if (!pair->chain || gnutls_privkey_init(&pair->key) < 0)
        g_error("out of memory");
    int error = gnutls_pcert_list_import_x509_raw(
        pair->chain, &pair->length, &chain, GNUTLS_X509_FMT_PEM,
        GNUTLS_X509_CRT_LIST_IMPORT_FAIL_IF_EXCEED | GNUTLS_X509_CRT_LIST_SORT);
    if (error < 0)
        pair->length = 0;
    else
        error = gnutls_privkey_import_x509_raw(pair->key, &key, GNUTLS_X509_FMT_PEM, NULL, 0);
    if (error < 0)
        free_pair(pair);
    return MIN(error, 0);
}

/* Each session gets a pair of its own to free, so a renewal takes nothing from under it. */
static int retrieve(gnutls_session_t session, const struct gnutls_cert_retr_st *wish,
                    gnutls_pcert_st **chain, unsigned *length, gnutls_ocsp_data_st **staples,
                    unsigned *staple_count, gnutls_privkey_t *key, unsigned *flags)
{
    (void)session, (void)wish;
    struct arena arena = {0};
    struct tls_texts texts = tls_texts_in_force(&arena);
    struct pair pair;
    int error = import_pair(&texts, &pair);
    arena_clear(&arena);
    if (error != 0)
        return -1;
    *chain = pair.chain;
    *length = pair.length;
    *key = pair.key;
    *staples = NULL;
    *staple_count = 0;
    *flags = GNUTLS_CERT_RETR_DEINIT_ALL;
    return 0;
}

bool http_certificate_accepts(const struct tls_texts *texts, struct status *status)
{
    if (!is_used)
        return true;
    struct pair pair;
    int error = import_pair(texts, &pair);
    if (error != 0)
        return status_invalid(status, "GnuTLS cannot use " TLS_CERT_SETTING " with its key: %s",
                              gnutls_strerror(error));
    free_pair(&pair);
    return true;
}

gnutls_certificate_retrieve_function3 *http_certificate_source(struct status *status)
{
    struct arena arena = {0};
    struct tls_texts texts = tls_texts_in_force(&arena);
    bool is_usable = tls_texts_require_pair(&texts, status);
    if (is_usable) {
        is_used = true;
        is_usable = http_certificate_accepts(&texts, status);
    }
    arena_clear(&arena);
    return is_usable ? retrieve : NULL;
}
