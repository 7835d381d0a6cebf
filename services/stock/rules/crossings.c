#include "services/stock/rules/crossings.h"

/* Goods that are only off sale need no reordering. */
static bool is_low(const struct level *level, int64_t sellable)
{
    int64_t low_at = level->rules[RULE_LOW_AT];
    return low_at > 0 && sellable <= low_at && !level->not_for_sale;
}

bool level_has_crossed(const struct level *level, enum crossing crossing)
{
    if (!level->is_changed)
        return false;
    struct level_marks before = level->before;
    struct level_marks now = level_marks(level);
    switch (crossing) {
    case CROSSING_BACK:
        return before.sellable == 0 && now.sellable > 0;
    case CROSSING_LOW:
        return !is_low(level, before.sellable) && is_low(level, now.sellable);
    case CROSSING_SOLD_OUT:
        return before.sellable > 0 && now.sellable == 0;
    default:
        return !before.is_short && now.is_short;
    }
}

enum concern level_concern(const struct level *level)
{
    struct level_marks marks = level_marks(level);
    if (marks.is_short)
        return CONCERN_SHORT;
    return is_low(level, marks.sellable) ? CONCERN_LOW : CONCERN_NONE;
}
