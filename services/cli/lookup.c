#include "services/cli/lookup.h"

#include "proto/contract/warehouse.h"
#include "services/cli/listing.h"
#include "services/cli/view/output.h"

/* A silent stock service gets only this part of --timeout, since the command does not need it. */
enum { STOCK_TIMEOUT_DIVISOR = 5 };

/* What a lookup must leave as it was. */
struct aside {
    struct status status;
    json_t *details;
    int64_t timeout_ms;
};

static struct aside begin(struct cli *cli, enum peer peer)
{
    struct aside aside = {cli->status, cli->details, cli->options.timeout_ms};
    if (peer == PEER_STOCK)
        cli->options.timeout_ms /= STOCK_TIMEOUT_DIVISOR;
    return aside;
}

static json_t *end(struct cli *cli, const struct aside *aside, json_t *result)
{
    cli->status = aside->status;
    cli->details = aside->details;
    cli->options.timeout_ms = aside->timeout_ms;
    return result;
}

json_t *lookup_reply(struct cli *cli, const char *method, json_t *body)
{
    struct aside aside = begin(cli, request_peer(method));
    return end(cli, &aside, body ? request_send(cli, &cli->arena, method, body) : NULL);
}

json_t *lookup_rows(struct cli *cli, const char *method, json_t *body, const char *key)
{
    struct aside aside = begin(cli, request_peer(method));
    return end(cli, &aside, listing_all_rows(cli, (struct listing){method, key, body}));
}

json_t *lookup_levels(struct cli *cli, const json_t *skus)
{
    struct aside aside = begin(cli, PEER_STOCK);
    return end(cli, &aside, request_levels(cli, &cli->arena, skus));
}

json_t *lookup_warehouses(struct cli *cli)
{
    struct aside aside = begin(cli, PEER_STOCK);
    return end(cli, &aside, listing_warehouses(cli));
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

void lookup_note_warehouses(struct cli *cli, const json_t *names, bool must_sell)
{
    if (json_array_size(names) == 0)
        return;
    const json_t *known = lookup_warehouses(cli);
    for (size_t i = 0; known && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const json_t *warehouse = member_find(known, "warehouse", name);
        if (!warehouse)
            output_note("There is no warehouse %s. %s", name,
                        suggest_warehouse(&cli->arena, known, name));
        else if (must_sell && json_is_true(json_object_get(warehouse, "not_for_sale")))
            output_note("The warehouse %s is not for sale, so no order takes from it.", name);
    }
}
