#pragma once

/* Settings that several programs have, so that all spell and validate them alike. */

#include "lib/runtime/settings.h"

struct setting setting_listen(const char *name, const char *fallback, const char **target);
struct setting setting_http_listen(const char *name, const char *help, const char *fallback,
                                   const char **target);
struct setting setting_peer(const char *name, const char *help, const char **target);
struct setting setting_database(const char *name, const char **target);
struct setting setting_amqp_url(const char **target);
struct setting setting_token(const char **target);
struct setting setting_shop_token(const char **target);
struct setting setting_tokens(const char **target);
struct setting setting_tokens_file(const char **target);
struct setting setting_keep_events(int64_t *target);
struct setting setting_max_in_flight(int64_t *target);

/* The same setting, for a program that can do without it. */
struct setting setting_optional(struct setting setting);
