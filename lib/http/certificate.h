#pragma once

/* The certificate that an HTTPS port shows: at each handshake, the one in force. libmicrohttpd has
 * no other way to change it while it runs. */

#include "lib/base/tls_texts.h"

#include <gnutls/abstract.h>

/* For MHD_OPTION_HTTPS_CERT_CALLBACK2. After NULL, `status` blames the settings. */
gnutls_certificate_retrieve_function3 *http_certificate_source(struct status *status);
/* Whether GnuTLS could use these, if this program has an HTTPS port at all. */
bool http_certificate_accepts(const struct tls_texts *texts, struct status *status);
