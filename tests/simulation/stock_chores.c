/* The stock service's rules, as the staff meet them. */

#include "services/stock/rules/changes.h"
#include "tests/simulation/world.h"

static struct books open_books(const struct chore *chore)
{
    struct levels keys = {ARENA_ARRAY(&world.arena, struct level, 2 * REQUEST_ITEMS)};
    for (int i = 0; i < chore->items.count; i++) {
        const char *sku = sku_names[chore->items.at[i].sku];
        keys.items[keys.count++] = (struct level){sku, warehouse_names[chore->warehouse]};
        if (chore->kind == TRANSFER)
            keys.items[keys.count++] = (struct level){sku, warehouse_names[chore->destination]};
    }
    return stock_tables_open(keys);
}

static bool set_rules(struct books *books, const struct chore *chore, struct cause cause,
                      struct refusal *refusal)
{
    struct rule_change changes[REQUEST_ITEMS];
    for (int i = 0; i < chore->items.count; i++) {
        changes[i] = (struct rule_change){sku_names[chore->items.at[i].sku],
                                          warehouse_names[chore->warehouse]};
        for (int rule = 0; rule < RULES; rule++)
            changes[i].rules[rule] =
                chore->rules[rule] == NONE ? RULE_LEFT_OUT : chore->rules[rule];
    }
    return books_set_rules(books, changes, (size_t)chore->items.count, chore->never_reopen, cause,
                           refusal);
}

/* Returns false for a refusal, or a stale count. */
static bool apply(struct books *books, const struct chore *chore, struct refusal *refusal)
{
    struct cause cause = {"", "", chore->at_ms > 0 ? chore->at_ms : now_ms};
    const char *warehouse = warehouse_names[chore->warehouse];
    struct level *level = books->levels.items;
    int64_t quantity = chore->items.at->quantity;
    switch (chore->kind) {
    case COUNT:
        return level_apply(
            books, level,
            (struct level_change){MOVEMENT_COUNT, quantity, cause.happened_at_ms,
                                  .extra = stock_tables_moved_since(level, cause.happened_at_ms)});
    case ADJUST:
        return books_adjust(books, level, quantity, cause, refusal);
    case RECEIVE:
        return books_receive(books, warehouse, lines_of(&chore->items), cause, refusal);
    case TRANSFER:
        return books_transfer(books, warehouse, warehouse_names[chore->destination],
                              lines_of(&chore->items), cause, refusal);
    case REMOVE:
        return books_remove(books, cause, refusal);
    case SET_RULES:
        return set_rules(books, chore, cause, refusal);
    case SET_LIMIT:
        limit_set(books, level->sku, quantity, "");
        return true;
    default:
        stock_tables_set_warehouse(
            chore->warehouse, (struct warehouse){warehouse, chore->not_for_sale, chore->priority});
        return true;
    }
}

bool stock_chores_take(const struct chore *chore)
{
    struct books books = open_books(chore);
    struct refusal refusal = {0};
    bool is_applied = apply(&books, chore, &refusal);
    bool is_refused = refusal.status.code != CODE_OK;
    const char *outcome = is_refused ? refusal.status.reason : "stale";
    struct answer answer = view_answer(is_applied ? "OK" : outcome, refusal.shortages);
    for (unsigned i = 0; refusal.levels && i < refusal.levels->len; i++)
        answer.is_at_fault[sku_number(((struct level *)refusal.levels->pdata[i])->sku)] = true;
    TRACE(NONE, "%s: %s", chore_text(chore), answer.outcome);
    /* After a refusal too, which must have left the books alone. */
    stock_tables_commit(&books);
    ledger_hear_chore(chore, &answer);
    return !is_refused;
}
