/* The URLs of the database, the broker and peers. They are only parsed, never resolved. */

#include "lib/db/db.h"
#include "lib/mq/mq.h"
#include "lib/rpc/address.h"
#include "tests/fuzz/fuzz.h"

static void check_url(const struct url *url)
{
    g_assert(*url->host && url->port > 0 && url->port <= UINT16_MAX);
    g_assert(url->user && url->password && url->path);
}

static void validate_addresses(struct arena *arena, const char *text)
{
    struct status status = {0};
    const GPtrArray *urls = address_parse_list(arena, text, &status);
    if (!urls) {
        check_refusal(&status);
        return;
    }
    unsigned commas = 0;
    for (const char *at = text; *at; at++)
        commas += *at == ',';
    g_assert(urls->len == commas + 1);
    for (unsigned i = 0; i < urls->len; i++) {
        const struct url *url = urls->pdata[i];
        check_url(url);
        g_assert(!*url->user && !*url->password && !*url->path);
    }
}

static void fuzz(struct arena *arena, struct bytes input)
{
    static bool (*const parsers[])(struct arena *, const char *, struct url *,
                                   struct status *) = {db_parse_url, address_parse};
    const char *text = arena_bytes(arena, input).data;
    for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
        struct status status = {0};
        struct url url;
        if (parsers[i](arena, text, &url, &status))
            check_url(&url);
        else
            check_refusal(&status);
    }
    validate_addresses(arena, text);
    struct status status = {0};
    const GPtrArray *nodes = mq_parse_urls(arena, text, &status);
    if (!nodes)
        check_refusal(&status);
    for (unsigned i = 0; nodes && i < nodes->len; i++)
        check_url(nodes->pdata[i]);
}
