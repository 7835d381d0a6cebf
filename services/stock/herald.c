/* A warehouse goes off sale, or on, in one row. This chore then goes through its levels, a few at a
 * time, so that each has its event. A level that changes first has it with that change. */

#include "lib/base/clock.h"
#include "lib/db/query.h"
#include "services/stock/events.h"
#include "services/stock/service.h"
#include "services/stock/store/levels.h"
#include "services/stock/store/warehouses.h"

enum { LEVELS_AT_ONCE = 500, GAP_MS = 20, HELD_GAP_MS = 250, POLL_MS = 1000, PATIENCE_MS = 5000 };

struct herald {
    relay *relay;
    bool has_told;
    int64_t pause_ms;
};

/* `told_up_to` advances as far as the first level that is held. Returns in `is_whole` whether none
 * was. */
static bool tell(db *db, const GPtrArray *listed, const char **told_up_to, bool *is_whole)
{
    struct books books = books_open(db_arena(db));
    books.levels = (struct levels){ARENA_ARRAY(books.arena, struct level, listed->len)};
    for (unsigned i = 0; i < listed->len; i++) {
        const struct level *level = listed->pdata[i];
        if (store_is_level_held(db, level->sku, level->warehouse))
            *is_whole = false;
        else
            books.levels.items[books.levels.count++] = (struct level){level->sku, level->warehouse};
        if (*is_whole)
            *told_up_to = level->sku;
    }
    if (!store_load_levels(db, ROWS_LOCK, books.levels) || !db_now(db, &books.now_ms))
        return false;
    for (size_t i = 0; i < books.levels.count; i++) {
        struct level *level = &books.levels.items[i];
        if (level_exists(level) && level->was_not_for_sale != level->not_for_sale)
            level_apply(&books, level, (struct level_change){MOVEMENT_NONE});
    }
    return books_close(db, &books);
}

static bool tell_next_levels(db *db, void *context)
{
    struct herald *herald = context;
    const char *name = NULL;
    const char *told_up_to = NULL;
    db_waive_durability(db);
    if (!store_claim_untold_warehouse(db, &name, &told_up_to))
        return false;
    herald->has_told = name != NULL;
    if (!name)
        return true;
    struct page page;
    if (!page_read(db_arena(db), LEVELS_AT_ONCE, page_token(db_arena(db), 0, told_up_to, name),
                   &page, db_status(db)) ||
        !store_list_levels(db, (struct level_filter){"", name}, &page))
        return false;
    bool is_whole = true;
    if (!tell(db, page.items, &told_up_to, &is_whole))
        return false;
    herald->pause_ms = is_whole ? GAP_MS : HELD_GAP_MS;
    return store_note_told(db, name, is_whole && !*page.next_token ? NULL : told_up_to);
}

static struct pause tick(db *db, void *context)
{
    struct herald *herald = context;
    if (!db_transact(db, tell_next_levels, herald, clock_now_ms() + PATIENCE_MS) ||
        !herald->has_told)
        return pause_for(POLL_MS);
    relay_wake(herald->relay);
    return pause_for(herald->pause_ms);
}

void herald_start(struct storage *storage)
{
    struct herald *herald = ARENA_NEW(&storage->arena, struct herald);
    herald->relay = storage->relay;
    storage_add_chore(storage, "herald", DB_FOR_BACKGROUND, tick, herald);
}
