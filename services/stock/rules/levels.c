#include "services/stock/rules/levels.h"

#include "proto/contract/limits.h"

static int64_t spare_units(const struct level *level)
{
    return level->on_hand - level->locked - level->rules[RULE_KEEP_BACK];
}

int64_t level_sellable(const struct level *level)
{
    int64_t units =
        spare_units(level) + level->rules[RULE_BACKORDER_LIMIT] + level->rules[RULE_INCOMING];
    return level->not_for_sale ? 0 : CLAMP(units, 0, LIMIT_AMOUNT);
}

int64_t level_on_shelf(const struct level *level)
{
    return level->not_for_sale ? 0 : CLAMP(spare_units(level), 0, LIMIT_AMOUNT);
}

struct level_marks level_marks(const struct level *level)
{
    return (struct level_marks){
        level_sellable(level), level->locked > level->on_hand + level->rules[RULE_BACKORDER_LIMIT] +
                                                   level->rules[RULE_INCOMING]};
}

static int compare_keys(const void *left, const void *right)
{
    const struct level *a = left;
    const struct level *b = right;
    int by_sku = strcmp(a->sku, b->sku);
    return by_sku != 0 ? by_sku : strcmp(a->warehouse, b->warehouse);
}

void levels_sort(struct levels *levels)
{
    if (levels->count == 0)
        return;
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

size_t levels_count_stored(struct levels levels)
{
    size_t count = 0;
    for (size_t i = 0; i < levels.count; i++)
        count += levels.items[i].is_stored;
    return count;
}

struct books books_open(struct arena *arena)
{
    return (struct books){arena, arena_list(arena), .limits = arena_map(arena),
                          .purchases = arena_map(arena)};
}

int64_t level_effect(const struct level *level, int64_t quantity, int64_t happened_at_ms)
{
    return happened_at_ms >= level->counted_at_ms ? quantity : 0;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void level_note(struct books *books, const struct level *level, struct level_change change,
                int64_t delta)
{
    struct movement entry = {level->sku,
                             level->warehouse,
                             change.kind,
                             change.quantity,
                             delta,
                             level->on_hand,
                             or_empty(change.order_id),
                             or_empty(change.change_id),
                             or_empty(change.reason),
                             change.happened_at_ms,
                             books->now_ms,
                             or_empty(change.counterpart),
                             or_empty(change.actor ? change.actor : books->actor)};
    g_ptr_array_add(books->movements, arena_copy(books->arena, &entry, sizeof entry));
}

int64_t level_missed_since(const struct level *level, int64_t happened_at_ms)
{
    return happened_at_ms < level->missed_at_ms ? level->missed_units : 0;
}

/* Pre-ordered goods must not be sold a second time when they reach the shelf. */
static void note_arrival(struct level *level, int64_t units)
{
    int64_t expected = CLAMP(units, 0, level->rules[RULE_INCOMING]);
    level->rules[RULE_INCOMING] -= expected;
    level->has_incoming_fallen |= expected > 0;
}

static void note_count(struct level *level, int64_t delta)
{
    note_arrival(level, delta);
    level->is_incoming_counted = level->rules[RULE_INCOMING] > 0;
    if (delta < 0) {
        level->missed_units = MIN(level->missed_units - delta, LIMIT_AMOUNT);
        level->missed_at_ms = level->counted_at_ms;
    }
}

/* Returns a movement's effect. If a count has seen goods leave but did not miss as many, then
 * others had arrived. */
static int64_t note_movement(struct level *level, struct level_change change)
{
    int64_t effect = level_effect(level, change.quantity, change.happened_at_ms);
    int64_t seen_leaving = MAX(effect - change.quantity, 0);
    int64_t explained = MIN(seen_leaving, level_missed_since(level, change.happened_at_ms));
    level->missed_units -= explained;
    if (level->is_incoming_counted)
        note_arrival(level, seen_leaving - explained);
    return effect;
}

static void set_all_rules(struct level *level, const int64_t *rules)
{
    level->has_incoming_fallen |= rules[RULE_INCOMING] < level->rules[RULE_INCOMING];
    /* Earlier counts say nothing of a new pre-order, and old losses must not hide its arrival. */
    if (rules[RULE_INCOMING] > level->rules[RULE_INCOMING]) {
        level->is_incoming_counted = false;
        level->missed_units = 0;
    }
    memcpy(level->rules, rules, sizeof level->rules);
}

static void remember_marks(struct level *level)
{
    struct level told = *level;
    told.not_for_sale = level->was_not_for_sale;
    level->before = level_marks(&told);
}

bool level_apply(struct books *books, struct level *level, struct level_change change)
{
    if (!level->is_changed)
        remember_marks(level);
    int64_t delta = 0;
    switch (change.kind) {
    case MOVEMENT_COUNT:
        if (change.happened_at_ms < level->counted_at_ms)
            return false;
        level->counted_at_ms = change.happened_at_ms;
        delta = change.quantity + change.extra - level->on_hand;
        note_count(level, delta);
        break;
    case MOVEMENT_ADJUSTMENT:
    case MOVEMENT_RECEIPT:
    case MOVEMENT_TRANSFER:
        /* Even if a count has seen them: it may not have risen, since other goods had left. */
        note_arrival(level, change.quantity);
        G_GNUC_FALLTHROUGH;
    case MOVEMENT_DEDUCTION:
    case MOVEMENT_RETURN:
        delta = note_movement(level, change);
        break;
    case MOVEMENT_REPAIR:
        /* No goods have moved, so its entry shows only the new balance. */
        level->on_hand += change.extra;
        break;
    case MOVEMENT_REMOVAL:
        g_assert(level->on_hand == 0 && level->locked == 0);
        set_all_rules(level, (const int64_t[RULE_COUNT]){0});
        break;
    case MOVEMENT_RULES:
        set_all_rules(level, change.rules);
        break;
    default:
        g_assert(change.kind == MOVEMENT_NONE && change.quantity == 0 && change.extra == 0);
        /* Never oversell. */
        g_assert(change.locked <= level_sellable(level) || change.is_forced);
    }
    level->on_hand += delta;
    level->locked += change.locked;
    level->is_changed = true;
    level->was_not_for_sale = level->not_for_sale;
    level->is_removed = change.kind == MOVEMENT_REMOVAL;
    if (change.kind != MOVEMENT_NONE)
        level_note(books, level, change, delta);
    return true;
}
