#include "lib/runtime/tls_settings.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

struct setting setting_tls_cert(struct tls_files *files)
{
    return (struct setting){"tls-cert", SETTING_TEXT, &files->cert, "PATH",
                            "the certificate chain to show as a TLS server, and as an RPC client"};
}

struct setting setting_tls_key(struct tls_files *files)
{
    return (struct setting){"tls-key", SETTING_TEXT, &files->key, "PATH",
                            "that certificate's private key"};
}

struct setting setting_tls_ca(struct tls_files *files)
{
    return (struct setting){"tls-ca", SETTING_TEXT, &files->ca, "PATH",
                            "the authorities of the servers to dial, in place of the system's"};
}

struct setting setting_tls_client_ca(struct tls_files *files)
{
    return (struct setting){"tls-client-ca", SETTING_TEXT, &files->client_ca, "PATH",
                            "callers must show a certificate from one of these authorities"};
}

/* An encrypted key must fail, not ask at the terminal. */
static char no_password[] = "";

static bool use_chain(SSL_CTX *context, BIO *pem)
{
    X509 *certificate = PEM_read_bio_X509_AUX(pem, NULL, NULL, no_password);
    bool is_sound = certificate && SSL_CTX_use_certificate(context, certificate) == 1;
    X509_free(certificate);
    while (is_sound && (certificate = PEM_read_bio_X509(pem, NULL, NULL, no_password)))
        X509_free(certificate);
    /* Any other end is a chain that breaks off. */
    return is_sound && ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
}

static bool use_key(SSL_CTX *context, BIO *pem)
{
    EVP_PKEY *key = PEM_read_bio_PrivateKey(pem, NULL, NULL, no_password);
    bool is_sound = key && X509_check_private_key(SSL_CTX_get0_certificate(context), key) == 1;
    EVP_PKEY_free(key);
    return is_sound;
}

static bool use_authorities(SSL_CTX *context, BIO *pem)
{
    (void)context;
    STACK_OF(X509_INFO) *items = PEM_X509_INFO_read_bio(pem, NULL, NULL, no_password);
    bool has_any = false;
    for (int i = 0; i < sk_X509_INFO_num(items); i++)
        has_any |= sk_X509_INFO_value(items, i)->x509 != NULL;
    sk_X509_INFO_pop_free(items, X509_INFO_free);
    return has_any;
}

static bool try_text(SSL_CTX *context, bool (*use)(SSL_CTX *, BIO *), const char *path,
                     const char *text, const char *setting, const char *content,
                     struct status *status)
{
    if (!tls_is_set(path))
        return true;
    BIO *pem = BIO_new_mem_buf(text, -1);
    bool is_sound = pem && use(context, pem);
    BIO_free(pem);
    ERR_clear_error();
    return is_sound || status_invalid(status, "%s must name a PEM file with %s, and %s is not one",
                                      setting, content, path);
}

static bool validate_expiry(const SSL_CTX *context, const char *path, struct tls_term *term,
                            struct status *status)
{
    const X509 *certificate = SSL_CTX_get0_certificate(context);
    struct tm start;
    struct tm end;
    if (!certificate || ASN1_TIME_to_tm(X509_get0_notBefore(certificate), &start) != 1 ||
        ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end) != 1)
        return true;
    *term = (struct tls_term){timegm(&start), timegm(&end)};
    return term->end >= time(NULL) ||
           status_invalid(status, TLS_CERT_SETTING " names %s, which expired on %d-%02d-%02d", path,
                          end.tm_year + 1900, end.tm_mon + 1, end.tm_mday);
}

bool tls_settings_inspect(const struct tls_files *files, const struct tls_texts *texts,
                          struct tls_term *term, struct status *status)
{
    *term = (struct tls_term){0};
    if (tls_is_set(files->cert) != tls_is_set(files->key))
        return status_invalid(status,
                              TLS_CERT_SETTING " and " TLS_KEY_SETTING " must be set together");
    if (!tls_settings_has_any(files))
        return true;
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    if (!context)
        g_error("cannot start OpenSSL");
    bool is_sound = try_text(context, use_chain, files->cert, texts->cert, TLS_CERT_SETTING,
                             "a certificate chain", status) &&
                    try_text(context, use_key, files->key, texts->key, TLS_KEY_SETTING,
                             "the certificate's own key, unencrypted", status) &&
                    try_text(context, use_authorities, files->ca, texts->ca, TLS_CA_SETTING,
                             "certificates", status) &&
                    try_text(context, use_authorities, files->client_ca, texts->client_ca,
                             TLS_CLIENT_CA_SETTING, "certificates", status) &&
                    validate_expiry(context, files->cert, term, status);
    SSL_CTX_free(context);
    return is_sound;
}

bool tls_settings_validate(const struct tls_files *files, struct status *status)
{
    struct arena arena = {0};
    struct tls_texts texts = {0};
    struct tls_term term;
    bool is_sound = tls_texts_read(&arena, files, &texts, status) &&
                    tls_settings_inspect(files, &texts, &term, status);
    arena_clear(&arena);
    return is_sound;
}
