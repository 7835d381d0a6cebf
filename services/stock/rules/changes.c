#include "services/stock/rules/changes.h"

#include "proto/contract/limits.h"

#include <inttypes.h>

const char *const rule_names[RULE_COUNT] = {"keep_back", "backorder_limit", "incoming", "low_at"};

static struct level_change change_by(struct cause cause, enum movement_kind kind, int64_t quantity)
{
    return (struct level_change){kind, quantity, cause.happened_at_ms, .change_id = cause.change_id,
                                 .reason = cause.reason};
}

static const char *list_of(struct arena *arena, const GPtrArray *texts)
{
    return status_list(arena, names_in(texts).items, texts->len);
}

static bool require_room(const struct books *books, const char *field, const char *warehouse,
                         struct lines lines, int64_t at_ms, struct refusal *refusal)
{
    GPtrArray *skus = arena_list(books->arena);
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        const struct level *level = levels_find(books->levels, line->sku, warehouse);
        int64_t effect = level_effect(level, line->quantity, at_ms);
        if (effect > 0 && level->on_hand + effect > LIMIT_AMOUNT)
            g_ptr_array_add(skus, (void *)line->sku);
    }
    return skus->len == 0 ||
           status_invalid(&refusal->status, "%s would take on_hand past %" PRId64 " for %s", field,
                          LIMIT_AMOUNT, list_of(books->arena, skus));
}

bool books_adjust(struct books *books, struct level *level, int64_t delta, struct cause cause,
                  struct refusal *refusal)
{
    int64_t effect = level_effect(level, delta, cause.happened_at_ms);
    if (effect < 0 && level->on_hand + effect < 0)
        return status_refuse(&refusal->status, "BELOW_ZERO",
                             "%s has %" PRId64 " on hand in %s, too few to take %" PRId64 " away",
                             level->sku, level->on_hand, level->warehouse, -effect);
    return require_room(books, "delta", level->warehouse,
                        (struct lines){&(struct line){level->sku, delta}, 1}, cause.happened_at_ms,
                        refusal) &&
           level_apply(books, level, change_by(cause, MOVEMENT_ADJUSTMENT, delta));
}

bool books_receive(struct books *books, const char *warehouse, struct lines lines,
                   struct cause cause, struct refusal *refusal)
{
    if (!require_room(books, "lines", warehouse, lines, cause.happened_at_ms, refusal))
        return false;
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++)
        level_apply(books, levels_find(books->levels, line->sku, warehouse),
                    change_by(cause, MOVEMENT_RECEIPT, line->quantity));
    return true;
}

/* Goods that later counts have missed have left already, and must still reach their destination.
 * A transfer that both sides' counts have seen moves nothing. */
static int64_t movable_units(const struct level *source, const struct level *destination,
                             int64_t at_ms)
{
    if (at_ms < source->counted_at_ms && at_ms < destination->counted_at_ms)
        return INT64_MAX;
    return MAX(source->on_hand - source->locked, 0) + level_missed_since(source, at_ms);
}

static bool require_available(const struct books *books, const char *source,
                              const char *destination, struct lines lines, int64_t at_ms,
                              struct refusal *refusal)
{
    struct shortages *shortages = &refusal->shortages;
    shortages->items = ARENA_ARRAY(books->arena, struct shortage, lines.count);
    bool is_counted = false;
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        const struct level *level = levels_find(books->levels, line->sku, source);
        int64_t movable =
            movable_units(level, levels_find(books->levels, line->sku, destination), at_ms);
        if (line->quantity <= movable)
            continue;
        shortages->items[shortages->count++] =
            (struct shortage){line->sku, line->quantity, movable};
        is_counted |= at_ms < level->counted_at_ms;
    }
    return shortages->count == 0 ||
           status_refuse(
               &refusal->status, "NOT_AVAILABLE", "%s has too few units that no order holds: %s%s",
               source, shortages_describe(books->arena, *shortages, "can move"),
               is_counted ? "; if they left before its count, count the destination too" : "");
}

static void move_side(struct books *books, const char *warehouse, const char *counterpart,
                      struct line line, struct cause cause)
{
    struct level_change change = change_by(cause, MOVEMENT_TRANSFER, line.quantity);
    change.counterpart = counterpart;
    level_apply(books, levels_find(books->levels, line.sku, warehouse), change);
}

