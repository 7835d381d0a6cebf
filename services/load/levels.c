#include "services/load/levels.h"

#include "lib/codec/decode.h"
#include "lockstock/v1/stock.pb-c.h"
#include "proto/contract/limits.h"

enum { PATIENCE_MS = 30000 };

bool levels_list(struct channel *channel, const char *prefix, level_reader *read, void *context,
                 struct status *status)
{
    struct arena tokens = {0};
    Ls__ListStockRequest request = LS__LIST_STOCK_REQUEST__INIT;
    request.prefix = prefix;
    request.page_size = LIMIT_PAGE_SIZE;
    do {
        struct arena arena = {0};
        const json_t *page = channel_ask(channel, &arena, &request.base, PATIENCE_MS, status);
        const json_t *levels = json_object_get(page, "levels");
        if (page && !json_is_array(levels))
            status_set(status, CODE_UNKNOWN, "the reply is no page of levels");
        for (size_t i = 0; i < json_array_size(levels); i++) {
            const json_t *level = json_array_get(levels, i);
            read(context, &(struct listed_level){
                              reply_text(level, "sku"), reply_text(level, "warehouse"),
                              reply_number(level, "on_hand"), reply_number(level, "locked")});
        }
        request.page_token = arena_text(&tokens, reply_text(page, "next_page_token"));
        arena_clear(&arena);
    } while (status->code == CODE_OK && *request.page_token);
    arena_clear(&tokens);
    return status->code == CODE_OK;
}

/* Clears the arena. */
static bool send_write(struct channel *channel, struct arena *arena,
                       const ProtobufCMessage *request, struct status *status)
{
    *status =
        channel_ask_all(channel, arena, &(struct questions){&request, 1}, PATIENCE_MS)->status;
    arena_clear(arena);
    return status->code == CODE_OK;
}

bool levels_count(struct channel *channel, const char *change_id, const char *const *skus,
                  size_t count, int64_t on_hand, struct status *status)
{
    struct arena arena = {0};
    Ls__CountRequest request = LS__COUNT_REQUEST__INIT;
    request.change_id = change_id;
    request.n_counts = count;
    request.counts = ARENA_ARRAY(&arena, Ls__CountRow *, count);
    for (size_t i = 0; i < count; i++) {
        Ls__CountRow *row = request.counts[i] = message_new(&arena, &ls__count_row__descriptor);
        row->sku = skus[i];
        row->given_case = LS__COUNT_ROW__GIVEN_ON_HAND;
        row->on_hand = on_hand;
    }
    return send_write(channel, &arena, &request.base, status);
}

bool levels_limit(struct channel *channel, const char *change_id, const char *sku,
                  int64_t per_customer, struct status *status)
{
    struct arena arena = {0};
    Ls__SetLimitRequest request = LS__SET_LIMIT_REQUEST__INIT;
    request.change_id = change_id;
    request.sku = sku;
    request.per_customer_given_case = LS__SET_LIMIT_REQUEST__PER_CUSTOMER_GIVEN_PER_CUSTOMER;
    request.per_customer = per_customer;
    return send_write(channel, &arena, &request.base, status);
}

bool levels_remove(struct channel *channel, const char *change_id, const char *const *skus,
                   size_t count, struct status *status)
{
    struct arena arena = {0};
    Ls__RemoveRequest request = LS__REMOVE_REQUEST__INIT;
    request.change_id = change_id;
    request.n_levels = count;
    request.levels = ARENA_ARRAY(&arena, Ls__LevelKey *, count);
    for (size_t i = 0; i < count; i++) {
        request.levels[i] = message_new(&arena, &ls__level_key__descriptor);
        request.levels[i]->sku = skus[i];
    }
    return send_write(channel, &arena, &request.base, status);
}
