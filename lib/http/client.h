#pragma once

/* Many requests at once to one server, with or without TLS, each on a connection that is kept for
 * the next. Redirects are not followed. For one thread. */

#include "lib/base/tls.h"
#include "lib/http/target.h"

#include <stdint.h>

typedef struct http_client http_client;

struct http_client_config {
    struct http_target target;
    /* An empty one is not sent. */
    struct bytes token;
    const struct tls_files *tls;
    /* The server is the shop's own code, which has to expect repeats. A request that finds its kept
     * connection closed, or nobody at one address of several, is sent again. An answer's status
     * counts even if its body is too long or too slow, and the body is then empty.
     * Otherwise nothing is ever sent twice, and only a whole answer counts. */
    bool is_foreign;
};

/* It is in use until `done`. */
struct http_exchange {
    /* Appended to the path of the client's URL. */
    const char *target;
    /* JSON to post, or NULL for a GET. */
    const char *body;
    int64_t deadline_ms;
    /* If nothing came, `http_status` is 0 and `failure` says why. */
    void (*done)(void *context, int http_status, struct bytes reply);
    void *context;
    struct status *failure;
    /* Optional: name, value, name, value, NULL. */
    const char *const *headers;
};

/* The client ends with `arena`, by when every exchange must be done. NULL means failure. */
http_client *http_client_new(struct arena *arena, const struct http_client_config *config,
                             struct status *status);
/* Takes over what `url_look_up` found. A client needs this before it sends. */
void http_client_set_addresses(http_client *client, char **addresses);
/* Both of those, for a gateway under `url`. It is looked up once, so that no lookup lands in a
 * latency. With INVALID_ARGUMENT, the message goes on from the URL's name. */
http_client *http_client_open(struct arena *arena, const char *url, struct bytes token,
                              const struct tls_files *tls, struct status *status);

void http_client_send(http_client *client, struct http_exchange *exchange);
/* How many exchanges are not done. */
unsigned http_client_load(const http_client *client);
/* Ends them all now. */
void http_client_cancel(http_client *client, const struct status *cause);
/* Moves the exchanges on once, waiting at most until this time on the monotonic clock. */
void http_client_run(http_client *client, int64_t until_us);
/* From now on, `http_client_run` does not wait while `descriptor` is readable. */
void http_client_watch(http_client *client, int descriptor);
