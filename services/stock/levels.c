#include "services/stock/levels.h"

#include "proto/contract/limits.h"

static int compare_keys(const void *left, const void *right)
{
    const struct level *a = left;
    const struct level *b = right;
    int by_sku = strcmp(a->sku, b->sku);
    return by_sku != 0 ? by_sku : strcmp(a->warehouse, b->warehouse);
}

void levels_sort(struct levels *levels)
{
    qsort(levels->items, levels->count, sizeof *levels->items, compare_keys);
    size_t distinct = 0;
    for (size_t i = 0; i < levels->count; i++)
        if (distinct == 0 || compare_keys(&levels->items[distinct - 1], &levels->items[i]) != 0)
            levels->items[distinct++] = levels->items[i];
    levels->count = distinct;
}

struct levels levels_of(struct levels levels, const char *sku)
{
    size_t first = 0;
    for (size_t end = levels.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(levels.items[middle].sku, sku) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t end = first;
    while (end < levels.count && text_equal(levels.items[end].sku, sku))
        end++;
    return (struct levels){levels.items + first, end - first};
}

struct level *levels_find(struct levels levels, const char *sku, const char *warehouse)
{
    return bsearch(&(struct level){sku, warehouse}, levels.items, levels.count,
                   sizeof *levels.items, compare_keys);
}

const char *level_warehouse(const char *given)
{
    return *given ? given : DEFAULT_WAREHOUSE;
}

Ls__Level *level_describe(struct arena *arena, const struct level *level)
{
    Ls__Level *view = ARENA_NEW(arena, Ls__Level);
    ls__level__init(view);
    view->sku = level->sku;
    view->warehouse = level->warehouse;
    view->on_hand = level->on_hand;
    view->locked = level->locked;
    view->available = level->on_hand - level->locked;
    view->counted_at_ms = level->counted_at_ms;
    return view;
}

static Ls__Movement *record(struct arena *arena, struct level *level, Ls__Movement__Kind kind,
                            int64_t quantity, int64_t delta, int64_t happened_at_ms)
{
    level->on_hand += delta;
    level->is_changed = true;
    Ls__Movement *movement = ARENA_NEW(arena, Ls__Movement);
    ls__movement__init(movement);
    movement->sku = level->sku;
    movement->warehouse = level->warehouse;
    movement->kind = kind;
    movement->quantity = quantity;
    movement->delta = delta;
    movement->on_hand = level->on_hand;
    movement->happened_at_ms = happened_at_ms;
    return movement;
}

int64_t level_effect(const struct level *level, int64_t quantity, int64_t happened_at_ms)
{
    return happened_at_ms >= level->counted_at_ms ? quantity : 0;
}

Ls__Movement *level_move(struct arena *arena, struct level *level, Ls__Movement__Kind kind,
                         int64_t quantity, int64_t happened_at_ms)
{
    return record(arena, level, kind, quantity, level_effect(level, quantity, happened_at_ms),
                  happened_at_ms);
}

Ls__Movement *level_count(struct arena *arena, struct level *level, int64_t counted,
                          int64_t counted_at_ms)
{
    if (counted_at_ms < level->counted_at_ms)
        return NULL;
    level->counted_at_ms = counted_at_ms;
    return record(arena, level, LS__MOVEMENT__KIND__COUNT, counted,
                  counted + level->moved_since_count - level->on_hand, counted_at_ms);
}

Ls__Movement *level_note_repair(struct arena *arena, struct level *level, const char *reason,
                                int64_t now_ms)
{
    Ls__Movement *note = record(arena, level, LS__MOVEMENT__KIND__REPAIR, 0, 0, now_ms);
    note->reason = reason;
    return note;
}
