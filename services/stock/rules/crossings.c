#include "services/stock/rules/crossings.h"

bool level_has_crossed(const struct level *level, enum crossing crossing)
{
    if (!level->is_changed)
        return false;
    struct level_marks before = level->before;
    struct level_marks now = level_marks(level);
    int64_t low_at = level->rules[RULE_LOW_AT];
    switch (crossing) {
    case CROSSING_BACK:
        return before.sellable == 0 && now.sellable > 0;
    case CROSSING_LOW:
        return low_at > 0 && before.sellable > low_at && now.sellable <= low_at;
    case CROSSING_SOLD_OUT:
        return before.sellable > 0 && now.sellable == 0;
    default:
        return !before.is_short && now.is_short;
    }
}

enum concern level_concern(const struct level *level)
{
    struct level_marks marks = level_marks(level);
    int64_t low_at = level->rules[RULE_LOW_AT];
    if (marks.is_short)
        return CONCERN_SHORT;
    return low_at > 0 && marks.sellable <= low_at ? CONCERN_LOW : CONCERN_NONE;
}
