#include "lib/runtime/common_settings.h"

#include "lib/base/clock.h"
#include "lib/db/db.h"
#include "lib/http/listen.h"
#include "lib/mq/mq.h"
#include "lib/rpc/address.h"

static bool validate_address(struct arena *arena, const char *value, struct status *status)
{
    struct url url;
    return address_parse(arena, value, &url, status);
}

static bool validate_addresses(struct arena *arena, const char *value, struct status *status)
{
    return address_parse_list(arena, value, status) != NULL;
}

static bool validate_http_address(struct arena *arena, const char *value, struct status *status)
{
    struct url url;
    return http_parse_listen(arena, value, &url, status);
}

static bool validate_database(struct arena *arena, const char *value, struct status *status)
{
    struct url url;
    return db_parse_url(arena, value, &url, status);
}

static bool validate_broker(struct arena *arena, const char *value, struct status *status)
{
    return mq_parse_urls(arena, value, status) != NULL;
}

static bool validate_tokens(struct arena *arena, const char *value, struct status *status)
{
    (void)arena;
    for (const char *at = value; *at; at++)
        if (!g_ascii_isgraph(*at) || (*at == ',' && (at == value || at[1] == ',' || !at[1])))
            return status_invalid(status, "must be printable ASCII with no spaces; a comma may "
                                          "only stand between two tokens");
    return true;
}

struct setting setting_listen(const char *name, const char *fallback, const char **target)
{
    return (struct setting){name,
                            SETTING_TEXT,
                            target,
                            "URL",
                            "where to listen for calls",
                            .fallback = fallback,
                            .validate = validate_address};
}

struct setting setting_http_listen(const char *name, const char *help, const char *fallback,
                                   const char **target)
{
    return (struct setting){name,
                            SETTING_TEXT,
                            target,
                            "URL",
                            help,
                            .fallback = fallback,
                            .validate = validate_http_address};
}

struct setting setting_peer(const char *name, const char *help, const char **target)
{
    return (struct setting){name,
                            SETTING_TEXT,
                            target,
                            "URL[,URL]",
                            help,
                            .is_required = true,
                            .validate = validate_addresses};
}

struct setting setting_database(const char *name, const char **target)
{
    return (struct setting){
        name,
        SETTING_SECRET,
        target,
        "URL",
        "this service's database, as mariadb[s]://user:password@host:port/database",
        .is_required = true,
        .validate = validate_database};
}

struct setting setting_amqp_url(const char **target)
{
    return (struct setting){"amqp-url",
                            SETTING_SECRET,
                            target,
                            "URL[,URL]",
                            "the broker's nodes, as amqp[s]://user:password@host:port/vhost",
                            .is_required = true,
                            .validate = validate_broker};
}

struct setting setting_token(const char **target)
{
    return (struct setting){"token",
                            SETTING_SECRET,
                            target,
                            "TOKEN",
                            "may call every method; of several with commas, the first is sent",
                            .validate = validate_tokens};
}

struct setting setting_shop_token(const char **target)
{
    return (struct setting){"shop-token",
                            SETTING_SECRET,
                            target,
                            "TOKEN",
                            "may call only what a storefront needs; several with commas",
                            .validate = validate_tokens};
}

struct setting setting_tokens(const char **target)
{
    return (struct setting){"tokens", SETTING_TEXT, target, "LINES",
                            "a line NAME ROLE TOKEN for each caller; see lockstock token new"};
}

struct setting setting_tokens_file(const char **target)
{
    return (struct setting){"tokens-file", SETTING_TEXT, target, "PATH",
                            "a file of those lines, which is read again when it changes"};
}

struct setting setting_keep_events(int64_t *target)
{
    return (struct setting){"keep-events",
                            SETTING_DURATION,
                            target,
                            "TIME",
                            "how long the feed keeps an event",
                            .fallback = "7d",
                            .least = SECOND_MS,
                            .most = 3650 * DAY_MS};
}

struct setting setting_max_in_flight(int64_t *target)
{
    return (struct setting){"max-in-flight",
                            SETTING_NUMBER,
                            target,
                            "N",
                            "calls of one method to work on at once; the excess is refused",
                            .fallback = "1024",
                            .least = 1,
                            .most = 65536};
}

struct setting setting_optional(struct setting setting)
{
    setting.is_required = false;
    return setting;
}
