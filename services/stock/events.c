#include "services/stock/events.h"

#include "lib/codec/decode.h"
#include "lib/codec/encode.h"
#include "lib/feed/parcels.h"
#include "lib/outbox/outbox.h"
#include "lockstock/v1/events.pb-c.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/stock/rules/crossings.h"
#include "services/stock/store/levels.h"
#include "services/stock/wire.h"

static const char *const routing_keys[CROSSING_COUNT] = {[CROSSING_BACK] = "stock.back",
                                                         [CROSSING_LOW] = "stock.low",
                                                         [CROSSING_SOLD_OUT] = "stock.sold_out",
                                                         [CROSSING_SHORT] = "stock.short"};

static void announce(struct outbox *outbox, const struct books *books, enum crossing crossing,
                     GPtrArray *events)
{
    struct arena *arena = books->arena;
    unsigned first = events->len;
    for (size_t i = 0; i < books->levels.count; i++) {
        if (!level_has_crossed(&books->levels.items[i], crossing))
            continue;
        Ls__StockEvent *event = message_new(arena, &ls__stock_event__descriptor);
        event->kind = routing_keys[crossing];
        event->at_ms = books->now_ms;
        event->level = level_to_wire(arena, &books->levels.items[i]);
        g_ptr_array_add(events, event);
    }
    for (; first < events->len; first += LIMIT_KEYS) {
        Ls__LevelEvents body = LS__LEVEL_EVENTS__INIT;
        body.n_levels = MIN(events->len - first, LIMIT_KEYS);
        body.levels = ARENA_ARRAY(arena, Ls__Level *, body.n_levels);
        for (size_t i = 0; i < body.n_levels; i++)
            body.levels[i] = ((const Ls__StockEvent *)events->pdata[first + i])->level;
        /* Not mandatory: a shop need not listen. */
        outbox_add(outbox, &(struct mq_message){STOCK_EXCHANGE, routing_keys[crossing],
                                                encode_to_arena(arena, &body.base)});
    }
}

bool books_close(db *db, const struct books *books)
{
    struct outbox outbox = outbox_begin(db, books->now_ms);
    GPtrArray *events = arena_list(books->arena);
    for (enum crossing crossing = 0; crossing < CROSSING_COUNT; crossing++)
        announce(&outbox, books, crossing, events);
    return store_write_books(db, books) && outbox_write(&outbox) && parcels_write(db, events);
}