bool books_transfer(struct books *books, const char *source, const char *destination,
                    struct lines lines, struct cause cause, struct refusal *refusal)
{
    if (!require_available(books, source, destination, lines, cause.happened_at_ms, refusal) ||
        !require_room(books, "lines", destination, lines, cause.happened_at_ms, refusal))
        return false;
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        move_side(books, source, destination, (struct line){line->sku, -line->quantity}, cause);
        move_side(books, destination, source, *line, cause);
    }
    return true;
}

bool books_remove(struct books *books, struct cause cause, struct refusal *refusal)
{
    struct level *end = books->levels.items + books->levels.count;
    GPtrArray *faults = arena_list(books->arena);
    refusal->levels = arena_list(books->arena);
    for (struct level *level = books->levels.items; level < end; level++) {
        if (level->on_hand == 0 && level->locked == 0)
            continue;
        g_ptr_array_add(refusal->levels, level);
        g_ptr_array_add(
            faults,
            (void *)arena_printf(books->arena, "%s in %s (%" PRId64 " on hand, %" PRId64 " locked)",
                                 level->sku, level->warehouse, level->on_hand, level->locked));
    }
    if (faults->len > 0)
        return status_refuse(&refusal->status, "NOT_EMPTY",
                             "only a level with nothing on hand or locked can be removed, not %s",
                             list_of(books->arena, faults));
    for (struct level *level = books->levels.items; level < end; level++)
        if (level_exists(level))
            level_apply(books, level, change_by(cause, MOVEMENT_REMOVAL, 0));
    return true;
}

/* Gives one change for each level of the books, or NULL if two of them disagree. */
static struct rule_change *merge_rules(const struct books *books, const struct rule_change *changes,
                                       size_t count, struct refusal *refusal)
{
    struct rule_change *merged = ARENA_ARRAY(books->arena, struct rule_change, books->levels.count);
    GPtrArray *faults = arena_list(books->arena);
    for (const struct rule_change *change = changes; change < changes + count; change++) {
        struct rule_change *sum =
            &merged[levels_find(books->levels, change->sku, change->warehouse) -
                    books->levels.items];
        if (!sum->sku)
            *sum = *change;
        for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
            if (sum->rules[rule] == RULE_LEFT_OUT)
                sum->rules[rule] = change->rules[rule];
            else if (change->rules[rule] != RULE_LEFT_OUT &&
                     change->rules[rule] != sum->rules[rule])
                g_ptr_array_add(faults, (void *)arena_printf(books->arena, "%s of %s in %s",
                                                             rule_names[rule], change->sku,
                                                             change->warehouse));
        }
    }
    if (faults->len == 0)
        return merged;
    status_invalid(&refusal->status, "rules give two values for %s", list_of(books->arena, faults));
    return NULL;
}

static void set_rules(struct books *books, struct level *level, int64_t *rules, struct cause cause)
{
    const char *changes = "";
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (rules[rule] == RULE_LEFT_OUT)
            rules[rule] = level->rules[rule];
        if (rules[rule] != level->rules[rule])
            changes = arena_printf(books->arena, "%s%s%s %" PRId64 " to %" PRId64, changes,
                                   *changes ? ", " : "", rule_names[rule], level->rules[rule],
                                   rules[rule]);
    }
    struct level_change change = change_by(cause, MOVEMENT_RULES, 0);
    change.reason = changes;
    change.rules = rules;
    if (*changes || !level_exists(level))
        level_apply(books, level, change);
}

bool books_set_rules(struct books *books, const struct rule_change *changes, size_t count,
                     bool never_reopen, struct cause cause, struct refusal *refusal)
{
    struct rule_change *merged = merge_rules(books, changes, count, refusal);
    for (size_t i = 0; merged && i < books->levels.count; i++) {
        struct level *level = &books->levels.items[i];
        int64_t *rules = merged[i].rules;
        if (never_reopen && level->has_incoming_fallen)
            rules[RULE_INCOMING] = MIN(rules[RULE_INCOMING], level->rules[RULE_INCOMING]);
        set_rules(books, level, rules, cause);
    }
    return merged != NULL;
}
