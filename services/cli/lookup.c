#include "services/cli/lookup.h"

#include "proto/contract/limits.h"
#include "proto/contract/warehouse.h"
#include "services/cli/view/output.h"

/* A silent stock service gets only this part of --timeout, since the command does not need it. */
enum { STOCK_TIMEOUT_DIVISOR = 5 };

json_t *lookup_reply(struct cli *cli, const char *method, json_t *body)
{
    struct status status = cli->status;
    json_t *details = cli->details;
    int64_t timeout_ms = cli->options.timeout_ms;
    if (request_peer(method) == PEER_STOCK)
        cli->options.timeout_ms /= STOCK_TIMEOUT_DIVISOR;
    json_t *reply = body ? request_send(cli, &cli->arena, method, body) : NULL;
    cli->options.timeout_ms = timeout_ms;
    cli->details = details;
    cli->status = status;
    return reply;
}

json_t *lookup_rows(struct cli *cli, const char *method, json_t *body, const char *key)
{
    json_t *rows = json_build(&cli->arena, "[]");
    for (const json_t *page; (page = lookup_reply(cli, method, body));) {
        json_array_extend(rows, json_object_get(page, key));
        if (!*member_text(page, "next_page_token"))
            return rows;
        json_object_set(body, "page_token", json_object_get(page, "next_page_token"));
    }
    return NULL;
}

json_t *lookup_levels(struct cli *cli, const json_t *skus)
{
    json_t *levels = json_build(&cli->arena, "[]");
    for (size_t next = 0; next < json_array_size(skus);) {
        json_t *some = json_array();
        while (next < json_array_size(skus) && json_array_size(some) < LIMIT_KEYS)
            json_array_append(some, json_array_get(skus, next++));
        const json_t *reply =
            lookup_reply(cli, STOCK_METHOD("Get"), json_build(&cli->arena, "{so}", "skus", some));
        if (!reply)
            return NULL;
        json_array_extend(levels, json_object_get(reply, "levels"));
    }
    return levels;
}

json_t *lookup_warehouses(struct cli *cli)
{
    return lookup_rows(cli, STOCK_METHOD("ListWarehouses"), json_build(&cli->arena, "{}"),
                       "warehouses");
}

static const char *suggest_warehouse(struct arena *arena, const json_t *known, const char *name)
{
    const char *likeness = warehouse_likeness(arena, name);
    for (size_t i = 0; i < json_array_size(known); i++) {
        const char *other = member_text(json_array_get(known, i), "warehouse");
        if (text_equal(warehouse_likeness(arena, other), likeness))
            return arena_printf(arena, "Did you mean %s?", other);
    }
    return "See them all with: lockstock warehouse list";
}

void lookup_note_unknown_warehouses(struct cli *cli, const json_t *names)
{
    if (json_array_size(names) == 0)
        return;
    const json_t *known = lookup_warehouses(cli);
    for (size_t i = 0; known && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!member_find(known, "warehouse", name))
            output_note("There is no warehouse %s. %s", name,
                        suggest_warehouse(&cli->arena, known, name));
    }
}
