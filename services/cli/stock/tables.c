/* How levels and movements are shown. */

#include "services/cli/goods.h"
#include "services/cli/stock/stock.h"
#include "services/cli/view/output.h"

#include <inttypes.h>

/* Says what a negative `available` means, and what else the numbers leave unexplained. */
static const char *remark_on_level(struct arena *arena, const json_t *level)
{
    int64_t sellable = member_number(level, "sellable");
    int64_t low_at = member_number(level, "low_at");
    int64_t by_rules = member_number(level, "available") - member_number(level, "keep_back") +
                       member_number(level, "backorder_limit") + member_number(level, "incoming");
    struct deficit deficit = deficit_of(level);
    const struct {
        int64_t units;
        const char *label;
    } parts[] = {{deficit.pre_ordered, "pre-ordered"},
                 {deficit.backordered, "backordered"},
                 {deficit.missing, "short"}};
    const char *text = sellable == 0 && by_rules > 0      ? "not for sale"
                       : low_at > 0 && sellable <= low_at ? "low"
                                                          : "";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].units > 0)
            text = arena_printf(arena, "%s%s%" PRId64 " %s", text, *text ? ", " : "",
                                parts[i].units, parts[i].label);
    return text;
}

const struct column level_columns[] = {
    {"SKU", "sku"},
    {"WAREHOUSE", "warehouse"},
    {"ON HAND", "on_hand", CELL_NUMBER},
    {"LOCKED", "locked", CELL_NUMBER},
    {"AVAILABLE", "available", CELL_NUMBER},
    {"KEEP BACK", "keep_back", CELL_NUMBER, .omit_if_all = "0"},
    {"BACKORDER LIMIT", "backorder_limit", CELL_NUMBER, .omit_if_all = "0"},
    {"INCOMING", "incoming", CELL_NUMBER, .omit_if_all = "0"},
    {"SELLABLE", "sellable", CELL_NUMBER},
    {"LOW AT", "low_at", CELL_NUMBER, .omit_if_all = "0"},
    {"COUNTED", "counted_at_ms", CELL_TIME},
    {"NOTE", .derive = remark_on_level, .omit_if_all = ""},
    {0},
};

void note_unknown_skus(const json_t *skus, const json_t *levels)
{
    for (size_t i = 0; i < json_array_size(skus); i++) {
        const char *sku = json_string_value(json_array_get(skus, i));
        if (!member_find(levels, "sku", sku))
            output_note("No warehouse has %s. Check its spelling and letter case.", sku);
    }
}

static bool is_of_kind(const json_t *movement, const char *kind)
{
    return text_equal(member_text(movement, "kind"), kind);
}

static const char *describe_kind(struct arena *arena, const json_t *movement)
{
    const char *kind = member_text(movement, "kind");
    const char *counterpart = member_text(movement, "counterpart");
    const char *direction = member_number(movement, "quantity") < 0 ? "to" : "from";
    return *counterpart ? arena_printf(arena, "%s %s %s", kind, direction, counterpart) : kind;
}

static bool is_about_goods(const json_t *movement)
{
    return !is_of_kind(movement, "REMOVAL") && !is_of_kind(movement, "RULES") &&
           !is_of_kind(movement, "LIMIT");
}

static const char *show_quantity(struct arena *arena, const json_t *movement)
{
    const json_t *quantity = json_object_get(movement, "quantity");
    return is_about_goods(movement) ? cell_format(arena, CELL_NUMBER, quantity) : "";
}

static const char *show_effect(struct arena *arena, const json_t *movement)
{
    const json_t *delta = json_object_get(movement, "delta");
    return is_about_goods(movement) ? cell_format(arena, CELL_CHANGE, delta) : "";
}

/* A limit is the whole SKU's, so it has no balance. */
static const char *show_balance(struct arena *arena, const json_t *movement)
{
    const json_t *on_hand = json_object_get(movement, "on_hand");
    return is_of_kind(movement, "LIMIT") ? "" : cell_format(arena, CELL_NUMBER, on_hand);
}

static const char *cause(struct arena *arena, const json_t *movement)
{
    (void)arena;
    const char *order_id = member_text(movement, "order_id");
    return *order_id ? order_id : member_text(movement, "change_id");
}

const struct column movement_columns[] = {
    {"HAPPENED", "happened_at_ms", CELL_TIME},
    {"WAREHOUSE", "warehouse"},
    {"KIND", .derive = describe_kind},
    {"QUANTITY", NULL, CELL_NUMBER, show_quantity},
    {"EFFECT", NULL, CELL_CHANGE, show_effect},
    {"ON HAND", NULL, CELL_NUMBER, show_balance},
    {"ORDER OR CHANGE", .derive = cause},
    {"BY", "actor", .omit_if_all = ""},
    {"REASON", "reason"},
    {0},
};
