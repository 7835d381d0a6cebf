#include "services/cli/stock/rules/ruling.h"

static json_t *build_rule(const struct level_rules *rules)
{
    json_t *rule = json_pack("{ss ss}", "sku", rules->row.sku, "warehouse", rules->row.warehouse);
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++)
        if (rules->values[i] != RULEBOOK_BLANK)
            json_object_set_new(rule, rulebook_keys[i], json_integer(rules->values[i]));
    return rule;
}

/* `places` are from before the rules, and `level` from after. */
static void tally(struct cli *cli, struct ruling *ruling, const struct level_rules *asked,
                  const json_t *places, const json_t *level)
{
    const json_t *before = places_level(places, asked->row.sku, asked->row.warehouse);
    struct ruled ruled = {asked, .sellable = member_number(level, "sellable"), !before, ""};
    bool is_change = ruled.is_new;
    for (size_t i = 0; i < RULEBOOK_WIDTH; i++) {
        ruled.after[i] = (int32_t)member_number(level, rulebook_keys[i]);
        ruled.before[i] = asked->values[i] == RULEBOOK_BLANK
                              ? ruled.after[i]
                              : (int32_t)member_number(before, rulebook_keys[i]);
        is_change |= ruled.before[i] != ruled.after[i];
    }
    if (ruled.is_new) {
        ruled.other_warehouse = arena_text(&cli->arena, places_first(places, asked->row.sku));
        g_array_append_val(ruling->new_levels, ruled);
    } else if (is_change) {
        ruling->changed++;
    } else {
        ruling->unchanged++;
    }
    if (ruling->is_file && ruled.after[RULEBOOK_INCOMING] > ruled.before[RULEBOOK_INCOMING])
        g_array_append_val(ruling->raised, ruled);
    if (!ruling->may_reopen && ruled.after[RULEBOOK_INCOMING] < asked->values[RULEBOOK_INCOMING])
        g_array_append_val(ruling->not_raised, ruled);
    if (!ruling->is_file || (is_change && ruling->is_dry_run))
        g_array_append_val(ruling->changes, ruled);
}

static const json_t *set_rules(struct cli *cli, struct arena *arena, struct ruling *ruling,
                               const char *id, size_t size)
{
    struct chunks *chunks = &ruling->chunks;
    json_t *rules = json_array();
    for (size_t i = 0; i < size; i++)
        json_array_append_new(rules, build_rule(RULES_AT(ruling->rules.items, chunks->done) + i));
    const json_t *reply = request_send(cli, arena, STOCK_METHOD("SetRules"),
                                       json_build(arena, "{ss so sb sb}", "change_id", id, "rules",
                                                  rules, "never_reopen", !ruling->may_reopen,
                                                  "dry_run", ruling->is_dry_run));
    if (!reply && failure_exit_status(cli->status.code) == EXIT_UNREACHABLE)
        chunks->in_doubt = (json_int_t)size;
    return reply;
}

static bool send_chunk(struct cli *cli, void *context, size_t number)
{
    struct ruling *ruling = context;
    const GArray *items = ruling->rules.items;
    size_t first = (size_t)ruling->chunks.done;
    size_t size = MIN(items->len - first, CHUNK_SIZE);
    struct arena arena = {0};
    const char *id = ruling->chunks.change_id;
    id = number == 1 ? id : arena_printf(&arena, "%s-%zu", id, number);
    bool is_repeat = false;
    const json_t *places = change_find_id(cli, id, &is_repeat)
                               ? bulk_request_places(cli, &arena, items, first, size)
                               : NULL;
    const json_t *reply = places ? set_rules(cli, &arena, ruling, id, size) : NULL;
    ruling->repeated += is_repeat ? (json_int_t)size : 0;
    /* The reply's levels are in the items' order. */
    for (size_t i = 0; reply && !is_repeat && i < size; i++)
        tally(cli, ruling, RULES_AT(items, first + i), places,
              json_array_get(json_object_get(reply, "levels"), i));
    ruling->chunks.done += reply ? (json_int_t)size : 0;
    arena_clear(&arena);
    return reply != NULL;
}

/* Even a 0, which would leave open the pre-order that it was meant to close. */
static bool gives_incoming(const void *item)
{
    return ((const struct level_rules *)item)->values[RULEBOOK_INCOMING] != RULEBOOK_BLANK;
}

bool ruling_upload(struct cli *cli, struct ruling *ruling)
{
    ruling->new_levels = items_new(&cli->arena, sizeof(struct ruled));
    ruling->raised = items_new(&cli->arena, sizeof(struct ruled));
    ruling->not_raised = items_new(&cli->arena, sizeof(struct ruled));
    ruling->changes = items_new(&cli->arena, sizeof(struct ruled));
    ruling->chunks.total = ruling->rules.items->len;
    /* An id made from the content would take A, B and then A again for a repeat. */
    const char *given = member_text(cli->given, "change_id");
    ruling->chunks.change_id =
        *given ? given : arena_adopt(&cli->arena, g_uuid_string_random(), g_free);
    return bulk_require_warehouse(cli, ruling->rules.items, gives_incoming) &&
           chunks_send(cli, &ruling->chunks, send_chunk, ruling);
}
