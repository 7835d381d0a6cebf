#include "lib/http/tls_dialer.h"

#include "lib/base/tls_texts.h"

#include <event2/bufferevent_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

struct tls_dialer {
    SSL_CTX *context;
    const char *host;
    unsigned edition;
};

tls_dialer *tls_dialer_new(struct arena *arena, const char *host, const struct tls_files *files,
                           struct status *status)
{
    SSL_CTX *context =
        arena_adopt(arena, SSL_CTX_new(TLS_client_method()), (GDestroyNotify)SSL_CTX_free);
    if (!context) {
        status_set(status, CODE_INTERNAL, "cannot start OpenSSL");
        return NULL;
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    X509_VERIFY_PARAM *expected = SSL_CTX_get0_param(context);
    int is_named = g_hostname_is_ip_address(host) ? X509_VERIFY_PARAM_set1_ip_asc(expected, host)
                                                  : X509_VERIFY_PARAM_set1_host(expected, host, 0);
    int has_authorities = tls_is_set(files->ca) ? SSL_CTX_load_verify_file(context, files->ca)
                                                : SSL_CTX_set_default_verify_paths(context);
    if (!is_named || !has_authorities) {
        status_set(status, CODE_INTERNAL, "cannot prepare to verify %s", host);
        return NULL;
    }
    return arena_copy(arena, &(tls_dialer){context, host}, sizeof(tls_dialer));
}

void tls_dialer_allow_hanging_up(tls_dialer *dialer)
{
    SSL_CTX_set_options(dialer->context, SSL_OP_IGNORE_UNEXPECTED_EOF);
}

static void renew_authorities(tls_dialer *dialer)
{
    unsigned edition = tls_texts_edition();
    if (edition == dialer->edition)
        return;
    dialer->edition = edition;
    struct arena arena = {0};
    const char *pem = tls_texts_in_force(&arena).ca;
    if (pem) {
        X509_STORE *store = X509_STORE_new();
        BIO *source = BIO_new_mem_buf(pem, -1);
        for (X509 *each = NULL; (each = PEM_read_bio_X509_AUX(source, NULL, NULL, NULL));
             X509_free(each))
            X509_STORE_add_cert(store, each);
        /* The end of the text counts as an error. */
        ERR_clear_error();
        BIO_free(source);
        SSL_CTX_set_cert_store(dialer->context, store);
    }
    arena_clear(&arena);
}

struct bufferevent *tls_dialer_open(tls_dialer *dialer, struct event_base *loop)
{
    renew_authorities(dialer);
    SSL *session = SSL_new(dialer->context);
    if (session && !g_hostname_is_ip_address(dialer->host))
        SSL_set_tlsext_host_name(session, dialer->host);
    struct bufferevent *stream =
        session ? bufferevent_openssl_socket_new(loop, -1, session, BUFFEREVENT_SSL_CONNECTING,
                                                 BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS)
                : NULL;
    /* Given none, libevent would send the token in the clear. */
    if (!stream)
        g_error("cannot start a TLS session");
    return stream;
}

const char *tls_dialer_trouble(struct bufferevent *stream)
{
    for (unsigned long error = 0; (error = bufferevent_get_openssl_error(stream)) != 0;)
        if (ERR_GET_LIB(error) == ERR_LIB_SSL && ERR_reason_error_string(error))
            return ERR_reason_error_string(error);
    return NULL;
}
